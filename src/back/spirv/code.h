/* The instructions of function bodies. */
#ifndef DSHADE_BACK_SPIRV_CODE_H
#define DSHADE_BACK_SPIRV_CODE_H

#include "back/spirv/writer.h"

/* composites.c */
TypedId part_of(SpirvWriter *writer, TypedId whole, uint32_t index);
/* Of a vector's lanes or shorter vectors; or of each row, element or field. */
TypedId compose(SpirvWriter *writer, const Type *type, Words parts);
TypedId splat(SpirvWriter *writer, const Type *type, TypedId scalar);
TypedId swizzle(SpirvWriter *writer, TypedId vector, Lanes lanes);
TypedId set_lanes(SpirvWriter *writer, TypedId whole, Lanes lanes, TypedId part);
/* To another scalar; a vector also to fewer lanes, or to more that are zero, and a scalar to any lanes. */
TypedId converted(SpirvWriter *writer, TypedId term, const Type *type);
TypedId bitcast(SpirvWriter *writer, TypedId term, const Type *type);
TypedId choose(SpirvWriter *writer, TypedId condition, TypedId then, TypedId otherwise);

/* operations.c */
uint32_t opcode_for(const SpirvWriter *writer, Op op, Scalar scalar);
/* Any operation from ADD on. */
TypedId operate(SpirvWriter *writer, Op op, const Type *type, Inputs x);
TypedId operate2(SpirvWriter *writer, Op op, TypedId a, TypedId b);
/* With a constant as its second operand. */
TypedId operate_with(SpirvWriter *writer, Op op, TypedId a, double number);

/* packing.c */
const Stored *stored_as(SpirvWriter *writer, const Type *type, Rules rules);
/* A struct that a descriptor points at. */
const Stored *stored_block(SpirvWriter *writer, const Type *type, Rules rules, unsigned access);
const Stored *stored_part(const Stored *stored, uint32_t index);

/* functions.c */
/* Simplifies it and all that it calls. This comes before anything is written. */
void prepare_function(SpirvWriter *writer, Function *function);
/* Writes it, after all that it calls, unless that has been done. */
Id write_function(SpirvWriter *writer, Function *function);
/* Gives the ids of its parameters, whose types those are. */
Words begin_function(SpirvWriter *writer, Id id, const Type *result, Words params);
bool is_passed_by_pointer(const Param *param);
void write_call(SpirvWriter *writer, const Inst *call);

/* control.c */
/* The terms of its yields, with no id for one that is in its variable. */
TypedIds write_body(SpirvWriter *writer, const Region *body);

/* entry.c */
void add_mode(SpirvWriter *writer, Words mode);
void write_entry_point(SpirvWriter *writer);

/* One for each family of built-ins. Each gives whether it could write the call. */
bool write_system_call(SpirvWriter *writer, const Inst *call);
bool write_derivative_call(SpirvWriter *writer, const Inst *call);
bool write_bit_call(SpirvWriter *writer, const Inst *call);
bool write_packing_call(SpirvWriter *writer, const Inst *call);
bool write_barrier_call(SpirvWriter *writer, const Inst *call);
bool write_atomic_call(SpirvWriter *writer, const Inst *call);
bool write_wave_call(SpirvWriter *writer, const Inst *call);
bool write_lookup_call(SpirvWriter *writer, const Inst *call);
bool write_resource_call(SpirvWriter *writer, const Inst *call);

/* lanes.c */
void require_waves(SpirvWriter *writer, SpvCapability capability);
/* For `ddx` and implicit levels of detail. */
void require_neighbours(SpirvWriter *writer);

/* atomics.c */
/* Gives the old value. */
TypedId update_atomically(SpirvWriter *writer, BuiltIn atomic, Place place, Inputs x);

/* images.c */
TypedId read_texel(SpirvWriter *writer, Place texel);
void write_texel(SpirvWriter *writer, Place texel, TypedId value);
/* DIMENSIONS, TEXTURE_SIZE, LEVEL_COUNT or SAMPLE_COUNT. */
bool measure_image(SpirvWriter *writer, const Inst *call);

#endif

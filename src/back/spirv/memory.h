/* Variables, resources, and the places in them. */
#ifndef DSHADE_BACK_SPIRV_MEMORY_H
#define DSHADE_BACK_SPIRV_MEMORY_H

#include "back/spirv/writer.h"

/* globals.c */
/* As this version of SPIR-V has it. */
SpvStorageClass storage_class(const SpirvWriter *writer, SpvStorageClass storage);
/* For one bit of a Binding's `access`. */
SpvDecoration access_decoration(unsigned access);
/* Whether the entry point must call its initializer. */
bool needs_initializing(const SpirvWriter *writer, const Global *global);
Place place_of_global(SpirvWriter *writer, const Global *global);
/* With no variable yet. */
Place bound_place(SpirvWriter *writer, Binding *binding, const Type *type);
Place place_of_binding(SpirvWriter *writer, Binding *binding);
/* That of its counter, which takes the next free one when it is first asked for. */
int64_t counter_number(const Shader *shader, Binding *binding);
Place counter_of(SpirvWriter *writer, Place buffer);

/* system_values.c */
/* `spelling` is for the message, where this stage has no such value. */
Place system_place(SpirvWriter *writer, BuiltIn built_in, const char *spelling, Name name);

/* handles.c */
const Handle *handle_for(SpirvWriter *writer, const Type *type, const ImageFormat *format);

/* places.c */
Place local_place(Id variable, const Type *type);
Place place_of(SpirvWriter *writer, const Value *value);
void set_place(SpirvWriter *writer, const Value *value, Place place);
Place variable_place(SpirvWriter *writer, const Variable *variable);
/* Into an element, a row or a lane, or into a texel. */
Place step_into(SpirvWriter *writer, Place place, TypedId index);
Place step_to(SpirvWriter *writer, Place place, uint32_t index);
Id pointer_to(SpirvWriter *writer, Place place);
TypedId read_place(SpirvWriter *writer, Place place);
void write_place(SpirvWriter *writer, Place place, TypedId term);
/* An access chain, an image or a sampler that came of `place`. */
Id with_uniformity(SpirvWriter *writer, Place place, Id id);
/* Adds to `copies`, unless the value is there already. */
void plan_copy(SpirvWriter *writer, PhiCopies *copies, const Variable *to, const Value *from);
/* As if all at once. */
void make_copies(SpirvWriter *writer, PhiCopies copies);
/* PhiCopies each bulky operand that the instruction changes to where its result will be. */
void prepare_results(SpirvWriter *writer, const Inst *inst);
/* GLOBAL, ELEMENT, LOAD, STORE, EXTRACT and INSERT. */
void write_access(SpirvWriter *writer, const Inst *inst);

/* resources.c */
/* Also simplifies it. */
void expose_resources(Module *module, Function *function);

/* formulas.c */
Id specialized(SpirvWriter *writer, const Type *type, Number number, int64_t id);
TypedId group_size(SpirvWriter *writer);
/* Of a global that has a formula. */
Place formula_place(SpirvWriter *writer, const Global *global);
Id length_id(SpirvWriter *writer, const Type *array);

#endif

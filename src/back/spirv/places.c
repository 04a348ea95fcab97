/* Going down into variables, and reading and writing them. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"

Place local_place(Id variable, const Type *type)
{
    return (Place){type, variable, .storage = SpvStorageClassFunction};
}

Place variable_place(SpirvWriter *writer, const Variable *variable)
{
    if (!map_number(&writer->variables, variable)) {
        Id id = new_local(writer, variable->type);
        give_name(&writer->out, id,
                  variable->name || !variable->values.count ? variable->name : variable->values.items[0]->name);
        map_put_number(&writer->variables, variable, id);
    }
    return local_place((Id)map_number(&writer->variables, variable), variable->type);
}

static _Noreturn void decline_resource(SpirvWriter *writer)
{
    decline(writer, "a resource that is chosen at run time, other than from a global array,");
}

static Place spilled(SpirvWriter *writer, TypedId term)
{
    Place place = local_place(new_local(writer, term.type), term.type);
    write_place(writer, place, term);
    return place;
}

Place place_of(SpirvWriter *writer, const Value *value)
{
    const Place *place = table_get(&writer->places, value->serial);
    if (place)
        return *place;
    if (value->type->kind == TYPE_RESOURCE)
        decline_resource(writer);
    if (!value_region(value) || !is_bulky(value->type))
        return spilled(writer, term_of(writer, value));
    return variable_place(writer, slot_of(&writer->layout, value)->variable);
}

void set_place(SpirvWriter *writer, const Value *value, Place place)
{
    Place *kept = NEW(writer->arena, Place);
    *kept = place;
    table_put(&writer->places, value->serial, kept);
}

static Place step(SpirvWriter *writer, Place place, Id index, uint32_t field)
{
    if (place.texel.id) {
        place.lane = index;
        return place;
    }
    if (place.value)
        place = spilled(writer, (TypedId){place.value, place.type});
    if (place.each) {
        Place element = *place.each;
        element.root = place.root;
        element.path = joined(writer->arena, place.path, WORDS(index));
        return element;
    }
    if (place.type->kind != TYPE_MATRIX || place.type->count > 1)
        place.path = joined(writer->arena, place.path, WORDS(index));
    place.type = type_part(place.stored ? place.stored->type : place.type, field);
    place.stored = place.stored ? stored_part(place.stored, field) : NULL;
    return place;
}

Place step_to(SpirvWriter *writer, Place place, uint32_t index)
{
    return step(writer, place, uint_id(writer, index), index);
}

Place step_into(SpirvWriter *writer, Place place, TypedId index)
{
    if (place.type->kind == TYPE_RESOURCE && !place.stored) {
        place.type = place.type->element;
        place.texel = index;
        return place;
    }
    return step(writer, place.type->kind == TYPE_RESOURCE ? step_to(writer, place, 0) : place, index.id, 0);
}

static SpvCapability nonuniform_capability(Place place)
{
    if (place.stored || !place.handle)
        return place.binding && place.binding->kind == BINDS_UNIFORMS
                   ? SpvCapabilityUniformBufferArrayNonUniformIndexing
                   : SpvCapabilityStorageBufferArrayNonUniformIndexing;
    if (place.handle->type->resource.dimension == DIMENSION_BUFFER)
        return place.handle->type->writable ? SpvCapabilityStorageTexelBufferArrayNonUniformIndexing
                                            : SpvCapabilityUniformTexelBufferArrayNonUniformIndexing;
    return place.handle->type->writable ? SpvCapabilityStorageImageArrayNonUniformIndexing
                                        : SpvCapabilitySampledImageArrayNonUniformIndexing;
}

static Place step_by(SpirvWriter *writer, Place place, const Value *index)
{
    if (place.type->kind == TYPE_STRUCT)
        return step_to(writer, place, (uint32_t)index->number.integer);
    Place part = step_into(writer, place, term_of(writer, index));
    if (place.each && index->kind != VALUE_CONSTANT && writer->shader->has_nonuniform_indices) {
        part.is_nonuniform = true;
        require(&writer->out, SpvCapabilityShaderNonUniform);
        require(&writer->out, nonuniform_capability(part));
    }
    return part;
}

static Place follow(SpirvWriter *writer, Place place, Values path)
{
    FOR_EACH (i, path)
        place = step_by(writer, place, path.items[i]);
    return place;
}

Id with_uniformity(SpirvWriter *writer, Place place, Id id)
{
    if (place.is_nonuniform)
        decorate(&writer->out, id, WORDS(SpvDecorationNonUniform));
    return id;
}

static Id pointee_of(SpirvWriter *writer, Place place)
{
    return place.stored ? place.stored->id : place.pointee ? place.pointee : type_id(writer, place.type);
}

Id pointer_to(SpirvWriter *writer, Place place)
{
    if (!place.path.count)
        return place.root;
    Id type = pointer_type(writer, place.storage, pointee_of(writer, place));
    return with_uniformity(writer, place,
                           define(&writer->out, SECTION_CODE, SpvOpAccessChain, type,
                                  joined(writer->arena, WORDS(place.root), place.path)));
}

/* Whether its type in the buffer is not that of its value, so that it moves part by part. */
static bool moves_in_parts(SpirvWriter *writer, Place place)
{
    const Type *flat = flattened(writer, place.type);
    if (place.stored && flat->kind == TYPE_ARRAY && (!flat->count || flat->length))
        decline(writer, "a copy of an array of no fixed length");
    return place.stored && flat->kind != TYPE_SCALAR && flat->kind != TYPE_VECTOR && !is_native_matrix(flat);
}

TypedId read_place(SpirvWriter *writer, Place place)
{
    if (place.value)
        return (TypedId){place.value, place.type};
    if (place.lane)
        return emit(writer, SpvOpVectorExtractDynamic, place.type->element,
                    WORDS(read_texel(writer, place).id, place.lane));
    if (place.texel.id)
        return read_texel(writer, place);
    if (place.each)
        decline_resource(writer);
    if (moves_in_parts(writer, place)) {
        Words parts = {0};
        for (uint32_t i = 0; i < place.type->count; i++)
            PUSH(writer->arena, parts, read_place(writer, step_to(writer, place, i)).id);
        return compose(writer, place.type, parts);
    }
    Id pointer = pointer_to(writer, place);
    TypedId term = {define(&writer->out, SECTION_CODE, SpvOpLoad, pointee_of(writer, place), WORDS(pointer)),
                    place.type};
    if (place.stored && type_is_bool(place.type))
        term.type = type_with_scalar(writer->types, place.type, SCALAR_UINT);
    return converted(writer, term, place.type);
}

void write_place(SpirvWriter *writer, Place place, TypedId term)
{
    if (place.lane)
        decline(writer, "a store to a part of a texel that is chosen at run time");
    if (place.texel.id) {
        write_texel(writer, place, term);
    } else if (moves_in_parts(writer, place)) {
        for (uint32_t i = 0; i < place.type->count; i++) {
            TypedId part = part_of(writer, term, i);
            write_place(writer, step_to(writer, place, i), part);
        }
    } else {
        if (place.stored && type_is_bool(place.type))
            term = converted(writer, term, type_with_scalar(writer->types, place.type, SCALAR_UINT));
        emit_statement(writer, SpvOpStore, WORDS(pointer_to(writer, place), term.id));
    }
}

void plan_copy(SpirvWriter *writer, PhiCopies *copies, const Variable *to, const Value *from)
{
    bool is_there = value_region(from) && !table_get(&writer->places, from->serial) &&
                    slot_of(&writer->layout, from)->variable == to;
    if (is_there || from->kind == VALUE_UNDEFINED)
        return;
    Place place = variable_place(writer, to);
    PUSH(writer->arena, *copies, (PhiCopy){place, term_of(writer, from)});
}

void make_copies(SpirvWriter *writer, PhiCopies copies)
{
    FOR_EACH (i, copies)
        write_place(writer, copies.items[i].to, copies.items[i].from);
}

void prepare_results(SpirvWriter *writer, const Inst *inst)
{
    PhiCopies copies = {0};
    FOR_EACH (i, inst->results) {
        const Value *changed = changed_operand(inst, i);
        if (changed && is_bulky(changed->type))
            plan_copy(writer, &copies, slot_of(&writer->layout, inst->results.items[i])->variable, changed);
    }
    make_copies(writer, copies);
}

/* Other threads may own the other lanes, so each is stored alone. A texel can only be written whole. */
static void store_lanes(SpirvWriter *writer, Place place, Lanes lanes, TypedId term)
{
    if (!lanes.count)
        write_place(writer, place, term);
    else if (place.texel.id)
        write_place(writer, place, set_lanes(writer, read_place(writer, place), lanes, term));
    for (uint32_t i = 0; i < lanes.count && !place.texel.id; i++) {
        TypedId lane = part_of(writer, term, i);
        write_place(writer, step_to(writer, place, lanes.at[i]), lane);
    }
}

/* A bulky value that nothing overwrites before its last use is read where it lies. */
static void read_into(SpirvWriter *writer, const Value *result, Place place)
{
    if (is_place(result) || (is_bulky(result->type) && slot_of(&writer->layout, result)->is_inlined))
        set_place(writer, result, place);
    else
        set_value(writer, result, read_place(writer, place));
}

static uint32_t fixed_index(SpirvWriter *writer, const Type *type, const Value *index)
{
    if ((uint64_t)index->number.integer >= type->count)
        decline(writer, "an index outside its vector or matrix");
    return (uint32_t)index->number.integer;
}

static TypedId extracted(SpirvWriter *writer, TypedId whole, Values path)
{
    if (!path.count)
        return whole;
    const Value *index = path.items[0];
    if (index->kind == VALUE_CONSTANT)
        return extracted(writer, part_of(writer, whole, fixed_index(writer, whole.type, index)), values_from(path, 1));
    if (whole.type->kind == TYPE_VECTOR)
        return emit(writer, SpvOpVectorExtractDynamic, whole.type->element, WORDS(whole.id, term_of(writer, index).id));
    return read_place(writer, follow(writer, spilled(writer, whole), path));
}

static TypedId inserted(SpirvWriter *writer, TypedId whole, Values path, TypedId part)
{
    if (!path.count)
        return part;
    const Value *index = path.items[0];
    if (index->kind != VALUE_CONSTANT && whole.type->kind == TYPE_VECTOR)
        return emit(writer, SpvOpVectorInsertDynamic, whole.type, WORDS(whole.id, part.id, term_of(writer, index).id));
    if (index->kind != VALUE_CONSTANT) {
        Place place = spilled(writer, whole);
        write_place(writer, follow(writer, place, path), part);
        return read_place(writer, place);
    }
    uint32_t at = fixed_index(writer, whole.type, index);
    if (path.count > 1)
        part = inserted(writer, part_of(writer, whole, at), values_from(path, 1), part);
    if (whole.type->kind == TYPE_MATRIX && whole.type->count == 1)
        return (TypedId){part.id, whole.type};
    return emit(writer, SpvOpCompositeInsert, whole.type, WORDS(part.id, whole.id, at));
}

static void write_extract(SpirvWriter *writer, const Value *result, const Value *whole, Values path)
{
    if (is_place(result) && !is_place(whole))
        decline_resource(writer);
    if (is_bulky(whole->type))
        read_into(writer, result, follow(writer, place_of(writer, whole), path));
    else
        set_value(writer, result, extracted(writer, term_of(writer, whole), path));
}

static void write_insert(SpirvWriter *writer, const Inst *inst)
{
    const Value *result = inst->results.items[0];
    Values path = values_from(inst->operands, 2);
    TypedId part = operand(writer, inst, 1);
    if (!is_bulky(result->type)) {
        set_value(writer, result, inserted(writer, operand(writer, inst, 0), path, part));
        return;
    }
    prepare_results(writer, inst);
    write_place(writer, follow(writer, place_of(writer, result), path), part);
}

void write_access(SpirvWriter *writer, const Inst *inst)
{
    const Value *result = inst->results.count ? inst->results.items[0] : NULL;
    Value *const *x = inst->operands.items;
    if (!result) {
        TypedId term = term_of(writer, x[1]);
        store_lanes(writer, place_of(writer, x[0]), inst->lanes, term);
    } else if (inst->op == OP_GLOBAL) {
        set_place(writer, result, place_of_global(writer, inst->global));
    } else if (inst->op == OP_ELEMENT) {
        set_place(writer, result, step_by(writer, place_of(writer, x[0]), x[1]));
    } else if (inst->op == OP_LOAD) {
        read_into(writer, result, place_of(writer, x[0]));
    } else if (inst->op == OP_EXTRACT) {
        write_extract(writer, result, x[0], values_from(inst->operands, 1));
    } else {
        write_insert(writer, inst);
    }
}

#include "ir/lookup.h"

#include "ir/built_in_call.h"

typedef struct Decoder {
    Lookup lookup;
    const Type *type; /* of the first argument */
    bool fits;
} Decoder;

static LookupPart lanes_of(Decoder *decoder, Value *value, uint32_t first, uint32_t count)
{
    TypeKind kind = value->type->kind;
    decoder->fits &= kind == TYPE_SCALAR || (kind == TYPE_VECTOR && first + count <= value->type->count);
    LookupPart part = {value, {.count = (uint8_t)count}};
    for (uint32_t i = 0; i < count; i++)
        part.lanes.at[i] = (uint8_t)(kind == TYPE_SCALAR ? 0 : first + i);
    return part;
}

static LookupPart number_in(Decoder *decoder, Value *value)
{
    return lanes_of(decoder, value, 0, 1);
}

static void take_coordinates(Decoder *decoder, Letter letter, Value *value)
{
    Lookup *lookup = &decoder->lookup;
    const Type *type = decoder->type;
    /* In an image of cubes, the third lane counts faces and layers alike. */
    bool has_layer = type->resource.is_arrayed && lookup->built_in != BUILT_IN_FIND_LEVEL &&
                     !(type->writable && type->resource.dimension == DIMENSION_CUBE);
    uint32_t lanes = coordinate_lanes(type) + has_layer;
    lookup->coordinates = lanes_of(decoder, value, 0, lanes);
    if (letter == LETTER_WITH_LEVEL && type_has_levels(type))
        lookup->level = lanes_of(decoder, value, lanes, 1);
    if (letter == LETTER_PROJECTED)
        lookup->divisor = lanes_of(decoder, value, value->type->count - 1, 1);
}

static void take_corner_offset(Lookup *lookup, Value *value)
{
    size_t corner = 0;
    while (corner + 1 < COUNT_OF(lookup->corner_offsets) && lookup->corner_offsets[corner])
        corner++;
    lookup->corner_offsets[corner] = value;
}

Value *bare_texture(Value *value)
{
    const Inst *pair = defined_by(value, OP_CALL);
    return pair && built_in_of(pair) == BUILT_IN_COMBINE && pair->operands.count == 2 ? pair->operands.items[0] : value;
}

static void take_texture(Lookup *lookup, Value *value)
{
    lookup->texture = bare_texture(value);
    lookup->sampler = lookup->texture != value ? value->inst->operands.items[1] : NULL;
}

static void take_operand(Decoder *decoder, Letter letter, Value *value)
{
    Lookup *lookup = &decoder->lookup;
    uint32_t axes = coordinate_lanes(decoder->type);
    switch (letter) {
    case LETTER_RESOURCE:
    case LETTER_IMAGE: take_texture(lookup, value); break;
    case LETTER_SAMPLER: lookup->sampler = value; break;
    case LETTER_COORDINATES:
    case LETTER_WITH_LEVEL:
    case LETTER_PROJECTED: take_coordinates(decoder, letter, value); break;
    case LETTER_REFERENCE:
    case LETTER_SHADOW_REFERENCE:
    case LETTER_CUBE_ARRAY_REFERENCE: lookup->reference = number_in(decoder, value); break;
    case LETTER_BIAS: lookup->bias = number_in(decoder, value); break;
    case LETTER_LEVEL: lookup->level = number_in(decoder, value); break;
    case LETTER_LEAST_LEVEL: lookup->least_level = number_in(decoder, value); break;
    case LETTER_GRADIENT_X: lookup->gradients[0] = lanes_of(decoder, value, 0, axes); break;
    case LETTER_GRADIENT_Y: lookup->gradients[1] = lanes_of(decoder, value, 0, axes); break;
    case LETTER_OFFSET: lookup->offset = lanes_of(decoder, value, 0, axes); break;
    case LETTER_CORNER_OFFSET: take_corner_offset(lookup, value); break;
    case LETTER_SAMPLE: lookup->sample = number_in(decoder, value); break;
    case LETTER_COMPONENT: lookup->component = number_in(decoder, value); break;
    case LETTER_VALUE: lookup->stored = value; break;
    case LETTER_INPUT:
    case LETTER_OUTPUT:
    case LETTER_EITHER:
    case LETTER_PLACE:
    case LETTER_LANE:
    case LETTER_BYTES: decoder->fits = false; break;
    }
}

static void add_implied_parts(Module *module, Decoder *decoder, const Function *callee)
{
    Lookup *lookup = &decoder->lookup;
    BuiltIn built_in = lookup->built_in;
    bool samples = built_in == BUILT_IN_SAMPLE || built_in == BUILT_IN_SAMPLE_LEVEL;
    if (samples && decoder->type->resource.is_shadow && !lookup->reference.value) {
        uint32_t lanes = lookup->coordinates.lanes.count;
        lookup->reference = lanes_of(decoder, lookup->coordinates.value, lanes < 2 ? 2 : lanes, 1);
    }
    if (built_in == BUILT_IN_SAMPLE_LEVEL && !lookup->level.value && !lookup->gradients[0].value)
        lookup->level = number_in(decoder, zero(module, type_scalar(module->types, SCALAR_FLOAT)));
    bool picks = built_in == BUILT_IN_GATHER || (built_in == BUILT_IN_FIND_LEVEL && callee->result->count == 1);
    if (picks && !lookup->component.value)
        lookup->component = number_in(decoder, constant_int(module, callee->form->number));
}

Lookup lookup_of(Module *module, const Inst *inst)
{
    if (family_of(built_in_of(inst)) != FAMILY_LOOKUP || !inst->callee->form)
        return (Lookup){0};
    const Function *callee = inst->callee;
    const Type *type = inst->operands.items[0]->type;
    Decoder decoder = {{callee->built_in, .has_status = inst->operands.count < callee->params.count},
                       type,
                       type->resource.texel != NULL};
    FOR_EACH (i, inst->operands)
        take_operand(&decoder, letter_of(callee->form, type, i), inst->operands.items[i]);
    add_implied_parts(module, &decoder, callee);
    return decoder.fits ? decoder.lookup : (Lookup){0};
}

/* Whether a compiler works it out from literals and `static const` variables. */
static bool is_constant_expression(const Value *value)
{
    const Inst *inst = value->kind == VALUE_RESULT ? value->inst : NULL;
    if (!inst || inst->op == OP_CALL || inst->regions[0])
        return value->kind == VALUE_CONSTANT;
    FOR_EACH (i, inst->operands)
        if (!is_constant_expression(inst->operands.items[i]))
            return false;
    return inst->op != OP_GLOBAL || (inst->global->initializer && inst->global->storage == STORAGE_READ_ONLY);
}

bool takes_own_corners_in_spirv(const Lookup *lookup)
{
    for (size_t lane = 0; lookup->corner_offsets[1] && lane < COUNT_OF(lookup->corner_offsets); lane++)
        if (!is_constant_expression(lookup->corner_offsets[lane]))
            return true;
    return false;
}

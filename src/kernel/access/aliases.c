/* Makes each use of a second declaration of a buffer a use of the main one, at the same bytes. */
#include <math.h>

#include "analysis/effects.h"
#include "ir/built_in_call.h"
#include "ir/clone.h"
#include "kernel/access/access.h"
#include "kernel/access/cells.h"
#include "kernel/access/offsets.h"

typedef struct Redirector {
    Cloner cloner;
    Kernels *kernels;
    Globals main;
    bool has_failed;
} Redirector;

/* A scalar of the main declaration, and the bytes into it. */
typedef struct Spot {
    Access access; /* with no global where there is none */
    const Type *type;
    ByteOffset rest;
} Spot;

static Spot spot_at(Redirector *redirector, ByteOffset offset)
{
    Kernels *kernels = redirector->kernels;
    Builder *builder = redirector->cloner.builder;
    const Global *first = redirector->main.items[0];
    const Packed *whole = packed_binding(kernels, first->memory->binding);
    Values path = {0};
    const Packed *scalar = whole ? find_scalar(builder, whole, &offset, &path) : NULL;
    if (!scalar)
        return (Spot){0};
    bool is_member = whole->type != first->type;
    Global *global = redirector->main.items[is_member ? path.items[0]->number.integer : 0];
    if (type_is_by_bytes(global->type))
        LAST(path) = build2(builder, OP_MUL, constant(builder->module, LAST(path)->type, WORD_BYTES), LAST(path));
    return (Spot){{global, values_from(path, is_member)}, scalar->type, offset};
}

static bool is_whole(Spot spot, const Type *type)
{
    return spot.type && type_bytes(spot.type) == type_bytes(type) && !spot.rest.fixed && !spot.rest.terms.count;
}

static Value *load_spot(Redirector *redirector, Spot spot)
{
    Builder *builder = redirector->cloner.builder;
    if (!type_is_by_bytes(spot.access.global->type))
        return build_load(builder, build_place(builder, spot.access));
    return build_built_in(builder, BUILT_IN_LOAD_BYTES, spot.type,
                          VALUES(build_handle(builder, spot.access.global), spot.access.path.items[0]));
}

/* The same bits as another scalar of that size; NULL where there is no such cast. */
static Value *recast(Redirector *redirector, Value *value, const Type *type)
{
    Builder *builder = redirector->cloner.builder;
    if (value->type == type)
        return value;
    if (type_is_bool(type) || type_is_bool(value->type))
        return NULL;
    if (!type_is_float(type) && !type_is_float(value->type))
        return build_convert(builder, type, value);
    return type_bytes(type) == WORD_BYTES ? build_bitcast(builder, type, value) : NULL;
}

static Value *load_scalar(Redirector *redirector, ByteOffset offset, const Type *type)
{
    Kernels *kernels = redirector->kernels;
    Builder *builder = redirector->cloner.builder;
    const Type *word = scalar_type(kernels, SCALAR_UINT), *real = scalar_type(kernels, SCALAR_FLOAT),
               *half = scalar_type(kernels, SCALAR_HALF);
    Spot spot = spot_at(redirector, offset);
    if (is_whole(spot, type) && spot.type == real && type != real)
        return recast(redirector, build_word_of(kernels, builder, load_spot(redirector, spot)), type);
    if (is_whole(spot, type))
        return recast(redirector, load_spot(redirector, spot), type);
    if (type == half && spot.type == word) {
        Value *shift = build2(builder, OP_MUL, constant(builder->module, word, 8), build_offset(builder, spot.rest, 1));
        return build_convert(builder, half, build_unpacked_half(builder, load_spot(redirector, spot), shift));
    }
    offset.fixed += type_bytes(half);
    Spot next = is_whole(spot, half) && spot.type == half && type == word ? spot_at(redirector, offset) : (Spot){0};
    if (next.type != half)
        return NULL;
    Value *halves[] = {as_scalar(builder, SCALAR_FLOAT, load_spot(redirector, spot)),
                       as_scalar(builder, SCALAR_FLOAT, load_spot(redirector, next))};
    return build_word_of(
        kernels, builder,
        build_construct(builder, type_vector(builder->module->types, SCALAR_FLOAT, 2), (Values){halves, 2, 0}));
}

static Value *load_parts(Redirector *redirector, const Packed *packed, ByteOffset offset)
{
    Builder *builder = redirector->cloner.builder;
    const Type *type = packed->type;
    Value *value = type->kind == TYPE_SCALAR ? load_scalar(redirector, offset, type) : NULL;
    if (type->kind == TYPE_SCALAR || !type->count || type->length) {
        redirector->has_failed |= !value;
        return value ? value : zero(builder->module, type);
    }
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value *part = load_parts(redirector, packed_part(packed, i), offset_of_part(offset, packed, i));
        PUSH(builder_scratch(builder), parts, part);
    }
    return build_construct(builder, type, parts);
}

static void store_parts(Redirector *redirector, const Packed *packed, ByteOffset offset, Value *value)
{
    Builder *builder = redirector->cloner.builder;
    const Type *type = packed->type;
    redirector->has_failed |= !type->count || type->length;
    for (uint32_t i = 0; type->kind != TYPE_SCALAR && i < type->count; i++)
        store_parts(redirector, packed_part(packed, i), offset_of_part(offset, packed, i),
                    build_part(builder, value, i));
    if (type->kind != TYPE_SCALAR)
        return;
    Spot spot = spot_at(redirector, offset);
    value = is_whole(spot, type) ? recast(redirector, value, spot.type) : NULL;
    if (!value)
        redirector->has_failed = true;
    else if (type_is_by_bytes(spot.access.global->type))
        build_built_in(builder, BUILT_IN_STORE_BYTES, NULL,
                       VALUES(build_handle(builder, spot.access.global), spot.access.path.items[0], value));
    else
        build_store(builder, build_place(builder, spot.access), value);
}

static void redirect_atomic(Redirector *redirector, const Inst *inst, const Packed *packed, ByteOffset offset)
{
    Spot spot = spot_at(redirector, offset);
    redirector->has_failed = !is_whole(spot, packed->type) || spot.type != packed->type ||
                             !inst->callee->params.items[0].is_place || type_is_by_bytes(spot.access.global->type);
    if (redirector->has_failed)
        return;
    Values operands = cloned_all(&redirector->cloner, inst->operands);
    operands.items[0] = build_place(redirector->cloner.builder, spot.access);
    bind_values(&redirector->cloner, inst->results, build_call(redirector->cloner.builder, inst->callee, operands));
}

static void redirect_use(Redirector *redirector, const Inst *inst, const Packed *packed, ByteOffset offset)
{
    Cloner *cloner = &redirector->cloner;
    bool moves_bytes = built_in_rule(inst) == RULE_WORDS && inst->results.count < 2;
    if (moves_bytes) {
        const Type *moved = (inst->results.count ? inst->results.items[0] : LAST(inst->operands))->type;
        packed = packed_as(&redirector->kernels->packer, moved, PACKING_SCALAR, ORDER_COLUMNS);
        Value *bytes = as_scalar(cloner->builder, SCALAR_UINT, cloned(cloner, inst->operands.items[1]));
        uint64_t unit = packed->alignment < WORD_BYTES ? packed->alignment : WORD_BYTES;
        add_to_offset(
            cloner->builder, &offset,
            build2(cloner->builder, OP_DIV, bytes, constant(cloner->builder->module, bytes->type, (double)unit)), unit,
            INFINITY);
        redirector->has_failed = type_contains(moved, TYPE_MATRIX);
    }
    if (inst->op == OP_CALL && !moves_bytes) {
        redirect_atomic(redirector, inst, packed, offset);
    } else if (inst->results.count) {
        bind_value(cloner, inst->results.items[0], load_parts(redirector, packed, offset));
    } else if (!inst->lanes.count || packed->type->kind == TYPE_SCALAR) {
        store_parts(redirector, packed, offset, cloned(cloner, LAST(inst->operands)));
    } else {
        for (uint32_t i = 0; i < inst->lanes.count; i++)
            store_parts(redirector, packed->parts[0], offset_of_part(offset, packed, inst->lanes.at[i]),
                        build_part(cloner->builder, cloned(cloner, inst->operands.items[1]), i));
    }
}

/* A load may stay as it is if it can see no store and needs no twin. diff/ watches what becomes of such integers. */
static bool must_be_redirected(const Redirector *redirector, const Inst *inst)
{
    Kernels *kernels = redirector->kernels;
    bool has_floats = inst->results.count && type_differential(kernels->module->types, inst->results.items[0]->type);
    FOR_EACH (i, redirector->main)
        if (map_number(&kernels->stores, redirector->main.items[i]) ||
            (has_floats && twin_of(redirector->main.items[i])))
            return true;
    return false;
}

static void redirect(Cloner *cloner, Inst *inst)
{
    Redirector *redirector = (Redirector *)cloner;
    Kernels *kernels = redirector->kernels;
    const Global *alias = touched_global(builder_scratch(cloner->builder), inst);
    redirector->main = alias ? alias->memory->aliased : (Globals){0};
    if (!redirector->main.count || !(has_twin_behind(alias) || must_be_redirected(redirector, inst))) {
        clone_inst(cloner, inst);
        return;
    }
    Access access = access_of(builder_scratch(cloner->builder), cloned(cloner, inst->operands.items[0]));
    ByteOffset offset = {0};
    const Packed *packed = offset_in_binding(kernels, cloner->builder, access, &offset);
    redirector->has_failed = !packed;
    cloner->builder->span = inst->span;
    if (packed)
        redirect_use(redirector, inst, packed, offset);
    if (!redirector->has_failed)
        return;
    Name main = redirector->main.items[0]->name;
    if (must_be_redirected(redirector, inst))
        refuse_use(kernels, inst->span,
                   format_string(kernels->arena,
                                 "'%s' has the binding of '%s', and dshade cannot tell which numbers of that one lie "
                                 "here: not supported",
                                 alias->name, main),
                   format_string(kernels->arena,
                                 "use '%s' here, or declare that as a plain array of the numbers that the buffer holds",
                                 main));
    clone_inst(cloner, inst);
}

void redirect_aliases(Kernels *kernels, Function *function)
{
    bool has_alias = false;
    FOR_NESTED (inst, function->body)
        has_alias |= inst->op == OP_GLOBAL && inst->global->memory && inst->global->memory->aliased.count;
    if (has_alias)
        rewrite_body(kernels->module, function, &(Redirector){{.visit = redirect}, .kernels = kernels}.cloner);
}

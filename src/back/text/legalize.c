/* Leaves only what the language has, and what all of its compilers get right. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "analysis/live.h"
#include "back/text/emitter.h"
#include "base/key.h"
#include "ir/clone.h"
#include "ir/fold.h"
#include "ir/validate.h"

enum { HIGHEST_EXPANDED_POWER = 16 };

typedef struct Legalizer {
    Cloner cloner;
    Emitter *emitter;
} Legalizer;

static const char *bitcast_name(Dialect dialect, Scalar from, Scalar to)
{
    if (dialect.language == LANGUAGE_HLSL)
        return scalar_is_float(to) ? "asfloat" : scalar_is_unsigned(to) ? "asuint" : "asint";
    if (scalar_is_float(to))
        return scalar_is_unsigned(from) ? "uintBitsToFloat" : "intBitsToFloat";
    if (scalar_is_float(from))
        return scalar_is_unsigned(to) ? "floatBitsToUint" : "floatBitsToInt";
    return NULL;
}

const char *built_in_name(Dialect dialect, const Inst *inst)
{
    const OpInfo *info = op_info(inst->op);
    const Type *first = inst->operands.count ? inst->operands.items[0]->type : NULL;
    if (!first)
        return NULL;
    if (inst->op == OP_BITCAST)
        return bitcast_name(dialect, first->scalar, inst->results.items[0]->type->scalar);
    if (inst->op == OP_SELECT)
        return first->kind == TYPE_SCALAR ? NULL : "mix";
    return info->symbol && first->kind == TYPE_SCALAR ? NULL : info->function[dialect.language];
}

static Value *lane_by_lane(Builder *builder, Op op, const Type *type, Values x)
{
    Value *lanes[4] = {0}, *parts[3] = {0};
    for (uint32_t lane = 0; lane < type->count; lane++) {
        FOR_EACH (i, x)
            parts[i] = build_part(builder, x.items[i], lane);
        lanes[lane] = build_op(builder, op, type->element, (Values){parts, x.count, 0}, (Lanes){0});
    }
    return build_construct(builder, type, (Values){lanes, type->count, 0});
}

/* A function of no source whose body is still to be built if `*is_new`. */
static Function *helper(Emitter *emitter, const char *stem, const Type *result, Values x, const char *names,
                        bool *is_new)
{
    Module *module = emitter->module;
    Key key = intern(module->context, stem);
    FOR_EACH (i, x)
        key = KEY(module->context, key, x.items[i]->type);
    Function *function = map_get(&emitter->helpers, key);
    *is_new = !function;
    if (function)
        return function;
    function = function_create(module, intern(module->context, stem), result);
    function->generated = function->summarized = true;
    FOR_EACH (i, x) {
        size_t length = strcspn(names, " ");
        Name name = intern_bytes(module->context, names, length);
        PUSH(module->arena, function->params,
             (Param){.name = name, .type = x.items[i]->type, .direction = DIRECTION_IN});
        names += length + (names[length] == ' ');
    }
    map_put(&emitter->helpers, key, function);
    return function;
}

/* A call of a function that does `op` to one lane after another. */
static Value *call_by_lanes(Legalizer *legalizer, Op op, Values x)
{
    bool is_new = false, guards = op == OP_GUARD;
    const Type *type = x.items[1]->type;
    Function *function = helper(legalizer->emitter, guards ? "gated" : "choose", type, x,
                                guards ? "gradient product" : "condition a b", &is_new);
    if (is_new) {
        Builder builder = builder_for(legalizer->emitter->module, function);
        Value *result = lane_by_lane(&builder, op, type, function->body->params);
        PUSH(builder.module->arena, function->body->yields, result);
        function->output.comment = guards ? "Keeps a NaN out of a product whose gradient is 0." : NULL;
    }
    return build_call(legalizer->cloner.builder, function, x).items[0];
}

static Value *call_capped(Legalizer *legalizer, Value *factor)
{
    bool is_new = false;
    const Type *type = factor->type;
    Function *function = helper(legalizer->emitter, "capped", type, VALUES(factor), "factor", &is_new);
    if (is_new) {
        Builder builder = builder_for(legalizer->emitter->module, function);
        double largest = float_format(type->scalar).largest;
        Value *result = build3(&builder, OP_CLAMP, function->body->params.items[0],
                               constant(builder.module, type, -largest), constant(builder.module, type, largest));
        PUSH(builder.module->arena, function->body->yields, result);
        function->output.comment = "0 times this is 0, even if the factor has overflowed.";
    }
    return build_call(legalizer->cloner.builder, function, VALUES(factor)).items[0];
}

/* Calls the built-in by way of a function that comes before the declaration that hides it. */
static Value *call_hidden(Legalizer *legalizer, const Inst *inst, const char *name)
{
    Emitter *emitter = legalizer->emitter;
    const Type *type = inst->results.items[0]->type;
    bool is_new = false;
    Function *function =
        helper(emitter, format_string(emitter->arena, "built_in_%s", name), type, inst->operands, "x y z", &is_new);
    if (is_new) {
        Builder builder = builder_for(emitter->module, function);
        Value *value = build_verbatim(&builder, inst->op, type, function->body->params, (Lanes){0});
        PUSH(emitter->arena, function->body->yields, value);
        map_put_number(&emitter->prologue, function, 1);
    }
    return build_call(legalizer->cloner.builder, function, cloned_all(&legalizer->cloner, inst->operands)).items[0];
}

static Value *integer_power(Builder *builder, Value *base, int exponent)
{
    if (exponent <= 1)
        return exponent ? base : constant(builder->module, base->type, 1);
    Value *half = integer_power(builder, base, exponent / 2), *square = build2(builder, OP_MUL, half, half);
    return exponent % 2 ? build2(builder, OP_MUL, square, base) : square;
}

static Value *expand_power(Builder *builder, Value *base, const Value *exponent)
{
    double power = exponent->kind == VALUE_CONSTANT ? constant_real(exponent) : NAN;
    if (power != floor(power) || fabs(power) > HIGHEST_EXPANDED_POWER)
        return NULL;
    Value *product = integer_power(builder, base, (int)fabs(power));
    return power < 0 ? build2(builder, OP_DIV, constant(builder->module, base->type, 1), product) : product;
}

static Value *outer_by_rows(Builder *builder, const Type *type, Value *a, Value *b)
{
    Value *rows[4] = {0};
    for (uint32_t row = 0; row < type->count; row++)
        rows[row] = build2(builder, OP_MUL, build_part(builder, a, row), b);
    return build_construct(builder, type, (Values){rows, type->count, 0});
}

/* GLSL before 1.30 and ES 1.00 have no `round`, `isnan` or `isinf`, and no `mix` of bools. */
static bool is_early_glsl(const Emitter *emitter)
{
    return !emitter->is_hlsl && emitter->dialect.version && emitter->dialect.version < 130;
}

/* NULL where each lane has its own gate. */
static Value *expand_guard(Builder *builder, Value *gate, Value *value)
{
    Module *module = builder->module;
    /* A gate that is a `step` is tested by its own comparison. */
    const Inst *step = defined_by(defined_by(gate, OP_CONVERT) ? gate->inst->operands.items[0] : gate, OP_STEP);
    if (step)
        return build3(builder, OP_SELECT, build2(builder, OP_LESS, step->operands.items[1], step->operands.items[0]),
                      zero(module, value->type), value);
    gate = uniform_scalar(module, gate);
    if (!gate)
        return NULL;
    /* A gate for a whole vector is the sum of its magnitudes. */
    const Inst *sum = defined_by(gate, OP_DOT);
    if (sum && is_number(sum->operands.items[1], 1) && defined_by(sum->operands.items[0], OP_ABS))
        gate = sum->operands.items[0]->inst->operands.items[0];
    Value *is_shut = build1(builder, OP_ALL, build2(builder, OP_EQUAL, gate, zero(module, gate->type)));
    if (gate->name && gate->type->kind != TYPE_SCALAR)
        name_value(is_shut, intern_format(module->context, "no_%s", gate->name), false);
    return build3(builder, OP_SELECT, is_shut, zero(module, value->type), value);
}

/* What only derivatives have, in terms of what shaders have; NULL for any other operation. */
static Value *expand(const Emitter *emitter, Builder *builder, Op op, const Type *type, Value **x)
{
    Module *module = builder->module;
    switch (op) {
    case OP_DETACH:
    case OP_WITH_SLOPE: return x[0];
    case OP_GUARD: return expand_guard(builder, x[0], x[1]);
    case OP_SHARE: {
        Value *alone = build3(builder, OP_SELECT, x[1], x[0], zero(module, type));
        return build3(builder, OP_SELECT, x[2], build2(builder, OP_MUL, constant(module, type, 0.5), x[0]), alone);
    }
    case OP_SUM: return build2(builder, OP_DOT, x[0], constant(module, x[0]->type, 1));
    case OP_POW: return builder->is_precise ? NULL : expand_power(builder, x[0], x[1]);
    case OP_ROUND:
        return is_early_glsl(emitter)
                   ? build1(builder, OP_FLOOR, build2(builder, OP_ADD, x[0], constant(module, type, 0.5)))
                   : NULL;
    case OP_IS_NAN: return is_early_glsl(emitter) ? build2(builder, OP_NOT_EQUAL, x[0], x[0]) : NULL;
    case OP_IS_INF:
        return is_early_glsl(emitter)
                   ? build2(builder, OP_GREATER, build1(builder, OP_ABS, x[0]), constant(module, x[0]->type, FLT_MAX))
                   : NULL;
    case OP_SATURATE:
        return emitter->is_hlsl ? NULL : build3(builder, OP_CLAMP, x[0], zero(module, type), constant(module, type, 1));
    case OP_OUTER: return emitter->is_hlsl ? outer_by_rows(builder, type, x[0], x[1]) : NULL;
    default: return NULL;
    }
}

static void expand_inst(Cloner *cloner, Inst *inst)
{
    Value *result = inst->results.count == 1 && !inst->regions[0] ? inst->results.items[0] : NULL;
    cloner->builder->is_precise = inst->is_precise;
    Value *expanded = result ? expand(((Legalizer *)cloner)->emitter, cloner->builder, inst->op, result->type,
                                      cloned_all(cloner, inst->operands).items)
                             : NULL;
    if (expanded)
        bind_value(cloner, result, expanded);
    else
        clone_inst(cloner, inst);
}

/* A struct that keeps fields of another is that one, changed in place. */
static Value *as_changes(Builder *builder, const Type *type, Values parts)
{
    Value *whole = NULL;
    FOR_EACH (i, parts) {
        const Inst *extract = defined_by(parts.items[i], OP_EXTRACT);
        if (!whole && extract && extract->operands.count == 2 && extract->operands.items[0]->type == type &&
            is_number(extract->operands.items[1], (double)i))
            whole = extract->operands.items[0];
    }
    Value *changed = whole;
    for (size_t i = 0; whole && i < parts.count; i++) {
        const Inst *extract = defined_by(parts.items[i], OP_EXTRACT);
        Value *index = constant_int(builder->module, (int64_t)i);
        if (!extract || extract->operands.items[0] != whole || LAST(extract->operands) != index ||
            extract->operands.count != 2)
            changed = build_verbatim(builder, OP_INSERT, type, VALUES(changed, parts.items[i], index), (Lanes){0});
    }
    return changed;
}

static bool has_base(const Type *type)
{
    bool found = type->inherits || (type->kind == TYPE_ARRAY && has_base(type->element));
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        found = found || has_base(type->fields[i].type);
    return found;
}

/* DXC cannot make SPIR-V of a list that fills a struct with a base. */
static Value *part_by_part(Builder *builder, const Type *type, Values parts)
{
    Value *whole = undefined(builder->module, type);
    FOR_EACH (i, parts)
        whole = build_verbatim(builder, OP_INSERT, type,
                               VALUES(whole, parts.items[i], constant_int(builder->module, (int64_t)i)), (Lanes){0});
    return whole;
}

static Value *respell(Legalizer *legalizer, const Inst *inst, const Type *type, Values x)
{
    const Emitter *emitter = legalizer->emitter;
    Builder *builder = legalizer->cloner.builder;
    bool by_lanes = x.items[0]->type->kind == TYPE_VECTOR;
    if (inst->op == OP_DETACH)
        return x.items[0];
    if (inst->op == OP_GUARD)
        return call_by_lanes(legalizer, inst->op, x);
    if (inst->op == OP_CAP)
        return call_capped(legalizer, x.items[0]);
    if ((inst->op == OP_AND || inst->op == OP_OR) && by_lanes)
        return lane_by_lane(builder, inst->op, type, x);
    /* HLSL 2021 has only `select` for this, which older compilers lack; HLSL 2018 has only `?:`. */
    if (inst->op == OP_SELECT && by_lanes && (emitter->is_hlsl || is_early_glsl(emitter) || !type_is_float(type)))
        return call_by_lanes(legalizer, inst->op, x);
    /* In DXC, `?:` turns enums into integers. */
    if (inst->op == OP_SELECT && (!type_is_numeric(type) || type->name) && type->kind != TYPE_RESOURCE)
        return add_if_result(builder->module, build_inst(builder, OP_IF, VALUES(x.items[0])), x.items[1], x.items[2]);
    if (inst->op == OP_CONSTRUCT && has_base(type))
        return part_by_part(builder, type, x);
    if (inst->op == OP_CONSTRUCT && type->kind == TYPE_STRUCT)
        return as_changes(builder, type, x);
    const char *name = built_in_name(emitter->dialect, inst);
    bool is_hidden = name && map_number(&emitter->module->global_names, intern(builder->module->context, name));
    return is_hidden ? call_hidden(legalizer, inst, name) : NULL;
}

static void respell_inst(Cloner *cloner, Inst *inst)
{
    Value *result =
        inst->results.count == 1 && inst->operands.count && !inst->regions[0] ? inst->results.items[0] : NULL;
    cloner->builder->is_precise = inst->is_precise;
    Value *spelt = result ? respell((Legalizer *)cloner, inst, result->type, cloned_all(cloner, inst->operands)) : NULL;
    if (spelt) {
        bind_value(cloner, result, spelt);
        return;
    }
    cloner->builder->verbatim = true;
    clone_inst(cloner, inst);
    cloner->builder->verbatim = false;
}

static void count_uses(Table *uses, Values values)
{
    FOR_EACH (i, values)
        table_put_number(uses, values.items[i]->serial, table_number(uses, values.items[i]->serial) + 1);
}

/* A negation keeps its name only if it will have a variable. The others fold into the sums that use them. */
static void free_signs(const Region *body)
{
    Arena *scratch = arena_create_under(body->arena);
    Table uses = table_in(scratch);
    FOR_NESTED (inst, body)
        count_uses(&uses, inst->operands);
    FOR_NESTED (inst, body) {
        Value *result = inst->op == OP_NEG ? inst->results.items[0] : NULL;
        if (result && !result->named_by_user && table_number(&uses, result->serial) == 1)
            result->name = NULL;
    }
    arena_destroy(scratch);
}

void legalize(Emitter *emitter, Function *function)
{
    if (map_number(&emitter->prologue, function))
        return;
    free_signs(function->body);
    rewrite_body(emitter->module, function, &(Legalizer){{.visit = expand_inst}, emitter}.cloner);
    spell_built_ins(emitter, function);
    remove_dead(emitter->module, function->body, EFFECT_WRITES);
    rewrite_body(emitter->module, function, &(Legalizer){{.visit = respell_inst}, emitter}.cloner);
    remove_dead(emitter->module, function->body, EFFECT_WRITES);
    fill_arrays(emitter, function, function->body);
    spell_specialized_arrays(emitter, function);
    validate(emitter->module, function, "legalizing");
}

/* Leaves only what the language has, and what all of its compilers get right. */
#include <float.h>

#include "analysis/live.h"
#include "back/text/emitter.h"
#include "back/text/repeats.h"
#include "back/text/stand_ins.h"
#include "base/key.h"
#include "ir/built_in_call.h"
#include "ir/clone.h"
#include "ir/fold.h"
#include "ir/validate.h"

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

static Value *build_hidden(Builder *builder, const Helper *helper, Value **x)
{
    Op op = (Op)(helper->variant / SCALAR_COUNT);
    size_t count = builder->region->params.count;
    if (op == OP_BITCAST)
        return build_bitcast(
            builder, type_with_scalar(builder->module->types, x[0]->type, helper->variant % SCALAR_COUNT), x[0]);
    return count == 1   ? build1(builder, op, x[0])
           : count == 2 ? build2(builder, op, x[0], x[1])
                        : build3(builder, op, x[0], x[1], x[2]);
}

static Function *wrap_built_in(Module *module, Function *built_in, Values given)
{
    Name name = unused_name(module, format_string(module->arena, "built_in_%s", built_in->name));
    Function *wrapper = function_create(module, name, built_in->result);
    wrapper->generated = wrapper->summarized = wrapper->output.has_exact_name = true;
    wrapper->effects = built_in->effects;
    wrapper->uses_wave = built_in->uses_wave;
    FOR_EACH (i, given)
        if (given.items[i]->kind != VALUE_CONSTANT)
            PUSH(module->arena, wrapper->params,
                 (Param){intern_format(module->context, "x%zu", i), given.items[i]->type, .direction = DIRECTION_IN});
    Builder builder = builder_for(module, wrapper);
    Values operands = {0};
    for (size_t i = 0, next = 0; i < given.count; i++)
        PUSH(module->arena, operands,
             given.items[i]->kind == VALUE_CONSTANT ? given.items[i] : wrapper->body->params.items[next++]);
    Values outputs = build_call(&builder, built_in, operands);
    if (outputs.count)
        PUSH(wrapper->body->arena, wrapper->body->yields, outputs.items[0]);
    return wrapper;
}

/* Calls the built-in by way of a function that comes before the declaration that hides it. */
static Value *call_hidden(Legalizer *legalizer, const Inst *inst, const char *name, Values x)
{
    Emitter *emitter = legalizer->emitter;
    Helper hidden = {format_string(emitter->arena, "built_in_%s", name), "x y z", .build = build_hidden,
                     .variant = (int)(inst->op * SCALAR_COUNT + inst->results.items[0]->type->scalar)};
    Value *result = build_helper_call(legalizer->cloner.builder, &hidden, x);
    map_put_number(&emitter->prologue, result->inst->callee, 1);
    return result;
}

static bool is_hidden_call(const Emitter *emitter, const Inst *inst)
{
    const Function *callee = built_in_of(inst) ? inst->callee : NULL;
    if (!callee || callee->form->syntax != SYNTAX_FUNCTION ||
        map_number(&emitter->module->global_names, callee->name) != A_VARIABLE)
        return false;
    FOR_EACH (i, callee->params) {
        const Param *param = &callee->params.items[i];
        if (param->is_place || param->direction != DIRECTION_IN || param->type->writable)
            return false;
    }
    return true;
}

/* Likewise for a built-in that is a call. Its constant arguments stay so, as some must. */
static void call_hidden_built_in(Legalizer *legalizer, const Inst *inst)
{
    Emitter *emitter = legalizer->emitter;
    Module *module = emitter->module;
    Values given = cloned_all(&legalizer->cloner, inst->operands), arguments = {0};
    Key key = KEY(module->context, &emitter->prologue, inst->callee);
    FOR_EACH (i, given) {
        bool is_constant = given.items[i]->kind == VALUE_CONSTANT;
        key = KEY(module->context, key, is_constant ? given.items[i] : NULL);
        if (!is_constant)
            PUSH(emitter->arena, arguments, given.items[i]);
    }
    Function *wrapper = map_get(&emitter->helpers, key);
    if (!wrapper) {
        wrapper = wrap_built_in(module, inst->callee, given);
        map_put(&emitter->helpers, key, wrapper);
        map_put_number(&emitter->prologue, wrapper, 1);
    }
    Values outputs = build_call(legalizer->cloner.builder, wrapper, arguments);
    if (outputs.count)
        bind_value(&legalizer->cloner, inst->results.items[0], outputs.items[0]);
}

/* GLSL before 1.30 and ES 1.00 have no `round`, `isnan` or `isinf`, and no `mix` of bools. */
static bool is_early_glsl(const Emitter *emitter)
{
    return !emitter->is_hlsl && emitter->dialect.version && emitter->dialect.version < 130;
}

static Value *expand_guard(Builder *builder, Value *gate, Value *value)
{
    Module *module = builder->module;
    /* A gate that is a `step` says whether a slope has underflowed. */
    const Inst *step = defined_by(defined_by(gate, OP_CONVERT) ? gate->inst->operands.items[0] : gate, OP_STEP);
    Value *slope = step ? step->operands.items[1] : NULL;
    if (slope && defined_by(slope, OP_ABS))
        slope = slope->inst->operands.items[0];
    if (slope)
        return call_stand_in(builder, OP_STEP, VALUES(slope, value));
    if (defined_by(gate, OP_NEG) && !gate->named_by_user)
        gate = gate->inst->operands.items[0];
    Value *scalar = uniform_scalar(module, gate);
    if (!scalar)
        return call_stand_in(builder, OP_GUARD, VALUES(gate, value));
    /* A gate for a whole vector is the sum of its magnitudes. */
    const Inst *sum =
        scalar->kind == VALUE_RESULT && helper_of(scalar->inst) && helper_of(scalar->inst)->variant == OP_SUM
            ? scalar->inst
            : NULL;
    gate = sum && defined_by(sum->operands.items[0], OP_ABS) ? sum->operands.items[0]->inst->operands.items[0] : scalar;
    Value *is_shut = build1(builder, OP_ALL, build2(builder, OP_EQUAL, gate, zero(module, gate->type)));
    return build3(builder, OP_SELECT, is_shut, zero(module, value->type), value);
}

/* What only derivatives have, in terms of what shaders have; NULL for any other operation. */
static Value *expand(const Emitter *emitter, Builder *builder, Op op, const Type *type, Values operands)
{
    Module *module = builder->module;
    Value **x = operands.items;
    switch (op) {
    case OP_DETACH:
    case OP_WITH_SLOPE: return x[0];
    case OP_GUARD: return expand_guard(builder, x[0], x[1]);
    case OP_SUM:
    case OP_CAP: return call_stand_in(builder, op, operands);
    case OP_DOT: return x[0]->type->kind == TYPE_MATRIX ? call_stand_in(builder, op, operands) : NULL;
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
    case OP_OUTER: return emitter->is_hlsl ? call_stand_in(builder, op, operands) : NULL;
    default: return NULL;
    }
}

static void expand_inst(Cloner *cloner, Inst *inst)
{
    Value *result = inst->results.count == 1 && !inst->regions[0] ? inst->results.items[0] : NULL;
    cloner->builder->is_precise = inst->is_precise;
    Value *expanded = result ? expand(((Legalizer *)cloner)->emitter, cloner->builder, inst->op, result->type,
                                      cloned_all(cloner, inst->operands))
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
    if ((inst->op == OP_AND || inst->op == OP_OR) && by_lanes)
        return lane_by_lane(builder, inst->op, type, x);
    /* HLSL 2021 has only `select` for this, which older compilers lack; HLSL 2018 has only `?:`. */
    if (inst->op == OP_SELECT && by_lanes && (emitter->is_hlsl || is_early_glsl(emitter) || !type_is_float(type)))
        return call_stand_in(builder, inst->op, x);
    /* In DXC, `?:` turns enums into integers, and version 1.6 crashes on a part of a choice between matrices. */
    bool is_unsafe =
        type->name || (emitter->is_hlsl && type->kind == TYPE_MATRIX && x.items[0]->type->kind == TYPE_SCALAR);
    if (inst->op == OP_SELECT && (!type_is_numeric(type) || is_unsafe) && type->kind != TYPE_RESOURCE)
        return add_if_result(builder->module, build_inst(builder, OP_IF, VALUES(x.items[0])), x.items[1], x.items[2]);
    if (inst->op == OP_CONSTRUCT && has_base(type))
        return part_by_part(builder, type, x);
    if (inst->op == OP_CONSTRUCT && type->kind == TYPE_STRUCT)
        return as_changes(builder, type, x);
    const char *name = built_in_name(emitter->dialect, inst);
    bool is_hidden = name && map_number(&emitter->module->global_names, intern(builder->module->context, name));
    return is_hidden ? call_hidden(legalizer, inst, name, x) : NULL;
}

static void respell_inst(Cloner *cloner, Inst *inst)
{
    if (is_hidden_call(((Legalizer *)cloner)->emitter, inst)) {
        call_hidden_built_in((Legalizer *)cloner, inst);
        return;
    }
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

void legalize(Emitter *emitter, Function *function)
{
    if (map_number(&emitter->prologue, function))
        return;
    rewrite_body(emitter->module, function, &(Legalizer){{.visit = expand_inst}, emitter}.cloner);
    spell_built_ins(emitter, function);
    remove_dead(emitter->module, function->body, EFFECT_WRITES);
    rewrite_body(emitter->module, function, &(Legalizer){{.visit = respell_inst}, emitter}.cloner);
    repeat_in_backward_steps(emitter, function);
    remove_dead(emitter->module, function->body, EFFECT_WRITES);
    fill_arrays(emitter, function, function->body);
    spell_specialized_arrays(emitter, function);
    validate(emitter->module, function, "legalizing");
    arrange(emitter, function);
}

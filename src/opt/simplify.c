/* The builder folds single instructions as they are copied. This adds what needs a whole IF or LOOP. */
#include "opt/simplify.h"

#include "analysis/effects.h"
#include "analysis/live.h"
#include "analysis/range.h"
#include "ir/clone.h"
#include "ir/fold.h"
#include "ir/parts.h"
#include "ir/validate.h"
#include "opt/hoist.h"
#include "opt/unread_parts.h"

enum { MOST_ROUNDS = 4 };

typedef struct Simplifier {
    Cloner cloner;
    bool is_derived; /* then no struct is split: gradients are best added to in place */
    int split_loops; /* how many of the open loops carry a struct field by field */
    bool reshaped;   /* a construct changed, so another round may find more */
} Simplifier;

static bool holds_only_floats(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!holds_only_floats(type->fields[i].type))
            return false;
    return type->kind == TYPE_STRUCT || type_is_float(type);
}

/* Whether a value of that type passes through `construct` field by field. A loop then carries and saves only the fields
 * that change, and an integer stays known. Otherwise the user's struct reads better as it is. */
static bool splits(const Simplifier *simplifier, const Inst *construct, const Type *type)
{
    return !simplifier->is_derived && is_split_struct(type) &&
           (construct->op == OP_LOOP || simplifier->split_loops || !construct->statement || type->pair_of ||
            !has_few_parts(type) || !holds_only_floats(type));
}

/* Appends the fields of a split struct, at any depth, or else the value. */
static void split(Simplifier *simplifier, const Inst *construct, Value *value, Values *leaves)
{
    Builder *builder = simplifier->cloner.builder;
    if (!splits(simplifier, construct, value->type)) {
        PUSH(builder_scratch(builder), *leaves, value);
        return;
    }
    for (uint32_t i = 0; i < value->type->count; i++) {
        builder->opens_variables = true;
        Value *field = build_part(builder, value, i);
        builder->opens_variables = false;
        split(simplifier, construct, field, leaves);
    }
}

static Values split_all(Simplifier *simplifier, const Inst *construct, Values values)
{
    Values leaves = {0};
    FOR_EACH (i, values)
        split(simplifier, construct, values.items[i], &leaves);
    return leaves;
}

/* `model` has the type and the name. */
static Value *join(Simplifier *simplifier, const Inst *construct, Value model, Values *leaves)
{
    Builder *builder = simplifier->cloner.builder;
    const Type *type = model.type;
    if (!splits(simplifier, construct, type)) {
        Value *leaf = leaves->items[0];
        *leaves = values_from(*leaves, 1);
        bool is_merged = leaf->kind == VALUE_PARAM || (leaf->kind == VALUE_RESULT && leaf->inst->regions[0]);
        return name_value(leaf, model.name, model.named_by_user && is_merged);
    }
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value field = {type->fields[i].type, type->fields[i].name, .named_by_user = model.named_by_user};
        if (model.name)
            field.name = intern_format(builder->module->context, "%s_%s", model.name, field.name);
        Value *part = join(simplifier, construct, field, leaves);
        PUSH(builder_scratch(builder), parts, part);
    }
    return build_construct(builder, type, parts);
}

static void bind_joined(Simplifier *simplifier, const Inst *construct, Values originals, Values leaves)
{
    FOR_EACH (i, originals)
        bind_value(&simplifier->cloner, originals.items[i], join(simplifier, construct, *originals.items[i], &leaves));
}

static Value *merge(Simplifier *simplifier, Inst *branch, Value *then, Value *otherwise)
{
    Builder *builder = simplifier->cloner.builder;
    bool is_empty = !branch->regions[0]->first && !branch->regions[1]->first;
    bool is_flag = type_is_bool(then->type) && then->kind == VALUE_CONSTANT && otherwise->kind == VALUE_CONSTANT;
    if (then == otherwise)
        return then;
    /* A flag that a loop stops by stays a result, so that it prints as a `break`. */
    if ((is_empty && type_is_numeric(then->type)) || (is_flag && !branch->parent->owner)) {
        simplifier->reshaped = true;
        return build3(builder, OP_SELECT, branch->operands.items[0], then, otherwise);
    }
    return add_if_result(builder->module, branch, then, otherwise);
}

static void simplify_if(Simplifier *simplifier, Inst *inst)
{
    Cloner *cloner = &simplifier->cloner;
    Builder *builder = cloner->builder;
    Value *original = inst->operands.items[0], *condition = cloned(cloner, original);
    if (condition->kind == VALUE_CONSTANT) {
        clone_inst(cloner, inst);
        return;
    }
    bool swapped = defined_by(condition, OP_NOT);
    Inst *branch = clone_if_head(builder, inst, swapped ? condition->inst->operands.items[0] : condition);
    if (swapped && inst->branching >= BRANCH_THEN_LEAVES)
        branch->branching = inst->branching == BRANCH_THEN_LEAVES ? BRANCH_ELSE_LEAVES : BRANCH_THEN_LEAVES;
    Values yields[2], results = {0};
    for (int side = 0; side < 2; side++) {
        bind_unnamed(cloner, original, constant_bool(builder->module, side == swapped));
        builder_enter(builder, branch->regions[side]);
        yields[side] = split_all(simplifier, inst, clone_region(cloner, inst->regions[side != swapped], NO_VALUES));
        builder_leave(builder);
    }
    bind_unnamed(cloner, original, condition);
    builder_follow(builder, inst);
    FOR_EACH (i, yields[0]) {
        Value *merged = merge(simplifier, branch, yields[0].items[i], yields[1].items[i]);
        PUSH(builder_scratch(builder), results, merged);
    }
    simplifier->reshaped |= results.count != inst->results.count;
    bind_joined(simplifier, inst, inst->results, results);
}

static bool never_changes(const Value *carried)
{
    return carried_next(carried) == carried || carried_next(carried) == carried_first(carried);
}

static void simplify_loop(Simplifier *simplifier, const Inst *inst)
{
    Cloner *cloner = &simplifier->cloner;
    Builder *builder = cloner->builder;
    Module *module = builder->module;
    const Region *body = inst->regions[0];
    Values carried = {0}, firsts = {0}, nexts = {0}, results = {0};
    for (size_t i = 1; i < body->params.count; i++) {
        Value *param = body->params.items[i], *first = cloned(cloner, carried_first(param));
        if (never_changes(param)) {
            bind_unnamed(cloner, param, first);
            bind_unnamed(cloner, carried_result(param), first);
            continue;
        }
        split(simplifier, inst, first, &firsts);
        PUSH(builder_scratch(builder), carried, param);
        PUSH(builder_scratch(builder), nexts, carried_next(param));
        PUSH(builder_scratch(builder), results, carried_result(param));
    }
    simplifier->reshaped |= firsts.count != inst->results.count;
    Inst *loop = clone_loop_head(cloner, inst);
    Region *copy = loop->regions[0];
    FOR_EACH (i, firsts)
        add_carried(module, loop, firsts.items[i]);
    builder_enter(builder, copy);
    bind_joined(simplifier, inst, carried, values_from(copy->params, 1));
    bool has_split = false;
    FOR_EACH (i, carried)
        has_split |= splits(simplifier, inst, carried.items[i]->type);
    simplifier->split_loops += has_split;
    copy->yields.items[0] = clone_region(cloner, body, NO_VALUES).items[0];
    nexts = split_all(simplifier, inst, cloned_all(cloner, nexts));
    simplifier->split_loops -= has_split;
    builder_leave(builder);
    builder_follow(builder, inst);
    FOR_EACH (i, nexts)
        set_next(copy->params.items[i + 1], nexts.items[i]);
    hoist_invariants(builder_scratch(builder), loop, !simplifier->is_derived);
    bind_joined(simplifier, inst, results, loop->results);
}

static void simplify_inst(Cloner *cloner, Inst *inst)
{
    Simplifier *simplifier = (Simplifier *)cloner;
    cloner->builder->splits_structs = !simplifier->is_derived;
    if (inst->op == OP_IF) {
        simplify_if(simplifier, inst);
    } else if (inst->op != OP_LOOP) {
        clone_inst(cloner, inst);
    } else if (most_trips(inst) == 0) {
        bind_values(cloner, inst->results, cloned_all(cloner, values_from(inst->operands, LOOP_CARRIED)));
    } else if (runs_at_least_once(inst) && (most_trips(inst) == 1 || is_number(inst->regions[0]->yields.items[0], 0))) {
        Values arguments = cloned_all(cloner, values_from(inst->operands, LOOP_END));
        arguments.items[0] = cloned(cloner, inst->operands.items[LOOP_START]);
        bind_values(cloner, inst->results, values_from(clone_region(cloner, inst->regions[0], arguments), 1));
    } else {
        simplify_loop(simplifier, inst);
    }
}

/* Anything else, the builder that made the body has folded already. */
static bool has_structure(const Region *body)
{
    FOR_INSTS (inst, body)
        if (inst->regions[0] || inst->op == OP_INSERT || inst->op == OP_CALL)
            return true;
    return false;
}

void simplify(Module *module, Function *function, const char *pass)
{
    unsigned kept = function->is_derived ? EFFECT_WRITES : EFFECT_WRITES | EFFECT_RULES;
    validate(module, function, pass);
    bypass_unread_parts(module, function->body, kept);
    size_t count = remove_dead(module, function->body, kept);
    for (int round = 0; round < MOST_ROUNDS && has_structure(function->body); round++) {
        Simplifier simplifier = {{.visit = simplify_inst}, function->is_derived, 0, false};
        rewrite_body(module, function, &simplifier.cloner);
        size_t before = count;
        count = remove_dead(module, function->body, kept);
        if (count == before && !simplifier.reshaped)
            break;
    }
    validate(module, function, "simplifying");
    summarize_effects(function);
}

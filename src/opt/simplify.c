/* The builder folds single instructions as they are copied. This adds what needs a whole IF or LOOP. */
#include "opt/simplify.h"

#include "analysis/effects.h"
#include "analysis/live.h"
#include "analysis/range.h"
#include "ir/clone.h"
#include "ir/fold.h"
#include "ir/validate.h"

enum { MOST_ROUNDS = 4 };

typedef struct Simplifier {
    Cloner cloner;
    bool splits_structs; /* not in a derivative, whose gradients are best added to in place */
    bool reshaped;       /* a construct changed, so another round may find more */
} Simplifier;

/* Appends the fields of a split struct, at any depth, or else the value. */
static void split(Builder *builder, Value *value, Values *leaves)
{
    if (!builder->splits_structs || !is_split_struct(value->type)) {
        PUSH(builder_scratch(builder), *leaves, value);
        return;
    }
    for (uint32_t i = 0; i < value->type->count; i++)
        split(builder, build_part(builder, value, i), leaves);
}

static Values split_all(Builder *builder, Values values)
{
    Values leaves = {0};
    FOR_EACH (i, values)
        split(builder, values.items[i], &leaves);
    return leaves;
}

static Value *join(Builder *builder, const Type *type, Name name, Values *leaves)
{
    if (!builder->splits_structs || !is_split_struct(type)) {
        Value *leaf = leaves->items[0];
        *leaves = values_from(*leaves, 1);
        return name_value(leaf, name, false);
    }
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Name field = type->fields[i].name;
        Value *part = join(builder, type->fields[i].type,
                           name ? intern_format(builder->module->context, "%s_%s", name, field) : field, leaves);
        PUSH(builder_scratch(builder), parts, part);
    }
    return build_construct(builder, type, parts);
}

static void bind_joined(Cloner *cloner, Values originals, Values leaves)
{
    FOR_EACH (i, originals) {
        const Value *original = originals.items[i];
        bind_value(cloner, original, join(cloner->builder, original->type, original->name, &leaves));
    }
}

static bool is_outside(const Value *value, const Inst *construct)
{
    return !value_region(value) || value_region(value)->owner != construct;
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
    Inst *branch = build_inst(builder, OP_IF, swapped ? condition->inst->operands : VALUES(condition));
    Values yields[2], results = {0};
    for (int side = 0; side < 2; side++) {
        bind_unnamed(cloner, original, constant_bool(builder->module, side == swapped));
        builder_enter(builder, branch->regions[side]);
        yields[side] = split_all(builder, clone_region(cloner, inst->regions[side != swapped], NO_VALUES));
        builder_leave(builder);
    }
    bind_unnamed(cloner, original, condition);
    FOR_EACH (i, yields[0]) {
        Value *merged = merge(simplifier, branch, yields[0].items[i], yields[1].items[i]);
        PUSH(builder_scratch(builder), results, merged);
    }
    simplifier->reshaped |= results.count != inst->results.count;
    bind_joined(cloner, inst->results, results);
}

/* Whether it does no harm where the loop would not have run it. */
static bool can_hoist(const Inst *inst)
{
    bool divides_integers = (inst->op == OP_DIV || inst->op == OP_REM) && !type_is_float(inst->results.items[0]->type);
    if (!is_pure(inst) || inst->op == OP_CALL || inst->op == OP_INSERT || inst->op == OP_SPLAT || divides_integers)
        return false;
    FOR_EACH (i, inst->operands) {
        const Value *operand = inst->operands.items[i];
        bool is_step = inst->op == OP_EXTRACT || inst->op == OP_ELEMENT;
        bool may_lead_nowhere = is_step && (i ? operand->kind != VALUE_CONSTANT : operand->type->is_reference);
        if (defined_by(operand, OP_SPLAT))
            operand = operand->inst->operands.items[0];
        if (!is_outside(operand, inst->parent->owner) || (may_lead_nowhere && !runs_at_least_once(inst->parent->owner)))
            return false;
    }
    return true;
}

/* A spread scalar comes along only when it must: as a scalar, its gradient is cheaper to carry. */
static void hoist(Inst *inst, Inst *loop)
{
    FOR_EACH (i, inst->operands)
        if (!is_outside(inst->operands.items[i], loop))
            hoist(inst->operands.items[i]->inst, loop);
    inst_unlink(inst);
    inst_link(inst, loop->parent, loop);
}

static void hoist_invariants(Inst *loop)
{
    for (Inst *inst = loop->regions[0]->first, *next; inst; inst = next) {
        next = inst->next;
        if (can_hoist(inst))
            hoist(inst, loop);
    }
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
        split(builder, first, &firsts);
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
    bind_joined(cloner, carried, values_from(copy->params, 1));
    copy->yields.items[0] = clone_region(cloner, body, NO_VALUES).items[0];
    nexts = split_all(builder, cloned_all(cloner, nexts));
    builder_leave(builder);
    FOR_EACH (i, nexts)
        set_next(copy->params.items[i + 1], nexts.items[i]);
    hoist_invariants(loop);
    bind_joined(cloner, results, loop->results);
}

static void simplify_inst(Cloner *cloner, Inst *inst)
{
    Simplifier *simplifier = (Simplifier *)cloner;
    cloner->builder->splits_structs = simplifier->splits_structs;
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
    size_t count = remove_dead(module, function->body, kept);
    for (int round = 0; round < MOST_ROUNDS && has_structure(function->body); round++) {
        Simplifier simplifier = {{.visit = simplify_inst}, !function->is_derived, false};
        rewrite_body(module, function, &simplifier.cloner);
        size_t before = count;
        count = remove_dead(module, function->body, kept);
        if (count == before && !simplifier.reshaped)
            break;
    }
    validate(module, function, "simplifying");
    summarize_effects(function);
}

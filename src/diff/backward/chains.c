/* A backward helper computes its own values again, so in a chain of calls each level repeats all those below it. A
 * compiler merges the repeats, but only after it has inlined them, which takes the square of the depth.
 *
 * So a long chain is inlined here, before it is transposed. It goes from each function to the call that makes up most
 * of it. All other calls are at most half as large as their callers, and so are repeated only a few times.
 *
 * Nested branches repeat their values in the same way. So where the call is in a branch, what comes before it and what
 * comes after it become pieces that follow each other, each under the condition that leads to it. */
#include "diff/backward/transpose.h"

/* A chain of up to so many functions keeps them, since that reads better. */
enum { LONGEST_CHAIN = 16 };

static Linear *linear_callee(const Differ *differ, const Inst *inst)
{
    return inst->op == OP_CALL ? map_get(&differ->linears, inst->callee) : NULL;
}

static bool can_inline(const Linear *caller, const Linear *callee)
{
    const Function *source = callee->source;
    return callee->function->body && callee->taints && !source->access.is_accessor &&
           !rule_for(source, MODE_BACKWARD) && source->rules.preference == caller->source->rules.preference;
}

static bool is_handle(const Value *value)
{
    return is_place(value) || type_contains(value->type, TYPE_RESOURCE);
}

/* No piece can pass a handle on to the next, so that must be able to name it again. And what kernel/ proves of an
 * accessor's index, it proves from the branches around it. */
static bool can_cut_up(const Function *function)
{
    FOR_EACH (i, function->body->params)
        if (is_handle(function->body->params.items[i]))
            return false;
    FOR_EACH (i, function->body->yields)
        if (is_handle(function->body->yields.items[i]))
            return false;
    FOR_NESTED (inst, function->body)
        FOR_EACH (i, inst->results)
            if (is_handle(inst->results.items[i]) && inst->op != OP_GLOBAL && inst->op != OP_ELEMENT &&
                inst->op != OP_LOAD)
                return false;
    return !(function->effects & (EFFECT_RULES | EFFECT_WRITES));
}

static bool is_in_loop(const Inst *inst)
{
    while (inst && inst->op != OP_LOOP)
        inst = inst->parent->owner;
    return inst;
}

/* The call that the chain goes on with, or NULL. A loop repeats its values whatever is inlined in it. */
static const Inst *next_link(const Differ *differ, const Linear *linear)
{
    FOR_NESTED (inst, linear->function->body) {
        const Linear *callee = linear_callee(differ, inst);
        if (callee && 2 * callee->inlined_size > linear->inlined_size && can_inline(linear, callee))
            return !inst->parent->owner || (!is_in_loop(inst) && can_cut_up(linear->function)) ? inst : NULL;
    }
    return NULL;
}

static void measure_chain(const Differ *differ, Linear *linear)
{
    FOR_NESTED (inst, linear->function->body)
        linear->inlined_size += linear_callee(differ, inst) ? linear_callee(differ, inst)->inlined_size : 1;
    const Inst *link = next_link(differ, linear);
    linear->chain_length = link ? linear_callee(differ, link)->chain_length + 1 : 0;
}

typedef struct ChainInliner {
    Cloner cloner;
    const Differ *differ;
} ChainInliner;

static void name_handles_again(Cloner *cloner, Values used)
{
    FOR_EACH (i, used) {
        const Region *home = value_region(cloned(cloner, used.items[i]));
        if (is_handle(used.items[i]) && home && !region_within(cloner->builder->region, home)) {
            name_handles_again(cloner, used.items[i]->inst->operands);
            clone_inst(cloner, used.items[i]->inst);
        }
    }
}

/* Copies from `first` up to `end`, to run where `condition` holds, or everywhere if that is NULL. Where it does not
 * run, its values are 0, and nothing reads them. */
static void copy_piece(Cloner *cloner, Inst *first, const Inst *end, Value *condition)
{
    Builder *builder = cloner->builder;
    Inst *branch = condition && first != end ? build_inst(builder, OP_IF, VALUES(condition)) : NULL;
    if (branch)
        builder_enter(builder, branch->regions[0]);
    for (Inst *inst = first; inst != end; inst = inst->next) {
        name_handles_again(cloner, used_values(builder_scratch(builder), inst));
        clone_inst(cloner, inst);
    }
    if (!branch)
        return;
    builder_leave(builder);
    for (const Inst *inst = first; inst != end; inst = inst->next)
        FOR_EACH (i, inst->results) {
            Value *result = inst->results.items[i], *copy = cloned(cloner, result);
            if (!is_handle(result) && is_defined_in(copy, branch->regions[0]))
                bind_value(cloner, result,
                           add_if_result(builder->module, branch, copy, zero(builder->module, copy->type)));
        }
}

static Values copy_level(ChainInliner *inliner, const Linear *linear, Values arguments, Value *condition);
static Values copy_around(ChainInliner *inliner, const Region *region, const Inst *link, Value *condition);

static void copy_sides_in_turn(ChainInliner *inliner, const Inst *inst, const Inst *link, Value *condition)
{
    Builder *builder = inliner->cloner.builder;
    Value *test = cloned(&inliner->cloner, inst->operands.items[0]);
    Values yields[2];
    for (int side = 0; side < 2; side++) {
        builder_follow(builder, inst);
        Value *taken = side ? build1(builder, OP_NOT, test) : test;
        yields[side] = copy_around(inliner, inst->regions[side], link,
                                   condition ? build2(builder, OP_AND, condition, taken) : taken);
    }
    builder_follow(builder, inst);
    Inst *branch = build_inst(builder, OP_IF, VALUES(test));
    FOR_EACH (i, inst->results)
        bind_value(&inliner->cloner, inst->results.items[i],
                   add_if_result(builder->module, branch, yields[0].items[i], yields[1].items[i]));
}

/* Gives its yields. `link` may be NULL, or lie outside it. */
static Values copy_around(ChainInliner *inliner, const Region *region, const Inst *link, Value *condition)
{
    Cloner *cloner = &inliner->cloner;
    const Inst *step = link;
    while (step && step->parent != region)
        step = step->parent->owner;
    copy_piece(cloner, region->first, step, condition);
    if (!step)
        return cloned_all(cloner, region->yields);
    if (step == link)
        bind_values(
            cloner, link->results,
            copy_level(inliner, linear_callee(inliner->differ, link), cloned_all(cloner, link->operands), condition));
    else
        copy_sides_in_turn(inliner, step, link, condition);
    copy_piece(cloner, step->next, NULL, condition);
    return cloned_all(cloner, region->yields);
}

static Values copy_level(ChainInliner *inliner, const Linear *linear, Values arguments, Value *condition)
{
    const Region *body = linear->function->body;
    const Inst *link = linear->chain_length > LONGEST_CHAIN ? next_link(inliner->differ, linear) : NULL;
    if (link && (condition || link->parent != body) && !can_cut_up(linear_callee(inliner->differ, link)->function))
        link = NULL;
    bind_values(&inliner->cloner, body->params, arguments);
    return copy_around(inliner, body, link, condition);
}

const Linear *with_chain_inlined(Differ *differ, Linear *linear)
{
    while (differ->measured < differ->transposable.count)
        measure_chain(differ, differ->transposable.items[differ->measured++]);
    if (linear->chain_length <= LONGEST_CHAIN)
        return linear;
    if (linear->inlined)
        return linear->inlined;
    Linear *inlined = linear->inlined = NEW(differ->scratch, Linear);
    *inlined = *linear;
    inlined->function = generate_function(differ, linear->source, "_fwd");
    *inlined->function = *linear->function;
    Builder builder = builder_for(differ->module, inlined->function);
    ChainInliner inliner = {cloner_for(&builder), differ};
    inlined->function->body->yields = copy_level(&inliner, linear, inlined->function->body->params, NULL);
    finish_function(differ, inlined->function, "inlining a chain");
    mark_linear(differ, inlined);
    return inlined;
}

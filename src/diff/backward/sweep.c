/* The two sweeps of a region. */
#include "diff/backward/transpose.h"

Builder *builder_of(const Transposer *transposer)
{
    return transposer->primal.cloner.builder;
}

Value *primal_of(const Transposer *transposer, Value *value)
{
    return cloned(&transposer->primal.cloner, value);
}

void contribute(Transposer *transposer, const Value *tangent, Term term)
{
    if (is_linear(transposer->linear, tangent))
        add_term(&transposer->adjoints, tangent, term);
}

void seed_gradient(Transposer *transposer, const Value *tangent, Term whole)
{
    if (is_linear(transposer->linear, tangent))
        hand_over(&transposer->adjoints, tangent, whole, 0);
}

static void copy_primal(Transposer *transposer, Inst *inst)
{
    transposer->primal.cloner.visit(&transposer->primal.cloner, inst);
}

Values used_values(Arena *arena, const Inst *inst)
{
    return inst->regions[0] ? free_values(arena, inst) : inst->operands;
}

static bool is_costly(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_LOOP || (inst->op == OP_CALL && !inst->callee->body);
}

/* Whether its backward form gives all the values that it does. Compilers merge a call of plain arithmetic with what its
 * derivative computes again, so that one stays in the forward sweep, where the user has it. */
static bool gives_values_again(Transposer *transposer, const Inst *inst)
{
    if (inst->op != OP_CALL || helper_of(inst))
        return inst->regions[0];
    return select_values(&transposer->primal, inst->results, false).count == function_returns(inst->callee) &&
           is_found_at(&transposer->costs, inst);
}

/* An IF, LOOP or call whose values no factor needs is left out of the forward sweep, and so is what uses them. */
static void find_late(Transposer *transposer, const Region *region)
{
    Arena *arena = transposer->scratch;
    Marks early = marks_in(arena), delayed = marks_in(arena);
    FOR_INSTS_REVERSED (inst, region) {
        bool is_mixed = is_linear(transposer->linear, inst), is_early = any_marked(&early, inst->results);
        if (is_mixed || is_early)
            mark_all(&early, select_values(&transposer->primal, used_values(arena, inst), false));
        if (is_mixed && !is_early && gives_values_again(transposer, inst))
            set_mark(&transposer->late, inst->serial);
        for (int i = 0; i < 2 && is_mixed && inst->regions[i]; i++)
            find_late(transposer, inst->regions[i]);
    }
    FOR_INSTS (inst, region) {
        if (!is_linear(transposer->linear, inst) && delayed.count && any_marked(&delayed, used_values(arena, inst)))
            set_mark(&transposer->late, inst->serial);
        if (is_marked(&transposer->late, inst->serial))
            mark_all(&delayed, inst->results);
    }
}

bool is_late(const Transposer *transposer, const Inst *inst)
{
    return is_marked(&transposer->late, inst->serial);
}

void sweep_forward(Transposer *transposer, const Region *region)
{
    Builder *builder = builder_of(transposer);
    Statement *statement = builder->statement;
    FOR_INSTS (inst, region) {
        /* Some backward forms of a loop go on from the forward one. The others give its values anew. */
        if (!is_late(transposer, inst) || (inst->op == OP_LOOP && is_linear(transposer->linear, inst)))
            copy_primal(transposer, inst);
        if (inst->op == OP_LOOP && is_linear(transposer->linear, inst))
            table_put(&transposer->forward, inst->serial, builder->region->last);
    }
    builder->statement = statement;
}

static bool must_stay(const Inst *inst, const void *unused)
{
    (void)unused;
    /* A lookup may need all the lanes of a quad. */
    return inst->op == OP_CALL &&
           (!inst->callee->body || inst->callee->access.is_accessor || (inst_effects(inst) & EFFECT_RULES));
}

bool can_move(Transposer *transposer, const Inst *inst)
{
    return (inst->op != OP_CALL && !inst->regions[0]) || helper_of(inst) ||
           (!is_late(transposer, inst) && !is_found_at(&transposer->pinning, inst));
}

bool is_swept_with(const Inst *earlier, const Inst *inst)
{
    while (earlier && earlier != inst && earlier->statement == inst->statement)
        earlier = earlier->next;
    return earlier == inst;
}

bool has_work(Transposer *transposer, const Inst *inst)
{
    FOR_EACH (i, inst->results)
        if (has_gradient(&transposer->adjoints, inst->results.items[i]))
            return true;
    return !can_move(transposer, inst);
}

static void note_uses(Transposer *transposer, Table *users, Values values, const void *user)
{
    FOR_EACH (i, values) {
        Serial serial = values.items[i]->serial;
        if (!is_linear(transposer->linear, values.items[i]))
            continue;
        if (table_get(users, serial) && table_get(users, serial) != user)
            set_mark(&transposer->scattered, serial);
        table_put(users, serial, user);
    }
}

void survey_body(Transposer *transposer)
{
    const Region *body = transposer->linear->function->body;
    Arena *scratch = arena_create_under(transposer->scratch);
    Table users = table_in(scratch);
    transposer->pinning = call_search(transposer->scratch, (Route){0}, must_stay, NULL);
    transposer->costs = call_search(transposer->scratch, (Route){0}, is_costly, NULL);
    FOR_NESTED (inst, body)
        note_uses(transposer, &users, inst->operands, inst->statement);
    arena_destroy(scratch);
    find_late(transposer, body);
}

void check_nothing_is_left(Transposer *transposer)
{
    Values known = transposer->adjoints.known;
    for (size_t i = 0; i < known.count && !transposer->differ->failed; i++)
        if (has_gradient(&transposer->adjoints, known.items[i]))
            refuse(transposer->differ,
                   known.items[i]->kind == VALUE_RESULT ? known.items[i]->inst->span : builder_of(transposer)->span,
                   "the gradient of this value would be lost, by a fault in dshade",
                   "please report it; a [BackwardDerivative] rule for the function avoids it");
}

/* Gives how many steps it has done. */
static size_t sweep_step(Transposer *transposer, Steps steps, bool is_first)
{
    Inst *inst = steps.items[0];
    Builder *builder = builder_of(transposer);
    Statement *reversed = reversed_statement(builder->module->arena, inst->statement);
    if (reversed != transposer->adjoints.statement || inst->op == OP_LOOP)
        end_statement(&transposer->adjoints);
    builder->span = inst->span;
    builder->statement = reversed;
    transposer->region = inst->parent;
    if (inst->op == OP_IF)
        return transpose_if(transposer, steps, is_first);
    size_t done = guard_steps(transposer, steps);
    done = done ? done : transpose_choice(transposer, steps);
    if (done)
        return done;
    if (inst->op == OP_LOOP)
        transpose_loop(transposer, inst);
    else if (inst->op == OP_CALL && !helper_of(inst))
        transpose_call(transposer, inst);
    else
        transpose_operation(transposer, inst);
    return 1;
}

void sweep_backward(Transposer *transposer, const Region *region, Steps more)
{
    Builder *builder = builder_of(transposer);
    Statement *statement = builder->statement;
    Steps steps = {0};
    for (Inst *inst = region ? region->last : NULL; inst; inst = inst->previous)
        if (is_linear(transposer->linear, inst))
            PUSH(builder_scratch(builder), steps, inst);
    FOR_EACH (i, more)
        PUSH(builder_scratch(builder), steps, more.items[i]);
    bool is_first = region;
    for (size_t at = 0; at < steps.count;) {
        bool has_any = has_work(transposer, steps.items[at]);
        at += has_any ? sweep_step(transposer, (Steps){steps.items + at, steps.count - at, 0}, is_first) : 1;
        is_first = is_first && !has_any;
    }
    end_statement(&transposer->adjoints);
    for (Inst *inst = region ? region->first : NULL; inst; inst = inst->next)
        if (is_late(transposer, inst) && !is_linear(transposer->linear, inst))
            copy_primal(transposer, inst);
    builder->statement = statement;
}

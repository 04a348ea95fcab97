/* A value's Differential has one cell for each of its leaves that carries a gradient, in the same order, and a pair is
 * a value followed by that. So the plain and the paired signatures differ only in where the result's gradient lies. */
#include "check/subject.h"

#include <string.h>

#include "analysis/calls.h"
#include "ir/signature.h"

enum {
    PRIMAL_STEP_LIMIT = 10000000,
    DERIVATIVE_STEP_LIMIT = 50 * PRIMAL_STEP_LIMIT,
    LARGEST_NAMED_UNIFORM = 4096, /* cells; a larger one is seeded like a buffer */
};

static void add_leaves(Subject *subject, Row *row, const char *label, const Type *type, bool carries)
{
    Arena *arena = subject->module->arena;
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_RESOURCE) {
        if (carries && type_is_float(type))
            PUSH(arena, row->carriers, row->leaves.count);
        PUSH(arena, row->leaves, (Leaf){label, type, carries && type_is_float(type)});
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        const Field *field = type->kind == TYPE_STRUCT ? &type->fields[i] : NULL;
        const char *part = field                       ? format_string(arena, "%s.%s", label, field->name)
                           : type->kind == TYPE_VECTOR ? format_string(arena, "%s.%c", label, "xyzw"[i])
                                                       : format_string(arena, "%s[%u]", label, i);
        add_leaves(subject, row, part, type_part(type, i), carries && !(field && field->no_diff));
    }
}

static void add_slot(Subject *subject, Row *row, InputSlot slot, const Type *type)
{
    slot.first = row->leaves.count;
    add_leaves(subject, row, slot.name, type, slot.carries);
    slot.end = row->leaves.count;
    PUSH(subject->module->arena, row->slots, slot);
}

static void add_signature(Subject *subject)
{
    Module *module = subject->module;
    const Function *primal = subject->primal;
    DerivativeKind kind = subject->paired ? FORWARD_PAIRS : FORWARD_PLAIN;
    if (function_returns(primal))
        add_slot(subject, &subject->outputs,
                 (InputSlot){"result", .carries = result_differential(module, primal, kind)}, primal->result);
    FOR_EACH (i, primal->params) {
        const Param *param = &primal->params.items[i];
        InputSlot slot = {param->name, param, .carries = param_differential(module, primal, i, kind)};
        if (param->direction & DIRECTION_IN)
            add_slot(subject, &subject->inputs, slot, param->type);
        if (param->direction & DIRECTION_OUT)
            add_slot(subject, &subject->outputs, slot, param->type);
    }
}

static bool comes_from_host(const Subject *subject, const Global *global)
{
    return !global->initializer && !global->constant && !type_contains(global->type, TYPE_RESOURCE) &&
           cell_count(subject->interpreter, global->type) <= LARGEST_NAMED_UNIFORM;
}

/* `seen` has those that have a slot already. */
static void add_uniforms(Subject *subject, Map *seen, const Function *function)
{
    CallWalk walk = call_walk(seen->arena, (Route){.edges = EDGE_SUBSTITUTE | EDGE_INITIALIZER});
    FOR_STEPS (walk, function) {
        const Global *global = walk.inst && walk.inst->op == OP_GLOBAL ? walk.inst->global : NULL;
        if (!global || map_number(seen, global) || !comes_from_host(subject, global))
            continue;
        map_put_number(seen, global, true);
        add_slot(subject, &subject->inputs, (InputSlot){global->name, .global = global}, global->type);
    }
}

static void make_room(Subject *subject)
{
    size_t most = 2 * (subject->inputs.leaves.count + subject->outputs.leaves.count);
    subject->arguments = NEW_ARRAY(subject->module->arena, Number, most);
    subject->results = NEW_ARRAY(subject->module->arena, Number, most);
}

Subject plain_subject(Module *module, Interpreter *interpreter, Function *primal)
{
    Subject subject = {module, interpreter, primal,
                       .derivatives = {module_derivative(module, primal, FORWARD_PLAIN),
                                       module_derivative(module, primal, BACKWARD_PLAIN)}};
    Map seen = {.arena = module->arena};
    add_signature(&subject);
    FOR_EACH (i, primal->wrt) {
        const Global *global = primal->wrt.items[i];
        map_put_number(&seen, global, true);
        add_slot(&subject, &subject.inputs, (InputSlot){global->name, .global = global, .carries = true}, global->type);
    }
    add_uniforms(&subject, &seen, primal);
    make_room(&subject);
    return subject;
}

Subject ruled_subject(Module *module, Interpreter *interpreter, Function *primal)
{
    Subject subject = {module, interpreter, primal, {primal->rules.forward, primal->rules.backward}, .paired = true};
    add_signature(&subject);
    make_room(&subject);
    return subject;
}

static Run run(Subject *subject, Function *function, const Number *inputs, const Number *arguments, Number *results,
               Run state)
{
    FOR_EACH (i, subject->inputs.slots) {
        const InputSlot *slot = &subject->inputs.slots.items[i];
        if (slot->global)
            interpreter_set_global(subject->interpreter, slot->global, inputs + slot->first);
    }
    state.jitter = subject->jitter;
    interpret(subject->interpreter, function, arguments, results, &state);
    subject->steps += state.steps;
    return state;
}

Run run_primal(Subject *subject, const Number *inputs, Number *outputs, Run settings)
{
    settings.step_limit = PRIMAL_STEP_LIMIT;
    return run(subject, subject->primal, inputs, inputs, outputs, settings);
}

Run run_beside_primal(Subject *subject, Function *function, const Number *inputs, Number *outputs)
{
    return run(subject, function, inputs, inputs, outputs, (Run){.step_limit = PRIMAL_STEP_LIMIT});
}

static Run run_derivative(Subject *subject, Way way, const Number *inputs)
{
    return run(subject, subject->derivatives[way], inputs, subject->arguments, subject->results,
               (Run){.step_limit = DERIVATIVE_STEP_LIMIT});
}

/* Each of these four moves `*at` past the cells that it wrote or read. */
static void put_value(Number **at, const InputSlot *slot, const Number *row)
{
    memcpy(*at, row + slot->first, (slot->end - slot->first) * sizeof *row);
    *at += slot->end - slot->first;
}

static void take_value(const Number **at, const InputSlot *slot, Number *row)
{
    memcpy(row + slot->first, *at, (slot->end - slot->first) * sizeof *row);
    *at += slot->end - slot->first;
}

/* 1 for `cell`, and 0 for the others. */
static void put_unit(Number **at, const Row *row, const InputSlot *slot, size_t cell)
{
    for (size_t i = slot->first; i < slot->end; i++)
        if (row->leaves.items[i].carries)
            (*at)++->real = i == cell;
}

static void take_slopes(const Number **at, const Row *row, const InputSlot *slot, double *slopes)
{
    for (size_t i = slot->first; i < slot->end; i++)
        if (row->leaves.items[i].carries)
            slopes[i] = (*at)++->real;
}

Run run_forward(Subject *subject, const Number *inputs, size_t cell, Number *outputs, double *slopes)
{
    Number *argument = subject->arguments;
    FOR_EACH (i, subject->inputs.slots) {
        const InputSlot *slot = &subject->inputs.slots.items[i];
        if (slot->param)
            put_value(&argument, slot, inputs);
        put_unit(&argument, &subject->inputs, slot, cell);
    }
    Run state = run_derivative(subject, WAY_FORWARD, inputs);
    const Number *result = subject->results;
    const Row *row = &subject->outputs;
    FOR_EACH (i, row->slots) {
        take_value(&result, &row->slots.items[i], outputs);
        if (row->slots.items[i].param || subject->paired)
            take_slopes(&result, row, &row->slots.items[i], slopes);
    }
    if (function_returns(subject->primal) && !subject->paired)
        take_slopes(&result, row, &row->slots.items[0], slopes);
    return state;
}

static void put_backward_arguments(Subject *subject, const Number *inputs, size_t cell)
{
    Number *argument = subject->arguments;
    bool returns = function_returns(subject->primal);
    size_t input = 0, output = returns;
    FOR_EACH (i, subject->primal->params) {
        Direction direction = subject->primal->params.items[i].direction;
        if (direction & DIRECTION_IN)
            put_value(&argument, &subject->inputs.slots.items[input++], inputs);
        if (direction & DIRECTION_OUT)
            put_unit(&argument, &subject->outputs, &subject->outputs.slots.items[output++], cell);
        else
            put_unit(&argument, &subject->inputs, &subject->inputs.slots.items[input - 1], SIZE_MAX);
    }
    for (; input < subject->inputs.slots.count; input++)
        put_unit(&argument, &subject->inputs, &subject->inputs.slots.items[input], SIZE_MAX);
    if (returns)
        put_unit(&argument, &subject->outputs, &subject->outputs.slots.items[0], cell);
}

Run run_backward(Subject *subject, const Number *inputs, size_t cell, Number *outputs, double *slopes)
{
    put_backward_arguments(subject, inputs, cell);
    Run state = run_derivative(subject, WAY_BACKWARD, inputs);
    const Number *result = subject->results;
    if (function_returns(subject->derivatives[WAY_BACKWARD]))
        take_value(&result, &subject->outputs.slots.items[0], outputs);
    FOR_EACH (i, subject->inputs.slots) {
        const InputSlot *slot = &subject->inputs.slots.items[i];
        if (subject->paired && slot->carries)
            result += slot->end - slot->first;
        take_slopes(&result, &subject->inputs, slot, slopes);
    }
    return state;
}

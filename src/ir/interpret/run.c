/* Values, control and calls. */
#include <string.h>

#include "base/diagnostic.h"
#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/interpret/state.h"

enum { MOST_RULED_CALLS = 256, CELLS_PER_STEP = 64 };

Interpreter *interpreter_create(Module *module, Seeding seeding)
{
    Map empty = {.arena = module->arena};
    Interpreter *interpreter = NEW(module->arena, Interpreter);
    *interpreter = (Interpreter){module,         module->arena,        seeding,
                                 .cells = empty, .cell_counts = empty, .running = empty,
                                 .given = empty, .started_in = empty};
    return interpreter;
}

void interpreter_reseed(Interpreter *interpreter, Seeding seeding)
{
    interpreter->seeding = seeding;
}

size_t cell_count(Interpreter *interpreter, const Type *type)
{
    switch (type->kind) {
    case TYPE_VOID: return 0;
    case TYPE_SCALAR:
    case TYPE_RESOURCE: return 1;
    case TYPE_VECTOR: return type->count;
    case TYPE_STRUCT: break;
    default: return type->count * cell_count(interpreter, type->element);
    }
    size_t count = map_number(&interpreter->cell_counts, type);
    if (count)
        return count;
    for (uint32_t i = 0; i < type->count; i++)
        count += cell_count(interpreter, type->fields[i].type);
    map_put_number(&interpreter->cell_counts, type, count);
    return count;
}

Number *cells_of(Interpreter *interpreter, const Value *value)
{
    Number *cells = map_get(&interpreter->cells, value);
    if (cells)
        return cells;
    bool is_place = defined_by(value, OP_GLOBAL) || defined_by(value, OP_ELEMENT);
    size_t count = is_place ? 1 : cell_count(interpreter, value->type);
    cells = NEW_ARRAY(interpreter->arena, Number, count);
    for (size_t i = 0; i < count && value->kind == VALUE_CONSTANT; i++)
        cells[i] = value->number;
    map_put(&interpreter->cells, value, cells);
    return cells;
}

void note_choice(Interpreter *interpreter, double choice)
{
    Number bits = {.real = choice + 0.0};
    interpreter->run->path = mix_bits(interpreter->run->path, (uint64_t)bits.integer);
}

/* Gives the number of cells. */
static size_t copy_cells(Interpreter *interpreter, Number *to, const Number *from, const Type *type)
{
    size_t count = cell_count(interpreter, type);
    memcpy(to, from, count * sizeof *to);
    interpreter->run->steps += count / CELLS_PER_STEP;
    return count;
}

static void copy_values(Interpreter *interpreter, Values to, Values from)
{
    FOR_EACH (i, to)
        copy_cells(interpreter, cells_of(interpreter, to.items[i]), cells_of(interpreter, from.items[i]),
                   to.items[i]->type);
}

static void gather(Interpreter *interpreter, Number *to, Values from)
{
    FOR_EACH (i, from)
        to += copy_cells(interpreter, to, cells_of(interpreter, from.items[i]), from.items[i]->type);
}

/* Records or replays a value that derivatives treat as a constant. */
static void hold(Interpreter *interpreter, const Value *value)
{
    RunMode mode = interpreter->starting ? RUN_AS_WRITTEN : interpreter->run->mode;
    Number *cells = cells_of(interpreter, value);
    size_t count = cell_count(interpreter, value->type);
    if (mode == RUN_AS_WRITTEN || !type_differential(interpreter->module->types, value->type))
        return;
    interpreter->run->steps += count;
    for (size_t i = 0; i < count; i++) {
        if (mode == RUN_RECORDING)
            PUSH(interpreter->arena, interpreter->recorded, cells[i]);
        else if (interpreter->replayed < interpreter->recorded.count)
            cells[i] = interpreter->recorded.items[interpreter->replayed++];
    }
}

uint32_t checked_index(Interpreter *interpreter, const Type *whole, const Value *index, bool *in_range)
{
    int64_t number = cells_of(interpreter, index)->integer;
    if (number >= 0 && number < whole->count)
        return (uint32_t)number;
    interpreter->run->undefined = true;
    *in_range = false;
    return 0;
}

static size_t path_offset(Interpreter *interpreter, const Type *type, Values path, bool *in_range)
{
    size_t offset = 0;
    FOR_EACH (i, path) {
        uint32_t index = checked_index(interpreter, type, path.items[i], in_range);
        if (type->kind != TYPE_STRUCT)
            offset += index * cell_count(interpreter, type->element);
        for (uint32_t field = 0; type->kind == TYPE_STRUCT && field < index; field++)
            offset += cell_count(interpreter, type->fields[field].type);
        type = type_part(type, index);
    }
    return offset;
}

static void run_select(Interpreter *interpreter, const Inst *inst, Number *result)
{
    Value **x = inst->operands.items;
    const Number *condition = cells_of(interpreter, x[0]);
    size_t lanes = cell_count(interpreter, x[0]->type);
    if (lanes == 1)
        copy_cells(interpreter, result, cells_of(interpreter, x[condition->integer ? 1 : 2]), x[1]->type);
    for (size_t i = 0; i < lanes && lanes > 1; i++)
        result[i] = cells_of(interpreter, x[condition[i].integer ? 1 : 2])[i];
}

static void run_composite(Interpreter *interpreter, const Inst *inst)
{
    const Value *made = inst->results.items[0];
    Value **x = inst->operands.items;
    Number *result = cells_of(interpreter, made);
    const Number *first = inst->operands.count ? cells_of(interpreter, x[0]) : result;
    bool in_range = true;
    size_t offset;
    switch (inst->op) {
    case OP_CONSTRUCT: gather(interpreter, result, inst->operands); break;
    case OP_SPLAT:
        for (size_t i = cell_count(interpreter, made->type); i--;)
            result[i] = *first;
        break;
    case OP_EXTRACT:
        offset = path_offset(interpreter, x[0]->type, values_from(inst->operands, 1), &in_range);
        copy_cells(interpreter, result, first + offset, made->type);
        break;
    case OP_INSERT:
        offset = path_offset(interpreter, x[0]->type, values_from(inst->operands, 2), &in_range);
        copy_cells(interpreter, result, first, made->type);
        if (in_range)
            copy_cells(interpreter, result + offset, cells_of(interpreter, x[1]), x[1]->type);
        break;
    case OP_SWIZZLE:
        for (int i = 0; i < inst->lanes.count; i++)
            result[i] = first[inst->lanes.at[i]];
        break;
    case OP_SET_LANES:
        copy_cells(interpreter, result, first, made->type);
        for (int i = 0; i < inst->lanes.count; i++)
            result[inst->lanes.at[i]] = cells_of(interpreter, x[1])[i];
        break;
    case OP_DETACH:
        copy_cells(interpreter, result, first, made->type);
        hold(interpreter, made);
        break;
    default: run_select(interpreter, inst, result); break;
    }
}

static bool goes_on(Interpreter *interpreter)
{
    Run *run = interpreter->run;
    if (run->ending == ENDED_WELL && ++run->steps > run->step_limit)
        run->ending = ENDED_AT_LIMIT;
    return run->ending == ENDED_WELL;
}

static void run_region(Interpreter *interpreter, const Region *region);

static void run_if(Interpreter *interpreter, const Inst *inst)
{
    const Region *taken = inst->regions[!cells_of(interpreter, inst->operands.items[0])->integer];
    run_region(interpreter, taken);
    copy_values(interpreter, inst->results, taken->yields);
}

/* The results hold the carried values between trips, because a trip may yield its parameters in another order. */
static void run_loop(Interpreter *interpreter, const Inst *loop)
{
    const Region *body = loop->regions[0];
    Scalar scalar = body->params.items[0]->type->scalar;
    Number *counter = cells_of(interpreter, body->params.items[0]);
    Number end = *cells_of(interpreter, loop->operands.items[LOOP_END]), more = {.integer = true};
    Number step = convert_number(SCALAR_INT, scalar, (Number){.integer = loop->counter.step});
    *counter = *cells_of(interpreter, loop->operands.items[LOOP_START]);
    copy_values(interpreter, loop->results, values_from(loop->operands, LOOP_CARRIED));
    while (more.integer && goes_on(interpreter)) {
        if (loop->counter.test != OP_LOOP)
            evaluate_exact(loop->counter.test, scalar, (Number[]){*counter, end}, &more);
        if (!more.integer)
            break;
        copy_values(interpreter, values_from(body->params, 1), loop->results);
        run_region(interpreter, body);
        copy_values(interpreter, loop->results, values_from(body->yields, 1));
        more = *cells_of(interpreter, body->yields.items[0]);
        evaluate_exact(OP_ADD, scalar, (Number[]){*counter, step}, counter);
    }
}

static void refuse(Interpreter *interpreter, const Span *span, const char *what, const Function *function)
{
    report_error(interpreter->module->context, span, "running %s '%s' on the CPU is not supported", what,
                 function->name);
    interpreter->run->ending = ENDED_IN_ERROR;
}

void run_body(Interpreter *interpreter, Function *function, const Span *call)
{
    if (map_number(&interpreter->running, function)) {
        refuse(interpreter, call, "the recursive function", function);
        return;
    }
    map_put_number(&interpreter->running, function, true);
    run_region(interpreter, function->body);
    map_put_number(&interpreter->running, function, false);
}

static Function *function_to_run(const Interpreter *interpreter, Function *function)
{
    bool substitutes = interpreter->run->mode != RUN_AS_WRITTEN && !interpreter->starting;
    while (substitutes && function->substitute && !function->no_diff &&
           !map_number(&interpreter->running, function->substitute))
        function = function->substitute;
    return function;
}

static void run_bodiless(Interpreter *interpreter, const Inst *call, const Function *callee)
{
    Context *context = interpreter->module->context;
    if (call->callee->is_built_in && run_built_in(interpreter, call))
        return;
    refuse(interpreter, call->span, callee->is_built_in ? "the built-in" : "the function", callee);
    FOR_EACH (i, callee->unsupported)
        report_note(context, &callee->unsupported.items[i]->span, "%s", callee->unsupported.items[i]->message);
    report_note(context, NULL, "give it a [PrimalSubstitute] in plain arithmetic, or check the functions around it");
}

static void note_ruled_call(Interpreter *interpreter, Function *callee, Values inputs)
{
    RuledCalls *calls = interpreter->run->ruled_calls;
    if (!calls || calls->count == MOST_RULED_CALLS || !(callee->forward_rule || callee->backward_rule))
        return;
    size_t count = 0;
    FOR_EACH (i, inputs)
        count += cell_count(interpreter, inputs.items[i]->type);
    PUSH(interpreter->arena, *calls, (RuledCall){callee, NEW_ARRAY(interpreter->arena, Number, count)});
    gather(interpreter, LAST(*calls).inputs, inputs);
}

static void run_defined(Interpreter *interpreter, const Inst *call, Function *callee)
{
    Values params = callee->body->params;
    copy_values(interpreter, params, call->operands);
    run_body(interpreter, callee, call->span);
    copy_values(interpreter, call->results, callee->body->yields);
    note_ruled_call(interpreter, callee, params);
}

static void run_call(Interpreter *interpreter, const Inst *call)
{
    Function *callee = function_to_run(interpreter, call->callee);
    if (callee->body)
        run_defined(interpreter, call, callee);
    else
        run_bodiless(interpreter, call, callee);
    for (size_t i = 0; i < call->results.count && call->callee->no_diff; i++)
        hold(interpreter, call->results.items[i]);
}

static void run_region(Interpreter *interpreter, const Region *region)
{
    for (const Inst *inst = region->first; inst && goes_on(interpreter); inst = inst->next) {
        switch (inst->op) {
        case OP_IF: run_if(interpreter, inst); break;
        case OP_LOOP: run_loop(interpreter, inst); break;
        case OP_CALL: run_call(interpreter, inst); break;
        case OP_NOTE: break;
        case OP_DISCARD: interpreter->run->ending = ENDED_IN_DISCARD; break;
        case OP_GLOBAL:
        case OP_ELEMENT:
        case OP_LOAD:
        case OP_STORE: access_memory(interpreter, inst); break;
        case OP_CONVERT:
        case OP_BITCAST: compute(interpreter, inst); break;
        default: (inst->op <= OP_SELECT ? run_composite : compute)(interpreter, inst); break;
        }
    }
}

void interpret(Interpreter *interpreter, Function *function, const Number *inputs, Number *outputs, Run *run)
{
    *run =
        (Run){.mode = run->mode, .step_limit = run->step_limit, .jitter = run->jitter, .ruled_calls = run->ruled_calls};
    interpreter->run = run;
    interpreter->run_number++;
    interpreter->replayed = 0;
    if (run->mode == RUN_RECORDING)
        interpreter->recorded.count = 0;
    function = function_to_run(interpreter, function);
    if (!function->body) {
        refuse(interpreter, function->span, "the function", function);
        return;
    }
    Values params = function->body->params;
    FOR_EACH (i, params)
        inputs += copy_cells(interpreter, cells_of(interpreter, params.items[i]), inputs, params.items[i]->type);
    run_body(interpreter, function, function->span);
    gather(interpreter, outputs, function->body->yields);
    note_ruled_call(interpreter, function, params);
}

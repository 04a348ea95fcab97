/* Values, control and calls. */
#include "base/diagnostic.h"
#include "ir/evaluate.h"
#include "ir/interpret/state.h"

enum { MOST_RULED_CALLS = 256, CELLS_PER_STEP = 64 };

Interpreter *interpreter_create(Module *module, Seeding seeding)
{
    Map empty = {.arena = module->arena};
    Interpreter *interpreter = NEW(module->arena, Interpreter);
    *interpreter = (Interpreter){module,
                                 module->arena,
                                 seeding,
                                 .cells = table_in(module->arena),
                                 .cell_counts = empty,
                                 .running = empty,
                                 .blocks = table_in(module->arena),
                                 .given = empty,
                                 .started_in = empty};
    return interpreter;
}

void interpreter_reseed(Interpreter *interpreter, Seeding seeding)
{
    interpreter->seeding = seeding;
}

void note_choice(Interpreter *interpreter, const Inst *inst, double outcome)
{
    Run *run = interpreter->run;
    Number bits = {.real = outcome + 0.0};
    run->path = mix_bits(run->path, (uint64_t)bits.integer);
    if (run->choices)
        PUSH(interpreter->arena, *run->choices, (Choice){inst, outcome});
}

static void copy_cells(Interpreter *interpreter, Number *to, const Number *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
    interpreter->run->steps += count / CELLS_PER_STEP;
}

static void copy_rows(Interpreter *interpreter, const Cells *to, const Cells *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        copy_cells(interpreter, to[i].at, from[i].at, to[i].count);
}

static void gather(Interpreter *interpreter, Number *to, const Cells *from, size_t count)
{
    for (size_t i = 0; i < count; to += from[i++].count)
        copy_cells(interpreter, to, from[i].at, from[i].count);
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

/* A replay starts from the recorded value, and moves as the second operand does. */
static void run_with_slope(Interpreter *interpreter, const Step *step)
{
    Cells result = *step->results;
    compute(interpreter, step);
    if (interpreter->run->mode == RUN_AS_WRITTEN)
        return;
    for (size_t i = 0; i < result.count; i++)
        result.at[i].real -= step->operands[1].at[i].real;
    hold(interpreter, step->inst->results.items[0]);
    for (size_t i = 0; i < result.count; i++)
        result.at[i].real += step->operands[1].at[i].real;
}

uint32_t checked_index(Interpreter *interpreter, const Type *whole, Number index, bool *in_range)
{
    if (index.integer >= 0 && index.integer < whole->count)
        return (uint32_t)index.integer;
    interpreter->run->undefined = true;
    *in_range = false;
    return 0;
}

/* Into the first operand, by the operands from number `first` on. */
static size_t path_offset(Interpreter *interpreter, const Step *step, size_t first, bool *in_range)
{
    const Type *type = step->inst->operands.items[0]->type;
    size_t offset = 0, cells = step->operands[0].count;
    for (size_t i = first; i < step->inst->operands.count; i++) {
        uint32_t index = checked_index(interpreter, type, *step->operands[i].at, in_range);
        for (uint32_t field = 0; type->kind == TYPE_STRUCT && field < index; field++)
            offset += cell_count(interpreter, type->fields[field].type);
        cells = type->kind == TYPE_STRUCT ? cell_count(interpreter, type->fields[index].type) : cells / type->count;
        offset += type->kind == TYPE_STRUCT ? 0 : index * cells;
        type = type_part(type, index);
    }
    return offset;
}

static void run_select(Interpreter *interpreter, const Cells *x, Cells result)
{
    if (x[0].count == 1)
        copy_cells(interpreter, result.at, x[x[0].at->integer ? 1 : 2].at, result.count);
    for (size_t i = 0; i < x[0].count && x[0].count > 1; i++)
        result.at[i] = x[x[0].at[i].integer ? 1 : 2].at[i];
}

static void run_composite(Interpreter *interpreter, const Step *step)
{
    const Inst *inst = step->inst;
    const Cells *x = step->operands, result = *step->results;
    bool in_range = true;
    size_t offset;
    switch ((CompositeOp)inst->op) {
    case OP_CONSTRUCT: gather(interpreter, result.at, x, inst->operands.count); break;
    case OP_SPLAT:
        for (size_t i = 0; i < result.count; i++)
            result.at[i] = *x->at;
        break;
    case OP_EXTRACT:
        copy_cells(interpreter, result.at, x->at + path_offset(interpreter, step, 1, &in_range), result.count);
        break;
    case OP_INSERT:
        offset = path_offset(interpreter, step, 2, &in_range);
        copy_cells(interpreter, result.at, x->at, result.count);
        if (in_range)
            copy_cells(interpreter, result.at + offset, x[1].at, x[1].count);
        break;
    case OP_SWIZZLE:
        for (int i = 0; i < inst->lanes.count; i++)
            result.at[i] = x->at[inst->lanes.at[i]];
        break;
    case OP_SET_LANES:
        copy_cells(interpreter, result.at, x->at, result.count);
        for (int i = 0; i < inst->lanes.count; i++)
            result.at[inst->lanes.at[i]] = x[1].at[i];
        break;
    case OP_COPY: copy_cells(interpreter, result.at, x->at, result.count); break;
    case OP_DETACH:
        copy_cells(interpreter, result.at, x->at, result.count);
        hold(interpreter, inst->results.items[0]);
        break;
    case OP_SELECT: run_select(interpreter, x, result); break;
    case OP_CONVERT:
    case OP_BITCAST: compute(interpreter, step); break;
    }
}

static bool goes_on(Interpreter *interpreter)
{
    Run *run = interpreter->run;
    if (run->ending == ENDED_WELL && ++run->steps > run->step_limit)
        run->ending = ENDED_AT_LIMIT;
    return run->ending == ENDED_WELL;
}

static void run_block(Interpreter *interpreter, const Block *block);

static void run_if(Interpreter *interpreter, const Step *step)
{
    const Block *taken = step->blocks[!step->operands->at->integer];
    run_block(interpreter, taken);
    copy_rows(interpreter, step->results, taken->yields, step->inst->results.count);
}

/* The results hold the carried values between trips, because a trip may yield its parameters in another order. */
static void run_loop(Interpreter *interpreter, const Step *step)
{
    const Inst *loop = step->inst;
    const Block *body = step->blocks[0];
    Scalar scalar = loop->regions[0]->params.items[0]->type->scalar;
    Number *counter = body->params->at, end = *step->operands[LOOP_END].at, more = {.integer = true};
    Number increment = convert_number(SCALAR_INT, scalar, (Number){.integer = loop->counter.step});
    *counter = *step->operands[LOOP_START].at;
    copy_rows(interpreter, step->results, step->operands + LOOP_CARRIED, loop->results.count);
    while (more.integer && goes_on(interpreter)) {
        if (loop->counter.test != OP_LOOP)
            evaluate_exact(loop->counter.test, scalar, (Number[]){*counter, end}, &more);
        if (!more.integer)
            break;
        copy_rows(interpreter, body->params + 1, step->results, loop->results.count);
        run_block(interpreter, body);
        copy_rows(interpreter, step->results, body->yields + 1, loop->results.count);
        more = *body->yields->at;
        evaluate_exact(OP_ADD, scalar, (Number[]){*counter, increment}, counter);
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
    run_block(interpreter, block_of(interpreter, function->body));
    map_put_number(&interpreter->running, function, false);
}

static bool is_substituted(const Interpreter *interpreter, const Function *function)
{
    const Function *substitute = function->rules.substitute;
    if (!substitute || function->no_diff || map_number(&interpreter->running, substitute))
        return false;
    const Edges *edges = interpreter->run->ignores_edges ? edges_of(interpreter->module, function) : NULL;
    return !edges || edges->substitute != substitute;
}

static Function *function_to_run(const Interpreter *interpreter, Function *function)
{
    bool substitutes = interpreter->run->mode != RUN_AS_WRITTEN && !interpreter->starting;
    while (substitutes && is_substituted(interpreter, function))
        function = function->rules.substitute;
    return function;
}

static void run_bodiless(Interpreter *interpreter, const Inst *call, const Function *callee)
{
    Context *context = interpreter->module->context;
    if (call->callee->is_built_in && run_built_in(interpreter, call))
        return;
    refuse(interpreter, call->span, callee->is_built_in ? "the built-in" : "the function", callee);
    FOR_EACH (i, callee->unread.reasons)
        report_note(context, &callee->unread.reasons.items[i]->span, "%s", callee->unread.reasons.items[i]->message);
    report_note(context, NULL, "give it a [PrimalSubstitute] in plain arithmetic, or check the functions around it");
}

static void note_ruled_call(Interpreter *interpreter, Function *callee, const Cells *inputs)
{
    RuledCalls *calls = interpreter->run->ruled_calls;
    if (!calls || calls->count == MOST_RULED_CALLS || callee->access.is_accessor ||
        !(callee->rules.forward || callee->rules.backward))
        return;
    size_t count = 0;
    FOR_EACH (i, callee->body->params)
        count += inputs[i].count;
    PUSH(interpreter->arena, *calls, (RuledCall){callee, NEW_ARRAY(interpreter->arena, Number, count)});
    gather(interpreter, LAST(*calls).inputs, inputs, callee->body->params.count);
}

static void run_defined(Interpreter *interpreter, const Step *call, Function *callee)
{
    const Block *body = block_of(interpreter, callee->body);
    copy_rows(interpreter, body->params, call->operands, callee->body->params.count);
    run_body(interpreter, callee, call->inst->span);
    copy_rows(interpreter, call->results, body->yields, call->inst->results.count);
    note_ruled_call(interpreter, callee, body->params);
}

static void run_call(Interpreter *interpreter, const Step *step)
{
    const Inst *call = step->inst;
    Function *callee = function_to_run(interpreter, call->callee);
    if (callee->body)
        run_defined(interpreter, step, callee);
    else
        run_bodiless(interpreter, call, callee);
    for (size_t i = 0; i < call->results.count && call->callee->no_diff; i++)
        hold(interpreter, call->results.items[i]);
}

static void run_block(Interpreter *interpreter, const Block *block)
{
    for (const Step *step = block->steps; step->inst && goes_on(interpreter); step++) {
        /* clang-format off */
        switch (step->inst->op) {
        case OP_IF: run_if(interpreter, step); break;
        case OP_LOOP: run_loop(interpreter, step); break;
        case OP_CALL: run_call(interpreter, step); break;
        case OP_NOTE: break;
        case OP_DISCARD: interpreter->run->ending = ENDED_IN_DISCARD; break;
        case OP_GLOBAL:
        case OP_ELEMENT:
        case OP_LOAD:
        case OP_STORE: access_memory(interpreter, step->inst); break;
        CASES_OF(COMPOSITE) run_composite(interpreter, step); break;
        CASES_OF(LANE) (step->inst->op == OP_WITH_SLOPE ? run_with_slope : compute)(interpreter, step); break;
        CASES_OF(VECTOR) CASES_OF(MATRIX) compute(interpreter, step); break;
        case OP_VARIABLE:
        case OP_BLOCK:
        case OP_REPEAT:
        case OP_BREAK:
        case OP_CONTINUE:
        case OP_COUNT: break; /* no finished function has these */
        }
        /* clang-format on */
    }
}

void interpret(Interpreter *interpreter, Function *function, const Number *inputs, Number *outputs, Run *run)
{
    *run = (Run){.mode = run->mode,
                 .step_limit = run->step_limit,
                 .jitter = run->jitter,
                 .rounds = run->rounds,
                 .ruled_calls = run->ruled_calls,
                 .choices = run->choices,
                 .ignores_edges = run->ignores_edges};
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
    const Block *body = block_of(interpreter, function->body);
    for (size_t i = 0; i < function->body->params.count; inputs += body->params[i++].count)
        copy_cells(interpreter, body->params[i].at, inputs, body->params[i].count);
    run_body(interpreter, function, function->span);
    gather(interpreter, outputs, body->yields, function->body->yields.count);
    note_ruled_call(interpreter, function, body->params);
}

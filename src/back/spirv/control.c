/* Regions as structured blocks. An IF that decides whether a loop goes on has no results of its own (see
 * back/layout/layout.h): its sides yield what the loop's body would, and one that says "stop" leaves the loop at once.
 */
#include <string.h>

#include "back/spirv/code.h"
#include "back/spirv/memory.h"

typedef struct Arrival {
    Id block;
    TypedIds terms;
} Arrival;

/* A block that several others lead to. */
struct Join {
    Id label;
    VEC(Arrival) arrivals;
};

/* How a region ends: with the terms of its yields, less a loop's control, or else by leaving its loop. */
typedef struct BlockEnding {
    bool goes_on;
    TypedIds terms;
} BlockEnding;

static BlockEnding write_region(SpirvWriter *writer, const Region *region);

static void arrive(SpirvWriter *writer, Join *join, TypedIds terms)
{
    PUSH(writer->arena, join->arrivals, (Arrival){writer->block, terms});
}

static TypedId merge(SpirvWriter *writer, const Join *join, size_t index)
{
    TypedId first = join->arrivals.items[0].terms.items[index];
    Words operands = {0};
    bool differ = false;
    FOR_EACH (i, join->arrivals) {
        const Arrival *arrival = &join->arrivals.items[i];
        differ |= arrival->terms.items[index].id != first.id;
        PUSH(writer->arena, operands, arrival->terms.items[index].id);
        PUSH(writer->arena, operands, arrival->block);
    }
    return differ ? emit(writer, SpvOpPhi, first.type, operands) : first;
}

static BlockEnding start_join(SpirvWriter *writer, const Join *join)
{
    BlockEnding ending = {.goes_on = join->arrivals.count};
    start_block(writer, join->label);
    if (!ending.goes_on)
        emit_statement(writer, SpvOpUnreachable, NO_WORDS);
    for (size_t i = 0; ending.goes_on && i < join->arrivals.items[0].terms.count; i++)
        PUSH(writer->arena, ending.terms, merge(writer, join, i));
    return ending;
}

static void set_values(SpirvWriter *writer, Values values, TypedIds terms)
{
    FOR_EACH (i, terms)
        if (terms.items[i].id)
            set_value(writer, values.items[i], terms.items[i]);
}

static BlockEnding write_if(SpirvWriter *writer, const Inst *branch)
{
    Join join = {.label = new_id(&writer->out)};
    Id sides[] = {new_id(&writer->out), new_id(&writer->out)}, condition = operand(writer, branch, 0).id;
    emit_statement(writer, SpvOpSelectionMerge, WORDS(join.label, SpvSelectionControlMaskNone));
    emit_statement(writer, SpvOpBranchConditional, WORDS(condition, sides[0], sides[1]));
    for (int side = 0; side < 2; side++) {
        start_block(writer, sides[side]);
        BlockEnding ending = write_region(writer, branch->regions[side]);
        if (!ending.goes_on)
            continue;
        arrive(writer, &join, ending.terms);
        emit_statement(writer, SpvOpBranch, WORDS(join.label));
    }
    return start_join(writer, &join);
}

/* The counter's first value, then those of the carried values; the bulky ones go to their variables. */
static TypedIds enter_loop(SpirvWriter *writer, const Inst *loop)
{
    const Values params = loop->regions[0]->params;
    TypedIds firsts = {0};
    PhiCopies copies = {0};
    FOR_EACH (i, params) {
        const Value *param = params.items[i], *first = i ? carried_first(param) : loop->operands.items[LOOP_START];
        if (is_bulky(param->type))
            plan_copy(writer, &copies, slot_of(&writer->layout, param)->variable, first);
        bool has_phi =
            i ? !is_bulky(param->type) : loop->counter.test != OP_LOOP || slot_of(&writer->layout, param)->uses.count;
        PUSH(writer->arena, firsts, has_phi ? term_of(writer, first) : (TypedId){0});
    }
    make_copies(writer, copies);
    return firsts;
}

static SpvLoopControlMask loop_control(const LoopHints *hints)
{
    Unrolling unrolling = hints ? hints->unrolling : UNROLL_UNSAID;
    return unrolling == UNROLL_ALWAYS  ? SpvLoopControlUnrollMask
           : unrolling == UNROLL_NEVER ? SpvLoopControlDontUnrollMask
                                       : SpvLoopControlMaskNone;
}

static TypedIds without_first(TypedIds terms)
{
    return (TypedIds){terms.items + 1, terms.count - 1, 0};
}

/* `holes` has, for each phi of the header, where in the code its value for the next trip goes. */
static void close_loop(SpirvWriter *writer, const Inst *loop, TypedIds phis, const size_t *holes, BlockEnding ending)
{
    FOR_EACH (i, phis) {
        TypedId next = phis.items[i];
        if (!next.id)
            continue;
        if (ending.goes_on)
            next = i ? ending.terms.items[i - 1] : operate_with(writer, OP_ADD, next, loop->counter.step);
        writer->out.sections[SECTION_CODE].items[holes[i]] = next.id;
    }
}

static Id test_counter(SpirvWriter *writer, const Inst *loop)
{
    TypedId counter = term_of(writer, loop->regions[0]->params.items[0]);
    return operate2(writer, loop->counter.test, counter, operand(writer, loop, LOOP_END)).id;
}

static BlockEnding write_loop(SpirvWriter *writer, const Inst *loop)
{
    TypedIds phis = enter_loop(writer, loop);
    Join exit = {.label = new_id(&writer->out)}, *outer = writer->loop_exit;
    Id before = writer->block, header = new_id(&writer->out), body = new_id(&writer->out), step = new_id(&writer->out);
    size_t *holes = NEW_ARRAY(writer->arena, size_t, phis.count);
    emit_statement(writer, SpvOpBranch, WORDS(header));
    start_block(writer, header);
    FOR_EACH (i, phis) {
        if (phis.items[i].id)
            phis.items[i] = emit(writer, SpvOpPhi, phis.items[i].type, WORDS(phis.items[i].id, before, 0, step));
        holes[i] = writer->out.sections[SECTION_CODE].count - 2;
    }
    set_values(writer, loop->regions[0]->params, phis);
    Id within = loop->counter.test == OP_LOOP ? 0 : test_counter(writer, loop);
    emit_statement(writer, SpvOpLoopMerge, WORDS(exit.label, step, loop_control(loop->hints)));
    if (within)
        arrive(writer, &exit, without_first(phis));
    emit_statement(writer, within ? SpvOpBranchConditional : SpvOpBranch,
                   within ? WORDS(within, body, exit.label) : WORDS(body));

    start_block(writer, body);
    writer->loop_exit = &exit;
    BlockEnding ending = write_region(writer, loop->regions[0]);
    writer->loop_exit = outer;
    if (ending.goes_on)
        emit_statement(writer, SpvOpBranch, WORDS(step));
    start_block(writer, step);
    close_loop(writer, loop, phis, holes, ending);
    emit_statement(writer, SpvOpBranch, WORDS(header));
    if (!exit.arrivals.count)
        decline(writer, "a loop that never ends");
    return start_join(writer, &exit);
}

/* OpKill ends a block, and the IR goes on after a discard. */
static void write_discard(SpirvWriter *writer)
{
    if (writer->shader->stage != STAGE_FRAGMENT)
        decline(writer, "'discard' outside a fragment shader");
    Id always = number_term(writer, vector_of(writer, SCALAR_BOOL, 1), 1).id;
    Id kill = new_id(&writer->out), after = new_id(&writer->out);
    emit_statement(writer, SpvOpSelectionMerge, WORDS(after, SpvSelectionControlMaskNone));
    emit_statement(writer, SpvOpBranchConditional, WORDS(always, kill, after));
    start_block(writer, kill);
    emit_statement(writer, SpvOpKill, NO_WORDS);
    start_block(writer, after);
}

static TypedId write_construct(SpirvWriter *writer, const Inst *inst)
{
    const Value *result = inst->results.items[0];
    Id constant = constant_id(writer, result);
    Words parts = {0};
    for (size_t i = 0; i < inst->operands.count && !constant; i++)
        PUSH(writer->arena, parts, operand(writer, inst, i).id);
    return constant ? (TypedId){constant, result->type} : compose(writer, result->type, parts);
}

static TypedId write_pure(SpirvWriter *writer, const Inst *inst)
{
    const Type *type = inst->results.items[0]->type;
    if (inst->op == OP_CONSTRUCT)
        return write_construct(writer, inst);
    Inputs x = {0};
    FOR_EACH (i, inst->operands)
        x.at[i] = operand(writer, inst, i);
    switch (inst->op) {
    case OP_SPLAT: return splat(writer, type, x.at[0]);
    case OP_SWIZZLE: return swizzle(writer, x.at[0], inst->lanes);
    case OP_SET_LANES: return set_lanes(writer, x.at[0], inst->lanes, x.at[1]);
    case OP_CONVERT: return converted(writer, x.at[0], type);
    case OP_BITCAST: return bitcast(writer, x.at[0], type);
    case OP_COPY:
    case OP_DETACH: return x.at[0];
    case OP_SELECT: return choose(writer, x.at[0], x.at[1], x.at[2]);
    default: return operate(writer, inst->op, type, x);
    }
}

static void mark_line(SpirvWriter *writer, const Span *span)
{
    Location line = span_location(span);
    if (line.line == writer->line.line && writer->line.path && !strcmp(line.path, writer->line.path))
        return;
    emit_statement(writer, SpvOpLine, WORDS(file_id(writer, line.path), line.line, 0));
    writer->line = line;
}

static void write_inst(SpirvWriter *writer, const Inst *inst)
{
    /* clang-format off */
    switch (inst->op) {
    case OP_NOTE: break;
    case OP_IF: set_values(writer, inst->results, write_if(writer, inst).terms); break;
    case OP_LOOP: set_values(writer, inst->results, write_loop(writer, inst).terms); break;
    case OP_CALL: write_call(writer, inst); break;
    case OP_DISCARD: write_discard(writer); break;
    case OP_GLOBAL:
    case OP_ELEMENT:
    case OP_LOAD:
    case OP_STORE:
    case OP_EXTRACT:
    case OP_INSERT: write_access(writer, inst); break;
    case OP_CONSTRUCT: case OP_SPLAT: case OP_SWIZZLE: case OP_SET_LANES: case OP_CONVERT: case OP_BITCAST:
    case OP_COPY: case OP_DETACH: case OP_SELECT: CASES_OF(LANE) CASES_OF(VECTOR) CASES_OF(MATRIX)
        set_value(writer, inst->results.items[0], write_pure(writer, inst));
        break;
    case OP_VARIABLE: case OP_BLOCK: case OP_REPEAT: case OP_BREAK: case OP_CONTINUE: case OP_COUNT:
        break; /* no finished function has these */
    }
    /* clang-format on */
}

static BlockEnding write_yields(SpirvWriter *writer, const Region *region)
{
    const Inst *owner = exit_region(&writer->layout, region)->owner;
    bool ends_trip = owner && owner->op == OP_LOOP;
    const Value *going = ends_trip ? region->yields.items[0] : NULL;
    BlockEnding ending = {.goes_on = !ends_trip || !is_number(going, 0)};
    PhiCopies copies = {0};
    for (size_t i = ends_trip; i < region->yields.count; i++) {
        const Value *yield = region->yields.items[i];
        const Variable *variable = is_bulky(yield->type) ? yield_variable(&writer->layout, region, i) : NULL;
        if (variable)
            plan_copy(writer, &copies, variable, yield);
        PUSH(writer->arena, ending.terms, variable ? (TypedId){0} : term_of(writer, yield));
    }
    make_copies(writer, copies);
    if (!ends_trip || is_number(going, 1))
        return ending;
    arrive(writer, writer->loop_exit, ending.terms);
    if (!ending.goes_on) {
        emit_statement(writer, SpvOpBranch, WORDS(writer->loop_exit->label));
        return ending;
    }
    Id rest = new_id(&writer->out);
    emit_statement(writer, SpvOpBranchConditional, WORDS(term_of(writer, going).id, rest, writer->loop_exit->label));
    start_block(writer, rest);
    return ending;
}

static BlockEnding write_region(SpirvWriter *writer, const Region *region)
{
    FOR_INSTS (inst, region) {
        writer->span = inst->span ? inst->span : writer->span;
        if (writer->options.has_lines && inst->span)
            mark_line(writer, inst->span);
        if (is_threaded(&writer->layout, inst))
            return write_if(writer, inst);
        write_inst(writer, inst);
    }
    return write_yields(writer, region);
}

TypedIds write_body(SpirvWriter *writer, const Region *body)
{
    return write_region(writer, body).terms;
}

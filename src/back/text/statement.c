/* Blocks, branches, loops and whole functions. */
#include <stdlib.h>
#include <string.h>

#include "back/text/assignment.h"
#include "back/text/part_arguments.h"
#include "base/search.h"

typedef VEC(Variable *) Variables;

typedef struct Printer {
    Writer writer;
    Layout *layout;
    Table early;             /* IF or LOOP → the Variables that are first written inside it and live on after it */
    const Statement *quoted; /* the last one to have had a line */
    bool has_heading;
} Printer;

static void write_region(Printer *printer, const Region *region);

static Copies exit_copies(Layout *layout, const Region *region)
{
    Copies copies = {0};
    FOR_EACH (i, region->yields) {
        Variable *variable = yield_variable(layout, region, i);
        if (variable)
            add_copy(layout, &copies, variable, region->yields.items[i]);
    }
    return copies;
}

static bool has_statement(Layout *layout, const Inst *inst)
{
    return inst->op != OP_NOTE && !is_marked(&text_of(layout)->unprinted, inst->serial) &&
           !(inst->results.count && inlined_inst(layout, inst->results.items[0]));
}

static const Inst *first_statement(Layout *layout, const Region *region)
{
    FOR_INSTS (inst, region)
        if (has_statement(layout, inst))
            return inst;
    return NULL;
}

static bool is_in_loop(const Layout *layout, const Region *region)
{
    return exit_region(layout, region)->owner;
}

/* Whether all its paths end in `break` or `return`. */
static bool always_leaves(const Layout *layout, const Region *region)
{
    if (is_threaded(layout, region->last))
        return always_leaves(layout, region->last->regions[0]) && always_leaves(layout, region->last->regions[1]);
    return has_control_yield(layout, region) && (!is_in_loop(layout, region) || is_number(region->yields.items[0], 0));
}

static bool is_silent(Layout *layout, const Region *region)
{
    return !first_statement(layout, region) && !exit_copies(layout, region).count &&
           (!has_control_yield(layout, region) ||
            (is_in_loop(layout, region) && is_number(region->yields.items[0], 1)));
}

static void write_exit(Printer *printer, const Region *region)
{
    Layout *layout = printer->layout;
    Writer *writer = &printer->writer;
    const Value *control = has_control_yield(layout, region) ? region->yields.items[0] : NULL;
    control = write_copies(writer, region, exit_copies(layout, region), control);
    if (!control)
        return;
    if (!is_in_loop(layout, region))
        write_line(writer, "return %s;", print_value(layout, control, PRECEDENCE_ANY));
    else if (is_number(control, 0))
        write_line(writer, "break;");
    else if (!is_number(control, 1))
        write_line(writer, "if (%s) break;", print_negation(layout, control));
}

/* Opens with `head`. The last line is left to close_block, so that an `else` can join it. */
static size_t open_block(Printer *printer, const char *head)
{
    write_line(&printer->writer, "%s {", head);
    printer->writer.depth++;
    return open_scope(&printer->writer);
}

static void leave_block(Printer *printer, size_t mark)
{
    close_scope(&printer->writer, mark);
    printer->writer.depth--;
    printer->writer.wants_gap = false;
    printer->writer.heading = printer->writer.comment = NULL;
}

/* Ends the block that `head` opened at offset `start`, and puts it on one line if it is one short statement. */
static void close_block(Printer *printer, size_t start, const char *head)
{
    enum { LONGEST_ONE_LINER = 100 };
    Writer *writer = &printer->writer;
    writer->declaration.group = NULL;
    char *opening = strstr(writer->text.bytes + start, " {\n"), *inside = opening + 3;
    const char *statement = inside + strspn(inside, " "), *end = strchr(inside, '\n');
    bool is_single = end && !end[1] && strncmp(statement, "if ", 3) != 0 && strncmp(statement, "for ", 4) != 0;
    if (!is_single || strlen(head) + strlen(statement) + (size_t)writer->depth * 4 > LONGEST_ONE_LINER) {
        write_line(writer, "}");
        return;
    }
    memmove(opening + 1, statement, strlen(statement) + 1);
    writer->text.length = (size_t)(opening + 1 - writer->text.bytes) + strlen(opening + 1);
}

static void write_inside(Printer *printer, const Region *region)
{
    const Region *outer = printer->writer.block;
    printer->writer.block = region;
    write_region(printer, region);
    printer->writer.block = outer;
}

static void write_block(Printer *printer, const char *head, const Region *region, bool is_exit)
{
    size_t start = printer->writer.text.length, mark = open_block(printer, head);
    write_inside(printer, region);
    /* Where the region has nothing to say as it ends, the jump must still be said. */
    if (is_exit && !always_leaves(printer->layout, region))
        write_line(&printer->writer, is_in_loop(printer->layout, region) ? "continue;" : "return;");
    leave_block(printer, mark);
    close_block(printer, start, head);
}

static void declare_early(Printer *printer, const Inst *construct)
{
    const Variables *variables = table_get(&printer->early, construct->serial);
    for (size_t i = 0; variables && i < variables->count; i++)
        if (!variables->items[i]->is_declared)
            write_plain_declaration(&printer->writer, variables->items[i], NULL);
}

static const char *if_head(Printer *printer, const char *keyword, const Inst *branch, int side)
{
    const Value *condition = branch->operands.items[0];
    return format_string(printer->layout->arena, "%s (%s)", keyword,
                         side ? print_negation(printer->layout, condition)
                              : print_value(printer->layout, condition, PRECEDENCE_ANY));
}

static bool is_idle(Printer *printer, const Inst *branch, int side)
{
    return table_get(&printer->layout->preset, branch->serial) == branch->regions[side] ||
           is_silent(printer->layout, branch->regions[side]);
}

/* Whether an IF around `branch` has given the variable that constant before it, and nothing has changed it since. */
static bool holds_already(Layout *layout, const Inst *branch, Copy copy)
{
    for (const Inst *outer = branch->parent->owner; outer && outer->op == OP_IF && !value_region(copy.from);
         outer = outer->parent->owner) {
        const Region *preset = table_get(&layout->preset, outer->serial);
        if (COUNT_UP_TO(copy.to->writes, start_of(layout, outer)) !=
            COUNT_UP_TO(copy.to->writes, start_of(layout, branch) - POSITION_STEP))
            return false;
        for (size_t i = 0; preset && i < preset->yields.count; i++)
            if (yield_variable(layout, preset, i) == copy.to)
                return preset->yields.items[i] == copy.from;
    }
    return false;
}

/* The copies that go before the IF, in place of one of its sides. */
static Copies preset_copies(Layout *layout, const Inst *branch)
{
    const Region *preset = table_get(&layout->preset, branch->serial);
    Copies all = preset ? exit_copies(layout, preset) : (Copies){0}, needed = {0};
    FOR_EACH (i, all)
        if (!holds_already(layout, branch, all.items[i]))
            PUSH(layout->arena, needed, all.items[i]);
    return needed;
}

/* The IF that is all there is to `region`, with nothing to go before it; else NULL. */
static const Inst *only_branch(Printer *printer, const Region *region)
{
    Layout *layout = printer->layout;
    const Inst *branch = first_statement(layout, region);
    if (!branch || branch != region->last || branch->op != OP_IF || table_get(&printer->early, branch->serial) ||
        is_threaded(layout, branch))
        return NULL;
    bool is_plain = !exit_copies(layout, region).count && !has_control_yield(layout, region);
    return is_plain && !preset_copies(layout, branch).count ? branch : NULL;
}

static void write_chain(Printer *printer, const Inst *branch, const char *keyword)
{
    int side = is_idle(printer, branch, 0);
    size_t mark = open_block(printer, if_head(printer, keyword, branch, side));
    write_inside(printer, branch->regions[side]);
    leave_block(printer, mark);
    const Inst *next = side ? NULL : only_branch(printer, branch->regions[1]);
    if (next) {
        text_of(printer->layout)->statement = next->statement;
        write_chain(printer, next, "} else if");
        return;
    }
    if (!is_idle(printer, branch, !side)) {
        mark = open_block(printer, "} else");
        write_inside(printer, branch->regions[1]);
        leave_block(printer, mark);
    }
    write_line(&printer->writer, "}");
}

/* The side to print as `if (...) { ...; return; }`, with the other one after it; -1 if neither leaves. */
static int leaving_side(Layout *layout, const Inst *branch)
{
    const Region *const *sides = (const Region *const *)branch->regions;
    if (!is_threaded(layout, branch))
        return -1;
    int written = branch->branching == BRANCH_ELSE_LEAVES;
    if (branch->branching >= BRANCH_THEN_LEAVES &&
        (always_leaves(layout, sides[written]) || !is_silent(layout, sides[!written])) &&
        (always_leaves(layout, sides[written]) || !always_leaves(layout, sides[!written]) ||
         first_statement(layout, sides[!written])))
        return written;
    if (!always_leaves(layout, sides[0]) || !always_leaves(layout, sides[1]))
        return always_leaves(layout, sides[0]) ? 0 : always_leaves(layout, sides[1]) ? 1 : -1;
    return end_of(layout, sides[0]) - start_of(layout, sides[0]) >
           2 * (end_of(layout, sides[1]) - start_of(layout, sides[1]));
}

static void write_if(Printer *printer, const Inst *branch)
{
    Layout *layout = printer->layout;
    write_copies(&printer->writer, branch->parent, preset_copies(layout, branch), NULL);
    declare_early(printer, branch);
    int side = leaving_side(layout, branch);
    if (side >= 0) {
        write_block(printer, if_head(printer, "if", branch, side), branch->regions[side], true);
        printer->writer.wants_gap |=
            branch->regions[side]->first && branch->statement && branch->statement->is_reversed;
        printer->quoted = NULL;
        write_region(printer, branch->regions[!side]);
    } else if (!is_idle(printer, branch, 0) && !is_idle(printer, branch, 1)) {
        write_chain(printer, branch, "if");
    } else if (!is_idle(printer, branch, 0) || !is_idle(printer, branch, 1)) {
        side = is_idle(printer, branch, 0);
        write_block(printer, if_head(printer, "if", branch, side), branch->regions[side], false);
    }
}

/* Of a loop that starts by leaving unless a condition holds: the side of that IF which goes on. Else -1. */
static int while_side(Printer *printer, const Inst *loop)
{
    Layout *layout = printer->layout;
    const Inst *branch = first_statement(layout, loop->regions[0]);
    if (!is_threaded(layout, branch) || table_get(&printer->early, branch->serial))
        return -1;
    for (int side = 0; side < 2; side++) {
        const Region *other = branch->regions[!side];
        if (!first_statement(layout, other) && always_leaves(layout, other) && !exit_copies(layout, other).count)
            return side;
    }
    return -1;
}

static const char *for_head(Printer *printer, const Inst *loop, Variable *counter)
{
    Layout *layout = printer->layout;
    Arena *arena = layout->arena;
    const char *start = print_value(layout, loop->operands.items[LOOP_START], PRECEDENCE_ANY), *test = "";
    const char *declaration = declare_variable(&printer->writer, counter), *sign = loop->counter.step > 0 ? "+" : "-";
    if (loop->counter.test != OP_LOOP)
        test = format_string(arena, " %s %s %s", counter->name, op_info(loop->counter.test)->symbol,
                             print_value(layout, loop->operands.items[LOOP_END], PRECEDENCE_SUM));
    const Value *distance = constant(emitter_of(layout)->module, counter->type, abs(loop->counter.step));
    const char *step = is_number(distance, 1)
                           ? format_string(arena, "%s%s", sign, sign)
                           : format_string(arena, " %s= %s", sign, print_value(layout, distance, PRECEDENCE_ANY));
    return format_string(arena, "for (%s = %s;%s; %s%s)", declaration, start, test, counter->name, step);
}

static void mark_if_possible(Writer *writer)
{
    write_line(writer, "#ifdef GL_EXT_control_flow_attributes");
    write_line(writer, "[[dont_unroll]]");
    write_line(writer, "#endif");
    writer->emitter->has_marked_loops = true;
}

static void write_loop_hints(Printer *printer, const Inst *loop)
{
    const LoopHints *hints = loop->hints;
    Arena *arena = printer->layout->arena;
    if (hints && hints->comment)
        write_comment(&printer->writer,
                      format_string(arena, "The loop at %s %s.", span_label(arena, loop->span), hints->comment));
    if (hints && hints->unrolling != UNROLL_UNSAID && emitter_of(printer->layout)->is_hlsl)
        write_line(&printer->writer, hints->unrolling == UNROLL_NEVER ? "[loop]" : "[unroll]");
    else if (hints && hints->is_rolled_in_source)
        write_line(&printer->writer, "[[dont_unroll]]");
    else if (hints && hints->unrolling == UNROLL_NEVER && emitter_of(printer->layout)->can_mark_loops)
        mark_if_possible(&printer->writer);
}

static void write_loop(Printer *printer, const Inst *loop)
{
    Layout *layout = printer->layout;
    const Region *body = loop->regions[0];
    Copies copies = {0};
    for (size_t i = 1; i < body->params.count; i++)
        add_copy(layout, &copies, slot_of(layout, body->params.items[i])->variable,
                 carried_first(body->params.items[i]));
    write_copies(&printer->writer, loop->parent, copies, NULL);
    declare_early(printer, loop);
    write_loop_hints(printer, loop);
    const Slot *counter = slot_of(layout, body->params.items[0]);
    size_t mark = open_scope(&printer->writer);
    int side = while_side(printer, loop);
    if (loop->counter.test != OP_LOOP || counter->uses.count)
        write_block(printer, for_head(printer, loop, counter->variable), body, false);
    else if (side >= 0)
        write_block(printer, if_head(printer, "while", body->last, side), body->last->regions[side], false);
    else
        write_block(printer, "while (true)", body, false);
    /* Before HLSL 2021, a counter outlives its loop. */
    if (!emitter_of(layout)->is_hlsl || emitter_of(layout)->dialect.version >= 2021)
        close_scope(&printer->writer, mark);
}

/* A backward step stands under the statement that it is for. */
static void quote_statement(Printer *printer, const Inst *inst)
{
    Writer *writer = &printer->writer;
    const Statement *statement = inst->statement, *last = printer->quoted;
    text_of(printer->layout)->statement = statement ? statement : text_of(printer->layout)->statement;
    if (!statement || statement == last)
        return;
    printer->quoted = statement;
    if (!statement->is_reversed) {
        writer->wants_gap |= last && last->is_reversed && last->text;
        return;
    }
    /* The forward sweep goes on after an early exit. */
    if (!statement->text && is_threaded(printer->layout, inst))
        return;
    writer->wants_gap |= statement->text || !last || !last->is_reversed || last->text || inst->op == OP_LOOP;
    writer->comment = statement->text;
    if (writer->depth == 1 && !printer->has_heading && !writer->starts_block)
        writer->heading = "Backward sweep.";
    printer->has_heading |= writer->depth == 1;
}

static void write_region(Printer *printer, const Region *region)
{
    FOR_INSTS (inst, region) {
        if (has_statement(printer->layout, inst))
            quote_statement(printer, inst);
        if (inst->op == OP_NOTE) {
            printer->writer.heading = *inst->note ? inst->note : NULL;
            printer->writer.wants_gap = true;
        } else if (inst->op == OP_IF)
            write_if(printer, inst);
        else if (inst->op == OP_LOOP)
            write_loop(printer, inst);
        else if (has_statement(printer->layout, inst))
            write_simple_statement(&printer->writer, inst);
    }
    if (!is_threaded(printer->layout, region->last))
        write_exit(printer, region);
}

/* A variable that is first written inside an IF or a LOOP of its home region is declared before that. */
static void find_early_declarations(Printer *printer)
{
    Layout *layout = printer->layout;
    FOR_EACH (i, layout->variables) {
        Variable *variable = layout->variables.items[i];
        if (variable->is_declared || variable->is_counter)
            continue;
        const Value *first = variable->values.items[0];
        const Inst *construct = first->kind == VALUE_PARAM ? first->region->owner : first->inst;
        while (construct->parent != variable->home)
            construct = construct->parent->owner;
        if (!construct->regions[0])
            continue;
        if (!table_get(&printer->early, construct->serial))
            table_put(&printer->early, construct->serial, NEW(layout->arena, Variables));
        Variables *variables = table_get(&printer->early, construct->serial);
        PUSH(layout->arena, *variables, variable);
    }
}

static const char *signature(Emitter *emitter, const Function *function, const char *const *declarators)
{
    static const char *const qualifiers[] = {"", "", "out ", "inout "};
    Text text = {.arena = emitter->arena};
    text_format(&text, "%s(", function_name(emitter, function));
    FOR_EACH (i, function->params)
        text_format(&text, "%s%s%s", i ? ", " : "", qualifiers[function->params.items[i].direction], declarators[i]);
    text_add(&text, ")");
    if (function->result->kind == TYPE_ARRAY)
        return format_string(emitter->arena, "%s %s",
                             (emitter->is_hlsl ? typedef_name : type_name)(emitter, function->result),
                             text_string(&text));
    return declarator(emitter, function->result, text_string(&text));
}

const char *print_prototype(Emitter *emitter, const Function *function)
{
    const char **declarators = NEW_ARRAY(emitter->arena, const char *, function->params.count);
    FOR_EACH (i, function->params)
        declarators[i] =
            declarator(emitter, function->params.items[i].type, legal_name(emitter, function->params.items[i].name));
    return format_string(emitter->arena, "%s;\n", signature(emitter, function, declarators));
}

/* Puts the user's constants that the body has named before it, at offset `start`. */
static void declare_literals(Writer *writer, size_t start)
{
    TextLayout *text = text_of(writer->layout);
    if (!text->literals.count)
        return;
    const char *body = format_string(writer->layout->arena, "%s", writer->text.bytes + start);
    writer->text.length = start;
    FOR_EACH (i, text->literals) {
        const Literal *literal = text->literals.items[i];
        text_format(&writer->text, "    const %s = %s;\n",
                    declarator(writer->emitter, literal->value->type, literal->text),
                    print_number(writer->emitter, literal->value->type, literal->value->number).text);
    }
    text_add(&writer->text, body);
}

/* With no `names`, the signature too. */
static const char *print_definition(Emitter *emitter, Function *function, Name *names)
{
    Arena *scratch = arena_create_under(emitter->arena);
    TextLayout laid = {lay_out(scratch, (Spelling){emitter->dialect, emitter->has_precisions, true}, function), emitter,
                       .variable_names = {.arena = scratch}, .written_back = table_in(scratch),
                       .unprinted = marks_in(scratch)};
    Layout *layout = &laid.layout;
    Printer printer = {writer_for(layout), layout, .early = table_in(scratch)};
    Writer *writer = &printer.writer;
    find_part_arguments(&laid);
    find_early_declarations(&printer);
    note_arithmetic(emitter, function);
    const char **declarators = NEW_ARRAY(emitter->arena, const char *, function->params.count);
    FOR_EACH (i, function->params)
        declarators[i] = declare_variable(writer, layout->variables.items[i]);
    for (size_t i = 0; names && i < function->params.count; i++)
        names[i] = layout->variables.items[i]->name;
    if (function->output.comment && !names)
        write_comment(writer, function->output.comment);
    if (!names)
        write_line(writer, "%s", signature(emitter, function, declarators));
    write_line(writer, "{");
    writer->depth++;
    size_t start = writer->text.length;
    write_inside(&printer, function->body);
    declare_literals(writer, start);
    leave_block(&printer, 0);
    write_line(writer, "}");
    /* A body alone ends at its brace. */
    size_t length = writer->text.length - (names != NULL);
    char *text = memcpy(NEW_ARRAY(emitter->arena, char, length + 1), writer->text.bytes, length);
    arena_destroy(scratch);
    return text;
}

const char *print_function(Emitter *emitter, Function *function)
{
    return print_definition(emitter, function, NULL);
}

const char *print_body(Emitter *emitter, Function *function, Name *names)
{
    return print_definition(emitter, function, names);
}

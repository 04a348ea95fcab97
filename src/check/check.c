/* Visits the points, and words the verdict. */
#include "check/check.h"

#include "base/diagnostic.h"
#include "check/compare.h"
#include "check/points.h"

enum {
    DEFAULT_POINTS = 48,
    ENOUGH_STEPS = 100000000, /* after which no further one of those is drawn */
    DRAWS_PER_POINT = 16,
    MOST_CELLS = 1 << 20,
};

static const char *const way_names[] = {"forward", "backward"};

typedef struct Checker {
    Context *context;
    const char *title; /* `noise(vec3)` */
    Subject subject;
    Points points;
    Number *inputs;
    Tally tally;
    size_t outcomes[OUTCOMES];
} Checker;

static void request(Module *module, Function *derivative)
{
    FOR_EACH (i, module->requested)
        if (module->requested.items[i] == derivative)
            return;
    PUSH(module->arena, module->requested, derivative);
}

void request_derivatives(Module *module, Functions functions)
{
    FOR_EACH (i, functions) {
        request(module, module_derivative(module, functions.items[i], FORWARD_PLAIN));
        request(module, module_derivative(module, functions.items[i], BACKWARD_PLAIN));
    }
}

static const char *title_of(Arena *arena, const Function *function, Language language)
{
    Text text = {.arena = arena};
    text_format(&text, "%s(", function->name);
    for (size_t i = function->is_method; i < function->params.count; i++)
        text_format(&text, "%s%s", i > function->is_method ? ", " : "",
                    type_spelling(arena, function->params.items[i].type, language));
    text_add(&text, ")");
    return text_string(&text);
}

static void note_point(Context *context, const Span *span, const Subject *subject, const Number *inputs)
{
    const char *point = spell_point(subject, inputs);
    if (*point)
        report_note(context, span, "'%s' was called with %s", subject->primal->name, point);
}

/* Holds each rule against its own function, at the arguments that it had. Whether one was wrong. */
static bool blame_rule(Checker *checker)
{
    Subject *subject = &checker->subject;
    Arena *arena = checker->context->arena;
    RuledCalls calls = {0};
    run_primal(subject, checker->inputs, subject->results, RUN_RECORDING, &calls);
    FOR_EACH (i, calls) {
        RuledCall call = calls.items[i];
        Subject *ruled = NEW(arena, Subject);
        *ruled = ruled_subject(subject->module, subject->interpreter, call.callee);
        Comparer *comparer = comparer_create(ruled);
        Outcome outcome = OUTCOME_COMPARED;
        Fault fault;
        for (size_t block = block_count(comparer); block-- && outcome == OUTCOME_COMPARED;)
            outcome = compare_at(comparer, call.inputs, &(Tally){0}, &fault);
        if (outcome != OUTCOME_FAULT)
            continue;
        const Function *rule = ruled->derivatives[fault.way];
        report_error(checker->context, rule->span, "the %s rule '%s' disagrees with its function '%s': %s",
                     way_names[fault.way], rule->name, call.callee->name, fault.what);
        note_point(checker->context, NULL, ruled, call.inputs);
        return true;
    }
    return false;
}

static void report_fault(Checker *checker, Fault fault)
{
    const Subject *subject = &checker->subject;
    bool blamed = blame_rule(checker);
    (blamed ? report_note : report_error)(checker->context, subject->primal->span,
                                          "the %s derivative of %s is wrong: %s", way_names[fault.way], checker->title,
                                          fault.what);
    note_point(checker->context, NULL, subject, checker->inputs);
    if (fault.is_hidden_by_kink)
        report_note(checker->context, NULL,
                    "the function is smooth there, but takes another path at that very point, and the derivative is "
                    "that path's; give that path the right slope, or write a rule");
}

/* Whether it met neither a fault nor an error. */
static bool visit_points(Checker *checker, size_t asked)
{
    Comparer *comparer = comparer_create(&checker->subject);
    size_t wanted = !checker->points.vary ? block_count(comparer) : asked ? asked : DEFAULT_POINTS;
    size_t most_draws = checker->points.vary ? wanted * DRAWS_PER_POINT : wanted;
    for (size_t draw = 0; draw < most_draws && checker->outcomes[OUTCOME_COMPARED] < wanted; draw++) {
        if (!asked && checker->subject.steps > ENOUGH_STEPS)
            break;
        Fault fault;
        draw_point(&checker->points, draw, checker->inputs);
        Outcome outcome = compare_at(comparer, checker->inputs, &checker->tally, &fault);
        checker->outcomes[outcome]++;
        if (outcome == OUTCOME_FAULT)
            report_fault(checker, fault);
        if (outcome == OUTCOME_FAULT || outcome == OUTCOME_ERROR)
            return false;
    }
    return true;
}

static const char *counted(Arena *arena, size_t count, const char *noun)
{
    return format_string(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* One line for each kind of slope or point that says nothing either way. */
static void list_left_out(const Checker *checker, Text *summary)
{
    const struct {
        size_t count;
        const char *noun, *why;
    } kinds[] = {
        {checker->tally.kinks, "slope", "on a kink or a jump"},
        {checker->tally.unresolved, "slope", "where finite differences do not settle"},
        {checker->outcomes[OUTCOME_NOT_FINITE], "point", "where the function is not finite"},
        {checker->outcomes[OUTCOME_UNDEFINED], "point", "where it does what is undefined, as an index out of range is"},
        {checker->outcomes[OUTCOME_DISCARDED], "point", "where it discards"},
        {checker->outcomes[OUTCOME_ROUNDING], "point", "where rounding error decides the result"},
        {checker->outcomes[OUTCOME_TOO_LONG], "point", "where it runs past the limit on steps"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!kinds[i].count)
            continue;
        const char *line = format_string(checker->context->arena, "left out: %s %s",
                                         counted(checker->context->arena, kinds[i].count, kinds[i].noun), kinds[i].why);
        if (summary)
            text_format(summary, "    %s\n", line);
        else
            report_note(checker->context, NULL, "%s", line);
    }
}

static void conclude(const Checker *checker, Text *summary)
{
    Arena *arena = checker->context->arena;
    Tally tally = checker->tally;
    size_t points = checker->outcomes[OUTCOME_COMPARED], not_zero = tally.agreed - tally.agreed_on_zero;
    /* A kink that the user chose to stand on is no sign of a poor range. */
    if (!points || tally.unresolved + (checker->points.pinned ? 0 : tally.kinks) > not_zero) {
        report_error(checker->context, checker->subject.primal->span, "too few slopes of %s could be compared",
                     checker->title);
        list_left_out(checker, NULL);
        report_note(checker->context, NULL, "choose inputs that suit it, with --range or --at");
        return;
    }
    if (checker->points.pinned && tally.kinks) {
        text_format(summary, "%s: inconclusive, because the chosen point is on a kink or a jump\n    %s\n",
                    checker->title, tally.first_kink);
        text_format(summary, "    confirmed: %s at %s\n", counted(arena, tally.agreed, "slope"),
                    counted(arena, points, "point"));
        list_left_out(checker, summary);
        return;
    }
    text_format(summary, "%s: both derivatives agree with finite differences on %s at %s", checker->title,
                counted(arena, tally.agreed, "slope"), counted(arena, points, "point"));
    text_add(summary, tally.agreed && !not_zero ? ", all of them 0\n" : "\n");
    list_left_out(checker, summary);
}

static bool is_too_large(Interpreter *interpreter, const Function *function)
{
    size_t cells = cell_count(interpreter, function->result);
    FOR_EACH (i, function->params)
        cells += cell_count(interpreter, function->params.items[i].type);
    FOR_EACH (i, function->wrt)
        cells += cell_count(interpreter, function->wrt.items[i]->type);
    return cells > MOST_CELLS;
}

/* NULL where it cannot be checked. */
static Checker *prepare(Module *module, Function *function, const CheckOptions *options, bool *used)
{
    Interpreter *interpreter = interpreter_create(module, (Seeding){0});
    if (is_too_large(interpreter, function)) {
        report_error(module->context, function->span, "checking a function of more than %d scalars is not supported",
                     MOST_CELLS);
        return NULL;
    }
    Checker *checker = NEW(module->arena, Checker);
    checker->context = module->context;
    checker->subject = plain_subject(module, interpreter, function);
    checker->points = plan_points(&checker->subject, options, used);
    checker->inputs = NEW_ARRAY(module->arena, Number, checker->subject.inputs.leaves.count);
    if (!checker->subject.inputs.carriers.count || !checker->subject.outputs.carriers.count)
        report_error(module->context, function->span, "there is nothing to check: no %s of '%s' carries a gradient",
                     checker->subject.inputs.carriers.count ? "output" : "input", function->name);
    return checker;
}

Text check_derivatives(Module *module, Functions functions, const CheckOptions *options, Language language)
{
    Text summary = {.arena = module->arena};
    bool *used = NEW_ARRAY(module->arena, bool, options->placements.count);
    Checker **checkers = NEW_ARRAY(module->arena, Checker *, functions.count);
    FOR_EACH (i, functions)
        checkers[i] = prepare(module, functions.items[i], options, used);
    FOR_EACH (i, options->placements)
        if (!used[i])
            report_error(module->context, NULL, "%s names '%s', which is no input of what is checked",
                         options->placements.items[i].is_range ? "--range" : "--at", options->placements.items[i].name);
    if (has_errors(module->context))
        return summary;
    FOR_EACH (i, functions) {
        checkers[i]->title = title_of(module->arena, functions.items[i], language);
        if (visit_points(checkers[i], options->points))
            conclude(checkers[i], &summary);
    }
    return summary;
}

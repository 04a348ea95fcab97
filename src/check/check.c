/* Visits the points, and words the verdict. */
#include "check/check.h"

#include "analysis/calls.h"
#include "base/diagnostic.h"
#include "check/compare.h"
#include "check/jumps.h"
#include "check/means.h"
#include "check/points.h"

enum {
    DEFAULT_POINTS = 48,
    ENOUGH_STEPS = 100000000, /* after which no further one of those is drawn */
    DRAWS_PER_POINT = 16,
    DEFAULT_CROSSINGS = 16, /* of edges */
    JUMP_SEARCHES = 12,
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
    size_t crossings[MEAN_OUTCOMES];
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
    run_primal(subject, checker->inputs, subject->results, (Run){RUN_RECORDING, .ruled_calls = &calls});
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

/* Each crossing of an edge takes another input. Whether it met neither a fault nor an error. */
static bool visit_edges(Checker *checker, const Edges *edges, size_t asked)
{
    Subject *subject = &checker->subject;
    Averager *averager = averager_create(subject, edges);
    Comparer *comparer = comparer_create(subject);
    size_t wanted = asked ? asked : DEFAULT_CROSSINGS, turn = 0;
    uint64_t last_step = subject->steps + ENOUGH_STEPS;
    for (size_t draw = 0; draw < wanted * DRAWS_PER_POINT && checker->crossings[MEAN_AGREED] < wanted; draw++) {
        if (!asked && subject->steps > last_step)
            break;
        draw_point(&checker->points, draw, checker->inputs);
        if (!move_to_edge(averager, checker->inputs, mix_bits(checker->points.options->seed, draw)))
            continue;
        Fault fault = {WAY_FORWARD, 0, false, NULL};
        size_t cell = subject->inputs.carriers.items[turn++ % subject->inputs.carriers.count];
        MeanOutcome mean = compare_means(averager, cell, &fault.what);
        checker->crossings[mean]++;
        /* The means test the forward derivative, and this ties the backward one to it. */
        Outcome outcome = mean == MEAN_FAULT    ? OUTCOME_FAULT
                          : mean == MEAN_AGREED ? compare_at(comparer, checker->inputs, &(Tally){0}, &fault)
                                                : OUTCOME_COMPARED;
        if (outcome == OUTCOME_FAULT)
            report_fault(checker, fault);
        if (mean == MEAN_FAULT)
            report_note(checker->context, NULL,
                        "[Edges] sees no jump in a helper that has a rule, nor one that a float's bits decide; "
                        "write it as a comparison of floats in the function");
        if (outcome == OUTCOME_FAULT || outcome == OUTCOME_ERROR)
            return false;
    }
    return true;
}

/* The function itself, if it has them, or else the first that it calls. */
static const Edges *first_edges(const Subject *subject)
{
    CallWalk walk = call_walk(subject->module->arena, (Route){.edges = EDGES_DIFFERENTIATED});
    FOR_STEPS (walk, subject->primal)
        if (walk.step == AT_START && edges_of(subject->module, walk.function))
            return edges_of(subject->module, walk.function);
    return NULL;
}

/* Looks between pairs of points that differ only in what carries gradients. */
static void tell_of_jump(Checker *checker, Text *summary)
{
    Subject *subject = &checker->subject;
    Straddle straddle = straddle_create(subject);
    uint64_t last_step = subject->steps + ENOUGH_STEPS / JUMP_SEARCHES;
    for (size_t draw = 0; draw < JUMP_SEARCHES && subject->steps < last_step; draw++) {
        Number *near = straddle.ends[0].inputs, *far = straddle.ends[1].inputs;
        draw_point(&checker->points, draw + 1, far);
        draw_point(&checker->points, draw, near);
        FOR_EACH (i, subject->inputs.leaves)
            far[i] = subject->inputs.leaves.items[i].carries ? far[i] : near[i];
        const Inst *choice = close_in_on_jump(&straddle) ? parting_choice(&straddle) : NULL;
        /* The interpreter's lookups give seeded numbers, which jump where no texture does. */
        if (!choice || choice->op == OP_CALL)
            continue;
        text_format(summary,
                    "    it jumps at %s as an input moves, and the derivatives leave that out\n"
                    "    if it draws a picture, --edges %s:PIXEL adds what its jumps give\n",
                    span_label(checker->context->arena, choice->span ? choice->span : subject->primal->span),
                    subject->primal->name);
        return;
    }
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
        {checker->crossings[MEAN_TOO_FINE], "crossing", "of an edge, where detail is finer than a pixel"},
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

static void tell_of_edges(Checker *checker, Text *summary)
{
    const Edges *edges = first_edges(&checker->subject);
    size_t agreed = checker->crossings[MEAN_AGREED];
    if (!edges)
        tell_of_jump(checker, summary);
    else if (edges->function != checker->subject.primal)
        text_format(summary, "    what the edges of '%s' add is taken as given; --check %s tests it\n",
                    edges->function->name, edges->function->name);
    else if (agreed)
        text_format(summary, "    and with its true mean over a pixel, at %s of an edge\n",
                    counted(checker->context->arena, agreed, "crossing"));
    else
        text_add(summary, "    it met no edge that an input moves\n");
}

static void conclude(Checker *checker, Text *summary)
{
    Arena *arena = checker->context->arena;
    Tally tally = checker->tally;
    size_t points = checker->outcomes[OUTCOME_COMPARED], not_zero = tally.agreed - tally.agreed_on_zero;
    /* A kink that the user chose to stand on is no sign of a poor range. */
    if (!points || tally.unresolved + (checker->points.pinned ? 0 : tally.kinks) > not_zero ||
        (checker->crossings[MEAN_TOO_FINE] && !checker->crossings[MEAN_AGREED])) {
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
    tell_of_edges(checker, summary);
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
        const Edges *edges = edges_of(module, functions.items[i]);
        if (visit_points(checkers[i], options->points) && (!edges || visit_edges(checkers[i], edges, options->points)))
            conclude(checkers[i], &summary);
    }
    return summary;
}

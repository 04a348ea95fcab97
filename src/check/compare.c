/* Central differences are taken with ever smaller steps, until they agree with the derivatives. An entry that never
 * agrees is a fault only if two steps in a row gave the same slope while the function stayed on one path, or
 * while it left that path on both sides and had one slope on the two. */
#include "check/compare.h"

#include <math.h>
#include <string.h>

enum { BLOCK_INPUTS = 64, BLOCK_OUTPUTS = 24, JITTERS = 3 };

static const double steps[] = {1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10}; /* relative to the input's scale */
static const double smallest_scale = 1e-2;
static const double tolerance = 1e-4;
/* The constants in a derivative are rounded to float, which shows where its terms cancel. */
static const double cancellation = 1e-6;
static const double negligible = 1e-12;
static const double rounding = 1e-14; /* of a value that many operations on doubles gave */
static const double settling = 0.05;  /* how near two differences must be, relative to the error that they prove */

/* The carriers [first, first + count) of a row. */
typedef struct Window {
    const size_t *cells;
    size_t count;
} Window;

typedef struct Entry {
    double slopes[WAYS];
    double difference; /* the latest; NaN if the path changed within its step */
    double proof;      /* a settled difference that contradicts `wrong` */
    Way wrong;         /* WAYS for neither */
    double sides[2];   /* the one-sided differences at the longest step: below, above */
    double across;     /* the latest central one, where its sides agree with each other and not with the derivatives */
    bool agreed, kinked, is_hidden;
} Entry;

struct Comparer {
    Subject *subject;
    size_t calls;
    Window inputs, outputs;
    Number *point, *value, *above, *below;
    double *slopes;
    uint64_t path;
    Entry entries[BLOCK_INPUTS][BLOCK_OUTPUTS];
    double largest_change[BLOCK_OUTPUTS]; /* of each output, for a change of any input by its scale */
    Fault *fault;
};

Comparer *comparer_create(Subject *subject)
{
    Arena *arena = subject->module->arena;
    size_t inputs = subject->inputs.leaves.count, outputs = subject->outputs.leaves.count;
    Comparer *comparer = NEW(arena, Comparer);
    comparer->subject = subject;
    comparer->point = NEW_ARRAY(arena, Number, inputs);
    comparer->value = NEW_ARRAY(arena, Number, outputs);
    comparer->above = NEW_ARRAY(arena, Number, outputs);
    comparer->below = NEW_ARRAY(arena, Number, outputs);
    comparer->slopes = NEW_ARRAY(arena, double, inputs + outputs);
    return comparer;
}

static size_t window_count(const Row *row, size_t size)
{
    return row->carriers.count > size ? (row->carriers.count + size - 1) / size : 1;
}

static Window window(const Row *row, size_t size, size_t number)
{
    size_t first = number % window_count(row, size) * size, left = row->carriers.count - first;
    return (Window){left ? row->carriers.items + first : NULL, left < size ? left : size};
}

size_t block_count(const Comparer *comparer)
{
    const Subject *subject = comparer->subject;
    return window_count(&subject->inputs, BLOCK_INPUTS) * window_count(&subject->outputs, BLOCK_OUTPUTS);
}

/* Beyond it, a true slope may overflow where the value does not. */
static const double largest_value = 1e280;

static double scale_of(const Comparer *comparer, size_t input)
{
    return fmax(fabs(comparer->point[comparer->inputs.cells[input]].real), smallest_scale);
}

static Outcome fail(Comparer *comparer, Way way, double number, const char *what)
{
    *comparer->fault = (Fault){way, number, false, what};
    return OUTCOME_FAULT;
}

static Outcome run_at_point(Comparer *comparer)
{
    Subject *subject = comparer->subject;
    Run run = run_primal(subject, comparer->point, comparer->value, (Run){.mode = RUN_RECORDING});
    comparer->path = run.path;
    if (run.ending == ENDED_IN_ERROR)
        return OUTCOME_ERROR;
    if (run.undefined)
        return OUTCOME_UNDEFINED;
    if (run.ending != ENDED_WELL)
        return run.ending == ENDED_IN_DISCARD ? OUTCOME_DISCARDED : OUTCOME_TOO_LONG;
    FOR_EACH (i, subject->outputs.carriers)
        if (!(fabs(comparer->value[subject->outputs.carriers.items[i]].real) < largest_value))
            return OUTCOME_NOT_FINITE;
    return OUTCOME_COMPARED;
}

/* A derivative must end as the function did, and give the same value, which it left in `above`. */
static Outcome judge_run(Comparer *comparer, Way way, Run run)
{
    const Row *row = &comparer->subject->outputs;
    if (run.ending == ENDED_IN_ERROR || run.ending == ENDED_AT_LIMIT)
        return run.ending == ENDED_IN_ERROR ? OUTCOME_ERROR : OUTCOME_TOO_LONG;
    if (run.ending == ENDED_IN_DISCARD)
        return fail(comparer, way, 0, "it discards, but the function does not");
    FOR_EACH (i, row->leaves) {
        const Leaf *leaf = &row->leaves.items[i];
        Number found = comparer->above[i], wanted = comparer->value[i];
        bool is_float = type_is_float(leaf->type);
        double a = is_float ? found.real : (double)found.integer, b = is_float ? wanted.real : (double)wanted.integer;
        if (isfinite(b) && !(fabs(a - b) <= (is_float ? tolerance * fabs(b) + cancellation : 0)))
            return fail(comparer, way, a,
                        format_string(comparer->subject->module->arena,
                                      "it gives %s = %.7g, but the function gives %.7g", leaf->label, a, b));
    }
    return OUTCOME_COMPARED;
}

/* A column of the block from each forward run, or a row from each backward one. */
static Outcome run_derivative(Comparer *comparer, Way way)
{
    Subject *subject = comparer->subject;
    bool forward = way == WAY_FORWARD;
    Window seeded = forward ? comparer->inputs : comparer->outputs,
           read = forward ? comparer->outputs : comparer->inputs;
    for (size_t i = 0; i < seeded.count && subject->derivatives[way]; i++) {
        memcpy(comparer->above, comparer->value, subject->outputs.leaves.count * sizeof(Number));
        Run run = (forward ? run_forward : run_backward)(subject, comparer->point, seeded.cells[i], comparer->above,
                                                         comparer->slopes);
        Outcome outcome = judge_run(comparer, way, run);
        if (outcome != OUTCOME_COMPARED)
            return outcome;
        for (size_t j = 0; j < read.count; j++) {
            size_t input = forward ? i : j, output = forward ? j : i;
            double slope = comparer->entries[input][output].slopes[way] = comparer->slopes[read.cells[j]];
            if (isfinite(slope))
                comparer->largest_change[output] =
                    fmax(comparer->largest_change[output], fabs(slope) * scale_of(comparer, input));
        }
    }
    return OUTCOME_COMPARED;
}

static bool are_close(const Comparer *comparer, size_t input, size_t output, double a, double b)
{
    double value = fabs(comparer->value[comparer->outputs.cells[output]].real);
    double change = cancellation * comparer->largest_change[output] + rounding / steps[0] * value;
    return isfinite(a) && isfinite(b) &&
           fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b)) + change / scale_of(comparer, input) + negligible;
}

/* Runs the function with one input moved, and tells whether it kept to its path. */
static bool run_beside(Comparer *comparer, size_t cell, double offset, Number *outputs)
{
    Number original = comparer->point[cell];
    comparer->point[cell].real += offset;
    Run run = run_primal(comparer->subject, comparer->point, outputs, (Run){.mode = RUN_REPLAYING});
    comparer->point[cell] = original;
    for (size_t i = 0; i < comparer->outputs.count && run.ending != ENDED_WELL; i++)
        outputs[comparer->outputs.cells[i]].real = NAN;
    return run.ending == ENDED_WELL && run.path == comparer->path;
}

static Way first_way(const Comparer *comparer)
{
    return comparer->subject->derivatives[WAY_FORWARD] ? WAY_FORWARD : WAY_BACKWARD;
}

static void weigh(Comparer *comparer, size_t input, size_t output, double step, bool smooth)
{
    Entry *entry = &comparer->entries[input][output];
    size_t cell = comparer->outputs.cells[output];
    double difference = (comparer->above[cell].real - comparer->below[cell].real) / (2 * step);
    double noise = rounding * fabs(comparer->value[cell].real) / step, drift = fabs(difference - entry->difference);
    /* Steps that are too long for a chaotic function may agree with each other by chance. */
    if (entry->wrong != WAYS && smooth &&
        fabs(difference - entry->proof) > settling * fabs(entry->slopes[entry->wrong] - entry->proof) + noise)
        entry->wrong = WAYS;
    bool has_settled = smooth && drift <= settling * fabs(difference) + noise;
    entry->agreed = true;
    for (Way way = 0; way < WAYS; way++) {
        if (!comparer->subject->derivatives[way] || are_close(comparer, input, output, entry->slopes[way], difference))
            continue;
        entry->agreed = false;
        if (entry->wrong == WAYS && has_settled && drift + noise < settling * fabs(entry->slopes[way] - difference)) {
            entry->wrong = way;
            entry->proof = entry->difference;
        }
    }
    entry->kinked = !smooth;
    entry->difference = smooth ? difference : NAN;
}

/* At a true kink the two sides differ, and at a jump they grow as the step shrinks. */
static void weigh_sides(Comparer *comparer, size_t input, size_t output, double step)
{
    Entry *entry = &comparer->entries[input][output];
    size_t cell = comparer->outputs.cells[output];
    double value = comparer->value[cell].real, noise = rounding * fabs(value) / step;
    double below = (value - comparer->below[cell].real) / step, above = (comparer->above[cell].real - value) / step;
    double across = (below + above) / 2, slope = entry->slopes[first_way(comparer)];
    double slack = settling * fabs(slope - across) - noise;
    if (!(fabs(above - below) < slack))
        across = NAN;
    entry->is_hidden = entry->is_hidden || fabs(across - entry->across) < slack;
    entry->across = entry->is_hidden ? entry->across : across;
    if (step > steps[1] * scale_of(comparer, input)) {
        entry->sides[0] = below;
        entry->sides[1] = above;
    }
}

static void take_differences(Comparer *comparer, size_t input)
{
    bool all_agreed = false;
    for (size_t i = 0; i < COUNT_OF(steps) && !all_agreed; i++) {
        double step = steps[i] * scale_of(comparer, input);
        bool smooth = run_beside(comparer, comparer->inputs.cells[input], step, comparer->above);
        smooth &= run_beside(comparer, comparer->inputs.cells[input], -step, comparer->below);
        all_agreed = true;
        for (size_t output = 0; output < comparer->outputs.count; output++) {
            if (!comparer->entries[input][output].agreed)
                weigh(comparer, input, output, step, smooth);
            if (!comparer->entries[input][output].agreed && !smooth)
                weigh_sides(comparer, input, output, step);
            all_agreed &= comparer->entries[input][output].agreed;
        }
    }
}

static const char *spell_slope(const Comparer *comparer, size_t input, size_t output, Way way)
{
    const Subject *subject = comparer->subject;
    return format_string(subject->module->arena, "the slope of %s along %s is %.7g",
                         subject->outputs.leaves.items[comparer->outputs.cells[output]].label,
                         subject->inputs.leaves.items[comparer->inputs.cells[input]].label,
                         comparer->entries[input][output].slopes[way]);
}

static Outcome fail_entry(Comparer *comparer, size_t input, size_t output, Way way, const char *witness, double number)
{
    return fail(comparer, way, comparer->entries[input][output].slopes[way],
                format_string(comparer->subject->module->arena, "%s, but %s %.7g",
                              spell_slope(comparer, input, output, way), witness, number));
}

/* Even on a kink, the two derivatives must be finite and the same. */
static Outcome judge_entry(Comparer *comparer, size_t input, size_t output, Tally *tally)
{
    const Entry *entry = &comparer->entries[input][output];
    const double *slopes = entry->slopes;
    if (entry->agreed) {
        tally->agreed++;
        tally->agreed_on_zero += slopes[WAY_FORWARD] == 0 && slopes[WAY_BACKWARD] == 0;
        return OUTCOME_COMPARED;
    }
    if (entry->wrong != WAYS)
        return fail_entry(comparer, input, output, entry->wrong, "finite differences give", entry->proof);
    for (Way way = 0; way < WAYS; way++)
        if (!isfinite(slopes[way]))
            return fail_entry(comparer, input, output, way, "the value is a finite",
                              comparer->value[comparer->outputs.cells[output]].real);
    bool has_both = comparer->subject->derivatives[WAY_FORWARD] && comparer->subject->derivatives[WAY_BACKWARD];
    if (entry->kinked && has_both && !are_close(comparer, input, output, slopes[WAY_FORWARD], slopes[WAY_BACKWARD]))
        return fail_entry(comparer, input, output, WAY_BACKWARD, "the forward derivative gives", slopes[WAY_FORWARD]);
    if (entry->kinked && entry->is_hidden) {
        fail_entry(comparer, input, output, first_way(comparer), "finite differences on both sides give",
                   entry->across);
        comparer->fault->is_hidden_by_kink = true;
        return OUTCOME_FAULT;
    }
    if (entry->kinked && !tally->first_kink)
        tally->first_kink =
            format_string(comparer->subject->module->arena, "%s, and finite differences give %.4g below and %.4g above",
                          spell_slope(comparer, input, output, first_way(comparer)), entry->sides[0], entry->sides[1]);
    *(entry->kinked ? &tally->kinks : &tally->unresolved) += 1;
    return OUTCOME_COMPARED;
}

static void start_block(Comparer *comparer)
{
    const Subject *subject = comparer->subject;
    size_t number = comparer->calls, input_windows = window_count(&subject->inputs, BLOCK_INPUTS);
    comparer->inputs = window(&subject->inputs, BLOCK_INPUTS, number);
    /* Along the diagonals, so that a few calls reach every input and every output. */
    comparer->outputs = window(&subject->outputs, BLOCK_OUTPUTS, number % input_windows + number / input_windows);
    for (size_t output = 0; output < comparer->outputs.count; output++) {
        comparer->largest_change[output] = 0;
        for (size_t input = 0; input < comparer->inputs.count; input++)
            comparer->entries[input][output] = (Entry){.difference = NAN, .across = NAN, .wrong = WAYS};
    }
}

static Outcome compare_block(Comparer *comparer, Tally *tally, Fault *fault)
{
    comparer->fault = fault;
    start_block(comparer);
    Outcome outcome = run_at_point(comparer);
    for (Way way = 0; way < WAYS && outcome == OUTCOME_COMPARED; way++)
        outcome = run_derivative(comparer, way);
    for (size_t input = 0; input < comparer->inputs.count && outcome == OUTCOME_COMPARED; input++) {
        take_differences(comparer, input);
        for (size_t output = 0; output < comparer->outputs.count && outcome == OUTCOME_COMPARED; output++)
            outcome = judge_entry(comparer, input, output, tally);
    }
    return outcome;
}

/* Where a function divides by what cancels to nothing, its value and its slopes are only rounding error. */
static bool survives_rounding(Comparer *comparer, Fault fault)
{
    bool survives = true;
    for (uint64_t jitter = 1; jitter <= JITTERS && survives; jitter++) {
        Fault again = {0};
        comparer->subject->jitter = jitter;
        survives =
            compare_block(comparer, &(Tally){0}, &again) == OUTCOME_FAULT &&
            (isfinite(fault.number) ? fabs(again.number - fault.number) <= tolerance * fabs(fault.number) + negligible
                                    : !isfinite(again.number));
    }
    comparer->subject->jitter = 0;
    return survives;
}

Outcome compare_at(Comparer *comparer, const Number *inputs, Tally *tally, Fault *fault)
{
    memcpy(comparer->point, inputs, comparer->subject->inputs.leaves.count * sizeof *inputs);
    Tally with_these = *tally;
    Outcome outcome = compare_block(comparer, &with_these, fault);
    if (outcome == OUTCOME_FAULT && !survives_rounding(comparer, *fault))
        return OUTCOME_ROUNDING;
    if (outcome == OUTCOME_COMPARED) {
        *tally = with_these;
        comparer->calls++;
    }
    return outcome;
}

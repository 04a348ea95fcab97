/* One pixel's derivative is only an estimate, and those across an edge add up to the truth. So both sides are averaged
 * as the pixel slides over a jump: the forward derivative, and a central difference of the pixel's mean. That mean is
 * an integral of the function as it is written, along a few lines through the pixel. Lengths are in pixels. */
#include "check/means.h"

#include <math.h>
#include <string.h>

#include "check/jumps.h"

enum {
    MOST_AXES = 3,
    LINES = 4,
    REACH = 2, /* of the pixel's slide, to each side of the jump */
    SLOPES_PER_PIXEL = 32,
    VALUES_PER_PIXEL = 8, /* before any interval is split */
    MOST_SPLITS = 9,      /* of one interval */
    MOST_VALUES = 1024,   /* on one line */
    MOST_DOUBLINGS = 12,  /* of the distance at which an edge is sought */
    MOST_STEP_HALVINGS = 40,
};

/* Across the slide, on each other axis. */
static const double line_offsets[MOST_AXES - 1][LINES] = {{-0.375, -0.125, 0.125, 0.375},
                                                          {0.125, -0.375, 0.375, -0.125}};
static const double edge_travel = 0.125; /* the most that a step moves the edge */
static const double tolerance = 0.1;     /* relative to the slope */
static const double most_spread = 0.2;   /* between the lines, likewise */
static const double resolution = 0.004;  /* of an integral, relative to the jump */
static const double second_jump = 0.05;  /* the least that counts as one, likewise */

struct Averager {
    Subject *subject;
    const Edges *edges;
    size_t pixel; /* its first cell */
    uint32_t axes;
    Straddle straddle;

    Number side[MOST_AXES];
    double jump;
    uint32_t axis; /* of the slide */

    size_t cell;
    double step, across[MOST_AXES];
    size_t values_left;
    double last_jump; /* on the line in hand */

    Visit visit;
    Number *beside, *values[MOST_SPLITS + 2];
    double *slopes, *estimates, *sizes, *truths[LINES];
};

Averager *averager_create(Subject *subject, const Edges *edges)
{
    Arena *arena = subject->module->arena;
    size_t outputs = subject->outputs.leaves.count;
    const InputSlot *pixel = &subject->inputs.slots.items[edges->pixel];
    Averager *averager = NEW(arena, Averager);
    *averager = (Averager){subject,
                           edges,
                           pixel->first,
                           (uint32_t)(pixel->end - pixel->first),
                           straddle_create(subject),
                           .visit = visit_create(subject),
                           .beside = NEW_ARRAY(arena, Number, outputs),
                           .slopes = NEW_ARRAY(arena, double, outputs),
                           .estimates = NEW_ARRAY(arena, double, outputs),
                           .sizes = NEW_ARRAY(arena, double, outputs)};
    for (size_t i = 0; i < COUNT_OF(averager->values); i++)
        averager->values[i] = NEW_ARRAY(arena, Number, outputs);
    for (size_t i = 0; i < LINES; i++)
        averager->truths[i] = NEW_ARRAY(arena, double, outputs);
    return averager;
}

static void place_pixel(const Averager *averager, Number *inputs, const Number *origin, const double *offset)
{
    memcpy(inputs, origin, averager->subject->inputs.leaves.count * sizeof *inputs);
    for (uint32_t i = 0; i < averager->axes; i++)
        inputs[averager->pixel + i].real += offset[i] * averager->side[i].real;
}

static Number *on_line(Averager *averager, double along)
{
    averager->across[averager->axis] = along;
    place_pixel(averager, averager->visit.inputs, averager->straddle.ends[0].inputs, averager->across);
    return averager->visit.inputs;
}

/* The function on the line in hand, with the input moved by `step`. What it detaches stays as it was. */
static bool value_at(Averager *averager, double along, double step, Number *outputs)
{
    Subject *subject = averager->subject;
    Number *inputs = on_line(averager, along);
    run_primal(subject, inputs, outputs, (Run){RUN_RECORDING, .ignores_edges = true});
    inputs[averager->cell].real += step;
    return is_usable(subject, run_primal(subject, inputs, outputs, (Run){RUN_REPLAYING, .ignores_edges = true}),
                     outputs);
}

/* The edge faces axis a more than axis b if the two diagonals on one side of a lie on one side of the edge. */
static void choose_axis(Averager *averager)
{
    averager->axis = 0;
    for (uint32_t other = 1; other < averager->axes; other++) {
        for (int side = 0; side < 2; side++) {
            averager->across[other] = side ? edge_travel : -edge_travel;
            value_at(averager, edge_travel, 0, averager->values[side]);
        }
        memset(averager->across, 0, sizeof averager->across);
        if (change_between(averager->subject, averager->values[0], averager->values[1]) > averager->jump / 2)
            averager->axis = other;
    }
}

bool move_to_edge(Averager *averager, Number *inputs, uint64_t seed)
{
    Straddle *straddle = &averager->straddle;
    run_beside_primal(averager->subject, averager->edges->side, inputs, averager->side);
    double direction[MOST_AXES], near[MOST_AXES] = {0}, far[MOST_AXES];
    for (uint32_t i = 0; i < MOST_AXES; i++)
        direction[i] = seeded_number(&(Seeding){seed, -1, 1, 0}, i, SCALAR_DOUBLE).real;
    for (int doublings = 0; doublings <= MOST_DOUBLINGS; doublings++) {
        for (uint32_t i = 0; i < MOST_AXES; i++)
            far[i] = ldexp(direction[i], doublings);
        place_pixel(averager, straddle->ends[0].inputs, inputs, near);
        place_pixel(averager, straddle->ends[1].inputs, inputs, far);
        memcpy(near, far, sizeof near);
        if (!close_in_on_jump(straddle))
            continue;
        averager->jump = change_between(averager->subject, straddle->ends[0].outputs, straddle->ends[1].outputs);
        memset(averager->across, 0, sizeof averager->across);
        choose_axis(averager);
        memcpy(inputs, on_line(averager, 1.0 / 3), averager->subject->inputs.leaves.count * sizeof *inputs);
        return true;
    }
    return false;
}

/* The share of the slide that lies before `along`. Its slope is the weight of a pixel there, which fades to 0. */
static double share_before(double along)
{
    double t = fmin(fmax(along / REACH, -1), 1);
    return 0.5 + t * (15 - t * t * (10 - 3 * t * t)) / 16;
}

/* False where the jump is that of a line too thin to show between the two pixels at the middle. */
static bool average_derivative(Averager *averager)
{
    Subject *subject = averager->subject;
    FOR_EACH (i, subject->outputs.leaves)
        averager->estimates[i] = averager->sizes[i] = 0;
    for (int i = -REACH * SLOPES_PER_PIXEL; i < REACH * SLOPES_PER_PIXEL; i++) {
        Number *value = averager->values[i & 1], *before = averager->values[~i & 1];
        double weight = share_before((i + 1.0) / SLOPES_PER_PIXEL) - share_before((double)i / SLOPES_PER_PIXEL);
        Run run = run_forward(subject, on_line(averager, (i + 0.5) / SLOPES_PER_PIXEL), averager->cell, value,
                              averager->slopes);
        if (!is_usable(subject, run, value))
            return false;
        if (i == 0 && change_between(subject, value, before) < averager->jump / 2)
            return false;
        FOR_EACH (j, subject->outputs.carriers) {
            size_t output = subject->outputs.carriers.items[j];
            averager->estimates[output] += weight * averager->slopes[output];
            averager->sizes[output] += weight * fabs(averager->slopes[output]);
        }
    }
    return true;
}

static bool is_short_step(Averager *averager)
{
    for (int corner = 0; corner < 4; corner++) {
        double along = corner & 1 ? edge_travel : -edge_travel, step = corner & 2 ? averager->step : -averager->step;
        if (!value_at(averager, along, 0, averager->values[0]) || !value_at(averager, along, step, averager->beside) ||
            change_between(averager->subject, averager->values[0], averager->beside) > averager->jump / 4)
            return false;
    }
    return true;
}

/* It grows from a tiny one, so that no other edge comes to stand where this one was. */
static bool choose_step(Averager *averager)
{
    double longest = (fabs(averager->straddle.ends[0].inputs[averager->cell].real) + 1) / 32, chosen = 0;
    for (int halvings = MOST_STEP_HALVINGS; halvings >= 0; halvings--) {
        averager->step = ldexp(longest, -halvings);
        if (!is_short_step(averager))
            break;
        chosen = averager->step;
    }
    averager->step = chosen;
    return chosen > 0;
}

/* Adds the trapezoids between two places, and splits them where the function is not straight. False where two jumps
 * lie within a pixel. */
static bool integrate(Averager *averager, double step, double from, const Number *first, double to, const Number *last,
                      int splits, double *sums)
{
    const Row *row = &averager->subject->outputs;
    Number *middle = averager->values[2 + splits];
    double along = (from + to) / 2, bend = 0;
    if (!averager->values_left-- || !value_at(averager, along, step, middle))
        return false;
    FOR_EACH (i, row->carriers) {
        size_t output = row->carriers.items[i];
        bend = fmax(bend, fabs(first[output].real + last[output].real - 2 * middle[output].real));
    }
    if (bend > resolution * averager->jump && splits + 1 < MOST_SPLITS)
        return integrate(averager, step, from, first, along, middle, splits + 1, sums) &&
               integrate(averager, step, along, middle, to, last, splits + 1, sums);
    if (bend > second_jump * averager->jump) {
        if (along < averager->last_jump + 1)
            return false;
        averager->last_jump = along;
    }
    /* A place counts for each pixel that covers it. */
    double weight = (to - from) * (share_before(along + 0.5) - share_before(along - 0.5));
    FOR_EACH (i, row->carriers) {
        size_t output = row->carriers.items[i];
        sums[output] += weight * (first[output].real + 2 * middle[output].real + last[output].real) / 4 / (2 * step);
    }
    return true;
}

static bool add_line(Averager *averager, double step, double *sums)
{
    enum { END = REACH * VALUES_PER_PIXEL + VALUES_PER_PIXEL / 2 };
    averager->values_left = MOST_VALUES;
    averager->last_jump = -INFINITY;
    for (int i = -END; i <= END; i++) {
        Number *value = averager->values[i & 1], *before = averager->values[~i & 1];
        double along = (double)i / VALUES_PER_PIXEL;
        if (!value_at(averager, along, step, value) ||
            (i > -END && !integrate(averager, step, along - 1.0 / VALUES_PER_PIXEL, before, along, value, 0, sums)))
            return false;
    }
    return true;
}

/* The lines take turns with two steps, so a step that is too long shows as a spread between them. */
static bool take_mean_differences(Averager *averager)
{
    bool is_sound = true;
    for (size_t line = 0; line < LINES && is_sound; line++) {
        double step = line % 2 ? averager->step / 2 : averager->step, *sums = averager->truths[line];
        for (uint32_t i = 1; i < averager->axes; i++)
            averager->across[(averager->axis + i) % averager->axes] = line_offsets[i - 1][line];
        memset(sums, 0, averager->subject->outputs.leaves.count * sizeof *sums);
        is_sound = add_line(averager, step, sums) && add_line(averager, -step, sums);
    }
    memset(averager->across, 0, sizeof averager->across);
    return is_sound;
}

static MeanOutcome judge_mean(const Averager *averager, size_t output, const char **fault)
{
    const Subject *subject = averager->subject;
    double truth = 0, least = INFINITY, most = -INFINITY, estimate = averager->estimates[output];
    for (size_t line = 0; line < LINES; line++) {
        truth += averager->truths[line][output] / LINES;
        least = fmin(least, averager->truths[line][output]);
        most = fmax(most, averager->truths[line][output]);
    }
    double noise = resolution * averager->jump / averager->step, size = fmax(fabs(truth), averager->sizes[output]);
    if (most - least > most_spread * size + noise)
        return MEAN_TOO_FINE;
    if (fabs(estimate - truth) <= tolerance * size + (most - least) + noise)
        return fabs(truth) > 2 * noise ? MEAN_AGREED : MEAN_IS_FLAT;
    *fault = format_string(subject->module->arena,
                           "across an edge, the slope of %s along %s is %.3g, but that of its true mean is %.3g",
                           subject->outputs.leaves.items[output].label,
                           subject->inputs.leaves.items[averager->cell].label, estimate, truth);
    return MEAN_FAULT;
}

MeanOutcome compare_means(Averager *averager, size_t cell, const char **fault)
{
    const Row *row = &averager->subject->outputs;
    averager->cell = cell;
    if (!average_derivative(averager) || !choose_step(averager) || !take_mean_differences(averager))
        return MEAN_TOO_FINE;
    size_t outcomes[MEAN_OUTCOMES] = {0};
    FOR_EACH (i, row->carriers)
        outcomes[judge_mean(averager, row->carriers.items[i], fault)]++;
    return outcomes[MEAN_TOO_FINE] ? MEAN_TOO_FINE
           : outcomes[MEAN_FAULT]  ? MEAN_FAULT
           : outcomes[MEAN_AGREED] ? MEAN_AGREED
                                   : MEAN_IS_FLAT;
}

/* Holds the derivatives along one input against each other and against finite differences, at one point.
 *
 * What looks like a fault has to get past two more tests. It must stay as it is when the last bits of all floats
 * change, which a matter of rounding does not. And it must not be at an output that depends on the order of the
 * threads. */
#include <math.h>

#include "check.h"

enum { CONFIRMATIONS = 3 };

/* Two numbers that should be equal. */
typedef struct Gap {
    double got, wanted;
    bool is_open;
} Gap;

/* There is one gap for each output's value, one for each output's slope, and these. */
enum { GAP_OF_SUM, GAP_OF_FINITE, OTHER_GAPS };

typedef struct Trial {
    Check *check;
    Resource *input;
    size_t count; /* of the outputs' numbers */
    double *direction, *gradient;
    double *centre, *sides;  /* the second has each step's two in turn */
    double *values, *slopes; /* that the forward derivative gives */
    double *weights;
    bool *is_racing;
    Verdict *verdicts;
    Gap *gaps;
    size_t step_count;
    size_t disagreeing, on_treads; /* how many slopes disagree, and how many of those may lie on a staircase */
    bool is_sum_right;
} Trial;

#define FOR_OUTPUTS(output, check)                                                                                     \
    for (Resource *output = (check)->resources.items; output < (check)->resources.items + (check)->resources.count;    \
         output++)                                                                                                     \
        if (output->is_output)

void load(const Resource *resource, const double *direction, double step)
{
    size_t count = resource->shape.count;
    double *moved = direction ? must_allocate(count, sizeof *moved) : NULL;
    for (size_t i = 0; moved && i < count; i++)
        moved[i] = resource->numbers[i] + step * direction[i];
    if (dshade_array_write(resource->array, DSHADE_FLOAT64, moved ? moved : resource->numbers, count))
        give_up("'%s': %s", resource->name, dshade_last_message());
    free(moved);
}

static void read_array(dshade_array *array, double *numbers)
{
    MUST(array && !dshade_array_read(array, DSHADE_FLOAT64, numbers, array->shape.count));
}

void run(Check *check, dshade_kernel *kernel, const Resource *loaded, double *values)
{
    FOR_OUTPUTS (output, check)
        if (output != loaded)
            load(output, NULL, 0);
    MUST(!(check->is_drawn ? dshade_draw(kernel)
                           : dshade_dispatch(kernel, check->groups[0], check->groups[1], check->groups[2])));
    FOR_OUTPUTS (output, check)
        read_array(output->array, values + output->first_output);
}

/* At some points only some fields move, since one that is an index or a threshold puts a jump in the way of all. */
static bool moves(const Check *check, const Resource *input, const Field *field)
{
    return field->has_twin &&
           (check->point % 4 < 3 || input->fields.count == 1 ||
            random_of(check->order.seed + 1, check->point, (size_t)(field - input->fields.items)) < 0.4);
}

/* Its numbers have few bits, so that steps along it are exact. */
static double *draw_direction(const Check *check, const Resource *input)
{
    double *direction = must_allocate(input->shape.count, sizeof *direction);
    for (size_t i = 0; i < input->shape.count; i++) {
        const Field *field = field_of(input, i);
        double random = 2 * random_of(~check->order.seed, check->point, i) - 1, grid = field->scalar.bits > 16 ? 64 : 8;
        direction[i] = moves(check, input, field)
                           ? copysign(round(grid * (0.25 + 0.75 * fabs(random))), random) / grid * input->units[i]
                           : 0;
    }
    return direction;
}

static bool differ(double a, double b)
{
    return a != b && !(isnan(a) && isnan(b));
}

bool has_influence(Check *check, Resource *input)
{
    double *direction = draw_direction(check, input), *moved = must_allocate(check->output_count, sizeof *moved);
    load(input, direction, steps[2]);
    run(check, check->reference, input, moved);
    load(input, NULL, 0);
    bool has = false;
    for (size_t i = 0; i < check->output_count; i++)
        has |= isfinite(moved[i]) && moved[i] != check->values[i];
    free(direction);
    free(moved);
    return has;
}

static void take_differences(Trial *trial)
{
    Check *check = trial->check;
    for (size_t k = 0; k < 2 * trial->step_count; k++) {
        load(trial->input, trial->direction, k % 2 ? -steps[k / 2] : steps[k / 2]);
        run(check, check->reference, trial->input, trial->sides + k * trial->count);
    }
    load(trial->input, NULL, 0);
    run(check, check->reference, NULL, trial->centre);
}

static dshade_array *array_of(const Check *check, const double *numbers, size_t count)
{
    dshade_array *array = dshade_array_create(check->device, DSHADE_FLOAT64, 1, &count, numbers);
    MUST(array);
    return array;
}

static void run_forward(Trial *trial)
{
    Check *check = trial->check;
    dshade_tape *tape = dshade_tape_create(check->device, DSHADE_FORWARD, 0);
    dshade_array *direction = array_of(check, trial->direction, trial->input->shape.count);
    load(trial->input, NULL, 0);
    MUST(tape && !dshade_tape_set_tangent(tape, trial->input->array, direction) && !dshade_tape_begin(tape));
    run(check, check->subject, trial->input, trial->values);
    FOR_OUTPUTS (output, check)
        read_array(dshade_array_tangent(output->array), trial->slopes + output->first_output);
    dshade_array_release(direction);
    dshade_tape_release(tape);
}

static void run_backward(Trial *trial)
{
    Check *check = trial->check;
    size_t count = 0;
    dshade_array **outputs = must_allocate(2 * check->resources.count, sizeof *outputs),
                 **seeds = outputs + check->resources.count;
    dshade_tape *tape = dshade_tape_create(check->device, DSHADE_BACKWARD, 0);
    MUST(tape && !dshade_tape_begin(tape) && zero_array(trial->input->array->gradient));
    run(check, check->subject, NULL, trial->values);
    FOR_OUTPUTS (output, check)
        if (output->has_twin && output->array->tracks) {
            outputs[count] = output->array;
            seeds[count++] = array_of(check, trial->weights + output->first_output, output->shape.count);
        }
    MUST(!dshade_tape_end(tape) && !dshade_tape_backward(tape, count, outputs, seeds));
    read_array(dshade_array_gradient(trial->input->array), trial->gradient);
    dshade_tape_release(tape);
    while (count--)
        dshade_array_release(seeds[count]);
    free(outputs);
}

static double precision_of(const Check *check, Scalar scalar)
{
    return ldexp(1, scalar.bits < 16 ? -5 : scalar.bits == 16 || check->has_halves ? -10 : -23);
}

static Samples samples_at(const Trial *trial, const Field *field, size_t at)
{
    Samples samples = {trial->centre[at], .count = trial->step_count};
    double size = fabs(samples.centre);
    for (size_t k = 0; k < samples.count; k++) {
        samples.above[k] = trial->sides[2 * k * trial->count + at];
        samples.below[k] = trial->sides[(2 * k + 1) * trial->count + at];
    }
    /* What it is a sum of may be larger than it is. */
    size = fmax(size, 0.25 * fabs(samples.above[2] - samples.below[2]) / steps[2]);
    samples.quantum = field->scalar.coding >= UNORM ? ldexp(2, -(int)field->scalar.bits)
                                                    : fmax(size * precision_of(trial->check, field->scalar), 1e-30);
    return samples;
}

static double tolerance_of(const Check *check)
{
    return check->has_halves ? 1e-2 : 1e-3;
}

static bool has_excuse(const Trial *trial, const Resource *output, const Samples *samples, double slope,
                       double estimate)
{
    bool is_whole = true; /* then it is a staircase, even if its treads are shorter than every step */
    for (size_t k = 0; k < samples->count; k++)
        is_whole &= samples->above[k] == floor(samples->above[k]) && samples->below[k] == floor(samples->below[k]);
    if (slope == 0)
        return is_whole || output->is_bits || trial->input->is_bits; /* a word may be an integer */
    /* A long sum of halves drops its small terms, and at last stops growing. */
    return trial->check->computes_in_halves &&
           (estimate == 0 || fabs(slope - estimate) < 0.3 * fabs(slope) || fabs(samples->centre) > 64);
}

typedef struct Sum {
    double total, squares, error;
} Sum;

static void add_term(Sum *sum, double term)
{
    sum->total += term;
    sum->squares += term * term;
}

/* With no forward derivative, the differences themselves are what the backward one is held against. */
static void judge_output(Trial *trial, const Resource *output, size_t number, Sum *sum)
{
    const Check *check = trial->check;
    const Field *field = field_of(output, number);
    size_t at = output->first_output + number;
    bool has_forward = !check->forward_refusal, is_racing = trial->is_racing[at];
    trial->weights[at] = 0;
    trial->verdicts[at] = field->has_twin ? SLOPE_LEFT_OUT : SLOPE_ZERO;
    if (!field->has_twin || !isfinite(trial->centre[at]) || (is_racing && !check->has_waves))
        return;
    Samples samples = samples_at(trial, field, at);
    Estimate estimate = estimate_slope(&samples);
    double slope = has_forward ? trial->slopes[at] : estimate.slope,
           value = has_forward ? trial->values[at] : samples.centre;
    if (!(fabs(value - samples.centre) <=
          (check->computes_in_halves ? 0.1 : 0.01) * fabs(samples.centre) + 1e-4 + 4 * samples.quantum)) {
        trial->gaps[OTHER_GAPS + at] = (Gap){value, samples.centre, true};
        return;
    }
    Verdict verdict = has_forward            ? judge_slope(&samples, estimate, slope, tolerance_of(check))
                      : !estimate.is_settled ? SLOPE_LEFT_OUT
                      : slope != 0           ? SLOPE_AGREES
                                             : SLOPE_ZERO;
    if (verdict == SLOPE_DISAGREES && has_excuse(trial, output, &samples, slope, estimate.slope))
        verdict = SLOPE_LEFT_OUT;
    trial->gaps[OTHER_GAPS + trial->count + at] = (Gap){slope, estimate.slope, verdict == SLOPE_DISAGREES};
    trial->disagreeing += verdict == SLOPE_DISAGREES;
    trial->on_treads += verdict == SLOPE_DISAGREES && may_be_on_tread(&samples, estimate, slope);
    if (is_racing || !isfinite(slope) || (!has_forward && !estimate.is_settled))
        return;
    /* No output may drown the others. A weight has few bits, since a twin may be of halves. */
    double random = 2 * random_of(check->order.seed, ~check->point, at) - 1;
    trial->weights[at] =
        ldexp(copysign(round(16 + 48 * fabs(random)), random) / 64, -MAX(ilogb(fmax(fabs(slope), 1)) - 2, 0));
    trial->verdicts[at] = verdict;
    add_term(sum, trial->weights[at] * slope);
    sum->squares += pow(trial->weights[at] * samples.quantum, 2); /* a slope far below the last bit is rounding */
    sum->error += has_forward ? 0 : pow(trial->weights[at] * estimate.error, 2);
}

/* A value that is not finite spoils the gradient even where its weight is 0, and so does one that is stored past the
 * end. */
static bool may_spoil_gradient(const Trial *trial)
{
    FOR_OUTPUTS (output, trial->check) {
        const double *values = trial->centre + output->first_output, *slopes = trial->slopes + output->first_output;
        for (size_t i = 0; i < output->shape.count; i++)
            if (!isfinite(values[i]) || !isfinite(slopes[i]) ||
                (i + output->element_count >= output->shape.count && fabs(values[i] - output->numbers[i]) > 1e-3))
                return true;
    }
    return false;
}

static void judge_sum(Trial *trial, Sum wanted)
{
    Sum got = {0};
    for (size_t i = 0; i < trial->input->shape.count; i++)
        add_term(&got, trial->direction[i] != 0 ? trial->gradient[i] * trial->direction[i] : 0);
    double gap = fabs(got.total - wanted.total), error = sqrt(wanted.error);
    double room = tolerance_of(trial->check) * (sqrt(got.squares) + sqrt(wanted.squares)) + 1e-30;
    trial->is_sum_right = gap <= room + 2 * error;
    trial->gaps[GAP_OF_SUM] = (Gap){got.total, wanted.total, gap > 2 * room + 8 * error};
    trial->gaps[GAP_OF_FINITE] = (Gap){got.total, wanted.total, !isfinite(got.total) && !may_spoil_gradient(trial)};
}

static size_t gap_count(const Trial *trial)
{
    return OTHER_GAPS + 2 * trial->count;
}

static void measure(Trial *trial)
{
    memset(trial->gaps, 0, gap_count(trial) * sizeof *trial->gaps);
    take_differences(trial);
    if (!trial->check->forward_refusal)
        run_forward(trial);
    Sum wanted = {0};
    trial->disagreeing = trial->on_treads = 0;
    FOR_OUTPUTS (output, trial->check)
        for (size_t i = 0; i < output->shape.count; i++)
            judge_output(trial, output, i, &wanted);
    /* Jumps hide some staircases from the large steps, and a few wrong slopes look like one by chance. */
    for (size_t i = 0; i < trial->count && 3 * trial->on_treads >= trial->disagreeing; i++)
        trial->gaps[OTHER_GAPS + trial->count + i].is_open = false;
    run_backward(trial);
    judge_sum(trial, wanted);
}

/* The inputs that it does not reach can still be judged. */
static bool leave_out_spoilt_inputs(Trial *trial)
{
    size_t left = 0;
    if (trial->gaps[GAP_OF_FINITE].is_open || isfinite(trial->gaps[GAP_OF_SUM].got))
        return false;
    for (size_t i = 0; i < trial->input->shape.count; i++)
        left += (trial->direction[i] = isfinite(trial->gradient[i]) ? trial->direction[i] : 0) != 0;
    trial->input->tally.not_finite++;
    return left;
}

static size_t first_open(const Gap *gaps, size_t count)
{
    for (size_t i = OTHER_GAPS; i < count + OTHER_GAPS; i++)
        if (gaps[i % count].is_open)
            return i % count;
    return NONE;
}

/* A negative `round` takes back what the positive one added. */
static void jitter(Check *check, int round)
{
    FOR_EACH (r, check->resources) {
        Resource *resource = &check->resources.items[r];
        for (size_t i = 0; i < resource->shape.count && resource->binding->kind != KIND_CONSTANT; i++) {
            Scalar scalar = field_of(resource, i)->scalar;
            double grains = floor(random_of(r, (uint64_t)abs(round), i) * (scalar.bits > 16 ? 33 : 3)) -
                            (scalar.bits > 16 ? 16 : 1);
            if (!is_integer(scalar))
                resource->numbers[i] +=
                    (round > 0 ? grains : -grains) * ldexp(resource->units[i], scalar.bits > 16 ? -20 : -10);
        }
        load(resource, NULL, 0);
    }
}

static bool is_same_gap(Gap a, Gap b)
{
    double first = a.got - a.wanted, second = b.got - b.wanted;
    return a.is_open && b.is_open && (isfinite(first) ? fabs(first - second) <= 0.25 * fabs(first) : !isfinite(second));
}

/* Leaves open only those of the gaps that last. */
static void confirm(Trial *trial, Gap *gaps)
{
    for (int round = 1; round <= CONFIRMATIONS && first_open(gaps, gap_count(trial)) != NONE; round++) {
        jitter(trial->check, round);
        measure(trial);
        jitter(trial->check, -round);
        for (size_t i = 0; i < gap_count(trial); i++)
            gaps[i].is_open = is_same_gap(gaps[i], trial->gaps[i]);
    }
}

/* Two groups that make the same update of one element give the same result in either order. They show in that the
 * element has changed, but not to its last value, when only some of the groups have run. */
static void find_repeated_updates(Trial *trial)
{
    enum { MOST_PARTS = 4 };
    Check *check = trial->check;
    run(check, check->reference, NULL, trial->centre);
    for (size_t axis = 0; axis < COUNT_OF(check->groups); axis++) {
        size_t all = check->groups[axis];
        for (size_t some = 1; some < all; some += MAX(all / MOST_PARTS, 1)) {
            check->groups[axis] = some;
            run(check, check->reference, NULL, trial->values);
            FOR_OUTPUTS (output, check)
                for (size_t i = 0, at = output->first_output; output->binding->reads && i < output->shape.count;
                     i++, at++)
                    trial->is_racing[at] |=
                        differ(trial->values[at], output->numbers[i]) && differ(trial->values[at], trial->centre[at]);
        }
        check->groups[axis] = all;
    }
}

static void find_races(Trial *trial)
{
    Check *check = trial->check;
    if (!check->mirror || memcmp(check->mirror_groups, check->groups, sizeof check->groups) != 0) {
        dshade_kernel_release(check->mirror);
        check->mirror = create_mirror(check);
        memcpy(check->mirror_groups, check->groups, sizeof check->groups);
    }
    bind_resources(check, check->mirror);
    /* Sums by atomics or across a wave are rounded in another order. */
    double slack = check->updates_outputs || check->has_waves ? 0.02 * tolerance_of(check) : 0;
    for (size_t round = 0; round < 4; round++) { /* two threads may store equal values that have other slopes */
        load(trial->input, trial->direction, round / 2 ? steps[0] : 0);
        run(check, check->reference, trial->input, trial->centre);
        load(trial->input, trial->direction, round / 2 ? steps[0] : 0);
        run(check, round % 2 ? check->reference : check->mirror, trial->input, trial->values);
        for (size_t i = 0; i < trial->count; i++) {
            double a = trial->centre[i], b = trial->values[i];
            trial->is_racing[i] |= differ(a, b) && !(fabs(a - b) <= slack * (fabs(a) + 0.1));
        }
    }
    load(trial->input, NULL, 0);
    if (check->updates_outputs && !has_atomics(check->reference->passes[DSHADE_PLAIN]))
        find_repeated_updates(trial);
}

static const char *label_of_output(const Check *check, size_t at)
{
    FOR_OUTPUTS (output, check)
        if (at - output->first_output < output->shape.count)
            return label_of(output, at - output->first_output);
    return "";
}

static void describe_fault(const Trial *trial, size_t which, Gap gap)
{
    const Check *check = trial->check;
    char **text = &trial->input->fault, *point = spell_point(check);
    const char *output = which < OTHER_GAPS ? NULL : label_of_output(check, (which - OTHER_GAPS) % trial->count);
    if (which == GAP_OF_FINITE)
        MUST(append_text(text, "the backward derivative is not finite, though every output is"));
    else if (which == GAP_OF_SUM)
        MUST(append_text(text, "the backward derivative gives a slope of %.6g, but %s %.6g", gap.got,
                         check->forward_refusal ? "finite differences give" : "the forward one gives", gap.wanted));
    else if (which < OTHER_GAPS + trial->count)
        MUST(append_text(text, "the forward derivative stores %.6g in %s, but the untouched shader stores %.6g",
                         gap.got, output, gap.wanted));
    else
        MUST(append_text(text, "the forward derivative gives %s a slope of %.6g, but finite differences give %.6g",
                         output, gap.got, gap.wanted));
    MUST(append_text(text, "\nthat is at point %zu, with %s", check->point + 1, point));
    MUST(which != GAP_OF_SUM || !check->updates_outputs ||
         append_text(text, "\nso it would be, too, if two threads there update one element with no atomic"));
    free(point);
}

static bool is_enough(size_t agreed, size_t left_out)
{
    return agreed && 4 * agreed >= left_out;
}

/* What an output keeps of its own old contents is no sign that its stores are right. */
static void count_slopes(const Trial *trial)
{
    Tally *own = &trial->input->tally;
    Tally before = *own;
    FOR_OUTPUTS (output, trial->check) {
        Tally found = {0};
        for (size_t i = 0; i < output->shape.count; i++) {
            size_t at = output->first_output + i;
            if (!field_of(output, i)->has_twin ||
                fabs(trial->centre[at] - output->numbers[i]) <= (output->float_bits > 16 ? 1e-7 : 2e-3))
                continue;
            Verdict verdict =
                trial->verdicts[at] == SLOPE_AGREES && !trial->is_sum_right ? SLOPE_LEFT_OUT : trial->verdicts[at];
            found.was_written |= verdict != SLOPE_LEFT_OUT;
            found.agreed += verdict == SLOPE_AGREES;
            if (verdict == SLOPE_LEFT_OUT || verdict == SLOPE_DISAGREES)
                ++*(trial->is_racing[at]           ? &found.racing
                    : !isfinite(trial->centre[at]) ? &found.not_finite
                                                   : &found.left_out);
        }
        for (Tally *tally = own; tally; tally = tally == &output->tally ? NULL : &output->tally) {
            tally->agreed += found.agreed;
            tally->left_out += found.left_out;
            tally->racing += found.racing;
            tally->not_finite += found.not_finite;
        }
        output->tally.was_written |= found.was_written;
        output->tally.points += is_enough(found.agreed, found.left_out) && output != trial->input;
    }
    own->points += is_enough(own->agreed - before.agreed, own->left_out - before.left_out);
}

/* Gives the first gap that is a fault, or NONE. It leaves the trial as it was measured at the point itself. */
static size_t investigate(Trial *trial, Gap *gaps)
{
    size_t count = gap_count(trial);
    measure(trial);
    if (leave_out_spoilt_inputs(trial))
        measure(trial);
    if (first_open(trial->gaps, count) == NONE)
        return NONE;
    find_races(trial);
    measure(trial);
    memcpy(gaps, trial->gaps, count * sizeof *gaps);
    if (trial->check->is_guess || first_open(gaps, count) == NONE)
        return NONE;
    confirm(trial, gaps);
    if (first_open(gaps, count) == NONE)
        measure(trial);
    return first_open(gaps, count);
}

void compare(Check *check, Resource *input)
{
    size_t count = check->output_count;
    double *numbers = must_allocate((4 + 2 * STEPS) * count + input->shape.count, sizeof *numbers);
    Trial trial = {check,
                   input,
                   count,
                   draw_direction(check, input),
                   .gradient = numbers + (4 + 2 * STEPS) * count,
                   .centre = numbers,
                   .values = numbers + count,
                   .slopes = numbers + 2 * count,
                   .weights = numbers + 3 * count,
                   .sides = numbers + 4 * count,
                   .is_racing = must_allocate(count, sizeof(bool)),
                   .verdicts = must_allocate(count, sizeof(Verdict)),
                   .step_count = input->float_bits > 16 ? STEPS : 4};
    trial.gaps = must_allocate(2 * gap_count(&trial), sizeof(Gap));
    Gap *lasting = trial.gaps + gap_count(&trial);
    size_t fault = investigate(&trial, lasting);
    if (fault == NONE)
        count_slopes(&trial);
    else
        describe_fault(&trial, fault, lasting[fault]);
    void *owned[] = {numbers, trial.direction, trial.is_racing, trial.verdicts, trial.gaps};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

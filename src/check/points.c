#include "check/points.h"

#include <math.h>
#include <string.h>

#include "base/diagnostic.h"
#include "ir/evaluate.h"

enum { MOST_SPELT_CELLS = 64 };

/* Points take turns among these. Colours, cosines and roughnesses lie in the first. */
static const Seeding default_seedings[] = {{0, 0.05, 0.95, 2}, {0, -1, 1, 3}, {0, 0.05, 0.95, 7}, {0, -4, 4, 5}};

typedef struct Interval {
    bool given;
    double low, high;
} Interval;

/* With no name, a range is for every float, and a list of numbers for the parameters. */
static bool applies(const Placement *placement, const InputSlot *slot, const Leaf *leaf)
{
    if (leaf->type->kind == TYPE_RESOURCE)
        return false;
    if (!placement->name)
        return placement->is_range ? type_is_float(leaf->type) : slot->param != NULL;
    size_t length = strlen(placement->name);
    return !strncmp(leaf->label, placement->name, length) && strchr(".[", leaf->label[length]);
}

/* Gives the number of inputs that it applies to. */
static size_t place(Points *points, const Placement *placement)
{
    const Row *row = &points->subject->inputs;
    const double *numbers = placement->numbers.items;
    size_t count = 0;
    FOR_EACH (i, row->slots) {
        const InputSlot *slot = &row->slots.items[i];
        for (size_t cell = slot->first; cell < slot->end; cell++) {
            if (!applies(placement, slot, &row->leaves.items[cell]))
                continue;
            double number = numbers[count++ % placement->numbers.count];
            points->intervals[cell] =
                placement->is_range ? (Interval){true, numbers[0], numbers[1]} : (Interval){true, number, number};
        }
    }
    return count;
}

Points plan_points(const Subject *subject, const CheckOptions *options, bool *used)
{
    Module *module = subject->module;
    Points points = {subject, options, NEW_ARRAY(module->arena, Interval, subject->inputs.leaves.count), false, false};
    FOR_EACH (i, options->placements) {
        const Placement *placement = &options->placements.items[i];
        size_t count = place(&points, placement), given = placement->numbers.count;
        used[i] |= count || !placement->name;
        points.pinned |= count && !placement->is_range;
        if (count && !placement->is_range && given != 1 && given != count)
            report_error(module->context, subject->primal->span, "--at gives %zu numbers, but '%s' takes %zu", given,
                         placement->name ? placement->name : subject->primal->name, count);
    }
    FOR_EACH (i, subject->inputs.leaves)
        points.vary |= !points.intervals[i].given || points.intervals[i].low < points.intervals[i].high;
    return points;
}

/* So that a message can give the point exactly, in few digits. */
static double shortened(double number, double width)
{
    double unit = pow(10, 6 - ceil(log10(width)));
    return isfinite(number * unit) ? round(number * unit) / unit : number;
}

static Number draw_number(Seeding seeding, size_t cell, Scalar scalar, Interval interval)
{
    if (!interval.given && !scalar_is_float(scalar))
        return seeded_number(&seeding, cell, scalar);
    if (interval.given) {
        seeding.low = interval.low;
        seeding.high = interval.high + !scalar_is_float(scalar);
    }
    double number = seeded_number(&seeding, cell, SCALAR_DOUBLE).real;
    if (!scalar_is_float(scalar))
        return convert_number(SCALAR_DOUBLE, scalar, (Number){.real = floor(number)});
    return (Number){.real = seeding.low < seeding.high ? shortened(number, seeding.high - seeding.low) : number};
}

void draw_point(const Points *points, size_t number, Number *inputs)
{
    Seeding seeding = default_seedings[number % COUNT_OF(default_seedings)];
    seeding.seed = mix_bits(points->options->seed, number);
    FOR_EACH (i, points->options->placements) {
        const Placement *placement = &points->options->placements.items[i];
        if (placement->is_range && !placement->name) {
            seeding.low = placement->numbers.items[0];
            seeding.high = placement->numbers.items[1];
        }
    }
    interpreter_reseed(points->subject->interpreter, seeding);
    FOR_EACH (i, points->subject->inputs.leaves) {
        const Type *type = points->subject->inputs.leaves.items[i].type;
        inputs[i] = type->kind == TYPE_RESOURCE ? (Number){.integer = (int64_t)mix_bits(0, i)}
                                                : draw_number(seeding, i, type->scalar, points->intervals[i]);
    }
}

const char *spell_point(const Subject *subject, const Number *inputs)
{
    const Row *row = &subject->inputs;
    Text text = {.arena = subject->module->arena};
    FOR_EACH (i, row->slots) {
        const InputSlot *slot = &row->slots.items[i];
        bool opened = false;
        for (size_t cell = slot->first; cell < slot->end && slot->end - slot->first <= MOST_SPELT_CELLS; cell++) {
            const Type *type = row->leaves.items[cell].type;
            if (type->kind == TYPE_RESOURCE)
                continue;
            if (opened)
                text_add(&text, ",");
            else
                text_format(&text, "%s--at %s=", text.length ? " " : "", slot->name);
            opened = true;
            text_format(&text, "%.15g", convert_number(type->scalar, SCALAR_DOUBLE, inputs[cell]).real);
        }
    }
    return text_string(&text);
}

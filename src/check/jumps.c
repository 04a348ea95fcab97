#include "check/jumps.h"

#include <math.h>

/* A jump keeps its size over the last halvings. The change across a kink shrinks, and that across a pole grows. */
enum { JUMP_HALVINGS = 40, LAST_HALVINGS = 12 };

static const double smallest_jump = 1e-6; /* relative to the outputs */

Visit visit_create(const Subject *subject)
{
    Arena *arena = subject->module->arena;
    return (Visit){NEW_ARRAY(arena, Number, subject->inputs.leaves.count),
                   NEW_ARRAY(arena, Number, subject->outputs.leaves.count), 0};
}

Straddle straddle_create(Subject *subject)
{
    return (Straddle){subject, {visit_create(subject), visit_create(subject)}, visit_create(subject)};
}

bool is_usable(const Subject *subject, Run run, const Number *outputs)
{
    return run.ending == ENDED_WELL && !run.undefined && isfinite(change_between(subject, outputs, NULL));
}

double change_between(const Subject *subject, const Number *a, const Number *b)
{
    double largest = 0;
    FOR_EACH (i, subject->outputs.carriers) {
        size_t cell = subject->outputs.carriers.items[i];
        double change = fabs(a[cell].real - (b ? b[cell].real : 0));
        largest = isnan(change) ? INFINITY : fmax(largest, change);
    }
    return largest;
}

static bool run_visit(Subject *subject, Visit *visit, Choices *choices)
{
    Run run = run_primal(subject, visit->inputs, visit->outputs, (Run){.choices = choices});
    visit->path = run.path;
    return is_usable(subject, run, visit->outputs);
}

/* The end on whose side of the middle the jump is not. A smooth change may be the larger, so the paths go first. */
static Visit *spare_end(Straddle *straddle)
{
    Visit *ends = straddle->ends, *middle = &straddle->middle;
    if (ends[0].path != ends[1].path && (middle->path == ends[0].path || middle->path == ends[1].path))
        return &ends[middle->path == ends[1].path];
    return &ends[change_between(straddle->subject, ends[1].outputs, middle->outputs) <
                 change_between(straddle->subject, ends[0].outputs, middle->outputs)];
}

bool close_in_on_jump(Straddle *straddle)
{
    Subject *subject = straddle->subject;
    Visit *ends = straddle->ends, *middle = &straddle->middle;
    if (!run_visit(subject, &ends[0], NULL) || !run_visit(subject, &ends[1], NULL))
        return false;
    double change = change_between(subject, ends[0].outputs, ends[1].outputs), earlier = 0;
    for (int left = JUMP_HALVINGS; left > 0; left--) {
        if (change <= smallest_jump * change_between(subject, ends[0].outputs, NULL))
            return false;
        FOR_EACH (i, subject->inputs.leaves) {
            middle->inputs[i] = ends[0].inputs[i];
            if (type_is_float(subject->inputs.leaves.items[i].type))
                middle->inputs[i].real += (ends[1].inputs[i].real - ends[0].inputs[i].real) / 2;
        }
        if (!run_visit(subject, middle, NULL))
            return false;
        Visit *end = spare_end(straddle), spare = *end;
        *end = *middle;
        *middle = spare;
        earlier = left == LAST_HALVINGS ? change : earlier;
        change = change_between(subject, ends[0].outputs, ends[1].outputs);
    }
    return change < 2 * earlier && earlier < 2 * change;
}

const Inst *parting_choice(Straddle *straddle)
{
    Choices made[2] = {0};
    for (size_t end = 0; end < COUNT_OF(made); end++)
        run_visit(straddle->subject, &straddle->ends[end], &made[end]);
    for (size_t i = 0; i < made[0].count && i < made[1].count; i++)
        if (made[0].items[i].outcome != made[1].items[i].outcome)
            return made[0].items[i].inst;
    return NULL;
}

/* Gets back the versions that a tape let go, by running its steps again from a checkpoint.
 *
 * The checkpoints are a stack. A replay adds as many as the budget has room for, at the binomial distances of Griewank
 * and Walther's "revolve", which run the fewest steps. It works on copies, and never touches the user's arrays. */
#include "tape.h"

static bool has_let_go(const dshade_tape *tape)
{
    return tape->spacing > 1;
}

bool start_reversing(dshade_tape *tape)
{
    tape->checkpoints.count = 0;
    for (size_t i = 0; has_let_go(tape) && i <= tape->steps.count / tape->spacing; i++)
        if (!PUSH(tape->checkpoints, i * tape->spacing))
            return false;
    return tape->is_reversing = true;
}

static bool is_kept(const dshade_tape *tape, const Version *version)
{
    return version->is_pinned || version->is_wanted || version->born < LAST(tape->checkpoints);
}

static void drop_unless_kept(dshade_tape *tape, Version *version)
{
    if (version && !is_kept(tape, version))
        drop_copy(version);
}

/* Until the last is no later than `time`. */
static void pop_checkpoints(dshade_tape *tape, size_t time)
{
    size_t end = LAST(tape->checkpoints);
    while (LAST(tape->checkpoints) > time)
        tape->checkpoints.count--;
    for (size_t step = LAST(tape->checkpoints); step < end; step++)
        FOR_EACH (i, tape->steps.items[step].uses)
            drop_unless_kept(tape, tape->steps.items[step].uses.items[i].after);
}

static bool has_missing_output(const Step *step)
{
    FOR_EACH (i, step->uses)
        if (step->uses.items[i].after && !content_of(step->uses.items[i].after))
            return step->kind != STEP_STRETCH;
    return false;
}

/* What the step writes to: the version before, if that has no other use, or else a clone of it. */
static dshade_array *take_to_write(dshade_tape *tape, Version *before)
{
    dshade_array *own = before->copy;
    size_t bytes = bytes_of(before->track->array);
    if (!own || is_kept(tape, before))
        return clone_within_budget(tape, content_of(before), bytes);
    tape->bytes += bytes - before->bytes;
    before->copy = NULL;
    return own;
}

static bool run_again(dshade_tape *tape, const Step *step)
{
    Operand *operands = start_operands(tape, &step->call);
    if (!operands)
        return false;
    size_t taken = 0;
    for (; taken < step->uses.count; taken++) {
        const Use *use = &step->uses.items[taken];
        bool is_used = use->before && (use->reads || use->writes);
        if (is_used && !(operands[taken / 2].value[taken % 2] =
                             use->after ? take_to_write(tape, use->before) : content_of(use->before)))
            break;
    }
    bool has_run = taken == step->uses.count && launch(&step->call, step->module, operands);
    for (size_t i = 0; i < taken; i++) {
        Version *after = step->uses.items[i].after;
        if (!after)
            continue;
        Version made = {after->track, operands[i / 2].value[i % 2], .bytes = bytes_of(after->track->array)};
        if (has_run && !content_of(after)) {
            after->copy = made.copy;
            after->bytes = made.bytes;
        } else {
            drop_copy(&made);
        }
    }
    return has_run;
}

/* The most steps that so many checkpoints can reverse, if no step runs more than `runs` times. */
static double reach(size_t checkpoints, long runs)
{
    double steps = runs >= 0;
    for (long i = 1; i <= runs; i++)
        steps = steps * (double)(checkpoints + (size_t)i) / (double)i;
    return steps;
}

static size_t distance_to_checkpoint(size_t steps, size_t room)
{
    if (!room)
        return steps;
    long runs = 1;
    while (reach(room + 1, runs) < (double)steps)
        runs++;
    return (size_t)MAX(MAX(reach(room + 1, runs - 2), (double)steps - reach(room, runs)), 1);
}

/* For more checkpoints, beside the state that the replay works on. */
static size_t count_room(const dshade_tape *tape, const Step *target)
{
    size_t state = 1, spare = 0;
    FOR_EACH (i, tape->tracks) {
        const Track *track = tape->tracks.items[i];
        state += track->state_bytes;
        /* An output that is there already is written to a spare copy. */
        if (track->is_written && tape->steps.items + track->last->born <= target)
            spare = MAX(spare, bytes_of(track->array));
    }
    size_t left = tape->budget - MIN(tape->bytes + spare, tape->budget), working = target->kind == STEP_STRETCH ? 2 : 1;
    return left / state - MIN(left / state, working);
}

static bool replay(dshade_tape *tape, size_t end, size_t room)
{
    for (size_t time = LAST(tape->checkpoints); time<end; room -= room> 0) {
        for (size_t next = MIN(time + distance_to_checkpoint(end - time + 1, room), end); time < next; time++) {
            const Step *step = &tape->steps.items[time];
            if (has_missing_output(step) && !run_again(tape, step))
                return false;
            for (size_t i = 0; i < step->uses.count && step->kind != STEP_STRETCH; i++) {
                const Use *use = &step->uses.items[i];
                drop_unless_kept(tape, use->after ? use->before : NULL);
                drop_unless_kept(tape, use->before ? use->before->previous : NULL);
            }
        }
        if (!PUSH(tape->checkpoints, time))
            return false;
    }
    return true;
}

static Version *needed_version(const Step *step, size_t number)
{
    const Use *use = &step->uses.items[number / 2];
    return number % 2 ? (use->needs_after ? use->after : NULL) : use->needs_before ? use->before : NULL;
}

bool restore_for(dshade_tape *tape, size_t index)
{
    const Step *step = &tape->steps.items[index];
    size_t first = NONE, last = 0;
    for (size_t i = 0; has_let_go(tape) && i < 2 * step->uses.count; i++) {
        Version *version = needed_version(step, i);
        if (version)
            version->is_wanted = true;
        if (version && !content_of(version)) {
            first = MIN(first, version->born);
            last = MAX(last, version->born);
        }
    }
    if (first == NONE)
        return true;
    pop_checkpoints(tape, first);
    return replay(tape, last + 1, count_room(tape, step));
}

void finish_step(dshade_tape *tape, size_t index)
{
    const Step *step = &tape->steps.items[index];
    for (size_t i = 0; has_let_go(tape) && i < 2 * step->uses.count; i++) {
        Version *version = needed_version(step, i);
        if (version)
            version->is_wanted = false;
        drop_unless_kept(tape, version);
    }
    if (has_let_go(tape))
        pop_checkpoints(tape, index);
}

/* Only the checkpoint at the start is left, for another backward pass. */
void finish_reversing(dshade_tape *tape)
{
    tape->is_reversing = false;
    if (!has_let_go(tape))
        return;
    tape->spacing = NONE;
    FOR_EACH (i, tape->versions) {
        tape->versions.items[i]->is_wanted = false;
        if (!tape->versions.items[i]->is_pinned)
            drop_copy(tape->versions.items[i]);
    }
}

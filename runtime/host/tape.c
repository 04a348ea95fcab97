/* Makes tapes, and starts and stops them. */
#include "tape.h"

dshade_tape *dshade_tape_create(dshade_device *device, dshade_pass pass, size_t budget)
{
    bool is_pass = (pass >= DSHADE_FORWARD && pass <= DSHADE_SECOND) ||
                   fail(DSHADE_RUN_WRONG_CALL, "a tape is for a forward, a backward or a second derivative");
    dshade_tape *tape = is_pass && IS_GIVEN(device) ? allocate(1, sizeof *tape) : NULL;
    if (!tape)
        return NULL;
    *tape = (dshade_tape){device, pass, .budget = pass == DSHADE_FORWARD ? 0 : budget, .spacing = 1};
    device->references++;
    return tape;
}

void free_step(Step *step)
{
    FOR_EACH (i, step->call.arguments)
        dshade_array_release(step->call.arguments.items[i].array);
    dshade_kernel_release(step->call.kernel);
    free(step->call.arguments.items);
    free(step->uses.items);
}

static void free_track(Track *track)
{
    Track **link = &track->array->tracks;
    while (*link != track)
        link = &(*link)->next;
    *link = track->next;
    dshade_array_release(track->array);
    free(track->lost_tangent);
    free(track);
}

void dshade_tape_release(dshade_tape *tape)
{
    if (!tape)
        return;
    if (tape->device->tape == tape)
        tape->device->tape = NULL;
    FOR_EACH (i, tape->versions) {
        drop_copy(tape->versions.items[i]);
        free(tape->versions.items[i]);
    }
    FOR_EACH (i, tape->tracks)
        free_track(tape->tracks.items[i]);
    FOR_EACH (i, tape->steps)
        free_step(&tape->steps.items[i]);
    void *owned[] = {tape->steps.items,   tape->versions.items,    tape->tracks.items,    tape->operands.items,
                     tape->stretch.items, tape->checkpoints.items, tape->cause_of_failure};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    dshade_device_release(tape->device);
    free(tape);
}

bool is_sound(const dshade_tape *tape)
{
    return !tape->failure ||
           fail(tape->failure, "%s", tape->cause_of_failure ? tape->cause_of_failure : "out of memory");
}

bool spoil(dshade_tape *tape)
{
    if (!tape->failure) {
        tape->failure = dshade_last_status();
        tape->cause_of_failure = copy_text(dshade_last_message(), strlen(dshade_last_message()));
    }
    return false;
}

Operand *start_operands(dshade_tape *tape, const Call *call)
{
    if (!RESERVE(tape->operands, call->arguments.count + 1))
        return NULL;
    FOR_EACH (i, call->arguments)
        tape->operands.items[i] = (Operand){.value = {call->arguments.items[i].array}};
    return tape->operands.items;
}

static dshade_run_status allowed_if(bool is_allowed, const char *complaint)
{
    return status_of(is_allowed || fail(DSHADE_RUN_WRONG_CALL, "%s", complaint));
}

dshade_run_status dshade_tape_begin(dshade_tape *tape)
{
    if (!IS_GIVEN(tape) || allowed_if(!tape->device->tape, "a tape is recording on this device already") ||
        allowed_if(!tape->is_reversing, "a tape cannot record during its own backward pass"))
        return dshade_last_status();
    tape->device->tape = tape;
    return DSHADE_RUN_DONE;
}

dshade_run_status dshade_tape_end(dshade_tape *tape)
{
    if (!IS_GIVEN(tape) || allowed_if(tape->device->tape == tape, "the tape is not recording"))
        return dshade_last_status();
    tape->device->tape = NULL;
    return DSHADE_RUN_DONE;
}

dshade_run_status dshade_tape_pause(dshade_tape *tape)
{
    return status_of(IS_GIVEN(tape) && ++tape->pauses);
}

dshade_run_status dshade_tape_resume(dshade_tape *tape)
{
    return status_of(IS_GIVEN(tape) && !allowed_if(tape->pauses, "the tape is not paused") && tape->pauses--);
}

dshade_run_status dshade_tape_begin_stretch(dshade_tape *tape)
{
    if (!IS_GIVEN(tape) || allowed_if(!tape->is_in_stretch && !tape->is_reversing, "stretches cannot nest") ||
        allowed_if(tape->pass != DSHADE_SECOND, "a stretch has no second derivative"))
        return dshade_last_status();
    tape->is_in_stretch = true;
    return DSHADE_RUN_DONE;
}

dshade_run_status dshade_tape_end_stretch(dshade_tape *tape, dshade_backward *backward, void *data)
{
    if (!IS_GIVEN(tape) || !IS_GIVEN(backward) || allowed_if(tape->is_in_stretch, "no stretch has begun"))
        return dshade_last_status();
    FOR_EACH (i, tape->stretch) {
        Use *use = &tape->stretch.items[i];
        if (use->after)
            use->after->is_needed = true;
        /* The host may have written it since, which let it go. */
        use->needs_after = use->after && (tape->budget || content_of(use->after));
    }
    if (tape->pass == DSHADE_BACKWARD &&
        !PUSH(tape->steps, (Step){STEP_STRETCH, .uses = tape->stretch, backward, data}))
        return dshade_last_status();
    tape->stretch = (Uses){0};
    tape->is_in_stretch = false;
    return DSHADE_RUN_DONE;
}

size_t dshade_tape_peak_bytes(const dshade_tape *tape)
{
    return tape ? tape->peak_bytes : 0;
}

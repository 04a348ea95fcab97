/* Keeps the versions of arrays that a tape will need, within its budget. */
#include "tape.h"

Track *track_of(const dshade_tape *tape, const dshade_array *array)
{
    Track *track = array ? array->tracks : NULL;
    while (track && track->tape != tape)
        track = track->next;
    return track;
}

static Track *add_track(dshade_tape *tape, dshade_array *array)
{
    Track *track = RESERVE(tape->tracks, tape->tracks.count + 1) ? allocate(1, sizeof *track) : NULL;
    if (!track || !PUSH(tape->tracks, track))
        return NULL;
    *track = (Track){tape, dshade_array_retain(array), .next = array->tracks};
    return array->tracks = track;
}

/* A forward tape keeps no history, so one version serves each array. */
Version *add_written_version(Track *track)
{
    dshade_tape *tape = track->tape;
    if (tape->pass == DSHADE_FORWARD && track->last)
        return track->current = track->last;
    Version *version = RESERVE(tape->versions, tape->versions.count + 1) ? allocate(1, sizeof *version) : NULL;
    if (!version || !PUSH(tape->versions, version))
        return NULL;
    *version = (Version){track, .born = tape->steps.count, .died = NONE};
    return track->current = track->last = version;
}

Version *current_version(dshade_tape *tape, dshade_array *array)
{
    Track *track = track_of(tape, array);
    if (track && track->current)
        return track->current;
    if ((!track && !(track = add_track(tape, array))) || (tape->pass != DSHADE_BACKWARD && !zero_array(array->tangent)))
        return NULL;
    free(track->lost_tangent);
    track->lost_tangent = NULL;
    Version *previous = track->last, *version = add_written_version(track);
    if (version) {
        version->is_pinned = true;
        version->is_zero = is_zero(array);
        version->previous = previous;
    }
    return version;
}

dshade_array *clone_within_budget(dshade_tape *tape, dshade_array *array, size_t bytes)
{
    if (tape->budget && tape->bytes + bytes > tape->budget) {
        note_failure(DSHADE_RUN_NO_MEMORY, "the tape's budget of %zu bytes is too small: it needs at least %zu",
                     tape->budget, tape->bytes + bytes);
        return NULL;
    }
    dshade_array *clone = clone_array(array);
    tape->bytes += clone ? bytes : 0;
    tape->peak_bytes = MAX(tape->peak_bytes, tape->bytes);
    return clone;
}

void drop_copy(Version *version)
{
    if (!version->copy)
        return;
    version->track->tape->bytes -= version->bytes;
    dshade_array_release(version->copy);
    version->copy = NULL;
}

static bool is_worth_keeping(const dshade_tape *tape, const Version *version)
{
    if (!tape->budget)
        return version->is_needed;
    return version->is_pinned || tape->is_reversing || version->died / tape->spacing * tape->spacing > version->born;
}

/* Checkpoints get half of what pinned versions leave. The rest is for those that a replay adds between two of them. */
static void thin_checkpoints(dshade_tape *tape, const Version *next, size_t bytes)
{
    size_t pinned = tape->pinned_bytes + (next->is_pinned ? bytes : 0);
    while (tape->budget && !tape->is_reversing && tape->spacing <= tape->steps.count && is_worth_keeping(tape, next) &&
           tape->bytes + bytes > pinned + (tape->budget - MIN(pinned, tape->budget)) / 2) {
        tape->spacing *= 2;
        FOR_EACH (i, tape->versions)
            if (!is_worth_keeping(tape, tape->versions.items[i]))
                drop_copy(tape->versions.items[i]);
    }
}

static bool retire_version(Track *track)
{
    dshade_tape *tape = track->tape;
    Version *version = track->current;
    track->current = NULL;
    version->died = tape->steps.count;
    version->bytes = version->is_zero ? 0 : bytes_of(track->array);
    if (!version->is_pinned)
        track->state_bytes = MAX(track->state_bytes, bytes_of(track->array));
    thin_checkpoints(tape, version, version->bytes);
    if (tape->failure || !is_worth_keeping(tape, version))
        return true;
    tape->pinned_bytes += version->is_pinned ? version->bytes : 0;
    dshade_array zeros = {.device = tape->device, track->array->shape, track->array->layout};
    version->copy = clone_within_budget(tape, version->is_zero ? &zeros : track->array, version->bytes);
    return version->copy || spoil(tape);
}

/* A tape that has ended does not stand in the way of a write. It tells of its failure when it is next used. */
bool prepare_for_write(dshade_array *array, bool once)
{
    for (Track *track = array->tracks; track; track = track->next) {
        bool is_recording = track->tape == array->device->tape;
        if (track->current && once && is_recording) {
            track->current->is_pinned = true;
            track->current->is_zero = false;
        } else if (track->current && !retire_version(track) && is_recording) {
            return false;
        }
    }
    return true;
}

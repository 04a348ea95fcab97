/* A tape is a list of steps, and of the versions of arrays that those read and wrote.
 *
 * A version is in its array until something overwrites that. Then the tape copies it, or lets it go. With no budget it
 * copies the versions that backward kernels read. Under a budget it copies those that are current at a checkpoint, and
 * gets the others back by running the steps from there again. Time t is the moment before step t. */
#ifndef DSHADE_HOST_TAPE_H
#define DSHADE_HOST_TAPE_H

#include "kernel.h"

typedef struct Version {
    Track *track;
    dshade_array *copy;
    size_t bytes;             /* of the copy */
    size_t born, died;        /* the step that wrote or first used it, and the time when it was overwritten */
    struct Version *previous; /* where it came from outside the tape, the one that it took the place of */
    bool is_pinned;           /* no replay can make it */
    bool is_zero;             /* so its copy takes no memory */
    bool is_needed;           /* by some backward pass */
    bool is_wanted;           /* by the one that is about to run */
} Version;

/* An array on a tape. */
struct Track {
    dshade_tape *tape;
    dshade_array *array;
    Version *current, *last; /* the first is NULL after a write from outside the tape */
    size_t state_bytes;      /* of the largest version that a replay may make */
    char *lost_tangent;      /* the compiler's refusal, where a kernel with no derivative wrote it */
    bool is_written;         /* by a step */
    Track *next;             /* of the array's */
};

/* What a step does with an argument, or with its tangent. */
typedef struct Use {
    Version *before, *after; /* no `before` if it is not an array that the step uses, and no `after` if it only reads */
    bool reads, writes;
    bool needs_before, needs_after; /* for the backward pass */
    bool has_twin;
} Use;

typedef VEC(Use) Uses;

typedef enum StepKind { STEP_DIFFERENTIATED, STEP_CONSTANT, STEP_IN_STRETCH, STEP_STRETCH } StepKind;

typedef struct Step {
    StepKind kind;
    Call call;
    Module *module; /* that ran */
    Uses uses;      /* two for each argument; or for a stretch, one for each array */
    dshade_backward *backward;
    void *data;
} Step;

struct dshade_tape {
    dshade_device *device;
    dshade_pass pass;
    VEC(Step) steps;
    VEC(Version *) versions; /* in the order of their births */
    VEC(Track *) tracks;
    VEC(Operand) operands;

    size_t pauses;
    bool is_in_stretch, is_reversing;
    Uses stretch;              /* that is being recorded */
    const Step *called_back;   /* the stretch whose callback is running */
    dshade_run_status failure; /* that left it without something that it needs */
    char *cause_of_failure;

    size_t budget, bytes, pinned_bytes, peak_bytes;
    size_t spacing;          /* while it records, the checkpoints are at the multiples of this */
    VEC(size_t) checkpoints; /* while it reverses */
};

/* NULL where it would take a replay. */
static inline dshade_array *content_of(const Version *version)
{
    return version->track->current == version ? version->track->array : version->copy;
}

/* tape.c */
bool is_sound(const dshade_tape *tape);
/* Makes the last failure that of every later use. Always false. */
bool spoil(dshade_tape *tape);
void free_step(Step *step);
/* With room for each of the step's arguments, and just those arguments in them. */
Operand *start_operands(dshade_tape *tape, const Call *call);

/* versions.c */
Track *track_of(const dshade_tape *tape, const dshade_array *array);
/* Puts the array on the tape, if it is not. Where it is new to the tape, its tangent starts as 0. */
Version *current_version(dshade_tape *tape, dshade_array *array);
/* For the step that is being recorded, which has written the array. */
Version *add_written_version(Track *track);
/* Counts a clone against the budget. */
dshade_array *clone_within_budget(dshade_tape *tape, dshade_array *array, size_t bytes);
void drop_copy(Version *version);

/* replay.c */
bool start_reversing(dshade_tape *tape);
/* Makes sure that the versions which the step's backward pass reads are there, until finish_step. */
bool restore_for(dshade_tape *tape, size_t step);
void finish_step(dshade_tape *tape, size_t index);
void finish_reversing(dshade_tape *tape);

#endif

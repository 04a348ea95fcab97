/* Seeds derivatives, and runs a tape's steps from last to first. */
#include "tape.h"

static dshade_array *create_ones(dshade_array *like)
{
    dshade_array *ones =
        create_zeros(like->device, &like->shape, layout_of_type(&like->device->layouts, DSHADE_FLOAT32));
    if (ones && !bring_to_host(ones)) {
        dshade_array_release(ones);
        return NULL;
    }
    for (size_t i = 0; ones && i < like->shape.count; i++)
        memcpy(ones->bytes + i * sizeof(float), &(float){1}, sizeof(float));
    return ones;
}

/* A seed may be one of the derivatives that are about to be zeroed. */
static dshade_array *copy_seed(const dshade_tape *tape, dshade_array *array, dshade_array *seed)
{
    if (array->device != tape->device || (seed && seed->device != tape->device))
        note_failure(DSHADE_RUN_WRONG_CALL, "the array is of another device than the tape");
    else if (seed && seed->shape.count != array->shape.count)
        note_failure(DSHADE_RUN_WRONG_SHAPE, "an array of shape %s cannot have a derivative of shape %s",
                     spell_shape(array).text, spell_shape(seed).text);
    else
        return seed ? clone_array(seed) : create_ones(array);
    return NULL;
}

/* It takes the seed's numbers. */
static bool plant(dshade_array *derivative, dshade_array *seed)
{
    if (!derivative || !zero_array(derivative))
        return false;
    derivative->layout = seed->layout;
    derivative->format = seed->format;
    derivative->bytes = seed->bytes;
    derivative->storage = seed->storage;
    derivative->is_typed = false;
    seed->bytes = NULL;
    seed->storage = NULL;
    return true;
}

dshade_run_status dshade_tape_set_tangent(dshade_tape *tape, dshade_array *input, dshade_array *tangent)
{
    if (!IS_GIVEN(tape) || !IS_GIVEN(input) ||
        (tape->pass == DSHADE_BACKWARD && !fail(DSHADE_RUN_WRONG_CALL, "a backward tape has no tangents")))
        return dshade_last_status();
    dshade_array *seed = copy_seed(tape, input, tangent);
    bool is_set = seed && current_version(tape, input) && plant(dshade_array_tangent(input), seed);
    dshade_array_release(seed);
    return status_of(is_set);
}

/* With DSHADE_SECOND the gradients are those of the outputs' tangents. */
static dshade_array *seeded_by(const dshade_tape *tape, dshade_array *output)
{
    return tape->pass == DSHADE_SECOND ? dshade_array_tangent(output) : output;
}

static bool check_output(const dshade_tape *tape, dshade_array *const *outputs, size_t index)
{
    if (!IS_GIVEN(outputs) || !IS_GIVEN(outputs[index]))
        return false;
    for (size_t i = 0; i < index; i++)
        if (outputs[i] == outputs[index])
            return fail(DSHADE_RUN_WRONG_CALL, "outputs %zu and %zu are one array; add their seeds", i, index);
    return track_of(tape, outputs[index]) ||
           fail(DSHADE_RUN_WRONG_CALL, "output %zu is not on the tape: no dispatch on it used that array", index);
}

static bool seed_gradients(dshade_tape *tape, size_t count, dshade_array *const *outputs, dshade_array *const *seeds)
{
    dshade_array **copies = allocate(count, sizeof *copies);
    bool is_seeded = copies;
    for (size_t i = 0; is_seeded && i < count; i++)
        is_seeded =
            check_output(tape, outputs, i) && (copies[i] = copy_seed(tape, outputs[i], seeds ? seeds[i] : NULL));
    for (size_t i = 0; is_seeded && i < tape->tracks.count; i++)
        is_seeded = zero_array(tape->tracks.items[i]->array->gradient);
    for (size_t i = 0; copies && i < count; i++) {
        is_seeded = is_seeded && seeded_by(tape, outputs[i]) &&
                    plant(dshade_array_gradient(seeded_by(tape, outputs[i])), copies[i]);
        dshade_array_release(copies[i]);
    }
    free(copies);
    return is_seeded;
}

static dshade_array *array_of(const Use *use)
{
    return use->before->track->array;
}

static bool has_gradient(const Step *step)
{
    FOR_EACH (i, step->uses)
        if (step->uses.items[i].after && !is_zero(array_of(&step->uses.items[i])->gradient))
            return true;
    return false;
}

static bool run_backward_kernel(dshade_tape *tape, const Step *step)
{
    Module *backward = pass_of(step->call.kernel, tape->pass);
    Operand *operands = backward ? start_operands(tape, &step->call) : NULL;
    if (!operands)
        return false;
    FOR_EACH (i, step->uses) {
        const Use *use = &step->uses.items[i];
        Operand *operand = &operands[i / 2];
        if (!use->before)
            continue;
        operand->saved[i % 2] = use->needs_before ? content_of(use->before) : NULL;
        operand->value[i % 2] = use->needs_after                    ? content_of(use->after)
                                : use->needs_before && !use->writes ? content_of(use->before)
                                                                    : array_of(use);
        if (use->has_twin && !(operand->gradient[i % 2] = dshade_array_gradient(array_of(use))))
            return false;
    }
    return launch(&step->call, backward, operands);
}

static bool call_back(dshade_tape *tape, const Step *step)
{
    tape->called_back = step;
    int result = step->backward(step->data);
    tape->called_back = NULL;
    return (!result || fail(DSHADE_RUN_CALLBACK_FAILED, "the backward pass of a stretch gave %d", result)) &&
           (!tape->device->tape ||
            fail(DSHADE_RUN_WRONG_CALL, "the backward pass of a stretch left a tape recording")) &&
           is_sound(tape);
}

static bool reverse_step(dshade_tape *tape, size_t index)
{
    const Step *step = &tape->steps.items[index];
    bool is_stretch = step->kind == STEP_STRETCH;
    if ((is_stretch || step->kind == STEP_DIFFERENTIATED) && has_gradient(step) &&
        !(restore_for(tape, index) && (is_stretch ? call_back(tape, step) : run_backward_kernel(tape, step))))
        return false;
    finish_step(tape, index);
    for (size_t i = 0; i < step->uses.count && step->kind != STEP_IN_STRETCH; i++) {
        const Use *use = &step->uses.items[i];
        if (use->after && (is_stretch ? !use->reads : !use->has_twin) && !zero_array(array_of(use)->gradient))
            return false;
    }
    return true;
}

/* No gradient goes back through a write from outside the tape. */
static bool reverse(dshade_tape *tape)
{
    size_t versions = tape->versions.count;
    for (size_t step = tape->steps.count; step--;) {
        if (!reverse_step(tape, step))
            return false;
        for (; versions && tape->versions.items[versions - 1]->born >= step; versions--) {
            const Version *version = tape->versions.items[versions - 1];
            if (version->previous && version->born == step && !zero_array(version->track->array->gradient))
                return false;
        }
    }
    return true;
}

static bool can_reverse(const dshade_tape *tape)
{
    const char *obstacle = tape->pass == DSHADE_FORWARD ? "a forward tape has no backward pass"
                           : tape->device->tape         ? "a tape is still recording; end it first"
                           : tape->is_in_stretch        ? "a stretch has not ended"
                           : tape->is_reversing         ? "the tape is in its backward pass already"
                                                        : NULL;
    return obstacle ? fail(DSHADE_RUN_WRONG_CALL, "%s", obstacle) : is_sound(tape);
}

dshade_run_status dshade_tape_backward(dshade_tape *tape, size_t count, dshade_array *const *outputs,
                                       dshade_array *const *seeds)
{
    if (!IS_GIVEN(tape) || !can_reverse(tape) || !seed_gradients(tape, count, outputs, seeds) || !is_sound(tape) ||
        !start_reversing(tape))
        return dshade_last_status();
    bool is_done = reverse(tape);
    finish_reversing(tape);
    return status_of(is_done);
}

static dshade_array *copy_version(dshade_tape *tape, dshade_array *array, bool is_after)
{
    const Step *step = tape->called_back;
    for (size_t i = 0; step && i < step->uses.count; i++) {
        const Use *use = &step->uses.items[i];
        if (array_of(use) != array)
            continue;
        if (is_after && use->after ? use->needs_after : use->needs_before)
            return clone_array(content_of(is_after && use->after ? use->after : use->before));
    }
    note_failure(DSHADE_RUN_WRONG_CALL, "%s",
                 !step      ? "only the backward pass of a stretch can ask for its arrays"
                 : is_after ? "the stretch did not leave that array"
                            : "the stretch did not start by reading that array");
    return NULL;
}

dshade_array *dshade_tape_copy_before(dshade_tape *tape, dshade_array *array)
{
    return IS_GIVEN(tape) ? copy_version(tape, array, false) : NULL;
}

dshade_array *dshade_tape_copy_after(dshade_tape *tape, dshade_array *array)
{
    return IS_GIVEN(tape) ? copy_version(tape, array, true) : NULL;
}

/* Runs a dispatch that is on a tape, and notes what its derivative will need. */
#include "tape.h"

static Use *use_of(const Step *step, size_t argument, bool is_tangent)
{
    return &step->uses.items[2 * argument + is_tangent];
}

static bool is_tracked(const Argument *argument)
{
    return argument->array && !argument->array->is_value;
}

static void note_uses(Step *step)
{
    FOR_EACH (i, step->module->bindings) {
        const Binding *binding = &step->module->bindings.items[i];
        if (binding->is_active)
            FOR_ARGUMENTS (a, &step->call, binding->parameter) {
                Use *use = use_of(step, a, binding->is_tangent);
                use->reads |= binding->reads;
                use->writes |= binding->writes;
            }
    }
}

/* An image that is only written may be asked its size, which any version has. */
static void note_needs(Step *step, const Module *backward)
{
    FOR_EACH (i, backward->bindings) {
        const Binding *binding = &backward->bindings.items[i];
        if (binding->is_active && !binding->is_loop_tape)
            FOR_ARGUMENTS (a, &step->call, binding->parameter) {
                Use *use = use_of(step, a, binding->is_tangent);
                if (binding->is_gradient)
                    use->has_twin = true;
                else if (binding->is_saved || (binding->reads && !binding->writes && !use->writes))
                    use->needs_before = true;
                else if (binding->reads && use->writes && (binding->must_stay || !has_texels(binding)))
                    use->needs_after = true;
            }
    }
}

static bool refuse_alias(const Step *step, size_t a, size_t b)
{
    const dshade_kernel *kernel = step->call.kernel;
    const Argument *arguments = step->call.arguments.items;
    return fail(DSHADE_RUN_WRONG_CALL, "on a tape, the array that '%s' of %s writes cannot be bound to '%s' too",
                kernel->parameters.items[arguments[a].parameter].name, kernel->label,
                kernel->parameters.items[arguments[b].parameter].name);
}

static bool check_aliases(const Step *step)
{
    const Arguments *all = &step->call.arguments;
    FOR_EACH (a, *all)
        for (size_t b = 0; b < all->count && use_of(step, a, false)->writes && all->items[a].array; b++)
            if (a != b && all->items[a].array == all->items[b].array &&
                (use_of(step, b, false)->reads || use_of(step, b, false)->writes))
                return refuse_alias(step, a, b);
    return true;
}

static bool find_versions(dshade_tape *tape, Step *step, Operand *operands)
{
    FOR_EACH (i, step->uses) {
        Use *use = &step->uses.items[i];
        const Argument *argument = &step->call.arguments.items[i / 2];
        if (!is_tracked(argument) || !(use->reads || use->writes || use->needs_before || use->has_twin))
            continue;
        if (i % 2 && !current_version(tape, argument->array))
            return false;
        const char *lost = i % 2 ? track_of(tape, argument->array)->lost_tangent : NULL;
        if (lost)
            return fail(DSHADE_RUN_WRONG_SHADER, "%s", lost);
        dshade_array *array = operands[i / 2].value[i % 2] =
            i % 2 ? dshade_array_tangent(argument->array) : argument->array;
        if (!array || !(use->before = current_version(tape, array)))
            return false;
        use->before->is_needed |= use->needs_before;
    }
    return true;
}

static bool has_tangents(dshade_tape *tape, const Call *call)
{
    FOR_EACH (i, call->arguments) {
        const Track *track = track_of(tape, call->arguments.items[i].array);
        if (track && track->current && (track->lost_tangent || !is_zero(track->array->tangent)))
            return true;
    }
    return false;
}

static bool writes_floats(const Module *plain)
{
    FOR_EACH (i, plain->bindings) {
        const Binding *binding = &plain->bindings.items[i];
        const Layout *layout = binding->holding.layout;
        if (binding->writes && (layout ? !is_integer(layout->scalar) : binding->texels.coding == FLOAT))
            return true;
    }
    return false;
}

/* A kernel that writes only integers needs no forward derivative, unless a later one takes them for floats' bits. */
static Module *choose_module(dshade_tape *tape, const Call *call, bool *loses_tangents)
{
    Module *plain = call->kernel->passes[DSHADE_PLAIN];
    if (tape->pass == DSHADE_BACKWARD || tape->pauses || (tape->pass == DSHADE_FORWARD && !has_tangents(tape, call)))
        return plain;
    Module *forward = pass_of(call->kernel, DSHADE_FORWARD);
    *loses_tangents = !forward;
    return forward || !call->kernel->refusals[DSHADE_FORWARD] || writes_floats(plain) ? forward : plain;
}

static bool settle_tangent(Step *step, size_t argument, bool is_lost)
{
    Track *track = use_of(step, argument, false)->before->track;
    free(track->lost_tangent);
    track->lost_tangent = NULL;
    return use_of(step, argument, true)->writes ||
           (zero_array(track->array->tangent) &&
            (!is_lost || append_text(&track->lost_tangent, "%s", step->call.kernel->refusals[DSHADE_FORWARD])));
}

static bool add_versions(dshade_tape *tape, Step *step, bool loses_tangents)
{
    FOR_EACH (i, step->uses) {
        Use *use = &step->uses.items[i];
        if (!use->before || !use->writes)
            continue;
        Track *track = use->before->track;
        if (!(use->after = track->current ? track->current : add_written_version(track)))
            return false;
        track->is_written = true;
        use->after->is_needed |= use->needs_after;
        if (tape->pass != DSHADE_BACKWARD && i % 2 == 0 && !settle_tangent(step, i / 2, loses_tangents))
            return false;
    }
    return true;
}

static Use *use_in_stretch(dshade_tape *tape, const Use *use)
{
    FOR_EACH (i, tape->stretch)
        if (tape->stretch.items[i].before->track == use->before->track)
            return &tape->stretch.items[i];
    use->before->is_needed |= use->reads;
    return PUSH(tape->stretch, (Use){use->before, .reads = use->reads, .needs_before = use->reads})
               ? &LAST(tape->stretch)
               : NULL;
}

static bool add_to_stretch(dshade_tape *tape, const Step *step)
{
    for (size_t i = 0; step->kind == STEP_IN_STRETCH && i < step->uses.count; i++) {
        const Use *use = &step->uses.items[i];
        Use *whole = use->before ? use_in_stretch(tape, use) : NULL;
        if (use->before && !whole)
            return false;
        if (use->after)
            whole->after = use->after;
    }
    return true;
}

static bool start_step(dshade_tape *tape, const Call *call, Step *step)
{
    size_t count = call->arguments.count;
    Argument *arguments = allocate(count, sizeof *arguments);
    step->uses = (Uses){allocate(2 * count, sizeof(Use)), 2 * count, 2 * count};
    step->call = *call;
    step->call.arguments = (Arguments){arguments, arguments ? count : 0, count};
    call->kernel->references++;
    FOR_EACH (i, step->call.arguments) {
        arguments[i] = call->arguments.items[i];
        dshade_array_retain(arguments[i].array);
    }
    if (!arguments || !step->uses.items || !RESERVE(tape->steps, tape->steps.count + 1))
        return false;
    /* A refusal matters only if a gradient comes back to this step. */
    bool reverses = step->kind == STEP_DIFFERENTIATED && tape->pass != DSHADE_FORWARD;
    const Module *backward = reverses ? pass_of(call->kernel, tape->pass) : NULL;
    if (reverses && !backward && !call->kernel->refusals[tape->pass] && call->kernel->path)
        return false;
    note_uses(step);
    if (backward)
        note_needs(step, backward);
    return step->kind != STEP_DIFFERENTIATED || check_aliases(step);
}

bool record(dshade_tape *tape, const Call *call)
{
    bool loses_tangents = false, is_in_stretch = tape->is_in_stretch && tape->pass == DSHADE_BACKWARD;
    Step step = {.kind = is_in_stretch ? STEP_IN_STRETCH : tape->pauses ? STEP_CONSTANT : STEP_DIFFERENTIATED};
    if (!is_sound(tape) || !(step.module = choose_module(tape, call, &loses_tangents)))
        return false;
    Operand *operands = start_step(tape, call, &step) ? start_operands(tape, call) : NULL;
    bool is_ready = operands && find_versions(tape, &step, operands) && add_to_stretch(tape, &step);
    bool has_run = is_ready && launch(call, step.module, operands);
    for (size_t i = 0; is_ready && !has_run && i < step.uses.count; i++)
        if (step.uses.items[i].before && !step.uses.items[i].before->track->current)
            spoil(tape); /* it failed halfway, and not at a check of its arguments */
    bool is_noted =
        has_run && ((add_versions(tape, &step, loses_tangents) && add_to_stretch(tape, &step)) || spoil(tape));
    if (is_noted && tape->pass != DSHADE_FORWARD)
        return PUSH(tape->steps, step);
    free_step(&step);
    return is_noted;
}

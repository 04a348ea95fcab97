/* One dispatch or draw.
 *
 * First each array is fitted to its binding, which may wait for the device. Then the commands are recorded, all in one
 * batch, since they use memory and descriptors that belong to it. */
#include "kernel.h"

static bool blame(const Call *call, const Bound *bound)
{
    const Binding *binding = bound->binding;
    return fail(dshade_last_status(), "%s'%s' of %s: %s", is_twin(binding) ? "the derivative of " : "",
                is_twin(binding) ? call->kernel->parameters.items[binding->parameter].name : binding->name,
                call->kernel->label, dshade_last_message());
}

static dshade_array *array_for(const Binding *binding, const Argument *argument, const Operand *operand)
{
    if (binding->scratch)
        return binding->scratch;
    if (!operand)
        return argument->array;
    return (binding->is_gradient ? operand->gradient
            : binding->is_saved  ? operand->saved
                                 : operand->value)[binding->is_tangent];
}

/* It takes the derivative of something that has none. */
static dshade_array *create_spare(dshade_device *device, const Binding *binding, const Argument *argument)
{
    Shape shape =
        flat_shape(MAX(binding->holding.fixed_count + binding->holding.element_count, 4 * !binding->holding.layout));
    dshade_array *spare = create_zeros(device, argument->array ? &argument->array->shape : &shape,
                                       layout_of_type(&device->layouts, DSHADE_FLOAT32));
    if (spare)
        spare->is_derivative = true;
    return spare;
}

static bool is_optional(const Binding *binding)
{
    return binding->kind == KIND_CONSTANT || binding->kind == KIND_INDICES || binding->kind == KIND_DEPTH ||
           (!binding->reads && !binding->writes);
}

static bool add_bound(const Call *call, Module *module, const Binding *binding, const Argument *argument,
                      const Operand *operand)
{
    if (!PUSH(module->bounds, (Bound){binding, argument, .array = array_for(binding, argument, operand)}))
        return false;
    Bound *bound = &LAST(module->bounds);
    if (bound->array || binding->kind == KIND_SAMPLER)
        return true;
    if (is_twin(binding))
        return (bound->array = bound->temporary = create_spare(module->device, binding, argument));
    if ((binding->kind == KIND_INPUT || binding->kind == KIND_POSITIONS) && !has_mesh(call))
        return (bound->array = bound->temporary = default_vertices(module->device, binding));
    module->bounds.count--;
    if (is_optional(binding) || (binding->holding.references && !binding->holding.layout))
        return true;
    if (binding->descriptor == NONE || !module->descriptors.items[binding->descriptor].is_array)
        return fail(DSHADE_RUN_UNBOUND, "nothing is bound to '%s' of %s", binding->name, call->kernel->label);
    return fail(DSHADE_RUN_UNBOUND, "nothing is bound to '%s[%zu]' of %s", binding->name,
                length_now(module, binding->descriptor), call->kernel->label);
}

static bool gather(const Call *call, Module *module, const Operand *operands)
{
    static const Argument none;
    FOR_EACH (i, module->bindings) {
        const Binding *binding = &module->bindings.items[i];
        if (!binding->is_active)
            continue;
        if (binding->is_loop_tape) {
            dshade_array *array = find_loop_tape(call, module, binding);
            if (!array || !PUSH(module->bounds, (Bound){binding, &none, .array = array}))
                return false;
            continue;
        }
        size_t count, first = arguments_of(call, binding->parameter, &count);
        size_t length = binding->descriptor == NONE ? 1 : module->descriptors.items[binding->descriptor].length;
        for (size_t k = 0; k < (length == NONE ? count : length); k++)
            if (!add_bound(call, module, binding, k < count ? &call->arguments.items[first + k] : &none,
                           operands && k < count ? &operands[first + k] : NULL))
                return false;
    }
    return true;
}

/* Uniforms that are on the host already go into the batch from there. */
static bool stays_on_host(const Module *module, const Bound *bound)
{
    const Binding *binding = bound->binding;
    if (binding->descriptor == NONE || binding->kind == KIND_REFERENCE)
        return binding->kind == KIND_CONSTANT;
    const Descriptor *descriptor = &module->descriptors.items[binding->descriptor];
    if (descriptor->kind != KIND_UNIFORM_BUFFER)
        return descriptor->kind == KIND_PUSH_CONSTANTS;
    FOR_EACH (i, module->bounds) {
        const Bound *other = &module->bounds.items[i];
        if (other->binding->descriptor == binding->descriptor && other->array->storage)
            return descriptor->has_references;
    }
    return true;
}

static bool fit_all(const Call *call, Module *module)
{
    bool is_on_host = false;
    FOR_EACH (i, module->bounds) {
        Bound *bound = &module->bounds.items[i];
        if (!i || bound->binding->descriptor != bound[-1].binding->descriptor || bound->binding->descriptor == NONE ||
            bound->binding->kind != bound[-1].binding->kind)
            is_on_host = stays_on_host(module, bound);
        if (bound->array && !fit(call, bound, is_on_host))
            return blame(call, bound);
    }
    FOR_EACH (i, module->bounds) {
        const Bound *bound = &module->bounds.items[i];
        if (bound->array && (bound->array->layout != bound->layout || bound->array->storage != bound->storage)) {
            note_failure(DSHADE_RUN_WRONG_TYPE,
                         "its array is bound to something of another type or layout too; copy it");
            return blame(call, bound);
        }
    }
    return true;
}

static bool prepare_writes(const Module *module)
{
    FOR_EACH (i, module->bounds) {
        const Bound *bound = &module->bounds.items[i];
        dshade_array *array = bound->owner ? bound->owner : bound->array;
        if (bound->binding->writes && array && array->tracks &&
            !prepare_for_write(array, bound->binding->is_write_once))
            return false;
    }
    return true;
}

static bool record_commands(const Call *call, Module *module, Pipeline *pipeline, VkExtent2D frame)
{
    dshade_device *device = module->device;
    uint8_t push[MOST_PUSH_BYTES];
    VkDescriptorSet set;
    const Bound *culprit = NULL;
    memset(push, 0, module->push_bytes);
    if (!describe(module, push, &culprit))
        return culprit && blame(call, culprit);
    if (!start_command(device, module->accesses.items, module->accesses.count) || !find_set(module, pipeline, &set))
        return false;
    VkPipelineBindPoint point = module->is_fragment ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    module->last_batch = device->batch;
    if (device->bound_pipeline != pipeline->handle)
        device->vk.CmdBindPipeline(device->commands, point, device->bound_pipeline = pipeline->handle);
    if (set)
        device->vk.CmdBindDescriptorSets(device->commands, point, pipeline->layout, 0, 1, &set, 0, NULL);
    if (module->push_bytes)
        device->vk.CmdPushConstants(device->commands, pipeline->layout, stage_of(module), 0, module->push_bytes, push);
    device->counters[DSHADE_DISPATCHES]++;
    if (module->is_fragment)
        return draw(module, pipeline, frame);
    device->vk.CmdDispatch(device->commands, call->groups[0], call->groups[1], call->groups[2]);
    return true;
}

bool launch_once(const Call *call, Module *module, const Operand *operands)
{
    VkExtent2D frame = {0};
    Pipeline *pipeline = NULL;
    if (is_usable(module->device) && gather(call, module, operands) && fit_all(call, module) &&
        (!module->is_fragment || check_drawing(call, module, &frame)) && !(pipeline = find_pipeline(module)))
        note_failure(dshade_last_status(), "%s: %s", call->kernel->label, dshade_last_message());
    bool has_run = pipeline && prepare_writes(module) && record_commands(call, module, pipeline, frame);
    has_run = take_blocks_apart(module, has_run);
    FOR_EACH (i, module->bounds) {
        has_run = has_run && settle_stand_in(&module->bounds.items[i]);
        dshade_array_release(module->bounds.items[i].temporary);
    }
    module->bounds.count = 0;
    return has_run && submit_if_full(module->device);
}

bool launch(const Call *call, Module *module, const Operand *operands)
{
    bool is_drawn_derivative = module->is_fragment && module != call->kernel->passes[DSHADE_PLAIN];
    return (is_drawn_derivative ? redraw : launch_once)(call, module, operands);
}

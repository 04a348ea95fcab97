/* Draws a fragment shader's derivative: over the depth that the shader left, and twice to find its pixels' owners.
 *
 * The twin of an input is an image, while the input has a value for each vertex. So a small kernel interpolates the
 * tangents before a forward draw, and gives the gradients back to the vertices after a backward one. */
#include "kernel.h"

static dshade_array *create_image(dshade_device *device, VkExtent2D frame, size_t channels, dshade_type type)
{
    return dshade_array_create(device, type, 3, (size_t[]){frame.height, frame.width, channels}, NULL);
}

/* A depth below 0 passes every fragment. */
static dshade_array *create_no_depth(dshade_device *device, VkExtent2D frame)
{
    dshade_array *depth = create_image(device, frame, 1, DSHADE_FLOAT32);
    if (depth && !bring_to_host(depth)) {
        dshade_array_release(depth);
        return NULL;
    }
    for (size_t i = 0; depth && i < depth->shape.count; i++)
        memcpy(depth->bytes + i * sizeof(float), &(float){-1}, sizeof(float));
    return depth;
}

static const Operand *operand_of(const Call *call, const Operand *operands, const Binding *binding)
{
    size_t count;
    return &operands[arguments_of(call, binding->parameter, &count)];
}

static dshade_array *value_of_kind(const Call *call, const Operand *operands, Kind kind)
{
    const Module *plain = call->kernel->passes[DSHADE_PLAIN];
    FOR_EACH (i, plain->bindings)
        if (plain->bindings.items[i].kind == kind)
            return operand_of(call, operands, &plain->bindings.items[i])->value[0];
    return NULL;
}

static dshade_array *derivative_in(const Operand *operand, const Binding *twin)
{
    return twin->is_gradient ? operand->gradient[0] : operand->value[1];
}

/* The shader's own cannot tell whether its target clamps. */
static bool check_target(const Call *call, const Binding *twin, const dshade_array *target)
{
    return !target || target->layout->scalar.coding == FLOAT ||
           fail(DSHADE_RUN_WRONG_TYPE, "'%s' of %s has a derivative only if it is drawn to an array of floats",
                call->kernel->parameters.items[twin->parameter].name, call->kernel->label);
}

static bool make_scratch(const Call *call, Binding *binding, const Operand *operand, VkExtent2D frame)
{
    dshade_device *device = call->kernel->device;
    if (binding->frame_role == FRAME_OWNERS)
        return (binding->scratch = create_image(device, frame, 1, DSHADE_UINT32));
    if (binding->frame_role == FRAME_DEPTH_LEFT)
        return operand->value[0] || (binding->scratch = create_no_depth(device, frame));
    if (binding->frame_role == FRAME_OUTPUT_TWIN && derivative_in(operand, binding))
        return check_target(call, binding, operand->value[0]);
    return (binding->scratch = create_image(device, frame, binding->texels.format->channels, DSHADE_FLOAT32));
}

/* Only the depth and the targets of this draw count. It stores to copies of all else. */
static bool draw_plain(const Call *call, const Operand *operands)
{
    Module *plain = call->kernel->passes[DSHADE_PLAIN];
    Operand *own = allocate(call->arguments.count, sizeof *own);
    bool is_ready = own;
    for (size_t i = 0; is_ready && i < call->arguments.count; i++) {
        const Binding *binding = call->kernel->parameters.items[call->arguments.items[i].parameter].plain;
        dshade_array *array = operands[i].value[0];
        bool is_stored =
            array && binding && binding->writes && binding->kind != KIND_TARGET && binding->kind != KIND_DEPTH;
        own[i].value[0] = is_stored ? clone_array(array) : dshade_array_retain(array);
        is_ready = own[i].value[0] || !array;
    }
    bool has_run = is_ready && launch(call, plain, own);
    for (size_t i = 0; own && i < call->arguments.count; i++)
        dshade_array_release(own[i].value[0]);
    free(own);
    return has_run;
}

/* Which of a vertex's numbers the lanes of the twin stand for. A matrix's go row by row. */
static void find_lanes(const Module *module, const Binding *twin, const json_t *type, VertexLanes *lanes)
{
    const char *part = text_at(twin->item, "part") ? text_at(twin->item, "part") : "";
    lanes->stride = count_in(type);
    for (uint32_t number = 0; number < lanes->stride && lanes->count < COUNT_OF(lanes->numbers); number++) {
        char path[MOST_PATH_BYTES];
        const json_t *leaf;
        size_t lane = spell_path(type, number, path, &leaf), columns = number_at(leaf, "columns"),
               length = strlen(path);
        bool is_in_line = !strncmp(part, path, length) &&
                          (columns ? part[length] == '[' && strtoul(part + length + 1, NULL, 10) ==
                                                                (module->is_hlsl ? lane / columns : lane % columns)
                                   : !part[length]);
        if (is_in_line)
            lanes->numbers[lanes->count++] = number;
    }
}

static bool refuse_vertices(const Call *call, const Binding *input, const char *cause)
{
    return fail(
        DSHADE_RUN_UNSUPPORTED,
        "a derivative for each vertex of '%s' is not supported, since %s %s; give it one value for all, or leave "
        "it out of --wrt",
        input->name, call->kernel->label, cause);
}

static bool move_vertices(const Call *call, const Module *module, const Operand *operands, const Binding *twin)
{
    const Binding *input = call->kernel->parameters.items[twin->parameter].plain;
    Vertices vertices = {derivative_in(operand_of(call, operands, twin), twin), .image = twin->scratch,
                         .positions = value_of_kind(call, operands, KIND_POSITIONS),
                         .indices = value_of_kind(call, operands, KIND_INDICES)};
    /* GLSL ES has two names for a twin, and adds through the second. */
    if (!input || !vertices.values || (twin->is_gradient ? !twin->writes : is_zero(vertices.values)))
        return true;
    FOR_EACH (i, module->bindings)
        if (module->bindings.items[i].frame_role == FRAME_OWNERS)
            vertices.owners = module->bindings.items[i].scratch;
    find_lanes(module, twin, json_object_get(input->item, "type"), &vertices.lanes);
    bool is_shared = vertices.values->shape.count == vertices.lanes.stride;
    vertices.interpolation = is_shared                               ? INTERPOLATION_NONE
                             : truth_at(twin->item, "flat")          ? INTERPOLATION_FLAT
                             : truth_at(twin->item, "noperspective") ? INTERPOLATION_LINEAR
                                                                     : INTERPOLATION_PERSPECTIVE;
    if (vertices.interpolation > INTERPOLATION_FLAT && truth_at(twin->item, "crosses_pixels"))
        return refuse_vertices(call, input, "passes gradients between neighbouring pixels");
    if (!is_shared && vertices.positions && !vertices.owners)
        return refuse_vertices(call, input, "does not find its pixels' owners");
    return move_between_vertices_and_pixels(&vertices, twin->is_gradient);
}

static bool move_inputs(const Call *call, const Module *module, const Operand *operands)
{
    FOR_EACH (i, module->bindings) {
        const Binding *binding = &module->bindings.items[i];
        if (binding->frame_role == FRAME_INPUT_TWIN && binding->is_active &&
            !move_vertices(call, module, operands, binding))
            return false;
    }
    return true;
}

bool redraw(const Call *call, Module *module, const Operand *operands)
{
    VkExtent2D frame;
    bool is_forward = has_text(module->kernel, "pass", "forward"), has_owners = false;
    bool has_run = find_frame(call, &frame);
    FOR_EACH (i, module->bindings) {
        Binding *binding = &module->bindings.items[i];
        has_owners |= binding->frame_role == FRAME_OWNERS;
        if (binding->frame_role && binding->is_active)
            has_run = has_run && make_scratch(call, binding, operand_of(call, operands, binding), frame);
    }
    has_run = has_run && (!is_forward || !value_of_kind(call, operands, KIND_DEPTH) || draw_plain(call, operands)) &&
              (!has_owners || launch_once(call, module, operands)) &&
              (!is_forward || move_inputs(call, module, operands)) && launch_once(call, module, operands) &&
              (is_forward || move_inputs(call, module, operands));
    FOR_EACH (i, module->bindings) {
        dshade_array_release(module->bindings.items[i].scratch);
        module->bindings.items[i].scratch = NULL;
    }
    return has_run;
}

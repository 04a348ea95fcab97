/* Draws a fragment shader, over a mesh or over one triangle that covers the frame. */
#include "kernel.h"

enum { MOST_TARGETS = 8, MOST_ATTACHMENTS = 2 * MOST_TARGETS + 1 };

static const dshade_array *argument_of_kind(const Call *call, Kind kind)
{
    FOR_EACH (i, call->arguments) {
        const Argument *argument = &call->arguments.items[i];
        const Binding *plain = call->kernel->parameters.items[argument->parameter].plain;
        if (plain && plain->kind == kind && argument->array)
            return argument->array;
    }
    return NULL;
}

bool has_mesh(const Call *call)
{
    return argument_of_kind(call, KIND_POSITIONS);
}

dshade_array *default_vertices(dshade_device *device, const Binding *binding)
{
    static const float corners[][2] = {{0, 0}, {2, 0}, {0, 2}};
    const json_t *type = json_object_get(binding->item, "type");
    size_t lanes = type ? count_in(type) : 2;
    float *numbers = allocate(3 * lanes, sizeof *numbers);
    for (size_t i = 0; numbers && i < 3 * lanes; i++) {
        float coordinate = i % lanes < 2 ? corners[i / lanes][i % lanes] : 1;
        numbers[i] = !type                                                    ? 2 * coordinate - 1
                     : text_at(type, "scalar") && is_integer(scalar_in(type)) ? 0
                                                                              : coordinate;
    }
    dshade_array *array =
        numbers ? dshade_array_create(device, DSHADE_FLOAT32, 2, (size_t[]){3, lanes}, numbers) : NULL;
    free(numbers);
    return array;
}

static const Bound *bound_of_kind(const Module *module, Kind kind)
{
    FOR_EACH (i, module->bounds)
        if (module->bounds.items[i].binding->kind == kind)
            return &module->bounds.items[i];
    return NULL;
}

bool is_attachment(const Bound *bound)
{
    Kind kind = bound->binding->kind;
    return kind == KIND_TARGET || kind == KIND_DEPTH || kind == KIND_INPUT_ATTACHMENT;
}

static size_t place_of(const Bound *attachment)
{
    return number_at(attachment->binding->item, attachment->binding->kind == KIND_TARGET ? "location" : "attachment");
}

/* A derivative is drawn over the depth that the shader left. */
static bool writes_depth(const Module *module)
{
    return has_text(module->kernel, "pass", "plain");
}

/* A store is a write even where it changes nothing, and so races with a shader that samples other pixels. */
static VkAttachmentStoreOp store_of(const Module *module, const Bound *attachment)
{
    Kind kind = attachment->binding->kind;
    bool is_only_read = kind == KIND_INPUT_ATTACHMENT || (kind == KIND_DEPTH && !writes_depth(module));
    return is_only_read && dshade_device_has(module->device, "VK_EXT_load_store_op_none")
               ? VK_ATTACHMENT_STORE_OP_NONE
               : VK_ATTACHMENT_STORE_OP_STORE;
}

static bool check_attachment(const Call *call, const Module *module, const Bound *bound, VkExtent2D frame)
{
    const Form *form = &bound->storage->form;
    const char *name = bound->binding->name, *label = call->kernel->label;
    const VkPhysicalDeviceLimits *limits = &module->device->properties.limits;
    if (form->extent[0] != frame.width || form->extent[1] != frame.height)
        return fail(DSHADE_RUN_WRONG_SHAPE, "'%s' of %s has the shape %s, in a frame of %u rows and %u columns", name,
                    label, spell_shape(bound->array).text, frame.height, frame.width);
    if (form->samples > 1 || place_of(bound) >= MIN(limits->maxColorAttachments, MOST_TARGETS) ||
        json_object_get(bound->binding->item, "array") || frame.width > limits->maxFramebufferWidth ||
        frame.height > limits->maxFramebufferHeight)
        return fail(DSHADE_RUN_UNSUPPORTED, "'%s' of %s cannot be an attachment on %s", name, label,
                    module->device->properties.deviceName);
    FOR_EACH (i, module->bounds) {
        const Bound *other = &module->bounds.items[i];
        if (other == bound || other->array != bound->array || other->binding->frame_role == FRAME_DEPTH_LEFT)
            continue;
        if (bound->binding->writes)
            return fail(DSHADE_RUN_WRONG_CALL, "the array that '%s' of %s draws to is bound to '%s' too", name, label,
                        other->binding->name);
        if (store_of(module, bound) == VK_ATTACHMENT_STORE_OP_STORE)
            return fail(DSHADE_RUN_UNSUPPORTED,
                        "without Vulkan 1.3, the attachment '%s' of %s cannot be '%s' too; copy it", name, label,
                        other->binding->name);
    }
    return true;
}

static size_t vertex_count(const Bound *bound)
{
    return bound->array->shape.count / bound->channels;
}

bool find_frame(const Call *call, VkExtent2D *frame)
{
    const dshade_array *whole = argument_of_kind(call, KIND_TARGET);
    whole = whole ? whole : argument_of_kind(call, KIND_DEPTH);
    if (!whole || whole->shape.rank < 2)
        return fail(DSHADE_RUN_UNBOUND, "%s has no output to give the frame's size; bind '@depth'",
                    call->kernel->label);
    *frame = (VkExtent2D){whole->shape.axes[1], whole->shape.axes[0]};
    return true;
}

bool check_drawing(const Call *call, const Module *module, VkExtent2D *frame)
{
    if (!find_frame(call, frame))
        return false;
    size_t vertices = vertex_count(bound_of_kind(module, KIND_POSITIONS));
    if (vertices % 3 && !bound_of_kind(module, KIND_INDICES))
        return fail(DSHADE_RUN_WRONG_SHAPE, "%zu vertices are no triangles for %s; bind '@indices'", vertices,
                    call->kernel->label);
    FOR_EACH (i, module->bounds) {
        const Bound *bound = &module->bounds.items[i];
        if (is_attachment(bound) && !check_attachment(call, module, bound, *frame))
            return false;
        if (bound->binding->kind == KIND_INPUT && vertex_count(bound) != 1 && vertex_count(bound) != vertices)
            return fail(DSHADE_RUN_WRONG_SHAPE, "'%s' of %s takes one value, or one for each of %zu vertices, not %zu",
                        bound->binding->name, call->kernel->label, vertices, vertex_count(bound));
    }
    return true;
}

typedef struct Attachments {
    VkAttachmentDescription all[MOST_ATTACHMENTS];
    VkAttachmentReference targets[MOST_TARGETS], inputs[MOST_TARGETS], depth;
    VkPipelineColorBlendAttachmentState masks[MOST_TARGETS];
    VkSubpassDescription subpass;
    uint32_t count;
} Attachments;

static void list_attachments(const Module *module, Attachments *list)
{
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    VkSubpassDescription *subpass = &list->subpass;
    *subpass = (VkSubpassDescription){.pInputAttachments = list->inputs, .pColorAttachments = list->targets};
    for (size_t i = 0; i < MOST_TARGETS; i++)
        list->targets[i].attachment = list->inputs[i].attachment = VK_ATTACHMENT_UNUSED;
    for (const Bound *bound = module->bounds.items;
         bound < module->bounds.items + module->bounds.count && list->count < MOST_ATTACHMENTS; bound++) {
        if (!is_attachment(bound))
            continue;
        uint32_t at = place_of(bound);
        VkAttachmentReference reference = {list->count, general};
        list->all[list->count++] = (VkAttachmentDescription){.format = bound->format->handle,
                                                             VK_SAMPLE_COUNT_1_BIT,
                                                             .storeOp = store_of(module, bound),
                                                             .initialLayout = general,
                                                             general};
        if (bound->binding->kind == KIND_DEPTH) {
            list->depth = reference;
            subpass->pDepthStencilAttachment = &list->depth;
        } else if (bound->binding->kind == KIND_TARGET) {
            list->targets[at] = reference;
            list->masks[at].colorWriteMask = (1U << MIN(bound->channels, bound->binding->texels.channels)) - 1;
            subpass->colorAttachmentCount = MAX(subpass->colorAttachmentCount, at + 1);
        } else {
            list->inputs[at] = reference;
            subpass->inputAttachmentCount = MAX(subpass->inputAttachmentCount, at + 1);
        }
    }
}

bool create_drawing_pipeline(Module *module, Pipeline *pipeline, const VkPipelineShaderStageCreateInfo *fragment)
{
    dshade_device *device = module->device;
    Attachments list = {0};
    list_attachments(module, &list);
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = list.count, list.all,
                                   1, &list.subpass};
    if ((!module->vertex_shader && !make_vertex_shader(module)) ||
        !CALL(device, CreateRenderPass, device->handle, &pass, NULL, &pipeline->render_pass))
        return false;
    uint32_t lanes = bound_of_kind(module, KIND_POSITIONS)->channels;
    VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){.size = sizeof lanes}, sizeof lanes, &lanes};
    VkPipelineShaderStageCreateInfo stages[] = {
        {fragment->sType, .stage = VK_SHADER_STAGE_VERTEX_BIT, module->vertex_shader, "main", &constants}, *fragment};
    const Bound *depth = bound_of_kind(module, KIND_DEPTH);
    bool writes = writes_depth(module);
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = COUNT_OF(stages),
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                               .viewportCount = 1, .scissorCount = 1},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                      .frontFace = VK_FRONT_FACE_CLOCKWISE, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                     .depthTestEnable = depth != NULL, writes,
                                                     writes ? VK_COMPARE_OP_LESS_OR_EQUAL : VK_COMPARE_OP_EQUAL},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                   .attachmentCount = list.subpass.colorAttachmentCount, list.masks},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){
                VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 2,
                (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}},
        .layout = pipeline->layout,
        .renderPass = pipeline->render_pass};
    return CALL(device, CreateGraphicsPipelines, device->handle, device->pipeline_cache, 1, &info, NULL,
                &pipeline->handle);
}

bool draw(Module *module, const Pipeline *pipeline, VkExtent2D frame)
{
    dshade_device *device = module->device;
    VkImageView views[MOST_ATTACHMENTS];
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = pipeline->render_pass,
                                    .pAttachments = views,
                                    frame.width,
                                    frame.height,
                                    1};
    FOR_EACH (i, module->bounds)
        if (is_attachment(&module->bounds.items[i]) && info.attachmentCount < MOST_ATTACHMENTS &&
            !view_image(device, module->bounds.items[i].storage, VK_IMAGE_VIEW_TYPE_2D, false, false,
                        &views[info.attachmentCount++]))
            return false;
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = pipeline->render_pass,
                                  .renderArea.extent = frame};
    if (!create_framebuffer(device, &info, &pass.framebuffer))
        return false;
    VkCommandBuffer commands = device->commands;
    const Bound *indices = bound_of_kind(module, KIND_INDICES);
    device->vk.CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    device->vk.CmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, (float)frame.width, (float)frame.height, 0, 1});
    device->vk.CmdSetScissor(commands, 0, 1, &pass.renderArea);
    if (indices) {
        device->vk.CmdBindIndexBuffer(commands, indices->storage->buffer, 0, VK_INDEX_TYPE_UINT32);
        device->vk.CmdDrawIndexed(commands, indices->array->shape.count, 1, 0, 0, 0);
    } else {
        device->vk.CmdDraw(commands, vertex_count(bound_of_kind(module, KIND_POSITIONS)), 1, 0, 0);
    }
    device->vk.CmdEndRenderPass(commands);
    return true;
}

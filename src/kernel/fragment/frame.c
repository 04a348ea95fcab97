/* The rules of a fragment shader's inputs and outputs, whose twins are images of the frame's size.
 *
 * Forward, an input reads its tangent there and an output writes its own. Backward, an output takes its gradient and
 * leaves 0, and an input adds to what is there. */
#include "kernel/fragment/fragment.h"

#include "ir/signature.h"
#include "kernel/group/group.h"

static const Type *texel_of(const Twin *twin)
{
    return twin->global->type->resource.texel;
}

static Value *load_texel(Builder *builder, const Twin *twin, Value *pixel)
{
    return build_built_in(builder, BUILT_IN_FETCH, texel_of(twin),
                          VALUES(build_handle(builder, twin->global), pixel, constant_int(builder->module, 0)));
}

static void store_texel(Builder *builder, const Twin *twin, Value *pixel, Value *texel)
{
    build_built_in(builder, BUILT_IN_STORE_TEXEL, NULL, VALUES(build_handle(builder, twin->global), pixel, texel));
}

static Value *from_texel(Builder *builder, const Type *type, Value *texel)
{
    return build_convert(builder, type, build_swizzle(builder, texel, (Lanes){(uint8_t)type->count, {0, 1, 2, 3}}));
}

static Value *to_texel(Builder *builder, const Twin *twin, Value *value)
{
    Value *lanes[4] = {as_scalar(builder, SCALAR_FLOAT, value)};
    uint32_t spare = texel_of(twin)->count - value->type->count;
    for (uint32_t i = 0; i < spare; i++)
        lanes[1 + i] = zero(builder->module, type_scalar(builder->module->types, SCALAR_FLOAT));
    return spare ? build_construct(builder, texel_of(twin), (Values){lanes, 1 + spare, 0}) : lanes[0];
}

Value *build_is_helper_lane(Builder *builder)
{
    return build_built_in(builder, BUILT_IN_IS_HELPER_LANE, type_scalar(builder->module->types, SCALAR_BOOL),
                          NO_VALUES);
}

/* A helper lane has no pixel of its own. Its inputs move by the mean of what moves the quad's other lanes.
 * This is the quad's sum of `value`, over the number of those. */
static Value *shared_out(Kernels *kernels, Builder *builder, Value *is_helper, Value *value)
{
    Value *count =
        build_quad_sum(kernels, builder, as_scalar(builder, SCALAR_FLOAT, build1(builder, OP_NOT, is_helper)));
    Value *sum = build_quad_sum(kernels, builder, as_scalar(builder, SCALAR_FLOAT, value));
    return build_convert(builder, value->type, build2(builder, OP_DIV, sum, count));
}

static const StageValue *input_of(const Accessor *accessor)
{
    return &accessor->fragment->values.items[accessor->variant];
}

static Value *run_input(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels, (void)builder, (void)accessor;
    return LAST(inputs);
}

static Value *input_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    Value *tangent = from_texel(builder, given->type, load_texel(builder, input_of(accessor)->twin, inputs.items[0]));
    if (!accessor->fragment->crosses_pixels)
        return tangent;
    Value *is_helper = build_is_helper_lane(builder);
    Value *own = build3(builder, OP_SELECT, is_helper, zero(builder->module, given->type), tangent);
    return build3(builder, OP_SELECT, is_helper, shared_out(kernels, builder, is_helper, own), tangent);
}

/* A fragment that the frame does not show adds 0, and so must not store: it could undo the sum of the one that shows.
 */
static Value *input_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    const StageValue *input = input_of(accessor);
    Value *nothing = zero(builder->module, given->type), *pixel = inputs.items[0];
    if (accessor->fragment->crosses_pixels) {
        Value *is_helper = build_is_helper_lane(builder);
        Value *of_helper = build3(builder, OP_SELECT, is_helper, given, nothing);
        given = build2(builder, OP_ADD, given, shared_out(kernels, builder, is_helper, of_helper));
    }
    Value *matters = build1(builder, OP_ANY, build2(builder, OP_NOT_EQUAL, given, nothing));
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(matters))->regions[0]);
    store_texel(
        builder, input->writer, pixel,
        build2(builder, OP_ADD, load_texel(builder, input->twin, pixel), to_texel(builder, input->twin, given)));
    builder_leave(builder);
    return nothing;
}

static const AccessorKind INPUT = {run_input, input_tangent, input_gradient, .only_adds = false};

Value *build_moved_input(Kernels *kernels, Builder *builder, const Kernel *kernel, size_t input, Value *value)
{
    Accessor accessor = {&INPUT, .variant = (int)input, .fragment = kernel->fragment, .result = value->type};
    return call_accessor(kernels, builder, accessor, VALUES(build_pixel(kernels, builder), value));
}

/* A first draw leaves at each pixel the number of the last primitive that showed there, plus 1. No fragment of that
 * draw finds its own number, and in a second draw just one does. */
static Value *build_is_owner(Builder *builder, const Twin *owners, Values inputs)
{
    Value *pixel = inputs.items[0], *own = as_scalar(builder, SCALAR_UINT, inputs.items[1]);
    Value *image = build_handle(builder, owners->global);
    own = name_value(build2(builder, OP_ADD, own, constant(builder->module, own->type, 1)),
                     intern(builder->module->context, "owner"), true);
    Values operands = image->type->element
                          ? VALUES(build_element(builder, image, as_scalar(builder, SCALAR_UINT, pixel)), own)
                          : VALUES(image, pixel, own);
    return build2(builder, OP_EQUAL, build_built_in(builder, BUILT_IN_ATOMIC_MAX, own->type, operands), own);
}

/* With `tangents`, stores those. Else it takes the gradients. */
static Value *use_output_twins(Builder *builder, const Accessor *accessor, Values inputs, Value *tangents)
{
    Module *module = builder->module;
    const Fragment *fragment = accessor->fragment;
    const Type *type = LAST(inputs)->type;
    Value *pixel = inputs.items[0];
    Value *is_owner =
        fragment->owners ? build_is_owner(builder, fragment->owners, inputs) : constant_bool(module, true);
    Inst *branch = build_inst(builder, OP_IF, VALUES(is_owner));
    builder_enter(builder, branch->regions[0]);
    Values gradients = {0};
    FOR_EACH (i, fragment->values) {
        const StageValue *output = &fragment->values.items[i];
        if (!output->is_output || !output->twin)
            continue;
        Value *part = tangents ? build_part(builder, tangents, (uint32_t)gradients.count)
                               : from_texel(builder, output->type, load_texel(builder, output->twin, pixel));
        store_texel(builder, output->writer, pixel,
                    tangents ? to_texel(builder, output->twin, part) : zero(module, texel_of(output->twin)));
        PUSH(module->arena, gradients, part);
    }
    builder_leave(builder);
    for (size_t i = 0; i < gradients.count && !tangents; i++)
        gradients.items[i] = add_if_result(module, branch, gradients.items[i], zero(module, gradients.items[i]->type));
    return tangents ? NULL : build_construct(builder, type, gradients);
}

static Value *use_outputs(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangents)
{
    (void)kernels;
    return use_output_twins(builder, accessor, inputs, tangents);
}

static const AccessorKind OUTPUTS = {give_nothing, use_outputs, use_outputs, .only_adds = false};

/* An accessor has a gradient for one input, so the outputs go to it as a struct. */
void build_outputs(Kernels *kernels, Builder *builder, const Kernel *kernel, Value *primitive, Values outputs)
{
    Module *module = kernels->module;
    Field *fields = NEW_ARRAY(kernels->arena, Field, outputs.count);
    FOR_EACH (i, outputs)
        fields[i] = (Field){intern_format(module->context, "output_%zu", i), outputs.items[i]->type, false};
    Type *type = type_struct(module->types, intern(module->context, "Outputs"), fields, (uint32_t)outputs.count);
    type->generated = type->marked = true;
    call_accessor(kernels, builder, (Accessor){&OUTPUTS, .fragment = kernel->fragment},
                  VALUES(build_pixel(kernels, builder), primitive ? primitive : constant_int(module, 0),
                         build_construct(builder, type, outputs)));
}

static void warn_of_flat_input(Kernels *kernels, const Kernel *kernel, const StageValue *input)
{
    report_warning(kernels->module->context, input->span,
                   "the gradient of '%s' in '%s' is always zero: it reaches the outputs only through conditions, "
                   "integers or flat functions such as step and floor, if at all",
                   input->spelling, kernel->entry->name);
    report_note(kernels->module->context, NULL, "if that is meant, leave it out of --wrt");
}

void finish_frame(Kernels *kernels, const Kernel *kernel)
{
    Fragment *fragment = kernel->fragment;
    FOR_EACH (i, kernels->accessors)
        fragment->crosses_pixels |= passes_between_lanes(kernels->accessors.items[i]) &&
                                    kernels->accessors.items[i]->function->access.has_active_call;
    FOR_EACH (i, fragment->values) {
        const StageValue *value = &fragment->values.items[i];
        if (value->twin && value->is_output)
            value->twin->is_used = value->writer->is_used = true;
    }
    if (fragment->owners)
        fragment->owners->is_used = true;
    FOR_EACH (i, kernels->accessors) {
        const Accessor *accessor = kernels->accessors.items[i];
        if (accessor->kind != &INPUT || accessor->fragment != fragment)
            continue;
        const StageValue *input = input_of(accessor);
        input->twin->is_used = input->writer->is_used = accessor->function->access.has_active_call;
        if (!input->twin->is_used && input->is_named)
            warn_of_flat_input(kernels, kernel, input);
        define_rules(kernels, accessor);
    }
    if (fragment->crosses_pixels && kind_is_backward(kernel->replacement->kind))
        add_for_helper_lanes(kernels, kernel);
}

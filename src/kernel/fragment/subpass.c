/* A subpass input has a twin as a texture does. It cannot be asked for its size, so the frame's is taken. */
#include "kernel/exposer.h"
#include "kernel/fragment/fragment.h"
#include "kernel/texture/texture.h"

static Global *image_of_frame(const Kernel *kernel)
{
    for (size_t i = 0; kernel && kernel->fragment && i < kernel->fragment->values.count; i++) {
        const StageValue *value = &kernel->fragment->values.items[i];
        if (value->is_output && value->twin)
            return value->twin->global;
    }
    return NULL;
}

/* A helper lane may lie outside the frame, where what it loads is undefined. */
static Value *build_pixel_number(Texture texture, Global *image)
{
    Builder *builder = texture.builder;
    Value *size = build_extent((Texture){texture.kernels, builder, .handle = build_handle(builder, image)}, NULL);
    Value *last = build2(builder, OP_SUB, size, constant_int(builder->module, 1));
    Value *pixel = build2(builder, OP_MIN, build_pixel(texture.kernels, builder), last);
    Value *row_start = build2(builder, OP_MUL, build_part(builder, pixel, 1), build_part(builder, size, 0));
    return as_variable(texture, build2(builder, OP_ADD, row_start, build_part(builder, pixel, 0)), "pixel_number");
}

bool expose_subpass_load(Exposer *exposer, Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Cloner *cloner = &exposer->cloner;
    if (built_in_of(inst) != BUILT_IN_LOAD_SUBPASS || !twin_of(texture_access(kernels, inst->operands.items[0]).global))
        return false;
    clone_inst(cloner, inst);
    Global *image = image_of_frame(exposer->addresses.uniformity.kernel);
    if (!image) {
        refuse_use(kernels, inst->span,
                   "a gradient for a subpass input is supported only in the derivative of a fragment entry point that "
                   "has a target of floats",
                   "differentiate that entry point, or pass what is loaded to the function as a parameter");
        return true;
    }
    Texture texture = cloned_texture(kernels, cloner, inst->operands.items[0]);
    Value *loaded = cloned(cloner, inst->results.items[0]);
    Value *term = build_twin_term(texture, build_pixel_number(texture, image));
    bind_value(cloner, inst->results.items[0],
               build2(cloner->builder, OP_ADD, loaded, build_convert(cloner->builder, loaded->type, term)));
    return true;
}

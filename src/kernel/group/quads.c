/* The rules of ddx, ddy and fwidth. Their transposes are made of fine derivatives again, so they need no wave
 * operations. */
#include "kernel/state.h"

enum { ALONG_Y = 1, IS_FINE = 2 };

static const char *const NAMES[2][3][2] = {
    {{"ddx", "ddy"}, {"ddx_fine", "ddy_fine"}, {"ddx_coarse", "ddy_coarse"}},
    {{"dFdx", "dFdy"}, {"dFdxFine", "dFdyFine"}, {"dFdxCoarse", "dFdyCoarse"}},
};

/* A variant is an axis, plus twice the number of its row in NAMES. */
static Value *derivative(Kernels *kernels, Builder *builder, int variant, Value *value)
{
    const char *name = NAMES[!kernels->is_hlsl][variant / 2][variant % 2];
    return build_built_in(kernels, builder, name, name, value->type, VALUES(value), EFFECT_READS);
}

static Value *run(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    return derivative(kernels, builder, accessor->variant, inputs.items[0]);
}

static Value *tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)inputs;
    return derivative(kernels, builder, accessor->variant, given);
}

static Value *lowest_bit(Builder *builder, Value *number, Scalar scalar)
{
    number = as_scalar(builder, SCALAR_UINT, number);
    return as_scalar(builder, scalar, build2(builder, OP_BIT_AND, number, constant(builder->module, number->type, 1)));
}

/* A quad need not start at an even coordinate: in OpenGL, rows count from the bottom of a window of any height. But of
 * two neighbours just one is odd, and the derivative of that tells whether it is the second. */
static Value *corner_of_pixel(Kernels *kernels, Builder *builder, int axis, Scalar scalar)
{
    Value *position =
        load_built_in(kernels, builder, "gl_FragCoord", type_vector(builder->module->types, SCALAR_FLOAT, 4));
    position = build_part(builder, position, (uint32_t)axis);
    Value *spacing = build1(builder, OP_ABS, derivative(kernels, builder, IS_FINE + axis, position));
    Value *is_odd = lowest_bit(builder, build2(builder, OP_DIV, position, spacing), SCALAR_FLOAT);
    Value *nothing = zero(builder->module, is_odd->type);
    Value *odd_is_second = build2(builder, OP_GREATER, derivative(kernels, builder, IS_FINE + axis, is_odd), nothing);
    return as_scalar(builder, scalar,
                     build2(builder, OP_EQUAL, odd_is_second, build2(builder, OP_GREATER, is_odd, nothing)));
}

/* 0.0 or 1.0: this thread's place in its quad along `axis`. */
static Value *corner(Kernels *kernels, Builder *builder, int axis, Scalar scalar)
{
    Module *module = kernels->module;
    const Type *word = scalar_type(kernels, SCALAR_UINT);
    Value *place = NULL;
    if (kernels->is_hlsl || module->quads == QUADS_LINEAR) {
        Value *number = kernels->is_hlsl ? build_lane_index(kernels, builder)
                                         : load_built_in(kernels, builder, "gl_LocalInvocationIndex", word);
        place = lowest_bit(builder, build2(builder, OP_DIV, number, constant(module, word, 1 + axis)), scalar);
    } else if (module->quads == QUADS_SQUARE) {
        Value *position =
            load_built_in(kernels, builder, "gl_LocalInvocationID", type_vector(module->types, SCALAR_UINT, 3));
        place = lowest_bit(builder, build_part(builder, position, (uint32_t)axis), scalar);
    } else {
        place = corner_of_pixel(kernels, builder, axis, scalar);
    }
    return name_value(place, intern(module->context, axis ? "quad_y" : "quad_x"), true);
}

/* -1.0 or 1.0, for a thread at that corner. */
static Value *side(Builder *builder, Value *place)
{
    return build2(builder, OP_SUB, build2(builder, OP_ADD, place, place), constant(builder->module, place->type, 1));
}

/* This thread's value plus its neighbour's along `axis`, along which it is at `place`. */
static Value *sum_of_pair(Kernels *kernels, Builder *builder, int axis, Value *place, Value *value)
{
    Value *difference = derivative(kernels, builder, IS_FINE + axis, value);
    difference = build2(builder, OP_MUL, side(builder, place), difference);
    return build2(builder, OP_SUB, build2(builder, OP_ADD, value, value), difference);
}

static Value *gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)inputs;
    int axis = accessor->variant & ALONG_Y;
    Scalar scalar = given->type->scalar;
    Value *along = corner(kernels, builder, axis, scalar);
    if (accessor->variant / 2 != 1) {
        /* Which of the quad's two pairs each thread was given is the driver's choice. The derivative of x * y tells. */
        Value *across = corner(kernels, builder, !axis, scalar);
        Value *pair = derivative(kernels, builder, accessor->variant, build2(builder, OP_MUL, along, across));
        Value *of_second = sum_of_pair(kernels, builder, !axis, across, build2(builder, OP_MUL, pair, given));
        Value *of_first = build2(builder, OP_SUB, sum_of_pair(kernels, builder, !axis, across, given), of_second);
        given = build3(builder, OP_SELECT, build2(builder, OP_EQUAL, across, zero(builder->module, across->type)),
                       of_first, of_second);
    }
    Value *sum = sum_of_pair(kernels, builder, axis, along, given);
    return build2(builder, OP_MUL, side(builder, along), sum);
}

static const AccessorKind DERIVATIVE = {run, tangent, gradient, .is_passive = true};

static Value *call_derivative(Kernels *kernels, Builder *builder, int variant, Value *value)
{
    Module *module = kernels->module;
    if (module->kernels.count && !module->has_derivative_group) {
        const Kernel *kernel = module->kernels.items[0];
        uint32_t threads = kernel->size[0] * kernel->size[1] * kernel->size[2];
        if (module->quads == QUADS_LINEAR ? threads % 4 : kernel->size[0] % 2 || kernel->size[1] % 2)
            refuse_use(kernels, builder->span, "the threads of this kernel's group do not fall into quads",
                       "give the group an even width and height, or one row of a multiple of 4 threads");
        if (!kernels->is_hlsl)
            declare_derivative_group(module);
        module->has_derivative_group = true;
    }
    return call_accessor(kernels, builder, (Accessor){&DERIVATIVE, .variant = variant, .result = value->type},
                         VALUES(value));
}

void check_fine_derivative(Kernels *kernels, const Inst *inst)
{
    Dialect dialect = kernels->dialect;
    if (!is_built_in(inst, "dFdxFine dFdyFine") || !dialect.version || dialect.version >= 450 ||
        kernels->module->stage == STAGE_COMPUTE)
        return;
    if (!dialect.es && dialect.version >= 400)
        require_extension(kernels, "GL_ARB_derivative_control");
    else
        refuse_use(kernels, inst->span,
                   "a backward derivative through neighbouring pixels is not supported in GLSL ES or below version "
                   "4.00, which have no dFdxFine",
                   "wrap the argument of dFdx, dFdy or fwidth in detach(); for a texture, give the level with "
                   "textureLod, or with textureGrad and detached steps");
}

Value *build_screen_derivative(Kernels *kernels, Builder *builder, Value *value, int axis)
{
    return call_derivative(kernels, builder, axis, value);
}

bool expose_quad(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Builder *builder = exposer->cloner.builder;
    Value *result = NULL;
    for (int variant = 0; variant < 6 && !result; variant++) {
        bool is_width = variant % 2 == 0 &&
                        is_built_in(inst, (const char *[]){"fwidth", "fwidthFine", "fwidthCoarse"}[variant / 2]);
        if (!is_width && !is_built_in(inst, NAMES[!kernels->is_hlsl][variant / 2][variant % 2]))
            continue;
        Value *value = cloned(&exposer->cloner, inst->operands.items[0]);
        if (!type_is_float(value->type))
            return false;
        result = call_derivative(kernels, builder, variant, value);
        if (is_width) {
            result = build1(builder, OP_ABS, result);
            result = build2(builder, OP_ADD, result,
                            build1(builder, OP_ABS, call_derivative(kernels, builder, variant + ALONG_Y, value)));
        }
    }
    if (result)
        bind_value(&exposer->cloner, inst->results.items[0], result);
    return result;
}

/* The rules of ddx, ddy and fwidth. Their transposes are made of fine derivatives again, so they need no wave
 * operations. */
#include "base/key.h"
#include "kernel/group/group.h"

enum { ALONG_Y = 1, IS_FINE = 2, IS_COARSE = 4 };

/* A variant is an index here. */
static const BuiltIn VARIANTS[] = {BUILT_IN_DDX,      BUILT_IN_DDY,        BUILT_IN_DDX_FINE,
                                   BUILT_IN_DDY_FINE, BUILT_IN_DDX_COARSE, BUILT_IN_DDY_COARSE};

static Value *derivative(Builder *builder, int variant, Value *value)
{
    return build_built_in(builder, VARIANTS[variant], value->type, VALUES(value));
}

static Value *run(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels;
    return derivative(builder, accessor->variant, inputs.items[0]);
}

static Value *tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)kernels, (void)inputs;
    return derivative(builder, accessor->variant, given);
}

static Value *lowest_bit(Builder *builder, Value *number, Scalar scalar)
{
    number = as_scalar(builder, SCALAR_UINT, number);
    return as_scalar(builder, scalar, build2(builder, OP_BIT_AND, number, constant(builder->module, number->type, 1)));
}

/* A quad need not start at an even coordinate: in OpenGL, rows count from the bottom of a window of any height. But of
 * two neighbours just one is odd, and the derivative of that tells whether it is the second. */
static Value *corner_of_pixel(Builder *builder, int axis)
{
    Value *position =
        build_built_in(builder, BUILT_IN_FRAG_COORD, type_vector(builder->module->types, SCALAR_FLOAT, 4), NO_VALUES);
    position = build_part(builder, position, (uint32_t)axis);
    Value *spacing = build1(builder, OP_ABS, derivative(builder, IS_FINE + axis, position));
    Value *is_odd = lowest_bit(builder, build2(builder, OP_DIV, position, spacing), SCALAR_FLOAT);
    Value *nothing = zero(builder->module, name_value(is_odd, intern(builder->module->context, "is_odd"), true)->type);
    Value *odd_is_second = build2(builder, OP_GREATER, derivative(builder, IS_FINE + axis, is_odd), nothing);
    return as_scalar(builder, SCALAR_FLOAT,
                     build2(builder, OP_EQUAL, odd_is_second, build2(builder, OP_GREATER, is_odd, nothing)));
}

static Value *call_corner_of_pixel(Kernels *kernels, Builder *builder, int axis)
{
    Function *function = map_get(&kernels->made, &VARIANTS[axis]);
    if (!function) {
        Builder inside;
        function = open_function(kernels, &inside, axis ? "row_in_quad" : "column_in_quad",
                                 scalar_type(kernels, SCALAR_FLOAT), NO_VALUES);
        inside.span = builder->span;
        PUSH(function->body->arena, function->body->yields, corner_of_pixel(&inside, axis));
        summarize_effects(function);
        map_put(&kernels->made, &VARIANTS[axis], function);
    }
    return build_call(builder, function, NO_VALUES).items[0];
}

/* 0.0 or 1.0: this thread's place in its quad along `axis`. */
static Value *corner(Kernels *kernels, Builder *builder, int axis, Scalar scalar)
{
    Module *module = kernels->module;
    const Type *word = scalar_type(kernels, SCALAR_UINT);
    Value *place = NULL;
    if (kernels->is_hlsl || module->quads == GROUP_LINEAR) {
        Value *number =
            kernels->is_hlsl ? build_lane_index(builder) : build_system_number(builder, BUILT_IN_GROUP_INDEX);
        place = lowest_bit(builder, build2(builder, OP_DIV, number, constant(module, word, 1 + axis)), scalar);
    } else if (module->quads == GROUP_QUADS) {
        Value *position =
            build_built_in(builder, BUILT_IN_GROUP_THREAD, type_vector(module->types, SCALAR_UINT, 3), NO_VALUES);
        place = lowest_bit(builder, build_part(builder, position, (uint32_t)axis), scalar);
    } else {
        place = as_scalar(builder, scalar, call_corner_of_pixel(kernels, builder, axis));
    }
    return name_value(place, intern(module->context, axis ? "quad_y" : "quad_x"), true);
}

/* -1.0 or 1.0, for a thread at that corner. */
static Value *side(Builder *builder, Value *place)
{
    return build2(builder, OP_SUB, build2(builder, OP_ADD, place, place), constant(builder->module, place->type, 1));
}

/* This thread's value plus its neighbour's along `axis`, along which it is at `place`. */
static Value *sum_of_pair(Builder *builder, int axis, Value *place, Value *value)
{
    Value *difference = derivative(builder, IS_FINE + axis, value);
    difference = build2(builder, OP_MUL, side(builder, place), difference);
    return build2(builder, OP_SUB, build2(builder, OP_ADD, value, value), difference);
}

static Value *gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)inputs;
    int axis = accessor->variant & ALONG_Y;
    Scalar scalar = given->type->scalar;
    Value *along = corner(kernels, builder, axis, scalar);
    if (!(accessor->variant & IS_FINE)) {
        /* Which of the quad's two pairs each thread was given is the driver's choice. The derivative of x * y tells. */
        Value *across = corner(kernels, builder, !axis, scalar);
        Value *pair = derivative(builder, accessor->variant, build2(builder, OP_MUL, along, across));
        Value *of_second = sum_of_pair(builder, !axis, across, build2(builder, OP_MUL, pair, given));
        Value *of_first = build2(builder, OP_SUB, sum_of_pair(builder, !axis, across, given), of_second);
        given = build3(builder, OP_SELECT, build2(builder, OP_EQUAL, across, zero(builder->module, across->type)),
                       of_first, of_second);
    }
    Value *sum = sum_of_pair(builder, axis, along, given);
    return build2(builder, OP_MUL, side(builder, along), sum);
}

static const AccessorKind DERIVATIVE = {run, tangent, gradient, .is_passive = true};

bool passes_between_lanes(const Accessor *accessor)
{
    return accessor->kind == &DERIVATIVE || (accessor->callee && accessor->callee->uses_wave);
}

Value *build_quad_sum(Kernels *kernels, Builder *builder, Value *value)
{
    Key key = KEY(kernels->module->context, &DERIVATIVE, value->type);
    Function *function = map_get(&kernels->made, key);
    if (!function) {
        Builder inside;
        function = open_function(kernels, &inside, "quad_sum", value->type, VALUES(zero(kernels->module, value->type)));
        inside.span = builder->span;
        Value *sum = function->body->params.items[0];
        for (int axis = 0; axis < 2; axis++)
            sum = sum_of_pair(&inside, axis, corner(kernels, &inside, axis, sum->type->scalar), sum);
        PUSH(function->body->arena, function->body->yields, sum);
        summarize_effects(function);
        FOR_NESTED (inst, function->body)
            if (!has_errors(kernels->module->context))
                check_fine_derivative(kernels, inst);
        map_put(&kernels->made, key, function);
    }
    return build_call(builder, function, VALUES(value)).items[0];
}

Value *build_quad_corner(Kernels *kernels, Builder *builder)
{
    Value *x = corner(kernels, builder, 0, SCALAR_UINT), *y = corner(kernels, builder, 1, SCALAR_UINT);
    return build2(builder, OP_ADD, x, build2(builder, OP_ADD, y, y));
}

static Value *call_derivative(Kernels *kernels, Builder *builder, int variant, Value *value)
{
    Module *module = kernels->module;
    for (size_t i = 0; i < module->kernels.count && !module->has_derivative_group; i++) {
        const Kernel *kernel = module->kernels.items[i];
        if (kernel->fragment)
            continue;
        uint32_t threads = kernel->size[0] * kernel->size[1] * kernel->size[2];
        if (module->quads == GROUP_LINEAR ? threads % 4 : kernel->size[0] % 2 || kernel->size[1] % 2)
            refuse_use(kernels, builder->span, "the threads of this kernel's group do not fall into quads",
                       "give the group an even width and height, or one row of a multiple of 4 threads");
        module->has_derivative_group = module->declares_derivative_group = true;
    }
    return call_accessor(kernels, builder, (Accessor){&DERIVATIVE, .variant = variant, .result = value->type},
                         VALUES(value));
}

void check_fine_derivative(Kernels *kernels, const Inst *inst)
{
    Dialect dialect = kernels->dialect;
    bool is_fine = built_in_of(inst) == BUILT_IN_DDX_FINE || built_in_of(inst) == BUILT_IN_DDY_FINE;
    bool lacks_it = !kernels->is_hlsl && dialect.version && (dialect.es || dialect.version < 400);
    if (is_fine && lacks_it && kernels->module->stage != STAGE_COMPUTE)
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

static Value *width(Kernels *kernels, Builder *builder, int variant, Value *value)
{
    Value *along_x = build1(builder, OP_ABS, call_derivative(kernels, builder, variant, value));
    return build2(builder, OP_ADD, along_x,
                  build1(builder, OP_ABS, call_derivative(kernels, builder, variant + ALONG_Y, value)));
}

static Value *by_accessors(Kernels *kernels, Builder *builder, BuiltIn built_in, Value *value)
{
    switch ((DerivativeBuiltIn)built_in) {
    case BUILT_IN_DDX: return call_derivative(kernels, builder, 0, value);
    case BUILT_IN_DDY: return call_derivative(kernels, builder, ALONG_Y, value);
    case BUILT_IN_FWIDTH: return width(kernels, builder, 0, value);
    case BUILT_IN_DDX_FINE: return call_derivative(kernels, builder, IS_FINE, value);
    case BUILT_IN_DDY_FINE: return call_derivative(kernels, builder, IS_FINE + ALONG_Y, value);
    case BUILT_IN_FWIDTH_FINE: return width(kernels, builder, IS_FINE, value);
    case BUILT_IN_DDX_COARSE: return call_derivative(kernels, builder, IS_COARSE, value);
    case BUILT_IN_DDY_COARSE: return call_derivative(kernels, builder, IS_COARSE + ALONG_Y, value);
    case BUILT_IN_FWIDTH_COARSE: return width(kernels, builder, IS_COARSE, value);
    }
    return NULL;
}

bool expose_quad(Exposer *exposer, const Inst *inst)
{
    Cloner *cloner = &exposer->cloner;
    if (built_in_rule(inst) != RULE_DERIVATIVE || !type_is_float(inst->operands.items[0]->type))
        return false;
    bind_value(
        cloner, inst->results.items[0],
        by_accessors(exposer->kernels, cloner->builder, built_in_of(inst), cloned(cloner, inst->operands.items[0])));
    return true;
}

#include "back/text/stand_ins.h"

#include <math.h>

#include "base/text.h"

enum { HIGHEST_EXPANDED_POWER = 16 };

Value *lane_by_lane(Builder *builder, Op op, const Type *type, Values x)
{
    Value *lanes[4] = {0}, *parts[3] = {0};
    for (uint32_t lane = 0; lane < type->count; lane++) {
        FOR_EACH (i, x)
            parts[i] = build_part(builder, x.items[i], lane);
        lanes[lane] = build_op(builder, op, type->element, (Values){parts, x.count, 0}, (Lanes){0});
    }
    return build_construct(builder, type, (Values){lanes, type->count, 0});
}

/* Of all rows of a matrix, or all lanes of a vector: the sum of each, or of its product with that of `other`. */
static Value *sum_of_parts(Builder *builder, Value *whole, Value *other)
{
    Value *sum = NULL;
    for (uint32_t i = 0; i < whole->type->count; i++) {
        Value *part = build_part(builder, whole, i);
        part = other ? build2(builder, OP_DOT, part, build_part(builder, other, i)) : part;
        sum = sum ? build2(builder, OP_ADD, sum, part) : part;
    }
    return build1(builder, OP_SUM, sum);
}

static Value *build_stand_in(Builder *builder, const Helper *helper, Value **x)
{
    Module *module = builder->module;
    const Type *type = x[0]->type;
    Value *rows[4] = {0};
    switch (helper->variant) {
    case OP_SUM: return sum_of_parts(builder, x[0], NULL);
    case OP_DOT: return sum_of_parts(builder, x[0], x[1]);
    case OP_CAP: {
        double largest = float_format(type->scalar).largest;
        return build3(builder, OP_CLAMP, x[0], constant(module, type, -largest), constant(module, type, largest));
    }
    case OP_STEP: {
        Value *smallest = constant(module, type, float_format(type->scalar).smallest);
        Value *is_flat = build2(builder, OP_LESS, build1(builder, OP_ABS, x[0]), smallest);
        return build3(builder, OP_SELECT, is_flat, zero(module, x[1]->type), x[1]);
    }
    case OP_OUTER:
        for (uint32_t row = 0; row < type->count; row++)
            rows[row] = build2(builder, OP_MUL, build_part(builder, x[0], row), x[1]);
        return build_construct(builder, type_matrix(module->types, type->scalar, type->count, x[1]->type->count),
                               (Values){rows, type->count, 0});
    default: return lane_by_lane(builder, (Op)helper->variant, x[1]->type, builder->region->params);
    }
}

Value *call_stand_in(Builder *builder, Op op, Values operands)
{
    static const Helper helpers[] = {
        {"sum_of_lanes", "x", .variant = OP_SUM},
        {"matrix_dot", "a b", "The sum of the products of their cells.", .variant = OP_DOT},
        {"capped", "factor", "0 times this is 0, even if the factor has overflowed.", .variant = OP_CAP},
        {"unless_flat", "slope product",
         "0 where the slope has vanished, even if a derivative that it multiplies has overflowed.", .variant = OP_STEP},
        {"outer_product", "a b", .variant = OP_OUTER},
        {"gated", "gradient product", "Keeps a NaN out of a product whose gradient is 0.", .variant = OP_GUARD},
        {"choose", "condition a b", .variant = OP_SELECT},
    };
    size_t at = 0;
    while (helpers[at].variant != (int)op)
        at++;
    Helper helper = helpers[at];
    helper.build = build_stand_in;
    return build_helper_call(builder, &helper, operands);
}

static Value *integer_power(Builder *builder, Value *base, int exponent)
{
    if (exponent <= 1)
        return exponent ? base : constant(builder->module, base->type, 1);
    Value *half = integer_power(builder, base, exponent / 2), *square = build2(builder, OP_MUL, half, half);
    name_value(square, intern_format(builder->module->context, "x%d", exponent / 2 * 2), false);
    return exponent % 2 ? build2(builder, OP_MUL, square, base) : square;
}

static Value *build_power(Builder *builder, const Helper *helper, Value **x)
{
    return integer_power(builder, x[0], helper->variant - OP_COUNT);
}

Value *expand_power(Builder *builder, Value *base, const Value *exponent)
{
    Module *module = builder->module;
    double power = constant_of(exponent) ? constant_real(constant_of(exponent)) : NAN;
    if (power != floor(power) || fabs(power) > HIGHEST_EXPANDED_POWER)
        return NULL;
    int count = (int)fabs(power);
    Helper helper = {format_string(module->arena, "power%d", count), "x", .build = build_power,
                     .variant = OP_COUNT + count};
    Value *product = count < 2                           ? integer_power(builder, base, count)
                     : count == 2 && base->named_by_user ? build2(builder, OP_MUL, base, base)
                                                         : build_helper_call(builder, &helper, VALUES(base));
    return power < 0 ? build2(builder, OP_DIV, constant(module, base->type, 1), product) : product;
}

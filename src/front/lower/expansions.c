/* Built-in functions that are several operations, or whose operation depends on their arguments. */
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/sema/scopes.h"

static Value *as_float(Front *front, Operand operand)
{
    return convert_scalar(front, operand, type_is_float(operand.type) ? operand.type->scalar : SCALAR_FLOAT);
}

static Value *number_like(Front *front, const Value *value, double number)
{
    return constant(front->module, value->type, number);
}

static void put(Front *front, Operand target, Value *value)
{
    store(front, target, convert(front, of_value(value, target.token), target.type));
}

static Operand expand_sincos(Front *front, const Operand *arguments, uint32_t token)
{
    Value *angle = as_float(front, arguments[0]);
    put(front, arguments[1], build1(front->now.builder, OP_SIN, angle));
    put(front, arguments[2], build1(front->now.builder, OP_COS, angle));
    return of_nothing(front, token);
}

static Operand expand_modf(Front *front, const Operand *arguments, uint32_t token)
{
    Value *x = as_float(front, arguments[0]), *whole = build1(front->now.builder, OP_TRUNC, x);
    put(front, arguments[1], whole);
    return of_value(build2(front->now.builder, OP_SUB, x, whole), token);
}

/* `x` times 2 to the whole number `exponent`, in steps that each fit: the whole factor may not where the result does.
 */
static Value *scaled(Front *front, Value *x, Value *exponent)
{
    Builder *builder = front->now.builder;
    /* exp2 takes no doubles, so a double's step is a float's to the eighth power. */
    int squarings = x->type->scalar == SCALAR_DOUBLE ? 3 : 0;
    const Type *floats = type_with_scalar(front->types, exponent->type, SCALAR_FLOAT);
    const Type *own = type_with_scalar(front->types, exponent->type, x->type->scalar);
    Value *whole = build_convert(builder, floats, exponent), *parts = constant(front->module, floats, 2 << squarings);
    Value *part = build1(builder, OP_TRUNC, build2(builder, OP_DIV, whole, parts));
    Value *rest = build2(builder, OP_SUB, whole, build2(builder, OP_MUL, parts, part));
    Value *step = build_convert(builder, own, build1(builder, OP_EXP2, part));
    for (int i = 0; i < squarings; i++)
        step = build2(builder, OP_MUL, step, step);
    x = build2(builder, OP_MUL, build2(builder, OP_MUL, x, step), step);
    return build2(builder, OP_MUL, x, build_convert(builder, own, build1(builder, OP_EXP2, rest)));
}

/* The real frexp gives the exponent, since a logarithm is not exact. In HLSL it gives the sign too, which DXC drops in
 * DXIL and keeps in SPIR-V. */
static Operand expand_frexp(Front *front, const Operand *arguments, uint32_t token)
{
    Builder *builder = front->now.builder;
    Value *x = as_float(front, arguments[0]), *fixed = detached(front, x);
    const Type *type = front->hlsl ? x->type : type_with_scalar(front->types, x->type, SCALAR_INT);
    Path path = {.name = intern(front->context, "frexp"), .token = token};
    Function *function = external_function(front, (Intrinsic){.built_in = BUILT_IN_FREXP}, &path,
                                           (Operands){(Operand[]){{.type = x->type}, {.type = type}}, 2, 0});
    Values real = build_call(builder, function, VALUES(fixed));
    Value *exponent = detached(front, real.items[1]);
    put(front, arguments[1], exponent);
    Value *fraction = scaled(front, x, build1(builder, OP_NEG, exponent));
    if (!front->hlsl)
        return of_value(fraction, token);
    Value *agreement = build2(builder, OP_MUL, detached(front, fraction), detached(front, real.items[0]));
    Value *differs = build2(builder, OP_LESS, agreement, number_like(front, x, 0));
    return of_value(build3(builder, OP_SELECT, differs, build1(builder, OP_NEG, fraction), fraction), token);
}

static Operand expand_ldexp(Front *front, const Operand *arguments, uint32_t token)
{
    Operand x = of_value(as_float(front, arguments[0]), token);
    if (!front->hlsl)
        return of_value(
            scaled(front, x.value, convert(front, arguments[1], type_with_scalar(front->types, x.type, SCALAR_INT))),
            token);
    return apply_binary(front, W_STAR, x, apply_op(front, OP_EXP2, &arguments[1], token), token);
}

static Operand expand_lit(Front *front, const Operand *arguments, uint32_t token)
{
    Builder *builder = front->now.builder;
    const Type *type = type_scalar(front->types, SCALAR_FLOAT);
    Value *n_dot_l = convert(front, arguments[0], type), *n_dot_h = convert(front, arguments[1], type);
    Value *power = convert(front, arguments[2], type);
    Value *none = number_like(front, power, 0), *one = number_like(front, power, 1);
    Value *faces_away = build2(builder, OP_LESS, n_dot_l, none);
    Value *unlit = build2(builder, OP_OR, faces_away, build2(builder, OP_LESS, n_dot_h, none));
    Value *diffuse = build3(builder, OP_SELECT, faces_away, none, n_dot_l);
    Value *specular = build3(builder, OP_SELECT, unlit, none, build2(builder, OP_POW, n_dot_h, power));
    return of_value(
        build_construct(builder, type_vector(front->types, SCALAR_FLOAT, 4), VALUES(one, diffuse, specular, one)),
        token);
}

static Operand expand_dst(Front *front, const Operand *arguments, uint32_t token)
{
    Builder *builder = front->now.builder;
    const Type *type = type_vector(front->types, common_type(front, arguments, 2)->scalar, 4);
    Value *a = convert(front, arguments[0], type), *b = convert(front, arguments[1], type);
    Value *y = build_part(builder, a, 1);
    y = build2(builder, OP_MUL, y, build_part(builder, b, 1));
    Value *z = build_part(builder, a, 2), *w = build_part(builder, b, 3);
    return of_value(build_construct(builder, type, VALUES(number_like(front, y, 1), y, z, w)), token);
}

static Operand expand_component_product(Front *front, const Operand *arguments, uint32_t token)
{
    return apply_op(front, OP_MUL, arguments, token);
}

static Operand expand_outer_product(Front *front, const Operand *arguments, uint32_t token)
{
    if (arguments[0].type->kind != TYPE_VECTOR || arguments[1].type->kind != TYPE_VECTOR)
        fail(front, token, "'outerProduct' takes two vectors");
    Value *column = as_float(front, arguments[0]);
    Value *row = convert_scalar(front, arguments[1], column->type->scalar);
    return of_value(build2(front->now.builder, OP_OUTER, row, column), token);
}

static Operand expand_mul(Front *front, const Operand *arguments, uint32_t token)
{
    return of_value(multiply(front, arguments[0], arguments[1], token), token);
}

static Operand expand_mix(Front *front, const Operand *arguments, uint32_t token)
{
    return type_is_bool(arguments[2].type) ? select_lanes(front, arguments[2], arguments[1], arguments[0])
                                           : apply_op(front, OP_LERP, arguments, token);
}

static Operand expand_select(Front *front, const Operand *arguments, uint32_t token)
{
    (void)token;
    return select_lanes(front, arguments[0], arguments[1], arguments[2]);
}

static Operand expand_and(Front *front, const Operand *arguments, uint32_t token)
{
    return apply_binary(front, W_AND, arguments[0], arguments[1], token);
}

static Operand expand_or(Front *front, const Operand *arguments, uint32_t token)
{
    return apply_binary(front, W_OR, arguments[0], arguments[1], token);
}

static Operand expand_sign(Front *front, const Operand *arguments, uint32_t token)
{
    Builder *builder = front->now.builder;
    Value *x = convert(front, arguments[0], common_type(front, arguments, 1));
    const Type *type = front->hlsl ? type_with_scalar(front->types, x->type, SCALAR_INT) : x->type;
    if (type_is_float(x->type))
        return of_value(build_convert(builder, type, build1(builder, OP_SIGN, x)), token);
    Value *above = build_convert(builder, type, build2(builder, OP_GREATER, x, number_like(front, x, 0)));
    Value *below = build_convert(builder, type, build2(builder, OP_LESS, x, number_like(front, x, 0)));
    return of_value(build2(builder, OP_SUB, above, below), token);
}

static Value *reduce(Front *front, Op op, Value *bools)
{
    Builder *builder = front->now.builder;
    if (bools->type->kind != TYPE_MATRIX)
        return build1(builder, op, bools);
    Value *result = constant_bool(front->module, op == OP_ALL);
    for (uint32_t i = 0; i < bools->type->count; i++)
        result =
            build2(builder, op == OP_ALL ? OP_AND : OP_OR, result, reduce(front, op, build_part(builder, bools, i)));
    return result;
}

static Operand expand_any(Front *front, const Operand *arguments, uint32_t token)
{
    return of_value(reduce(front, OP_ANY, convert_scalar(front, arguments[0], SCALAR_BOOL)), token);
}

static Operand expand_all(Front *front, const Operand *arguments, uint32_t token)
{
    return of_value(reduce(front, OP_ALL, convert_scalar(front, arguments[0], SCALAR_BOOL)), token);
}

static Operand expand_clip(Front *front, const Operand *arguments, uint32_t token)
{
    Builder *builder = front->now.builder;
    Value *x = as_float(front, arguments[0]);
    Value *outside = reduce(front, OP_ANY, build2(builder, OP_LESS, x, number_like(front, x, 0)));
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(outside))->regions[0]);
    lower_discard(front);
    builder_leave(builder);
    return of_nothing(front, token);
}

static Operand reinterpret(Front *front, Operand from, Scalar to, uint32_t token)
{
    bool stays = from.type->scalar == SCALAR_UINT || (type_is_numeric(from.type) && from.type->scalar == to);
    Scalar scalar = stays ? from.type->scalar : type_is_float(from.type) ? SCALAR_FLOAT : SCALAR_INT;
    Value *value = convert_scalar(front, from, scalar);
    const Type *type = type_with_scalar(front->types, value->type, to);
    bool of_integers = !scalar_is_float(scalar) && !scalar_is_float(to);
    return of_value((of_integers ? build_convert : build_bitcast)(front->now.builder, type, value), token);
}

static Operand expand_as_float(Front *front, const Operand *arguments, uint32_t token)
{
    return reinterpret(front, arguments[0], SCALAR_FLOAT, token);
}

static Operand expand_as_int(Front *front, const Operand *arguments, uint32_t token)
{
    return reinterpret(front, arguments[0], SCALAR_INT, token);
}

static Operand expand_as_uint(Front *front, const Operand *arguments, uint32_t token)
{
    return reinterpret(front, arguments[0], SCALAR_UINT, token);
}

void declare_expansions(Front *front)
{
    static const struct {
        unsigned languages;
        const char *name, *letters;
        Expander *expand;
    } rows[] = {
        {HLSL, "sincos", "ioo", expand_sincos},
        {BOTH, "modf", "io", expand_modf},
        {BOTH, "frexp", "io", expand_frexp},
        {BOTH, "ldexp", "ii", expand_ldexp},
        {HLSL, "lit", "iii", expand_lit},
        {HLSL, "dst", "ii", expand_dst},
        {GLSL, "matrixCompMult", "ii", expand_component_product},
        {GLSL, "outerProduct", "ii", expand_outer_product},
        {HLSL, "mul", "ii", expand_mul},
        {GLSL, "mix", "iii", expand_mix},
        {HLSL, "select", "iii", expand_select},
        {HLSL, "and", "ii", expand_and},
        {HLSL, "or", "ii", expand_or},
        {BOTH, "sign", "i", expand_sign},
        {HLSL, "any", "i", expand_any},
        {HLSL, "all", "i", expand_all},
        {HLSL, "clip", "i", expand_clip},
        {HLSL, "asfloat", "i", expand_as_float},
        {HLSL, "asint", "i", expand_as_int},
        {HLSL, "asuint", "i", expand_as_uint},
        {GLSL, "intBitsToFloat", "i", expand_as_float},
        {GLSL, "uintBitsToFloat", "i", expand_as_float},
        {GLSL, "floatBitsToInt", "i", expand_as_int},
        {GLSL, "floatBitsToUint", "i", expand_as_uint},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (speaks(front, rows[i].languages))
            add_lowered(front, rows[i].name, rows[i].letters, (Intrinsic){.expand = rows[i].expand});
}

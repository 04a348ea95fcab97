/* Operators and intrinsics: one instruction where SPIR-V has one, and otherwise a few. */
#include <math.h>

#include "back/spirv/code.h"

enum {
    EXTENDED = 1 << 16, /* of GLSL.std.450 */
    NO_DOUBLES = 1 << 17,
};

#define EXT(name) (EXTENDED | GLSLstd450##name)
#define SINGLE(name) (EXT(name) | NO_DOUBLES)

/* 0 where SPIR-V has no instruction for that kind of scalar. */
typedef struct Opcodes {
    uint32_t of_floats, of_signed, of_unsigned, of_bools;
} Opcodes;

static Opcodes of_floats(uint32_t code)
{
    return (Opcodes){.of_floats = code};
}

static Opcodes opcodes_of(Op op)
{
    /* clang-format off */
    switch (op) {
    case OP_ADD: return (Opcodes){SpvOpFAdd, SpvOpIAdd, SpvOpIAdd, 0};
    case OP_SUB: return (Opcodes){SpvOpFSub, SpvOpISub, SpvOpISub, 0};
    case OP_MUL: return (Opcodes){SpvOpFMul, SpvOpIMul, SpvOpIMul, 0};
    case OP_DIV: return (Opcodes){SpvOpFDiv, SpvOpSDiv, SpvOpUDiv, 0};
    case OP_REM: return (Opcodes){0, SpvOpSRem, SpvOpUMod, 0};
    case OP_NEG: return (Opcodes){SpvOpFNegate, SpvOpSNegate, SpvOpSNegate, 0};
    case OP_AND: return (Opcodes){.of_bools = SpvOpLogicalAnd};
    case OP_OR: return (Opcodes){.of_bools = SpvOpLogicalOr};
    case OP_NOT: return (Opcodes){.of_bools = SpvOpLogicalNot};
    case OP_BIT_AND: return (Opcodes){0, SpvOpBitwiseAnd, SpvOpBitwiseAnd, SpvOpLogicalAnd};
    case OP_BIT_OR: return (Opcodes){0, SpvOpBitwiseOr, SpvOpBitwiseOr, SpvOpLogicalOr};
    case OP_BIT_XOR: return (Opcodes){0, SpvOpBitwiseXor, SpvOpBitwiseXor, SpvOpLogicalNotEqual};
    case OP_BIT_NOT: return (Opcodes){0, SpvOpNot, SpvOpNot, 0};
    case OP_SHIFT_LEFT: return (Opcodes){0, SpvOpShiftLeftLogical, SpvOpShiftLeftLogical, 0};
    case OP_SHIFT_RIGHT: return (Opcodes){0, SpvOpShiftRightArithmetic, SpvOpShiftRightLogical, 0};
    case OP_EQUAL: return (Opcodes){SpvOpFOrdEqual, SpvOpIEqual, SpvOpIEqual, SpvOpLogicalEqual};
    case OP_NOT_EQUAL: return (Opcodes){SpvOpFUnordNotEqual, SpvOpINotEqual, SpvOpINotEqual, SpvOpLogicalNotEqual};
    case OP_LESS: return (Opcodes){SpvOpFOrdLessThan, SpvOpSLessThan, SpvOpULessThan, 0};
    case OP_LESS_EQUAL: return (Opcodes){SpvOpFOrdLessThanEqual, SpvOpSLessThanEqual, SpvOpULessThanEqual, 0};
    case OP_GREATER: return (Opcodes){SpvOpFOrdGreaterThan, SpvOpSGreaterThan, SpvOpUGreaterThan, 0};
    case OP_GREATER_EQUAL:
        return (Opcodes){SpvOpFOrdGreaterThanEqual, SpvOpSGreaterThanEqual, SpvOpUGreaterThanEqual, 0};
    case OP_ABS: return (Opcodes){EXT(FAbs), EXT(SAbs), SpvOpCopyObject, 0};
    case OP_SIGN: return (Opcodes){EXT(FSign), EXT(SSign), 0, 0};
    case OP_MIN: return (Opcodes){EXT(FMin), EXT(SMin), EXT(UMin), 0};
    case OP_MAX: return (Opcodes){EXT(FMax), EXT(SMax), EXT(UMax), 0};
    case OP_CLAMP: return (Opcodes){EXT(FClamp), EXT(SClamp), EXT(UClamp), 0};
    case OP_ANY: return (Opcodes){.of_bools = SpvOpAny};
    case OP_ALL: return (Opcodes){.of_bools = SpvOpAll};
    case OP_FLOOR: return of_floats(EXT(Floor));
    case OP_CEIL: return of_floats(EXT(Ceil));
    case OP_TRUNC: return of_floats(EXT(Trunc));
    case OP_FRAC: return of_floats(EXT(Fract));
    case OP_ROUND:
    case OP_ROUND_EVEN: return of_floats(EXT(RoundEven));
    case OP_FMOD: return of_floats(SpvOpFRem);
    case OP_MOD: return of_floats(SpvOpFMod);
    case OP_STEP: return of_floats(EXT(Step));
    case OP_SMOOTHSTEP: return of_floats(EXT(SmoothStep));
    case OP_LERP: return of_floats(EXT(FMix));
    case OP_MAD: return of_floats(EXT(Fma));
    case OP_SQRT: return of_floats(EXT(Sqrt));
    case OP_RSQRT: return of_floats(EXT(InverseSqrt));
    case OP_POW: return of_floats(SINGLE(Pow));
    case OP_EXP: return of_floats(SINGLE(Exp));
    case OP_EXP2: return of_floats(SINGLE(Exp2));
    case OP_LOG: return of_floats(SINGLE(Log));
    case OP_LOG2: return of_floats(SINGLE(Log2));
    case OP_RADIANS: return of_floats(SINGLE(Radians));
    case OP_DEGREES: return of_floats(SINGLE(Degrees));
    case OP_SIN: return of_floats(SINGLE(Sin));
    case OP_COS: return of_floats(SINGLE(Cos));
    case OP_TAN: return of_floats(SINGLE(Tan));
    case OP_ASIN: return of_floats(SINGLE(Asin));
    case OP_ACOS: return of_floats(SINGLE(Acos));
    case OP_ATAN: return of_floats(SINGLE(Atan));
    case OP_ATAN2: return of_floats(SINGLE(Atan2));
    case OP_SINH: return of_floats(SINGLE(Sinh));
    case OP_COSH: return of_floats(SINGLE(Cosh));
    case OP_TANH: return of_floats(SINGLE(Tanh));
    case OP_ASINH: return of_floats(SINGLE(Asinh));
    case OP_ACOSH: return of_floats(SINGLE(Acosh));
    case OP_ATANH: return of_floats(SINGLE(Atanh));
    case OP_IS_NAN: return of_floats(SpvOpIsNan);
    case OP_IS_INF: return of_floats(SpvOpIsInf);
    case OP_DOT: return of_floats(SpvOpDot);
    case OP_LENGTH: return of_floats(EXT(Length));
    case OP_DISTANCE: return of_floats(EXT(Distance));
    case OP_CROSS: return of_floats(EXT(Cross));
    case OP_NORMALIZE: return of_floats(EXT(Normalize));
    case OP_REFLECT: return of_floats(EXT(Reflect));
    case OP_REFRACT: return of_floats(EXT(Refract));
    case OP_FACEFORWARD: return of_floats(EXT(FaceForward));
    case OP_DETERMINANT: return of_floats(EXT(Determinant));
    case OP_INVERSE: return of_floats(EXT(MatrixInverse));
    /* `operate` makes these of other operations. */
    case OP_SATURATE: case OP_RCP: case OP_LOG10: case OP_IS_FINITE: case OP_MATMUL: case OP_OUTER:
    case OP_TRANSPOSE:
    /* The writer reads printed text, which has none of these. */
    case OP_SUM: case OP_GUARD: case OP_WITH_SLOPE: case OP_CAP:
    CASES_OF(COMPOSITE) CASES_OF(CONTROL) case OP_COUNT: break;
    }
    /* clang-format on */
    return (Opcodes){0};
}

TypedId operate2(SpirvWriter *writer, Op op, TypedId a, TypedId b)
{
    bool is_test = op_info(op)->shape == SHAPE_TEST;
    return operate(writer, op, is_test ? type_with_scalar(writer->types, a.type, SCALAR_BOOL) : a.type,
                   two_inputs(a, b));
}

TypedId operate_with(SpirvWriter *writer, Op op, TypedId a, double number)
{
    return operate2(writer, op, a, number_term(writer, a.type, number));
}

uint32_t opcode_for(const SpirvWriter *writer, Op op, Scalar scalar)
{
    Opcodes opcodes = opcodes_of(op);
    if (scalar == SCALAR_BOOL)
        return opcodes.of_bools;
    if (!scalar_is_float(scalar)) /* GLSL leaves negative operands open, and its users know glslang's answer */
        return scalar_is_unsigned(scalar)      ? opcodes.of_unsigned
               : op == OP_REM && !writer->hlsl ? SpvOpSMod
                                               : opcodes.of_signed;
    if (writer->hlsl && (op == OP_MIN || op == OP_MAX || op == OP_CLAMP)) /* these pass over a NaN in HLSL */
        return op == OP_MIN ? EXT(NMin) : op == OP_MAX ? EXT(NMax) : EXT(NClamp);
    return opcodes.of_floats;
}

static TypedId exactly(SpirvWriter *writer, TypedId term)
{
    if (writer->shader->is_precise && type_is_float(term.type))
        decorate(&writer->out, term.id, WORDS(SpvDecorationNoContraction));
    return term;
}

static TypedId in_single_precision(SpirvWriter *writer, Op op, const Type *type, Inputs x)
{
    const Type *single = type_with_scalar(writer->types, type, SCALAR_FLOAT);
    for (int i = 0; i < op_info(op)->arity; i++)
        x.at[i] = converted(writer, x.at[i], single);
    return converted(writer, operate(writer, op, single, x), type);
}

static TypedId from_table(SpirvWriter *writer, Op op, const Type *type, Inputs x)
{
    uint32_t code = opcode_for(writer, op, x.at[0].type->scalar);
    if (!code)
        decline(writer, "the operation %s on '%s'", op_info(op)->name,
                type_spelling(writer->arena, x.at[0].type, writer->shader->dialect.language));
    if ((code & NO_DOUBLES) && type->scalar == SCALAR_DOUBLE)
        return in_single_precision(writer, op, type, x);
    Id ids[COUNT_OF(x.at)];
    Words operands = {ids, (size_t)op_info(op)->arity, 0};
    FOR_EACH (i, operands)
        ids[i] = x.at[i].id;
    type_id(writer, x.at[0].type);
    if (code & EXTENDED)
        return emit_extended(writer, code & (EXTENDED - 1), type, operands);
    return exactly(writer, emit(writer, code, type, operands));
}

static TypedId lane_sum(SpirvWriter *writer, TypedId vector)
{
    TypedId sum = part_of(writer, vector, 0);
    for (uint32_t i = 1; i < vector.type->count; i++)
        sum = operate2(writer, OP_ADD, sum, part_of(writer, vector, i));
    return sum;
}

/* Row `row` of the result, the long way. */
static TypedId matrix_row(SpirvWriter *writer, Op op, const Type *type, Inputs x, uint32_t row)
{
    Id cells[4] = {0};
    switch (op) {
    case OP_MATMUL: return operate(writer, op, type, two_inputs(part_of(writer, x.at[0], row), x.at[1]));
    case OP_OUTER: return operate2(writer, OP_MUL, splat(writer, type, part_of(writer, x.at[0], row)), x.at[1]);
    case OP_TRANSPOSE:
        for (uint32_t i = 0; i < type->count; i++)
            cells[i] = part_of(writer, part_of(writer, x.at[0], i), row).id;
        return compose(writer, type, (Words){cells, type->count, 0});
    default: break;
    }
    for (int i = 0; i < op_info(op)->arity; i++)
        x.at[i] = part_of(writer, x.at[i], row);
    return operate(writer, op, type, x);
}

static TypedId matrix_result(SpirvWriter *writer, Op op, const Type *type, Inputs x)
{
    if (is_native_matrix(type)) {
        if (op == OP_MATMUL && is_native_matrix(x.at[0].type) && is_native_matrix(x.at[1].type))
            return exactly(writer, emit(writer, SpvOpMatrixTimesMatrix, type, WORDS(x.at[1].id, x.at[0].id)));
        if (op == OP_OUTER)
            return exactly(writer, emit(writer, SpvOpOuterProduct, type, WORDS(x.at[1].id, x.at[0].id)));
        if (op == OP_TRANSPOSE)
            return emit(writer, SpvOpTranspose, type, WORDS(x.at[0].id));
        if (op == OP_INVERSE)
            return from_table(writer, op, type, x);
    }
    Id rows[4] = {0};
    for (uint32_t i = 0; i < type->count; i++)
        rows[i] = matrix_row(writer, op, type->element, x, i).id;
    return compose(writer, type, (Words){rows, type->count, 0});
}

static TypedId vector_product(SpirvWriter *writer, const Type *type, TypedId a, TypedId b)
{
    bool matrix_first = a.type->kind == TYPE_MATRIX;
    if (is_native_matrix(matrix_first ? a.type : b.type))
        return exactly(writer, emit(writer, matrix_first ? SpvOpVectorTimesMatrix : SpvOpMatrixTimesVector, type,
                                    WORDS(b.id, a.id)));
    Id lanes[4] = {0};
    TypedId sum = {0};
    for (uint32_t i = 0; i < a.type->count; i++) {
        TypedId part = part_of(writer, a, i);
        if (matrix_first) {
            lanes[i] = operate(writer, OP_DOT, vector_of(writer, type->scalar, 1), two_inputs(part, b)).id;
            continue;
        }
        part = splat(writer, type, part);
        part = operate2(writer, OP_MUL, part, part_of(writer, b, i));
        sum = i ? operate2(writer, OP_ADD, sum, part) : part;
    }
    return matrix_first ? compose(writer, type, (Words){lanes, a.type->count, 0}) : sum;
}

/* HLSL takes the count modulo the width. */
static TypedId shift(SpirvWriter *writer, Op op, const Type *type, Inputs x)
{
    TypedId count =
        writer->hlsl ? operate_with(writer, OP_BIT_AND, x.at[1], width_of(writer, type->scalar) - 1) : x.at[1];
    return from_table(writer, op, type, two_inputs(x.at[0], count));
}

static TypedId is_finite(SpirvWriter *writer, const Type *type, Inputs x)
{
    TypedId nan = operate(writer, OP_IS_NAN, type, x), infinite = operate(writer, OP_IS_INF, type, x);
    return operate(writer, OP_NOT, type, one_input(operate2(writer, OP_OR, nan, infinite)));
}

TypedId operate(SpirvWriter *writer, Op op, const Type *type, Inputs x)
{
    if (type->kind == TYPE_MATRIX)
        return matrix_result(writer, op, type, x);
    bool of_floats = type_is_float(x.at[0].type), of_scalars = flattened(writer, x.at[0].type)->kind == TYPE_SCALAR;
    if ((op == OP_ANY || op == OP_ALL || op == OP_DETERMINANT) && of_scalars)
        return (TypedId){x.at[0].id, type};
    if (op == OP_DOT && (of_scalars || !of_floats))
        return lane_sum(writer, operate2(writer, OP_MUL, x.at[0], x.at[1]));
    if (op == OP_MAD && !of_floats)
        return operate2(writer, OP_ADD, operate2(writer, OP_MUL, x.at[0], x.at[1]), x.at[2]);
    switch (op) {
    case OP_MATMUL: return vector_product(writer, type, x.at[0], x.at[1]);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT: return shift(writer, op, type, x);
    case OP_IS_FINITE: return is_finite(writer, type, x);
    case OP_RCP: return operate2(writer, OP_DIV, number_term(writer, type, 1), x.at[0]);
    case OP_LOG10: return operate_with(writer, OP_MUL, operate(writer, OP_LOG2, type, x), log10(2));
    case OP_SATURATE:
        x.at[1] = number_term(writer, type, 0);
        x.at[2] = number_term(writer, type, 1);
        return operate(writer, OP_CLAMP, type, x);
    default: return from_table(writer, op, type, x);
    }
}

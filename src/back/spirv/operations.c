/* Operators and intrinsics: one instruction where SPIR-V has one, and otherwise a few. */
#include <math.h>

#include "back/spirv/writer.h"

enum {
    EXTENDED = 1 << 16, /* of GLSL.std.450 */
    NO_DOUBLES = 1 << 17,
};

#define EXT(name) (EXTENDED | GLSLstd450##name)
#define SINGLE(name) (EXT(name) | NO_DOUBLES)

/* clang-format off */
static const struct {
    uint32_t of_floats, of_signed, of_unsigned, of_bools;
} opcodes[OP_COUNT] = {
    [OP_ADD] = {SpvOpFAdd, SpvOpIAdd, SpvOpIAdd, 0},
    [OP_SUB] = {SpvOpFSub, SpvOpISub, SpvOpISub, 0},
    [OP_MUL] = {SpvOpFMul, SpvOpIMul, SpvOpIMul, 0},
    [OP_DIV] = {SpvOpFDiv, SpvOpSDiv, SpvOpUDiv, 0},
    [OP_REM] = {0, SpvOpSRem, SpvOpUMod, 0},
    [OP_NEG] = {SpvOpFNegate, SpvOpSNegate, SpvOpSNegate, 0},
    [OP_AND] = {.of_bools = SpvOpLogicalAnd},
    [OP_OR] = {.of_bools = SpvOpLogicalOr},
    [OP_NOT] = {.of_bools = SpvOpLogicalNot},
    [OP_BIT_AND] = {0, SpvOpBitwiseAnd, SpvOpBitwiseAnd, SpvOpLogicalAnd},
    [OP_BIT_OR] = {0, SpvOpBitwiseOr, SpvOpBitwiseOr, SpvOpLogicalOr},
    [OP_BIT_XOR] = {0, SpvOpBitwiseXor, SpvOpBitwiseXor, SpvOpLogicalNotEqual},
    [OP_BIT_NOT] = {0, SpvOpNot, SpvOpNot, 0},
    [OP_SHIFT_LEFT] = {0, SpvOpShiftLeftLogical, SpvOpShiftLeftLogical, 0},
    [OP_SHIFT_RIGHT] = {0, SpvOpShiftRightArithmetic, SpvOpShiftRightLogical, 0},
    [OP_EQUAL] = {SpvOpFOrdEqual, SpvOpIEqual, SpvOpIEqual, SpvOpLogicalEqual},
    [OP_NOT_EQUAL] = {SpvOpFUnordNotEqual, SpvOpINotEqual, SpvOpINotEqual, SpvOpLogicalNotEqual},
    [OP_LESS] = {SpvOpFOrdLessThan, SpvOpSLessThan, SpvOpULessThan, 0},
    [OP_LESS_EQUAL] = {SpvOpFOrdLessThanEqual, SpvOpSLessThanEqual, SpvOpULessThanEqual, 0},
    [OP_GREATER] = {SpvOpFOrdGreaterThan, SpvOpSGreaterThan, SpvOpUGreaterThan, 0},
    [OP_GREATER_EQUAL] = {SpvOpFOrdGreaterThanEqual, SpvOpSGreaterThanEqual, SpvOpUGreaterThanEqual, 0},
    [OP_ABS] = {EXT(FAbs), EXT(SAbs), SpvOpCopyObject, 0},
    [OP_SIGN] = {EXT(FSign), EXT(SSign), 0, 0},
    [OP_MIN] = {EXT(FMin), EXT(SMin), EXT(UMin), 0},
    [OP_MAX] = {EXT(FMax), EXT(SMax), EXT(UMax), 0},
    [OP_CLAMP] = {EXT(FClamp), EXT(SClamp), EXT(UClamp), 0},
    [OP_ANY] = {.of_bools = SpvOpAny},
    [OP_ALL] = {.of_bools = SpvOpAll},
#define FLOAT(op, code) [OP_##op] = {.of_floats = (code)}
    FLOAT(FLOOR, EXT(Floor)), FLOAT(CEIL, EXT(Ceil)), FLOAT(TRUNC, EXT(Trunc)), FLOAT(FRAC, EXT(Fract)),
    FLOAT(ROUND, EXT(RoundEven)), FLOAT(ROUND_EVEN, EXT(RoundEven)), FLOAT(FMOD, SpvOpFRem), FLOAT(MOD, SpvOpFMod),
    FLOAT(STEP, EXT(Step)), FLOAT(SMOOTHSTEP, EXT(SmoothStep)), FLOAT(LERP, EXT(FMix)), FLOAT(MAD, EXT(Fma)),
    FLOAT(SQRT, EXT(Sqrt)), FLOAT(RSQRT, EXT(InverseSqrt)), FLOAT(POW, SINGLE(Pow)), FLOAT(EXP, SINGLE(Exp)),
    FLOAT(EXP2, SINGLE(Exp2)), FLOAT(LOG, SINGLE(Log)), FLOAT(LOG2, SINGLE(Log2)),
    FLOAT(RADIANS, SINGLE(Radians)), FLOAT(DEGREES, SINGLE(Degrees)),
    FLOAT(SIN, SINGLE(Sin)), FLOAT(COS, SINGLE(Cos)), FLOAT(TAN, SINGLE(Tan)), FLOAT(ASIN, SINGLE(Asin)),
    FLOAT(ACOS, SINGLE(Acos)), FLOAT(ATAN, SINGLE(Atan)), FLOAT(ATAN2, SINGLE(Atan2)), FLOAT(SINH, SINGLE(Sinh)),
    FLOAT(COSH, SINGLE(Cosh)), FLOAT(TANH, SINGLE(Tanh)), FLOAT(ASINH, SINGLE(Asinh)), FLOAT(ACOSH, SINGLE(Acosh)),
    FLOAT(ATANH, SINGLE(Atanh)), FLOAT(IS_NAN, SpvOpIsNan), FLOAT(IS_INF, SpvOpIsInf), FLOAT(DOT, SpvOpDot),
    FLOAT(LENGTH, EXT(Length)), FLOAT(DISTANCE, EXT(Distance)), FLOAT(CROSS, EXT(Cross)),
    FLOAT(NORMALIZE, EXT(Normalize)), FLOAT(REFLECT, EXT(Reflect)), FLOAT(REFRACT, EXT(Refract)),
    FLOAT(FACEFORWARD, EXT(FaceForward)), FLOAT(DETERMINANT, EXT(Determinant)), FLOAT(INVERSE, EXT(MatrixInverse)),
#undef FLOAT
};
/* clang-format on */

Term operate2(Writer *writer, Op op, Term a, Term b)
{
    bool is_test = op_info(op)->shape == SHAPE_TEST;
    return operate(writer, op, is_test ? type_with_scalar(writer->types, a.type, SCALAR_BOOL) : a.type,
                   two_inputs(a, b));
}

Term operate_with(Writer *writer, Op op, Term a, double number)
{
    return operate2(writer, op, a, number_term(writer, a.type, number));
}

static uint32_t opcode_for(const Writer *writer, Op op, Scalar scalar)
{
    if (scalar == SCALAR_BOOL)
        return opcodes[op].of_bools;
    if (!scalar_is_float(scalar)) /* GLSL leaves negative operands open, and its users know glslang's answer */
        return scalar_is_unsigned(scalar)      ? opcodes[op].of_unsigned
               : op == OP_REM && !writer->hlsl ? SpvOpSMod
                                               : opcodes[op].of_signed;
    if (writer->hlsl && (op == OP_MIN || op == OP_MAX || op == OP_CLAMP)) /* these pass over a NaN in HLSL */
        return op == OP_MIN ? EXT(NMin) : op == OP_MAX ? EXT(NMax) : EXT(NClamp);
    return opcodes[op].of_floats;
}

static Term exactly(Writer *writer, Term term)
{
    if (writer->shader->is_precise && type_is_float(term.type))
        decorate(&writer->out, term.id, WORDS(SpvDecorationNoContraction));
    return term;
}

static Term in_single_precision(Writer *writer, Op op, const Type *type, Inputs x)
{
    const Type *single = type_with_scalar(writer->types, type, SCALAR_FLOAT);
    for (int i = 0; i < op_info(op)->arity; i++)
        x.at[i] = converted(writer, x.at[i], single);
    return converted(writer, operate(writer, op, single, x), type);
}

static Term from_table(Writer *writer, Op op, const Type *type, Inputs x)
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

static Term lane_sum(Writer *writer, Term vector)
{
    Term sum = part_of(writer, vector, 0);
    for (uint32_t i = 1; i < vector.type->count; i++)
        sum = operate2(writer, OP_ADD, sum, part_of(writer, vector, i));
    return sum;
}

/* Row `row` of the result, the long way. */
static Term matrix_row(Writer *writer, Op op, const Type *type, Inputs x, uint32_t row)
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

static Term matrix_result(Writer *writer, Op op, const Type *type, Inputs x)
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

static Term vector_product(Writer *writer, const Type *type, Term a, Term b)
{
    bool matrix_first = a.type->kind == TYPE_MATRIX;
    if (is_native_matrix(matrix_first ? a.type : b.type))
        return exactly(writer, emit(writer, matrix_first ? SpvOpVectorTimesMatrix : SpvOpMatrixTimesVector, type,
                                    WORDS(b.id, a.id)));
    Id lanes[4] = {0};
    Term sum = {0};
    for (uint32_t i = 0; i < a.type->count; i++) {
        Term part = part_of(writer, a, i);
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
static Term shift(Writer *writer, Op op, const Type *type, Inputs x)
{
    Term count = writer->hlsl ? operate_with(writer, OP_BIT_AND, x.at[1], width_of(writer, type->scalar) - 1) : x.at[1];
    return from_table(writer, op, type, two_inputs(x.at[0], count));
}

static Term is_finite(Writer *writer, const Type *type, Inputs x)
{
    Term nan = operate(writer, OP_IS_NAN, type, x), infinite = operate(writer, OP_IS_INF, type, x);
    return operate(writer, OP_NOT, type, one_input(operate2(writer, OP_OR, nan, infinite)));
}

Term operate(Writer *writer, Op op, const Type *type, Inputs x)
{
    if (type->kind == TYPE_MATRIX)
        return matrix_result(writer, op, type, x);
    bool of_floats = type_is_float(x.at[0].type), of_scalars = flattened(writer, x.at[0].type)->kind == TYPE_SCALAR;
    if ((op == OP_ANY || op == OP_ALL || op == OP_DETERMINANT) && of_scalars)
        return (Term){x.at[0].id, type};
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

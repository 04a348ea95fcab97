/* Built-ins that have no operation in the IR. No gradient goes through one, so where a lone thread cannot know its
 * result, any function of its operands will do. */
#include <math.h>

#include "ir/evaluate.h"
#include "ir/interpret/state.h"

static uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static uint64_t ones(uint64_t bits)
{
    return bits ? 1 + ones(bits & (bits - 1)) : 0;
}

/* -1 for none. */
static uint64_t highest_bit(uint64_t bits)
{
    return bits ? 1 + highest_bit(bits >> 1) : UINT64_MAX;
}

/* One lane of the operands of a function on bits. */
typedef struct Bits {
    uint64_t x[4];
    unsigned width;
    bool is_signed;
} Bits;

static uint64_t unchanged(Bits bits)
{
    return bits.x[0];
}

static uint64_t counted(Bits bits)
{
    return ones(bits.x[0] & low_bits(bits.width));
}

static uint64_t reversed(Bits bits)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < bits.width; bit++)
        result = result << 1 | (bits.x[0] >> bit & 1);
    return result;
}

static uint64_t lowest(Bits bits)
{
    return highest_bit(bits.x[0] & (0 - bits.x[0]));
}

static uint64_t highest(Bits bits)
{
    return highest_bit(bits.is_signed && bits.x[0] >> 63 ? ~bits.x[0] : bits.x[0]);
}

static uint64_t extracted(Bits bits)
{
    uint64_t mask = low_bits(bits.x[2]), field = bits.x[0] >> bits.x[1] % 64 & mask;
    return bits.is_signed && field > mask / 2 ? field | ~mask : field;
}

static uint64_t inserted(Bits bits)
{
    uint64_t mask = low_bits(bits.x[3]) << bits.x[2] % 64;
    return (bits.x[0] & ~mask) | (bits.x[1] << bits.x[2] % 64 & mask);
}

static bool run_by_lanes(Interpreter *interpreter, const Inst *call, uint64_t (*function)(Bits))
{
    const Value *result = call->results.items[0];
    const Type *first = call->operands.items[0]->type;
    if (!type_is_numeric(first) || type_is_float(first))
        return false;
    for (size_t lane = 0; lane < result->type->count; lane++) {
        Bits bits = {{0}, 8 * scalar_bytes(first->scalar), !scalar_is_unsigned(first->scalar)};
        for (size_t i = 0; i < call->operands.count && i < COUNT_OF(bits.x); i++) {
            const Value *operand = call->operands.items[i];
            bits.x[i] = (uint64_t)cells_of(interpreter, operand)[lane % operand->type->count].integer;
        }
        cells_of(interpreter, result)[lane].integer = wrap_integer(result->type->scalar, (int64_t)function(bits));
    }
    return true;
}

/* HLSL's, whose exponent is a float, has no sign, as in DXIL. */
static void run_frexp(Interpreter *interpreter, const Inst *call)
{
    Value *const *results = call->results.items;
    Scalar scalar = results[1]->type->scalar;
    for (size_t lane = 0; lane < cell_count(interpreter, results[0]->type); lane++) {
        int exponent = 0;
        double fraction = frexp(cells_of(interpreter, call->operands.items[0])[lane].real, &exponent);
        cells_of(interpreter, results[0])[lane].real = scalar_is_float(scalar) ? fabs(fraction) : fraction;
        cells_of(interpreter, results[1])[lane] = convert_number(SCALAR_INT, scalar, (Number){.integer = exponent});
    }
}

static void seed_results(Interpreter *interpreter, const Inst *call)
{
    uint64_t address = hash_name(call->callee->name);
    FOR_EACH (i, call->operands) {
        const Value *operand = call->operands.items[i];
        size_t count = function_input(call->callee, i)->is_place ? 1 : cell_count(interpreter, operand->type);
        for (size_t lane = 0; lane < count; lane++) {
            Number number = cells_of(interpreter, operand)[lane];
            if (type_is_float(operand->type)) {
                number.real = (float)number.real;
                note_choice(interpreter, call, number.real);
            }
            address = mix_bits(address, (uint64_t)number.integer);
        }
    }
    FOR_EACH (i, call->results) {
        const Value *result = call->results.items[i];
        load_cells(interpreter, mix_bits(address, i), result->type, cells_of(interpreter, result));
    }
}

static bool run_on_bits(Interpreter *interpreter, const Inst *call)
{
    switch ((BitBuiltIn)call->callee->built_in) {
    case BUILT_IN_NONUNIFORM: return run_by_lanes(interpreter, call, unchanged);
    case BUILT_IN_COUNT_BITS: return run_by_lanes(interpreter, call, counted);
    case BUILT_IN_REVERSE_BITS: return run_by_lanes(interpreter, call, reversed);
    case BUILT_IN_LOWEST_BIT: return run_by_lanes(interpreter, call, lowest);
    case BUILT_IN_HIGHEST_BIT: return run_by_lanes(interpreter, call, highest);
    case BUILT_IN_EXTRACT_BITS: return run_by_lanes(interpreter, call, extracted);
    case BUILT_IN_INSERT_BITS: return run_by_lanes(interpreter, call, inserted);
    case BUILT_IN_FREXP: run_frexp(interpreter, call); return true;
    case BUILT_IN_REGROUP_BITS:
    case BUILT_IN_PACK_BYTES:
    case BUILT_IN_CLAMP_TO_BYTES:
    case BUILT_IN_UNPACK_BYTES:
    case BUILT_IN_ADD_DOT_OF_BYTES:
    case BUILT_IN_DOT_OF_BYTES: seed_results(interpreter, call); return true;
    case BUILT_IN_ADD_WITH_CARRY:
    case BUILT_IN_SUBTRACT_WITH_BORROW:
    case BUILT_IN_WIDE_UNSIGNED_PRODUCT:
    case BUILT_IN_WIDE_SIGNED_PRODUCT:
    case BUILT_IN_COLOR_TO_BYTES: break;
    }
    return false;
}

bool run_built_in(Interpreter *interpreter, const Inst *call)
{
    const Function *callee = call->callee;
    bool is_seeded = false;
    switch (family_of(callee->built_in)) {
    case FAMILY_BIT: return run_on_bits(interpreter, call);
    case FAMILY_SYSTEM:
    case FAMILY_RAY:
    case FAMILY_PACKING:
    case FAMILY_LOOKUP:
    case FAMILY_RESOURCE: is_seeded = !(callee->effects & EFFECT_WRITES); break;
    case FAMILY_WAVE: is_seeded = !call->operands.count; break;
    case FAMILY_NONE:
    case FAMILY_DERIVATIVE:
    case FAMILY_BARRIER:
    case FAMILY_ATOMIC: break;
    }
    if (is_seeded)
        seed_results(interpreter, call);
    return is_seeded;
}

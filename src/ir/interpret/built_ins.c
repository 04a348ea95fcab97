/* Built-ins that have no operation in the IR. No gradient goes through one, so where a lone thread cannot know its
 * result, any function of its operands will do. */
#include <math.h>
#include <string.h>

#include "ir/evaluate.h"
#include "ir/interpret/state.h"

static uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static uint64_t reversed(const uint64_t *x, unsigned width)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < width; bit++)
        result = result << 1 | (x[0] >> bit & 1);
    return result;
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

static uint64_t extracted(const uint64_t *x, bool is_signed)
{
    uint64_t mask = low_bits(x[2]), field = x[0] >> x[1] % 64 & mask;
    return is_signed && field > mask / 2 ? field | ~mask : field;
}

static uint64_t inserted(const uint64_t *x)
{
    uint64_t mask = low_bits(x[3]) << x[2] % 64;
    return (x[0] & ~mask) | (x[1] << x[2] % 64 & mask);
}

static bool is_named(const Function *function, const char *hlsl, const char *glsl)
{
    return !strcmp(function->name, glsl) || (hlsl && !strcmp(function->name, hlsl));
}

/* One lane. False for a function that is none of these. */
static bool work_on_bits(const Function *function, Scalar scalar, const uint64_t *x, uint64_t *result)
{
    unsigned width = 8 * scalar_bytes(scalar);
    bool is_signed = !scalar_is_unsigned(scalar);
    if (is_named(function, "reversebits", "bitfieldReverse"))
        *result = reversed(x, width);
    else if (is_named(function, "countbits", "bitCount"))
        *result = ones(x[0] & low_bits(width));
    else if (is_named(function, "firstbitlow", "findLSB"))
        *result = highest_bit(x[0] & (0 - x[0]));
    else if (is_named(function, "firstbithigh", "findMSB"))
        *result = highest_bit(is_signed && x[0] >> 63 ? ~x[0] : x[0]);
    else if (is_named(function, NULL, "bitfieldExtract"))
        *result = extracted(x, is_signed);
    else if (is_named(function, NULL, "bitfieldInsert"))
        *result = inserted(x);
    else if (is_named(function, "NonUniformResourceIndex", "nonuniformEXT"))
        *result = x[0];
    else
        return false;
    return true;
}

static bool run_bit_function(Interpreter *interpreter, const Inst *call)
{
    const Value *result = call->results.items[0];
    for (size_t lane = 0; lane < result->type->count; lane++) {
        uint64_t x[4] = {0}, bits;
        for (size_t i = 0; i < call->operands.count && i < COUNT_OF(x); i++) {
            const Value *operand = call->operands.items[i];
            x[i] = (uint64_t)cells_of(interpreter, operand)[lane % operand->type->count].integer;
        }
        if (!work_on_bits(call->callee, call->operands.items[0]->type->scalar, x, &bits))
            return false;
        cells_of(interpreter, result)[lane].integer = wrap_integer(result->type->scalar, (int64_t)bits);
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
                note_choice(interpreter, number.real);
            }
            address = mix_bits(address, (uint64_t)number.integer);
        }
    }
    FOR_EACH (i, call->results) {
        const Value *result = call->results.items[i];
        load_cells(interpreter, mix_bits(address, i), result->type, cells_of(interpreter, result));
    }
}

bool run_built_in(Interpreter *interpreter, const Inst *call)
{
    const Function *callee = call->callee;
    if (!call->results.count || (callee->effects & EFFECT_WRITES))
        return false;
    const Type *first = call->operands.count ? call->operands.items[0]->type : NULL;
    if (!first || callee->reinterprets || callee->is_method || first->kind == TYPE_RESOURCE) {
        seed_results(interpreter, call);
        return true;
    }
    if (is_named(callee, NULL, "frexp")) {
        run_frexp(interpreter, call);
        return true;
    }
    return type_is_numeric(first) && !type_is_float(first) && run_bit_function(interpreter, call);
}

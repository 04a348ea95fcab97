#include "layout.h"

#include <math.h>

static const struct {
    const char *name;
    Scalar scalar;
} types[] = {
    [DSHADE_FLOAT16] = {"float16", {FLOAT, 16}},  [DSHADE_FLOAT32] = {"float32", {FLOAT, 32}},
    [DSHADE_FLOAT64] = {"float64", {FLOAT, 64}},  [DSHADE_INT8] = {"int8", {SIGNED, 8}},
    [DSHADE_INT16] = {"int16", {SIGNED, 16}},     [DSHADE_INT32] = {"int32", {SIGNED, 32}},
    [DSHADE_INT64] = {"int64", {SIGNED, 64}},     [DSHADE_UINT8] = {"uint8", {UNSIGNED, 8}},
    [DSHADE_UINT16] = {"uint16", {UNSIGNED, 16}}, [DSHADE_UINT32] = {"uint32", {UNSIGNED, 32}},
    [DSHADE_UINT64] = {"uint64", {UNSIGNED, 64}},
};

Scalar scalar_of_type(dshade_type type)
{
    return types[type].scalar;
}

const char *name_of_type(dshade_type type)
{
    return types[type].name;
}

dshade_type type_of_scalar(Scalar scalar)
{
    for (size_t type = 0; type < COUNT_OF(types); type++)
        if (types[type].scalar.coding == scalar.coding && types[type].scalar.bits >= scalar.bits)
            return (dshade_type)type;
    return scalar.coding == ABSENT ? DSHADE_FLOAT64 : DSHADE_FLOAT32;
}

bool add_run(Runs *runs, size_t closed, Run run)
{
    Run *last = runs->count > closed ? &LAST(*runs) : NULL;
    if (!last || !is_same_scalar(last->scalar, run.scalar) ||
        last->first_bit + last->count * last->scalar.bits != run.first_bit)
        return PUSH(*runs, run);
    last->count += run.count;
    return true;
}

static bool is_same_layout(const Layout *a, const Layout *b)
{
    return a->runs.count == b->runs.count && a->head_runs == b->head_runs && a->head_bytes == b->head_bytes &&
           a->stride == b->stride && !memcmp(a->runs.items, b->runs.items, a->runs.count * sizeof(Run));
}

static void summarize(Layout *layout)
{
    bool is_mixed = false;
    FOR_EACH (i, layout->runs) {
        const Run *run = &layout->runs.items[i];
        *(i < layout->head_runs ? &layout->head_count : &layout->element_count) += run->count;
        if (run->scalar.coding == ABSENT)
            continue;
        is_mixed |= layout->scalar.coding != ABSENT && !is_same_scalar(layout->scalar, run->scalar);
        layout->scalar = run->scalar;
    }
    if (is_mixed)
        layout->scalar = (Scalar){0};
}

const Layout *intern_layout(Layouts *layouts, Layout draft)
{
    Run *only = draft.runs.count == 1 && !draft.head_bytes ? draft.runs.items : NULL;
    draft.is_dense = only && !only->first_bit && only->count * only->scalar.bits == 8 * draft.stride;
    if (draft.is_dense) {
        only->count = 1;
        draft.stride = only->scalar.bits / 8;
    }
    Layout *layout = layouts->first;
    while (layout && !is_same_layout(layout, &draft))
        layout = layout->next;
    if (layout || !(layout = allocate(1, sizeof *layout))) {
        free(draft.runs.items);
        return layout;
    }
    summarize(&draft);
    draft.next = layouts->first;
    *layout = draft;
    return layouts->first = layout;
}

const Layout *strided_layout(Layouts *layouts, Scalar scalar, size_t count, size_t stride)
{
    Layout draft = {.stride = stride};
    return PUSH(draft.runs, (Run){0, count, scalar}) ? intern_layout(layouts, draft) : NULL;
}

const Layout *dense_layout(Layouts *layouts, Scalar scalar)
{
    return strided_layout(layouts, scalar, 1, scalar.bits / 8);
}

const Layout *layout_of_type(Layouts *layouts, dshade_type type)
{
    if ((size_t)type >= COUNT_OF(types)) {
        note_failure(DSHADE_RUN_WRONG_TYPE, "%d is no dshade_type", (int)type);
        return NULL;
    }
    if (!layouts->of_type[type])
        layouts->of_type[type] = dense_layout(layouts, types[type].scalar);
    return layouts->of_type[type];
}

void free_layouts(Layouts *layouts)
{
    for (Layout *layout = layouts->first, *next; layout; layout = next) {
        next = layout->next;
        free(layout->runs.items);
        free(layout);
    }
}

size_t bytes_for(const Layout *layout, size_t count)
{
    size_t rest = count - layout->head_count;
    return layout->head_bytes + (layout->is_dense ? rest : rest / layout->element_count) * layout->stride;
}

static size_t left_in_run(const Cursor *cursor)
{
    return cursor->layout->is_dense ? SIZE_MAX : cursor->layout->runs.items[cursor->run].count - cursor->within;
}

/* By no more than is left in its run. */
static void advance(Cursor *cursor, size_t count)
{
    const Layout *layout = cursor->layout;
    cursor->within += count;
    if (left_in_run(cursor))
        return;
    cursor->within = 0;
    if (++cursor->run == layout->head_runs) {
        cursor->base_bit = 8 * layout->head_bytes;
    } else if (cursor->run == layout->runs.count) {
        cursor->run = layout->head_runs;
        cursor->base_bit += 8 * layout->stride;
    }
}

Cursor cursor_at(const Layout *layout, const void *bytes, size_t first)
{
    Cursor cursor = {layout, (uint8_t *)bytes, .base_bit = layout->head_runs ? 0 : 8 * layout->head_bytes};
    if (first && first >= layout->head_count && !layout->is_dense) {
        first -= layout->head_count;
        cursor.run = layout->head_runs;
        cursor.base_bit = 8 * (layout->head_bytes + first / layout->element_count * layout->stride);
        first %= layout->element_count;
    }
    for (size_t step; first; first -= step)
        advance(&cursor, step = MIN(first, left_in_run(&cursor)));
    return cursor;
}

Scalar scalar_at(const Cursor *cursor)
{
    return cursor->layout->runs.items[cursor->run].scalar;
}

static size_t bit_at(const Cursor *cursor)
{
    const Run *run = &cursor->layout->runs.items[cursor->run];
    return cursor->base_bit + run->first_bit + cursor->within * run->scalar.bits;
}

static uint64_t mask_of(uint32_t bits)
{
    return bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX;
}

/* Vulkan's hosts and devices are both little-endian. */
static uint64_t load_bits(const uint8_t *bytes, size_t bit, uint32_t count)
{
    uint64_t word = 0;
    memcpy(&word, bytes + bit / 8, (bit % 8 + count + 7) / 8);
    return word >> bit % 8 & mask_of(count);
}

static void store_bits(uint8_t *bytes, size_t bit, uint32_t count, uint64_t bits)
{
    uint64_t word = 0;
    size_t length = (bit % 8 + count + 7) / 8;
    memcpy(&word, bytes + bit / 8, length);
    word = (word & ~(mask_of(count) << bit % 8)) | (bits & mask_of(count)) << bit % 8;
    memcpy(bytes + bit / 8, &word, length);
}

static int64_t with_sign(uint64_t bits, uint32_t count)
{
    return (int64_t)(bits >> (count - 1) ? bits | ~mask_of(count) : bits);
}

/* Floats of 16 bits or fewer have five of exponent, and only halves have a sign. */
static int fraction_bits(Scalar scalar)
{
    return scalar.bits == 16 ? 10 : (int)scalar.bits - 5;
}

static double from_small_float(Scalar scalar, uint64_t bits)
{
    int width = fraction_bits(scalar), exponent = (int)(bits >> width & 31);
    uint64_t fraction = bits & mask_of(width);
    double size = exponent == 31
                      ? (fraction ? NAN : INFINITY)
                      : ldexp((double)(fraction + ((uint64_t) !!exponent << width)), MAX(exponent, 1) - 15 - width);
    return bits >> 15 ? -size : size;
}

static uint64_t to_small_float(Scalar scalar, double number)
{
    int width = fraction_bits(scalar);
    uint64_t infinity = (uint64_t)31 << width, sign = scalar.bits == 16 && signbit(number) ? 1 << 15 : 0;
    if (isnan(number))
        return infinity | (uint64_t)1 << (width - 1);
    double size = fmin(sign ? -number : fmax(number, 0), 65536);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return sign | (((uint64_t)(exponent + 14) << width) + (uint64_t)nearbyint(ldexp(size, width - exponent)));
}

static double decode(Scalar scalar, uint64_t bits)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } word = {bits};
    switch (scalar.coding) {
    case FLOAT: return scalar.bits == 64 ? word.real : scalar.bits == 32 ? word.single : from_small_float(scalar, bits);
    case SIGNED: return (double)with_sign(bits, scalar.bits);
    case UNSIGNED: return (double)bits;
    case UNORM: return (double)bits / (double)mask_of(scalar.bits);
    case SNORM: return fmax((double)with_sign(bits, scalar.bits) / (double)mask_of(scalar.bits - 1), -1);
    default: return 0;
    }
}

static bool encode(Scalar scalar, double number, uint64_t *bits)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } word = {0};
    if (is_integer(scalar)) {
        double end = ldexp(1, (int)scalar.bits - (scalar.coding == SIGNED));
        if (number != floor(number) || number >= end || number < (scalar.coding == SIGNED ? -end : 0))
            return false;
        word.bits = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    } else if (scalar.coding == UNORM || scalar.coding == SNORM) {
        double inside = fmin(fmax(number, scalar.coding == SNORM ? -1 : 0), 1);
        word.bits = (uint64_t)llround(inside * (double)mask_of(scalar.bits - (scalar.coding == SNORM)));
    } else if (scalar.bits == 64) {
        word.real = number;
    } else if (scalar.bits == 32) {
        word.single = (float)number;
    } else if (scalar.coding == FLOAT) {
        word.bits = to_small_float(scalar, number);
    }
    *bits = word.bits & mask_of(scalar.bits);
    return true;
}

/* A double cannot stand between integers of 64 bits. */
static bool recode_integer(Scalar to, Scalar from, uint64_t *bits)
{
    bool is_negative = from.coding == SIGNED && with_sign(*bits, from.bits) < 0;
    *bits = is_negative ? (uint64_t)with_sign(*bits, from.bits) : *bits;
    return (!is_negative || to.coding == SIGNED) &&
           (is_negative ? ~*bits : *bits) <= mask_of(to.bits - (to.coding == SIGNED));
}

static bool recode(Scalar to, Scalar from, uint64_t *bits, Rounding rounding)
{
    if (is_integer(to) && is_integer(from))
        return recode_integer(to, from, bits);
    double number = decode(from, *bits);
    if (to.coding == ABSENT)
        return rounding == MAY_DROP || number == 0;
    return encode(to, number, bits) &&
           (rounding != MUST_BE_EXACT || isnan(number) || decode(to, *bits) == number ||
            ((to.coding >= UNORM || from.coding >= UNORM) && (float)decode(to, *bits) == (float)number));
}

static bool refuse_number(Scalar to, double number, size_t index)
{
    static const char *const codings[] = {"", "float", "int", "uint", "unorm", "snorm"};
    if (to.coding == ABSENT)
        return fail(DSHADE_RUN_WRONG_TYPE, "number %zu is %.9g, and has no place there", index, number);
    return fail(DSHADE_RUN_WRONG_TYPE, "number %zu is %.9g, which %s%u cannot hold", index, number, codings[to.coding],
                to.bits);
}

/* These are most of what hosts convert, and compilers vectorize them. */
static bool convert_quickly(uint8_t *to, Scalar wanted, const uint8_t *from, Scalar given, size_t count)
{
    if (wanted.coding != FLOAT || given.coding != FLOAT || wanted.bits + given.bits != 96)
        return false;
    float single;
    double real;
    for (size_t i = 0; i < count && wanted.bits == 32; i++) {
        memcpy(&real, from + 8 * i, 8);
        single = (float)real;
        memcpy(to + 4 * i, &single, 4);
    }
    for (size_t i = 0; i < count && wanted.bits == 64; i++) {
        memcpy(&single, from + 4 * i, 4);
        real = single;
        memcpy(to + 8 * i, &real, 8);
    }
    return true;
}

bool convert(Cursor to, Cursor from, size_t count, Rounding rounding)
{
    for (size_t done = 0, step; done < count; done += step) {
        step = MIN(count - done, MIN(left_in_run(&to), left_in_run(&from)));
        Scalar wanted = scalar_at(&to), given = scalar_at(&from);
        size_t to_bit = bit_at(&to), from_bit = bit_at(&from);
        if (is_same_scalar(wanted, given) && given.bits % 8 == 0)
            memcpy(to.bytes + to_bit / 8, from.bytes + from_bit / 8, step * given.bits / 8);
        else if (rounding == MUST_BE_EXACT ||
                 !convert_quickly(to.bytes + to_bit / 8, wanted, from.bytes + from_bit / 8, given, step))
            for (size_t i = 0; i < step; i++) {
                uint64_t old = load_bits(from.bytes, from_bit + i * given.bits, given.bits), bits = old;
                if (!recode(wanted, given, &bits, rounding))
                    return refuse_number(wanted, decode(given, old), done + i);
                store_bits(to.bytes, to_bit + i * wanted.bits, wanted.bits, bits);
            }
        advance(&to, step);
        advance(&from, step);
    }
    return true;
}

#include "kernel/access/bits.h"

#include "analysis/effects.h"
#include "analysis/range.h"
#include "base/key.h"

enum { DEEPEST_TRACE = 64, HALF_BITS = 16, BYTE_BITS = 8 };

/* A float keeps at least what a bfloat16 does, and a half what the blue of R11G11B10 does. */
const Piece WHOLE_FLOAT = {ENCODING_FLOAT, WORD_BITS - 1, 16, false};
static const Piece WHOLE_HALF = {ENCODING_HALF, HALF_BITS - 1, 11, false};

bool are_same_pieces(Piece a, Piece b)
{
    return a.encoding == b.encoding && a.top == b.top && a.width == b.width && a.is_unsigned == b.is_unsigned;
}

const Type *type_of_leaf(Component leaf)
{
    const Type *type = leaf.value->type;
    FOR_EACH (i, leaf.path)
        type = type_part(type, (uint32_t)leaf.path.items[i]->number.integer);
    return type;
}

Component leaf_inside(Module *module, Arena *arena, Component leaf, uint32_t index)
{
    if (type_of_leaf(leaf)->kind == TYPE_SCALAR)
        return leaf;
    leaf.path = values_copy(arena, leaf.path);
    PUSH(arena, leaf.path, constant_int(module, index));
    return leaf;
}

static Component part_of(const BitTracer *tracer, Value *value, uint32_t index)
{
    return leaf_inside(tracer->module, tracer->arena, (Component){.value = value}, index);
}

static uint32_t first_step(Component leaf)
{
    return leaf.path.count ? (uint32_t)leaf.path.items[0]->number.integer : 0;
}

static Key key_of(const BitTracer *tracer, Component leaf, int what)
{
    Context *context = tracer->module->context;
    Key key = key_with_number(context, key_with_number(context, tracer, leaf.value->serial), (size_t)what);
    FOR_EACH (i, leaf.path)
        key = key_with_number(context, key, (size_t)leaf.path.items[i]->number.integer);
    return key;
}

static int width_of_leaf(Component leaf)
{
    return BYTE_BITS * (int)scalar_bytes(type_of_leaf(leaf)->scalar);
}

/* `count` bits of `from`, starting at its bit `first`, go to bit `to` on. What lies outside a word is 0. */
static void move_bits(WordBits *bits, int64_t to, const WordBits *from, int64_t first, int64_t count)
{
    for (int64_t i = to < 0 ? -to : 0; i < count && to + i < WORD_BITS; i++) {
        bool is_inside = first + i >= 0 && first + i < WORD_BITS;
        bits->from[to + i] = is_inside ? from->from[first + i] : NULL;
        bits->at[to + i] = (int8_t)(is_inside ? from->at[first + i] : 0);
    }
}

static WordBits *new_bits(const BitTracer *tracer)
{
    return NEW(tracer->arena, WordBits);
}

static const WordBits *fresh_bits(BitTracer *tracer, BitSource source, int count)
{
    Key key =
        key_of(tracer, source.leaf, 1 + (int)source.kind + 4 * ((int)source.piece.encoding + 4 * source.piece.top));
    WordBits *bits = map_get(&tracer->known, key);
    if (bits)
        return bits;
    BitSource *kept = NEW(tracer->arena, BitSource);
    *kept = source;
    bits = new_bits(tracer);
    for (int i = 0; i < count && i < WORD_BITS; i++) {
        bits->from[i] = kept;
        bits->at[i] = (int8_t)i;
    }
    map_put(&tracer->known, key, bits);
    return bits;
}

const WordBits *bits_of_source(BitTracer *tracer, SourceKind kind, Component leaf)
{
    return fresh_bits(tracer, (BitSource){kind, .leaf = leaf}, width_of_leaf(leaf));
}

/* Whether its built-in packs numbers, or unpacks them; and then the first piece, and how many there are in a word. */
static uint32_t pieces_of(const Inst *inst, Piece *piece)
{
    BuiltIn built_in = built_in_of(inst);
    const Type *from = inst->operands.count ? inst->operands.items[0]->type : NULL,
               *to = inst->results.count ? inst->results.items[0]->type : NULL;
    *piece = inst->op == OP_BITCAST ? WHOLE_FLOAT : WHOLE_HALF;
    switch (built_in) {
    case BUILT_IN_PACK_HALF:
    case BUILT_IN_UNPACK_HALF: return 1;
    case BUILT_IN_PACK_HALF_2X16:
    case BUILT_IN_UNPACK_HALF_2X16: return 2;
    case BUILT_IN_PACK_UNORM_2X16:
    case BUILT_IN_UNPACK_UNORM_2X16: *piece = (Piece){ENCODING_UNORM, HALF_BITS - 1, HALF_BITS, false}; return 2;
    case BUILT_IN_PACK_SNORM_2X16:
    case BUILT_IN_UNPACK_SNORM_2X16: *piece = (Piece){ENCODING_SNORM, HALF_BITS - 1, HALF_BITS, false}; return 2;
    case BUILT_IN_PACK_UNORM_4X8:
    case BUILT_IN_UNPACK_UNORM_4X8: *piece = (Piece){ENCODING_UNORM, BYTE_BITS - 1, BYTE_BITS, false}; return 4;
    case BUILT_IN_PACK_SNORM_4X8:
    case BUILT_IN_UNPACK_SNORM_4X8: *piece = (Piece){ENCODING_SNORM, BYTE_BITS - 1, BYTE_BITS, false}; return 4;
    default: break;
    }
    if (!from || !to || !type_is_numeric(from) || !type_is_numeric(to) || type_is_float(from) == type_is_float(to))
        return 0;
    const Type *real = type_is_float(from) ? from : to, *integer = real == from ? to : from;
    if (inst->op == OP_CALL && inst->callee->access.gives_words) {
        *piece = real->count == 1 ? WHOLE_FLOAT : WHOLE_HALF;
        return real->count;
    }
    if (built_in == BUILT_IN_SAME_BITS && real->scalar == SCALAR_HALF)
        return real->count / integer->count;
    return inst->op == OP_BITCAST && real->kind != TYPE_MATRIX && scalar_bytes(real->scalar) == 4;
}

bool decodes_bits(const Inst *inst)
{
    Piece piece;
    return pieces_of(inst, &piece) && type_is_float(inst->results.items[0]->type);
}

bool encodes_bits(const Inst *inst)
{
    Piece piece;
    return pieces_of(inst, &piece) && !type_is_float(inst->results.items[0]->type);
}

static bool is_zero(const WordBits *bits, int at)
{
    return !bits->from[at] && !bits->at[at];
}

const WordBits *decoded_bits(BitTracer *tracer, const Inst *inst, uint32_t lane, Piece *piece)
{
    uint32_t count = pieces_of(inst, piece);
    if (!count || type_is_float(inst->operands.items[0]->type))
        return NULL;
    const WordBits *bits = trace_bits(tracer, part_of(tracer, inst->operands.items[0], lane / count));
    piece->top += (int)(lane % count) * (piece->top + 1);
    if (piece->encoding == ENCODING_HALF && is_zero(bits, piece->top))
        *piece = (Piece){ENCODING_HALF, piece->top - 1, piece->width - 1, true};
    return bits;
}

static const WordBits *encoded_bits(BitTracer *tracer, const Inst *inst, uint32_t lane)
{
    Piece piece;
    uint32_t count = pieces_of(inst, &piece);
    if (!count || !type_is_numeric(inst->operands.items[0]->type) || type_is_float(inst->results.items[0]->type))
        return NULL;
    WordBits *bits = new_bits(tracer);
    int width = piece.top + 1;
    for (uint32_t i = 0; i < count; i++) {
        Component number = part_of(tracer, inst->operands.items[0], lane * count + i);
        move_bits(bits, (int64_t)i * width, fresh_bits(tracer, (BitSource){SOURCE_NUMBER, number, piece}, width), 0,
                  width);
    }
    return bits;
}

const BitSource *source_of_piece(const WordBits *bits, Piece piece, Piece *own)
{
    if (piece.top >= WORD_BITS || piece.top + 1 < piece.width)
        return NULL;
    const BitSource *source = bits->from[piece.top];
    for (int i = 1; i < piece.width; i++)
        if (bits->from[piece.top - i] != source || bits->at[piece.top - i] != bits->at[piece.top] - i)
            return NULL;
    *own = piece;
    own->top = (unsigned char)bits->at[piece.top];
    if (!source || source->kind != SOURCE_NUMBER)
        return source && source->kind != SOURCE_OTHER ? source : NULL;
    bool is_it = own->encoding == source->piece.encoding && own->top + own->is_unsigned == source->piece.top &&
                 own->width + own->is_unsigned == source->piece.width;
    return is_it ? source : NULL;
}

static Component operand_leaf(const Inst *inst, size_t index, Component like)
{
    Value *operand = inst->operands.items[index];
    return (Component){operand, operand->type->kind == TYPE_SCALAR ? NO_VALUES : like.path};
}

/* -1 unless all its bits are constant. */
static int64_t number_in(const WordBits *bits)
{
    int64_t number = 0;
    for (int i = 0; i < WORD_BITS && number >= 0; i++)
        number = bits->from[i] ? -1 : number | (int64_t)bits->at[i] << i;
    return number;
}

static const WordBits *shifted(const BitTracer *tracer, const WordBits *from, int64_t left, int width)
{
    WordBits *bits = new_bits(tracer);
    move_bits(bits, 0, from, -left, width);
    return bits;
}

/* Bit by bit. A sum is taken so too, where no bit of it can carry. */
static const WordBits *combined(BitTracer *tracer, Op op, const WordBits *a, const WordBits *b, const WordBits *other)
{
    WordBits *bits = new_bits(tracer);
    for (int i = 0; i < WORD_BITS; i++) {
        const WordBits *fixed = !a->from[i] ? a : !b->from[i] ? b : NULL, *rest = fixed == a ? b : a, *result = other;
        fixed = is_zero(b, i) ? b : fixed;
        rest = is_zero(b, i) ? a : rest;
        if (fixed && fixed->at[i] == (op == OP_BIT_AND))
            result = rest;
        else if (op == OP_ADD)
            return NULL;
        else if (fixed && op != OP_BIT_XOR)
            result = fixed;
        move_bits(bits, i, result, i, 1);
    }
    return bits;
}

/* What is added to an encoded number to round it, before the end of its fraction is cut, leaves it that number. */
static bool only_rounds(const WordBits *bits, const Value *added)
{
    const BitSource *source = bits->from[0];
    Range range = range_of(added);
    return source && source->kind == SOURCE_NUMBER && source->piece.encoding <= ENCODING_HALF && !bits->at[0] &&
           range.low >= 0 && range.high <= 1 << (source->piece.top + 1 - source->piece.width);
}

/* Whether only the bit for 16 may be set in it. */
static bool picks_a_half(const WordBits *amount, const Value *value)
{
    for (int i = 0; 1 << i < HALF_BITS; i++)
        if (!is_zero(amount, i))
            return false;
    return range_of(value).low >= 0 && range_of(value).high <= HALF_BITS;
}

static const WordBits *trace_arithmetic(BitTracer *tracer, const Inst *inst, Component leaf)
{
    const WordBits *a = trace_bits(tracer, operand_leaf(inst, 0, leaf)),
                   *b = trace_bits(tracer, operand_leaf(inst, 1, leaf));
    int width = width_of_leaf(leaf);
    int64_t number = number_in(b);
    if (inst->op == OP_MUL) {
        const WordBits *scaled = number > 0 ? a : b;
        number = number > 0 ? number : number_in(a);
        return number > 0 && !(number & (number - 1))
                   ? shifted(tracer, scaled, __builtin_ctzll((uint64_t)number), width)
                   : NULL;
    }
    if (inst->op == OP_SHIFT_LEFT)
        return number >= 0 && number < width ? shifted(tracer, a, number, width) : NULL;
    const WordBits *other = bits_of_source(tracer, SOURCE_OTHER, leaf);
    if (inst->op == OP_SHIFT_RIGHT && number >= 0 && number < width) {
        WordBits *bits = new_bits(tracer);
        move_bits(bits, 0, a, number, width);
        if (!scalar_is_unsigned(leaf.value->type->scalar))
            move_bits(bits, width - number, other, width - number, number);
        return bits;
    }
    if (inst->op == OP_SHIFT_RIGHT)
        return picks_a_half(b, inst->operands.items[1]) && scalar_is_unsigned(leaf.value->type->scalar)
                   ? bits_of_source(tracer, SOURCE_CHOICE, leaf)
                   : NULL;
    const WordBits *bits = combined(tracer, inst->op, a, b, other);
    return bits                                      ? bits
           : only_rounds(a, inst->operands.items[1]) ? a
           : only_rounds(b, inst->operands.items[0]) ? b
                                                     : NULL;
}

/* Between integers. One that grows is filled with its sign, if it has one. */
static const WordBits *trace_cast(BitTracer *tracer, Component from, Component leaf)
{
    const Type *type = type_of_leaf(from);
    if (type_is_float(type) || type_is_bool(type))
        return NULL;
    WordBits *bits = new_bits(tracer);
    int width = width_of_leaf(leaf), given = width_of_leaf(from);
    if (!scalar_is_unsigned(type->scalar))
        *bits = *bits_of_source(tracer, SOURCE_OTHER, leaf);
    move_bits(bits, 0, trace_bits(tracer, from), 0, given < width ? given : width);
    return bits;
}

static const WordBits *trace_regrouping(BitTracer *tracer, Value *from, Component leaf)
{
    WordBits *bits = new_bits(tracer);
    int64_t width = width_of_leaf(leaf), each = BYTE_BITS * (int64_t)scalar_bytes(from->type->scalar);
    for (uint32_t i = 0; i < from->type->count && each <= WORD_BITS; i++)
        move_bits(bits, i * each - first_step(leaf) * width, trace_bits(tracer, part_of(tracer, from, i)), 0, each);
    return each <= WORD_BITS ? shifted(tracer, bits, 0, (int)width) : NULL;
}

static const WordBits *trace_bit_field(BitTracer *tracer, const Inst *inst, Component leaf, bool inserts)
{
    int64_t first = number_in(trace_bits(tracer, operand_leaf(inst, 1 + inserts, leaf)));
    int64_t count = number_in(trace_bits(tracer, operand_leaf(inst, 2 + inserts, leaf)));
    if (first < 0 || count < 0)
        return NULL;
    WordBits *bits = new_bits(tracer);
    if (inserts || !scalar_is_unsigned(leaf.value->type->scalar))
        *bits =
            *(inserts ? trace_bits(tracer, operand_leaf(inst, 0, leaf)) : bits_of_source(tracer, SOURCE_OTHER, leaf));
    move_bits(bits, inserts ? first : 0, trace_bits(tracer, operand_leaf(inst, inserts, leaf)), inserts ? 0 : first,
              count);
    return bits;
}

static bool are_constants(Values path)
{
    FOR_EACH (i, path)
        if (path.items[i]->kind != VALUE_CONSTANT)
            return false;
    return true;
}

static Component leaf_after_insert(const Inst *inst, Component leaf)
{
    Values path = values_from(inst->operands, 2);
    FOR_EACH (i, path) {
        if (path.items[i]->kind != VALUE_CONSTANT)
            return (Component){0};
        if (path.items[i]->number.integer != leaf.path.items[i]->number.integer)
            return (Component){inst->operands.items[0], leaf.path};
    }
    return (Component){inst->operands.items[1], values_from(leaf.path, path.count)};
}

/* The same scalar in an operand; with no value where the instruction does not merely move it. */
static Component earlier_leaf(const BitTracer *tracer, const Inst *inst, Component leaf)
{
    Value *const *x = inst->operands.items;
    uint32_t step = first_step(leaf);
    Values path = {0};
    switch (inst->op) {
    case OP_CALL: return (Component){inst->callee->access.stands_for_last ? LAST(inst->operands) : NULL, leaf.path};
    case OP_SPLAT: return (Component){.value = x[0]};
    case OP_SWIZZLE: return part_of(tracer, x[0], inst->lanes.at[step]);
    case OP_INSERT: return leaf_after_insert(inst, leaf);
    case OP_SET_LANES:
        for (uint32_t i = 0; i < inst->lanes.count; i++)
            if (inst->lanes.at[i] == step)
                return part_of(tracer, x[1], i);
        return (Component){x[0], leaf.path};
    case OP_CONSTRUCT:
        if (leaf.value->type->kind != TYPE_VECTOR)
            return (Component){x[step], values_from(leaf.path, 1)};
        for (; step >= (*x)->type->count; x++)
            step -= (*x)->type->count;
        return part_of(tracer, *x, step);
    case OP_EXTRACT:
        path = values_copy(tracer->arena, values_from(inst->operands, 1));
        FOR_EACH (i, leaf.path)
            PUSH(tracer->arena, path, leaf.path.items[i]);
        return (Component){are_constants(path) ? x[0] : NULL, path};
    default: return (Component){0};
    }
}

static const WordBits *trace_result(BitTracer *tracer, const Inst *inst, Component leaf)
{
    Component earlier = earlier_leaf(tracer, inst, leaf);
    const WordBits *bits = earlier.value ? trace_bits(tracer, earlier) : encoded_bits(tracer, inst, first_step(leaf));
    if (bits)
        return bits;
    switch (inst->op) {
    case OP_SELECT:
    case OP_IF:
    case OP_LOOP: return bits_of_source(tracer, SOURCE_CHOICE, leaf);
    case OP_CONVERT:
    case OP_BITCAST: return trace_cast(tracer, operand_leaf(inst, 0, leaf), leaf);
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_ADD:
    case OP_MUL: return trace_arithmetic(tracer, inst, leaf);
    default: break;
    }
    BuiltIn built_in = built_in_of(inst);
    if (built_in == BUILT_IN_REGROUP_BITS)
        return trace_regrouping(tracer, inst->operands.items[0], leaf);
    if (built_in == BUILT_IN_EXTRACT_BITS || built_in == BUILT_IN_INSERT_BITS)
        return trace_bit_field(tracer, inst, leaf, built_in == BUILT_IN_INSERT_BITS);
    bool loads = read_global(tracer->arena, inst) || has_trait(built_in, TRAIT_FETCHES);
    return !leaf.value->index && loads ? bits_of_source(tracer, SOURCE_LOAD, leaf) : NULL;
}

static const WordBits *trace_leaf(BitTracer *tracer, Component leaf)
{
    const Value *value = leaf.value, *known = constant_of(value);
    if (type_is_float(type_of_leaf(leaf)))
        return fresh_bits(tracer, (BitSource){SOURCE_NUMBER, leaf, WHOLE_FLOAT}, WORD_BITS);
    if (known || !value_region(value)) {
        WordBits *bits = new_bits(tracer);
        for (int i = 0; known && i < width_of_leaf(leaf) && i < WORD_BITS; i++)
            bits->at[i] = (int8_t)((uint64_t)known->number.integer >> i & 1);
        return bits;
    }
    if (width_of_leaf(leaf) > WORD_BITS || type_is_bool(type_of_leaf(leaf)) || tracer->depth > DEEPEST_TRACE)
        return NULL;
    if (value->kind == VALUE_RESULT)
        return trace_result(tracer, value->inst, leaf);
    return value->region->owner && value->index ? bits_of_source(tracer, SOURCE_CHOICE, leaf) : NULL;
}

const WordBits *trace_bits(BitTracer *tracer, Component leaf)
{
    Key key = key_of(tracer, leaf, 0);
    if (!map_get(&tracer->known, key)) {
        tracer->depth++;
        const WordBits *bits = trace_leaf(tracer, leaf);
        tracer->depth--;
        map_put(&tracer->known, key, bits ? bits : bits_of_source(tracer, SOURCE_OTHER, leaf));
    }
    return map_get(&tracer->known, key);
}

const WordBits *bits_of_side(BitTracer *tracer, const BitSource *choice, int side)
{
    Component leaf = choice->leaf;
    const Value *value = leaf.value;
    const Inst *inst = value->kind == VALUE_PARAM ? value->region->owner : value->inst;
    if (inst->op == OP_LOOP) {
        const Value *carried = value->kind == VALUE_PARAM ? value : inst->regions[0]->params.items[value->index + 1];
        return trace_bits(tracer, (Component){side ? carried_next(carried) : carried_first(carried), leaf.path});
    }
    if (inst->op == OP_IF)
        return trace_bits(tracer, (Component){inst->regions[side]->yields.items[value->index], leaf.path});
    if (inst->op == OP_SELECT)
        return trace_bits(tracer, (Component){inst->operands.items[1 + side], leaf.path});
    return shifted(tracer, trace_bits(tracer, operand_leaf(inst, 0, leaf)), side ? 0 : -HALF_BITS, WORD_BITS);
}

#include "diff/backward/term.h"

#include "ir/formula.h"
#include "ir/helper.h"
#include "ir/parts.h"

enum { JOINING_BITS = MASK_UNEVEN | MASK_ABSORBED };

Mask stronger_mask(Mask a, Mask b)
{
    Mask stronger = a > b ? a : b;
    return stronger == MASK_ABSENT ? stronger : stronger | ((a | b) & JOINING_BITS);
}

Mask lanewise_mask(const Type *type, Mask mask)
{
    if (mask == MASK_NONE || mask == MASK_ABSENT)
        return mask;
    return type->kind == TYPE_SCALAR ? mask & ~(unsigned)MASK_UNEVEN : mask | MASK_UNEVEN;
}

/* A number that one use takes unmasked reaches the result. The parts of anything larger are not told apart. */
Mask sum_mask(const Type *type, Mask a, Mask b)
{
    Mask weaker = a < b ? a : b;
    if (a == MASK_ABSENT || b == MASK_ABSENT)
        return weaker;
    if (type->kind != TYPE_SCALAR && type->kind != TYPE_VECTOR)
        return a == b ? a : lanewise_mask(type, stronger_mask(a, b));
    return weaker == MASK_NONE ? weaker : weaker | ((a | b) & JOINING_BITS);
}

static Value *build_sum_of_fields(Builder *builder, const Helper *helper, Value **x)
{
    (void)helper;
    Value *sum = x[0];
    for (uint32_t i = 0; i < sum->type->count; i++) {
        Value *field = build_part(builder, sum, i);
        field = build_whole_sum(builder, field, build_part(builder, x[1], i));
        sum = build_insert(builder, sum, VALUES(constant_int(builder->module, i)), field);
    }
    return sum;
}

Value *build_whole_sum(Builder *builder, Value *a, Value *b)
{
    static const Helper of_fields = {"sum_of_fields", "a b", "a + b, field by field.", .build = build_sum_of_fields};
    Module *module = builder->module;
    const Type *type = a->type;
    if (is_number(a, 0) || is_number(b, 0))
        return is_number(a, 0) ? b : a;
    if (type_is_numeric(type))
        return build2(builder, OP_ADD, a, b);
    /* Loops over its arrays would bury the statement, but a call would copy a large one. */
    if (type->kind == TYPE_STRUCT && builder->statement && type_contains(type, TYPE_ARRAY) && has_few_parts(type))
        return build_helper_call(builder, &of_fields, VALUES(a, b));
    if (type->kind == TYPE_STRUCT)
        return build_sum_of_fields(builder, NULL, (Value *[]){a, b});
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LESS, 1}, build_length(builder, type));
    Values index = VALUES(loop->regions[0]->params.items[0]);
    Value *sums = add_carried(module, loop, a);
    builder_enter(builder, loop->regions[0]);
    Value *cell = build_extract(builder, sums, index);
    set_next(sums,
             build_insert(builder, sums, index, build_whole_sum(builder, cell, build_extract(builder, b, index))));
    builder_leave(builder);
    return carried_result(sums);
}

Value *add_to_whole(Builder *builder, Value *whole, Term term)
{
    if (!term.lanes.count)
        return build_whole_sum(builder, whole, term.value);
    Value *sum = build2(builder, OP_ADD, build_swizzle(builder, whole, term.lanes), term.value);
    return build_set_lanes(builder, whole, term.lanes, sum);
}

static Value *build_matrix_magnitude(Builder *builder, const Helper *helper, Value **x)
{
    (void)helper;
    Value *rows = zero(builder->module, x[0]->type->element);
    for (uint32_t row = 0; row < x[0]->type->count; row++)
        rows = build2(builder, OP_ADD, rows, build1(builder, OP_ABS, build_part(builder, x[0], row)));
    return build1(builder, OP_SUM, rows);
}

Value *add_magnitude(Builder *builder, Value *sum, Value *value)
{
    return build2(builder, OP_ADD, sum, build_convert(builder, sum->type, build_magnitude(builder, value)));
}

Value *build_magnitude(Builder *builder, Value *value)
{
    Module *module = builder->module;
    const Type *type = value->type;
    static const Helper of_matrix = {"magnitude", "m", "0 only where all of m is.", .build = build_matrix_magnitude};
    if (type->kind == TYPE_MATRIX)
        return build_helper_call(builder, &of_matrix, VALUES(value));
    if (type_is_numeric(type))
        return build1(builder, OP_SUM, build1(builder, OP_ABS, value));
    Value *sum = zero(module, type_scalar(module->types, SCALAR_FLOAT));
    if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++)
            sum = add_magnitude(builder, sum, build_part(builder, value, i));
        return sum;
    }
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LESS, 1}, build_length(builder, type));
    sum = add_carried(module, loop, sum);
    builder_enter(builder, loop->regions[0]);
    set_next(sum,
             add_magnitude(builder, sum, build_extract(builder, value, VALUES(loop->regions[0]->params.items[0]))));
    builder_leave(builder);
    return carried_result(sum);
}

Term without_gate(Builder *builder, Term term)
{
    if (term.gate)
        term.value = name_value(build2(builder, OP_GUARD, term.gate, term.value),
                                term.value->named_by_user ? NULL : term.value->name, false);
    term.gate = NULL;
    term.is_coarse = false;
    return term;
}

Lanes lanes_of(Term term)
{
    return term.lanes.count ? term.lanes : (Lanes){(uint8_t)term.value->type->count, {0, 1, 2, 3}};
}

unsigned lane_set(Lanes lanes)
{
    unsigned set = 0;
    for (int i = 0; i < lanes.count; i++)
        set |= 1U << lanes.at[i];
    return set;
}

Lanes lanes_in(unsigned set)
{
    Lanes lanes = {0};
    for (uint8_t lane = 0; lane < 4; lane++)
        if (set >> lane & 1)
            lanes.at[lanes.count++] = lane;
    return lanes;
}

/* Where each of `lanes` stands in `all`. */
static Lanes positions_in(Lanes all, Lanes lanes)
{
    Lanes positions = {0};
    for (int i = 0; i < lanes.count; i++)
        for (uint8_t k = 0; k < all.count; k++)
            if (all.at[k] == lanes.at[i])
                positions.at[positions.count++] = k;
    return positions;
}

static bool is_plain_factor(const Value *value)
{
    bool is_part = defined_by(value, OP_SWIZZLE) || defined_by(value, OP_SPLAT) || defined_by(value, OP_EXTRACT);
    return value->kind != VALUE_RESULT || value->named_by_user ||
           (is_part && is_plain_factor(value->inst->operands.items[0]));
}

/* `-a.x` and `a.x * b.x` read better than `(-a).x` and `(a * b).x`. */
static Value *picked_lanes(Builder *builder, Value *value, Lanes positions)
{
    const Inst *inst = value->kind == VALUE_RESULT && !value->named_by_user ? value->inst : NULL;
    Value *const *x = inst ? inst->operands.items : NULL;
    if (inst && inst->op == OP_NEG)
        return build1(builder, OP_NEG, picked_lanes(builder, x[0], positions));
    if (!inst || inst->op != OP_MUL || value->type->kind != TYPE_VECTOR || positions.count > 1 ||
        !is_plain_factor(x[0]) || !is_plain_factor(x[1]))
        return build_swizzle(builder, value, positions);
    Value *left = build_swizzle(builder, x[0], positions);
    return build2(builder, OP_MUL, left, build_swizzle(builder, x[1], positions));
}

static Term picked(Builder *builder, Term term, Lanes positions)
{
    term.value = picked_lanes(builder, term.value, positions);
    if (term.gate && term.gate->type->kind != TYPE_SCALAR)
        term.gate = build_swizzle(builder, term.gate, positions);
    return term;
}

Term term_in_lanes(Builder *builder, Term term, Lanes lanes)
{
    Lanes own = lanes_of(term), shared = lanes_in(lane_set(own) & lane_set(lanes));
    if (!shared.count)
        return (Term){0};
    term = picked(builder, term, positions_in(own, shared));
    term.lanes = positions_in(lanes, shared);
    return term;
}

Term normalized_term(Builder *builder, const Type *type, Term term)
{
    if (!term.lanes.count)
        return term;
    Lanes rising = lanes_in(lane_set(term.lanes));
    term = picked(builder, term, positions_in(term.lanes, rising));
    term.lanes = rising.count == type->count ? (Lanes){0} : rising;
    return term;
}

static unsigned all_lanes(const Type *type)
{
    return type->kind == TYPE_VECTOR ? (1U << type->count) - 1 : 1;
}

Term widened_term(Builder *builder, const Type *type, Term term)
{
    if (!term.lanes.count)
        return term;
    if (term.gate && term.gate->type->kind != TYPE_SCALAR)
        term = without_gate(builder, term);
    term.value = build_set_lanes(builder, zero(builder->module, type), term.lanes, term.value);
    term.empty = (uint8_t)(all_lanes(type) & ~lane_set(term.lanes));
    term.lanes = (Lanes){0};
    return term;
}

Term narrowed_term(Builder *builder, Term term)
{
    if (!term.empty)
        return term;
    Lanes covered = lanes_in(all_lanes(term.value->type) & ~term.empty);
    term = picked(builder, term, covered);
    term.lanes = covered;
    term.empty = 0;
    return term;
}

Term summed_term(Value *sum, Term a, Term b)
{
    if (a.mask == MASK_ABSENT || b.mask == MASK_ABSENT) {
        Term only = a.mask == MASK_ABSENT ? b : a;
        return (Term){.value = sum, .mask = only.mask, .empty = only.empty};
    }
    Mask mask = all_lanes(sum->type) & ~(a.empty | b.empty) ? sum_mask(sum->type, a.mask, b.mask) : MASK_NONE;
    if (b.empty & ~a.empty)
        mask = stronger_mask(mask, a.mask);
    if (a.empty & ~b.empty)
        mask = stronger_mask(mask, b.mask);
    return (Term){
        .value = sum, .mask = a.empty == b.empty ? mask : lanewise_mask(sum->type, mask), .empty = a.empty & b.empty};
}

/* The one scalar gate of all the terms, which their sum can keep; else NULL. */
static Value *shared_gate(Terms terms)
{
    FOR_EACH (i, terms)
        if (!terms.items[i].gate || terms.items[i].gate != terms.items[0].gate)
            return NULL;
    return terms.items[0].gate->type->kind == TYPE_SCALAR ? terms.items[0].gate : NULL;
}

/* The sum of terms for different lanes of a vector, whatever their gates. */
static Term gathered(Builder *builder, const Type *type, Terms terms)
{
    Value *whole = zero(builder->module, type), *parts = whole;
    Mask masks[4] = {MASK_ABSENT, MASK_ABSENT, MASK_ABSENT, MASK_ABSENT};
    Term sum = {.is_checked = true};
    unsigned set = 0;
    FOR_EACH (i, terms) {
        Term term = terms.items[i];
        Lanes lanes = lanes_of(term);
        for (int k = 0; k < lanes.count; k++)
            masks[lanes.at[k]] = sum_mask(type, masks[lanes.at[k]], term.mask);
        if (term.lanes.count)
            parts = add_to_whole(builder, parts, term);
        else
            whole = term.value;
        set |= lane_set(lanes);
        sum.is_coarse |= term.is_coarse;
        sum.is_checked &= term.is_checked;
    }
    sum.lanes = lanes_in(set);
    for (int k = 0; k < sum.lanes.count; k++)
        sum.mask = lanewise_mask(type, stronger_mask(sum.mask, masks[sum.lanes.at[k]]));
    sum.value = build2(builder, OP_ADD, whole, parts);
    sum.value = build_swizzle(builder, sum.value, sum.lanes);
    return normalized_term(builder, type, sum);
}

Term sum_of_terms(Builder *builder, const Type *type, Terms terms)
{
    terms = collect_terms(builder, terms);
    Value *gate = shared_gate(terms);
    if (terms.count > 1 && !gate) {
        /* collect_terms takes them from the last. */
        Terms settled = {0};
        for (size_t i = terms.count; i--;) {
            Term term = without_gate(builder, terms.items[i]);
            PUSH(builder_scratch(builder), settled, term);
        }
        terms = collect_terms(builder, settled);
    }
    if (terms.count == 1)
        return terms.items[0];
    Term sum = gathered(builder, type, terms);
    sum.gate = gate;
    return sum;
}

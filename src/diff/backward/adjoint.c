#include "diff/backward/adjoint.h"

#include "ir/formula.h"

Adjoints adjoints_for(Builder *builder)
{
    return (Adjoints){builder, table_in(builder_scratch(builder))};
}

Mask stronger_mask(Mask a, Mask b)
{
    Mask stronger = a > b ? a : b;
    return stronger == MASK_ABSENT ? stronger : stronger | ((a | b) & MASK_ABSORBED);
}

/* A number that one use takes unmasked reaches the result. The parts of anything larger are not told apart. */
Mask sum_mask(const Type *type, Mask a, Mask b)
{
    Mask weaker = a < b ? a : b;
    if (a == MASK_ABSENT || b == MASK_ABSENT)
        return weaker;
    if (type->kind != TYPE_SCALAR && type->kind != TYPE_VECTOR)
        return stronger_mask(a, b);
    return weaker == MASK_NONE ? weaker : weaker | ((a | b) & MASK_ABSORBED);
}

Value *build_whole_sum(Builder *builder, Value *a, Value *b)
{
    Module *module = builder->module;
    const Type *type = a->type;
    if (is_number(a, 0) || is_number(b, 0))
        return is_number(a, 0) ? b : a;
    if (type_is_numeric(type))
        return build2(builder, OP_ADD, a, b);
    if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++) {
            Value *field = build_part(builder, a, i), *sum = build_whole_sum(builder, field, build_part(builder, b, i));
            a = build_insert(builder, a, VALUES(constant_int(module, i)), sum);
        }
        return a;
    }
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

Value *build_sum_of_places(Builder *builder, Value *value)
{
    if (value->type->kind != TYPE_MATRIX)
        return build1(builder, OP_SUM, value);
    Value *rows = build_part(builder, value, 0);
    for (uint32_t row = 1; row < value->type->count; row++)
        rows = build2(builder, OP_ADD, rows, build_part(builder, value, row));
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
    if (type_is_numeric(type))
        return build_sum_of_places(builder, build1(builder, OP_ABS, value));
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
        term.value = build2(builder, OP_GUARD, term.gate, term.value);
    term.gate = NULL;
    term.is_coarse = false;
    return term;
}

Lanes lanes_of(Term term)
{
    return term.lanes.count ? term.lanes : (Lanes){(uint8_t)term.value->type->count, {0, 1, 2, 3}};
}

static unsigned lane_set(Lanes lanes)
{
    unsigned set = 0;
    for (int i = 0; i < lanes.count; i++)
        set |= 1U << lanes.at[i];
    return set;
}

static Lanes lanes_in(unsigned set)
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

static Term picked(Builder *builder, Term term, Lanes positions)
{
    const Inst *negation = term.value->name ? NULL : defined_by(term.value, OP_NEG);
    term.value = build_swizzle(builder, negation ? negation->operands.items[0] : term.value, positions);
    if (negation)
        term.value = build1(builder, OP_NEG, term.value);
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

static Term normalized(Builder *builder, const Type *type, Term term)
{
    if (!term.lanes.count)
        return term;
    Lanes rising = lanes_in(lane_set(term.lanes));
    term = picked(builder, term, positions_in(term.lanes, rising));
    term.lanes = rising.count == type->count ? (Lanes){0} : rising;
    return term;
}

static Value *named(Builder *builder, const Value *tangent, Term term)
{
    if (!tangent->name || !term.lanes.count)
        return name_value(term.value, tangent->name, tangent->named_by_user);
    char letters[5] = {0};
    for (int i = 0; i < term.lanes.count; i++)
        letters[i] = "xyzw"[term.lanes.at[i]];
    return name_value(term.value, intern_format(builder->module->context, "%s_%s", tangent->name, letters), false);
}

static Terms *terms_for(Adjoints *adjoints, const Value *tangent)
{
    Terms *terms = table_get(&adjoints->terms, tangent->serial);
    if (!terms) {
        terms = NEW(table_arena(&adjoints->terms), Terms);
        table_put(&adjoints->terms, tangent->serial, terms);
    }
    return terms;
}

void add_term(Adjoints *adjoints, const Value *tangent, Term term)
{
    Builder *builder = adjoints->builder;
    if (!term.value || is_number(term.value, 0))
        return;
    term = normalized(builder, tangent->type, term);
    if (is_number(term.value, 0))
        return;
    Terms *terms = terms_for(adjoints, tangent);
    FOR_EACH (i, *terms) {
        Term *old = &terms->items[i];
        if (lane_set(old->lanes) != lane_set(term.lanes) || !old->gate != !term.gate)
            continue;
        if (old->gate != term.gate) {
            Term settled = without_gate(builder, *old);
            *old = term;
            add_term(adjoints, tangent, settled);
            return;
        }
        old->value = build_whole_sum(builder, old->value, term.value);
        old->mask = sum_mask(tangent->type, old->mask, term.mask);
        old->is_coarse |= term.is_coarse;
        if (!old->gate)
            named(builder, tangent, *old);
        return;
    }
    PUSH(table_arena(&adjoints->terms), *terms, term);
}

Terms take_terms(Adjoints *adjoints, const Value *tangent)
{
    Terms *terms = terms_for(adjoints, tangent), taken = *terms;
    *terms = (Terms){0};
    return taken;
}

static Value *add_in_lanes(Builder *builder, Value *whole, Lanes lanes, Value *part)
{
    return build_set_lanes(builder, whole, lanes, build2(builder, OP_ADD, build_swizzle(builder, whole, lanes), part));
}

/* The sum of terms for lanes of a vector. One for all lanes comes first in it, so that it is added to in place. */
static Term gathered(Builder *builder, const Type *type, Terms terms)
{
    Value *whole = NULL, *parts = zero(builder->module, type);
    Mask masks[4] = {MASK_ABSENT, MASK_ABSENT, MASK_ABSENT, MASK_ABSENT}, mask = MASK_NONE;
    unsigned set = 0;
    FOR_EACH (i, terms) {
        Term term = terms.items[i];
        Lanes lanes = lanes_of(term);
        for (int k = 0; k < lanes.count; k++)
            masks[lanes.at[k]] = sum_mask(type, masks[lanes.at[k]], term.mask);
        if (term.lanes.count)
            parts = add_in_lanes(builder, parts, lanes, term.value);
        else
            whole = term.value;
        set |= lane_set(term.lanes);
    }
    Lanes covered = lanes_in(set);
    for (int k = 0; k < covered.count; k++)
        mask = stronger_mask(mask, masks[covered.at[k]]);
    parts = build_swizzle(builder, parts, covered);
    if (!whole)
        return (Term){.value = parts, .lanes = covered.count == type->count ? (Lanes){0} : covered, .mask = mask};
    for (uint32_t k = 0; k < type->count; k++)
        mask = stronger_mask(mask, masks[k] == MASK_ABSENT ? MASK_LANES : masks[k]);
    return (Term){.value = add_in_lanes(builder, whole, covered, parts), .mask = mask};
}

/* The one scalar gate of all the terms, which their sum can keep; else NULL. */
static Value *shared_gate(Terms terms)
{
    FOR_EACH (i, terms)
        if (!terms.items[i].gate || terms.items[i].gate != terms.items[0].gate)
            return NULL;
    return terms.count && terms.items[0].gate->type->kind == TYPE_SCALAR ? terms.items[0].gate : NULL;
}

Term take_sum(Adjoints *adjoints, const Value *tangent)
{
    Builder *builder = adjoints->builder;
    Terms terms = take_terms(adjoints, tangent);
    Value *gate = shared_gate(terms);
    if (terms.count > 1 && !gate) {
        for (int gated = 0; gated < 2; gated++)
            FOR_EACH (i, terms)
                if (!terms.items[i].gate == !gated)
                    add_term(adjoints, tangent, without_gate(builder, terms.items[i]));
        terms = take_terms(adjoints, tangent);
    }
    if (!terms.count)
        return (Term){.mask = MASK_ABSENT};
    Term sum = terms.count == 1 ? terms.items[0] : gathered(builder, tangent->type, terms);
    if (gate)
        sum.gate = gate;
    FOR_EACH (i, terms)
        sum.is_coarse |= terms.items[i].is_coarse;
    named(builder, tangent, sum);
    return sum;
}

Term take_whole(Adjoints *adjoints, const Value *tangent, Mask empty)
{
    Builder *builder = adjoints->builder;
    Terms *terms = terms_for(adjoints, tangent);
    if (terms->count == 1 || shared_gate(*terms))
        FOR_EACH (i, *terms)
            terms->items[i] = without_gate(builder, terms->items[i]);
    Term sum = take_sum(adjoints, tangent);
    Value *nothing = zero(builder->module, tangent->type);
    if (!sum.value)
        return (Term){.value = nothing, .mask = MASK_ABSENT};
    if (sum.lanes.count)
        sum = (Term){.value = build_set_lanes(builder, nothing, sum.lanes, sum.value),
                     .mask = stronger_mask(sum.mask, empty)};
    named(builder, tangent, sum);
    return sum;
}

Term take_accumulator(Adjoints *adjoints, const Value *tangent)
{
    Terms *terms = terms_for(adjoints, tangent);
    FOR_EACH (i, *terms) {
        Term term = terms->items[i];
        if (!term.gate && !term.lanes.count) {
            terms->items[i] = terms->items[--terms->count];
            named(adjoints->builder, tangent, term);
            return term;
        }
    }
    return (Term){.value = zero(adjoints->builder->module, tangent->type), .mask = MASK_ABSENT};
}

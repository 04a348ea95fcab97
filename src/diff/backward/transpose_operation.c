/* The transposes of the linear operations. */
#include "analysis/range.h"
#include "diff/backward/transpose.h"
#include "ir/fold.h"

Linearity operation_linearity(Op op)
{
    switch (op) {
    case OP_MUL:
    case OP_DIV:
    case OP_DOT:
    case OP_CROSS:
    case OP_MATMUL:
    case OP_OUTER: return LINEAR_IN_ONE;
    case OP_CONSTRUCT:
    case OP_SPLAT:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_SWIZZLE:
    case OP_SET_LANES:
    case OP_CONVERT:
    case OP_DETACH:
    case OP_SELECT:
    case OP_ADD:
    case OP_SUB:
    case OP_NEG:
    case OP_TRANSPOSE:
    case OP_SUM:
    case OP_GUARD:
    case OP_CAP:
    case OP_SHARE: return LINEAR_IN_ALL;
    default: return LINEAR_NEVER;
    }
}

static bool needs_guard(const Transposer *transposer, Mask mask, Op op, const Value *factor)
{
    if (mask <= MASK_ABSORBED)
        return false;
    Range range = range_of(factor);
    bool is_safe = op == OP_DIV ? range.low > 0 || range.high < 0 : true;
    if (is_safe && is_always_finite(factor))
        return false;
    return mask >= MASK_BRANCH || !is_safe || (taint_of(transposer->flow, factor) & TAINT_NOT_FINITE);
}

/* The `copy` of a factor that no guard follows, such that 0 times it is 0 even if a plain product has overflowed. */
static Value *capped(const Transposer *transposer, Mask mask, const Value *factor, Value *copy)
{
    Builder *builder = builder_of(transposer);
    if (!(mask & MASK_ABSORBED) || !(taint_of(transposer->flow, factor) & TAINT_PRODUCT) || is_always_finite(factor))
        return copy;
    return build1(builder, OP_CAP, copy);
}

Term scale_term(Transposer *transposer, Term term, Op op, const Value *factor, Value *copy)
{
    Builder *builder = builder_of(transposer);
    /* Where such a factor is not finite, none of its lanes is. */
    bool is_all_or_nothing = uniform_scalar(builder->module, copy) || defined_by(copy, OP_NORMALIZE);
    bool is_guarded = needs_guard(transposer, term.mask, op, factor);
    if (is_guarded && term.is_coarse && !(is_all_or_nothing && term.value->type->kind != TYPE_SCALAR))
        term = without_gate(builder, term);
    if (is_guarded && !term.gate) {
        term.gate = uniform_scalar(builder->module, term.value);
        term.is_coarse = !term.gate && is_all_or_nothing;
        if (!term.gate)
            term.gate = term.is_coarse ? build_magnitude(builder, term.value) : term.value;
    }
    if (!is_guarded && op == OP_MUL)
        copy = capped(transposer, term.mask, factor, copy);
    term.value = build2(builder, op, term.value, copy);
    return term;
}

/* The lanes of a lanewise operation's other operand that go with the term. */
static Value *beside(Transposer *transposer, Term term, Value *operand)
{
    Value *copy = primal_of(transposer, operand);
    bool is_cut = term.lanes.count && copy->type->kind == TYPE_VECTOR;
    return is_cut ? build_swizzle(builder_of(transposer), copy, term.lanes) : copy;
}

static Term negated(Builder *builder, Term term)
{
    term.value = build1(builder, OP_NEG, term.value);
    return term;
}

static Term with_scalar_gate(Builder *builder, Term term)
{
    return term.gate && term.gate->type->kind != TYPE_SCALAR ? without_gate(builder, term) : term;
}

static void transpose_swizzle(Transposer *transposer, const Inst *inst, Term term)
{
    Lanes own = lanes_of(term);
    for (unsigned left = (1U << own.count) - 1; left;) {
        Lanes from = {0}, to = {0};
        unsigned targets = 0;
        for (int i = 0; i < own.count; i++) {
            uint8_t target = inst->lanes.at[own.at[i]];
            if (!(left >> i & 1) || (targets >> target & 1))
                continue;
            left &= ~(1U << i);
            targets |= 1U << target;
            from.at[from.count++] = own.at[i];
            to.at[to.count++] = target;
        }
        Term part = term_in_lanes(builder_of(transposer), term, from);
        part.lanes = to;
        contribute(transposer, inst->operands.items[0], part);
    }
}

static void transpose_set_lanes(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Lanes kept = {0};
    for (uint8_t lane = 0; lane < inst->results.items[0]->type->count; lane++) {
        bool is_set = false;
        for (int i = 0; i < inst->lanes.count; i++)
            is_set |= inst->lanes.at[i] == lane;
        if (!is_set)
            kept.at[kept.count++] = lane;
    }
    contribute(transposer, inst->operands.items[1], term_in_lanes(builder, term, inst->lanes));
    Term rest = term_in_lanes(builder, term, kept);
    for (int i = 0; i < rest.lanes.count; i++)
        rest.lanes.at[i] = kept.at[rest.lanes.at[i]];
    contribute(transposer, inst->operands.items[0], rest);
}

static void transpose_vector(Transposer *transposer, const Inst *inst, Term term)
{
    uint8_t next = 0;
    FOR_EACH (i, inst->operands) {
        Lanes lanes = {0};
        while (lanes.count < inst->operands.items[i]->type->count)
            lanes.at[lanes.count++] = next++;
        contribute(transposer, inst->operands.items[i], term_in_lanes(builder_of(transposer), term, lanes));
    }
}

static void transpose_select(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *const *x = inst->operands.items;
    term = without_gate(builder, term);
    Value *gradient = term.value, *nothing = zero(builder->module, gradient->type);
    term.mask = inst->op == OP_GUARD ? stronger_mask(term.mask, MASK_SKIPPED) : MASK_BRANCH;
    if (inst->op == OP_GUARD) {
        contribute(transposer, x[1], term);
    } else if (inst->op == OP_SHARE) {
        Value *wins = beside(transposer, term, x[1]);
        term.value = build3(builder, OP_SHARE, gradient, wins, beside(transposer, term, x[2]));
        contribute(transposer, x[0], term);
    } else {
        Value *condition = beside(transposer, term, x[0]);
        for (int side = 1; side < 3; side++) {
            term.value =
                build3(builder, OP_SELECT, condition, side == 1 ? gradient : nothing, side == 1 ? nothing : gradient);
            contribute(transposer, x[side], term);
        }
    }
}

/* Operations that treat each lane by itself, so that they can take a term for some lanes. */
static void transpose_by_lanes(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *const *x = inst->operands.items;
    size_t own = !is_linear(transposer->linear, x[0]);
    switch (inst->op) {
    case OP_CONSTRUCT: transpose_vector(transposer, inst, term); return;
    case OP_SWIZZLE: transpose_swizzle(transposer, inst, term); return;
    case OP_SET_LANES: transpose_set_lanes(transposer, inst, term); return;
    case OP_SELECT:
    case OP_SHARE:
    case OP_GUARD: transpose_select(transposer, inst, term); return;
    case OP_ADD:
    case OP_SUB:
        contribute(transposer, x[0], term);
        contribute(transposer, x[1], inst->op == OP_SUB ? negated(builder, term) : term);
        return;
    case OP_CAP: term.mask = stronger_mask(term.mask, MASK_ABSORBED); break;
    case OP_NEG: term = negated(builder, term); break;
    case OP_MUL:
    case OP_DIV: term = scale_term(transposer, term, inst->op, x[!own], beside(transposer, term, x[!own])); break;
    case OP_DOT:
        term.value = build_splat(builder, x[0]->type, term.value);
        term = scale_term(transposer, term, OP_MUL, x[!own], primal_of(transposer, x[!own]));
        break;
    case OP_SUM: term.value = build_splat(builder, x[0]->type, term.value); break;
    case OP_SPLAT:
        term = with_scalar_gate(builder, term);
        term.value = build_sum_of_places(builder, term.value);
        term.lanes = (Lanes){0};
        term.is_coarse = false;
        break;
    case OP_CONVERT:
        term = without_gate(builder, term);
        term.value = build_convert(
            builder, type_with_scalar(builder->module->types, term.value->type, x[0]->type->scalar), term.value);
        break;
    default: break;
    }
    contribute(transposer, x[own], term);
}

static Value *matrix_product_gradient(Builder *builder, Value *gradient, Value *other, const Type *own, bool is_left)
{
    if (own->kind != TYPE_MATRIX)
        return is_left ? build2(builder, OP_MATMUL, other, gradient) : build2(builder, OP_MATMUL, gradient, other);
    if (other->type->kind != TYPE_MATRIX)
        return is_left ? build2(builder, OP_OUTER, gradient, other) : build2(builder, OP_OUTER, other, gradient);
    other = build1(builder, OP_TRANSPOSE, other);
    return is_left ? build2(builder, OP_MATMUL, gradient, other) : build2(builder, OP_MATMUL, other, gradient);
}

/* With 0 for each NaN or infinity. The lanes of a product that those spoil have no gradient if the result is finite. */
static Value *finite_part(Builder *builder, Value *value)
{
    Value *largest = constant(builder->module, value->type, float_format(value->type->scalar).largest);
    Value *is_finite = build2(builder, OP_LESS_EQUAL, build1(builder, OP_ABS, value), largest);
    return build3(builder, OP_SELECT, is_finite, value, zero(builder->module, value->type));
}

static void transpose_product(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    bool is_left = is_linear(transposer->linear, inst->operands.items[0]);
    Value *own = inst->operands.items[!is_left], *factor = inst->operands.items[is_left];
    Value *gradient = term.value, *other = primal_of(transposer, factor);
    bool spoils_all_lanes = inst->op == OP_MATMUL && other->type->kind == TYPE_VECTOR;
    bool is_cleaned =
        term.mask >= MASK_BRANCH && !spoils_all_lanes && (taint_of(transposer->flow, factor) & TAINT_NOT_FINITE);
    if (is_cleaned)
        other = finite_part(builder, other);
    term.is_coarse = !is_cleaned && term.mask >= MASK_UNUSED && needs_guard(transposer, term.mask, OP_MUL, factor);
    if (term.is_coarse)
        term.gate = build_magnitude(builder, gradient);
    else if (!is_cleaned)
        other = capped(transposer, term.mask, factor, other);
    if (inst->op == OP_MATMUL)
        term.value = matrix_product_gradient(builder, gradient, other, own->type, is_left);
    else if (inst->op == OP_CROSS)
        term.value = build2(builder, OP_CROSS, is_left ? other : gradient, is_left ? gradient : other);
    else
        term.value = build2(builder, OP_MATMUL, is_left ? gradient : other, is_left ? other : gradient);
    contribute(transposer, own, term);
}

/* Most parts of a matrix or a struct that get nothing are known zeros. Those of an array are not. */
static Mask mask_of_whole(Mask mask, const Value *whole, Values path)
{
    bool is_known = !type_contains(whole->type, TYPE_ARRAY);
    FOR_EACH (i, path)
        is_known = is_known && path.items[i]->kind == VALUE_CONSTANT;
    return is_known ? mask : stronger_mask(mask, MASK_UNUSED);
}

static void transpose_extract(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    const Value *whole = inst->operands.items[0];
    Values path = cloned_all(&transposer->primal.cloner, values_from(inst->operands, 1));
    Term sum = take_accumulator(&transposer->adjoints, whole);
    Value *cell = build_whole_sum(builder, build_extract(builder, sum.value, path), term.value);
    sum.value = name_value(build_insert(builder, sum.value, path, cell), whole->name, whole->named_by_user);
    Mask mask = mask_of_whole(term.mask, whole, path);
    sum.mask = sum.mask == MASK_ABSENT                                     ? mask
               : whole->type->kind == TYPE_VECTOR && sum.mask == MASK_NONE ? MASK_NONE
                                                                           : stronger_mask(sum.mask, mask);
    contribute(transposer, whole, sum);
}

/* Whether `insert` is all that its loop does to an array that starts with no gradient, and each trip has its own cell.
 * Then nothing reads that cell's gradient again. */
static bool only_fills(const Transposer *transposer, const Inst *insert)
{
    const Value *whole = insert->operands.items[0], *result = insert->results.items[0];
    const Region *body = insert->parent;
    if (whole->kind != VALUE_PARAM || whole->region != body || !body->owner || carried_next(whole) != result ||
        is_linear(transposer->linear, carried_first(whole)) || insert->operands.items[2] != body->params.items[0])
        return false;
    size_t uses = 0;
    FOR_INSTS (inst, body) {
        Values used = inst->regions[0] ? free_values(transposer->scratch, inst) : inst->operands;
        FOR_EACH (i, used)
            uses += used.items[i] == whole || used.items[i] == result;
    }
    FOR_EACH (i, body->yields)
        uses += body->yields.items[i] == whole || body->yields.items[i] == result;
    return uses == 2;
}

static void transpose_insert(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *whole = inst->operands.items[0], *part = inst->operands.items[1];
    Values path = cloned_all(&transposer->primal.cloner, values_from(inst->operands, 2));
    contribute(transposer, part, (Term){.value = build_extract(builder, term.value, path), .mask = term.mask});
    if (!only_fills(transposer, inst)) {
        term.value = build_insert(builder, term.value, path, zero(builder->module, part->type));
        name_value(term.value, whole->name, whole->named_by_user);
        term.mask = mask_of_whole(term.mask, whole, path);
    }
    contribute(transposer, whole, term);
}

static void transpose_whole(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *gradient = term.value;
    switch (inst->op) {
    case OP_EXTRACT: transpose_extract(transposer, inst, term); break;
    case OP_INSERT: transpose_insert(transposer, inst, term); break;
    case OP_CONSTRUCT:
        FOR_EACH (i, inst->operands) {
            term.value = build_part(builder, gradient, (uint32_t)i);
            contribute(transposer, inst->operands.items[i], term);
        }
        break;
    case OP_TRANSPOSE:
        term.value = build1(builder, OP_TRANSPOSE, gradient);
        contribute(transposer, inst->operands.items[0], term);
        break;
    default: transpose_product(transposer, inst, term); break;
    }
}

void transpose_operation(Transposer *transposer, const Inst *inst)
{
    const Value *result = inst->results.items[0];
    Op op = inst->op;
    bool needs_whole = op == OP_EXTRACT || op == OP_INSERT || op == OP_TRANSPOSE || op == OP_CROSS || op == OP_MATMUL ||
                       op == OP_OUTER || (op == OP_CONSTRUCT && result->type->kind != TYPE_VECTOR);
    bool only_routes = !needs_whole && (op == OP_CONSTRUCT || op == OP_SWIZZLE || op == OP_SET_LANES);
    if (only_routes) {
        Terms terms = take_terms(&transposer->adjoints, result);
        FOR_EACH (i, terms)
            transpose_by_lanes(transposer, inst, terms.items[i]);
        return;
    }
    Term term =
        needs_whole ? take_whole(&transposer->adjoints, result, MASK_LANES) : take_sum(&transposer->adjoints, result);
    if (term.value && !is_number(term.value, 0))
        (needs_whole ? transpose_whole : transpose_by_lanes)(transposer, inst, term);
}

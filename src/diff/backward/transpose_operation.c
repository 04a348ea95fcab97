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
    case OP_COPY:
    case OP_DETACH:
    case OP_SELECT:
    case OP_ADD:
    case OP_SUB:
    case OP_NEG:
    case OP_TRANSPOSE:
    case OP_SUM:
    case OP_GUARD:
    case OP_CAP: return LINEAR_IN_ALL;
    default: return LINEAR_NEVER;
    }
}

static bool is_finite(const Transposer *transposer, const Value *factor)
{
    return is_always_finite(factor) || is_shown(&transposer->shown, factor, transposer->region);
}

/* `is_safe` says that a finite factor does no harm. */
static bool is_risk(const Transposer *transposer, Mask mask, const Value *factor, bool is_safe)
{
    if (mask < MASK_LANES || (is_safe && is_finite(transposer, factor)))
        return false;
    return mask >= MASK_BRANCH || !is_safe || (taint_of(transposer->flow, factor) & TAINT_NOT_FINITE);
}

static bool is_risky_factor(const Transposer *transposer, Mask mask, Op op, const Value *factor)
{
    Range range = op == OP_DIV && mask >= MASK_LANES ? range_of(factor) : (Range){1, 1};
    return is_risk(transposer, mask, factor, range.low > 0 || range.high < 0);
}

/* A helper that does more than select may divide by its first argument. */
static bool is_risky_helper(const Transposer *transposer, Mask mask, const Inst *call)
{
    const Value *first = call->operands.items[0];
    bool is_safe = call->operands.count == 2 && (has_length(first) || range_of(first).low > 0);
    return !helper_of(call)->selects && is_risk(transposer, mask, first, is_safe);
}

static bool needs_cap(const Transposer *transposer, Mask mask, const Value *factor)
{
    unsigned overflows = scalar_is_narrow(factor->type->scalar) ? 0 : TAINT_PRODUCT | TAINT_OVERFLOW;
    /* A rule caps an exponential itself where it divides that by something larger. */
    bool is_ratio = (defined_by(factor, OP_MUL) || defined_by(factor, OP_DIV)) &&
                    defined_by(factor->inst->operands.items[0], OP_CAP);
    return (mask & MASK_ABSORBED) && (taint_of(transposer->flow, factor) & overflows) && !is_ratio &&
           !is_finite(transposer, factor) && !is_shown(&transposer->stored, factor, transposer->region);
}

size_t count_guards(Transposer *transposer, const Inst *inst, Mask mask)
{
    transposer->region = inst->parent;
    if (helper_of(inst))
        return is_risky_helper(transposer, mask, inst) ? WORTH_AN_IF : 0;
    if (operation_linearity(inst->op) != LINEAR_IN_ONE)
        return 0;
    const Value *factor = inst->operands.items[is_linear(transposer->linear, inst->operands.items[0])];
    return is_risky_factor(transposer, mask, inst->op, factor)
               ? WORTH_AN_IF
               : inst->op != OP_DIV && needs_cap(transposer, mask, factor);
}

bool masks_gradient(const Inst *inst)
{
    return inst->op == OP_GUARD || (helper_of(inst) && helper_of(inst)->selects);
}

/* The `copy` of a factor that no guard follows, such that 0 times it is 0 even if it has overflowed. */
static Value *capped(const Transposer *transposer, Mask mask, const Value *factor, Value *copy)
{
    return needs_cap(transposer, mask, factor) ? build1(builder_of(transposer), OP_CAP, copy) : copy;
}

/* Gives it a gate, before a product with what may not be finite. Where a factor `is_all_or_nothing`, none of its lanes
 * is finite unless all are. */
static Term with_gate(Builder *builder, Term term, bool is_all_or_nothing)
{
    if (term.is_coarse && !(is_all_or_nothing && term.value->type->kind != TYPE_SCALAR))
        term = without_gate(builder, term);
    if (term.gate)
        return term;
    term.gate = uniform_scalar(builder->module, term.value);
    term.is_coarse = !term.gate && (is_all_or_nothing || !(term.mask & MASK_UNEVEN));
    if (!term.gate)
        term.gate = term.is_coarse ? build_magnitude(builder, term.value) : term.value;
    term.is_coarse &= term.mask & MASK_UNEVEN;
    return term;
}

Term scale_term(Transposer *transposer, Term term, Op op, const Value *factor, Value *copy)
{
    Builder *builder = builder_of(transposer);
    if (is_risky_factor(transposer, term.mask, op, factor))
        term = with_gate(builder, term, uniform_scalar(builder->module, copy) || defined_by(copy, OP_NORMALIZE));
    else if (op == OP_MUL)
        copy = capped(transposer, term.mask, factor, copy);
    term.value = build_scaled(builder, op, term.value, copy);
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

/* The lanes that were not set keep their gradient where it is. */
static void transpose_set_lanes(Transposer *transposer, const Inst *inst, Term whole)
{
    Builder *builder = builder_of(transposer);
    unsigned set = lane_set(inst->lanes), stale = set & ~whole.empty;
    Term part = whole;
    part.empty = 0;
    part.lanes = lanes_in(stale);
    if (stale) {
        part.value = build_swizzle(builder, whole.value, part.lanes);
        contribute(transposer, inst->operands.items[1], term_in_lanes(builder, part, inst->lanes));
    }
    whole.empty |= (uint8_t)set;
    if (whole.empty != (1U << whole.value->type->count) - 1 && is_linear(transposer->linear, inst->operands.items[0]))
        hand_over(&transposer->adjoints, inst->operands.items[0], whole, stale);
}

static void transpose_vector(Transposer *transposer, const Inst *inst, Term term)
{
    uint32_t first = inst->results.items[0]->type->count;
    for (size_t i = inst->operands.count; i--;) {
        uint32_t count = inst->operands.items[i]->type->count;
        first -= count;
        Lanes lanes = lanes_in(((1U << count) - 1) << first);
        contribute(transposer, inst->operands.items[i], term_in_lanes(builder_of(transposer), term, lanes));
    }
}

static void transpose_select(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *const *x = inst->operands.items;
    term = without_gate(builder, term);
    Value *gradient = term.value, *nothing = zero(builder->module, gradient->type);
    Mask own = inst->op == OP_GUARD ? MASK_SKIPPED : MASK_BRANCH;
    term.mask = stronger_mask(term.mask, uniform_scalar(builder->module, x[0]) ? own : own | MASK_UNEVEN);
    term.is_checked = false;
    if (inst->op == OP_GUARD) {
        contribute(transposer, x[1], term);
    } else {
        Value *condition = beside(transposer, term, x[0]);
        for (int side = 1; side < 3; side++) {
            term.value =
                build3(builder, OP_SELECT, condition, side == 1 ? gradient : nothing, side == 1 ? nothing : gradient);
            contribute(transposer, x[side], term);
        }
    }
}

static void transpose_extract(Transposer *transposer, const Inst *inst, Term term);

static void transpose_helper(Transposer *transposer, const Inst *call, Term term)
{
    Builder *builder = builder_of(transposer);
    const Helper *helper = helper_of(call);
    const Value *tangent = LAST(call->operands);
    bool mixes_lanes = helper->mixes_lanes;
    Values arguments = values_copy(builder_scratch(builder), call->operands);
    if (mixes_lanes)
        term = widened_term(builder, tangent->type, with_scalar_gate(builder, term));
    if (helper->selects)
        term = without_gate(builder, term);
    else if (is_risky_helper(transposer, term.mask, call))
        term = with_gate(builder, term, mixes_lanes);
    FOR_EACH (i, arguments)
        arguments.items[i] = i + 1 < arguments.count ? beside(transposer, term, arguments.items[i]) : term.value;
    term.value = build_helper_call(builder, helper->transposed, arguments);
    term.empty = 0;
    if (helper->selects) {
        term.mask = lanewise_mask(term.value->type, MASK_BRANCH);
        term.is_checked = false;
    }
    contribute(transposer, tangent, term);
}

/* Of a matrix times the scalar `tangent`. */
static void transpose_scaled_matrix(Transposer *transposer, const Value *tangent, Value *matrix, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *copy = primal_of(transposer, matrix);
    if (is_risky_factor(transposer, term.mask, OP_MUL, matrix) && (term.mask & MASK_UNEVEN)) {
        term = with_scalar_gate(builder, scale_term(transposer, term, OP_MUL, matrix, copy));
        term.value = build1(builder, OP_SUM, term.value);
    } else {
        term = with_scalar_gate(builder, term);
        if (is_risky_factor(transposer, term.mask, OP_MUL, matrix))
            term = with_gate(builder, term, true);
        term.value =
            build2(builder, OP_DOT, term.value, term.gate ? copy : capped(transposer, term.mask, matrix, copy));
    }
    term.is_coarse = false;
    contribute(transposer, tangent, term);
}

/* Operations that treat each lane by itself, so that they can take a term for some lanes. */
static void transpose_by_lanes(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *const *x = inst->operands.items;
    size_t own = !is_linear(transposer->linear, x[0]);
    switch (inst->op) {
    case OP_CALL: transpose_helper(transposer, inst, term); return;
    case OP_EXTRACT: transpose_extract(transposer, inst, term); return;
    case OP_CONSTRUCT: transpose_vector(transposer, inst, term); return;
    case OP_SWIZZLE: transpose_swizzle(transposer, inst, term); return;
    case OP_SELECT:
    case OP_GUARD: transpose_select(transposer, inst, term); return;
    case OP_ADD:
    case OP_SUB:
        contribute(transposer, x[1], inst->op == OP_SUB ? negated(builder, term) : term);
        contribute(transposer, x[0], term);
        return;
    case OP_CAP:
        /* The gradient may have become 0 since it got its gate. */
        term = without_gate(builder, term);
        term.mask = stronger_mask(term.mask, lanewise_mask(x[0]->type, MASK_ABSORBED));
        break;
    case OP_NEG: term = negated(builder, term); break;
    case OP_MUL:
    case OP_DIV:
        if (defined_by(x[own], OP_SPLAT) && x[own]->type->kind == TYPE_MATRIX && inst->op == OP_MUL &&
            is_swept_with(x[own]->inst, inst)) {
            transpose_scaled_matrix(transposer, x[own]->inst->operands.items[0], x[!own], term);
            return;
        }
        term = scale_term(transposer, term, inst->op, x[!own], beside(transposer, term, x[!own]));
        break;
    case OP_DOT:
        term.value = build_spread(builder, x[0]->type, term.value);
        term = scale_term(transposer, term, OP_MUL, x[!own], primal_of(transposer, x[!own]));
        break;
    case OP_SUM: term.value = build_spread(builder, x[0]->type, term.value); break;
    case OP_SPLAT:
        term = with_scalar_gate(builder, term);
        term.value = build_lane_sum(builder, term.value);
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

/* The lanes of a product that a NaN or an infinity spoils have no gradient if the result is finite. */
static Value *build_finite_part(Builder *builder, const Helper *helper, Value **x)
{
    (void)helper;
    /* HLSL's half may be a float, so the limit of 16 bits does not hold for it. */
    Value *value = x[0], *size = build1(builder, OP_ABS, build_widened(builder, value));
    Value *largest = constant(builder->module, size->type, float_format(size->type->scalar).largest);
    Value *is_finite = build2(builder, OP_LESS_EQUAL, size, largest);
    return build3(builder, OP_SELECT, is_finite, value, zero(builder->module, value->type));
}

static const Helper FINITE_PART = {"finite_part", "x", "x, with 0 for each NaN or infinity.",
                                   .build = build_finite_part};

static void transpose_product(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    bool is_left = is_linear(transposer->linear, inst->operands.items[0]);
    Value *own = inst->operands.items[!is_left], *factor = inst->operands.items[is_left];
    Value *gradient = term.value, *other = primal_of(transposer, factor);
    bool spoils_all_lanes = inst->op == OP_MATMUL && other->type->kind == TYPE_VECTOR;
    bool is_cleaned = term.mask >= MASK_BRANCH && (term.mask & MASK_UNEVEN) && !spoils_all_lanes &&
                      (taint_of(transposer->flow, factor) & TAINT_NOT_FINITE) && !is_finite(transposer, factor);
    /* Lanes that nothing reads are mixed with the others here. */
    if (term.mask < MASK_UNUSED)
        term.mask = term.mask & MASK_ABSORBED ? MASK_ABSORBED | MASK_UNEVEN : MASK_NONE;
    if (is_cleaned)
        other = build_helper_call(builder, &FINITE_PART, VALUES(other));
    else if (is_risky_factor(transposer, term.mask, OP_MUL, factor))
        term = with_gate(builder, term, true);
    else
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
    return lanewise_mask(whole->type, is_known ? mask : stronger_mask(mask, MASK_UNUSED));
}

Value *part_of_gradient(Transposer *transposer, const Inst *read, Value *whole)
{
    Builder *builder = builder_of(transposer);
    if (read->op == OP_SWIZZLE)
        return build_swizzle(builder, whole, read->lanes);
    return build_extract(builder, whole, cloned_all(&transposer->primal.cloner, values_from(read->operands, 1)));
}

static void transpose_extract(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Term sum = take_accumulator(&transposer->adjoints, inst->operands.items[0]);
    Term ungated = without_gate(builder, term);
    term.value = add_to_whole(builder, part_of_gradient(transposer, inst, sum.value), ungated);
    put_part_of_gradient(transposer, inst, sum, term);
}

void put_part_of_gradient(Transposer *transposer, const Inst *read, Term sum, Term term)
{
    Builder *builder = builder_of(transposer);
    const Value *whole = read->operands.items[0];
    if (read->op == OP_SWIZZLE) {
        Value *changed = name_value(build_set_lanes(builder, sum.value, read->lanes, term.value), whole->name, false);
        term.empty = (uint8_t)(((1U << whole->type->count) - 1) & ~lane_set(read->lanes));
        put_accumulator(&transposer->adjoints, whole, summed_term(changed, sum, term));
        return;
    }
    Values path = cloned_all(&transposer->primal.cloner, values_from(read->operands, 1));
    sum.value = name_value(build_insert(builder, sum.value, path, term.value), whole->name, false);
    bool has_empty_lanes = term.lanes.count && whole->type->kind != TYPE_MATRIX;
    Mask mask = mask_of_whole(has_empty_lanes ? stronger_mask(term.mask, MASK_LANES) : term.mask, whole, path);
    if (sum.empty && sum.mask != MASK_ABSENT)
        sum.mask = stronger_mask(sum.mask, MASK_LANES | MASK_UNEVEN);
    sum.empty = 0;
    sum.mask = sum.mask == MASK_ABSENT                                     ? mask
               : whole->type->kind == TYPE_VECTOR && sum.mask == MASK_NONE ? MASK_NONE
                                                                           : stronger_mask(sum.mask, mask);
    put_accumulator(&transposer->adjoints, whole, sum);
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

/* The ADD or SUB of `whole[path] += y`, or NULL. */
static const Inst *sum_in_place(const Inst *insert)
{
    const Value *part = insert->operands.items[1];
    const Inst *sum = defined_by(part, OP_ADD) ? part->inst : defined_by(part, OP_SUB);
    const Inst *read = sum && !part->named_by_user ? defined_by(sum->operands.items[0], OP_EXTRACT) : NULL;
    if (!read || read->operands.count + 1 != insert->operands.count ||
        read->operands.items[0] != insert->operands.items[0] || !is_swept_with(sum, insert))
        return NULL;
    for (size_t i = 1; i < read->operands.count; i++)
        if (read->operands.items[i] != insert->operands.items[i + 1])
            return NULL;
    return sum;
}

static void transpose_insert(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *whole = inst->operands.items[0], *part = inst->operands.items[1];
    Values path = cloned_all(&transposer->primal.cloner, values_from(inst->operands, 2));
    Term cell = {.value = build_extract(builder, term.value, path), .mask = term.mask};
    const Inst *sum = sum_in_place(inst);
    contribute(transposer, sum ? sum->operands.items[1] : part,
               sum && sum->op == OP_SUB ? negated(builder, cell) : cell);
    if (!sum && !only_fills(transposer, inst)) {
        term.value = build_insert(builder, term.value, path, zero(builder->module, part->type));
        name_value(term.value, whole->name, false);
        term.mask = mask_of_whole(term.mask, whole, path);
    }
    seed_gradient(transposer, whole, term);
}

/* A product with a transposed factor is turned round instead. */
static Value *transposed_matrix(Builder *builder, Value *matrix)
{
    const Inst *product = matrix->named_by_user ? NULL : defined_by(matrix, OP_MATMUL);
    Value *const *x = product ? product->operands.items : NULL;
    if (!x || (!defined_by(x[0], OP_TRANSPOSE) && !defined_by(x[1], OP_TRANSPOSE)))
        return build1(builder, OP_TRANSPOSE, matrix);
    Value *left = build1(builder, OP_TRANSPOSE, x[1]);
    return build2(builder, OP_MATMUL, left, build1(builder, OP_TRANSPOSE, x[0]));
}

static void transpose_whole(Transposer *transposer, const Inst *inst, Term term)
{
    Builder *builder = builder_of(transposer);
    Value *gradient = term.value;
    switch (inst->op) {
    case OP_INSERT: transpose_insert(transposer, inst, term); break;
    case OP_CONSTRUCT:
        for (size_t i = inst->operands.count; i--;) {
            term.value = build_part(builder, gradient, (uint32_t)i);
            contribute(transposer, inst->operands.items[i], term);
        }
        break;
    case OP_TRANSPOSE:
        term.value = transposed_matrix(builder, gradient);
        contribute(transposer, inst->operands.items[0], term);
        break;
    default: transpose_product(transposer, inst, term); break;
    }
}

bool only_routes(const Inst *inst)
{
    return inst->op == OP_SWIZZLE || (inst->op == OP_CONSTRUCT && inst->results.items[0]->type->kind == TYPE_VECTOR);
}

void transpose_operation(Transposer *transposer, const Inst *inst)
{
    Adjoints *adjoints = &transposer->adjoints;
    const Value *result = inst->results.items[0];
    Op op = inst->op;
    transposer->region = inst->parent;
    if (only_routes(inst)) {
        Terms terms = take_terms(adjoints, result);
        for (size_t i = terms.count; i--;)
            if (terms.items[i].value)
                transpose_by_lanes(transposer, inst, terms.items[i]);
        return;
    }
    bool needs_whole = op == OP_INSERT || op == OP_CROSS || op == OP_CONSTRUCT || op >= OP_MATMUL;
    Term term = op == OP_SET_LANES ? take_whole(adjoints, result)
                : needs_whole      ? take_filled(adjoints, result)
                                   : take_sum(adjoints, result);
    if (term.value && !is_number(term.value, 0))
        (op == OP_SET_LANES ? transpose_set_lanes
         : needs_whole      ? transpose_whole
                            : transpose_by_lanes)(transposer, inst, term);
}

/* Adds up terms as one would by hand: `2 * a * x + 2 * b * x` becomes `2 * (a + b) * x`.
 *
 * Only a last factor, all before the last factor, and powers of two are taken out. So each product keeps its order,
 * which the rules have chosen so that nothing overflows on the way, and a gradient of 0 still meets each factor by
 * itself. */
#include <math.h>

#include "diff/backward/term.h"
#include "ir/fold.h"

enum { MOST_COLLECTED = 64, LARGEST_COEFFICIENT = 64 };

typedef struct Product {
    double coefficient;
    Value *value;
} Product;

typedef VEC(Product) Summands;

static const Inst *open_operation(const Builder *builder, const Value *value)
{
    bool is_open = value->kind == VALUE_RESULT && !value->named_by_user && value->inst->statement == builder->statement;
    return is_open ? value->inst : NULL;
}

/* Doubling and halving are exact, short of the ends of the range, which a half is near. */
static bool is_coefficient(const Value *value)
{
    int exponent = 0;
    double size = value->kind == VALUE_CONSTANT && type_is_float(value->type) ? fabs(constant_real(value)) : 0;
    return frexp(size, &exponent) == 0.5 && fmax(size, 1 / size) <= LARGEST_COEFFICIENT &&
           !scalar_is_narrow(value->type->scalar);
}

static Product split_coefficient(const Builder *builder, Value *value)
{
    const Inst *inst = open_operation(builder, value);
    bool is_scaled = inst && inst->op == OP_MUL && is_coefficient(inst->operands.items[0]);
    if (!is_scaled && !(inst && inst->op == OP_NEG))
        return (Product){1, value};
    Product inner = split_coefficient(builder, LAST(inst->operands));
    inner.coefficient *= is_scaled ? constant_real(inst->operands.items[0]) : -1;
    return inner;
}

static Value *join_coefficient(Builder *builder, Product product)
{
    Value *value = product.value;
    if (fabs(product.coefficient) != 1)
        value = build2(builder, OP_MUL, constant(builder->module, value->type, fabs(product.coefficient)), value);
    return product.coefficient < 0 ? build1(builder, OP_NEG, value) : value;
}

Value *build_scaled(Builder *builder, Op op, Value *value, Value *factor)
{
    Product product = split_coefficient(builder, value);
    if (op == OP_MUL && is_coefficient(factor) && factor->type == value->type) {
        product.coefficient *= constant_real(factor);
    } else if (op == OP_MUL && factor->kind == VALUE_CONSTANT && type_is_float(factor->type)) {
        product.coefficient *= copysign(1, constant_real(factor));
        product.value =
            build2(builder, op, constant(builder->module, factor->type, fabs(constant_real(factor))), product.value);
    } else {
        product.value = build2(builder, op, product.value, factor);
    }
    return join_coefficient(builder, product);
}

Value *build_spread(Builder *builder, const Type *type, Value *scalar)
{
    Product product = split_coefficient(builder, scalar);
    product.value = build_splat(builder, type, product.value);
    return join_coefficient(builder, product);
}

Value *build_lane_sum(Builder *builder, Value *value)
{
    Product product = split_coefficient(builder, value);
    product.value = build1(builder, OP_SUM, product.value);
    return join_coefficient(builder, product);
}

/* The MUL or DIV that puts the last factor on it, or NULL. A constant factor stands first. */
static const Inst *last_step(const Builder *builder, const Value *value)
{
    const Inst *inst = open_operation(builder, value);
    return inst && (inst->op == OP_MUL || inst->op == OP_DIV) ? inst : NULL;
}

static size_t factor_index(const Inst *step)
{
    return step->op == OP_DIV || step->operands.items[0]->kind != VALUE_CONSTANT;
}

static Product collected(Builder *builder, Summands products);

/* The sum of product number `first` and all later ones that have its last factor, which are left with no value. */
static Product take_alike(Builder *builder, Summands products, size_t first)
{
    const Inst *step = last_step(builder, products.items[first].value);
    Value *factor = step ? step->operands.items[factor_index(step)] : NULL;
    Summands alike = {0};
    for (size_t i = first; i < products.count && step; i++) {
        const Inst *other = products.items[i].value ? last_step(builder, products.items[i].value) : NULL;
        if (!other || other->op != step->op || other->operands.items[factor_index(other)] != factor)
            continue;
        Product rest = split_coefficient(builder, other->operands.items[!factor_index(other)]);
        rest.coefficient *= products.items[i].coefficient;
        PUSH(builder_scratch(builder), alike, rest);
        if (i > first)
            products.items[i].value = NULL;
    }
    if (alike.count < 2)
        return products.items[first];
    Product sum = collected(builder, alike);
    Product scaled = split_coefficient(builder, build_scaled(builder, step->op, sum.value, factor));
    return (Product){sum.coefficient * scaled.coefficient, scaled.value};
}

/* Where `product` is `head` or that times one more factor: the factor, with the product's coefficient. Else NULL. */
static Value *factor_after(Builder *builder, Product product, Value *head)
{
    const Inst *step = product.value ? last_step(builder, product.value) : NULL;
    if (product.value == head)
        product.value = constant(builder->module, head->type, 1);
    else if (step && step->op == OP_MUL && step->operands.items[!factor_index(step)] == head)
        product.value = step->operands.items[factor_index(step)];
    else
        return NULL;
    /* The sum of two capped factors may overflow. */
    const Value *scalar = uniform_scalar(builder->module, product.value);
    return defined_by(scalar ? scalar : product.value, OP_CAP) ? NULL : join_coefficient(builder, product);
}

/* Makes `g * (a + b)` of `g * a` and `g * b`. The other products keep their order. */
static Summands join_heads(Builder *builder, Summands products)
{
    size_t kept = 0;
    FOR_EACH (i, products) {
        const Inst *step = products.items[i].value ? last_step(builder, products.items[i].value) : NULL;
        Value *head = step ? step->operands.items[!factor_index(step)] : NULL, *sum = NULL;
        size_t count = 0, first = i;
        for (size_t k = 0; head && !scalar_is_narrow(head->type->scalar) && k < products.count; k++)
            count += factor_after(builder, products.items[k], head) != NULL;
        for (size_t k = 0; count > 1 && k < products.count; k++) {
            Value *factor = factor_after(builder, products.items[k], head);
            if (!factor)
                continue;
            first = sum ? first : k;
            sum = sum ? build2(builder, OP_ADD, sum, factor) : factor;
            products.items[k].value = NULL;
        }
        if (sum)
            products.items[first] = split_coefficient(builder, build_scaled(builder, OP_MUL, head, sum));
    }
    FOR_EACH (i, products)
        if (products.items[i].value)
            products.items[kept++] = products.items[i];
    products.count = kept;
    return products;
}

static Product collected(Builder *builder, Summands products)
{
    Summands kinds = {0};
    double common = INFINITY;
    size_t leader = SIZE_MAX;
    FOR_EACH (i, products) {
        if (!products.items[i].value)
            continue;
        Product kind = products.count <= MOST_COLLECTED ? take_alike(builder, products, i) : products.items[i];
        PUSH(builder_scratch(builder), kinds, kind);
    }
    if (products.count <= MOST_COLLECTED && type_is_float(kinds.items[0].value->type) &&
        kinds.items[0].value->type->kind != TYPE_MATRIX)
        kinds = join_heads(builder, kinds);
    FOR_EACH (i, kinds) {
        double size = fabs(kinds.items[i].coefficient);
        common = size == 1 || common == 1 ? 1 : fmin(common, size);
        if (kinds.items[i].coefficient > 0 && leader == SIZE_MAX)
            leader = i;
    }
    if (leader == SIZE_MAX) {
        common = -common;
        leader = 0;
    }
    FOR_EACH (i, kinds)
        kinds.items[i].coefficient /= common;
    Value *sum = join_coefficient(builder, kinds.items[leader]);
    FOR_EACH (i, kinds)
        if (i != leader)
            sum = build_whole_sum(builder, sum, join_coefficient(builder, kinds.items[i]));
    return (Product){common, sum};
}

/* The last term came from furthest left in its statement, so it goes first. */
Terms collect_terms(Builder *builder, Terms terms)
{
    Arena *arena = builder_scratch(builder);
    Terms sums = {0};
    if (terms.count < 2)
        return terms;
    for (size_t i = terms.count; i--;) {
        Term sum = terms.items[i];
        Summands products = {0};
        for (size_t k = i + 1; sum.value && k--;) {
            Term *term = &terms.items[k];
            if (!term->value || term->gate != sum.gate || lane_set(term->lanes) != lane_set(sum.lanes))
                continue;
            PUSH(arena, products, split_coefficient(builder, term->value));
            sum.mask = sum_mask(sum.value->type, sum.mask, term->mask);
            sum.is_coarse |= term->is_coarse;
            sum.is_checked &= term->is_checked;
            term->value = NULL;
        }
        if (products.count > 1)
            sum.value = join_coefficient(builder, collected(builder, products));
        if (sum.value)
            PUSH(arena, sums, sum);
    }
    return sums;
}

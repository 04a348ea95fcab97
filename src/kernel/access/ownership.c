/* Whether each thread has its own elements often depends on the dispatch and on uniforms: `512 * y + x` tells threads
 * apart while x stays below 512. This writes a function by which the shader tests that as it runs.
 *
 * The index is split into parts, each a stride times a number from 0 to some count. Put in any order, they cannot be
 * mistaken for each other if each stride passes all that the parts before it add up to. The order is only a guess, and
 * a wrong one makes the test fail. Like the proofs in analysis/indices.c, it takes a dispatch to span less than 2^32.
 */
#include <math.h>
#include <stdlib.h>

#include "ir/compare.h"
#include "ir/formula.h"
#include "kernel/access/access.h"
#include "kernel/access/addresses.h"
#include "opt/simplify.h"

typedef struct IndexPart {
    Summand stride;
    Sum digits;
    const Fact *bound; /* that gives its count; NULL for a single digit that has a count of its own */
    unsigned axes;
} IndexPart;

typedef struct IndexParts {
    IndexPart items[MOST_TERMS];
    size_t count;
} IndexParts;

typedef struct OwnershipTest {
    Kernels *kernels;
    const Kernel *kernel;
    Facts facts;
    Builder builder;
    Cloner copier;
    bool has_failed;
} OwnershipTest;

static unsigned axes_of_sum(const Kernel *kernel, const Sum *sum)
{
    unsigned axes = 0;
    for (size_t i = 0; i < sum->count; i++)
        axes |= axes_of_digit(kernel, &sum->terms[i]);
    return axes;
}

/* Moves the terms of `digits`, all times `stride`, out of `rest`. False if it lacks one. */
static bool take_multiple(Sum *rest, const Sum *digits, const Summand *stride)
{
    Sum taken = {0}, left = {0};
    for (size_t i = 0; i < rest->count; i++) {
        Summand term = rest->terms[i];
        bool is_wanted = false;
        for (size_t k = 0; k < digits->count; k++)
            is_wanted |= has_same_digit(&term, &digits->terms[k]);
        if (is_wanted && divide_term(&term, stride))
            taken.terms[taken.count++] = term;
        else
            left.terms[left.count++] = rest->terms[i];
    }
    if (!have_same_terms(&taken, digits))
        return false;
    *rest = left;
    return true;
}

/* Whether a function of its own can compute the symbols of each term. */
static bool can_build(const OwnershipTest *test, const Sum *sum)
{
    for (size_t i = 0; i < sum->count; i++)
        for (int k = 0; k < MOST_SYMBOLS && sum->terms[i].symbols[k].value; k++)
            if (!can_copy_out(sum->terms[i].symbols[k].value, test->kernel->entry->body, NULL))
                return false;
    return true;
}

static void take_bounded_part(const OwnershipTest *test, IndexParts *parts, Sum *rest, const Fact *fact)
{
    for (size_t i = 0; i < rest->count; i++) {
        Summand stride = rest->terms[i];
        if (has_same_digit(&stride, &fact->left.terms[0]) && divide_term(&stride, &fact->left.terms[0]) &&
            take_multiple(rest, &fact->left, &stride)) {
            parts->items[parts->count++] =
                (IndexPart){stride, fact->left, fact, axes_of_sum(test->kernel, &fact->left)};
            return;
        }
    }
}

/* Constant strides go first, by size. The others go in the order of the axes along which groups lie. */
static bool goes_before(const IndexPart *a, const IndexPart *b)
{
    bool is_constant = !a->stride.symbols[0].value;
    if (is_constant != !b->stride.symbols[0].value)
        return is_constant;
    if (!is_constant && (a->axes & OF_GROUPS) != (b->axes & OF_GROUPS))
        return (a->axes & OF_GROUPS) < (b->axes & OF_GROUPS);
    return llabs(a->stride.factor) < llabs(b->stride.factor);
}

static IndexParts parts_of(const OwnershipTest *test, const Sum *sum)
{
    IndexParts parts = {0};
    Sum rest = *sum;
    for (size_t size = sum->count - 1; size; size--)
        FOR_EACH (i, test->facts)
            if (test->facts.items[i].left.count == size && is_upper_bound(&test->facts.items[i]) &&
                can_build(test, &test->facts.items[i].right))
                take_bounded_part(test, &parts, &rest, &test->facts.items[i]);
    for (size_t i = 0; i < rest.count; i++)
        parts.items[parts.count++] = (IndexPart){rest.terms[i], .digits = {.terms = {rest.terms[i]}, .count = 1},
                                                 .axes = axes_of_digit(test->kernel, &rest.terms[i])};
    for (size_t i = 1; i < parts.count; i++)
        for (size_t k = i; k && goes_before(&parts.items[k], &parts.items[k - 1]); k--) {
            IndexPart later = parts.items[k - 1];
            parts.items[k - 1] = parts.items[k];
            parts.items[k] = later;
        }
    return parts;
}

static Value *build_number(OwnershipTest *test, double number)
{
    test->has_failed |= !isfinite(number);
    Number bits = {.integer = isfinite(number) ? (uint32_t)(int64_t)number : 0};
    return constant_number(test->kernels->module, scalar_type(test->kernels, SCALAR_UINT), bits);
}

static Value *build_group_counts(Builder *builder)
{
    return build_built_in(builder, BUILT_IN_GROUP_COUNT, type_vector(builder->module->types, SCALAR_UINT, AXES),
                          NO_VALUES);
}

static Value *build_product(OwnershipTest *test, double factor, const Lane symbols[MOST_SYMBOLS])
{
    Builder *builder = &test->builder;
    const Region *body = test->kernel->entry->body;
    Value *product = build_number(test, factor);
    for (int i = 0; i < MOST_SYMBOLS && symbols[i].value; i++) {
        Value *whole = system_value_of(symbols[i].value) == BUILT_IN_GROUP_COUNT
                           ? build_group_counts(builder)
                           : copy_out(&test->copier, &test->copier, (Value *)symbols[i].value, body);
        builder->statement = NULL;
        product = build2(builder, OP_MUL, product,
                         as_scalar(builder, SCALAR_UINT, build_part(builder, whole, symbols[i].index)));
    }
    return product;
}

static Value *build_coordinate_count(OwnershipTest *test, const Summand *term)
{
    Builder *builder = &test->builder;
    const Kernel *kernel = test->kernel;
    ThreadRole role = role_of(kernel, term->digit.value);
    uint32_t axis = term->digit.index;
    Value *threads = role == ROLE_GROUP ? build_number(test, 1)
                     : role == ROLE_GROUP_INDEX || axes_in_group(kernel) == 1U << axis
                         ? build_formula(builder, kernel->threads)
                         : build_number(test, coordinate_count(kernel, ROLE_GROUP_THREAD, axis));
    if (!(axes_of_digit(kernel, term) & OF_GROUPS))
        return threads;
    /* HLSL has no way to ask for the size of the dispatch. */
    test->has_failed |= test->kernels->is_hlsl;
    return build2(builder, OP_MUL, threads, build_part(builder, build_group_counts(builder), axis));
}

static Value *build_count(OwnershipTest *test, const IndexPart *part)
{
    const Fact *bound = part->bound;
    if (!bound)
        return part->axes ? build_coordinate_count(test, &part->stride) : build_number(test, part->stride.count);
    Value *count = build_number(test, (double)(bound->right.offset.low - bound->left.offset.low));
    for (size_t i = 0; i < bound->right.count; i++) {
        const Summand *term = &bound->right.terms[i];
        count = build2(&test->builder, OP_ADD, build_product(test, (double)term->factor, term->symbols), count);
    }
    return count;
}

/* A constant stride that falls short even in a dispatch of two groups is that of a stencil, whose threads do share.
 * But a dispatch may well have only one row of groups. */
static bool is_hopeless(const OwnershipTest *test, const IndexParts *parts)
{
    double reach = 1;
    for (size_t i = 0; i < parts->count && !parts->items[i].stride.symbols[0].value; i++) {
        const IndexPart *part = &parts->items[i];
        if (part->axes & OF_GROUPS & ~(ALONG_X << AXES))
            continue;
        double stride = fabs((double)part->stride.factor), count = part->bound ? INFINITY : part->stride.count;
        if (!part->bound && part->axes && role_of(test->kernel, part->stride.digit.value) == ROLE_DISPATCH_THREAD)
            count = 2 * coordinate_count(test->kernel, ROLE_GROUP_THREAD, part->stride.digit.index);
        if (stride < reach && count > 1)
            return true;
        reach += stride * (isfinite(count) ? count - 1 : 1);
    }
    return false;
}

/* A bound that the source only compares with may be huge, and its product with the stride must not wrap. */
static Value *build_has_room(OwnershipTest *test, Value *stride, Value *count)
{
    Builder *builder = &test->builder;
    Value *product = as_scalar(builder, SCALAR_FLOAT, stride);
    product = build2(builder, OP_MUL, product, as_scalar(builder, SCALAR_FLOAT, count));
    return build2(builder, OP_LESS, product, constant(builder->module, product->type, 2e9));
}

/* A stride that is negative as an int would pass any reach as a uint. */
static Value *build_passes(Builder *builder, Value *stride, Value *reach)
{
    Value *is_positive =
        build2(builder, OP_GREATER, as_scalar(builder, SCALAR_INT, stride), constant_int(builder->module, 0));
    return is_number(reach, 1) ? is_positive
                               : build2(builder, OP_AND, build2(builder, OP_GREATER_EQUAL, stride, reach), is_positive);
}

/* Whether the value of `sum` tells each of its digits. */
static Value *build_is_one_to_one(OwnershipTest *test, const Sum *sum)
{
    Builder *builder = &test->builder;
    Module *module = builder->module;
    IndexParts parts = parts_of(test, sum);
    Value *one = build_number(test, 1), *reach = one, *holds = constant_bool(module, true);
    test->has_failed |= is_hopeless(test, &parts);
    for (size_t i = 0; i < parts.count && !test->has_failed; i++) {
        const IndexPart *part = &parts.items[i];
        bool is_last = i + 1 == parts.count;
        if (part->bound && (part->digits.count > 1 || part->digits.terms[0].symbols[0].value))
            holds = build2(builder, OP_AND, holds, build_is_one_to_one(test, &part->digits));
        Value *stride = build_product(test, fabs((double)part->stride.factor), part->stride.symbols);
        /* Then the parts so far fill the range below the stride, as the columns of a row do. */
        bool is_dense = stride == reach;
        Value *passes = is_dense ? constant_bool(module, true) : build_passes(builder, stride, reach);
        /* The last part needs no count, and none may be known. */
        bool has_count = part->bound || isfinite(part->stride.count) || (part->axes && !test->kernels->is_hlsl);
        Value *count = is_last && !has_count ? NULL : build_count(test, part);
        if (part->bound && part->bound->is_inclusive && !is_last)
            passes = build2(builder, OP_AND, passes, build2(builder, OP_NOT_EQUAL, count, zero(module, count->type)));
        if (part->bound && !is_last && stride != one)
            passes = build2(builder, OP_AND, passes, build_has_room(test, stride, count));
        holds = build2(builder, OP_AND, holds,
                       count ? build2(builder, OP_OR, build2(builder, OP_EQUAL, count, one), passes) : passes);
        if (is_last)
            break;
        reach = is_dense ? build2(builder, OP_MUL, stride, count)
                         : build2(builder, OP_ADD, reach,
                                  build2(builder, OP_MUL, stride, build2(builder, OP_SUB, count, one)));
        name_value(reach, intern(module->context, "span"), false);
    }
    return holds;
}

/* NULL where it could never pass. */
static Function *write_test(OwnershipTest *test, const Sum *digits)
{
    Kernels *kernels = test->kernels;
    Function *function =
        open_function(kernels, &test->builder, "has_own_elements", scalar_type(kernels, SCALAR_BOOL), NO_VALUES);
    test->copier = cloner_for(&test->builder);
    Value *holds = build_is_one_to_one(test, digits);
    if (test->has_failed || is_number(holds, 0)) {
        drop_body(function);
        return NULL;
    }
    PUSH(function->body->arena, function->body->yields, holds);
    simplify(kernels->module, function, "testing ownership");
    /* Each has a name of its own, which only a function with a span does. */
    function->span = test->kernel->entry->span;
    function->output.comment =
        "Whether no two threads of this dispatch come to one element, which then needs no atomics.";
    return function;
}

/* One that was written before, if that is the same. */
static Function *without_repeat(Kernels *kernels, Function *function)
{
    FOR_EACH (i, kernels->ownership_tests)
        if (are_same_bodies(kernels->module, kernels->ownership_tests.items[i]->body, function->body)) {
            drop_body(function);
            return kernels->ownership_tests.items[i];
        }
    PUSH(kernels->arena, kernels->ownership_tests, function);
    return function;
}

Function *ownership_test(Kernels *kernels, const Uniformity *uniformity, IndexedUses uses, unsigned axes)
{
    DigitReader reader = {uniformity, .arena = arena_create_under(kernels->arena)};
    Values path = uses.items[0].path;
    Function *function = NULL;
    for (int reading = 0; reading < 2 && !function; reading++) {
        reader.prefers_digits = reading;
        for (size_t step = 0; step < path.count && !function; step++) {
            Sum digits = common_digits(&reader, uses, step, 0);
            if (digits.has_failed || !digits.count || (axes & ~axes_of_sum(uniformity->kernel, &digits)))
                continue;
            OwnershipTest test = {kernels, uniformity->kernel, .facts = common_facts(&reader, uses)};
            function = can_build(&test, &digits) ? write_test(&test, &digits) : NULL;
        }
    }
    arena_destroy(reader.arena);
    return function ? without_repeat(kernels, function) : NULL;
}

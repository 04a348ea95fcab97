#include "diff/backward/adjoint.h"

typedef struct Gradient {
    Term total;  /* with no value where there is none */
    Terms fresh; /* from the statement in hand */
    uint8_t stale;
    bool is_waiting;
} Gradient;

Adjoints adjoints_for(Builder *builder, const Marks *scattered)
{
    return (Adjoints){builder, scattered, .gradients = table_in(builder_scratch(builder)),
                      .unused = {.arena = builder_scratch(builder)}};
}

static Gradient *gradient_for(Adjoints *adjoints, const Value *tangent)
{
    Gradient *gradient = table_get(&adjoints->gradients, tangent->serial);
    if (!gradient) {
        gradient = NEW(table_arena(&adjoints->gradients), Gradient);
        table_put(&adjoints->gradients, tangent->serial, gradient);
        PUSH(table_arena(&adjoints->gradients), adjoints->known, (Value *)tangent);
    }
    return gradient;
}

bool has_gradient(const Adjoints *adjoints, const Value *tangent)
{
    const Gradient *gradient = table_get(&adjoints->gradients, tangent->serial);
    return gradient && (gradient->total.value || gradient->fresh.count);
}

static Gradient *waiting_gradient(Adjoints *adjoints, const Value *tangent)
{
    Gradient *gradient = gradient_for(adjoints, tangent);
    if (!gradient->is_waiting)
        PUSH(table_arena(&adjoints->gradients), adjoints->waiting, (Value *)tangent);
    gradient->is_waiting = true;
    adjoints->statement = adjoints->builder->statement;
    return gradient;
}

void add_term(Adjoints *adjoints, const Value *tangent, Term term)
{
    if (!term.value || is_number(term.value, 0))
        return;
    term = normalized_term(adjoints->builder, tangent->type, narrowed_term(adjoints->builder, term));
    if (term.value->type->kind == TYPE_SCALAR)
        term.mask = lanewise_mask(term.value->type, term.mask);
    if (is_number(term.value, 0))
        return;
    Gradient *gradient = waiting_gradient(adjoints, tangent);
    PUSH(table_arena(&adjoints->gradients), gradient->fresh, term);
}

void hand_over(Adjoints *adjoints, const Value *tangent, Term whole, unsigned stale)
{
    if (!whole.value || is_number(whole.value, 0))
        return;
    bool has_other_name = tangent->named_by_user && whole.value->named_by_user && whole.value->name != tangent->name;
    if (gradient_for(adjoints, tangent)->total.value || (has_other_name && whole.mask != MASK_ABSENT)) {
        add_term(adjoints, tangent, whole);
        return;
    }
    Gradient *gradient = waiting_gradient(adjoints, tangent);
    gradient->total = whole;
    gradient->stale = (uint8_t)stale;
}

/* Adds `sum` to a total that has all lanes and no gate. The stale lanes take it as it is, or else become 0. */
static void add_to_total(Builder *builder, Gradient *gradient, Term sum)
{
    Value *whole = gradient->total.value;
    const Type *type = whole->type;
    unsigned lanes = sum.value && type->kind == TYPE_VECTOR ? lane_set(lanes_of(sum)) : 0;
    bool replaces = lanes && !(lanes & ~gradient->stale);
    Lanes cleared = lanes_in(gradient->stale & ~(replaces ? lanes : 0));
    if (cleared.count)
        whole =
            build_set_lanes(builder, whole, cleared,
                            zero(builder->module, type_vector(builder->module->types, type->scalar, cleared.count)));
    gradient->stale = 0;
    if (!sum.value) {
        gradient->total.value = whole;
        return;
    }
    whole = replaces ? build_set_lanes(builder, whole, lanes_of(sum), sum.value) : add_to_whole(builder, whole, sum);
    sum.empty = sum.lanes.count ? (uint8_t)(((1U << type->count) - 1) & ~lanes) : 0;
    gradient->total = summed_term(whole, gradient->total, sum);
}

static void add_up(Adjoints *adjoints, const Value *tangent, Gradient *gradient)
{
    Builder *builder = adjoints->builder;
    Term sum = gradient->fresh.count ? sum_of_terms(builder, tangent->type, gradient->fresh) : (Term){0};
    gradient->fresh.count = 0;
    if (!gradient->total.value) {
        gradient->total = sum;
    } else if (sum.value || gradient->stale) {
        gradient->total = widened_term(builder, tangent->type, without_gate(builder, gradient->total));
        add_to_total(builder, gradient, without_gate(builder, sum));
    }
}

/* Whether a guard may wait for the products of the statement that computes the variable. */
static bool may_keep_gate(const Adjoints *adjoints, const Value *tangent)
{
    return tangent->kind == VALUE_RESULT && tangent->inst->op >= OP_ADD && tangent->inst->op < OP_ANY &&
           !is_marked(adjoints->scattered, tangent->serial);
}

/* Makes its gradient a variable. */
static void assign(Adjoints *adjoints, const Value *tangent, Gradient *gradient)
{
    Builder *builder = adjoints->builder;
    bool has_changed = gradient->fresh.count || gradient->stale;
    add_up(adjoints, tangent, gradient);
    Term *total = &gradient->total;
    if (!total->value)
        return;
    if (!may_keep_gate(adjoints, tangent))
        *total = without_gate(builder, *total);
    *total = widened_term(builder, tangent->type, *total);
    total->is_checked &= !has_changed;
    if (has_changed && builder->statement && tangent->name)
        total->value = name_or_copy(builder, total->value, tangent->name);
    else if (total->value->kind != VALUE_RESULT || total->value->inst->statement == builder->statement)
        name_value(total->value, tangent->name, true);
}

void end_statement(Adjoints *adjoints)
{
    Builder *builder = adjoints->builder;
    Statement *statement = builder->statement;
    builder->statement = adjoints->statement;
    for (size_t i = adjoints->waiting.count; i--;) {
        const Value *tangent = adjoints->waiting.items[i];
        Gradient *gradient = gradient_for(adjoints, tangent);
        const Statement *own = tangent->kind == VALUE_RESULT ? tangent->inst->statement : NULL;
        gradient->is_waiting = false;
        if (tangent->named_by_user || !own ||
            (own->reversed != builder->statement && gradient->fresh.count && builder->statement &&
             builder->statement->text))
            assign(adjoints, tangent, gradient);
    }
    adjoints->waiting.count = 0;
    builder->statement = statement;
}

Term *gradient_of(Adjoints *adjoints, const Value *tangent)
{
    Gradient *gradient = gradient_for(adjoints, tangent);
    if (tangent->named_by_user && (gradient->fresh.count || gradient->stale))
        assign(adjoints, tangent, gradient);
    add_up(adjoints, tangent, gradient);
    if (gradient->total.value && !gradient->total.lanes.count)
        name_value(gradient->total.value, tangent->name, false);
    return &gradient->total;
}

static Term take(Adjoints *adjoints, const Value *tangent)
{
    Term *total = gradient_of(adjoints, tangent), taken = total->value ? *total : (Term){.mask = MASK_ABSENT};
    *total = (Term){0};
    return taken;
}

Terms take_terms(Adjoints *adjoints, const Value *tangent)
{
    Gradient *gradient = gradient_for(adjoints, tangent);
    Terms terms = {0};
    if (tangent->named_by_user || gradient->total.value) {
        Term sum = take_sum(adjoints, tangent);
        PUSH(table_arena(&adjoints->gradients), terms, sum);
        return terms;
    }
    terms = collect_terms(adjoints->builder, gradient->fresh);
    gradient->fresh = (Terms){0};
    return terms;
}

Term take_sum(Adjoints *adjoints, const Value *tangent)
{
    return narrowed_term(adjoints->builder, take(adjoints, tangent));
}

static Term as_whole(Builder *builder, const Value *tangent, Term term)
{
    if (!term.value)
        return (Term){.value = zero(builder->module, tangent->type), .mask = MASK_ABSENT};
    term = widened_term(builder, tangent->type, without_gate(builder, term));
    name_value(term.value, tangent->name, false);
    return term;
}

Term take_whole(Adjoints *adjoints, const Value *tangent)
{
    return as_whole(adjoints->builder, tangent, take(adjoints, tangent));
}

Term take_filled(Adjoints *adjoints, const Value *tangent)
{
    Term term = take_whole(adjoints, tangent);
    if (term.empty)
        term.mask = stronger_mask(term.mask, MASK_LANES | MASK_UNEVEN);
    term.empty = 0;
    return term;
}

Term take_accumulator(Adjoints *adjoints, const Value *tangent)
{
    Gradient *gradient = gradient_for(adjoints, tangent);
    if (gradient->stale)
        add_up(adjoints, tangent, gradient);
    Term total = gradient->total;
    gradient->total = (Term){0};
    return as_whole(adjoints->builder, tangent, total);
}

void put_accumulator(Adjoints *adjoints, const Value *tangent, Term whole)
{
    if (is_number(whole.value, 0))
        return;
    if (gradient_for(adjoints, tangent)->total.value)
        add_term(adjoints, tangent, whole);
    else
        waiting_gradient(adjoints, tangent)->total = whole;
}

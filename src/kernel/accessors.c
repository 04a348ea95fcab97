#include "kernel/accessors.h"
#include "ir/describe.h"
#include "ir/signature.h"

static bool is_parameter(const Kernels *kernels, const Value *input)
{
    return !input || value_region(input) || type_differential(kernels->module->types, input->type);
}

bool may_call_accessors(const Function *function)
{
    return function->body && function->generated && !function->access.is_accessor;
}

/* `params_gain`, where the inputs are a path that leads through a field; else NULL. */
static Name field_name(const Kernels *kernels, const Global *global, Values inputs)
{
    Name field = NULL;
    const Type *type = global->type;
    for (size_t i = 0; i < inputs.count && type && !type_is_numeric(type) && !type_is_texture(type); i++) {
        const Value *step = inputs.items[i];
        if (!step || step->type->kind != TYPE_SCALAR || type_is_float(step->type))
            continue;
        if (type->kind != TYPE_STRUCT) {
            type = type->element;
        } else if (step->kind == VALUE_CONSTANT && (uint64_t)step->number.integer < type->count) {
            field = type->fields[step->number.integer].name;
            type = type->fields[step->number.integer].type;
        }
    }
    return field ? intern_format(kernels->module->context, "%s_%s", global->stem, field) : NULL;
}

Value *call_accessor(Kernels *kernels, Builder *builder, Accessor accessor, Values inputs)
{
    Values arguments = {0};
    FOR_EACH (i, inputs)
        if (is_parameter(kernels, inputs.items[i]))
            PUSH(kernels->arena, arguments, inputs.items[i]);
    Builder inside;
    const char *stem = accessor.callee ? accessor.callee->stem : accessor.global ? accessor.global->stem : "barrier";
    accessor.inputs = values_copy(kernels->arena, inputs);
    FOR_EACH (i, inputs)
        if (value_region(inputs.items[i]))
            accessor.inputs.items[i] = NULL;
    accessor.function = open_function(kernels, &inside, stem, accessor.result, arguments);
    FOR_EACH (i, arguments)
        if (!arguments.items[i]->name && accessor.global)
            accessor.function->params.items[i].name = type_is_float(arguments.items[i]->type)
                                                          ? accessor.global->stem
                                                          : intern(kernels->module->context, "index");
    for (size_t i = 0; i + 1 < arguments.count; i++)
        accessor.function->params.items[i].no_diff = type_is_float(arguments.items[i]->type);
    accessor.function->output.detail = accessor.global ? field_name(kernels, accessor.global, inputs) : NULL;
    accessor.function->access.is_accessor = true;
    accessor.function->access.stores_output = accessor.kind->stores && !is_shared(accessor.global);
    accessor.function->access.has_passive_rules = accessor.kind->is_passive;
    /* Functions with the same place, name and body are merged, and accessors may differ in their rules alone. */
    Span *span = NEW(kernels->arena, Span);
    *span = builder->span ? *builder->span : *span;
    accessor.function->span = span;
    accessor.function->name = intern_format(kernels->module->context, "%s#%zu", stem, kernels->accessors.count);
    PUSH(kernels->arena, kernels->accessors, NEW(kernels->arena, Accessor));
    *LAST(kernels->accessors) = accessor;
    Values outputs = build_call(builder, accessor.function, arguments);
    if (outputs.count && accessor.global)
        name_value(outputs.items[0], describe_access(kernels->module, outputs.items[0]->inst), false);
    return outputs.count ? outputs.items[0] : NULL;
}

/* The forward rule calls the accessor itself, so that a second derivative finds the slope of the value too. */
static Value *run_slope(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    return builder->region == accessor->function->body ? zero(kernels->module, accessor->result)
                                                       : build_call(builder, accessor->function, inputs).items[0];
}

Value *give_nothing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels, (void)builder, (void)accessor, (void)inputs;
    return NULL;
}

Value *give_zero(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)builder, (void)inputs;
    return accessor->result ? zero(kernels->module, accessor->result) : NULL;
}

Value *give_first_input(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels, (void)builder, (void)accessor;
    return inputs.items[0];
}

Value *pass_derivative_on(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                          Value *derivative)
{
    (void)kernels, (void)builder, (void)accessor, (void)inputs;
    return derivative;
}

/* It is 0, and has the derivatives of its input. */
static const AccessorKind SLOPE = {run_slope, pass_derivative_on, pass_derivative_on, .is_passive = true};

Value *build_relabelled(Kernels *kernels, Builder *builder, Value *known, Value *carrier)
{
    Value *slope = value_region(carrier)
                       ? call_accessor(kernels, builder, (Accessor){&SLOPE, .result = carrier->type}, VALUES(carrier))
                       : NULL;
    known = build1(builder, OP_DETACH, known);
    return slope ? build2(builder, OP_ADD, known, slope) : known;
}

static Values inputs_from(const Kernels *kernels, const Accessor *accessor, Value **arguments)
{
    Values inputs = values_copy(kernels->arena, accessor->inputs);
    FOR_EACH (i, inputs)
        if (is_parameter(kernels, inputs.items[i]))
            inputs.items[i] = *arguments++;
    return inputs;
}

void add_with_sharing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values arguments, Sharing sharing)
{
    Accessor changed = *accessor;
    changed.sharing = sharing;
    accessor->kind->gradient(kernels, builder, &changed, inputs_from(kernels, accessor, arguments.items),
                             LAST(arguments));
}

/* Starts the body, and gives the accessor's inputs, with the pair that the last of them is in. */
static Values open_body(Kernels *kernels, Builder *builder, const Accessor *accessor, Function *function, Value **pair)
{
    drop_body(function);
    *builder = builder_for(kernels->module, function);
    builder->scratch = arena_create_under(kernels->arena);
    builder->span = accessor->function->span;
    Values inputs = inputs_from(kernels, accessor, function->body->params.items);
    if (inputs.count && LAST(inputs)->type->pair_of) {
        *pair = LAST(inputs);
        LAST(inputs) = build_part(builder, *pair, 0);
    }
    return inputs;
}

static Function *declare_rule(Kernels *kernels, const Accessor *accessor, DerivativeKind kind)
{
    Function *rule = kind_is_backward(kind) ? accessor->function->rules.backward : accessor->function->rules.forward;
    if (rule)
        return rule;
    rule = declare_derivative(kernels->module, accessor->function, kind);
    rule->primal = NULL;
    rule->access.is_accessor = true;
    return rule;
}

/* `result` may be NULL. */
static void close_body(Builder *builder, const Function *function, Value *result)
{
    if (result)
        PUSH(function->body->arena, function->body->yields, result);
    arena_destroy(builder->scratch);
}

static void define_forward_rule(Kernels *kernels, const Accessor *accessor)
{
    Builder builder;
    Value *pair = NULL;
    Function *rule = accessor->function->rules.forward = declare_rule(kernels, accessor, FORWARD_PAIRS);
    Values inputs = open_body(kernels, &builder, accessor, rule, &pair);
    Value *result = accessor->kind->run(kernels, &builder, accessor, inputs);
    Value *tangent =
        accessor->kind->tangent(kernels, &builder, accessor, inputs, pair ? build_part(&builder, pair, 1) : NULL);
    close_body(&builder, rule,
               rule->result->pair_of ? build_construct(&builder, rule->result, VALUES(result, tangent)) : result);
    summarize_effects(rule);
}

static void define_backward_rule(Kernels *kernels, const Accessor *accessor)
{
    Builder builder;
    Value *pair = NULL;
    Function *rule = accessor->function->rules.backward = declare_rule(kernels, accessor, BACKWARD_PAIRS);
    rule->result = type_void(kernels->module->types);
    Values inputs = open_body(kernels, &builder, accessor, rule, &pair);
    Value *given = rule->params.count && LAST(rule->params).is_tangent ? LAST(rule->body->params) : NULL;
    Value *gradient = accessor->kind->gradient(kernels, &builder, accessor, inputs, given);
    close_body(&builder, rule, pair ? build_construct(&builder, pair->type, VALUES(LAST(inputs), gradient)) : NULL);
    summarize_effects(rule);
    map_put(&kernels->accessor_of, rule, accessor);
    rule->access.only_adds = accessor->kind->only_adds;
    rule->access.is_unordered = accessor->kind->only_adds || accessor->is_unordered;
}

void define_rules(Kernels *kernels, const Accessor *accessor)
{
    /* A kernel that needs a Group is a backward one. */
    if (kernels->needs_forward_rules && !accessor->group)
        define_forward_rule(kernels, accessor);
    if (kernels->has_backward)
        define_backward_rule(kernels, accessor);
}

void define_accessors(Kernels *kernels)
{
    FOR_EACH (i, kernels->accessors) {
        const Accessor *accessor = kernels->accessors.items[i];
        Builder builder;
        Value *pair = NULL;
        Values inputs = open_body(kernels, &builder, accessor, accessor->function, &pair);
        close_body(&builder, accessor->function, accessor->kind->run(kernels, &builder, accessor, inputs));
        define_rules(kernels, accessor);
    }
}

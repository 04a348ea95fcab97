/* Templates. An instance is a copy of the template's Decl, in a scope that binds its parameters. */
#include <string.h>

#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

enum { MAX_ARGUMENT_LENGTH = 4096 };

typedef struct Parameter {
    Name name;
    uint32_t name_at;
    uint32_t type_at; /* of a value parameter; else 0 */
    uint32_t default_at;
} Parameter;

typedef VEC(Parameter) Parameters;

/* The start of the next item in angle brackets that close before `end`, or `end`. */
static uint32_t next_in_angles(const Front *front, uint32_t at, uint32_t end)
{
    while (at < end && word_at(front, at) != W_COMMA)
        at = skip_angles(front, at) != at ? skip_angles(front, at) : skip_token(front, at);
    return at < end ? at + 1 : end;
}

/* `typename T` or `int N`; in a generic, also `T`, `T : I` or `let N : int`. */
static Parameter parameter_at(const Front *front, const Decl *pattern, uint32_t at, uint32_t end)
{
    Word word = word_at(front, at);
    uint32_t type_at = skip_qualifiers(front, at, NULL), name = skip_type_name(front, type_at), default_at = 0;
    if (word == W_TYPENAME || word == W_STRUCT || (word == W_LET && pattern->is_generic)) {
        name = at + 1;
        type_at = word == W_LET ? at + 3 : 0;
    } else if (pattern->is_generic && !is_name(front, name)) {
        name = at;
        type_at = 0;
    }
    for (at = name; at < end && !default_at; at = skip_token(front, at))
        default_at = word_at(front, at) == W_ASSIGN ? at + 1 : 0;
    return (Parameter){text_at(front, name), name, type_at, default_at};
}

static Parameters parameters_of(const Front *front, const Decl *pattern)
{
    Parameters parameters = {0};
    uint32_t end = skip_angles(front, pattern->template_at) - 1;
    for (uint32_t at = pattern->template_at + 1, next; at < end; at = next) {
        next = next_in_angles(front, at, end);
        PUSH(front->arena, parameters, parameter_at(front, pattern, at, next));
    }
    return parameters;
}

bool has_template_parameter(const Front *front, const Decl *pattern, Name name)
{
    Parameters parameters = pattern->template_at ? parameters_of(front, pattern) : (Parameters){0};
    FOR_EACH (i, parameters)
        if (parameters.items[i].name == name)
            return true;
    return false;
}

bool is_pattern(const Decl *decl)
{
    for (; decl; decl = enclosing_struct(decl->scope))
        if (decl->template_at || decl->is_specialization || decl->form == FORM_INTERFACE)
            return true;
    return false;
}

bool take_closing_angle(Front *front)
{
    if (peek(front) != W_SHIFT_RIGHT)
        return take(front, W_GREATER);
    front->now.half_closed = true;
    return true;
}

static TemplateArgument parse_template_argument(Front *front)
{
    uint32_t at = skip_qualifiers(front, front->now.at, NULL);
    if (is_whole_type(front, at) && word_at(front, at + 1) != W_PAREN) {
        front->now.at = at;
        return (TemplateArgument){parse_type(front), NULL};
    }
    bool in_angles = front->now.in_angles;
    front->now.in_angles = true;
    Value *value = parse_constant(front, "a template's argument");
    front->now.in_angles = in_angles;
    return (TemplateArgument){value->type, value};
}

TemplateArguments parse_template_arguments(Front *front)
{
    TemplateArguments arguments = {0};
    expect(front, W_LESS, "'<'");
    if (take_closing_angle(front))
        return arguments;
    do {
        TemplateArgument argument = parse_template_argument(front);
        PUSH(front->arena, arguments, argument);
    } while (take(front, W_COMMA));
    if (!take_closing_angle(front))
        fail_expected(front, "'>' after the template's arguments");
    return arguments;
}

void hide_template_parameters(Front *front, const Decl *pattern, Scope *scope)
{
    Parameters parameters = parameters_of(front, pattern);
    FOR_EACH (i, parameters)
        declare(front, scope, DECL_UNKNOWN, parameters.items[i].name, 0);
}

static TemplateArgument bind_parameter(Front *front, Parameter parameter, TemplateArgument argument, uint32_t token)
{
    if (parameter.type_at && !strcmp(text_at(front, parameter.type_at), "each"))
        unsupported(front, parameter.type_at, "a variadic generic",
                    "take an array, or write an overload for each count");
    if (!argument.type && !parameter.default_at)
        fail(front, token, "nothing gives the template's parameter '%s'", parameter.name);
    if (!argument.type) {
        front->now.at = parameter.default_at;
        argument = parse_template_argument(front);
        front->now.half_closed = false;
    }
    if (!argument.value != !parameter.type_at)
        fail(front, token, "the template's parameter '%s' must be a %s", parameter.name,
             parameter.type_at ? "constant" : "type");
    if (strlen(spell(front, argument.type)) > MAX_ARGUMENT_LENGTH)
        fail(front, token, "templates are nested too deep: an argument is longer than the limit of %d characters",
             MAX_ARGUMENT_LENGTH);
    if (argument.value) {
        front->now.at = parameter.type_at;
        argument.type = parse_type_name(front);
        if (argument.type->kind != TYPE_SCALAR || type_is_float(argument.type))
            fail(front, parameter.type_at, "a template's parameter must be a type or an integer");
        argument.value = constant_number(front->module, argument.type, argument.value->number);
    }
    Decl *decl = declare(front, front->now.scope, argument.value ? DECL_CONSTANT : DECL_TYPEDEF, parameter.name, 0);
    decl->type = argument.type;
    decl->constant = argument.value;
    return argument;
}

/* Declares each parameter in `scope`, and gives the arguments with their defaults. */
static TemplateArguments bind_parameters(Front *front, const Decl *pattern, Scope *scope, TemplateArguments arguments,
                                         uint32_t token)
{
    Parameters parameters = parameters_of(front, pattern);
    if (arguments.count > parameters.count)
        fail(front, token, "'%s' takes %zu template arguments, not %zu", pattern->name, parameters.count,
             arguments.count);
    State saved = visit(front, pattern, pattern->template_at);
    front->now.scope = scope;
    TemplateArguments bound = {0};
    FOR_EACH (i, parameters) {
        TemplateArgument given = i < arguments.count ? arguments.items[i] : (TemplateArgument){0};
        given = bind_parameter(front, parameters.items[i], given, token);
        PUSH(front->arena, bound, given);
    }
    front->now = saved;
    return bound;
}

/* Both are complete. */
static bool same_arguments(TemplateArguments a, TemplateArguments b)
{
    FOR_EACH (i, a) {
        const Value *x = a.items[i].value, *y = b.items[i].value;
        if (x && y ? x->number.integer != y->number.integer : x != y || a.items[i].type != b.items[i].type)
            return false;
    }
    return true;
}

static bool signature_names(const Front *front, const Decl *pattern, Name name)
{
    for (uint32_t at = pattern->type_at; pattern->parameters_at && at < front->partner[pattern->parameters_at]; at++)
        if (text_at(front, at) == name)
            return true;
    return false;
}

/* An argument that is left out is its default, unless a function's signature tells it: the caller compares that. */
static bool has_arguments(Front *front, const Decl *special, const Decl *pattern, TemplateArguments arguments)
{
    if (special->template_at && word_at(front, special->template_at + 1) != W_GREATER)
        unsupported(front, special->name_at, "a partial specialization", "specialize the template in full");
    State saved = visit(front, special, special->special_at);
    TemplateArguments own = special->special_at ? parse_template_arguments(front) : (TemplateArguments){0};
    front->now = saved;
    Parameters parameters = parameters_of(front, pattern);
    for (size_t i = own.count; i < parameters.count; i++) {
        bool is_default = parameters.items[i].default_at && !signature_names(front, pattern, parameters.items[i].name);
        PUSH(front->arena, own, is_default ? (TemplateArgument){0} : arguments.items[i]);
    }
    Scope *scope = scope_create(front, SCOPE_TEMPLATE, pattern->scope);
    return same_arguments(bind_parameters(front, pattern, scope, own, special->name_at), arguments);
}

bool specializes(Front *front, const Decl *special, const Decl *instance)
{
    return has_arguments(front, special, instance->pattern, instance->arguments);
}

/* `vector<T, 1>` is a scalar to dshade, but to the language it takes none. */
static bool takes_scalar_as_vector(const Front *front, const Decl *instance)
{
    uint32_t at = instance->parameters_at;
    FOR_EACH (i, instance->signature->params) {
        at = skip_qualifiers(front, at + 1, NULL);
        if (word_at(front, at) == W_VECTOR && instance->signature->params.items[i].type->kind == TYPE_SCALAR)
            return true;
        at = skip_item(front, skip_type_name(front, at));
    }
    return false;
}

size_t specificity(const Front *front, const Decl *instance)
{
    if (!instance->pattern)
        return SIZE_MAX;
    if (takes_scalar_as_vector(front, instance))
        return 0;
    size_t count = 1;
    for (uint32_t at = instance->parameters_at; at < front->partner[instance->parameters_at]; at++)
        count += word_at(front, at) == W_LESS || word_at(front, at) == W_BRACKET ||
                 map_get(&front->language.types, text_at(front, at));
    return count;
}

bool has_generated_argument(const Decl *instance)
{
    FOR_EACH (i, instance->arguments)
        if (innermost(instance->arguments.items[i].type)->generated)
            return true;
    return false;
}

static Decl *create_instance(Front *front, Decl *pattern, Scope *scope, TemplateArguments arguments)
{
    Decl *instance = NEW(front->arena, Decl);
    *instance = *pattern;
    for (Decl *other = map_get(&pattern->scope->by_name, pattern->name); other; other = other->older)
        if (other->kind == DECL_STRUCT && other->is_specialization && has_arguments(front, other, pattern, arguments))
            *instance = *other;
    instance->arguments = arguments;
    instance->scope = scope;
    instance->pattern = pattern;
    instance->template_at = instance->visible_from = 0;
    instance->is_specialization = false;
    instance->instances = (Decls){0};
    instance->older = NULL;
    /* What is generated for it must come after the types that it is made of. */
    FOR_EACH (i, arguments) {
        const Type *type = innermost(arguments.items[i].type);
        if (type->site.end > instance->site.end)
            instance->site = type->site;
        instance->slang.rewritten = instance->slang.rewritten || type->exact_name;
    }
    if (instance->kind == DECL_STRUCT) {
        map_put(&scope->by_name, instance->name, instance);
        skim_instance(front, instance);
    }
    return instance;
}

Decl *instantiate(Front *front, Decl *pattern, TemplateArguments arguments, uint32_t token)
{
    Scope *scope = scope_create(front, SCOPE_TEMPLATE, pattern->scope);
    TemplateArguments bound = bind_parameters(front, pattern, scope, arguments, token);
    FOR_EACH (i, pattern->instances)
        if (same_arguments(pattern->instances.items[i]->arguments, bound))
            return pattern->instances.items[i];
    if (pattern->instances.count == MAX_INSTANCES)
        fail(front, token, "'%s' has more than the limit of %d instances", pattern->name, MAX_INSTANCES);
    Parameters parameters = pattern->is_generic ? parameters_of(front, pattern) : (Parameters){0};
    FOR_EACH (i, parameters)
        if (!parameters.items[i].type_at)
            check_constraints(front, pattern, scope->decls.items[i], parameters.items[i].name_at, token);
    Decl *instance = create_instance(front, pattern, scope, bound);
    PUSH(front->arena, pattern->instances, instance);
    return instance;
}

typedef struct Deduction {
    Parameters parameters;
    TemplateArguments *arguments;
} Deduction;

static TemplateArgument count_argument(Front *front, uint32_t count)
{
    Value *value = constant_int(front->module, count);
    return (TemplateArgument){value->type, value};
}

/* What would stand in the angle brackets of a type. */
static TemplateArguments arguments_of(Front *front, const Type *type)
{
    const Decl *decl = map_get(&front->decl_of, type);
    if (decl)
        return decl->arguments;
    TemplateArguments arguments = {0};
    const Type *first = type_is_numeric(type) ? type_scalar(front->types, type->scalar)
                        : type->pair_of       ? type->pair_of
                                              : type->element;
    PUSH(front->arena, arguments, (TemplateArgument){first, NULL});
    PUSH(front->arena, arguments, count_argument(front, type->count));
    if (type->kind == TYPE_MATRIX)
        PUSH(front->arena, arguments, count_argument(front, type->element->count));
    return arguments;
}

static void match_arguments(Front *front, Deduction *deduction, uint32_t at, TemplateArguments actual);

/* Holds the type or constant that is spelt at `at` against `actual`. */
static void match(Front *front, Deduction *deduction, uint32_t at, TemplateArgument actual)
{
    at = skip_qualifiers(front, at, NULL);
    while (word_at(front, at + 1) == W_SCOPE && lookup(front, text_at(front, at), at))
        at += 2;
    Word next = word_at(front, at + 1);
    FOR_EACH (i, deduction->parameters) {
        bool alone = next >= W_NAME || next == W_COMMA || next == W_GREATER || next == W_SHIFT_RIGHT ||
                     next == W_BRACKET || next == W_CLOSE_BRACKET || next == W_CLOSE_PAREN || next == W_BRACE ||
                     next == W_COLON;
        if (alone && deduction->parameters.items[i].name == text_at(front, at) && !deduction->arguments->items[i].type)
            deduction->arguments->items[i] = actual;
    }
    if (next == W_LESS && actual.type && !actual.value)
        match_arguments(front, deduction, at + 1, arguments_of(front, actual.type));
}

/* Likewise, each in the angle brackets that open at `at`. */
static void match_arguments(Front *front, Deduction *deduction, uint32_t at, TemplateArguments actual)
{
    descend(front);
    uint32_t end = skip_angles(front, at++) - 1;
    for (size_t i = 0; i < actual.count && at < end; i++, at = next_in_angles(front, at, end))
        match(front, deduction, at, actual.items[i]);
    ascend(front);
}

/* In `T, B : IBuffer<T>`, the interfaces of B tell what T is. */
static void match_constraints(Front *front, Deduction *deduction, const Decl *pattern)
{
    for (size_t i = deduction->parameters.count; pattern->is_generic && i--;) {
        uint32_t at = deduction->parameters.items[i].name_at + 2;
        TemplateArgument known = deduction->arguments->items[i];
        if (word_at(front, at - 1) != W_COLON || word_at(front, at + 1) != W_LESS || !known.type || known.value)
            continue;
        const Decl *wanted = head_decl(front, pattern->scope, at), *holder = holder_of(front, known.type);
        for (size_t j = 0; wanted && holder && j < holder->slang.interfaces.count; j++)
            if (holder->slang.interfaces.items[j]->pattern == wanted)
                match_arguments(front, deduction, at + 1, holder->slang.interfaces.items[j]->arguments);
    }
}

static Deduction begin_deduction(Front *front, const Decl *pattern, TemplateArguments *arguments)
{
    Deduction deduction = {parameters_of(front, pattern), arguments};
    while (arguments->count < deduction.parameters.count)
        PUSH(front->arena, *arguments, (TemplateArgument){0});
    return deduction;
}

void deduce(Front *front, const Decl *pattern, TypeList types, TemplateArguments *arguments)
{
    Deduction deduction = begin_deduction(front, pattern, arguments);
    State saved = visit(front, pattern, pattern->parameters_at);
    uint32_t at = pattern->parameters_at + 1, end = front->partner[pattern->parameters_at];
    for (size_t i = 0; i < types.count && at < end; i++) {
        const Type *type = types.items[i];
        uint32_t type_at = skip_qualifiers(front, at, NULL), next = skip_type_name(front, type_at);
        for (next += is_name(front, next); type && word_at(front, next) == W_BRACKET; next = skip_token(front, next)) {
            match(front, &deduction, next + 1, count_argument(front, type->count));
            type = type->kind == TYPE_ARRAY ? type->element : NULL;
        }
        match(front, &deduction, type_at, (TemplateArgument){type, NULL});
        at = skip_item(front, next) + 1;
    }
    match_constraints(front, &deduction, pattern);
    front->now = saved;
}

TemplateArguments deduce_target(Front *front, const Decl *extension, const Type *type)
{
    TemplateArguments arguments = {0};
    Deduction deduction = begin_deduction(front, extension, &arguments);
    State saved = visit(front, extension, extension->type_at);
    match(front, &deduction, extension->type_at, (TemplateArgument){type, NULL});
    match_constraints(front, &deduction, extension);
    front->now = saved;
    return arguments;
}

TemplateArguments deduce_base(Front *front, const Decl *pattern, uint32_t at, TemplateArguments given)
{
    TemplateArguments arguments = {0};
    Deduction deduction = begin_deduction(front, pattern, &arguments);
    match_arguments(front, &deduction, at + 1, given);
    return arguments;
}

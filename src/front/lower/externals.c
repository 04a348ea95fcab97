/* The built-ins of ir/built_in_table.h, which stay calls and variables: their types, from those of their arguments. */
#include <string.h>

#include "front/lower/calls.h"
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "ir/built_in_call.h"

void declare_externals(Front *front)
{
    for (BuiltIn built_in = 0; built_in < BUILT_IN_COUNT; built_in++)
        FOR_FORMS (form, built_in) {
            bool is_called = form->syntax == SYNTAX_FUNCTION || form->syntax == SYNTAX_METHOD;
            if (form->language == front->dialect.language && is_called && *form->name)
                add_intrinsic(front, (Intrinsic){form, .built_in = built_in});
        }
}

/* The words that a form may have for its result. */
static const Type *resource_result(Front *front, const char *result, const Path *path, Operand resource)
{
    if (!strcmp(result, "constructed"))
        return resource_named(front, path->name, NULL);
    if (!strcmp(result, "named"))
        return path->arguments.count ? path->arguments.items[0].type : type_scalar(front->types, SCALAR_UINT);
    const Type *texel = type_is_buffer(resource.type) ? resource.type->element : resource.type->resource.texel;
    if (!texel)
        fail(front, resource.token, "expected a texture for '%s', found '%s'", path->name, spell(front, resource.type));
    if (!strcmp(result, "size"))
        return type_vector(front->types, SCALAR_INT, size_lanes(resource.type));
    if (!strcmp(result, "texel"))
        return texel;
    return type_vector(front->types, texel->scalar, !strcmp(result, "gather") ? 4 : 1); /* or "scalar" */
}

/* The same bits in lanes of that many each, signed if they were. */
static const Type *regrouped(Front *front, Operand from, uint32_t bits, const Path *path)
{
    static const Scalar signed_scalars[] = {
        [1] = SCALAR_INT8, [2] = SCALAR_INT16, [4] = SCALAR_INT, [8] = SCALAR_INT64};
    size_t bytes = type_is_numeric(from.type) && !type_is_float(from.type) ? type_bytes(from.type) : 0;
    size_t lanes = 8 * bytes / bits;
    if (!lanes || lanes > 4 || 8 * bytes % bits)
        fail(front, from.token, "'%s' cannot take '%s'", path->name, spell(front, from.type));
    return type_vector(front->types, signed_scalars[bits / 8] + scalar_is_unsigned(from.type->scalar), (uint32_t)lanes);
}

static const Type *result_of(Front *front, const BuiltInForm *form, const Path *path, Operands arguments)
{
    const char *result = form->result;
    if (!strcmp(result, "regrouped"))
        return regrouped(front, arguments.items[0], form->number, path);
    if (!strcmp(result, "mixed")) /* signed if either argument is */
        return (scalar_is_unsigned(arguments.items[0].type->scalar) ? LAST(arguments) : arguments.items[0]).type;
    if (*result == '0')
        return arguments.items[0].type;
    const Type *type = built_in_type(front, intern_bytes(front->context, result, strcspn(result, "#")));
    if (!type)
        return resource_result(front, result, path, arguments.items[0]);
    return strchr(result, '#') ? type_with_scalar(front->types, common_type(front, arguments.items, 1), type->scalar)
                               : type;
}

Function *external_function(Front *front, Intrinsic intrinsic, const Path *path, Operands arguments)
{
    const BuiltInForm *form =
        intrinsic.form ? intrinsic.form : find_form(intrinsic.built_in, front->dialect.language, NULL);
    if (!arguments.count && *form->letters)
        fail(front, path->token, "too few arguments for '%s'", path->name);
    Name name = path->name;
    if (path->arguments.count)
        name = intern_format(front->context, "%s<%s>", name, spell(front, path->arguments.items[0].type));
    Function *function = declare_built_in(front, form, name, arguments);
    if (function->result)
        return function;
    function->result = result_of(front, form, path, arguments);
    mark_built_in(function, intrinsic.built_in, form);
    return function;
}

static const Intrinsic *find_method(const Front *front, Name name, Operands arguments)
{
    const Intrinsic *method = map_get(&front->language.methods, name);
    while (method && !(form_takes_count(method->form, arguments.count) &&
                       form_takes_first(method->form, arguments.items[0].type)))
        method = method->other;
    return method;
}

/* What a store to a byte-address buffer converts its value to; NULL where it takes any. */
static const Type *stored_words(Front *front, const Intrinsic *method, const Path *path)
{
    if (path->arguments.count)
        return path->arguments.items[0].type;
    return method->form->number ? type_vector(front->types, SCALAR_UINT, method->form->number) : NULL;
}

Operand call_resource_method(Front *front, const Path *path, Operands arguments, bool no_diff)
{
    const Intrinsic *method = find_method(front, path->name, arguments);
    if (!method)
        unsupported(front, path->token, format_string(front->arena, "this call of '%s'", path->name),
                    "move it to a function of its own, whose arguments need no gradient");
    if (method->built_in == BUILT_IN_FETCH && arguments.count == 2 && type_is_buffer(arguments.items[0].type)) {
        Operand element = element_of(front, arguments.items[0], arguments.items[1]);
        element.no_diff = no_diff;
        return of_value(load(front, element), path->token);
    }
    const Type *stored = method->built_in == BUILT_IN_STORE_BYTES ? stored_words(front, method, path) : NULL;
    if (stored)
        LAST(arguments) = of_value(convert(front, LAST(arguments), stored), path->token);
    return call_function(front, external_function(front, *method, path, arguments), arguments, path->token,
                         no_diff || map_number(&front->language.no_diff, path->name));
}

Operand length_of_buffer(Front *front, Operand array, uint32_t token)
{
    if (!array.place || defined_by(place_root(array.place), OP_VARIABLE))
        fail(front, token, "this array has no length");
    Operands arguments = {&array, 1, 0};
    Function *function = external_function(front, (Intrinsic){.built_in = BUILT_IN_BUFFER_LENGTH},
                                           &(Path){.name = text_at(front, token), .token = token}, arguments);
    return call_function(front, function, arguments, token, false);
}

Value *convert_address(Front *front, Operand from, const Type *to, uint32_t token)
{
    const BuiltInForm *form = find_form(BUILT_IN_CONVERT_ADDRESS, LANGUAGE_GLSL, NULL);
    Operands arguments = {&from, 1, 0};
    Function *function = declare_built_in(front, form, intern(front->context, spell(front, to)), arguments);
    function->result = to;
    mark_built_in(function, BUILT_IN_CONVERT_ADDRESS, form);
    return call_function(front, function, arguments, token, false).value;
}

static void declare_variable(Front *front, BuiltIn built_in, const BuiltInForm *form, uint32_t token)
{
    Global *global = NEW(front->arena, Global);
    *global = (Global){.name = intern(front->context, form->name),
                       .stem = intern(front->context, form->name + strlen("gl_")),
                       .type = built_in_type(front, form->result),
                       .storage = has_trait(built_in, TRAIT_IS_OUTPUT) ? STORAGE_PRIVATE : STORAGE_READ_ONLY,
                       .built_in = built_in,
                       .span = span_at(front, token)};
    /* Above the layout that gives it, the group's size reads as 1. */
    if (built_in == BUILT_IN_GROUP_SIZE)
        global->site = front->map->group_size;
    map_put(&front->made, global->name, global);
}

Global *built_in_global(Front *front, Name name, uint32_t token)
{
    for (BuiltIn built_in = 0; built_in < BUILT_IN_COUNT && !front->hlsl && !map_get(&front->made, name); built_in++)
        FOR_FORMS (form, built_in)
            if (form->syntax == SYNTAX_VARIABLE && !strcmp(form->name, name))
                declare_variable(front, built_in, form, token);
    return map_get(&front->made, name);
}

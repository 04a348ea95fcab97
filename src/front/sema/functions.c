/* From a function's declarations to its Function: the signature, without the body. */
#include <string.h>

#include "front/lower/calls.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

static Direction direction_of(Qualifiers qualifiers)
{
    unsigned direction = qualifiers & QUALIFIER(W_INOUT) ? DIRECTION_INOUT : 0;
    direction |= qualifiers & QUALIFIER(W_IN) ? DIRECTION_IN : 0;
    direction |= qualifiers & QUALIFIER(W_OUT) ? DIRECTION_OUT : 0;
    return direction ? (Direction)direction : DIRECTION_IN;
}

static void parse_parameter(Front *front, const Decl *function, Signature *signature)
{
    Qualifiers qualifiers = 0;
    uint32_t first = front->now.at = skip_qualifiers(front, front->now.at, &qualifiers);
    const Type *type =
        function->rule.erased && take(front, W_IDIFFERENTIABLE) ? function->rule.erased : parse_type(front);
    if (is_name(front, front->now.at))
        front->now.at = skip_qualifiers(front, front->now.at, &qualifiers);
    uint32_t name_at = is_name(front, front->now.at) ? front->now.at++ : 0;
    type = parse_lengths(front, type);
    if (type->kind == TYPE_VOID)
        fail(front, first, "a parameter cannot be 'void'");
    if (type->kind == TYPE_ARRAY && !type->count)
        unsupported(front, first, "a parameter that is an array of no fixed length", "give the array a length");
    uint32_t assign = find_initializer(front, front->now.at);
    if (assign || peek(front) == W_COLON)
        front->now.at = skip_item(front, front->now.at);

    Name name = name_at ? text_at(front, name_at) : intern(front->context, "unnamed");
    PUSH(front->arena, signature->params,
         (Param){name, type, direction_of(qualifiers), .no_diff = qualifiers & QUALIFIER(W_NO_DIFF),
                 .unpaired = is_unpaired(front, first)});
    PUSH(front->arena, signature->names, name_at);
    PUSH(front->arena, signature->defaults, assign ? assign + 1 : 0);
}

static void parse_parameters(Front *front, const Decl *function, uint32_t open, Signature *signature)
{
    front->now.at = open + 1;
    if (!strcmp(text_at(front, front->now.at), "void") && word_at(front, front->now.at + 1) == W_CLOSE_PAREN)
        front->now.at++;
    for (bool more = peek(front) != W_CLOSE_PAREN; more; more = take(front, W_COMMA) && peek(front) != W_CLOSE_PAREN)
        parse_parameter(front, function, signature);
    expect(front, W_CLOSE_PAREN, "',' or ')' after the parameter");
}

/* What a setter seems to give is what it takes last. */
static void add_new_value(Front *front, const Decl *setter, Signature *signature)
{
    if (word_at(front, setter->name_at + 1) == W_PAREN) {
        parse_parameters(front, setter, setter->name_at + 1, signature);
    } else {
        PUSH(front->arena, signature->params,
             (Param){intern(front->context, "newValue"), signature->result, DIRECTION_IN,
                     .no_diff = signature->no_diff_result});
        PUSH(front->arena, signature->names, setter->name_at);
        PUSH(front->arena, signature->defaults, 0);
    }
    signature->result = type_void(front->types);
}

Signature *signature_of(Front *front, Decl *decl)
{
    if (decl->signature)
        return decl->signature;
    Signature *signature = NEW(front->arena, Signature);
    State saved = visit(front, decl, decl->type_at);
    /* That brings in what extensions declare. */
    Decl *owner = enclosing_struct(decl->scope);
    const Type *owner_type = owner && is_rewritten(owner) ? decl_type(front, owner) : NULL;
    signature->result = decl->form == FORM_CONSTRUCTOR         ? owner_type
                        : decl->type_at == decl->parameters_at ? type_void(front->types)
                                                               : parse_type(front);
    signature->no_diff_result = decl->qualifiers & QUALIFIER(W_NO_DIFF);
    if (decl->parameters_at)
        parse_parameters(front, decl, decl->parameters_at, signature);
    if (decl->form == FORM_SETTER)
        add_new_value(front, decl, signature);
    front->now = saved;
    return decl->signature = signature;
}

static void read_signature(Front *front, void *decl)
{
    signature_of(front, decl);
}

Signature *try_signature(Front *front, Decl *decl)
{
    if (!decl->signature && !decl->unreadable)
        decl->unreadable = !quietly(front, read_signature, decl);
    return decl->signature;
}

const Scope *home_of(const Decl *decl)
{
    return (decl->pattern ? decl->pattern : decl)->scope;
}

bool takes_object(const Decl *function)
{
    return dispatches(function) || (home_of(function)->kind == SCOPE_MEMBERS && !is_qualified(function, W_STATIC));
}

typedef struct Comparison {
    Decl *decl, *other;
    bool same;
} Comparison;

static void compare_declarations(Front *front, void *data)
{
    Comparison *comparison = data;
    const Decl *decl = comparison->decl;
    Decl *other = comparison->other;
    if (!decl->pattern != !(other->template_at || other->is_specialization))
        return;
    if (other->template_at)
        other = comparison->other = instantiate(front, other, decl->arguments, decl->name_at);
    const Signature *a = decl->signature, *b = try_signature(front, other);
    if (!b || a->params.count != b->params.count || (decl->pattern && a->result != b->result) ||
        (other->is_specialization && !specializes(front, other, decl)))
        return;
    FOR_EACH (i, a->params)
        if (a->params.items[i].type != b->params.items[i].type ||
            a->params.items[i].direction != b->params.items[i].direction)
            return;
    comparison->same = true;
}

/* All that declare the same function, the last first. */
static Decls declarations_of(Front *front, Decl *decl)
{
    Decls declarations = {0};
    for (Decl *other = map_get(&home_of(decl)->by_name, decl->name); other; other = other->older) {
        Comparison comparison = {decl, other, false};
        if (other == decl || other == decl->pattern)
            PUSH(front->arena, declarations, decl);
        else if (other->kind == DECL_FUNCTION && quietly(front, compare_declarations, &comparison) && comparison.same)
            PUSH(front->arena, declarations, comparison.other);
    }
    return declarations;
}

static Decl *definition_among(Front *front, Decls declarations, Decl *asked)
{
    Decl *definition = NULL;
    FOR_EACH (i, declarations) {
        Decl *decl = declarations.items[i];
        if (decl->body_at && definition && !definition->is_specialization)
            unsupported(front, definition->name_at,
                        format_string(front->arena, "a second definition of '%s' for the same types", decl->name),
                        front->hlsl ? "to dshade, float1 is float, and float16_t is half" : NULL);
        if (decl->body_at && !definition)
            definition = decl;
    }
    return definition ? definition : asked;
}

uint32_t function_attribute(const Front *front, const Decl *definition, Word word)
{
    uint32_t token = 0;
    for (size_t i = 0; i < definition->declarations.count && !token; i++)
        token = find_attribute(front, definition->declarations.items[i]->first,
                               definition->declarations.items[i]->name_at, word);
    return token;
}

static const char *operator_stem(Name name)
{
    static const char *const stems[][2] = {{"+", "add"},    {"-", "subtract"}, {"*", "multiply"},
                                           {"/", "divide"}, {"[]", "element"}, {"()", "call"}};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (!strcmp(name + strlen("operator"), stems[i][0]))
            return stems[i][1];
    return "operator";
}

static const char *own_stem(Front *front, const Decl *decl)
{
    switch (decl->form) {
    case FORM_CONSTRUCTOR: return "init";
    case FORM_GETTER:
    case FORM_SETTER: return stem_for(front, "", decl->name);
    case FORM_RULE:
        return format_string(front->arena, "%s_%s", text_at(front, target_of(front, decl->name_at)),
                             word_at(front, decl->name_at) == W_FWD_DIFF   ? "fwd_rule"
                             : word_at(front, decl->name_at) == W_BWD_DIFF ? "bwd_rule"
                                                                           : "apply");
    default: return word_at(front, decl->name_at) == W_OPERATOR ? operator_stem(decl->name) : decl->name;
    }
}

static void name_function(Front *front, Function *function, const Decl *decl, const Decl *owner)
{
    function->name = qualified_name(front, decl);
    if (function->is_method)
        function->name = intern(front->context, function->name + strlen(qualified_name(front, owner)) + strlen("::"));
    const char *stem = own_stem(front, decl), *prefix = owner ? owner->name : "";
    if (owner && is_rewritten(owner))
        prefix = owner->type->stem ? owner->type->stem : spell(front, owner->type);
    function->stem = *prefix ? intern_format(front->context, "%s_%s", prefix, stem) : intern(front->context, stem);
}

static void read_attributes(Front *front, Function *function, const Decl *definition)
{
    size_t first = function->params.count - definition->signature->params.count;
    FOR_EACH (i, definition->declarations) {
        const Signature *signature = definition->declarations.items[i]->signature;
        function->no_diff_result = function->no_diff_result || signature->no_diff_result;
        FOR_EACH (j, signature->params)
            function->params.items[first + j].no_diff |= signature->params.items[j].no_diff;
    }
    if (first)
        function->params.items[0].no_diff = function_attribute(front, definition, W_NO_DIFF_THIS);
    function->no_diff = function_attribute(front, definition, W_TREAT_AS_DIFFERENTIABLE);
    function->effects = EFFECT_READS | EFFECT_WRITES;
    function->rules.preference = function_attribute(front, definition, W_PREFER_RECOMPUTE)    ? PREFER_RECOMPUTE
                                 : function_attribute(front, definition, W_PREFER_CHECKPOINT) ? PREFER_CHECKPOINT
                                                                                              : PREFER_NOTHING;
}

static void try_method(Front *front, void *data)
{
    Decl *definition = data;
    Function trial = *definition->function;
    front->now.typing_only = true;
    definition->writes_object = lower_body(front, definition, &trial);
}

/* A method of HLSL may write its object with no word of warning. */
static bool changes_object(Front *front, Decl *definition)
{
    if (is_rewritten(definition) && function_attribute(front, definition, W_MUTATING))
        return definition->writes_object = true;
    if (dispatches(definition))
        return definition->form == FORM_SETTER;
    if (definition->body_at && quietly(front, try_method, definition))
        return definition->writes_object;
    /* One of Slang must say so. */
    return front->dialect.engine != ENGINE_SLANG || definition->form == FORM_SETTER ||
           function_attribute(front, definition, W_MUTATING);
}

Function *function_of(Front *front, Decl *decl)
{
    if (decl->function)
        return decl->function;
    signature_of(front, decl);
    Decls declarations = declarations_of(front, decl);
    Decl *definition = definition_among(front, declarations, decl),
         *first = declarations.count ? LAST(declarations) : decl;
    Decl *owner = enclosing_struct(home_of(decl));
    definition->declarations = declarations;

    Function *function = function_create(front->module, decl->name, definition->signature->result);
    const Type *object = takes_object(first) ? decl_type(front, owner) : NULL;
    if (object)
        PUSH(front->arena, function->params,
             (Param){intern(front->context, "self"), object, .direction = DIRECTION_IN});
    FOR_EACH (i, definition->signature->params)
        PUSH(front->arena, function->params, definition->signature->params.items[i]);
    function->generated =
        is_rewritten(first) || decl->slang.rewritten || has_generated_argument(decl) || is_local(decl->scope);
    function->is_method = object && !function->generated;
    function->span = span_at(front, definition->name_at);
    function->output.site = definition->site.end > decl->site.end ? definition->site : decl->site;
    function->output.declared_by = first->site.end;
    name_function(front, function, decl, owner);
    read_attributes(front, function, definition);
    map_put(&front->decl_of, function, definition);
    FOR_EACH (i, declarations) {
        declarations.items[i]->function = function;
        declarations.items[i]->qualifiers |= first->qualifiers & QUALIFIER(W_STATIC);
    }
    if (object && changes_object(front, definition))
        function->params.items[0].direction = DIRECTION_INOUT;
    return function;
}

const char *spell_function(const Front *front, Name name, const Function *function)
{
    static const char *const directions[] = {"", "", "out ", "inout "};
    Text text = {.arena = front->arena};
    text_format(&text, "%s %s(", spell(front, function->result), name);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        text_format(&text, "%s%s%s %s", i ? ", " : "", directions[param->direction], spell(front, param->type),
                    param->name);
    }
    text_add(&text, ")");
    return text_string(&text);
}

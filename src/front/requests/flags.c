/* The functions that --fwd, --bwd, --check and --no-diff name. */
#include "front/lower/calls.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

typedef struct Named {
    const char *flag, *text;
    bool has_types;
    Decls decls; /* a template is its instance where the text says which */
    Functions functions;
} Named;

static Operands parse_types(Front *front)
{
    Operands arguments = {0};
    for (bool more = peek(front) != W_CLOSE_PAREN; more; more = take(front, W_COMMA)) {
        front->now.at = skip_qualifiers(front, front->now.at, NULL);
        const Type *type = parse_type(front);
        front->now.at += is_name(front, front->now.at);
        type = parse_lengths(front, type);
        if (type->kind != TYPE_VOID)
            PUSH(front->arena, arguments, (Operand){.type = type, .token = NO_TOKEN});
    }
    expect(front, W_CLOSE_PAREN, "',' or ')' after the type");
    return arguments;
}

bool takes_exactly(Front *front, Decl *decl, Operands arguments)
{
    const Signature *signature = try_signature(front, decl);
    if (!signature || signature->params.count != arguments.count)
        return false;
    FOR_EACH (i, arguments)
        if (signature->params.items[i].type != arguments.items[i].type)
            return false;
    return true;
}

/* A bare name that the top of the file lacks is looked for in namespaces and structs. */
static Decls overloads_of(Front *front, const Path *path)
{
    bool anywhere = !path->within && (!path->decl || path->decl->kind != DECL_FUNCTION);
    Decls decls = {0};
    for (Decl *decl = anywhere ? map_get(&front->namesakes, path->name) : path->decl; decl;
         decl = anywhere ? decl->namesake : decl->older)
        if (decl->kind == DECL_FUNCTION && !decl->is_specialization)
            PUSH(front->arena, decls, decl);
    return decls;
}

static void note_overload(Front *front, Decl *decl)
{
    if (!decl->template_at && try_signature(front, decl))
        report_note(front->context, span_at(front, decl->name_at), "there is '%s'",
                    spell_function(front, decl->name, function_of(front, decl)));
}

static _Noreturn void fail_unnamed(Front *front, const Named *named, const Path *path, Decls overloads)
{
    report_error(front->context, NULL, "%s: the file has no function '%s'", named->flag, named->text);
    Names names = {0};
    FOR_EACH (i, front->functions)
        PUSH(front->arena, names, front->functions.items[i]->name);
    if (!overloads.count)
        suggest(front, path->name, names);
    for (size_t i = overloads.count; i--;)
        note_overload(front, overloads.items[i]);
    give_up(front);
}

static void find_decls(Front *front, void *data)
{
    Named *named = data;
    front->now.at = (uint32_t)map_number(&front->flag_starts, named->text);
    Call call = {.path = parse_path(front)};
    named->has_types = take(front, W_PAREN);
    if (named->has_types)
        call.arguments = parse_types(front);
    if (peek(front) != W_END)
        fail(front, NO_TOKEN, "%s: expected a name or a signature such as 'noise(%s)', found '%s'", named->flag,
             spell(front, type_vector(front->types, SCALAR_FLOAT, 3)), named->text);
    Decls overloads = overloads_of(front, &call.path);
    for (size_t i = overloads.count; i--;) {
        Decl *decl = overloads.items[i];
        if (decl->template_at && (named->has_types || call.path.arguments.count))
            decl = instance_for(front, decl, &call);
        else if (call.path.arguments.count)
            continue;
        if (decl && (!named->has_types || takes_exactly(front, decl, call.arguments)))
            PUSH(front->arena, named->decls, decl);
    }
    if (!named->decls.count)
        fail_unnamed(front, named, &call.path, overloads);
}

void add_once(Front *front, Functions *functions, Function *function)
{
    FOR_EACH (i, *functions)
        if (functions->items[i] == function)
            return;
    PUSH(front->arena, *functions, function);
}

/* Every overload but the templates, and at least one. */
static Functions find_overloads(Front *front, Named *named)
{
    find_decls(front, named);
    Functions overloads = {0};
    FOR_EACH (i, named->decls) {
        Decl *decl = named->decls.items[i];
        const Decl *owner = enclosing_struct(decl->scope);
        if (!decl->template_at && !(owner && owner->template_at))
            add_once(front, &overloads, function_of(front, decl));
    }
    if (!overloads.count)
        fail(front, named->decls.items[0]->name_at, "%s: '%s' is a template; name an instance by its types",
             named->flag, named->text);
    return overloads;
}

/* Of several overloads, those with nothing to differentiate are left out. */
static void find_functions(Front *front, void *data)
{
    Named *named = data;
    Functions overloads = find_overloads(front, named);
    FOR_EACH (i, overloads)
        if (has_gradients(front, overloads.items[i], FORWARD_PLAIN))
            PUSH(front->arena, named->functions, overloads.items[i]);
    if (!named->functions.count)
        PUSH(front->arena, named->functions, LAST(overloads));
}

Function *one_function_named(Front *front, const char *flag, const char *text)
{
    Functions overloads = find_overloads(front, &(Named){.flag = flag, .text = text});
    if (overloads.count == 1)
        return overloads.items[0];
    report_error(front->context, NULL, "%s: '%s' has %zu overloads; choose one by its types, as 'name(types)'", flag,
                 text, overloads.count);
    FOR_EACH (i, overloads)
        note_overload(front, map_get(&front->decl_of, overloads.items[i]));
    give_up(front);
}

Functions functions_named(Front *front, const char *flag, Strings texts)
{
    Functions functions = {0};
    FOR_EACH (i, texts) {
        Named named = {.flag = flag, .text = texts.items[i]};
        attempt(front, find_functions, &named);
        FOR_EACH (j, named.functions)
            add_once(front, &functions, named.functions.items[j]);
    }
    return functions;
}

void read_no_diff(Front *front)
{
    FOR_EACH (i, front->options->no_diff) {
        Named named = {.flag = "--no-diff", .text = front->options->no_diff.items[i]};
        Name name = intern(front->context, named.text);
        bool is_built_in = map_get(&front->language.functions, name) || map_get(&front->language.methods, name);
        map_put_number(&front->language.no_diff, name, is_built_in);
        (is_built_in ? quietly : attempt)(front, find_decls, &named);
        FOR_EACH (j, named.decls)
            named.decls.items[j]->no_diff = true;
    }
}

void read_edge_flags(Front *front)
{
    FOR_EACH (i, front->options->with_edges) {
        Named named = {.flag = "--edges", .text = front->options->with_edges.items[i]};
        attempt(front, find_decls, &named);
        FOR_EACH (j, named.decls)
            named.decls.items[j]->pixel = intern(front->context, front->options->pixels.items[i]);
    }
}

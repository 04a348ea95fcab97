/* What becomes of the text of rewritten and reprinted declarations. */
#include <string.h>

#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"
#include "front/lower/calls.h"
#include "front/lower/reach.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

static void reach_reprinted(Front *front, void *decl)
{
    global_of(front, decl);
    reach_global(front, decl);
}

uint32_t linkage_of(const Front *front, const Decl *global)
{
    uint32_t at = find_word(front, (TokenRange){global->first, global->type_at}, "extern export");
    return global->kind == DECL_GLOBAL && is_qualified(global, W_STATIC) && at != NO_TOKEN ? at : NO_TOKEN;
}

static void keep_globals(Front *front, const Passage *passage)
{
    uint32_t linkage = linkage_of(front, passage->decl);
    if (linkage != NO_TOKEN)
        mention_text(front, &(Survey){.passage = passage}, linkage, linkage + 1, "");
    if (passage->first && word_at(front, passage->first - 1) == W_CLOSE_BRACE && passage->first > passage->site.first &&
        holds_slang(front, passage->decl->type_at, passage->decl->type_at + 2))
        report_error(front->context, span_at(front, passage->decl->name_at),
                     "a variable in the declaration of such a struct is not supported; declare it on its own");
    for (uint32_t at = passage->first; at < passage->end; at++) {
        Decl *decl = map_get(&passage->scope->by_name, text_at(front, at));
        if (decl && decl->name_at == at &&
            (decl->slang.reprinted || (linkage != NO_TOKEN && !find_initializer(front, at))))
            attempt(front, reach_reprinted, decl);
    }
}

/* Slang allows a comma after the last parameter, several attributes in one pair of brackets, and a compute shader with
 * no [numthreads]; and it has its own word for pixel shaders. */
static void respell_head(Front *front, const Survey *survey, const Decl *function)
{
    uint32_t close = front->partner[function->parameters_at];
    if (word_at(front, close - 1) == W_COMMA)
        mention_text(front, survey, close - 1, close, "");
    for (uint32_t open = function->first; word_at(front, open) == W_BRACKET; open = skip_token(front, open))
        for (uint32_t at = open + 1, end; word_at(front, end = skip_item(front, at)) == W_COMMA; at = end + 1)
            if (word_at(front, at) < FIRST_ATTRIBUTE && word_at(front, end + 1) < FIRST_ATTRIBUTE)
                mention_text(front, survey, end, end + 1, "][");
    uint32_t shader = find_word(front, head_of(function), "shader");
    Name stage = shader == NO_TOKEN ? "" : text_at(front, shader + 2);
    if (!strcmp(stage, "\"fragment\""))
        mention_text(front, survey, shader + 2, shader + 3, "\"pixel\"");
    if (!strcmp(stage, "\"compute\"") && find_in_any_case(front, head_of(function), "numthreads") == NO_TOKEN)
        mention_text(front, survey, shader + 3, shader + 4, ")] [numthreads(1, 1, 1)");
}

static void warn_of_absence(Front *front, const Decl *decl)
{
    const Diagnostic *obstacle = decl->slang.obstacle;
    report_warning(front->context, span_at(front, decl->name_at),
                   "the output lacks '%s', which cannot be written as HLSL", decl->name);
    report_note(front->context, &obstacle->span, "%s", obstacle->message);
}

bool drop_passage(Front *front, const Passage *passage)
{
    const Decl *decl = passage->decl;
    if (is_rewritten(enclosing_struct(passage->scope)))
        return true;
    if (!is_rewritten(decl)) {
        if (decl && decl->kind == DECL_GLOBAL && file_uses_slang(front))
            keep_globals(front, passage);
        if (decl && decl->kind == DECL_FUNCTION && file_uses_slang(front))
            respell_head(front, &(Survey){.passage = passage}, decl);
        /* Slang needs no `;` after a struct. */
        if (decl && decl->body_at && decl->kind != DECL_FUNCTION && passage->first == decl->first &&
            file_uses_slang(front) && word_at(front, decl->end - 1) == W_CLOSE_BRACE)
            mention_text(front, &(Survey){.passage = passage}, decl->end - 1, decl->end, "};");
        return false;
    }
    if (decl->slang.obstacle && !is_imported(front, decl))
        warn_of_absence(front, decl);
    if (passage->first == decl->first)
        mention_text(front, &(Survey){.passage = passage}, decl->first, decl->end, "");
    return true;
}

uint32_t reprint(Front *front, const Survey *survey)
{
    Decl *decl = survey->passage->decl;
    if (decl->kind != DECL_FUNCTION)
        return survey->passage->end;
    Function *function = function_of(front, decl);
    FOR_EACH (i, front->module->kernels)
        if (front->module->kernels.items[i]->entry == function)
            return decl->body_at;
    /* The printer may work in a parameter. */
    for (uint32_t at = decl->parameters_at; at < front->partner[decl->parameters_at]; at++)
        if (word_at(front, at) == W_CONST)
            mention_text(front, survey, at, at + 1, "");
    uint32_t *names = NEW_ARRAY(front->arena, uint32_t, function->params.count + 1);
    FOR_EACH (i, function->params)
        names[i] = decl->signature->names.items[i];
    PUSH(front->arena, front->map->mentions,
         (Mention){decl->body_at, front->partner[decl->body_at] + 1, decl->site, function, .parameter_names = names});
    reach_function(front, function);
    return decl->body_at;
}

bool is_printed(const Front *front, const Function *function)
{
    const Decl *definition = map_get(&front->decl_of, function);
    return function->generated || (definition && definition->slang.reprinted);
}

bool starts_slang_type(Front *front, uint32_t at)
{
    if (!file_uses_slang(front) || word_at(front, at) == W_CONSTANT_BUFFER ||
        (!lookup(front, text_at(front, at), at) && names_resource(front, text_at(front, at))))
        return false;
    return holds_slang(front, at, skip_type(front, at)) && starts_type(front, at);
}

static bool is_resource_argument(const Front *front, uint32_t at)
{
    return word_at(front, at - 1) == W_LESS && names_resource(front, text_at(front, at - 2));
}

void edit_slang_type(Front *front, Survey *survey)
{
    survey->next = skip_type(front, survey->at);
    obey_refusals(front, survey->at, survey->next);
    const Type *type = parse_type(front);
    if (is_resource_argument(front, survey->at))
        type = stored_type(front, type, survey->at);
    uint32_t end = survey->next = front->now.at + front->now.half_closed;
    mention_type(front, survey, survey->at, end, innermost(type));
    if (front->now.half_closed)
        mention_text(front, survey, end, end, ">");
    if (type->kind != TYPE_ARRAY)
        return;
    Word after = word_at(front, end + 1);
    if (!is_name(front, end) || after == W_BRACKET)
        unsupported(front, survey->at, "such an array here", "put it in a struct");
    end = after == W_PAREN ? skip_token(front, end + 1) : end + 1;
    mention_text(front, survey, end, end, strchr(spell(front, type), '['));
}

void replace_initializers(Front *front)
{
    FOR_EACH (i, front->reach.globals) {
        const Decl *decl = front->reach.globals.items[i];
        if (!decl->slang.reprinted || !decl->global->initializer)
            continue;
        Function *function = decl->global->initializer;
        uint32_t assign = find_initializer(front, decl->name_at);
        function->stem = intern_format(front->context, "initial_%s", decl->name);
        function->output.site = (Site){0};
        PUSH(front->arena, front->map->mentions,
             (Mention){assign + 1, skip_item(front, assign), decl->site, function, .text = "", .after = "()"});
    }
}

static const char *text_of(Front *front, uint32_t first, uint32_t end)
{
    Text text = {.arena = front->arena};
    for (uint32_t at = first; at < end; at++)
        text_add(&text, text_at(front, at));
    return text_string(&text);
}

/* Its layout, interpolation and semantic matter to the world outside. */
static Decoration decoration_of(Front *front, const Decl *field)
{
    Text before = {.arena = front->arena};
    for (uint32_t at = field->first; at < field->type_at; at = skip_token(front, at))
        if (word_at(front, at) == W_IDLE_QUALIFIER ||
            (word_at(front, at) == W_BRACKET && word_at(front, at + 1) == W_BRACKET))
            text_format(&before, "%s ", text_of(front, at, skip_token(front, at)));
    uint32_t colon = skip_attributes(front, field->name_at + 1);
    bool has_semantic = word_at(front, colon) == W_COLON;
    return (Decoration){text_string(&before),
                        has_semantic ? format_string(front->arena, " : %s", text_at(front, colon + 1)) : ""};
}

void name_type_anew(Front *front, const Decl *decl, Type *type)
{
    bool has_own_name = decl->scope == front->top && *decl->name;
    type->stem = has_own_name ? decl->name
                              : unused_name(front->module, stem_for(front, "", *decl->name ? type->name : "Record"));
    type->generated = type->exact_name = true;
    type->inherits = false;
    type->site = (Site){0};
    Decoration *decorations = NEW_ARRAY(front->arena, Decoration, type->count + 1);
    for (uint32_t i = 0; i < type->count; i++) {
        const Decl *field = lookup_in(front, decl->members, type->fields[i].name, NO_TOKEN);
        decorations[i] = field && field->kind == DECL_FIELD ? decoration_of(front, field) : (Decoration){"", ""};
    }
    type->decorations = decorations;
}

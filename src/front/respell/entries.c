/* Finds the entry points, and takes their parameters apart one by one, since dshade may know only some of the types. */
#include <string.h>

#include "front/respell/draft.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

#define CONTAINERS "InputPatch OutputPatch PointStream LineStream TriangleStream"

Name semantic_after(const Front *front, uint32_t at)
{
    at = skip_attributes(front, at);
    return word_at(front, at) == W_COLON && word_at(front, at + 2) != W_PAREN ? text_at(front, at + 1) : NULL;
}

static void read_type(Front *front, void *data)
{
    EntryParameter *parameter = data;
    bool is_container = is_listed(text_at(front, parameter->type_at), CONTAINERS);
    front->now.at = parameter->type_at + (is_container ? 2 : 0);
    const Type *type = parse_type(front);
    front->now.at = parameter->name_at + 1;
    parameter->type = parse_lengths(front, type);
}

static bool has_semantics(Front *front, const Type *type)
{
    Decls fields = type->kind == TYPE_STRUCT && map_get(&front->decl_of, type) ? fields_of(front, type) : (Decls){0};
    FOR_EACH (i, fields)
        if (semantic_after(front, fields.items[i]->name_at + 1))
            return true;
    return false;
}

/* Nothing but the host could supply a resource, or what a compute shader takes with no semantic. */
static bool is_uniform(Front *front, const EntryParameter *parameter, Stage stage)
{
    if (parameter->qualifiers & QUALIFIER(W_UNIFORM) || word_at(front, parameter->type_at) == W_CONSTANT_BUFFER)
        return true;
    return parameter->type && (type_contains(parameter->type, TYPE_RESOURCE) ||
                               (stage == STAGE_COMPUTE && !semantic_after(front, parameter->name_at + 1) &&
                                !has_semantics(front, parameter->type)));
}

static EntryHead read_entry(Front *front, const Decl *decl, Stage stage)
{
    uint32_t close = front->partner[decl->parameters_at];
    EntryHead entry = {decl, stage,
                       .result = {decl->first, decl->type_at, close, close + 1, QUALIFIER(W_OUT), NULL, false}};
    quietly(front, read_type, &entry.result);
    for (uint32_t at = decl->parameters_at + 1; at < close; at = LAST(entry.parameters).end + 1) {
        EntryParameter parameter = {.first = at};
        parameter.type_at = skip_qualifiers(front, at, &parameter.qualifiers);
        parameter.name_at = skip_type(front, parameter.type_at);
        parameter.end = skip_item(front, parameter.name_at);
        if (is_name(front, parameter.name_at))
            quietly(front, read_type, &parameter);
        parameter.is_uniform = is_uniform(front, &parameter, stage);
        PUSH(front->arena, entry.parameters, parameter);
    }
    return entry;
}

static bool is_named(const Front *front, const Decl *decl)
{
    FOR_EACH (i, front->flag_tokens)
        if (front->flag_tokens.items[i].text == decl->name)
            return true;
    return front->options->entry && !strcmp(front->options->entry, decl->name);
}

/* STAGE_UNSAID for a function that is no entry point. */
static Stage stage_of(Front *front, const Decl *decl)
{
    const FrontOptions *options = front->options;
    if (!decl->body_at || decl->scope != front->top || decl->template_at)
        return STAGE_UNSAID;
    if (find_word(front, head_of(decl), "shader numthreads") != NO_TOKEN)
        return hlsl_stage(front, decl);
    return strcmp(decl->name, options->entry ? options->entry : "main") ? STAGE_UNSAID
                                                                        : find_stage(front, decl, options->stage);
}

EntryHeads find_entries(Front *front)
{
    EntryHeads entries = {0};
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (i, front->functions) {
            const Decl *decl = front->functions.items[i];
            Stage stage = is_named(front, decl) == !pass ? stage_of(front, decl) : STAGE_UNSAID;
            if (stage) {
                EntryHead entry = read_entry(front, decl, stage);
                PUSH(front->arena, entries, entry);
            }
        }
    return entries;
}

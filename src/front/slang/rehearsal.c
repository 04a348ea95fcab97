/* What only types can tell of a .slang file. Declarations must be marked before any of them is typed, so the file is
 * read beforehand by front ends that are thrown away. The first finds code that HLSL would refuse or read otherwise.
 * The second finds what has no plain spelling and cannot be printed anew either. */
#include <string.h>

#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"
#include "front/lower/operands.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"
#include "pp/respell.h"

void note_habit(Front *front, uint32_t token)
{
    if (front->slang.notes_habits && token < front->end)
        map_put_number(front->slang.habits, &front->tokens[token], 1);
}

void obey_refusals(Front *front, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end && front->file->refusals.count; at++) {
        const Refusal *refusal = map_get(&front->file->refusals, &front->tokens[at]);
        if (refusal)
            unsupported(front, at, refusal->what, refusal->way_out);
    }
}

bool is_imported(const Front *front, const Decl *decl)
{
    const Span *span = span_at(front, decl->name_at);
    return front->dialect.engine == ENGINE_SLANG && span && span_outermost(span)->source != front->file->source;
}

static Front *open_stand_in(Front *front)
{
    Front *stand_in = open_front(front->context, front->file, front->options);
    stand_in->slang.habits = front->slang.habits;
    stand_in->statics.may_move = front->statics.may_move;
    quietly(stand_in, prepare_front, &(Functions){0});
    forget_reached(stand_in, 0);
    return stand_in;
}

/* Whether the output has the declaration, or at least its signature, though nothing may use it. */
static bool is_kept(const Decl *decl)
{
    return decl && !is_rewritten(decl) && !is_pattern(decl);
}

static void type_declaration(Front *stand_in, void *data)
{
    Decl *decl = data;
    begin_scratch(stand_in);
    if (decl->kind == DECL_FUNCTION && decl->body_at) {
        Function trial = *function_of(stand_in, decl);
        lower_body(stand_in, decl, &trial);
        drop_body(&trial);
    } else if (decl->kind == DECL_GLOBAL && find_initializer(stand_in, decl->name_at)) {
        first_value(stand_in, decl, false);
    } else if (decl->kind == DECL_GLOBAL || decl->kind == DECL_FIELD || decl->kind == DECL_TYPEDEF) {
        decl_type(stand_in, decl);
    }
}

static void find_habits(Front *stand_in)
{
    stand_in->slang.notes_habits = true;
    FOR_EACH (i, stand_in->passages)
        if (is_kept(stand_in->passages.items[i].decl))
            attempt(stand_in, type_declaration, stand_in->passages.items[i].decl);
}

static void read_for_output(Front *stand_in, void *data)
{
    Decl *decl = data;
    stand_in->now.scope = decl->scope;
    if (decl->kind == DECL_FUNCTION && find_word(stand_in, head_of(decl), "numthreads") != NO_TOKEN)
        group_shape(stand_in, decl);
    if (decl->kind == DECL_FUNCTION)
        reach_function(stand_in,
                       decl->slang.reprinted || try_signature(stand_in, decl) ? function_of(stand_in, decl) : NULL);
    else if (decl->kind == DECL_GLOBAL && (linkage_of(stand_in, decl) != NO_TOKEN ||
                                           holds_slang(stand_in, decl->type_at, skip_type(stand_in, decl->type_at))))
        decl_type(stand_in, decl);
    if (decl->kind == DECL_GLOBAL && decl->slang.reprinted) {
        global_of(stand_in, decl);
        reach_global(stand_in, decl);
    }
    lower_reached(stand_in);
}

/* The first error that keeping the declaration would cause, or NULL. */
static const Diagnostic *obstacle_to(Front *stand_in, Decl *decl)
{
    Diagnostics *diagnostics = &stand_in->context->diagnostics;
    size_t reported = diagnostics->count, reached = stand_in->reach.functions.count;
    attempt(stand_in, read_for_output, decl);
    while (reported < diagnostics->count && diagnostics->items[reported]->severity != SEVERITY_ERROR)
        reported++;
    if (reported == diagnostics->count)
        return NULL;
    /* Whatever else calls these must meet the same error. */
    forget_reached(stand_in, reached);
    return diagnostics->items[reported];
}

/* With no flag to say what is wanted, all of the file's own text is. */
static bool may_be_left_out(const Front *front, const Decl *decl)
{
    const FrontOptions *options = front->options;
    FOR_EACH (i, front->flag_tokens)
        if (front->flag_tokens.items[i].text == decl->name)
            return false;
    if (options->entry)
        return strcmp(options->entry, decl->name) != 0;
    return is_imported(front, decl) || options->forward.count || options->backward.count || options->checked.count;
}

void rehearse_slang(Front *front)
{
    if (front->dialect.engine != ENGINE_SLANG)
        return;
    Diagnostics *diagnostics = &front->context->diagnostics;
    size_t reported = diagnostics->count;
    front->slang.habits = NEW(front->arena, Map);
    front->slang.habits->arena = front->arena;
    find_habits(open_stand_in(front));
    Front *stand_in = open_stand_in(front);
    FOR_EACH (i, front->passages) {
        Decl *decl = front->passages.items[i].decl, *trial = stand_in->passages.items[i].decl;
        diagnostics->count = reported;
        if (is_kept(trial) && decl->first == decl->site.first && may_be_left_out(front, decl))
            decl->slang.obstacle = obstacle_to(stand_in, trial);
    }
    diagnostics->count = reported;
}

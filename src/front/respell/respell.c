#include "front/respell/respell.h"

#include <string.h>

#include "front/respell/draft.h"
#include "front/slang/slang.h"
#include "pp/lex.h"

static const char *text_now(const Draft *draft, uint32_t at)
{
    return at < draft->front->end && draft->changes[at].text ? draft->changes[at].text : text_at(draft->front, at);
}

void put_instead(Draft *draft, TokenRange range, const char *text)
{
    for (uint32_t at = range.first; at < range.end && at < draft->front->end; at++)
        draft->changes[at].text = at == range.first ? text : "";
    draft->has_changes = true;
}

void put_before(Draft *draft, uint32_t at, const char *text)
{
    put_instead(draft, (TokenRange){at, at + 1}, format_string(draft->front->arena, "%s%s", text, text_now(draft, at)));
}

void put_after(Draft *draft, uint32_t at, const char *text)
{
    put_instead(draft, (TokenRange){at, at + 1}, format_string(draft->front->arena, "%s%s", text_now(draft, at), text));
}

void refuse_token(Draft *draft, uint32_t at, const char *what, const char *way_out)
{
    Refusal *refusal = NEW(draft->front->arena, Refusal);
    *refusal = (Refusal){what, way_out};
    if (at < draft->front->end)
        draft->changes[at].refusal = refusal;
    draft->has_changes = true;
}

const char *copy_of(const Front *front, TokenRange range, const char *omitted)
{
    Text text = {.arena = front->arena};
    for (uint32_t at = range.first; at < range.end && at < front->end; at++) {
        const Token *token = &front->tokens[at];
        if (is_listed(token->text, omitted))
            continue;
        bool is_apart =
            text.length && (token->follows_space || token->starts_line || tokens_would_join(token - 1, token));
        text_format(&text, "%s%s", is_apart ? " " : "", token->text);
    }
    return text_string(&text);
}

Name new_name(Front *front, const char *stem)
{
    Name name = intern(front->context, stem);
    for (unsigned number = 2; map_number(&front->module->used_names, name); number++)
        name = intern_format(front->context, "%s%u", stem, number);
    map_put_number(&front->module->used_names, name, 1);
    return name;
}

void rename_sampler(const Front *front, Name name, Name renamed)
{
    FOR_EACH (i, front->options->samplers)
        if (!strcmp(front->options->samplers.items[i].name, name))
            front->options->samplers.items[i].name = renamed;
}

typedef struct Round {
    void (*step)(Draft *draft);
    Draft draft;
} Round;

static void play(Front *front, void *data)
{
    Round *round = data;
    mark_rewritten(front);
    round->step(&round->draft);
}

void respell_slang(Context *context, Preprocessed *file, const FrontOptions *options)
{
    static void (*const steps[])(Draft *) = {respell_words, give_semantics, move_uniforms,
                                             pin_bindings,  pin_offsets,    split_samplers};
    Draft draft = {.has_changes = true};
    for (size_t i = 0; i < COUNT_OF(steps) && file->dialect.engine == ENGINE_SLANG && !has_errors(context); i++) {
        size_t reported = context->diagnostics.count;
        if (draft.has_changes)
            draft = (Draft){open_front(context, file, options),
                            NEW_ARRAY(context->arena, Respelling, file->tokens.count), false};
        context->diagnostics.count = reported; /* the real front end says it again */
        draft.front->slang.is_draft = true;
        Round round = {steps[i], draft};
        attempt(draft.front, play, &round);
        draft = round.draft;
        if (draft.has_changes)
            respell(context, file, draft.changes);
    }
}

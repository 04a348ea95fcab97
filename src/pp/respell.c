#include "pp/respell.h"

#include "base/search.h"
#include "pp/lex.h"

static void add_tokens(Context *context, Tokens *tokens, const Token *old, const char *text)
{
    if (!text) {
        PUSH(context->arena, *tokens, *old);
        return;
    }
    Expansion *expansion = NEW(context->arena, Expansion);
    expansion->call = *span_outermost(&old->span);
    /* A token that an earlier change has put on a new line stays there. */
    if (old->span.expansion && old->starts_line && old->span.start) {
        const char *start = old->span.source->text + old->span.start, *line = start;
        while (line > old->span.source->text && line[-1] == ' ')
            line--;
        text = format_string(context->arena, "\n%.*s%s", (int)(start - line), line, text);
    }
    Tokens added = lex_string(context, text);
    FOR_EACH (i, added) {
        Token token = added.items[i];
        token.span.expansion = expansion;
        token.starts_line = i ? token.starts_line : old->starts_line;
        token.follows_space = i ? token.follows_space : old->follows_space;
        PUSH(context->arena, *tokens, token);
    }
}

/* What is removed just before a `)` or a `;` takes the space before it along. */
static Span text_to_replace(const Preprocessed *file, uint32_t at, const Token *successor)
{
    const Token *token = &file->tokens.items[at];
    Span span = token->span;
    if (at && successor && is_listed(successor->text, ") ;") && token[-1].span.source == span.source &&
        !call_of_token(file, at - 1) &&
        COUNT_UP_TO_BY(file->directives, token, at) == COUNT_UP_TO_BY(file->directives, token, at - 1))
        span.start = token[-1].span.end;
    return span;
}

/* Each changed token outside a call becomes a call of its own. */
static void renumber_calls(Arena *arena, Preprocessed *file, const Respelling *changes, const uint32_t *numbers,
                           Tokens tokens)
{
    MacroCalls calls = {0};
    for (uint32_t at = 0, next = 0; at < file->tokens.count;) {
        bool is_call = next < file->calls.count && file->calls.items[next].first == at;
        const Token *successor = numbers[at] == numbers[at + 1] ? &tokens.items[numbers[at]] : NULL;
        MacroCall call = is_call
                             ? file->calls.items[next++]
                             : (MacroCall){.text = text_to_replace(file, at, successor), .first = at, .end = at + 1};
        for (; at < call.end; at++)
            call.is_respelt |= changes[at].text != NULL;
        call.first = numbers[call.first];
        call.end = numbers[call.end];
        if (is_call || call.is_respelt)
            PUSH(arena, calls, call);
    }
    file->calls = calls;
}

static void renumber_directives(Preprocessed *file, const uint32_t *numbers)
{
    FOR_EACH (i, file->directives)
        file->directives.items[i].token = numbers[file->directives.items[i].token];
    FOR_EACH (i, file->conditionals) {
        Conditional *conditional = file->conditionals.items[i];
        conditional->first = numbers[conditional->first];
        conditional->end = numbers[conditional->end];
    }
    FOR_EACH (i, file->symbols)
        FOR_EACH (k, file->symbols.items[i]->definitions) {
            Definition *definition = &file->symbols.items[i]->definitions.items[k];
            definition->token = numbers[definition->token];
        }
}

void respell(Context *context, Preprocessed *file, const Respelling *changes)
{
    uint32_t *numbers = NEW_ARRAY(context->arena, uint32_t, file->tokens.count + 1);
    Tokens tokens = {0};
    FOR_EACH (i, file->tokens) {
        add_tokens(context, &tokens, &file->tokens.items[i], changes[i].text);
        numbers[i + 1] = (uint32_t)tokens.count;
    }
    Map refusals = {.arena = context->arena};
    FOR_EACH (i, file->tokens) {
        const Refusal *earlier = map_get(&file->refusals, &file->tokens.items[i]);
        if (earlier || changes[i].refusal)
            map_put(&refusals, &tokens.items[numbers[i]], earlier ? earlier : changes[i].refusal);
    }
    renumber_calls(context->arena, file, changes, numbers, tokens);
    renumber_directives(file, numbers);
    file->tokens = tokens;
    file->refusals = refusals;
}

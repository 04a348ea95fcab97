/* Puts a call's arguments into a macro's body: #, ## and __VA_OPT__.
 *
 * A token of an argument keeps its span. One of the body gets the call as its expansion. */
#include <string.h>

#include "pp/state.h"

typedef struct Substitution {
    Preprocessor *pp;
    const Macro *macro;
    const Expansion *expansion;
    const Tokens *arguments;
    Tokens *expanded; /* each argument with its macros expanded, once that is needed */
    bool *is_expanded;
    bool in_option; /* __VA_OPT__ does not nest */
} Substitution;

static Tokens substitute_range(Substitution *call, size_t first, size_t end);

static bool body_spells(const Substitution *call, size_t at, const char *text)
{
    return at < call->macro->body.count && token_spells(&call->macro->body.items[at], text);
}

static Tokens single(Substitution *call, Token token)
{
    Token *copy = NEW(call->pp->scratch, Token);
    *copy = token;
    copy->span.expansion = call->expansion;
    return (Tokens){copy, 1, 1};
}

static Tokens expanded_argument(Substitution *call, size_t index)
{
    if (!call->is_expanded[index])
        call->expanded[index] = pp_expand_list(call->pp, call->arguments[index]);
    call->is_expanded[index] = true;
    return call->expanded[index];
}

static void note_glued(Preprocessor *pp, const Token *token)
{
    map_put_number(&pp->out->glued, token->span.source->text + token->span.start, 1);
}

static Tokens stringify(Substitution *call, Token hash, Tokens tokens)
{
    Preprocessor *pp = call->pp;
    Text text = {.arena = pp->scratch};
    text_add(&text, "\"");
    for (size_t i = 0; i < tokens.count && pp_spend(pp, &call->expansion->call, strlen(tokens.items[i].text)); i++) {
        const Token *token = &tokens.items[i];
        note_glued(pp, token);
        if (i && token->follows_space)
            text_add(&text, " ");
        for (const char *byte = token->text; *byte; byte++) {
            if (token->kind == TOKEN_STRING && (*byte == '"' || *byte == '\\'))
                text_add(&text, "\\");
            text_append(&text, byte, 1);
        }
    }
    text_add(&text, "\"");
    hash.text = intern(pp->context, text_string(&text));
    hash.kind = TOKEN_STRING;
    return single(call, hash);
}

/* Makes `right` part of `left`. Where the two spell no one token they stay two, as FXC leaves them. */
static bool paste(Substitution *call, Token *left, const Token *right)
{
    Preprocessor *pp = call->pp;
    const char *text = format_string(pp->scratch, "%s%s", left->text, right->text);
    size_t length = strlen(text);
    if (!pp_spend(pp, &call->expansion->call, length) || !strncmp(text, "/*", 2))
        return false;
    Lexer lexer = lexer_at(pp->context, source_create(pp->scratch, "", text, length), 0);
    Token pasted = lex(&lexer);
    if (lexer.at != length || pasted.kind == TOKEN_END)
        return false;
    note_glued(pp, left);
    note_glued(pp, right);
    left->text = pasted.text;
    left->kind = pasted.kind;
    left->unexpandable = false;
    return true;
}

static bool starts_option(const Substitution *call, size_t at)
{
    return call->macro->variadic && !call->in_option && body_spells(call, at, "__VA_OPT__") &&
           body_spells(call, at + 1, "(");
}

static Tokens read_option(Substitution *call, size_t *at)
{
    size_t first = *at + 2, end = first;
    for (size_t depth = 0; end < call->macro->body.count && (depth || !body_spells(call, end, ")")); end++) {
        depth += body_spells(call, end, "(");
        depth -= body_spells(call, end, ")");
    }
    if (end == call->macro->body.count)
        pp_stop(call->pp, &call->macro->body.items[*at].span, "this __VA_OPT__ has no closing ')'");
    *at = end + 1;
    if (!expanded_argument(call, call->macro->params.count - 1).count)
        return (Tokens){0};
    call->in_option = true;
    Tokens tokens = substitute_range(call, first, end);
    call->in_option = false;
    return tokens;
}

/* The number, from 1, of the parameter at that place in the body; else 0. */
static size_t param_at(const Substitution *call, size_t at)
{
    const Macro *macro = call->macro;
    return at < macro->body.count ? map_number(&macro->params, macro->body.items[at].text) : 0;
}

/* What the next item of the body stands for. */
static Tokens read_item(Substitution *call, size_t *at, bool as_written)
{
    if (starts_option(call, *at))
        return read_option(call, at);
    size_t param = param_at(call, *at);
    Token token = call->macro->body.items[(*at)++];
    if (param)
        return as_written || body_spells(call, *at, "##") ? call->arguments[param - 1]
                                                          : expanded_argument(call, param - 1);
    if (token_spells(&token, "#") && (param_at(call, *at) || starts_option(call, *at)))
        return stringify(call, token, read_item(call, at, true));
    return single(call, token);
}

/* `, ## __VA_ARGS__` pastes nothing, and drops the comma where there are no arguments. */
static bool is_optional_comma(const Substitution *call, size_t paste_at)
{
    return call->macro->variadic && body_spells(call, paste_at - 1, ",") &&
           param_at(call, paste_at + 1) == call->macro->params.count;
}

static Tokens substitute_range(Substitution *call, size_t first, size_t end)
{
    Preprocessor *pp = call->pp;
    Tokens out = {0};
    bool has_left = false; /* whether a ## here would have a token on its left */
    for (size_t at = first; at < end;) {
        bool follows_space = call->macro->body.items[at].follows_space;
        bool pastes = at > first && at + 1 < end && body_spells(call, at, "##");
        bool optional_comma = pastes && has_left && is_optional_comma(call, at);
        at += pastes;
        Tokens item = read_item(call, &at, pastes);
        if (!pp_spend(pp, &call->expansion->call, item.count + 1))
            break;
        size_t used = pastes && !optional_comma && has_left && item.count && paste(call, &LAST(out), item.items);
        out.count -= optional_comma && !item.count;
        for (size_t i = used; i < item.count; i++) {
            PUSH(pp->scratch, out, item.items[i]);
            if (i == 0) {
                LAST(out).follows_space = follows_space;
                LAST(out).starts_line = false;
            }
        }
        has_left = item.count || (pastes && has_left && !optional_comma);
    }
    return out;
}

Tokens pp_substitute(Preprocessor *pp, const Macro *macro, const Token *name, const Tokens *arguments)
{
    if (!macro->body.count)
        return (Tokens){0};
    Expansion *expansion = NEW(pp->arena, Expansion);
    *expansion = (Expansion){name->text, name->span};
    Substitution call = {.pp = pp, .macro = macro, .expansion = expansion, .arguments = arguments};
    call.expanded = NEW_ARRAY(pp->scratch, Tokens, macro->params.count);
    call.is_expanded = NEW_ARRAY(pp->scratch, bool, macro->params.count);
    return substitute_range(&call, 0, macro->body.count);
}

/* Finds macro calls and rescans what they give.
 *
 * Each replacement goes on a stack of pending lists, and its macro is off until the list is used up. A name that is
 * read while its macro is off stays a name for good. That is what hide sets do, at no cost for each token. */
#include <string.h>

#include "base/search.h"
#include "pp/state.h"

enum { SCRATCH_TOKENS = 1 << 13 };

bool pp_spend(Preprocessor *pp, const Span *span, size_t work)
{
    pp->call_work += work;
    pp->scratch_work += work;
    pp->total_work += work;
    if (pp->call_work > MAX_CALL_WORK)
        pp_stop(pp, span, "expanding this macro takes more than the limit of %d tokens", MAX_CALL_WORK);
    else if (pp->total_work > MAX_TOTAL_WORK)
        pp_stop(pp, span, "expanding this file's macros takes more than the limit of %d tokens", MAX_TOTAL_WORK);
    return !pp->stopped;
}

void pp_clear_scratch(Preprocessor *pp)
{
    pp->call_work = 0;
    if (pp->scratch_work < SCRATCH_TOKENS)
        return;
    arena_destroy(pp->scratch);
    pp->scratch = arena_create_under(pp->arena);
    pp->scratch_work = 0;
}

static void push_pending(Preprocessor *pp, Tokens tokens, Symbol *symbol)
{
    PUSH(pp->arena, pp->pending, (Pending){tokens, 0, symbol});
    if (symbol)
        symbol->expanding = true;
}

static const Token *peek_pending(Preprocessor *pp)
{
    for (; pp->pending.count > pp->floor && !pp->stopped; pp->pending.count--) {
        Pending *top = &LAST(pp->pending);
        if (top->next < top->tokens.count)
            return &top->tokens.items[top->next];
        if (top->symbol)
            top->symbol->expanding = false;
    }
    return NULL;
}

static Symbol *symbol_of(const Preprocessor *pp, const Token *token)
{
    return token->kind == TOKEN_IDENTIFIER ? map_get(&pp->out->symbol_of_name, token->text) : NULL;
}

/* From the pending lists, and then from the file if that is within reach. */
static Token take(Preprocessor *pp)
{
    const Token *next = peek_pending(pp);
    if (next) {
        Token token = *next;
        const Symbol *symbol = symbol_of(pp, &token);
        token.unexpandable |= symbol && symbol->expanding;
        LAST(pp->pending).next++;
        return token;
    }
    if (pp->nesting)
        return (Token){.text = "", .kind = TOKEN_END};
    Token token = pp_file_token(pp);
    pp->call->text.end = token.span.end;
    return token;
}

static bool parenthesis_follows(Preprocessor *pp)
{
    const Token *next = peek_pending(pp);
    if (next || pp->nesting)
        return next && token_spells(next, "(");
    Lexer ahead = pp->reader->lexer;
    Token token = lex(&ahead);
    return token_spells(&token, "(");
}

/* One list for each parameter; NULL after an error. */
static Tokens *read_arguments(Preprocessor *pp, const Macro *macro, const Token *name)
{
    size_t wanted = macro->params.count, count = 1, depth = 0;
    Tokens *arguments = NEW_ARRAY(pp->scratch, Tokens, wanted + 1);
    take(pp);
    for (Token token = take(pp); depth || !token_spells(&token, ")"); token = take(pp)) {
        if (token.kind == TOKEN_END)
            pp_stop(pp, &name->span, "the call of macro '%s' has no closing ')'", name->text);
        if (!pp_spend(pp, &name->span, 1))
            return NULL;
        depth += token_spells(&token, "(");
        depth -= token_spells(&token, ")");
        if (!depth && token_spells(&token, ",") && !(macro->variadic && count == wanted))
            count++;
        else if (count <= wanted + 1)
            PUSH(pp->scratch, arguments[count - 1], token);
    }
    if (count == 1 && !wanted && !arguments[0].count)
        count = 0;
    if (count == wanted || (macro->variadic && count + 1 == wanted))
        return arguments;
    wanted -= macro->variadic;
    report_error(pp->context, &name->span, "macro '%s' takes %s%zu argument%s, but is given %zu", name->text,
                 macro->variadic ? "at least " : "", wanted, wanted == 1 ? "" : "s", count);
    report_note(pp->context, &macro->definition, "it is defined here");
    return NULL;
}

static void note_expansion(Preprocessor *pp, Symbol *symbol)
{
    if (pp->testing) {
        pp_note_test(pp, symbol);
    } else if (pp->call && symbol->last_call != pp->out->calls.count + 1) {
        symbol->last_call = pp->out->calls.count + 1;
        PUSH(pp->arena, pp->call->expanded, symbol);
    }
}

/* Gives __LINE__ or __FILE__ its value. */
static void locate(Preprocessor *pp, Token *token, const Token *name)
{
    Location location = span_location(&name->span);
    if (token_spells(name, "__LINE__")) {
        token->text = intern_format(pp->context, "%u", location.line);
    } else if (token_spells(name, "__FILE__") && pp->out->dialect.language == LANGUAGE_HLSL) {
        token->text = intern_format(pp->context, "\"%s\"", path_as_text(pp->arena, location.path));
        token->kind = TOKEN_STRING;
    }
}

/* Whether `name` started a call, whose replacement is now pending. */
static bool start_expansion(Preprocessor *pp, const Token *name)
{
    Symbol *symbol = name->unexpandable ? NULL : symbol_of(pp, name);
    const Macro *macro = symbol ? symbol->macro : NULL;
    if (!macro || (macro->takes_arguments && !parenthesis_follows(pp)))
        return false;
    if (macro->origin == MACRO_PREDEFINED && !macro->body.count) /* __has_include is an operator of conditions */
        return false;
    const Tokens *arguments = macro->takes_arguments ? read_arguments(pp, macro, name) : NULL;
    if (macro->takes_arguments && !arguments)
        return true;
    note_expansion(pp, symbol);
    Tokens replacement = pp_substitute(pp, macro, name, arguments);
    if (replacement.count) {
        replacement.items[0].starts_line = name->starts_line;
        replacement.items[0].follows_space = name->follows_space;
        if (macro->origin == MACRO_PREDEFINED)
            locate(pp, &replacement.items[0], name);
    }
    push_pending(pp, replacement, symbol);
    return true;
}

/* In a condition, the name after `defined` or `defined(` stands for itself. */
static bool is_operand_of_defined(const Preprocessor *pp, const Tokens *before)
{
    size_t count = before->count;
    if (!pp->testing || !count)
        return false;
    count -= count > 1 && token_spells(&before->items[count - 1], "(");
    return token_spells(&before->items[count - 1], "defined");
}

static void drain(Preprocessor *pp, Arena *arena, Tokens *out)
{
    while (peek_pending(pp)) {
        Token token = take(pp);
        if (is_operand_of_defined(pp, out) || !start_expansion(pp, &token))
            PUSH(arena, *out, token);
    }
}

Tokens pp_expand_list(Preprocessor *pp, Tokens tokens)
{
    Tokens out = {0};
    if (tokens.count && pp->nesting >= MAX_NESTING)
        pp_stop(pp, &tokens.items[0].span, "macro calls are nested deeper than the limit of %d", MAX_NESTING);
    size_t floor = pp->floor;
    pp->floor = pp->pending.count;
    pp->nesting++;
    push_pending(pp, tokens, NULL);
    drain(pp, pp->scratch, &out);
    pp->nesting--;
    pp->floor = floor;
    return out;
}

void pp_expand_call(Preprocessor *pp, Token name)
{
    Tokens *tokens = &pp->out->tokens;
    MacroCall call = {.text = name.span, .first = (uint32_t)tokens->count};
    pp_clear_scratch(pp);
    pp->call = &call;
    if (start_expansion(pp, &name)) {
        drain(pp, pp->arena, tokens);
        call.end = (uint32_t)tokens->count;
        PUSH(pp->arena, pp->out->calls, call);
    } else {
        PUSH(pp->arena, *tokens, name);
    }
    pp->call = NULL;
}

const MacroCall *call_of_token(const Preprocessed *file, uint32_t token)
{
    size_t next = COUNT_UP_TO_BY(file->calls, end, token);
    return next < file->calls.count && file->calls.items[next].first <= token ? &file->calls.items[next] : NULL;
}

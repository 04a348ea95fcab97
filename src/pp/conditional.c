/* #if and its kin: chooses a branch, skips the others, and records what the choice depended on. */
#include <string.h>

#include "pp/state.h"

static bool opens_conditional(const Token *word)
{
    return token_spells(word, "if") || token_spells(word, "ifdef") || token_spells(word, "ifndef");
}

bool pp_is_conditional(const Token *word)
{
    return opens_conditional(word) || token_spells(word, "elif") || token_spells(word, "elifdef") ||
           token_spells(word, "elifndef") || token_spells(word, "else") || token_spells(word, "endif");
}

void pp_note_test(Preprocessor *pp, Symbol *symbol)
{
    if (!pp->testing->tested.count || LAST(pp->testing->tested) != symbol)
        PUSH(pp->arena, pp->testing->tested, symbol);
    if (!symbol->set_by_file && !symbol->open_test)
        symbol->open_test = pp->testing;
}

static bool is_not_defined(Tokens line)
{
    return (line.count == 3 || line.count == 5) && token_spells(&line.items[0], "!") &&
           token_spells(&line.items[1], "defined") && (line.count == 3 || token_spells(&line.items[2], "("));
}

static bool test(Preprocessor *pp, OpenConditional *open, const Span *directive, const Token *word)
{
    bool holds = false, absent = strstr(word->text, "ndef");
    pp->testing = open->conditional;
    if (strstr(word->text, "def")) {
        Symbol *symbol = pp_read_symbol(pp, directive);
        if (symbol)
            pp_note_test(pp, symbol);
        holds = symbol && !symbol->macro == absent;
    } else {
        Tokens line = pp_line(pp);
        absent = is_not_defined(line);
        holds = pp_evaluate(pp, directive, line);
    }
    pp->testing = NULL;
    if (absent && opens_conditional(word) && open->conditional->tested.count)
        open->absent = open->conditional->tested.items[0];
    return holds;
}

static void open_conditional(Preprocessor *pp, const Span *directive)
{
    Conditional *conditional = NEW(pp->arena, Conditional);
    *conditional = (Conditional){
        .parent = pp->conditional, .first = (uint32_t)pp->out->tokens.count, .versions = {OLDEST_GLSL, NEWEST_GLSL}};
    PUSH(pp->arena, pp->out->conditionals, conditional);
    pp->conditional = conditional;
    OpenConditional open = {.conditional = conditional, .span = *directive, .directive = pp->out->directives.count};
    if (!pp->reader->has_conditional) {
        Lexer start = lexer_at(pp->context, directive->source, 0);
        open.opens_file = lex(&start).span.start == directive->start;
    }
    pp->reader->has_conditional = true;
    PUSH(pp->arena, pp->reader->open, open);
}

/* Tells `#ifndef X`, `#define X` that guards a header from the same lines that give X a default. */
static void classify(Preprocessor *pp, const OpenConditional *open)
{
    Conditional *conditional = open->conditional;
    size_t inside = pp->out->directives.count - open->directive - 1;
    Lexer rest = pp->reader->lexer;
    lex_skip_line(&rest);
    bool wraps_file = open->opens_file && lex(&rest).kind == TOKEN_END;
    if (wraps_file && pp->reader->file)
        pp->reader->file->guard = open->absent;
    const Macro *macro = inside ? pp->out->directives.items[open->directive + 1].macro : NULL;
    if (!macro || macro->symbol != open->absent)
        return;
    bool only_defaults = inside == 1 && conditional->first == conditional->end;
    bool is_flag = !macro->takes_arguments && !macro->body.count;
    bool is_one = !macro->takes_arguments && macro->body.count == 1 && token_spells(macro->body.items, "1");
    if (only_defaults)
        conditional->fallback = macro;
    else if (is_flag || (is_one && wraps_file))
        macro->symbol->guards_include = true;
}

static void close_conditional(Preprocessor *pp)
{
    const OpenConditional *open = &pp->reader->open.items[--pp->reader->open.count];
    open->conditional->end = (uint32_t)pp->out->tokens.count;
    if (open->absent)
        classify(pp, open);
    pp->conditional = open->conditional->parent;
}

/* Whether the text after the directive is active. */
static bool obey(Preprocessor *pp, const Span *directive, const Token *word)
{
    if (opens_conditional(word))
        open_conditional(pp, directive);
    if (!pp->reader->open.count) {
        report_error(pp->context, directive, "this #%s has no #if", word->text);
        return true;
    }
    if (token_spells(word, "endif")) {
        close_conditional(pp);
        return true;
    }
    OpenConditional *open = &LAST(pp->reader->open);
    if (open->has_else)
        report_error(pp->context, directive, "this #%s comes after the #else", word->text);
    open->absent = NULL;
    open->has_else = token_spells(word, "else");
    if (open->taken)
        return false;
    open->taken = open->has_else || test(pp, open, directive, word);
    return open->taken;
}

/* Moves to the directive that ends an inactive branch. False at the end of the file. */
static bool skip_branch(Preprocessor *pp, Span *directive, Token *word)
{
    Lexer *lexer = &pp->reader->lexer;
    for (size_t depth = 0;; lex_skip_line(lexer)) {
        Token hash = lex(lexer);
        if (hash.kind == TOKEN_END)
            return false;
        if (!token_spells(&hash, "#"))
            continue;
        *word = lex_in_line(lexer);
        if (opens_conditional(word)) {
            depth++;
        } else if (!depth && pp_is_conditional(word)) {
            Lexer ahead = *lexer;
            *directive = (Span){lexer->source, NULL, hash.span.start, lex_skip_line(&ahead)};
            return true;
        } else if (token_spells(word, "endif")) {
            depth--;
        } else if (token_spells(word, "include")) {
            pp->conditional->skips_include = true;
        } else if (token_spells(word, "define") || token_spells(word, "undef")) {
            Token name = lex_in_line(lexer);
            if (name.kind == TOKEN_IDENTIFIER)
                pp_note_skipped_definition(pp, name.text);
        }
    }
}

void pp_conditional(Preprocessor *pp, Span directive, Token word)
{
    bool active;
    do {
        active = obey(pp, &directive, &word);
        pp_record(pp, DIRECTIVE_OTHER, directive);
        lex_skip_line(&pp->reader->lexer);
    } while (!active && skip_branch(pp, &directive, &word));
}

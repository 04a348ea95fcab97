/* #define and #undef, and the history that they leave on each name. */
#include "pp/state.h"

Symbol *pp_symbol(Preprocessor *pp, Name name)
{
    Symbol *symbol = map_get(&pp->out->symbol_of_name, name);
    if (!symbol) {
        symbol = NEW(pp->arena, Symbol);
        symbol->name = name;
        map_put(&pp->out->symbol_of_name, name, symbol);
        map_put_number(&pp->out->macro_names, name, 1);
        PUSH(pp->arena, pp->out->symbols, symbol);
    }
    return symbol;
}

Symbol *pp_read_symbol(Preprocessor *pp, const Span *directive)
{
    Token name = lex_in_line(&pp->reader->lexer);
    if (name.kind == TOKEN_IDENTIFIER && !token_spells(&name, "defined"))
        return pp_symbol(pp, name.text);
    report_error(pp->context, name.kind == TOKEN_END ? directive : &name.span, "expected the name of a macro");
    return NULL;
}

static void add_definition(Preprocessor *pp, Symbol *symbol, const Macro *macro, bool skipped)
{
    Definition definition = {macro, skipped, pp->conditional, (uint32_t)pp->out->directives.count,
                             (uint32_t)pp->out->tokens.count};
    PUSH(pp->arena, symbol->definitions, definition);
}

void pp_note_skipped_definition(Preprocessor *pp, Name name)
{
    add_definition(pp, pp_symbol(pp, name), NULL, true);
}

static void set_macro(Preprocessor *pp, Symbol *symbol, const Macro *macro, const Span *directive)
{
    symbol->macro = macro;
    if (pp->reader->origin == MACRO_PREDEFINED) {
        symbol->assumed = macro;
        return;
    }
    if (pp->reader->origin == MACRO_OF_OPTION) {
        symbol->given = macro;
        symbol->assumed = NULL;
        symbol->is_of_option = true;
    } else {
        symbol->set_by_file = true;
    }
    add_definition(pp, symbol, macro, false);
    pp_record(pp, macro ? DIRECTIVE_DEFINE : DIRECTIVE_OTHER, *directive)->macro = macro;
}

/* After the `(`. */
static bool read_params(Preprocessor *pp, Macro *macro)
{
    Lexer *lexer = &pp->reader->lexer;
    Token token = lex_in_line(lexer);
    if (token_spells(&token, ")"))
        return true;
    while (token.kind == TOKEN_IDENTIFIER || token_spells(&token, "...")) {
        Name name = token.kind == TOKEN_IDENTIFIER ? token.text : intern(pp->context, "__VA_ARGS__");
        if (map_number(&macro->params, name)) {
            report_error(pp->context, &token.span, "this macro has two parameters named '%s'", name);
            return false;
        }
        map_put_number(&macro->params, name, macro->params.count + 1);
        if (token.kind == TOKEN_IDENTIFIER)
            token = lex_in_line(lexer);
        macro->variadic = token_spells(&token, "...");
        if (macro->variadic)
            token = lex_in_line(lexer);
        if (token_spells(&token, ")"))
            return true;
        if (macro->variadic || !token_spells(&token, ","))
            break;
        token = lex_in_line(lexer);
    }
    report_error(pp->context, &token.span, "expected the parameters of '%s': names, with commas between, then ')'",
                 macro->symbol->name);
    return false;
}

static bool read_body(Preprocessor *pp, Macro *macro)
{
    Tokens line = pp_line(pp);
    macro->body = (Tokens){NEW_ARRAY(pp->arena, Token, line.count), line.count, line.count};
    FOR_EACH (i, line) {
        macro->body.items[i] = line.items[i];
        if (token_spells(&line.items[i], "##") && (i == 0 || i == line.count - 1)) {
            report_error(pp->context, &line.items[i].span, "'##' needs a token on each side");
            return false;
        }
    }
    return true;
}

void pp_define(Preprocessor *pp, const Span *directive)
{
    Symbol *symbol = pp_read_symbol(pp, directive);
    if (!symbol)
        return;
    Macro *macro = NEW(pp->arena, Macro);
    *macro = (Macro){symbol, *directive, pp->reader->origin, .params = {.arena = pp->arena}};
    Lexer ahead = pp->reader->lexer;
    Token next = lex_in_line(&ahead);
    macro->takes_arguments = token_spells(&next, "(") && !next.follows_space;
    if (macro->takes_arguments)
        pp->reader->lexer = ahead;
    if ((!macro->takes_arguments || read_params(pp, macro)) && read_body(pp, macro))
        set_macro(pp, symbol, macro, directive);
}

void pp_undefine(Preprocessor *pp, const Span *directive)
{
    Symbol *symbol = pp_read_symbol(pp, directive);
    if (symbol)
        set_macro(pp, symbol, NULL, directive);
}

const Macro *macro_at(const Preprocessed *file, Name name, size_t directives)
{
    const Symbol *symbol = map_get(&file->symbol_of_name, name);
    for (size_t i = symbol ? symbol->definitions.count : 0; i--;) {
        const Definition *definition = &symbol->definitions.items[i];
        if (!definition->skipped && definition->directive < directives)
            return definition->macro;
    }
    return NULL;
}

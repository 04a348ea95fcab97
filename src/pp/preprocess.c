/* Reads files token by token and obeys their directives. The parts in pp/ do the rest. */
#include <stdlib.h>
#include <string.h>

#include "pp/state.h"

void pp_stop(Preprocessor *pp, const Span *span, const char *format, ...)
{
    Text message = {.arena = pp->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    if (!pp->stopped)
        report_error(pp->context, span, "%s", text_string(&message));
    pp->stopped = true;
}

Tokens pp_line(Preprocessor *pp)
{
    Tokens line = {0};
    for (Token token; (token = lex_in_line(&pp->reader->lexer)).kind != TOKEN_END;)
        PUSH(pp->scratch, line, token);
    pp->scratch_work += line.count;
    return line;
}

Directive *pp_record(Preprocessor *pp, DirectiveKind kind, Span span)
{
    Directive directive = {kind, span, (uint32_t)pp->out->tokens.count, pp->conditional, NULL, NULL};
    PUSH(pp->arena, pp->out->directives, directive);
    return &LAST(pp->out->directives);
}

static void read_built_in(Preprocessor *pp, const char *text)
{
    pp_read_source(pp, source_create(pp->arena, "<built-in>", text, strlen(text)), NULL, MACRO_PREDEFINED);
}

static void predefine(Preprocessor *pp, const char *name, int value)
{
    read_built_in(pp, format_string(pp->arena, "#define %s %d", name, value));
}

static void assume_version(Preprocessor *pp, long version)
{
    if (version < OLDEST_GLSL || version > NEWEST_GLSL || version % VERSION_STEP) {
        pp_stop(pp, NULL, "expected a version of GLSL, such as 330, after -D__VERSION__=");
    } else if (!pp->out->dialect.version) {
        pp->out->assumed_version = (int)version;
        predefine(pp, "__VERSION__", (int)version);
    }
}

static void obey_version(Preprocessor *pp, const Span *directive, Tokens line)
{
    if (pp->out->dialect.language != LANGUAGE_GLSL) {
        pp_stop(pp, directive, "#version belongs to GLSL, but this file is read as HLSL; pass -x glsl");
        return;
    }
    long version = line.count ? strtol(line.items[0].text, NULL, 10) : 0;
    if (version < 100 || version > 999) {
        report_error(pp->context, directive, "expected a number such as 450 after #version");
        return;
    }
    const char *profile = line.count > 1 ? line.items[1].text : "core";
    pp->out->dialect.version = (int)version;
    pp->out->assumed_version = 0;
    pp->out->dialect.es = version == 100 || !strcmp(profile, "es");
    predefine(pp, "__VERSION__", (int)version);
    if (pp->out->dialect.es)
        predefine(pp, "GL_ES", 1);
    else if (version >= 150)
        predefine(pp, strcmp(profile, "compatibility") ? "GL_core_profile" : "GL_compatibility_profile", 1);
    if (version >= 130)
        predefine(pp, "GL_FRAGMENT_PRECISION_HIGH", 1);
}

/* A compiler defines an extension's macro from the start, if it has the extension. An unknown one is taken to have what
 * the file asks for, unless an option or an earlier test has settled that. The output checks it. */
static void obey_extension(Preprocessor *pp, const Span *directive, Tokens line)
{
    if (line.count < 3 || line.items[0].kind != TOKEN_IDENTIFIER || !token_spells(&line.items[1], ":")) {
        report_error(pp->context, directive, "expected 'NAME : BEHAVIOUR' after #extension");
        return;
    }
    if (token_spells(&line.items[0], "all") || token_spells(&line.items[2], "disable"))
        return;
    PUSH(pp->arena, pp->out->extensions, line.items[0].text);
    if (pp->options->of_compiler.count)
        return;
    const Symbol *symbol = pp_symbol(pp, line.items[0].text);
    if (!symbol->is_of_option && !symbol->set_by_file && !symbol->open_test)
        predefine(pp, symbol->name, 1);
}

static void obey_line(Preprocessor *pp, const Span *directive, Tokens line)
{
    line = pp_expand_list(pp, line);
    if (!line.count || line.items[0].kind != TOKEN_NUMBER) {
        report_error(pp->context, directive, "expected a line number after #line");
        return;
    }
    const char *path = span_location(directive).path;
    if (line.count > 1 && line.items[1].kind == TOKEN_STRING)
        path = intern_bytes(pp->context, line.items[1].text + 1, strlen(line.items[1].text) - 2);
    source_mark_line(pp->arena, pp->reader->source, pp->reader->lexer.at,
                     (uint32_t)strtoull(line.items[0].text, NULL, 10), path);
}

static const char *directive_text(Preprocessor *pp, const Span *directive)
{
    return intern_bytes(pp->context, directive->source->text + directive->start, directive->end - directive->start);
}

/* Any directive that takes its line as plain tokens. */
static DirectiveKind obey_simple(Preprocessor *pp, const Span *directive, const Token *word, Tokens line)
{
    if (token_spells(word, "version")) {
        obey_version(pp, directive, line);
        return DIRECTIVE_VERSION;
    }
    if (token_spells(word, "extension")) {
        obey_extension(pp, directive, line);
        return DIRECTIVE_EXTENSION;
    }
    if (token_spells(word, "pragma")) {
        if (!line.count || !token_spells(&line.items[0], "once"))
            return DIRECTIVE_PRAGMA;
        pp->reader->file->once = true;
        return DIRECTIVE_ONCE;
    }
    if (token_spells(word, "line") || word->kind == TOKEN_NUMBER)
        obey_line(pp, directive, line);
    else if (token_spells(word, "error"))
        report_error(pp->context, directive, "%s", directive_text(pp, directive));
    else if (token_spells(word, "warning"))
        report_warning(pp->context, directive, "%s", directive_text(pp, directive));
    else if (word->kind != TOKEN_END && !token_spells(word, "VERSION_DEFINES")) /* where Godot puts its macros */
        report_error(pp->context, &word->span, "the directive #%s is not supported", word->text);
    return DIRECTIVE_OTHER;
}

static void obey_directive(Preprocessor *pp, Span directive)
{
    Lexer *lexer = &pp->reader->lexer;
    Token word = lex_in_line(lexer);
    Lexer ahead = *lexer;
    directive.end = lex_skip_line(&ahead);
    if (word.kind == TOKEN_NUMBER)
        lexer->at = word.span.start;

    if (pp_is_conditional(&word)) {
        pp_conditional(pp, directive, word);
        return;
    }
    if (token_spells(&word, "define"))
        pp_define(pp, &directive);
    else if (token_spells(&word, "undef"))
        pp_undefine(pp, &directive);
    else if (is_listed(word.text, "include include_with_pragmas"))
        pp_include(pp, &directive);
    else
        pp_record(pp, obey_simple(pp, &directive, &word, pp_line(pp)), directive);
    *lexer = ahead;
}

Token pp_file_token(Preprocessor *pp)
{
    while (!pp->stopped) {
        Token token = lex(&pp->reader->lexer);
        if (pp->out->dialect.engine == ENGINE_SLANG && !pp->call && pp_import(pp, token))
            continue;
        if (!token.starts_line || !token_spells(&token, "#"))
            return token;
        if (!pp->call)
            pp_clear_scratch(pp);
        obey_directive(pp, token.span);
    }
    return (Token){.text = "", .kind = TOKEN_END};
}

static const char *option_directive(Preprocessor *pp, const MacroOption *option)
{
    const char *text = option->text;
    int length = (int)strcspn(text, "\r\n"), name = (int)strcspn(text, "=\r\n");
    if (!option->defines)
        return format_string(pp->arena, "#undef %.*s", name, text);
    if (name == length)
        return format_string(pp->arena, "#define %.*s 1", name, text);
    return format_string(pp->arena, "#define %.*s %.*s", name, text, length - name - 1, text + name + 1);
}

/* -D, -U and -include take effect at the top of the main file, but after a #version that opens it. */
static void obey_options(Preprocessor *pp)
{
    Lexer *lexer = &pp->reader->lexer, ahead = *lexer;
    Token hash = lex(&ahead), word = lex_in_line(&ahead);
    if (token_spells(&hash, "#") && token_spells(&word, "version"))
        obey_directive(pp, lex(lexer).span);
    uint32_t at = lexer->starts_line ? lexer->at : lexer->at + line_end_length(lexer->source, lexer->at);
    pp->out->top = at;
    Span place = {lexer->source, NULL, at, at};
    const char *version = "#define __VERSION__ "; /* no compiler lets the output define it */
    FOR_EACH (i, pp->options->macros) {
        const char *text = option_directive(pp, &pp->options->macros.items[i]);
        if (pp->out->dialect.language == LANGUAGE_GLSL && !strncmp(text, version, strlen(version)))
            assume_version(pp, strtol(text + strlen(version), NULL, 10));
        else
            pp_read_source(pp, source_create(pp->arena, "<command line>", text, strlen(text)), NULL, MACRO_OF_OPTION);
    }
    FOR_EACH (i, pp->options->forced_includes)
        pp_force_include(pp, pp->options->forced_includes.items[i], place);
}

static bool is_utf16(const Source *source)
{
    const char *text = source->text;
    return source->length >= 2 &&
           (!memcmp(text, "\xFF\xFE", 2) || !memcmp(text, "\xFE\xFF", 2) || !text[0] || !text[1]);
}

/* Pages that stay untouched cost nothing, whereas each copy of a list that grew stays in the arena. */
static void reserve_tokens(Preprocessor *pp, size_t more)
{
    Tokens *tokens = &pp->out->tokens;
    size_t wanted = tokens->count + more < MAX_TOKENS ? tokens->count + more : MAX_TOKENS;
    if (wanted <= tokens->capacity)
        return;
    Tokens larger = {NEW_ARRAY(pp->arena, Token, 2 * wanted), tokens->count, 2 * wanted};
    if (tokens->count)
        memcpy(larger.items, tokens->items, tokens->count * sizeof(Token));
    *tokens = larger;
}

void pp_read_source(Preprocessor *pp, Source *source, IncludedFile *file, MacroOrigin origin)
{
    Reader reader = {.includer = pp->reader, .source = source, .file = file, .origin = origin};
    reader.lexer = lexer_at(pp->context, source, 0);
    reader.depth = pp->reader ? pp->reader->depth + 1 : 0;
    pp->reader = &reader;
    if (is_utf16(source))
        pp_stop(pp, NULL, "'%s' is in UTF-16, which is not supported; save it as UTF-8", source->path);
    reserve_tokens(pp, source->length / 4);
    if (source == pp->out->source && !pp->stopped)
        obey_options(pp);
    for (Token token; (token = pp_file_token(pp)).kind != TOKEN_END;) {
        const Symbol *symbol = token.kind == TOKEN_IDENTIFIER ? map_get(&pp->out->symbol_of_name, token.text) : NULL;
        if (symbol && symbol->macro)
            pp_expand_call(pp, token);
        else
            PUSH(pp->arena, pp->out->tokens, token);
        if (pp->out->tokens.count > MAX_TOKENS)
            pp_stop(pp, &token.span, "the input has more than the limit of %d tokens", MAX_TOKENS);
    }
    if (reader.open.count)
        pp_stop(pp, &LAST(reader.open).span, "this conditional has no #endif");
    pp->reader = reader.includer;
}

Preprocessed *preprocess(Context *context, const char *path, const char *text, size_t length,
                         const PreprocessOptions *options)
{
    Arena *arena = context->arena;
    Map empty = {.arena = arena};
    Source *source = source_create(arena, path, text, length);
    if (options->lines_before)
        PUSH(arena, source->marks, (LineMark){1, (uint32_t)(1 + options->lines_before), path});
    Preprocessed *out = NEW(arena, Preprocessed);
    *out = (Preprocessed){
        .dialect = options->dialect, .macro_names = empty, .source = source, .symbol_of_name = empty, .glued = empty};
    Preprocessor pp = {
        .context = context, .arena = arena, .scratch = arena_create_under(arena), .options = options, .out = out};
    pp.file_of_identity = empty;

    /* expand.c gives these two their values. */
    predefine(&pp, "__LINE__", 0);
    predefine(&pp, "__FILE__", 0);
    if (out->dialect.language == LANGUAGE_HLSL) {
        predefine(&pp, "__HLSL_VERSION", out->dialect.version);
        read_built_in(&pp, "#define __has_include");
    } else {
        assume_version(&pp, NEWEST_GLSL);
    }
    FOR_EACH (i, options->of_compiler)
        predefine(&pp, options->of_compiler.items[i].name, options->of_compiler.items[i].value);
    pp_read_source(&pp, source, pp_main_file(&pp, source), MACRO_OF_FILE);

    Span end = {source, NULL, (uint32_t)length, (uint32_t)length};
    PUSH(arena, out->tokens, (Token){.text = intern(context, ""), .span = end, .kind = TOKEN_END, .starts_line = true});
    arena_destroy(pp.scratch);
    return out;
}

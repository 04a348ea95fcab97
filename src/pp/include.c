/* Finds and reads included files. Names may be written as on Windows: with backslashes, and in any letter case. */
#include <string.h>

#include "base/disk.h"
#include "pp/state.h"

typedef struct HeaderName {
    const char *name;
    bool angled;
} HeaderName;

/* `folder` is empty or ends in a slash. */
static const char *find_in(Preprocessor *pp, const char *folder, const char *name, bool any_case)
{
    Arena *arena = pp->scratch;
    int root = (int)path_root_length(name);
    const char *path = root            ? with_plain_slashes(arena, format_string(arena, "%.*s", root, name))
                       : *name == '\\' ? "/"
                                       : folder;
    name += root;
    while (*(name += strspn(name, "/\\"))) {
        int length = (int)strcspn(name, "/\\");
        const char *part = format_string(arena, "%.*s", length, name);
        name += length;
        path = format_string(arena, "%s%s%s", path, any_case ? entry_like(pp->context, arena, path, part) : part,
                             *name ? "/" : "");
    }
    return find_file(pp->context, path);
}

static const char *folder_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return format_string(arena, "%.*s", slash ? (int)(slash - path) + 1 : (int)path_root_length(path), path);
}

/* For `-I ROOT=FOLDER`, the rest of a name that starts with ROOT; else NULL. */
static const char *under_root(const char *option, const char *name)
{
    size_t length = strcspn(option, "=");
    if (!length || !option[length] || strncmp(option, name, length) != 0)
        return NULL;
    return strchr("/\\", option[length - 1]) || strchr("/\\", name[length])
               ? name + length + strspn(name + length, "/\\")
               : NULL;
}

static const char *with_slash(Arena *arena, const char *folder)
{
    return format_string(arena, "%s%s", folder, *folder && folder[strlen(folder) - 1] != '/' ? "/" : "");
}

typedef struct HeaderPlace {
    const char *folder, *name;
} HeaderPlace;

/* "x" is looked for beside its includer first. Then come the -I folders and, as in DXC, those of all open files. */
static const char *find_header(Preprocessor *pp, HeaderName header)
{
    Arena *arena = pp->scratch;
    VEC(HeaderPlace) places = {0};
    if (!header.angled)
        PUSH(arena, places, (HeaderPlace){folder_of(arena, pp->reader->source->path), header.name});
    FOR_EACH (i, pp->options->include_folders) {
        const char *option = pp->options->include_folders.items[i], *rest = under_root(option, header.name);
        PUSH(arena, places,
             (HeaderPlace){with_slash(arena, rest ? strchr(option, '=') + 1 : option), rest ? rest : header.name});
    }
    for (const Reader *reader = pp->reader; reader; reader = reader->includer)
        PUSH(arena, places, (HeaderPlace){folder_of(arena, reader->source->path), header.name});
    pp->scratch_work += 4 * places.count;
    for (int any_case = 0; any_case < 2; any_case++)
        FOR_EACH (i, places) {
            const char *path = find_in(pp, places.items[i].folder, places.items[i].name, any_case);
            if (path && disk_may_ignore_case) /* the output names the file as the disk does, on every system */
                path = find_in(pp, places.items[i].folder, places.items[i].name, true);
            if (path)
                return intern(pp->context, path);
        }
    return NULL;
}

IncludedFile *pp_main_file(Preprocessor *pp, const Source *source)
{
    IncludedFile *file = NEW(pp->arena, IncludedFile);
    file->source = source;
    map_put(&pp->file_of_identity, file_identity(pp->context, source->path), file);
    return file;
}

static IncludedFile *load(Preprocessor *pp, const char *path, const Span *span)
{
    Name identity = file_identity(pp->context, path);
    IncludedFile *file = map_get(&pp->file_of_identity, identity);
    if (file)
        return file;
    Text text;
    int fault = read_file(pp->context, path, &text);
    if (fault) {
        pp_stop(pp, span, "cannot read '%s': %s", path, strerror(fault));
        return NULL;
    }
    file = NEW(pp->arena, IncludedFile);
    file->source = source_create(pp->arena, path, text_string(&text), text.length);
    map_put(&pp->file_of_identity, identity, file);
    PUSH(pp->arena, pp->out->included_paths, path);
    return file;
}

static bool within_limits(Preprocessor *pp, const IncludedFile *file, const Span *span)
{
    pp->included_bytes += file->source->length;
    if (pp->reader->depth >= MAX_INCLUDE_DEPTH)
        pp_stop(pp, span, "includes are nested deeper than the limit of %d; does '%s' need an include guard?",
                MAX_INCLUDE_DEPTH, file->source->path);
    else if (++pp->includes > MAX_INCLUDES)
        pp_stop(pp, span, "there are more includes than the limit of %d", MAX_INCLUDES);
    else if (pp->included_bytes > MAX_SOURCE_BYTES)
        pp_stop(pp, span, "the included text is longer than the limit of %d MiB", MAX_SOURCE_BYTES >> 20);
    return !pp->stopped;
}

/* The length of the start of `name` that an engine maps to a folder, or 0. */
static int root_length(const char *name)
{
    static const char *const starts[] = {"Packages/", "/Plugin/", "res://", "/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        size_t length = strlen(starts[i]);
        if (!strncmp(name, starts[i], length))
            return (int)(length + (strchr(starts[i], ':') ? 0 : strcspn(name + length, "/")));
    }
    return 0;
}

static void include_file(Preprocessor *pp, DirectiveKind kind, const char *name, const char *path, Span place)
{
    const Span *span = kind == DIRECTIVE_INCLUDE ? &place : NULL;
    if (!path && !pp->stopped) {
        pp_stop(pp, span, "cannot find the included file '%s'", name);
        if (root_length(name))
            report_note(pp->context, NULL, "say which folder it stands for, with -I %.*s=FOLDER", root_length(name),
                        name);
        else
            report_note(pp->context, NULL, "name its folder with -I");
    }
    IncludedFile *file = path && !pp->stopped ? load(pp, path, span) : NULL;
    if (!file)
        return;
    Directive *directive = pp_record(pp, kind, place);
    if (file->once || (file->guard && file->guard->macro) || !within_limits(pp, file, span))
        return;
    Source *source = NEW(pp->arena, Source);
    *source = (Source){path, file->source->text, file->source->length, file->source->line_starts,
                       .included_at = span ? *span : (Span){0}};
    directive->included = source;
    pp_read_source(pp, source, file, MACRO_OF_FILE);
}

/* Its name is NULL after an error. */
static HeaderName header_of_tokens(Preprocessor *pp, const Span *span, Tokens tokens)
{
    if (tokens.count && tokens.items[0].kind == TOKEN_STRING && tokens.items[0].text[0] == '"')
        return (HeaderName){intern_bytes(pp->context, tokens.items[0].text + 1, strlen(tokens.items[0].text) - 2),
                            false};
    if (tokens.count > 2 && token_spells(&tokens.items[0], "<") && token_spells(&LAST(tokens), ">")) {
        Text name = {.arena = pp->arena};
        for (size_t i = 1; i + 1 < tokens.count; i++)
            text_format(&name, "%s%s", i > 1 && tokens.items[i].follows_space ? " " : "", tokens.items[i].text);
        return (HeaderName){text_string(&name), true};
    }
    pp_stop(pp, span, "expected the name of a file, as \"name\" or <name>");
    return (HeaderName){0};
}

/* A name that is written out is taken as it stands: it has no macros, comments or escapes. */
static HeaderName read_header(Preprocessor *pp, Span *directive)
{
    Lexer *lexer = &pp->reader->lexer;
    const char *text = lexer->source->text;
    if (lex_skip_space(lexer) && (text[lexer->at] == '"' || text[lexer->at] == '<')) {
        bool angled = text[lexer->at] == '<';
        uint32_t start = lexer->at + 1;
        for (uint32_t at = start; at < lexer->source->length && !line_end_length(lexer->source, at); at++)
            if (text[at] == (angled ? '>' : '"')) {
                lexer->at = at + 1;
                directive->end = lex_skip_line(lexer);
                return (HeaderName){intern_bytes(pp->context, text + start, at - start), angled};
            }
    }
    return header_of_tokens(pp, directive, pp_expand_list(pp, pp_line(pp)));
}

void pp_include(Preprocessor *pp, Span *directive)
{
    if (pp->call)
        pp_stop(pp, directive, "#include among the arguments of a macro is not supported");
    HeaderName header = read_header(pp, directive);
    if (header.name)
        include_file(pp, DIRECTIVE_INCLUDE, header.name, find_header(pp, header), *directive);
}

/* Reads `a.b_c;` or `"a/b_c";`, and gives the name of its file. NULL if something else follows. */
static char *read_module_name(Preprocessor *pp, Lexer *lexer, Span *declaration)
{
    Text name = {.arena = pp->arena};
    Token token = lex(lexer);
    if (token.kind == TOKEN_STRING) {
        text_append(&name, token.text + 1, strlen(token.text) - 2);
        token = lex(lexer);
    }
    for (bool goes_on = !name.length; goes_on && token.kind == TOKEN_IDENTIFIER;) {
        text_format(&name, "%s%s", name.length ? "/" : "", token.text);
        token = lex(lexer);
        if ((goes_on = token_spells(&token, ".")))
            token = lex(lexer);
    }
    if (!name.length || !token_spells(&token, ";"))
        return NULL;
    if (!strstr(name.bytes, ".slang"))
        text_add(&name, ".slang");
    declaration->end = token.span.end;
    return name.bytes;
}

/* Slang finds `my_module` in my_module.slang or my-module.slang. */
static const char *find_module(Preprocessor *pp, const char *name)
{
    Text dashed = {.arena = pp->scratch};
    for (const char *at = name; *at; at++)
        text_append(&dashed, *at == '_' ? "-" : at, 1);
    const char *path = find_header(pp, (HeaderName){name, false});
    return path ? path : find_header(pp, (HeaderName){text_string(&dashed), false});
}

/* A module becomes text that is included once. */
bool pp_import(Preprocessor *pp, Token word)
{
    Lexer ahead = pp->reader->lexer;
    Span declaration = word.span;
    if (token_spells(&word, "__exported"))
        word = lex(&ahead);
    if (word.kind != TOKEN_IDENTIFIER || !is_listed(word.text, "import __import __include module implementing"))
        return false;
    const char *name = read_module_name(pp, &ahead, &declaration);
    if (!name)
        return false;
    pp->reader->lexer = ahead;
    pp->reader->file->once = true;
    if (is_listed(word.text, "module implementing")) {
        pp_record(pp, DIRECTIVE_INCLUDE, declaration);
        return true;
    }
    const char *path = find_module(pp, name);
    include_file(pp, DIRECTIVE_INCLUDE, name, path, declaration);
    if (path && !pp->stopped)
        load(pp, path, &declaration)->once = true;
    return true;
}

void pp_force_include(Preprocessor *pp, const char *name, Span place)
{
    const char *path = find_file(pp->context, name);
    include_file(pp, DIRECTIVE_FORCED_INCLUDE, name, path ? path : find_header(pp, (HeaderName){name, false}), place);
}

bool pp_has_include(Preprocessor *pp, const Span *span, Tokens tokens)
{
    HeaderName header = header_of_tokens(pp, span, tokens);
    return header.name && find_header(pp, header);
}

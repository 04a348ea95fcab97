/* Copies sources and applies their patches: the spacing, the line ends, the shields against macros, and #line. */
#include <stdlib.h>
#include <string.h>

#include "rewrite/state.h"

typedef VEC(const Macro *) Macros;

typedef struct Patcher {
    Splicer *splicer;
    Text text;
    size_t start; /* after any byte-order mark */
    const char *line_end;
    bool wants_blank; /* before whatever comes next */
    bool lost_line;   /* the compiler's count of lines is no longer the user's */
    Map file_numbers;
} Patcher;

void add_patch(Splicer *splicer, Patch patch)
{
    Patches *patches = map_get(&splicer->patches, patch.span.source);
    if (!patches) {
        patches = NEW(splicer->arena, Patches);
        map_put(&splicer->patches, patch.span.source, patches);
    }
    patch.order = patches->count;
    PUSH(splicer->arena, *patches, patch);
}

static int by_place(const void *a, const void *b)
{
    const Patch *left = a, *right = b;
    if (left->span.start != right->span.start)
        return left->span.start < right->span.start ? -1 : 1;
    int longer = (left->span.end > left->span.start) - (right->span.end > right->span.start);
    return longer ? longer : (left->order > right->order) - (left->order < right->order);
}

void add_joined(Text *text, const char *bytes, size_t length)
{
    if (length && text->length && would_join(text->bytes[text->length - 1], *bytes))
        text_add(text, " ");
    text_append(text, bytes, length);
}

/* Those that start inside `span`, in order. One inside another is dropped, and a removal joins the code before it. */
static Patches patches_in(const Splicer *splicer, Span span)
{
    const Patches *all = map_get(&splicer->patches, span.source);
    Patches patches = {0};
    for (size_t i = 0; all && i < all->count; i++)
        if (all->items[i].span.start >= span.start && all->items[i].span.start <= span.end)
            PUSH(splicer->arena, patches, all->items[i]);
    if (!patches.count)
        return patches;
    qsort(patches.items, patches.count, sizeof(Patch), by_place);
    size_t kept = 1;
    for (size_t i = 1; i < patches.count; i++) {
        Patch patch = patches.items[i], *last = &patches.items[kept - 1];
        if (patch.span.start == last->span.end && patch.kind == PATCH_CODE && last->kind == PATCH_CODE && !*patch.text)
            last->span.end = patch.span.end;
        else if (patch.span.start >= last->span.end)
            patches.items[kept++] = patch;
    }
    patches.count = kept;
    return patches;
}

const char *definition_text(const Splicer *splicer, const Macro *macro)
{
    Span span = macro->definition;
    Patches patches = patches_in(splicer, span);
    Text text = {.arena = splicer->arena};
    FOR_EACH (i, patches) {
        const Patch *patch = &patches.items[i];
        if (patch->kind != PATCH_IN_MACRO)
            continue;
        add_joined(&text, span.source->text + span.start, patch->span.start - span.start);
        add_joined(&text, patch->text, strlen(patch->text));
        span.start = patch->span.end;
    }
    add_joined(&text, span.source->text + span.start, span.end - span.start);
    if (text.bytes[text.length - 1] == '\\')
        text_add(&text, "/**/");
    return text_string(&text);
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* The start of the output counts as a line end. */
static char byte_before(const Patcher *writer, size_t at)
{
    if (at > writer->start && writer->text.bytes[at - 1] != '\r')
        return writer->text.bytes[at - 1];
    return '\n';
}

static size_t before_blanks(const Patcher *writer, size_t at)
{
    while (is_blank(byte_before(writer, at)))
        at--;
    return at;
}

static void trim(Patcher *writer)
{
    writer->text.length = before_blanks(writer, writer->text.length);
    if (writer->text.bytes)
        writer->text.bytes[writer->text.length] = '\0';
}

static bool at_line_start(const Patcher *writer)
{
    return byte_before(writer, writer->text.length) == '\n';
}

/* At the start of a line: the last byte of the one above that is no space, or '\n'. */
static char end_of_line_above(const Patcher *writer)
{
    size_t at = writer->text.length;
    at -= at > writer->start && writer->text.bytes[at - 1] == '\n';
    at -= at > writer->start && writer->text.bytes[at - 1] == '\r';
    return byte_before(writer, before_blanks(writer, at));
}

static void start_line(Patcher *writer)
{
    trim(writer);
    if (!at_line_start(writer))
        text_add(&writer->text, writer->line_end);
    if (end_of_line_above(writer) == '\\')
        text_add(&writer->text, writer->line_end);
}

static void leave_blank_line(Patcher *writer)
{
    start_line(writer);
    if (end_of_line_above(writer) != '\n' && end_of_line_above(writer) != '{')
        text_add(&writer->text, writer->line_end);
    writer->wants_blank = false;
}

static void write_new(Patcher *writer, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        add_joined(&writer->text, text, length);
        text += length;
        if (*text) {
            text += text[0] == '\r' && text[1] == '\n' ? 2 : 1;
            text_add(&writer->text, writer->line_end);
        }
    }
}

static void write_directive(Patcher *writer, const char *text)
{
    start_line(writer);
    write_new(writer, text);
    start_line(writer);
    writer->lost_line = true;
}

/* GLSL ES has no names for files, only numbers. Before 3.30, the line after `#line n` is n + 1. */
static void write_line_directive(Patcher *writer, Location location)
{
    Splicer *splicer = writer->splicer;
    Dialect dialect = splicer->file->dialect;
    bool counts_itself = dialect.language == LANGUAGE_GLSL && !dialect.es && dialect.version && dialect.version < 330 &&
                         !splicer->options.is_read_again;
    const char *file = format_string(splicer->arena, "\"%s\"", path_as_text(splicer->arena, location.path));
    if (dialect.es && !splicer->options.is_read_again) {
        Name path = intern(splicer->context, location.path);
        if (!map_number(&writer->file_numbers, path))
            map_put_number(&writer->file_numbers, path, writer->file_numbers.count + 1);
        file = format_string(splicer->arena, "%zu", map_number(&writer->file_numbers, path) - 1);
    }
    const char *line = format_string(splicer->arena, "#line %u", location.line - counts_itself);
    write_directive(writer, splicer->names_no_files ? line : format_string(splicer->arena, "%s %s", line, file));
}

/* Before anything of the user's, or in its place, that starts at `at`. */
static void resume(Patcher *writer, const Source *source, uint32_t at)
{
    if (writer->wants_blank)
        leave_blank_line(writer);
    if (writer->lost_line && writer->splicer->options.line_directives)
        write_line_directive(writer, span_location(&(Span){source, NULL, at, at}));
    writer->wants_blank = writer->lost_line = false;
}

/* The macros that would change the patch's text, once each. */
static Macros find_shields(const Splicer *splicer, const Patch *patch)
{
    Macros macros = {0};
    Map seen = {.arena = splicer->arena};
    Lexer lexer = lexer_at(splicer->context, source_create(splicer->arena, "", patch->text, strlen(patch->text)), 0);
    for (Token token = lex(&lexer), next; token.kind != TOKEN_END; token = next) {
        next = lex(&lexer);
        const Macro *macro = macro_at(splicer->file, token.text, patch->directives);
        const Map *kept = splicer->options.kept_macros;
        if (!macro || map_number(&seen, macro) || (kept && map_number(kept, token.text)) ||
            (macro->takes_arguments && next.kind != TOKEN_END && !token_spells(&next, "(")))
            continue;
        map_put_number(&seen, macro, 1);
        PUSH(splicer->arena, macros, macro);
    }
    return macros;
}

static void write_under_line(Patcher *writer, const char *text, Location location)
{
    do {
        size_t length = writer->splicer->options.is_read_again ? strcspn(text, "\n") : strlen(text);
        length += text[length] == '\n';
        write_line_directive(writer, location);
        write_new(writer, format_string(writer->splicer->arena, "%.*s", (int)length, text));
        text += length;
    } while (*text);
}

static void write_shielded(Patcher *writer, const Patch *patch)
{
    Splicer *splicer = writer->splicer;
    Macros macros = splicer->file->directives.count ? find_shields(splicer, patch) : (Macros){0};
    FOR_EACH (i, macros)
        write_directive(writer, format_string(splicer->arena, "#undef %s", macros.items[i]->symbol->name));
    if (patch->origin && patch->origin->source && splicer->options.line_directives)
        write_under_line(writer, patch->text, span_location(patch->origin));
    else
        write_new(writer, patch->text);
    FOR_EACH (i, macros)
        write_directive(writer, definition_text(splicer, macros.items[i]));
}

/* Where to go on after a removal: past the space, or the line, that it has left over. */
static uint32_t close_gap(Patcher *writer, const Patch *patch, uint32_t limit)
{
    const Source *source = patch->span.source;
    uint32_t next = skip_blanks(source, patch->span.end, limit);
    uint32_t line_end = next < limit ? line_end_length(source, next) : 0;
    char before = byte_before(writer, writer->text.length);
    bool opens_line = byte_before(writer, before_blanks(writer, writer->text.length)) == '\n';
    if (line_end || next == source->length || (!opens_line && next < limit && strchr("),;]", source->text[next]))) {
        trim(writer);
        bool drops_line = opens_line && patch->kind == PATCH_CODE;
        writer->lost_line |= drops_line;
        return drops_line ? next + line_end : next;
    }
    return is_blank(before) || strchr("\n([", before) ? next : patch->span.end;
}

static void write_source(Patcher *writer, const Source *source);

/* Gives the place in the source to go on from, which is at most `limit`. */
static uint32_t write_patch(Patcher *writer, const Patch *patch, uint32_t limit)
{
    const Span *span = &patch->span;
    switch (patch->kind) {
    case PATCH_CODE:
        if (*patch->text) {
            resume(writer, span->source, span->start);
            write_shielded(writer, patch);
        }
        writer->lost_line |= strchr(patch->text, '\n') ||
                             physical_line(span->source, span->start) != physical_line(span->source, span->end);
        return *patch->text ? span->end : close_gap(writer, patch, limit);
    case PATCH_IN_MACRO:
        write_new(writer, patch->text);
        return *patch->text ? span->end : close_gap(writer, patch, limit);
    case PATCH_LINES: {
        bool mid_line = !at_line_start(writer);
        leave_blank_line(writer);
        write_shielded(writer, patch);
        start_line(writer);
        writer->wants_blank = writer->lost_line = true;
        return mid_line ? skip_blanks(span->source, span->end, limit) : span->end;
    }
    case PATCH_DIRECTIVES: write_directive(writer, patch->text); break;
    case PATCH_INCLUDE:
        write_directive(writer, "");
        if (patch->included)
            write_source(writer, patch->included);
        write_directive(writer, "");
        break;
    }
    return span->end;
}

static void copy(Patcher *writer, const Source *source, uint32_t start, uint32_t end)
{
    if (start == end)
        return;
    if (line_end_length(source, skip_blanks(source, start, end)))
        writer->wants_blank = false;
    resume(writer, source, start);
    add_joined(&writer->text, source->text + start, end - start);
}

/* That of its first line; NULL where it has only one. */
static void write_source(Patcher *writer, const Source *source)
{
    const char *outer_line_end = writer->line_end;
    writer->line_end = line_end_of(source, outer_line_end);
    uint32_t at = source->line_starts.items[0], end = (uint32_t)source->length;
    Patches patches = patches_in(writer->splicer, (Span){source, NULL, 0, end});
    FOR_EACH (i, patches) {
        copy(writer, source, at, patches.items[i].span.start);
        at = write_patch(writer, &patches.items[i], i + 1 < patches.count ? patches.items[i + 1].span.start : end);
    }
    copy(writer, source, at, end);
    writer->line_end = outer_line_end;
}

Text write_patched(Splicer *splicer, const Source *source)
{
    const Source *main = splicer->file->source;
    Patcher writer = {.splicer = splicer, .text = {.arena = splicer->arena}, .file_numbers = {.arena = splicer->arena}};
    writer.line_end = line_end_of(main, "\n");
    writer.start = source->line_starts.items[0];
    writer.text.capacity = 2 * source->length + 1;
    writer.text.bytes = NEW_ARRAY(splicer->arena, char, writer.text.capacity);
    text_append(&writer.text, source->text, writer.start);
    map_put_number(&writer.file_numbers, intern(splicer->context, main->path), 1);
    write_source(&writer, source);
    return writer.text;
}

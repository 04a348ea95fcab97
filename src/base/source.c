#include "base/source.h"

#include <string.h>

#include "base/search.h"

Source *source_create(Arena *arena, const char *path, const char *text, size_t length)
{
    Source *source = NEW(arena, Source);
    *source = (Source){.path = path, .text = text, .length = length};
    PUSH(arena, source->line_starts, length >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0);
    for (uint32_t at = 0; at < length; at++)
        if (text[at] <= '\r' && line_end_length(source, at) == 1)
            PUSH(arena, source->line_starts, at + 1);
    return source;
}

uint32_t line_end_length(const Source *source, uint32_t at)
{
    if (at >= source->length || (source->text[at] != '\n' && source->text[at] != '\r'))
        return 0;
    return source->text[at] == '\r' && at + 1 < source->length && source->text[at + 1] == '\n' ? 2 : 1;
}

const char *line_end_of(const Source *source, const char *otherwise)
{
    if (source->line_starts.count < 2)
        return otherwise;
    uint32_t second = source->line_starts.items[1];
    if (second > 1 && line_end_length(source, second - 2) == 2)
        return "\r\n";
    return source->text[second - 1] == '\r' ? "\r" : "\n";
}

uint32_t physical_line(const Source *source, uint32_t at)
{
    size_t line = COUNT_UP_TO(source->line_starts, at);
    return line ? (uint32_t)line : 1; /* a byte-order mark is on the first */
}

void source_mark_line(Arena *arena, Source *source, uint32_t at, uint32_t line, const char *path)
{
    PUSH(arena, source->marks, (LineMark){physical_line(source, at) + 1, line, path});
}

const Span *span_outermost(const Span *span)
{
    while (span->expansion)
        span = &span->expansion->call;
    return span;
}

/* The last mark at or before `line`, or one that changes nothing. */
static LineMark mark_for(const Source *source, uint32_t line)
{
    size_t count = COUNT_UP_TO_BY(source->marks, first, line);
    return count ? source->marks.items[count - 1] : (LineMark){1, 1, source->path};
}

Location span_location(const Span *span)
{
    if (!span || !span->source)
        return (Location){"", 0, 0};
    span = span_outermost(span);
    uint32_t line = physical_line(span->source, span->start);
    uint32_t line_start = span->source->line_starts.items[line - 1];
    LineMark mark = mark_for(span->source, line);
    return (Location){mark.path, mark.line + line - mark.first,
                      span->start > line_start ? span->start - line_start + 1 : 1};
}

const char *path_as_text(Arena *arena, const char *path)
{
    char *text = NEW_ARRAY(arena, char, strlen(path) + 1);
    for (size_t i = 0; path[i]; i++) {
        text[i] = path[i];
        if ((unsigned char)path[i] < ' ' || path[i] == '"' || path[i] == '*')
            text[i] = '?';
        else if (path[i] == '\\')
            text[i] = '/';
    }
    return text;
}

const char *span_label(Arena *arena, const Span *span)
{
    Location location = span_location(span);
    const char *slash = strrchr(location.path, '/');
    return format_string(arena, "%s:%u", path_as_text(arena, slash ? slash + 1 : location.path), location.line);
}

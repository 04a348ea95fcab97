#include "base/diagnostic.h"

#include <string.h>

#include "base/table.h"

enum {
    MAX_SHOWN = 50,      /* errors, and as many warnings */
    MAX_CHAIN_NOTES = 8, /* of macros, or of includes */
    EXCERPT_MARGIN = 100 /* bytes of a long line, on each side of the caret */
};

static void report(Context *context, Severity severity, const Span *span, const char *format, va_list arguments)
    PRINTF_LIKE(4, 0);

static void report(Context *context, Severity severity, const Span *span, const char *format, va_list arguments)
{
    Text message = {.arena = context->arena};
    text_vformat(&message, format, arguments);
    Diagnostic *diagnostic = NEW(context->arena, Diagnostic);
    *diagnostic = (Diagnostic){severity, span ? *span : (Span){0}, text_string(&message), false};
    PUSH(context->arena, context->diagnostics, diagnostic);
}

void report_error(Context *context, const Span *span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(context, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
}

void report_limit(Context *context, const Span *span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(context, SEVERITY_ERROR, span, format, arguments);
    va_end(arguments);
    LAST(context->diagnostics)->is_limit = true;
}

void report_warning(Context *context, const Span *span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(context, SEVERITY_WARNING, span, format, arguments);
    va_end(arguments);
}

void report_note(Context *context, const Span *span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(context, SEVERITY_NOTE, span, format, arguments);
    va_end(arguments);
}

bool has_errors(const Context *context)
{
    FOR_EACH (i, context->diagnostics)
        if (context->diagnostics.items[i]->severity == SEVERITY_ERROR)
            return true;
    return false;
}

typedef struct Renderer {
    Text text;
    bool colour;
} Renderer;

static void set_style(Renderer *renderer, const char *style)
{
    if (renderer->colour)
        text_format(&renderer->text, "\033[%sm", style);
}

/* Control characters in a user's text must not reach the terminal. */
static void add_printable(Renderer *renderer, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text_append(&renderer->text, (unsigned char)bytes[i] < ' ' && bytes[i] != '\t' ? "?" : bytes + i, 1);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static void add_excerpt(Renderer *renderer, const Span *span)
{
    const Source *source = span->source;
    uint32_t start = source->line_starts.items[physical_line(source, span->start) - 1];
    uint32_t caret = span->start > start ? span->start : start, end = caret;
    if (caret - start > 2 * EXCERPT_MARGIN)
        start = caret - EXCERPT_MARGIN;
    while (start < caret && continues_character(source->text[start]))
        start++;
    while (end < source->length && !line_end_length(source, end) &&
           (end - caret < 2 * EXCERPT_MARGIN || continues_character(source->text[end])))
        end++;
    add_printable(renderer, source->text + start, end - start);
    text_add(&renderer->text, "\n");
    for (uint32_t at = start; at < caret; at++)
        if (!continues_character(source->text[at]))
            text_add(&renderer->text, source->text[at] == '\t' ? "\t" : " ");
    set_style(renderer, "1;32");
    text_add(&renderer->text, "^");
    for (uint32_t at = caret + 1; at < span->end && at < end; at++)
        if (!continues_character(source->text[at]))
            text_add(&renderer->text, "~");
    set_style(renderer, "0");
    text_add(&renderer->text, "\n");
}

static void add_heading(Renderer *renderer, Severity severity, const Span *span, const char *message)
{
    static const char *const words[] = {"note", "warning", "error"}, *const styles[] = {"1;36", "1;35", "1;31"};
    set_style(renderer, "1");
    if (span->source) {
        Location location = span_location(span);
        add_printable(renderer, location.path, strlen(location.path));
        text_format(&renderer->text, ":%u:%u: ", location.line, location.column);
    } else {
        text_add(&renderer->text, "dshade: ");
    }
    set_style(renderer, styles[severity]);
    text_format(&renderer->text, "%s: ", words[severity]);
    set_style(renderer, "0");
    add_printable(renderer, message, strlen(message));
    text_add(&renderer->text, "\n");
}

Text render_messages(Arena *arena, Messages messages, bool colour)
{
    Renderer renderer = {{.arena = arena}, colour};
    FOR_EACH (i, messages) {
        const Message *message = &messages.items[i];
        add_heading(&renderer, message->severity, &message->span, message->text);
        if (message->shows_line)
            add_excerpt(&renderer, span_outermost(&message->span));
    }
    return renderer.text;
}

/* From the outermost macro inwards. Of a long chain, the innermost. */
static void add_macro_notes(Arena *arena, Messages *messages, const Span *span, int room)
{
    if (!span->expansion || !span->expansion->macro || !room)
        return;
    add_macro_notes(arena, messages, &span->expansion->call, room - 1);
    Span spelling = {span->source, NULL, span->start, span->end};
    PUSH(arena, *messages,
         (Message){SEVERITY_NOTE, spelling, format_string(arena, "expanded from macro '%s'", span->expansion->macro),
                   true});
}

static void add_include_notes(Arena *arena, Messages *messages, const Source *source)
{
    for (int i = 0; i < MAX_CHAIN_NOTES && source->included_at.source; i++, source = source->included_at.source)
        PUSH(arena, *messages, (Message){SEVERITY_NOTE, source->included_at, "in the file included here", false});
}

typedef struct Seen {
    UT_hash_handle hh;
} Seen;

static bool is_repeat(Arena *arena, Seen **all, const Diagnostic *diagnostic)
{
    Location at = span_location(&diagnostic->span);
    const char *key = format_string(arena, "%s:%u:%u:%s", at.path, at.line, at.column, diagnostic->message);
    Seen *seen;
    HASH_FIND_STR(*all, key, seen);
    if (seen)
        return true;
    seen = NEW(arena, Seen);
    HASH_ADD_KEYPTR(hh, *all, key, strlen(key), seen);
    return false;
}

Messages messages_to_show(const Context *context)
{
    Arena *arena = context->arena;
    Messages messages = {0};
    Seen *seen = NULL;
    size_t counts[SEVERITY_ERROR + 1] = {0}, left_out = 0;
    bool shown = true;
    FOR_EACH (i, context->diagnostics) {
        const Diagnostic *diagnostic = context->diagnostics.items[i];
        const Span *span = &diagnostic->span;
        bool is_note = diagnostic->severity == SEVERITY_NOTE;
        if (!is_note) {
            bool is_new = !is_repeat(arena, &seen, diagnostic);
            shown = is_new && ++counts[diagnostic->severity] <= MAX_SHOWN;
            left_out += is_new && !shown;
        }
        if (!shown)
            continue;
        PUSH(arena, messages, (Message){diagnostic->severity, *span, diagnostic->message, span->source != NULL});
        if (!is_note && span->source) {
            add_macro_notes(arena, &messages, span, MAX_CHAIN_NOTES);
            add_include_notes(arena, &messages, span_outermost(span)->source);
        }
    }
    if (left_out)
        PUSH(arena, messages, (Message){SEVERITY_NOTE, .text = format_string(arena, "%zu more not shown", left_out)});
    return messages;
}

Diagnostics withdraw_errors(Context *context, size_t kept)
{
    Diagnostics errors = {0};
    bool is_error = false;
    for (size_t i = kept; i < context->diagnostics.count; i++) {
        Diagnostic *diagnostic = context->diagnostics.items[i];
        if (diagnostic->severity != SEVERITY_NOTE)
            is_error = diagnostic->severity == SEVERITY_ERROR;
        if (is_error)
            PUSH(context->arena, errors, diagnostic);
    }
    context->diagnostics.count = kept;
    return errors;
}

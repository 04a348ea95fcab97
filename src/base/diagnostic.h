/* Errors, warnings and their notes. They collect in the context, and are shown at the end of the run. */
#ifndef DSHADE_BASE_DIAGNOSTIC_H
#define DSHADE_BASE_DIAGNOSTIC_H

#include "base/source.h"

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

struct Diagnostic {
    Severity severity;
    Span span; /* with no source where the message has no place */
    const char *message;
    bool is_limit;
};

/* `span` is copied, and may be NULL. A note belongs to the error or warning before it. */
void report_error(Context *context, const Span *span, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Context *context, const Span *span, const char *format, ...) PRINTF_LIKE(3, 4);
void report_note(Context *context, const Span *span, const char *format, ...) PRINTF_LIKE(3, 4);

/* An error for input that is too large or too deep, which is not to be handed to another compiler either. */
void report_limit(Context *context, const Span *span, const char *format, ...) PRINTF_LIKE(3, 4);

bool has_errors(const Context *context);

/* Takes back all that was reported after the first `kept`, and gives the errors among it, with their notes. */
Diagnostics withdraw_errors(Context *context, size_t kept);

/* One heading of what the user sees. */
typedef struct Message {
    Severity severity;
    Span span;
    const char *text;
    bool shows_line; /* of source, under it */
} Message;

typedef VEC(Message) Messages;

/* The diagnostics, with notes on the macros and includes that led to each. An error or warning that repeats an earlier
 * one is left out, with its notes. */
Messages messages_to_show(const Context *context);
Text render_messages(Arena *arena, Messages messages, bool colour);

#endif

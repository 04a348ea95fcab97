/* Reading tokens one at a time, and giving up. */
#include "front/reader.h"

bool attempt(Front *front, Action *action, void *data)
{
    const State saved = front->now;
    jmp_buf recovery;
    if (setjmp(recovery)) {
        front->now = saved;
        return false;
    }
    front->now.recovery = &recovery;
    action(front, data);
    front->now = saved;
    return true;
}

bool quietly(Front *front, Action *action, void *data)
{
    size_t reported = front->context->diagnostics.count;
    bool quiet = front->now.quiet;
    front->now.quiet = true;
    bool done = attempt(front, action, data);
    front->now.quiet = quiet;
    front->context->diagnostics.count = reported;
    return done;
}

void give_up(Front *front)
{
    longjmp(*front->now.recovery, 1);
}

void fail(Front *front, uint32_t token, const char *format, ...)
{
    Text message = {.arena = front->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    report_error(front->context, span_at(front, token), "%s", text_string(&message));
    give_up(front);
}

void unsupported(Front *front, uint32_t token, const char *what, const char *way_out)
{
    report_error(front->context, span_at(front, token), "%s is not supported", what);
    if (way_out)
        report_note(front->context, NULL, "%s", way_out);
    give_up(front);
}

void fail_expected(Front *front, const char *what)
{
    uint32_t at = front->now.at;
    if (peek(front) == W_END && at > front->end)
        fail(front, at, "expected %s, found the end of the option", what);
    if (peek(front) == W_END)
        fail(front, front->end - 1, "expected %s, found the end of the file", what);
    fail(front, at, "expected %s, found '%s'", what, text_at(front, at));
}

void descend(Front *front)
{
    if (++front->now.depth <= MAX_DEPTH)
        return;
    report_limit(front->context, span_at(front, front->now.at),
                 "this is nested more than %d levels deep, or is defined in terms of itself", MAX_DEPTH);
    give_up(front);
}

void ascend(Front *front)
{
    front->now.depth--;
}

Word word_at(const Front *front, uint32_t token)
{
    return token < front->count ? (Word)front->words[token] : W_END;
}

Name text_at(const Front *front, uint32_t token)
{
    if (token <= front->end)
        return front->tokens[token].text;
    return token < front->count ? front->flag_tokens.items[token - front->end - 1].text : "";
}

const Span *span_at(const Front *front, uint32_t token)
{
    return token <= front->end ? &front->tokens[token].span : NULL;
}

bool is_name(const Front *front, uint32_t token)
{
    return word_at(front, token) >= W_NAME;
}

Word peek(const Front *front)
{
    return front->now.half_closed ? W_GREATER : word_at(front, front->now.at);
}

bool take(Front *front, Word word)
{
    if (peek(front) != word)
        return false;
    front->now.half_closed = false;
    front->now.at++;
    return true;
}

void expect(Front *front, Word word, const char *what)
{
    if (!take(front, word))
        fail_expected(front, what);
}

Name expect_name(Front *front, const char *what)
{
    if (!is_name(front, front->now.at))
        fail_expected(front, what);
    return text_at(front, front->now.at++);
}

const char *spell(const Front *front, const Type *type)
{
    return type ? type_spelling(front->arena, type, front->dialect.language) : "?";
}

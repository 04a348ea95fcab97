/* The route through glslang. It gets the tokens that dshade read, so both see one program, under #line directives
 * that name the user's lines. */
#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "driver/spirv/routes.h"
#include "pp/lex.h"

enum { MOST_MESSAGES = 20 };

typedef struct Feed {
    const Job *job;
    Text text;
    Location at; /* of the line in hand; with no path where that is not known */
} Feed;

static void print_directive(Feed *feed, const Directive *directive)
{
    Span span = directive->span;
    if (directive->kind != DIRECTIVE_EXTENSION && directive->kind != DIRECTIVE_PRAGMA)
        return;
    Location at = span_location(&span);
    text_format(&feed->text, "\n#line %u \"%s\"\n", at.line, path_as_text(feed->text.arena, at.path));
    Context *context = feed->job->context;
    Tokens line = lex_string(context, intern_bytes(context, span.source->text + span.start, span.end - span.start));
    FOR_EACH (i, line)
        text_format(&feed->text, "%s ", stand_in_for(line.items[i].text));
    feed->at.path = NULL;
}

/* Whether it is the S of `[[vk::push_constant]] S name;`. glslang obeys that attribute only on a ConstantBuffer. */
static bool is_pushed_struct(const Job *job, const Token *token)
{
    return token - job->file->tokens.items > 3 && token_spells(token - 3, "push_constant") &&
           token_spells(token - 1, "]") && token[1].kind == TOKEN_IDENTIFIER && token_spells(token + 2, ";");
}

static void print_token(Feed *feed, const Token *token)
{
    Location at = span_location(&token->span);
    const char *text = stand_in_for(token->text), *entry = feed->job->options.entry;
    if (!feed->at.path || strcmp(at.path, feed->at.path) != 0 || at.line - feed->at.line > 1)
        text_format(&feed->text, "\n#line %u \"%s\"\n", at.line, path_as_text(feed->text.arena, at.path));
    else if (at.line != feed->at.line)
        text_add(&feed->text, "\n");
    else if (token->follows_space || token->starts_line || tokens_would_join(token - 1, token))
        text_add(&feed->text, " ");
    feed->at = at;
    /* glslang's GLSL starts at `main`, whatever the module calls it. */
    if (feed->job->file->dialect.language == LANGUAGE_GLSL && token[1].text[0] == '(')
        text = !strcmp(text, entry) ? "main" : !strcmp(text, "main") ? "main_of_another_stage" : text;
    text_format(&feed->text, is_pushed_struct(feed->job, token) ? "ConstantBuffer<%s>" : "%s", text);
}

static void print_version(Text *text, Dialect dialect)
{
    text_format(text, "#version %d%s\n", dialect.version ? dialect.version : DEFAULT_GLSL_VERSION,
                dialect.es ? " es" : "");
}

static const char *print_source(const Job *job)
{
    const Preprocessed *file = job->file;
    Feed feed = {job, .text = {.arena = job->context->arena}};
    if (file->dialect.language == LANGUAGE_GLSL) {
        print_version(&feed.text, file->dialect);
        text_add(&feed.text, "#extension GL_GOOGLE_cpp_style_line_directive : enable");
    }
    size_t next = 0;
    FOR_EACH (i, file->tokens) {
        for (; next < file->directives.count && file->directives.items[next].token <= i; next++)
            print_directive(&feed, &file->directives.items[next]);
        if (file->tokens.items[i].kind != TOKEN_END)
            print_token(&feed, &file->tokens.items[i]);
    }
    text_add(&feed.text, "\n");
    return text_string(&feed.text);
}

/* What follows "path:line: " in the message, if that is the place of `span`; else NULL. */
static const char *after_place(Arena *arena, const char *message, const Span *span)
{
    Location at = span_location(span);
    size_t length = strlen(at.path);
    char *rest = NULL;
    bool is_there = strlen(message) > length && message[length] == ':' &&
                    strtoul(message + length + 1, &rest, 10) == at.line && !strncmp(rest, ": ", 2) &&
                    !strncmp(message, path_as_text(arena, at.path), length);
    return is_there ? rest + 2 : NULL;
}

/* The token that a message quotes, or else the first token or the directive of its line. Moves `*message` past its
 * place. */
static const Span *find_subject(const Job *job, const char **message)
{
    const Span *subject = NULL;
    const char *whole = *message, *rest;
    FOR_EACH (i, job->file->directives)
        if (job->file->directives.items[i].kind == DIRECTIVE_EXTENSION &&
            (rest = after_place(job->context->arena, whole, &job->file->directives.items[i].span))) {
            subject = &job->file->directives.items[i].span;
            *message = rest;
        }
    for (const Token *token = job->file->tokens.items; token->kind != TOKEN_END; token++) {
        if (!(rest = after_place(job->context->arena, whole, &token->span)))
            continue;
        *message = rest;
        size_t length = strlen(token->text);
        if (*rest == '\'' && !strncmp(rest + 1, token->text, length) && rest[1 + length] == '\'')
            return span_outermost(&token->span);
        subject = subject ? subject : span_outermost(&token->span);
    }
    return subject;
}

static void report_log(const Job *job, const char *log)
{
    /* In HLSL, each rule of the grammar that was open reports the same fault again. */
    size_t most = job->file->dialect.language == LANGUAGE_HLSL ? 1 : MOST_MESSAGES;
    static const char prefix[] = "ERROR: ";
    size_t count = 0;
    for (const char *at = log; count < most && (at = strstr(at, prefix)); at += strcspn(at, "\n")) {
        at += strlen(prefix);
        const char *message = intern_bytes(job->context, at, strcspn(at, "\n"));
        if (count && (strstr(message, "compilation terminated") || strstr(message, "No code generated")))
            continue;
        const Span *span = find_subject(job, &message);
        size_t length = strlen(message);
        while (length && message[length - 1] == ' ')
            length--;
        report_error(job->context, span, "%.*s", (int)length, message);
        count++;
    }
    if (!count)
        report_error(job->context, NULL, "glslang failed: %.*s", (int)strcspn(log, "\n"), log);
}

/* The messages as they would stand if glslang had failed by crashing. */
static const char *last_words(const Job *job)
{
    Context *context = job->context;
    size_t reported = context->diagnostics.count;
    report_error(context, job->shader ? job->shader->entry_span : NULL, "glslang crashed on this shader");
    report_note(context, NULL, "write source, and compile that with dxc or a later glslang");
    if (job->file->dialect.language == LANGUAGE_HLSL)
        put_obstacles_first(job, reported);
    Text words = render_messages(context->arena, messages_to_show(context), job->options.guard.has_colour);
    withdraw_errors(context, reported);
    return text_string(&words);
}

static ToolStatus ask_glslang(const Job *job, const char *code, bool only_preprocesses, Text *said)
{
    const SpirvOptions *options = &job->options;
    GlslangRequest request = {code,
                              job->file->source->path,
                              options->entry,
                              options->stage,
                              options->target->vulkan_minor,
                              options->target->version,
                              job->file->dialect.language == LANGUAGE_HLSL,
                              options->has_lines,
                              options->has_16_bit_types,
                              only_preprocesses,
                              options->gathers_uniforms};
    if (request.is_hlsl && request.spirv_version > SPIRV_VERSION(1, 3))
        request.spirv_version = SPIRV_VERSION(1, 3); /* it declares HLSL's buffers in a way that later versions lack */
    if (options->guard.call)
        options->guard.call(options->guard.data, last_words(job));
    ToolAnswer answer = run_glslang(&request);
    if (options->guard.call)
        options->guard.call(options->guard.data, NULL);
    *said = take_answer(job->context, answer);
    return answer.status;
}

Strings defined_by_glslang(const Job *job, Strings names)
{
    Arena *arena = job->context->arena;
    Text question = {.arena = arena}, answer;
    Strings defined = {0};
    print_version(&question, job->file->dialect);
    FOR_EACH (i, names)
        text_format(&question, "#ifdef %s\nhas_%zu\n#endif\n", names.items[i], i);
    if (!has_glslang) {
        report_error(job->context, NULL,
                     "only glslang knows whether %s is defined, and this dshade was configured --without-glslang",
                     names.items[0]);
        report_note(job->context, NULL, "say so with -D or -U");
        return defined;
    }
    if (ask_glslang(job, text_string(&question), true, &answer) != TOOL_DONE) {
        const char *log = text_string(&answer);
        report_error(job->context, NULL, "glslang cannot tell whether it defines %s: %.*s", names.items[0],
                     (int)strcspn(log, "\n"), log);
        return defined;
    }
    for (const char *at = text_string(&answer); (at = strstr(at, "has_")); at++)
        PUSH(arena, defined, names.items[strtoul(at + strlen("has_"), NULL, 10)]);
    return defined;
}

/* glslang reads the functions that dshade does not, and recurses with no limit into brackets, operators and 'else'. */
static bool fits_glslang(const Job *job)
{
    enum { MAX_DEPTH = 4000, BRACKET = 4 };
    VEC(size_t) outer = {0};
    size_t depth = 0;
    for (const Token *token = job->file->tokens.items; token->kind != TOKEN_END; token++) {
        if (is_listed(token->text, "( [ {"))
            PUSH(job->context->arena, outer, depth += BRACKET);
        else if (is_listed(token->text, ") ] }") && outer.count)
            depth = outer.items[--outer.count] - BRACKET;
        else if (token->kind != TOKEN_IDENTIFIER && token->kind != TOKEN_NUMBER)
            depth++;
        if (is_listed(token->text, ", ; }") && !token_spells(token + 1, "else"))
            depth = outer.count ? LAST(outer) : 0;
        depth += token_spells(token, "else");
        if (depth > MAX_DEPTH) {
            report_limit(job->context, &token->span, "this is nested deeper than the limit for glslang");
            return false;
        }
    }
    return true;
}

Words compile_with_glslang(const Job *job)
{
    if (!fits_glslang(job))
        return NO_WORDS;
    Text answer;
    if (ask_glslang(job, print_source(job), false, &answer) != TOOL_DONE) {
        report_log(job, text_string(&answer));
        return NO_WORDS;
    }
    size_t count = answer.length / sizeof(uint32_t);
    return (Words){(uint32_t *)answer.bytes, count, count};
}

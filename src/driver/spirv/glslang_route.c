/* The route through glslang. It gets the tokens that dshade read, so both see one program, under #line directives
 * that name the user's lines. It runs in a child process, because it crashes on some wrong HLSL. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/diagnostic.h"
#include "driver/spirv/routes.h"
#include "pp/lex.h"

/* glslang 12's C interface cannot name an entry point, and without one an HLSL module is empty. These are the methods
 * of the TShader that a glslang_shader_t starts with a pointer to. */
void set_entry_point(void *shader, const char *name) __asm__("_ZN7glslang7TShader13setEntryPointEPKc");
void set_source_entry_point(void *shader, const char *name) __asm__("_ZN7glslang7TShader19setSourceEntryPointEPKc");

enum { DEFAULT_GLSL_VERSION = 450, MOST_MESSAGES = 20 };

typedef struct Printer {
    const Job *job;
    Text text;
    Location at; /* of the line in hand; with no path where that is not known */
} Printer;

static void print_directive(Printer *printer, const Directive *directive)
{
    Span span = directive->span;
    if (directive->kind != DIRECTIVE_EXTENSION && directive->kind != DIRECTIVE_PRAGMA)
        return;
    Location at = span_location(&span);
    text_format(&printer->text, "\n#line %u \"%s\"\n", at.line, path_as_text(printer->text.arena, at.path));
    Context *context = printer->job->context;
    Tokens line = lex_string(context, intern_bytes(context, span.source->text + span.start, span.end - span.start));
    FOR_EACH (i, line)
        text_format(&printer->text, "%s ", stand_in_for(line.items[i].text));
    printer->at.path = NULL;
}

/* Whether it is the S of `[[vk::push_constant]] S name;`. glslang obeys that attribute only on a ConstantBuffer. */
static bool is_pushed_struct(const Job *job, const Token *token)
{
    return token - job->file->tokens.items > 3 && token_spells(token - 3, "push_constant") &&
           token_spells(token - 1, "]") && token[1].kind == TOKEN_IDENTIFIER && token_spells(token + 2, ";");
}

static void print_token(Printer *printer, const Token *token)
{
    Location at = span_location(&token->span);
    const char *text = stand_in_for(token->text), *entry = printer->job->options.entry;
    if (!printer->at.path || strcmp(at.path, printer->at.path) != 0 || at.line - printer->at.line > 1)
        text_format(&printer->text, "\n#line %u \"%s\"\n", at.line, path_as_text(printer->text.arena, at.path));
    else if (at.line != printer->at.line)
        text_add(&printer->text, "\n");
    else if (token->follows_space || token->starts_line || tokens_would_join(token - 1, token))
        text_add(&printer->text, " ");
    printer->at = at;
    /* glslang's GLSL starts at `main`, whatever the module calls it. */
    if (printer->job->file->dialect.language == LANGUAGE_GLSL && token[1].text[0] == '(')
        text = !strcmp(text, entry) ? "main" : !strcmp(text, "main") ? "main_of_another_stage" : text;
    text_format(&printer->text, is_pushed_struct(printer->job, token) ? "ConstantBuffer<%s>" : "%s", text);
}

static void print_version(Text *text, Dialect dialect)
{
    text_format(text, "#version %d%s\n", dialect.version ? dialect.version : DEFAULT_GLSL_VERSION,
                dialect.es ? " es" : "");
}

static const char *print_source(const Job *job)
{
    const Preprocessed *file = job->file;
    Printer printer = {job, .text = {.arena = job->context->arena}};
    if (file->dialect.language == LANGUAGE_GLSL) {
        print_version(&printer.text, file->dialect);
        text_add(&printer.text, "#extension GL_GOOGLE_cpp_style_line_directive : enable");
    }
    size_t next = 0;
    FOR_EACH (i, file->tokens) {
        for (; next < file->directives.count && file->directives.items[next].token <= i; next++)
            print_directive(&printer, &file->directives.items[next]);
        if (file->tokens.items[i].kind != TOKEN_END)
            print_token(&printer, &file->tokens.items[i]);
    }
    text_add(&printer.text, "\n");
    return text_string(&printer.text);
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

static glslang_input_t input_for(const Job *job, const char *code)
{
    static const glslang_stage_t stages[] = {
#define X(name, ...) [STAGE_##name] = GLSLANG_STAGE_##name,
        STAGES(X)
#undef X
    };
    bool hlsl = job->file->dialect.language == LANGUAGE_HLSL;
    unsigned messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
    uint32_t version = job->options.target->version;
    if (hlsl && version > SPIRV_VERSION(1, 3)) /* it declares HLSL's buffers in a way that later versions lack */
        version = SPIRV_VERSION(1, 3);
    if (hlsl)
        messages |= GLSLANG_MSG_READ_HLSL_BIT | GLSLANG_MSG_HLSL_OFFSETS_BIT | GLSLANG_MSG_HLSL_LEGALIZATION_BIT |
                    (job->options.has_16_bit_types ? GLSLANG_MSG_HLSL_ENABLE_16BIT_TYPES_BIT : 0);
    return (glslang_input_t){.language = hlsl ? GLSLANG_SOURCE_HLSL : GLSLANG_SOURCE_GLSL,
                             .stage = stages[job->options.stage],
                             .client = GLSLANG_CLIENT_VULKAN,
                             .client_version = GLSLANG_TARGET_VULKAN_1_0 | job->options.target->vulkan_minor << 12,
                             .target_language = GLSLANG_TARGET_SPV,
                             .target_language_version = version,
                             .code = code,
                             .default_version = DEFAULT_GLSL_VERSION,
                             .default_profile = GLSLANG_NO_PROFILE,
                             .messages = messages | (job->options.has_lines ? GLSLANG_MSG_DEBUG_INFO_BIT : 0),
                             .resource = glslang_default_resource()};
}

/* What the child process answers: one of these, and then the module, the preprocessed text or glslang's log. */
typedef enum Answer { ANSWERS_MODULE = 'M', ANSWERS_TEXT = 'T', ANSWERS_LOG = 'L' } Answer;

static void link_and_answer(const Job *job, glslang_shader_t *shader, const glslang_input_t *input, FILE *answer)
{
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, (int)input->messages) || !glslang_program_map_io(program)) {
        fprintf(answer, "%c%s", ANSWERS_LOG, glslang_program_get_info_log(program));
        return;
    }
    /* HLSL is legal for Vulkan only after the optimizer has run. */
    glslang_spv_options_t options = {.generate_debug_info = job->options.has_lines,
                                     .disable_optimizer = input->language == GLSLANG_SOURCE_GLSL};
    glslang_program_set_source_file(program, input->stage, job->file->source->path);
    glslang_program_SPIRV_generate_with_options(program, input->stage, &options);
    fputc(ANSWERS_MODULE, answer);
    fwrite(glslang_program_SPIRV_get_ptr(program), sizeof(uint32_t), glslang_program_SPIRV_get_size(program), answer);
}

static _Noreturn void be_child(const Job *job, const char *code, Answer wanted, FILE *answer)
{
    glslang_input_t input = input_for(job, code);
    glslang_initialize_process();
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_shader_set_options(shader, GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS);
    bool is_preprocessed = glslang_shader_preprocess(shader, &input);
    set_entry_point(*(void **)shader, job->options.entry); /* preprocessing resets it */
    if (input.language == GLSLANG_SOURCE_GLSL)
        set_source_entry_point(*(void **)shader, "main");
    if (is_preprocessed && wanted == ANSWERS_TEXT)
        fprintf(answer, "%c%s", ANSWERS_TEXT, glslang_shader_get_preprocessed_code(shader));
    else if (is_preprocessed && glslang_shader_parse(shader, &input))
        link_and_answer(job, shader, &input, answer);
    else
        fprintf(answer, "%c%s", ANSWERS_LOG, glslang_shader_get_info_log(shader));
    _exit(fclose(answer) ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* Whether the child ran to its end. */
static bool ask_child(const Job *job, const char *code, Answer wanted, Text *answer)
{
    int ends[2], status = 0;
    if (pipe(ends))
        return false;
    pid_t child = fork();
    close(ends[child != 0]);
    FILE *stream = fdopen(ends[!child], child ? "r" : "w");
    if (!child)
        be_child(job, code, wanted, stream);
    bool is_read = stream && read_stream(stream, answer);
    if (stream)
        fclose(stream);
    return child > 0 && waitpid(child, &status, 0) == child && !status && is_read && answer->length;
}

Strings defined_by_glslang(const Job *job, Strings names)
{
    Arena *arena = job->context->arena;
    Text question = {.arena = arena}, answer = {.arena = arena};
    Strings defined = {0};
    print_version(&question, job->file->dialect);
    FOR_EACH (i, names)
        text_format(&question, "#ifdef %s\nhas_%zu\n#endif\n", names.items[i], i);
    if (!ask_child(job, text_string(&question), ANSWERS_TEXT, &answer) || answer.bytes[0] != ANSWERS_TEXT) {
        const char *log = answer.length ? text_string(&answer) + 1 : "it crashed";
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
    Text answer = {.arena = job->context->arena};
    if (!ask_child(job, print_source(job), ANSWERS_MODULE, &answer)) {
        report_error(job->context, job->shader->entry_span, "glslang crashed on this shader, or could not be started");
        report_note(job->context, NULL, "write source, and compile that with dxc or a later glslang");
        return NO_WORDS;
    }
    if (answer.bytes[0] == ANSWERS_LOG) {
        report_log(job, text_string(&answer) + 1);
        return NO_WORDS;
    }
    size_t count = answer.length / sizeof(uint32_t);
    Words words = {NEW_ARRAY(job->context->arena, uint32_t, count + 1), count, count};
    memcpy(words.items, answer.bytes + 1, count * sizeof(uint32_t));
    return words;
}

#include "driver/programs.h"

#include <string.h>

#include "base/diagnostic.h"
#include "pp/lex.h"

static const char cg_types[] = "typedef half fixed; typedef half2 fixed2; typedef half3 fixed3; typedef half4 fixed4; "
                               "typedef half2x2 fixed2x2; typedef half3x3 fixed3x3; typedef half4x4 fixed4x4;";
static const char unity_variables[] =
    "float4 _Time, _SinTime, _CosTime, unity_DeltaTime, _ScreenParams, _ProjectionParams, "
    "_ZBufferParams, _WorldSpaceLightPos0; float3 _WorldSpaceCameraPos;";
static const char godot_prelude[] = "const float PI = 3.14159265358979; const float TAU = 6.28318530717959; "
                                    "const float E = 2.71828182845905; uniform float TIME;";

typedef struct ProgramFinder {
    Context *context;
    Lexer lexer;
    Container found;
} ProgramFinder;

/* It starts on the next line, where nothing follows on this one. */
static CodeBlock *open_block(ProgramFinder *finder)
{
    const Source *source = finder->found.source;
    Lexer ahead = finder->lexer;
    uint32_t start = lex_skip_space(&ahead) ? finder->lexer.at : ahead.at + line_end_length(source, ahead.at);
    CodeBlock *block = NEW(finder->context->arena, CodeBlock);
    block->span = (Span){source, NULL, start, (uint32_t)source->length};
    PUSH(finder->context->arena, finder->found.blocks, block);
    return block;
}

/* The closer keeps its indentation. */
static void close_block(CodeBlock *block, const Token *closer)
{
    const Source *source = block->span.source;
    uint32_t line = source->line_starts.items[physical_line(source, closer->span.start) - 1];
    bool stands_alone = line + strspn(source->text + line, " \t") == closer->span.start;
    block->span.end = stands_alone && line >= block->span.start ? line : closer->span.start;
}

static void add_program(ProgramFinder *finder, CodeBlocks blocks, const char *prelude, Stage stage)
{
    PUSH(finder->context->arena, finder->found.programs, (Program){blocks, prelude, stage, {0}, 0});
}

static CodeBlocks only(ProgramFinder *finder, CodeBlock *block)
{
    CodeBlocks blocks = {0};
    PUSH(finder->context->arena, blocks, block);
    return blocks;
}

/* An HLSLINCLUDE or a CGINCLUDE, which is part of each later program of its kind within the same braces. */
typedef struct SharedBlock {
    CodeBlock *block;
    bool is_cg;
    size_t depth;
} SharedBlock;

static CodeBlock *read_shaderlab_block(ProgramFinder *finder, const Token *opener)
{
    CodeBlock *block = open_block(finder);
    Token token = lex(&finder->lexer);
    while (token.kind != TOKEN_END && !is_listed(token.text, "ENDCG ENDHLSL"))
        token = lex(&finder->lexer);
    if (token.kind == TOKEN_END)
        report_error(finder->context, &opener->span, "this block has no ENDHLSL or ENDCG");
    else
        close_block(block, &token);
    return block;
}

/* Most of Unity's headers declare its variables too, and twice would be an error. */
static const char *cg_prelude(const ProgramFinder *finder)
{
    return strstr(finder->found.source->text, "#include")
               ? cg_types
               : format_string(finder->context->arena, "%s %s", cg_types, unity_variables);
}

static void find_passes(ProgramFinder *finder)
{
    Arena *arena = finder->context->arena;
    VEC(SharedBlock) shared = {0};
    size_t depth = 0;
    Span glsl = {0};
    for (Token token; (token = lex(&finder->lexer)).kind != TOKEN_END;) {
        glsl = token_spells(&token, "GLSLPROGRAM") ? token.span : glsl;
        depth += token_spells(&token, "{");
        depth -= depth && token_spells(&token, "}");
        while (shared.count && LAST(shared).depth > depth)
            shared.count--;
        bool is_cg = is_listed(token.text, "CGPROGRAM CGINCLUDE");
        if (!is_cg && !is_listed(token.text, "HLSLPROGRAM HLSLINCLUDE"))
            continue;
        CodeBlock *block = read_shaderlab_block(finder, &token);
        if (strstr(token.text, "INCLUDE")) {
            PUSH(arena, shared, (SharedBlock){block, is_cg, depth});
            continue;
        }
        CodeBlocks blocks = {0};
        FOR_EACH (i, shared)
            if (shared.items[i].is_cg == is_cg)
                PUSH(arena, blocks, shared.items[i].block);
        PUSH(arena, blocks, block);
        add_program(finder, blocks, is_cg ? cg_prelude(finder) : NULL, STAGE_UNSAID);
    }
    if (glsl.source && !finder->found.programs.count) {
        report_error(finder->context, &glsl, "a GLSLPROGRAM block is not supported");
        report_note(finder->context, NULL, "move its functions to a .glsl file, and #include the output of that");
    }
}

/* The NAME of a line `#[NAME]` that starts with `token`, or NULL. */
static Name section_name(Lexer lexer, const Token *token)
{
    if (!token->starts_line || !token_spells(token, "#"))
        return NULL;
    Token open = lex_in_line(&lexer), name = lex_in_line(&lexer);
    return token_spells(&open, "[") ? name.text : NULL;
}

static void find_sections(ProgramFinder *finder)
{
    CodeBlock *block = NULL;
    for (Token token; (token = lex(&finder->lexer)).kind != TOKEN_END;) {
        Name name = section_name(finder->lexer, &token);
        if (!name && !finder->found.blocks.count)
            return;
        if (!name)
            continue;
        if (block)
            close_block(block, &token);
        lex_skip_line(&finder->lexer);
        block = open_block(finder);
        Stage stage = !strcmp(name, "compute")    ? STAGE_COMPUTE
                      : !strcmp(name, "fragment") ? STAGE_FRAGMENT
                      : !strcmp(name, "vertex")   ? STAGE_VERTEX
                                                  : STAGE_UNSAID;
        if (strcmp(name, "versions") != 0)
            add_program(finder, only(finder, block), NULL, stage);
    }
}

/* Godot wants `shader_type` first, so new code must come after that statement. */
static void find_material(ProgramFinder *finder)
{
    Lexer ahead = finder->lexer;
    Token first = lex(&ahead), last = first;
    while (token_spells(&first, "shader_type") && last.kind != TOKEN_END && !token_spells(&last, ";"))
        last = lex(&ahead);
    if (token_spells(&last, ";"))
        finder->lexer = ahead;
    CodeBlock *block = open_block(finder);
    if (!token_spells(&last, ";"))
        block->span.start = finder->found.source->line_starts.items[0];
    add_program(finder, only(finder, block), godot_prelude, STAGE_UNSAID);
}

/* A line of its own that comes through unchanged, so the output can be cut there again. */
static const char *block_marker(Arena *arena, const CodeBlock *block)
{
    const Source *source = block->span.source;
    return format_string(arena, "%s#line %u // the next block%s", line_end_of(source, "\n"),
                         physical_line(source, block->span.start), line_end_of(source, "\n"));
}

static void join_blocks(Arena *arena, Program *program)
{
    Span first = program->blocks.items[0]->span;
    program->text = (Text){.arena = arena};
    program->first_line = physical_line(first.source, first.start) - (program->prelude != NULL);
    if (program->prelude)
        text_format(&program->text, "%s%s", program->prelude, line_end_of(first.source, "\n"));
    FOR_EACH (i, program->blocks) {
        Span span = program->blocks.items[i]->span;
        text_add(&program->text, i ? block_marker(arena, program->blocks.items[i]) : "");
        text_append(&program->text, span.source->text + span.start, span.end - span.start);
    }
}

Container find_programs(Context *context, const char *path, Text input, Dialect dialect)
{
    bool may_have_sections = dialect.language == LANGUAGE_GLSL && strstr(text_string(&input), "#[");
    if (dialect.engine != ENGINE_SHADERLAB && dialect.engine != ENGINE_GODOT && !may_have_sections)
        return (Container){0};
    const Source *source = source_create(context->arena, path, text_string(&input), input.length);
    ProgramFinder finder = {context, lexer_at(context, source, 0), {.source = source}};
    if (dialect.engine == ENGINE_SHADERLAB)
        find_passes(&finder);
    else if (dialect.engine == ENGINE_GODOT)
        find_material(&finder);
    else
        find_sections(&finder);
    FOR_EACH (i, finder.found.programs)
        join_blocks(context->arena, &finder.found.programs.items[i]);
    return finder.found;
}

static const char *without_prelude(Arena *arena, const Program *program, const char *text)
{
    const char *prelude = program->prelude ? strstr(text, program->prelude) : NULL;
    if (!prelude)
        return text;
    const char *rest = prelude + strlen(program->prelude);
    rest += *rest == '\r';
    return format_string(arena, "%.*s%s", (int)(prelude - text), text, rest + (*rest == '\n'));
}

static void rewrite_block(Context *context, CodeBlock *block, const char *text, size_t length)
{
    Span span = block->span;
    if (length == span.end - span.start && !memcmp(text, span.source->text + span.start, length))
        return;
    bool starts_line = span.start == span.source->line_starts.items[physical_line(span.source, span.start) - 1];
    const char *rewritten =
        format_string(context->arena, "%s%.*s", starts_line ? "" : line_end_of(span.source, "\n"), (int)length, text);
    if (block->rewritten && strcmp(block->rewritten, rewritten) != 0) {
        report_error(context, &(Span){span.source, NULL, span.start, span.start},
                     "two passes need different changes to this block, which they share: not supported");
        report_note(context, NULL, "move it to a file of its own, and #include that in each pass");
    }
    block->rewritten = rewritten;
}

void put_back(Context *context, const Program *program, Text output)
{
    const char *rest = without_prelude(context->arena, program, text_string(&output));
    FOR_EACH (i, program->blocks) {
        bool is_last = i + 1 == program->blocks.count;
        const char *marker = is_last ? "" : block_marker(context->arena, program->blocks.items[i + 1]);
        const char *end = is_last ? rest + strlen(rest) : strstr(rest, marker);
        if (!end) {
            report_error(context, &program->blocks.items[i]->span,
                         "a declaration that goes on in the next block is not supported");
            return;
        }
        rewrite_block(context, program->blocks.items[i], rest, (size_t)(end - rest));
        rest = end + strlen(marker);
    }
}

Text container_text(Arena *arena, const Container *container)
{
    Text text = {.arena = arena};
    uint32_t at = 0;
    FOR_EACH (i, container->blocks) {
        const CodeBlock *block = container->blocks.items[i];
        if (!block->rewritten)
            continue;
        text_append(&text, container->source->text + at, block->span.start - at);
        text_add(&text, block->rewritten);
        at = block->span.end;
    }
    text_append(&text, container->source->text + at, container->source->length - at);
    return text;
}

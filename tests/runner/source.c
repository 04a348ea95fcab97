// A test's text: its directives, its translation from HLSL to GLSL, and its form without dshade's annotations.
#include "runner.h"

#include <string.h>

#define DIRECTIVE_NAMES                                                                                                \
    "also|at|breaches|constants|groups|input|loss|module|output|saved|specialize|steps|tape|twins|without|"            \
    "compiles|contains|exit|expect|flags|lacks|needs|picture|pixels|range|route|signatures|stderr|tolerance"

static const char glsl_header[] = "#version 450\n"
                                  "#extension GL_GOOGLE_include_directive : enable\n"
                                  "#define saturate(x) clamp(x, 0.0, 1.0)\n";

static const struct {
    const char *hlsl, *glsl;
} spellings[] = {
    {"\\bfloat([234])x\\1\\b", "mat\\1"},
    {"\\bfloat([234])\\b", "vec\\1"},
    {"\\[numthreads\\((\\d+), (\\d+), 1\\)\\](\\s+)void main\\(.*\\)",
     "layout(local_size_x = \\1, local_size_y = \\2) in;\\3void main()"},
    {"\\b(?|(i)nt|(u)int|(b)ool)([234])\\b", "\\1vec\\2"},
    {"\\basfloat\\b", "uintBitsToFloat"},
    {"\\basuint\\b", "floatBitsToUint"},
    {"\\blerp\\b", "mix"},
    {"\\bfrac\\b", "fract"},
    {"\\brsqrt\\b", "inversesqrt"},
    {"\\batan2\\b", "atan"},
    {"\\bstatic ", ""},
    {"\\bid\\.([xy]+)\\b", "gl_GlobalInvocationID.\\1"},
    {"\\bgroup_id\\.([xy]+)\\b", "gl_WorkGroupID.\\1"},
    {"\\bgroup_index\\b", "gl_LocalInvocationIndex"},
    {"\\bgroupshared\\b", "shared"},
    {"\\bGroupMemoryBarrierWithGroupSync\\b", "barrier"},
    {"\\[\\[vk::binding\\((\\d)\\)\\]\\] (?:RW)?StructuredBuffer<(\\w+)> (\\w+);",
     "layout(binding = \\1) buffer Buffer\\1 { \\2 \\3[]; };"},
};

static GRegex *regex(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
}

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    return g_regex_replace(regex(pattern), text, -1, 0, replacement, 0, NULL);
}

// What the pattern's first group holds at each match.
static char **find_all(const char *pattern, const char *text)
{
    GStrvBuilder *found = g_strv_builder_new();
    GMatchInfo *match;
    for (g_regex_match(regex(pattern), text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_strv_builder_add(found, g_match_info_fetch(match, 1));
    return g_strv_builder_end(found);
}

bool matches(const char *pattern, const char *text)
{
    return g_regex_match(regex(pattern), text, 0, NULL);
}

const char *in_language(const Test *test, const char *hlsl)
{
    const char *text = hlsl;
    for (size_t i = 0; !test->hlsl && i < G_N_ELEMENTS(spellings); i++)
        text = replace(text, spellings[i].hlsl, spellings[i].glsl);
    return text;
}

Test test_read(const char *dshade, const char *path, const char *extension)
{
    Test test = {.dshade = dshade,
                 .folder = g_path_get_dirname(path),
                 .name = replace(g_path_get_basename(path), "\\.\\w+$", ""),
                 .extension = extension,
                 .hlsl = !strcmp(extension, "hlsl"),
                 .text = read_file(path)};
    bool is_slang = g_str_has_suffix(path, ".slang");
    test.input = g_strconcat(test.name, ".", is_slang ? "slang" : extension, NULL);
    if (!is_slang && !g_str_has_suffix(path, extension))
        test.text = g_strconcat(glsl_header, in_language(&test, test.text), NULL);

    char **unknown =
        find_all("(^// (?!(?:" DIRECTIVE_NAMES "): )[a-z]+:|// <- (?!(?:error|warning): \\S)\\S*)", test.text);
    if (*unknown)
        fail("'%s' is no directive", *unknown);
    return test;
}

char **directives(const Test *test, const char *name)
{
    return find_all(g_strdup_printf("^// %s: (.*)$", name), test->text);
}

char **directive_words(const Test *test, const char *name)
{
    char **lines = directives(test, name), **words = lines;
    if (*lines && !g_shell_parse_argv(g_strjoinv(" ", lines), NULL, &words, NULL))
        fail("cannot split '// %s:' into words", name);
    return words;
}

bool has_directive(const Test *test, const char *name)
{
    return *directives(test, name) != NULL;
}

bool directive_has_word(const Test *test, const char *name, const char *word)
{
    return g_strv_contains((const char *const *)directive_words(test, name), word);
}

GArray *parse_numbers(const char *text)
{
    GArray *numbers = g_array_new(false, false, sizeof(double));
    for (char **word = find_all("(\\S+)", text); *word; word++) {
        char *end;
        double number = g_ascii_strtod(*word, &end);
        if (*end)
            fail("'%s' is no number", *word);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

void directive_numbers(const Test *test, const char *name, double *numbers, unsigned count)
{
    if (!has_directive(test, name))
        return;
    GArray *given = parse_numbers(g_strjoinv(" ", directives(test, name)));
    if (given->len != count)
        fail("'// %s:' takes %u numbers", name, count);
    memcpy(numbers, given->data, count * sizeof *numbers);
}

char *source_text(const Test *test)
{
    return replace(test->text, "^// (" DIRECTIVE_NAMES "): .*$|// <- .*$", "//");
}

char *without_annotations(const char *source)
{
    return replace(
        source,
        "\\[((Forward|Backward)?Differentiable|MaxIters\\(\\w+\\)|ForceUnroll|Prefer\\w+)\\]"
        "|\\[((DerivativeOf|Saved)\\(\\w+\\)|SamplerMode\\(.*?\\)|Edges\\(.*?\\)|WriteOnce|DerivativeGroup\\w+)\\]"
        "|\\bno_diff\\b|: IDifferentiable\\b",
        "");
}

char *without_output_checks(const char *text)
{
    return replace(text, "^// (contains|lacks): .*$", "//");
}

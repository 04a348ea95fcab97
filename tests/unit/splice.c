// The user's text with edits made: by example, and against the preprocessor on random files.
#include "rewrite/splice.h"
#include "sources.h"

static Preprocessed *file;
static Edits edits;
static TokenRanges reached;
static SpliceOptions mode;

static void start(const char *text)
{
    file = read_text(text);
    edits = (Edits){0};
    reached = (TokenRanges){0};
    mode = (SpliceOptions){0};
}

// Each run of tokens that is spelt so.
static TokenRanges find(const char *words)
{
    Tokens wanted = lex_string(context, words);
    TokenRanges ranges = {0};
    for (uint32_t first = 0; first + wanted.count < file->tokens.count; first++) {
        uint32_t count = 0;
        while (count < wanted.count && file->tokens.items[first + count].text == wanted.items[count].text)
            count++;
        if (count == wanted.count)
            PUSH(context->arena, ranges, (TokenRange){first, first + count});
    }
    ck_assert_msg(ranges.count, "no '%s'", words);
    return ranges;
}

static void replace(const char *words, const char *text)
{
    TokenRanges ranges = find(words);
    FOR_EACH (i, ranges)
        PUSH(context->arena, edits, (Edit){EDIT_REPLACE, ranges.items[i].first, ranges.items[i].end, text, NULL});
}

static void declare(EditKind kind, const char *words, const char *text)
{
    TokenRange range = find(words).items[0];
    uint32_t at = kind == EDIT_AFTER ? range.end : range.first;
    PUSH(context->arena, edits, (Edit){kind, at, at, text, &file->tokens.items[range.first].span});
}

static void reach(const char *words)
{
    PUSH(context->arena, reached, find(words).items[0]);
    declare(EDIT_AFTER, words, "new;\n");
}

static const char *output(void)
{
    Text text = splice(context, file, edits, reached, mode);
    return text_string(&text);
}

START_TEST(leaves_a_file_alone)
{
    const char *text =
        "\xEF\xBB\xBF#pragma once\r\n#define A \\\r\n 1 // \xFF\n#if 0\n#include \"no.h\"\n"
        "#define D [Differentiable]\n#endif\n#define DROP(no_diff) detach(no_diff)\n\tfloat detach(A);  ";
    start(text);
    ck_assert_str_eq(output(), text);
}
END_TEST

START_TEST(removes_what_is_left_empty)
{
    start("  [A] [B]\r\n[A] float f(no float x, no\r\n  y) // c\r\nstruct S : I\r\n{ g(x no); [A] // d\r\n}");
    replace("[A]", "");
    replace("[B]", "");
    replace("no", "");
    replace(": I", "");
    ck_assert_str_eq(output(), "float f(float x,\r\n  y) // c\r\nstruct S\r\n{ g(x); // d\r\n}");
}
END_TEST

START_TEST(sets_declarations_apart)
{
    start("#pragma p\r\na; // of a\r\n// Of b.\r\n/* More,\r\n\r\n*/\r\nb; c;\r\n\r\nd;");
    declare(EDIT_BEFORE, "b", "before_b;\n");
    declare(EDIT_AFTER, "a;", "one;\n");
    declare(EDIT_AFTER, "b;", "two;\nthree;\n");
    declare(EDIT_AFTER, "c;", "four;\n");
    declare(EDIT_AFTER, "d;", "five;\n");
    declare(EDIT_PROLOGUE, "d", "first;\n");
    ck_assert_str_eq(
        output(), "#pragma p\r\n\r\nfirst;\r\n\r\na; // of a\r\n\r\nbefore_b;\r\n\r\none;\r\n\r\n// Of b.\r\n"
                  "/* More,\r\n\r\n*/\r\nb;\r\n\r\ntwo;\r\nthree;\r\n\r\nc;\r\n\r\nfour;\r\n\r\nd;\r\n\r\nfive;\r\n");
}
END_TEST

START_TEST(keeps_the_prologue_out_of_conditionals)
{
    start("#ifndef G\n#define G\n#ifndef X\na;\n#endif\n#endif\n");
    declare(EDIT_PROLOGUE, "a", "first;\n");
    ck_assert_str_eq(output(), "#ifndef G\n#define G\n\nfirst;\n\n#ifndef X\na;\n#endif\n#endif\n");
}
END_TEST

START_TEST(edits_a_macro_where_that_suits_every_call)
{
    start("#define F(n) [Differentiable] float n();\n#define TWICE(x) x + x\nF(a) F(b)\nTWICE(fwd_diff(f)(1))\n");
    replace("[Differentiable]", "");
    replace("fwd_diff(f)", "f_fwd");
    declare(EDIT_AFTER, "a();", "new;\n");
    ck_assert_str_eq(output(),
                     "#define F(n) float n();\n#define TWICE(x) x + x\nF(a)\n\nnew;\n\nF(b)\nTWICE(f_fwd(1))\n");
}
END_TEST

START_TEST(writes_out_other_calls)
{
    start("#define D(f) 2 * fwd_diff(f)(x)\n#define UNUSED [MaxIters(4)] struct S : IDifferentiable { no_diff T t; }\n"
          "y = D(f) + D(g);\n");
    replace("fwd_diff(f)", "f_fwd");
    replace("fwd_diff(g)", "g_fwd");
    ck_assert_str_eq(output(), "#define D(f) 2 * removed_by_dshade(f)(x)\n#define UNUSED struct S { T t; }\n"
                               "y = 2 * f_fwd(x) + 2 * g_fwd(x);\n");
}
END_TEST

START_TEST(declares_before_a_use_in_the_same_call)
{
    start("#define BOTH(a, b) a(); b();\nBOTH(f, g)\nBOTH(h, h_fwd)\n");
    declare(EDIT_AFTER, "f();", "one;\n");
    declare(EDIT_AFTER, "h();", "two;\n");
    ck_assert_str_eq(output(), "#define BOTH(a, b) a(); b();\nBOTH(f, g)\n\none;\n\nh();\n\ntwo;\n\nh_fwd();\n");
}
END_TEST

START_TEST(shields_new_code)
{
    start("#define log(x) (1 + x)\n#define min(x) x\na;\n#define later 1\n");
    declare(EDIT_AFTER, "a;", "log(min + later); // min(\n");
    ck_assert_str_eq(output(), "#define log(x) (1 + x)\n#define min(x) x\na;\n\n#undef log\nlog(min + later); // min(\n"
                               "#define log(x) (1 + x)\n\n#define later 1\n");
}
END_TEST

START_TEST(stands_alone)
{
    options.dialect = (Dialect){.language = LANGUAGE_GLSL};
    save("once.h", "\xEF\xBB\xBF#pragma once\nonce;");
    save("forced.h", "#version 450\nforced;\n");
    PUSH(context->arena, options.forced_includes, "forced.h");
    define("N=2");
    start("  #include \"once.h\" // why\n#include \"once.h\"\n#if __has_include(\"once.h\")\n#endif\n");
    ck_assert_str_eq(output(), "#version 450\n#ifndef N\n#define N 2\n#endif\nforced;\nonce;\n// why\n#if 1\n#endif\n");
}
END_TEST

static const char SHAPED[] = "#ifndef GUARD\n#define GUARD\n#ifdef UNRELATED\nother;\n#endif\n#define FIXED 1\n"
                             "#ifndef COUNT\n#define COUNT 4\n#endif\n#ifdef FAST\n#define sin fast_sin\n#endif\n"
                             "#ifdef HIGH\n#define FINE\n#endif\n#ifndef AROUND\nf { sin COUNT GIVEN\n"
                             "#if FIXED && defined(GUARD) && defined(FINE)\nfine\n#endif\n}\n#endif\n#endif\n";

static const struct {
    const char *later;
    bool stops;
} changes[] = {{"UNRELATED", false}, {"FIXED=2", false}, {"COUNT=4", false}, {"GIVEN=3", false},
               {"SPARE=2", false},   {"COUNT=5", true},  {"GIVEN=2", true},  {"FAST", true},
               {"HIGH", true},       {"FINE", true},     {"AROUND", true}};

START_TEST(guards_the_macros_that_shaped_a_derivative)
{
    define("GIVEN=3");
    define("SPARE=1");
    start(SHAPED);
    reach("f { sin 4 3 }");
    mode.only_derivatives = _i % 2;
    const char *text = format_string(context->arena, "%s%s", mode.only_derivatives ? SHAPED : "", output());
    options.macros.count = mode.only_derivatives;
    define(changes[_i / 2].later);
    read_text(text);
    ck_assert_int_eq(strstr(messages(), "Run dshade again") != NULL, changes[_i / 2].stops);
}
END_TEST

START_TEST(writes_only_derivatives)
{
    start("namespace n { f(); }\n#define cos 1\n");
    declare(EDIT_AFTER, "f();", "cos;\n");
    mode.only_derivatives = true;
    ck_assert_str_eq(output(), "#undef cos\nnamespace n {\ncos;\n}\n#define cos 1\n");
    ck_assert(!has_errors(context));
    replace("f", "g");
    output();
    assert_holds(messages(), "main.hlsl:1:15: error: --only-derivatives needs plain source");
}
END_TEST

START_TEST(numbers_lines_as_the_glsl_version_does)
{
    static const char *const cases[][2] = {
        {"#version 450\na;\n", "#version 450\n#extension GL_GOOGLE_cpp_style_line_directive : require\n"
                               "#line 2 \"a?b?.glsl\"\na;\n"},
        {"#version 300 es\na;\n", "#version 300 es\n#line 2 0\na;\n"},
    };
    options.dialect = (Dialect){.language = LANGUAGE_GLSL};
    start("");
    file = preprocess(context, "a\"b\n.glsl", cases[_i][0], strlen(cases[_i][0]), &options);
    mode.line_directives = true;
    ck_assert_str_eq(output(), cases[_i][1]);
}
END_TEST

static uint32_t below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 33) % bound);
}

static void add_random_code(Text *text, uint64_t *seed, int depth, bool in_body)
{
    static const char *const words[] = {"x", "y", "+", "-", ";", "1", "A", "B", "[ Differentiable ]", "no_diff", "p"};
    static const char *const calls[] = {"F(", "G(", "TWICE(", "QUOTE(", "("};
    for (uint32_t count = below(seed, 4) + 1; count--;) {
        if (depth && !below(seed, 3)) {
            text_add(text, calls[below(seed, COUNT_OF(calls))]);
            add_random_code(text, seed, depth - 1, in_body);
            text_add(text, ")");
        } else {
            text_add(text, words[below(seed, COUNT_OF(words))]);
        }
        text_add(text, below(seed, 5) ? " " : in_body ? " \\\n " : " // c\n");
    }
}

static const char *random_file(uint64_t *seed)
{
    static const char *const heads[] = {"A", "B", "F(p)", "G(p)"};
    Text text = {.arena = context->arena};
    text_add(&text, "#define TWICE(p) p p\n#define QUOTE(p) #p p\n");
    for (int line = 0; line < 10; line++) {
        bool defines = line < 3 || !below(seed, 4), tests = !below(seed, 4);
        text_add(&text, tests ? "#ifdef A\n" : "");
        if (defines)
            text_format(&text, "#define %s ", heads[below(seed, COUNT_OF(heads))]);
        add_random_code(&text, seed, 2, defines);
        text_add(&text, tests ? "\n#endif\n" : "\n");
    }
    return text_string(&text);
}

// Edits at random, and by rule so that all expansions agree. Gives the tokens that the output should have.
static Tokens edit_at_random(uint64_t *seed)
{
    static const char *const texts[] = {"", "z", "A", "F(z)", "z, z", "p", "+"};
    Tokens wanted = {0};
    for (uint32_t i = 0; i + 1 < file->tokens.count;) {
        const Token *token = &file->tokens.items[i];
        Edit edit = {EDIT_REPLACE, i, i + 1, token->text, NULL};
        uint32_t room = (uint32_t)file->tokens.count - i;
        if (!below(seed, 40))
            edit = (Edit){EDIT_BEFORE, i, i, "B lines\n", NULL};
        else if (!below(seed, 25))
            edit = (Edit){EDIT_REPLACE, i, i + below(seed, room < 5 ? room : 5), texts[below(seed, COUNT_OF(texts))],
                          NULL};
        else if (token_spells(token, "[") && token_spells(token + 1, "Differentiable"))
            edit = (Edit){EDIT_REPLACE, i, i + 3, "", NULL};
        else if (token_spells(token, "no_diff") || token_spells(token, "y"))
            edit.text = token->text[0] == 'y' ? "w" : "";
        if (edit.first == edit.end && edits.count && LAST(edits).first == i)
            continue;
        if (edit.text != token->text)
            PUSH(context->arena, edits, edit);
        Tokens made_of = lex_string(context, edit.text);
        FOR_EACH (k, made_of)
            PUSH(context->arena, wanted, edit.text == token->text ? *token : made_of.items[k]);
        i = edit.end;
    }
    return wanted;
}

// Of the user's tokens that are outside macro calls.
static void assert_same_lines(Tokens got, Tokens wanted)
{
    FOR_EACH (i, wanted) {
        const Span *span = span_outermost(&wanted.items[i].span);
        bool in_call = false;
        FOR_EACH (c, file->calls)
            in_call |= file->calls.items[c].text.start <= span->start && span->start < file->calls.items[c].text.end;
        if (span->source == file->source && !in_call)
            ck_assert_uint_eq(span_location(&got.items[i].span).line, span_location(span).line);
    }
}

START_TEST(gives_the_edited_tokens)
{
    for (uint64_t round = 0; round < 100; round++) {
        uint64_t seed = 100 * (uint64_t)_i + round;
        const char *input = random_file(&seed);
        start(input);
        mode.line_directives = round % 2;
        Tokens wanted = edit_at_random(&seed);
        const char *text = output();
        Tokens got = read_text(text)->tokens;
        ck_assert_msg(!has_errors(context) && !strcmp(spaced(got), spaced(wanted)),
                      "%.900s\n=>\n%.1200s\n%.800s\n%.800s", input, text, spaced(got), spaced(wanted));
        if (mode.line_directives)
            assert_same_lines(got, wanted);
    }
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("splice");
    TCase *tests = add_case(suite, "splice");
    tcase_add_test(tests, leaves_a_file_alone);
    tcase_add_test(tests, removes_what_is_left_empty);
    tcase_add_test(tests, sets_declarations_apart);
    tcase_add_test(tests, keeps_the_prologue_out_of_conditionals);
    tcase_add_test(tests, edits_a_macro_where_that_suits_every_call);
    tcase_add_test(tests, writes_out_other_calls);
    tcase_add_test(tests, declares_before_a_use_in_the_same_call);
    tcase_add_test(tests, shields_new_code);
    tcase_add_test(tests, stands_alone);
    tcase_add_loop_test(tests, guards_the_macros_that_shaped_a_derivative, 0, 2 * COUNT_OF(changes));
    tcase_add_test(tests, writes_only_derivatives);
    tcase_add_loop_test(tests, numbers_lines_as_the_glsl_version_does, 0, 2);
    tcase_add_loop_test(tests, gives_the_edited_tokens, 0, 20);
    return suite;
}

// The lexer, the preprocessor and the form of messages.
#include "sources.h"

static const char *const expansions[][2] = {
    {"float\xC2\xA0x = 1\xC2\xA0;\n\xEF\xBB\xBF#define N 2\nN", "float x = 1 ; 2"},
    {"a>>=b::c[[d]]1.0e-3f.xx 0xE+1 ...", "a >>= b :: c [ [ d ] ] 1.0e-3f.xx 0xE + 1 ..."},
    {"\xEF\xBB\xBF#define A 1 \\\r\n + 2\r\nA /* \xFF */ B\\\r\nC // \\\r\n hidden", "1 + 2 BC"},
    {"#define A 1\rA // old line ends\rA", "1 1"},
    {"#define A /* two\nlines */ 1\nA", "1"},
    {"#define x x + y\n#define y x\nx y", "x + x x + y"},
    {"#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
    {"#define id(a) a\n#define r id(r\nr) id(id)(1)", "r id ( 1 )"},
    {"#define f(a) [a]\nf f\n(1) f((2, 3)) f()", "f [ 1 ] [ ( 2 , 3 ) ] [ ]"},
    {"#define f (a)\nf(1)", "( a ) ( 1 )"},
    {"#define s(a) #a\n#define N 4\n#define t(a) s(a)\ns(N) t(N) s( a  +\"\\n\" )", "\"N\" \"4\" \"a +\\\"\\\\n\\\"\""},
    {"#define j(a, b, c) a##b##c\n#define xy 7\nj(x,,y) j(,,) j(,,z) j(1,.,5) j(p q,r s,t) j(>,>,=)",
     "7 z 1.5 p qr st >>="},
    {"#define j(a, b) a##b\nj(v., x) j(/, /) j(/, *)", "v . x / / / *"},
    {"#define v(a, ...) f(a __VA_OPT__(, (__VA_ARGS__)))\n#define E\nv(1) v(1, 2, 3) v(1, E)",
     "f ( 1 ) f ( 1 , ( 2 , 3 ) ) f ( 1 )"},
    {"#define v(a, rest...) f(a, ##rest)\nv(1) v(1, 2)", "f ( 1 ) f ( 1 , 2 )"},
    {"#define v(a, ...) a##__VA_OPT__(b c)##d\nv(x) v(x, 1)", "xd xb cd"},
    {"#define f(a, b) b\nf(1,\n#if 0\n2\n#else\n3\n#endif\n)", "3"},
    {"#define A 1\n#undef A\nA\n#define A 2\nA", "A 2"},
    {"#define L __LINE__\nL\n#line 40 \"other.h\"\nL __FILE__\n# 7\nL", "2 40 \"other.h\" 7"},
    {"#if 0\ndon't\n#if (\n#else\n#bogus\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif", "a"},
    {"#ifdef A\n#elifndef B\nb\n#endif\n#\n#pragma whatever", "b"},
    {"__HLSL_VERSION", "2021"},
};

START_TEST(expands)
{
    ck_assert_str_eq(tokens_of(expansions[_i][0]), expansions[_i][1]);
}
END_TEST

static const char *const truths[] = {
    "1 + 2 * 3 == 7",
    "-7 / 2 == -3 && -7 % 2 == -1",
    "-1 < 0 && -1 > 0u",
    "-8 >> 1 == -4 && 1 << 40 > 1 << 39",
    "0x10 == 020 && 0b11 == 3L",
    "(5 & 3 | 8 ^ 1) == 9 && ~0 == -1",
    "1 || 1 / 0",
    "0 ? 1 / 0 : 2",
    "2 >= 2 && 2 <= 2",
    "defined N && defined(N) && !defined M && M == 0",
    "TWICE(N) == 8",
    "HAS_N",
    "'a' == 97 && '\\n' == 10",
    "true && !false",
    "!(defined(F) && F(1))",
    "(-9223372036854775807 - 1) / -1",
    "!__has_include(<absent.h>)",
};

START_TEST(evaluates)
{
    const char *text = format_string(context->arena,
                                     "#define N 4\n#define TWICE(x) (2 * x)\n#define HAS_N defined(N)\n"
                                     "#if %s\nyes\n#endif\n#if !(%s)\nno\n#endif\n",
                                     truths[_i], truths[_i]);
    ck_assert_str_eq(tokens_of(text), "yes");
}
END_TEST

static const char *const faults[][2] = {
    {"a\n#error stop, it's wrong", "main.hlsl:2:1: error: #error stop, it's wrong"},
    {"#if 1\n", "1:1: error: this conditional has no #endif"},
    {"#endif", "this #endif has no #if"},
    {"#if 0\n#else\n#elif 1\n#endif", "3:1: error: this #elif comes after the #else"},
    {"#if 1 +\n#endif", "expected a value in this condition, but found the end of the line"},
    {"#if 1.5\n#endif", "expected an integer"},
    {"#if 1 / 0\n#endif", "1:7: error: this condition divides by zero"},
    {"#define f(a) a\nf(1, 2)", "2:1: error: macro 'f' takes 1 argument, but is given 2"},
    {"#define f(a) a\nf(1", "has no closing ')'"},
    {"#define f(a, a)", "two parameters named 'a'"},
    {"#define f(a b)", "expected the parameters of 'f'"},
    {"#define f a ##", "'##' needs a token on each side"},
    {"#define 3", "expected the name of a macro"},
    {"#include \"absent.h\"", "1:1: error: cannot find the included file 'absent.h'"},
    {"#include absent", "expected the name of a file"},
    {"a /* b", "1:3: error: this comment has no closing"},
    {"#version 450", "pass -x glsl"},
    {"\xFF\xFE"
     "a",
     "UTF-16"},
};

START_TEST(refuses)
{
    read_text(faults[_i][0]);
    assert_holds(messages(), faults[_i][1]);
}
END_TEST

START_TEST(reads_the_glsl_version)
{
    options.dialect = (Dialect){.language = LANGUAGE_GLSL};
    save("first.h", "__VERSION__");
    PUSH(context->arena, options.forced_includes, "first.h");
    const char *text = "#version 300 es\n#extension GL_A : enable\n#extension GL_B : disable\nGL_ES GL_A GL_B";
    ck_assert_str_eq(tokens_of(text), "300 1 1 GL_B");
    ck_assert(read_text(text)->dialect.es && read_text(text)->dialect.version == 300);
}
END_TEST

START_TEST(takes_options_in_order)
{
    define("A");
    define("B=2");
    define("F(x)=x+x");
    define("E=");
    PUSH(context->arena, options.macros, (MacroOption){false, "B"});
    ck_assert_str_eq(tokens_of("A B F(3) E"), "1 B 3 + 3");
}
END_TEST

START_TEST(finds_includes)
{
    save("Lib", NULL);
    save("Lib/Once.h", "#pragma once\nonce\n#include \"near.h\"");
    save("Lib/near.h", "near");
    save("near.h", "far");
    save("guarded.h", "// Twice.\n#ifndef G\n#define G\nguarded\n#endif\n");
    PUSH(context->arena, options.include_folders, "Lib");
    const char *text =
        "#include \"lib\\once.H\"\n#include <Once.h>\n#include \"near.h\"\n#define H <near.h>\n#include H\n"
        "#include \"guarded.h\"\n#include \"guarded.h\"\n#undef G\n#include \"guarded.h\"\n"
        "#if __has_include(\"near.h\")\nfound\n#endif";
    ck_assert_str_eq(tokens_of(text), "once near far near guarded guarded found");
    ck_assert_uint_eq(read_text(text)->included_paths.count, 4);
}
END_TEST

static const char *repeated(const char *piece, int count)
{
    Text text = {.arena = context->arena};
    while (count--)
        text_add(&text, piece);
    return text_string(&text);
}

static const char *doubling(const char *first, const char *next, const char *use)
{
    Text text = {.arena = context->arena};
    text_add(&text, first);
    for (int i = 1; i <= 60; i++)
        text_format(&text, next, i, i - 1, i - 1);
    text_add(&text, use);
    return text_string(&text);
}

START_TEST(stops_at_limits)
{
    Arena *arena = context->arena;
    save("self.h", "#include \"self.h\"\n#include \"self.h\"\n");
    const char *texts[] = {
        "#include \"self.h\"",
        doubling("#define M0\n", "#define M%d M%d M%d\n", "M60"),
        doubling("#define J(a) a##a\n#define M0(a) J(a)\n", "#define M%d(a) M%d(M%d(a))\n", "M60(x)"),
        format_string(arena, "#define f(a) a\n%s%s", repeated("f(", 1000), repeated(")", 1000)),
        format_string(arena, "#if %s\n#endif", repeated("(", 100000)),
        format_string(arena, "#if %s1\n#endif", repeated("!", 100000)),
    };
    read_text(texts[_i]);
    assert_holds(messages(), "than the limit of");
}
END_TEST

START_TEST(shows_where_a_token_came_from)
{
    Preprocessed *file = read_text("#define IN bad\n#define OUT(a) a IN\n\t/* \xC3\xA9 */ OUT(1)\r\n");
    for (int twice = 0; twice < 2; twice++) {
        report_error(context, &file->tokens.items[1].span, "no good");
        report_note(context, NULL, "mend it");
    }
    ck_assert_str_eq(messages(), "main.hlsl:3:11: error: no good\n\t/* \xC3\xA9 */ OUT(1)\n\t        ^~~\n"
                                 "main.hlsl:2:18: note: expanded from macro 'OUT'\n#define OUT(a) a IN\n"
                                 "                 ^~\n"
                                 "main.hlsl:1:12: note: expanded from macro 'IN'\n#define IN bad\n           ^~~\n"
                                 "dshade: note: mend it\n");
}
END_TEST

START_TEST(prints_tokens_apart)
{
    Text text = preprocessed_text(context, read_text("#define N -1\n#define f(a) a\n#pragma p\n  -N f(1).x\nf(a)b"));
    ck_assert_str_eq(text_string(&text), "#pragma p\n  - -1 1 .x\na b\n");
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("preprocess");
    TCase *tests = add_case(suite, "preprocess");
    tcase_add_loop_test(tests, expands, 0, COUNT_OF(expansions));
    tcase_add_loop_test(tests, evaluates, 0, COUNT_OF(truths));
    tcase_add_loop_test(tests, refuses, 0, COUNT_OF(faults));
    tcase_add_test(tests, reads_the_glsl_version);
    tcase_add_test(tests, takes_options_in_order);
    tcase_add_test(tests, finds_includes);
    tcase_add_loop_test(tests, stops_at_limits, 0, 6);
    tcase_add_test(tests, shows_where_a_token_came_from);
    tcase_add_test(tests, prints_tokens_apart);
    return suite;
}

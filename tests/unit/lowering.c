// What source means: each row is lowered and interpreted, and must give its value at x = 2.
#include <math.h>

#include "ir/interpret.h"
#include "modules.h"

#define GLSL "#version 450\n"

// clang-format off
static const struct {
    const char *above, *body;
    double value;
} rows[] = {
    // Literals and conversions.
    {"", "return 7 / 2 + 010 + 0x1F + 1e1 + .5f + 1.h;", 53.5},
    {"", "return dot(1.0.xxx, 2.xxx) + 0.5f.xx.y;", 6.5},
    {"", "float e, m = frexp(-1.5 * x, e); return m + e;", 2.75},
    {GLSL, "int e; float m = frexp(-1.5 * x, e); return m + float(e);", 1.25},
    {"", "return (x > 0 ? 1 << 31 : -1) + (x > 0 ? -1 : 1 << 31) * 1073741824.0;", 1073741824},
    {"", "uint u = 1; return (u - 2) >> 31;", 1},
    {"", "return -2147483648 < int(x) ? 1 : 0;", 1},
    {"", "double d = 0.1; return float((d * 10 - 1) * 1e9);", 0},
    {"", "int i = x * 1.9; return i / 2 + true + true;", 3},
    {"", "float2 v = float4(x, 3, 5, 7); return v.x * v.y;", 6},
    {"", "float4 v = float2x2(x, 3, 5, 7); return v.z;", 5},
    {"", "float3x3 m = {1, 2, 3, 4, 5, 6, 7, 8, 9}; return ((float2x2)m)[1].x * x;", 8},
    {"", "return 5.5 % x + -7 % 4;", -1.5},
    {"", "float1 y = x; vector<float, 1> z = y[0]; return z.x;", 2},
    {"", "return asfloat(asuint(x) + (1u << 23)) + asint(7u);", 11},
    {"struct S { float a; int2 b; float c[2]; };", "S s = (S)x; return s.a + s.b.y + s.c[1];", 6},
    {"struct S { float a; float2 b; };", "S s[] = {1, 2, 3, float2(4, x), 6}; return s[1].b.x * 10 + s[1].a;", 24},
    {"struct S { float a; float2 b; };", "S s = {x, 3, 5}; float c[3] = (float[3])s; return c[2] + ((float3)s).y;", 8},
    {GLSL, "return float(0xFFFFFFFF) + float(3u) + float(1.5lf);", 3.5},
    {GLSL, "return mat3(mat2(1, 2, 3, 4))[2][2] + mat2(x)[0][1] + mat2(mat3(x))[1][1];", 3},
    {GLSL, "return vec3(mat2(1, x, 3, 4)).z + float(vec2(5, 6));", 8},
    {GLSL "struct S { float a[2]; ivec2 b; };", "S s = S(float[](x, 1.), ivec2(3)); return float(s == s) + float(s.b != ivec2(3, 4));", 2},
    {GLSL, "float a[2][3] = {{1, 2, 3}, {4, 5, 6}}; float[3] b = a[1]; return b[0] + a.length() * a[0].length();", 10},

    // Order of evaluation.
    {"", "float y = x + (x = 10); return y + x;", 22},
    {"", "int i = 0; float3 v = float3(i++, i++, i); return dot(v, float3(100, 10, 1));", 12},
    {"", "float y = 1; bool b = x > 3 && (y = 5) > 0; b = x > 1 || (y = 7) > 0; return y;", 1},
    {"", "float y = 1; x > 1 ? (y += 1) : (y += 10); return y;", 2},
    {"", "float a, b; a = b = x; a *= b += 1; return a;", 6},
    {"void g(inout float a, inout float b) { a += 1; b *= 10; }", "g(x, x); return x;", 20},
    {"void g(out int i) { i = 3; }", "float2 v = x; g(v.y); return v.x * v.y;", 6},
    {"float g(float a, float b) { return a - b; }", "return g(x, x *= 3);", -4},

    // Places.
    {"", "float4 v = 0; v.wx = float2(x, 3); v.zyx.xy += 1; return dot(v, float4(1000, 100, 10, 1));", 3112},
    {"", "float2x2 m = 0; m._m01_m10 = float2(x, 3); m._22++; return m[0].y * 100 + m._21 * 10 + m[1][1];", 231},
    {"", "float3 v = float3(5, 6, 7); v[int(x)] += 1; return v.zyx[int(x) - 2];", 8},
    {"static float g = 3; static const float T[2] = {4, 5};", "g *= T[int(x) - 1]; return g;", 15},

    // Statements.
    {"", "float s = 0; switch (int(x)) { case 1: s += 1; case 2: s += 10; default: s += 100; case 3: s += 1000; break; case 4: s = 0; } return s;", 1110},
    {"", "float s = 0; switch (int(x)) { default: s += 1; case 1: s += 10; break; case 2: s += 100; } return s;", 100},
    {"", "switch (int(x)) { case 1: float t; t = 1; return t; case 2: t = 5; return t; } return 0;", 5},
    {"", "float s = 0; for (int i = 0; i < 4; i++) { switch (i) { case 1: continue; case 2: break; default: s += 10; } s++; } return s;", 23},
    {"", "int n = 0; do { if (++n == 2) continue; x *= 2; } while (n < 3); return x;", 8},
    {"", "int n = 0; for (int i = 0, j = 9; i < j && n < 3; i++, j--) n++; return n;", 3},
    {"", "float t = 3; { float u = t; float t = 5; x *= t + u; } return x + t;", 19},
    {"float low() { return 1; } float high() { return 3; }", "if (x < low() || x > high()) return 0; return 1;", 1},
    {"", "const int N = 2; static const int M = N * 2; float a[M + 1]; a[4] = x; return a[M];", 2},
    {"", "struct P { float a; } p; typedef float2 V; V v = x; p.a = v.y; return p.a;", 2},
    {GLSL, "precision highp float; float distance = distance(x, 5.); return distance;", 3},

    // Overloads and templates.
    {"float g(int a) { return 1; } float g(float a) { return 2; } float g(uint a) { return 3; }", "return g(1) * 100 + g(1.0) * 10 + g(1u);", 123},
    {"float g(half a) { return 1; } float g(float a) { return 2; } float g(float3 a) { return 3; }", "return g(x) * 10 + g(x.xxx);", 23},
    {"float g(float a, float b = 3); float g(float a, float b) { return a * b; }", "return g(x) + g(x, 1);", 8},
    {"struct S { float a; }; float max(S s, S t) { return 7; }", "S s = {x}; return max(s, s) + max(x, 1);", 9},
    {GLSL "float g(float a) { return 1.; } float g(double a) { return 2.; }", "return g(1) * 10. + g(1.lf);", 12},
    {"template <typename T> T g(T a, T b) { return a / b; }", "return g(1, x) + g(7, 2) + g<float>(1, 4);", 3.75},
    {"template <typename T> float g(T a) { return 1; } template <> float g<int>(int a) { return 2; }", "return g(x) * 10 + g(1);", 12},
    {"template <typename T> float g(T a) { return 1; } template <typename T, int N> float g(vector<T, N> a) { return N; }", "return g(x.xxx);", 3},
    {"template <int N> float g(float a[N]) { return a[N - 1]; }", "float a[3] = {1, x, 5}; return g(a);", 5},
    {"template <typename T, int N = 2> struct B { T v[N]; T last() { return v[N - 1]; } };", "B<B<float>, 1> b = {1, x}; return b.last().last();", 2},

    // Structs, namespaces and enums.
    {"struct S { float a; void twice() { a *= 2; } void four() { twice(); this.twice(); } };", "S s[2] = {1, x}; s[1].four(); return s[1].a;", 8},
    {"struct B { float a; void bump() { a++; } }; struct D : B { float c; };", "D d = {x, 5}; d.bump(); return d.a * d.c;", 15},
    {"struct S { float a; float get(); static const int N = 3; }; float S::get() { return a * N; }", "S s = {x}; return s.get() + S::N;", 9},
    {"struct S { float a; float operator[](int i) { return a * i; } float operator()(float y) { return a + y; } bool operator<(S o) { return a < o.a; } };",
     "S s = {x}, t = {3}; return s[4] + s(1) + (s < t);", 12},
    {"struct Light { float a; }; struct S { Light Light; };", "S s = {x}; return s.Light.a;", 2},
    {"namespace a { namespace b { static const float K = 3; float g() { return K; } } } using namespace a;", "return b::g() * ::a::b::K;", 9},
    {"float g(float a) { return 1; } namespace n { float g(float2 a) { return 2; } struct S { float a; }; float h(S s) { return s.a; } }",
     "n::S s = {5}; float y = h(s); using namespace n; return y * 100 + g(x.xx) * 10 + g(x);", 521},
    {"const int N = 2;", "static float table[N] = {3, 4}, none; return table[int(x) - 1] + none;", 4},
    {"enum E { A, B = 5, C }; enum class F : uint { X = C + 1 };", "E e = C; return e + (uint)F::X + (e == B);", 13},

    // Built-ins that are expanded.
    {"", "float s, c; sincos(x, s, c); return s * s + c * c;", 1},
    {"", "float whole, part = modf(x * -1.25, whole); return whole * 10 + part;", -20.5},
    {"", "return ldexp(3, x) + sign(-x) + sign(3) / 2 + dst(float4(0, x, 3, 0), float4(0, 5, 0, 7)).y;", 21},
    {"", "return lit(x, 3, 2).z + lit(-x, 3, 2).z;", 9},
    {"", "return dot(select(float2(1, 3) > x, 5, float2(7, 8)), 1) + any(float2x2(0, 0, 0, x)) + all(float2(0, x));", 13},
    {"", "return mul(float2(1, x), float2x3(1, 2, 3, 4, 5, 6)).z + mul(x.xx, float2(3, 4)) + mul(x, 2);", 33},
    {"", "return (float2x2(1, 2, 3, 4) * float2x2(x, x, 5, 6))._21;", 15},
    {GLSL, "return (mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, x)).z + (vec3(0, 1, x) * mat2x3(1, 2, 3, 4, 5, 6)).y;", 32},
    {GLSL, "return (mat2(1, 2, 3, 4) * mat2(x, 0, 1, 1))[1][0] + outerProduct(vec3(1, 2, 3), vec2(x, 5))[1][2];", 19},
    {GLSL, "return mix(vec2(1), vec2(5), bvec2(false, true)).y + float(true ^^ x > 1.) + float(sign(-3));", 4},

    // The vocabulary.
    {"", "let a = x * 2; var b = float2(a, 1); var c : int = 2.5; b.y += c; return b.x * b.y;", 12},
    {"typedef DifferentialPair<float2> P;", "P p = P(x, 3); return p.getPrimal().y * p.getDifferential().x + diffPair(x).d;", 6},
    {"struct S : IDifferentiable { int n; float a; };", "S.Differential d = {x}; return S.dadd(d, S::dadd(d, S.dzero())).a;", 4},
    {"static float mark; struct S : IDifferentiable { float a; static Differential dzero() { mark = 7; Differential d = {0}; return d; } };", "float a = S.dzero().a; return a + mark;", 7},
    {"", "DifferentialPair<float[3][2]> p; p.p[1][2] = x; return p.p[1][2];", 2},
    {"float detach(float a) { return 5; }", "float let = 1, var = 2; return detach(x) + let + var;", 8},
};
// clang-format on

static double value_of(const char *above, const char *body)
{
    Module *module = read_for("f", format_string(context->arena, "%s\nfloat f(float x) { %s }", above, body));
    ck_assert_msg(!*messages(), "%s", messages());
    Number x = {.real = 2}, result = {0};
    Run run = {.step_limit = 1000000};
    interpret(interpreter_create(module, (Seeding){0}), module->requested.items[0]->primal, &x, &result, &run);
    ck_assert_msg(run.ending == ENDED_WELL && !run.undefined, "%s\n%s", body, messages());
    return result.real;
}

START_TEST(gives_the_value)
{
    double value = value_of(rows[_i].above, rows[_i].body);
    ck_assert_msg(fabs(value - rows[_i].value) < 1e-6, "%g from: %s", value, rows[_i].body);
}
END_TEST

START_TEST(hlsl_2018_runs_both_sides_and_leaks_loop_variables)
{
    options.dialect.version = 2018;
    ck_assert_double_eq(value_of("", "float y = 1; bool b = x > 3 && (y += 5) > 0; x > 1 ? (y += 1) : (y += 10);"
                                     "for (int i = 0; i < 3; i++) {} return y * 10 + i;"),
                        173);
}
END_TEST

// Written with the fewest parentheses that keep its tree, if it binds at least as tightly as `least`.
static uint32_t random_expression(uint32_t *state, Text *text, int depth, int least)
{
    static const struct {
        const char *symbol;
        int precedence;
    } operators[] = {{"|", 1}, {"^", 2}, {"&", 3}, {"+", 4}, {"-", 4}, {"*", 5}};
    if (!depth || !next_random(state, 6)) {
        uint32_t number = next_random(state, 40);
        text_format(text, number % 2 ? "%uu" : "~(n + %u)", number);
        return number % 2 ? number : ~(2 + number);
    }
    uint32_t which = next_random(state, COUNT_OF(operators));
    int precedence = operators[which].precedence;
    text_add(text, precedence < least ? "(" : "");
    uint32_t a = random_expression(state, text, depth - 1, precedence);
    text_format(text, " %s ", operators[which].symbol);
    uint32_t b = random_expression(state, text, depth - 1, precedence + 1);
    text_add(text, precedence < least ? ")" : "");
    const uint32_t results[] = {a | b, a ^ b, a & b, a + b, a - b, a * b};
    return results[which];
}

START_TEST(operators_bind_as_in_c)
{
    uint32_t state = (uint32_t)_i;
    Text text = {.arena = context->arena};
    uint32_t expected = random_expression(&state, &text, 5, 0);
    const char *body = format_string(context->arena, "uint n = x; return (%s) %% 65521;", text_string(&text));
    ck_assert_double_eq(value_of("", body), expected % 65521);
}
END_TEST

START_TEST(long_sums_and_long_functions_have_no_limit)
{
    const char *body =
        format_string(context->arena, "float s = 0; %s return s%s;", repeated("s += x;", 5000), repeated(" + x", 5000));
    ck_assert_double_eq(value_of("", body), 20000);
}
END_TEST

// A row with one token dropped, doubled or moved gets IR that is well formed, or an error.
START_TEST(a_slip_of_the_hand_gets_an_error_or_sound_ir)
{
    uint32_t state = (uint32_t)_i;
    bool is_glsl = *rows[_i].above == '#';
    Tokens tokens = lex_string(context, format_string(context->arena, "%s float f(float x) { %s }",
                                                      rows[_i].above + (is_glsl ? strlen(GLSL) : 0), rows[_i].body));
    for (int round = 0; round < 10; round++) {
        uint32_t dropped = next_random(&state, tokens.count), added = next_random(&state, 2 * tokens.count);
        Text text = {.arena = context->arena};
        FOR_EACH (i, tokens)
            text_format(&text, "%s %s ", i == dropped && round % 2 ? "" : tokens.items[i].text,
                        i == added ? tokens.items[dropped].text : "");
        context->diagnostics.count = 0;
        Module *module = read_for("f", format_string(context->arena, "%s%s", is_glsl ? GLSL : "", text_string(&text)));
        ck_assert(has_errors(context) || module->requested.count == 1);
    }
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("lowering");
    TCase *tests = add_case(suite, "values");
    tcase_add_loop_test(tests, gives_the_value, 0, COUNT_OF(rows));
    tcase_add_test(tests, hlsl_2018_runs_both_sides_and_leaks_loop_variables);
    tcase_add_loop_test(tests, operators_bind_as_in_c, 0, 40);
    tcase_add_test(tests, long_sums_and_long_functions_have_no_limit);
    tcase_add_loop_test(tests, a_slip_of_the_hand_gets_an_error_or_sound_ir, 0, COUNT_OF(rows));
    return suite;
}

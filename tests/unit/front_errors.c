// The front end's messages, word for word.
#include "modules.h"

#define GLSL "#version 450\n"
#define IN_F(body) "float f(float x) { " body " }"
#define COPY_THE_OBJECT "call the method on a local copy of the object, and assign that back"
#define REACHES_ITS_OBJECT                                                                                             \
    "a method that reaches its own object through 's' while that changes is not supported | 'm' leads here "           \
    "| " COPY_THE_OBJECT
#define PAIR "DifferentialPair<float>"

// Each is read with --fwd f, and must say just this: its messages, without their places.
// clang-format off
static const struct {
    const char *source, *said;
} rows[] = {
    {IN_F("float roughness = x; return roughnes;"), "undeclared name 'roughnes' | did you mean 'roughness'?"},
    {IN_F("return saturat(x);"), "undeclared function 'saturat' | did you mean 'saturate'?"},
    {IN_F("flaot y = x; return y * y;"), "undeclared type 'flaot' | did you mean 'float'?"},
    {"struct S { float albedo; };" IN_F("S s; return s.albdo;"), "'S' has no field 'albdo' | did you mean 'albedo'?"},
    {IN_F("return g(x);") "float g(float x) { return x; }", "undeclared function 'g' | it is declared only here, further down"},
    {IN_F("x = a; if (x > 0) x = b; return c;"), "undeclared name 'a' | undeclared name 'b' | undeclared name 'c'"},
    {IN_F("x = x * 2 return x;"), "expected ';' after the expression, found 'return'"},
    {IN_F("return (x + ;"), "expected an expression, found ';'"},
    {IN_F("return 1.5q;"), "'1.5q' is not a number"},
    {IN_F("return;"), "'f' returns 'float'"},
    {IN_F("break;"), "'break' is not inside a loop or a switch"},
    {IN_F("float3 v = x.xx; return x;"), "cannot convert 'float2' to 'float3'"},
    {IN_F("return float3(x, x).x;"), "too few values for 'float3'"},
    {IN_F("float2 v = {x, x, x}; return x;"), "too many values for 'float2'"},
    {IN_F("float2 v = x; return v.z;"), "'float2' has no member 'z'"},
    {IN_F("float a[2]; return a[2];"), "index 2 is outside 'float[2]'"},
    {IN_F("const float y = x; y = 1; return y;"), "this cannot be assigned to"},
    {IN_F("float2 v; v.xx = x; return x;"), "this cannot be assigned to"},
    {GLSL IN_F("return (vec2(x) + vec3(x)).x;"), "'vec2' and 'vec3' do not have the same shape"},
    {GLSL IN_F("return (mat2(x) * vec3(x)).x;"), "'*' cannot be applied to 'mat2' and 'vec3'"},
    {"void g(out float y) { y = 0; }" IN_F("g(1.0); return x;"), "'g' writes to its parameter 'y', so this must be a variable that can change"},
    {"float g(float3 v) { return v.x; }" IN_F("return g(x.xx);"), "no overload of 'g' takes (float2) | there is 'float g(float3 v)'"},
    {"float g(float2 v); float g(float3 v);" IN_F("return g(x);"),
     "more than one overload of 'g' takes (float) | there is 'float g(float2 v)' | there is 'float g(float3 v)' | "
     "cast the arguments to the types that are meant"},

    {"struct S { float v; void add(inout float w) { v += 1; w *= v; } };" IN_F("S s = {x}; s.add(s.v); return s.v;"),
     "an argument that 'add' may change, and that may be part of its object is not supported | " COPY_THE_OBJECT},
    {"float g(); struct S { float v; float m() { v *= 2; return g(); } }; static S s; float g() { return s.v; }"
     IN_F("s.v = x; return s.m();"), REACHES_ITS_OBJECT},
    {"void g(); struct S { float v; float m() { g(); return v; } }; static S s[2]; void g() { s[1].v *= 2; }"
     IN_F("s[1].v = x; return s[int(x)].m();"), REACHES_ITS_OBJECT},
    {"namespace N { float k() { return 2; } }" IN_F("return k() * x;") "using namespace N;", "undeclared function 'k'"},
    {IN_F("static float sum, count; sum += x; return sum;"), "a static local that changes is not supported | declare it outside the function"},
    {IN_F("static const float first = x; return first;"),
     "a static local whose initializer can change is not supported | remove 'static', or declare it outside the function"},
    {IN_F("RayDesc ray; return x;"), "'RayDesc' is not supported | move it to a function of its own, whose arguments need no gradient"},
    {"struct S { uint a : 4; };" IN_F("S s; return x;"), "a bit field is not supported | use a whole integer, with shifts and masks"},
    {IN_F("float a[1 << 25]; return x;"), "an array of more than 16777216 numbers is not supported | keep the data in a buffer"},
    {"struct S { S s; };" IN_F("S s; return x;"), "this is nested more than 1000 levels deep, or is defined in terms of itself"},

    {"template <typename T> struct S { DifferentialPair<T> p; };" IN_F("return x;"),
     "a pair, an operator or a 'let' that depends on 'T' is not supported | write it in a function template, outside the struct"},

    {"#define f_fwd 1\n" IN_F("return x;"), "'f_fwd' is a macro, and a derivative of 'f' needs that name"},
    {"float g(float x);", "--fwd: the file has no function 'f'"},
    {"template <typename T> T f(T x) { return x; }", "--fwd: 'f' is a template; name an instance by its types"},
    {"int f(int n) { return n; }", "'f' has nothing to differentiate | neither its parameters nor its result carry a gradient"},
    {IN_F("return x;") "float f_fwd(float x, float d, out float r);",
     "'f_fwd' is already declared, and a derivative of 'f' needs that name | rename it, or call the derivative through fwd_diff or bwd_diff"},
    {IN_F("return x;") "void main() { fwd_diff(f)(1.0); }", "no derivative of 'f' takes (float) | there is '" PAIR " fwd_diff(f)(" PAIR " x)'"},
    {IN_F("return x;") "void main() { DifferentialPair<int> p; }", "'int' has no Differential, because nothing in it carries a gradient"},

    {"float g(" PAIR " x); [ForwardDerivative(g)]" IN_F("return x;"),
     "'g' does not have the signature of a forward derivative of 'f' | for this 'f', expected '" PAIR " g(" PAIR " x)'"},
    {IN_F("return x;") "[BackwardDerivativeOf(f)] void g(" PAIR " x, float d) {}",
     "'g' does not have the signature of a backward derivative of 'f' | for this 'f', expected 'void g(inout " PAIR " x, float d_result)'"},
    {IN_F("return x;") "template <typename T> [ForwardDerivativeOf(f)] T g(DifferentialPair<T> x) { return x.d; }",
     "'g' does not have the signature of a forward derivative of 'f' | for this 'f', expected '" PAIR " g(" PAIR " x)'"},
    {IN_F("return x;") "[PrimalSubstituteOf(f)] float g(float x); [PrimalSubstituteOf(f)] float h(float x);",
     "'f' has a second substitute | the first is 'g'"},
    {"[ForwardDerivative(nowhere)]" IN_F("return x;"), "undeclared function 'nowhere'"},
};
// clang-format on

START_TEST(says_what_is_wrong)
{
    read_for("f", rows[_i].source);
    ck_assert_str_eq(said(), rows[_i].said);
}
END_TEST

START_TEST(deep_nesting_is_refused)
{
    static const char *const shapes[][3] = {{"(", "x", ")"},     {"{", "", "}"},       {"-", "x", ""},
                                            {"if (x) ", "", ""}, {"x = ", "x", ""},    {"sin(", "x", ")"},
                                            {"", "x", ".x"},     {"x ? x : ", "x", ""}};
    read_for("f", format_string(context->arena, IN_F("%s %s %s; return x;"),
                                repeated(format_string(context->arena, "%s ", shapes[_i][0]), 20000), shapes[_i][1],
                                repeated(shapes[_i][2], 20000)));
    assert_holds(said(), "this is nested more than 1000 levels deep");
}
END_TEST

static const char every_statement[] =
    IN_F("for (int k = 0; k < 2; k++) if (x > 0) x *= 2; else do x++; while (x < 0); "
         "while (x < 3) { switch (int(x)) { case 1: x += 2; break; default: x++; } } return x;");

START_TEST(a_body_that_is_cut_short_is_an_error)
{
    read_for("f", format_string(context->arena, "%.*s", _i, every_statement));
    ck_assert(has_errors(context));
}
END_TEST

START_TEST(a_fault_in_a_callee_waits_until_it_is_needed)
{
    const Function *f =
        read_for("f", "float g() { return nowhere; }" IN_F("return g() * x;"))->requested.items[0]->primal;
    ck_assert_str_eq(said(), "");
    const Function *g = f->body->first->callee;
    ck_assert(!g->body && g->unread.reasons.count == 1);
    ck_assert_str_eq(g->unread.reasons.items[0]->message, "undeclared name 'nowhere'");
}
END_TEST

START_TEST(flags_say_what_they_could_not_find)
{
    static const char *const cases[][3] = {
        {"shdae", NULL, "--fwd: the file has no function 'shdae' | did you mean 'shade'?"},
        {"shade(float2, int)", NULL,
         "--fwd: the file has no function 'shade(float2, int)' | there is 'float shade(float x, int n)'"},
        {"shade(float", NULL, "expected ',' or ')' after the type, found the end of the option"},
        {"shade", "gian",
         "--wrt: 'gian' is neither a global nor a parameter of a function that is asked for | did you mean 'gain'?"},
        {"shade", "n", "--wrt: parameter 'n' of 'shade' carries no gradient"},
        {"shade", "gain",
         "a gradient through the initializer of 'twice' is not supported | "
         "it reads 'gain', which carries gradients: compute it in a function instead"},
    };
    if (cases[_i][1])
        PUSH(context->arena, flags.wrt, cases[_i][1]);
    read_for(cases[_i][0],
             "float gain; static float twice = 2 * gain; float shade(float x, int n) { return x * twice; }");
    ck_assert_str_eq(said(), cases[_i][2]);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("front errors");
    TCase *tests = add_case(suite, "messages");
    tcase_add_loop_test(tests, says_what_is_wrong, 0, COUNT_OF(rows));
    tcase_add_loop_test(tests, deep_nesting_is_refused, 0, 8);
    tcase_add_loop_test(tests, a_body_that_is_cut_short_is_an_error, (int)strcspn(every_statement, "{") + 1,
                        (int)strlen(every_statement));
    tcase_add_test(tests, a_fault_in_a_callee_waits_until_it_is_needed);
    tcase_add_loop_test(tests, flags_say_what_they_could_not_find, 0, 6);
    return suite;
}

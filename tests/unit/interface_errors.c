// The messages about interfaces and generics, word for word; and that a slip in such a file never crashes the reader.
#include "modules.h"

#define I "interface I { float g(float x); };"
#define G "float g(float x) { return x; }"
#define S "struct S : I {" G "};"
#define F "float f(float x) { I i = S(); return i.g(x); }"
#define HERE " | it is required here"
#define MISMATCH "'g' does not match the method of 'I': "

// Each is read with --fwd f, and must say just this: its messages, without their places.
// clang-format off
static const struct {
    const char *source, *said;
} rows[] = {
    {I S F, ""},
    {I "struct S : I { };" F, "'S' lacks 'g', which 'I' requires" HERE},
    {I "struct S : I { float g(float x, float y) { return x; } };" F, MISMATCH "it does not take (float)" HERE},
    {I "struct S : I { float3 g(float x) { return x; } };" F, MISMATCH "it returns 'float3', not 'float'" HERE},
    {I "struct S : I { float g(inout float x) { return x; } };" F, MISMATCH "its parameter 'x' differs" HERE},
    {I "struct S : I { float g(int x) { return x; } };" F, MISMATCH "its parameter 'x' differs" HERE},
    {I "struct S : I { float a; float g(float x) { return a = x; } };" F,
     MISMATCH "it changes its object, and the interface does not say [mutating]" HERE},
    {"interface I { static float g(float x); };" S F, MISMATCH "it is not static" HERE},
    {"interface I { associatedtype A; property p : float { get; } };" S F,
     "'S' lacks 'A', which 'I' requires" HERE " | 'S' lacks 'get p', which 'I' requires" HERE},
    {I "float f(float x) { I i; return x; }",
     "'I' has no implementation, so it can have no value | declare a struct that implements it, as in 'struct S : I'"},
    {"[anyValueSize(4)]" I "struct S : I { float2 a;" G "};" F,
     "'S' has 8 bytes, more than the anyValueSize(4) of 'I' | raise the size here, or remove it"},
    {"[anyValueSize(4)]" I S "float f(float x) { return createDynamicObject<I>(0, x.xx).g(x); }",
     "the data has 8 bytes, more than the anyValueSize(4) of 'I'"},
    {I S "float f(float x) { return createDynamicObject<S>(0, x).g(x); }",
     "expected 'createDynamicObject<Interface, Data>(number, data)'"},
    {I "struct S : I { double a;" G "}; float f(float x) { return createDynamicObject<I>(0, x.xx).g(x); }",
     "a field of type 'double' made of data of another size is not supported | give the data a field of that size in the same place"},
    {I "struct T : I {" G "}; struct S {" G "};" F, "'S' does not implement 'I'"},
    {I "struct S {" G "}; float h<T : I>(T t) { return 1; } float f(float x) { S s; return h(s); }",
     "'S' does not implement 'I' | 'h' asks that of its parameter 'T'"},
    {"T h<T>(T t) where T : IFloat { return t; } float f(float x) { return h(true); }",
     "'bool' does not implement 'IFloat' | 'h' asks that of its parameter 'T'"},
    {I "struct S : I { I inner;" G "};" F,
     "a value of 'S' that can hold another is not supported | give the inner value an interface of its own, or make its type a generic's parameter"},
    {I S "cbuffer C { I i; }; float f(float x) { return i.g(x); }",
     "an interface's value that the host supplies, but for an element of a structured buffer, is not supported | "
     "supply a number and data, and call createDynamicObject"},
    {I S "struct T : I { Texture2D t;" G "};" F,
     "a value of 'I', whose implementations hold different resources, is not supported | keep an index in the struct, and the resource outside it"},
    {I S "float f(float x) { I i = S(); return (i as S).value.g(x); }", "'as' is not supported | test the value with 'is', and then cast it"},
    {"struct D : IDifferentiable { float b; }; struct S : IDifferentiable { typedef D Differential; float a; }; float f(float x) { S s; return x; }",
     "a Differential that lacks 'float a' in its place is not supported | give it one field for each field that carries a gradient, "
     "in the same order, named alike or by [DerivativeMember]; mark the other fields no_diff"},
    {"struct S : IDifferentiable { typedef S Differential; float a; static S dadd(S a, S b) { return a; } }; float f(S s) { return s.a; }",
     "this 'dadd' does not give the sum of each field, as derivatives do | only the file's own calls use it"},
    {"struct S : IDifferentiable { typedef S Differential; float a; static S dzero() { return {1}; } }; float f(S s) { return s.a; }",
     "this 'dzero' does not give zero in each field, as derivatives do | only the file's own calls use it"},
    {"struct S { property p : float { get { return 1; } } }; float f(float x) { S s; s.p = x; return x; }",
     "this cannot be assigned to, because it has no 'set'"},
    {"import shapes; float f(float x) { return x; }", "'import' is not supported | give the file the extension .slang, or use #include"},
    {"float extension(float property) { float This = property, Array = 2, where = 3; return This * Array < where; }"
     "float f(float x) { return extension(x); }", ""},
};

// Each word stands apart.
static const char *const SOUND =
    "[ anyValueSize ( 16 ) ] interface I : IDifferentiable { associatedtype A : J ; [ mutating ] A g ( float x ) ; "
    "property p : float { get ; set ; } } interface J { float h ( ) { return 1 ; } } "
    "struct L < T : IFloat , let N : int = 2 > : J { Array < T , N > a ; __subscript ( int i ) -> T { get { return a [ i ] ; } } } "
    "struct S : I { typealias A = L < float > ; float p = 1 ; __init ( float x ) { p = x ; } A g ( float x ) { return { { x , p } } ; } } "
    "struct U : I , J { typedef This A ; typedef U Differential ; float p ; This g ( float x ) { return this ; } } "
    "extension < T : J > T { float k ( ) { return h ( ) ; } } StructuredBuffer < I > all ; static I one = S ( 1 ) ; "
    "__func_extension fwd_diff ( m ) ( DifferentialPair < float > x ) -> DifferentialPair < float > { return x ; } "
    "float m ( float x ) { return x ; } "
    "float f ( float x ) { I i = x > 0 ? all [ 0 ] : createDynamicObject < I > ( 1 , x ) ; i . p += one . p ; "
    "return i is S ? i . g ( x ) . k ( ) : m ( S ( x ) . g ( x ) [ 1 ] ) ; }";
// clang-format on

START_TEST(says_what_is_wrong)
{
    read_for("f", rows[_i].source);
    ck_assert_str_eq(said(), rows[_i].said);
}
END_TEST

// Seed 0 changes nothing. The others drop, repeat or replace a word; whatever is still read must be valid IR.
START_TEST(a_slip_is_read_or_refused)
{
    uint32_t state = (uint32_t)_i * 2654435761U;
    VEC(const char *) words = {0};
    for (const char *at = SOUND; *at; at += strcspn(at, " "), at += *at == ' ')
        PUSH(context->arena, words, format_string(context->arena, "%.*s ", (int)strcspn(at, " "), at));
    uint32_t place = next_random(&state, (uint32_t)words.count), how = next_random(&state, 3);
    const char *other = words.items[next_random(&state, (uint32_t)words.count)];
    if (_i)
        words.items[place] =
            how ? format_string(context->arena, "%s%s", how == 1 ? words.items[place] : "", other) : "";
    Text text = {.arena = context->arena};
    FOR_EACH (i, words)
        text_add(&text, words.items[i]);
    const Module *module = read_for("f", text_string(&text));
    ck_assert(has_errors(context) || module->requested.items[0]->primal->body);
    if (!_i)
        ck_assert_str_eq(said(), "");
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("interface errors");
    TCase *tests = add_case(suite, "messages");
    tcase_add_loop_test(tests, says_what_is_wrong, 0, COUNT_OF(rows));
    tcase_add_loop_test(tests, a_slip_is_read_or_refused, 0, 300);
    return suite;
}

// judge DSHADE FILE hlsl|glsl: works out what kind of test FILE is, and runs it in the current folder.
// Exits with 0 if it passes, 77 if it is skipped, and 1 if it fails.
#include "runner.h"

#include <string.h>

enum { PROGRAM_FLOATS = 256 };

static bool is_met(const Test *test, const char *need)
{
    if (!strcmp(need, "dxc"))
        return !test->hlsl || have_dxc();
    if (!strcmp(need, "long-loops"))
        return runs_long_loops(open_device());
    if (!strcmp(need, "later-driver"))
        return !strstr(host_device_name(open_device()), "llvmpipe (LLVM 15.");
    if (!strcmp(need, "compute-derivatives"))
        return runs_compute_derivatives(open_device());
    if (!g_str_has_prefix(need, "VK_"))
        fail("'%s' is nothing that a test can need", need);
    return host_has_extension(open_device(), need);
}

static void check_program(const Test *test)
{
    GArray *expected = parse_numbers(g_strjoinv(" ", directives(test, "expect")));
    if (!expected->len || expected->len > PROGRAM_FLOATS)
        fail("'// expect:' takes 1 to %d numbers", PROGRAM_FLOATS);
    Host *host = open_device();
    for (char **spirv = build_modules(test, source_text(test), NULL, "comp"); *spirv; spirv++) {
        float *numbers = device_floats(host, 0, PROGRAM_FLOATS), *results = device_floats(host, 1, PROGRAM_FLOATS);
        for (int i = 0; i < PROGRAM_FLOATS; i++)
            numbers[i] = (float)i;
        run_shader(host, *spirv, 1);
        for (unsigned i = 0; i < expected->len; i++)
            if (!is_close(results[i], g_array_index(expected, double, i), 1e-4))
                fail("%s: result %u is %g, not %g", *spirv, i, results[i], g_array_index(expected, double, i));
    }
}

static void check(const Test *test)
{
    double status = 0;
    directive_numbers(test, "exit", &status, 1);
    bool refused = status != 0 || strstr(test->text, "// <- error");
    bool compiles = has_directive(test, "compiles"), program = has_directive(test, "expect");
    if (refused + compiles + program + has_directive(test, "at") + has_directive(test, "groups") > 1)
        fail("a test has only one of an error, '// compiles:', '// expect:', '// at:' and '// groups:'");

    if (has_directive(test, "groups"))
        check_kernel(test);
    else if (compiles)
        build_modules(test, source_text(test), NULL, *directives(test, "compiles"));
    else if (program)
        check_program(test);
    else if (!refused && matches("^// at: |\\b(float4|vec4)\\s+f\\s*\\(", test->text))
        check_function(test);
    else if (matches("// <- |^// (contains|lacks|stderr|exit): ", test->text))
        transpile(test, source_text(test), NULL);
    else
        fail("the test expects nothing");
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage: judge DSHADE FILE hlsl|glsl");
    Test test = test_read(argv[1], argv[2], argv[3]);
    for (char **need = directive_words(&test, "needs"); *need; need++)
        if (!is_met(&test, *need))
            skip("needs %s", *need);
    check(&test);
    repeat_with_other_waves(argv);
    pass();
}

// dshade's own SPIR-V, beside that of the compilers.
#include "runner.h"

#include <string.h>

static bool is_from_glslang(const char *path)
{
    enum { GENERATOR_AT = 8, GLSLANG = 8 };
    uint32_t generator;
    memcpy(&generator, read_file(path) + GENERATOR_AT, sizeof generator);
    return generator >> 16 == GLSLANG;
}

static char *write_directly(const Test *test, const char *source, const char *const *more_flags, const char *stage)
{
    Report report = plan_report(test, more_flags);
    GStrvBuilder *flags = g_strv_builder_new();
    g_strv_builder_add_many(flags, "--stage", stage, NULL);
    g_strv_builder_addv(flags, (const char **)report.flags);
    char *output = g_strconcat(test->name, ".", test->extension, ".spv", NULL);
    Outcome outcome =
        run_dshade(test, (const char *const *)g_strv_builder_end(flags), write_file(test->input, source), output);
    if (outcome.status || matches("Sanitizer|runtime error:", outcome.err))
        fail("dshade does not write %s:\n%s", output, outcome.err);
    bool expected = directive_has_word(test, "route", "glslang") || (!test->hlsl && strcmp(stage, "comp") != 0);
    if (is_from_glslang(output) != expected)
        fail("%s %s through glslang", output, expected ? "did not go" : "went");
    keep_beside_report(report, output);
    return output;
}

char **build_modules(const Test *test, const char *source, const char *const *more_flags, const char *stage)
{
    GStrvBuilder *modules = g_strv_builder_new();
    bool direct = is_for_vulkan(test) && !directive_has_word(test, "route", "none");
    bool is_alone = directive_has_word(test, "route", "only");
    bool shows_stage = test->hlsl || matches("local_size_|gl_(GlobalInvocationID|FragCoord|Position)", source);
    Report report = direct && !is_alone && shows_stage ? plan_report(test, more_flags) : (Report){NULL, more_flags};
    const char *output = is_alone ? NULL : transpile(test, source, report.flags);
    const char *own = direct ? write_directly(test, source, more_flags, stage) : NULL;
    // Only dshade gives HLSL's quad operations a derivative group, so the other modules can run without that feature.
    if (own && !is_alone && has_derivative_group(own) && !runs_compute_derivatives(open_device()))
        own = NULL;
    // Only the size of a wave differs in a repeat. dshade's own module is made from the same text as the compilers'.
    for (char **module = output && !(own && is_repeat()) ? compile_everywhere(test, output, stage) : NULL;
         module && *module; module++) {
        g_strv_builder_add(modules, *module);
        if (!test->hlsl || !is_from_glslang(*module)) // the report of HLSL has DXC's bindings and layouts
            keep_beside_report(report, *module);
    }
    if (own && (!is_repeat() || uses_waves(own)))
        g_strv_builder_add(modules, own);
    return g_strv_builder_end(modules);
}

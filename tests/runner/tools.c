// Files, and the programs that a test runs: dshade, glslang and dxc.
#include "runner.h"

#include <string.h>
#include <sys/wait.h>

bool have_dxc(void)
{
    return g_find_program_in_path("dxc") != NULL;
}

char *read_file(const char *path)
{
    char *text;
    GError *error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        fail("%s", error->message);
    return text;
}

const char *write_file(const char *path, const char *text)
{
    GError *error = NULL;
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error))
        fail("%s", error->message);
    return path;
}

static Outcome run(GStrvBuilder *command)
{
    char **words = g_strv_builder_end(command);
    Outcome outcome;
    GError *error = NULL;
    int status;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &outcome.out, &outcome.err, &status, &error))
        fail("%s", error->message);
    if (!WIFEXITED(status))
        fail("%s crashed: %s\n%s", g_strjoinv(" ", words), g_strsignal(WTERMSIG(status)), outcome.err);
    outcome.status = WEXITSTATUS(status);
    return outcome;
}

Outcome run_dshade(const Test *test, const char *const *more_flags, const char *input, const char *output)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, test->dshade, "-I", test->folder, NULL);
    g_strv_builder_addv(command, (const char **)directive_words(test, "flags"));
    if (more_flags)
        g_strv_builder_addv(command, (const char **)more_flags);
    g_strv_builder_add_many(command, input, "-o", output, NULL);
    return run(command);
}

static void run_compiler(const char *name, GStrvBuilder *command, char **flags, const char *path)
{
    if (flags)
        g_strv_builder_addv(command, (const char **)flags);
    g_strv_builder_add(command, path);
    Outcome outcome = run(command);
    if (outcome.status)
        fail("%s refuses %s:\n%s%s", name, path, outcome.err, outcome.out);
}

bool is_for_vulkan(const Test *test)
{
    return test->hlsl || !has_directive(test, "compiles") || matches("#\\s*version\\s+4[56]0", test->text);
}

// Returns NULL for OpenGL's versions of GLSL, which are only validated.
static char *glslang(const Test *test, const char *path, const char *stage, char **flags)
{
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "glslangValidator", "-S", stage, NULL);
    char *spirv = NULL;
    if (is_for_vulkan(test)) {
        spirv = g_strconcat(path, ".glslang.spv", NULL);
        // Past SPIR-V 1.3, which is Vulkan 1.1's, glslang 12 writes invalid buffers for HLSL.
        const char *target = test->hlsl ? "vulkan1.1" : "vulkan1.2";
        g_strv_builder_add_many(command, "-V", "--target-env", target, "--auto-map-locations", "-o", spirv, NULL);
    }
    if (test->hlsl)
        g_strv_builder_add_many(command, "-D", "-e", "main", NULL);
    run_compiler("glslang", command, flags, path);
    return spirv;
}

static const char *dxc_profile(const char *stage)
{
    if (!strcmp(stage, "frag"))
        return "ps_6_6";
    return !strcmp(stage, "vert") ? "vs_6_6" : "cs_6_6";
}

static char *dxc(const Test *test, const char *path, const char *stage, char **flags, bool spirv)
{
    char *output = g_strconcat(path, spirv ? ".dxc.spv" : ".dxil", NULL);
    const char *version = directive_has_word(test, "flags", "2018") ? "2018" : "2021";
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "dxc", "-T", dxc_profile(stage), "-HV", version, "-Fo", output, NULL);
    if (matches("\\bfloat16_t", test->text))
        g_strv_builder_add(command, "-enable-16bit-types");
    if (spirv)
        g_strv_builder_add_many(command, "-spirv", "-fspv-target-env=vulkan1.2", NULL);
    else /* With those markers, DXC 1.6 may make invalid DXIL of an array in a loop that has a `break`. */
        g_strv_builder_add(command, "-disable-lifetime-markers");
    run_compiler(spirv ? "dxc -spirv" : "dxc", command, flags, path);
    return output;
}

char **compile_everywhere(const Test *test, const char *path, const char *stage)
{
    GStrvBuilder *modules = g_strv_builder_new();
    if (test->hlsl && have_dxc()) {
        dxc(test, path, stage, NULL, false);
        g_strv_builder_add(modules, dxc(test, path, stage, NULL, true));
    }
    if (!test->hlsl || !directive_has_word(test, "needs", "dxc")) {
        char *spirv = glslang(test, path, stage, NULL);
        if (spirv)
            g_strv_builder_add(modules, spirv);
    }
    return g_strv_builder_end(modules);
}

char *compile_reference(const Test *test, const char *source)
{
    GStrvBuilder *builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "-DREFERENCE", g_strconcat("-I", test->folder, NULL), NULL);
    for (char **flag = directive_words(test, "flags"); *flag; flag++)
        if (g_str_has_prefix(*flag, "-D"))
            g_strv_builder_add(builder, strcmp(*flag, "-D") ? *flag : g_strconcat("-D", flag[1], NULL));
    char **flags = g_strv_builder_end(builder);
    const char *path = write_file(g_strconcat("reference.", test->extension, NULL), without_annotations(source));
    return test->hlsl && have_dxc() ? dxc(test, path, "comp", flags, true) : glslang(test, path, "comp", flags);
}

const char *specialized(const Test *test, const char *spirv)
{
    if (!has_directive(test, "specialize"))
        return spirv;
    char *changed = g_strconcat(spirv, ".specialized", NULL);
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "spirv-opt", "--skip-validation", "--set-spec-const-default-value",
                            g_strjoinv(" ", directives(test, "specialize")), "-o", changed, NULL);
    run_compiler("spirv-opt", command, NULL, spirv);
    return changed;
}

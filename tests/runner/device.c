// The Vulkan host as tests use it: any failure is the test's verdict.
#include "runner.h"

#include <math.h>

#include "instance.h"

// lavapipe's waves have a lane for each 32 bits of this variable.
#define WIDTH_VARIABLE "LP_NATIVE_VECTOR_WIDTH"
#define REPEAT_VARIABLE "JUDGE_REPEATS"
enum { LANE_BITS = 32 };

// The lanes of the lavapipe on which a shader has used wave operations, or 0.
static unsigned lanes_that_ran;

static bool is_lavapipe(const Host *host)
{
    return g_str_has_prefix(host_device_name(host), "llvmpipe");
}

Host *open_device(void)
{
    const char *width = g_getenv(WIDTH_VARIABLE);
    if (width) // lavapipe's cache would give back code that was compiled for another width
        g_setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    g_setenv("DSHADE_VALIDATE_VULKAN", "1", true);
    Host *host = host_open();
    if (!host)
        fail("cannot open a Vulkan device");
    if (width && is_lavapipe(host) && g_ascii_strtoull(width, NULL, 10) != (guint64)host_lanes(host) * LANE_BITS)
        fail("lavapipe has %u lanes at " WIDTH_VARIABLE "=%s", host_lanes(host), width);
    return host;
}

float *device_floats(Host *host, unsigned binding, size_t count)
{
    float *floats = host_buffer(host, binding, count * sizeof *floats);
    if (!floats)
        fail("cannot make a buffer");
    return floats;
}

static bool has_capability(const char *spirv, uint32_t first, uint32_t last)
{
    enum { HEADER_WORDS = 5, OP_CAPABILITY = 0x00020011 };
    for (const uint32_t *word = (uint32_t *)read_file(spirv) + HEADER_WORDS; word[0] == OP_CAPABILITY; word += 2)
        if (word[1] >= first && word[1] <= last)
            return true;
    return false;
}

bool uses_waves(const char *spirv)
{
    enum { FIRST_OF_WAVES = 61, LAST_OF_WAVES = 68 };
    return has_capability(spirv, FIRST_OF_WAVES, LAST_OF_WAVES);
}

bool has_derivative_group(const char *spirv)
{
    enum { QUADS = 5288, LINEAR = 5350 };
    return has_capability(spirv, QUADS, QUADS) || has_capability(spirv, LINEAR, LINEAR);
}

HostPipeline *load_shader(Host *host, const char *spirv)
{
    HostPipeline *pipeline = host_load(host, spirv);
    if (!pipeline)
        fail("cannot load %s", spirv);
    if (is_lavapipe(host) && uses_waves(spirv))
        lanes_that_ran = host_lanes(host);
    return pipeline;
}

void run_shader(Host *host, const char *spirv, unsigned groups)
{
    if (!host_dispatch(host, load_shader(host, spirv), groups, 1, 1))
        fail("cannot run %s", spirv);
}

bool is_repeat(void)
{
    return g_getenv(REPEAT_VARIABLE) != NULL;
}

// lavapipe reads the variable once, so each size takes a process of its own.
void repeat_with_other_waves(char **command)
{
    if (!lanes_that_ran || g_getenv(WIDTH_VARIABLE))
        return;
    for (unsigned lanes = 4; lanes <= 16; lanes *= 2) {
        if (lanes == lanes_that_ran)
            continue;
        char *width = g_strdup_printf("%u", lanes * LANE_BITS), *said = "";
        char **environment = g_environ_setenv(g_get_environ(), WIDTH_VARIABLE, width, true);
        environment = g_environ_setenv(environment, REPEAT_VARIABLE, "1", true);
        int status;
        if (!g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &said, &status, NULL) ||
            status)
            fail("%s(with waves of %u lanes: " WIDTH_VARIABLE "=%s)", said, lanes, width);
    }
}

// Debian 12's lavapipe silently ends a thread's loops after 65,535 trips in all.
bool runs_long_loops(Host *host)
{
    const Test probe = {.folder = ".", .extension = "glsl", .text = ""};
    const char *spirv = compile_reference(&probe, "#version 450\n"
                                                  "layout(binding = 0) buffer Cells { float goal, trips; };\n"
                                                  "void main() { while (trips < goal) trips += 1.0; }\n");
    float *cells = device_floats(host, 0, 2);
    cells[0] = 100000;
    run_shader(host, spirv, 1);
    return cells[1] == cells[0];
}

// The host prefers KHR's extension, and a validation layer that is older than it refuses the shaders.
bool runs_compute_derivatives(Host *host)
{
    if (host_has_extension(host, "VK_KHR_compute_shader_derivatives"))
        return host_validation_version() >= VK_MAKE_API_VERSION(0, 1, 3, 295);
    return host_has_extension(host, "VK_NV_compute_shader_derivatives");
}

bool is_close(double got, double wanted, double tolerance)
{
    return fabs(got - wanted) <= tolerance * (fabs(wanted) + 0.01);
}

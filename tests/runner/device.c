// The Vulkan host as tests use it: any failure is the test's verdict.
#include "runner.h"

#include <math.h>

Host *open_device(void)
{
    Host *host = host_open();
    if (!host)
        fail("cannot open a Vulkan device");
    return host;
}

float *device_floats(Host *host, unsigned binding, size_t count)
{
    float *floats = host_buffer(host, binding, count * sizeof *floats);
    if (!floats)
        fail("cannot make a buffer");
    return floats;
}

void run_shader(Host *host, const char *spirv, unsigned groups)
{
    HostPipeline *pipeline = host_load(host, spirv);
    if (!pipeline || !host_dispatch(host, pipeline, groups, 1, 1))
        fail("cannot run %s", spirv);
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

bool is_close(double got, double wanted, double tolerance)
{
    return fabs(got - wanted) <= tolerance * (fabs(wanted) + 0.01);
}

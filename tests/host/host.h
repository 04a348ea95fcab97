// A small Vulkan host for compute shaders, for the tests and the benchmark. It runs any compiler's module by binding
// numbers, and shares nothing with libdshade-run and the report, so that a fault in those cannot hide one in a
// derivative. Set 0 holds up to HOST_BINDINGS buffers and images, which stay mapped. A call that fails says why on
// stderr.
#ifndef DSHADE_HOST_H
#define DSHADE_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HOST_BINDINGS = 15 };

typedef struct Host Host;
typedef struct HostPipeline HostPipeline;

// Opens the first device, with all that it has of the features that gradient shaders use. NULL on failure.
Host *host_open(void);
// Frees the host with its buffers and pipelines.
void host_close(Host *host);

const char *host_device_name(const Host *host);
// The size of a wave.
uint32_t host_lanes(const Host *host);
bool host_has_extension(const Host *host, const char *name);

// Puts a new zeroed buffer at `binding`, in place of any earlier one, and returns its memory. NULL on failure.
void *host_buffer(Host *host, uint32_t binding, size_t bytes);

// What a GLSL buffer reference to that buffer holds; 0 where the device has no addresses.
uint64_t host_address(const Host *host, uint32_t binding);

// A binding is a storage buffer unless one of the next three calls makes it something else, before any host_load.
void *host_uniforms(Host *host, uint32_t binding, size_t bytes);

// Its texels are four floats each: row by row, slice by slice, level by level. A 2D image has depth 0.
typedef struct {
    uint32_t width, height, depth, levels;
} HostImage;

typedef struct {
    enum { HOST_NEAREST, HOST_BILINEAR, HOST_TRILINEAR } filter;
    enum { HOST_CLAMP, HOST_REPEAT, HOST_MIRROR, HOST_BORDER } address;
} HostSampler;

// A shader may declare a combined sampler at `binding`, or a texture and a sampler that both have it.
float *host_texture(Host *host, uint32_t binding, HostImage shape, HostSampler sampler);
float *host_storage_image(Host *host, uint32_t binding, HostImage shape);
size_t host_texel_count(const HostImage *shape);

// Builds the entry point `main` of a SPIR-V file. NULL on failure, as when it needs a feature that the device lacks.
HostPipeline *host_load(Host *host, const char *path);

// Runs x by y by z groups, and waits until the buffers hold their results.
bool host_dispatch(Host *host, const HostPipeline *pipeline, uint32_t x, uint32_t y, uint32_t z);

// The driver's own figure for a pipeline, such as "VGPRs"; -1 where it has none of that name.
long host_statistic(const Host *host, const HostPipeline *pipeline, const char *name);

#endif

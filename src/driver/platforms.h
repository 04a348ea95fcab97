/* --target: the kinds of device, and what the output must do without so that each of them runs it. */
#ifndef DSHADE_DRIVER_PLATFORMS_H
#define DSHADE_DRIVER_PLATFORMS_H

#include "front/source_map.h"
#include "kernel/kernel.h"

typedef enum Platform {
    PLATFORM_UNSAID,
    PLATFORM_VULKAN,
    PLATFORM_OPENGL,
    PLATFORM_WEBGPU,
    PLATFORM_D3D11,
    PLATFORM_D3D12,
} Platform;

/* PLATFORM_UNSAID for an unknown name. */
Platform platform_named(const char *name);

/* Reports an error if it cannot take that output. */
void check_platform(Context *context, Platform platform, Language language, bool for_spirv);

/* The one that the file itself is written for, if it shows that. */
Platform platform_of_file(const SourceMap *map, bool for_spirv);

/* What `options` says of atomics stays. */
KernelOptions kernel_options_for(Platform platform, KernelOptions options);

#endif

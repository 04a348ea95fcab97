#include "driver/platforms.h"

#include <string.h>

#include "base/diagnostic.h"
#include "front/interface/outline.h"

static const char *const names[] = {[PLATFORM_VULKAN] = "vulkan",
                                    [PLATFORM_OPENGL] = "opengl",
                                    [PLATFORM_WEBGPU] = "webgpu",
                                    [PLATFORM_D3D11] = "d3d11",
                                    [PLATFORM_D3D12] = "d3d12"};

Platform platform_named(const char *name)
{
    for (Platform platform = PLATFORM_VULKAN; platform < COUNT_OF(names); platform++)
        if (!strcmp(name, names[platform]))
            return platform;
    return PLATFORM_UNSAID;
}

void check_platform(Context *context, Platform platform, Language language, bool for_spirv)
{
    bool is_direct3d = platform == PLATFORM_D3D11 || platform == PLATFORM_D3D12;
    if (!is_direct3d && platform != PLATFORM_OPENGL)
        return;
    if (for_spirv || (language == LANGUAGE_HLSL) != is_direct3d) {
        report_error(context, NULL, "--target %s takes %s source, but the output is %s", names[platform],
                     is_direct3d ? "HLSL" : "GLSL",
                     for_spirv     ? "SPIR-V"
                     : is_direct3d ? "GLSL"
                                   : "HLSL");
        report_note(context, NULL, "for SPIR-V that you will translate, use --target vulkan");
    }
}

Platform platform_of_file(const SourceMap *map, bool for_spirv)
{
    Engine engine = map->file->dialect.engine;
    if (for_spirv)
        return PLATFORM_UNSAID;
    if (engine == ENGINE_UNITY || engine == ENGINE_SHADERLAB)
        return PLATFORM_D3D11;
    /* Vulkan allows no uniform outside a block, but for handles. */
    return has_loose_uniform(map) ? PLATFORM_OPENGL : PLATFORM_UNSAID;
}

/* On none of them has every device wave operations, or atomic sums of floats. */
KernelOptions kernel_options_for(Platform platform, KernelOptions options)
{
    if (!platform)
        return options;
    options.no_waves = true;
    if (options.atomics == ATOMICS_DEFAULT || platform == PLATFORM_WEBGPU)
        options.atomics = platform == PLATFORM_WEBGPU ? ATOMICS_SWAP : ATOMICS_EXCHANGE;
    return options;
}

#include "driver/platforms.h"

#include <string.h>

#include "base/diagnostic.h"
#include "pp/lex.h"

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

static bool names_handle(Name word)
{
    static const char *const parts[] = {"sampler", "image", "texture", "subpassInput", "accelerationStructure"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(word, parts[i]) && strstr(word, parts[i]) - word <= (ptrdiff_t)strlen("u64"))
            return true;
    return false;
}

/* Vulkan allows no uniform outside a block, but for handles. */
static bool has_loose_uniform(const Preprocessed *file)
{
    for (const Token *token = file->tokens.items; token->kind != TOKEN_END; token++) {
        if (!token_spells(token, "uniform"))
            continue;
        const Token *end = token + 1;
        bool is_handle = false;
        for (; end->kind == TOKEN_IDENTIFIER; end++)
            is_handle |= end[1].kind == TOKEN_IDENTIFIER && names_handle(end->text);
        if (!is_handle && end - token > 2 && is_listed(end->text, "; , = ["))
            return true;
    }
    return false;
}

Platform platform_of_file(const Preprocessed *file, bool for_spirv)
{
    Engine engine = file->dialect.engine;
    if (for_spirv)
        return PLATFORM_UNSAID;
    if (engine == ENGINE_UNITY || engine == ENGINE_SHADERLAB)
        return PLATFORM_D3D11;
    return file->dialect.language == LANGUAGE_GLSL && has_loose_uniform(file) ? PLATFORM_OPENGL : PLATFORM_UNSAID;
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

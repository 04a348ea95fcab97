// The validator and the disassembler of SPIRV-Tools.
#include <memory>
#include <spirv-tools/libspirv.h>

#include "driver/tools/answers.hpp"

template <typename T> static auto owned(T *thing, void (*destroy)(T *))
{
    return std::unique_ptr<T, void (*)(T *)>(thing, destroy);
}

static auto context_for(SpirvBinary module)
{
    static const spv_target_env environments[] = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2,
                                                  SPV_ENV_VULKAN_1_3};
    return owned(spvContextCreate(environments[module.vulkan_minor]), spvContextDestroy);
}

ToolAnswer validate_spirv(SpirvBinary module, Leniency leniency)
{
    return catching([&] {
        auto options = owned(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
        spvValidatorOptionsSetRelaxBlockLayout(options.get(), leniency.relaxed_layout);
        spvValidatorOptionsSetScalarBlockLayout(options.get(), leniency.scalar_layout);
        spvValidatorOptionsSetUniformBufferStandardLayout(options.get(), leniency.std430_uniforms);
        spvValidatorOptionsSetFriendlyNames(options.get(), false);
        spv_const_binary_t binary = {module.words, module.count};
        spv_diagnostic fault = nullptr;
        bool is_valid =
            spvValidateWithOptions(context_for(module).get(), options.get(), &binary, &fault) == SPV_SUCCESS;
        auto owner = owned(fault, spvDiagnosticDestroy);
        return answer(is_valid ? TOOL_DONE : TOOL_REFUSED, fault ? fault->error : "");
    });
}

ToolAnswer disassemble_spirv(SpirvBinary module)
{
    return catching([&] {
        spv_text text = nullptr;
        uint32_t style = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
        bool is_done = spvBinaryToText(context_for(module).get(), module.words, module.count, style, &text, nullptr) ==
                       SPV_SUCCESS;
        auto owner = owned(text, spvTextDestroy);
        return is_done ? answer(TOOL_DONE, text->str) : answer(TOOL_REFUSED, "");
    });
}

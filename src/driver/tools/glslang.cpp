// glslang's C interface cannot name an entry point, and without one an HLSL module is empty. So this uses its C++ one.
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "driver/tools/answers.hpp"

const bool has_glslang = true;

static EShLanguage language_of(Stage stage)
{
    switch (stage) {
    case STAGE_VERTEX: return EShLangVertex;
    case STAGE_TESSCONTROL: return EShLangTessControl;
    case STAGE_TESSEVALUATION: return EShLangTessEvaluation;
    case STAGE_GEOMETRY: return EShLangGeometry;
    case STAGE_FRAGMENT: return EShLangFragment;
    case STAGE_RAYGEN: return EShLangRayGen;
    case STAGE_INTERSECT: return EShLangIntersect;
    case STAGE_ANYHIT: return EShLangAnyHit;
    case STAGE_CLOSESTHIT: return EShLangClosestHit;
    case STAGE_MISS: return EShLangMiss;
    case STAGE_CALLABLE: return EShLangCallable;
    case STAGE_TASK: return EShLangTask;
    case STAGE_MESH: return EShLangMesh;
    case STAGE_COMPUTE:
    case STAGE_UNSAID: break;
    }
    return EShLangCompute;
}

static EShMessages rules_for(const GlslangRequest &request)
{
    int rules = EShMsgSpvRules | EShMsgVulkanRules | (request.has_lines ? EShMsgDebugInfo : EShMsgDefault);
    if (request.is_hlsl)
        rules |= EShMsgReadHlsl | EShMsgHlslOffsets | EShMsgHlslLegalization |
                 (request.has_16_bit_types ? EShMsgHlslEnable16BitTypes : EShMsgDefault);
    return EShMessages(rules);
}

static ToolAnswer link(const GlslangRequest &request, glslang::TShader &shader)
{
    glslang::TProgram program;
    program.addShader(&shader);
    if (!program.link(rules_for(request)) || !program.mapIO())
        return answer(TOOL_REFUSED, program.getInfoLog());
    glslang::SpvOptions options;
    options.generateDebugInfo = request.has_lines;
    options.disableOptimizer = !request.is_hlsl; // HLSL is legal for Vulkan only after the optimizer has run.
    glslang::TIntermediate &tree = *program.getIntermediate(shader.getStage());
    tree.setSourceFile(request.path);
    std::vector<unsigned> words;
    spv::SpvBuildLogger unheard;
    glslang::GlslangToSpv(tree, words, &unheard, &options);
    return answer(TOOL_DONE, {reinterpret_cast<const char *>(words.data()), words.size() * sizeof(unsigned)});
}

static ToolAnswer compile(const GlslangRequest &request)
{
    static const bool is_ready = glslang::InitializeProcess();
    if (!is_ready)
        return answer(TOOL_REFUSED, "it could not be started");
    glslang::TShader shader(language_of(request.stage));
    shader.setStrings(&request.code, 1);
    shader.setEnvInput(request.is_hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, shader.getStage(),
                       glslang::EShClientVulkan, DEFAULT_GLSL_VERSION);
    shader.setEnvClient(glslang::EShClientVulkan,
                        glslang::EShTargetClientVersion(glslang::EShTargetVulkan_1_0 | request.vulkan_minor << 12));
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetLanguageVersion(request.spirv_version));
    if (request.gathers_uniforms && !request.is_hlsl)
        shader.setEnvInputVulkanRulesRelaxed();
    shader.setAutoMapBindings(true);
    shader.setAutoMapLocations(true);
    shader.setEntryPoint(request.entry);
    if (!request.is_hlsl)
        shader.setSourceEntryPoint("main");

    std::string text;
    glslang::TShader::ForbidIncluder no_includes;
    if (request.only_preprocesses && shader.preprocess(GetDefaultResources(), DEFAULT_GLSL_VERSION, ENoProfile, false,
                                                       false, rules_for(request), &text, no_includes))
        return answer(TOOL_DONE, text);
    if (request.only_preprocesses ||
        !shader.parse(GetDefaultResources(), DEFAULT_GLSL_VERSION, false, rules_for(request)))
        return answer(TOOL_REFUSED, shader.getInfoLog());
    return link(request, shader);
}

ToolAnswer run_glslang(const GlslangRequest *request)
{
    return catching([request] { return compile(*request); });
}

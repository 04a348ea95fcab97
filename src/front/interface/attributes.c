/* The attributes, pragmas and declarations that change a module though no code mentions them. Each is obeyed, left to
 * glslang, or refused; none is passed over. */
#include <string.h>

#include "front/interface/qualifiers.h"
#include "front/syntax/skip.h"
#include "pp/lex.h"

static void read_attribute(Front *front, Shader *shader, uint32_t at)
{
    Name name = front->hlsl ? lower_case(front, text_at(front, at)) : text_at(front, at);
    /* Those of the other stages are glslang's to read. The rest mean nothing to Vulkan, or change no result. */
    const char *known = front->hlsl
                            ? "vk earlydepthstencil numthreads shader maxvertexcount instance domain partitioning "
                              "outputtopology outputcontrolpoints patchconstantfunc maxtessfactor rootsignature "
                              "groupsharedlimit noinline maybe_unused"
                            : "maximally_reconverges subgroup_uniform_control_flow";
    if (!is_listed(name, known))
        unsupported(front, at, format_string(front->arena, "'%s' on an entry point, in SPIR-V,", text_at(front, at)),
                    is_listed(name, "wavesize")
                        ? "Vulkan sets that with the pipeline's requiredSubgroupSize; put it under #ifndef __spirv__"
                        : "write source, and compile that with dxc or glslang");
    shader->tests_depth_early |= is_listed(name, "earlydepthstencil");
    if (is_listed(name, "maximally_reconverges"))
        shader->reconvergence = RECONVERGES_MAXIMALLY;
    else if (is_listed(name, "subgroup_uniform_control_flow") && !shader->reconvergence)
        shader->reconvergence = RECONVERGES_UNIFORMLY;
}

static void read_attribute_lists(Front *front, Shader *shader, TokenRange range)
{
    for (uint32_t at = range.first; at < range.end; at = skip_token(front, at)) {
        if (word_at(front, at) != W_BRACKET)
            continue;
        uint32_t open = at + (word_at(front, at + 1) == W_BRACKET);
        for (uint32_t item = open + 1; item < front->partner[open]; item = skip_item(front, item) + 1)
            read_attribute(front, shader, item);
    }
}

void read_entry_attributes(Front *front, const Decl *entry, Shader *shader)
{
    for (const Decl *decl = map_get(&front->top->by_name, entry->name); decl; decl = decl->older) {
        if (decl != entry && (decl->kind != DECL_FUNCTION || decl->body_at))
            continue;
        read_attribute_lists(front, shader, head_of(decl));
        read_attribute_lists(front, shader,
                             (TokenRange){decl->parameters_at, decl->body_at ? decl->body_at : decl->end});
    }
}

static void refuse_pragmas(Front *front)
{
    FOR_EACH (i, front->file->directives) {
        const Directive *directive = &front->file->directives.items[i];
        Tokens words = pragma_words(front->context, directive);
        if (words.count && !strncmp(words.items[0].text, "use_", strlen("use_"))) {
            report_error(front->context, &directive->span, "#pragma %s is not supported", words.items[0].text);
            give_up(front);
        }
    }
}

void refuse_unread(Front *front)
{
    FOR_EACH (i, front->map->reached)
        refuse_unknown_attributes(front, front->map->reached.items[i],
                                  "binding combinedImageSampler counter_binding constant_id image_format index "
                                  "input_attachment_index location offset push_constant");
    if (front->hlsl)
        return;
    refuse_pragmas(front);
    uint32_t raw = find_word(front, (TokenRange){0, front->end},
                             "spirv_execution_mode spirv_execution_mode_id spirv_decorate spirv_decorate_id "
                             "spirv_decorate_string spirv_storage_class");
    if (raw != NO_TOKEN)
        unsupported(front, raw, "SPIR-V in the source", NULL);
    /* Blocks of group memory all start at one address. */
    for (uint32_t at = 0; at + 2 < front->end; at++)
        if (word_at(front, at) == W_SHARED && word_at(front, at + 2) == W_BRACE)
            unsupported(front, at, "a block of group memory", NULL);
}

#include "rewrite/fragments.h"

#include "ir/fragment.h"
#include "ir/signature.h"

static void ask_for_early_tests(Emitter *emitter, uint32_t entry, Edits *edits)
{
    Edit edit = emitter->is_hlsl ? (Edit){EDIT_REPLACE, entry, entry, "[earlydepthstencil]\n", NULL}
                                 : (Edit){EDIT_BEFORE, entry, entry, "layout(early_fragment_tests) in;\n", NULL};
    PUSH(emitter->arena, *edits, edit);
}

static void ask_for_extensions(const Emitter *emitter, const Fragment *fragment)
{
    Dialect dialect = emitter->dialect;
    if (!dialect.es && dialect.version && dialect.version < 420)
        add_extension(emitter->module, "GL_ARB_shader_image_load_store");
    if (dialect.es && dialect.version < 320 && fragment->owners) {
        add_extension(emitter->module, "GL_OES_shader_image_atomic");
        add_extension(emitter->module, "GL_EXT_geometry_shader"); /* for gl_PrimitiveID */
    }
}

static bool needs_coverage(const Emitter *emitter, const Kernel *kernel)
{
    return emitter->is_hlsl && kernel->fragment && kernel->fragment->crosses_pixels;
}

void declare_coverage(Emitter *emitter, Edits *edits)
{
    FOR_EACH (i, emitter->module->kernels) {
        if (emitter->coverage || !needs_coverage(emitter, emitter->module->kernels.items[i]))
            continue;
        emitter->coverage = unused_name(emitter->module, "pixel_coverage");
        PUSH(emitter->arena, *edits,
             (Edit){EDIT_PROLOGUE, .text = format_string(emitter->arena, "static uint %s = 1u;\n", emitter->coverage)});
    }
}

static void copy_coverage(Emitter *emitter, const Mention *body, Text *text, Edits *edits)
{
    const StageValue *own = stage_value_with(body->kernel->fragment, STAGE_VALUE_COVERAGE, false);
    const char *name = own ? own->spelling : unused_name(emitter->module, "coverage");
    text_format(text, "#if !(" HAS_HELPER_TEST ")\n    %s = %s;\n#endif\n", emitter->coverage, name);
    if (!own)
        PUSH(emitter->arena, *edits,
             (Edit){EDIT_REPLACE, body->parameters_at, body->parameters_at + 1,
                    format_string(emitter->arena,
                                  "(\n#if !(" HAS_HELPER_TEST ")\n    uint %s : SV_Coverage,\n#endif\n    ", name),
                    NULL});
}

/* DXC wants every output written, even after a discard. */
static void clear_outputs(Emitter *emitter, const Fragment *fragment, Text *text)
{
    const Function *shader = fragment->shader;
    FOR_EACH (i, fragment->values) {
        const StageValue *value = &fragment->values.items[i];
        if (value->is_output && function_output(shader, value->index))
            text_format(text, "    %s = 0;\n", value->spelling);
    }
    if (function_returns(shader))
        text_format(text, "    return (%s)0;\n", type_name(emitter, shader->result));
}

const char *edit_fragment_entry(Emitter *emitter, const Mention *body, const char *call, Edits *edits)
{
    const Kernel *kernel = body->kernel;
    Text text = {.arena = emitter->arena};
    if (kernel->fragment->needs_early_tests)
        ask_for_early_tests(emitter, body->site.first, edits);
    if (!emitter->is_hlsl)
        ask_for_extensions(emitter, kernel->fragment);
    if (needs_coverage(emitter, kernel))
        copy_coverage(emitter, body, &text, edits);
    text_format(&text, "    %s%s;\n", function_returns(kernel->replacement) ? "return " : "", call);
    if (!kind_is_backward(kernel->replacement->kind))
        return text.bytes;
    text_add(&text, "    discard; // The targets stay as they are.\n");
    if (emitter->is_hlsl)
        clear_outputs(emitter, kernel->fragment, &text);
    return text.bytes;
}

// A libFuzzer target for the preprocessor, the parser and lowering. A crash, a sanitizer's report, a hang or IR that is
// not well formed is a finding. An input is a plain shader, so dshade itself can repeat one.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "front/front.h"
#include "front/interface/shader.h"
#include "front/respell/respell.h"
#include "ir/validate.h"

// Every #include reads this, and so no file of the machine.
static int supply_header(void *data, const char *path, const char **text, size_t *length)
{
    (void)data;
    (void)path;
    *text = "#ifndef H\n#define H(x) x\nfloat h(float x) { return H(x) * x; }\n#endif\n";
    *length = strlen(*text);
    return 0;
}

static void run_out(void *data, bool past_limit)
{
    (void)data;
    (void)past_limit;
    abort();
}

static void check_bodies(Module *module, const Function *function, Map *seen)
{
    if (!function->body || map_number(seen, function))
        return;
    map_put_number(seen, function, 1);
    const char *fault = find_fault(module, function);
    if (fault) {
        fprintf(stderr, "bad IR in '%s': %s\n", function->name, fault);
        abort();
    }
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_CALL)
            check_bodies(module, inst->callee, seen);
}

static void read_tokens(Context *context, const Preprocessed *file, const char *text)
{
    FrontOptions options = {0};
    if (strstr(text, " f("))
        PUSH(context->arena, options.backward, "f");
    else if (strstr(text, "DerivativeOf("))
        PUSH(context->arena, options.backward, "main");
    Functions checked = {0};
    Module *module = read_module(context, file, &options, &checked)->module;
    if (has_errors(context))
        return;
    Functions derivatives = module_derivatives(module);
    Map seen = {.arena = context->arena};
    FOR_EACH (i, derivatives)
        check_bodies(module, derivatives.items[i]->primal, &seen);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    Allowance memory = {SIZE_MAX / 2, .run_out = run_out};
    Context *context = context_create(arena_create(&memory));
    context->files.supplier = supply_header;
    char *text = NEW_ARRAY(context->arena, char, length + 1);
    memcpy(text, bytes, length);
    bool glsl = strstr(text, "#version") || strstr(text, "vec4");
    PreprocessOptions options = {.dialect = {glsl ? LANGUAGE_GLSL : LANGUAGE_HLSL, .version = glsl ? 0 : 2021}};
    if (!glsl && (strstr(text, "import ") || strstr(text, "[shader(") || strstr(text, "__apply")))
        options.dialect.engine = ENGINE_SLANG;
    Preprocessed *file = preprocess(context, "input", text, length, &options);
    respell_slang(context, file, &(FrontOptions){0});
    if (!has_errors(context)) {
        preprocessed_text(context, file);
        read_tokens(context, file, text);
        if (!has_errors(context) && strstr(text, " main("))
            read_shader(context, file, "main", STAGE_UNSAID, &(FrontOptions){0});
    }
    render_messages(context->arena, messages_to_show(context), true);
    arena_destroy(context->arena);
    return 0;
}

/* What a fragment entry point gains for its derivative: images as twins, a test of depth, and HLSL's parameters. */
#include "front/interface/fragments.h"

#include <string.h>

#include "front/interface/bindings.h"
#include "front/sema/types.h"
#include "ir/signature.h"

/* A system value that the derivative needs, and the shader does not take. It goes last, so that no other moves. */
static void add_input(Front *front, const Kernel *kernel, Function *drawing, StageValue value)
{
    Fragment *fragment = kernel->fragment;
    const Decl *decl = map_get(&front->decl_of, fragment->shader);
    if (stage_value_with(fragment, value.role, false))
        return;
    value.spelling = value.name = unused_name(front->module, value.name);
    value.part = "";
    value.no_diff = true;
    bool is_first = !fragment->shader->params.count && !drawing->params.count;
    FOR_EACH (i, drawing->params)
        value.index += drawing->params.items[i].direction & DIRECTION_IN;
    Param param = {value.name, value.type, DIRECTION_IN, .no_diff = true};
    add_entry_parameter(front, decl, param, value.semantic, is_first);
    PUSH(front->arena, drawing->params, param);
    PUSH(front->arena, fragment->values, value);
}

static bool is_overloaded(const Front *front, const Decl *entry)
{
    FOR_EACH (i, front->functions)
        if (front->functions.items[i] != entry && front->functions.items[i]->name == entry->name &&
            front->functions.items[i]->body_at)
            return true;
    return false;
}

/* Other functions of the file may call the entry point. They get a copy of it as it was. */
static void keep_for_callers(Front *front, const Decl *entry)
{
    FOR_EACH (i, front->functions) {
        const Decl *caller = front->functions.items[i];
        for (uint32_t at = caller->body_at; at && at < caller->end; at++) {
            if (text_at(front, at) != entry->name || word_at(front, at + 1) != W_PAREN ||
                word_at(front, at - 1) == W_DOT || word_at(front, at - 1) == W_SCOPE)
                continue;
            if (is_overloaded(front, entry))
                unsupported(front, at, "a call of an overloaded name, where the entry point has that name too,",
                            "rename the other functions");
            PUSH(front->arena, front->map->mentions, (Mention){at, at + 1, caller->site, .function = entry->function});
            entry->function->generated = true;
            entry->function->stem = intern_format(front->context, "%s_plain", entry->name);
            entry->function->output.site = (Site){0};
            entry->function->output.comment =
                format_string(front->arena, "%s as it was, for the functions that call it.", entry->name);
        }
    }
}

Function *declare_drawing(Front *front, Kernel *kernel, bool is_backward)
{
    Function *shader = kernel->entry;
    kernel->fragment = fragment_of(front, shader);
    Function *drawing =
        function_create(front->module, shader->name, is_backward ? type_void(front->types) : shader->result);
    drawing->span = shader->span;
    drawing->no_diff_result = true;
    FOR_EACH (i, shader->params) {
        Param param = shader->params.items[i];
        param.no_diff = true;
        param.direction &= is_backward ? DIRECTION_IN : DIRECTION_INOUT;
        if (param.direction)
            PUSH(front->arena, drawing->params, param);
    }
    if (!front->hlsl)
        return drawing;
    add_input(front, kernel, drawing,
              (StageValue){.name = "position",
                           .semantic = "SV_Position",
                           .type = type_vector(front->types, SCALAR_FLOAT, 4),
                           .role = STAGE_VALUE_POSITION});
    if (front->options->has_overdraw)
        add_input(front, kernel, drawing,
                  (StageValue){.name = "primitive",
                               .semantic = "SV_PrimitiveID",
                               .type = type_scalar(front->types, SCALAR_UINT),
                               .role = STAGE_VALUE_PRIMITIVE});
    keep_for_callers(front, map_get(&front->decl_of, shader));
    return drawing;
}

bool has_named_output(const Fragment *fragment)
{
    for (size_t i = 0; fragment && i < fragment->values.count; i++)
        if (fragment->values.items[i].is_named && fragment->values.items[i].is_output)
            return true;
    return false;
}

/* It is declared right before the entry point. `like` is the same image by another name, or NULL. */
static Twin *declare_image(Front *front, const Kernel *kernel, const char *stem, const Type *type, Binding like)
{
    const Decl *entry = map_get(&front->decl_of, kernel->entry);
    Global *global = NEW(front->arena, Global);
    Name name = unused_name(front->module, stem);
    Binding *binding = like.name ? NEW(front->arena, Binding) : new_binding(front, name, type, 1);
    *binding = like.name ? like : *binding;
    binding->name = name;
    binding->kind = BINDS_HANDLE;
    binding->format = like.format;
    binding->access = like.access;
    binding->in_direct3d.bank = type->writable ? 'u' : 't';
    *global = (Global){name,
                       name,
                       type,
                       STORAGE_READ_ONLY,
                       .site = {.first = entry->site.first, .end = entry->site.first},
                       .span = kernel->entry->span,
                       .memory = NEW(front->arena, Memory)};
    *global->memory =
        (Memory){.is_twin = type->writable, .binding = binding, .channels = like.format ? like.format->channels : 1};
    Twin *twin = NEW(front->arena, Twin);
    twin->global = global;
    TwinSite *site = NEW(front->arena, TwinSite);
    *site = (TwinSite){twin, .is_new = true};
    PUSH(front->arena, front->map->twins, site);
    return twin;
}

/* `d_uv` for `input.uv` in HLSL, where the report knows it as `uv`; `d_colours_1` for `colours[1]`. */
static const char *twin_stem(Front *front, const Kernel *kernel, const StageValue *value)
{
    Text stem = {.arena = front->arena};
    const char *name = value->name == kernel->entry->name ? "result" : value->name;
    text_format(&stem, "d_%s", name + (strncmp(name, "gl_", 3) ? 0 : 3));
    for (const char *at = value->part; *at; at++)
        if (*at != ']')
            text_format(&stem, "%c", strchr(".[", *at) ? '_' : *at);
    return text_string(&stem);
}

/* Of the formats of floats, every device has those with one channel and with four. */
static void declare_twin_image(Front *front, const Kernel *kernel, StageValue *value)
{
    bool is_backward = kind_is_backward(kernel->replacement->kind), is_scalar = value->type->count == 1;
    const Type *texel = type_vector(front->types, SCALAR_FLOAT, is_scalar ? 1 : 4);
    const Type *type =
        front->hlsl ? resource_named(front, "RWTexture2D", texel) : resource_named(front, "image2D", NULL);
    bool has_two_names = is_backward && front->dialect.es && !is_scalar;
    Binding like = {.format = image_format_named(is_scalar ? "r32f" : "rgba32f")};
    like.access = has_two_names      ? ACCESS_READONLY
                  : is_backward      ? 0
                  : value->is_output ? ACCESS_WRITEONLY
                                     : ACCESS_READONLY;
    value->twin = value->writer = declare_image(front, kernel, twin_stem(front, kernel, value), type, like);
    if (has_two_names) {
        like = *value->twin->global->memory->binding;
        like.access = ACCESS_WRITEONLY;
        value->writer = declare_image(front, kernel, format_string(front->arena, "%s_stored", like.name), type, like);
    }
    if (value->global && !value->is_output)
        map_put_number(&front->asked.wrt, value->global, 1);
    report_note(front->context, NULL, "the twin of '%s' is %s", value->spelling, twin_place(front, value->twin));
}

static bool may_carry(const Fragment *fragment, const Effects *effects, const StageValue *value)
{
    if (!type_is_float(value->type) || value->no_diff || value->type->scalar == SCALAR_DOUBLE)
        return false;
    /* After early tests, the depth that a shader gives is thrown away. */
    if (value->role == STAGE_VALUE_DEPTH && fragment->has_early_tests)
        return false;
    FOR_EACH (i, effects->named)
        if (effects->named.items[i] == value->global)
            return true;
    return !value->global;
}

/* The store of the first resource that the shader writes; or NULL. */
static const Span *find_store(const Kernel *kernel, const Effects *effects, bool needs_twin)
{
    FOR_EACH (i, kernel->bound) {
        GlobalUse use = use_of(effects, kernel->bound.items[i]);
        if (use.writing && (!needs_twin || kernel->bound.items[i]->memory->twin))
            return use.written_at ? use.written_at : kernel->entry->span;
    }
    return NULL;
}

/* With no --wrt and no resource to send gradients to, they go to the inputs: to the shader's own, if it has any. */
static bool takes_inputs(Front *front, const Kernel *kernel, const Effects *effects, bool of_system)
{
    const Fragment *fragment = kernel->fragment;
    FOR_EACH (i, kernel->bound)
        if (kernel->bound.items[i]->memory->twin && use_of(effects, kernel->bound.items[i]).is_read)
            return false;
    FOR_EACH (i, fragment->values) {
        const StageValue *value = &fragment->values.items[i];
        if (of_system && !value->is_output && value->role == STAGE_VALUE_OWN && may_carry(fragment, effects, value))
            return false;
    }
    return !front->options->wrt.count && !effects->has_rules;
}

static void check_version(Front *front, const Kernel *kernel)
{
    Dialect dialect = front->dialect;
    int least = dialect.es ? 310 : 150;
    if (front->hlsl || !dialect.version || dialect.version >= least)
        return;
    report_error(front->context, kernel->entry->span,
                 "the derivative of a fragment shader needs storage images, which #version %d does not have",
                 dialect.version);
    report_note(front->context, NULL, "raise it to %d%s, or differentiate a function that main calls", least,
                dialect.es ? " es" : "");
    give_up(front);
}

static bool asks_for_early_tests(Front *front, const Decl *entry)
{
    if (!front->hlsl)
        return find_word(front, (TokenRange){0, front->end}, "early_fragment_tests") != NO_TOKEN;
    FOR_EACH (i, entry->declarations)
        if (find_in_any_case(front, head_of(entry->declarations.items[i]), "earlydepthstencil") != NO_TOKEN)
            return true;
    return false;
}

/* A shader with side effects runs for hidden fragments too, unless it asks for early tests. Those serve neither a
 * shader that gives its own depth, nor one whose hidden fragments store. These compare depths themselves. */
static void choose_tests(Front *front, const Kernel *kernel, const Effects *effects, bool has_output)
{
    Fragment *fragment = kernel->fragment;
    const Span *twinned_store = find_store(kernel, effects, true);
    if (fragment->has_early_tests && twinned_store) {
        report_error(
            front->context, twinned_store,
            "a store that carries a gradient is not supported in a fragment shader with early tests: the depth "
            "that it leaves does not tell which fragments passed them");
        report_note(front->context, NULL, "drop the early tests, or leave this resource out of --wrt");
    }
    bool stores = find_store(kernel, effects, false) || effects->nameless_store;
    bool is_late = !fragment->has_early_tests && (stores || stage_value_with(fragment, STAGE_VALUE_DEPTH, true) ||
                                                  stage_value_with(fragment, STAGE_VALUE_STENCIL, true));
    fragment->needs_early_tests = !fragment->has_early_tests && !is_late;
    const Type *real = type_scalar(front->types, SCALAR_FLOAT), *word = type_scalar(front->types, SCALAR_UINT);
    if (has_output && is_late) {
        const Type *type =
            front->hlsl ? resource_named(front, "Texture2D", real) : resource_named(front, "sampler2D", NULL);
        fragment->depth_left = declare_image(front, kernel, "depth_left", type, (Binding){0});
        report_note(front->context, NULL, "the depth that '%s' left is %s", kernel->entry->name,
                    twin_place(front, fragment->depth_left));
    }
    if (has_output && !stores && front->options->has_overdraw) {
        const Type *type =
            front->hlsl ? resource_named(front, "RWTexture2D", word) : resource_named(front, "uimage2D", NULL);
        fragment->owners =
            declare_image(front, kernel, "owners", type, (Binding){.format = image_format_named("r32ui")});
        report_note(front->context, NULL, "the pixels' owners are %s", twin_place(front, fragment->owners));
    }
}

/* GLSL source does without them: glslang has none for OpenGL, nor for its default version of Vulkan. */
static bool may_use_waves(const Front *front)
{
    return front->hlsl || (front->options->for_spirv && (!front->dialect.version || front->dialect.version >= 450));
}

bool declare_frame_twins(Front *front, const Kernel *kernel, const Effects *effects, bool takes_outputs)
{
    Fragment *fragment = kernel->fragment;
    check_version(front, kernel);
    fragment->has_early_tests = asks_for_early_tests(front, map_get(&front->decl_of, kernel->entry));
    fragment->may_use_waves = may_use_waves(front);
    bool has_output = false;
    FOR_EACH (i, fragment->values) {
        StageValue *value = &fragment->values.items[i];
        bool is_wanted =
            value->is_named || (value->is_output ? takes_outputs : takes_inputs(front, kernel, effects, value->role));
        if (is_wanted && may_carry(fragment, effects, value))
            declare_twin_image(front, kernel, value);
        has_output |= value->twin && value->is_output;
    }
    choose_tests(front, kernel, effects, has_output);
    return has_output;
}

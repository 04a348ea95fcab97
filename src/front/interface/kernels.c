/* Entry points: the groups of those that compute, and the call that replaces their bodies. */
#include "front/interface/kernels.h"

#include <string.h>
#include <strings.h>

#include "front/interface/bindings.h"
#include "front/interface/fragments.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/unread.h"
#include "front/syntax/skip.h"
#include "ir/signature.h"

enum { MOST_ADDED_PARAMETERS = 2 };

static bool declares_entry_point(const Front *front, const Decl *decl)
{
    if (enclosing_struct(home_of(decl)))
        return false;
    if (front->hlsl)
        return find_in_any_case(front, head_of(decl), "numthreads") != NO_TOKEN;
    return strcmp(decl->name, "main") == 0 && decl->body_at && front->module->stage == STAGE_COMPUTE;
}

bool is_entry_point(Front *front, Function *function)
{
    const Decl *decl = map_get(&front->decl_of, function);
    const FrontOptions *options = front->options;
    bool is_named_by_flag = options->forward.count || options->backward.count || options->checked.count;
    return (decl && decl->body_at && declares_entry_point(front, decl)) ||
           (is_named_by_flag && is_fragment_entry(front, function));
}

/* Only another stage's entry point, or the structs that it takes, have other semantics than a kernel's. */
static bool has_other_semantics(Front *front)
{
    static const char *const kernels_own[] = {"SV_DispatchThreadID", "SV_GroupThreadID", "SV_GroupID",
                                              "SV_GroupIndex",       "register",         "packoffset"};
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        const Decl *decl = passage->decl;
        if (!decl || (decl->kind != DECL_FUNCTION && decl->kind != DECL_FIELD) || decl->is_generic)
            continue;
        if (!declares_entry_point(front, decl) && find_in_any_case(front, head_of(decl), "shader") != NO_TOKEN)
            return true;
        for (uint32_t at = decl->name_at; at < (decl->body_at ? decl->body_at : passage->end); at++) {
            bool is_other = word_at(front, at) == W_COLON && is_name(front, at + 1);
            for (size_t k = 0; k < COUNT_OF(kernels_own) && is_other; k++)
                is_other = strcasecmp(text_at(front, at + 1), kernels_own[k]) != 0;
            if (is_other)
                return true;
        }
    }
    return false;
}

void read_entry_points(Front *front)
{
    Module *module = front->module;
    front->map->group_size = site_of_group_size(front);
    module->stage = front->hlsl ? front->options->stage : find_stage(front, NULL, front->options->stage);
    FOR_EACH (i, front->functions) {
        if (!declares_entry_point(front, front->functions.items[i]))
            continue;
        if (!module->stage && !has_other_semantics(front))
            module->stage = STAGE_COMPUTE;
        attempt(front, read_derivative_group, front->functions.items[i]);
    }
}

bool is_one_shader(const Front *front)
{
    size_t kernels = 0;
    FOR_EACH (i, front->functions)
        kernels += declares_entry_point(front, front->functions.items[i]) && front->functions.items[i]->body_at;
    return !front->hlsl || (kernels == 1 && front->module->stage == STAGE_COMPUTE);
}

static ThreadRole role_of(const Front *front, uint32_t name_at)
{
    TokenRange tail = tail_of(front, name_at);
    if (find_in_any_case(front, tail, "SV_DispatchThreadID") != NO_TOKEN)
        return ROLE_DISPATCH_THREAD;
    if (find_in_any_case(front, tail, "SV_GroupThreadID") != NO_TOKEN)
        return ROLE_GROUP_THREAD;
    if (find_in_any_case(front, tail, "SV_GroupID") != NO_TOKEN)
        return ROLE_GROUP;
    return find_in_any_case(front, tail, "SV_GroupIndex") != NO_TOKEN ? ROLE_GROUP_INDEX : ROLE_NONE;
}

static Kernel *create_kernel(Front *front, Function *entry)
{
    const Decl *decl = map_get(&front->decl_of, entry);
    FOR_EACH (i, front->module->kernels)
        if (front->module->kernels.items[i]->entry == entry)
            fail(front, decl->name_at,
                 "'%s' is an entry point, which one run can replace only once; run dshade once for each of --fwd, "
                 "--bwd and --validate",
                 entry->name);
    front->host.needs_bindings = true;
    Kernel *kernel = NEW(front->arena, Kernel);
    *kernel =
        (Kernel){entry, .roles = NEW_ARRAY(front->arena, ThreadRole, entry->params.count + MOST_ADDED_PARAMETERS)};
    PUSH(front->arena, front->module->kernels, kernel);
    reach_function(front, entry);
    if (!declares_entry_point(front, decl))
        return kernel;
    GroupShape shape = group_shape(front, decl);
    fixed_group_size(shape, kernel->size);
    memcpy(kernel->size_ids, shape.size_ids, sizeof shape.size_ids);
    kernel->threads = threads_in_group(front, shape);
    FOR_EACH (i, entry->params)
        kernel->roles[i] =
            decl->signature->names.items[i] ? role_of(front, decl->signature->names.items[i]) : ROLE_NONE;
    if (!front->module->has_derivative_group)
        front->module->quads = kernel->size[1] * kernel->size[2] == 1 ? GROUP_LINEAR : GROUP_QUADS;
    return kernel;
}

void request_kernel(Front *front, Function *entry, DerivativeKind kind)
{
    Kernel *kernel = create_kernel(front, entry);
    bool is_compute = declares_entry_point(front, map_get(&front->decl_of, entry));
    Function *primal = is_compute ? entry : declare_drawing(front, kernel, kind_is_backward(kind));
    kernel->replacement = module_derivative(front->module, primal, kind);
    kernel->replacement->output.has_exact_name = false;
}

static void request_checks(Front *front, void *decl)
{
    Function *entry = function_of(front, decl);
    Function *checked = create_kernel(front, entry)->replacement =
        function_create(front->module, intern_format(front->context, "%s_validated", entry->stem), entry->result);
    checked->params = entry->params;
    checked->generated = true;
    checked->span = entry->span;
}

void request_validation(Front *front)
{
    size_t before = front->module->kernels.count;
    FOR_EACH (i, front->functions)
        if (declares_entry_point(front, front->functions.items[i]) && front->functions.items[i]->body_at)
            attempt(front, request_checks, front->functions.items[i]);
    if (front->module->kernels.count == before && !has_errors(front->context))
        report_error(front->context, NULL, "--validate: the file has no compute entry point");
}

void add_entry_parameter(Front *front, const Decl *decl, Param param, const char *semantic, bool is_first)
{
    const char *text = format_string(front->arena, "%s%s %s : %s", is_first ? "" : ", ", spell(front, param.type),
                                     param.name, semantic);
    uint32_t close = front->partner[decl->parameters_at];
    PUSH(front->arena, front->map->mentions,
         (Mention){is_first ? decl->parameters_at + 1 : close, close, decl->site, .text = text});
}

static bool has_role(const Kernel *kernel, ThreadRole role, uint32_t lanes)
{
    FOR_EACH (i, kernel->entry->params)
        if (kernel->roles[i] == role && kernel->entry->params.items[i].type->count >= lanes)
            return true;
    return false;
}

static void add_parameter(Front *front, Kernel *kernel, ThreadRole role)
{
    const Decl *decl = map_get(&front->decl_of, kernel->entry);
    Function *entry = kernel->entry;
    bool is_index = role == ROLE_GROUP_INDEX;
    Param param = {.name = unused_name(front->module, is_index ? "thread_index" : "group_id"),
                   .type = type_vector(front->types, SCALAR_UINT, is_index ? 1 : 3),
                   .direction = DIRECTION_IN};
    add_entry_parameter(front, decl, param, is_index ? "SV_GroupIndex" : "SV_GroupID", !entry->params.count);
    kernel->roles[entry->params.count] = role;
    PUSH(front->arena, entry->params, param);
    PUSH(front->arena, kernel->replacement->params, param);
    name_value(add_param(front->module, entry->body, param.type), param.name, true);
}

/* A backward kernel shares out its work on group memory by the thread's number, and asks where its group lies. */
static void add_parameters(Front *front, Kernel *kernel, bool has_group_memory)
{
    bool knows_group = has_role(kernel, ROLE_DISPATCH_THREAD, 3) || has_role(kernel, ROLE_GROUP, 1);
    if (!knows_group && !has_role(kernel, ROLE_NONE, 0))
        add_parameter(front, kernel, ROLE_GROUP);
    if (has_group_memory && !has_role(kernel, ROLE_GROUP_INDEX, 1))
        add_parameter(front, kernel, ROLE_GROUP_INDEX);
}

static void replace_body(Front *front, const Kernel *kernel, const Decl *decl)
{
    FOR_EACH (i, decl->signature->names)
        if (!decl->signature->names.items[i])
            unsupported(front, decl->name_at, "an entry point with a parameter that has no name", "name it");
    /* It goes before the entry point, and so after no declaration of its own. */
    kernel->replacement->output.site = (Site){0};
    PUSH(front->arena, front->map->mentions,
         (Mention){decl->body_at, front->partner[decl->body_at] + 1, decl->site, kernel->replacement, .kernel = kernel,
                   decl->parameters_at});
}

/* Whether the user has given a twin to something that it writes. */
static bool has_twinned_output(const Kernel *kernel, const Effects *effects)
{
    FOR_EACH (i, kernel->bound)
        if (use_of(effects, kernel->bound.items[i]).writing == WRITTEN_BY_NAME && kernel->bound.items[i]->memory->twin)
            return true;
    return has_named_output(kernel->fragment);
}

/* If there are no twins, every resource gets one. With --wrt, the outputs get twins if none of them has one. */
static void declare_missing_twins(Front *front, const Kernel *kernel, const Effects *effects)
{
    bool takes_inputs = !front->module->twinned.count && !front->options->wrt.count;
    if ((!takes_inputs && !front->options->wrt.count) || has_twinned_output(kernel, effects))
        return;
    find_appends(front, kernel);
    FOR_EACH (i, kernel->bound) {
        Decl *decl = map_get(&front->decl_of, kernel->bound.items[i]);
        if (decl->global->memory->appended_at && !is_qualified(decl, W_NO_DIFF) &&
            can_carry_gradients(decl->global->type, effects->makes_bits))
            warn_of_append(front, decl->global);
        if (!(takes_inputs || use_of(effects, decl->global).writing) || !wants_twin(decl, false))
            continue;
        const Declared *declared = binding_of(front, decl);
        if (declared && declared->is_block && declared->binding.kind != BINDS_STORAGE)
            declare_block_twin(front, decl);
        else
            declare_twin(front, decl);
    }
    /* These come last, so that one which is dropped leaves no gap among the bindings of the others. */
    FOR_EACH (i, kernel->bound) {
        Decl *decl = map_get(&front->decl_of, kernel->bound.items[i]);
        if ((takes_inputs || use_of(effects, decl->global).writing) && !wants_twin(decl, false) &&
            wants_twin(decl, effects->casts_bits))
            declare_tentative_twin(front, decl);
    }
}

/* Generated code copies the elements of group memory, so their struct needs a name. */
static void name_shared_struct(Front *front, const Decl *decl)
{
    Type *type = (Type *)innermost(decl->global->type);
    uint32_t brace = decl->type_at + 1;
    if (type->kind != TYPE_STRUCT || !type->generated || word_at(front, decl->type_at) != W_STRUCT ||
        word_at(front, brace) != W_BRACE)
        return;
    type->name = type->stem = unused_name(front->module, format_string(front->arena, "%s_element", decl->name));
    type->generated = false;
    PUSH(front->arena, front->map->mentions,
         (Mention){decl->type_at, brace, decl->site, .text = format_string(front->arena, "struct %s", type->name)});
}

static void check_group_memory(Front *front, const Decl *decl)
{
    if (find_initializer(front, decl->name_at))
        unsupported(front, decl->name_at, "a derivative of group memory with an initializer",
                    "store its first values in the kernel, before a barrier");
    for (const Type *type = decl->global->type; type->kind == TYPE_ARRAY; type = type->element)
        if (!type->count)
            unsupported(front, decl->name_at, "a derivative of group memory whose length dshade cannot work out",
                        "make the length of integer literals, macros, constants and operators");
}

/* An initializer runs before the derivative does, and cannot be taken out of a backward kernel. */
static void check_initializers(Front *front)
{
    Decls globals = all_globals(front);
    FOR_EACH (i, globals) {
        const Reach *reach = initializer_reach(front, globals.items[i]);
        for (size_t k = 0; reach && k < reach->written.count; k++)
            if (reach->written.items[k]->memory)
                unsupported(front, globals.items[i]->name_at,
                            format_string(front->arena,
                                          "an initializer that may write to '%s', in a kernel's derivative,",
                                          reach->written.items[k]->name),
                            "make the call in the entry point");
    }
}

/* An output of floats needs a twin, or no gradient would enter or leave the kernel but by a rule of the user's. A
 * kernel that gives only integers has a derivative all the same, and each input a warning that its gradient is zero. */
static void check_outputs(Front *front, const Kernel *kernel, const Effects *effects)
{
    const Global *output = NULL;
    bool has_output = effects->nameless_store, may_hide_floats = false;
    FOR_EACH (i, kernel->bound) {
        const Global *global = kernel->bound.items[i];
        if (!use_of(effects, global).writing)
            continue;
        if (global->memory->twin)
            return;
        has_output = true;
        may_hide_floats |= effects->makes_bits && !global->memory->appended_at;
        output = !output && wants_twin(map_get(&front->decl_of, global), effects->makes_bits) ? global : output;
    }
    bool gives_only_integers = has_output && !output && !may_hide_floats && !effects->stores_nameless_floats;
    if (gives_only_integers || effects->has_rules || has_errors(front->context))
        return;
    report_error(front->context, kernel->entry->span,
                 "'%s' writes to no resource that has a twin, so its derivative would do nothing", kernel->entry->name);
    report_note(front->context, NULL, "%s",
                output ? format_string(front->arena, "give '%s' a twin with [DerivativeOf] or --wrt", output->name)
                : has_output && may_hide_floats
                    ? "only 'uint' can hold the bits of a float with their gradient: store those, or floats"
                    : "store its results to a buffer");
}

static void prepare_derivative(Front *front, Kernel *kernel, const Effects *effects)
{
    bool has_group_memory = false;
    bool takes_targets = !front->options->wrt.count || !has_twinned_output(kernel, effects);
    declare_missing_twins(front, kernel, effects);
    bool has_target = kernel->fragment && declare_frame_twins(front, kernel, effects, takes_targets);
    FOR_EACH (i, effects->named) {
        const Global *global = effects->named.items[i];
        if (!global->memory || !global->memory->is_shared)
            continue;
        has_group_memory = true;
        check_group_memory(front, map_get(&front->decl_of, global));
        name_shared_struct(front, map_get(&front->decl_of, global));
        declare_group_twin(front, map_get(&front->decl_of, global));
    }
    check_initializers(front);
    choose_initializers(front, kernel, effects);
    check_globals_in_use(front, effects, true);
    if (has_target)
        return;
    if (!may_send_gradients(effects) && !has_errors(front->context)) {
        report_error(front->context, kernel->entry->span, "'%s' has nothing to differentiate", kernel->entry->name);
        report_note(front->context, NULL, "%s",
                    front->module->twinned.count
                        ? "it uses no resource that has a twin: give it one with [DerivativeOf], or name one with --wrt"
                        : "it uses no resource that holds floats");
    }
    check_outputs(front, kernel, effects);
    if (front->hlsl && !kernel->fragment && kind_is_backward(kernel->replacement->kind))
        add_parameters(front, kernel, has_group_memory);
}

static void finish_kernel(Front *front, void *data)
{
    Kernel *kernel = data;
    FOR_EACH (i, kernel->entry->unread.reasons)
        PUSH(front->arena, front->context->diagnostics, kernel->entry->unread.reasons.items[i]);
    if (!kernel->entry->body)
        return;
    Effects effects = effects_on_buffers(front, kernel->entry);
    FOR_EACH (i, effects.named) {
        Global *global = effects.named.items[i];
        if (!global->memory)
            continue;
        if (!global->memory->is_shared)
            PUSH(front->arena, kernel->bound, global);
        if (!kernel->replacement->primal && global->memory->is_write_once && !global->memory->marks)
            declare_marks(front, map_get(&front->decl_of, global));
    }
    if (kernel->replacement->primal)
        prepare_derivative(front, kernel, &effects);
    replace_body(front, kernel, map_get(&front->decl_of, kernel->entry));
}

void finish_kernels(Front *front)
{
    FOR_EACH (i, front->reach.globals)
        memory_of(front, front->reach.globals.items[i]);
    find_reaches(front);
    FOR_EACH (i, front->module->kernels)
        attempt(front, finish_kernel, front->module->kernels.items[i]);
    FOR_EACH (i, front->module->kernels)
        if (is_backward_kernel(front->module->kernels.items[i]) && !front->module->kernels.items[i]->fragment &&
            !has_errors(front->context))
            attempt(front, declare_saved_copies, front->module->kernels.items[i]);
    if (front->options->has_tape && !has_errors(front->context))
        declare_tape_buffer(front);
}

/* Compute entry points: their groups, and the call that replaces their bodies. */
#include "front/kernels.h"

#include <string.h>
#include <strings.h>

#include "ir/signature.h"

static uint32_t find_spelling(const Front *front, uint32_t first, uint32_t end, const char *text)
{
    for (uint32_t at = first; at < end; at++)
        if (is_name(front, at) && strcasecmp(text_at(front, at), text) == 0)
            return at;
    return 0;
}

/* The first such word in a `layout(...) in;`, or 0. */
static uint32_t find_in_layouts(const Front *front, const char *text)
{
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        uint32_t at = word_at(front, passage->first) == W_LAYOUT && !passage->decl
                          ? find_spelling(front, passage->first, passage->end, text)
                          : 0;
        if (at)
            return at;
    }
    return 0;
}

static bool declares_entry_point(const Front *front, const Decl *decl)
{
    if (enclosing_struct(home_of(decl)))
        return false;
    if (front->hlsl)
        return find_spelling(front, decl->first, decl->type_at, "numthreads");
    return strcmp(decl->name, "main") == 0 && decl->body_at && front->module->size_end;
}

bool is_entry_point(Front *front, const Function *function)
{
    const Decl *decl = map_get(&front->decl_of, function);
    return decl && decl->body_at && declares_entry_point(front, decl);
}

static uint32_t size_at(Front *front, const Decl *decl, uint32_t at)
{
    State saved = visit(front, decl, at);
    front->now.sees_later = true;
    uint32_t size = (uint32_t)parse_constant(front, "the size of a group")->number.integer;
    front->now = saved;
    return size;
}

static void read_group_size(Front *front, const Decl *decl, uint32_t *size)
{
    uint32_t at = front->hlsl ? find_spelling(front, decl->first, decl->type_at, "numthreads") + 1 : 0;
    for (int axis = 0; axis < 3; axis++) {
        const char *word = format_string(front->arena, "local_size_%c", "xyz"[axis]);
        if (front->hlsl) {
            size[axis] = size_at(front, decl, at + 1);
            at = skip_item(front, at + 1);
        } else if (find_in_layouts(front, format_string(front->arena, "%s_id", word))) {
            size[axis] = 0;
        } else {
            size[axis] = find_in_layouts(front, word) ? size_at(front, decl, find_in_layouts(front, word) + 2) : 1;
        }
    }
}

/* The token that asks for square or for linear groups, or 0. */
static uint32_t find_group(const Front *front, const Decl *decl, bool linear)
{
    uint32_t at =
        find_spelling(front, decl->first, decl->type_at, linear ? "DerivativeGroupLinear" : "DerivativeGroupQuad");
    for (int i = 0; i < 2 && !at && !front->hlsl; i++)
        at = find_in_layouts(
            front, format_string(front->arena, "derivative_group_%s%s", linear ? "linear" : "quads", i ? "KHR" : "NV"));
    return at;
}

static void check_groups(Front *front, void *data)
{
    const Decl *decl = data;
    uint32_t square = find_group(front, decl, false), linear = find_group(front, decl, true), size[3];
    if (!square && !linear)
        return;
    if (square && linear)
        fail(front, square > linear ? square : linear, "'%s' and '%s' exclude each other; keep one",
             text_at(front, square), text_at(front, linear));
    read_group_size(front, decl, size);
    if (square && (size[0] % 2 || size[1] % 2))
        fail(front, square, "'%s' needs a group whose width and height are even, but this one is %u by %u",
             text_at(front, square), size[0], size[1]);
    if (linear && size[0] * size[1] * size[2] % 4)
        fail(front, linear, "'%s' needs a group whose size is a multiple of 4, but this one has %u threads",
             text_at(front, linear), size[0] * size[1] * size[2]);
    if (linear && front->hlsl && size[1] * size[2] != 1 && !front->options->for_spirv)
        fail(front, linear, "HLSL cannot express '%s' for a group of more than one row; make it [numthreads(%u, 1, 1)]",
             text_at(front, linear), size[0] * size[1] * size[2]);
    front->module->quads = linear ? QUADS_LINEAR : QUADS_SQUARE;
    if (!front->hlsl && word_at(front, square ? square : linear) == W_KERNEL_ATTRIBUTE)
        declare_derivative_group(front->module);
    front->module->has_derivative_group = true;
}

static bool has_pixel_semantics(const Front *front)
{
    for (uint32_t at = 1; at < front->end; at++)
        if (word_at(front, at - 1) == W_COLON &&
            (strncasecmp(text_at(front, at), "SV_Target", strlen("SV_Target")) == 0 ||
             strcasecmp(text_at(front, at), "SV_Position") == 0))
            return true;
    return false;
}

void check_derivative_groups(Front *front)
{
    Module *module = front->module;
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        for (uint32_t at = passage->first; at < passage->end && word_at(front, passage->first) == W_LAYOUT; at++)
            if (strncmp(text_at(front, at), "local_size_", strlen("local_size_")) == 0)
                module->size_end = passage->end;
    }
    FOR_EACH (i, front->functions) {
        if (!declares_entry_point(front, front->functions.items[i]))
            continue;
        module->is_compute = true;
        attempt(front, check_groups, front->functions.items[i]);
    }
    module->is_compute = module->is_compute && !has_pixel_semantics(front);
}

static ThreadRole role_of(const Front *front, uint32_t name_at)
{
    uint32_t end = skip_item(front, name_at);
    if (find_spelling(front, name_at, end, "SV_DispatchThreadID"))
        return ROLE_DISPATCH_THREAD;
    if (find_spelling(front, name_at, end, "SV_GroupThreadID"))
        return ROLE_GROUP_THREAD;
    if (find_spelling(front, name_at, end, "SV_GroupID"))
        return ROLE_GROUP;
    return find_spelling(front, name_at, end, "SV_GroupIndex") ? ROLE_GROUP_INDEX : ROLE_NONE;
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
    Kernel *kernel = NEW(front->arena, Kernel);
    *kernel = (Kernel){entry, .roles = NEW_ARRAY(front->arena, ThreadRole, entry->params.count + 1)};
    read_group_size(front, decl, kernel->size);
    FOR_EACH (i, entry->params)
        kernel->roles[i] =
            decl->signature->names.items[i] ? role_of(front, decl->signature->names.items[i]) : ROLE_NONE;
    if (!front->module->has_derivative_group)
        front->module->quads = kernel->size[1] * kernel->size[2] == 1 ? QUADS_LINEAR : QUADS_SQUARE;
    PUSH(front->arena, front->module->kernels, kernel);
    reach_function(front, entry);
    return kernel;
}

void request_kernel(Front *front, Function *entry, DerivativeKind kind)
{
    Function *derivative = create_kernel(front, entry)->replacement = module_derivative(front->module, entry, kind);
    derivative->exact_name = false;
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

static void add_mention(Front *front, const Decl *decl, uint32_t first, uint32_t end, const char *text)
{
    PUSH(front->arena, front->module->mentions, (Mention){first, end, decl->site, .text = text});
}

/* A backward kernel shares out its work on group memory by the thread's number. */
static void add_group_index(Front *front, Kernel *kernel, const Decl *decl)
{
    Function *entry = kernel->entry;
    FOR_EACH (i, entry->params)
        if (kernel->roles[i] == ROLE_GROUP_INDEX)
            return;
    Param param = {.name = unused_name(front->module, "thread_index"),
                   .type = type_scalar(front->types, SCALAR_UINT),
                   .direction = DIRECTION_IN};
    uint32_t close = front->partner[decl->parameters_at];
    add_mention(front, decl, entry->params.count ? close : decl->parameters_at + 1, close,
                format_string(front->arena, "%suint %s : SV_GroupIndex", entry->params.count ? ", " : "", param.name));
    kernel->roles[entry->params.count] = ROLE_GROUP_INDEX;
    PUSH(front->arena, entry->params, param);
    PUSH(front->arena, kernel->replacement->params, param);
    name_value(add_param(front->module, entry->body, param.type), param.name, true);
}

static void replace_body(Front *front, const Kernel *kernel, const Decl *decl)
{
    Text arguments = {.arena = front->arena};
    FOR_EACH (i, kernel->entry->params) {
        if (i < decl->signature->names.count && !decl->signature->names.items[i])
            unsupported(front, decl->name_at, "an entry point with a parameter that has no name", "name it");
        text_format(&arguments, "%s%s", i ? ", " : "", kernel->entry->params.items[i].name);
    }
    uint32_t end = front->partner[decl->body_at] + 1;
    /* It goes before the entry point, and so after no declaration of its own. */
    kernel->replacement->site = (Site){0};
    PUSH(front->arena, front->module->mentions,
         (Mention){decl->body_at, end, decl->site, kernel->replacement, .text = "{\n    ",
                   .after = format_string(front->arena, "(%s);\n}", text_string(&arguments))});
}

static void collect_globals(Front *front, const Function *function, Map *seen, Globals *globals)
{
    if (!function || !function->body || map_number(seen, function))
        return;
    map_put_number(seen, function, 1);
    collect_globals(front, function->forward_rule, seen, globals);
    collect_globals(front, function->backward_rule, seen, globals);
    collect_globals(front, function->substitute, seen, globals);
    FOR_NESTED (inst, function->body) {
        if (inst->op == OP_CALL) {
            collect_globals(front, inst->callee->primal ? inst->callee->primal : inst->callee, seen, globals);
            continue;
        }
        Global *global = inst->op == OP_GLOBAL ? memory_named(inst) : NULL;
        if (global && !map_number(seen, global)) {
            map_put_number(seen, global, 1);
            PUSH(front->arena, *globals, global);
        }
    }
}

static void finish_kernel(Front *front, void *data)
{
    Kernel *kernel = data;
    const Decl *decl = map_get(&front->decl_of, kernel->entry);
    FOR_EACH (i, kernel->entry->unsupported)
        PUSH(front->arena, front->context->diagnostics, kernel->entry->unsupported.items[i]);
    if (!kernel->entry->body)
        return;
    Globals reached = {0};
    collect_globals(front, kernel->entry, &(Map){.arena = front->arena}, &reached);
    bool is_derivative = kernel->replacement->primal, has_twin = false, has_group_memory = false;
    FOR_EACH (i, reached) {
        Global *global = reached.items[i];
        Decl *own = map_get(&front->decl_of, global);
        Memory *memory = own ? memory_of(front, own) : NULL;
        if (!memory)
            continue;
        if (!memory->is_shared)
            PUSH(front->arena, kernel->bound, global);
        has_twin |= memory->twin && !memory->is_shared;
        has_group_memory |= memory->is_shared;
        if (is_derivative && memory->is_shared && !memory->twin && type_differential(front->types, global->type))
            declare_twin(front, own);
        if (!is_derivative && memory->is_write_once && !memory->marks)
            declare_marks(front, own);
    }
    if (is_derivative && !has_twin && !leads_to_rule(front, kernel->entry) && !has_errors(front->context)) {
        report_error(front->context, kernel->entry->span, "'%s' has nothing to differentiate", kernel->entry->name);
        report_note(front->context, NULL, "give its resources twins with [DerivativeOf], or name them with --wrt");
    }
    if (is_derivative && has_group_memory && front->hlsl && kind_is_backward(kernel->replacement->kind))
        add_group_index(front, kernel, decl);
    replace_body(front, kernel, decl);
}

void finish_kernels(Front *front)
{
    FOR_EACH (i, front->pending_globals)
        memory_of(front, front->pending_globals.items[i]);
    FOR_EACH (i, front->module->kernels)
        attempt(front, finish_kernel, front->module->kernels.items[i]);
}

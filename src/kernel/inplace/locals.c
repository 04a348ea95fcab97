#include "ir/source_form.h"
#include "kernel/inplace/inplace.h"

static bool is_plain_private(const Global *global)
{
    return global->storage == STORAGE_PRIVATE && !global->memory && !global->built_in;
}

/* As in `uint thread = gl_LocalInvocationID.x;`. */
static bool starts_from_built_ins(const Global *global)
{
    const Region *body = global->initializer ? global->initializer->body : NULL;
    bool has_built_in = false;
    for (const Inst *inst = body ? body->first : NULL; inst; inst = inst->next) {
        if (!is_pure(inst) || inst->op == OP_CALL || (inst->op == OP_GLOBAL && !inst->global->built_in))
            return false;
        has_built_in |= inst->op == OP_GLOBAL;
    }
    return has_built_in;
}

typedef struct Localizer {
    Cloner cloner;
    Globals globals;
    Map variables;
} Localizer;

static void localize(Cloner *cloner, Inst *inst)
{
    Localizer *localizer = (Localizer *)cloner;
    Builder *builder = cloner->builder;
    for (size_t i = 0; i < localizer->globals.count && !inst->previous && !inst->parent->owner; i++) {
        Global *global = localizer->globals.items[i];
        Value *variable = build_variable(builder, global->type, global->stem);
        build_store(builder, variable,
                    starts_from_built_ins(global)
                        ? inline_region(builder, global->initializer->body, NO_VALUES).items[0]
                        : build_load(builder, build_global(builder, global)));
        map_put(&localizer->variables, global, variable);
    }
    if (inst->op == OP_GLOBAL && map_get(&localizer->variables, inst->global))
        bind_value(cloner, inst->results.items[0], map_get(&localizer->variables, inst->global));
    else
        clone_inst(cloner, inst);
}

void localize_globals(Kernels *kernels, Function *entry)
{
    Arena *scratch = arena_create_under(kernels->arena);
    Functions callees = {0};
    FOR_NESTED (inst, entry->body)
        if (inst->op == OP_CALL)
            PUSH(scratch, callees, inst->callee);
    Effects all = effects_of(scratch, entry, EDGES_WITH_RULES),
            elsewhere = effects_of_all(scratch, callees, (Route){.edges = EDGES_WITH_RULES});
    Localizer localizer = {{.visit = localize}, .variables = {.arena = scratch}};
    FOR_EACH (i, all.named) {
        Global *global = all.named.items[i];
        const Type *type = global->type;
        if (!is_plain_private(global))
            continue;
        bool is_fixed = !global->written && !global->is_stored_again && !all.has_unread_code;
        if (is_fixed)
            global->storage = STORAGE_READ_ONLY;
        if (type_is_numeric(type) && !type_is_float(type) &&
            (is_fixed ? starts_from_built_ins(global) : !map_get(&elsewhere.uses, global)))
            PUSH(scratch, localizer.globals, global);
    }
    if (localizer.globals.count) {
        rewrite_body(kernels->module, entry, &localizer.cloner);
        promote_variables(kernels->module, entry);
    }
    arena_destroy(scratch);
}

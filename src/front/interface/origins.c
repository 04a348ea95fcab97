/* For SPIR-V: where each global that the entry point reaches lives. */
#include "front/interface/bindings.h"
#include "front/sema/definitions.h"
#include "front/syntax/skip.h"

static FileBindings *list_bindings(Front *front, Shader *shader)
{
    FileBindings *file = file_bindings(front);
    file->is_strict = true;
    shader->bindings.count = 0;
    FOR_EACH (i, file->all)
        PUSH(front->arena, shader->bindings, &file->all.items[i]->binding);
    return file;
}

static Origin origin_of(Front *front, Decl *decl)
{
    refuse_unknown_length(front, decl);
    Declared *declared = binding_of(front, decl);
    if (declared) {
        FOR_EACH (i, declared->members)
            if (declared->is_block && declared->members.items[i] == decl)
                return (Origin){ORIGIN_BOUND, &declared->binding, (int64_t)i};
        return (Origin){ORIGIN_BOUND, &declared->binding, UNSAID};
    }
    refuse_unknown(front, head_of(decl), "constant_id");
    if (decl->qualifiers & (QUALIFIER(W_IN) | QUALIFIER(W_OUT) | QUALIFIER(W_VARYING)))
        unsupported(front, decl->name_at, "an input or output of a compute shader", NULL);
    if (!front->hlsl && is_qualified(decl, W_SHARED) && find_initializer(front, decl->name_at))
        unsupported(front, decl->name_at, "group memory with an initializer", NULL);
    if (!decl->global->initializer && find_initializer(front, decl->name_at))
        lower_global_initializer(front, decl); /* it has failed in silence */
    if (type_contains(decl->type, TYPE_RESOURCE))
        unsupported(front, decl->name_at, "a static variable that holds a resource", "use the resource itself");
    int64_t id = find_number(front, head_of(decl), "constant_id", 0);
    return (Origin){id != UNSAID                   ? ORIGIN_SPECIALIZED
                    : is_qualified(decl, W_SHARED) ? ORIGIN_GROUP
                                                   : ORIGIN_PRIVATE,
                    NULL, id};
}

void read_origins(Front *front, Shader *shader)
{
    FileBindings *file = list_bindings(front, shader);
    sort_by_place(front->reach.globals);
    FOR_EACH (i, front->reach.globals) {
        Decl *decl = front->reach.globals.items[i];
        Origin *origin = NEW(front->arena, Origin);
        *origin = origin_of(front, decl);
        PUSH(front->arena, shader->globals, decl->global);
        map_put(&shader->origins, decl->global, origin);
    }
    FOR_EACH (i, front->reach.functions) /* for Load<T> and Store */
        if (front->reach.functions.items[i]->is_built_in && front->reach.functions.items[i]->params.count) {
            place_struct(file, front->reach.functions.items[i]->result);
            place_struct(file, LAST(front->reach.functions.items[i]->params).type);
        }
    shader->placings = file->placings;
}

static void try_layout(Front *front, void *declared)
{
    read_layout(file_bindings(front), declared);
}

static void read_every_binding(Front *front, void *data)
{
    Shader *shader = data;
    front->host.bindings = NULL;
    FileBindings *file = list_bindings(front, shader);
    FOR_EACH (i, file->all)
        if (!quietly(front, try_layout, file->all.items[i]))
            file->all.items[i]->binding.type = NULL;
    shader->placings = file->placings;
}

bool read_all_bindings(Shader *shader)
{
    return attempt(((ShaderSource *)shader)->front, read_every_binding, shader);
}

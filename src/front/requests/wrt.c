/* --wrt: the parameters, globals and resources that carry gradients. */
#include "front/interface/kernels.h"
#include "front/requests/requests.h"

typedef struct Input {
    Name name;
    Functions primals;
} Input;

static bool choose_parameter(Front *front, Function *primal, Name name)
{
    FOR_EACH (i, primal->params) {
        Param *param = &primal->params.items[i];
        if (param->name != name)
            continue;
        if (param->no_diff || !type_differential(front->types, param->type))
            fail(front, NO_TOKEN, "--wrt: parameter '%s' of '%s' carries no gradient", name, primal->name);
        param->not_wrt = false;
        return true;
    }
    return false;
}

static bool is_in_memory(Front *front, Decl *decl)
{
    return type_contains(global_of(front, decl)->type, TYPE_RESOURCE) || is_qualified(decl, W_BUFFER);
}

static Global *choose_global(Front *front, Decl *decl)
{
    Global *global = global_of(front, decl);
    if (global->storage == STORAGE_MEMORY)
        unsupported(front, decl->name_at, format_string(front->arena, "--wrt on the group memory '%s'", decl->name),
                    "load the value outside the function, and pass it as a parameter");
    if (is_qualified(decl, W_NO_DIFF) || !type_differential(front->types, global->type))
        fail(front, decl->name_at, "--wrt: '%s' carries no gradient", decl->name);
    global->constant = NULL;
    map_put_number(&front->wrt, global, 1);
    reach_global(front, decl);
    return global;
}

static void choose_input(Front *front, void *data)
{
    const Input *input = data;
    Decl *decl = lookup(front, input->name, NO_TOKEN);
    decl = decl ? decl : map_get(&front->namesakes, input->name);
    if (!decl || referent_decl(front, decl))
        decl = referent_named(front, input->name);
    bool found = false;
    Names names = {0};
    FOR_EACH (i, input->primals) {
        Function *primal = input->primals.items[i];
        bool is_parameter = choose_parameter(front, primal, input->name), is_global = decl && decl->kind == DECL_GLOBAL;
        if (!is_parameter && is_global && (is_entry_point(front, primal) || is_in_memory(front, decl)))
            declare_twin(front, decl);
        else if (!is_parameter && is_global)
            PUSH(front->arena, primal->wrt, choose_global(front, decl));
        found = found || is_parameter || is_global;
        FOR_EACH (j, primal->params)
            PUSH(front->arena, names, primal->params.items[j].name);
    }
    if (found)
        return;
    report_error(front->context, NULL,
                 "--wrt: '%s' is neither a global nor a parameter of a function that is asked for", input->name);
    FOR_EACH (i, front->top->decls)
        PUSH(front->arena, names, front->top->decls.items[i]->name);
    suggest(front, input->name, names);
}

void read_wrt(Front *front, Functions primals)
{
    Map seen = {.arena = front->arena};
    FOR_EACH (i, primals) {
        Function *primal = primals.items[i];
        FOR_EACH (j, primal->params)
            primal->params.items[j].not_wrt = true;
    }
    FOR_EACH (i, front->options->wrt) {
        Name name = intern(front->context, front->options->wrt.items[i]);
        if (!map_number(&seen, name))
            attempt(front, choose_input, &(Input){name, primals});
        map_put_number(&seen, name, 1);
    }
}

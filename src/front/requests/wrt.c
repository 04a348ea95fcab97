/* --wrt: the parameters, globals and resources that carry gradients. */
#include "front/interface/bindings.h"
#include "front/interface/fragments.h"
#include "front/lower/reach.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"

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
    return type_contains(global_of(front, decl)->type, TYPE_RESOURCE) || decl->global->whole ||
           is_qualified(decl, W_BUFFER);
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
    map_put_number(&front->asked.wrt, global, 1);
    reach_global(front, decl);
    return global;
}

/* The name of a cbuffer, or of a block with no instance, stands for all its members that hold floats. */
static void choose_block(Front *front, Function *primal, const Decl *member)
{
    const Declared *block = binding_of(front, member);
    bool has_twin = is_entry_point(front, primal) || block->binding.kind == BINDS_STORAGE;
    bool carries = false;
    FOR_EACH (i, block->members) {
        Decl *own = block->members.items[i];
        const Type *type = global_of(front, own)->type;
        if (is_qualified(own, W_NO_DIFF) || !type_differential(front->types, type))
            continue;
        carries = true;
        if (!has_twin)
            PUSH(front->arena, primal->wrt, choose_global(front, own));
    }
    if (!carries)
        fail(front, member->name_at, "--wrt: '%s' carries no gradient", block->binding.name);
    if (has_twin)
        declare_block_twin(front, member);
}

static void choose_variable(Front *front, Function *primal, Decl *decl, Names fields)
{
    if (is_entry_point(front, primal) || is_in_memory(front, decl)) {
        declare_twin(front, decl);
        choose_fields(front, decl, fields);
    } else if (fields.count) {
        unsupported(
            front, decl->name_at,
            format_string(front->arena, "--wrt on a field of '%s', for a function that is no entry point,", decl->name),
            format_string(front->arena, "name all of '%s'", decl->name));
    } else {
        PUSH(front->arena, primal->wrt, choose_global(front, decl));
    }
}

static void choose_input(Front *front, void *data)
{
    const Input *input = data;
    Decl *decl = lookup(front, input->name, NO_TOKEN);
    decl = decl ? decl : map_get(&front->namesakes, input->name);
    decl = decl ? decl : uniform_member_named(front, input->name);
    if (!decl || referent_decl(front, decl))
        decl = referent_named(front, input->name);
    const Decl *member = decl && decl->kind == DECL_GLOBAL ? NULL : member_of_block(front, input->name);
    bool found = false;
    Names names = {0}, fields = {0};
    FOR_EACH (i, input->primals) {
        Function *primal = input->primals.items[i];
        bool is_drawn = is_entry_point(front, primal) && is_fragment_entry(front, primal);
        bool is_parameter = (is_drawn ? choose_stage_values : choose_parameter)(front, primal, input->name);
        bool is_global = decl && decl->kind == DECL_GLOBAL;
        if (!is_parameter && is_global)
            choose_variable(front, primal, decl, (Names){0});
        else if (!is_parameter && member)
            choose_block(front, primal, member);
        found = found || is_parameter || is_global || member;
        FOR_EACH (j, primal->params)
            PUSH(front->arena, names, primal->params.items[j].name);
    }
    Decl *whole = found ? NULL : variable_with_member(front, input->name, &fields);
    for (size_t i = 0; whole && i < input->primals.count; i++)
        choose_variable(front, input->primals.items[i], whole, fields);
    if (found || whole)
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

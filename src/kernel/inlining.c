/* A call may hide resources that are passed on, words on their way to floats, and, in an entry point, barriers, indices
 * and memory that changes. */
#include "kernel/inlining.h"
#include "analysis/effects.h"
#include "kernel/access/words.h"

bool has_rules(const Function *function)
{
    return function->rules.forward || function->rules.backward || function->rules.substitute || function->primal;
}

bool is_followed(const Global *global)
{
    for (uint32_t i = 0; global && global->members && i < global->type->count; i++)
        if (is_followed(global->members[i]))
            return true;
    return twin_of(global) || (global && global->memory &&
                               (global->memory->mode.filter || global->memory->marks || global->memory->aliased.count));
}

void inline_initializers(Builder *builder, const Kernel *kernel)
{
    FOR_EACH (i, kernel->initialized) {
        Global *global = kernel->initialized.items[i];
        Value *first = inline_region(builder, global->initializer->body, NO_VALUES).items[0];
        build_store(builder, build_global(builder, global), first);
    }
}

static bool sees_changes(const Inst *inst, const void *data)
{
    const Kernels *kernels = data;
    const Global *global = inst->op == OP_GLOBAL ? memory_named(inst) : NULL;
    if (global && global->memory)
        return is_shared(global) || global->memory->marks || map_number(&kernels->stores, global);
    return synchronizes(inst) || inst->op == OP_DISCARD || built_in_of(inst) == BUILT_IN_LOAD_SUBPASS;
}

CallSearch search_for_changes(const Kernels *kernels, Arena *arena)
{
    return call_search(arena, (Route){0}, sees_changes, kernels);
}

typedef struct CallInliner {
    Cloner cloner;
    Kernels *kernels;
    bool is_kernel;
    CallSearch changes, encodes, decodes, followed;
    Map in_hand;
    bool has_met_followed; /* so a struct or an array may hold such a resource by now */
} CallInliner;

const Global *resource_behind(Kernels *kernels, Value *value)
{
    if (value->type->kind == TYPE_RESOURCE)
        return access_of(kernels->arena, bare_texture(value)).global;
    bool loads_several = defined_by(value, OP_LOAD) && type_contains(value->type, TYPE_RESOURCE);
    return loads_several ? access_of(kernels->arena, value->inst->operands.items[0]).global : NULL;
}

static bool names_followed(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_GLOBAL && is_followed(memory_named(inst));
}

/* A short function of integers that gives one, or loads by them: in line, it shows how an address depends on the
 * thread. */
static bool makes_index(const Function *function)
{
    enum { MOST_INSTRUCTIONS = 24 };
    size_t count = 0;
    bool loads = false;
    FOR_INSTS (inst, function->body) {
        if (++count > MOST_INSTRUCTIONS || inst->regions[0] || inst->op == OP_CALL)
            return false;
        loads |= names_followed(inst, NULL) && function->params.count;
    }
    FOR_EACH (i, function->params)
        if (!type_is_numeric(function->params.items[i].type) || type_is_float(function->params.items[i].type))
            return false;
    return loads ||
           (type_is_numeric(function->result) && !type_is_float(function->result) && !type_is_bool(function->result));
}

static bool holds_words(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (holds_words(type->fields[i].type))
            return true;
    return type->kind == TYPE_ARRAY ? holds_words(type->element)
                                    : type_is_numeric(type) && !type_is_float(type) && !type_is_bool(type);
}

static bool gives_bits(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_GLOBAL ? has_followed_words(memory_named(inst)) || has_twin_behind(inst->global)
                                 : encodes_bits(inst);
}

static bool takes_bits(const Inst *inst, const void *unused)
{
    (void)unused;
    return decodes_bits(inst);
}

/* Whether it gives words that it has loaded or made of floats, or makes floats of words that it is given. */
static bool passes_words(CallInliner *inliner, const Function *function)
{
    bool takes_words = false, gives_words = holds_words(function->result);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        takes_words |= (param->direction & DIRECTION_IN) && holds_words(param->type);
        gives_words |= (param->direction & DIRECTION_OUT) && holds_words(param->type);
    }
    return inliner->kernels->has_words && ((takes_words && is_found_in(&inliner->decodes, function)) ||
                                           (gives_words && is_found_in(&inliner->encodes, function)));
}

/* Whether it may give back a resource that is followed, or take one inside a struct or an array. */
static bool passes_handles(CallInliner *inliner, const Function *function)
{
    bool takes = false, gives = type_contains(function->result, TYPE_RESOURCE);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        bool has_handles = type_contains(param->type, TYPE_RESOURCE);
        takes |= has_handles && param->type->kind != TYPE_RESOURCE;
        gives |= has_handles && (param->direction & DIRECTION_OUT);
    }
    return (takes && inliner->has_met_followed) || (gives && is_found_in(&inliner->followed, function));
}

static bool is_to_inline(CallInliner *inliner, const Function *callee, Values arguments)
{
    if (!callee->body || has_rules(callee) || callee->access.is_accessor || map_number(&inliner->in_hand, callee))
        return false;
    FOR_EACH (i, arguments) {
        const Global *global = resource_behind(inliner->kernels, arguments.items[i]);
        if (is_followed(global) || (global && inliner->is_kernel && arguments.items[i]->type->writable))
            return true;
    }
    if (passes_words(inliner, callee) || passes_handles(inliner, callee))
        return true;
    return inliner->is_kernel && (makes_index(callee) || is_found_in(&inliner->changes, callee));
}

static void inline_call(Cloner *cloner, Inst *inst)
{
    CallInliner *inliner = (CallInliner *)cloner;
    Function *callee = inst->op == OP_CALL ? inst->callee : NULL;
    inliner->has_met_followed |= names_followed(inst, NULL);
    Values arguments = callee ? cloned_all(cloner, inst->operands) : NO_VALUES;
    if (!callee || !is_to_inline(inliner, callee, arguments)) {
        clone_inst(cloner, inst);
        return;
    }
    FOR_EACH (i, arguments)
        if (callee->no_diff || function_input(callee, i)->no_diff)
            arguments.items[i] = build1(cloner->builder, OP_DETACH, arguments.items[i]);
    map_put_number(&inliner->in_hand, callee, 1);
    Values outputs = clone_region(cloner, callee->body, arguments);
    map_put_number(&inliner->in_hand, callee, 0);
    for (size_t i = 0; i < outputs.count && callee->no_diff; i++)
        outputs.items[i] = build1(cloner->builder, OP_DETACH, outputs.items[i]);
    bind_values(cloner, inst->results, outputs);
}

static bool may_have_calls_to_inline(CallInliner *inliner, const Function *function)
{
    FOR_NESTED (inst, function->body) {
        if (names_followed(inst, NULL))
            return true;
        if (inst->op == OP_CALL && inst->callee->body &&
            (passes_words(inliner, inst->callee) || passes_handles(inliner, inst->callee)))
            return true;
    }
    return false;
}

void inline_calls(Kernels *kernels, Function *function, bool is_kernel)
{
    Arena *arena = kernels->arena;
    CallInliner inliner = {{.visit = inline_call},
                           kernels,
                           is_kernel,
                           search_for_changes(kernels, arena),
                           call_search(arena, (Route){0}, gives_bits, NULL),
                           call_search(arena, (Route){0}, takes_bits, NULL),
                           call_search(arena, (Route){0}, names_followed, NULL),
                           .in_hand = {.arena = arena}};
    if (!is_kernel && !may_have_calls_to_inline(&inliner, function))
        return;
    map_put_number(&inliner.in_hand, function, 1);
    rewrite_body(kernels->module, function, &inliner.cloner);
}

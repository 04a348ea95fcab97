/* A call may hide resources that are passed on, words on their way to floats, and, in an entry point, barriers, indices
 * and memory that changes. */
#include "kernel/inlining.h"
#include "kernel/access/access.h"

bool has_rules(const Function *function)
{
    return function->rules.forward || function->rules.backward || function->rules.substitute || function->primal;
}

bool is_followed(const Global *global)
{
    return twin_of(global) || (global && global->memory && (global->memory->mode.filter || global->memory->marks));
}

static bool sees_changes(const Inst *inst, const void *data)
{
    const Kernels *kernels = data;
    const Global *global = inst->op == OP_GLOBAL ? memory_named(inst) : NULL;
    if (global && global->memory)
        return is_shared(global) || global->memory->marks || map_number(&kernels->stores, global);
    return synchronizes(inst) || inst->op == OP_DISCARD;
}

CallSearch search_for_changes(const Kernels *kernels, Arena *arena)
{
    return call_search(arena, (Route){0}, sees_changes, kernels);
}

typedef struct CallInliner {
    Cloner cloner;
    Kernels *kernels;
    bool is_kernel;
    bool has_words; /* a twinned buffer of words has been met */
    CallSearch changes;
    Map in_hand;
} CallInliner;

const Global *resource_behind(Kernels *kernels, Value *value)
{
    if (value->type->kind != TYPE_RESOURCE)
        return NULL;
    return access_of(kernels->arena, bare_texture(value)).global;
}

/* A short function from integers to one: in line, it shows how an address depends on the thread. */
static bool makes_index(const Function *function)
{
    enum { MOST_INSTRUCTIONS = 16 };
    size_t count = 0;
    FOR_INSTS (inst, function->body)
        if (++count > MOST_INSTRUCTIONS || inst->regions[0] || inst->op == OP_CALL)
            return false;
    FOR_EACH (i, function->params)
        if (!type_is_numeric(function->params.items[i].type) || type_is_float(function->params.items[i].type))
            return false;
    return type_is_numeric(function->result) && !type_is_float(function->result) && !type_is_bool(function->result);
}

static bool is_word(const Type *type)
{
    return type_is_numeric(type) && type->scalar == SCALAR_UINT;
}

/* Whether it gives words of a twinned buffer, or makes floats of words that it is given. */
static bool passes_words(const CallInliner *inliner, const Function *function)
{
    bool takes_words = false;
    FOR_EACH (i, function->params)
        takes_words |= inliner->has_words && is_word(function->params.items[i].type);
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_GLOBAL ? is_word(function->result) && is_twinned_words(inst->global)
                                  : takes_words && decodes_bits(inst))
            return true;
    return false;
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
    if (passes_words(inliner, callee))
        return true;
    return inliner->is_kernel && (makes_index(callee) || is_found_in(&inliner->changes, callee));
}

static void inline_call(Cloner *cloner, Inst *inst)
{
    CallInliner *inliner = (CallInliner *)cloner;
    Function *callee = inst->op == OP_CALL ? inst->callee : NULL;
    inliner->has_words |= inst->op == OP_GLOBAL && is_twinned_words(inst->global);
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

static bool may_have_calls_to_inline(const Function *function)
{
    FOR_NESTED (inst, function->body) {
        if (inst->op == OP_GLOBAL && is_followed(memory_named(inst)))
            return true;
        if (inst->op == OP_CALL && inst->callee->body && passes_words(&(CallInliner){0}, inst->callee))
            return true;
    }
    return false;
}

void inline_calls(Kernels *kernels, Function *function, bool is_kernel)
{
    if (!is_kernel && !may_have_calls_to_inline(function))
        return;
    CallInliner inliner = {
        {.visit = inline_call},   kernels, is_kernel, false, search_for_changes(kernels, kernels->arena),
        {.arena = kernels->arena}};
    map_put_number(&inliner.in_hand, function, 1);
    rewrite_body(kernels->module, function, &inliner.cloner);
}

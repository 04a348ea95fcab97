#include "kernel/atomics/atomics.h"

#include "analysis/live.h"

bool is_atomic(const Inst *inst)
{
    return family_of(built_in_of(inst)) == FAMILY_ATOMIC;
}

bool is_extremum(const Inst *inst)
{
    return built_in_of(inst) == BUILT_IN_ATOMIC_MIN || built_in_of(inst) == BUILT_IN_ATOMIC_MAX;
}

bool adds_integers(const Inst *atomic)
{
    const Value *amount = LAST(atomic->operands);
    return built_in_of(atomic) == BUILT_IN_ATOMIC_ADD && !type_is_float(amount->type) && !is_number(amount, 0);
}

Access cell_of_atomic(Arena *arena, const Inst *atomic)
{
    Access access = access_of(arena, atomic->operands.items[0]);
    if (!access.global || type_is_texture(innermost(access.global->type)))
        return (Access){0};
    if (type_is_by_bytes(atomic->operands.items[0]->type))
        PUSH(arena, access.path, atomic->operands.items[1]);
    return access;
}

bool has_used_result(const Inst *inst)
{
    const Value *result = inst->results.count ? inst->results.items[0] : NULL;
    for (const Inst *user = result ? inst->next : NULL; user; user = next_nested(user, inst->parent)) {
        if (values_include(user->operands, result))
            return true;
        for (int i = 0; i < 2 && user->regions[i]; i++)
            if (values_include(user->regions[i]->yields, result))
                return true;
    }
    return result && values_include(inst->parent->yields, result);
}

bool only_fills_group_memory(Arena *arena, const Inst *atomic)
{
    const Inst *outermost = atomic;
    while (outermost->parent->owner)
        outermost = outermost->parent->owner;
    const Type *type = atomic->results.items[0]->type;
    if (type_is_float(type) || type_bytes(type) != sizeof(int32_t) || has_inside(outermost, is_barrier))
        return false;
    Liveness liveness = liveness_in(arena, outermost->parent);
    FOR_NESTED (inst, outermost->parent) {
        const Type *stored = inst->op == OP_STORE ? innermost(LAST(inst->operands)->type) : NULL;
        bool fills =
            stored && type_is_numeric(stored) && !type_is_float(stored) && is_shared(written_global(arena, inst));
        if (!fills && (inst_effects(inst) & ~EFFECT_READS))
            mark_inst(&liveness, inst);
    }
    return !is_live(&liveness, atomic->results.items[0]);
}

Value *float_of_bits(const Value *bits)
{
    const Inst *cast = defined_by(lane_source((Lane){bits, 0}).value, OP_BITCAST);
    Value *real = cast ? cast->operands.items[0] : NULL;
    return real && real->type->kind == TYPE_SCALAR && real->type->scalar == SCALAR_FLOAT ? real : NULL;
}

void refuse_atomic(Kernels *kernels, const Kernel *kernel, const Inst *atomic)
{
    const Global *global = written_global(kernels->arena, atomic);
    const char *cause = "has no rule, and its cell may hold a float: not supported",
               *way_out = "only a sum, a minimum, a maximum and an exchange carry gradients; keep flags and counts in "
                          "memory of their own, with no twin";
    if (has_used_result(atomic)) {
        cause = "gives a result that a derivative cannot have";
        way_out = built_in_of(atomic) == BUILT_IN_ATOMIC_COMPARE_EXCHANGE
                      ? "only a loop that does nothing but add one float, until it succeeds, carries a gradient"
                      : "leave its result unused, or do that work in a kernel of its own";
    } else if (is_extremum(atomic) && is_shared(global)) {
        cause = "is supported only for a float or its plain bits, and in a loop only at one index";
        way_out = "find the thread's own extremum in a local variable first, and leave the atomic out of the loop";
    } else if (is_extremum(atomic) && is_backward_kernel(kernel) && !kernel->fragment) {
        cause = "is not supported where the kernel changes that element later or in another way, since the output then "
                "does not tell whose value won";
        way_out = "do the rest in a kernel of its own";
    } else if (is_extremum(atomic)) {
        cause = "is supported only in a backward compute kernel, which reads from the output whose value won";
        way_out =
            "differentiate the entry point with --bwd; or, if those are integers, keep them in a buffer with no twin";
    }
    refuse_use(kernels, atomic->span,
               format_string(kernels->arena, "'%s' on '%s' %s", atomic->callee->name, global->name, cause), way_out);
}

/* A short kernel spends its time on loads and stores, and a branch at each keeps them from overlapping. So it makes its
 * test of ownership once, and passes the answer as a constant, for which compilers make a path with no atomics at all.
 */
#include "kernel/access/access.h"
#include "opt/simplify.h"

/* Drivers take twice as long to compile it. */
enum { MOST_INSTRUCTIONS = 300 };

typedef struct Answerer {
    Cloner cloner;
    const Function *test;
    Value *answer;
} Answerer;

static bool is_ownership_test(const Kernels *kernels, const Function *function)
{
    FOR_EACH (i, kernels->ownership_tests)
        if (kernels->ownership_tests.items[i] == function)
            return true;
    return false;
}

/* Where the source divides, takes an element or follows a buffer reference, a condition may be all that makes that
 * safe. */
static bool may_run_first(const Function *test)
{
    FOR_NESTED (inst, test->body) {
        const Type *whole = inst->op == OP_ELEMENT ? inst->operands.items[0]->type : NULL;
        if (inst->op == OP_DIV || inst->op == OP_REM || (inst->op == OP_CALL && inst->operands.count) ||
            (whole && (whole->kind != TYPE_STRUCT || whole->is_reference)) ||
            (inst->op == OP_GLOBAL && (inst->global->referent || inst->global->reference)))
            return false;
    }
    return true;
}

/* NULL unless the kernel is short, and has just one. */
static Function *only_test(const Kernels *kernels, const Function *function)
{
    Function *test = NULL;
    size_t count = 0;
    FOR_NESTED (inst, function->body) {
        bool is_test = inst->op == OP_CALL && is_ownership_test(kernels, inst->callee);
        if (++count > MOST_INSTRUCTIONS || (is_test && test && test != inst->callee))
            return NULL;
        test = is_test ? inst->callee : test;
    }
    return test && may_run_first(test) ? test : NULL;
}

static void give_answer(Cloner *cloner, Inst *inst)
{
    const Answerer *answerer = (Answerer *)cloner;
    if (inst->op == OP_CALL && inst->callee == answerer->test)
        bind_unnamed(cloner, inst->results.items[0], answerer->answer);
    else
        clone_inst(cloner, inst);
}

void test_ownership_first(Kernels *kernels, const Kernel *kernel)
{
    Module *module = kernels->module;
    Function *outer = kernel->replacement, *test = only_test(kernels, outer);
    if (!test || outer->body->yields.count)
        return;
    Region *old = outer->body;
    Values inputs = values_copy(kernels->arena, old->params);
    PUSH(kernels->arena, inputs, constant_bool(module, false));
    Builder builder;
    Function *inner =
        open_function(kernels, &builder, format_string(kernels->arena, "%s_sweeps", outer->stem), NULL, inputs);
    inner->span = outer->span;
    inner->is_derived = true;
    inner->output.comment = "With is_alone, no other thread has this one's elements.";
    LAST(inner->params).name = LAST(inner->body->params)->name = intern(module->context, "is_alone");
    Answerer answerer = {cloner_for(&builder), test, LAST(inner->body->params)};
    answerer.cloner.visit = give_answer;
    clone_region(&answerer.cloner, old, (Values){inner->body->params.items, old->params.count, 0});
    simplify(module, inner, "testing ownership first");

    builder = builder_for(module, outer);
    release_body(old);
    Inst *branch = build_inst(&builder, OP_IF, build_call(&builder, test, NO_VALUES));
    for (int side = 0; side < 2; side++) {
        inputs = values_copy(kernels->arena, outer->body->params);
        PUSH(kernels->arena, inputs, constant_bool(module, !side));
        builder_enter(&builder, branch->regions[side]);
        build_call(&builder, inner, inputs);
    }
}

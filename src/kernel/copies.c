/* Kernels often choose among calls of one function, so that the compiler makes a copy for each usual size:
 *
 *     if (n > 8) work(n); else if (n > 4) work(8); else work(4);
 *
 * A backward kernel would have to hold a derivative of each, which takes drivers many seconds to compile. So the calls
 * with constants become one, whose loops still have a bound. The call for any size shows that nothing needs a constant.
 */
#include "analysis/uniformity.h"
#include "kernel/inlining.h"

typedef VEC(Inst *) Calls;

static bool list_choices(const Uniformity *uniformity, const Region *region, Calls *calls);

static bool list_sides(const Uniformity *uniformity, const Inst *branch, Calls *calls)
{
    return variation_of_control(uniformity, branch) != VARIES && list_choices(uniformity, branch->regions[0], calls) &&
           list_choices(uniformity, branch->regions[1], calls);
}

/* Lists the calls that the region may make. False if it may do anything else, or make more than one. False too if
 * threads may choose differently, since one call would then bring lanes together that the source keeps apart. */
static bool list_choices(const Uniformity *uniformity, const Region *region, Calls *calls)
{
    FOR_INSTS (inst, region) {
        if (is_harmless(inst))
            continue;
        if (inst->next || inst->results.count || (inst->op != OP_CALL && inst->op != OP_IF))
            return false;
        if (inst->op == OP_IF)
            return list_sides(uniformity, inst, calls);
        PUSH(table_arena(&uniformity->values), *calls, inst);
    }
    return true;
}

/* Whether the others differ from it only by having constants where it has none. */
static bool is_general(const Inst *call, Calls calls)
{
    FOR_EACH (i, calls) {
        const Inst *other = calls.items[i];
        if (other->callee != call->callee)
            return false;
        FOR_EACH (k, call->operands) {
            const Value *own = call->operands.items[k], *others = other->operands.items[k];
            if (!type_is_numeric(own->type) || (own != others && (constant_of(own) || !constant_of(others))))
                return false;
        }
    }
    return true;
}

static Values chosen_by(Builder *builder, Inst *branch, const Inst *general);

/* Whether the region makes a call with constants, and then the arguments of that. The call is taken out. */
static Values chosen_in(Builder *builder, const Region *region, const Inst *general)
{
    while (region->first && is_harmless(region->first)) {
        Inst *inst = region->first;
        inst_unlink(inst);
        inst_link(inst, builder->region, builder->before);
    }
    if (region->first && region->first->op == OP_IF)
        return chosen_by(builder, region->first, general);
    Inst *call = region->first == general ? NULL : region->first;
    Values chosen = values_copy(builder_scratch(builder), VALUES(constant_bool(builder->module, call)));
    FOR_EACH (i, general->operands)
        PUSH(builder_scratch(builder), chosen, call ? call->operands.items[i] : NULL);
    if (call)
        inst_unlink(call);
    return chosen;
}

static Values chosen_by(Builder *builder, Inst *branch, const Inst *general)
{
    Values then = chosen_in(builder, branch->regions[0], general),
           otherwise = chosen_in(builder, branch->regions[1], general);
    FOR_EACH (i, then)
        if (then.items[i] && otherwise.items[i])
            then.items[i] = build3(builder, OP_SELECT, branch->operands.items[0], then.items[i], otherwise.items[i]);
        else if (!then.items[i])
            then.items[i] = otherwise.items[i];
    return then;
}

static void make_one_call(Module *module, Inst *branch, const Inst *general)
{
    Builder builder = builder_at(module, branch->parent, branch);
    builder.span = branch->span;
    Values chosen = chosen_by(&builder, branch, general);
    Inst *choice = build_inst(&builder, OP_IF, VALUES(chosen.items[0]));
    builder_enter(&builder, choice->regions[0]);
    build_call(&builder, general->callee, values_from(chosen, 1));
    inst_unlink(branch);
    inst_link(branch, choice->regions[1], NULL);
}

static void merge_in(Module *module, const Uniformity *uniformity, Region *region)
{
    for (Inst *inst = region->first, *next; inst; inst = next) {
        next = inst->next;
        Calls calls = {0};
        bool chooses = inst->op == OP_IF && !inst->results.count && list_sides(uniformity, inst, &calls) &&
                       calls.count > 2 && calls.items[0]->callee->body;
        const Inst *general = NULL;
        for (size_t i = 0; chooses && !general && i < calls.count; i++)
            general = is_general(calls.items[i], calls) ? calls.items[i] : NULL;
        if (general)
            make_one_call(module, inst, general);
        for (int side = 0; side < 2 && inst->regions[side] && !general; side++)
            merge_in(module, uniformity, inst->regions[side]);
    }
}

void merge_copies(Kernels *kernels, const Kernel *kernel)
{
    Arena *scratch = arena_create_under(kernels->arena);
    Uniformity uniformity = study_uniformity(scratch, kernel, kernel->entry);
    merge_in(kernels->module, &uniformity, kernel->entry->body);
    arena_destroy(scratch);
}

/* A backward sweep runs a loop from its last trip, so lanes that left it at different trips would meet in the wrong
 * ones. Here each lane takes as many trips as any, and idles through those that are not its own. */
#include "kernel/group/group.h"

typedef struct Aligner {
    Cloner cloner;
    CallSearch *waves;
} Aligner;

static bool uses_wave(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_CALL && inst->callee->uses_wave;
}

CallSearch search_for_waves(Arena *arena)
{
    return call_search(arena, (Route){.edges = EDGES_DIFFERENTIATED}, uses_wave, NULL);
}

Value *build_goes_on(Builder *builder, const Inst *loop, Value *active, Value *counter, Value *end)
{
    return loop->counter.test == OP_LOOP
               ? active
               : build2(builder, OP_AND, active, build2(builder, loop->counter.test, counter, end));
}

static void align_loop(Cloner *cloner, Inst *inst)
{
    const Region *body = inst->regions[0];
    bool is_uniform = inst->op == OP_LOOP && is_number(body->yields.items[0], 1) &&
                      constant_of(inst->operands.items[LOOP_START]) && constant_of(inst->operands.items[LOOP_END]);
    if (inst->op != OP_LOOP || is_uniform || !is_found_at(((Aligner *)cloner)->waves, inst) ||
        has_inside(inst, is_barrier)) {
        clone_inst(cloner, inst);
        return;
    }
    Builder *builder = cloner->builder;
    Module *module = builder->module;
    Values x = cloned_all(cloner, inst->operands), state = {0};
    Value *starts = build_goes_on(builder, inst, constant_bool(module, true), x.items[LOOP_START], x.items[LOOP_END]);
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LOOP, 1}, constant_int(module, 0));
    loop->hints = inst->hints;
    Value *active = name_value(add_carried(module, loop, starts), intern(module->context, "is_active"), true);
    Value *counter = add_carried(module, loop, x.items[LOOP_START]);
    PUSH(module->arena, state, counter);
    for (size_t i = LOOP_CARRIED; i < x.count; i++)
        PUSH(module->arena, state, add_carried(module, loop, x.items[i]));
    builder_enter(builder, loop->regions[0]);
    Inst *branch = build_inst(builder, OP_IF, VALUES(active));
    builder_enter(builder, branch->regions[0]);
    Values yields = clone_region(cloner, body, state);
    Value *step = constant_number(module, counter->type, (Number){.integer = inst->counter.step});
    Value *next = build2(builder, OP_ADD, counter, step),
          *stays = build_goes_on(builder, inst, yields.items[0], next, x.items[LOOP_END]);
    builder_leave(builder);
    yields.items[0] = next;
    FOR_EACH (i, state)
        set_next(state.items[i], add_if_result(module, branch, yields.items[i], state.items[i]));
    set_next(active, add_if_result(module, branch, stays, constant_bool(module, false)));
    loop->regions[0]->yields.items[0] =
        build_built_in(builder, BUILT_IN_WAVE_ANY, active->type, VALUES(carried_next(active)));
    builder_leave(builder);
    bind_values(cloner, inst->results, values_from(loop->results, 2));
}

void keep_lanes_together(Kernels *kernels, Function *function)
{
    if (is_found_in(&kernels->waves, function) && kernels->has_backward)
        rewrite_body(kernels->module, function, &(Aligner){{.visit = align_loop}, &kernels->waves}.cloner);
}

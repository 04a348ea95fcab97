/* In a stencil, the cell to a thread's right is the next thread's own. So a lane hands that gradient to its neighbour,
 * which adds both at once.
 *
 * Which indices are neighbours is only guessed, from one sample thread. The lanes compare them as they run, so a wrong
 * guess, an edge or a clamp costs an atomic and never a gradient. */
#include "ir/source_form.h"
#include "kernel/reduce/sums.h"

enum { FARTHEST = 3, MOST_SHARES = 128 };

/* A call that adds a gradient, in a region or behind its IFs. */
typedef struct NeighbourShare {
    Inst *call, *top;
    Inst *deadline;                     /* it must have added before this instruction of the region; NULL for its end */
    uint64_t cells[FARTHEST + 1];       /* for the sample thread, and those after it */
    const struct NeighbourShare *taker; /* itself, where others hand theirs to it; NULL where it is left alone */
    int distance;                       /* to the lane whose taker has the same cell */
    Values indices;                     /* VARIABLEs */
    Value *gradient;
} NeighbourShare;

typedef struct Stencil {
    Kernels *kernels;
    const Kernel *kernel;
    VEC(NeighbourShare) shares;
} Stencil;

static bool can_shuffle(const Kernels *kernels, const Inst *call)
{
    Values indices = indices_of(kernels, call);
    FOR_EACH (i, indices)
        if (indices.items[i]->type->scalar != SCALAR_INT && indices.items[i]->type->scalar != SCALAR_UINT)
            return false;
    return LAST(call->operands)->type->scalar == SCALAR_FLOAT;
}

static void collect(Stencil *stencil, Inst *inst, Inst *top)
{
    Kernels *kernels = stencil->kernels;
    for (int side = 0; side < 2 && inst->op == OP_IF; side++)
        FOR_INSTS (inner, inst->regions[side])
            collect(stencil, inner, top);
    FOR_EACH (i, stencil->shares) {
        NeighbourShare *earlier = &stencil->shares.items[i];
        if (!earlier->deadline && inst->op != OP_IF && must_follow(kernels, inst, earlier->call))
            earlier->deadline = top;
    }
    if (stencil->shares.count == MOST_SHARES || !adds_gradient(kernels, inst, SHARING_SOME) ||
        !can_shuffle(kernels, inst))
        return;
    NeighbourShare share = {.call = inst, .top = top};
    for (int shift = 0; shift <= FARTHEST; shift++)
        share.cells[shift] = sample_path(stencil->kernel, indices_of(kernels, inst), shift);
    if (share.cells[0] != share.cells[1])
        PUSH(kernels->arena, stencil->shares, share);
}

/* Whether equal indices mean the same cell to both. */
static bool add_alike(const Kernels *kernels, const NeighbourShare *a, const NeighbourShare *b)
{
    const Accessor *left = accessor_behind(kernels, a->call), *right = accessor_behind(kernels, b->call);
    if (left->kind != right->kind || left->global != right->global || left->variant != right->variant ||
        left->result != right->result || left->inputs.count != right->inputs.count)
        return false;
    for (size_t i = left->group != NULL; i < left->inputs.count; i++)
        if (left->inputs.items[i] != right->inputs.items[i])
            return false;
    for (size_t i = left->group != NULL; i < left->function->params.count; i++)
        if (left->function->params.items[i].type != right->function->params.items[i].type)
            return false;
    return true;
}

/* 0 where `giver` has nothing for `taker`. */
static int distance_between(const Kernels *kernels, const NeighbourShare *giver, const NeighbourShare *taker)
{
    if (giver->taker || taker->taker || giver->deadline != taker->deadline || giver->deadline == giver->top ||
        taker->deadline == taker->top)
        return 0;
    for (int shift = 1; shift <= FARTHEST; shift++) {
        int distance = giver->cells[0] == taker->cells[shift]   ? shift
                       : giver->cells[shift] == taker->cells[0] ? -shift
                                                                : 0;
        if (distance)
            return add_alike(kernels, giver, taker) ? distance : 0;
    }
    return 0;
}

/* The one with the most givers, and of those the one in their middle; NULL once there is none. */
static NeighbourShare *best_taker(const Stencil *stencil)
{
    NeighbourShare *best = NULL;
    int best_score = 0;
    FOR_EACH (i, stencil->shares) {
        int score = 0;
        FOR_EACH (k, stencil->shares) {
            int distance = distance_between(stencil->kernels, &stencil->shares.items[k], &stencil->shares.items[i]);
            score += distance ? 2 * FARTHEST * FARTHEST - distance * distance : 0;
        }
        if (score > best_score) {
            best = &stencil->shares.items[i];
            best_score = score;
        }
    }
    return best;
}

static void choose_takers(Stencil *stencil)
{
    for (NeighbourShare *taker; (taker = best_taker(stencil)); taker->taker = taker)
        FOR_EACH (i, stencil->shares) {
            NeighbourShare *giver = &stencil->shares.items[i];
            int distance = distance_between(stencil->kernels, giver, taker);
            if (distance) {
                giver->taker = taker;
                giver->distance = distance;
            }
        }
}

static Value *set_aside(Kernels *kernels, const NeighbourShare *share, Value *value, Name name)
{
    Builder before = builder_at(kernels->module, share->top->parent, share->top);
    Builder at_call = builder_at(kernels->module, share->call->parent, share->call);
    Value *variable = build_zeroed_variable(&before, value->type, name);
    variable->named_by_user = false;
    build_store(&at_call, variable, value);
    return variable;
}

static void defer(Kernels *kernels, NeighbourShare *share)
{
    Values indices = indices_of(kernels, share->call);
    FOR_EACH (i, indices)
        PUSH(kernels->arena, share->indices, set_aside(kernels, share, indices.items[i], "index"));
    const char *name = format_string(kernels->arena, "d_%s_share", accessor_behind(kernels, share->call)->global->stem);
    share->gradient = set_aside(kernels, share, LAST(share->call->operands), name);
}

/* From the lane `distance` further on, around the wave's end. */
static Value *from_lane(Kernels *kernels, Builder *builder, Value *value, Value *lane, int distance, const char *name)
{
    Value *source = build2(builder, distance > 0 ? OP_ADD : OP_SUB, lane,
                           constant(kernels->module, lane->type, distance > 0 ? distance : -distance));
    source = build2(builder, OP_REM, source, build_lane_count(builder));
    name_value(source, intern(kernels->module->context, distance > 0 ? "later_lane" : "earlier_lane"), false);
    return name_value(build_shuffle(builder, value, source), intern(kernels->module->context, name), true);
}

static void hand_over(Kernels *kernels, Builder *builder, const NeighbourShare *giver, Value *lane)
{
    const NeighbourShare *taker = giver->taker;
    Value *is_taken = constant_bool(kernels->module, true);
    FOR_EACH (i, giver->indices) {
        Value *theirs = from_lane(kernels, builder, build_load(builder, taker->indices.items[i]), lane, giver->distance,
                                  "their_index");
        Value *is_same = build2(builder, OP_EQUAL, theirs, build_load(builder, giver->indices.items[i]));
        is_taken = build2(builder, OP_AND, is_taken, build1(builder, OP_ALL, is_same));
    }
    name_value(is_taken, intern(kernels->module->context, "is_taken"), true);
    Value *gradient = build_load(builder, giver->gradient), *nothing = zero(kernels->module, gradient->type);
    Value *handed = from_lane(kernels, builder, build3(builder, OP_SELECT, is_taken, gradient, nothing), lane,
                              -giver->distance, "handed_over");
    build_store(builder, giver->gradient, build3(builder, OP_SELECT, is_taken, nothing, gradient));
    build_store(builder, taker->gradient, build2(builder, OP_ADD, build_load(builder, taker->gradient), handed));
}

static void add_deferred(const Stencil *stencil, Region *region, Inst *deadline, const Span *span)
{
    Kernels *kernels = stencil->kernels;
    Builder builder = builder_at(kernels->module, region, deadline);
    builder.span = span;
    build_inst(&builder, OP_NOTE, NO_VALUES)->note =
        "Lanes that add to the same cell hand their shares to one of them.";
    builder_enter(&builder, build_inst(&builder, OP_IF, VALUES(build_wave_is_full(&builder)))->regions[0]);
    Value *lane = build_lane_index(&builder);
    FOR_EACH (i, stencil->shares)
        if (stencil->shares.items[i].distance && stencil->shares.items[i].deadline == deadline)
            hand_over(kernels, &builder, &stencil->shares.items[i], lane);
    builder_leave(&builder);
    FOR_EACH (i, stencil->shares) {
        const NeighbourShare *share = &stencil->shares.items[i];
        if (!share->taker || share->deadline != deadline)
            continue;
        Values indices = values_copy(kernels->arena, share->indices);
        FOR_EACH (k, indices)
            indices.items[k] = build_load(&builder, indices.items[k]);
        build_call(&builder, share->call->callee,
                   operands_like(kernels, share->call, indices, build_load(&builder, share->gradient)));
    }
}

/* Whether it changed anything. */
static bool pass_in_region(Kernels *kernels, const Kernel *kernel, Region *region)
{
    Stencil stencil = {.kernels = kernels, .kernel = kernel};
    FOR_INSTS (inst, region)
        collect(&stencil, inst, inst);
    choose_takers(&stencil);
    FOR_EACH (i, stencil.shares)
        if (stencil.shares.items[i].taker)
            defer(kernels, &stencil.shares.items[i]);
    Marks done = marks_in(kernels->arena);
    FOR_EACH (i, stencil.shares) {
        const NeighbourShare *share = &stencil.shares.items[i];
        if (!share->taker)
            continue;
        if (set_mark(&done, share->deadline ? share->deadline->serial : region->serial))
            add_deferred(&stencil, region, share->deadline, share->call->span);
        inst_unlink(share->call);
    }
    return done.count;
}

void pass_to_neighbours(Kernels *kernels, const Kernel *kernel, Function *function)
{
    /* A wave of so narrow a group has few neighbours in a row. */
    if (kernel && kernel->size[0] && kernel->size[0] <= FARTHEST)
        return;
    VEC(Region *) regions = {0};
    PUSH(kernels->arena, regions, function->body);
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_LOOP)
            PUSH(kernels->arena, regions, inst->regions[0]);
    bool has_changed = false;
    FOR_EACH (i, regions)
        has_changed |= pass_in_region(kernels, kernel, regions.items[i]);
    if (has_changed)
        promote_variables(kernels->module, function);
}

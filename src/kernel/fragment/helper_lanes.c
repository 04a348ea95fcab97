/* A pixel's ddx reads its neighbours, so part of its gradient goes back through them. Where such a neighbour is a
 * helper lane, the hardware drops what it adds to a twin. So here another lane of the quad adds that in its place.
 *
 * The lanes can trade values only where all four are together. A branch or a loop around such a sum therefore becomes
 * code that the whole quad runs, in which each step that could do harm tests whether its lane belongs there. */
#include "base/key.h"
#include "kernel/fragment/fragment.h"
#include "kernel/group/group.h"
#include "kernel/reduce/sums.h"

enum { CORNERS = 4, MOST_INSTRUCTIONS = 200000 };

typedef struct Handover {
    Cloner cloner;
    Kernels *kernels;
    CallSearch crossings, additions;
    Marks crossed; /* the values that may have come from another lane */
    Uniformity uniformity;
    Value *is_here; /* whether this lane runs the code in hand; NULL where the whole quad does */
    size_t inlined; /* calls, in this round */
} Handover;

static bool is_crossing(const Inst *inst, const void *kernels)
{
    return accessor_behind(kernels, inst) && passes_between_lanes(accessor_behind(kernels, inst));
}

/* A user's backward rule may add to memory too. */
static bool is_addition(const Inst *inst, const void *kernels)
{
    if (accessor_behind(kernels, inst))
        return inst->callee->access.only_adds;
    return inst->op == OP_CALL && !inst->callee->generated && inst->callee->effects & EFFECT_WRITES;
}

static bool has_crossed(const Handover *handover, Values values)
{
    FOR_EACH (i, values)
        if (value_region(values.items[i]) && is_marked(&handover->crossed, values.items[i]->serial))
            return true;
    return false;
}

static bool mark_if(Handover *handover, Value *source, const Value *value)
{
    return has_crossed(handover, VALUES(source)) && set_mark(&handover->crossed, value->serial);
}

static void find_crossed(Handover *handover, const Region *region)
{
    FOR_INSTS (inst, region) {
        for (bool has_grown = inst->op == OP_LOOP; has_grown;) {
            const Region *body = inst->regions[0];
            for (size_t i = 1; i < body->params.count; i++)
                mark_if(handover, carried_first(body->params.items[i]), body->params.items[i]);
            find_crossed(handover, body);
            has_grown = false;
            for (size_t i = 1; i < body->params.count; i++) {
                has_grown |= mark_if(handover, carried_next(body->params.items[i]), body->params.items[i]);
                mark_if(handover, body->params.items[i], carried_result(body->params.items[i]));
            }
        }
        for (int side = 0; side < 2 && inst->op == OP_IF; side++) {
            find_crossed(handover, inst->regions[side]);
            FOR_EACH (i, inst->results)
                mark_if(handover, inst->regions[side]->yields.items[i], inst->results.items[i]);
        }
        if (!inst->regions[0] && (has_crossed(handover, inst->operands) || is_found_at(&handover->crossings, inst)))
            FOR_EACH (i, inst->results)
                set_mark(&handover->crossed, inst->results.items[i]->serial);
    }
}

static void inline_if_it_adds(Cloner *cloner, Inst *inst)
{
    Handover *handover = (Handover *)cloner;
    if (inst->op != OP_CALL || is_addition(inst, handover->kernels) || !is_found_at(&handover->additions, inst) ||
        !(has_crossed(handover, inst->operands) || is_found_at(&handover->crossings, inst))) {
        clone_inst(cloner, inst);
        return;
    }
    handover->inlined++;
    bind_values(cloner, inst->results,
                inline_region(cloner->builder, inst->callee->body, cloned_all(cloner, inst->operands)));
}

static Value *word(Kernels *kernels, uint32_t number)
{
    return constant(kernels->module, scalar_type(kernels, SCALAR_UINT), number);
}

static Value *named(Kernels *kernels, Value *value, const char *name)
{
    return name_value(value, intern(kernels->module->context, name), true);
}

/* What the one lane that `is_source` holds, in all four. A float has only 24 bits, so an integer goes in halves. */
static Value *share_in_quad(Kernels *kernels, Builder *builder, Value *is_source, Value *value)
{
    const Type *type = value->type;
    value = build3(builder, OP_SELECT, is_source, value, zero(kernels->module, type));
    if (type_is_float(type) || type_is_bool(type))
        return build_convert(builder, type, build_quad_sum(kernels, builder, as_scalar(builder, SCALAR_FLOAT, value)));
    value = as_scalar(builder, SCALAR_UINT, value);
    Value *halves[] = {build2(builder, OP_BIT_AND, value, word(kernels, 0xffff)),
                       build2(builder, OP_SHIFT_RIGHT, value, word(kernels, 16))};
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        halves[i] = as_scalar(builder, SCALAR_UINT,
                              build_quad_sum(kernels, builder, as_scalar(builder, SCALAR_FLOAT, halves[i])));
    Value *high = build2(builder, OP_SHIFT_LEFT, halves[1], word(kernels, 16));
    return build_convert(builder, type, build2(builder, OP_BIT_OR, halves[0], high));
}

/* A bit for each corner of the quad at which `condition` holds. */
static Value *corners_where(Kernels *kernels, Builder *builder, Value *own_bit, Value *condition, const char *name)
{
    Value *bit = as_scalar(builder, SCALAR_FLOAT, build3(builder, OP_SELECT, condition, own_bit, word(kernels, 0)));
    return named(kernels, as_scalar(builder, SCALAR_UINT, build_quad_sum(kernels, builder, bit)), name);
}

static Value *shares_bits(Kernels *kernels, Builder *builder, Value *a, Value *b)
{
    return build2(builder, OP_NOT_EQUAL, build2(builder, OP_BIT_AND, a, b), word(kernels, 0));
}

static void add_for_quad(Kernels *kernels, Builder *builder, Function *rule, Values own)
{
    static const LoopHints rolled = {.unrolling = UNROLL_NEVER};
    Module *module = kernels->module;
    build_call(builder, rule, own);
    Value *own_bit = build2(builder, OP_SHIFT_LEFT, word(kernels, 1), build_quad_corner(kernels, builder));
    Value *is_helper = named(kernels, build_is_helper_lane(builder), "is_helper");
    named(kernels, own_bit, "own_bit");
    Value *matters = build1(builder, OP_ANY, build2(builder, OP_NOT_EQUAL, LAST(own), zero(module, LAST(own)->type)));
    Value *waiting = corners_where(kernels, builder, own_bit, build2(builder, OP_AND, is_helper, matters), "waiting");
    Value *real = corners_where(kernels, builder, own_bit, build1(builder, OP_NOT, is_helper), "real");
    Value *follows = shares_bits(kernels, builder, real, build2(builder, OP_SUB, own_bit, word(kernels, 1)));
    Value *is_first = named(kernels, build1(builder, OP_NOT, follows), "is_first");
    Inst *loop = build_loop(builder, word(kernels, 0), (Counter){OP_LESS, 1}, word(kernels, CORNERS));
    loop->hints = &rolled;
    builder_enter(builder, loop->regions[0]);
    Value *bit =
        named(kernels, build2(builder, OP_SHIFT_LEFT, word(kernels, 1), loop->regions[0]->params.items[0]), "bit");
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(shares_bits(kernels, builder, waiting, bit)))->regions[0]);
    Values given = values_copy(kernels->arena, own);
    Value *is_source = named(kernels, build2(builder, OP_EQUAL, own_bit, bit), "is_source");
    FOR_EACH (i, given)
        given.items[i] = named(kernels, share_in_quad(kernels, builder, is_source, own.items[i]),
                               i + 1 < given.count ? "its_index" : "its_gradient");
    /* Any helper before the first real lane tries too, to no effect. */
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(is_first))->regions[0]);
    build_call(builder, rule, given);
}

/* One serves all the accessors that add to the same part of a twin. */
static Function *adder_for(Kernels *kernels, const Inst *call)
{
    Context *context = kernels->module->context;
    const Accessor *accessor = accessor_behind(kernels, call);
    Key key = key_with_number(context, KEY(context, accessor->kind, accessor->global, accessor->callee),
                              (size_t)accessor->variant);
    FOR_EACH (i, accessor->inputs)
        key = KEY(context, key, accessor->inputs.items[i]);
    FOR_EACH (i, call->operands)
        key = KEY(context, key, call->operands.items[i]->type);
    Function *adder = map_get(&kernels->made, key);
    if (adder)
        return adder;
    Builder builder;
    Name name = unused_name(kernels->module,
                            format_string(kernels->arena, "add_quad_to_%s", twin_of(accessor->global)->global->stem));
    adder = open_function(kernels, &builder, name, NULL, call->operands);
    adder->output.has_exact_name = true;
    FOR_EACH (i, adder->params)
        adder->params.items[i].name = adder->body->params.items[i]->name =
            intern(context, i + 1 < adder->params.count ? "index" : "gradient");
    adder->output.comment = "Adds this lane's gradient. The quad's first real lane adds those of its helper lanes too.";
    builder.span = call->span;
    add_for_quad(kernels, &builder, call->callee, adder->body->params);
    map_put(&kernels->made, key, adder);
    return adder;
}

static bool needs_quad(const Handover *handover, const Inst *inst)
{
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        FOR_INSTS (inner, inst->regions[side])
            if (needs_quad(handover, inner))
                return true;
    return is_addition(inst, handover->kernels) && has_crossed(handover, inst->operands);
}

static Value *both(Builder *builder, Value *a, Value *b)
{
    return a ? build2(builder, OP_AND, a, b) : b;
}

/* `a` and `b` may be arrays. */
static Value *choose(Builder *builder, Value *condition, Value *a, Value *b)
{
    return add_if_result(builder->module, build_inst(builder, OP_IF, VALUES(condition)), a, b);
}

static Values run_where(Handover *handover, Value *is_here, const Region *region, Values arguments)
{
    Value *outer = handover->is_here;
    handover->is_here = is_here;
    Values yields = clone_region(&handover->cloner, region, arguments);
    handover->is_here = outer;
    return yields;
}

static void flatten_branch(Handover *handover, const Inst *branch)
{
    Builder *builder = handover->cloner.builder;
    Value *condition = cloned(&handover->cloner, branch->operands.items[0]);
    Values then = run_where(handover, both(builder, handover->is_here, condition), branch->regions[0], NO_VALUES);
    Values otherwise = run_where(handover, both(builder, handover->is_here, build1(builder, OP_NOT, condition)),
                                 branch->regions[1], NO_VALUES);
    FOR_EACH (i, branch->results)
        bind_value(&handover->cloner, branch->results.items[i],
                   choose(builder, condition, then.items[i], otherwise.items[i]));
}

/* Each lane takes as many trips as any in its quad. */
static void align_loop(Handover *handover, const Inst *original)
{
    Builder *builder = handover->cloner.builder;
    Module *module = builder->module;
    Values x = cloned_all(&handover->cloner, original->operands), state = {0};
    Value *starts = handover->is_here ? handover->is_here : constant_bool(module, true);
    starts = build_goes_on(builder, original, starts, x.items[LOOP_START], x.items[LOOP_END]);
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LOOP, 1}, constant_int(module, 0));
    loop->hints = original->hints;
    Value *active = named(handover->kernels, add_carried(module, loop, starts), "is_active");
    FOR_EACH (i, x)
        if (i != LOOP_END)
            PUSH(module->arena, state, add_carried(module, loop, x.items[i]));
    builder_enter(builder, loop->regions[0]);
    Values yields = run_where(handover, active, original->regions[0], state);
    for (size_t i = 1; i < state.count; i++)
        set_next(state.items[i], choose(builder, active, yields.items[i], state.items[i]));
    Value *step = constant_number(module, state.items[0]->type, (Number){.integer = original->counter.step});
    Value *next = build2(builder, OP_ADD, state.items[0], step);
    set_next(state.items[0], next);
    set_next(active, build_goes_on(builder, original, both(builder, active, yields.items[0]), next, x.items[LOOP_END]));
    Value *count = build_quad_sum(handover->kernels, builder, as_scalar(builder, SCALAR_FLOAT, carried_next(active)));
    loop->regions[0]->yields.items[0] = build2(builder, OP_GREATER, count, zero(module, count->type));
    builder_leave(builder);
    bind_values(&handover->cloner, original->results, values_from(loop->results, 2));
}

/* Arithmetic is harmless on whatever a lane holds that does not belong here. An index is not. */
static bool may_do_harm(const Inst *inst)
{
    FOR_EACH (i, inst->results)
        if (type_contains(inst->results.items[i]->type, TYPE_RESOURCE))
            return false;
    for (size_t i = 1 + (inst->op == OP_INSERT); i < inst->operands.count; i++)
        if ((inst->op == OP_EXTRACT || inst->op == OP_INSERT) && value_region(inst->operands.items[i]))
            return true;
    return inst->regions[0] || inst->op == OP_CALL || inst->op == OP_LOAD || inst->op == OP_STORE;
}

static void clone_if_here(Handover *handover, Inst *inst)
{
    Cloner *cloner = &handover->cloner;
    Builder *builder = cloner->builder;
    Value *is_here = handover->is_here;
    Inst *branch = build_inst(builder, OP_IF, VALUES(is_here));
    builder_enter(builder, branch->regions[0]);
    handover->is_here = NULL;
    clone_inst(cloner, inst);
    handover->is_here = is_here;
    builder_leave(builder);
    FOR_EACH (i, inst->results) {
        Value *result = inst->results.items[i];
        Value *otherwise =
            inst->op == OP_INSERT ? cloned(cloner, inst->operands.items[0]) : zero(builder->module, result->type);
        bind_value(cloner, result, add_if_result(builder->module, branch, cloned(cloner, result), otherwise));
    }
}

static void call_adder(Handover *handover, const Inst *call)
{
    Builder *builder = handover->cloner.builder;
    if (!accessor_behind(handover->kernels, call)) {
        refuse_use(handover->kernels, call->span,
                   format_string(handover->kernels->arena,
                                 "the rule '%s' stores a gradient that comes from neighbouring pixels: not supported, "
                                 "since a helper lane's stores are dropped",
                                 call->callee->stem),
                   "give the resource a twin in place of the rule, or detach() the argument of ddx, ddy or fwidth");
        return;
    }
    Values operands = cloned_all(&handover->cloner, call->operands);
    if (handover->is_here)
        LAST(operands) =
            build3(builder, OP_SELECT, handover->is_here, LAST(operands), zero(builder->module, LAST(operands)->type));
    build_call(builder, adder_for(handover->kernels, call), operands);
}

static void hand_over(Cloner *cloner, Inst *inst)
{
    Handover *handover = (Handover *)cloner;
    bool is_for_quad = needs_quad(handover, inst);
    if (is_for_quad && inst->op == OP_CALL)
        call_adder(handover, inst);
    else if (is_for_quad && (handover->is_here || variation_of_control(&handover->uniformity, inst) == VARIES))
        (inst->op == OP_IF ? flatten_branch : align_loop)(handover, inst);
    else if (handover->is_here && may_do_harm(inst))
        clone_if_here(handover, inst);
    else
        clone_inst(cloner, inst);
}

static size_t count_instructions(const Function *function)
{
    size_t count = 0;
    FOR_NESTED (inst, function->body)
        count++;
    return count;
}

void add_for_helper_lanes(Kernels *kernels, const Kernel *kernel)
{
    Function *function = kernel->replacement;
    Route route = {.visits = may_call_accessors};
    Handover handover = {.kernels = kernels,
                         .crossings = call_search(kernels->arena, route, is_crossing, kernels),
                         .additions = call_search(kernels->arena, route, is_addition, kernels)};
    do {
        if (count_instructions(function) > MOST_INSTRUCTIONS) {
            refuse_use(kernels, function->span,
                       "so much code that sends gradients through neighbouring pixels is not supported",
                       "wrap the argument of ddx, ddy or fwidth in detach()");
            return;
        }
        handover.cloner = (Cloner){.visit = inline_if_it_adds};
        handover.crossed = marks_in(kernels->arena);
        handover.inlined = 0;
        find_crossed(&handover, function->body);
        rewrite_body(kernels->module, function, &handover.cloner);
    } while (handover.inlined);
    find_crossed(&handover, function->body);
    handover.uniformity = study_uniformity(kernels->arena, NULL, function);
    handover.cloner = (Cloner){.visit = hand_over};
    rewrite_body(kernels->module, function, &handover.cloner);
}

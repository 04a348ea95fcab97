/* One sum, minimum or maximum over a group's threads, with two barriers. A sum's gradient is the same sum again. */
#include <math.h>

#include "base/key.h"
#include "ir/formula.h"
#include "ir/helper.h"
#include "kernel/group/trees.h"
#include "opt/simplify.h"

/* A group of 4,096 threads would need no more. */
enum { MOST_HALVINGS = 12 };

/* A function that does this has no body until the derivatives are made, which would drop its stores. */
typedef struct Reducer {
    Function *function;
    const Kernel *kernel;
    Op op;
} Reducer;

static Function *reducer_for(Kernels *kernels, const Kernel *kernel, Op op, Values inputs)
{
    Context *context = kernels->module->context;
    const char *stem = op == OP_ADD ? "group_sum" : op == OP_MAX ? "group_max" : "group_min";
    Key key = KEY(context, intern(context, stem), kernel, LAST(inputs)->type);
    Function *function = map_get(&kernels->made, key);
    if (function)
        return function;
    Builder unused;
    function = open_function(kernels, &unused, stem, LAST(inputs)->type, inputs);
    drop_body(function);
    function->params.items[0].name = intern(context, "thread");
    function->params.items[1].name = intern(context, "value");
    function->span = kernel->entry->span;
    function->output.detail =
        intern(context, type_spelling(kernels->arena, function->result, kernels->dialect.language));
    function->generated = false;
    function->is_built_in = function->summarized = function->no_diff = true;
    /* Its barriers matter only to itself, so an unused call can go. */
    function->effects = EFFECT_READS;
    map_put(&kernels->made, key, function);
    PUSH(kernels->arena, kernels->reducers, NEW(kernels->arena, Reducer));
    *LAST(kernels->reducers) = (Reducer){function, kernel, op};
    return function;
}

static Value *call_reducer(Kernels *kernels, Builder *builder, const Kernel *kernel, Op op, Values inputs)
{
    return build_call(builder, reducer_for(kernels, kernel, op, inputs), inputs).items[0];
}

static Value *run_sum(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels;
    return build_call(builder, accessor->callee, inputs).items[0];
}

static Value *sum_derivative(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    return run_sum(kernels, builder, accessor, VALUES(inputs.items[0], given));
}

static const AccessorKind SUM = {run_sum, sum_derivative, sum_derivative, .only_adds = false};

static Value *build_sum(Kernels *kernels, Builder *builder, const Kernel *kernel, Values inputs)
{
    Accessor accessor = {&SUM, .callee = reducer_for(kernels, kernel, OP_ADD, inputs), .result = LAST(inputs)->type};
    return call_accessor(kernels, builder, accessor, inputs);
}

static Value *build_is_taken(Builder *builder, const Helper *helper, Value **x)
{
    (void)helper;
    Module *module = builder->module;
    Context *context = module->context;
    Value *thread = x[0], *none = zero(module, thread->type);
    Inst *loop = build_loop(builder, none, (Counter){OP_LESS, 1}, constant(module, thread->type, MOST_HALVINGS));
    Value *cell = name_value(add_carried(module, loop, thread), intern(context, "cell"), true);
    builder_enter(builder, loop->regions[0]);
    Value *reach = name_value(
        build2(builder, OP_SHIFT_RIGHT, as_scalar(builder, SCALAR_UINT, x[1]), loop->regions[0]->params.items[0]),
        intern(context, "reach"), true);
    Value *lower = build2(builder, OP_SUB, cell, reach);
    set_next(cell, build3(builder, OP_SELECT, build2(builder, OP_LESS, lower, reach), lower, cell));
    builder_leave(builder);
    return build2(builder, OP_EQUAL, carried_result(cell), none);
}

static const Helper IS_TAKEN = {"reaches_first_cell", "thread first_reach",
                                "A tree that does not start from a power of two leaves some threads out.",
                                .build = build_is_taken, .is_finite = true};

/* By its bits, since not every language has a constant for it. */
static Value *build_infinity(Builder *builder, const Type *type, bool is_negative)
{
    const Type *words = type_with_scalar(builder->module->types, type, SCALAR_UINT);
    return build_bitcast(builder, type, constant(builder->module, words, is_negative ? 0xFF800000 : 0x7F800000));
}

Value *build_reduction(Kernels *kernels, Builder *builder, const Kernel *kernel, const Tree *tree, Op op, Value *value)
{
    Module *module = kernels->module;
    Value *thread = build_thread_number(builder, kernel), *none = zero(module, value->type),
          *one = constant(module, value->type, 1);
    if (!tree->takes_all) {
        Value *neutral = op == OP_ADD ? none : build_infinity(builder, value->type, op == OP_MAX);
        value = build3(
            builder, OP_SELECT,
            build_helper_call(builder, &IS_TAKEN, VALUES(thread, as_scalar(builder, SCALAR_INT, tree->first_reach))),
            value, neutral);
    }
    name_value(value, intern(module->context, "own_value"), false);
    if (op == OP_ADD)
        return build_sum(kernels, builder, kernel, VALUES(thread, value));
    /* The threads that have the extreme share its gradient equally. */
    Value *extreme = call_reducer(kernels, builder, kernel, op, VALUES(thread, value));
    name_value(extreme, intern(module->context, op == OP_MAX ? "highest" : "lowest"), false);
    Value *wins = build2(builder, OP_EQUAL, value, extreme);
    Value *winners =
        call_reducer(kernels, builder, kernel, OP_ADD, VALUES(thread, build3(builder, OP_SELECT, wins, one, none)));
    name_value(winners, intern(module->context, "winners"), false);
    Value *share = build3(builder, OP_SELECT, wins, value, none);
    share = build2(builder, OP_DIV, share, build2(builder, OP_MAX, winners, one));
    return build_relabelled(kernels, builder, extreme, build_sum(kernels, builder, kernel, VALUES(thread, share)));
}

/* Joins to `value` the cells from `first` on, at that step. */
static Value *build_joined(Builder *builder, Op op, Global *cells, Value *value, Value *first, int32_t step, Value *end)
{
    Module *module = builder->module;
    Inst *loop = build_loop(builder, first, (Counter){OP_LESS, step}, end);
    Value *other = name_value(loop->regions[0]->params.items[0], intern(module->context, "other"), true);
    Value *joined = name_value(add_carried(module, loop, value), intern(module->context, "value"), true);
    builder_enter(builder, loop->regions[0]);
    set_next(joined,
             build2(builder, op, joined, build_load(builder, build_place(builder, (Access){cells, VALUES(other)}))));
    builder_leave(builder);
    return name_value(carried_result(joined), joined->name, true);
}

/* About the square root of the group's size. */
static int32_t gatherer_count(const Kernel *kernel)
{
    enum { FOR_UNKNOWN_SIZE = 4 };
    double threads = coordinate_count(kernel, ROLE_GROUP_INDEX, 0);
    return isfinite(threads) ? 1 << (int)(log2(threads) / 2) : FOR_UNKNOWN_SIZE;
}

/* A kernel's reducers of one type share theirs. */
static Global *scratch_array(Kernels *kernels, const Kernel *kernel, const char *stem, const Type *element,
                             const Formula *length)
{
    Key key = KEY(kernels->module->context, intern(kernels->module->context, stem), kernel, element);
    if (!map_get(&kernels->made, key))
        map_put(&kernels->made, key, declare_group_array(kernels, kernel, stem, element, length));
    return map_get(&kernels->made, key);
}

/* The two steps use two arrays, so that the next call may store to the first while some thread still reads the second.
 */
static void define_reducer(Kernels *kernels, const Reducer *reducer)
{
    Module *module = kernels->module;
    Function *function = reducer->function;
    const Kernel *kernel = reducer->kernel;
    int32_t step = gatherer_count(kernel);
    Global *values = scratch_array(kernels, kernel, "group_values", function->result, kernel->threads),
           *parts =
               scratch_array(kernels, kernel, "group_parts", function->result, formula_uint(module, (uint32_t)step));
    Builder builder = builder_for(module, function);
    Value *thread = function->body->params.items[0], *value = function->body->params.items[1];
    Value *threads = build_formula(&builder, kernel->threads), *gatherers = constant(module, thread->type, step);
    build_store(&builder, build_place(&builder, (Access){values, VALUES(thread)}), value);
    build_barrier(&builder);
    builder_enter(&builder,
                  build_inst(&builder, OP_IF, VALUES(build2(&builder, OP_LESS, thread, gatherers)))->regions[0]);
    Value *part =
        build_joined(&builder, reducer->op, values, value, build2(&builder, OP_ADD, thread, gatherers), step, threads);
    build_store(&builder, build_place(&builder, (Access){parts, VALUES(thread)}), part);
    builder_leave(&builder);
    build_barrier(&builder);
    Value *first = build_load(&builder, build_place(&builder, (Access){parts, VALUES(zero(module, thread->type))}));
    PUSH(function->body->arena, function->body->yields,
         build_joined(&builder, reducer->op, parts, first, constant(module, thread->type, 1), 1,
                      build2(&builder, OP_MIN, gatherers, threads)));
    function->is_built_in = function->no_diff = false;
    function->generated = function->is_derived = true;
    simplify(module, function, "reducing over the group");
    function->effects = EFFECT_READS;
    function->output.comment = "Over all threads of the group, which must all call it.";
}

void define_reducers(Kernels *kernels)
{
    FOR_EACH (i, kernels->reducers)
        define_reducer(kernels, kernels->reducers.items[i]);
}

bool is_reducer(const Kernels *kernels, const Function *function)
{
    FOR_EACH (i, kernels->reducers)
        if (kernels->reducers.items[i]->function == function)
            return true;
    return false;
}

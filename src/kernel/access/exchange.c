/* Atomic sums of floats and halves by exchanges of words. Neither language can pass a place in memory to a function,
 * so each part of each twin gets a function of its own. */
#include <float.h>

#include "base/key.h"
#include "ir/formula.h"
#include "kernel/access/cells.h"

/* One such function, as it is built. */
typedef struct Exchanger {
    Kernels *kernels;
    Builder builder;
    Cell cell; /* with the function's parameters for its indices */
    Global *global;
    const Type *word, *real;
} Exchanger;

static Value *word_of(const Exchanger *exchanger, uint32_t bits)
{
    return constant(exchanger->kernels->module, exchanger->word, bits);
}

static Value *named(const Exchanger *exchanger, Value *value, const char *name)
{
    return name_value(value, intern(exchanger->kernels->module->context, name), true);
}

/* The first `steps` of the path. */
static Value *place_after(Exchanger *exchanger, size_t steps)
{
    return build_cell_place(exchanger->kernels, &exchanger->builder, exchanger->cell, steps);
}

/* Gives the old word. */
static Value *atomic(Exchanger *exchanger, BuiltIn built_in, Value *first, Value *second)
{
    Values path = exchanger->cell.path;
    bool is_by_bytes = type_is_by_bytes(bound_type(exchanger->global));
    Value *place = place_after(exchanger, is_by_bytes ? 0 : path.count);
    Values operands = is_by_bytes ? VALUES(place, LAST(path), first, second) : VALUES(place, first, second);
    operands.count -= !second;
    return named(exchanger, build_built_in(&exchanger->builder, built_in, exchanger->word, operands), "seen");
}

static Value *real_in(Exchanger *exchanger, Value *word)
{
    Value *shift = exchanger->cell.half_shift;
    return shift ? build_unpacked_half(&exchanger->builder, word, shift)
                 : build_bitcast(&exchanger->builder, exchanger->real, word);
}

/* The bits of the word that are not the cell's. */
static Value *other_half(Exchanger *exchanger)
{
    Builder *builder = &exchanger->builder;
    return build1(builder, OP_BIT_NOT,
                  build2(builder, OP_SHIFT_LEFT, word_of(exchanger, 0xffff), exchanger->cell.half_shift));
}

/* Some GPUs pack a half by cutting bits off, which would make every sum fall short. */
static Value *nearest_half(Exchanger *exchanger, Value *exact)
{
    enum { DROPPED_BITS = FLT_MANT_DIG - 11, DROPPED = (1 << DROPPED_BITS) - 1 };
    Builder *builder = &exchanger->builder;
    Module *module = builder->module;
    Value *bits = build_bitcast(builder, exchanger->word, exact), *one = word_of(exchanger, 1);
    Value *is_odd =
        build2(builder, OP_BIT_AND, build2(builder, OP_SHIFT_RIGHT, bits, word_of(exchanger, DROPPED_BITS)), one);
    Value *raised = build2(builder, OP_ADD, build2(builder, OP_ADD, bits, word_of(exchanger, DROPPED / 2)), is_odd);
    Value *rounded =
        named(exchanger, build2(builder, OP_BIT_AND, raised, word_of(exchanger, ~(uint32_t)DROPPED)), "rounded");
    Value *per_step = constant(module, exchanger->real, 0x1p24); /* of the subnormal halves */
    Value *subnormal =
        build2(builder, OP_DIV, build1(builder, OP_ROUND, build2(builder, OP_MUL, exact, per_step)), per_step);
    Value *is_normal =
        build2(builder, OP_GREATER_EQUAL, build1(builder, OP_ABS, exact), constant(module, exchanger->real, 0x1p-14));
    return named(exchanger,
                 build3(builder, OP_SELECT, is_normal, build_bitcast(builder, exchanger->real, rounded), subnormal),
                 "nearest");
}

static Value *word_with(Exchanger *exchanger, Value *word, Value *real)
{
    Builder *builder = &exchanger->builder;
    if (!exchanger->cell.half_shift)
        return build_bitcast(builder, exchanger->word, real);
    Value *half = build_built_in(builder, BUILT_IN_PACK_HALF, exchanger->word,
                                 VALUES(nearest_half(exchanger, named(exchanger, real, "exact"))));
    return build2(builder, OP_BIT_OR, build2(builder, OP_BIT_AND, word, other_half(exchanger)),
                  build2(builder, OP_SHIFT_LEFT, half, exchanger->cell.half_shift));
}

/* The count of what step `at` of the path chooses from; NULL where nothing tells it. */
static Value *length_at(Exchanger *exchanger, size_t at)
{
    const Binding *binding = exchanger->global->memory->binding;
    Value *whole = place_after(exchanger, at);
    if (whole->type->kind == TYPE_ARRAY && whole->type->count)
        return build_formula(&exchanger->builder, length_formula(exchanger->builder.module, whole->type));
    if (!type_is_open(whole->type) || !binding || binding->is_in_root)
        return NULL;
    return build_built_in(&exchanger->builder, BUILT_IN_BUFFER_LENGTH, exchanger->word, VALUES(whole));
}

static void go_on_if(Exchanger *exchanger, Value *condition)
{
    builder_enter(&exchanger->builder, build_inst(&exchanger->builder, OP_IF, VALUES(condition))->regions[0]);
}

static Value *is_in_range(Exchanger *exchanger, Value *condition)
{
    Builder *builder = &exchanger->builder;
    FOR_EACH (i, exchanger->cell.path) {
        Value *length = length_at(exchanger, i);
        if (length)
            condition =
                build2(builder, OP_AND, condition, build2(builder, OP_LESS, exchanger->cell.path.items[i], length));
    }
    return condition;
}

/* Where the lanes choose different buffers, lavapipe gives them all the length of one. */
static bool may_misjudge_length(const Exchanger *exchanger)
{
    FOR_EACH (i, exchanger->cell.descriptor)
        if (value_region(exchanger->cell.descriptor.items[i]))
            return exchanger->builder.module->has_nonuniform_indices;
    return false;
}

/* In a helper lane, and past the end of an array, an atomic does nothing and gives anything at all. So the loop would
 * never see what it expects. */
static Value *is_effective(Exchanger *exchanger, Value *condition)
{
    Builder *builder = &exchanger->builder;
    Stage stage = builder->module->stage;
    if (!stage || stage == STAGE_FRAGMENT) {
        Value *is_helper = build_built_in(builder, BUILT_IN_IS_HELPER_LANE, condition->type, NO_VALUES);
        condition = build2(builder, OP_AND, condition, build1(builder, OP_NOT, is_helper));
    }
    return may_misjudge_length(exchanger) ? condition : is_in_range(exchanger, condition);
}

/* An index that only seems to be past the end gets enough tries for a device with few threads. */
static Value *may_try_again(Exchanger *exchanger, Value *tries)
{
    enum { MOST_TRIES_PAST_THE_END = 4096 };
    Builder *builder = &exchanger->builder;
    Value *yes = constant_bool(builder->module, true);
    if (!may_misjudge_length(exchanger))
        return yes;
    return build2(builder, OP_OR,
                  build2(builder, OP_LESS, named(exchanger, tries, "tries"),
                         constant_int(builder->module, MOST_TRIES_PAST_THE_END)),
                  is_in_range(exchanger, yes));
}

/* Adds `gradient` to what is there, or puts it in its place. */
static void build_exchange_loop(Exchanger *exchanger, Value *gradient, bool adds)
{
    static const LoopHints rolled = {.unrolling = UNROLL_NEVER};
    Builder *builder = &exchanger->builder;
    Module *module = builder->module;
    Value *matters =
        adds ? build2(builder, OP_NOT_EQUAL, gradient, zero(module, exchanger->real)) : constant_bool(module, true);
    go_on_if(exchanger, is_effective(exchanger, matters));
    Value *first = load_word_or_floats(exchanger->kernels, builder, exchanger->cell);
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LOOP, 1}, constant_int(module, 0));
    loop->hints = &rolled;
    Value *expected = named(exchanger, add_carried(module, loop, first), "expected");
    builder_enter(builder, loop->regions[0]);
    Value *real = adds ? build2(builder, OP_ADD, real_in(exchanger, expected), gradient) : gradient;
    Value *seen = atomic(exchanger, BUILT_IN_ATOMIC_COMPARE_EXCHANGE, expected,
                         named(exchanger, word_with(exchanger, expected, real), "sum"));
    Value *may_try = may_try_again(exchanger, loop->regions[0]->params.items[0]);
    Value *is_done =
        build2(builder, OP_OR, build2(builder, OP_EQUAL, seen, expected), build1(builder, OP_NOT, may_try));
    Inst *done = build_inst(builder, OP_IF, VALUES(is_done));
    loop->regions[0]->yields.items[0] =
        add_if_result(module, done, constant_bool(module, false), constant_bool(module, true));
    set_next(expected, add_if_result(module, done, expected, seen));
}

/* Takes the sum so far out, and puts it back with the gradient. What another thread left there meanwhile comes out in
 * that second exchange, and is added in the next trip. */
static void build_swap_loop(Exchanger *exchanger, Value *gradient)
{
    static const LoopHints rolled = {.unrolling = UNROLL_NEVER};
    Builder *builder = &exchanger->builder;
    Module *module = builder->module;
    Value *nothing = zero(module, exchanger->real);
    go_on_if(exchanger, build2(builder, OP_NOT_EQUAL, gradient, nothing));
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LOOP, 1}, constant_int(module, 0));
    loop->hints = &rolled;
    Value *left = named(exchanger, add_carried(module, loop, gradient), "left");
    builder_enter(builder, loop->regions[0]);
    Value *taken = real_in(exchanger, atomic(exchanger, BUILT_IN_ATOMIC_EXCHANGE, word_of(exchanger, 0), NULL));
    Value *sum = word_with(exchanger, NULL, named(exchanger, build2(builder, OP_ADD, taken, left), "sum"));
    Value *displaced = real_in(exchanger, atomic(exchanger, BUILT_IN_ATOMIC_EXCHANGE, sum, NULL));
    loop->regions[0]->yields.items[0] = build2(builder, OP_NOT_EQUAL, displaced, nothing);
    set_next(left, displaced);
}

/* WebGPU has no vector of atomics. Nor can it tell a helper lane, in which a loop of atomics might never end. */
static bool suits_webgpu(Kernels *kernels, Cell cell, bool is_in_vector)
{
    bool is_drawn = kernels->module->stage == STAGE_FRAGMENT;
    if (!is_drawn && !cell.half_shift && !is_in_vector)
        return true;
    refuse_use(kernels, cell.twin->global->span,
               format_string(kernels->arena,
                             "the twin '%s' needs atomics, which are not supported for --target webgpu %s",
                             cell.twin->global->stem,
                             is_drawn          ? "in a fragment shader"
                             : cell.half_shift ? "on halves"
                                               : "on vectors"),
               is_drawn ? "call the function's derivative from a compute shader"
                        : "declare the resource as an array of floats, or leave it out of --wrt");
    return false;
}

static void build_taking(Exchanger *exchanger)
{
    Builder *builder = &exchanger->builder;
    Value *seen = exchanger->cell.half_shift ? atomic(exchanger, BUILT_IN_ATOMIC_AND, other_half(exchanger), NULL)
                                             : atomic(exchanger, BUILT_IN_ATOMIC_EXCHANGE, word_of(exchanger, 0), NULL);
    PUSH(builder->region->arena, builder->region->yields, real_in(exchanger, seen));
}

/* What a call gives the function for its part of a twin. */
typedef struct ExchangeCall {
    Text part; /* as in d_lights_colour */
    Key key;   /* which tells that part from all others */
    Values arguments;
    VEC(const char *) names;
    const Type *leaf, *holder; /* the scalar that the path ends at, and the last whole before it that is no vector */
    bool is_in_vector;
} ExchangeCall;

static void add_argument(Kernels *kernels, ExchangeCall *call, const char *name, Value *argument)
{
    PUSH(kernels->arena, call->arguments, argument);
    PUSH(kernels->arena, call->names, name);
}

static ExchangeCall plan_call(Kernels *kernels, Builder *builder, Cell cell)
{
    const Type *type = type_as_declared(cell.twin);
    Context *context = kernels->module->context;
    ExchangeCall call = {
        {.arena = kernels->arena}, key_with_number(context, cell.twin, cell.half_shift != NULL), .holder = type};
    text_add(&call.part, cell.twin->global->stem);
    /* A constant stays one, since not every device can choose a buffer as the shader runs. */
    FOR_EACH (i, cell.descriptor) {
        Value *index = cell.descriptor.items[i];
        call.key = KEY(context, call.key, value_region(index) ? NULL : index);
        if (value_region(index))
            add_argument(kernels, &call, "which", as_scalar(builder, SCALAR_UINT, index));
        else
            text_format(&call.part, "_%lld", (long long)index->number.integer);
    }
    size_t which_count = call.arguments.count;
    FOR_EACH (i, cell.path) {
        uint32_t field = type->kind == TYPE_STRUCT ? (uint32_t)cell.path.items[i]->number.integer : 0;
        size_t before = call.arguments.count - which_count;
        call.key = key_with_number(context, call.key, field);
        if (type->kind == TYPE_STRUCT)
            text_format(&call.part, "_%s", type->fields[field].name);
        else
            add_argument(kernels, &call,
                         type->kind == TYPE_VECTOR ? "lane"
                         : before                  ? format_string(kernels->arena, "index_%zu", before + 1)
                                                   : "index",
                         as_scalar(builder, SCALAR_UINT, cell.path.items[i]));
        call.is_in_vector = type->kind == TYPE_VECTOR;
        call.holder = type->kind == TYPE_VECTOR ? call.holder : type;
        type = type_is_by_bytes(type) ? scalar_type(kernels, SCALAR_UINT) : type_part(type, field);
    }
    if (cell.half_shift)
        add_argument(kernels, &call, "shift", as_scalar(builder, SCALAR_UINT, cell.half_shift));
    call.leaf = type;
    return call;
}

static Function *define_exchange(Kernels *kernels, Cell cell, Exchange exchange, const ExchangeCall *call)
{
    static const char *const verbs[] = {
        [EXCHANGE_ADD] = "add_to", [EXCHANGE_TAKE] = "take_from", [EXCHANGE_STORE] = "store_in"};
    Module *module = kernels->module;
    Exchanger exchanger = {kernels, .cell = cell, declared_global(kernels, cell.twin),
                           scalar_type(kernels, SCALAR_UINT), scalar_type(kernels, SCALAR_FLOAT)};
    Name name = unused_name(module, format_string(kernels->arena, "%s_%s", verbs[exchange], call->part.bytes));
    Function *function = open_function(kernels, &exchanger.builder, name,
                                       exchange == EXCHANGE_TAKE ? exchanger.real : NULL, call->arguments);
    Values params = function->body->params;
    FOR_EACH (i, params)
        params.items[i]->name = function->params.items[i].name = intern(module->context, call->names.items[i]);
    exchanger.cell.path = values_copy(kernels->arena, cell.path);
    exchanger.cell.descriptor = values_copy(kernels->arena, cell.descriptor);
    const Type *type = bound_type(exchanger.global);
    size_t used = 0;
    FOR_EACH (i, cell.descriptor)
        if (value_region(cell.descriptor.items[i]))
            exchanger.cell.descriptor.items[i] = params.items[used++];
    for (size_t i = 0; i < cell.path.count; i++) {
        bool is_field = type->kind == TYPE_STRUCT;
        exchanger.cell.path.items[i] = is_field ? cell.path.items[i] : params.items[used++];
        type = is_field ? type->fields[cell.path.items[i]->number.integer].type : type->element;
    }
    exchanger.cell.half_shift = cell.half_shift ? params.items[used] : NULL;
    if (exchange == EXCHANGE_TAKE)
        build_taking(&exchanger);
    else if (kernels->options.atomics != ATOMICS_SWAP)
        build_exchange_loop(&exchanger, LAST(params), exchange == EXCHANGE_ADD);
    else if (exchange == EXCHANGE_ADD)
        build_swap_loop(&exchanger, LAST(params));
    else
        atomic(&exchanger, BUILT_IN_ATOMIC_EXCHANGE, word_with(&exchanger, NULL, LAST(params)), NULL);
    function->output.has_exact_name = function->summarized = true;
    function->effects = EFFECT_READS | EFFECT_WRITES;
    function->access.only_adds = exchange == EXCHANGE_ADD;
    return function;
}

Value *exchange_in_cell(Kernels *kernels, Builder *builder, Cell cell, Exchange exchange, Value *value)
{
    ExchangeCall call = plan_call(kernels, builder, cell);
    if (!is_viewed_as_words(kernels, cell.twin, call.leaf, call.holder) ||
        (kernels->options.atomics == ATOMICS_SWAP && !suits_webgpu(kernels, cell, call.is_in_vector)))
        return zero(kernels->module, scalar_type(kernels, SCALAR_FLOAT));
    if (value)
        add_argument(kernels, &call, cell.twin->global->memory->is_twin ? "gradient" : "amount", value);
    Key key = key_with_number(kernels->module->context, call.key, exchange);
    Function *function = map_get(&kernels->made, key);
    if (!function) {
        function = define_exchange(kernels, cell, exchange, &call);
        map_put(&kernels->made, key, function);
    }
    Values outputs = build_call(builder, function, call.arguments);
    return outputs.count ? outputs.items[0] : NULL;
}

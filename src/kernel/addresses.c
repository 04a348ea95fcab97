/* How an index depends on the thread, which decides whether its gradient needs an atomic. */
#include <math.h>
#include <string.h>

#include "ir/evaluate.h"
#include "kernel/state.h"
#include "opt/range.h"

enum { DEEPEST_INDEX = 12 };

/* A set of axes has a bit for each of the thread's place in its group, and then for each of the group's place. */
enum { AXES = 3, ALONG_X = 1, IN_GROUP = (1 << AXES) - 1 };

static ThreadRole role_of(const Kernel *kernel, const Value *value)
{
    static const char *const names[] = {[ROLE_DISPATCH_THREAD] = "gl_GlobalInvocationID",
                                        [ROLE_GROUP_THREAD] = "gl_LocalInvocationID",
                                        [ROLE_GROUP_INDEX] = "gl_LocalInvocationIndex",
                                        [ROLE_GROUP] = "gl_WorkGroupID"};
    if (value->kind == VALUE_PARAM)
        return kernel && !value->region->owner ? kernel->roles[value->index] : ROLE_NONE;
    const Inst *load = defined_by(value, OP_LOAD), *root = load ? defined_by(load->operands.items[0], OP_GLOBAL) : NULL;
    for (ThreadRole role = ROLE_DISPATCH_THREAD; root && role <= ROLE_GROUP; role++)
        if (strcmp(root->global->name, names[role]) == 0)
            return role;
    return ROLE_NONE;
}

static unsigned axes_of_role(ThreadRole role, uint32_t lane)
{
    switch (role) {
    case ROLE_DISPATCH_THREAD: return 1U << lane | 1U << (AXES + lane);
    case ROLE_GROUP_THREAD: return 1U << lane;
    case ROLE_GROUP_INDEX: return IN_GROUP;
    case ROLE_GROUP: return 1U << (AXES + lane);
    default: return 0;
    }
}

/* Follows one lane back through whatever only moves or converts it. */
static const Value *lane_source(const Value *value, uint32_t *lane)
{
    for (;;) {
        *lane = value->type->kind == TYPE_VECTOR && *lane < value->type->count ? *lane : 0;
        Op op = value->kind == VALUE_RESULT ? value->inst->op : OP_COUNT;
        bool joins_lanes = op == OP_CONSTRUCT && value->type->kind == TYPE_VECTOR;
        if (op != OP_SWIZZLE && op != OP_SPLAT && op != OP_CONVERT && op != OP_DETACH && !joins_lanes)
            return value;
        Value *const *x = value->inst->operands.items;
        if (op == OP_SWIZZLE)
            *lane = value->inst->lanes.at[*lane];
        for (; joins_lanes && *lane >= (*x)->type->count; x++)
            *lane -= (*x)->type->count;
        value = *x;
    }
}

/* How one lane of an index moves with the thread. */
typedef struct Spread {
    unsigned axes;
    bool is_scaled;  /* it steps by more than 1 */
    bool is_blurred; /* threads that differ along those axes may yet have the same index */
} Spread;

static Spread spread_of(const Kernel *kernel, const Value *value, uint32_t lane, int depth);

static bool moves(Spread spread)
{
    return spread.axes || spread.is_blurred;
}

static Spread combined(Op op, Spread a, Spread b)
{
    bool scales = op == OP_MUL || op == OP_SHIFT_LEFT;
    bool keeps_apart = moves(a) && moves(b) ? op == OP_ADD && (a.is_scaled || b.is_scaled) && !(a.axes & b.axes)
                                            : scales || op == OP_ADD || op == OP_SUB || op == OP_BIT_XOR;
    Spread both = {a.axes | b.axes, a.is_scaled || b.is_scaled, a.is_blurred || b.is_blurred};
    both.is_scaled = moves(both) && (scales || both.is_scaled);
    both.is_blurred |= moves(both) && !keeps_apart;
    return both;
}

static Spread spread_of_result(const Kernel *kernel, const Inst *inst, uint32_t lane, int depth)
{
    Value *const *x = inst->operands.items;
    if (inst->regions[0] || (inst->op == OP_CALL && !inst->callee->is_built_in))
        return (Spread){.is_blurred = true};
    Spread all = {0};
    FOR_EACH (i, inst->operands)
        all = combined(inst->op, all, spread_of(kernel, x[i], lane, depth - (inst->operands.count > 2)));
    bool is_lanewise = op_info(inst->op)->shape == SHAPE_LANEWISE || inst->op == OP_SELECT;
    if (!is_lanewise || inst->op == OP_DIV || inst->op == OP_SHIFT_RIGHT)
        all.axes = 0;
    return all;
}

static Spread spread_of(const Kernel *kernel, const Value *value, uint32_t lane, int depth)
{
    value = lane_source(value, &lane);
    if (role_of(kernel, value))
        return (Spread){.axes = axes_of_role(role_of(kernel, value), lane)};
    if (!value_region(value))
        return (Spread){0};
    if (depth <= 0)
        return (Spread){.is_blurred = true};
    if (value->kind == VALUE_RESULT)
        return spread_of_result(kernel, value->inst, lane, depth - 1);
    const Inst *loop = value->region->owner;
    if (!loop)
        return (Spread){0};
    return spread_of(kernel, value->index ? carried_first(value) : loop->operands.items[LOOP_START], lane, depth - 1);
}

/* The axes along which the place moves; with `exactly`, only those along which no two threads have the same. */
static unsigned axes_of_path(const Kernel *kernel, Values path, bool exactly)
{
    unsigned axes = 0;
    FOR_EACH (i, path)
        for (uint32_t lane = 0; lane < path.items[i]->type->count; lane++) {
            Spread spread = spread_of(kernel, path.items[i], lane, DEEPEST_INDEX);
            axes |= exactly && spread.is_blurred ? 0 : spread.axes;
        }
    return axes;
}

/* The axes of the threads' and groups' numbers that `function` asks for, at any depth. `kernel` is NULL below
 * the entry point. */
static unsigned asked_axes(const Kernel *kernel, const Function *function, Map *seen)
{
    if (!function->body || map_number(seen, function))
        return 0;
    map_put_number(seen, function, 1);
    unsigned axes = 0;
    FOR_NESTED (inst, function->body) {
        axes |= inst->op == OP_CALL ? asked_axes(NULL, inst->callee, seen) : 0;
        FOR_EACH (i, inst->operands) {
            const Value *operand = inst->operands.items[i];
            ThreadRole role = role_of(kernel, operand);
            if (kernel && !role && operand->kind == VALUE_PARAM && !operand->region->owner)
                return UINT32_MAX;
            Lanes lanes = inst->op == OP_SWIZZLE ? inst->lanes : (Lanes){(uint8_t)operand->type->count, {0, 1, 2}};
            for (uint32_t k = 0; role && k < lanes.count; k++)
                axes |= axes_of_role(role, lanes.at[k]);
        }
    }
    return axes;
}

/* Those along which a dispatch is taken to have several threads. */
static unsigned dispatched_axes(Arena *arena, const Kernel *kernel)
{
    unsigned axes = (asked_axes(kernel, kernel->entry, &(Map){.arena = arena}) | ALONG_X << AXES) & IN_GROUP << AXES;
    for (int axis = 0; axis < AXES; axis++)
        axes |= kernel->size[axis] == 1 ? 0 : 1U << axis;
    return axes;
}

/* An index as `stride * thread + base + offset`, where the base is the same for all threads. */
typedef struct Stride {
    double stride;
    const Value *base;
    Range offset;
} Stride;

static bool is_thread_number(const Kernel *kernel, const Value *value)
{
    while (defined_by(value, OP_CONVERT) && !type_is_float(value->type) && scalar_bytes(value->type->scalar) >= 4)
        value = value->inst->operands.items[0];
    if (defined_by(value, OP_SWIZZLE) && value->inst->lanes.count == 1 && !value->inst->lanes.at[0])
        value = value->inst->operands.items[0];
    else if (value->type->kind != TYPE_SCALAR)
        return false;
    return role_of(kernel, value) == ROLE_DISPATCH_THREAD;
}

static bool is_same_in_all_threads(const Value *value, int depth)
{
    if (value->kind != VALUE_RESULT)
        return value->kind == VALUE_CONSTANT;
    const Inst *inst = value->inst;
    if (!depth || !is_pure(inst) || inst->op == OP_CALL ||
        (inst->op == OP_GLOBAL && !inst->global->memory && !inst->global->constant))
        return false;
    FOR_EACH (i, inst->operands)
        if (!is_same_in_all_threads(inst->operands.items[i], depth - 1))
            return false;
    return true;
}

static bool add_to_stride(const Kernel *kernel, const Value *term, Stride *stride, int depth)
{
    const Inst *sum = defined_by(term, OP_ADD), *product = defined_by(term, OP_MUL);
    if (sum && depth && moves(spread_of(kernel, term, 0, DEEPEST_INDEX)))
        return add_to_stride(kernel, sum->operands.items[0], stride, depth - 1) &&
               add_to_stride(kernel, sum->operands.items[1], stride, depth - 1);
    double factor = is_thread_number(kernel, term);
    for (int i = 0; i < 2 && product; i++) {
        const Value *other = constant_of(product->operands.items[1 - i]);
        if (other && is_thread_number(kernel, product->operands.items[i]))
            factor = constant_real(other);
    }
    Range range = range_of(term);
    if (factor > 0) {
        stride->stride += factor;
    } else if (range.high - range.low < INT16_MAX) {
        stride->offset = (Range){stride->offset.low + range.low, stride->offset.high + range.high};
    } else {
        if (stride->base || !is_same_in_all_threads(term, DEEPEST_INDEX))
            return false;
        stride->base = term;
    }
    return true;
}

/* The first step of its path that is not a field. */
static const Value *element_index(Access access)
{
    const Type *type = access.global->type;
    FOR_EACH (i, access.path) {
        if (type->kind != TYPE_STRUCT)
            return access.path.items[i]->type->kind == TYPE_SCALAR ? access.path.items[i] : NULL;
        type = type->fields[access.path.items[i]->number.integer].type;
    }
    return NULL;
}

/* Whether each thread keeps to its own elements, given the accesses that `all` sums up and this one. */
static bool stays_owned(Arena *arena, const Kernel *kernel, const Inst *inst, Map *strides)
{
    Access access = access_of(arena, inst->operands.items[0]);
    const Value *index = element_index(access);
    Stride own = {0}, *all = map_get(strides, access.global);
    if (!index || inst->op == OP_CALL || !add_to_stride(kernel, index, &own, DEEPEST_INDEX))
        return false;
    if (!all) {
        map_put(strides, access.global, all = NEW(arena, Stride));
        *all = own;
    }
    all->offset = (Range){fmin(all->offset.low, own.offset.low), fmax(all->offset.high, own.offset.high)};
    return own.stride == all->stride && own.base == all->base && all->offset.high - all->offset.low < all->stride;
}

Addresses study_addresses(Kernels *kernels, const Kernel *kernel)
{
    Arena *arena = kernels->arena;
    Addresses addresses = {kernel, kernel ? dispatched_axes(arena, kernel) : 0, {.arena = arena}};
    if (!kernel || addresses.axes & ~axes_of_role(ROLE_DISPATCH_THREAD, 0))
        return addresses;
    Map strides = {.arena = arena}, disowned = strides;
    FOR_NESTED (inst, kernel->entry->body) {
        Global *global = touched_global(arena, inst);
        if (!twin_of(global) || is_shared(global))
            continue;
        if (twin_of(global)->is_mentioned || map_number(&kernels->used_in_callees, global) ||
            !stays_owned(arena, kernel, inst, &strides))
            map_put_number(&disowned, global, 1);
        map_put_number(&addresses.owned, global, !map_number(&disowned, global));
    }
    return addresses;
}

Sharing load_sharing(const Addresses *addresses, Access access)
{
    if (map_number(&addresses->owned, access.global))
        return SHARING_NONE;
    return axes_of_path(addresses->kernel, access.path, false) & ALONG_X ? SHARING_SOME : SHARING_PERHAPS_ALL;
}

/* Threads may all store one value to one place. Its gradient must then go to only one of them. */
Sharing store_sharing(const Addresses *addresses, Access access)
{
    if (map_number(&addresses->owned, access.global))
        return SHARING_NONE;
    unsigned axes = addresses->axes & (is_shared(access.global) ? IN_GROUP : UINT32_MAX);
    return axes & ~axes_of_path(addresses->kernel, access.path, true) ? SHARING_SOME : SHARING_NONE;
}

static Number sample_lane(const Kernel *kernel, const Value *value, uint32_t lane, int shift, int *budget)
{
    enum { SAMPLE_THREAD = 3, TYPICAL_SIZE = 1009 };
    value = lane_source(value, &lane);
    ThreadRole role = role_of(kernel, value);
    Number x[3] = {0}, result = {.integer = TYPICAL_SIZE};
    if (role)
        return (Number){.integer = role == ROLE_GROUP ? 0 : SAMPLE_THREAD + (lane ? 0 : shift)};
    if (type_is_float(value->type) || --*budget < 0)
        return result;
    if (constant_of(value))
        return constant_of(value)->number;
    const Inst *inst = value->kind == VALUE_RESULT ? value->inst : NULL;
    if (!inst || inst->operands.count > COUNT_OF(x) ||
        (inst->op < OP_ADD && inst->op != OP_SELECT && inst->op != OP_IF))
        return result;
    FOR_EACH (i, inst->operands)
        x[i] = sample_lane(kernel, inst->operands.items[i], lane, shift, budget);
    if (inst->op == OP_IF)
        return sample_lane(kernel, inst->regions[!x[0].integer]->yields.items[value->index], lane, shift, budget);
    if (inst->op == OP_SELECT)
        return x[x[0].integer ? 1 : 2];
    if (inst->op != OP_CLAMP)
        evaluate_exact(inst->op, SCALAR_INT, x, &result);
    return inst->op == OP_CLAMP ? x[0] : result;
}

uint64_t sample_path(const Kernel *kernel, Values path, int shift)
{
    enum { MOST_VALUES = 256, SPREAD = 1000003 };
    uint64_t hash = 0;
    FOR_EACH (i, path)
        for (uint32_t lane = 0; lane < path.items[i]->type->count; lane++)
            hash =
                hash * SPREAD + (uint32_t)sample_lane(kernel, path.items[i], lane, shift, &(int){MOST_VALUES}).integer;
    return hash;
}

/* How an index depends on the thread, which decides whether its gradient needs an atomic. */
#include <math.h>
#include <string.h>

#include "kernel/state.h"
#include "opt/range.h"

enum { DEEPEST_INDEX = 12 };

typedef enum Variation {
    VARIES_NOT, /* as far as this function shows */
    VARIES_BY_SUMS,
    VARIES_OTHERWISE,
} Variation;

static ThreadRole role_of(const Addresses *addresses, const Value *value)
{
    if (value->kind == VALUE_PARAM)
        return addresses->kernel && !value->region->owner ? addresses->kernel->roles[value->index] : ROLE_NONE;
    const Inst *load = defined_by(value, OP_LOAD), *root = load ? defined_by(load->operands.items[0], OP_GLOBAL) : NULL;
    const char *name = root ? root->global->name : "";
    if (strcmp(name, "gl_GlobalInvocationID") == 0)
        return ROLE_DISPATCH_THREAD;
    if (strcmp(name, "gl_LocalInvocationID") == 0)
        return ROLE_GROUP_THREAD;
    return strcmp(name, "gl_LocalInvocationIndex") == 0 ? ROLE_GROUP_INDEX : ROLE_NONE;
}

static Variation variation_of(const Addresses *addresses, const Value *value, int depth)
{
    if (role_of(addresses, value))
        return VARIES_BY_SUMS;
    const Inst *loop = value->kind == VALUE_PARAM ? value->region->owner : NULL;
    if (loop && depth)
        return variation_of(addresses, value->index ? carried_first(value) : loop->operands.items[LOOP_START],
                            depth - 1);
    if (value->kind != VALUE_RESULT || !depth)
        return VARIES_NOT;
    const Inst *inst = value->inst;
    Variation most = VARIES_NOT;
    FOR_EACH (i, inst->operands) {
        Variation own =
            variation_of(addresses, inst->operands.items[i], depth - 1 - (inst->operands.count > 2 && depth > 1));
        most = own > most ? own : most;
    }
    bool keeps_apart = inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_MUL || inst->op == OP_CONVERT ||
                       inst->op == OP_SWIZZLE || inst->op == OP_CONSTRUCT || inst->op == OP_SHIFT_LEFT ||
                       inst->op == OP_DETACH;
    return most && !keeps_apart ? VARIES_OTHERWISE : most;
}

/* Whether the index depends on the thread's place along `axis`. */
static bool mentions_axis(const Addresses *addresses, const Value *value, int axis, int depth)
{
    const Inst *loop = value->kind == VALUE_PARAM ? value->region->owner : NULL;
    if (role_of(addresses, value))
        return value->type->kind == TYPE_VECTOR || role_of(addresses, value) == ROLE_GROUP_INDEX || !axis;
    if (loop && depth)
        return mentions_axis(addresses, value->index ? carried_first(value) : loop->operands.items[LOOP_START], axis,
                             depth - 1);
    if (value->kind != VALUE_RESULT || !depth)
        return false;
    const Inst *inst = value->inst;
    if (inst->op == OP_SWIZZLE && role_of(addresses, inst->operands.items[0]))
        return memchr(inst->lanes.at, axis, inst->lanes.count);
    FOR_EACH (i, inst->operands)
        if (mentions_axis(addresses, inst->operands.items[i], axis, depth - 1))
            return true;
    return false;
}

/* An index as `stride * thread + base + offset`, where the base is the same for all threads. */
typedef struct Stride {
    double stride;
    const Value *base;
    Range offset;
} Stride;

static bool is_thread_number(const Addresses *addresses, const Value *value)
{
    while (defined_by(value, OP_CONVERT) && !type_is_float(value->type) && scalar_bytes(value->type->scalar) >= 4)
        value = value->inst->operands.items[0];
    if (defined_by(value, OP_SWIZZLE) && value->inst->lanes.count == 1 && !value->inst->lanes.at[0])
        value = value->inst->operands.items[0];
    else if (value->type->kind != TYPE_SCALAR)
        return false;
    return role_of(addresses, value) == ROLE_DISPATCH_THREAD;
}

static bool is_uniform(const Value *value, int depth)
{
    if (value->kind != VALUE_RESULT)
        return value->kind == VALUE_CONSTANT;
    const Inst *inst = value->inst;
    if (!depth || !is_pure(inst) || inst->op == OP_CALL ||
        (inst->op == OP_GLOBAL && !inst->global->memory && !inst->global->constant))
        return false;
    FOR_EACH (i, inst->operands)
        if (!is_uniform(inst->operands.items[i], depth - 1))
            return false;
    return true;
}

static bool add_to_stride(const Addresses *addresses, const Value *term, Stride *stride, int depth)
{
    Value *const *x = term->kind == VALUE_RESULT ? term->inst->operands.items : NULL;
    if (defined_by(term, OP_ADD) && depth && variation_of(addresses, term, DEEPEST_INDEX))
        return add_to_stride(addresses, x[0], stride, depth - 1) && add_to_stride(addresses, x[1], stride, depth - 1);
    double factor = is_thread_number(addresses, term);
    for (int i = 0; i < 2 && defined_by(term, OP_MUL); i++)
        if (is_thread_number(addresses, x[i]) && constant_of(x[1 - i]))
            factor = constant_real(constant_of(x[1 - i]));
    Range range = range_of(term);
    if (factor > 0) {
        stride->stride += factor;
    } else if (range.high - range.low < INT16_MAX) {
        stride->offset = (Range){stride->offset.low + range.low, stride->offset.high + range.high};
    } else {
        if (stride->base || !is_uniform(term, DEEPEST_INDEX))
            return false;
        stride->base = term;
    }
    return true;
}

/* Whether the kernel asks only for the x of its thread's and its group's numbers. */
static bool runs_in_a_row(const Function *function, bool is_entry, Map *seen)
{
    if (!function->body || map_number(seen, function))
        return true;
    map_put_number(seen, function, 1);
    FOR_NESTED (inst, function->body) {
        if (inst->op == OP_CALL && !runs_in_a_row(inst->callee, false, seen))
            return false;
        FOR_EACH (i, inst->operands) {
            const Value *operand = inst->operands.items[i];
            const Inst *load = defined_by(operand, OP_LOAD),
                       *root = load ? defined_by(load->operands.items[0], OP_GLOBAL) : NULL;
            bool is_number = root ? strncmp(root->global->name, "gl_", 3) == 0
                                  : is_entry && value_region(operand) == function->body && operand->kind == VALUE_PARAM;
            bool takes_x = inst->op == OP_SWIZZLE && inst->lanes.count == 1 && !inst->lanes.at[0];
            if (is_number && operand->type->kind == TYPE_VECTOR && !takes_x)
                return false;
        }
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

Addresses study_addresses(Kernels *kernels, const Kernel *kernel)
{
    Arena *arena = kernels->arena;
    Addresses addresses = {kernels, kernel, {.arena = arena}};
    if (!kernel || kernel->size[1] != 1 || kernel->size[2] != 1 ||
        !runs_in_a_row(kernel->entry, true, &(Map){.arena = arena}))
        return addresses;
    Map strides = {.arena = arena};
    FOR_NESTED (inst, kernel->entry->body) {
        Global *global = written_global(arena, inst) ? written_global(arena, inst) : read_global(arena, inst);
        if (!twin_of(global) || is_shared(global))
            continue;
        const Value *index = element_index(access_of(arena, inst->operands.items[0]));
        Stride own = {0}, *all = map_get(&strides, global);
        bool fits = index && inst->op != OP_CALL && add_to_stride(&addresses, index, &own, DEEPEST_INDEX) &&
                    !map_number(&kernels->used_in_callees, global);
        if (!all) {
            map_put(&strides, global, all = NEW(arena, Stride));
            *all = own;
            map_put_number(&addresses.owned, global, 1);
        }
        all->offset = (Range){fmin(all->offset.low, own.offset.low), fmax(all->offset.high, own.offset.high)};
        if (!fits || own.stride != all->stride || own.base != all->base ||
            all->offset.high - all->offset.low >= all->stride)
            map_put_number(&addresses.owned, global, 0);
    }
    return addresses;
}

static Variation path_variation(const Addresses *addresses, Values path)
{
    Variation most = VARIES_NOT;
    FOR_EACH (i, path) {
        Variation own = variation_of(addresses, path.items[i], DEEPEST_INDEX);
        most = own > most ? own : most;
    }
    return most;
}

Sharing load_sharing(const Addresses *addresses, Access access)
{
    if (map_number(&addresses->owned, access.global))
        return SHARING_NONE;
    return path_variation(addresses, access.path) ? SHARING_SOME : SHARING_PERHAPS_ALL;
}

/* Threads may all store one value to one place. Its gradient must then go to only one of them. */
Sharing store_sharing(const Addresses *addresses, Access access)
{
    const Kernel *kernel = addresses->kernel;
    if (!kernel)
        return SHARING_NONE;
    if (path_variation(addresses, access.path) != VARIES_BY_SUMS)
        return SHARING_SOME;
    for (int axis = 0; axis < 3; axis++) {
        bool is_mentioned = kernel->size[axis] == 1;
        FOR_EACH (i, access.path)
            is_mentioned = is_mentioned || mentions_axis(addresses, access.path.items[i], axis, DEEPEST_INDEX);
        if (!is_mentioned)
            return SHARING_SOME;
    }
    return SHARING_NONE;
}

#include "analysis/threads.h"

#include <math.h>

#include "analysis/calls.h"
#include "ir/formula.h"

static ThreadRole role_of_global(const Global *global)
{
    switch (global->built_in) {
    case BUILT_IN_DISPATCH_THREAD: return ROLE_DISPATCH_THREAD;
    case BUILT_IN_GROUP_THREAD: return ROLE_GROUP_THREAD;
    case BUILT_IN_GROUP_INDEX: return ROLE_GROUP_INDEX;
    case BUILT_IN_GROUP: return ROLE_GROUP;
    default: return ROLE_NONE;
    }
}

/* The global that it is loaded from as a whole, or NULL. */
static const Global *loaded_global(const Value *value)
{
    const Inst *load = defined_by(value, OP_LOAD), *root = load ? defined_by(load->operands.items[0], OP_GLOBAL) : NULL;
    return root ? root->global : NULL;
}

BuiltIn system_value_of(const Value *value)
{
    return loaded_global(value) ? loaded_global(value)->built_in : BUILT_IN_NONE;
}

ThreadRole role_of(const Kernel *kernel, const Value *value)
{
    if (value->kind == VALUE_PARAM)
        return kernel && !value->region->owner ? kernel->roles[value->index] : ROLE_NONE;
    return loaded_global(value) ? role_of_global(loaded_global(value)) : ROLE_NONE;
}

unsigned axes_of_role(ThreadRole role, uint32_t lane)
{
    switch (role) {
    case ROLE_DISPATCH_THREAD: return 1U << lane | 1U << (AXES + lane);
    case ROLE_GROUP_THREAD: return 1U << lane;
    case ROLE_GROUP_INDEX: return IN_GROUP;
    case ROLE_GROUP: return 1U << (AXES + lane);
    default: return 0;
    }
}

static bool is_word(const Type *type)
{
    return type->scalar == SCALAR_INT || type->scalar == SCALAR_UINT;
}

Lane lane_source(Lane lane)
{
    for (;;) {
        const Value *value = lane.value;
        lane.index = value->type->kind == TYPE_VECTOR && lane.index < value->type->count ? lane.index : 0;
        Op op = value->kind == VALUE_RESULT ? value->inst->op : OP_COUNT;
        bool joins_lanes = op == OP_CONSTRUCT && value->type->kind == TYPE_VECTOR;
        bool keeps_bits = op == OP_CONVERT && is_word(value->type) && is_word(value->inst->operands.items[0]->type);
        if (op != OP_SWIZZLE && op != OP_SPLAT && op != OP_COPY && op != OP_DETACH && !keeps_bits && !joins_lanes)
            return lane;
        Value *const *x = value->inst->operands.items;
        if (op == OP_SWIZZLE)
            lane.index = value->inst->lanes.at[lane.index];
        for (; joins_lanes && lane.index >= (*x)->type->count; x++)
            lane.index -= (*x)->type->count;
        lane.value = *x;
    }
}

static unsigned axes_of_lanes(ThreadRole role, Lanes lanes)
{
    unsigned axes = 0;
    for (uint32_t k = 0; k < lanes.count; k++)
        axes |= axes_of_role(role, lanes.at[k]);
    return axes;
}

static unsigned axes_of_global(const Global *global)
{
    return axes_of_lanes(role_of_global(global), (Lanes){AXES, {0, 1, 2}});
}

static unsigned axes_in_reach(const Reach *reach)
{
    unsigned axes = 0;
    for (size_t i = 0; reach && i < reach->named.count; i++)
        axes |= axes_of_global(reach->named.items[i]);
    return axes;
}

/* Of `used`, which `user` takes; NULL for a yield. A swizzle looks at its own lanes, and all else at every one. */
static unsigned axes_looked_at(const Kernel *kernel, const Inst *user, Values used)
{
    unsigned axes = 0;
    FOR_EACH (i, used) {
        const Value *value = used.items[i];
        ThreadRole role = role_of(kernel, value);
        if (kernel && !role && value->kind == VALUE_PARAM && !value->region->owner)
            return IN_GROUP | OF_GROUPS;
        if (defined_by(value, OP_GLOBAL) && !(user && user->op == OP_LOAD))
            axes |= axes_of_global(value->inst->global);
        if (role)
            axes |= axes_of_lanes(
                role, user && user->op == OP_SWIZZLE ? user->lanes : (Lanes){(uint8_t)value->type->count, {0, 1, 2}});
    }
    return axes;
}

static unsigned axes_asked_at(const Kernel *kernel, const Inst *inst)
{
    unsigned axes = axes_looked_at(kernel, inst, inst->operands);
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        axes |= axes_looked_at(kernel, NULL, inst->regions[side]->yields);
    return inst->op == OP_GLOBAL ? axes | axes_in_reach(inst->global->reach) : axes;
}

unsigned asked_axes(Arena *arena, const Kernel *kernel)
{
    unsigned axes = 0;
    CallWalk walk = call_walk(arena, (Route){.edges = EDGES_DIFFERENTIATED | EDGE_FORWARD_RULE});
    FOR_STEPS (walk, kernel->entry) {
        const Function *function = walk.function;
        const Kernel *own = function == kernel->entry ? kernel : NULL;
        if (walk.step == AT_INSTRUCTION)
            axes |= axes_asked_at(own, walk.inst);
        else if (walk.step == AT_END)
            axes |= function->body ? axes_looked_at(own, NULL, function->body->yields)
                                   : axes_in_reach(function->unread.reach);
    }
    return axes;
}

bool number_in_lane(const Kernel *kernel, Lane lane, int64_t *number)
{
    const Value *known = constant_of(lane.value);
    if (known)
        *number = (int32_t)known->number.integer;
    else if (system_value_of(lane.value) == BUILT_IN_GROUP_SIZE)
        *number = kernel->size[lane.index];
    else
        return false;
    return known || *number;
}

bool is_side_of_group(const Kernel *kernel, const Value *value)
{
    const Formula *formula = loaded_global(value) ? loaded_global(value)->formula : NULL;
    for (int axis = 0; axis < AXES && formula && formula->kind == FORMULA_GIVEN; axis++)
        if (kernel->size_ids[axis] == formula->id)
            return true;
    return system_value_of(value) == BUILT_IN_GROUP_SIZE;
}

double coordinate_count(const Kernel *kernel, ThreadRole role, uint32_t axis)
{
    double threads = role == ROLE_GROUP_THREAD  ? kernel->size[axis]
                     : role == ROLE_GROUP_INDEX ? (double)kernel->size[0] * kernel->size[1] * kernel->size[2]
                                                : 0;
    return threads ? threads : INFINITY;
}

unsigned axes_in_group(const Kernel *kernel)
{
    unsigned axes = 0;
    for (int axis = 0; axis < AXES; axis++)
        axes |= kernel->size[axis] == 1 ? 0 : 1U << axis;
    return axes;
}

Lane operand_lane(Lane lane, size_t operand)
{
    return lane_source((Lane){lane.value->inst->operands.items[operand], lane.index});
}

/* A backward kernel stores nothing, so a load that follows the thread's own store must get its value from that.
 *
 * An element that is stored to and then loaded, between two barriers and by one index, is mirrored in a variable. The
 * stores stay, since their gradients are in the twin. */
#include "ir/source_form.h"
#include "kernel/state.h"

typedef struct Touch {
    Inst *inst, *top; /* `top` is the instruction of the region in hand that holds it */
    Access element;   /* up to the first index */
    Values rest;
} Touch;

typedef VEC(Touch) Touches;

/* How many steps of the path lead to an element: through blocks and arrays, to what the last array holds. */
static size_t steps_to_element(Types *types, Access access)
{
    const Type *type = access.global->type;
    size_t steps = 0;
    while (steps < access.path.count && !type_is_numeric(type)) {
        bool is_struct = type->kind == TYPE_STRUCT;
        if (is_struct && type_differential(types, type) && !type_contains(type, TYPE_ARRAY))
            break;
        type = type_part(type, is_struct ? (uint32_t)access.path.items[steps]->number.integer : 0);
        steps++;
        if (!is_struct && type->kind != TYPE_ARRAY)
            break;
    }
    return steps;
}

static void collect(Kernels *kernels, Inst *inst, Inst *top, Touches *touches)
{
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        FOR_INSTS (inner, inst->regions[i])
            collect(kernels, inner, top, touches);
    Global *global = touched_global(kernels->arena, inst);
    if (!global || !map_get(&kernels->stores, global))
        return;
    Access access = access_of(kernels->arena, inst->operands.items[0]);
    size_t steps = steps_to_element(kernels->module->types, access);
    PUSH(kernels->arena, *touches,
         (Touch){inst, top, {global, {access.path.items, steps, 0}}, values_from(access.path, steps)});
}

static bool is_same(Access a, Access b)
{
    for (size_t i = 0; i < a.path.count && i < b.path.count; i++)
        if (a.path.items[i] != b.path.items[i])
            return false;
    return a.global == b.global && a.path.count == b.path.count;
}

/* The first of the touches that have the same `top` as number `index`. */
static size_t first_in_top(Touches touches, size_t index)
{
    while (index && touches.items[index - 1].top == touches.items[index].top)
        index--;
    return index;
}

/* The last touch to mirror, for the element that touch number `first` stores to; 0 for none. */
static size_t last_mirrored(Touches touches, size_t first, const Map *mirrored)
{
    Touch store = touches.items[first];
    size_t last = 0, blocked = touches.count;
    FOR_EACH (i, store.element.path)
        if (value_region(store.element.path.items[i]) &&
            !region_within(store.top->parent, value_region(store.element.path.items[i])))
            return 0;
    for (size_t i = first_in_top(touches, first); i < touches.count; i++) {
        Touch other = touches.items[i];
        bool is_plain = other.inst->op != OP_CALL && is_same(other.element, store.element);
        if (!is_plain && other.inst->op != OP_LOAD && other.element.global == store.element.global &&
            may_overlap(other.element.path, store.element.path)) {
            blocked = i;
            break;
        }
        bool follows = i > first || store.top->op == OP_LOOP;
        if (is_plain && other.inst->op == OP_LOAD && follows && !map_number(mirrored, other.inst))
            last = (i > first ? i : first) + 1;
    }
    while (last && blocked < touches.count && touches.items[last - 1].top == touches.items[blocked].top)
        last--;
    while (last && last < touches.count && touches.items[last].top == touches.items[last - 1].top)
        last++;
    return last > first ? last : 0;
}

static bool is_in_side(const Inst *inst, const Value *condition, bool side)
{
    for (; inst->parent->owner; inst = inst->parent->owner) {
        const Inst *owner = inst->parent->owner;
        if (owner->op == OP_IF && owner->operands.items[0] == condition && (inst->parent == owner->regions[1]) == side)
            return true;
    }
    return false;
}

/* Whether the conditions around `inst` show that `store` has run. */
static bool has_run(Touch store, const Inst *inst)
{
    for (const Inst *inner = store.inst; inner != store.top; inner = inner->parent->owner) {
        const Inst *owner = inner->parent->owner;
        if (owner->op != OP_IF || !is_in_side(inst, owner->operands.items[0], inner->parent == owner->regions[1]))
            return false;
    }
    return true;
}

/* Whether a load among touches [start, end) may see what the element held before store number `first`. */
static bool sees_old_value(Touches touches, size_t start, size_t first, size_t end)
{
    Touch store = touches.items[first];
    bool is_whole = !store.rest.count && !store.inst->lanes.count;
    for (size_t i = start; i < end; i++) {
        Touch touch = touches.items[i];
        if (touch.inst->op == OP_LOAD && is_same(touch.element, store.element) &&
            (!is_whole || i < first || !has_run(store, touch.inst)))
            return true;
    }
    return false;
}

static void mirror(Kernels *kernels, Touches touches, size_t first, size_t end, Map *mirrored)
{
    Touch store = touches.items[first];
    Builder builder = builder_at(kernels->module, store.top->parent, store.top);
    Value *place = build_place(&builder, store.element), *variable = build_variable(&builder, place->type, NULL);
    name_value(variable, intern_format(kernels->module->context, "own_%s", store.element.global->stem), false);
    size_t start = first_in_top(touches, first);
    bool loads = sees_old_value(touches, start, first, end);
    Value *before = loads ? build_load(&builder, place) : zero(kernels->module, place->type);
    build_store(&builder, variable, before);
    if (loads)
        map_put_number(mirrored, before->inst, 1);
    for (size_t i = start; i < end; i++) {
        Touch touch = touches.items[i];
        if (touch.inst->op == OP_CALL || !is_same(touch.element, store.element) || map_number(mirrored, touch.inst))
            continue;
        builder = builder_at(kernels->module, touch.inst->parent, touch.inst);
        Value *part = variable;
        FOR_EACH (k, touch.rest)
            part = build_element(&builder, part, touch.rest.items[k]);
        if (touch.inst->op == OP_LOAD)
            touch.inst->operands.items[0] = part;
        else
            build_store_lanes(&builder, part, touch.inst->lanes, touch.inst->operands.items[1]);
        map_put_number(mirrored, touch.inst, 1);
    }
}

static void mirror_in(Kernels *kernels, Region *region, Map *mirrored)
{
    Touches touches = {0};
    for (Inst *inst = region->first;; inst = inst->next) {
        if (inst && !has_inside(inst, synchronizes)) {
            collect(kernels, inst, inst, &touches);
            continue;
        }
        FOR_EACH (i, touches) {
            const Inst *store = touches.items[i].inst;
            size_t end =
                store->op == OP_STORE && !map_number(mirrored, store) ? last_mirrored(touches, i, mirrored) : 0;
            /* One IF by itself is left to its sides, so that the first load stays behind its condition. */
            if (end && (touches.items[end - 1].top != touches.items[i].top || touches.items[i].top->op == OP_LOOP))
                mirror(kernels, touches, i, end, mirrored);
        }
        touches.count = 0;
        if (!inst)
            break;
    }
    FOR_INSTS (inst, region)
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            mirror_in(kernels, inst->regions[i], mirrored);
}

void forward_own_stores(Kernels *kernels, Function *function)
{
    Map mirrored = {.arena = kernels->arena};
    mirror_in(kernels, function->body, &mirrored);
    if (mirrored.count)
        promote_variables(kernels->module, function);
}

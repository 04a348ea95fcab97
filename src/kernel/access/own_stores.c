/* A backward kernel stores nothing, so a load that follows the thread's own store must get its value from that.
 *
 * An element that is stored to and then loaded, between two barriers and by one index, is mirrored in a variable. The
 * stores stay, since their gradients are in the twin. */
#include "base/key.h"
#include "base/search.h"
#include "ir/source_form.h"
#include "kernel/access/access.h"

/* The numbers of some touches, in order. */
typedef VEC(uint32_t) TouchList;

/* The touches of what may be one element. */
typedef struct Overlap {
    TouchList touches;
    size_t loads_end; /* one more than the number of the last load */
} Overlap;

typedef struct Touch {
    Inst *inst, *top; /* `top` is the instruction of the region in hand that holds it */
    Access element;   /* up to the first index */
    Values rest;
    size_t top_start, top_end; /* the touches that have the same `top` */
    /* Two touches have the same pattern if their indices differ only by the constants that they add. Those of one
     * pattern may overlap only if the constants are equal too. */
    Key pattern;
    Overlap *overlap; /* within its pattern */
    TouchList *writes_of_global;
    size_t after_pattern; /* of a write: where in `writes_of_global` the next with another pattern is */
} Touch;

typedef VEC(Touch) Touches;

/* How many steps of the path lead to an element: through blocks and arrays, to what the last array holds. */
static size_t steps_to_element(Types *types, Access access)
{
    const Type *type = bound_type(access.global);
    size_t steps = access.global->memory ? access.global->memory->rank : 0;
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

static void collect(Kernels *kernels, Arena *scratch, Inst *inst, Inst *top, Touches *touches)
{
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        FOR_INSTS (inner, inst->regions[i])
            collect(kernels, scratch, inner, top, touches);
    Global *global = touched_global(scratch, inst);
    if (!global || !map_number(&kernels->stores, global))
        return;
    Access access = access_of(scratch, inst->operands.items[0]);
    size_t steps = steps_to_element(kernels->module->types, access);
    PUSH(scratch, *touches,
         (Touch){inst, top, {global, {access.path.items, steps, 0}}, .rest = values_from(access.path, steps)});
}

static bool is_same(Access a, Access b)
{
    for (size_t i = 0; i < a.path.count && i < b.path.count; i++)
        if (a.path.items[i] != b.path.items[i])
            return false;
    return a.global == b.global && a.path.count == b.path.count;
}

/* Zeroed at first. */
static void *record_for(Map *records, Key key, size_t bytes)
{
    if (!map_get(records, key))
        map_put(records, key, arena_alloc(records->arena, 1, bytes));
    return map_get(records, key);
}

/* Links each touch to the few that can bear on it, so that a kernel of many stores does not compare all pairs. */
static void link_touches(Context *context, Arena *scratch, Touches touches)
{
    Map cells = {.arena = scratch}, writes = cells;
    FOR_EACH (i, touches) {
        Touch *touch = &touches.items[i];
        Key cell = touch->pattern = touch->element.global;
        FOR_EACH (k, touch->element.path) {
            int64_t offset = 0;
            const Value *base = without_offset(touch->element.path.items[k], &offset);
            touch->pattern = key_with_number(context, touch->pattern, base ? base->serial : 0);
            cell = KEY(context, cell, touch->pattern, key_of_bytes(context, &offset, sizeof offset));
        }
        touch->top_start = i && touch[-1].top == touch->top ? touch[-1].top_start : i;
        touch->overlap = record_for(&cells, cell, sizeof(Overlap));
        touch->writes_of_global = record_for(&writes, touch->element.global, sizeof(TouchList));
        PUSH(scratch, touch->overlap->touches, (uint32_t)i);
        if (touch->inst->op == OP_LOAD)
            touch->overlap->loads_end = i + 1;
        else
            PUSH(scratch, *touch->writes_of_global, (uint32_t)i);
    }
    for (size_t i = touches.count; i--;) {
        Touch *touch = &touches.items[i];
        TouchList all = *touch->writes_of_global;
        size_t at = COUNT_UP_TO(all, (uint32_t)i);
        const Touch *next = at < all.count ? &touches.items[all.items[at]] : NULL;
        touch->top_end = i + 1 < touches.count && touch[1].top == touch->top ? touch[1].top_end : i + 1;
        touch->after_pattern = next && next->pattern == touch->pattern ? next->after_pattern : at;
    }
}

/* The position in `list` of the first access that is in or after `touch.top`. */
static size_t from_top(TouchList list, Touch touch)
{
    return touch.top_start ? COUNT_UP_TO(list, (uint32_t)touch.top_start - 1) : 0;
}

/* The first write of another pattern, from the start of the store's top on, that may overlap it; else `end`. */
static size_t first_unlike_write(Touches touches, Touch store, size_t end)
{
    TouchList writes = *store.writes_of_global;
    for (size_t at = from_top(writes, store); at < writes.count && writes.items[at] < end;) {
        const Touch *other = &touches.items[writes.items[at]];
        if (other->pattern != store.pattern && may_overlap(other->element.path, store.element.path))
            return writes.items[at];
        at = other->pattern == store.pattern ? other->after_pattern : at + 1;
    }
    return end;
}

/* The end of the touches to mirror, for the element that touch number `first` stores to; 0 for none. */
static size_t last_mirrored(Touches touches, size_t first, const Marks *mirrored)
{
    Touch store = touches.items[first];
    TouchList cell = store.overlap->touches;
    FOR_EACH (i, store.element.path)
        if (value_region(store.element.path.items[i]) &&
            !region_within(store.top->parent, value_region(store.element.path.items[i])))
            return 0;
    if (store.overlap->loads_end <= store.top_start)
        return 0;
    size_t last = 0, end = touches.items[store.overlap->loads_end - 1].top_end,
           blocked = first_unlike_write(touches, store, end);
    for (size_t at = from_top(cell, store); at < cell.count && cell.items[at] < blocked; at++) {
        size_t i = cell.items[at];
        const Touch *other = &touches.items[i];
        bool is_plain = other->inst->op != OP_CALL && is_same(other->element, store.element);
        bool follows = i > first || store.top->op == OP_LOOP;
        if (!is_plain && other->inst->op != OP_LOAD)
            blocked = i;
        else if (is_plain && other->inst->op == OP_LOAD && follows && !is_marked(mirrored, other->inst->serial))
            last = (i > first ? i : first) + 1;
    }
    if (last)
        last = touches.items[last - 1].top_end;
    if (last > blocked)
        last = touches.items[blocked].top_start;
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

/* Whether a load from the start of its top up to touch `end` may see what the element held before store number `first`.
 */
static bool sees_old_value(Touches touches, size_t first, size_t end)
{
    Touch store = touches.items[first];
    bool is_whole = !store.rest.count && !store.inst->lanes.count;
    TouchList cell = store.overlap->touches;
    for (size_t at = from_top(cell, store); at < cell.count && cell.items[at] < end; at++) {
        Touch touch = touches.items[cell.items[at]];
        if (touch.inst->op == OP_LOAD && is_same(touch.element, store.element) &&
            (!is_whole || cell.items[at] < first || !has_run(store, touch.inst)))
            return true;
    }
    return false;
}

static void mirror(Kernels *kernels, Touches touches, size_t first, size_t end, Marks *mirrored)
{
    Touch store = touches.items[first];
    Builder builder = builder_at(kernels->module, store.top->parent, store.top);
    Value *place = build_place(&builder, store.element), *variable = build_variable(&builder, place->type, NULL);
    name_value(variable, intern_format(kernels->module->context, "own_%s", store.element.global->stem), false);
    bool loads = sees_old_value(touches, first, end);
    Value *before = loads ? build_load(&builder, place) : zero(kernels->module, place->type);
    build_store(&builder, variable, before);
    if (loads)
        set_mark(mirrored, before->inst->serial);
    TouchList cell = store.overlap->touches;
    for (size_t at = from_top(cell, store); at < cell.count && cell.items[at] < end; at++) {
        Touch touch = touches.items[cell.items[at]];
        if (touch.inst->op == OP_CALL || !is_same(touch.element, store.element) ||
            is_marked(mirrored, touch.inst->serial))
            continue;
        builder = builder_at(kernels->module, touch.inst->parent, touch.inst);
        Value *part = variable;
        FOR_EACH (k, touch.rest)
            part = build_element(&builder, part, touch.rest.items[k]);
        if (touch.inst->op == OP_LOAD)
            touch.inst->operands.items[0] = part;
        else
            build_store_lanes(&builder, part, touch.inst->lanes, touch.inst->operands.items[1]);
        set_mark(mirrored, touch.inst->serial);
    }
}

static void mirror_in(Kernels *kernels, Region *region, Marks *mirrored)
{
    Arena *scratch = arena_create_under(kernels->arena);
    Touches touches = {0};
    for (Inst *inst = region->first;; inst = inst->next) {
        if (inst && !has_inside(inst, synchronizes)) {
            collect(kernels, scratch, inst, inst, &touches);
            continue;
        }
        link_touches(kernels->module->context, scratch, touches);
        FOR_EACH (i, touches) {
            const Inst *store = touches.items[i].inst;
            size_t end =
                store->op == OP_STORE && !is_marked(mirrored, store->serial) ? last_mirrored(touches, i, mirrored) : 0;
            /* One IF by itself is left to its sides, so that the first load stays behind its condition. */
            if (end && (touches.items[end - 1].top != touches.items[i].top || touches.items[i].top->op == OP_LOOP))
                mirror(kernels, touches, i, end, mirrored);
        }
        touches.count = 0;
        if (!inst)
            break;
    }
    arena_destroy(scratch);
    FOR_INSTS (inst, region)
        for (int i = 0; i < 2 && inst->regions[i]; i++)
            mirror_in(kernels, inst->regions[i], mirrored);
}

void forward_own_stores(Kernels *kernels, Function *function)
{
    Marks mirrored = marks_in(kernels->arena);
    mirror_in(kernels, function->body, &mirrored);
    if (mirrored.count)
        promote_variables(kernels->module, function);
}

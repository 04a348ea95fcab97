/* Builds a body anew in the shape that placement.c has chosen: each statement with its whole expression just before it.
 * Where the user overwrites a variable whose old value is still needed, that is first copied to `old_x`. */
#include "analysis/live.h"
#include "back/layout/layout.h"
#include "back/text/placement.h"
#include "ir/describe.h"

/* What is to be put back when a region ends. */
typedef struct Undo {
    Name name; /* NULL where it is what stands for `value`; else `value` was the latest of that name */
    const Value *value;
    Value *copy;
} Undo;

typedef struct Arranger {
    Placements placements;
    Builder builder;
    Table copies; /* what stands for each value that is placed or deferred */
    Table saved;  /* the copy that a value has outside its variable */
    Map current;  /* by name: the latest value */
    VEC(Undo) undo;
    Values olds;
    const Inst *in_hand; /* the instruction that is being placed */
    uint32_t at;
} Arranger;

static Value *spell(Arranger *arranger, const Value *value);

static Values spell_all(Arranger *arranger, Values values)
{
    Values copies = values_copy(arranger->placements.arena, values);
    FOR_EACH (i, copies)
        copies.items[i] = spell(arranger, values.items[i]);
    return copies;
}

static Value *copy_of(Arranger *arranger, const Value *value, Value *copy)
{
    table_put(&arranger->copies, value->serial, name_value(copy, value->name, value->named_by_user));
    return copy;
}

static Inst *copy_inst(Arranger *arranger, const Inst *inst, Op op, Values operands)
{
    Inst *copy = build_inst(&arranger->builder, op, operands), like = *inst;
    like.op = op;
    like.serial = copy->serial;
    like.operands = copy->operands;
    like.results = NO_VALUES;
    like.regions[0] = copy->regions[0];
    like.regions[1] = copy->regions[1];
    like.parent = copy->parent;
    like.previous = copy->previous;
    like.next = copy->next;
    *copy = like;
    return copy;
}

static Value *spell_choice(Arranger *arranger, const Value *value)
{
    const Inst *branch = value->inst;
    Value *x[3] = {spell(arranger, branch->operands.items[0])};
    for (int side = 0; side < 2; side++)
        x[1 + side] = spell(arranger, branch->regions[side]->yields.items[value->index]);
    bool is_flag = value->type == x[0]->type;
    Inst *copy = is_flag && is_number(x[2], 0)   ? copy_inst(arranger, branch, OP_AND, VALUES(x[0], x[1]))
                 : is_flag && is_number(x[1], 1) ? copy_inst(arranger, branch, OP_OR, VALUES(x[0], x[2]))
                                                 : copy_inst(arranger, branch, OP_SELECT, (Values){x, 3, 0});
    return add_result(arranger->builder.module, copy, value->type);
}

static Value *spell_operation(Arranger *arranger, const Value *value)
{
    const Inst *inst = value->inst;
    if (inst->op == OP_IF)
        return spell_choice(arranger, value);
    Values x = values_copy(arranger->placements.arena, inst->operands);
    if (inst->op == OP_EXTRACT || inst->op == OP_SWIZZLE)
        x.items[0] = (Value *)latest_whole(&arranger->placements, inst, arranger->at);
    x = spell_all(arranger, x);
    if (inst->op == OP_COPY && !value->named_by_user)
        return x.items[0];
    return add_result(arranger->builder.module, copy_inst(arranger, inst, inst->op, x), value->type);
}

static Value *spell(Arranger *arranger, const Value *value)
{
    if (!value_region(value))
        return (Value *)value;
    Standing standing = placement_of(&arranger->placements, value)->standing;
    Value *copy = table_get(&arranger->copies, value->serial);
    if (copy && (standing == STANDING_PLACED || region_within(arranger->builder.region, value_region(copy))))
        return copy;
    copy = spell_operation(arranger, value);
    if (standing == STANDING_SPELT)
        return copy->kind == VALUE_RESULT && value->inst->op != OP_COPY ? name_value(copy, value->name, false) : copy;
    if (copy->kind == VALUE_RESULT && value->inst->op != OP_COPY) {
        name_value(copy_of(arranger, value, copy), describe_value(arranger->builder.module, copy), false);
        /* It goes under the comment of the statement that first needs it. */
        if (arranger->in_hand && standing == STANDING_DEFERRED)
            copy->inst->statement = arranger->in_hand->statement;
    }
    return copy;
}

/* A copy of its variable as it is now. */
static Value *save(Arranger *arranger, const Value *value)
{
    Value *saved = table_get(&arranger->saved, value->serial);
    if (saved && region_within(arranger->builder.region, value_region(saved)))
        return saved;
    Inst *copy = build_inst(&arranger->builder, OP_COPY, VALUES(spell(arranger, value)));
    copy->statement = arranger->in_hand->statement;
    saved = name_value(add_result(arranger->builder.module, copy, value->type), value->name, true);
    table_put(&arranger->saved, value->serial, saved);
    PUSH(arranger->placements.arena, arranger->olds, saved);
    return saved;
}

/* Whether `inst`, which assigns a value with the name of `old`, does so to the variable of `old`. It has one of its own
 * where it only computes again, in a branch or a loop, what an outer variable still holds afterwards. */
static bool overwrites(Arranger *arranger, const Inst *inst, const Value *old)
{
    Placements *placements = &arranger->placements;
    uint32_t last_use = placement_of(placements, old)->last_use;
    for (; inst->parent != value_region(old); inst = inst->parent->owner) {
        const Inst *construct = inst->parent->owner;
        bool is_result = false;
        FOR_EACH (i, construct->results)
            is_result |= is_same_variable(placements, old, construct->results.items[i]);
        if (!is_result && last_use > (construct->op == OP_LOOP ? position_of(placements, construct)
                                                               : end_position(placements, construct)))
            return false;
    }
    return true;
}

/* The value that `inst` takes the place of with `value`, if that is needed after position `until`. It is saved. */
static const Value *save_overwritten(Arranger *arranger, const Inst *inst, const Value *value, uint32_t until)
{
    const Value *old = value->named_by_user ? map_get(&arranger->current, value->name) : NULL;
    if (!is_same_variable(&arranger->placements, old, value) ||
        placement_of(&arranger->placements, old)->last_use <= until || !overwrites(arranger, inst, old))
        return NULL;
    save(arranger, old);
    return old;
}

static void use_saved(Arranger *arranger, const Value *old)
{
    if (!old)
        return;
    PUSH(arranger->placements.arena, arranger->undo, (Undo){NULL, old, table_get(&arranger->copies, old->serial)});
    table_put(&arranger->copies, old->serial, table_get(&arranger->saved, old->serial));
}

static void define(Arranger *arranger, const Value *value, Value *copy)
{
    copy_of(arranger, value, copy);
    if (!value->named_by_user)
        return;
    PUSH(arranger->placements.arena, arranger->undo,
         (Undo){value->name, map_get(&arranger->current, value->name), NULL});
    map_put(&arranger->current, value->name, value);
}

static void arrange_region(Arranger *arranger, const Region *region, Region *copy);

/* Whether the part that `insert` changes has had some lanes set, and after that all of it. If single writes then come
 * to cover each lane, the optimizer in glslang 12 forgets the whole write between them. */
static bool was_set_by_lanes_then_whole(const Inst *insert)
{
    enum { MOST_WRITES_FOLLOWED = 256 };
    bool has_whole_write = false;
    const Value *step = insert->operands.items[2];
    const Inst *earlier = defined_by(insert->operands.items[0], OP_INSERT);
    for (int i = 0; earlier && i < MOST_WRITES_FOLLOWED; i++) {
        const Value *other = earlier->operands.items[2];
        bool is_apart = other != step && !value_region(other) && !value_region(step);
        bool sets_lanes = defined_by(earlier->operands.items[1], OP_SET_LANES);
        if (!is_apart && sets_lanes && has_whole_write)
            return true;
        has_whole_write |= !is_apart && !sets_lanes && earlier->operands.count <= insert->operands.count;
        earlier = defined_by(earlier->operands.items[0], OP_INSERT);
    }
    return false;
}

/* A change to a part of a part is one assignment: `m[1].x = y`. Gives the inner change, or NULL. */
static const Inst *inner_change(Arranger *arranger, const Inst *insert)
{
    const Value *part = insert->op == OP_INSERT ? insert->operands.items[1] : NULL;
    const Inst *change = part && !part->named_by_user ? defined_by(part, OP_SET_LANES) : NULL;
    const Inst *read = change ? defined_by(change->operands.items[0], OP_EXTRACT) : NULL;
    if (!read || placement_of(&arranger->placements, part)->uses != 1 ||
        read->operands.count + 1 != insert->operands.count || read->operands.items[0] != insert->operands.items[0])
        return NULL;
    for (size_t i = 1; i < read->operands.count; i++)
        if (read->operands.items[i] != insert->operands.items[i + 1])
            return NULL;
    return was_set_by_lanes_then_whole(insert) ? NULL : change;
}

static Inst *place_head(Arranger *arranger, const Inst *inst, const Value *const *olds)
{
    const Inst *change = inner_change(arranger, inst);
    Values x = values_copy(arranger->placements.arena, inst->operands);
    if (change)
        x.items[1] = change->operands.items[1];
    if (inst->op == OP_EXTRACT || inst->op == OP_SWIZZLE)
        x.items[0] = (Value *)latest_whole(&arranger->placements, inst, arranger->at);
    if (inst->op == OP_LOOP)
        x.items[LOOP_END] = x.items[LOOP_START];
    x = spell_all(arranger, x);
    /* The bound and the body of a loop run after it has begun to change its variables. */
    for (size_t i = 0; i < inst->results.count && inst->op == OP_LOOP; i++)
        use_saved(arranger, olds[i]);
    if (inst->op == OP_LOOP)
        x.items[LOOP_END] = spell(arranger, inst->operands.items[LOOP_END]);
    Inst *copy = copy_inst(arranger, inst, inst->op, x);
    copy->lanes = change ? change->lanes : copy->lanes;
    return copy;
}

static void place(Arranger *arranger, const Inst *inst)
{
    Placements *placements = &arranger->placements;
    Module *module = arranger->builder.module;
    const Value **olds = NEW_ARRAY(placements->arena, const Value *, inst->results.count);
    arranger->in_hand = inst;
    arranger->at = position_of(placements, inst);
    if (is_marked(&placements->choices, inst->serial)) {
        for (size_t i = inst->results.count; i--;) {
            const Value *result = inst->results.items[i];
            const Value *old = save_overwritten(arranger, inst, result, i ? 0 : arranger->at);
            define(arranger, result, spell_choice(arranger, result));
            use_saved(arranger, old);
        }
        return;
    }
    FOR_EACH (i, inst->results)
        olds[i] = save_overwritten(arranger, inst, inst->results.items[i],
                                   inst->op == OP_IF ? end_position(placements, inst) : arranger->at);
    Inst *copy = place_head(arranger, inst, olds);
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        arrange_region(arranger, inst->regions[side], copy->regions[side]);
    FOR_EACH (i, inst->results) {
        use_saved(arranger, olds[i]);
        define(arranger, inst->results.items[i], add_result(module, copy, inst->results.items[i]->type));
    }
}

static void arrange_region(Arranger *arranger, const Region *region, Region *copy)
{
    Builder *builder = &arranger->builder;
    size_t mark = arranger->undo.count;
    builder_enter(builder, copy);
    FOR_EACH (i, region->params)
        define(arranger, region->params.items[i],
               copy->owner ? add_param(builder->module, copy, region->params.items[i]->type) : copy->params.items[i]);
    FOR_INSTS (inst, region)
        if (is_placed(&arranger->placements, inst))
            place(arranger, inst);
    arranger->at = end_position(&arranger->placements, region);
    arranger->in_hand = NULL;
    copy->yields = values_copy(copy->arena, spell_all(arranger, region->yields));
    while (arranger->undo.count > mark) {
        Undo undo = arranger->undo.items[--arranger->undo.count];
        if (undo.name)
            map_put(&arranger->current, undo.name, undo.value);
        else
            table_put(&arranger->copies, undo.value->serial, undo.copy);
    }
    if (copy->owner)
        builder_leave(builder);
}

/* Where a region saves a variable more than once, the copies count its values. */
static void name_olds(Arranger *arranger)
{
    Context *context = arranger->builder.module->context;
    Map counts = {.arena = arranger->placements.arena}, seen = counts;
    Values olds = {0};
    VEC(Name) keys = {0};
    FOR_EACH (i, arranger->olds) {
        Value *old = arranger->olds.items[i];
        if (!old->inst->parent)
            continue;
        PUSH(counts.arena, olds, old);
        PUSH(counts.arena, keys, intern_format(context, "%s %u", old->name, old->inst->parent->serial));
        map_put_number(&counts, LAST(keys), map_number(&counts, LAST(keys)) + 1);
    }
    FOR_EACH (i, olds) {
        size_t number = map_number(&seen, keys.items[i]);
        Value *old = olds.items[i];
        map_put_number(&seen, keys.items[i], number + 1);
        old->name = map_number(&counts, keys.items[i]) == 1 ? intern_format(context, "old_%s", old->name)
                                                            : ordinal_name(arranger->builder.module, old->name, number);
    }
}

void arrange(const Emitter *emitter, Function *function)
{
    Module *module = emitter->module;
    Arena *scratch = arena_create_under(module->arena);
    Region *old = function->body;
    Arranger arranger = {find_placements(emitter, scratch, function), .copies = table_in(scratch),
                         .saved = table_in(scratch), .current = {.arena = scratch}};
    arranger.builder = builder_for(module, function);
    arrange_region(&arranger, old, function->body);
    release_body(old);
    remove_dead(module, function->body, EFFECT_WRITES);
    name_olds(&arranger);
    arena_destroy(scratch);
}

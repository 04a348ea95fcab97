#include "diff/loops/tape.h"

#include "analysis/induction.h"
#include "analysis/range.h"
#include "ir/describe.h"
#include "ir/formula.h"

/* GLSL before 4.30 has no arrays of arrays, so a saved array is a struct's field. */
static const Type *slot_type(const Reversal *reversal, const Type *type)
{
    if (type->kind != TYPE_ARRAY)
        return type;
    Map *wrappers = &reversal->transposer->differ->wrappers;
    if (!map_get(wrappers, type)) {
        Context *context = reversal->module->context;
        Field *field = NEW(context->arena, Field);
        *field = (Field){intern(context, "cells"), type, false};
        Type *wrapper = type_struct(reversal->module->types, intern(context, "SavedArray"), field, 1);
        wrapper->generated = true;
        map_put(wrappers, type, wrapper);
    }
    return map_get(wrappers, type);
}

static Values slot_path(const Reversal *reversal, const Type *type, Value *index)
{
    Values path = VALUES(index, constant_int(reversal->module, 0));
    path.count = type->kind == TYPE_ARRAY ? 2 : 1;
    return values_copy(reversal->scratch, path);
}

Value *make_slots(const Reversal *reversal, const Value *model, uint32_t count)
{
    return undefined(reversal->module, type_array(reversal->module->types, slot_type(reversal, model->type), count));
}

Value *carry_slots(const Reversal *reversal, Inst *loop, Value *slots, const char *prefix, const Value *model)
{
    Module *module = reversal->module;
    Name name = intern_format(module->context, "%s_%s", prefix, describe_value(module, model));
    const Span *span = reversal->loop->span;
    if (!map_get(&reversal->transposer->tapes, name))
        map_put(&reversal->transposer->tapes, name, span);
    if (span && map_get(&reversal->transposer->tapes, name) != span)
        name = intern_format(module->context, "%s_line%u", name, span_location(span).line);
    Value *carried = name_value(add_carried(module, loop, slots), name, true);
    name_value(carried_result(carried), name, true);
    return carried;
}

Value *put_slot(const Reversal *reversal, Value *slots, Value *index, Value *value)
{
    return name_value(build_insert(reversal->builder, slots, slot_path(reversal, value->type, index), value),
                      slots->name, true);
}

Value *get_slot(const Reversal *reversal, Value *slots, Value *index, const Value *model)
{
    Value *value = build_extract(reversal->builder, slots, slot_path(reversal, model->type, index));
    return name_value(value, model->name, model->named_by_user);
}

enum { DEEPEST_INDEX = 8 };

/* Whether it may be computed also where its branch does not run. */
static bool can_leave_branch(const Inst *inst)
{
    if (inst->op == OP_GLOBAL || inst->op == OP_LOAD)
        return is_pure(inst);
    bool is_arithmetic = inst->op == OP_CONVERT || inst->op == OP_COPY || inst->op == OP_SWIZZLE || inst->op >= OP_ADD;
    const Value *divisor = inst->op == OP_DIV || inst->op == OP_REM ? inst->operands.items[1] : NULL;
    return is_arithmetic && !type_is_float(inst->operands.items[0]->type) && (!divisor || range_of(divisor).low > 0);
}

/* What each trip adds to a carried integer, or subtracts from it; NULL unless that is always the same. */
static Value *step_of(const Value *carried)
{
    const Inst *sum = carried->type->kind == TYPE_SCALAR ? increment_of(carried) : NULL;
    return sum ? sum->operands.items[sum->operands.items[0] == carried] : NULL;
}

static bool follows_from_counter(const Region *body, const Value *value, int depth)
{
    if (!is_defined_in(value, body) || value == body->params.items[0])
        return true;
    if (value->kind == VALUE_PARAM)
        return value->region == body && step_of(value) && follows_from_counter(body, step_of(value), depth + 1);
    if (!is_pure(value->inst) || value->inst->op == OP_CALL || depth > DEEPEST_INDEX ||
        (value->inst->parent != body && !can_leave_branch(value->inst)))
        return false;
    FOR_EACH (i, value->inst->operands)
        if (!follows_from_counter(body, value->inst->operands.items[i], depth + 1))
            return false;
    return true;
}

typedef struct UndoPlan {
    Arena *arena;
    const Region *body;
    Values changes, saved;
} UndoPlan;

/* False if it cannot be had before the branch that it is in. */
static bool plan_index(UndoPlan *plan, Value *index, int depth)
{
    if (follows_from_counter(plan->body, index, 0))
        return true;
    if (value_region(index) == plan->body) {
        PUSH(plan->arena, plan->saved, index);
        return type_is_numeric(index->type) && !is_place(index);
    }
    bool can_leave = depth < DEEPEST_INDEX && can_leave_branch(index->inst);
    for (size_t i = 0; can_leave && i < index->inst->operands.count; i++)
        can_leave = plan_index(plan, index->inst->operands.items[i], depth + 1);
    return can_leave;
}

/* Follows an array back to where `region` got it from. NULL if the region changes it by more than INSERTs. */
static Value *plan_undo(UndoPlan *plan, const Region *region, Value *version)
{
    while (version && version->kind == VALUE_RESULT && version->inst->parent == region) {
        const Inst *inst = version->inst;
        if (inst->op == OP_IF) {
            Value *then = plan_undo(plan, inst->regions[0], inst->regions[0]->yields.items[version->index]);
            Value *otherwise = plan_undo(plan, inst->regions[1], inst->regions[1]->yields.items[version->index]);
            version = then == otherwise ? then : NULL;
            continue;
        }
        if (inst->op != OP_INSERT)
            return NULL;
        PUSH(plan->arena, plan->changes, version);
        PUSH(plan->arena, plan->saved, version);
        for (size_t i = 2; i < inst->operands.count; i++)
            if (!plan_index(plan, inst->operands.items[i], 0))
                return NULL;
        version = inst->operands.items[0];
    }
    return version;
}

/* The cell of an INSERT in a branch is saved and put back whether or not the branch runs. Its indices may then lead
 * nowhere, so they are clamped: to put any cell back as it was does no harm. */
static Values logged_path(Builder *builder, const Region *body, const Inst *insert, Values path)
{
    const Type *type = insert->operands.items[0]->type;
    for (size_t i = 0; i < path.count && insert->parent != body; i++) {
        Value *index = path.items[i];
        if (type->kind == TYPE_STRUCT) {
            type = type->fields[index->number.integer].type;
            continue;
        }
        Range range = range_of(index);
        if (range.low < 0 || range.high >= type->count || type_is_specialized(type)) {
            Value *length =
                type->kind == TYPE_ARRAY ? build_length(builder, type) : constant_int(builder->module, type->count);
            Value *last =
                build_convert(builder, index->type, build2(builder, OP_SUB, length, constant_int(builder->module, 1)));
            path.items[i] = build3(builder, OP_CLAMP, index, zero(builder->module, index->type), last);
        }
        type = type->element;
    }
    return path;
}

/* The value that stands for what is saved: for an INSERT, its part. */
static const Value *model_of(const Value *saved)
{
    return defined_by(saved, OP_INSERT) ? saved->inst->operands.items[1] : saved;
}

const Type *saved_type(const Value *saved)
{
    return model_of(saved)->type;
}

static size_t bytes_of(Values saved)
{
    size_t bytes = 0;
    FOR_EACH (i, saved)
        bytes += type_bytes(saved_type(saved.items[i]));
    return bytes;
}

static size_t place_of(const Tape *tape, const Value *saved)
{
    size_t at = 0;
    while (at < tape->saved.count && tape->saved.items[at] != saved)
        at++;
    return at;
}

Tape plan_tape(const Reversal *reversal)
{
    Arena *arena = reversal->scratch;
    Tape tape = {reversal, .changes = NEW_ARRAY(arena, Values, reversal->state.count)};
    FOR_EACH (i, reversal->state) {
        Value *state = reversal->state.items[i];
        UndoPlan log = {.arena = arena, .body = state->region};
        if (!reversal->needed[i] || follows_from_counter(state->region, state, 0))
            continue;
        if (type_contains(state->type, TYPE_ARRAY) && plan_undo(&log, log.body, carried_next(state)) == state &&
            (bytes_of(log.saved) < type_bytes(state->type) || type_is_specialized(state->type)))
            tape.changes[i] = log.changes;
        Values whole = VALUES(state), saved = tape.changes[i].count ? log.saved : whole;
        FOR_EACH (k, saved)
            if (place_of(&tape, saved.items[k]) == tape.saved.count)
                PUSH(arena, tape.saved, saved.items[k]);
    }
    tape.bytes_per_trip = bytes_of(tape.saved);
    return tape;
}

bool has_undo_log(const Tape *tape)
{
    bool found = false;
    FOR_EACH (i, tape->reversal->state)
        found |= tape->changes[i].count > 0;
    return found;
}

static void save(Tape *tape, const Value *saved, Value *index, Value *value)
{
    size_t at = place_of(tape, saved);
    if (at == tape->saved.count)
        return;
    Value *slots = tape->slots.items[at];
    set_next(slots, put_slot(tape->reversal, slots, index, value));
    tape->slots.items[at] = carried_result(slots);
}

/* The copy of an index, which is made here if it stands in a branch that is still to come. */
static Value *index_ahead(Cloner *cloner, const Region *body, Value *index)
{
    if (value_region(index) != body && is_defined_in(index, body)) {
        FOR_EACH (i, index->inst->operands)
            index_ahead(cloner, body, index->inst->operands.items[i]);
        clone_inst(cloner, index->inst);
    }
    return cloned(cloner, index);
}

/* Before `step`, which is that INSERT or a branch around it. */
static void save_old_cell(Tape *tape, Value *index, const Inst *step, const Inst *insert)
{
    Cloner *cloner = &tape->reversal->transposer->primal.cloner;
    Value *array = insert->operands.items[0];
    while (array->kind == VALUE_RESULT && array->inst->parent != step->parent)
        array = array->inst->op == OP_IF ? array->inst->regions[0]->yields.items[array->index]
                                         : array->inst->operands.items[0];
    Values path = values_copy(tape->reversal->scratch, values_from(insert->operands, 2));
    FOR_EACH (i, path)
        path.items[i] = index_ahead(cloner, step->parent, path.items[i]);
    path = logged_path(cloner->builder, step->parent, insert, path);
    save(tape, insert->results.items[0], index, build_extract(cloner->builder, cloned(cloner, array), path));
}

static void save_old_cells(Tape *tape, Value *index, const Inst *step)
{
    FOR_EACH (i, tape->saved) {
        const Inst *insert = defined_by(tape->saved.items[i], OP_INSERT), *around = insert;
        while (around && around->parent != step->parent)
            around = around->parent->owner;
        if (around == step)
            save_old_cell(tape, index, step, insert);
    }
}

/* An array may have several logs, and two variables of one name would be copied to each other. */
static const char *prefix_of(const Tape *tape, size_t at)
{
    const Value *saved = tape->saved.items[at];
    if (model_of(saved) == saved)
        return "saved";
    size_t number = 1;
    for (size_t i = 0; i < at; i++)
        number += model_of(tape->saved.items[i]) != tape->saved.items[i] && tape->saved.items[i]->name == saved->name;
    return number == 1 ? "old" : format_string(tape->reversal->scratch, "old%zu", number);
}

Values record_trip(Tape *tape, Inst *loop, uint32_t length, Value *index, Value *counter, Values state)
{
    const Reversal *reversal = tape->reversal;
    Cloner *cloner = &reversal->transposer->primal.cloner;
    const Region *body = reversal->loop->regions[0];
    FOR_EACH (i, tape->saved) {
        const Value *saved = tape->saved.items[i];
        Value *slots = make_slots(reversal, model_of(saved), length);
        if (tape->length)
            slots = undefined(reversal->module,
                              type_specialized_array(reversal->module->types, slots->type->element, tape->length));
        PUSH(reversal->scratch, tape->slots, carry_slots(reversal, loop, slots, prefix_of(tape, i), saved));
    }
    FOR_EACH (i, state) {
        const Value *param = reversal->state.items[i];
        bind_value(cloner, param, state.items[i] ? state.items[i] : undefined(reversal->module, param->type));
        save(tape, param, index, cloned(cloner, reversal->state.items[i]));
    }
    if (tape->step)
        return call_step(reversal, tape->step, trip_arguments(reversal, counter, state, NO_VALUES));
    bind_value(cloner, body->params.items[0], counter);
    Statement *statement = reversal->builder->statement;
    FOR_INSTS (inst, body) {
        builder_follow(reversal->builder, inst);
        if (inst->op == OP_INSERT || inst->op == OP_IF)
            save_old_cells(tape, index, inst);
        cloner->visit(cloner, inst);
        for (size_t i = 0; i < inst->results.count && inst->op != OP_INSERT; i++)
            save(tape, inst->results.items[i], index, cloned(cloner, inst->results.items[i]));
    }
    reversal->builder->statement = statement;
    return copied_yields(reversal);
}

/* Inside the backward loop. */
typedef struct Playback {
    const Tape *tape;
    Cloner cloner;
    Value *first, *index; /* as for play_back, and the trip in hand among those */
} Playback;

static Value *recall(Playback *playback, Value *value);

static Value *recall_by_steps(Playback *playback, const Value *carried)
{
    Builder *builder = playback->cloner.builder;
    Value *trip = playback->first ? build2(builder, OP_ADD, playback->first, playback->index) : playback->index;
    Value *step = recall(playback, step_of(carried));
    Value *distance = build2(builder, OP_MUL, step, build_convert(builder, carried->type, trip));
    Value *value = build2(builder, increment_of(carried)->op, recall(playback, carried_first(carried)), distance);
    return name_value(value, carried->name, false);
}

/* A saved value, or one that follows from those and from the counter. */
static Value *recall(Playback *playback, Value *value)
{
    const Tape *tape = playback->tape;
    Cloner *cloner = &playback->cloner;
    size_t at = place_of(tape, value);
    if (at < tape->saved.count)
        return get_slot(tape->reversal, tape->slots.items[at], playback->index, model_of(value));
    if (!is_defined_in(value, tape->reversal->loop->regions[0]))
        return primal_of(tape->reversal->transposer, value);
    if (value->kind == VALUE_PARAM && value->index)
        return recall_by_steps(playback, value);
    if (value->kind == VALUE_RESULT) {
        FOR_EACH (i, value->inst->operands)
            bind_unnamed(cloner, value->inst->operands.items[i], recall(playback, value->inst->operands.items[i]));
        clone_inst(cloner, value->inst);
    }
    return cloned(cloner, value);
}

static Value *undo(Playback *playback, Values changes, const Value *param, Value *array)
{
    const Tape *tape = playback->tape;
    Builder *builder = playback->cloner.builder;
    FOR_EACH (k, changes) {
        const Value *version = changes.items[k];
        Values path = values_copy(tape->reversal->scratch, values_from(version->inst->operands, 2));
        FOR_EACH (i, path)
            path.items[i] = recall(playback, path.items[i]);
        path = logged_path(builder, param->region, version->inst, path);
        Value *cell = build_extract(builder, tape->slots.items[place_of(tape, version)],
                                    slot_path(tape->reversal, model_of(version)->type, playback->index));
        array = name_value(build_insert(builder, array, path, cell), param->name, true);
    }
    return array;
}

Inst *play_back(const Tape *tape, Value *first, Value *count, Values last, Values *gradients)
{
    const Reversal *reversal = tape->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    const Value *original = reversal->loop->regions[0]->params.items[0];
    Values arrays = values_copy(reversal->scratch, last), state = values_copy(reversal->scratch, last);
    FOR_EACH (i, arrays)
        arrays.items[i] = tape->changes[i].count ? arrays.items[i] : NULL;
    Value *index = NULL, *counter = NULL;
    Inst *loop = open_reversed(reversal, first, count, &index, &counter);
    arrays = carry(reversal, loop, arrays, reversal->state);
    Values carried = carry(reversal, loop, *gradients, reversal->tangents);
    Playback playback = {tape, cloner_for(builder), first, index};
    bind_value(&playback.cloner, original, counter);
    if (index->kind == VALUE_PARAM)
        name_value(index, intern(module->context, "trip"), false);
    FOR_EACH (i, state) {
        Value *param = reversal->state.items[i];
        state.items[i] = tape->changes[i].count ? undo(&playback, tape->changes[i], param, arrays.items[i])
                         : reversal->needed[i]  ? recall(&playback, param)
                                                : NULL;
        if (reversal->backward_step && state.items[i] && defined_by(state.items[i], OP_EXTRACT))
            state.items[i]->named_by_user = false; /* it is only an argument of the step */
    }
    /* To read a cell back, the trip would have to change a copy of the array that has just been undone. */
    builder->opens_arrays = has_undo_log(tape);
    Values yields = run_trip(reversal, cloned(&playback.cloner, (Value *)original), state, carried);
    builder->opens_arrays = false;
    pass_to_next_trip(reversal, arrays, state);
    *gradients = pass_to_next_trip(reversal, carried, gradients_after(reversal, yields));
    builder_leave(builder);
    return loop;
}

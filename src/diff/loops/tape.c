#include "diff/loops/tape.h"

#include "ir/describe.h"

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

static bool follows_from_counter(const Region *body, const Value *value, int depth)
{
    if (value_region(value) != body || value == body->params.items[0])
        return true;
    if (value->kind == VALUE_PARAM || !is_pure(value->inst) || value->inst->op == OP_CALL || depth > DEEPEST_INDEX)
        return false;
    FOR_EACH (i, value->inst->operands)
        if (!follows_from_counter(body, value->inst->operands.items[i], depth + 1))
            return false;
    return true;
}

/* What an undo log for `array` saves, latest first; false if a trip changes it in some other way. */
static bool plan_undo(const Value *array, Values *saved, Arena *arena)
{
    Value *version = carried_next(array);
    for (; defined_by(version, OP_INSERT) && value_region(version) == array->region;
         version = version->inst->operands.items[0]) {
        PUSH(arena, *saved, version);
        for (size_t i = 2; i < version->inst->operands.count; i++)
            if (!follows_from_counter(array->region, version->inst->operands.items[i], 0))
                PUSH(arena, *saved, version->inst->operands.items[i]);
    }
    return version == array;
}

/* The value that stands for what is saved: for an INSERT, its part. */
static const Value *model_of(const Value *saved)
{
    return defined_by(saved, OP_INSERT) ? saved->inst->operands.items[1] : saved;
}

size_t saved_bytes(const Value *saved)
{
    return type_bytes(model_of(saved)->type);
}

static size_t bytes_of(Values saved)
{
    size_t bytes = 0;
    FOR_EACH (i, saved)
        bytes += saved_bytes(saved.items[i]);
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
    Tape tape = {reversal, .undone = NEW_ARRAY(arena, bool, reversal->state.count)};
    FOR_EACH (i, reversal->state) {
        Value *state = reversal->state.items[i];
        Values log = {0}, whole = VALUES(state);
        if (!reversal->needed[i])
            continue;
        tape.undone[i] = type_contains(state->type, TYPE_ARRAY) && plan_undo(state, &log, arena) &&
                         (bytes_of(log) < type_bytes(state->type) || type_is_specialized(state->type));
        Values saved = tape.undone[i] ? log : whole;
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
        found |= tape->undone[i];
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
        PUSH(reversal->scratch, tape->slots,
             carry_slots(reversal, loop, slots, model_of(saved) == saved ? "saved" : "old", saved));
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
        if (inst->op == OP_INSERT && place_of(tape, inst->results.items[0]) < tape->saved.count) {
            Values x = cloned_all(cloner, inst->operands);
            save(tape, inst->results.items[0], index, build_extract(reversal->builder, x.items[0], values_from(x, 2)));
        }
        cloner->visit(cloner, inst);
        for (size_t i = 0; i < inst->results.count && inst->op != OP_INSERT; i++)
            save(tape, inst->results.items[i], index, cloned(cloner, inst->results.items[i]));
    }
    reversal->builder->statement = statement;
    return copied_yields(reversal);
}

/* A saved value, or one that follows from the counter. */
static Value *recall(const Tape *tape, Cloner *cloner, Value *index, Value *value)
{
    size_t at = place_of(tape, value);
    if (at < tape->saved.count)
        return get_slot(tape->reversal, tape->slots.items[at], index, model_of(value));
    if (value_region(value) != tape->reversal->loop->regions[0])
        return primal_of(tape->reversal->transposer, value);
    if (value->kind == VALUE_RESULT) {
        FOR_EACH (i, value->inst->operands)
            bind_unnamed(cloner, value->inst->operands.items[i],
                         recall(tape, cloner, index, value->inst->operands.items[i]));
        clone_inst(cloner, value->inst);
    }
    return cloned(cloner, value);
}

static Value *undo(const Tape *tape, Cloner *cloner, Value *index, const Value *param, Value *array)
{
    for (Value *version = carried_next(param); version != param; version = version->inst->operands.items[0]) {
        Values path = values_copy(tape->reversal->scratch, values_from(version->inst->operands, 2));
        FOR_EACH (i, path)
            path.items[i] = recall(tape, cloner, index, path.items[i]);
        Value *cell = build_extract(cloner->builder, tape->slots.items[place_of(tape, version)],
                                    slot_path(tape->reversal, model_of(version)->type, index));
        array = name_value(build_insert(cloner->builder, array, path, cell), param->name, true);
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
        arrays.items[i] = tape->undone[i] ? arrays.items[i] : NULL;
    Value *index = NULL, *counter = NULL;
    Inst *loop = open_reversed(reversal, first, count, &index, &counter);
    arrays = carry(reversal, loop, arrays, reversal->state);
    Values carried = carry(reversal, loop, *gradients, reversal->tangents);
    Cloner cloner = cloner_for(builder);
    bind_value(&cloner, original, counter);
    if (index->kind == VALUE_PARAM)
        name_value(index, intern(module->context, "trip"), false);
    FOR_EACH (i, state) {
        Value *param = reversal->state.items[i];
        state.items[i] = tape->undone[i]       ? undo(tape, &cloner, index, param, arrays.items[i])
                         : reversal->needed[i] ? recall(tape, &cloner, index, param)
                                               : NULL;
        if (reversal->backward_step && state.items[i] && defined_by(state.items[i], OP_EXTRACT))
            state.items[i]->named_by_user = false; /* it is only an argument of the step */
    }
    /* To read a cell back, the trip would have to change a copy of the array that has just been undone. */
    builder->opens_arrays = has_undo_log(tape);
    Values yields = run_trip(reversal, cloned(&cloner, (Value *)original), state, carried);
    builder->opens_arrays = false;
    pass_to_next_trip(reversal, arrays, state);
    *gradients = pass_to_next_trip(reversal, carried, gradients_after(reversal, yields));
    builder_leave(builder);
    return loop;
}

/* Modules, functions, and questions about instructions. */
#include "ir/ir.h"

#include "ir/kernel.h"
#include "ir/parts.h"

Module *module_create(Context *context)
{
    Arena *arena = context->arena;
    Module *module = NEW(arena, Module);
    *module = (Module){context,
                       arena,
                       NEW(arena, Types),
                       .derivatives = {.arena = arena},
                       .built_ins = {.arena = arena},
                       .helpers = {.arena = arena},
                       .used_names = {.arena = arena},
                       .global_names = {.arena = arena},
                       .kept_macros = {.arena = arena}};
    module->types->context = context;
    Name flag = intern(context, "discarded");
    module->discarded = NEW(module->arena, Global);
    *module->discarded =
        (Global){flag, flag, type_scalar(module->types, SCALAR_BOOL), STORAGE_PRIVATE, .written = true};
    return module;
}

Name unused_name(Module *module, const char *stem)
{
    Name name = intern(module->context, stem);
    for (int number = 2; map_number(&module->used_names, name); number++)
        name = intern_format(module->context, "%s_%d", stem, number);
    map_put_number(&module->used_names, name, 1);
    map_put_number(&module->global_names, name, 1);
    return name;
}

Function *function_create(Module *module, Name name, const Type *result)
{
    Function *function = NEW(module->arena, Function);
    function->name = function->stem = name;
    function->result = result;
    return function;
}

bool function_returns(const Function *function)
{
    return function->result->kind != TYPE_VOID;
}

static Param *nth_param(const Function *function, Direction direction, size_t index)
{
    FOR_EACH (i, function->params)
        if ((function->params.items[i].direction & direction) && !index--)
            return &function->params.items[i];
    return NULL;
}

Param *function_input(const Function *function, size_t index)
{
    return nth_param(function, DIRECTION_IN, index);
}

Param *function_output(const Function *function, size_t index)
{
    if (function_returns(function) && !index--)
        return NULL;
    return nth_param(function, DIRECTION_OUT, index);
}

Inst *defined_by(const Value *value, Op op)
{
    return value->kind == VALUE_RESULT && value->inst->op == op ? value->inst : NULL;
}

Region *value_region(const Value *value)
{
    if (value->kind == VALUE_RESULT)
        return value->inst->parent;
    return value->kind == VALUE_PARAM ? value->region : NULL;
}

bool region_within(const Region *inner, const Region *outer)
{
    while (inner && inner != outer)
        inner = inner->owner ? inner->owner->parent : NULL;
    return inner != NULL;
}

bool is_defined_in(const Value *value, const Region *region)
{
    return region_within(value_region(value), region);
}

Inst *next_nested(const Inst *inst, const Region *top)
{
    for (int i = 0; i < 2; i++)
        if (inst->regions[i] && inst->regions[i]->first)
            return inst->regions[i]->first;
    while (!inst->next) {
        const Region *region = inst->parent;
        if (region == top)
            return NULL;
        inst = region->owner;
        if (region == inst->regions[0] && inst->regions[1] && inst->regions[1]->first)
            return inst->regions[1]->first;
    }
    return inst->next;
}

static void see_values(Values values, Marks *seen, Values *fresh)
{
    FOR_EACH (i, values)
        if (value_region(values.items[i]) && set_mark(seen, values.items[i]->serial) && fresh)
            PUSH(seen->words.arena, *fresh, values.items[i]);
}

static void collect_free(const Inst *inst, Marks *seen, Values *free)
{
    see_values(inst->operands, seen, free);
    for (int i = 0; i < 2 && inst->regions[i]; i++) {
        see_values(inst->regions[i]->params, seen, NULL);
        FOR_INSTS (inner, inst->regions[i])
            collect_free(inner, seen, free);
        see_values(inst->regions[i]->yields, seen, free);
    }
    see_values(inst->results, seen, NULL);
}

Values free_values(Arena *arena, const Inst *inst)
{
    Marks seen = marks_in(arena);
    Values free = {0};
    collect_free(inst, &seen, &free);
    return free;
}

bool is_place(const Value *value)
{
    if (value->kind != VALUE_RESULT)
        return false;
    Op op = value->inst->op;
    bool is_handle = !innermost(value->type)->is_reference &&
                     (value->type->kind == TYPE_RESOURCE ||
                      (value->type->kind == TYPE_ARRAY && type_contains(value->type, TYPE_RESOURCE)));
    return op == OP_GLOBAL || op == OP_ELEMENT ||
           (is_handle && (op == OP_LOAD || op == OP_EXTRACT || (op == OP_CALL && value->inst->callee->is_built_in)));
}

Value *place_root(Value *place)
{
    while (defined_by(place, OP_ELEMENT))
        place = place->inst->operands.items[0];
    return place;
}

Global *referent_of(const Value *value)
{
    const Inst *load = defined_by(value, OP_LOAD), *root = load ? defined_by(load->operands.items[0], OP_GLOBAL) : NULL;
    return root ? root->global->referent : NULL;
}

static bool can_change(Value *place)
{
    Value *root = place_root(place);
    if (defined_by(root, OP_VARIABLE))
        return true;
    const Value *holder = defined_by(root, OP_LOAD) ? root->inst->operands.items[0] : root;
    const Memory *memory = defined_by(holder, OP_GLOBAL) ? holder->inst->global->memory : NULL;
    if (memory && memory->is_unchanged)
        return false;
    if (defined_by(root, OP_GLOBAL) && root->inst->global->storage != STORAGE_READ_ONLY)
        return true;
    while (defined_by(place, OP_ELEMENT)) {
        place = place->inst->operands.items[0];
        if (place->type->writable)
            return true;
    }
    return false;
}

unsigned inst_effects(const Inst *inst)
{
    switch (inst->op) {
    case OP_LOAD: return can_change(inst->operands.items[0]) ? EFFECT_READS : 0;
    case OP_STORE:
    case OP_DISCARD: return EFFECT_WRITES;
    case OP_CALL:
        if (inst->callee->summarized || (inst->callee->is_built_in && !inst->callee->body))
            return inst->callee->effects;
        return EFFECT_READS | EFFECT_WRITES;
    default: return 0;
    }
}

static bool holds_floats(const Type *type)
{
    bool found = type->kind == TYPE_ARRAY ? holds_floats(type->element) : type_is_float(type);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count && !found; i++)
        found = holds_floats(type->fields[i].type);
    return found;
}

bool belongs_to_statement(Op op, const Type *type)
{
    return op == OP_COPY || ((op <= OP_SELECT || op >= OP_ADD) && holds_floats(type));
}

bool is_kept_whole(const Value *value)
{
    const Type *type = value->type;
    /* An analysis cannot tell the fields of a large struct apart, and a pair is two values. */
    bool is_split = type->kind == TYPE_STRUCT && (type->pair_of || !has_few_parts(type));
    return value->named_by_user && value->kind == VALUE_RESULT && value->inst->statement && !is_split &&
           holds_floats(type);
}

bool is_pure(const Inst *inst)
{
    return !(op_info(inst->op)->flags & PINNED) && !inst_effects(inst);
}

void inst_unlink(Inst *inst)
{
    *(inst->previous ? &inst->previous->next : &inst->parent->first) = inst->next;
    *(inst->next ? &inst->next->previous : &inst->parent->last) = inst->previous;
    inst->parent = NULL;
}

void inst_link(Inst *inst, Region *region, Inst *next)
{
    inst->parent = region;
    inst->next = next;
    inst->previous = next ? next->previous : region->last;
    *(inst->previous ? &inst->previous->next : &region->first) = inst;
    *(next ? &next->previous : &region->last) = inst;
}

Edges *edges_of(const Module *module, const Function *function)
{
    FOR_EACH (i, module->edges)
        if (module->edges.items[i].function == function)
            return &module->edges.items[i];
    return NULL;
}

Functions module_derivatives(const Module *module)
{
    Functions all = {0};
    Map seen = {.arena = module->arena};
    const Functions lists[] = {module->requested, module->mentioned};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        FOR_EACH (i, lists[list]) {
            Function *function = lists[list].items[i];
            if (function->primal && !map_number(&seen, function))
                PUSH(module->arena, all, function);
            map_put_number(&seen, function, 1);
        }
    return all;
}

bool any_marked(const Marks *marks, Values values)
{
    FOR_EACH (i, values)
        if (is_marked(marks, values.items[i]->serial))
            return true;
    return false;
}

void mark_all(Marks *marks, Values values)
{
    FOR_EACH (i, values)
        set_mark(marks, values.items[i]->serial);
}

bool values_include(Values values, const Value *value)
{
    FOR_EACH (i, values)
        if (values.items[i] == value)
            return true;
    return false;
}

/* Turns variables into values: an IF yields, and a LOOP carries, each outer variable that it stores to. */
#include "ir/clone.h"
#include "ir/source_form.h"

typedef struct Promoter {
    Cloner cloner;
    Arena *scratch;
    Table contents; /* of each variable that is in scope */
    Table stores;   /* how many there are to each variable */
} Promoter;

static Value *variable_of(Value *place)
{
    Value *root = place_root(place);
    if (!defined_by(root, OP_VARIABLE))
        return NULL;
    for (; place != root; place = place->inst->operands.items[0])
        if (place->inst->operands.items[0]->type->kind == TYPE_RESOURCE)
            return NULL;
    return root;
}

static Value *contents_of(const Promoter *promoter, const Value *variable)
{
    return table_get(&promoter->contents, variable->serial);
}

static Values path_to(Promoter *promoter, const Value *place)
{
    if (!defined_by(place, OP_ELEMENT))
        return NO_VALUES;
    Values path = path_to(promoter, place->inst->operands.items[0]);
    PUSH(promoter->scratch, path, cloned(&promoter->cloner, place->inst->operands.items[1]));
    return path;
}

static Value *load(Promoter *promoter, Value *place)
{
    Value *whole = contents_of(promoter, place_root(place));
    return build_extract(promoter->cloner.builder, whole, path_to(promoter, place));
}

/* An integer that a variable is only ever set to is a constant to all passes, and the output spells it by that name. */
static Value *noted(Promoter *promoter, const Value *place, Value *value)
{
    Builder *builder = promoter->cloner.builder;
    if (builder->statement && value->kind == VALUE_CONSTANT && place->named_by_user &&
        value->type->kind == TYPE_SCALAR && !type_is_float(value->type) && !type_is_bool(value->type) &&
        !value->type->name && table_number(&promoter->stores, place->serial) == 1)
        note_literal(builder->module->arena, builder->statement, (Literal){value, place->name, GRIP_OF_NAME, true});
    return value;
}

static void assign(Promoter *promoter, const Value *variable, Value *value)
{
    table_put(&promoter->contents, variable->serial, name_value(value, variable->name, variable->named_by_user));
}

/* What `value` becomes once the user has assigned it to the whole of `variable`. */
static Value *as_assigned(Promoter *promoter, const Value *variable, Value *value)
{
    Builder *builder = promoter->cloner.builder;
    bool is_only_store = table_number(&promoter->stores, variable->serial) == 1;
    if (!builder->statement || !variable->name || value->type->pair_of || !belongs_to_statement(OP_ADD, value->type) ||
        type_contains(value->type, TYPE_RESOURCE))
        return value;
    /* A number that a variable only starts from gets its name from what follows. */
    if (!value_region(value) && !(is_only_store && variable->named_by_user && type_is_numeric(value->type)))
        return value;
    if (variable->named_by_user)
        return name_or_copy(builder, value, variable->name);
    bool is_returned =
        builder->statement->target == variable->name && value->named_by_user && value->name != variable->name;
    return is_returned ? build1(builder, OP_COPY, value) : value;
}

static void store(Promoter *promoter, const Inst *inst)
{
    Builder *builder = promoter->cloner.builder;
    Value *place = inst->operands.items[0], *variable = place_root(place);
    Value *value = cloned(&promoter->cloner, inst->operands.items[1]);
    if (inst->lanes.count)
        value = build_set_lanes(builder, load(promoter, place), inst->lanes, value);
    value = build_insert(builder, contents_of(promoter, variable), path_to(promoter, place), value);
    value = as_assigned(promoter, variable, value);
    /* The step of a counter may be an index that the body has used, and that is no new value of the counter. */
    bool is_older = value->kind == VALUE_RESULT && value->inst->statement != builder->statement &&
                    table_number(&promoter->stores, variable->serial) > 1 && !type_is_float(value->type);
    if (is_older)
        table_put(&promoter->contents, variable->serial, value);
    else
        assign(promoter, variable, value);
}

/* Variables that are declared inside have no contents yet. */
static Values stored_variables(Promoter *promoter, const Inst *construct)
{
    Arena *arena = promoter->scratch;
    Marks seen = marks_in(arena);
    Values variables = {0};
    for (int i = 0; i < 2 && construct->regions[i]; i++)
        FOR_NESTED (inst, construct->regions[i]) {
            Value *variable = inst->op == OP_STORE ? variable_of(inst->operands.items[0]) : NULL;
            if (variable && contents_of(promoter, variable) && set_mark(&seen, variable->serial))
                PUSH(arena, variables, variable);
        }
    return variables;
}

static Values append_contents(Promoter *promoter, Values values, Values variables)
{
    FOR_EACH (i, variables)
        PUSH(promoter->cloner.builder->region->arena, values, contents_of(promoter, variables.items[i]));
    return values;
}

static void assign_all(Promoter *promoter, Values variables, Values values)
{
    FOR_EACH (i, variables)
        assign(promoter, variables.items[i], values.items[i]);
}

static void promote_if(Promoter *promoter, const Inst *inst)
{
    Cloner *cloner = &promoter->cloner;
    Builder *builder = cloner->builder;
    Values variables = stored_variables(promoter, inst), before = append_contents(promoter, NO_VALUES, variables);
    Inst *branch = clone_if_head(builder, inst, cloned(cloner, inst->operands.items[0]));
    Values yields[2];
    for (int side = 0; side < 2; side++) {
        assign_all(promoter, variables, before);
        builder_enter(builder, branch->regions[side]);
        yields[side] = append_contents(promoter, clone_region(cloner, inst->regions[side], NO_VALUES), variables);
        builder_leave(builder);
    }
    FOR_EACH (i, yields[0])
        add_if_result(builder->module, branch, yields[0].items[i], yields[1].items[i]);
    bind_values(cloner, inst->results, branch->results);
    assign_all(promoter, variables, values_from(branch->results, inst->results.count));
}

static void promote_loop(Promoter *promoter, const Inst *inst)
{
    Cloner *cloner = &promoter->cloner;
    Builder *builder = cloner->builder;
    Values variables = stored_variables(promoter, inst);
    Values firsts = append_contents(promoter, cloned_all(cloner, values_from(inst->operands, LOOP_CARRIED)), variables);
    Inst *loop = clone_loop_head(cloner, inst);
    Region *body = loop->regions[0];
    FOR_EACH (i, firsts)
        add_carried(builder->module, loop, firsts.items[i]);
    bind_values(cloner, inst->regions[0]->params, body->params);
    assign_all(promoter, variables, values_from(body->params, inst->regions[0]->params.count));
    builder_enter(builder, body);
    body->yields = append_contents(promoter, clone_region(cloner, inst->regions[0], NO_VALUES), variables);
    builder_leave(builder);
    bind_values(cloner, inst->results, loop->results);
    assign_all(promoter, variables, values_from(loop->results, inst->results.count));
}

static void promote(Cloner *cloner, Inst *inst)
{
    Promoter *promoter = (Promoter *)cloner;
    Value *result = inst->results.count ? inst->results.items[0] : NULL;
    bool takes_place = inst->op == OP_LOAD || inst->op == OP_STORE || inst->op == OP_ELEMENT;
    Value *place = takes_place && variable_of(inst->operands.items[0]) ? inst->operands.items[0] : NULL;
    if (inst->op == OP_VARIABLE)
        assign(promoter, result, undefined(cloner->builder->module, result->type));
    else if (inst->op == OP_IF)
        promote_if(promoter, inst);
    else if (inst->op == OP_LOOP)
        promote_loop(promoter, inst);
    else if (!place)
        clone_inst(cloner, inst);
    else if (inst->op == OP_LOAD)
        bind_value(cloner, result, noted(promoter, place, load(promoter, place)));
    else if (inst->op == OP_STORE)
        store(promoter, inst);
    else if (!variable_of(result))
        bind_value(cloner, result,
                   build_element(cloner->builder, load(promoter, place), cloned(cloner, inst->operands.items[1])));
}

void promote_variables(Module *module, Function *function)
{
    Arena *scratch = arena_create_under(module->arena);
    Promoter promoter = {{.visit = promote}, scratch, table_in(scratch), table_in(scratch)};
    FOR_NESTED (inst, function->body) {
        const Value *variable = inst->op == OP_STORE ? variable_of(inst->operands.items[0]) : NULL;
        if (variable)
            table_put_number(&promoter.stores, variable->serial, table_number(&promoter.stores, variable->serial) + 1);
    }
    rewrite_body(module, function, &promoter.cloner);
    arena_destroy(scratch);
}

const Inst *finish_source_form(Module *module, Function *function)
{
    const Inst *too_deep = remove_jumps(module, function);
    if (!too_deep)
        promote_variables(module, function);
    return too_deep;
}

/* Calls through an interface. A number that no implementation has stands for the last one. */
#include <string.h>

#include "base/key.h"
#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/slang/slang.h"

bool dispatches(const Decl *function)
{
    const Scope *home = home_of(function);
    return home->owner && home->owner->form == FORM_INTERFACE && function->form != FORM_CONSTRUCTOR;
}

static Operand call_implementation(Front *front, const Decl *method, Operand object, Operands arguments)
{
    uint32_t token = method->name_at;
    if (method->form == FORM_PLAIN || method->parameters_at)
        return call_member(front, object, (Path){.name = method->name, .token = token, .arguments = method->arguments},
                           arguments, false);
    Operand property = member_of(front, object, intern(front->context, strchr(method->name, ' ') + 1), token);
    if (arguments.count)
        store(front, property, convert(front, LAST(arguments), property.type));
    return property;
}

static void lower_case(Front *front, const Decl *method, Values parameters, const Type *implementation)
{
    uint32_t token = method->name_at;
    Builder *builder = builder_on(front, token);
    Body *body = front->now.body;
    Value *self = build_load(builder, parameters.items[0]);
    const char *stem = stem_for(front, "", spell(front, implementation));
    Value *place = build_variable(builder, implementation, intern_format(front->context, "as_%s", stem));
    build_store(builder, place, unpack(front, self, implementation));
    Operands arguments = {0};
    for (size_t i = 1; i < parameters.count; i++) {
        PUSH(front->arena, arguments, of_place(parameters.items[i], parameters.items[i]->type, token));
        LAST(arguments).may_downcast = true;
    }
    Operand result = call_implementation(front, method, of_place(place, implementation, token), arguments);
    if (body->result)
        build_store(builder, body->result, convert(front, result, body->result->type));
    if (body->function->params.items[0].direction & DIRECTION_OUT)
        build_store(builder, parameters.items[0], repack(front, self, build_load(builder, place), token));
}

void lower_dispatch(Front *front, const Decl *method, Values parameters)
{
    Builder *builder = builder_on(front, method->name_at);
    TypeList all = holder_of(front, parameters.items[0]->type)->slang.implementations;
    const Type *known = method->slang.known.count ? method->slang.known.items[0] : NULL;
    Value *number = build_part(builder, build_load(builder, parameters.items[0]), 0);
    for (size_t i = 0; i + 1 < all.count && !known; i++) {
        builder_enter(builder, build_inst(builder, OP_IF, VALUES(is_case(front, number, i)))->regions[0]);
        lower_case(front, method, parameters, all.items[i]);
        jump(front, OP_BREAK, front->now.body->exit);
        builder_leave(builder);
    }
    lower_case(front, method, parameters, known ? known : LAST(all));
}

void pin_implementations(Front *front, const Decl *function, Values parameters)
{
    FOR_EACH (i, function->slang.known) {
        if (!function->slang.known.items[i])
            continue;
        Value *object = build_load(front->now.builder, parameters.items[i]);
        object = repack(front, object, unpack(front, object, function->slang.known.items[i]), function->name_at);
        build_store(front->now.builder, parameters.items[i], object);
    }
}

/* NULL too where there is no other. */
static const Type *known_implementation(Front *front, const Value *object)
{
    if (!is_interface(front, object->type))
        return NULL;
    TypeList all = holder_of(front, object->type)->slang.implementations;
    while (defined_by(object, OP_DETACH))
        object = object->inst->operands.items[0];
    const Value *number = defined_by(object, OP_CONSTRUCT) ? object->inst->operands.items[0] : object;
    bool is_known = number->kind == VALUE_CONSTANT && all.count > 1 && (size_t)number->number.integer < all.count;
    return is_known ? all.items[number->number.integer] : NULL;
}

static Function *copy_for(Front *front, const Decl *definition, TypeList known, Name stem)
{
    Decl *copy = NEW(front->arena, Decl);
    *copy = *definition;
    copy->slang.known = known;
    Function *function = copy->function = NEW(front->arena, Function);
    *function = *definition->function;
    function->body = NULL;
    function->stem = stem;
    map_put(&front->decl_of, function, copy);
    reach_function(front, function);
    return function;
}

static void bypass_switch(Front *front, Inst *call, const Decl *definition)
{
    const Function *callee = call->callee;
    TypeList known = {0};
    Key key = callee;
    Name stem = callee->stem;
    size_t input = 0;
    FOR_EACH (i, callee->params) {
        bool is_input = callee->params.items[i].direction & DIRECTION_IN;
        const Type *type = is_input ? known_implementation(front, call->operands.items[input++]) : NULL;
        PUSH(front->arena, known, type);
        key = KEY(front->context, key, type);
        stem = type ? stem_for(front, stem, type->stem ? type->stem : spell(front, type)) : stem;
    }
    if (stem == callee->stem)
        return;
    if (!map_get(&front->made, key))
        map_put(&front->made, key, copy_for(front, definition, known, stem));
    call->callee = map_get(&front->made, key);
}

void bypass_switches(Front *front, Function *function)
{
    if (!file_uses_slang(front))
        return;
    FOR_NESTED (inst, function->body) {
        const Decl *definition =
            inst->op == OP_CALL && inst->callee->generated ? map_get(&front->decl_of, inst->callee) : NULL;
        if (!definition)
            continue;
        link_rules(front, inst->callee);
        if (!has_rule(inst->callee))
            bypass_switch(front, inst, definition);
    }
}

Operand test_type(Front *front, Operand value, const Type *type, uint32_t token)
{
    Builder *builder = builder_on(front, token);
    bool has_cases = is_interface(front, value.type);
    TypeList all = has_cases ? holder_of(front, value.type)->slang.implementations : (TypeList){&value.type, 1, 0};
    Value *number = has_cases ? build_part(builder, load(front, value), 0) : NULL, *result = NULL;
    for (size_t i = all.count; i--;) {
        bool holds = all.items[i] == type ||
                     (is_interface(front, type) && conforms(front, all.items[i], holder_of(front, type)));
        if (!result)
            result = constant_bool(front->module, holds);
        else if (holds)
            result = build2(builder, OP_OR, is_case(front, number, i), result);
        else
            result = build2(builder, OP_AND, build1(builder, OP_NOT, is_case(front, number, i)), result);
    }
    return of_value(result, token);
}

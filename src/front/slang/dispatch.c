/* Calls through an interface. A number that no implementation has stands for the last one. */
#include <string.h>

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
    if (method->form == FORM_SETTER)
        store(front, property, convert(front, arguments.items[0], property.type));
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
    TypeList all = holder_of(front, parameters.items[0]->type)->implementations;
    Value *number = build_part(builder, build_load(builder, parameters.items[0]), 0);
    for (size_t i = 0; i + 1 < all.count && !method->only_case; i++) {
        builder_enter(builder, build_inst(builder, OP_IF, VALUES(is_case(front, number, i)))->regions[0]);
        lower_case(front, method, parameters, all.items[i]);
        jump(front, OP_BREAK, front->now.body->exit);
        builder_leave(builder);
    }
    lower_case(front, method, parameters, method->only_case ? method->only_case : LAST(all));
}

static const Type *known_implementation(Front *front, const Value *object)
{
    TypeList all = holder_of(front, object->type)->implementations;
    while (defined_by(object, OP_DETACH))
        object = object->inst->operands.items[0];
    const Value *number = defined_by(object, OP_CONSTRUCT) ? object->inst->operands.items[0] : object;
    bool is_known = number->kind == VALUE_CONSTANT && all.count > 1 && (size_t)number->number.integer < all.count;
    return is_known ? all.items[number->number.integer] : NULL;
}

static Function *one_case(Front *front, const Decl *method, const Type *implementation)
{
    Name key = intern_format(front->context, "%p %p", (const void *)method, (const void *)implementation);
    Function *function = map_get(&front->made, key);
    if (function)
        return function;
    Decl *copy = NEW(front->arena, Decl);
    *copy = *method;
    copy->only_case = implementation;
    copy->function = function = NEW(front->arena, Function);
    *function = *method->function;
    function->body = NULL;
    function->stem = stem_for(front, function->stem, spell(front, implementation));
    memset((void *)function->derivatives, 0, sizeof function->derivatives);
    map_put(&front->decl_of, function, copy);
    map_put(&front->made, key, function);
    reach_function(front, function);
    return function;
}

void bypass_switches(Front *front, Function *function)
{
    FOR_NESTED (inst, function->body) {
        const Decl *method = inst->op == OP_CALL ? map_get(&front->decl_of, inst->callee) : NULL;
        const Type *known = method && dispatches(method) ? known_implementation(front, inst->operands.items[0]) : NULL;
        if (known)
            inst->callee = one_case(front, method, known);
    }
}

Operand test_type(Front *front, Operand value, const Type *type, uint32_t token)
{
    Builder *builder = builder_on(front, token);
    bool has_cases = is_interface(front, value.type);
    TypeList all = has_cases ? holder_of(front, value.type)->implementations : (TypeList){&value.type, 1, 0};
    Value *number = has_cases ? build_part(builder, load(front, value), 0) : NULL, *result = NULL;
    for (size_t i = all.count; i--;) {
        bool holds = all.items[i] == type || (is_interface(front, type) && conforms(front, all.items[i], holder_of(front, type)));
        if (!result)
            result = constant_bool(front->module, holds);
        else if (holds)
            result = build2(builder, OP_OR, is_case(front, number, i), result);
        else
            result = build2(builder, OP_AND, build1(builder, OP_NOT, is_case(front, number, i)), result);
    }
    return of_value(result, token);
}

/* Calls through an interface, and values of one that are made from a number. A number that no implementation has stands
 * for the last one. */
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

/* Data as memory has it: each scalar at the next multiple of its size. */
typedef struct Data {
    Front *front;
    uint32_t token;
    Value **at; /* the scalar that starts at each byte */
    size_t size, offset;
} Data;

static size_t advance(Data *data, const Type *scalar)
{
    size_t size = scalar_bytes(scalar->scalar), offset = (data->offset + size - 1) / size * size;
    data->offset = offset + size;
    return offset;
}

static void lay_out(Data *data, Value *value)
{
    if (value->type->kind == TYPE_SCALAR)
        data->at[advance(data, value->type)] = value;
    for (uint32_t i = 0; value->type->kind != TYPE_SCALAR && i < value->type->count; i++)
        lay_out(data, build_part(data->front->now.builder, value, i));
}

static Value *read_scalar(Data *data, const Type *type)
{
    Front *front = data->front;
    Builder *builder = front->now.builder;
    size_t offset = advance(data, type);
    if (offset >= data->size)
        return zero(front->module, type);
    Value *value = data->at[offset];
    if (!value || scalar_bytes(value->type->scalar) != scalar_bytes(type->scalar))
        unsupported(
            front, data->token,
            format_string(front->arena, "a field of type '%s' made of data of another size", spell(front, type)),
            "give the data a field of that size in the same place");
    if (type_is_float(value->type) == type_is_float(type))
        return build_convert(builder, type, value);
    if (scalar_bytes(type->scalar) != sizeof(uint32_t))
        unsupported(front, data->token,
                    format_string(front->arena, "a '%s' made of a '%s'", spell(front, type), spell(front, value->type)),
                    "give the data a field of that type in the same place");
    const Type *word = type_scalar(front->types, SCALAR_UINT), *real = type_scalar(front->types, SCALAR_FLOAT);
    value = build_convert(builder, type_is_float(type) ? word : real, value);
    return build_convert(builder, type, build_bitcast(builder, type_is_float(type) ? real : word, value));
}

static Value *read_value(Data *data, const Type *type)
{
    Front *front = data->front;
    if (type->kind == TYPE_SCALAR)
        return read_scalar(data, type);
    if (type->kind == TYPE_RESOURCE)
        unsupported(front, data->token, "an object with a resource in it, made from data,",
                    "keep an index in the struct, and the resource outside it");
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value *part = read_value(data, type_part(type, i));
        PUSH(front->arena, parts, part);
    }
    return parts.count ? build_construct(front->now.builder, type, parts) : zero(front->module, type);
}

Operand create_object(Front *front, const Path *path, Operands arguments)
{
    uint32_t token = path->token;
    TemplateArguments types = path->arguments;
    if (!types.count || types.count > 2 || !is_interface(front, types.items[0].type) || arguments.count != 2)
        fail(front, token, "expected 'createDynamicObject<Interface, Data>(number, data)'");
    const Type *interface = types.items[0].type,
               *given = types.count == 2 ? types.items[1].type : arguments.items[1].type;
    Decl *decl = holder_of(front, interface);
    if (type_bytes(given) > value_size_limit(front, decl))
        fail(front, token, "the data has %zu bytes, more than the anyValueSize(%zu) of '%s'", type_bytes(given),
             value_size_limit(front, decl), decl->name);
    Value *number = convert(front, arguments.items[0], interface->fields[0].type);
    /* Padding can at most double its size. */
    Data data = {front, token, NEW_ARRAY(front->arena, Value *, 2 * type_bytes(given) + sizeof(double)), 0, 0};
    lay_out(&data, convert(front, arguments.items[1], given));
    data.size = data.offset;
    /* Each starts from the one after it, so that a slot that it leaves alone needs no choice. */
    Values cases = {NEW_ARRAY(front->arena, Value *, decl->implementations.count), decl->implementations.count, 0};
    Value *object = zero(front->module, interface);
    for (int round = 0; round < 2; round++) {
        for (size_t i = cases.count; i--;) {
            data.offset = 0;
            object = cases.items[i] = repack(front, object, read_value(&data, decl->implementations.items[i]), token);
        }
    }
    object = choose_case(front, number, cases);
    return of_value(build_insert(front->now.builder, object, VALUES(constant_int(front->module, 0)), number), token);
}

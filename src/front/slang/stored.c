/* An interface's value as a number and plain data: what createDynamicObject takes, and what a buffer holds. A buffer's
 * element has Slang's layout: four words, of which the third is the number, and then the data. */
#include "front/interface/kernels.h"
#include "front/lower/operands.h"
#include "front/sema/scopes.h"
#include "front/slang/slang.h"

enum { STORED_KIND = 2, STORED_DATA = 4 };

/* Data as memory has it: each scalar at the next multiple of its size. */
typedef struct Data {
    Front *front;
    uint32_t token;
    Value **at; /* the scalar that starts at each byte */
    size_t size, offset;
    bool is_stored; /* its integers were written as integers, whatever the type of the word */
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
    value = data->is_stored ? detached(front, value) : value;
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

static Data data_of(Front *front, Value *value, uint32_t token)
{
    /* Padding can at most double its size. */
    Data data = {front, token, NEW_ARRAY(front->arena, Value *, 2 * type_bytes(value->type) + sizeof(double)),
                 .size = 0};
    lay_out(&data, value);
    data.size = data.offset;
    return data;
}

static Value *object_from(Front *front, const Type *interface, Value *number, Data data)
{
    TypeList all = holder_of(front, interface)->slang.implementations;
    /* Each starts from another, so that a slot that it leaves alone needs no choice. */
    Values cases = {NEW_ARRAY(front->arena, Value *, all.count), all.count, 0};
    Value *object = zero(front->module, interface);
    for (int round = 0; round < 2; round++) {
        for (size_t i = cases.count; i--;) {
            data.offset = 0;
            object = cases.items[i] = repack(front, object, read_value(&data, all.items[i]), data.token);
        }
    }
    return choose_case(front, interface, number, cases, number);
}

Operand create_object(Front *front, const Path *path, Operands arguments)
{
    uint32_t token = path->token;
    TemplateArguments types = path->arguments;
    if (!types.count || types.count > 2 || !is_interface(front, types.items[0].type) || arguments.count != 2)
        fail(front, token, "expected 'createDynamicObject<Interface, Data>(number, data)'");
    const Type *interface = types.items[0].type,
               *given = types.count == 2 ? types.items[1].type : arguments.items[1].type;
    const Decl *decl = holder_of(front, interface);
    if (type_bytes(given) > value_size_limit(front, decl))
        fail(front, token, "the data has %zu bytes, more than the anyValueSize(%zu) of '%s'", type_bytes(given),
             value_size_limit(front, decl), decl->name);
    Value *number = convert(front, arguments.items[0], interface->fields[0].type);
    Data data = data_of(front, convert(front, arguments.items[1], given), token);
    return of_value(object_from(front, interface, number, data), token);
}

static bool holds_interface(const Front *front, const Type *type)
{
    type = innermost(type);
    for (uint32_t i = 0; type->exact_name && i < type->count; i++)
        if (holds_interface(front, type->fields[i].type))
            return true;
    return is_interface(front, type);
}

void refuse_interface_in(Front *front, const Type *type, uint32_t token)
{
    if (holds_interface(front, type))
        unsupported(front, token,
                    "an interface's value that the host supplies, but for an element of a structured buffer,",
                    "supply a number and data, and call createDynamicObject");
}

static Type *record(Front *front, const Type *interface, const char *suffix, Fields fields)
{
    Name name = unused_name(front->module, format_string(front->arena, "%s_%s", interface->stem, suffix));
    Type *type = type_struct(front->types, name, fields.items, (uint32_t)fields.count);
    type->generated = type->exact_name = true;
    return type;
}

/* A word is a float if any implementation has one there, so that it carries a gradient. */
static Type *payload_of(Front *front, const Decl *interface, uint32_t token)
{
    enum { WORD = sizeof(uint32_t), MOST_BYTES = 1 << 16 };
    size_t size = 0, limit = value_size_limit(front, interface);
    State saved = front->now;
    begin_scratch(front);
    VEC(Data) layouts = {0};
    FOR_EACH (i, interface->slang.implementations) {
        Data data = data_of(front, zero(front->module, interface->slang.implementations.items[i]), token);
        size = data.size > size ? data.size : size;
        PUSH(front->arena, layouts, data);
    }
    front->now = saved;
    size = limit == SIZE_MAX ? size : limit;
    if (size > MOST_BYTES)
        unsupported(front, token, format_string(front->arena, "a stored value of more than %d bytes", MOST_BYTES),
                    NULL);
    Fields words = {0};
    for (size_t offset = 0; offset < size || !offset; offset += WORD) {
        Scalar scalar = SCALAR_UINT;
        FOR_EACH (i, layouts)
            if (offset < layouts.items[i].size && layouts.items[i].at[offset] &&
                type_is_float(layouts.items[i].at[offset]->type))
                scalar = SCALAR_FLOAT;
        PUSH(front->arena, words,
             (Field){intern_format(front->context, "word_%zu", offset / WORD), type_scalar(front->types, scalar),
                     false});
    }
    return record(front, interface->type, "Data", words);
}

const Type *stored_type(Front *front, const Type *element, uint32_t token)
{
    if (!is_interface(front, element)) {
        refuse_interface_in(front, element, token);
        return element;
    }
    Decl *interface = holder_of(front, element);
    if (interface->slang.stored)
        return interface->slang.stored;
    Fields fields = {0};
    const char *header = "unused_0 unused_1 kind unused_2";
    for (Name name; (name = next_name(front, &header));)
        PUSH(front->arena, fields, (Field){name, type_scalar(front->types, SCALAR_UINT), false});
    const Type *payload = payload_of(front, interface, token);
    PUSH(front->arena, fields, (Field){intern(front->context, "data"), payload, false});
    interface->slang.stored = record(front, element, "Stored", fields);
    map_put(&front->slang.stored_as, interface->slang.stored, element);
    return interface->slang.stored;
}

Operand as_object(Front *front, Operand element)
{
    const Type *interface = map_get(&front->slang.stored_as, element.type);
    return interface ? stored_object(front, element, interface) : element;
}

Value *read_stored(Front *front, Operand element)
{
    Value *stored = load(front, element), *number = build_part(front->now.builder, stored, STORED_KIND);
    Data data = data_of(front, build_part(front->now.builder, stored, STORED_DATA), element.token);
    data.is_stored = true;
    return object_from(front, map_get(&front->slang.stored_as, element.type), number, data);
}

void write_stored(Front *front, Operand element, Value *object)
{
    Builder *builder = front->now.builder;
    const Type *payload = element.type->fields[STORED_DATA].type;
    TypeList all = holder_of(front, object->type)->slang.implementations;
    Values cases = {0};
    FOR_EACH (i, all) {
        Data data = data_of(front, unpack(front, object, all.items[i]), element.token);
        data.offset = 0;
        Value *words = read_value(&data, payload);
        PUSH(front->arena, cases, words);
    }
    Value *number = build_part(builder, object, 0), *unused = zero(front->module, number->type);
    store(front, element,
          build_construct(builder, element.type,
                          VALUES(unused, unused, number, unused, choose_case(front, payload, number, cases, NULL))));
}

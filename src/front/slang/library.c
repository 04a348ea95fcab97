/* The part of Slang's own library that HLSL lacks. */
#include <math.h>
#include <string.h>

#include "base/key.h"
#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"

const Type *tuple_type(Front *front, TypeList elements, uint32_t token)
{
    Key key = &front->slang.tuples;
    FOR_EACH (i, elements) {
        if (!elements.items[i] || elements.items[i]->kind == TYPE_VOID)
            fail(front, token, "expected a type with values as element %zu of the Tuple", i + 1);
        key = KEY(front->context, key, elements.items[i]);
    }
    if (!elements.count)
        unsupported(front, token, "an empty Tuple", NULL);
    if (map_get(&front->made, key))
        return map_get(&front->made, key);
    Field *fields = NEW_ARRAY(front->arena, Field, elements.count);
    Type *tuple = type_struct(front->types, intern(front->context, "Tuple"), fields, (uint32_t)elements.count);
    tuple->generated = tuple->marked = true;
    FOR_EACH (i, elements) {
        fields[i] = (Field){intern_format(front->context, "_%zu", i), elements.items[i], false};
        tuple->marked = tuple->marked && type_is_paired(front->types, elements.items[i]);
    }
    check_struct_size(front, tuple, token);
    map_put(&front->made, key, tuple);
    map_put_number(&front->slang.tuples, tuple, 1);
    return tuple;
}

bool is_tuple(const Front *front, const Type *type)
{
    return map_number(&front->slang.tuples, type);
}

Operand make_tuple(Front *front, Operands elements, uint32_t token)
{
    TypeList types = {0};
    FOR_EACH (i, elements)
        PUSH(front->arena, types, elements.items[i].type);
    const Type *tuple = tuple_type(front, types, token);
    Values parts = {0};
    FOR_EACH (i, elements) {
        Value *part = convert(front, elements.items[i], types.items[i]);
        PUSH(front->arena, parts, part);
    }
    return of_value(build_construct(front->now.builder, tuple, parts), token);
}

Value *constant_of_type(Front *front, const Type *type, Name name)
{
    bool is_least = !strcmp(name, "minValue");
    if (type->kind != TYPE_SCALAR || type->scalar == SCALAR_BOOL)
        return NULL;
    if (!strcmp(name, "getPi") && type_is_float(type))
        return constant(front->module, type, acos(-1));
    if (!is_least && strcmp(name, "maxValue") != 0)
        return NULL;
    if (type_is_float(type))
        return constant(front->module, type, (is_least ? -1 : 1) * float_format(type->scalar).largest);
    bool is_signed = !scalar_is_unsigned(type->scalar);
    uint64_t most = UINT64_MAX >> (64 - 8 * scalar_bytes(type->scalar) + is_signed);
    uint64_t least = is_signed ? ~most : 0;
    return constant_number(front->module, type, (Number){.integer = (int64_t)(is_least ? least : most)});
}

#include "ir/type.h"

#include <float.h>
#include <string.h>

#include "base/table.h"
#include "ir/formula.h"

typedef struct TypeKey {
    const Type *element;
    Name name;
    uint32_t count;
    uint16_t kind, scalar;
} TypeKey;

typedef struct TypeEntry {
    TypeKey key;
    Type type;
    UT_hash_handle hh;
} TypeEntry;

static const struct {
    const char *spelling[2], *glsl_prefix;
    uint32_t bytes;
} scalars[] = {
#define X(name, hlsl, glsl, prefix, bytes) {{hlsl, glsl}, prefix, bytes},
    SCALARS(X)
#undef X
};

static Type *unique(Types *types, TypeKind kind, Scalar scalar, uint32_t count, const Type *element, Name name)
{
    Arena *arena = types->context->arena;
    TypeKey key;
    memset(&key, 0, sizeof key);
    key.element = element;
    key.name = name;
    key.count = count;
    key.kind = (uint16_t)kind;
    key.scalar = (uint16_t)scalar;
    TypeEntry *entry;
    HASH_FIND(hh, types->table, &key, sizeof key, entry);
    if (!entry) {
        entry = NEW(arena, TypeEntry);
        entry->key = key;
        entry->type = (Type){.kind = kind, .scalar = scalar, .count = count, .element = element, .name = name};
        HASH_ADD(hh, types->table, key, sizeof key, entry);
    }
    return &entry->type;
}

const Type *type_void(Types *types)
{
    return unique(types, TYPE_VOID, SCALAR_BOOL, 0, NULL, NULL);
}

const Type *type_scalar(Types *types, Scalar scalar)
{
    return unique(types, TYPE_SCALAR, scalar, 1, NULL, NULL);
}

const Type *type_vector(Types *types, Scalar scalar, uint32_t lanes)
{
    const Type *lane = type_scalar(types, scalar);
    return lanes == 1 ? lane : unique(types, TYPE_VECTOR, scalar, lanes, lane, NULL);
}

const Type *type_matrix(Types *types, Scalar scalar, uint32_t rows, uint32_t columns)
{
    return unique(types, TYPE_MATRIX, scalar, rows, type_vector(types, scalar, columns), NULL);
}

const Type *type_array(Types *types, const Type *element, uint32_t length)
{
    return unique(types, TYPE_ARRAY, SCALAR_BOOL, length, element, NULL);
}

const Type *type_specialized_array(Types *types, const Type *element, Global *length)
{
    int64_t usual = length->formula->usual;
    Type *type = unique(types, TYPE_ARRAY, SCALAR_BOOL, usual > 1 ? (uint32_t)usual : 1, element, length->name);
    type->name = NULL; /* it was only for the key */
    type->length = length;
    return type;
}

const Type *type_resource(Types *types, Name name, const Type *element, ResourceType resource)
{
    Type *type = unique(types, TYPE_RESOURCE, SCALAR_BOOL, 0, element, name);
    type->resource = resource;
    type->writable = resource.access != RESOURCE_IS_READ;
    type->is_reference = resource.kind == RESOURCE_REFERENCE;
    return type;
}

const Type *type_enum(Types *types, Name name, Scalar scalar)
{
    return unique(types, TYPE_SCALAR, scalar, 1, NULL, name);
}

Type *type_struct(Types *types, Name name, Field *fields, uint32_t count)
{
    Type *type = NEW(types->context->arena, Type);
    *type = (Type){.kind = TYPE_STRUCT, .count = count, .fields = fields, .name = name, .stem = name};
    return type;
}

const Type *type_with_scalar(Types *types, const Type *type, Scalar scalar)
{
    return type->kind == TYPE_MATRIX ? type_matrix(types, scalar, type->count, type->element->count)
                                     : type_vector(types, scalar, type->count);
}

const Type *type_with_element(Types *types, const Type *type, const Type *element)
{
    if (element == type->element)
        return type;
    if (type->kind == TYPE_ARRAY)
        return type->length ? type_specialized_array(types, element, type->length)
                            : type_array(types, element, type->count);
    ResourceType resource = type->resource;
    resource.texel = resource.texel ? element : NULL;
    Name name = intern_format(types->context, "%.*s<%s>", (int)strcspn(type->name, "<"), type->name,
                              type_spelling(types->context->arena, element, LANGUAGE_HLSL));
    return type_resource(types, name, element, resource);
}

static const Type *field_differential(Types *types, const Field *field)
{
    return field->no_diff ? NULL : type_differential(types, field->type);
}

static const Type *struct_differential(Types *types, const Type *type)
{
    Field *fields = NEW_ARRAY(types->context->arena, Field, type->count);
    uint32_t count = 0;
    bool same = !type->is_block;
    for (uint32_t i = 0; i < type->count; i++) {
        const Type *differential = field_differential(types, &type->fields[i]);
        same = same && differential == type->fields[i].type;
        if (differential)
            fields[count++] = (Field){type->fields[i].name, differential, false};
    }
    if (!count)
        return type_void(types);
    if (same)
        return type;
    Type *result = type_struct(types, intern_format(types->context, "%s_Differential", type->stem), fields, count);
    result->site = type->site;
    result->generated = result->marked = true;
    result->differential_of = type;
    return result;
}

const Type *type_differential(Types *types, const Type *type)
{
    if (type->kind == TYPE_ARRAY) {
        const Type *element = type_differential(types, type->element);
        return element ? type_with_element(types, type, element) : NULL;
    }
    if (type->kind != TYPE_STRUCT)
        return type_is_float(type) ? type : NULL;
    if (!type->differential)
        ((Type *)type)->differential = struct_differential(types, type);
    return type->differential->kind == TYPE_VOID ? NULL : type->differential;
}

int type_differential_field(Types *types, const Type *type, uint32_t index)
{
    int before = 0;
    for (uint32_t i = 0; i < index; i++)
        before += field_differential(types, &type->fields[i]) != NULL;
    return field_differential(types, &type->fields[index]) ? before : -1;
}

const Type *type_pair(Types *types, const Type *type)
{
    if (!type->pair) {
        Context *context = types->context;
        const Type *differential = type_differential(types, type);
        Field *fields = NEW_ARRAY(context->arena, Field, 2);
        fields[0] = (Field){intern(context, "p"), type, false};
        fields[1] = (Field){intern(context, "d"), differential, false};
        Type *pair = type_struct(types, intern(context, "Pair"), fields, differential ? 2 : 1);
        pair->generated = pair->marked = true;
        pair->pair_of = type;
        ((Type *)type)->pair = pair;
    }
    return type->pair;
}

bool type_is_paired(Types *types, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type_is_paired(types, type->element);
    return type_differential(types, type) && (type->kind != TYPE_STRUCT || type->marked);
}

bool scalar_is_narrow(Scalar scalar)
{
    return scalar == SCALAR_HALF || scalar == SCALAR_MIN16FLOAT;
}

FloatFormat float_format(Scalar scalar)
{
    if (scalar_is_narrow(scalar))
        return (FloatFormat){0x1p-14, 65504, 11};
    return scalar == SCALAR_FLOAT ? (FloatFormat){FLT_MIN, FLT_MAX, FLT_MANT_DIG}
                                  : (FloatFormat){DBL_MIN, DBL_MAX, DBL_MANT_DIG};
}

bool scalar_is_float(Scalar scalar)
{
    return scalar >= SCALAR_MIN16FLOAT;
}

bool scalar_is_unsigned(Scalar scalar)
{
    return scalar == SCALAR_UINT8 || scalar == SCALAR_UINT16 || scalar == SCALAR_MIN16UINT || scalar == SCALAR_UINT ||
           scalar == SCALAR_UINT64;
}

uint32_t scalar_bytes(Scalar scalar)
{
    return scalars[scalar].bytes;
}

bool type_is_numeric(const Type *type)
{
    return type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX;
}

bool type_is_float(const Type *type)
{
    return type_is_numeric(type) && scalar_is_float(type->scalar);
}

bool type_is_bool(const Type *type)
{
    return type_is_numeric(type) && type->scalar == SCALAR_BOOL;
}

bool type_contains(const Type *type, TypeKind kind)
{
    if (type->kind == kind)
        return true;
    if (type->kind == TYPE_STRUCT)
        for (uint32_t i = 0; i < type->count; i++)
            if (type_contains(type->fields[i].type, kind))
                return true;
    return type->kind == TYPE_ARRAY && type_contains(type->element, kind);
}

bool type_is_specialized(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (type_is_specialized(type->fields[i].type))
            return true;
    return type->kind == TYPE_ARRAY && (type->length || type_is_specialized(type->element));
}

const Type *innermost(const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

const Type *type_part(const Type *type, uint32_t index)
{
    return type->kind == TYPE_STRUCT ? type->fields[index].type : type->element;
}

static size_t total(const Type *type, bool in_bytes)
{
    if (type->kind == TYPE_SCALAR || type->is_reference)
        return in_bytes ? scalar_bytes(type->is_reference ? SCALAR_UINT64 : type->scalar) : 1;
    if (type->kind != TYPE_STRUCT)
        return type->count ? type->count * total(type->element, in_bytes) : 0;
    size_t sum = 0;
    for (uint32_t i = 0; i < type->count; i++)
        sum += total(type->fields[i].type, in_bytes);
    return sum;
}

size_t type_scalar_count(const Type *type)
{
    return total(type, false);
}

size_t type_bytes(const Type *type)
{
    return total(type, true);
}

static const char *numeric_spelling(Arena *arena, const Type *type, Language language)
{
    const char *scalar = scalars[type->scalar].spelling[language], *prefix = scalars[type->scalar].glsl_prefix;
    uint32_t count = type->count;
    if (type->kind == TYPE_SCALAR)
        return scalar;
    if (type->kind == TYPE_VECTOR)
        return language == LANGUAGE_HLSL ? format_string(arena, "%s%u", scalar, count)
                                         : format_string(arena, "%svec%u", prefix, count);
    if (language == LANGUAGE_HLSL)
        return format_string(arena, "%s%ux%u", scalar, count, type->element->count);
    return count == type->element->count ? format_string(arena, "%smat%u", prefix, count)
                                         : format_string(arena, "%smat%ux%u", prefix, count, type->element->count);
}

const char *length_spelling(Arena *arena, const Type *array)
{
    return array->length ? array->length->name : format_string(arena, "%.0u", array->count);
}

const char *type_spelling(Arena *arena, const Type *type, Language language)
{
    Text lengths = {.arena = arena};
    for (; type->kind == TYPE_ARRAY; type = type->element)
        text_format(&lengths, "[%s]", length_spelling(arena, type));
    const char *base = type->name;
    if (type->pair_of)
        base = format_string(arena, "DifferentialPair<%s>", type_spelling(arena, type->pair_of, language));
    else if (type->differential_of)
        base = format_string(arena, "%s.Differential", type_spelling(arena, type->differential_of, language));
    else if (!base)
        base = type->kind == TYPE_VOID ? "void" : numeric_spelling(arena, type, language);
    return lengths.length ? format_string(arena, "%s%s", base, text_string(&lengths)) : base;
}

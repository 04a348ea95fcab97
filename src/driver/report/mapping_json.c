/* The report's account of the function that --map names, and of the buffers that its values travel in. */
#include "driver/report/state.h"

typedef struct MappingWriter {
    Json *json;
    Language language;
    bool has_narrow_types;
} MappingWriter;

const char *host_scalar_name(Scalar scalar, bool is_narrow)
{
    switch (scalar) {
    case SCALAR_BOOL: return "bool";
    case SCALAR_INT8: return "int8";
    case SCALAR_UINT8: return "uint8";
    case SCALAR_INT16: return "int16";
    case SCALAR_UINT16: return "uint16";
    case SCALAR_MIN16INT: return is_narrow ? "int16" : "int32";
    case SCALAR_MIN16UINT: return is_narrow ? "uint16" : "uint32";
    case SCALAR_INT: return "int32";
    case SCALAR_UINT: return "uint32";
    case SCALAR_INT64: return "int64";
    case SCALAR_UINT64: return "uint64";
    case SCALAR_MIN16FLOAT:
    case SCALAR_HALF: return is_narrow ? "float16" : "float32";
    case SCALAR_FLOAT: return "float32";
    case SCALAR_DOUBLE: return "float64";
    case SCALAR_COUNT: break;
    }
    return NULL;
}

static void write_type(const MappingWriter *writer, const char *key, const Type *type)
{
    static const char *const kinds[] = {
        [TYPE_SCALAR] = "scalar", [TYPE_VECTOR] = "vector", [TYPE_MATRIX] = "matrix",
        [TYPE_ARRAY] = "array",   [TYPE_STRUCT] = "struct", [TYPE_RESOURCE] = "resource"};
    Json *json = writer->json;
    json_open(json, key, '{', ON_ONE_LINE);
    json_string(json, "kind", kinds[type->kind]);
    if (type_is_numeric(type))
        json_string(json, "scalar", host_scalar_name(type->scalar, writer->has_narrow_types));
    if (type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY)
        json_integer(json, "length", type->count);
    if (type->kind == TYPE_ARRAY)
        write_type(writer, "element", type->element);
    if (type->kind == TYPE_MATRIX) {
        int64_t outer = type->count, inner = (int64_t)type_scalar_count(type->element);
        json_integer(json, "rows", writer->language == LANGUAGE_HLSL ? outer : inner);
        json_integer(json, "columns", writer->language == LANGUAGE_HLSL ? inner : outer);
    }
    if (type->kind == TYPE_STRUCT) {
        json_string(json, "name", type->name ? type->name : type->stem);
        json_open(json, "members", '[', ON_ONE_LINE);
        for (uint32_t i = 0; i < type->count; i++) {
            json_open(json, NULL, '{', ON_ONE_LINE);
            json_string(json, "name", type->fields[i].name);
            write_type(writer, "type", type->fields[i].type);
            json_close(json, '}');
        }
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void write_buffers(const MappingWriter *writer, const char *key, const Name *buffers)
{
    json_open(writer->json, key, '{', ON_ONE_LINE);
    for (Carrier carrier = 0; carrier < CARRIER_COUNT; carrier++)
        if (buffers[carrier])
            json_string(writer->json, host_scalar_name(scalar_of_carrier(carrier), writer->has_narrow_types),
                        buffers[carrier]);
    json_close(writer->json, '}');
}

void write_mapping(Json *json, const Mapping *mapping, Language language, bool has_16_bit_types)
{
    MappingWriter writer = {json, language, has_16_bit_types || language == LANGUAGE_GLSL};
    json_open(json, "map", '{', LINE_BY_LINE);
    json_string(json, "function", mapping->signature);
    json_string(json, "count", mapping->count);
    json_string(json, "width", mapping->width);
    json_open(json, "values", '[', LINE_BY_LINE);
    FOR_EACH (i, mapping->values) {
        const Mapped *value = &mapping->values.items[i];
        json_open(json, NULL, '{', ON_ONE_LINE);
        json_string(json, "name", value->name);
        if (value->type->kind == TYPE_RESOURCE)
            json_string(json, "binding", value->variable);
        if (value->direction & DIRECTION_IN)
            write_buffers(&writer, "inputs", value->inputs);
        if (value->direction & DIRECTION_OUT)
            write_buffers(&writer, "outputs", value->outputs);
        write_type(&writer, "type", value->type);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

/* The report's types. */
#include "driver/report/state.h"

void write_length(Json *json, const HostShape *array)
{
    if (array->length == UNSAID)
        json_raw(json, "length", "null");
    else
        json_integer(json, "length", array->length);
    if (array->is_specialized)
        json_bool(json, "specialized", true);
    if (array->length_id != UNSAID)
        json_integer(json, "length_id", array->length_id);
}

static void write_members(Json *json, const HostShape *shape, bool is_in_memory)
{
    json_open(json, "members", '[', ON_ONE_LINE);
    FOR_EACH (i, shape->members) {
        const HostMember *member = &shape->members.items[i];
        json_open(json, NULL, '{', ON_ONE_LINE);
        json_string(json, "name", member->name);
        if (is_in_memory)
            json_integer(json, "offset", member->offset);
        if (member->location != UNSAID)
            json_integer(json, "location", member->location);
        write_shape(json, "type", member->shape, is_in_memory);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void write_shape(Json *json, const char *key, const HostShape *shape, bool is_in_memory)
{
    static const char *const kinds[] = {
        [HOST_SCALAR] = "scalar", [HOST_VECTOR] = "vector", [HOST_MATRIX] = "matrix",
        [HOST_ARRAY] = "array",   [HOST_STRUCT] = "struct", [HOST_REFERENCE] = "reference"};
    json_open(json, key, '{', ON_ONE_LINE);
    json_string(json, "kind", kinds[shape->kind]);
    if (shape->scalar)
        json_string(json, "scalar", shape->scalar);
    if (shape->kind == HOST_STRUCT || shape->kind == HOST_REFERENCE)
        json_string(json, "name", shape->name);
    if (shape->kind == HOST_VECTOR || shape->kind == HOST_ARRAY)
        write_length(json, shape);
    if (shape->kind == HOST_MATRIX) {
        json_integer(json, "rows", shape->rows);
        json_integer(json, "columns", shape->columns);
    }
    if (is_in_memory && shape->kind == HOST_MATRIX) {
        json_integer(json, "row_stride", shape->row_stride);
        json_integer(json, "column_stride", shape->column_stride);
    }
    if (is_in_memory && shape->kind == HOST_ARRAY)
        json_integer(json, "stride", shape->stride);
    if (is_in_memory)
        json_integer(json, "size", (int64_t)shape->size);
    if (shape->kind == HOST_ARRAY)
        write_shape(json, "element", shape->element, is_in_memory);
    if (shape->kind == HOST_STRUCT)
        write_members(json, shape, is_in_memory);
    json_close(json, '}');
}

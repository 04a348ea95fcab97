/* Where floats are added by compare-and-exchange, a twin is declared as integers, with its matrices as arrays and its
 * halves in words. The host still finds floats there, so this works out where each lies. */
#include "driver/report/state.h"
#include "ir/packing.h"

typedef struct Viewer {
    Arena *arena;
    const Twin *twin;
    bool is_hlsl;
} Viewer;

static HostShape *copy_of(const Viewer *viewer, const HostShape *shape)
{
    HostShape *copy = NEW(viewer->arena, HostShape);
    *copy = *shape;
    return copy;
}

/* `lines` is an array of vectors. The IR's rows are GLSL's columns. */
static const HostShape *matrix_behind(const Viewer *viewer, const Type *type, const HostShape *lines,
                                      bool is_transposed)
{
    uint32_t counts[] = {type->count, type->element->count}, strides[2];
    strides[is_transposed] = lines->stride;
    strides[!is_transposed] = lines->element->scalar_size;
    HostShape *matrix = copy_of(viewer, lines->element);
    matrix->kind = HOST_MATRIX;
    matrix->scalar = "float32";
    matrix->size = lines->size;
    matrix->rows = counts[!viewer->is_hlsl];
    matrix->columns = counts[viewer->is_hlsl];
    matrix->row_stride = strides[!viewer->is_hlsl];
    matrix->column_stride = strides[viewer->is_hlsl];
    return matrix;
}

static const HostShape *numbers_behind(const Viewer *viewer, const Type *element, const HostShape *words)
{
    uint32_t bytes = scalar_bytes(element->scalar);
    HostShape *array = copy_of(viewer, words), *numbers = NEW(viewer->arena, HostShape);
    *numbers = (HostShape){element->count > 1 ? HOST_VECTOR : HOST_SCALAR,
                           bytes == 2 ? "float16" : "float32",
                           bytes,
                           (uint64_t)bytes * element->count,
                           .length = element->count,
                           .length_id = UNSAID};
    array->element = numbers;
    array->stride = (uint32_t)numbers->size;
    array->length = words->length == UNSAID ? UNSAID : words->length * words->stride / array->stride;
    return array;
}

/* Only HLSL has raw views. */
static const HostShape *packed_shape(const Viewer *viewer, const Packed *packed)
{
    const Type *type = packed->type;
    HostShape *shape = NEW(viewer->arena, HostShape);
    *shape = (HostShape){HOST_ARRAY, .size = packed->size, .length = type_is_open(type) ? UNSAID : (int64_t)type->count,
                         .length_id = UNSAID};
    if (type->kind == TYPE_STRUCT) {
        shape->kind = HOST_STRUCT;
        shape->name = type->name;
        for (uint32_t i = 0; i < type->count; i++) {
            HostMember member = {type->fields[i].name, packed_shape(viewer, packed->parts[i]),
                                 (uint32_t)packed->offsets[i], UNSAID};
            PUSH(viewer->arena, shape->members, member);
        }
    } else if (!type_is_numeric(type)) {
        shape->stride = (uint32_t)packed->stride;
        shape->element = packed_shape(viewer, packed->parts[0]);
    } else {
        Scalar scalar = stored_scalar(type->scalar, true);
        shape->kind = type->kind == TYPE_MATRIX ? HOST_MATRIX : type->kind == TYPE_VECTOR ? HOST_VECTOR : HOST_SCALAR;
        shape->scalar = host_scalar_name(scalar, true);
        shape->scalar_size = scalar_bytes(scalar);
    }
    if (type->kind == TYPE_MATRIX) {
        shape->rows = type->count;
        shape->columns = type->element->count;
        shape->row_stride = (uint32_t)packed->stride;
        shape->column_stride = (uint32_t)packed->parts[0]->stride;
    }
    return shape;
}

/* `view` is the twin's type as it is declared, and `key` is what Twin.transposed knows a matrix here by. */
static const HostShape *behind(const Viewer *viewer, const Type *type, const Type *view, const HostShape *declared,
                               const void *key)
{
    if (type == view)
        return declared;
    if (type->kind == TYPE_MATRIX)
        return matrix_behind(viewer, type, declared, map_number(&viewer->twin->transposed, key));
    HostShape *shape = copy_of(viewer, declared);
    if (type->kind == TYPE_STRUCT) {
        shape->name = type->name;
        shape->members.count = shape->members.capacity = 0;
        FOR_EACH (i, declared->members) {
            HostMember member = declared->members.items[i];
            member.shape = behind(viewer, type->fields[i].type, view->fields[i].type, member.shape, &view->fields[i]);
            PUSH(viewer->arena, shape->members, member);
        }
    } else if (declared->kind != HOST_ARRAY) {
        shape->scalar = "float32";
    } else if (type_is_float(type->element) && scalar_bytes(type->element->scalar) == 2) {
        return numbers_behind(viewer, type->element, declared);
    } else if (type->kind == TYPE_RESOURCE && viewer->twin->is_wrapped) {
        shape->element = behind(viewer, type->element, view->element->fields[0].type,
                                declared->element->members.items[0].shape, key);
    } else {
        shape->element = behind(viewer, type->element, view->element, declared->element, key);
    }
    return shape;
}

const HostShape *shape_behind_view(Arena *arena, const Twin *twin, const HostShape *declared, Language language)
{
    Viewer viewer = {arena, twin, language == LANGUAGE_HLSL};
    const Type *type = bound_type(twin->global);
    return twin->is_raw ? packed_shape(&viewer, twin->in_raw_view) : behind(&viewer, type, twin->view, declared, twin);
}

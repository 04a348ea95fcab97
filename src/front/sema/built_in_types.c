/* The names of scalars, vectors and matrices. */
#include "front/sema/types.h"

/* Other names for scalars; in GLSL, each with the prefix of its vectors. */
static const struct {
    unsigned languages;
    Scalar scalar;
    const char *name, *prefix;
} aliases[] = {
    {HLSL, SCALAR_UINT, "uint8_t4_packed", NULL}, {HLSL, SCALAR_UINT, "int8_t4_packed", NULL},
    {HLSL, SCALAR_UINT, "dword", NULL},           {HLSL, SCALAR_HALF, "float16_t", NULL},
    {BOTH, SCALAR_INT, "int32_t", "i32"},         {BOTH, SCALAR_UINT, "uint32_t", "u32"},
    {BOTH, SCALAR_FLOAT, "float32_t", "f32"},     {BOTH, SCALAR_DOUBLE, "float64_t", "f64"},
};

static void name_type(Front *front, Name name, const Type *type)
{
    map_put(&front->language.types, name, type);
    PUSH(front->arena, front->language.names, name);
}

static void name_shapes(Front *front, const char *name, const char *prefix, Scalar scalar)
{
    Context *context = front->context;
    name_type(front, intern(context, name), type_scalar(front->types, scalar));
    for (uint32_t least = front->hlsl ? 1 : 2, rows = least; rows <= 4; rows++) {
        name_type(front, intern_format(context, front->hlsl ? "%s%u" : "%svec%u", front->hlsl ? name : prefix, rows),
                  type_vector(front->types, scalar, rows));
        for (uint32_t columns = least; columns <= 4 && (front->hlsl || scalar_is_float(scalar)); columns++) {
            const Type *matrix = type_matrix(front->types, scalar, rows, columns);
            name_type(front,
                      intern_format(context, front->hlsl ? "%s%ux%u" : "%smat%ux%u", front->hlsl ? name : prefix, rows,
                                    columns),
                      matrix);
            if (!front->hlsl && rows == columns)
                name_type(front, intern_format(context, "%smat%u", prefix, rows), matrix);
        }
    }
}

void declare_built_in_types(Front *front)
{
    static const char *const prefixes[] = {
#define X(name, in_hlsl, in_glsl, prefix, bytes) prefix,
        SCALARS(X)
#undef X
    };
    name_type(front, intern(front->context, "void"), type_void(front->types));
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        if (front->hlsl || (scalar != SCALAR_MIN16INT && scalar != SCALAR_MIN16UINT && scalar != SCALAR_MIN16FLOAT))
            name_shapes(front, spell(front, type_scalar(front->types, scalar)), prefixes[scalar], scalar);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (speaks(front, aliases[i].languages))
            name_shapes(front, aliases[i].name, aliases[i].prefix, aliases[i].scalar);
}

const Type *built_in_type(Front *front, const char *name)
{
    return map_get(&front->language.types, intern(front->context, name));
}

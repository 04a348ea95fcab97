#include "ir/resource.h"

#include "ir/type.h"

typedef struct Geometry {
    uint32_t coordinates, sizes;
    bool has_levels;
} Geometry;

static Geometry geometry_of(const Type *type)
{
    switch (type->resource.dimension) {
    case DIMENSION_NONE: break;
    case DIMENSION_1D: return (Geometry){1, 1, true};
    case DIMENSION_2D: return (Geometry){2, 2, true};
    case DIMENSION_3D: return (Geometry){3, 3, true};
    case DIMENSION_CUBE: return (Geometry){3, 2, true};
    case DIMENSION_RECT: return (Geometry){2, 2, false};
    case DIMENSION_BUFFER: return (Geometry){1, 1, false};
    case DIMENSION_EXTERNAL: return (Geometry){2, 2, true};
    }
    return (Geometry){1, 1, false};
}

bool types_agree(const Type *a, const Type *b)
{
    if (a == b || !a || !b)
        return a == b;
    const ResourceType *left = &a->resource, *right = &b->resource;
    return left->texel && left->texel == right->texel && left->kind == right->kind &&
           left->dimension == right->dimension && left->access == right->access &&
           left->is_arrayed == right->is_arrayed && left->is_multisampled == right->is_multisampled &&
           left->is_shadow == right->is_shadow;
}

bool type_is_buffer(const Type *type)
{
    ResourceKind kind = type->resource.kind;
    return kind == RESOURCE_STRUCTURED || kind == RESOURCE_APPEND || kind == RESOURCE_BYTES ||
           kind == RESOURCE_TYPED_BUFFER;
}

bool type_is_by_bytes(const Type *type)
{
    return type->resource.kind == RESOURCE_BYTES;
}

bool type_is_texture(const Type *type)
{
    ResourceKind kind = type->resource.kind;
    return kind == RESOURCE_TEXTURE || kind == RESOURCE_COMBINED || kind == RESOURCE_SUBPASS_INPUT;
}

bool type_has_levels(const Type *type)
{
    return geometry_of(type).has_levels && !type->writable && !type->resource.is_multisampled;
}

uint32_t coordinate_lanes(const Type *type)
{
    return geometry_of(type).coordinates;
}

uint32_t size_lanes(const Type *type)
{
    return geometry_of(type).sizes + type->resource.is_arrayed;
}

bool shadow_takes_level(const Type *type)
{
    return type->resource.dimension == DIMENSION_1D ||
           (type->resource.dimension == DIMENSION_2D && !type->resource.is_arrayed);
}

/* What the parts of reflect/ share. */
#ifndef DSHADE_BACK_REFLECT_STATE_H
#define DSHADE_BACK_REFLECT_STATE_H

#include "back/reflect/reflect.h"

typedef struct Reflector {
    Arena *arena;
    Words module;
    const IdFacts *facts;
    bool is_hlsl;
    Reflection *found;
} Reflector;

/* shapes.c */
/* Also lists the referents that it meets, with no shapes yet. */
HostShape *shape_of(Reflector *reflector, const uint32_t *type);
/* Its length alone. */
HostShape *array_shape(const Reflector *reflector, const uint32_t *type);
/* Whether Vulkan takes the layout with no device feature: by std430's rules or by std140's, both relaxed. */
bool has_standard_layout(const HostShape *shape, Packing packing);

/* uses.c */
/* An array by id, filled in for the variables outside functions. */
const Usage *find_uses(const Reflector *reflector);
/* What an atomic instruction works on; 0 for any other instruction. */
Id atomic_pointer(const uint32_t *at);

/* needs.c */
/* This comes last. */
DeviceNeeds find_needs(const Reflector *reflector);

#endif

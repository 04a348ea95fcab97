/* --map: a compute entry point that calls one function for each element of some buffers. It is written as source, to
 * follow the user's own, so from then on it is a kernel like any other. docs/report.md has its interface. */
#ifndef DSHADE_FRONT_INTERFACE_MAPPING_H
#define DSHADE_FRONT_INTERFACE_MAPPING_H

#include "front/front.h"

typedef struct MapOptions {
    const char *function; /* `noise` or `noise(vec3)`; NULL without --map */
    Strings shared;       /* the parameters that have one value for all elements */
} MapOptions;

/* A value travels as plain numbers, in one buffer for each of these that it holds. So no layout rule applies to it, and
 * the gradients of halves are summed as floats. */
typedef enum Carrier { CARRIER_FLOAT, CARRIER_DOUBLE, CARRIER_INT, CARRIER_INT64, CARRIER_COUNT } Carrier;

Carrier carrier_of(Scalar scalar);
Scalar scalar_of_carrier(Carrier carrier);

/* A parameter, or the result. */
typedef struct Mapped {
    Name name; /* NULL for the result */
    const Type *type;
    Direction direction;
    bool is_shared;
    Name variable;                                      /* that holds it; of a resource, a global that the host binds */
    Name inputs[CARRIER_COUNT], outputs[CARRIER_COUNT]; /* its buffers, or NULL */
} Mapped;

typedef struct Mapping {
    const char *signature;
    VEC(Mapped) values; /* the parameters, then any result */
    Name count, width;  /* the uniforms that give the number of elements, and of threads in a row of the dispatch */
    const char *text;
    /* The file may have a function with the entry point's name. Then this macro, as -D takes it, renames that one. */
    const char *renaming;
} Mapping;

/* NULL after an error. */
Mapping *map_function(Context *context, const Preprocessed *file, const MapOptions *options, const char *entry);

#endif

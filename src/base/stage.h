/* The stages of a pipeline. */
#ifndef DSHADE_BASE_STAGE_H
#define DSHADE_BASE_STAGE_H

/* X(name, file extension, other names) */
#define STAGES(X)                                                                                                      \
    X(VERTEX, "vert", "vertex")                                                                                        \
    X(TESSCONTROL, "tesc", "tesscontrol hull")                                                                         \
    X(TESSEVALUATION, "tese", "tesseval domain")                                                                       \
    X(GEOMETRY, "geom", "geometry")                                                                                    \
    X(FRAGMENT, "frag", "fragment pixel")                                                                              \
    X(COMPUTE, "comp", "compute")                                                                                      \
    X(RAYGEN, "rgen", "raygeneration")                                                                                 \
    X(INTERSECT, "rint", "intersection")                                                                               \
    X(ANYHIT, "rahit", "anyhit")                                                                                       \
    X(CLOSESTHIT, "rchit", "closesthit")                                                                               \
    X(MISS, "rmiss", "miss")                                                                                           \
    X(CALLABLE, "rcall", "callable")                                                                                   \
    X(TASK, "task", "amplification")                                                                                   \
    X(MESH, "mesh", "")

typedef enum Stage {
    STAGE_UNSAID,
#define X(name, ...) STAGE_##name,
    STAGES(X)
#undef X
} Stage;

/* STAGE_UNSAID where it is the name of none. */
Stage stage_named(const char *name);
/* "comp", "frag" and so on; NULL for STAGE_UNSAID. */
const char *stage_extension(Stage stage);

#endif

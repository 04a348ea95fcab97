// The mesh, and the work of a vertex shader.
#ifndef DSHADE_RING_H
#define DSHADE_RING_H

#include <stdint.h>

enum { SEGMENTS = 48, SIDES = 24, VERTICES = (SEGMENTS + 1) * (SIDES + 1), INDICES = 6 * SEGMENTS * SIDES };

typedef struct {
    float x, y, z;
} Vector;

// As the shader's block of inputs.
typedef struct {
    Vector position, normal, tangent;
    float u, v;
} Vertex;

typedef struct {
    Vertex vertices[VERTICES];
    uint32_t indices[INDICES];
} Ring;

// Around the y axis, and up from the ground.
Vector on_sphere(float radius, float azimuth, float elevation);
void make_ring(Ring *ring);
// Into clip space, for a camera at `eye` that looks at the origin.
void project_ring(const Ring *ring, Vector eye, float (*positions)[4]);

#endif

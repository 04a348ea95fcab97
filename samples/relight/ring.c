#include "ring.h"

#include <math.h>

static const float TURN = 6.2831853F, RADIUS = 0.9F, THICKNESS = 0.5F, ZOOM = 2.5F, NEAR = 1;

Vector on_sphere(float radius, float azimuth, float elevation)
{
    float across = radius * cosf(elevation);
    return (Vector){across * sinf(azimuth), radius * sinf(elevation), across * cosf(azimuth)};
}

// The maps repeat twice around the ring.
static Vertex vertex_at(float u, float v)
{
    Vector centre = on_sphere(RADIUS, TURN * u, 0), out = on_sphere(THICKNESS, TURN * u, TURN * (0.5F - v));
    Vector position = {centre.x + out.x, out.y, centre.z + out.z};
    return (Vertex){position, out, on_sphere(1, TURN * (u + 0.25F), 0), 2 * u, v};
}

void make_ring(Ring *ring)
{
    static const int corners[] = {0, 1, SEGMENTS + 1, 1, SEGMENTS + 2, SEGMENTS + 1};
    uint32_t *index = ring->indices;
    for (int i = 0; i < VERTICES; i++) {
        int segment = i % (SEGMENTS + 1), side = i / (SEGMENTS + 1);
        ring->vertices[i] = vertex_at((float)segment / SEGMENTS, (float)side / SIDES);
        for (int k = 0; k < 6 && segment < SEGMENTS && side < SIDES; k++)
            *index++ = i + corners[k];
    }
}

static float dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

void project_ring(const Ring *ring, Vector eye, float (*positions)[4])
{
    float distance = sqrtf(dot(eye, eye)), azimuth = atan2f(eye.x, eye.z), elevation = asinf(eye.y / distance);
    Vector right = on_sphere(ZOOM, azimuth + TURN / 4, 0), down = on_sphere(ZOOM, azimuth, elevation - TURN / 4);
    for (int i = 0; i < VERTICES; i++) {
        Vector position = ring->vertices[i].position;
        float depth = distance - dot(position, eye) / distance;
        positions[i][0] = dot(position, right);
        positions[i][1] = dot(position, down);
        positions[i][2] = depth - NEAR;
        positions[i][3] = depth;
    }
}

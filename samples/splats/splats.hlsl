// A picture as 2D Gaussians, each seen through the ones before it.
#include "shape.h"

struct Splat {
    float x, y; // in PLACE_UNITs
    float log_width, log_height, angle;
    float red, green, blue, opacity; // the last is a logit
};

StructuredBuffer<Splat> splats;

#include <dshade/activations.h>

float3 colour_at(uint pixel)
{
    float2 place = (float2(pixel % SIDE, pixel / SIDE) + 0.5) / SIDE;
    float3 colour = 0.0;
    float uncovered = 1.0;
    [MaxIters(SPLATS)]
    for (uint i = 0; i < SPLATS; i++) {
        Splat splat = splats[i];
        float2 offset = place - PLACE_UNIT * float2(splat.x, splat.y);
        float2 axis = float2(cos(splat.angle), sin(splat.angle));
        float2 local = float2(dot(offset, axis), offset.y * axis.x - offset.x * axis.y) *
                       exp(-float2(splat.log_width, splat.log_height));
        float distance_squared = dot(local, local);
        if (distance_squared > 12.0) continue;
        float alpha = sigmoid(splat.opacity) * exp(-0.5 * distance_squared);
        colour += uncovered * alpha * float3(splat.red, splat.green, splat.blue);
        uncovered *= 1.0 - alpha;
    }
    return colour;
}

#include "../common/fit.hlsli"

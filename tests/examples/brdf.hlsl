#include "constants.hlsli"

float shade(float cosine, float roughness)
{
    float a2 = roughness * roughness;
    float d = cosine * cosine * (a2 - 1.0) + 1.0;
    return a2 / (PI * d * d);
}

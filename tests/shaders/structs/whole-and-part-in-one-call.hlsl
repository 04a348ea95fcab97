// A part that is passed beside its whole gets a gradient of its own, which is then added, arrays and all.
// contains: sum_of_fields(
// also: glsl
struct Layer { float width; float2 terms; };
struct Profile { Layer layers[2]; };
struct Air { Profile mist; float depth; };

float density(Air air, Profile profile, float height)
{
    int layer = height > 0.5 ? 1 : 0;
    return air.depth * air.mist.layers[0].width * exp(dot(profile.layers[layer].terms, float2(height, 1.0)));
}

float4 f(float4 a, float4 b)
{
    Air air;
    air.depth = b.x;
    air.mist.layers[0].width = a.x;
    air.mist.layers[0].terms = a.yz;
    air.mist.layers[1].width = a.w;
    air.mist.layers[1].terms = b.zw;
    return float4(density(air, air.mist, b.y), density(air, air.mist, a.w), 0.0, 0.0);
}

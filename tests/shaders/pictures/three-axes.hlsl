// A ball in a grid of voxels, with a struct for a result.
// picture: 0.13 -0.07 0.11 0.63
// pixels: 20 20 20
struct Voxel { float density; int material; float2 tint; };

[Edges(cell)]
Voxel fill(float3 cell, float3 middle, float radius)
{
    float3 p = cell / 10.0 - 1.0;
    Voxel voxel = {0.0, 0, float2(0.2, 0.0)};
    if (distance(p, middle) < radius) {
        voxel.density = 1.0 + p.z;
        voxel.material = 2;
        voxel.tint = p.xy;
    }
    return voxel;
}

float4 f(float4 a, float4 b)
{
    Voxel voxel = fill(b.xyz, a.xyz, a.w);
    return float4(voxel.density, voxel.tint, 0.0);
}

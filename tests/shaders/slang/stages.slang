// Entry points share one block of push constants. One that needs another is left out, and so is what HLSL lacks.
// flags: --entry main
// compiles: vert
// needs: dxc
// route: glslang
// contains: [[vk::constant_id(1)]] const int steps
// contains: float4 shade(Corner corner) : SV_Target0
// contains: [[vk::builtin("PointSize")]] float size : PSIZE;
// contains: uint instance : SV_InstanceID
// stderr: a second list of uniform parameters
// stderr: SV_PointCoord is not supported
// stderr: such a matrix
// stderr: an integer of 8 bits
// stderr: undeclared name 'LANES'
// stderr: such an index of combined samplers
// stderr: a combined sampler that is no global
// stderr: a struct that an entry point takes twice
// stderr: another location than Slang does
// lacks: Sampler2D
[[vk::binding(1)]] Sampler2D images[4];
[SpecializationConstant] const int steps = 3;
[vk::constant_id(0)] const int other = 1;
cbuffer Light { float power; float2 place; } // <- warning: lower offset

struct Corner {
    float4 position : SV_Position;
    float2 uv;
}

struct Point {
    float size : SV_PointSize;
    Corner corner;
}

struct Material { Sampler2D albedo; }
struct Pair { float first; }

[shader("fragment")]
float4 shade(Corner corner, uniform float2 shift, uniform float gain) { return corner.uv.xyxy * gain; }

[shader("vertex")]
Point main(float2 position, uint instance : SV_VulkanInstanceID, uniform float2 shift)
{
    Point result;
    result.size = instance * steps * other;
    result.corner.position = float4(position + shift, 0, 1);
    result.corner.uv = position;
    return result;
}

[shader("fragment")] float4 tinted(uniform float4 tint) { return tint; } // <- warning: tinted
[shader("fragment")] float4 sprite(float2 at : SV_PointCoord) { return at.xyxy; } // <- warning: sprite
[shader("vertex")] float4 moved(float4x4 model) : SV_Position { return model[0]; } // <- warning: moved
[shader("fragment")] float4 both(Pair a, Pair b) { return a.first; } // <- warning: both
[shader("vertex")] float late(out float early) { return early = 1; } // <- warning: late
int narrow(int8_t x) { return x; } // <- warning: narrow
float4 handled(Texture2D.Handle image) { return image.Load(0); } // <- warning: handled
[numthreads(LANES, 1, 1)] void sized() {} // <- warning: sized
float wide(float x) { return x * LANES; } // <- warning: wide
float4 next(inout int i) { return images[i++].SampleLevel(0, 0); } // <- warning: next
float4 albedo_of(Material material) { return material.albedo.Load(0); } // <- warning: albedo_of

// A struct with an integer has a Differential of its own; one of floats alone is its own Differential.
// also: glsl
// flags: --bwd energy
// expect: 90 18 60 45
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
struct Spring { float stiffness; int coils; float stretch; };
struct Scale { float factor; };

float energy(Spring spring, Scale scale)
{
    return spring.stiffness * spring.stretch * spring.stretch * float(spring.coils) * scale.factor;
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Spring spring = {numbers[5], 1, numbers[3]};
    Scale scale = {numbers[2]}, d_scale = {0.0};
    Spring_Differential d_spring = {0.0, 0.0};
    results[0] = energy_bwd(spring, d_spring, scale, d_scale, 1.0);
    results[1] = d_spring.stiffness;
    results[2] = d_spring.stretch;
    results[3] = d_scale.factor;
}

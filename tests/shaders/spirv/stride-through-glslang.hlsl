// glslang would give this struct 32 bytes. The static local sends the shader its way.
// route: only glslang
// expect: 4 5 11
struct Particle { float mass; float3 place; };
[[vk::binding(0)]] StructuredBuffer<Particle> particles;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[numthreads(1, 1, 1)]
void main()
{
    static int count = 0;
    results[count++] = particles[1].mass;
    results[count++] = particles[1].place.x;
    results[count++] = particles[2].place.z;
}

// A kernel whose threads choose an implementation, with data that has a twin.
// groups: 2
#ifndef REFERENCE
interface IShape : IDifferentiable { float at(float t); }
struct Ramp : IShape { float slope; float at(float t) { return slope * t; } }
struct Bump : IShape { float width; float at(float t) { return exp(-width * t * t); } }
#endif

[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
#ifdef REFERENCE
    y[id.x] = id.x % 2 == 0 ? x[id.x] * x[id.x + 1] : exp(-x[id.x] * x[id.x + 1] * x[id.x + 1]);
#else
    y[id.x] = createDynamicObject<IShape>(id.x % 2, x[id.x]).at(x[id.x + 1]);
#endif
}

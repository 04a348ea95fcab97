// A step whose place is in a buffer. The reference has its mean over the pixel, written out.
// groups: 2
// tolerance: 2e-2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

[Edges(p, 4.0)]
float covered(float p, uint i) { return p < x[i / 2] ? 3.0 : 1.0; }

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float mean = 2.0 + 0.5 * (x[id.x / 2] - 0.01);
#ifdef REFERENCE
    y[id.x] = mean;
#else
    float estimate = covered(0.01, id.x);
    y[id.x] = estimate + detach(mean - estimate);
#endif
}

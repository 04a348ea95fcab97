// The helper is not read. Its own x is not the buffer, and it only asks for the size of y.
// groups: 2
// needs: dxc
// route: none
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float weight(uint x)
{
    uint count, stride;
    y.GetDimensions(count, stride);
    float scale = 0.25;
    if (bool odd = x % 2 == 1) scale = 0.5;
    return scale * float(x % count);
}
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = x[id.x] * x[id.x] * weight(id.x);
}

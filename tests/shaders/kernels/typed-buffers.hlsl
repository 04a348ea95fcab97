// compiles: comp
// needs: dxc
// flags: --bwd main
Buffer<float4> x;
[DerivativeOf(x)] RWStructuredBuffer<float4> d_x;
Buffer<float> w;
[DerivativeOf(w)] RWBuffer<float> d_w;
RWBuffer<float4> y;
[DerivativeOf(y)] RWBuffer<float4> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = x.Load(id.x / 2) * w[id.x / 4];
}

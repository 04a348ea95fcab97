// dshade cannot read this spelling of infinity, as it cannot a ray query. The helper only decides, so it is run as it is.
// groups: 1
// needs: dxc
// route: none
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

bool is_hidden(uint i)
{
    float farthest = 1.#INF;
    return x[i + 64] < farthest && i % 3 == 0;
}

[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = is_hidden(id.x) ? 0.0 : x[id.x] * x[id.x]; }

// groups: 2
// constants: 0
// flags: --wrt x
// twins: 9 10
// stderr: the twin of 'x' is 'd_x'
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float2> x[1];
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[[vk::binding(7)]] cbuffer Choice { uint which; };

[numthreads(32, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    StructuredBuffer<float2> chosen = x[which];
    y[i] = chosen[i].x * sin(x[0][i + 1].y) * length(chosen[3]);
}

// groups: 2
// constants: 0
// flags: --wrt x
// twins: 9 10
// stderr: the twin of 'x' is 'd_x'
// needs: dxc
[[vk::binding(0)]] ByteAddressBuffer x[1];
[[vk::binding(2)]] RWByteAddressBuffer y[1];
[[vk::binding(7)]] cbuffer Choice { uint which; };

[numthreads(32, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    float2 pair = asfloat(x[which].Load2(4 * i));
    y[which].Store(4 * i, asuint(pair.x * sin(pair.y)));
}

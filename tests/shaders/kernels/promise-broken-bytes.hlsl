// The second step's last thread overwrites word 11, which the first step read as half of a pair.
// groups: 1
// steps: 2
// breaches: 1 11
// stderr: at binding 5
[[vk::binding(0)]] StructuredBuffer<float> x;
[WriteOnce] [[vk::binding(2)]] RWByteAddressBuffer y;
[[vk::binding(4)]] StructuredBuffer<uint> clock;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint t = clock[0];
    float2 pair = asfloat(y.Load2(128u * t + 8u * id.x));
    y.Store(t == 1u && id.x == 15u ? 44u : 128u * (t + 1u) + 4u * id.x, asuint(x[id.x] * pair.x * pair.y));
}

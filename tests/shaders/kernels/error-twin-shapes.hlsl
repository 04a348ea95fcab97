// flags: --bwd main
StructuredBuffer<float3> x;
[DerivativeOf(x)] RWStructuredBuffer<float2> d_x; // <- error: cannot hold the gradients
SamplerState state;
[DerivativeOf(state)] RWStructuredBuffer<float> d_state; // <- error: not supported
StructuredBuffer<uint2> words;
[DerivativeOf(words)] RWStructuredBuffer<float3> d_words; // <- error: cannot hold the gradients
[DerivativeOf(nothing)] RWStructuredBuffer<float> d_nothing; // <- error: no resource
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
}

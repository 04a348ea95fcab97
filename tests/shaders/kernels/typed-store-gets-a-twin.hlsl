// Nothing but the type of the store says that the output holds floats.
// flags: --wrt x
// groups: 2
// needs: dxc
// twins: 3 4
// stderr: the twin of 'y'
[[vk::binding(0)]] StructuredBuffer<float> x;
[[vk::binding(2)]] RWByteAddressBuffer y;

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y.Store<float>(4 * id.x, sin(x[id.x])); }

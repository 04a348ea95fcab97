// x can be written, but the helper only reads it. So --wrt names no output, and y gets a twin.
// groups: 1
// needs: dxc
// flags: --wrt x
// twins: 3 4
// stderr: the twin of 'y'
[[vk::binding(0)]] RWStructuredBuffer<float> x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
float get(RWStructuredBuffer<float> cells, uint i) { return cells[i]; }
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = get(x, id.x) * x[0]; }

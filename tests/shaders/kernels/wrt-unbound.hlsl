// The compiler gives out the lowest free bindings, so the twins leave those to the file's own resources.
// compiles: comp
// needs: dxc
// flags: -Zpc --bwd main --wrt x,y,gain,view --report
// stderr: the twin of 'x' is 'd_x', at binding 3
// stderr: x: input; must be as the forward pass found it
StructuredBuffer<float4> x;
RWStructuredBuffer<float4> y;
cbuffer Settings { float gain; float4x4 view; };
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = gain * mul(view, x[id.x]);
}

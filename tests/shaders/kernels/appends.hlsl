// The appends are dropped, and the other output keeps its gradient.
// compiles: comp
// needs: dxc
// flags: --bwd main
// contains: d_y
// lacks: d_listed
// lacks: d_counted
// lacks: d_queue
StructuredBuffer<float> x;
RWStructuredBuffer<float> y, queue;
AppendStructuredBuffer<float2> listed;
RWStructuredBuffer<float> counted;
RWStructuredBuffer<uint> lengths;

uint next_place()
{
    uint place;
    InterlockedAdd(lengths[0], 1, place);
    return place;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float value = x[id.x];
    y[id.x] = value * value;
    if (value > 0.5) listed.Append(float2(value, 1.0)); // <- warning: appended to
    counted[counted.IncrementCounter()] = value; // <- warning: appended to
    uint place = next_place();
    if (place < 100) queue[2 * place + 1] = value; // <- warning: appended to
}

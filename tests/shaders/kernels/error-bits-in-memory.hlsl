// flags: --fwd main
// The counts in all of these are plain integers, and pass.
struct Item { float mass; uint bits, count; };
StructuredBuffer<Item> x;
[DerivativeOf(x)] RWStructuredBuffer<Item> d_x;
RWStructuredBuffer<Item> y;
[DerivativeOf(y)] RWStructuredBuffer<Item> d_y;
RWStructuredBuffer<uint> most;
[DerivativeOf(most)] RWStructuredBuffer<uint> d_most;
groupshared uint halves[64], moved[64];
[numthreads(64, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    Item item = x[t];
    y[t].count = item.count + uint(item.mass);
    y[t].mass = item.mass * float(item.count);
    y[t + 64].mass = asfloat(item.bits); // <- error: taken for the bits
    halves[t] = f32tof16(item.mass); // <- error: go into 'halves'
    moved[t] = item.bits; // <- error: go into 'moved'
    InterlockedAdd(most[0], asuint(item.mass)); // <- error: go into 'most'
    item.bits = asuint(item.mass) >> 1;
    y[t + 128] = item; // <- error: go into 'y'
}

// flags: --fwd main
// The counts and the bins in these are plain integers, and pass.
struct Item { float mass; uint bits, count; int signed_bits; };
StructuredBuffer<Item> x;
[DerivativeOf(x)] RWStructuredBuffer<Item> d_x;
RWStructuredBuffer<Item> y;
[DerivativeOf(y)] RWStructuredBuffer<Item> d_y;
groupshared uint bins[64], exponents[64], mixed[64];
[numthreads(64, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    Item item = x[t];
    y[t].count = item.count + uint(item.mass);
    y[t + 64].mass = asfloat(item.signed_bits); // <- error: taken for the bits
    bins[t] = asuint(item.mass) >> 23;
    exponents[t] = asuint(item.mass) >> 23;
    mixed[t] = f32tof16(item.mass) << 3; // <- error: go into 'mixed'
    GroupMemoryBarrierWithGroupSync();
    y[t].mass = x[bins[t ^ 1]].mass * float(item.count) + f16tof32(mixed[t ^ 1]);
    y[t + 192].mass = float(exponents[t ^ 1]); // <- error: to bits
    item.bits = asuint(item.mass) >> 1;
    y[t + 128] = item; // <- error: go into 'y'
}

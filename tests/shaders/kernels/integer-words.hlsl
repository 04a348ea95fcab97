// A twinned buffer of bytes also holds integers.
// compiles: comp
// needs: dxc
// flags: --bwd main
ByteAddressBuffer x;
[DerivativeOf(x)] RWByteAddressBuffer d_x;
RWByteAddressBuffer y;
[DerivativeOf(y)] RWByteAddressBuffer d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint count = x.Load(0), first = x.Load(4);
    float sum = 0.0;
    for (uint k = 0; k < count; k++) sum += asfloat(x.Load(4 * (first + k)));
    y.Store(8 * id.x, asuint(sum / float(count)));
    y.Store(8 * id.x + 4, count + 1);
}

// DXC works on integer literals in 64 bits, until they meet a typed operand.
// needs: dxc
float4 f(float4 a, float4 b)
{
    int three = 3 + int(b.x);
    float4 wide = float4(65536 * 65536, 2147483647 + 1, ~0xFFFFFFFF, 3 - 0x80000000) * 1e-9;
    float4 narrow = float4((1 << 40) >> 39, (1 << 31) > 0, max(1 << 31, -1) * 1e-9, (three + (1 << 31)) * 1e-9);
    return a * wide + b * narrow;
}

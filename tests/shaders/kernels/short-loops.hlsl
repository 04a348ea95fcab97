// Loops of 5, 11 and 16 trips keep their gradients until they end. Some waves have too few lanes left for that, and
// some disagree on the row.
// groups: 2
// also: glsl
// glslang declares the lane's index anew in each HLSL function that asks for it, and Vulkan allows only one.
// needs: dxc
// contains: by_trip
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float layer(int row, float t)
{
    float sum = 0.0;
    for (int k = 0; k < 11; k++) sum += x[row + k] * sin(t * float(k));
    return sum;
}
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x > 50u && id.x % 3u == 0u) return;
    float t = 0.02 * float(id.x), v = 0.0;
    for (int j = 14; j > 0; j -= 3) {
        for (int k = 0; k < 16; k++) v = 0.9 * v + 0.1 * t * x[32 + 8 * j + k];
        v *= x[j];
    }
    y[id.x] = v + layer(180, t) + layer(200 + int(id.x) / 20, t);
}

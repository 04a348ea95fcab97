// An index among descriptors must be the same in all threads, and a texel offset must be a constant. A search's winner
// is neither. The last two loops keep their threads on the same trip, going backward too.
// flags: --bwd main --wrt x,gain
// stderr: the twin of 'x' is 'd_x'
// contains: only the trips that tie
// lacks: notes the trip that wins
Texture2D<float> x[8] : register(t0);
Texture2D<float> depth : register(t8);
RWStructuredBuffer<float> y : register(u0);
cbuffer Settings : register(b0) { float gain; uint layers; };

float layer(uint which, uint at) { return x[which][uint2(at, 0)]; }

[numthreads(16, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    float top = 0.0, near = 0.0, widest = 0.0, seen = 1.0;
    for (uint i = 0; i < 8; i++)
        if (layer(i, id) > top) top = layer(i, id);
    for (int j = 0; j < 4; j++) {
        float z = gain * depth.Load(int3(id, 0, 0), int2(j, 0));
        if (z > near) near = z;
    }
    for (uint k = 0; k < 8; k++) widest = max(widest, layer(layers - 1, k));
    for (uint m = 0; m < layers; m++) seen *= layer(m, id);
    for (uint n = 0; n < 8; n++) {
        if (seen < 0.1) continue;
        seen *= layer(n, id);
    }
    y[id] = top + near + widest + seen;
}

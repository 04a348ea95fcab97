// The works of in_dshade.py. kernels.slang and in_taichi.py have the same.
StructuredBuffer<float> x;
RWStructuredBuffer<float> y;
float gain;

[numthreads(64, 1, 1)]
void add(uint i : SV_DispatchThreadID) { y[i] += gain * x[i]; }

StructuredBuffer<float> blobs, target;
RWStructuredBuffer<float> losses;

[numthreads(64, 1, 1)]
void render(uint i : SV_DispatchThreadID)
{
    float2 place = float2(i % SIDE, i / SIDE) / SIDE;
    float value = 0.0;
    [unroll]
    for (int k = 0; k < BLOBS; k++) {
        float2 offset = (place - float2(blobs[4 * k], blobs[4 * k + 1])) * blobs[4 * k + 2];
        value += blobs[4 * k + 3] * exp(-dot(offset, offset));
    }
    losses[i] = (value - target[i]) * (value - target[i]) / (SIDE * SIDE);
}

[numthreads(4 * BLOBS, 1, 1)]
void descend(uint i : SV_DispatchThreadID) { y[i] += gain * x[i]; }

// The works of in_slangpy.py.
import slangpy;

void add(float x, float gain, inout float y) { y += gain * x; }

[shader("compute")]
[numthreads(64, 1, 1)]
void add_kernel(uint i : SV_DispatchThreadID, uniform StructuredBuffer<float> x, uniform RWStructuredBuffer<float> y,
                uniform float gain)
{
    y[i] += gain * x[i];
}

[Differentiable]
float render(int i, no_diff float target, IDiffTensor<float, 1> blobs)
{
    float2 place = float2(i % SIDE, i / SIDE) / SIDE;
    float value = 0.0;
    [ForceUnroll]
    for (int k = 0; k < BLOBS; k++) {
        float2 offset = (place - float2(blobs[4 * k], blobs[4 * k + 1])) * blobs[4 * k + 2];
        value += blobs[4 * k + 3] * exp(-dot(offset, offset));
    }
    return (value - target) * (value - target) / (SIDE * SIDE);
}

void descend(inout float blob, inout float gradient, float rate)
{
    blob -= rate * gradient;
    gradient = 0.0;
}

// What cannot be written as HLSL, and no derivative reaches, costs a warning. A module's share costs nothing.
// flags: --bwd f
// compiles: comp
// contains: float f_bwd(float x, inout float d_x, float d_result)
// contains: float kept(float x)
// lacks: float*
// lacks: Settings>
// lacks: batch_size
// stderr: a pointer is not supported
import pointers;

RWStructuredBuffer<float> results;
struct Settings { float gain; }
ParameterBlock<Settings> settings; // <- warning: settings

float amplified(float x) { return x * settings.gain; } // <- warning: amplified
float first(float *data) { return data[0]; } // <- warning: first
float through_another(float x) { return amplified(x); } // <- warning: through_another

float kept(float x) { return dot(float2(x), twice(x)); }
float f(float x) { return twice(x) * x; }

[numthreads(1, 1, 1)]
void main()
{
    float d_x = 0;
    results[0] = float2(f_bwd(1.0, d_x, 1.0)).y + d_x;
}

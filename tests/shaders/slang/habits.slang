// Nothing but its extension shows that this file is Slang's. Each function has one thing that HLSL refuses or reads
// otherwise, and the one that has none keeps its text.
// needs: dxc
// expect: 6 3 5 7 2 20 4 6 9 12 0.75 5
// contains: float3   whole = {x, x, x}; /* as it was */
[[vk::binding(1)]] RWStructuredBuffer<float> y;

struct Ramp { float low; float high; }
float[2] ends(Ramp ramp) { return {ramp.low, ramp.high}; }

extern static const int linked = 5;
static const float3 grey = float3(1 + 2);

__glsl_extension(GL_EXT_control_flow_attributes)
float sum(float3 v) { return v.x + v.y + v.z; }
float spread(float x) { return sum(float3(x)); }
float padded(float x) { Ramp ramp = {x}; return ramp.low + ramp.high; }
float assigned(float x) { Ramp ramp; ramp = {x, 2 * x}; return ends(ramp)[1] + 1; }
float trailing(float x,) { return max(x, 7,); }
float cut(float3x3 matrix) { return determinant(float2x2(matrix)); }
float typed(float x) { return pow<float>(x, 2); }
float hexadecimal(float x) { return x * (0x1.8p-2 + 0); }
float plain(float x) { float3   whole = {x, x, x}; /* as it was */ return sum(whole); }

float scaled(int x) { return x; }
float early(float x) { return scaled(x); }
float scaled(float x) { return 10 * x; }

[shader("compute")]
void main()
{
    y[0] = spread(2);
    y[1] = padded(3);
    y[2] = assigned(2);
    y[3] = trailing(1);
    y[4] = cut(float3x3(1, 0, 9, 0, 2, 9, 9, 9, 9));
    y[5] = early(2);
    y[6] = typed(2);
    y[7] = plain(2);
    y[8] = sum(grey);
    y[10] = hexadecimal(2);
    y[11] = linked;
    y[9] = fwd_diff(spread)(diffPair(1.0, 4.0)).d;
}

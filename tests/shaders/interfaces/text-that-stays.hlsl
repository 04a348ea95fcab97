// An entry point keeps its signature, a struct its semantics, and what names nothing of Slang's keeps its text.
// compiles: frag
// contains: float   untouched(float x) { return x * x; /* as it was */ }
// contains: nointerpolation float2 uv : TEXCOORD0;
// contains: float4 main(Varyings input, float local_gain : GAIN) : SV_Target
float   untouched(float x) { return x * x; /* as it was */ }

static const float gain = 2.0;

struct Varyings
{
    nointerpolation float2 uv : TEXCOORD0;
    property u : float { get { return uv.x; } }
};

struct Tint<let N : int> { float amounts[N]; };

cbuffer Settings { Tint<2> tint; };
StructuredBuffer<Tint<3>> tints;

float4 main(Varyings input, const float gain : GAIN) : SV_Target
{
    if (input.u < 0.0) discard;
    return fwd_diff(untouched)(diffPair(later(input.u), gain * ::gain)).d * tint.amounts[1] * tints[0].amounts[2];
}

float later(float x) { return x + 1.0; }

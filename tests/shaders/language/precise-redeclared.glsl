#version 450
// Variables are made precise after their declarations. Each factor is 2, and not 2.3.
// at: 2.3 2.3 0 0 1 1 0 0 => 1 1 0 0 2 2 0 0
float kept;
precise kept;

float by_global(float x)
{
    kept = (x + 12582912.0) - 12582912.0;
    return kept;
}

float by_local(float x)
{
    float whole;
    precise whole;
    whole = (x + 12582912.0) - 12582912.0;
    return whole;
}

vec4 f(vec4 a, vec4 b) { return vec4(b.x * by_global(a.x), b.y * by_local(a.y), 0.0, 0.0); }

// Each `min` shares a tie equally, so the last of several gets a half. The first value may tie too, or be alone.
// A NaN does not win, and a skipped trip does not tie.
// also: glsl
// contains: only the trips that tie
// at: 5 3 1 4 2 6 7 8 => 0 0 1 0 0 0 0 0
// at: 5 1 2 1 3 1 7 8 => 0 0.25 0 0.25 0 0.5 0 0
// at: 1 2 2 3 4 1 7 8 => 0.5 0 0 0 0 0.5 0 0
// at: 1 2 2 3 4 5 7 8 => 1 0 0 0 0 0 0 0
// at: 5 2 2 3 1 5 1 8 => 0 0 0 0 1 0 0 0
// at: 5 -1 2 3 4 5 7 8 => 0 0 1 0 0 0 0 0
float candidate(float4 a, float4 b, int i)
{
    float x = i < 4 ? a[i & 3] : b[i & 3];
    return x < 0.0 ? sqrt(x) : x;
}

float4 f(float4 a, float4 b)
{
    float least = a.x;
    for (int i = 1; i < 8; i++)
        if (i != 6) least = min(least, candidate(a, b, i));
    return float4(least, 0.0, 0.0, 0.0);
}

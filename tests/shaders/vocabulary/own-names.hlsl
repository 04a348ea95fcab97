// Words that the file declares are its own.
// also: glsl
// contains: detach(a.x)
// contains: cells[MaxIters]
float detach(float x) { return x * x; }

float4 f(float4 a, float4 b)
{
    const int MaxIters = 1;
    float var = a.y * b.x, cells[2] = {b.y, b.z};
    return float4(detach(a.x), var, cells[MaxIters] * var, 0.0);
}

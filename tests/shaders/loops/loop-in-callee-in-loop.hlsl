// The same loop runs from three places, once inside another loop.
// also: glsl
float relax(inout float x, float target, int steps)
{
    float travelled = 0.0;
    for (int i = 0; i < steps; i++) {
        float move = 0.1 * sin(target - x);
        x += move;
        travelled += move * move;
    }
    return travelled;
}

float4 f(float4 a, float4 b)
{
    float x = a.x, y = a.y;
    float cost = relax(x, b.x, 20);
    for (int i = 0; i < 5 + int(10.0 * b.w); i++) {
        cost += relax(y, x * b.y, i);
        x += 0.2 * y * a.z;
    }
    cost *= relax(x, 0.0, 3);
    return float4(x, y, cost, cost * b.z);
}

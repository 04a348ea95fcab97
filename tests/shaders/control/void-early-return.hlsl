// A function with no result leaves its parameters half updated.
// also: glsl
void bounce(inout float2 position, inout float2 velocity, float wall)
{
    position += 0.3 * velocity;
    if (position.x < wall)
        return;
    position.x = 2.0 * wall - position.x;
    if (position.y < wall) {
        velocity.x *= -0.5;
        return;
    }
    velocity = -velocity.yx * position;
}

float4 f(float4 a, float4 b)
{
    float2 position = a.xy, velocity = a.zw;
    bounce(position, velocity, b.x);
    bounce(position, velocity, b.y + b.z);
    return float4(position, velocity * b.w);
}

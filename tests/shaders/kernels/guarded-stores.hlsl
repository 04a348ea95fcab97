// A thread's own store is read back behind the same condition, and its struct field by field.
// groups: 1
struct Body { float2 position; float2 velocity; };
[[vk::binding(0)]] StructuredBuffer<Body> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<Body> d_x;
[[vk::binding(2)]] RWStructuredBuffer<Body> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<Body> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x < 50u) y[id.x] = x[id.x];
    float gain = x[63].position.x;
    if (id.x < 50u) {
        y[id.x].velocity *= gain * y[id.x].position;
        y[id.x].position += y[id.x].velocity * y[id.x].velocity;
    }
}

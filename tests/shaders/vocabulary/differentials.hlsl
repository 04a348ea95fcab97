// dzero and dadd, and a struct that is marked beside a real base.
// needs: dxc
// expect: 6 4 0
// lacks: IDifferentiable
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
struct Named { int id; };
struct Body : IDifferentiable, Named { float mass; float2 speed; };

[Differentiable, PreferRecompute]
float momentum(Body body) { return body.mass * body.speed.x; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Body body = (Body)0;
    body.mass = numbers[2];
    body.speed.x = numbers[3];
    var pair = diffPair(body, Body.dzero());
    bwd_diff(momentum)(pair, 1.0);
    Body::Differential twice = Body.dadd(pair.d, pair.d);
    float2.Differential speed = twice.speed;
    results[0] = twice.mass;
    results[1] = speed.x;
    results[2] = speed.y;
}

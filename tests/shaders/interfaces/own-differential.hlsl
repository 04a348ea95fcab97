// A Differential of the file's own, with its fields under other names, and its own dzero and dadd.
// expect: 6 4 12 0
struct Motion : IDifferentiable
{
    float2 velocity;
    float spin;
}

struct Body : IDifferentiable
{
    typedef Motion Differential;
    [DerivativeMember(Motion.velocity)] float2 position;
    int id;
    [DerivativeMember(Differential.spin)] float angle;
    static Motion dzero() { return {}; }
    static Motion dadd(Motion a, Motion b) { return {a.velocity + b.velocity, a.spin + b.spin}; }
}

float energy(Body body) { return body.position.x * body.position.x * body.id + body.angle * body.angle; }

[[vk::binding(1)]] RWStructuredBuffer<float> outputs;

[numthreads(1, 1, 1)]
void main()
{
    var pair = diffPair(Body(float2(1, 5), 3, 2), Body.dzero());
    bwd_diff(energy)(pair, 1.0);
    Motion twice = Body.dadd(pair.d, pair.d);
    outputs[0] = pair.d.velocity.x;
    outputs[1] = pair.d.spin;
    outputs[2] = twice.velocity.x;
    outputs[3] = twice.velocity.y;
}

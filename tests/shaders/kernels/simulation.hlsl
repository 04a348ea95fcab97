// 120 steps of a chain of pendulums that x sets up and drives, then a loss; and all of that backward.
// groups: 1
// steps: 122
// input: count=12
// output: count=2048
// loss: 0
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> controls;
[DerivativeOf(controls)] [[vk::binding(1)]] RWStructuredBuffer<float> d_controls;
[WriteOnce] [[vk::binding(2)]] RWStructuredBuffer<float2> state;
[DerivativeOf(state)] [[vk::binding(3)]] RWStructuredBuffer<float2> d_state;
[[vk::binding(4)]] StructuredBuffer<uint> clock;

uint at(uint t, uint link) { return 8u * (t + 1u) + link; }

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint t = clock[0], link = id.x;
    if (t == 0u) {
        state[at(0u, link)] = float2(controls[link], 0.0);
    } else if (t <= 120u) {
        float2 own = state[at(t - 1u, link)];
        float pull = state[at(t - 1u, (link + 1u) % 8u)].x + state[at(t - 1u, (link + 7u) % 8u)].x - 2.0 * own.x;
        own.y += 0.03 * (controls[8] * pull - sin(own.x) - 0.2 * controls[9] * own.y + 0.2 * controls[10u + t / 61u]);
        own.x += 0.03 * own.y;
        state[at(t, link)] = own;
    } else if (link == 0u) {
        float loss = 0.0;
        for (uint k = 0u; k < 8u; k++) {
            float miss = state[at(120u, k)].x - 0.1 * float(k);
            loss += miss * miss;
        }
        state[0] = float2(loss, 0.0);
    }
}

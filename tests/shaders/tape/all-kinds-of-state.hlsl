// A trip takes many rows of a page, for numbers of every kind, and the loop counts down by two.
// flags: --tape
// groups: 1
// also: glsl
// input: count=32
// Debian 12's lavapipe ends a group once its first wave has passed its last fence.
// needs: later-driver
// tape: 4 40
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
struct Walker { float2 at; int steps; bool turns; };
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Walker walker;
    walker.at = float2(x[id.x], x[id.x + 8u]);
    walker.steps = -5;
    walker.turns = false;
    float2x2 turn = float2x2(1.0, 0.1, 0.2, 1.0);
    float marks[3];
    for (int k = 0; k < 3; k++) marks[k] = x[16 + k];
    for (int i = 70 + int(id.x); i > 0; i -= 2) {
        float2 pull = sin(turn[0] * walker.at.yx + turn[1]);
        walker.at += (walker.turns ? -0.02 : 0.04) * pull * marks[(walker.steps + 6) % 3];
        marks[i % 3] += 0.02 * cos(walker.at.x * float(walker.steps < 0));
        turn[i % 2] += 0.01 * walker.at * x[20 + i % 7];
        walker.steps += i % 3;
        walker.turns = !walker.turns;
    }
    y[id.x] = walker.at.x + walker.at.y;
}

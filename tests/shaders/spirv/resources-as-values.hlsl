// Functions, locals and structs that hold resources, and globals that are set up in order.
// needs: dxc
// expect: 9 12 6
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
static const float first = numbers[2];
static float table[2] = {first, 3 * first};

struct View {
    StructuredBuffer<float> from;
    uint start;
    float next() { return from[start++]; }
};

RWStructuredBuffer<float> output() { return results; }
void put(RWStructuredBuffer<float> to, uint at, float x) { to[at] = x; }

float sum(StructuredBuffer<float> from, uint start)
{
    View view;
    view.from = from;
    view.start = start;
    float total = 0;
    for (uint i = 0; i < 3; i++)
        total += view.next();
    return total;
}

[numthreads(1, 1, 1)]
void main(uint k : SV_GroupIndex)
{
    RWStructuredBuffer<float> to = output();
    put(to, 0, sum(numbers, 2));
    put(results, 1, sum(numbers, k + 3));
    put(to, 2, table[k + 1]);
}

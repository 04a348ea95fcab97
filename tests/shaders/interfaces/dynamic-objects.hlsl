// Data is laid over each implementation's fields, and carries its gradient. A number out of range is the last one.
// expect: 6 7 7 7   3 0 2   1 0 0
struct Blob
{
    float2 numbers;
    uint count;
};

[anyValueSize(12)]
interface IScale : IDifferentiable { float apply(float x); }

struct Times : IScale
{
    float factor;
    float apply(float x) { return factor * x; }
}

struct Plus : IScale
{
    float start;
    no_diff float step;
    int count;
    float apply(float x) { return start + step * count + x * 0.0; }
}

float run(uint number, float2 numbers, float x)
{
    Blob blob = {numbers, 5};
    return createDynamicObject<IScale, Blob>(number, blob).apply(x);
}

[[vk::binding(0)]] StructuredBuffer<float> inputs;
[[vk::binding(1)]] RWStructuredBuffer<float> outputs;

[numthreads(1, 1, 1)]
void main()
{
    uint numbers[4] = {0, 1, 2, 0xffffffff};
    for (int i = 0; i < 4; i++) outputs[i] = run(numbers[uint(inputs[i])], float2(2, 1), 3);
    for (int k = 0; k < 2; k++) {
        var data = diffPair(float2(2, 1));
        var x = diffPair(3.0);
        bwd_diff(run)(uint(inputs[k]), data, x, 1.0);
        outputs[4 + 3 * k] = data.d.x;
        outputs[5 + 3 * k] = data.d.y;
        outputs[6 + 3 * k] = x.d;
    }
}

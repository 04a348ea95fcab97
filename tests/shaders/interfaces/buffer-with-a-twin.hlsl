// The gradients of stored objects go to the twin's words. An integer that shares a word with a float has none.
// expect: 0 0 0 0 3 1   0 0 0 0 21 0
[anyValueSize(8)]
interface ILight : IDifferentiable { float power(float x); }
struct Bulb : ILight { float watts, floor; float power(float x) { return watts * x + floor; } }
struct Strip : ILight { float watts; uint count; float power(float x) { return watts * count * x; } }

[[vk::binding(0)]] RWStructuredBuffer<ILight> lights;
[DerivativeOf(lights)] [[vk::binding(1)]] RWStructuredBuffer<ILight> d_lights;

float total(float x) { return lights[0].power(x) + lights[1].power(x); }

[numthreads(1, 1, 1)]
void main()
{
    lights[0] = Bulb(2, 5);
    lights[1] = Strip(1, 7);
    var x = diffPair(3.0);
    bwd_diff(total)(x, 1.0);
}

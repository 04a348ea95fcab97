// An element is four words, the third of them the number, and then the data. Here the shader writes two and reads them.
// expect: 0 0 0 0 2 0   0 0 0 0 4 0   0 0 0 0 28 0
[anyValueSize(8)]
interface ILight { float power(float x); }

struct Bulb : ILight
{
    float watts;
    float power(float x) { return watts * x; }
}

struct Strip : ILight
{
    float watts;
    uint count;
    float power(float x) { return watts * count * x * x; }
}

[[vk::binding(1)]] RWStructuredBuffer<ILight> lights;

float total(float x) { return lights[0].power(x) + lights[1].power(x); }

[numthreads(1, 1, 1)]
void main()
{
    lights[0] = Bulb(2);
    lights[1] = Strip(1, 13);
    float slope = fwd_diff(total)(diffPair(1.0, 1.0)).d;
    lights[1] = Bulb(4);
    lights[2] = Bulb(slope);
}

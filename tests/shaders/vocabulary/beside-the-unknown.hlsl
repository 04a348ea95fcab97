// A caller of a derivative is edited in place, so the rest of it need not be understood.
// needs: dxc
// route: none
// expect: 6 10
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
struct Packed { uint low : 4; uint high : 4; };

float square(float x) { return x * x; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    static float calls = 0;
    Packed packed;
    packed.low = 3;
    packed.high = 5;
    results[0] = fwd_diff(square)(diffPair(packed.low * numbers[1], 1.0)).d + calls;
    DifferentialPair<float> x = diffPair(packed.high * numbers[1]);
    bwd_diff(square)(x, 1.0);
    results[1] = x.d;
}

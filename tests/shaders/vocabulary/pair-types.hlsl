// Pairs through typedefs, of pairs, of arrays, and of values that need converting.
// needs: dxc
// expect: 64 48 24  5 1  7 3
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
typedef DifferentialPair<float> Dual;
typedef DifferentialPair<DifferentialPair<float>> Hyper;

float cube(float x) { return x * x * x; }
float product(float terms[2]) { return terms[0] * terms[1]; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Hyper y = fwd_diff(fwd_diff(cube))(Hyper(Dual(numbers[4], 1), Dual(1)));
    results[0] = y.p.p;
    results[1] = y.p.d;
    results[2] = y.getDifferential().getDifferential();

    DifferentialPair<float3> spread = diffPair(numbers[5].xxx, 1);
    results[3] = spread.p.z;
    results[4] = spread.d.z;

    float terms[2] = {3, 7};
    var pair = diffPair(terms);
    bwd_diff(product)(pair, 1);
    let gradient = pair.d;
    results[5] = gradient[0];
    results[6] = gradient[1];
}

// A method's derivative takes its object first, and a struct may have a getPrimal of its own.
// needs: dxc
// expect: 12 9 2 3
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
namespace physics {
struct Spring : IDifferentiable {
    float stiffness;
    int coils;
    float energy(float x) { return stiffness * x * x; }
    float getPrimal() { return stiffness; }
};
}

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    physics::Spring spring = {numbers[2], 1};
    DifferentialPair<physics::Spring> object = diffPair(spring);
    var x = diffPair(numbers[3]);
    bwd_diff(physics::Spring::energy)(object, x, 1.0);
    physics::Spring.Differential gradient = object.d;
    results[0] = x.d;
    results[1] = gradient.stiffness;
    results[2] = object.getPrimal().getPrimal();
    results[3] = x.getPrimal();
}

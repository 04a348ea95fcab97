// A buffer's struct has a method from an interface and one from an extension.
// expect: 28 7
interface IShape { float area(); float twice() { return 2.0 * area(); } }
struct Disc : IShape { float3 centre; float radius; float area() { return radius * centre.z; } }
extension Disc { float side() { return radius; } }

[[vk::binding(0)]] StructuredBuffer<Disc> discs;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

[numthreads(1, 1, 1)]
void main()
{
    results[0] = discs[1].twice() / discs[0].side();
    results[1] = discs[1].side();
}

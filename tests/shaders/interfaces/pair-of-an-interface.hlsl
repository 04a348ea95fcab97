// The gradient of an interface's value is read, and its tangent given, as an implementation's Differential.
// expect: 9 3 18 5
// needs: dxc
interface IShape : IDifferentiable { float area(); }

struct Square : IShape
{
    float side;
    float area() { return side * side; }
}

struct Tiles : IShape
{
    int count;
    float2 size;
    float area() { return count * size.x * size.y; }
}

float area_of(IShape shape) { return shape.area(); }

static IShape unit = Square(1.0);
[[vk::binding(1)]] RWStructuredBuffer<float> outputs;

[numthreads(1, 1, 1)]
void main()
{
    IShape shape = Tiles(3, float2(1, 3));
    var pair = diffPair(shape);
    bwd_diff(area_of)(pair, 1.0);
    Tiles.Differential gradient = (Tiles.Differential)pair.d;
    outputs[0] = gradient.size.x;
    outputs[1] = gradient.size.y;
    Tiles.Differential tangent = {float2(1, 3)};
    outputs[2] = fwd_diff(area_of)(DifferentialPair<IShape>(shape, tangent)).d;
    outputs[3] = 5 * unit.area();
}

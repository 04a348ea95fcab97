// flags: --bwd covered
interface IShape { float area(); };
struct Disc : IShape { float radius; float area() { return 3.0 * radius * radius; } };
struct Strip : IShape { float width; float area() { return 2.0 * width; } };

float covered(IShape shape, float opacity)
{
    return opacity * shape.area();
}

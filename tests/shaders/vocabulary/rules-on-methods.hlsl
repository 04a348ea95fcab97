// A method's rule may be declared below it, and takes no pair for an object that carries no gradient.
// needs: dxc
// at: 2.5 3.5 0 0 0 0 0 0 => 4 6 0 0 0 0 0 0
struct Grid {
    int steps;

    [ForwardDerivative(snap_forward)]
    float snap(float x) { return floor(x); }
    DifferentialPair<float> snap_forward(DifferentialPair<float> x) { return diffPair(floor(x.p), steps * x.d); }

    static float cut(float x) { return floor(x); }
};

[ForwardDerivativeOf(Grid::cut)]
DifferentialPair<float> cut_forward(DifferentialPair<float> x) { return diffPair(floor(x.p), 6 * x.d); }

float4 f(float4 a, float4 b)
{
    Grid grid = {4};
    return float4(grid.snap(a.x), Grid::cut(a.y), 0, 0);
}

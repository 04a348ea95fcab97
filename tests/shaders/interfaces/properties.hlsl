// Properties and subscripts, read and written whole and in part, directly and through an interface.
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    float4 cells = a;
    cells.z = b.x * cells.y;
    cells.xy = float2(cells.x * 2.0, cells.y * 2.0 * b.y) * 0.5;
    float size = b.w > 0.5 ? cells.x + b.z : a.w + b.z;
    return float4(cells.xyz, size * size);
}
#else
interface ISized : IDifferentiable
{
    property size : float { get; set; }
}

struct Grid : ISized
{
    float4 cells;
    __init(float4 all) { cells = all; }
    property float2 doubled
    {
        get { return cells.xy * 2.0; }
        set(float2 value) { cells.xy = value * 0.5; }
    }
    property size : float
    {
        get { return doubled.x * 0.5; }
        set { cells.x = newValue; }
    }
    __subscript(int row, int column) -> float
    {
        get { return cells[2 * row + column]; }
        set { cells[2 * row + column] = newValue; }
    }
}

struct Dot : ISized { float size; }

float4 f(float4 a, float4 b)
{
    Grid grid = {a};
    grid[1, 0] = b.x * grid[0, 1];
    grid.doubled.y *= b.y;
    ISized sized = b.w > 0.5 ? grid : Dot(a.w);
    sized.size += b.z;
    return float4(grid.cells.xyz, sized.size * sized.size);
}
#endif

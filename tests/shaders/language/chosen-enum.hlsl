// In DXC, `?:` between two enums gives an integer.
// needs: dxc
enum Mode { Linear, Square = 3 };

float curve(float x, Mode mode) { return mode == Linear ? x : x * x * (int)mode; }

float4 f(float4 a, float4 b)
{
    Mode mode = Linear;
    if (a.x > 0.5)
        mode = Square;
    return curve(a.y, mode) * b;
}

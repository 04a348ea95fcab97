// Adding and subtracting 1.5 * 2^23 rounds, unless a compiler regroups the two. Each factor is 2, and not 2.3.
// The mark is on a local, a parameter, a result, a field and a global.
// at: 2.3 2.3 2.3 2.3 1 1 1 1 => 1 1 1 2 2 2 2 4
struct Rounded { precise float whole; };
static precise float kept;

float by_local(float x)
{
    float big = x + 12582912.0, whole = big - 12582912.0;
    precise float marked = whole;
    return marked;
}

void by_parameter(float x, precise out float whole) { whole = (x + 12582912.0) - 12582912.0; }

float by_field(float x)
{
    Rounded r;
    r.whole = (x + 12582912.0) - 12582912.0;
    return r.whole;
}

float by_global(float x)
{
    kept = (x + 12582912.0) - 12582912.0;
    return kept;
}

precise float by_result(float x) { return (x + 12582912.0) - 12582912.0; }

float4 f(float4 a, float4 b)
{
    float y;
    by_parameter(a.y, y);
    return b * float4(by_local(a.x), y, by_field(a.z), by_global(a.w) + by_result(a.w));
}

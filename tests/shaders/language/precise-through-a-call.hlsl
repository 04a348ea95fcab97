// DXC follows a precise value into the function that computes it, so that one's derivative is precise too.
// The product with 0 stays, since it makes a NaN of an infinity.
// at: 2.3 0 0 0 3 0 0 0 => 3 0 0 0 2 0 0 0
// contains: .y * 0.0
float scaled_whole(float x, float k) { return ((x + 12582912.0) - 12582912.0) * k; }

float4 f(float4 a, float4 b)
{
    precise float y = scaled_whole(a.x, b.x) + a.y*0.0;
    return float4(y, 0.0, 0.0, 0.0);
}

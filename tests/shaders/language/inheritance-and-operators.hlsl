// An inherited method changes the base's part of the object, and operators are methods like any other.
// needs: dxc
struct Weight {
    float amount;
    void scale(float by) { amount *= by; }
};

struct Curve : Weight {
    float2 ends;
    float at(float t);
    float operator[](int i) { return ends[i] * amount; }
};

float Curve::at(float t) { return lerp(ends.x, ends.y, t * t) * amount; }

float4 f(float4 a, float4 b)
{
    Curve curve;
    curve.amount = a.x;
    curve.ends = b.xy;
    curve.scale(a.y * b.z);
    return float4(curve.at(a.z), curve[1], curve.amount * b.w, curve.at(curve[0]));
}

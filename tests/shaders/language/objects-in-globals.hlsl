// Methods on globals that meet their objects under no second name while those change, and an operator whose object
// changes before it runs.
// needs: dxc
// flags: -HV 2021
float half_gain();
struct Gain {
    float v;
    float doubled() { return v + 2.0 * half_gain(); }
    void follow() { v *= half_gain(); }
    void pass(inout float other) { other *= v; v += other; }
    float operator*(float x) { return v * x; }
};
static Gain gains[2];
float half_gain() { return 0.5 * gains[0].v; }
float bump(inout Gain gain) { return gain.v += 1.0; }

float4 f(float4 a, float4 b)
{
    gains[0].v = a.x;
    gains[1].v = a.y;
    gains[1].follow();
    Gain pair[2] = {a.z, a.w};
    pair[0].pass(pair[1].v);
    float product = pair[0] * bump(pair[0]);
    return b * float4(gains[0].doubled(), gains[1].v, product, pair[1].v);
}

// Each stretch is unrolled. The only loop that stores may take the whole budget, and its tape takes none of it.
// also: glsl
// flags: --budget 1600 --report
// stderr: stores 1600 bytes for each thread, and keeps 80 more in registers
// stderr: in stretches of 5 trips
// tolerance: 1e-2
float4 f(float4 a, float4 b)
{
    float2 angle = a.xy, speed = a.zw;
    for (int i = 1000; i > 0; i -= 2) {
        speed -= 0.002 * (b.xy * sin(angle) + b.zw * speed * float(i) * 0.001);
        angle += 0.002 * speed.yx;
    }
    return float4(angle, speed);
}

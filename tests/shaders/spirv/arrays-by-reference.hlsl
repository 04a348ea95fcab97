// Arrays are passed by pointer, yet each parameter is a copy.
// also: glsl
// route: only
// expect: 1 2 12 13 1 2 2 1 3 5 7
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
struct Pair { float a[2]; float b[2]; };

float scribble(float a[2], int k) { a[k] = 10.0; return a[0] + a[1]; }
void mix_in(float from[2], inout float to[2]) { to[0] = 2.0; to[1] = from[0]; }
void swap(inout float a[2], inout float b[2]) { float t[2] = a; a = b; b = t; }
Pair fill(out Pair p, float a[2]) { p.b[0] = 3.0; p.b[1] = 0.0; p.a = a; return p; }

[numthreads(1, 1, 1)]
void main()
{
    int k = int(numbers[0]);
    float a[2] = {numbers[1], 2.0};
    float sum = scribble(a, k);
    results[0] = a[0];
    results[1] = a[1];
    results[2] = sum;
    results[3] = scribble(a, k + 1) + a[1];
    float b[2] = a;
    mix_in(a, a);
    for (int i = 0; i < k + 3; i++)
        swap(a, b);
    results[4] = a[0];
    results[5] = a[1];
    results[6] = b[0];
    results[7] = b[1];
    Pair p;
    p.b[0] = 5.0;
    p.b[1] = 7.0;
    fill(p, p.b);
    results[8] = p.b[k];
    results[9] = p.a[k];
    results[10] = p.a[k + 1];
}

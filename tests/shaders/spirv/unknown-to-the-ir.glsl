// route: glslang
// expect: 6
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer Numbers { float numbers[]; };
layout(binding = 1) buffer Results { float results[]; };
const int count = 2;
shared float slopes[count];

float square(float x) { return x * x; }

void main()
{
    uint i = gl_LocalInvocationIndex;
    int passes = 0;
    while (bool more = passes < 2) passes++;
    slopes[i] = fwd_diff(square)(diffPair(numbers[i + 1u], 1.0)).d;
    barrier();
    results[0] = slopes[0] + slopes[1];
}

// route: glslang
// expect: 6
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer Numbers { float numbers[]; };
layout(binding = 1) buffer Results { float results[]; };
layout(constant_id = 0) const int count = 2;
shared float slopes[count];

float square(float x) { return x * x; }

void main()
{
    uint i = gl_LocalInvocationIndex;
    slopes[i] = fwd_diff(square)(diffPair(numbers[i + 1u], 1.0)).d;
    barrier();
    results[0] = slopes[0] + slopes[1];
}

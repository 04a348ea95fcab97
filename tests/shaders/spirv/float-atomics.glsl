// needs: VK_EXT_shader_atomic_float
// expect: 992 1024 63
#version 450
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Numbers { float numbers[]; };
layout(binding = 1) coherent buffer Results { vec2 sums; uint most; };

void main()
{
    uint i = gl_LocalInvocationIndex;
    atomicAdd(sums[i % 2u], numbers[i]);
    uint seen = most, expected;
    do {
        expected = seen;
        seen = atomicCompSwap(most, expected, floatBitsToUint(max(uintBitsToFloat(expected), numbers[i])));
    } while (seen != expected);
}

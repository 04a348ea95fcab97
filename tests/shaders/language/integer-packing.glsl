#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// expect: 1 255 -2 513 -3 7 10
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Numbers { float numbers[]; };
layout(binding = 1) buffer Results { float results[]; };

float weighted(float scale, uint word) { return scale * dot(vec4(unpack8(word)), vec4(1.0)); }

void main()
{
    uint one = uint(numbers[1]), word = 0xfffe0200u + one;
    results[0] = float(unpack8(word).x);
    results[1] = float(unpack8(word).w);
    results[2] = float(unpack16(int(word)).y);
    results[3] = float(pack16(unpack8(word).xy));
    results[4] = float(unpack32(pack64(ivec2(one, -3))).y);
    results[5] = float(unpackUint2x16(packUint2x16(u16vec2(7, one))).x);
    results[6] = fwd_diff(weighted)(diffPair(2.0, 1.0), pack32(u8vec4(one, 2, 3, 4))).d;
}

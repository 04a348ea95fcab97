// expect: 3 52 2 2 -4 47 37 0 23 44 3 0.5 0.2 1 -0.500015 1 9 0.5 0.75 4 0.0234375 256 3 2 3 0.25 0
#version 450
layout(binding = 0) readonly buffer Numbers { float numbers[]; };
layout(binding = 1) buffer Results { float results[]; };
int next = 0;
void put(vec2 x) { results[next++] = x.x; results[next++] = x.y; }

void main()
{
    uint u = uint(numbers[44]), carry, high, low;
    int n = -int(numbers[7]), exponent;
    put(vec2(bitCount(u), bitfieldReverse(u) >> 24));
    put(vec2(findLSB(u), findMSB(n)));
    put(vec2(bitfieldExtract(n, 1, 3), bitfieldInsert(u, 3u, 0, 2)));
    put(vec2(uaddCarry(uint(n), u, carry), 0));
    umulExtended(u, 0x80000001u, high, low);
    put(vec2(high + carry, low));
    put(unpackHalf2x16(packHalf2x16(vec2(numbers[3], 0.5))));
    put(unpackUnorm4x8(packUnorm4x8(vec4(0.2 * numbers[1], 2, 0, 0))).xy);
    put(unpackSnorm2x16(packSnorm2x16(vec2(-0.5 * numbers[1], 2))));
    put(vec2(packDouble2x32(unpackDouble2x32(double(numbers[9]))), mod(float(n), 2.5)));
    float fraction = frexp(numbers[12], exponent);
    put(vec2(fraction, exponent));
    put(vec2(ldexp(numbers[3], n), numbers.length()));
    put(vec2(mix(ivec2(1, 2), ivec2(3, 4), bvec2(n < 0, n > 0))));
    put(vec2(sqrt(double(numbers[9])), determinant(inverse(mat2(numbers[2], 1, 0, 2)))));
}

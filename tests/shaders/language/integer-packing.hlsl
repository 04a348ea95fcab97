// expect: 254 -2 255 -128 65025 -6
// route: only
[[vk::binding(0)]] StructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<float> results;

float weighted(float scale, int8_t4_packed a, uint b) { return scale * float(dot4add_i8packed(a, b, -1)); }

[numthreads(1, 1, 1)]
void main()
{
    int one = int(numbers[1]);
    uint8_t4_packed word = pack_u8(uint4(one, 254, 256, 511));
    results[0] = unpack_u8u32(word).y;
    results[1] = unpack_s8s32(word).y;
    results[2] = unpack_u8u32(pack_clamp_u8(int4(-one, 300, 0, 0))).y;
    results[3] = unpack_s8s32(pack_clamp_s8(int4(0, 0, -300 * one, 0))).z;
    results[4] = dot4add_u8packed(word, 0xff000000, 0);
    results[5] = fwd_diff(weighted)(diffPair(2.0, 1.0), pack_s8(int4(one, -2, 0, 0)), 0x0301).d;
}

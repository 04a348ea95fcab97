"""Floats that lie in the words of integer images, against slopes that are worked out by hand."""

import dshade
import numpy as np
from support import Case, kernel

PACK = """StructuredBuffer<float3> x; [[vk::image_format("r32ui")]] RWTexture2D<uint> packed;
uint pack(float3 rgb) {
    return (f32tof16(rgb.x) + 8) >> 4 & 0x7ff | (f32tof16(rgb.y) + 8) << 7 & 0x3ff800
        | (f32tof16(rgb.z) + 16) << 17 & 0xffc00000;
}
[numthreads(4, 2, 1)] void main(uint2 at : SV_DispatchThreadID) { packed[at] = pack(2.0 * x[4 * at.y + at.x]); }"""

UNPACK = """Texture2D<uint> packed; RWStructuredBuffer<float3> y;
float3 unpack(uint word) { return f16tof32(uint3(word << 4 & 0x7ff0, word >> 7 & 0x7ff0, word >> 17 & 0x7fe0)); }
[numthreads(4, 2, 1)] void main(uint2 at : SV_DispatchThreadID) {
    y[4 * at.y + at.x] = float3(1, 2, 3) * unpack(packed[uint2(3 - at.x, at.y)]).gbr;
}"""

BITS = """#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1, r32ui) writeonly uniform uimage2D packed_bits;
void main() {
    imageStore(packed_bits, ivec2(gl_LocalInvocationID), uvec4(floatBitsToUint(sin(x[gl_LocalInvocationIndex]))));
}"""

FLOATS = """#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, r32ui) readonly uniform uimage2D packed_bits;
layout(binding = 1) writeonly buffer Y { float y[]; };
void main() {
    y[gl_LocalInvocationIndex] = 3.0 * uintBitsToFloat(imageLoad(packed_bits, ivec2(gl_LocalInvocationID)).x);
}"""


class Words(Case):
    def through_image(self, first, second, name, values, seed):
        x, y = dshade.array(values), dshade.array(np.zeros_like(values))
        image = dshade.array(np.zeros((2, 4, 1), np.uint32))
        with dshade.Tape() as tape:
            first(groups=(1, 1, 1), x=x, **{name: image})
            second(groups=(1, 1, 1), y=y, **{name: image})
        tape.backward({y: seed})
        return x.grad

    def test_bits_of_floats(self):
        values, seed = self.floats(8), self.floats(8)
        gradient = self.through_image(kernel("a.comp", BITS), kernel("b.comp", FLOATS), "packed_bits", values, seed)
        self.close(gradient, 3 * np.cos(values) * seed)

    def test_r11g11b10(self):
        values, seed = self.floats(8, 3), self.floats(8, 3)
        gradient = self.through_image(kernel("a.hlsl", PACK), kernel("b.hlsl", UNPACK), "packed", values, seed)
        self.close(gradient, 2 * np.roll(seed * [1, 2, 3], 1, axis=1).reshape(2, 4, 3)[:, ::-1].reshape(8, 3))

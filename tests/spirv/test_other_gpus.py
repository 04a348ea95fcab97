"""What lavapipe does in one way, and other drivers in another. Where need be, the output is edited to act as those."""

import re

from harness import DSHADE, Case
from test_pictures import GLSL_VERTEX, HLSL_VERTEX

HEIGHTS = """#version 450
layout(location = 0) out vec4 colour;
vec2 steps(float h) { return vec2(dFdxFine(h), dFdyFine(h)); }
void main()
{
    float d_h = 0.0;
    steps_bwd(1.0, d_h, vec2(1.0, 10.0));
    colour = vec4(d_h);
}"""

CLIPPED = """
float step_across(float h, float keep) { clip(keep); return ddx_fine(h * h); }
float4 main(float4 position : SV_Position) : SV_Target
{
    DifferentialPair<float> h = diffPair(position.x), keep = diffPair(uint(position.x) % 2 ? -1.0 : 1.0);
    float value = bwd_diff(step_across)(h, keep, 1.0);
    return float4(value, h.d, IsHelperLane(), 0.0);
}"""

HALF_SUMS = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 5) readonly buffer X { float16_t x[]; };
[DerivativeOf(x)] layout(binding = 6) buffer DX { float16_t d_x[]; };
float scaled(float v) { return v * float(x[0]); }
"""
HALF_SUMS_HOST = """#version 450
#extension GL_EXT_control_flow_attributes : enable
layout(binding = 3, rgba32f) uniform writeonly image2D picture;
layout(local_size_x = 8, local_size_y = 8) in;
shared uint d_x[64];
uint cut_to_half(vec2 v)
{
    uint nearest = packHalf2x16(v);
    return nearest - uint(abs(unpackHalf2x16(nearest).x) > abs(v.x));
}
%s
void main()
{
    uint i = gl_LocalInvocationIndex;
    float step = (i %% 2u == 0u ? 0.00096 : -1.3e-7);
    d_x[i] = 0u;
    for (int k = 0; k < 300; k++)
        add_to_d_x(i, 0u, step);
    imageStore(picture, ivec2(gl_LocalInvocationID.xy), vec4(unpackHalf2x16(d_x[i]).x / (300.0 * step)));
}"""

CLAMPED = """#version 450
layout(binding = 5) readonly buffer X { float x[]; };
layout(binding = 7, %s) uniform writeonly image2D y;
layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(y, p, vec4(0.5 * x[8 * p.y + p.x]));
}"""
CLAMPED_HOST = """#version 450
layout(binding = 3, rgba32f) uniform writeonly image2D picture;
layout(local_size_x = 8, local_size_y = 8) in;
float x[64], d_x[64];
vec4 d_y[64];
#define imageSize(image) ivec2(8)
#define atomicAdd(place, value) place += value
%s
void main()
{
    uint i = gl_LocalInvocationIndex;
    x[i] = float(gl_LocalInvocationID.x) - 3.5;
    d_x[i] = 0.0;
    d_y[i] = vec4(2.0, 0.0, 0.0, 0.0);
    main_bwd();
    imageStore(picture, ivec2(gl_LocalInvocationID.xy), vec4(d_x[i]));
}"""


class OtherGpus(Case):
    def derived(self, name, text, *flags):
        return self.run_tool(DSHADE, self.save(name, text), *flags).stdout

    def function(self, text, name):
        return re.search(rf"^\w+ {name}\(.*?^}}", text, re.S | re.M)[0]

    def test_quads_that_start_at_odd_coordinates(self):
        """As in an OpenGL window of odd height, or at a coarse shading rate."""
        source = self.derived("a.frag", HEIGHTS, "--bwd", "steps")
        vertex = self.glslang("a.vert", GLSL_VERTEX)
        for coordinates in ("gl_FragCoord", "(gl_FragCoord + 1.0)", "(9.0 - gl_FragCoord)", "(2.0 * gl_FragCoord)"):
            fragment = self.glslang("b.frag", source.replace("gl_FragCoord", coordinates))
            self.assert_picture(
                self.picture(vertex, fragment), lambda x, y: [(2 if x % 2 else -2) + (20 if y % 2 else -20)] * 4
            )

    def test_a_clipped_pixel_still_serves_its_neighbour(self):
        """The odd pixels are clipped, so they send no gradient, but they get the even ones'."""
        picture = self.picture(self.dshade("v.hlsl", HLSL_VERTEX), self.dshade("f.hlsl", CLIPPED))
        self.assert_picture(picture, lambda x, y: [2 * (x | 1), 2 * (x + 0.5) * (1 if x % 2 else -1), 0, 0])

    def test_sums_of_halves_where_packing_cuts_bits_off(self):
        """The odd pixels add to a subnormal half, in steps of 2.2 of its units."""
        adder = self.function(self.derived("a.comp", HALF_SUMS, "--bwd", "scaled", "--no-waves"), "add_to_d_x")
        picture = self.picture(self.glslang("b.comp", HALF_SUMS_HOST % adder.replace("(packHalf2x16", "(cut_to_half")))
        self.assertAlmostEqual(picture[0][0][0], 1.0, delta=0.02)
        self.assertAlmostEqual(picture[0][1][0], 2 * 2**-24 / 1.3e-7, delta=0.001)

    def test_a_normalized_format_clamps(self):
        """The columns store from -1.75 to 1.75."""
        for layout, passing in (("rgba8", (4, 5)), ("rgba16_snorm", (2, 3, 4, 5)), ("rgba16f", range(8))):
            source = self.derived("a.comp", CLAMPED % layout, "--bwd", "main")
            names = ("sum_of_lanes", "main_bwd_sweeps", "has_own_elements", "main_bwd")
            source = "".join(self.function(source, name) for name in names)
            source = re.sub(r"atomicExchange\((.*?), 0.0\)", r"\1", source)
            picture = self.picture(self.glslang("b.comp", CLAMPED_HOST % source))
            self.assert_picture(picture, lambda x, y, passing=passing: [float(x in passing)] * 4)

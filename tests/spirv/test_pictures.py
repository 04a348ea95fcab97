"""Draws with generated derivatives, and reads textures, push constants and specialization constants."""

from math import cos, sin

from harness import Case, needs_dxc

HLSL_VERTEX = """
struct Out { float4 position : SV_Position; float2 uv : TEXCOORD0; int scale : SCALE; };
Out main(uint id : SV_VertexID)
{
    float2 uv = 2.0 * float2(id & 1, id >> 1);
    Out result = {float4(2.0 * uv - 1.0, 0.0, 1.0), uv, 3};
    return result;
}"""
HLSL_FRAGMENT = """
float height(float2 p)
{
    float sum = 0.0;
    for (int i = 1; i <= 3; i++)
        sum += sin(i * p.x) * p.y;
    return sum;
}
float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0, nointerpolation int scale : SCALE) : SV_Target
{
    %s
    DifferentialPair<float2> p = diffPair(uv);
    float value = bwd_diff(height)(p, scale);
    float step = ddx(uv.x);
    if (position.x > 7.0)
        discard;
    return float4(value, p.d, step);
}"""
GLSL_VERTEX = """#version 450
layout(location = 0) out vec2 uv;
layout(location = 1) flat out int scale;
void main()
{
    uv = 2.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    scale = 3;
    gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
}"""
GLSL_FRAGMENT = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int scale;
layout(location = 0) out vec4 colour;
float height(vec2 p)
{
    float sum = 0.0;
    for (int i = 1; i <= 3; i++)
        sum += sin(i * p.x) * p.y;
    return sum;
}
void main()
{
    vec2 slope = vec2(0.0);
    float value = height_bwd(uv, slope, scale);
    colour = vec4(value, slope, dFdx(uv.x));
    if (gl_FragCoord.x > 7.0)
        discard;
}"""


def slopes(x, y):
    u, v = (x + 0.5) / 8, (y + 0.5) / 8
    waves = sum(sin(i * u) for i in (1, 2, 3))
    return [waves * v, 3 * v * sum(i * cos(i * u) for i in (1, 2, 3)), 3 * waves, 1 / 8] if x < 7 else [0] * 4


class Drawing(Case):
    def test_hlsl(self):
        modules = self.dshade("v.hlsl", HLSL_VERTEX), self.dshade("f.hlsl", HLSL_FRAGMENT % "")
        self.assert_picture(self.picture(*modules), slopes)

    def test_hlsl_through_glslang(self):
        fragment = self.dshade("f.hlsl", HLSL_FRAGMENT % "static int calls = 0; calls++;", through_glslang=True)
        self.assert_picture(self.picture(self.dshade("v.hlsl", HLSL_VERTEX), fragment), slopes)

    def test_glsl(self):
        vertex = self.dshade("a.vert", GLSL_VERTEX, through_glslang=True)
        fragment = self.dshade("a.frag", GLSL_FRAGMENT, "--bwd", "height", through_glslang=True)
        self.assert_picture(self.picture(vertex, fragment), slopes)


HLSL_RESOURCES = """
[[vk::binding(0)]] Texture2D image;
[[vk::binding(1)]] SamplerState smooth;
[[vk::binding(3)]] RWTexture2D<float4> picture;
[[vk::binding(4)]] cbuffer Uniforms { float first; float3 rest; float2x3 columns; row_major float2x3 rows; }
struct Pushed { float2 a; float b[3]; };
[[vk::push_constant]] Pushed pushed;
[[vk::constant_id(0)]] const int side = 2;
static const int twice = 2 * side;
float4 look(Texture2D t, SamplerState s, float2 uv) { return t.SampleLevel(s, uv, 0.5); }
"""


class Textures(Case):
    def assert_same(self, ours, theirs):
        picture = self.picture(*theirs)
        self.assertGreater(len({tuple(pixel) for row in picture for pixel in row}), 32)
        self.assert_picture(self.picture(*ours), lambda x, y: picture[y][x])

    def test_constants_and_texels(self):
        module = self.dshade(
            "a.hlsl",
            HLSL_RESOURCES
            + """[numthreads(8, 8, 1)] void main(uint2 id : SV_DispatchThreadID)
            {
                picture[id] = float4(image[id / 2].y, columns[1][2] + 100 * rows[1][2], pushed.b[id.x % 3], 0);
                picture[id].w = twice;
            }""",
        )
        self.assert_picture(self.picture(module), lambda x, y: [16 * (y // 2) + 4 * (x // 2) + 1, 2213, 2 + x % 3, 16])

    @needs_dxc
    def test_hlsl_methods(self):
        text = (
            HLSL_RESOURCES.replace("[[vk::binding(3)]] RWTexture2D<float4> picture;", "")
            + """
            float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target
            {
                uint2 id = position.xy;
                uint level = 1, width, height, levels;
                float wide, high;
                image.GetDimensions(level, width, height, levels);
                image.GetDimensions(wide, high);
                float4 rows[8] = {
                    image.Sample(smooth, 3 * uv) + image.Sample(smooth, uv, int2(1, -1)),
                    image.SampleBias(smooth, 2 * uv, 0.5) + image.CalculateLevelOfDetail(smooth, 3 * uv),
                    look(image, smooth, uv) + image.SampleLevel(smooth, uv, 1, int2(0, 1)),
                    image.SampleGrad(smooth, uv, float2(0.4, 0), float2(0, 0.1)),
                    image.Gather(smooth, uv) + image.GatherBlue(smooth, uv, int2(1, 0)),
                    image.Load(int3(id.x / 4, 1, 1)) + image.Load(int3(id.x / 4, 0, 0), int2(1, 2)),
                    float4(width + level, height, levels, wide + high + id.x),
                    float4(rest, first) + float4(mul(uv, columns), side),
                };
                return rows[id.y];
            }"""
        )
        vertex = self.dshade("v.hlsl", HLSL_VERTEX)
        self.assert_same([vertex, self.dshade("f.hlsl", text)], [vertex, self.dxc(text, profile="ps_6_0")])

    def test_glsl_functions(self):
        text = """#version 450
            layout(local_size_x_id = 0, local_size_y = 8) in;
            layout(binding = 0) uniform texture2D image;
            layout(binding = 1) uniform sampler linear;
            layout(binding = 2) uniform sampler2D both;
            layout(binding = 3, rgba32f) uniform image2D picture;
            layout(binding = 4) uniform Uniforms { float first; vec3 rest; layout(row_major) mat2x3 m; bool flag; } u;
            layout(push_constant) uniform Pushed { vec2 a; float b[3]; };
            vec4 look(sampler2D s, vec2 uv) { return textureLod(s, uv, 0.5); }
            void main()
            {
                ivec2 id = ivec2(gl_GlobalInvocationID);
                vec2 uv = (vec2(id) + 0.5) / vec2(gl_WorkGroupSize);
                vec4 rows[8] = {
                    texture(both, uv) + textureLod(sampler2D(image, linear), uv, 1.0),
                    look(both, uv) + textureLodOffset(both, uv, 0.0, ivec2(1, -1)),
                    textureGrad(both, uv, vec2(0.4, 0), vec2(0, 0.1)) + textureProjLod(both, vec4(uv, 0, 2), 0.0),
                    textureGather(both, uv, 2) + textureGatherOffset(both, uv, ivec2(1, 0)),
                    texelFetch(both, ivec2(id.x / 4, 1), 1) + texelFetchOffset(both, id / 4, 0, ivec2(1, 2)),
                    vec4(textureSize(both, 1), textureQueryLevels(both), imageSize(picture).x + id.x),
                    vec4(u.m * uv + u.rest, u.flag),
                    vec4(a, b[id.x % 3], b.length()),
                };
                imageStore(picture, id, rows[id.y]);
                imageStore(picture, id, 2.0 * imageLoad(picture, id));
            }"""
        self.assert_same([self.dshade("a.comp", text)], [self.glslang("a.comp", text)])

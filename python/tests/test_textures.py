"""Gradients through every kind of lookup, against the driver's own sampler."""

import json
import shutil
import subprocess
import warnings
from dataclasses import dataclass, replace

import dshade
import numpy as np
from dshade._native import lib
from support import Case, kernel

POINTS = 128

GLSL = """#version 460
#extension GL_EXT_nonuniform_qualifier : require
{extensions}
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform {texture};
layout(binding = 8) readonly buffer Points {{ vec4 points[]; }};
layout(binding = 9) writeonly buffer Y {{ vec4 y[]; }};
void main() {{
    uint i = 64 * gl_WorkGroupID.x + gl_LocalInvocationIndex;
    vec4 p = points[2 * i], q = points[2 * i + 1];
    y[i] = vec4({lookup});
}}"""

HLSL = """[[vk::binding(0)]] {texture};
[[vk::binding(8)]] StructuredBuffer<float4> points; [[vk::binding(9)]] RWStructuredBuffer<float4> y;
[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {{
    float4 p = points[2 * i], q = points[2 * i + 1];
    y[i] = {lookup};
}}"""


@dataclass
class Lookup:
    """`lookup` reads the texture t at p and q, whose lanes go from -0.5 to 1.5."""

    texture: str
    lookup: str
    shape: tuple
    mode: str = "bilinear,repeat"
    levels: int = 1
    halved: int = 2  # how many axes, before the channels
    count: int = 0  # of an array of textures
    is_flat: bool = False  # in its coordinates
    comparison: str = ""
    exact: str = ""  # the same lookup by the specification's formula, where drivers may approximate that

    @property
    def is_hlsl(self):
        return self.texture.lstrip("[")[0].isupper()

    def source(self):
        if self.is_hlsl:
            sampler = "SamplerComparisonState" if self.comparison else "SamplerState"
            return HLSL.format(texture=f"{self.texture}; [[vk::binding(1)]] {sampler} s", lookup=self.lookup)
        quads = "#extension GL_NV_compute_shader_derivatives : require\nlayout(derivative_group_quadsNV) in;"
        return GLSL.format(texture=self.texture, lookup=self.lookup, extensions=quads * ("Query" in self.lookup))


class Lookups(Case):
    def setUp(self):
        super().setUp()
        warnings.filterwarnings("ignore", "(?s).*is always zero", dshade.ShaderWarning)

    def texels(self, case):
        """For each texture, its levels."""
        front, plane = case.shape[: -1 - case.halved], np.array(case.shape[-1 - case.halved : -1])
        shapes = [(*front, *np.maximum(plane >> level, 1), case.shape[-1]) for level in range(case.levels)]
        return [[self.floats(*shape) for shape in shapes] for _ in range(case.count or 1)]

    def arrays(self, case, texels):
        return [dshade.mipmaps(one, case.halved) if case.levels > 1 else dshade.array(one[0]) for one in texels]

    def run_on(self, case, shader, textures, points):
        y = dshade.zeros((POINTS, 4))
        arguments = {"t": textures if case.count else textures[0]}
        if case.comparison and case.is_hlsl:
            arguments["s"] = dshade.Sampler(comparison=case.comparison)
        elif case.comparison:
            arguments["t"] = dshade.Sampler(comparison=case.comparison, texture=textures[0])
        shader(groups=POINTS // 64, points=points, y=y, **arguments)
        return y

    def by_other_compiler(self, name, source, flags):
        """The kernel, with derivatives that dshade wrote as source, and that dxc or glslang compiled."""
        shader, path, module = kernel(name, source, *flags), self.folder / name, self.folder / "a.spv"
        for direction in ("--fwd", "--bwd"):
            made = dshade.compile(name, [*flags, direction, "main"], source=source, report=True)
            path.write_bytes(made.output)
            command = ["glslang", "-V", "--target-env", "vulkan1.1", path, "-o", module]
            if name.endswith("hlsl"):
                command = ["dxc", "-spirv", "-fspv-target-env=vulkan1.1", "-T", "cs_6_6", path, "-Fo", module]
            done = subprocess.run(command, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            words = module.read_bytes()
            lib.kernel_load_derivative(shader._handle, words, len(words), json.dumps(made.report).encode())
        return shader

    def check_texels(self, case, shader, judge, textures, points, seed):
        """A lookup is linear in its texels, so the driver's value for another texture is the exact slope."""
        gradient = np.concatenate([np.ravel(level) for one in textures for level in self.levels_of(case, one.grad)])
        constant = self.run_on(
            case, judge, self.arrays(case, [[0 * level for level in one] for one in self.texels(case)]), points
        ).numpy()
        for _ in range(2):
            others = [[level - 0.6 for level in one] for one in self.texels(case)]
            slope = self.run_on(case, judge, self.arrays(case, others), points).numpy() - constant
            direction = np.concatenate([level.ravel() for one in others for level in one])
            self.close(gradient @ direction, (slope * seed).sum(), 1e-3)
        with dshade.ForwardTape(dict(zip(textures, self.arrays(case, others), strict=True))):
            y = self.run_on(case, shader, textures, points)
        self.close(y.tangent.numpy(), slope, 1e-4)

    def levels_of(self, case, gradient):
        return gradient if case.levels > 1 else [gradient]

    def check_coordinates(self, case, shader, judge, textures, points, seed):
        """Against differences, wherever those on both sides agree that there is no kink."""
        step, start, gradient = 2.0**-10, points.numpy(), points.grad
        middle, total = self.run_on(case, judge, textures, start).numpy(), 0
        for lane in range(8):
            along = np.eye(8, dtype=np.float32)[lane] * np.ones((POINTS, 1), np.float32)
            before, after = (
                self.run_on(case, judge, textures, start + side * step * along).numpy() for side in (-1, 1)
            )
            is_smooth = np.abs(after + before - 2 * middle).max(1) < 4e-3 * step + 0.02 * np.abs(after - before).max(
                1
            ) * (np.abs(after - before).max(1) < 0.1)
            self.assertGreater(is_smooth.mean(), 0.8)
            slope = ((after - before) / (2 * step))[is_smooth]
            with dshade.ForwardTape({points: along}):
                y = self.run_on(case, shader, textures, points)
            self.close(y.numpy(), self.run_on(case, shader, textures, start).numpy(), 1e-6)
            tangent = y.tangent.numpy()
            error = np.abs(tangent[is_smooth] - slope).max(1) / (0.2 + np.abs(slope).max(1))
            self.assertLess(error.max(), 0.03, f"lane {lane}")
            self.close(gradient[:, lane], (tangent * seed).sum(1), 1e-3)
            total += np.abs(slope).sum()
        self.assertEqual(total < 1, case.is_flat)

    def check(self, *cases):
        """Every other case has its derivatives compiled from source."""
        for number, case in enumerate(cases):
            with self.subTest(case.lookup, texture=case.texture, mode=case.mode):
                name, flags = "a.hlsl" if case.is_hlsl else "a.comp", ["--sampler", f"*={case.mode}"]
                if number % 2 and shutil.which("dxc"):
                    shader = self.by_other_compiler(name, case.source(), flags)
                else:
                    shader = kernel(name, case.source(), *flags)
                judge = kernel(name, replace(case, lookup=case.exact).source(), *flags) if case.exact else shader
                textures, seed = self.arrays(case, self.texels(case)), self.floats(POINTS, 4)
                points = dshade.array(self.random.uniform(-0.5, 1.5, (POINTS, 8)).astype(np.float32))
                with dshade.Tape() as tape:
                    y = self.run_on(case, shader, textures, points)
                tape.backward({y: seed})
                if case.comparison:
                    self.assertFalse(np.any(self.levels_of(case, textures[0].grad)[0]))
                else:
                    self.check_texels(case, shader, judge, textures, points.numpy(), seed)
                self.check_coordinates(case, shader, judge, textures, points, seed)

    def test_layers_and_address_modes(self):
        self.check(
            Lookup("sampler1D t", "textureLod(t, p.x, 0.0)", (5, 4), "bilinear,mirror", halved=1),
            Lookup("sampler1DArray t", "textureLod(t, vec2(p.x, 2 * p.y), q.x)", (3, 6, 4), "trilinear,border", 2, 1),
            Lookup("sampler2D t", "textureLod(t, p.xy, 0.0)", (3, 5, 3), "bilinear,border"),
            Lookup("sampler2DArray t", "textureLod(t, p.xyz * vec3(1, 1, 3), 2 * q.x)", (3, 4, 6, 4), levels=3),
            Lookup(
                "Texture2DArray<float2> t", "t.SampleLevel(s, p.xyz, 2 * q.x).xyxy", (2, 5, 6, 2), "trilinear,mirror", 3
            ),
            Lookup(
                "Texture3D t", "t.SampleLevel(s, p.xyz, q.x, int3(1, -2, 1))", (4, 2, 3, 4), "trilinear,border", 2, 3
            ),
            Lookup(
                "Texture1DArray<float> t",
                "t.SampleLevel(s, p.xy, 0, -1)",
                (2, 5, 1),
                "nearest,clamp",
                halved=1,
                is_flat=True,
            ),
        )

    def test_offsets_and_projections(self):
        self.check(
            Lookup("sampler2D t", "textureLodOffset(t, p.xy, q.x, ivec2(-2, 1))", (4, 6, 4), "trilinear,clamp", 2),
            Lookup("sampler2D t", "textureProjLod(t, vec3(p.xy, 1 + p.z), 0.0) + textureProj(t, p + 1)", (3, 5, 4)),
            Lookup("sampler3D t", "textureProjLodOffset(t, p + 1, 0.0, ivec3(1, 0, -1))", (2, 3, 4, 4), halved=3),
            Lookup(
                "texture2D t; layout(binding = 1) uniform sampler s",
                "texture(sampler2D(t, s), p.xy)",
                (3, 4, 4),
                "nearest,mirror",
                is_flat=True,
            ),
        )

    def test_levels_from_steps(self):
        self.check(
            Lookup("sampler2D t", "textureGrad(t, p.xy, 0.4 * q.xy, 0.4 * q.zw)", (8, 8, 4), "bilinear,repeat", 3),
            Lookup(
                "sampler2D t",
                "textureGrad(t, p.xy, 0.4 * q.xy, 0.4 * q.zw)",
                (8, 8, 4),
                "trilinear,repeat",
                3,
                exact="textureLod(t, p.xy, log2(3.2 * max(length(q.xy), length(q.zw))))",
            ),
            Lookup(
                "TextureCube t",
                "t.SampleGrad(s, p.xyz - 0.5, 0.3 * q.xyz, 0.3 * q.wxy)",
                (6, 8, 8, 4),
                "bilinear,clamp",
                3,
            ),
        )

    def test_cubes(self):
        self.check(
            Lookup("samplerCube t", "textureLod(t, p.xyz - 0.5, 2 * q.x)", (6, 4, 4, 4), "trilinear,repeat", 3),
            Lookup("samplerCubeArray t", "texture(t, p - vec4(0.5, 0.5, 0.5, 0))", (2, 6, 3, 3, 4), "bilinear,border"),
            Lookup(
                "TextureCube<float3> t",
                "t.SampleLevel(s, p.xyz - 0.5, 0).xyzz",
                (6, 3, 3, 3),
                "nearest,clamp",
                is_flat=True,
            ),
            Lookup(
                "TextureCubeArray<float> t", "t.SampleLevel(s, p - 0.5, q.x)", (2, 6, 2, 2, 1), "trilinear,clamp", 2
            ),
        )

    def test_gathers(self):
        four = "int2(0, 1), int2(-2, 0), int2(1, 1), int2(3, -1)"
        flat = {"is_flat": True}
        self.check(
            Lookup(
                "sampler2D t",
                "textureGather(t, p.xy) + 2 * textureGatherOffset(t, p.zw, ivec2(3 * q.xy), 2)",
                (3, 5, 4),
                "nearest,mirror",
                **flat,
            ),
            Lookup(
                "sampler2DArray t",
                f"textureGatherOffsets(t, p.xyz, ivec2[]({four.replace('int', 'ivec')}), 3)",
                (2, 3, 5, 4),
                **flat,
            ),
            Lookup("Texture2D t", f"t.GatherBlue(s, p.xy, {four}) + 2 * t.GatherAlpha(s, p.zw)", (3, 5, 4), **flat),
            Lookup(
                "Texture2D t", f"t.GatherGreen(s, p.xy, {four} * int(q.x + 1))", (3, 5, 4), "bilinear,border", **flat
            ),
            Lookup("TextureCube t", "t.GatherGreen(s, p.xyz - 0.5)", (6, 3, 3, 4), **flat),
            Lookup("Texture2D t", f"t.GatherRed(s, p.xy, {four} * int(q.x + 1))", (3, 5, 4), **flat),
        )

    def test_comparisons(self):
        self.check(
            Lookup(
                "sampler2DShadow t",
                "textureLod(t, vec3(p.xy, 0.5 + 0.2 * p.z), q.x)",
                (4, 6, 1),
                "trilinear,clamp",
                2,
                comparison="<=",
            ),
            Lookup(
                "sampler2DShadow t",
                "textureProj(t, vec4(p.xy, 0.9, 1.2 + p.w))",
                (4, 6, 1),
                "bilinear,border",
                comparison=">",
            ),
            Lookup("sampler2DArrayShadow t", "texture(t, vec4(p.xyz, 0.6))", (2, 4, 5, 1), comparison=">="),
            Lookup("samplerCubeShadow t", "texture(t, vec4(p.xyz - 0.5, 0.6))", (6, 3, 3, 1), comparison="<"),
            Lookup("samplerCubeArrayShadow t", "texture(t, p - 0.5, 0.6)", (2, 6, 3, 3, 1), comparison="<"),
            Lookup("sampler1DShadow t", "textureLod(t, vec3(p.xy, 0.6), 0.0)", (7, 1), halved=1, comparison="<"),
            Lookup("Texture2D<float> t", "t.SampleCmpLevelZero(s, p.xy, 0.6, int2(1, 0))", (4, 5, 1), comparison=">"),
            Lookup("TextureCube<float> t", "t.SampleCmpLevelZero(s, p.xyz - 0.5, q.x)", (6, 3, 3, 1), comparison="<="),
            Lookup("Texture2D<float> t", "t.GatherCmp(s, p.xy, q.x)", (4, 5, 1), comparison="<", is_flat=True),
        )

    def test_loads(self):
        flat = {"is_flat": True}
        self.check(
            Lookup(
                "sampler2DArray t",
                "texelFetchOffset(t, ivec3(i % 2, 1, i % 3), int(i / 64), ivec2(1, -1))",
                (3, 4, 6, 4),
                levels=2,
                **flat,
            ),
            Lookup("sampler2DMS t", "texelFetch(t, ivec2(i % 3, i / 64), int(i % 4))", (2, 3, 4, 4), **flat),
            Lookup("samplerBuffer t", "texelFetch(t, int(i % 5))", (5, 4), halved=1, **flat),
            Lookup(
                "layout(rgba32f) imageCubeArray t",
                "imageLoad(t, ivec3(i % 2, i / 64, i % 11))",
                (2, 6, 2, 2, 4),
                **flat,
            ),
            Lookup("Texture2DMSArray<float2> t", "t.Load(int3(i % 3, 1, i / 64), i % 4).xyyx", (2, 2, 3, 4, 2), **flat),
            Lookup(
                "Texture2DArray t",
                "t.Load(int4(i % 2, 0, i % 3, i / 64), int2(1, 1)) + t[uint3(3, i % 4, 1)]",
                (3, 4, 6, 4),
                levels=2,
                **flat,
            ),
            Lookup("RWTexture2DArray<float4> t", "t[uint3(i % 3, i % 2, i / 64)]", (2, 2, 3, 4), **flat),
            Lookup("Buffer<float4> t", "t[i % 5] + t.Load(i % 3)", (5, 4), halved=1, **flat),
        )

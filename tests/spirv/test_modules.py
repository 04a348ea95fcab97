"""Entry points, stages, targets, capabilities, debug information, and what is refused."""

import re

from harness import DSHADE, Case

OUTPUT = "RWStructuredBuffer<float> y;\n"


def kernel(body, head="", group="[numthreads(4, 2, 1)]"):
    return f"{OUTPUT}{head}\n{group} void main(uint i : SV_GroupIndex) {{ {body} }}\n"


def through_glslang(body, head=""):
    return kernel(f"static int calls = 0; calls++;\n{body}", head)


class EntryPoints(Case):
    def test_a_wrong_name_is_an_error(self):
        self.assertIn("did you mean 'main'", self.refusal("a.hlsl", kernel(""), "--entry", "mein"))
        self.assertIn("no entry point 'blur'", self.refusal("a.frag", "void main() {}", "--entry", "blur"))

    def test_the_module_has_the_name(self):
        for name, text, indirect in [
            ("a.hlsl", kernel("y[0] = 7;").replace("main", "blur") + "void main() {}", False),
            ("a.hlsl", through_glslang("y[0] = 7;").replace("main", "blur"), True),
            ("a.frag", "layout(location = 0) out float c; void main() {} void blur() { c = 7.0; }", True),
        ]:
            module = self.dshade(name, text, "--entry", "blur", through_glslang=indirect)
            self.assertRegex(module.text, r'OpEntryPoint \w+ %\d+ "blur"')
            self.assertRegex(module.text, r"OpConstant %\d+ 7\n")

    def test_the_stage_is_found(self):
        geometry = """struct V { float4 p : SV_Position; };
            [maxvertexcount(1)] void main(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }"""
        ray = "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}"
        for name, text, flags, model in [
            ("a.hlsl", "float4 main() : sv_target0 { return 1; }", [], "Fragment"),
            ("a.hlsl", "float4 main(float4 p : P) : SV_Position { return p; }", [], "Vertex"),
            ("a.hlsl", '[shader("pixel")] void main() {}', [], "Fragment"),
            ("a.vert.hlsl", "void main() {}", [], "Vertex"),
            ("a.hlsl", geometry, [], "Geometry"),
            ("a.glsl", "#version 450\n#pragma shader_stage(fragment)\nvoid main() {}", [], "Fragment"),
            ("a.glsl", "layout(local_size_x = 2) in; void main() {}", [], "GLCompute"),
            ("a.vert", "void main() {}", ["--stage", "fragment"], "Fragment"),
            ("a.rgen", ray, [], "RayGeneration"),
        ]:
            module = self.build(DSHADE, self.save(name, text), *flags, "-o")
            self.assertIn(f"OpEntryPoint {model}", module.text)
        self.assertIn("--stage", self.refusal("a.glsl", "void main() {}"))

    def test_the_source_can_tell_its_target(self):
        self.dshade("a.hlsl", "#if !__spirv__\n#error\n#endif\n" + kernel(""))
        self.dshade("a.comp", "#version 450\n#if VULKAN != 100\n#error\n#endif\nvoid main() {}")


class Contents(Case):
    def test_versions(self):
        for target, version in [("vulkan1.0", "1.0"), ("vulkan1.1", "1.3"), ("vulkan1.2", "1.5"), ("vulkan1.3", "1.6")]:
            for name, text, indirect, wanted in [
                ("a.hlsl", kernel("y[i] = 1;"), False, version),
                ("a.hlsl", through_glslang("y[i] = 1;"), True, min(version, "1.3")),
                ("a.frag", "void main() {}", True, version),
            ]:
                module = self.dshade(name, text, f"--target-env={target}", through_glslang=indirect)
                self.assertIn(f"; Version: {wanted}", module.text)
                self.run_tool("spirv-val", "--target-env", target, module.path)
        self.assertIn("vulkan1.1", self.refusal("a.hlsl", kernel("y[i] = WaveActiveSum(i);"), "--target-env=vulkan1.0"))

    def test_only_the_capabilities_that_are_used(self):
        halves = "RWStructuredBuffer<float16_t> h;"
        for head, body, capabilities in [
            ("double unused(double x) { return x; }", "half x = y[0]; y[1] = x * x;", ""),
            (halves, "half x = h[1]; h[0] = (float)x * y[0];", "StorageBuffer16BitAccess"),
            (halves, "h[0] = h[1] * h[2];", "StorageBuffer16BitAccess Float16"),
            ("", "y[0] = (float16_t)y[1];", "Float16"),
            ("", "double x = y[0]; y[1] = x * x;", "Float64"),
            ("RWStructuredBuffer<uint64_t> n;", "InterlockedMax(n[0], i);", "Int64 Int64Atomics"),
            ("", "y[i] = WaveActiveSum(y[i]);", "GroupNonUniformArithmetic"),
            ("", "y[i] = ddx_fine(y[i]);", "DerivativeControl ComputeDerivativeGroupQuads"),
            (
                "Buffer<float> all[];",
                "y[i] = all[NonUniformResourceIndex(i)][0];",
                "RuntimeDescriptorArray SampledBuffer ShaderNonUniform UniformTexelBufferArrayNonUniformIndexing",
            ),
        ]:
            declared = {
                re.sub("(NV|KHR)$", "", name) for name in self.dshade("a.hlsl", kernel(body, head)).capabilities
            }
            self.assertEqual(declared, {"Shader", *capabilities.split()})

    def test_derivative_groups(self):
        for group, mode in [
            ("[numthreads(8, 1, 1)]", "Linear"),
            ("[numthreads(4, 2, 1)]", "Quads"),
            ("[DerivativeGroupLinear] [numthreads(4, 2, 1)]", "Linear"),
            ("[DerivativeGroupQuad] [numthreads(4, 2, 1)]", "Quads"),
        ]:
            module = self.dshade("a.hlsl", kernel("y[i] = ddx(y[i]);", group=group))
            self.assertRegex(module.text, rf"OpExecutionMode %\d+ DerivativeGroup{mode}")
        self.assertIn("3 by 2", self.refusal("a.hlsl", kernel("y[i] = ddx(y[i]);", group="[numthreads(3, 2, 1)]")))

    def test_group_memory_keeps_its_initializer(self):
        text = """#version 450
            #extension GL_EXT_null_initializer : require
            layout(binding = 0) buffer Y { float y; };
            shared float sum = {};
            void main() { y = sum; }"""
        self.assertRegex(self.dshade("a.comp", text, through_glslang=True).text, r"OpVariable %\d+ Workgroup %")

    def test_precise_is_never_fused(self):
        self.assertIn(
            "NoContraction", self.dshade("a.hlsl", kernel("precise float x = y[0] * y[1] + 1; y[2] = x;")).text
        )
        self.assertNotIn("NoContraction", self.dshade("a.hlsl", kernel("y[2] = y[0] * y[1] + 1;")).text)

    def test_names_and_lines(self):
        self.save("shape.h", "\n\nfloat shape(float x)\n{\n    float wave = sin(x);\n    return wave * wave;\n}\n")
        body = "\nfloat d = 0;\nshape_bwd(y[0], d, 1.0);\ny[i] = d + shape(y[1]);\n"
        for text, indirect in [
            (kernel(body, '#include "shape.h"'), False),
            (through_glslang(body, '#include "shape.h"'), True),
        ]:
            plain = self.dshade("a.hlsl", text, "--bwd", "shape", through_glslang=indirect)
            self.assertNotIn("OpLine", plain.text)
            module = self.dshade("a.hlsl", text, "--bwd", "shape", "-g", through_glslang=indirect)
            lines = {
                (module.definitions[file][1], int(line))
                for file, line in re.findall(r"OpLine (%\d+) (\d+)", module.text)
            }
            self.assertLessEqual({('"shape.h"', 3), ('"shape.h"', 5), ('"a.hlsl"', 6 + indirect)}, lines)
            self.assertLessEqual(max(line for file, line in lines if file == '"shape.h"'), 7)
            self.assertLessEqual({"y"} if indirect else {"y", "shape_bwd", "wave"}, set(plain.names.values()))

    def test_registers_that_vulkan_would_confuse(self):
        head = "Texture2D t : register(t1); SamplerState s : register(s1); StructuredBuffer<float> x : register(t%d);"
        text = kernel("y[0] = x[0] + t.SampleLevel(s, 0.0, 0).x;", head).replace("> y;", "> y : register(u2);")
        self.assertIn("both at binding 2", self.run_tool(DSHADE, "-S", self.save("a.hlsl", text % 2)).stderr)
        self.assertEqual("", self.run_tool(DSHADE, "-S", self.save("a.hlsl", text % 3)).stderr)

    def test_disassembly(self):
        said = self.run_tool(DSHADE, "-S", self.save("a.hlsl", kernel("y[i] = 2;"))).stdout
        self.run_tool("spirv-as", "--target-env", "vulkan1.1", self.save("a.spvasm", said), "-o", "a.spv")
        self.run_tool("spirv-val", "a.spv")
        self.assertIn("OpStore", said)


class Refusals(Case):
    def test_errors_of_glslang_are_at_the_users_line(self):
        self.save("part.h", "float g(float x) { return x * x; }\n\nfloat h() { return missing; }\n")
        for version in ["450", "310 es\nprecision highp float;"]:
            text = f'#version {version}\n#include "part.h"\nvoid main() {{}}'
            self.assertRegex(self.refusal("a.frag", text, "--fwd", "g"), r"^part.h:3:20: error: 'missing'")
        text = "#version 450\nfloat g(float x) { return x * x; }\nvoid main()\n{\n    int n = 1.5;\n}"
        self.assertRegex(self.refusal("a.frag", text, "--bwd", "g"), r"^a.frag:5:11: error: ")
        text = "#version 450\n\n#extension GL_missing : require\nvoid main() {}"
        self.assertRegex(self.refusal("a.frag", text), r"^a.frag:3:1: error: '#extension'")

    def test_a_mistake_in_hlsl(self):
        self.assertRegex(self.refusal("a.hlsl", kernel("y[0] = missing;")), r"^a.hlsl:3:\d+: error: .*'missing'")

    def test_a_crash_of_glslang_is_an_error(self):
        text = kernel("b.Store2(i);", "RWByteAddressBuffer b;")
        said = self.refusal("a.hlsl", text)
        self.assertRegex(said, r"^a.hlsl:3:\d+: error: .*'Store2'")
        self.assertIn("glslang crashed", said)

    def test_recursion(self):
        text = kernel("y[0] = g(i);", "float g(uint n) { return n ? g(n - 1) : 1; }")
        self.assertRegex(self.refusal("a.hlsl", text), "^a.hlsl:2:.*recursion")

    def test_an_invalid_module_is_not_written(self):
        head = "cbuffer C { float4 a : packoffset(c0); float b : packoffset(c0.y); }"
        self.assertIn("not valid for Vulkan", self.refusal("a.hlsl", kernel("y[0] = a.x + b;", head)))

    def test_what_glslang_gets_wrong(self):
        head = "float2x2 m, n; bool bump(inout float x) { return ++x > 1; } float rest(float x) { return x % 2; }"
        for body, word in [
            ("y[0] = fmod(y[1], 2);", "'fmod'"),
            ("y[0] = lit(y[1], y[2], y[3]).z;", "'lit'"),
            ("y[0] = ldexp(y[1], y[2]);", "'ldexp'"),
            ("y[0] = WavePrefixSum(y[1]);", "'WavePrefixSum'"),
            ("y[0] = rest(y[1]);", "'%'"),
            ("y[0] = ((int)i - 5) % 3;", "'%'"),
            ("y[0] = (m * n)[0][0];", "two matrices"),
            ("float2x2 k = m; k *= n; y[0] = k[0][0];", "two matrices"),
            ("y[0] = (m * n)[0][0] + calls++;", "two matrices"),
            ("if (i > 1 && bump(y[0])) y[1] = 1;", "side effect"),
            ("y[0] = i > 1 ? y[1]++ : 0;", "side effect"),
        ]:
            self.assertRegex(self.refusal("a.hlsl", through_glslang(body, head)), f"error: .*{word}.* glslang", body)
        harmless = "y[i % 2u] = i > 1 && y[0] > sin(y[1]) ? (2 * m)[0][0] * mul(m, n)[1][1] : 0;"
        self.dshade("a.hlsl", through_glslang(harmless, head), through_glslang=True)

    def test_an_overload_that_calls_another(self):
        head = "static float n; float g(float x) { %s return x; } float g(float2 x) { return g(x.x); }"
        body = "y[0] = i > 1 ? g(y[1].xx) : 0;"
        self.dshade("a.hlsl", through_glslang(body, head % ""), through_glslang=True)
        self.assertIn("side effect", self.refusal("a.hlsl", through_glslang(body, head % "n++;")))

    def test_a_status_is_not_taken_for_an_offset(self):
        for head, place in [("RWTexture2D<float> t;", "int2(0, 0)"), ("Buffer<float> t;", "0")]:
            text = kernel(f"uint status = 3; y[0] = t.Load({place}, status);", head)
            self.assertIn("'Load' is not supported", self.refusal("a.hlsl", text))

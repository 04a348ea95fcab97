"""What --report-json says beyond the module's decorations, which tests/reports.py compares."""

import json
import random
import re
import subprocess
import sys

from harness import DSHADE, ROOT, Case, needs_dxc

sys.path.append(str(ROOT / "tests"))
import reports

COMPUTE = "#version 450\nlayout(local_size_x = 4) in;\n"


def extensions(*names):
    return "".join(f"#extension GL_{name} : require\n" for name in names)


def by_name(kernel):
    return {binding["name"]: binding for binding in kernel["bindings"]}


def picked(kernel, *keys):
    return {name: tuple(binding.get(key) for key in keys) for name, binding in by_name(kernel).items()}


class ReportCase(Case):
    def kernels(self, name, text, *flags, output="out.spv"):
        done = self.run_tool(DSHADE, self.save(name, text), *flags, "--report-json", "report.json", "-o", output)
        self.said = done.stderr
        report = json.loads((self.folder / "report.json").read_text())
        if output.endswith(".spv"):
            reports.check(report, self.folder / output, name.endswith(".hlsl"))
        return report["kernels"]

    def kernel(self, *arguments, **options):
        (kernel,) = self.kernels(*arguments, **options)
        return kernel


class Roles(ReportCase):
    def test_a_plain_kernel_on_both_routes(self):
        text = """cbuffer Settings { float radius; uint spare; }; float loose;
            RWStructuredBuffer<float> only_read, stored, idle; RWByteAddressBuffer counted; RWTexture2D<float> image;
            AppendStructuredBuffer<uint> list; Texture2D<float2> picture; [SamplerMode(nearest, mirror)] SamplerState s;
            void put(RWTexture2D<float> to, float x) { to[int2(0, 0)] = x; }
            [numthreads(2, 3, 4)] void main() { ROUTE
                stored[0] = only_read[0] * radius + loose; counted.InterlockedAdd(0, n); list.Append(n);
                put(image, picture.SampleLevel(s, 0.5, 0).x); }"""
        for route in ("uint n = 1;", "static uint n; n++;"):
            kernel = self.kernel("a.hlsl", text.replace("ROUTE", route))
            self.assertEqual((kernel["pass"], kernel["group_size"], kernel["unused"]), ("plain", [2, 3, 4], ["idle"]))
            wanted = {
                **dict.fromkeys(("radius", "loose", "only_read", "picture", "s"), ("input", "read")),
                **dict.fromkeys(("stored", "image", "list"), ("output", "write")),
                "spare": ("input", "none"),
                "counted": ("output", "read_write"),
                "counter.var.list": ("counter", "read_write"),
            }
            self.assertEqual(picked(kernel, "role", "access"), wanted)
            found = by_name(kernel)
            self.assertEqual((found["s"]["filter"], found["s"]["address"]), ("nearest", "mirror"))
            self.assertEqual((found["picture"]["channels"], found["counted"]["by_bytes"]), (2, True))
            self.assertEqual((found["spare"]["block"]["name"], found["spare"]["offset"]), ("Settings", 4))
            self.assertEqual(found["counter.var.list"]["of"], "list")

    def test_members_of_one_block_have_their_own_roles(self):
        text = COMPUTE + "buffer B { float scale; uint count; float y[]; }; void main() { y[0] = scale; }"
        wanted = {"scale": ("input", "read"), "count": ("input", "none"), "y": ("output", "write")}
        self.assertEqual(picked(self.kernel("a.comp", text), "role", "access"), wanted)

    def test_a_backward_kernel_describes_the_output_that_it_does_not_use(self):
        text = """StructuredBuffer<float3> x; RWStructuredBuffer<float2> y; cbuffer C { float gain; };
            [DerivativeOf(y)] RWStructuredBuffer<float2> d_y;
            struct G { float gain; }; [DerivativeOf(C)] RWStructuredBuffer<G> d_c;
            [numthreads(1, 1, 1)] void main() { y[0] = gain * x[0].xy; }"""
        found = by_name(self.kernel("a.hlsl", text, "--bwd", "main"))
        self.assertEqual([found["y"][key] for key in ("role", "access", "twin")], ["output", "none", "d_y"])
        self.assertEqual((found["y"]["type"]["stride"], found["x"]["must_be_unchanged"]), (8, True))
        self.assertEqual((found["gain"]["twin"], found["gain"]["twin_member"]), ("d_c", "gain"))

    def test_only_a_kernel_with_a_long_loop_has_the_tape(self):
        text = """StructuredBuffer<float3> x; RWStructuredBuffer<float3> y; uint n;
            [numthreads(1, 1, 1)] void brief() { y[0] = sin(x[0]); }
            [numthreads(1, 1, 1)] void main() {
                float3 v = x[0];
                for (uint i = 0; i < n; i++) v = sin(v.yzx + x[i]);
                y[0] = v; }"""
        flags = "--bwd", "brief", "--bwd", "main", "--tape"
        brief, main = self.kernels("a.hlsl", text, *flags, output="out.hlsl")
        self.assertNotIn("tape", by_name(brief))
        found = picked(main, "role", "access", "bytes_per_trip")["tape"]
        self.assertEqual(found, ("tape", "read_write", 13))
        self.assertIn(f"'tape', at binding {by_name(main)['tape']['binding']}", self.said)
        for kernel in self.kernels("a.hlsl", text, *flags, "--target", "webgpu", output="out.hlsl"):
            self.assertNotIn("tape", by_name(kernel))

    def test_twins_of_a_plain_kernel_that_calls_a_derivative(self):
        text = """StructuredBuffer<float> w; [DerivativeOf(w)] RWStructuredBuffer<float> d_w;
            float f(float x) { return x * w[0]; }
            [numthreads(1, 1, 1)] void main() { var x = diffPair(2.0); bwd_diff(f)(x, 1.0); }"""
        wanted = {"w": ("input", None, "d_w"), "d_w": ("twin", "w", None)}
        self.assertEqual(picked(self.kernel("a.hlsl", text), "role", "of", "twin"), wanted)

    def test_namesakes_in_namespaces(self):
        text = """namespace a { StructuredBuffer<float> x; } namespace b { RWStructuredBuffer<int> x; }
            [numthreads(1, 1, 1)] void main() { b::x[0] = a::x[0]; }"""
        self.assertEqual(
            picked(self.kernel("a.hlsl", text), "role", "binding"), {"a::x": ("input", 0), "b::x": ("output", 1)}
        )

    def test_buffer_references(self):
        text = COMPUTE + extensions("EXT_buffer_reference")
        text += """layout(buffer_reference) readonly buffer In { float v[]; };
            layout(buffer_reference) buffer Out { vec2 v[]; };
            layout(push_constant) uniform P { uint n; In x; Out y; } p; void main() { p.y.v[p.n] = vec2(p.x.v[0]); }"""
        plain = picked(self.kernel("a.comp", text), "kind", "role", "offset")
        self.assertEqual(
            (plain["p.x"], plain["p.y"]), (("buffer_reference", "input", 8), ("buffer_reference", "output", 16))
        )
        kernel = self.kernel("a.comp", text, "--bwd", "main", "--atomics", "exchange")
        twin = by_name(kernel)[by_name(kernel)["p.x"]["twin"]]
        self.assertEqual(twin["holds"]["members"], by_name(kernel)["p.x"]["type"]["members"])
        self.assertEqual(kernel["push_constants"], {"name": "p", "size": 40})
        self.assertIn("bufferDeviceAddress", kernel["features"])


class Views(ReportCase):
    """A twin that is declared as integers holds floats exactly where its resource does."""

    def assert_holds_as_primal(self, name, text, *flags):
        found = by_name(self.kernel(name, text, "--bwd", "main", *flags))
        self.assertNotIn("float", json.dumps(found["d_x"]["type"]))
        nameless = [
            re.sub(r'"name": "(d_x_block|X)"', "", json.dumps(t)) for t in (found["d_x"]["holds"], found["x"]["type"])
        ]
        self.assertEqual(*nameless)

    def test_hlsl(self):
        body = "RWStructuredBuffer<float> y; [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { y[i] = READ; }"
        record = "struct S { float3 p; int k; row_major float2x3 a[2]; column_major float3x2 b; };"
        for head, read in (
            (f"{record} StructuredBuffer<S> x;", "x[0].p.y * x[1].a[1][0][2] * x[0].b[2][1]"),
            ("StructuredBuffer<float2x3> x;", "x[0][1][2]"),
        ):
            self.assert_holds_as_primal("a.hlsl", head + body.replace("READ", read))
        halves = "StructuredBuffer<float16_t4> x; [DerivativeOf(x)] RWStructuredBuffer<float16_t4> d_x;"
        self.assert_holds_as_primal("a.hlsl", halves + body.replace("READ", "x[0].y"), "--wrt", "x")

    def test_glsl(self):
        body = "buffer Y { float y[]; }; void main() { y[gl_GlobalInvocationID.x] = READ; }"
        for head, read in (
            ("buffer X { mat2x3 x[]; };", "x[0][1][2]"),
            ("buffer X { float a; mat3x2 m[]; } x;", "x.a * x.m[0][2][1]"),
        ):
            self.assert_holds_as_primal("a.comp", COMPUTE + head + body.replace("READ", read), "--atomics", "exchange")

    def test_a_typed_buffer_has_the_format_of_its_view(self):
        text = """Buffer<float> x; [DerivativeOf(x)] RWBuffer<float> d_x; RWStructuredBuffer<float> y;
            [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { y[i] = x[0]; }"""
        twin = by_name(self.kernel("a.hlsl", text, "--bwd", "main", "--wrt", "x"))["d_x"]
        self.assertEqual(
            (twin["kind"], twin["format"], twin["holds"]["scalar"]), ("storage_texel_buffer", "r32ui", "float32")
        )


class Stages(ReportCase):
    def test_each_entry_point_of_a_file_and_no_helper(self):
        text = """struct V { float4 at : SV_Position; nointerpolation float2 uv : TEXCOORD0; };
            float4 unused(V v) { return v.at; } V moved(V v) { v.at += 1; return v; }
            V vs(float3 p : POSITION) { V v = (V)0; v.at.xyz = p; return moved(v); }
            float4 ps(V v) : SV_Target1 { return v.uv.x; }
            [numthreads(1, 1, 1)] void cs() {}"""
        vertex, pixel, compute = self.kernels("a.hlsl", text, output="out.hlsl")
        self.assertEqual(
            [(k["entry"], k["stage"]) for k in (vertex, pixel, compute)],
            [("vs", "vert"), ("ps", "frag"), ("cs", "comp")],
        )
        self.assertEqual([(p["semantic"], p["location"]) for p in pixel["outputs"]], [("SV_Target1", 1)])
        self.assertEqual([(p["name"], p.get("flat")) for p in pixel["inputs"]], [("at", None), ("uv", True)])
        self.assertEqual((self.said, (self.folder / "out.hlsl").read_text()), ("", text))
        self.assertEqual(self.kernel("a.hlsl", text, "--entry", "ps"), pixel)

    def test_a_glsl_fragment_shader(self):
        text = """#version 450
            layout(binding = 2) [SamplerMode(bilinear, repeat)] uniform sampler2DArray t[3];
            layout(binding = 3) uniform sampler2DShadow shadow;
            layout(input_attachment_index = 1, binding = 4) uniform subpassInput behind;
            layout(binding = 5, rg16f) writeonly uniform image2D marks;
            layout(location = 1) flat in int k; layout(location = 0, index = 1) out vec4 colour;
            void main() { colour = texture(t[k], vec3(0)) * texture(shadow, vec3(0)) + subpassLoad(behind);
                imageStore(marks, ivec2(gl_FragCoord), colour); }"""
        kernel = self.kernel("a.frag", text)
        found = by_name(kernel)
        self.assertEqual([found["t"][key] for key in ("array", "arrayed", "filter")], [{"length": 3}, True, "bilinear"])
        self.assertEqual((found["shadow"]["compares"], found["behind"]["attachment"]), (True, 1))
        self.assertEqual((found["marks"]["role"], found["marks"]["format"]), ("output", "rg16f"))
        self.assertCountEqual(
            kernel["features"], ["dualSrcBlend", "fragmentStoresAndAtomics", "shaderSampledImageArrayDynamicIndexing"]
        )
        self.assertEqual(self.kernel("a.frag", text, output="out.frag"), kernel)

    def test_specialization_constants(self):
        text = "#version 450\n" + extensions("EXT_shader_explicit_arithmetic_types")
        text += """layout(local_size_x = 8, local_size_y_id = 7, local_size_y = 2) in;
            layout(constant_id = 1) const int N = 3; layout(constant_id = 2) const bool B = true;
            layout(constant_id = 3) const float F = -0.1; layout(constant_id = 4) const float16_t H = -1.5hf;
            layout(constant_id = 5) const int I = -4; layout(constant_id = 6) const double D = 0.1lf;
            buffer Y { float y[LENGTH]; }; void main() { y[N] = B ? F * float(H) * I : float(D); }"""
        for length, said in (
            ("9", {"length": 9}),
            ("N", {"length": None, "length_id": 1}),
            ("N * 2", {"specialized": True}),
        ):
            for target in ("vulkan1.1", "vulkan1.3"):
                kernel = self.kernel(
                    "a.comp", text.replace("LENGTH", length).replace("y[N] =", "y[N - 1] ="), "--target-env", target
                )
                sizes = [kernel[key] for key in ("group_size", "default_group_size", "group_size_ids")]
                self.assertEqual(sizes, [[8, 0, 1], [8, 2, 1], [None, 7, None]])
                defaults = {constant["name"]: constant["default"] for constant in kernel["specialization_constants"]}
                self.assertEqual(defaults, {"N": 3, "B": True, "F": -0.100000001, "H": -1.5, "I": -4, "D": 0.1})
                self.assertLessEqual(said.items(), by_name(kernel)["y"]["type"].items())

    def test_source_has_the_bindings_that_glslang_would_give(self):
        text = (
            COMPUTE
            + "buffer A { float a[]; }; buffer X { float x[]; }; buffer Y { float y[]; }; void main() { y[0] = x[0]; }"
        )
        kernel = self.kernel("a.comp", text, output="out.comp")
        reports.check({"kernels": [kernel]}, self.glslang("b.comp", text, "--auto-map-bindings").path, False)

    @needs_dxc
    def test_source_has_the_layout_that_dxc_would_give(self):
        text = """cbuffer C : register(b1, space2) { float a; float3 b; float2 c[2]; float2x3 m; half h; };
            RWStructuredBuffer<float> y : register(u0); [numthreads(1, 1, 1)] void main() { y[0] = a; }"""
        for flags in ((), ("-enable-16bit-types",)):
            kernel = self.kernel("a.hlsl", text, *flags, output="out.hlsl")
            reports.check({"kernels": [kernel]}, self.dxc(text, *flags).path, True)

    def test_source_that_is_not_for_vulkan(self):
        text = """#version 430
            layout(local_size_x = 4) in; uniform float gain; layout(binding = 3) buffer Y { float y[]; };
            void main() { y[0] = gain; }"""
        kernel = self.kernel("a.comp", text, "--fwd", "main", output="out.comp")
        self.assertRegex(
            self.said, r"a.comp:3:\d+: warning: the report of 'main' is incomplete(.|\n)*note: at a.comp:2: "
        )
        self.assertEqual((kernel["complete"], kernel["group_size"]), (False, [4, 1, 1]))
        self.assertEqual(picked(kernel, "role", "binding", "twin")["y"], ("output", 3, "d_y"))


class Mapping(ReportCase):
    """python/tests checks the numbers that these kernels give."""

    def test_values_and_their_buffers(self):
        text = """struct S { half h[2]; double d; bool on; }; float map_count;
            int f(S s, inout float2x3 m, Texture2D t, out double y)
            { y = s.d * s.h[1] * map_count * t[uint2(0, 0)].x; return 1; }"""
        kernel = self.kernel("a.hlsl", text, "--map", "f", "--bwd", "main")
        s, m, t, y, result = kernel["map"]["values"]
        self.assertEqual((list(s["inputs"]), "outputs" in s), (["float32", "float64", "int32"], False))
        self.assertEqual(s["type"]["members"][0]["type"]["element"]["scalar"], "float32")
        self.assertEqual((m["type"]["rows"], m["type"]["columns"], list(m["outputs"])), (2, 3, ["float32"]))
        self.assertEqual((t["type"]["kind"], result["name"], "inputs" in y), ("resource", None, False))
        self.assertNotEqual(kernel["map"]["count"], "map_count")
        self.assertEqual(by_name(kernel)[y["outputs"]["float64"]]["role"], "output")

    def test_a_function_of_a_shader_for_opengl(self):
        text = """#version 330
            in vec2 uv; out vec4 colour; uniform float gain, spare; layout(location = 3) uniform vec3 tints[2];
            vec3 f(mat2x3 m) { return gain * m[1] * tints[1]; } void main() { colour = uv.xyxy; }"""
        kernel = self.kernel("a.frag", text, "--map", "f", "--bwd", "main")
        shape = kernel["map"]["values"][0]["type"]
        self.assertEqual((kernel["stage"], shape["rows"], shape["columns"]), ("comp", 3, 2))
        self.assertEqual(picked(kernel, "kind", "twin")["tints"], ("uniform_buffer", "d_tints"))

    def test_refusals(self):
        text = """float f(float x) { return x; } float f(float2 x) { return x.y; }
            float slope(float x) { return ddx(x); } float g(float x) { return slope(x); }
            interface I { float get(); }; struct A : I { float get() { return 1; } }; float h(I i) { return i.get(); }
            struct Holder { Texture2D t; }; float k(Holder holder) { return 1; }"""
        for flags, cause in (
            (["--map", "f"], "'f' has 2 overloads"),
            (["--map", "g"], "a.hlsl:2:43: error: 'ddx' is not supported with --map"),
            (["--map", "h"], "--map with an interface in 'i' is not supported"),
            (["--map", "k"], "--map with a resource in 'holder' is not supported"),
            (["--map", "f(float)", "--share", "y"], "'y' is not an input"),
            (["--share", "x"], "--share needs --map"),
        ):
            done = subprocess.run([DSHADE, self.save("a.hlsl", text), *flags], cwd=self.folder, capture_output=True)
            self.assertIn(cause, done.stderr.decode())
            self.assertNotEqual(done.returncode, 0)


class Needs(ReportCase):
    def test_atomics_and_waves(self):
        head = COMPUTE + extensions(
            "EXT_shader_atomic_float", "EXT_shader_atomic_int64", "KHR_shader_subgroup_arithmetic"
        )
        head += extensions("EXT_shader_explicit_arithmetic_types", "EXT_shader_subgroup_extended_types_int64")
        head += "buffer B { float f; FIELD }; shared float s;"
        for body, field, wanted in (
            ("f = subgroupAdd(f);", "", []),
            ("atomicAdd(f, 1.0);", "", ["shaderBufferFloat32AtomicAdd"]),
            (
                "atomicAdd(s, 1.0); atomicExchange(f, 1.0);",
                "",
                ["shaderSharedFloat32AtomicAdd", "shaderBufferFloat32Atomics"],
            ),
            (
                "atomicAdd(n, subgroupAdd(n));",
                "uint64_t n;",
                ["shaderInt64", "shaderBufferInt64Atomics", "shaderSubgroupExtendedTypes"],
            ),
        ):
            kernel = self.kernel("a.comp", f"{head.replace('FIELD', field)} void main() {{ {body} }}")
            self.assertCountEqual(kernel["features"], wanted)
            self.assertEqual(kernel["subgroup_operations"], ["basic", "arithmetic"] if "subgroup" in body else [])
            self.assertEqual("VK_EXT_shader_atomic_float" in kernel["extensions"], "1.0" in body)

    def test_a_layout_needs_just_what_the_validator_asks_for(self):
        chance, seen = random.Random(1), set()
        options = {
            "scalarBlockLayout": "--scalar-block-layout",
            "uniformBufferStandardLayout": "--uniform-buffer-standard-layout",
        }

        def fields(types):
            return "".join(
                f"{chance.choice(types)} m{i}{chance.choice(('', '', '', '[2]'))};" for i in range(chance.randint(1, 3))
            )

        for _ in range(60):
            plain = ("float", "vec2", "vec3", "vec4", "mat2", "mat3x2", "mat2x3")
            block = f"layout({chance.choice(('scalar', 'std430'))}) {chance.choice(('uniform', 'buffer'))} B"
            text = COMPUTE + extensions("EXT_scalar_block_layout") + f"struct S {{ {fields(plain)} }};"
            text += f"{block} {{ float f; {fields((*plain, 'S', 'S'))} }};"
            text += "buffer Y { float y; }; void main() { y = f; }"
            features = tuple(self.kernel("a.comp", text)["features"])
            seen.add(features)
            for feature in ((), ("uniformBufferStandardLayout",), ("scalarBlockLayout",)):
                command = [
                    "spirv-val",
                    "--target-env",
                    "vulkan1.1",
                    *map(options.get, feature),
                    self.folder / "out.spv",
                ]
                if subprocess.run(command, capture_output=True, check=False).returncode == 0:
                    break
            self.assertEqual(features, feature, text)
        self.assertEqual(len(seen), 3)

"""Offsets, strides, bindings and locations, against those that DXC and glslang assign."""

import random
import re

from harness import DSHADE, Case, needs_dxc

SEEDS = range(6)
STRUCTS = 8


def random_structs(seed, types, qualifiers):
    """Structs S0, S1, … that hold earlier ones. Each has a float `x`."""
    chance, lines = random.Random(seed), []
    for number in range(STRUCTS):
        fields = ["float x;"] if chance.random() < 0.5 else []
        for field in range(chance.randint(1, 6)):
            name = f"S{chance.randrange(number)}" if number and chance.random() < 0.2 else chance.choice(types)
            qualifier = chance.choice(qualifiers) if "x" in name else ""
            depth = min(chance.choice([0, 0, 0, 1, 1, 2]), 1 if "x" in name else 2)  # DXC loses deeper matrices' order
            lengths = "".join(f"[{chance.randint(1, 3)}]" for _ in range(depth))
            fields.append(f"{qualifier} {name} f{field}{lengths};")
        if fields[0] != "float x;":
            fields.append("float x;")
        lines.append(f"struct S{number} {{ {' '.join(fields)} }};")
    return "\n".join(lines) + "\n"


def hlsl_buffers(structs):
    names = range(STRUCTS)
    buffers = "".join(
        f"StructuredBuffer<S{n}> s{n};\ncbuffer C{n} {{ float a{n}; S{n} c{n}; float b{n}; }}\n" for n in names
    )
    reads = " + ".join(f"s{n}[0].x + c{n}.x" for n in names)
    return f"""{structs}{buffers}[[vk::push_constant]] S3 pushed;
        RWStructuredBuffer<float> y;
        [numthreads(1, 1, 1)] void main() {{ y[0] = pushed.x + {reads}; }}"""


def through_glslang(text):
    """With a static local that changes, which the direct route lacks."""
    return re.sub(r"(main\(.*?\)\s*\{)", r"\1 static int calls = 0; calls++;", text, flags=re.DOTALL)


class Hlsl(Case):
    TYPES = "float float2 float3 float4 int3 uint2 bool bool3 float2x2 float3x3 float2x3 float4x3 float3x4 float3x2"

    def assert_as_dxc(self, text, *flags, profile="cs_6_6", both_routes=True):
        wanted = self.dxc(text, *flags, profile=profile).interface()
        self.assertEqual(self.dshade("a.hlsl", text, "--target-env=vulkan1.2", *flags).interface(), wanted)
        if both_routes:
            self.assertEqual(
                self.dshade("a.hlsl", through_glslang(text), *flags, through_glslang=True).interface(), wanted
            )

    def assert_random(self, more_types, *flags, both_routes=False):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                structs = random_structs(seed, f"{self.TYPES} {more_types}".split(), ["", "row_major", "column_major"])
                self.assert_as_dxc(hlsl_buffers(structs), *flags, both_routes=both_routes)

    @needs_dxc
    def test_random_structs(self):
        self.assert_random("half half3 min16float2 float1x3 float3x1 float1")

    @needs_dxc
    def test_random_structs_of_16_and_64_bits(self):
        types = "half half2 half3 half4 half3x3 half2x4 uint16_t3 double double2 double3 double4 uint64_t2 double2x3"
        self.assert_random(types, "-enable-16bit-types")

    @needs_dxc
    def test_random_structs_through_glslang(self):
        self.assert_random("half3 double double3", both_routes=True)
        self.assert_random("half half2 half3 half4 half3x3", "-enable-16bit-types", "-Zpr", both_routes=True)

    def test_what_glslang_cannot_be_brought_to(self):
        for head, body, word in [
            ("RWTexture2D<float3> t;", "t[uint2(0, 0)] = 1;", "image format of 't'"),
            ('[[vk::image_format("rgba8")]] RWTexture2D<float4> t;', "t[uint2(0, 0)] = 1;", "image format of 't'"),
            (
                "struct S { float a; float3 b; }; RWStructuredBuffer<S> s;",
                "uint n, k; s.GetDimensions(n, k); s[0].a = k;",
                "stride of 's'",
            ),
            ("RWStructuredBuffer<float1x3> s;", "s[0] = 1;", "layout of 's'"),
            ("RWTexture2D<float4> t[]; uint k;", "t[k][uint2(0, 0)] = 1;", "open length of 't'"),
        ]:
            text = through_glslang(f"{head} [numthreads(1, 1, 1)] void main() {{ {body} }}")
            self.assertIn(word, self.refusal("a.hlsl", text))

    @needs_dxc
    def test_no_pragma_reaches_the_argument_of_a_template(self):
        text = """template <typename T> struct Box { T m; };
            StructuredBuffer<Box<float2x3> > x; RWStructuredBuffer<float> y;
            [numthreads(1, 1, 1)] void main() { y[0] = x[0].m[0][1]; }"""
        self.assert_as_dxc("#pragma pack_matrix(row_major)\n" + text, both_routes=False)
        self.assert_as_dxc(text, "-Zpr", both_routes=False)

    def test_an_awkward_struct(self):
        module = self.dshade(
            "a.hlsl",
            """struct Inner { float16_t a; float16_t3 b; };
            struct S { float a; float3 b; float3 c[2]; row_major float2x3 d; float2x3 e; Inner f[2]; float2 g; };
            RWStructuredBuffer<S> s;
            [numthreads(1, 1, 1)] void main() { s[0].a = 1; }""",
        )
        [(_, (_, stride, fields))] = module.interface()["StorageBuffer Binding 0 DescriptorSet 0"]
        self.assertEqual([int(layout["Offset"]) for layout, _ in fields], [0, 4, 16, 48, 80, 104, 120])
        self.assertEqual(stride, {"ArrayStride": "128"})
        self.assertEqual(fields[3][0], {"Offset": "48", "MatrixStride": "16", "ColMajor": ""})
        self.assertEqual(fields[4][0], {"Offset": "80", "MatrixStride": "8", "RowMajor": ""})

    @needs_dxc
    def test_what_the_source_says(self):
        self.assert_as_dxc("""
            #pragma pack_matrix(row_major)
            typedef column_major float3x2 Columns;
            struct Placed { [[vk::offset(8)]] float a; [[vk::offset(32)]] float3x2 m; float b; Columns n; };
            cbuffer Packed { float p : packoffset(c0.y); float2 q : packoffset(c2.z); }
            ConstantBuffer<Placed> placed[2];
            tbuffer Table { float3 t[3]; float u; }
            float3 loose; float2x4 more;
            StructuredBuffer<float3> triples;
            StructuredBuffer<float3x2> matrices;
            RWStructuredBuffer<float> y;
            [numthreads(1, 1, 1)] void main()
            { y[0] = p + placed[1].a + u + loose.x + triples[0].x + matrices[0][0][0]; }""")

    @needs_dxc
    def test_a_typedef_keeps_the_order_of_its_pragma(self):
        self.assert_as_dxc("""
            typedef float2x3 Open;
            #pragma pack_matrix(row_major)
            typedef float2x3 Rows;
            cbuffer A { Open a; }
            #pragma pack_matrix(column_major /* not row_major */)
            typedef Rows Again;
            typedef float2x3 Columns;
            cbuffer B { Open b; Rows c; Again d; float2x3 e; }
            #pragma pack_matrix(row_major)
            cbuffer C { Columns f; }
            RWStructuredBuffer<float> y;
            [numthreads(1, 1, 1)] void main() { y[0] = a[0][1] + b[0][1] + f[0][1]; }""")

    @needs_dxc
    def test_bindings(self):
        text = """
            Texture2D unused;
            Texture2D<float> a : register(t2);
            [[vk::binding(1)]] SamplerState b;
            [[vk::binding(3, 2)]] ByteAddressBuffer c : register(t9);
            Buffer<uint2> d : register(t1, space2);
            float loose;
            namespace inner { RWTexture3D<int> e; }
            AppendStructuredBuffer<float> f;
            RWBuffer<float4> g : register(space2);
            [[vk::counter_binding(20)]] ConsumeStructuredBuffer<float> h;
            TextureCubeArray i[3];
            [[vk::image_format("rgba8")]] RWTexture2DArray<float4> j;
            RWStructuredBuffer<float> counted;
            [numthreads(1, 1, 1)] void main()
            {
                f.Append(a.SampleLevel(b, 0.0, 0) + c.Load(0) + d[0].x + loose + inner::e[uint3(0, 0, 0)] + g[0].x);
                counted[counted.IncrementCounter()] = h.Consume() + i[1].SampleLevel(b, 1.0, 0).x;
                j[uint3(0, 0, 0)] = 1.0;
            }"""
        self.assert_as_dxc(text, both_routes=False)
        self.assert_as_dxc(text.replace(" : register(space2)", "").replace('[[vk::image_format("rgba8")]]', ""))

    @needs_dxc
    def test_locations(self):
        text = """
            struct In { float3 p : POSITION; float3x4 m : MATRIX; uint v : SV_VertexID; float2 uv[2] : TEXCOORD0; };
            struct Out { float2 uv : TEXCOORD1; float4 p : SV_Position; int kind : KIND; };
            Out main(In i, float w : WEIGHT, out float fog : FOG)
            { fog = w; Out o = {i.uv[1], mul(i.p, i.m), i.v}; return o; }"""
        self.assert_as_dxc(text, profile="vs_6_6", both_routes=False)
        # glslang gives each element of an array a variable of its own, at the same location.
        self.assert_as_dxc(re.sub(r"uv\[\d\]", "uv", text), profile="vs_6_6")


class Glsl(Case):
    HEAD = """#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_scalar_block_layout : require
        """
    TYPES = """float vec2 vec3 vec4 ivec3 uvec2 bool bvec3 mat2 mat3 mat2x3 mat4x3 mat3x4 mat3x2 float16_t f16vec2
        f16vec3 f16mat3 double dvec2 dvec3 dmat2x3 uint8_t u8vec3 u64vec2"""

    def assert_as_glslang(self, text):
        text = self.HEAD + text
        self.assertEqual(self.dshade("a.comp", text).interface(), self.glslang("a.comp", text).interface())

    def test_random_structs(self):
        kinds = ["std140) uniform", "std430) buffer", "std140) buffer", "scalar) buffer", "scalar) uniform"]
        for seed in SEEDS:
            chance, blocks, reads = random.Random(seed), "", []
            for n in range(STRUCTS * len(kinds)):
                order, own = chance.choice(["", "row_major, "]), chance.choice(["row_major", "column_major"])
                fields = f"float a; S{n % STRUCTS} s; vec3 b; layout({own}) mat3x2 m; S{n % STRUCTS} t[2]; float c;"
                blocks += f"layout(binding = {n}, {order}{kinds[n // STRUCTS]} B{n} {{ {fields} }} b{n};\n"
                reads.append(f"b{n}.a")
            with self.subTest(seed=seed):
                structs = random_structs(seed, self.TYPES.split(), [""])
                self.assert_as_glslang(f"{structs}{blocks}void main() {{ b{STRUCTS}.c = {' + '.join(reads)}; }}")

    def test_what_the_source_says(self):
        self.assert_as_glslang("""
            layout(row_major, std140) buffer;
            layout(set = 1, binding = 2) buffer A { mat2x3 m; float y[]; };
            layout(binding = 0, std430) buffer D { layout(offset = 64) float p; layout(align = 32) vec2 q; };
            layout(binding = 3) uniform B { float b[3]; } many[2];
            layout(push_constant) uniform C { float c[3]; layout(offset = 32) mat3 n; };
            layout(binding = 4, rg16f) uniform image2DArray i;
            layout(binding = 5) uniform usampler3D s;
            void main()
            { y[0] = p + many[1].b[0] + c[1] + imageLoad(i, ivec3(0)).x + texelFetch(s, ivec3(0), 0).x; }""")


class RowMajorOption(Case):
    """dshade's -Zpr must give the DXIL that DXC's own does, or be refused."""

    MAIN = "RWStructuredBuffer<float> y; [numthreads(1, 1, 1)] void main() { y[0] = %s[0][1]; }"

    def dxil(self, name, *flags):
        self.run_tool("dxc", "-T", "cs_6_6", "-HV", "2021", "-Qstrip_reflect", *flags, name, "-Fo", "a.dxil")
        container = (self.folder / "a.dxil").read_bytes()
        return container[container.rindex(b"DXIL") :]

    @needs_dxc
    def test_where_the_pragma_holds(self):
        for head, matrix in [
            ("float4x4 x;", "x"),
            ("struct S { float4x4 m[2]; }; StructuredBuffer<S> x;", "x[0].m[1]"),
            ("typedef float4x4 M; typedef struct { M m; } S; StructuredBuffer<S> x;", "x[0].m"),
            ("struct S { matrix<float, 4, 4> m; }; ByteAddressBuffer x;", "x.Load<S>(0).m"),
            ("template <typename T> T same(T m) { return m; } float4x4 x;", "same<float4x4>(x)"),
        ]:
            self.run_tool(DSHADE, "-Zpr", self.save("a.hlsl", head + self.MAIN % matrix), "-o", "b.hlsl")
            self.assertEqual(self.dxil("b.hlsl"), self.dxil("a.hlsl", "-Zpr"), head)
            self.assertNotEqual(self.dxil("b.hlsl"), self.dxil("a.hlsl"), head)

    def test_where_it_does_not(self):
        heap = "template <typename T> T get() { StructuredBuffer<T> b = ResourceDescriptorHeap[0]; return b[0]; }"
        for head, matrix in [
            ("StructuredBuffer<float4x4> x;", "x[0]"),
            ("typedef float4x4 M; typedef M N; RWStructuredBuffer<N> x;", "x[0]"),
            ("using M = matrix<float, 3, 4>; StructuredBuffer<M> x;", "x[0]"),
            ("template <typename T> struct S { T m; }; ConstantBuffer<S<float4x4> > x;", "x.m"),
            ("template <typename T> struct S { matrix<T, 4, 4> m; }; StructuredBuffer<S<float> > x;", "x[0].m"),
            (heap, "get<float4x4>()"),
        ]:
            said = self.run_tool(DSHADE, "-Zpr", self.save("a.hlsl", head + self.MAIN % matrix), status=1).stderr
            self.assertRegex(said, r"^a.hlsl:1:\d+: error: -Zpr", head)

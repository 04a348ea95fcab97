import itertools

import dshade
import numpy as np
from support import Case, differences, function

LANGUAGES = {"a.hlsl": "", "a.glsl": "#version 450\n#define float3 vec3\n#define float2 vec2\n"}


class Broadcasting(Case):
    def test_every_pattern_against_numpy(self):
        def reference(v, s):
            return np.sin(v) * s[..., None] ** 2

        shapes = [(), (1,), (5,), (4, 1), (2, 1, 5)]
        for name, head in LANGUAGES.items():
            f = function(name, head + "float3 f(float3 v, float s) { return sin(v) * s * s; }")
            for of_v, of_s in itertools.product(shapes, shapes):
                with self.subTest(name=name, v=of_v, s=of_s):
                    v, s, d_v, d_s = (self.floats(*shape) for shape in ((*of_v, 3), of_s) * 2)
                    value, pull = f.vjp(v, s)
                    seed = self.floats(*value.shape)
                    self.close(value, reference(v, s))
                    self.close(f(v, s), value)
                    gradients = pull(seed)
                    self.close(gradients[0], differences(lambda v, s=s, w=seed: (reference(v, s) * w).sum(), v))
                    self.close(gradients[1], differences(lambda s, v=v, w=seed: (reference(v, s) * w).sum(), s))
                    again, tangent = f.jvp((v, s), (d_v, d_s))
                    self.close(again, value)
                    self.close((tangent * seed).sum(), (gradients[0] * d_v).sum() + (gradients[1] * d_s).sum())

    def test_plain_python_names_and_odd_arrays(self):
        f = function("a.hlsl", "float f(float2 v, float s) { return v.x - v.y * s; }")
        self.close(f([3, 1], s=2), np.float32(1))
        v = self.floats(2, 6).astype(">f8").T[::-2]
        self.close(f(v, 0.5), v[:, 0] - v[:, 1] * 0.5)
        value, pull = f.vjp(v, 0.5)
        self.close(pull(1.0)[1], -v[:, 1].sum())
        self.close(pull(2.0)[1], -2 * v[:, 1].sum())
        self.assertEqual(value.dtype, np.float32)
        self.close(f.jvp((v, 0.5), (None, 1.0))[1], -v[:, 1])

    def test_no_elements(self):
        value, pull = function("a.hlsl", "float f(float2 v, float s) { return v.x * s; }").vjp(np.zeros((0, 2)), 3.0)
        self.assertEqual(value.shape, (0,))
        self.assertEqual([(one.shape, one.sum()) for one in pull(value)], [((0, 2), 0), ((), 0)])

    def test_more_elements_than_a_row_of_groups_has(self):
        f = function("a.comp", "#version 450\nlayout(local_size_x = 1) in; float f(float x) { return x * x; }")
        x = self.floats(70000)
        value, pull = f.vjp(x)
        self.close(value, x * x)
        self.close(pull(1.0)[0], 2 * x)


class Signatures(Case):
    def test_out_and_inout(self):
        for name, head in LANGUAGES.items():
            f = function(
                name,
                head + "float f(float x, out float2 y, inout float z, int n) {"
                " y = float2(x * z, float(n)); z = z * z; return x * float(n); }",
            )
            x, z = self.floats(2, 4)
            (result, y, last_z), pull = f.vjp(x, z, 3)
            self.close(np.c_[result, y, last_z], np.c_[3 * x, x * z, np.full(4, 3), z * z])
            d_x, d_z, d_n = pull((1.0, [10.0, 5.0], 100.0))
            self.close(np.c_[d_x, d_z], np.c_[3 + 10 * z, 10 * x + 200 * z])
            self.assertIsNone(d_n)
            self.close(pull((None, None, 1.0))[1], 2 * z)

    def test_matrices_have_rows_and_then_columns(self):
        m, v, seed = self.floats(5, 2, 3), self.floats(3), self.floats(5, 2)
        for f in (
            function("a.hlsl", "float2 f(float2x3 m, float3 v) { return mul(m, v); }"),
            function("a.glsl", "vec2 f(mat3x2 m, vec3 v) { return m * v; }"),
        ):
            value, pull = f.vjp(m, v)
            self.close(value, m @ v)
            self.close(pull(seed)[0], seed[:, :, None] * v)
            self.close(pull(seed)[1], np.einsum("nr,nrc->c", seed, m))
        self.close(function("a.glsl", "mat2x3 f(mat3x2 m) { return transpose(m); }")(m), m.transpose(0, 2, 1))

    def test_nested_structs_and_arrays(self):
        source = """struct Lamp { float3 colour; int on; float power[2]; };
            struct Scene { Lamp lamps[3]; bool doubled; float gain; };
            struct Seen { float3 light; uint count; };
            Seen f(Scene scene, float w[3]) {
                Seen seen; seen.light = float3(0, 0, 0); seen.count = 0u;
                for (int i = 0; i < 3; i++)
                    if (scene.lamps[i].on != 0) {
                        seen.light += w[i] * scene.lamps[i].colour * scene.lamps[i].power[1];
                        seen.count++;
                    }
                seen.light *= scene.doubled ? 2.0 * scene.gain : scene.gain;
                return seen;
            }"""
        lamps = {"power": self.floats(3, 2), "on": [1, 0, 1], "colour": self.floats(4, 3, 3)}
        scene, w = {"gain": 0.5, "doubled": [True, False, False, True], "lamps": lamps}, self.floats(3)

        def light(colour=lamps["colour"], power=lamps["power"], gain=0.5, w=w):
            return np.einsum("l,nlc,n->nc", w * power[:, 1] * [1, 0, 1], colour, gain * np.array([2, 1, 1, 2]))

        for name, head in LANGUAGES.items():
            seen, pull = function(name, head + source).vjp(scene, w)
            self.close(seen["light"], light())
            self.assertEqual((seen["count"].tolist(), seen["count"].dtype), ([2] * 4, np.uint32))
            d_scene, d_w = pull({"light": 1.0})
            self.assertEqual((list(d_scene), list(d_scene["lamps"])), (["lamps", "gain"], ["colour", "power"]))
            self.close(d_w, differences(lambda w: light(w=w).sum(), w))
            self.close(d_scene["gain"], differences(lambda gain: light(gain=gain).sum(), 0.5))
            for key in ("colour", "power"):
                self.close(d_scene["lamps"][key], differences(lambda x, k=key: light(**{k: x}).sum(), lamps[key]))

    def test_a_structured_array_goes_by_name(self):
        f = function("a.hlsl", "struct S { float a; float2 b; }; float f(S s) { return s.a - 2 * s.b.y; }")
        records = np.array([((1, 2), 3), ((4, 5), 6)], [("b", "f8", 2), ("a", "i2")])
        self.close(f(records), [-1, -4])
        self.close(f(records[1]), np.float32(-4))

    def test_integers_keep_every_bit(self):
        f = function("a.hlsl", "bool f(inout uint a, inout uint64_t b, int c) { a -= 1; b -= 1; return c < 0; }")
        is_negative, a, b = f(2**32 - 1, np.uint64(2**64 - 1), [-5, 5])
        self.assertEqual((is_negative.dtype, is_negative.tolist()), (bool, [True, False]))
        self.assertEqual((a.tolist(), b.tolist()), ([2**32 - 2] * 2, [2**64 - 2] * 2))
        self.assertEqual(f.vjp(1, 1, 1)[1]((None, None, None)), (None, None, None))

    def test_doubles(self):
        x, a = self.random.uniform(1, 2, (2, 70))
        for name, head in LANGUAGES.items():
            f = function(name, head + "double f(double x, double a, float b) { return x * x / a + double(b); }")
            value, pull = f.vjp(x, a[0], 0.5)
            self.close(value, x * x / a[0] + 0.5, 1e-14)
            self.close(np.hstack(pull(1.0)), np.r_[2 * x / a[0], -(x * x).sum() / a[0] ** 2, 70], 1e-13)

    def test_halves_sum_their_gradients_as_floats(self):
        x = np.full(100_000, 1.5, np.float16)
        glsl = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n#define half float16_t\n"
        source = "half f(half x, half a) { return x * a; }"
        for f in (function("a.hlsl", source, "-enable-16bit-types"), function("a.glsl", glsl + source)):
            value, pull = f.vjp(x, 2.0)
            self.assertEqual((value.dtype, value[0], pull(1.0)[1]), (np.float16, 3, 150_000))
        self.assertEqual(function("a.hlsl", source)(1, 2).dtype, np.float32)

    def test_overloads_templates_methods_and_main(self):
        source = """float g(float x) { return x; } float g(float2 x) { return x.y; }
            template <typename T> T cube(T x) { return x * x * x; }
            namespace shapes { struct Ball { float radius; float gap(float x) { return x - radius; } }; }
            float4 main(float2 uv : UV) : SV_Target { return uv.xyxy * 2; }"""

        def named(name):
            return dshade.function("a.hlsl", name, source=source)

        self.close(named("g(float2)")([[1, 2]]), [2])
        self.close(named("cube<float>").vjp([2.0])[1](1.0)[0], [12])
        self.assertEqual(named("gap").vjp({"radius": 1}, [3, 4])[1](1.0)[0], {"radius": -2})
        self.close(named("main").vjp([1, 2])[1](1.0)[0], [4, 4])
        with self.refuses(dshade.CompileError, r"2 overloads(.|\n)*float g\(float2 x\)"):
            named("g")

    def test_an_input_with_no_bearing_on_the_result(self):
        f = function("a.hlsl", "float f(float x, no_diff float k) { return x * k; }")
        self.close(np.hstack(f.vjp([1.0], [3.0])[1](1.0)), [3, 0])
        self.close(f.jvp(([1.0], [3.0]), (None, 1.0))[1], [0])
        with self.assertWarnsRegex(dshade.ShaderWarning, "always zero"):
            self.close(function("a.hlsl", "float f(float x) { return 2; }").vjp([1.5])[1](1.0)[0], [0])
        with self.assertWarnsRegex(dshade.ShaderWarning, "always zero"):
            self.close(function("a.hlsl", "float f(float x) { return floor(x); }").vjp([1.5])[1](1.0)[0], [0])


class Globals(Case):
    def test_uniforms_and_buffers(self):
        x, table = self.floats(6), self.floats(6)
        for name, source in {
            "a.hlsl": "cbuffer C { float gain; }; StructuredBuffer<float> table;",
            "a.frag": "#version 330\nin vec2 uv; out vec4 c; uniform float gain, table[6]; void main() {}",
        }.items():
            f = function(name, source + "float f(float x, int i) { return gain * x * table[i]; }")
            gain = dshade.array(2.0)
            value, pull = f.vjp(x, np.arange(6)[::-1], gain=gain, table=table)
            self.close(value, 2 * x * table[::-1])
            self.close(pull(1.0)[0], 2 * table[::-1])
            self.close(gain.grad, (x * table[::-1]).sum())

    def test_a_texture_as_a_parameter(self):
        f = function("a.hlsl", "float f(Texture2D<float> t, int2 at, float k) { return t[at] * k; }")
        pixels = self.floats(2, 3)
        value, pull = f.vjp(dshade.array(pixels), [[2, 1], [0, 0]], 3.0)
        self.close(value, 3 * pixels[[1, 0], [2, 0]])
        self.close(pull(1.0)[0], [[3, 0, 0], [0, 0, 3]])

    def test_a_call_stays_off_the_users_tape(self):
        f = function("a.hlsl", "float f(float x) { return x * x; }")
        scale = dshade.kernel(
            "b.hlsl",
            source="""float k; RWStructuredBuffer<float> y; StructuredBuffer<float> x;
            [numthreads(1, 1, 1)] void main() { y[0] = k * x[0]; }""",
        )
        x, y, z = dshade.array([1.0]), dshade.zeros(1), dshade.zeros(1)
        with dshade.Tape() as tape:
            scale(groups=1, x=x, y=y, k=2)
            scale(groups=1, x=y, y=z, k=f.vjp(3.0)[1](1.0)[0])
        tape.backward(z)
        self.close(x.grad, [12])


class Refusals(Case):
    def test_arguments(self):
        f = function(
            "a.hlsl", "struct S { float a; int n; }; float k; float f(float3 v, S s) { return v.x * s.a * k; }"
        )
        v, s = self.floats(4, 3), {"a": 1, "n": 2}
        for exception, cause, arguments, named in (
            (dshade.WrongShapeError, r"'v' needs a shape that ends in \(3,\).*\(4, 2\)", (v[:, :2], s), {"k": 1}),
            (dshade.WrongShapeError, r"\(4,\) of 'v', \(5,\) of 's.a'", (v, {**s, "a": np.ones(5)}), {"k": 1}),
            (dshade.WrongShapeError, "'v' was given no regular", ([[1, 2, 3], [1]], s), {"k": 1}),
            (dshade.WrongTypeError, "'s.n' is int32, which cannot hold 0.5", (v, {**s, "n": 0.5}), {"k": 1}),
            (dshade.WrongTypeError, "'s.n' is int32, which cannot hold 4294967296", (v, {**s, "n": 2**32}), {"k": 1}),
            (dshade.WrongTypeError, "'v' needs real numbers, but was given complex", (v * 1j, s), {"k": 1}),
            (dshade.WrongTypeError, "'v' needs real numbers, but was given NoneType", (None, s), {"k": 1}),
            (dshade.WrongTypeError, "'s' is a struct", (v, 1.0), {"k": 1}),
            (dshade.WrongTypeError, "'v' is no struct", (s, s), {"k": 1}),
            (dshade.WrongTypeError, "takes 2 arguments, not 3", (v, s, 1), {}),
            (dshade.WrongNameError, "'s' has no member 'b'", (v, {**s, "b": 1}), {"k": 1}),
            (dshade.WrongNameError, "kk", (v, s), {"k": 1, "kk": 1}),
            (dshade.UnboundError, "'s' was given no member 'n'", (v, {"a": 1}), {"k": 1}),
            (dshade.UnboundError, "was given no 's'", (v,), {"k": 1}),
            (dshade.UnboundError, "'k'", (v, s), {}),
        ):
            with self.subTest(cause), self.refuses(exception, cause):
                f(*arguments, **named)
        with self.refuses(dshade.WrongShapeError, r"gradient of the result needs the shape \(4,\).*\(5,\)"):
            f.vjp(v, s, k=1)[1](np.ones(5))
        with self.refuses(dshade.WrongTypeError, r"a tangent for each of \['v', 's'\]"):
            f.jvp((v, s), (v,), k=1)

    def test_a_function_with_no_derivative_still_runs(self):
        f = function("a.hlsl", "float f(float x)\n{ return asfloat(asuint(x) + 1); }")
        self.assertEqual(f(1.0), np.nextafter(np.float32(1), np.float32(2)))
        with self.refuses(dshade.CompileError, r"a.hlsl:2:\d+: error: .*bits"):
            f.vjp(1.0)[1](1.0)

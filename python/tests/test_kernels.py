import dshade
import numpy as np
from support import Case, differences, kernel

PARTICLES = """struct Particle { float3 place; int kind; float2x2 spin; float mass; };
struct Settings { float step; float3 wind; };
ConstantBuffer<Settings> settings;
StructuredBuffer<Particle> before; RWStructuredBuffer<Particle> after;
[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) {
    Particle p = before[i];
    p.place += settings.step * settings.wind * p.mass * p.spin[0][1];
    p.kind++;
    after[i] = p;
}"""


class Buffers(Case):
    def test_an_array_takes_the_type_and_layout_of_its_binding(self):
        scale = kernel(
            "a.comp",
            """#version 450
            layout(local_size_x = 2) in; layout(constant_id = 0) const int SHIFT = 0;
            layout(push_constant) uniform P { mat3x2 m; uint count; };
            layout(std140) readonly buffer X { vec3 x[]; }; buffer Y { vec2 y[]; };
            void main() { uint i = gl_GlobalInvocationID.x; if (i < count) y[i] = m * x[i] + float(SHIFT); }""",
        )
        numbers, m = np.arange(15).reshape(5, 3), self.floats(2, 3)
        x, y, matrix = dshade.array(numbers), dshade.array(np.zeros((5, 2))), dshade.array(m)
        with dshade.Tape() as tape:
            scale(groups=3, x=x, y=y, m=matrix, count=5, SHIFT=7)
        tape.backward(y)
        self.close(y.numpy(), numbers @ m.T + 7)
        self.close(x.grad, np.tile(m.sum(0), (5, 1)))
        self.close(matrix.grad, np.tile(numbers.sum(0), (2, 1)))
        self.assertEqual((x.dtype, y.numpy().dtype), (np.float32, np.float32))
        scale([3], x=numbers, y=y, m=m, count=np.int8(5))
        self.close(np.asarray(y), numbers @ m.T)

    def test_writing_and_copying(self):
        x, y = dshade.array(self.floats(2, 3)), dshade.zeros((2, 3))
        y.write(x)
        x.write(4)
        y.grad += 1.5
        self.close(x.numpy(), np.full((2, 3), 4))
        self.close(y.gradient.numpy(), np.full((2, 3), 1.5))
        self.assertTrue((y.numpy() > 0).all() and (y.numpy() <= 1).all())

    def test_structs_go_by_name(self):
        move, wind = kernel("a.hlsl", PARTICLES), self.floats(3)
        data = {"mass": self.floats(4), "spin": self.floats(4, 2, 2), "kind": 3, "place": self.floats(4, 3)}
        record = np.dtype([("kind", "i8"), ("mass", "i4"), ("place", "f8", 3), ("spin", "f4", (2, 2))])
        before, after = dshade.array(data), dshade.array(np.zeros(4, record))
        settings = dshade.array({"wind": wind, "step": 0.5})
        with dshade.Tape() as tape:
            move(groups=1, before=before, after=after, settings=settings)
        tape.backward({after: {"place": np.ones(3)}})
        push = data["mass"] * data["spin"][:, 0, 1]
        self.close(after.numpy()["place"], data["place"] + 0.5 * wind * push[:, None])
        self.close(after.numpy()["mass"], data["mass"])
        self.assertEqual((after.numpy().dtype.names, after.numpy()["kind"].tolist()), (record.names, [4] * 4))
        self.close(before.grad["mass"], 0.5 * wind.sum() * data["spin"][:, 0, 1])
        self.close(settings.grad["step"], wind.sum() * push.sum())

        fresh = dshade.array(data)
        with dshade.ForwardTape({fresh: {"mass": np.ones(4)}}):
            move(groups=1, before=fresh, after=after, settings={"step": 2, "wind": wind})
        self.close(after.tangent.numpy()["place"], 2 * wind * data["spin"][:, 0, 1, None])
        move(groups=1, before=data, after=after, **{"settings.step": 0, "settings.wind": wind})
        self.close(after.numpy()["place"], data["place"])

    def test_a_block_that_ends_in_an_open_array(self):
        total = kernel(
            "a.comp",
            """#version 450
            layout(local_size_x = 1) in; buffer B { uint count; float sum; vec3 items[]; } b;
            void main() { for (uint i = 0u; i < b.count; i++) b.sum += b.items[i].z; }""",
        )
        items = self.floats(5, 3)
        block = dshade.array({"count": 4, "sum": 0, "items": items})
        total(groups=1, b=block)
        self.close(block.numpy()["sum"], items[:4, 2].sum())
        self.close(block.numpy()["items"], items)

    def test_bits_and_a_uniform_named_groups(self):
        copy = kernel(
            "a.hlsl",
            """StructuredBuffer<uint> x; RWStructuredBuffer<uint> y; uint groups;
            [numthreads(1, 1, 1)] void main() { y[0] = x[0] + groups; }""",
        )
        y = dshade.zeros(1, np.uint32)
        copy(1, x=dshade.Bits(dshade.array(np.float32([1]))), y=y, groups=2)
        self.assertEqual(y.numpy().tolist(), [0x3F800002])


class Textures(Case):
    def test_sampling_against_numpy(self):
        shift = kernel(
            "a.comp",
            """#version 450
            layout(local_size_x = 4, local_size_y = 3) in; uniform U { float offset; };
            uniform sampler2D source; layout(rg32f) writeonly uniform image2D result;
            void main() {
                ivec2 at = ivec2(gl_GlobalInvocationID.xy);
                imageStore(result, at, textureLod(source, (vec2(at) + vec2(0.5 + offset, 0.5)) / vec2(4, 3), 0.0));
            }""",
            "--sampler",
            "*=bilinear,repeat",
        )

        def reference(pixels, offset):
            return (1 - offset) * pixels + offset * np.roll(pixels, -1, 1)

        pixels, seed = self.floats(2, 3, 4, 2)
        source, result, offset = dshade.array(pixels), dshade.zeros((3, 4, 2)), dshade.array(0.25)
        with dshade.Tape() as tape:
            shift(groups=1, source=source, result=result, offset=offset)
        tape.backward({result: seed})
        self.close(result.numpy(), reference(pixels, 0.25))
        self.close(source.grad, differences(lambda pixels: (reference(pixels, 0.25) * seed).sum(), pixels))
        self.close(
            offset.grad, differences(lambda offset: (reference(pixels.astype(float), offset) * seed).sum(), 0.25)
        )

    def test_levels_layers_and_samplers(self):
        look = kernel(
            "a.hlsl",
            """Texture2D<float> mips; Texture2DArray<float> layers; Texture2D<float> pair[2];
            SamplerState s; RWStructuredBuffer<float> y;
            [numthreads(1, 1, 1)] void main() {
                y[0] = mips.Load(int3(1, 0, 1)); y[1] = layers.SampleLevel(s, float3(1.3, 0.3, 1), 0);
                y[2] = pair[1][uint2(1, 0)];
            }""",
        )
        levels, layers = [self.floats(2, 4, 1), self.floats(1, 2, 1)], self.floats(2, 2, 2, 1)
        mips, y = dshade.mipmaps(levels), dshade.zeros(3)
        look(groups=1, mips=mips, layers=layers, pair=list(layers), s=dshade.Sampler("nearest", "repeat"), y=y)
        self.close(y.numpy(), [levels[1][0, 1, 0], layers[1, 0, 0, 0], layers[1, 0, 1, 0]])
        self.close(mips.numpy()[1], levels[1])


class Fragments(Case):
    def test_over_the_whole_of_the_outputs(self):
        draw = kernel(
            "a.frag",
            """#version 450
            uniform U { float gain; }; layout(location = 0) out vec2 place;
            void main() { place = gain * gl_FragCoord.xy; }""",
        )
        place = dshade.zeros((2, 3, 2))
        with dshade.Tape() as tape:
            draw(place=place, gain=(gain := dshade.array(2.0)))
        tape.backward(place)
        self.close(gain.grad, 15.0)
        self.close(place.numpy(), np.stack(np.meshgrid([1, 3, 5], [1, 3]), -1))
        with self.refuses(dshade.WrongTypeError, "takes no groups"):
            draw(groups=1, place=place, gain=2.0)
        with self.refuses(dshade.WrongTypeError, "writes to 'place'"):
            draw(place=np.zeros((2, 3, 2)), gain=2.0)

    def test_over_a_mesh(self):
        draw = kernel("a.hlsl", "float main(float shade : SHADE) : SV_Target { return shade; }")
        positions = [[-1, -1, 0.5], [0, -1, 0.5], [0, 1, 0.5], [-1, 1, 0.5]]
        picture, depth = dshade.zeros((2, 4)), dshade.array([[1.0] * 4, [0.25, 1, 1, 1]])
        draw(mesh=dshade.Mesh(positions, [0, 1, 2, 0, 2, 3], depth), shade=[0.0, 4, 4, 0], SV_Target=picture)
        self.close(picture.numpy(), [[1, 3, 0, 0], [0, 3, 0, 0]])
        self.close(depth.numpy(), [[0.5, 0.5, 1, 1], [0.25, 0.5, 1, 1]])

    def test_a_gradient_over_a_mesh(self):
        draw = kernel("a.hlsl", "float gain; float main(float shade : SHADE) : SV_Target { return gain * shade; }")
        mesh = dshade.Mesh([[-1, -1], [0, -1], [0, 1], [-1, 1]], [0, 1, 2, 0, 2, 3])
        picture, gain = dshade.zeros((2, 4)), dshade.array(2.0)
        with dshade.Tape() as tape:
            draw(mesh, shade=[0.0, 4, 4, 0], gain=gain, SV_Target=picture)
        tape.backward(picture)
        self.close(gain.grad, 8.0)

"""The shapes in which buffers and group memory keep floats."""

from dataclasses import dataclass

from tree import FLOAT, FLOAT3, FLOAT4, Vector

FLOAT2 = Vector(2)
IMAGE_WIDTH = 8


@dataclass(frozen=True)
class Access:
    """Patterns for some of an element's floats. CELLS is the memory, `$0` the element's index and `$1` a value."""

    kind: Vector
    load: str
    store: str = ""
    add: str = ""  # atomically, in GLSL


def place(kind, path="", cell="CELLS[$0]"):
    return Access(kind, cell + path, f"{cell}{path} = $1;", f"atomicAdd({cell}{path}, $1);" * (kind == FLOAT))


def bits(path=""):
    return Access(FLOAT, f"asfloat(CELLS[$0]{path})", f"CELLS[$0]{path} = asuint($1);")


@dataclass(frozen=True)
class Layout:
    element: str
    floats: int  # in an element, as the judge counts them
    accesses: tuple
    needs: str = ""  # declarations
    resource: str = "StructuredBuffer"
    twins: tuple = ()  # the elements that a twin may have, if not the same
    port: str = ""  # words for the judge


PARTICLE = """struct Particle { float3 position; float mass; };
Particle to_particle(float4 v) { Particle p; p.position = v.xyz; p.mass = v.w; return p; }
float4 from_particle(Particle p) { return float4(p.position, p.mass); }"""
WHOLE_PARTICLE = Access(FLOAT4, "from_particle(CELLS[$0])", "CELLS[$0] = to_particle($1);")
TEXEL = f"int2(($0) % {IMAGE_WIDTH}, ($0) / {IMAGE_WIDTH})"

FLOATS = Layout("float", 1, (place(FLOAT),))
VECTORS = Layout("float4", 4, (place(FLOAT4), place(FLOAT4), place(FLOAT, ".y"), place(FLOAT, "[3]")))
PAIRS = Layout("float2", 2, (place(FLOAT2), place(FLOAT, ".x")))
PARTICLES = Layout("Particle", 4, (place(FLOAT3, ".position"), place(FLOAT, ".mass"), WHOLE_PARTICLE), PARTICLE)
JOINTS = Layout(
    "Joint",
    8,
    (place(FLOAT2, ".turn[1]"), place(FLOAT, ".weights[0]"), place(FLOAT, ".weights[1]"), place(FLOAT2, ".shift")),
    "struct Joint { column_major float2x2 turn; float weights[2]; float2 shift; };",
)
RECORDS = Layout("Record", 2, (place(FLOAT, ".value"), bits(".bits")), "struct Record { float value; uint bits; };")
WORDS = Layout("uint", 1, (bits(),), twins=("uint", "float"))
BYTES = Layout(
    "",
    2,
    (
        Access(FLOAT, "asfloat(CELLS.Load(8 * ($0)))", "CELLS.Store(8 * ($0), asuint($1));"),
        Access(FLOAT, "CELLS.Load<float>(8 * ($0) + 4)", "CELLS.Store<float>(8 * ($0) + 4, $1);"),
        Access(FLOAT2, "asfloat(CELLS.Load2(($0) << 3))", "CELLS.Store2(($0) << 3, asuint($1));"),
    ),
    resource="ByteAddressBuffer",
)
HALVES = Layout("float16_t", 1, (Access(FLOAT, "float(CELLS[$0])"),), twins=("float",), port="halves")
UNIFORMS = Layout("float4", 4, VECTORS.accesses, resource="cbuffer", port="uniforms")


def packed_halves(*accesses):
    return Layout("uint", 2, accesses, twins=("float2",), port="halves")


def texels(port, load, store=""):
    return Layout("float4", 4, (Access(FLOAT4, load, store),), resource="Texture2D", port=port)


# Each with its weight.
BUFFERS = {FLOATS: 12, VECTORS: 3, PAIRS: 1, PARTICLES: 3, JOINTS: 1, WORDS: 2, RECORDS: 1}
SOURCES = {
    "hlsl": BUFFERS
    | {BYTES: 3, HALVES: 1, UNIFORMS: 0.7, texels("texture", f"CELLS[{TEXEL}]"): 1}
    | {packed_halves(Access(FLOAT, "f16tof32(CELLS[$0])"), Access(FLOAT, "f16tof32(CELLS[$0] >> 16)")): 1},
    "glsl": BUFFERS
    | {HALVES: 1.5, UNIFORMS: 0.7, texels("texture", f"texelFetch(CELLS, {TEXEL}, 0)"): 1}
    | {packed_halves(Access(FLOAT2, "unpackHalf2x16(CELLS[$0])")): 1},
}
TARGETS = {
    "hlsl": BUFFERS | {BYTES: 3, texels("image", f"CELLS[{TEXEL}]", f"CELLS[{TEXEL}] = $1;"): 1},
    "glsl": BUFFERS | {texels("image", f"imageLoad(CELLS, {TEXEL})", f"imageStore(CELLS, {TEXEL}, $1);"): 1},
}


@dataclass(frozen=True)
class Tile:
    """Group memory with a cell for each index below LENGTH."""

    declarator: str
    access: Access
    needs: str = ""


TILES = {
    Tile("float CELLS[LENGTH]", place(FLOAT)): 10,
    Tile("float3 CELLS[LENGTH]", place(FLOAT3)): 2,
    Tile("float CELLS[2][LENGTH]", place(FLOAT, cell="CELLS[1][$0]")): 1,
    Tile("float CELLS[LENGTH / 4 + 1][4]", place(FLOAT, cell="CELLS[($0) / 4][($0) % 4]")): 2,
    Tile("float CELLS[2 * LENGTH]", place(FLOAT, cell="CELLS[$0 + ($0) / 4]")): 1,
    Tile("float2 CELLS[LENGTH]", place(FLOAT, ".y")): 1,
    Tile("Particle CELLS[LENGTH]", WHOLE_PARTICLE, PARTICLE): 1,
    Tile("Particle CELLS[LENGTH]", place(FLOAT, ".mass"), PARTICLE): 1,
    Tile("uint CELLS[LENGTH]", bits()): 2,
    Tile("uint2 CELLS[LENGTH]", bits(".y")): 1,
    Tile("Record CELLS[LENGTH]", bits(".bits"), RECORDS.needs): 1,
}

"""Stores to `target`. Each has elements of its own, so threads meet only where they store one value, or add."""

from expressions import Variable
from kernel.layouts import WORDS
from kernel.loads import MARGIN, Loads, stage
from kernel.spelling import named
from tree import FLOAT, INT, Node, fill, fixed, statement

# Threads with different numbers get different indices, below the factor times COUNT, plus MARGIN.
OWN_INDICES = [
    *[("own", 1)] * 8,
    ("first_item + own", 1),
    ("own * item_stride", 1),
    ("COUNT - 1 - own", 1),
    ("own ^ 1", 1),
    ("(own + 3) % COUNT", 1),
    ("uint(float(own) + 0.5)", 1),
    ("own % 4 * ((COUNT + 3) / 4) + own / 4", 1),
    ("3 * own + 1", 3),
]
# Likewise, these run `$0` for several positions AT.
OWN_LOOPS = [
    ("for (uint AT = own; AT < 2 * COUNT + 3; AT += COUNT) {\n$0}", 2),
    ("for (uint AT = own; AT < 2 * item_count - 2; AT += item_count) {\n$0}", 2),
    ("for (uint STEP = 0; STEP < 2; STEP++) {\nuint AT = 2 * own + STEP;\n$0}", 2),
]
# Here several threads get one index.
MERGED_INDICES = [
    "own / 2",
    "own >> 2",
    "own % 5",
    "own & 6",
    "own % row_width",
    "own * broadcast_stride",
    "own - own % 2",
    "min(uint(own), 4u)",
    "abs(int(own) - 3)",
    "int(float(own) * 0.5)",
    "floor(sqrt(float(own) + 0.5))",
]
MERGED_LOOPS = [
    ("for (uint AT = own + COUNT; AT > 0; AT /= 2) {\n$0}", 2),
    ("for (uint AT = own; AT < own + 3; AT++) {\n$0}", 1),
    ("for (uint AT = own; AT < COUNT; AT += COUNT / 2) {\n$0}", 1),
    ("for (uint STEP = 0; STEP < 3; STEP++) {\nuint AT = 2 * own + STEP;\n$0}", 2),
]
# Each runs `$0` for some places AT in a row of ROW, which is the size at run time as LONG.
ROW = 4
PASSES = [
    *["for (uint AT = 0; AT < ROW; AT++) {\n$0}"] * 3,
    "for (uint AT = first_item; AT < LONG; AT += item_stride) {\n$0}",
    "for (int AT = int(LONG) - 1; AT >= 0; AT--) {\n$0}",
    "for (uint AT = 1; AT < ROW; AT += 2) {\n$0}",
    "for (uint AT = 0; AT < ROW; AT++) {\nif (AT == uint(own) % 5) break;\n$0}",
    "for (uint AT = 0; AT < LONG; AT++) {\nif (AT != uint(own) % 3) {\n$0}\n}",
    "for (uint AT = 0; AT < ROW; AT += broadcast_stride + 1) {\n$0}",
    "{\nuint AT = uint(own) % ROW;\n$0}",
    "if (own % 2 == 0) {\nuint AT = item_stride;\n$0}",
]
PLACES_IN_ROW = [*["AT"] * 6, "ROW - 1 - AT", "AT / 2", "(AT + 1) % ROW", "AT * broadcast_stride", "0"]
EXCHANGE_LOOP = """void add_float(uint index, float value) {
uint seen = 0u, expected;
do {
expected = seen;
EXCHANGE;
} while (seen != expected);
}"""
EXCHANGES = {
    "hlsl": "InterlockedCompareExchange(CELLS[index], expected, asuint(asfloat(expected) + value), seen)",
    "glsl": "seen = atomicCompSwap(CELLS[index], expected, asuint(asfloat(expected) + value))",
}

# The reference computes in floats, since finite differences cannot see through the rounding of halves.
REALS = """#ifdef REFERENCE
#define real float
#define real3 float3
#else
#define real float16_t
#define real3 float16_t3
#endif"""
# Of a vector V of inputs. No branch and no difference magnifies the rounding; some slopes have large parts.
IN_HALVES = [
    "V.x * V.y + V.z",
    "dot(V, V.yzx)",
    "V.x / (V.y + V.z + real(0.5))",
    "sqrt(V.x * V.y + V.z)",
    "exp(-V.x * V.y) * V.z",
    "real(1.0) / (real(1.0) + exp(real(-4.0) * V.x))",
    "lerp(V.x, V.y, V.z)",
    "tanh(V.x + V.y)",
    "length(V)",
    "normalize(SMALL).y",
    "SMALL.x * rsqrt(dot(SMALL, SMALL))",
    "SMALL.x / SMALL.y",
]


class Stores(Loads):
    def __init__(self, chance, language):
        super().__init__(chance, language)
        self.is_inside = False  # past the bounds check, where `own` names a place
        self.own_places = []
        self.has_halves = False

    def is_alone(self):
        """Whether no other thread has this one's number."""
        return self.is_inside and not self.grid.repeats

    def reserve(self, index, length):
        """That index among so many new elements."""
        first = self.output.length
        self.output.length += length
        return f"{first} + ({index})" if first else index

    def target_access(self):
        return self.chance.choice(self.output.layout.accesses)

    def put(self, access, index, value):
        return fixed(*fill(self.reach(self.output, access, "store"), index, value), "\n")

    def own_place(self):
        if self.own_places and self.is_alone() and self.maybe(0.3):
            return self.chance.choice(self.own_places)
        index, factor = self.chance.choice(OWN_INDICES)
        index = self.reserve(named(index, COUNT=self.grid.count), factor * self.grid.count + MARGIN)
        self.own_places.append((self.target_access(), index))
        return self.own_places[-1]

    def store(self, make_value=None):
        access, index = self.own_place()
        return stage("$0", self.put(access, index, (make_value or self.tame)(access.kind)))

    def guarded_store(self):
        return statement("if ($0) {\n$1}", self.condition(), self.store())

    def store_loop(self):
        (loop, factor), at, access = self.chance.choice(OWN_LOOPS), self.name(["item"]), self.target_access()
        length = factor * self.grid.count + MARGIN
        counter = Variable(f"int({at})", INT, writable=False)
        with self.changed(variables=[*self.variables, counter], position=(at, length)):
            store = self.put(access, self.reserve(at, length), self.tame(access.kind))
        return stage(named(loop, AT=at, STEP=self.name(["part"]), COUNT=self.grid.count), store)

    def equal_stores(self):
        """The value follows from the index alone."""
        once = f"{{\nuint AT = uint({self.chance.choice(MERGED_INDICES)});\n$0}}", 1
        (loop, factor), at = self.pick(once, once, self.chance.choice(MERGED_LOOPS)), self.name(["item"])
        length, access = factor * self.grid.threads + MARGIN, self.target_access()
        with self.only((at, length)):
            value = self.node(access.kind, "($0 * $1)", self.source_load(access.kind), self.tame(access.kind, 1))
        store = self.put(access, self.reserve(at, length), value)
        return stage(named(loop, AT=at, STEP=self.name(["part"]), COUNT=self.grid.count), store)

    def read_back(self):
        """Rarely, what the thread reads is not its own store but the buffer's old value."""
        access, index = self.own_place()
        first = "" if self.maybe(0.2) else self.put(access, index, self.tame(access.kind, 1))
        stored = self.node(access.kind, self.reach(self.output, access, "load"), index)
        mix = self.pick("($0 + 0.3 * $1)", "($0 + 0.3 * $1)", "($0 * $1)", "sin($0 + $1)")
        update = stage("$0", self.put(access, index, self.node(access.kind, mix, stored, self.bounded(access.kind, 1))))
        if self.maybe(0.3):
            update = stage(named("for (int I = 0; I < 3; I++) {\n$0}", I=self.name(["again"])), update)
        kept = self.declare(access.kind, fixed(str(stored))) if first and self.maybe(0.5) else ""
        return stage("$0$1$2", first, update, kept)

    def passes_over_row(self, kind, load, store):
        """Loops that store to a row and read it. The last two arguments make those from a place in it."""
        passes = []
        for _ in range(self.pick(1, 2, 2, 3)):
            words = {"AT": self.name(["item"]), "ROW": ROW, "LONG": f"({ROW} * item_stride)"}
            to, other = (named(self.chance.choice(PLACES_IN_ROW), **words) for _ in range(2))
            fresh = self.node(kind, f"($0 + 0.1 * float({words['AT']}))", self.bounded(kind, 1))
            mix = self.pick("sin($0 + $1)", "(0.7 * $0 * $1)", "(0.5 * $0 + 0.3 * $1)", "$1")
            value = self.node(kind, mix, load(self.pick(to, to, other)), fresh) if mix != "$1" else fresh
            passes.append(stage(named(self.chance.choice(PASSES), **words), store(to, value)))
        return fixed(*passes)

    def own_row(self):
        access, count = self.target_access(), self.grid.count
        index = self.pick(f"{ROW} * own + (PLACE)", f"own + {count} * (PLACE)", "own + item_count * (PLACE)")
        index = self.reserve(index, ROW * count + MARGIN)
        return self.passes_over_row(
            access.kind,
            lambda place: self.node(access.kind, self.reach(self.output, access, "load"), named(index, PLACE=place)),
            lambda place, value: self.put(access, named(index, PLACE=place), value),
        )

    def can_add(self):
        layout = self.output.layout
        has_float_atomic = not self.hlsl and any(access.add for access in layout.accesses)
        return self.can_read_target() and (has_float_atomic or layout == WORDS)

    def can_read_target(self):
        return self.hlsl or self.output.qualifier != "writeonly"

    def atomic(self):
        index = self.pick("0", "own", f"uint({self.chance.choice(MERGED_INDICES)})")
        index, cells = self.reserve(index, self.grid.threads + MARGIN), self.output.cells()
        if self.output.layout != WORDS:
            access = self.chance.choice([access for access in self.output.layout.accesses if access.add])
            pattern = self.reach(self.output, access, "add")
        elif self.maybe(0.4):
            pattern = f"InterlockedMax({cells}[$0], asuint(0.5 + abs({self.pick('$1', '$1', '0.1')})));"
        else:
            self.define(named(named(EXCHANGE_LOOP, EXCHANGE=EXCHANGES[self.language]), CELLS=cells))
            pattern = "add_float($0, $1);"
        return stage(pattern, index, fixed("0.2 * ", self.tame(FLOAT, 1)))

    def store_of_halves(self):
        self.define(REALS)
        self.has_halves = self.needs_dxc = True
        name, result = self.name(["narrow"]), self.name(["widened"])
        formula = named(self.chance.choice(IN_HALVES), V=name, SMALL=f"(({name} + real(0.5)) * real(0.015625))")
        inputs = [self.source_load() for _ in range(3)]
        store = self.store(lambda kind: self.fitted(kind, Node(FLOAT, result)))
        return stage(f"real3 {name} = real3($0, $1, $2);\nfloat {result} = float({formula});\n$3", *inputs, store)

    def any_store(self):
        """Where threads repeat, this must not stand in a loop, whose trips would store different values."""
        forms = {
            self.store: 3,
            self.guarded_store: 2,
            self.store_loop: 2,
            self.equal_stores: 4,
            self.read_back: 3 * (self.is_alone() and self.can_read_target()),
            self.own_row: 5 * (self.is_alone() and self.can_read_target()),
            self.atomic: (6 if self.output.layout == WORDS else 12) * self.can_add(),
            self.store_of_halves: 1.5,
        }
        return self.weighted(forms)()

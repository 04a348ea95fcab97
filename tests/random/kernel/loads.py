"""Loads from `source` and from group memory, at indices that stay in bounds however a kernel is shrunk."""

from dataclasses import replace

from expressions import Variable
from kernel.grid import Grid
from kernel.layouts import FLOATS, HALVES, SOURCES, TARGETS, VECTORS
from kernel.resources import SOURCE_BINDING, TARGET_BINDING, Buffer
from kernel.routing import Routing
from kernel.spelling import named
from tree import FLOAT, INT, Node, Vector, fill, fixed, holds, joined, statement

MARGIN = 4
# AT is a position below BOUND, C a number below MARGIN, and `$0` an integer that is never negative. Each index is
# below its factor times BOUND, plus MARGIN.
MOVING_INDICES = [
    *[("AT", 1), ("AT + C", 1)] * 4,
    ("first_item + AT + C", 1),
    ("AT * item_stride + C", 1),
    ("AT * broadcast_stride + C", 1),
    ("AT + broadcast_stride * C", 1),
    ("(AT + C) % BOUND", 1),
    ("AT / 2 + C", 1),
    ("AT >> C", 1),
    ("AT ^ C", 1),
    ("BOUND - AT", 1),
    ("max(int(AT) - C, 0)", 1),
    ("clamp(int(AT) + $0 - 2, 0, BOUND - 1)", 1),
    ("uint(float(AT) * 0.75) + C", 1),
    ("AT % row_width + C", 1),
    ("AT / row_width", 1),
    ("2 * AT + C", 2),
    ("AT + C % 2 * row_width", 3),
]
SHARED_INDICES = ["C", "C", "$0 % LENGTH", "(4 * $0 + C) % LENGTH", "first_item + C"]
TILE_INDICES = ["(lane + C) % LENGTH", "$0 % LENGTH", "lane / 2", "0"]
WHOLE_TILE_INDICES = ["lane", "LENGTH - 1 - lane"]  # where each lane has a cell
# Each runs `$0` with AT at positions below BOUND + 2.
WINDOWS = [
    "for (int STEP = -1; STEP <= 1; STEP++) {\nint AT = int(FROM) + STEP;\n"
    "if (AT < 0 || AT >= int(item_count)) continue;\n$0}",
    "for (uint AT = uint(FROM) - 1u; AT <= uint(FROM) + 1u; AT++) {\n$0}",
    "for (uint AT = FROM; AT < min(uint(FROM) + 3u, item_count); AT++) {\n$0}",
    "for (uint AT = FROM % 4; AT < item_count; AT += 4) {\n$0}",
    "for (uint AT = 0; AT < row_width; AT++) {\n$0}",
    "for (uint AT = FROM; AT > 0; AT >>= 1) {\n$0}",
    "[unroll] for (int STEP = 0; STEP < 3; STEP++) {\nuint AT = FROM + STEP;\n$0}",
]


def stage(pattern, *arguments):
    """Statements that are safe only together: a shrinker puts none of the inner ones in their place."""
    return Node("stage", *fill(pattern, *arguments), "\n", plainest="")


class Loads(Routing):
    unknown_zero = "int(first_item)"

    def __init__(self, chance, language):
        super().__init__(chance, language)
        self.grid = Grid(chance)
        self.input = self.buffer("source", SOURCE_BINDING, SOURCES, self.pick("readonly", "readonly", ""))
        self.output = self.buffer("target", TARGET_BINDING, TARGETS, self.pick("writeonly", "", "", "restrict"))
        self.input.length = self.grid.threads * (2 if self.input.layout.floats == 1 else 1) + 3 * MARGIN
        self.views = [self.input]
        if self.input.layout == FLOATS and self.maybe(0.04):
            layout = self.pick(FLOATS, VECTORS)
            length = self.input.length // layout.floats
            self.views.append(replace(self.input, name="source_view", layout=layout, length=length))
        self.moving_indices = self.chance.sample(MOVING_INDICES, 2)
        self.position = None  # the name and the bound of the integer that indices move with
        self.tile = None  # the access to group memory that may be read, and its length

    def buffer(self, name, binding, layouts, qualifier):
        layout = self.weighted(layouts[self.language])
        self.define(layout.needs)
        self.needs_dxc |= layout.resource == "Texture2D" or layout == HALVES
        has_instance = not self.hlsl and layout.resource == "StructuredBuffer" and self.maybe(0.25)
        qualifier = "readonly" if layout.port == "texture" else qualifier
        buffer = Buffer(name, binding, layout, self.hlsl, qualifier=qualifier, has_instance=has_instance)
        buffer.is_in_array = has_instance and self.maybe(0.4)
        return buffer

    def index_of(self, pattern, **words):
        pattern = named(pattern, C=self.chance.randrange(MARGIN), **words)
        return fixed(*fill(pattern, self.integer(self.pick(0, 0, 0, 1)) if "$0" in pattern else ""))

    def source_index(self, length):
        if not self.position or self.maybe(0.25):
            return self.index_of(self.chance.choice(SHARED_INDICES), LENGTH=length)
        (name, bound), (pattern, factor) = self.position, self.chance.choice(self.moving_indices)
        # lavapipe loads from a uniform block in lanes that are off too, and crashes where their index is wild.
        if factor * max(bound, self.grid.width) + MARGIN > length or self.input.layout.resource == "cbuffer":
            pattern = self.pick(f"({pattern}) % {length}", f"min(uint({pattern}), {length - 1}u)")
        return self.index_of(pattern, AT=name, BOUND=bound)

    def fitted(self, kind, loaded):
        """A value of that type, made of one that was loaded."""
        if loaded.kind == kind:
            return loaded
        if holds(loaded.kind, kind):
            lanes = self.chance.sample("xyzw"[: loaded.kind.lanes], kind.lanes)
            return self.node(kind, "$0." + "".join(lanes), loaded)
        factors = ", ".join(["#"] * kind.lanes)
        return self.node(kind, f"(@({factors}) * $0)", self.fitted(FLOAT, loaded))

    def source_load(self, kind=FLOAT):
        """Every input lies between 0.1 and 0.9."""
        buffer = self.chance.choice(self.views)
        access = self.chance.choice(buffer.layout.accesses)
        index = self.source_index(buffer.length)
        return self.fitted(kind, self.node(access.kind, self.reach(buffer, access, "load"), index, growth=1))

    def load(self, kind=FLOAT):
        if not self.tile or self.maybe(0.3):
            return self.source_load(kind)
        access, length = self.tile
        indices = TILE_INDICES + WHOLE_TILE_INDICES * (length >= self.grid.lanes)
        index = self.index_of(self.chance.choice(indices), LENGTH=length)
        return self.fitted(kind, Node(access.kind, *fill(access.load, index)))

    def value(self, kind, depth=2):
        if isinstance(kind, Vector) and depth <= 0 and self.maybe(0.25):
            return self.load(kind)
        return super().value(kind, depth)

    def constant(self):
        return self.load() if self.maybe(0.5) else self.node(FLOAT, "#")

    def only(self, position, *variables):
        """A scope whose values follow from that position and those variables, whichever thread computes them."""
        counter = [Variable(f"int({position[0]})", INT, writable=False)] if position else []
        return self.changed(variables=[*counter, *variables], position=position, tile=None)

    def weighted_sum(self):
        """What layers and stencils do: each load's gradient is added in the loop's own body."""

        def body():
            terms = [self.node(FLOAT, "($0 * $1)", self.load(), self.value(FLOAT, 0)) for _ in range(self.pick(1, 2))]
            update = self.pick(f"{total} += 0.05 * ($0);", f"{total} = 0.8 * {total} + 0.1 * sin($0);")
            return statement(update, joined(terms, " + "))

        declaration = self.declare(FLOAT, self.tame(FLOAT, 0))
        total = self.variables[-1].name
        form = self.weighted({"loop": 3, "window": 4 * bool(self.position and not self.tile), "once": 2})
        if form != "window":
            return fixed(declaration, self.loop(body) if form == "loop" else body())
        at, (start, bound) = self.name(["near"]), self.position
        window = named(self.chance.choice(WINDOWS), FROM=start, AT=at, STEP=self.name(["offset"]))
        with self.changed(position=(at, max(bound, self.grid.threads) + 2)):
            return fixed(declaration, statement(window, body()))

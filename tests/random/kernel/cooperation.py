"""What threads do together, through group memory and in waves. Each stage has the barriers that it needs."""

from dataclasses import replace

from expressions import Variable
from kernel.layouts import TILES
from kernel.loads import stage
from kernel.spelling import named
from kernel.stores import ROW, Stores
from tree import FLOAT, INT, Node, fill, fixed, statement

BARRIER = "GroupMemoryBarrierWithGroupSync();\n"
# The operand is between -1 and 1.
WAVE_OPERATIONS = [
    "0.1 * WaveActiveSum($0)",
    "0.1 * WaveActiveSum($0)",
    "WaveActiveMax($0)",
    "WaveActiveMin($0)",
    "WaveReadLaneFirst($0)",
    "0.1 * WavePrefixSum($0)",
    "WaveActiveProduct(0.9 + 0.1 * $0)",
    "WavePrefixProduct(0.8 + 0.2 * $0)",
    "WaveActiveAnyTrue(lane % 8 == 5) ? $0 : 0.5",
]
# These need all four lanes of a quad.
SHUFFLES = [
    "WaveReadLaneAt($0, WaveGetLaneIndex() ^ 1u)",
    "WaveReadLaneAt($0, (WaveGetLaneIndex() & ~3u) + (WaveGetLaneIndex() + 1u) % 4u)",
    "WaveReadLaneAt($0, 2u)",
]
# `$0` stores OPERATION of the cells at FIRST and SECOND to the first. Each leaves the whole result in cell 0.
# The first two leave some cells out, unless the lanes are a power of two.
REDUCTIONS = [
    ("for (uint STEP = LANES / 2; STEP > 0; STEP >>= 1) {\nif (lane < STEP) {\n$0}\nBARRIER}", "lane", "lane + STEP"),
    (
        "for (int STEP = LANES / 2; STEP >= 1; STEP /= 2) {\nBARRIER if (STEP > lane) {\n$0}\n}\nBARRIER",
        "lane",
        "STEP + lane",
    ),
    (
        "for (uint STEP = POWER / 2; STEP > 0; STEP >>= 1) {\nif (lane < STEP && lane + STEP < LANES) {\n$0}\nBARRIER}",
        "lane",
        "lane + STEP",
    ),
    (
        "[unroll] for (uint STEP = 1; STEP < LANES; STEP *= 2) {\n"
        "if (lane % (2 * STEP) == 0 && lane + STEP < LANES) {\n$0}\nBARRIER}",
        "lane",
        "lane + STEP",
    ),
    ("if (lane == 0) {\nfor (uint STEP = 1; STEP < LANES; STEP++) {\n$0}\n}\nBARRIER", "0", "STEP"),
]
# Each runs `$0` with OTHER below LENGTH, or nearly all of those.
SWEEPS = [
    "for (uint OTHER = 0; OTHER < LENGTH; OTHER++) {\n$0}",
    "for (int OTHER = LENGTH - 1; OTHER >= 0; OTHER--) {\n$0}",
    "for (int OTHER = 1; OTHER < LENGTH; OTHER += 2) {\n$0}",
    "for (uint OTHER = 0; OTHER < min(LENGTH - item_stride, uint(LENGTH)); OTHER++) {\n$0}",
]
SWEPT_CELLS = [
    "OTHER",
    "OTHER",
    "LENGTH - 1 - OTHER",
    "OTHER / 2",
    "(OTHER + lane / 8) % LENGTH",
    "(OTHER + lane % 2) % LENGTH",
]
SCAN = """for (uint STEP = 1; STEP < LANES; STEP <<= 1) {
TYPE SUM = $0;
if (lane >= STEP) SUM += $1;
BARRIER
$2
BARRIER}"""


class Cooperation(Stores):
    def __init__(self, chance, language):
        super().__init__(chance, language)
        self.may_ask_size = False  # in GLSL, below the group's layout
        self.uses_waves = self.grid.may_cooperate() and self.maybe(0.3)
        self.has_lane = False
        self.is_sized_by_host = not self.hlsl and self.grid.lanes > 1 and self.maybe(0.3)
        self.tiles = []

    def open_tile(self, length):
        """An access and, where other threads may still be reading, a barrier."""
        alike = [access for access, own_length in self.tiles if own_length == length]
        if alike and self.maybe(0.5):
            return self.chance.choice(alike), BARRIER
        tile, name, spelt = self.weighted(TILES), self.global_name("tile"), length
        if self.may_ask_size and self.grid.size[0] == length and self.maybe(0.5):
            spelt = "gl_WorkGroupSize.x"
        elif self.is_sized_by_host:
            self.define("layout(constant_id = 1) const int shortfall = 2;")
            spelt = f"({length} - shortfall)"
        self.define(tile.needs)
        self.define(f"groupshared {named(tile.declarator, CELLS=name, LENGTH=spelt)};")
        access = replace(tile.access, **{v: named(getattr(tile.access, v), CELLS=name) for v in ("load", "store")})
        self.tiles.append((access, length))
        return access, BARRIER * (self.trips > 1)

    @staticmethod
    def cell(access, index):
        return Node(access.kind, *fill(access.load, index))

    @staticmethod
    def set_cell(access, index, value):
        return fixed(*fill(access.store, index, value), "\n")

    def own_cells(self):
        """An access to a new tile, and statements after which each lane's value is in it."""
        access, wait = self.open_tile(self.grid.lanes)
        return access, fixed(wait, self.set_cell(access, "lane", self.tame(access.kind, 1)))

    def keep(self, value):
        """A declaration that stays with its stage, since it reads what that has stored."""
        return fixed(*self.declare(value.kind, value).parts)

    def filled_tile(self, form=None):
        """An access, a length, and statements that store to every cell."""
        lanes, form = self.grid.lanes, form or self.weighted({"own": 4, "strided": 2, "equal": 1})
        if form == "own":
            access, lines = self.own_cells()
            return access, lanes, lines
        at, length = self.name(["slot"]), lanes + 3 if form == "strided" else lanes // 2
        access, wait = self.open_tile(length)
        with self.only((at, length)):
            store = self.set_cell(access, at, self.load(access.kind))
        loop = f"for (uint {at} = lane; {at} < {length}; {at} += {lanes}) {{\n"
        opening = loop if form == "strided" else f"{{\nuint {at} = lane / 2;\n"
        return access, length, fixed(wait, opening, store, "}\n")

    def exchange(self):
        access, length, lines = self.filled_tile()
        with self.changed(tile=(access, length)):
            uses = fixed(self.weighted_sum(), self.assignment() if self.maybe(0.4) else "")
        return stage("$0$1$2", lines, BARRIER, uses)

    def all_pairs(self):
        """Each lane goes through a tile, as forces and matrix products do."""
        access, length, lines = self.filled_tile()
        own = self.tame(FLOAT, 1)
        before = self.declare(FLOAT, own)
        mine = self.variables[-1].name
        declaration = self.declare(FLOAT, self.tame(FLOAT, 0))
        total, words = self.variables[-1].name, {"OTHER": self.name(["mate"]), "LENGTH": length}
        cells = [self.fitted(FLOAT, self.cell(access, named(self.pick(*SWEPT_CELLS), **words))) for _ in range(2)]
        term = self.pick(f"$0 * {mine}", f"sin($0 - {mine})", f"$0 * $1 * {mine}", "$0 * $1 * float(lane % 3)")
        test = self.pick("", "", "if (uint(OTHER) != uint(lane)) ", f"if ({mine} > 0.137) ")
        update = fixed(*fill(named(f"{test}{total} += {1 / length:.3f} * ({term});\n", **words), *cells))
        sweep = fixed(*fill(named(self.pick(*SWEEPS), **words), update))
        return fixed(before, declaration, stage("$0$1$2", lines, BARRIER, sweep))

    def window(self):
        """Each lane goes through the cells from its own on, as a blur does."""
        access, length, lines = self.filled_tile("strided")
        before = self.declare(FLOAT, self.tame(FLOAT, 1))
        mine = self.variables[-1].name
        declaration = self.declare(FLOAT, self.tame(FLOAT, 0))
        total, words = self.variables[-1].name, {"OTHER": self.name(["tap"]), "LENGTH": length - self.grid.lanes + 1}
        cell = self.fitted(FLOAT, self.cell(access, named(self.pick("lane + OTHER", "lane + 3 - OTHER"), **words)))
        term = self.pick(f"$0 * {mine}", f"sin($0 - {mine})", "$0 * float(OTHER + lane % 3)")
        test = self.pick("", "", "if (uint(OTHER) != uint(lane)) ")
        update = fixed(*fill(named(f"{test}{total} += 0.1 * ({term});\n", **words), cell))
        sweep = fixed(*fill(named(self.pick(*SWEEPS), **words), update))
        return fixed(before, declaration, stage("$0$1$2", lines, BARRIER, sweep))

    def reduction(self):
        access, lines = self.own_cells()
        loop, first, second = self.chance.choices(REDUCTIONS, [6, 3, 4, 3, 1])[0]
        lanes = self.grid.lanes
        words = {"STEP": self.name(["stride"]), "LANES": lanes, "POWER": 1 << (lanes - 1).bit_length()}
        operation, scale = self.pick(("$0 + $1", 1.5 / lanes), ("$0 + $1", 1.5 / lanes), ("max($0, $1)", 1))
        combined = fixed(*fill(operation, self.cell(access, first), self.cell(access, named(second, **words))))
        steps = fixed(*fill(named(loop, **words, BARRIER=BARRIER), self.set_cell(access, first, combined)))
        result = self.keep(Node(access.kind, f"{scale:.2f} * ", str(self.cell(access, "0"))))
        return stage("$0$1$2\n$3$4", lines, BARRIER, steps, result, self.group_store())

    def scan(self):
        access, lines = self.own_cells()
        step, total = self.name(["reach"]), self.name(["partial"])
        loop = named(SCAN, STEP=step, SUM=total, LANES=self.grid.lanes, TYPE=self.spell(access.kind), BARRIER=BARRIER)
        cells = self.cell(access, "lane"), self.cell(access, f"lane - {step}")
        steps = fixed(*fill(loop, *cells, self.set_cell(access, "lane", total)))
        result = self.keep(Node(access.kind, f"{1.5 / self.grid.lanes:.2f} * ", str(self.cell(access, "lane"))))
        return stage("$0$1$2\n$3", lines, BARRIER, steps, result)

    def sum_of_waves(self):
        """Each wave's first lane leaves the wave's sum in its cell, and the others 0."""
        access, wait = self.open_tile(self.grid.lanes)
        partial, total, i = self.name(["partial"]), self.name(["total"]), self.name(["slot"])
        kind, value = self.spell(access.kind), self.tame(access.kind, 1)
        store = self.set_cell(access, "lane", f"{partial} * (WaveIsFirstLane() ? 1.0 : 0.0)")
        loop = f"for (uint {i} = 1; {i} < {self.grid.lanes}; {i}++) {total} += $3;"
        result = self.keep(Node(access.kind, f"{1.5 / self.grid.lanes:.2f} * {total}"))
        pattern = f"{wait}{kind} {partial} = WaveActiveSum($0);\n$1{BARRIER}{kind} {total} = $2;\n{loop}\n$4$5"
        return stage(pattern, value, store, self.cell(access, "0"), self.cell(access, i), result, self.group_store())

    def broadcast(self):
        name = self.global_name("common")
        self.define(f"groupshared float {name};")
        writer, value = self.chance.randrange(self.grid.lanes), self.tame(FLOAT, 1)
        lines = f"{BARRIER * (self.trips > 1)}if (lane == {writer}) {name} = $0;\n{BARRIER}$1"
        return stage(lines, value, self.keep(Node(FLOAT, name)))

    def atomic_in_group(self):
        name, value = self.global_name("common"), self.bounded(FLOAT, 1)
        forms = {
            ("uint", "if ($0 > 0.317) InterlockedAdd(CELL, 1u);", "0.03 * float(CELL)"): 2,
            ("uint", "InterlockedMax(CELL, asuint(1.0 + 0.5 * $0));", "asfloat(CELL) - 0.5"): 3,
            ("float", "InterlockedAdd(CELL, 0.05 * $0);", "CELL"): 3 * (not self.hlsl),
        }
        kind, update, result = (named(part, CELL=name) for part in self.weighted(forms))
        self.define(f"groupshared {kind} {name};")
        lines = f"{BARRIER * (self.trips > 1)}if (lane == 0) {name} = 0;\n{BARRIER}{update}\n{BARRIER}$1"
        return stage(lines, value, self.keep(Node(FLOAT, result)))

    def work_between_barriers(self):
        """One lane works on a row, or each on its own. lavapipe takes minutes over a thread's copy of many rows."""
        lanes, slot = self.grid.lanes, self.name(["slot"])
        is_alone = lanes > 8 or self.maybe(0.3)
        index, length = ("PLACE", ROW) if is_alone else (f"{ROW} * lane + (PLACE)", ROW * lanes)
        access, wait = self.open_tile(length)
        first = self.set_cell(access, named(index, PLACE=slot), self.tame(access.kind, 1))
        work = self.passes_over_row(
            access.kind,
            lambda place: self.cell(access, named(index, PLACE=place)),
            lambda place, value: self.set_cell(access, named(index, PLACE=place), value),
        )
        chosen = f"if (lane == {self.chance.randrange(lanes)}) " * is_alone
        filling = f"{wait}{chosen}for (uint {slot} = 0; {slot} < {ROW}; {slot}++) $0{BARRIER * self.maybe(0.5)}"
        result = self.keep(self.cell(access, f"(lane * 3) % {length}"))
        return stage(f"{filling}{chosen}{{\n$1}}\n{BARRIER}$2", first, work, result)

    def exchange_in_wave(self):
        """Lanes of one quad need only a barrier of the wave."""
        access, lines = self.own_cells()
        neighbour = self.keep(self.cell(access, self.pick("lane ^ 1", "lane ^ 3", "lane - lane % 4")))
        return stage("$0GroupMemoryBarrier();\n$1", lines, neighbour)

    def shuffle(self):
        # In a group of several rows, compilers differ on which lanes make a quad.
        quads = ["QuadReadAcrossX($0)"] * (self.grid.size[0] == self.grid.lanes)
        return self.declare(FLOAT, self.node(FLOAT, self.chance.choice(SHUFFLES + quads), self.tame(FLOAT, 1)))

    def wave(self):
        operation = self.chance.choice(WAVE_OPERATIONS)
        self.needs_dxc |= "Prefix" in operation  # glslang's HLSL gets those wrong
        return self.declare(FLOAT, self.node(FLOAT, f"({operation})", self.bounded(FLOAT, 1), growth=1))

    def group_store(self):
        """Of the last variable, which is the same in all lanes: one of them stores it, or all do."""
        if self.trips > 1 or self.maybe(0.5):
            return ""
        access = self.target_access()
        value = self.fitted(access.kind, Node(self.variables[-1].kind, self.variables[-1].name))
        store = self.put(access, self.reserve("group", self.grid.group_count), value)
        return stage(self.pick("if (lane == 0) {\n$0}", "$0"), store)

    def rounds(self):
        """A stage in a loop whose trips all lanes of a group agree on."""
        carried = self.declare(FLOAT, self.tame(FLOAT, 0))
        total, name = self.variables[-1].name, self.name(["turn"])
        count = self.pick("2", "3", "1 + int(group % 2)", "2 * int(item_stride)")
        with self.changed(variables=[*self.variables, Variable(name, INT, writable=False)], trips=3):
            body = self.together()
            update = statement(f"{total} = 0.6 * {total} + 0.5 * $0;", self.digest(FLOAT, 0.9))
        return fixed(carried, stage(f"for (int {name} = 0; {name} < {count}; {name}++) {{\n$0$1}}", body, update))

    def together(self):
        """For where all threads of the group arrive."""
        forms = {
            self.exchange: 5,
            self.all_pairs: 4,
            self.reduction: 4,
            self.window: 2,
            self.scan: 1.5,
            self.broadcast: 1,
            self.atomic_in_group: 1.5,
            self.work_between_barriers: 3,
            self.rounds: 2.5 * (self.trips == 1),
            self.sum_of_waves: 3 * self.uses_waves,
            self.shuffle: 4 * self.uses_waves * self.grid.has_whole_quads(),
            self.exchange_in_wave: 1 * self.uses_waves * self.grid.has_whole_quads(),
        }
        return self.weighted(forms)()

"""Whole compute kernels over x and y: stencils, shared weights, group memory and wave operations."""

import random

from expressions import Variable
from programs import BUDGETS, Program, Programs
from tree import FLOAT, INT, fixed, joined, statement

HEADERS = {
    "hlsl": """[[vk::binding(0)]] StructuredBuffer<float> source;
[DerivativeOf(source)] [[vk::binding(1)]] RWStructuredBuffer<float> d_source;
[[vk::binding(2)]] RWStructuredBuffer<float> target;
[DerivativeOf(target)] [[vk::binding(3)]] RWStructuredBuffer<float> d_target;
#define table source
#define barrier GroupMemoryBarrierWithGroupSync
groupshared float tile[64];
""",
    "glsl": """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#define saturate(x) clamp(x, 0.0, 1.0)
layout(binding = 0) readonly buffer Source { float source[]; };
[DerivativeOf(source)] layout(binding = 1) buffer DSource { float d_source[]; };
layout(binding = 2) buffer Target { float target[]; };
[DerivativeOf(target)] layout(binding = 3) buffer DTarget { float d_target[]; };
#define table source
shared float tile[64];
""",
}
ENTRY_POINTS = {
    "hlsl": "[numthreads({}, {}, 1)]\n"
    "void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID, uint group_index : SV_GroupIndex) {{\n",
    "glsl": "layout(local_size_x = {}, local_size_y = {}) in;\nvoid main() {{\n"
    "uvec3 id = gl_GlobalInvocationID, group_id = gl_WorkGroupID;\nuint group_index = gl_LocalInvocationIndex;\n",
}
SIZES = [(32, 1), (32, 1), (16, 1), (16, 2), (8, 4), (6, 4), (12, 1)]
WAVE_OPERATIONS = {
    "hlsl": ["0.1 * WaveActiveSum", "WaveActiveMax", "WaveReadLaneFirst"],
    "glsl": ["0.1 * subgroupAdd", "subgroupMax", "subgroupBroadcastFirst", "0.1 * subgroupExclusiveAdd"],
}
# `own` is the thread's number, below 64; `C` a small number, and `$0` an integer that is never negative.
OWN_INDICES = ["own + C", "own + C", "own + 64 + C", "(own + C) % 32", "max(own - C, 0)", "3 * own + C", "own / 2 + C"]
SHARED_INDICES = ["C", "128 + $0 % 100", "(8 * $0 + C) % 256", "16 * int(group_id.x) + $0 % 16"]


class Kernels(Programs):
    share_with_rules = 0  # the untouched kernel must be plain source

    def __init__(self, chance, language):
        super().__init__(chance, language == "hlsl")
        self.language, self.size = language, self.chance.choice(SIZES)
        self.threads = self.size[0] * self.size[1]
        self.in_main = self.tile_is_ready = False
        self.uses_wave = self.maybe(0.3)
        self.own_indices = self.chance.sample(OWN_INDICES, 2)

    def load(self):
        offset = str(self.chance.randrange(4))
        if self.tile_is_ready and self.maybe(0.6):
            pattern = self.pick(f"tile[(int(group_index) + C) % {self.threads}]", f"tile[$0 % {self.threads}]")
        else:
            indices = self.pick(self.own_indices, SHARED_INDICES) if self.in_main else SHARED_INDICES[:-1]
            pattern = f"source[{self.chance.choice(indices)}]"
        return self.node(FLOAT, pattern.replace("C", offset), self.integer(0), growth=1)

    def value(self, kind, depth=2):
        return self.load() if kind == FLOAT and depth <= 0 and self.maybe(0.5) else super().value(kind, depth)

    def weighted_sum(self):
        """What layers and stencils do: each load's gradient is added in the loop's own body."""

        def body():
            terms = [
                self.node(FLOAT, "($0 * $1)", self.load(), self.value(FLOAT, 0)) for _ in range(self.pick(1, 2, 3))
            ]
            update = self.pick(f"{total} += 0.05 * ($0);", f"{total} = 0.8 * {total} + 0.1 * sin($0);")
            return statement(update, joined(terms, " + "))

        declaration = self.declare(FLOAT, self.tame(FLOAT, 0))
        total = self.variables[-1].name
        return fixed(declaration, self.loop(body) if self.maybe(0.7) else body())

    def store(self):
        return statement(f"target[own + {self.pick(0, 64, 128)}] = $0;", self.tame(FLOAT))

    def wave(self):
        operation = self.chance.choice(WAVE_OPERATIONS[self.language])
        return self.declare(FLOAT, self.node(FLOAT, f"({operation}($0))", self.bounded(FLOAT, 1), growth=1))

    def any_statement(self):
        form = self.weighted({"other": 10, "sum": 3, "store": 1.5, "wave": 0.7 * self.uses_wave})
        if form == "other" or (form == "store" and not self.in_main):
            return super().any_statement()
        return {"sum": self.weighted_sum, "store": self.store, "wave": self.wave}[form]()

    def guarded(self):
        """A store or a wave would let the NaN out."""
        return self.assignment()

    def phase(self):
        fill = statement("tile[group_index] = $0;\nbarrier();", self.tame(FLOAT))
        self.tile_is_ready = True
        uses = fixed(self.weighted_sum(), self.assignment(), self.block(self.pick(0, 1, 2)))
        self.tile_is_ready = False
        return fixed(fixed(*fill.parts), uses, "barrier();\n")

    def phases(self):
        if self.maybe(0.5):
            return statement("{\n$0}", self.block(0, self.phase))
        name, count = self.name(["round"]), self.pick("2", "3", "2 + int(group_id.x)")
        outer = self.variables, self.trips
        self.variables, self.trips = [*self.variables, Variable(name, INT, writable=False)], 3
        body = self.phase()
        self.variables, self.trips = outer
        return statement(f"for (int {name} = 0; {name} < {count}; {name}++) {{\n$0}}", body)

    def main(self):
        self.in_main = True
        self.start_function([Variable("own", INT, writable=False)], lambda: statement("return;"), 150)
        self.may_return = False
        lines = [f"int own = int(id.y * {2 * self.size[0]}u + id.x);\n"]
        lines += [self.declare(FLOAT, self.load()) for _ in range(2)]
        lines += [self.phases() for _ in range(self.pick(0, 0, 1, 2))]
        self.may_return = True
        lines += [statement("if (own % 7 == 3) return;")] * self.maybe(0.3)
        lines += [self.any_statement() for _ in range(self.pick(1, 2, 3))]
        lines.append(fixed("target[own + 192] = ", self.digest(FLOAT, 0.9), ";\n"))
        return fixed(ENTRY_POINTS[self.language].format(*self.size), *lines, "}\n")

    def program(self):
        return fixed(*[self.helper(f"h{i}", []) for i in range(self.pick(0, 0, 1))], self.main())


def generate_kernel(seed):
    chance = random.Random(seed)
    language = chance.choice(list(HEADERS))
    flags = [f"--budget={chance.choice(BUDGETS)}"] + ["--atomics", "exchange"] * (chance.random() < 0.2)
    writer = Kernels(chance, language)
    return Program(language, flags, writer.program(), HEADERS[language], writer.needs_dxc)

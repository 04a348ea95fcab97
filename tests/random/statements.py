"""Statements. Every loop ends, and the trips of a whole program are few."""

import re
from dataclasses import dataclass, replace

from expressions import Expressions, Variable
from tree import BOOL, FLOAT, INT, Array, Matrix, Node, Struct, Vector, declarator, fixed, holds, joined, statement

# Some are names that dshade would choose itself.
NAMES = ["x", "y", "z", "u", "v", "w", "p", "q", "s", "t", "sum", "result", "d_x", "d_a", "d_result", "value", "cells"]
COUNTER_NAMES = ["i", "j", "k", "n", "trip", "trips", "first", "count"]

# (opening, closing). `I` counts from 0 to at most `N`, and is never negative. `$0` is an integer from 0 to N, `$1` a
# condition and `$2` a float.
COUNTED_LOOPS = [
    ("for (int I = 0; I < N; I++) {", "}"),
    ("for (int I = N - 1; I >= 0; I--) {", "}"),
]
OTHER_LOOPS = [
    ("for (int I = 1; I <= N; ++I) {", "}"),
    ("for (int I = N; I > 0; I -= 2) {", "}"),
    ("for (int I = 1; I < N; I += 3) {", "}"),
    ("for (int I = 0; I != N; I++) {", "}"),
    ("for (int I = 1; I <= N; I *= 2) {", "}"),
    ("for (int I = $0; I < N; I++) {", "}"),
    ("for (int I = $0; I >= 0; I--) {", "}"),
    ("for (int I = 0; I < $0; I++) {", "}"),
    ("int I_end = $0;\nfor (int I = 0; I <= I_end; I += 2) {", "}"),
    ("int I_end = $0;\nfor (int I = 0; I < I_end; I++) {", "}"),
    ("int I_end = N;\nfor (int I = 0; I < I_end; I++) {", "if ($1) I_end--;\n}"),
    ("for (int I = 0; I < N && $1; I++) {", "}"),
    ("for (int I = 0; I < N; I++) {", "if ($1) I++;\n}"),
    ("bool I_on = true;\nfor (int I = 0; I < N; I++) {", "bool I_was = I_on;\nI_on = $1;\nif (!I_was) break;\n}"),
    ("bool I_on = true;\nfor (int I = 0; I_on && I < N; I++) {", "I_on = $1;\n}"),
    ("for (int I = 0, I_top = N; I < I_top; I++, I_top--) {", "}"),
    ("for (uint I_u = 0u; I_u < uint($0); I_u++) {\nint I = int(I_u);", "}"),
    ("for (uint I_u = uint(N); I_u > 0u; I_u--) {\nint I = int(I_u);", "}"),
    ("for (int I_s = -2; I_s < N - 2; I_s++) {\nint I = I_s + 2;", "}"),
    ("for (float I_f = 0.517 * sin($2) + 0.6; I_f < float(N); I_f += 1.0) {\nint I = int(I_f);", "}"),
    (
        "float I_s = 1.317 + 0.3 * sin($2);\nfor (float I_f = 0.0; I_f < float(N); I_f += I_s) {\nint I = int(I_f);",
        "}",
    ),
    ("float I_f = $2, I_step = 0.03 * sin($2);\nfor (int I = 1; I <= N; I++) {\nI_f += I_step;", "}"),
]
# These leave `I` declared.
OPEN_LOOPS = [
    ("int I = 0;\nfor (; I < N; I++) {", "}"),
    ("int I = 0;\nwhile (I < N && $1) {\nI++;", "}"),
    ("int I = 0;\nwhile (I++ < $0) {", "}"),
    ("int I = 0;\ndo {", "} while (++I < N && $1);"),
    ("int I = 0;\ndo {\nI++;", "} while (I < $0);"),
    ("int I = 0;\nfor (;;) {\nif (++I > N) break;", "}"),
    ("int I = N;\nwhile (true) {\nif (I == 0) break;\nI--;", "}"),
]
# Each adds to `$0` from `$1` only where `FLAG` is true.
GUARDS = [
    "if (FLAG) $0 += 0.1 * $1;",
    "$0 += FLAG ? 0.1 * $1 : 0.0;",
    "for (int FLAG_i = 0; FLAG_i < int(FLAG) * 2; FLAG_i++) $0 += 0.1 * $1;",
    "for (int FLAG_i = 0; FLAG_i < 2; FLAG_i++) {\nif (!FLAG) break;\n$0 *= 1.0 + 0.1 * $1;\n}",
    "float FLAG_sides[2] = { 0.5, $1 };\n$0 += 0.1 * FLAG_sides[int(FLAG)];",
]
# Each may put the candidate `$0` in the place of `BEST`. `$1` is a condition, and `$2` a vector to keep in `PRIZE`.
CONTESTS = [
    "BEST = min(BEST, $0);",
    "BEST = max($0, BEST);",
    "if ($1) BEST = max(BEST, $0);",
    "BEST = $0 > BEST ? $0 : BEST;",
    "if ($0 < BEST) {\nBEST = $0;\nPRIZE = $2;\n}",
    "if ($1) {\nif ($0 < BEST) continue;\nBEST = $0;\nPRIZE = $2;\n}",
    "if ($1) {\nBEST = $0;\nPRIZE = $2;\nbreak;\n}",
    "if ($0 <= BEST) {\nBEST = $0;\nif ($1) PRIZE = $2;\n}",
]


@dataclass(frozen=True)
class Callee:
    name: str
    result: object  # or None
    params: tuple  # of (direction, type)
    cost: int
    is_pure: bool  # it touches no global
    order: int  # how many derivatives deep it is


class Statements(Expressions):
    unknown_zero = "int(table[0] * 0.001)"

    def __init__(self, chance, hlsl):
        super().__init__(chance, hlsl)
        self.callees = []
        self.most_order = 0
        self.start_function([], None, 0)

    def start_function(self, variables, leave, allowance):
        """`leave` makes a return statement. `allowance` is roughly how many statements a call may run."""
        self.variables, self.leave, self.allowance = variables, leave, allowance
        self.names = {variable.name for variable in variables}
        self.trips, self.cost, self.order, self.depth = 1, 0, 0, 0
        self.exits, self.may_return = (), True

    def name(self, pool=NAMES):
        name = self.chance.choice(pool)
        name += str(len(self.names)) if name in self.names else ""
        self.names.add(name)
        return name

    def declare(self, kind, value):
        name = self.name()
        self.variables.append(Variable(name, kind))
        return statement(f"{declarator(kind, name, self.hlsl)} = $0;", value)

    def declaration(self):
        kind = self.any_kind()
        return self.declare(kind, self.tame(kind))

    def filled_array(self):
        kind, name = Array(self.pick(5, 8, 12), self.pick(FLOAT, FLOAT, Vector(2))), self.name()
        i = self.name(COUNTER_NAMES)
        self.variables.append(Variable(i, INT, writable=False, below=kind.length))
        cell = self.node(kind.part, f"sin($0 + 0.4 * float({i}))", self.value(kind.part, 1))
        self.variables[-1] = Variable(name, kind)
        self.cost += kind.length * self.trips
        loop = f"for (int {i} = 0; {i} < {kind.length}; {i}++) {name}[{i}] = $0;"
        return statement(f"{declarator(kind, name, self.hlsl)};\n{loop}", cell)

    def part_kind(self, kind):
        """The type of some part, or of the whole."""
        if isinstance(kind, Vector):
            return Vector(self.pick(kind.lanes, self.chance.randint(1, kind.lanes)))
        if kind in (INT, BOOL) or self.maybe(0.4 if isinstance(kind, Matrix) else 0.1):
            return kind
        return self.part_kind(self.chance.choice(kind.fields)[1] if isinstance(kind, Struct) else kind.part)

    def place(self, variable, kind):
        return fixed(variable.name, *self.path(variable.kind, kind, is_written=True))

    def target(self, kind, taken=()):
        """A variable with a part of that type that may be overwritten, or None."""
        found = [v for v in self.variables if v.readable and v.writable and holds(v.kind, kind) and v not in taken]
        return self.recent(found) if found else None

    def assignment(self):
        writable = [variable for variable in self.variables if variable.writable]
        if not writable:
            return self.declaration()
        variable = self.chance.choice(writable)
        kind = self.part_kind(variable.kind)
        place = self.place(variable, kind)
        if isinstance(kind, Array | Struct):
            return statement("$0 = $1;", place, self.read(kind)) if variable.readable else self.declaration()
        if kind in (INT, BOOL):
            return statement("$0 = $1;", place, self.value(kind))
        rate = f"{max(0.01, min(0.7, 1.5 / self.trips)):.2f}"
        form = self.weighted({"add": 4, "blend": 3, "set": 2, "scale": 2}) if variable.readable else "add"
        if form == "add":
            return statement(f"$0 {self.pick('+=', '+=', '-=')} {rate} * $1;", place, self.bounded(kind))
        if form == "scale":
            factor = self.bounded(self.pick(FLOAT, kind) if isinstance(kind, Vector) else FLOAT, 1)
            return statement(self.pick(f"$0 *= 0.97 + 0.5 * {rate} * $1;", "$0 /= 1.1 + 0.1 * $1;"), place, factor)
        if form == "blend":
            return statement(
                f"$0 = 0.8 * $1 + {0.3 if self.trips < 12 else 0.2} * $2;",
                place,
                self.read(kind, variable),
                self.tame(kind),
            )
        return statement("$0 = $1;", place, self.tame(kind))

    def rotation(self):
        """Moves values between places that may be the same."""
        variable = self.target(FLOAT)
        if not variable:
            return self.declaration()
        kind = self.pick(variable.kind, self.part_kind(variable.kind))
        others = [self.target(kind) for _ in range(self.pick(1, 1, 2))]
        places = [self.place(v, kind) for v in (variable, *others)]
        first = self.declare(kind, places[0])
        sources = [*places[1:], self.variables[-1].name]
        return fixed(first, *(statement("$0 = $1;", *move) for move in zip(places, sources, strict=True)))

    def guarded(self):
        """Statements that compute with a NaN or an infinity at times, and a branch that then keeps it from the rest."""
        variable = self.target(FLOAT)
        if not variable:
            return self.declaration()
        value, is_finite = self.partial()
        outer = self.variables, self.exits, self.may_return
        self.variables = [replace(v, writable=False) for v in self.variables if not v.is_global]
        self.exits, self.may_return, self.depth = (), False, self.depth + 1
        flag, nodes = self.name(), [self.declare(FLOAT, self.node(FLOAT, self.pick("sin($0)", "(0.4 * $0)"), value))]
        nodes += [self.any_statement() for _ in range(self.pick(0, 1, 2, 3))]
        parts = [self.read(FLOAT, v) for v in self.variables if v.writable and holds(v.kind, FLOAT)]
        total = fixed("sin(", parts[0], *(Node("term", " + 0.3 * ", part, plainest="") for part in parts[1:]), ")")
        self.variables, self.exits, self.may_return = outer
        self.depth -= 1
        use = self.chance.choice(GUARDS).replace("FLAG", flag)
        use = statement(use, self.place(variable, FLOAT), total)
        return statement(f"bool {flag} = $0;\n$1", is_finite, fixed(*nodes, fixed(*use.parts)))

    def block(self, count, last=None):
        outer = list(self.variables)
        self.depth += 1
        nodes = [self.any_statement() for _ in range(count)]
        nodes.append(last() if last else "")
        self.depth -= 1
        self.variables = outer
        return fixed(*nodes)

    def exit(self):
        word = self.pick(*self.exits, *self.exits, *["return"] * self.may_return)
        return self.leave() if word == "return" else statement(word + ";")

    def early_exit(self):
        condition = self.node(BOOL, "($0 && $1)", self.condition(0), self.condition(0))
        return statement("if ($0) {\n$1}", condition, self.block(self.pick(0, 0, 1), self.exit))

    def branch(self):
        condition, then = self.condition(), self.block(self.pick(1, 1, 2, 3))
        if self.maybe(0.5):
            return statement("if ($0) {\n$1}", condition, then)
        other = self.block(self.pick(1, 2), self.exit if self.exits and self.maybe(0.2) else None)
        return statement("if ($0) {\n$1} else {\n$2}", condition, then, other)

    def switch(self):
        selector, outer = self.integer(1), self.exits
        self.exits = (*outer, "break")
        labels = [f"case {n}:" for n in self.chance.sample(range(4), self.pick(2, 3))]
        labels += ["default:"] * self.maybe(0.6)
        cases = []
        for label in labels:
            # DXC has no falling through for DXIL.
            falls = label != labels[-1] and self.maybe(0.3)
            if falls and self.hlsl:
                cases.append(label + "\n")
            else:
                cases.append(statement(label + " {\n$0}" + "\nbreak;" * (not falls), self.block(self.pick(1, 2))))
        self.exits = outer
        return statement("switch (int($0 % 4)) {\n$1}", selector, fixed(*cases))

    def restrict_writes(self):
        """Lets a loop carry only sums, a few floats or one array, since each has its own backward form."""
        style = self.weighted({"any": 4, "sums": 2, "floats": 3, "array": 3})
        if style == "any":
            return
        fitting = {"sums": Vector | Array, "floats": Vector, "array": Array | Struct}[style]
        chosen = [v for v in self.variables if v.writable and isinstance(v.kind, fitting)]
        chosen = self.chance.sample(chosen, min(len(chosen), self.pick(1, 2)))
        if chosen:
            readable = style != "sums"
            self.variables = [
                replace(v, readable=v.readable and readable) if v in chosen else replace(v, writable=False)
                for v in self.variables
            ]

    def loop(self, make_body=None):
        room = (self.allowance - self.cost) // (3 * self.trips)
        count = min(self.pick(1, 2, 3, 3, 4, 5, 6, 8, 11, 16, 25, 40, 90), room)
        if count < 1:
            return self.assignment()
        family = self.pick(COUNTED_LOOPS, COUNTED_LOOPS, OTHER_LOOPS, OTHER_LOOPS, OPEN_LOOPS)
        opening, closing = self.chance.choice(family)
        i = self.name(COUNTER_NAMES)
        operands = fixed("(", self.integer(1), f" % {count + 1})"), self.condition(), self.value(FLOAT, 0)
        if self.maybe(0.3):  # a bound that no analysis finds
            operands = fixed("(", operands[0], f" + {self.unknown_zero})"), *operands[1:]
        outer = self.variables, self.trips, self.exits
        self.variables = list(self.variables)
        if not make_body:
            self.restrict_writes()
        self.variables.append(Variable(i, INT, writable=False, below=count + 2 * (family != COUNTED_LOOPS)))
        if "I_f" in opening:
            self.variables.append(Variable(i + "_f", FLOAT, writable=False))
        self.trips, self.exits = self.trips * count, ("break", "continue")
        body = make_body() if make_body else self.block(self.pick(1, 2, 2, 3, 4), self.assignment)
        self.variables, self.trips, self.exits = outer
        if family == OPEN_LOOPS:
            self.variables.append(Variable(i, INT, writable=False))
        if opening.startswith("for") and self.maybe(0.2):
            opening = self.pick(f"[MaxIters({self.chance.randint(1, count)})]\n", "[loop]\n" * self.hlsl) + opening
        pattern = re.sub(r"I(?![a-z])", i, f"{opening}\n$3{closing}").replace("N", str(count))
        return statement(pattern, *operands, body)

    def sweep(self):
        """A loop that changes a few cells of an array on each trip."""
        declaration, cells = self.filled_array(), self.variables[-1]

        def update():
            self.cost += self.trips
            kind = self.pick(FLOAT, cells.kind.part)
            pattern = self.pick("$0 = 0.8 * $1 + 0.3 * $2;", "$0 += 0.2 * sin($1 * $2);", "$0 = sin($1 + $2);")
            return statement(pattern, self.place(cells, kind), self.read(kind, cells), self.tame(kind, 1))

        def body():
            return fixed(*(update() if self.maybe(0.8) else self.block(1) for _ in range(self.pick(1, 2, 3))))

        return fixed(declaration, self.loop(body))

    def search(self):
        """A loop that keeps its best candidate, which may depend on the best so far, or be the same on each trip."""
        declarations = [self.declare(kind, self.tame(kind, 0)) for kind in (FLOAT, Vector(2))]
        declarations.append(self.declare(INT, self.integer(0)))
        best, prize, tries = self.variables[-3:]

        def body():
            hidden = () if self.maybe(0.15) else (best, prize) + (tries,) * self.maybe(0.6)
            self.variables = [replace(v, writable=False) for v in self.variables if v not in hidden]
            counter = "0.0" if self.maybe(0.2) else f"float({self.variables[-1].name})"
            nodes = [self.any_statement() for _ in range(self.pick(0, 0, 1, 2))]
            nodes.append(self.declare(FLOAT, self.node(FLOAT, f"sin($0 + 1.7 * {counter})", self.value(FLOAT))))
            contest = self.chance.choice(CONTESTS).replace("BEST", best.name).replace("PRIZE", prize.name)
            operands = self.variables[-1].name, self.condition(0), self.tame(prize.kind, 1)
            return fixed(*nodes, statement(f"{tries.name} += 1;\n{contest}", *operands))

        loop = self.loop(body)
        total = self.node(FLOAT, f"sin({best.name} + {prize.name}.x - 0.5 * {prize.name}.y)")
        variable = self.target(FLOAT, (best, prize))
        use = statement("$0 += 0.2 * $1;", self.place(variable, FLOAT), total) if variable else ""
        return fixed(*declarations, loop, use)

    def temporary(self, kind, before):
        before.append(self.declare(kind, self.tame(kind, 1)))
        return self.variables[-1]

    def arguments(self, callee, before):
        """No two that are written share a variable, since compilers differ on which of them wins."""
        taken, arguments = [variable for variable in self.variables if variable.is_global], []
        for direction, kind in callee.params:
            if direction != "in":
                taken.append(self.target(kind, taken) or self.temporary(kind, before))
                arguments.append(self.place(taken[-1], kind))
            elif isinstance(kind, Array | Struct):
                arguments.append(self.read(kind) or self.temporary(kind, before).name)
            else:
                arguments.append(self.tame(kind, self.pick(0, 0, 1)))
        return arguments

    def call(self):
        has_globals = any(variable.is_global for variable in self.variables)
        room = (self.allowance - self.cost) / self.trips
        callees = [c for c in self.callees if c.cost <= room and (c.is_pure or has_globals)]
        if not callees:
            return self.assignment()
        callee, before = self.recent(callees), []
        self.cost += callee.cost * self.trips
        self.order = max(self.order, callee.order)
        if callee.order < self.most_order and can_be_paired(callee) and self.maybe(0.6):
            return self.derivative_call(callee)
        call = fixed(callee.name, "(", joined(self.arguments(callee, before)), ")")
        if callee.result == FLOAT and not self.hlsl and self.maybe(0.3):
            # The compilers for HLSL do not all skip the side of an operator that is not needed.
            pattern = self.pick("($0 && $1 > #17)", "($0 || $1 > #17)", "(($0 ? $1 : 0.0) > #17)")
            return fixed(*before, self.declare(BOOL, self.node(BOOL, pattern, self.condition(0), call)))
        if not callee.result:
            return fixed(*before, statement("$0;", call))
        return fixed(*before, self.declare(callee.result, call), self.assignment())

    def derivative_call(self, callee):
        self.order = max(self.order, callee.order + 1)
        self.cost += 3 * callee.cost * self.trips
        is_forward, lines, arguments, found = self.maybe(0.5), [], [], []
        for _, kind in callee.params:
            if kind in (INT, BOOL):
                arguments.append(self.value(kind))
                continue
            name = self.name(["pair"])
            pattern = f"DifferentialPair<{self.spell(kind)}> {name} = diffPair($0, $1);"
            lines.append(statement(pattern, self.tame(kind, 1), self.tame(kind, 0)))
            arguments.append(name)
            found.append((kind, name + ".d"))
        if is_forward:
            name = self.name(["pair"])
            pattern = f"DifferentialPair<{self.spell(callee.result)}> {name} = fwd_diff({callee.name})($0);"
            found += [(callee.result, name + ".p"), (callee.result, name + ".d")]
        else:
            pattern = f"bwd_diff({callee.name})($0);"
            arguments.append(self.tame(callee.result, 0))
        lines.append(statement(pattern, joined(arguments)))
        lines += [self.declare(kind, self.node(kind, f"sin(0.5 * {part})")) for kind, part in found]
        return fixed(*lines, self.assignment())

    def any_statement(self):
        self.cost += self.trips
        nesting = 0.55**self.depth * (self.depth < 5)
        forms = {
            self.assignment: 8,
            self.declaration: 2.5,
            self.filled_array: 0.6 * nesting,
            self.sweep: 1.2 * nesting,
            self.search: 1.5 * nesting,
            self.rotation: 1.2,
            self.guarded: 1.5 * nesting,
            self.call: 3,
            self.loop: 8 * nesting,
            self.branch: 4 * nesting,
            self.switch: 1 * nesting,
            self.early_exit: (2 if self.exits else 0.4 * self.may_return) * (self.depth < 5),
        }
        return self.weighted(forms)()


def can_be_paired(callee):
    plain = all(
        way != "out" and (isinstance(kind, Vector) or (way, kind) == ("in", INT)) for way, kind in callee.params
    )
    return plain and callee.is_pure and isinstance(callee.result, Vector)

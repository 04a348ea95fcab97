"""Expressions with no side effects, which stay finite and of modest size. Integers are never negative."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from tree import BOOL, FLOAT, FLOAT3, INT, Array, Matrix, Node, Struct, Vector, fill, fixed, holds, joined, spell

SUM, PRODUCT, LARGEST = "sum", "product", "largest"
TABLE_LENGTH = 64

# (pattern, how it grows with its operands or else its bound). `$N` are operands of the result's type, `@` is that
# type, and `#` a small positive number. Patterns are in HLSL, unless only GLSL has them.
ARITHMETIC = [
    ("($0 + $1)", SUM),
    ("($0 - $1)", SUM),
    ("($0 * $1)", PRODUCT),
    ("($0 * $0)", PRODUCT),
    ("($0 * #)", SUM),
    ("(-$0)", SUM),
    ("(# - $0)", SUM),
    ("sin($0)", 1),
    ("cos($0)", 1),
]
SMOOTH = [
    ("($0 / (1.# + $1 * $1))", LARGEST),
    ("($0 / 1.#)", SUM),
    ("(1.0 / (1.0 + exp(-$0)))", 1),
    ("exp(-$0 * $0)", 1),
    ("(1.0 / (1.0 + exp(1000.0 * (2.0 + sin($0)))) + $1)", LARGEST),
    ("exp2(sin($0))", 2),
    ("log(1.# + $0 * $0)", SUM),
    ("log2(2.0 + sin($0))", 2),
    ("sqrt(# + $0 * $0)", SUM),
    ("rsqrt(1.# + $0 * $0)", 1),
    ("pow(1.5 + sin($0), cos($1))", 2),
    ("pow(abs(sin($0)) + #, @(2.0))", 3),
    ("tan(0.8 * sin($0))", 1),
    ("asin(0.7 * sin($0))", 1),
    ("acos(0.7 * cos($0))", 2),
    ("atan($0)", 1.5),
    ("atan2($0, 1.5 + sin($1))", 1.5),
    ("sinh(sin($0))", 1),
    ("cosh(cos($0))", 1.5),
    ("tanh($0)", 1),
    ("lerp($0, $1, #)", LARGEST),
    ("lerp($0, $1, sin($2))", SUM),
    ("mad($0, $1, $2)", PRODUCT),
    ("degrees(0.01 * $0)", SUM),
    ("radians(40.0 * $0)", SUM),
    ("($0 * 1.0 + 0.0 * $1)", LARGEST),
    ("($0 - ($1 - $2))", SUM),
]
KINKED = [
    ("abs($0)", SUM),
    ("min($0, $1)", LARGEST),
    ("max($0, $1)", LARGEST),
    ("max($0, 0.0)", LARGEST),
    ("clamp($0, -#, #)", 1),
    ("clamp($0, sin($1) - 1.1, cos($2) + 1.1)", 2),
    ("saturate($0)", 1),
    ("smoothstep(-1.#, 1.#, $0)", 1),
    ("smoothstep(sin($0) - 1.5, sin($1) + 1.5, $2)", 1),
    ("frac($0 + #17)", 1),
    ("($0 * step(#17, $1))", LARGEST),
    ("($0 + 0.25 * floor($1 + #17))", SUM),
]
ONLY_HLSL = [("rcp(1.# + $0 * $0)", 1), ("log10(2.0 + sin($0))", 1), ("fmod(abs($0) + #17, 2.0 + sin($1))", 2)]
ONLY_GLSL = [("asinh($0)", SUM), ("acosh(2.5 + sin($0))", 2), ("atanh(0.7 * sin($0))", 1), ("mod($0 + #17, 1.#)", 2)]
OF_VECTORS = [
    ("normalize(1.5 + sin($0))", 1),
    ("reflect($0, 0.5 * sin($1))", SUM),
    ("refract(0.5 * sin($0), 0.5 * cos($1), 0.5 + 0.2 * sin($2).x)", 1),
    ("faceforward($0, $1 + #17, $2 + #17)", LARGEST),
]
REDUCTIONS = [("dot($0, $1)", PRODUCT), ("length(1.5 + sin($0))", 4), ("distance(sin($0), 2.5 + sin($1))", 5)]
# Not finite where `$0` is negative.
PARTIAL = ["sqrt($0)", "log($0)", "rsqrt($0)", "pow($0, 1.5)", "(1.0 / max($0, 0.0))"]
GLSL_NAMES = {"lerp": "mix", "frac": "fract", "rsqrt": "inversesqrt", "atan2": "atan", "mad": "fma"}


@lru_cache(maxsize=1024)
def respelt(pattern, hlsl):
    if hlsl:
        return re.sub(r"@\((\d\.\d+)\)", r"((@)\1)", pattern)
    return re.sub(r"\w+", lambda match: GLSL_NAMES.get(match[0], match[0]), pattern)


@dataclass(frozen=True)
class Variable:
    name: str
    kind: object
    readable: bool = True  # one that can only be written is a sum
    writable: bool = True
    below: float = math.inf  # of a counter
    is_global: bool = False


class Expressions:
    def __init__(self, chance, hlsl):
        self.chance, self.hlsl = chance, hlsl
        self.variables, self.structs = [], []
        self.may_detach = self.needs_dxc = False

    def maybe(self, probability):
        return self.chance.random() < probability

    def pick(self, *choices):
        return self.chance.choice(choices)

    def weighted(self, weights):
        return self.chance.choices(list(weights), list(weights.values()))[0]

    def recent(self, candidates):
        return candidates[int(len(candidates) * self.chance.random() ** 0.7)]

    def spell(self, kind):
        return spell(kind, self.hlsl)

    def number(self):
        return f"0.{self.chance.randint(11, 95)}"

    def parts(self, kind, pattern, *operands):
        pattern = respelt(pattern, self.hlsl)
        if "#" in pattern:
            pattern = re.sub(r"(\d\.)?#", lambda match: (match[1] or "0.") + self.number()[2:], pattern)
        return fill(pattern.replace("@", self.spell(kind)), *operands)

    def node(self, kind, pattern, *operands, growth=LARGEST):
        floats = [operands[int(n)] for n in re.findall(r"\$(\d)", pattern)]
        floats = [operand for operand in floats if isinstance(operand, Node) and operand.kind not in (INT, BOOL)]
        sizes, degrees = [operand.size for operand in floats] or [1], [operand.degree for operand in floats] or [0]
        size, degree = {
            SUM: (sum(sizes), max(degrees)),
            PRODUCT: (math.prod(sizes), sum(degrees)),
            LARGEST: (max(sizes), max(degrees)),
        }.get(growth, (growth, 0))
        plainest = {INT: "1", BOOL: "true"}.get(kind)
        if isinstance(kind, Vector | Matrix):
            plainest = "0.5" if kind == FLOAT else "".join(self.parts(kind, "@(0.5)"))
        return Node(kind, *self.parts(kind, pattern, *operands), plainest=plainest, size=size, degree=degree)

    def apply(self, kind, patterns, operand_kind, depth):
        pattern, growth = self.chance.choice(patterns)
        operands = [self.value(operand_kind, depth - 1) for _ in set(re.findall(r"\$\d", pattern))]
        return self.node(kind, pattern, *operands, growth=growth)

    def gather(self, kind, parts, pattern="@($0)"):
        size, degree = max(part.size for part in parts), max(part.degree for part in parts)
        return self.node(kind, pattern, Node(None, joined(parts), size=size, degree=degree))

    def index(self, length):
        counters = [v.name for v in self.variables if v.kind == INT and v.below <= length]
        if counters and self.maybe(0.5):
            return self.recent(counters)
        if self.maybe(0.4 if any(v.kind == INT for v in self.variables) else 0.7):
            return str(self.chance.randrange(length))
        return fixed(self.integer(1), f" % {length}")

    def path(self, kind, wanted, is_written=False):
        """The indices, fields and swizzles from a value of one type to a part of another."""
        if isinstance(kind, Vector) and kind != FLOAT and (kind != wanted or self.maybe(0.3)):
            if wanted == FLOAT and self.maybe(0.15):
                return ["[", self.index(kind.lanes), "]"]
            draw = self.chance.sample if is_written else self.chance.choices
            return ["." + "".join(draw("xyzw"[: kind.lanes], k=wanted.lanes))]
        if kind == wanted:
            return []
        if isinstance(kind, Struct):
            name, field = self.chance.choice([field for field in kind.fields if holds(field[1], wanted)])
            return ["." + name, *self.path(field, wanted, is_written)]
        if isinstance(kind, Matrix) and wanted == FLOAT and self.hlsl and self.maybe(0.3):
            return [f"._m{self.chance.randrange(kind.length)}{self.chance.randrange(kind.part.lanes)}"]
        return ["[", self.index(kind.length), "]", *self.path(kind.part, wanted, is_written)]

    def read(self, kind, variable=None):
        """None where no variable holds such a value."""
        candidates = [v for v in self.variables if v.readable and holds(v.kind, kind)]
        if not candidates and not variable:
            return None
        variable = variable or self.recent(candidates)
        return self.node(kind, "$0", fixed(variable.name, *self.path(variable.kind, kind)))

    def integer(self, depth):
        if depth > 0 and self.maybe(0.2 if any(v.kind == INT for v in self.variables) else 0.6):
            return self.node(INT, "int(min(abs($0), 3.0) * 2.# + #17)", self.value(FLOAT, 0))
        if depth > 0 and self.maybe(0.4):
            pattern = self.pick("($0 + $1)", "($0 * 3 + 1)", "($0 / 2)", "abs($0 - $1)", "min($0, $1)", "($0 & 3)")
            return self.node(INT, pattern, self.integer(depth - 1), self.integer(depth - 1))
        return (self.maybe(0.8) and self.read(INT)) or self.node(INT, str(self.chance.randrange(5)))

    def condition(self, depth=1):
        """Each side of a comparison of floats is offset, so that rounding does not decide it."""
        if depth > 0 and self.maybe(0.25):
            pattern = self.pick("($0 && $1)", "($0 || $1)", "(!$0)", "($0 != $1)")
            return self.node(BOOL, pattern, self.condition(depth - 1), self.condition(depth - 1))
        if self.maybe(0.15) and (flag := self.read(BOOL)):
            return flag
        if self.maybe(0.3 if any(v.kind == INT for v in self.variables) else 0.03):
            pattern = self.pick("($0 % 2 == 0)", "($0 % 3 == 1)", "($0 < $1)", "($0 != $1)", "($0 >= 2)")
            return self.node(BOOL, pattern, self.integer(0), self.integer(depth))
        pattern = self.pick(
            "($0 > #17)", "($0 <= #17)", "($0 < $1 + 0.017)", "($0 >= $1 - 0.017)", "(sin(5.0 * $0) > 0.17)"
        )
        return self.node(BOOL, pattern, self.value(FLOAT, depth), self.value(FLOAT, 0))

    def partial(self):
        """A value that is not finite at times, and a condition under which it is."""
        operand = fixed("(", self.value(FLOAT, 1), f" - {self.number()})")
        return fixed(*self.parts(FLOAT, self.chance.choice(PARTIAL), operand)), fixed(operand, " > 0.217")

    def value(self, kind, depth=2):
        if kind in (INT, BOOL):
            return self.node(INT, "($0 % 8)", self.integer(1)) if kind == INT else self.condition()
        if (depth <= 0 or self.maybe(0.15)) and self.maybe(0.93) and (found := self.read(kind)):
            return found
        if isinstance(kind, Matrix):
            return self.matrix(kind, depth)
        if depth <= 0:
            return self.construct(kind, 0) if kind != FLOAT else self.constant()
        form = self.weighted({"arithmetic": 10, "smooth": 4, "kinked": 3, "shape": 4, "choice": 1.5, "detach": 1})
        if form == "shape":
            return self.scalar(depth) if kind == FLOAT else self.vector(kind, depth)
        if form == "choice":
            return self.choice(kind, depth)
        if form == "detach" and self.may_detach:
            return self.apply(kind, [("detach($0)", SUM)], kind, depth)
        patterns = {"smooth": SMOOTH + (ONLY_HLSL if self.hlsl else ONLY_GLSL), "kinked": KINKED}
        return self.apply(kind, patterns.get(form, ARITHMETIC), kind, depth)

    def constant(self):
        if self.maybe(0.3):
            return self.node(FLOAT, "table[$0]", self.index(TABLE_LENGTH), growth=1)
        if self.maybe(0.3):
            return self.node(FLOAT, "(0.1 * float($0 % 9))", self.integer(0), growth=1)
        return self.node(FLOAT, self.pick("#", "#", "(-#)", "0.0", "1.0"))

    def choice(self, kind, depth):
        sides = self.value(kind, depth - 1), self.value(kind, depth - 1)
        if kind == FLOAT and self.maybe(0.4):
            return self.node(kind, "($1 ? $0 : $2)", *self.partial(), sides[0], growth=3)
        if kind != FLOAT and not self.hlsl and self.maybe(0.5):
            return self.node(kind, "mix($0, $1, lessThan($2, @(#17)))", *sides, self.value(kind, 0))
        return self.node(kind, "($2 ? $0 : $1)", *sides, self.condition(0))

    def scalar(self, depth):
        vector = Vector(self.pick(2, 3, 4))
        if self.maybe(0.15):
            return self.apply(FLOAT, [("determinant($0)", PRODUCT)], Matrix(vector.lanes, vector), 1)
        if self.maybe(0.2):
            # DXC 1.6 miscompiles one lane of a swizzle.
            return self.node(FLOAT, "(-$0)." + self.pick(*"xyzw"[: vector.lanes]), self.value(vector, depth - 1))
        return self.apply(FLOAT, REDUCTIONS, vector, depth)

    def construct(self, kind, depth):
        parts, left = [], kind.lanes
        while left:
            lanes = self.chance.randint(1, min(left, kind.lanes - 1))
            parts.append(self.value(Vector(lanes), depth - 1))
            left -= lanes
        return self.gather(kind, parts)

    def product(self, kind, left, right, inner):
        product = self.node(kind, "mul($0, $1)" if self.hlsl else "($1 * $0)", left, right, growth=PRODUCT)
        product.size *= math.sqrt(inner.lanes)
        return product

    def vector(self, kind, depth):
        other, form = Vector(self.pick(2, 3, 4)), self.chance.randrange(8)
        if form == 0:
            return self.product(kind, self.value(Matrix(kind.lanes, other), depth - 1), self.value(other, 0), other)
        if form == 1:
            return self.product(kind, self.value(other, 0), self.value(Matrix(other.lanes, kind), depth - 1), other)
        if form == 2:
            return self.node(
                kind,
                "$0." + "".join(self.chance.choices("xyzw"[: other.lanes], k=kind.lanes)),
                self.value(other, depth - 1),
            )
        if form in (3, 4):
            pattern, growth = self.pick(("($0 * $1)", PRODUCT), ("($1 - $0)", SUM), ("($0 / (2.0 + sin($1)))", LARGEST))
            return self.node(kind, pattern, self.value(kind, depth - 1), self.value(FLOAT, depth - 1), growth=growth)
        if form == 5:
            return self.apply(kind, OF_VECTORS + [("cross($0, $1)", PRODUCT)] * (kind == FLOAT3), kind, depth)
        return self.construct(kind, depth)

    def matrix(self, kind, depth):
        form = self.chance.randrange(6) if depth > 0 else None
        if form == 0:
            return self.apply(kind, [("($0 + $1)", SUM), ("($0 - $1)", SUM), ("(-$0)", SUM)], kind, depth)
        if form == 1:
            return self.node(kind, "($0 * $1)", self.value(kind, depth - 1), self.value(FLOAT, 0), growth=PRODUCT)
        if form == 2:
            return self.apply(kind, [("transpose($0)", SUM)], Matrix(kind.part.lanes, Vector(kind.length)), depth)
        if form == 3:
            inner = Vector(self.pick(2, 3))
            left, right = Matrix(kind.length, inner), Matrix(inner.lanes, kind.part)
            return self.product(kind, self.value(left, 0), self.value(right, 0), inner)
        if form == 4 and not self.hlsl:
            sides = self.value(kind.part, 0), self.value(Vector(kind.length), 0)
            return self.node(kind, "outerProduct($0, $1)", *sides, growth=PRODUCT)
        if form == 5 and kind.length == kind.part.lanes and not self.hlsl:
            return self.node(kind, "inverse(@(2.0) + 0.4 * $0)", self.bounded(kind, 1), growth=1)
        if form == 5 and not self.hlsl:
            return self.apply(kind, [("matrixCompMult($0, $1)", PRODUCT)], kind, depth)
        if form == 5:
            self.needs_dxc = True  # glslang makes invalid SPIR-V of these
            return self.apply(kind, [("sin($0)", 1), ("max($0, $1)", LARGEST)], kind, depth)
        return self.gather(kind, [self.value(kind.part, depth - 1) for _ in range(kind.length)])

    def bounded(self, kind, depth=2):
        """Within -1 and 1, whatever the variables hold."""
        if isinstance(kind, Matrix):
            return self.gather(kind, [self.bounded(kind.part, depth - 1) for _ in range(kind.length)])
        value = self.value(kind, depth)
        return self.scaled(value) if value.degree == 0 else self.node(kind, "sin($0)", self.scaled(value, 3), growth=1)

    def scaled(self, value, limit=1):
        if value.size <= limit:
            return value
        scaled = self.node(value.kind, f"({max(limit / value.size, 0.01):.2f} * $0)", value)
        scaled.size = limit
        return scaled

    def tame(self, kind, depth=2):
        """A value that a loop may feed back without growing. Of an array or a struct, an initializer."""
        if isinstance(kind, Array | Struct):
            if self.maybe(0.3) and (found := self.read(kind)):
                return found
            return self.initializer(kind)
        value = self.value(kind, depth)
        if kind in (INT, BOOL):
            return value
        if value.degree <= 1:
            return self.scaled(value)
        if isinstance(kind, Matrix):
            return self.node(kind, f"($0 / (1.0 + {self.square_sum(kind)}))", fixed(value))
        return self.node(kind, self.pick("sin($0)", "cos($0)", "tanh($0)"), self.scaled(value, 2), growth=1)

    @staticmethod
    def square_sum(matrix):
        return " + ".join(f"dot($0[{i}], $0[{i}])" for i in range(matrix.length))

    def initializer(self, kind):
        kinds = [kind.part] * kind.length if isinstance(kind, Array) else [field for _, field in kind.fields]
        parts = [
            self.initializer(k) if isinstance(k, Array | Struct) else self.tame(k, self.pick(0, 0, 1)) for k in kinds
        ]
        return fixed(*self.parts(kind, "{ $0 }" if self.hlsl else "@($0)", joined(parts)))

    def numeric_kind(self):
        if self.maybe(0.12):
            return Matrix(self.pick(2, 2, 3), Vector(self.pick(2, 2, 3)))
        return Vector(self.pick(1, 1, 1, 1, 2, 3, 4))

    def any_kind(self):
        form = self.weighted({"numeric": 12, "array": 3, "struct": 2, INT: 1.5, BOOL: 0.7})
        if form == "array":
            part = self.pick(FLOAT, FLOAT, FLOAT, Vector(2), FLOAT3, Array(2, FLOAT), *self.structs[:1])
            return Array(self.chance.randint(2, 6 if part == FLOAT else 3), part)
        if form == "struct" and self.structs:
            return self.chance.choice(self.structs)
        return form if form in (INT, BOOL) else self.numeric_kind()

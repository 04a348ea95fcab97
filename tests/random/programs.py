"""Whole programs: structs, globals, helpers, the user's rules, and `float4 f(float4 a, float4 b)`."""

import random
from dataclasses import dataclass, replace

from expressions import Variable
from statements import Callee, Statements, can_be_paired
from tree import FLOAT, FLOAT4, INT, Array, Node, Struct, Vector, declarator, fixed, holds, indent, joined, statement

HEADERS = {
    "hlsl": "[[vk::binding(2)]] StructuredBuffer<float> table;\n",
    "glsl": "#version 450\n#define saturate(x) clamp(x, 0.0, 1.0)\n"
    "layout(binding = 2) readonly buffer Table { float table[]; };\n",
}
BUDGETS = [1, 32, 64, 128, 256, 512, 2048, 2048]

WRITTEN_FUNCTION = "float bend(float x, inout float y) {\ny = 0.5 * y + sin(x);\nreturn cos(x * y);\n}"
WRITTEN_RULES = [
    """[ForwardDerivativeOf(bend)]
DifferentialPair<float> bend_forward(DifferentialPair<float> x, inout DifferentialPair<float> y) {
y = diffPair(0.5 * y.p + sin(x.p), 0.5 * y.d + cos(x.p) * x.d);
return diffPair(cos(x.p * y.p), -sin(x.p * y.p) * (x.d * y.p + x.p * y.d));
}""",
    """[BackwardDerivativeOf(bend)]
void bend_backward(inout DifferentialPair<float> x, inout DifferentialPair<float> y, float d) {
float last = 0.5 * y.p + sin(x.p), d_angle = -d * sin(x.p * last), d_last = y.d + d_angle * x.p;
x = diffPair(x.p, d_angle * last + d_last * cos(x.p));
y = diffPair(y.p, 0.5 * d_last);
}""",
]


@dataclass
class Program:
    language: str
    flags: list
    tree: Node
    header: str
    needs_dxc: bool

    def __post_init__(self):
        self.respell()

    def respell(self):
        """Once the tree has changed."""
        self.body = indent(str(self.tree))
        self.text = self.header + self.body

    def stops_gradients(self):
        """Only `--check` holds constant in its differences what these words stop."""
        return "detach" in self.body or "no_diff" in self.body


class Programs(Statements):
    share_with_rules = 0.3

    def struct(self):
        kinds = [self.numeric_kind(), *(self.any_kind() for _ in range(self.pick(1, 2)))]
        self.chance.shuffle(kinds)
        struct = Struct(f"S{len(self.structs)}", tuple(zip(("m", "e", "h"), kinds, strict=False)))
        self.structs.append(struct)
        fields = " ".join(declarator(kind, name, self.hlsl) + ";" for name, kind in struct.fields)
        return statement(f"struct {struct.name} {{ {fields} }};")

    def float_kind(self):
        kind = self.any_kind()
        return kind if holds(kind, FLOAT) else FLOAT

    def set_whole(self, name, kind):
        """Statements that a shrinker leaves in, so that nothing is read before it is written."""
        if not isinstance(kind, Array | Struct):
            return fixed(name, " = ", self.tame(kind, 1), ";\n")
        temporary = self.name()
        return fixed(declarator(kind, temporary, self.hlsl), " = ", self.tame(kind), f";\n{name} = {temporary};\n")

    def digest(self, kind, share):
        """A value that depends on that share of the variables."""
        terms = [self.node(kind, "$0", self.tame(kind, 1))]
        for variable in self.variables:
            if variable.readable and holds(variable.kind, FLOAT) and self.maybe(share):
                for _ in range(1 if isinstance(variable.kind, Vector) else 2):
                    part = self.read(kind if holds(variable.kind, kind) else FLOAT, variable)
                    terms.append(Node("term", f" + {self.number()} * ", part, plainest=""))
        # The rounding error that finite differences allow for follows from the size of f's result.
        return fixed("1.0 + " * (kind == FLOAT4), f"{1.5 / (1 + len(terms)):.2f} * (", *terms, ")")

    def returning(self, kind, share):
        if not kind:
            return statement("return;")
        if isinstance(kind, Vector):
            return statement("return $0;", self.digest(kind, share))
        name = self.name()
        return statement(f"{declarator(kind, name, self.hlsl)} = $0;\nreturn {name};", self.tame(kind))

    def function(self, name, result, params, shared, allowance, count):
        """`params` are (direction, type, name), and `shared` the globals that it may use."""
        inputs = [Variable(param, kind) for direction, kind, param in params if direction != "out"]
        self.start_function(inputs, lambda: self.returning(result, 0.3), allowance)
        self.names |= {param for _, _, param in params}
        unset = [Variable(param, kind) for direction, kind, param in params if direction == "out"]
        unset += shared if name == "f" else []
        lines = [self.set_whole(variable.name, variable.kind) for variable in unset]
        self.variables += unset + ([] if name == "f" else shared)
        lines += [self.declaration() for _ in range(self.chance.randint(1, 1 + count // 2))]
        lines += [self.any_statement() for _ in range(count)]
        lines.append(fixed(*self.returning(result, 0.8).parts) if result else "")
        return statement(self.signature(name, result, params) + " {\n$0}", fixed(*lines))

    def signature(self, name, result, params):
        spelt = [(way + " ") * (way != "in") + declarator(kind, param, self.hlsl) for way, kind, param in params]
        return f"{self.spell(result or 'void')} {name}({', '.join(spelt)})"

    def helper(self, name, shared):
        is_plain = self.maybe(0.7 if self.most_order else 0.3)
        shared = [] if is_plain or self.maybe(0.3) else shared
        if is_plain:
            result = Vector(self.pick(1, 1, 2, 3))
            kinds = [("in", Vector(self.pick(1, 2, 3))), self.pick(("in", FLOAT), ("inout", FLOAT), ("in", INT))]
        else:
            result = self.pick(None, FLOAT, self.float_kind())
            result = FLOAT if isinstance(result, Array) and self.hlsl else result
            kinds = [("in" if result and self.maybe(0.6) else "inout", self.float_kind())]
            kinds += [(self.pick("in", "in", "inout", "out"), self.any_kind()) for _ in range(self.pick(0, 1, 2, 3))]
        params = [(*kind, param) for kind, param in zip(kinds, ("x", "y", "p", "q"), strict=False)]
        if self.may_detach and params[-1][:2] == ("in", FLOAT) and len(params) > 1:
            params[-1] = ("no_diff", *params[-1][1:])
        node = self.function(name, result, params, shared, self.pick(10, 30, 100), self.pick(1, 2, 3))
        callee = Callee(name, result, tuple(kinds), self.cost, not shared, self.order)
        if can_be_paired(callee) and not self.may_detach and self.maybe(self.share_with_rules):
            node = fixed(node, self.with_rules(callee, params))
            callee = replace(callee, name=name + "_ruled")
        elif self.maybe(0.15):
            node.parts.insert(0, self.pick("[PreferRecompute]\n", "[PreferCheckpoint]\n"))
        self.callees.append(callee)
        return node

    def with_rules(self, callee, params):
        """The same function under another name, with rules that call the first one's derivatives."""
        name, names = callee.name, ", ".join(param for _, _, param in params)
        pair = f"DifferentialPair<{self.spell(callee.result)}>"
        pairs = [(way, k if k == INT else f"DifferentialPair<{self.spell(k)}>", param) for way, k, param in params]
        changed = [(way if kind == INT else "inout", kind, param) for way, kind, param in pairs]
        forward = self.signature(f"{name}_forward", pair, pairs)
        backward = self.signature(f"{name}_backward", None, [*changed, ("in", callee.result, "d")])
        plain = f" {{ return {name}({names}); }}"
        rules = [
            f"[ForwardDerivativeOf({name}_ruled)]\n{forward} {{ return fwd_diff({name})({names}); }}",
            f"[BackwardDerivativeOf({name}_ruled)]\n{backward} {{ bwd_diff({name})({names}, d); }}",
            f"[PrimalSubstituteOf({name}_ruled)]\n{self.signature(name + '_substitute', callee.result, params)}{plain}",
        ]
        chosen = self.pick(rules[:1], rules[1:2], rules[:2], rules[2:])
        return fixed(statement(self.signature(name + "_ruled", callee.result, params) + plain), *map(statement, chosen))

    def program(self):
        self.most_order = self.weighted({0: 15, 1: 4, 2: 0.5})
        self.may_detach = not self.most_order and self.maybe(0.1)
        nodes = [self.struct() for _ in range(self.pick(0, 1, 1, 2))]
        shared = [Variable(f"g{i}", self.any_kind(), is_global=True) for i in range(self.pick(0, 0, 1, 2))]
        nodes += [statement("static " * self.hlsl + declarator(v.kind, v.name, self.hlsl) + ";") for v in shared]
        if self.maybe(0.2):
            rules = self.chance.sample(WRITTEN_RULES, self.pick(1, 2))
            nodes += map(statement, [WRITTEN_FUNCTION, *rules])
            self.callees.append(Callee("bend", FLOAT, (("in", FLOAT), ("inout", FLOAT)), 2, True, 0))
        nodes += [self.helper(f"h{i}", shared) for i in range(self.pick(0, 1, 2, 3) + self.most_order)]
        params = [("in", FLOAT4, "a"), ("in", FLOAT4, "b")]
        main = self.function("f", FLOAT4, params, shared, self.pick(100, 300, 600), self.pick(2, 3, 4, 6))
        return joined([*nodes, fixed(*main.parts)], "")


def generate(seed):
    chance = random.Random(seed)
    language = chance.choice(list(HEADERS))
    flags = [f"--budget={chance.choice(BUDGETS)}"] + ["-HV", "2018"] * (language == "hlsl" and chance.random() < 0.2)
    writer = Programs(chance, language == "hlsl")
    return Program(language, flags, writer.program(), HEADERS[language], writer.needs_dxc)

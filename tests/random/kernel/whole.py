"""Whole compute kernels from `source` to `target`. Their only races are equal stores and atomics."""

import random
import re
from dataclasses import dataclass

from expressions import Variable
from kernel.objects import Objects
from kernel.resources import sizes_block
from kernel.spelling import in_glsl
from programs import BUDGETS, Program
from tree import FLOAT, INT, Vector, declarator, fixed, indent, joined, statement

SEMANTICS = {
    "uint3 id": "SV_DispatchThreadID",
    "uint3 local_id": "SV_GroupThreadID",
    "uint3 group_id": "SV_GroupID",
    "uint group_index": "SV_GroupIndex",
}
LAYOUT_PLACES = {"first": 5, "above main": 4, "last": 1}  # of GLSL's local_size
ALLOWANCE = 40


@dataclass
class Kernel(Program):
    lanes: int  # of a wave on lavapipe

    def respell(self):
        self.body = indent(str(self.tree))
        self.text = self.header + (self.body if self.language == "hlsl" else in_glsl(self.body))


class Kernels(Objects):
    def __init__(self, chance, language):
        super().__init__(chance, language)
        self.layout_place = self.weighted(LAYOUT_PLACES)
        self.may_ask_size = not self.hlsl and self.layout_place == "first" and self.grid.lanes > 1
        self.cooperates = self.uses_waves or (self.grid.may_cooperate() and self.maybe(0.45))
        self.index_type = self.pick("uint", "uint", "int")
        self.numbers = ["own", "lane", "group"] if self.cooperates else ["own"]
        self.numbers_are_global = self.maybe(0.2)
        self.globals = []

    def any_statement(self):
        forms = {
            super().any_statement: 10,
            self.weighted_sum: 3,
            self.store: 2 * self.is_alone(),
            self.wave: 2 * self.uses_waves * self.has_lane,
        }
        return self.weighted(forms)()

    def guarded(self):
        """A store or a wave would let the NaN out."""
        return self.assignment()

    def alone(self):
        """For past the last barrier."""
        forms = {
            self.any_statement: 4,
            self.weighted_sum: 3,
            self.any_store: 5,
            self.call: 3 * bool(self.callees),
            self.wave: 5 * self.uses_waves,
            self.use_of_object: 3 * self.hlsl,
        }
        return self.weighted(forms)()

    def thread_variables(self):
        return [*(Variable(f"int({name})", INT, writable=False) for name in self.numbers), *self.globals]

    def last_store(self):
        return self.store(lambda kind: self.digest(kind, 0.9))

    def in_helper(self, make):
        """The same work in a function of its own, which may take no float and return none."""
        name, is_void = self.global_name("work"), self.is_inside and self.maybe(0.4)
        numbers = [] if self.numbers_are_global else self.numbers
        params = self.pick([], ["float a"], ["float a"], ["float a", "inout float b"])
        inputs = [Variable(param.split()[-1], FLOAT) for param in params]

        def leave():
            return self.returning(None if is_void else FLOAT, 0.3)

        with self.changed(variables=[*self.thread_variables(), *inputs], leave=leave):
            lines = [self.unread(), make()]
            lines.append(self.last_store() if is_void else fixed(*self.returning(FLOAT, 1).parts))
        signature = ", ".join([f"{self.index_type} {number}" for number in numbers] + params)
        self.define(f"{'void' if is_void else 'float'} {name}({signature}) {{\n$0}}", fixed(*lines))

        arguments, before = [*numbers, *(self.tame(FLOAT, 0) for _ in params[:1])], ""
        if len(params) == 2:
            before = self.declare(FLOAT, self.tame(FLOAT, 0))
            arguments.append(self.variables[-1].name)
        call = fixed(name, "(", joined(arguments), ")")
        return fixed(before, statement("$0;", call) if is_void else self.declare(FLOAT, call))

    def stages(self, make, count):
        return [self.in_helper(make) if self.maybe(0.3) else make() for _ in range(count)]

    def define_global(self):
        """Its initializer is a constant, or reads the sizes, the thread's coordinates or an input."""
        kind, name = Vector(self.pick(1, 1, 3)), self.global_name("state")
        may_ask_id = not self.hlsl and self.grid.repeats != "rows"
        form = self.weighted({"#": 6, "(# * float(item_stride))": 2, "(0.01 * float(id.x))": 3 * may_ask_id, None: 0.3})
        value = self.fitted(kind, self.node(FLOAT, form)) if form else self.source_load(kind)
        self.needs_dxc |= not form  # glslang's HLSL takes a call here for recursion
        self.define(f"static {declarator(kind, name, self.hlsl)} = $0;", value)
        self.globals.append(Variable(name, kind, is_global=True))

    def width(self):
        grid = self.grid
        spellings = {str(grid.width): 2, "row_width": 4}
        if self.may_ask_size and grid.width == grid.extent[0]:
            spellings["(gl_NumWorkGroups.x * gl_WorkGroupSize.x)"] = 3
        return self.weighted(spellings)

    def numbering(self):
        """Statements that set the thread's numbers, and a condition under which it is out of bounds."""
        is_below_layout = self.layout_place != "last" and not self.numbers_are_global and self.grid.lanes > 1
        coordinates = self.grid.coordinates(self.may_ask_size or (not self.hlsl and is_below_layout))
        lines = []

        def declare(kind, name, value, is_global):
            value = f"int({value})" if kind == "int" else value
            # An initializer would run before main has set `row`.
            if is_global and not self.hlsl and not re.search(r"\brow\b", value) and self.maybe(0.7):
                self.define(f"{kind} {name} = {value};")
                return
            if is_global:
                self.define(f"static {kind} {name};")
            lines.append(f"{'' if is_global else kind + ' '}{name} = {value};\n")

        if self.grid.axes > 1 and self.maybe(0.2):
            declare("uint", "row", "id.y", True)
            coordinates[1] = "row"
        values = {"own": self.grid.number(coordinates, self.width()), "lane": "group_index"}
        for name in self.numbers:
            declare(self.index_type, name, values.get(name) or self.grid.group_number(), self.numbers_are_global)
        return lines, f"{coordinates[0]} >= {self.width()}"

    def main_body(self, numbering, is_outside):
        self.start_function(self.thread_variables(), lambda: statement("return;"), ALLOWANCE)
        self.may_return, self.has_lane, self.position = False, self.cooperates, ("own", self.grid.threads)
        self.is_inside = not self.grid.is_checked
        lines = [*numbering, *(self.declare(FLOAT, self.load()) for _ in range(self.pick(1, 2)))]
        lines += self.stages(self.together, self.pick(1, 1, 2) * self.cooperates)
        self.may_return = self.is_inside = True
        rest = [statement("if (own % 7 == 3) return;")] * self.maybe(0.15)
        rest += self.stages(self.alone, self.pick(0, 1, 2) if self.cooperates else self.pick(1, 2, 3))
        rest.append(self.last_store())
        if not self.grid.is_checked:
            return fixed(*lines, *rest)
        if self.maybe(0.3):
            return fixed(*lines, f"if (!({is_outside})) {{\n", *rest, "}\n")
        place = len(lines) if self.cooperates else len(numbering)
        return fixed(*lines[:place], f"if ({is_outside}) return;\n", *lines[place:], *rest)

    def entry_point(self, body):
        if not self.hlsl:
            return fixed("void main() {\n", body, "}\n")
        used = set(re.findall(r"\w+", str(body)))
        params = ", ".join(f"{param} : {semantic}" for param, semantic in SEMANTICS.items() if param.split()[1] in used)
        return fixed("[numthreads({}, {}, {})]\n".format(*self.grid.size), f"void main({params}) {{\n", body, "}\n")

    def group_layout(self, place):
        if self.hlsl or place != self.layout_place or self.grid.size == [1, 1, 1]:
            return ""
        width, height, depth = self.grid.size
        first = "local_size_x_id = 0" if self.is_sized_by_host else f"local_size_x = {width}"
        return f"layout({first}, local_size_y = {height}, local_size_z = {depth}) in;\n"

    def resources(self, declares_twins):
        lines = [view.declaration() for view in (*self.views, self.output)]
        for buffer in (self.input, self.output) * declares_twins:
            lines.append(buffer.twin_declaration(self.chance.choice(buffer.layout.twins or [buffer.layout.element])))
        lines += [self.output.saved_declaration()] * (declares_twins and self.can_read_target() and self.maybe(0.9))
        # A kernel that a shrinker had robbed of a twin would rightly lose its gradient.
        return fixed(*(line + "\n" for line in lines), statement(sizes_block(self.hlsl)))

    def program(self, declares_twins):
        self.declarations["resources"] = self.resources(declares_twins)
        numbering = self.numbering()
        for _ in range(self.pick(0, 0, 0, 1, 2)):
            self.define_global()
        if self.maybe(0.2):
            self.define("$0", self.helper("h0", self.globals))
        main = self.entry_point(self.main_body(*numbering))
        first, above_main, last = map(self.group_layout, LAYOUT_PLACES)
        return fixed(first, *self.declarations.values(), above_main, main, last)

    def directives(self):
        directives = {
            "groups": " ".join(map(str, self.grid.groups)),
            "input": self.input.port(),
            "output": self.output.port(),
            "constants": f"{self.grid.width} {self.grid.count} 0 1 0",
            "module": self.chance.randrange(6),
        }
        directives |= {"specialize": f"0:{self.grid.size[0]} 1:0"} if self.is_sized_by_host else {}
        directives |= {"tolerance": "5e-2"} if self.has_halves else {}
        return "".join(f"// {name}: {value}\n" for name, value in directives.items())


def generate_kernel(seed):
    chance = random.Random(seed)
    language = chance.choice(["hlsl", "glsl"])
    writer = Kernels(chance, language)
    layout = writer.input.layout
    # Only the file can give words of two halves a twin of float2, and only dshade's suits any uniform block.
    declares_twins = layout.twins == ("float2",) or (layout.resource != "cbuffer" and writer.maybe(0.65))
    flags = [f"--budget={chance.choice(BUDGETS)}"]
    flags += ["--atomics", "exchange"] * writer.maybe(0.2) + ["--no-waves"] * writer.maybe(0.15)
    flags += [] if declares_twins else ["--wrt", writer.pick(*["source,target"] * 5, "source")]
    flags += ["--stage", "comp"] * (writer.grid.size == [1, 1, 1])
    tree = writer.program(declares_twins)
    header, lanes = writer.directives(), writer.pick(4, 4, 4, 8, 8, 16)
    flags += ["--tape"] * writer.maybe(0.5)
    return Kernel(language, flags, tree, header, writer.needs_dxc and writer.hlsl, lanes)

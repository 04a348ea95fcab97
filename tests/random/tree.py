"""The types of a random program, and its text as a tree that can be shrunk."""

import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Vector:
    lanes: int  # 1 for a scalar


@dataclass(frozen=True)
class Matrix:
    length: int
    part: Vector


@dataclass(frozen=True)
class Array:
    length: int
    part: object


@dataclass(frozen=True)
class Struct:
    name: str
    fields: tuple  # of (name, type)


FLOAT, FLOAT3, FLOAT4 = Vector(1), Vector(3), Vector(4)
INT, BOOL, STATEMENT = "int", "bool", "statement"


def holds(whole, wanted):
    """Whether indices, fields and swizzles lead from one type to the other."""
    if whole == wanted:
        return True
    if isinstance(whole, Struct):
        return any(holds(field, wanted) for _, field in whole.fields)
    if isinstance(whole, Vector):
        return isinstance(wanted, Vector) and wanted.lanes < whole.lanes
    return isinstance(whole, Matrix | Array) and holds(whole.part, wanted)


def spell(kind, hlsl):
    if isinstance(kind, Vector):
        return "float" if kind == FLOAT else f"{'float' if hlsl else 'vec'}{kind.lanes}"
    if isinstance(kind, Matrix):
        return f"{'float' if hlsl else 'mat'}{kind.length}x{kind.part.lanes}"
    if isinstance(kind, Array):
        return declarator(kind, "", hlsl).replace(" ", "")
    return kind.name if isinstance(kind, Struct) else kind


def declarator(kind, name, hlsl):
    if isinstance(kind, Array):
        return declarator(kind.part, f"{name}[{kind.length}]", hlsl)
    return f"{spell(kind, hlsl)} {name}"


class Node:
    """Strings and other nodes. A shrinker may put any node inside it of the same kind, or `plainest`, in its place.

    Of floats, `size` is a bound where all variables are 1, and `degree` the power in which it grows with them.
    """

    def __init__(self, kind, *parts, plainest=None, size=1.0, degree=1):
        self.kind, self.parts, self.plainest, self.size, self.degree = kind, list(parts), plainest, size, degree

    def __str__(self):
        return "".join(map(str, self.parts))

    def children(self):
        return [part for part in self.parts if isinstance(part, Node)]


@lru_cache(maxsize=1024)
def pieces(pattern):
    """Its text, with the number N for each `$N`."""
    return [int(piece) if i % 2 else piece for i, piece in enumerate(re.split(r"\$(\d)", pattern))]


def fill(pattern, *arguments):
    """The parts of a pattern, with argument N for each `$N`."""
    return [arguments[piece] if isinstance(piece, int) else piece for piece in pieces(pattern)]


def statement(pattern, *arguments):
    return Node(STATEMENT, *fill(pattern, *arguments), "\n", plainest="")


def fixed(*parts):
    """Parts that a program needs to stay valid."""
    return Node(None, *parts)


def joined(nodes, separator=", "):
    return fixed(*[part for node in nodes for part in (separator, node)][1:])


def indent(text):
    lines, depth = [], 0
    for line in filter(None, text.split("\n")):
        depth -= line.startswith("}")
        lines.append("    " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)

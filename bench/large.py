#!/usr/bin/env python3
"""Measures dshade's own time and peak memory on large inputs, which it writes itself."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from compare import print_cells
from shaders import ToolError, Word, run

RUNS = 3
STATEMENTS = [
    "x = sin(x) * y + {i}.0;",
    "if (x > {i}.0) y = y * x; else x = x + y;",
    "y = helper(x, y);",
    "cells[(n + {i}) & 7] = x * cells[n & 7];",
    "for (int i = 0; i < 4; i++) x = x * y + cells[i];",
]


def function(count: int) -> str:
    body = "\n".join(STATEMENTS[i % len(STATEMENTS)].format(i=i) for i in range(count))
    return f"""float helper(float a, float b) {{ return a * exp(-b * b); }}
float f(float x, float y, int n)
{{
float cells[8] = {{1, 2, 3, 4, 5, 6, 7, 8}};
{body}
return x + y + cells[0];
}}
"""


def kernel(statements: list[str]) -> str:
    body = "\n".join(statements)
    return f"""StructuredBuffer<float> x, weights;
RWStructuredBuffer<float> y;
[numthreads(64, 1, 1)]
void f(uint3 id : SV_DispatchThreadID)
{{
{body}
}}
"""


def stores(count: int) -> str:
    return kernel([f"y[{count} * id.x + {i}] = sin(x[id.x] * {i + 1}.0);" for i in range(count)])


def network(width: int, layers: int) -> str:
    """With no loops, as a tool that exports a trained network writes it."""
    statements = [f"float h0_{i} = x[{width} * id.x + {i}];" for i in range(width)]
    for layer in range(layers):
        for row in range(width):
            first = (layer * width + row) * width
            products = " + ".join(f"weights[{first + i}] * h{layer}_{i}" for i in range(width))
            statements.append(f"float h{layer + 1}_{row} = max({products}, 0.0);")
    return kernel(statements + [f"y[{width} * id.x + {i}] = h{layers}_{i};" for i in range(width)])


def header(lines: int) -> str:
    text = "float {name}(float x)\n{{\n    float y = sin(x) * {i}.0;\n    return x * y;\n}}\n"
    return "".join(text.format(name=f"g{i}" if i else "f", i=i + 1) for i in range(lines // 5))


INPUTS: dict[str, Callable[[], str]] = {
    "a function of 1,000 statements": partial(function, 1000),
    "a function of 10,000 statements": partial(function, 10_000),
    "a kernel of 1,000 stores": partial(stores, 1000),
    "a kernel of 10,000 stores": partial(stores, 10_000),
    "a kernel of four layers of 64 by 64": partial(network, 64, 4),
    "a header of 20,000 lines": partial(header, 20_000),
    "a header of 200,000 lines": partial(header, 200_000),
}


def cost(command: list[Word]) -> tuple[float, float]:
    """Seconds of processor time, and MiB at the peak."""
    user, system, kibibytes = map(float, run("time", "-f", "%U %S %M", *command).stderr.split()[-3:])
    return user + system, kibibytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", action="append", required=True, help="a build of dshade; may repeat")
    parser.add_argument("words", nargs="*", help="only the inputs that have one of these in their names")
    options = parser.parse_args()

    titles = ["input", "tool", "seconds", "MiB"]
    print_cells(titles)
    print_cells(["---"] * len(titles))
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "input.hlsl"), Path(folder, "output.hlsl")
        for name, write in INPUTS.items():
            if options.words and not any(word in name for word in options.words):
                continue
            source.write_text(write())
            for tool in options.tool:
                try:
                    seconds, mebibytes = min(cost([tool, "--bwd", "f", source, "-o", output]) for _ in range(RUNS))
                except ToolError as error:
                    sys.exit(f"{name}: {error}")
                print_cells([name, tool, f"{seconds:.2f}", f"{mebibytes:.0f}"])


if __name__ == "__main__":
    main()

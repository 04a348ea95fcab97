#!/usr/bin/env python3
"""Measures dshade's own SPIR-V: its time beside slangc's, and its speed beside that of dshade's source through DXC."""

import argparse
import math
import statistics
import sys
import tempfile
from pathlib import Path

from compare import HERE, amd_figures, cost, print_cells
from shaders import Tool, ToolError, Workload, optimize, run

TITLES = ["workload", "dshade ms", "slangc ms", "slangc/dshade", "fwd direct/source", "bwd direct/source", "AMD instr"]


def milliseconds(tool: Tool, source: Path) -> float:
    try:
        return cost(tool.command(source, tool.target(source, ".spv")))["transpile ms"]
    except ToolError as error:
        if not tool.is_slang:
            raise
        print(f"no figure for slangc: {error}", file=sys.stderr)
        return math.nan


def both_routes(dshade: Tool, source: Path) -> list[Path]:
    return [optimize(dshade.transpile(source, ".direct.spv")), dshade.spirv(source)]


def mean(figures: tuple[float, ...]) -> float:
    return statistics.geometric_mean([figure for figure in figures if not math.isnan(figure)] or [math.nan])


def measure(workload: Workload, dshade: Tool, slang: Tool, probe: Path) -> list[float]:
    backward = workload.shader("bwd")
    ours, theirs = milliseconds(dshade, backward), milliseconds(slang, backward)
    timed = [path for mode in ("fwd", "bwd") for path in both_routes(dshade, workload.shader(mode, workload.repeat))]
    seconds = [float(word) for word in run(probe, "time", *timed).stdout.split()]
    direct, by_source = (amd_figures(probe, path)[2] for path in both_routes(dshade, backward))
    return [ours, theirs, theirs / ours, seconds[0] / seconds[1], seconds[2] / seconds[3], direct / by_source]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dshade", required=True, help="the build to measure")
    parser.add_argument("--probe", type=Path, default=HERE / "probe", help="the program built from probe.c")
    parser.add_argument("workloads", nargs="*", type=Path, help="default: all in bench/workloads")
    options = parser.parse_args()

    print_cells(TITLES)
    print_cells(["---"] * len(TITLES))
    rows = []
    for path in options.workloads or sorted((HERE / "workloads").glob("*.hlsl")):
        with tempfile.TemporaryDirectory() as folder:
            workload = Workload(path.read_text(), Path(folder))
            try:
                rows.append(measure(workload, Tool(options.dshade, 0), Tool("slangc", 1), options.probe.resolve()))
            except (OSError, ToolError) as error:
                sys.exit(f"{path}: {error}")
        print_cells([path.stem, *(f"{figure:.2f}" for figure in rows[-1])])
    print_cells(["geometric mean", *(f"{mean(column):.2f}" for column in zip(*rows, strict=True))])


if __name__ == "__main__":
    main()

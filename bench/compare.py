#!/usr/bin/env python3
"""Measures tools side by side: their own time, and the size, speed and memory of the derivatives that they write."""

import argparse
import math
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from shaders import Tool, ToolError, Word, Workload, compile_plain, run

Row = dict[str, float]

HERE = Path(__file__).parent
AMD_WAVE = 64
SCRATCH = "AMD scratch B"
DIGITS = {
    "transpile ms": 1,
    "peak MiB": 0,
    "size/source": 1,
    "fwd/primal": 2,
    "bwd/primal": 2,
    "AMD VGPRs": 0,
    SCRATCH: 0,
    "AMD instr/primal": 1,
}


def count_tokens(text: str) -> int:
    return len(re.findall(r"[\w.]+|\S", re.sub(r"//.*|^\s*#.*", "", text, flags=re.MULTILINE)))


def cost(command: list[Word]) -> Row:
    """The least of five runs."""
    seconds, kibibytes = [], []
    for _ in range(5):
        start = time.perf_counter()
        done = run("time", "-f", "%M", *command)
        seconds.append(time.perf_counter() - start)
        kibibytes.append(int(done.stderr.split()[-1]))
    return {"transpile ms": 1000 * min(seconds), "peak MiB": min(kibibytes) / 1024}


def amd_figures(probe: Path, spirv: Path) -> list[float]:
    """Registers, scratch bytes and instructions from Mesa's compiler for an RDNA 2 card, which needs no card."""
    drivers = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json")))
    settings = ["RADV_FORCE_FAMILY=navi21", f"VK_ICD_FILENAMES={drivers}", f"VK_DRIVER_FILES={drivers}"]
    try:
        done = run("env", *settings, probe, "statistics", spirv, "VGPRs", "Scratch size", "Instructions", timeout=60)
    except ToolError as error:
        print(f"no AMD figures: {error}", file=sys.stderr)
        return [math.nan] * 3
    return [float(word) for word in done.stdout.split()]


def measure(workload: Workload, plain: Workload, tools: list[Tool], probe: Path) -> list[Row]:
    primal, backward = workload.shader("primal"), workload.shader("bwd")
    timed = [compile_plain(plain.shader("primal", workload.repeat))]
    timed += [tool.spirv(workload.shader(mode, workload.repeat)) for tool in tools for mode in ("fwd", "bwd")]
    primal_seconds, *seconds = map(float, run(probe, "time", *timed).stdout.split())
    *_, primal_instructions = amd_figures(probe, compile_plain(plain.shader("primal")))

    rows = []
    for tool, fwd_seconds, bwd_seconds in zip(tools, seconds[::2], seconds[1::2], strict=True):
        before, after = (count_tokens(tool.transpile(source).read_text()) for source in (primal, backward))
        registers, scratch, instructions = amd_figures(probe, tool.spirv(backward))
        rows.append(
            {
                **cost(tool.command(backward, tool.target(backward))),
                "size/source": (after - before) / count_tokens(workload.text),
                "fwd/primal": fwd_seconds / primal_seconds,
                "bwd/primal": bwd_seconds / primal_seconds,
                "AMD VGPRs": registers,
                SCRATCH: scratch / AMD_WAVE,
                "AMD instr/primal": instructions / primal_instructions,
            }
        )
    return rows


def is_able(tool: Tool, workload: Workload) -> bool:
    """A failure of dshade ends the run; one of Slang, which crashes on some workloads, only costs it a row."""
    try:
        tool.spirv(workload.shader("bwd"))
    except ToolError:
        if not tool.is_slang:
            raise
        return False
    return True


def measure_able(workload: Workload, plain: Workload, tools: list[Tool], probe: Path) -> list[Row]:
    able = [tool for tool in tools if is_able(tool, workload)]
    rows = iter(measure(workload, plain, able, probe))
    return [next(rows) if tool in able else dict.fromkeys(DIGITS, math.nan) for tool in tools]


def summarize(results: list[list[Row]]) -> list[Row]:
    """One row for each tool. A column counts only the workloads for which every tool has a figure."""
    overall: list[Row] = [{} for _ in results[0]]
    for column in DIGITS:
        complete = [rows for rows in results if not any(math.isnan(row[column]) for row in rows)]
        for number, row in enumerate(overall):
            figures = [rows[number][column] for rows in complete] or [math.nan]
            row[column] = max(figures) if column == SCRATCH else statistics.geometric_mean(figures)
    return overall


def print_cells(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_rows(title: str, tools: list[Tool], rows: list[Row]) -> None:
    for tool, row in zip(tools, rows, strict=True):
        print_cells([title, tool.program, *(f"{row[column]:.{digits}f}" for column, digits in DIGITS.items())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", action="append", required=True, help="a build of dshade, or slangc; may repeat")
    parser.add_argument("--probe", type=Path, default=HERE / "probe", help="the program built from probe.c")
    parser.add_argument("workloads", nargs="*", type=Path, help="default: all in bench/workloads")
    options = parser.parse_args()
    tools = [Tool(program, number) for number, program in enumerate(options.tool)]

    titles = ["workload", "tool", *DIGITS]
    print_cells(titles)
    print_cells(["---"] * len(titles))
    results = []
    for path in options.workloads or sorted((HERE / "workloads").glob("*.hlsl")):
        with tempfile.TemporaryDirectory() as folder:
            try:
                workload = Workload(path.read_text(), Path(folder))
                results.append(measure_able(workload, workload.plain(path.parent), tools, options.probe.resolve()))
            except (OSError, ToolError) as error:
                sys.exit(f"{path}: {error}")
        print_rows(path.stem, tools, results[-1])
    print_rows("geometric mean (scratch: most)", tools, summarize(results))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times each generated backward kernel beside those in bench/kernels that were written directly."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from shaders import ToolError, optimize, run

HERE = Path(__file__).parent
LARGEST_ERROR = 1e-3


def compile_kernel(source: Path, folder: Path) -> Path:
    spirv = folder / f"{source.stem}.spv"
    run("glslangValidator", "-V", "--target-env", "vulkan1.2", source, "-o", spirv)
    return optimize(spirv)


def variants(dshade: str, kernel: Path, folder: Path) -> dict[str, Path]:
    """The sources to time: the primal, then dshade's backward kernels, then the direct ones."""
    sources = {"primal": folder / "primal.comp"}
    sources["primal"].write_text(re.sub(r"\[DerivativeOf\(\w+\)\]", "", kernel.read_text()))
    for flags in ([], ["--tape"], ["--no-waves"], ["--atomics", "exchange"]):
        target = sources[" ".join(["dshade", *flags])] = folder / f"generated{len(sources)}.comp"
        run(dshade, "--bwd", "main", *flags, kernel, "-o", target)
    for direct in sorted(kernel.parent.glob(f"{kernel.stem}-*.comp")):
        sources[f"direct: {direct.stem.split('-')[1]}"] = direct
    return sources


def measure(dshade: str, probe: Path, kernel: Path, folder: Path) -> dict[str, float]:
    groups = re.findall(r"^// groups: (\d+) (\d+)", kernel.read_text(), re.MULTILINE)[0]
    sources = variants(dshade, kernel, folder)
    lines = run(probe, *groups, *(compile_kernel(source, folder) for source in sources.values())).stdout.splitlines()
    seconds = {}
    for name, line in zip(sources, lines, strict=True):
        seconds[name], error = map(float, line.split())
        if not error <= LARGEST_ERROR:
            raise ToolError(f"the gradient of '{name}' differs from dshade's by {error:.2g} of its size")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dshade", required=True, help="the build to measure")
    parser.add_argument("--probe", type=Path, default=HERE / "kernel_probe", help="the program from kernel_probe.c")
    parser.add_argument("kernels", nargs="*", type=Path, help="default: all in bench/kernels")
    options = parser.parse_args()
    print("| kernel | pass | ms | over the primal | dshade over it |\n| --- | --- | --- | --- | --- |")
    for kernel in options.kernels or sorted(path for path in HERE.glob("kernels/*.comp") if "-" not in path.name):
        with tempfile.TemporaryDirectory() as folder:
            try:
                seconds = measure(options.dshade, options.probe.resolve(), kernel, Path(folder))
            except ToolError as error:
                sys.exit(f"{kernel}: {error}")
        for name, taken in seconds.items():
            ratios = f"{taken / seconds['primal']:.2f} | {seconds['dshade'] / taken:.2f}"
            print(f"| {kernel.stem} | {name} | {1000 * taken:.2f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Fits the sample to its picture from seeded starts, with edges and without, and counts those that recover it."""

import argparse
import math
import random
import re
import subprocess
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "samples" / "fit"
ROWS = 96

Numbers = dict[str, list[float]]

# What target.png was drawn with. A shape has its place, and then its half width and any half height.
SHAPES: Numbers = {"SUN": [-0.35, 0.3, 0.1], "KITE": [0.36, 0.3, 0.1, 0.14], "BALL": [-0.2, 0.5, 0.5]}
COLOUR = [0.9, 0.2, 0.15]
# The ball is 4 from the eye, whose focal length is 1.3.
PIXELS_PER_UNIT = {"SUN": ROWS, "KITE": ROWS, "BALL": ROWS * 1.3 / 4}


def disturbed(seed: int) -> Numbers:
    """Each shape is from half its width to its whole width away, and its sizes are up to 30% off."""
    rng = random.Random(seed)
    start = {"BALL_COLOUR": [channel + rng.uniform(-0.1, 0.1) for channel in COLOUR]}
    for name, (x, y, *sizes) in SHAPES.items():
        distance, angle = 2 * sizes[0] * rng.uniform(0.5, 1), rng.uniform(0, math.tau)
        start[name] = [x + distance * math.cos(angle), y + distance * math.sin(angle)]
        start[name] += [size * rng.uniform(0.7, 1.3) for size in sizes]
    return start


def constructor(name: str) -> str:
    return rf"( {name} = vec\d)\((.*?)\)"


def worst_miss(dshade: str, start: Numbers, flags: list[str]) -> float:
    """In pixels, over all places and sizes."""
    source = (SAMPLE / "scene.glsl").read_text()
    for name, numbers in start.items():
        source = re.sub(constructor(name), rf"\1({', '.join(f'{number:.4f}' for number in numbers)})", source)
    command = [dshade, "--fit", str(SAMPLE / "target.png"), "--wrt", ",".join(start), "-x", "glsl", *flags]
    fitted = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    return max(
        abs(float(found) - wanted) * PIXELS_PER_UNIT[name]
        for name, numbers in SHAPES.items()
        for found, wanted in zip(re.findall(constructor(name), fitted)[0][1].split(","), numbers, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dshade")
    parser.add_argument("--first", type=int, default=0, help="the first of the ten seeds")
    options = parser.parse_args()
    for label, flags in (("with edges", []), ("without edges", ["--no-edges"])):
        misses = [worst_miss(options.dshade, disturbed(options.first + i), flags) for i in range(10)]
        listed = " ".join(f"{miss:.2f}" for miss in misses)
        print(
            f"{label}: {sum(miss <= 1 for miss in misses)} of 10 are within a pixel; the worst misses are {listed}",
            flush=True,
        )


if __name__ == "__main__":
    main()

#!/usr/bin/env -S python3 -B
"""Holds dshade's derivatives of seeded random programs against finite differences. See docs/testing.md."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from kernels import generate_kernel
from programs import generate
from routes import Failure, NoVerdict, Routes
from shrink import shrink

ROOT = Path(__file__).resolve().parents[2]
ROUTES = ["interpreter", "helper", "printed", "vulkan", "kernel"]
# Each rung of the loop ladder, by the words that --report has for it.
RUNGS = {
    "sums": "only sums",
    "no state": "need no carried value",
    "slopes": "with the slopes",
    "tape": "from a tape",
    "undo log": "undo log",
    "stretches": "in stretches",
    "binomial": "checkpoints",
}
ENOUGH_FOR_EVERY_RUNG = 100
LEAST_JUDGED_SHARE = 0.7


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program; the next has one more")
    parser.add_argument("--count", type=int, default=120, help="how many programs")
    parser.add_argument("--printed", type=int, default=1, metavar="N", help="every Nth takes the next two routes too")
    parser.add_argument("--vulkan", type=int, default=30, metavar="N", help="run every Nth on Vulkan too; 0 for none")
    parser.add_argument("--kernels", type=int, default=30, metavar="N", help="every Nth seed gives a kernel too")
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS", help="for each failure")
    parser.add_argument("--failures", type=int, default=1, metavar="N", help="stop after so many")
    parser.add_argument("--show", choices=["function", "kernel"], help="print that of the first seed, and run nothing")
    return parser.parse_args()


def failure_of(route, program):
    try:
        route(program)
    except Failure as failure:
        return failure
    except NoVerdict:
        pass
    return None


def report_failure(seed, program, route, failure, seconds):
    def still_fails():
        nonlocal failure
        program.respell()
        found = failure_of(route, program)
        if found and found.kind() == failure.kind():
            failure = found
        return failure is found

    shrink(program.tree, still_fails, seconds)
    program.respell()
    print(f"FAIL seed {seed}, route {route.__name__}: {failure}")
    print(f"// flags: -x {program.language} {' '.join(program.flags)}\n{program.text}", flush=True)


def routes_of(seed, options):
    periods = [1, options.printed, options.printed, options.vulkan, options.kernels]
    return [name for name, period in zip(ROUTES, periods, strict=True) if period and seed % period == 0]


def run_programs(options, routes):
    """Counts the programs that each route passed, and that took each rung."""
    counts = Counter()
    for seed in range(options.seed, options.seed + options.count):
        program = generate(seed)
        counts["programs"] += 1
        routes.report = ""
        for name in routes_of(seed, options):
            program = generate_kernel(seed) if name == "kernel" else program
            try:
                counts[name, "tried"] += 1
                getattr(routes, name)(program)
                counts[name] += 1
            except NoVerdict:
                pass
            except Failure as failure:
                report_failure(seed, program, getattr(routes, name), failure, options.shrink)
                counts["failures"] += 1
                break
        counts.update(rung for rung, words in RUNGS.items() if words in routes.report)
        if counts["failures"] >= options.failures:
            break
    return counts


def blind_spots(options, counts):
    if counts["programs"] < ENOUGH_FOR_EVERY_RUNG:
        return []
    tried = {name: counts[name, "tried"] for name in ROUTES}
    least = {
        name: LEAST_JUDGED_SHARE * count if count >= ENOUGH_FOR_EVERY_RUNG else min(count, 1)
        for name, count in tried.items()
    }
    return [name for name in ROUTES if counts[name] < least[name]] + [rung for rung in RUNGS if not counts[rung]]


def main():
    options = parse_options()
    if options.show:
        print((generate_kernel if options.show == "kernel" else generate)(options.seed).text, end="")
        return 0
    dshade = Path(os.environ.get("DSHADE", ROOT / "dshade")).resolve()
    judge = Path(os.environ.get("JUDGE", ROOT / "tests/runner/judge")).resolve()
    with tempfile.TemporaryDirectory() as folder:
        counts = run_programs(options, Routes(dshade, judge, Path(folder)))
    print(f"{counts['programs']} random programs, {counts['failures']} failed")
    print("    passed:", ", ".join(f"{name} {counts[name]}" for name in ROUTES))
    print("    rungs:", ", ".join(f"{rung} {counts[rung]}" for rung in RUNGS))
    missing = blind_spots(options, counts)
    if missing:
        print("FAIL the run did not judge:", ", ".join(missing))
    return 1 if counts["failures"] or missing else 0


if __name__ == "__main__":
    sys.exit(main())

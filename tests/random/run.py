#!/usr/bin/env -S python3 -B
"""Holds dshade's derivatives of seeded random programs against finite differences. See docs/testing.md."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from kernel.route import KernelRoutes, Refusal
from kernel.whole import generate_kernel
from programs import generate
from routes import Failure, NoVerdict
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
    "winner": "the trip that wins",
    "ties": "the trips that tie",
    "binomial": "checkpoints",
}
ENOUGH_FOR_EVERY_RUNG = 100
LEAST_JUDGED_SHARE = 0.7
MOST_REFUSED_SHARE = 0.25


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program; the next has one more")
    parser.add_argument("--count", type=int, default=120, help="how many programs")
    parser.add_argument("--only-kernels", action="store_true", help="each seed gives a kernel, and no function")
    parser.add_argument("--printed", type=int, default=1, metavar="N", help="every Nth takes the next two routes too")
    parser.add_argument("--vulkan", type=int, default=30, metavar="N", help="run every Nth on Vulkan too; 0 for none")
    parser.add_argument("--kernels", type=int, default=7, metavar="N", help="every Nth seed gives a kernel too")
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS", help="for each failure")
    parser.add_argument("--failures", type=int, default=1, metavar="N", help="stop after so many")
    parser.add_argument("--show", choices=["function", "kernel"], help="print that of the first seed, and run nothing")
    return parser.parse_args()


def failure_of(route, program):
    try:
        route(program)
    except Failure as failure:
        return failure
    except (NoVerdict, Refusal):
        pass
    return None


def shrunk_report(seed, program, routes, name, failure, seconds):
    def still_fails():
        nonlocal failure
        program.respell()
        found = failure_of(getattr(routes, name), program)
        if found and found.kind() == failure.kind():
            failure = found
        return failure is found

    shrink(program.tree, still_fails, seconds)
    program.respell()
    flags = f"// flags: -x {program.language} {' '.join(program.flags)}\n" + "// needs: dxc\n" * program.needs_dxc
    flags += routes.directives(program)[0] if name == "kernel" else ""
    return f"FAIL seed {seed}, route {name}: {failure}\n{flags}{program.text}"


def routes_of(seed, options):
    if options.only_kernels:
        return ["kernel"]
    periods = [1, options.printed, options.printed, options.vulkan, options.kernels]
    return [name for name, period in zip(ROUTES, periods, strict=True) if period and seed % period == 0]


def judge_seed(options, scratch, seed):
    """Counts each route's verdict and the rungs that were taken. With them comes the report of a failure, or None."""
    dshade = Path(os.environ.get("DSHADE", ROOT / "dshade")).resolve()
    judge = Path(os.environ.get("JUDGE", ROOT / "tests/runner/judge")).resolve()
    counts, program = Counter(programs=1), None if options.only_kernels else generate(seed)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        routes = KernelRoutes(dshade, judge, Path(folder))
        for name in routes_of(seed, options):
            program = generate_kernel(seed) if name == "kernel" else program
            try:
                counts[name, "tried"] += 1
                getattr(routes, name)(program)
                counts[name] += 1
            except (NoVerdict, Refusal) as verdict:
                word = "refused" if isinstance(verdict, Refusal) else "no verdict"
                counts.update([(name, word), (name, word, str(verdict))])
            except Failure as failure:
                counts["failures"] += 1
                return counts, shrunk_report(seed, program, routes, name, failure, options.shrink)
    counts.update(rung for rung, words in RUNGS.items() if words in routes.report)
    return counts, None


def run_programs(options):
    counts, seeds = Counter(), range(options.seed, options.seed + options.count)
    jobs = int(os.environ.get("JOBS", len(os.sched_getaffinity(0))))
    # A run that stops early ends its workers before they can tidy up.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, Pool(jobs) as pool:
        for found, report in pool.imap(partial(judge_seed, options, scratch), seeds):
            counts += found
            if report:
                print(report, flush=True)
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
    routes = [name for name in ROUTES if counts[name] + counts[name, "refused"] < least[name]]
    return routes + [rung for rung in RUNGS if not counts[rung] and not options.only_kernels]


def print_counts(options, counts):
    print(f"{counts['programs']} random programs, {counts['failures']} failed")
    if not options.only_kernels:
        print("    passed:", ", ".join(f"{name} {counts[name]}" for name in ROUTES if name != "kernel"))
        print("    rungs:", ", ".join(f"{rung} {counts[rung]}" for rung in RUNGS))
    refused, unjudged = counts["kernel", "refused"], counts["kernel", "no verdict"]
    print(f"    kernels: {counts['kernel']} right, {refused} refused, {unjudged} with no verdict")
    for word in ("refused", "no verdict"):
        for key, count in counts.most_common():
            if key[:-1] == ("kernel", word):
                print(f"{count:12} {word}: {key[-1]}")


def main():
    options = parse_options()
    if options.show:
        print((generate_kernel if options.show == "kernel" else generate)(options.seed).text, end="")
        return 0
    counts = run_programs(options)
    print_counts(options, counts)
    faults = []
    if missing := blind_spots(options, counts):
        faults.append("the run did not judge: " + ", ".join(missing))
    refused, judged = counts["kernel", "refused"], counts["kernel"] + counts["kernel", "refused"]
    if judged >= ENOUGH_FOR_EVERY_RUNG and refused > MOST_REFUSED_SHARE * judged:
        faults.append("more than a quarter of the kernels are refused")
    for fault in faults:
        print("FAIL", fault)
    return 1 if counts["failures"] or faults else 0


if __name__ == "__main__":
    sys.exit(main())

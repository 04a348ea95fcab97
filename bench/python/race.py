"""Times a dispatch and a training step from Python: dshade's, SlangPy's and Taichi's. Each has a process of its own.

They take turns, so that other work on the machine slows all alike. It fails unless all compute the same.
"""

import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

ROUNDS = 31
# Each table has a title, how many are timed at once, and its rows: a label, a program and its work.
TABLES = [
    (
        "a dispatch",
        1000,
        [
            ("dshade", "dshade", "dispatch"),
            ("SlangPy", "slangpy", "dispatch"),
            ("SlangPy's ComputeKernel", "slangpy", "dispatch_raw"),
            ("Taichi", "taichi", "dispatch"),
        ],
    ),
    (
        "a training step",
        20,
        [("dshade", "dshade", "train"), ("SlangPy", "slangpy", "train"), ("Taichi", "taichi", "train")],
    ),
]


class Program:
    def __init__(self, name: str) -> None:
        command = [sys.executable, "-B", str(Path(__file__).with_name(f"in_{name}.py"))]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        while not (line := self.read()).startswith("ready"):
            pass
        self.device = line.removeprefix("ready").strip()

    def read(self) -> str:
        assert self.process.stdout
        return str(self.process.stdout.readline() or sys.exit(f"{self.process.args!r} has ended"))

    def time(self, work: str, count: int) -> list[float]:
        """Seconds on the clock and of the processor, and the result."""
        print(work, count, file=self.process.stdin, flush=True)
        return [float(word) for word in self.read().split()]


def main() -> None:
    programs = {name: Program(name) for name in ("dshade", "slangpy", "taichi")}
    for title, count, rows in TABLES:
        rounds = [[programs[program].time(work, count) for _, program, work in rows] for _ in range(1 + ROUNDS)][1:]
        results = [result for _, _, result in rounds[-1]]
        if not all(math.isclose(result, results[0], rel_tol=1e-3) for result in results):
            sys.exit(f"{title}: the results differ: {results}")
        print(f"\n| {title} | µs | dshade's over it | µs of the processor | dshade's over it |\n" + "| --- " * 5 + "|")
        for row, (label, _, _) in enumerate(rows):
            cells = [
                f"{1e6 / count * statistics.median(turn[row][clock] for turn in rounds):.1f} | "
                f"{statistics.median(turn[0][clock] / turn[row][clock] for turn in rounds):.2f}"
                for clock in (0, 1)
            ]
            print(f"| {label} | {' | '.join(cells)} |")
    print(f"\nOn {programs['dshade'].device}, with a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")
    for program in programs.values():
        program.process.communicate()


if __name__ == "__main__":
    main()

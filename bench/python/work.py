"""What the three programs share. Each answers race.py's requests, one to a line."""

import sys
import time
from collections.abc import Callable

import numpy as np

THREADS = 64
SIDE, BLOBS = 64, 8
RATE = 0.05

# For each blob: its place, its sharpness and its height.
FIRST = np.random.default_rng(1).uniform([0, 0, 2, 0], [1, 1, 6, 0.3], (BLOBS, 4)).astype(np.float32).ravel()
TARGET = (0.5 + 0.4 * np.sin(np.add.outer(np.arange(SIDE) / 9, np.arange(SIDE) / 14))).astype(np.float32).ravel()


def gains(count: int) -> list[float]:
    """Each dispatch gets another, as a simulation's time would be."""
    return [number / count for number in range(count)]


def serve(device: str, works: dict[str, Callable[[int], float]]) -> None:
    """Each work does that many of its kind, waits for them, and gives a number that the others must give too."""
    print("ready", device, flush=True)
    for line in sys.stdin:
        name, count = line.split()
        wall, processor = time.perf_counter(), time.process_time()
        result = works[name](int(count))
        print(time.perf_counter() - wall, time.process_time() - processor, result, flush=True)

"""Times the backward kernel of each scene with edges and without, in turn, and holds both against the true gradient."""

import statistics
import time
from pathlib import Path

import dshade
import numpy
from numpy.typing import NDArray

SIDE, ROUNDS, MOVE = 256, 41, 0.004
SOURCE = Path(__file__).with_name("scenes.hlsl")
GROUPS = (SIDE // 8, SIDE // 8, 1)
SHAPE = numpy.array([0.17, -0.11, 0.5, 0.3])
ROWS, COLUMNS = numpy.mgrid[0:SIDE, 0:SIDE] / SIDE
WEIGHTS = (1 + 0.7 * numpy.sin(4 * COLUMNS + 3 * ROWS)).ravel()


def true_gradient(scene: str) -> NDArray[numpy.float64]:
    means = dshade.kernel(SOURCE, flags=[f"-DSCENE={scene}", "-DSAMPLES=128"])

    def total(shape: NDArray[numpy.float64]) -> float:
        picture = dshade.zeros(SIDE * SIDE)
        means(groups=GROUPS, shape=shape, picture=picture)
        return float(WEIGHTS @ picture.numpy())

    return numpy.array([(total(SHAPE + move) - total(SHAPE - move)) / (2 * MOVE) for move in MOVE * numpy.eye(4)])


def run_backward(kernel: dshade.Kernel) -> tuple[float, NDArray[numpy.float64]]:
    shape, picture, weights = dshade.array(SHAPE), dshade.zeros(SIDE * SIDE), dshade.array(WEIGHTS.astype("float32"))
    with dshade.Tape() as tape:
        kernel(groups=GROUPS, shape=shape, picture=picture)
    picture.numpy()  # The forward pass is not to be timed.
    start = time.process_time()
    tape.backward({picture: weights})
    gradient = numpy.array(shape.grad)
    return time.process_time() - start, gradient


def main() -> None:
    print("| scene | ms without edges | ms with | ratio | error without | error with |\n" + "| --- " * 6 + "|")
    for scene in ("flat_shapes", "ray_marcher"):
        flags = [f"-DSCENE={scene}", "-DSAMPLES=1"]
        kernels = [dshade.kernel(SOURCE, flags=flags + more) for more in ([], ["--edges", f"{scene}:pixel"])]
        rounds = [[run_backward(kernel) for kernel in kernels] for _ in range(1 + ROUNDS)][1:]
        times = [1000 * statistics.median(turn[k][0] for turn in rounds) for k in (0, 1)]
        ratio = statistics.median(turn[1][0] / turn[0][0] for turn in rounds)
        wanted = true_gradient(scene)
        errors = [numpy.linalg.norm(gradient - wanted) / numpy.linalg.norm(wanted) for _, gradient in rounds[-1]]
        print(f"| {scene} | {times[0]:.2f} | {times[1]:.2f} | {ratio:.1f} | {errors[0]:.1%} | {errors[1]:.1%} |")


if __name__ == "__main__":
    main()

"""The kernels of bench/kernels in Taichi: on Vulkan where it can differentiate them there, and else on the CPU."""

# Taichi reads the kernels' annotations as its own types, and it has no stubs.
# mypy: disable-error-code="import-not-found, import-untyped, untyped-decorator, no-untyped-def"
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import taichi as ti

FLOATS = 1 << 18
SIDE = 512
ROUNDS = 21


def stencil(x: Any, y: Any) -> Any:
    @ti.kernel
    def kernel():
        for v, u in ti.ndrange(SIDE, SIDE):
            own = x[v * SIDE + u]
            across = x[v * SIDE + (u - 1) % SIDE] + x[v * SIDE + (u + 1) % SIDE]
            along = x[(v - 1) % SIDE * SIDE + u] + x[(v + 1) % SIDE * SIDE + u]
            y[v * SIDE + u] = own + 0.2 * (across + along - 4 * own) + 0.1 * own * (1 - own * own)

    return kernel


def weights(x: Any, y: Any) -> Any:
    @ti.kernel
    def kernel():
        for i in range(FLOATS // 8):
            for j in ti.static(range(8)):
                total = x[64 + j]
                for k in ti.static(range(8)):
                    total += x[8 * j + k] * (ti.math.fract(i * 0.0137 * (k + 1)) - 0.5)
                y[8 * i + j] = ti.tanh(total)

    return kernel


def splats(x: Any, y: Any) -> Any:
    """Without group memory, which Taichi does not differentiate."""

    @ti.kernel
    def kernel():
        for tile, own in ti.ndrange(64, 64):
            light, colour = 1.0, 0.0
            for k in range(128 + 64 * (tile % 3)):
                at = 4 * (256 * tile + k)
                to = ti.Vector([x[at] - own % 8 / 8, x[at + 1] - own // 8 / 8])
                alpha = 0.1 * x[at + 2] * ti.exp(-4 * to.dot(to))
                colour += light * alpha * x[at + 3]
                light *= 1 - alpha
            y[64 * tile + own] = colour

    return kernel


def seconds(run: Callable[[], None]) -> float:
    """Of the processor: lavapipe works in this process too."""
    ti.sync()
    start = time.process_time()
    run()
    ti.sync()
    return time.process_time() - start


def measure(make: Callable[[Any, Any], Any], arch: Any) -> tuple[float, float]:
    """The best rounds of the primal and of its gradient, which take turns."""
    ti.init(arch=arch, enable_fallback=False, offline_cache=False, ad_stack_size=260, log_level=ti.CRITICAL)
    x, y = (ti.field(ti.f32, FLOATS, needs_grad=True) for _ in range(2))
    x.from_numpy(np.random.default_rng(0).uniform(0.1, 0.9, FLOATS).astype(np.float32))
    kernel = make(x, y)
    primal = backward = math.inf
    for _ in range(ROUNDS):
        primal = min(primal, seconds(kernel))
        y.grad.fill(1)
        backward = min(backward, seconds(kernel.grad))
    if not x.grad.to_numpy().any():
        raise RuntimeError("the gradient is 0")
    return primal, backward


def main() -> None:
    rows = []
    for make in (splats, stencil, weights):
        try:
            device, (primal, backward) = "Vulkan", measure(make, ti.vulkan)
        except RuntimeError as error:
            print(f"{make.__name__} does not run on Vulkan: {str(error).splitlines()[0]}")
            device, (primal, backward) = "CPU", measure(make, ti.cpu)
        figures = f"{1000 * primal:.2f} | {1000 * backward:.2f} | {backward / primal:.2f}"
        rows.append(f"| {make.__name__} | {device} | {figures} |")
    print("\n| Taichi | on | primal ms | backward ms | over the primal |\n| --- | --- | --- | --- | --- |")
    print("\n".join(rows))


if __name__ == "__main__":
    main()

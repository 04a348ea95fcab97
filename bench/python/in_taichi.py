# Taichi reads the kernels' annotations as its own types, and it has no stubs.
# mypy: disable-error-code="import-not-found, untyped-decorator, no-untyped-def"
import taichi as ti
from work import BLOBS, FIRST, RATE, SIDE, TARGET, THREADS, gains, serve

ti.init(arch=ti.vulkan, enable_fallback=False, offline_cache=False, log_level=ti.CRITICAL)
x, y, target = ti.field(ti.f32, THREADS), ti.field(ti.f32, THREADS), ti.field(ti.f32, SIDE * SIDE)
blobs, loss = ti.field(ti.f32, 4 * BLOBS, needs_grad=True), ti.field(ti.f32, (), needs_grad=True)
x.fill(1)
blobs.from_numpy(FIRST)
target.from_numpy(TARGET)


@ti.kernel
def add(gain: ti.f32):
    for i in x:
        y[i] += gain * x[i]


@ti.kernel
def render():
    for i in target:
        place, value = ti.Vector([i % SIDE, i // SIDE]) / SIDE, 0.0
        for k in ti.static(range(BLOBS)):
            offset = (place - ti.Vector([blobs[4 * k], blobs[4 * k + 1]])) * blobs[4 * k + 2]
            value += blobs[4 * k + 3] * ti.exp(-offset.dot(offset))
        loss[None] += (value - target[i]) * (value - target[i]) / (SIDE * SIDE)


@ti.kernel
def descend(rate: ti.f32):
    for i in blobs:
        blobs[i] -= rate * blobs.grad[i]


def dispatch(count: int) -> float:
    for gain in gains(count):
        add(gain)
    return float(y[0])


def train(count: int) -> float:
    for _ in range(count):
        with ti.ad.Tape(loss):
            render()
        descend(RATE)
        last = float(loss[None])
    return last


serve("Vulkan", {"dispatch": dispatch, "train": train})

from pathlib import Path

import dshade
import numpy as np
from work import BLOBS, FIRST, RATE, SIDE, TARGET, THREADS, gains, serve

path, flags = Path(__file__).with_name("kernels.hlsl"), [f"-DSIDE={SIDE}", f"-DBLOBS={BLOBS}"]
add, descend = (dshade.kernel(path, entry, flags) for entry in ("add", "descend"))
render = dshade.kernel(path, "render", [*flags, "--wrt", "blobs"])
x, y = dshade.array(np.ones(THREADS)), dshade.zeros(THREADS)
blobs, target, losses = dshade.array(FIRST), dshade.array(TARGET), dshade.zeros(SIDE * SIDE)


def dispatch(count: int) -> float:
    for gain in gains(count):
        add(groups=1, x=x, y=y, gain=gain)
    return float(y.numpy()[0])


def train(count: int) -> float:
    for _ in range(count):
        with dshade.Tape() as tape:
            render(groups=SIDE * SIDE // 64, blobs=blobs, target=target, losses=losses)
        tape.backward(losses)
        descend(groups=1, x=blobs.gradient, y=blobs, gain=-RATE)
        loss = float(losses.numpy().sum())
    return loss


serve(dshade.default_device().name, {"dispatch": dispatch, "train": train})

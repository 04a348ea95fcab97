# mypy: disable-error-code="import-not-found"
from pathlib import Path

import numpy as np
import slangpy as spy
from work import BLOBS, FIRST, RATE, SIDE, TARGET, THREADS, gains, serve

options = {
    "include_paths": [Path(__file__).parent, Path(spy.__file__).with_name("slang")],
    "defines": {"SIDE": str(SIDE), "BLOBS": str(BLOBS)},
}
device = spy.Device(spy.DeviceType.vulkan, compiler_options=options)
module = spy.Module.load_from_file(device, "kernels.slang")
add, render, descend = module.add, module.render, module.descend
add_kernel = device.create_compute_kernel(device.load_program("kernels.slang", ["add_kernel"]))


def tensor(numbers: object) -> spy.Tensor:
    return spy.Tensor.from_numpy(device, np.asarray(numbers, np.float32))


x, y, raw_y = tensor(np.ones(THREADS)), tensor(np.zeros(THREADS)), tensor(np.zeros(THREADS))
blobs, target = tensor(FIRST).with_grads(zero=True), tensor(TARGET)
losses = tensor(np.zeros(SIDE * SIDE)).with_grads()
losses.grad.copy_from_numpy(np.ones(SIDE * SIDE, np.float32))
pixels = spy.grid((SIDE * SIDE,))


def dispatch(count: int) -> float:
    """Each call would be submitted by itself, so they go into one encoder."""
    encoder = device.create_command_encoder()
    for gain in gains(count):
        add.append_to(encoder, x, gain, y)
    device.submit_command_buffer(encoder.finish())
    return float(y.to_numpy()[0])


def dispatch_raw(count: int) -> float:
    """By the layer below, which has no derivatives."""
    encoder, x_buffer, y_buffer = device.create_command_encoder(), x.storage, raw_y.storage
    for gain in gains(count):
        add_kernel.dispatch([THREADS, 1, 1], command_encoder=encoder, x=x_buffer, y=y_buffer, gain=gain)
    device.submit_command_buffer(encoder.finish())
    return float(raw_y.to_numpy()[0])


def train(count: int) -> float:
    for _ in range(count):
        encoder = device.create_command_encoder()
        render.append_to(encoder, pixels, target, blobs, _result=losses)
        render.bwds.append_to(encoder, pixels, target, blobs, _result=losses)
        descend.append_to(encoder, blobs, blobs.grad, RATE)
        device.submit_command_buffer(encoder.finish())
        loss = float(losses.to_numpy().sum())
    return loss


serve(device.info.adapter_name, {"dispatch": dispatch, "dispatch_raw": dispatch_raw, "train": train})

"""Runs HLSL and GLSL, and their derivatives, on Vulkan: on NumPy arrays, or as a part of torch's autograd."""

from dshade._native import decode as _decode
from dshade._native import lib as _lib
from dshade.arrays import Array, Bits, array, mipmaps, zeros
from dshade.compiler import Compiled, compile
from dshade.devices import Counts, Device, default_device, list_devices
from dshade.errors import (
    CompileError,
    DeviceError,
    DeviceLostError,
    Error,
    OutOfMemoryError,
    ShaderWarning,
    UnboundError,
    UnsupportedError,
    WrongNameError,
    WrongShapeError,
    WrongTypeError,
)
from dshade.functions import Function, function
from dshade.kernels import Kernel, Mesh, Sampler, kernel
from dshade.tapes import ForwardTape, Tape

__version__ = _decode(_lib.version())

__all__ = [
    "Array",
    "Bits",
    "CompileError",
    "Compiled",
    "Counts",
    "Device",
    "DeviceError",
    "DeviceLostError",
    "Error",
    "ForwardTape",
    "Function",
    "Kernel",
    "Mesh",
    "OutOfMemoryError",
    "Sampler",
    "ShaderWarning",
    "Tape",
    "UnboundError",
    "UnsupportedError",
    "WrongNameError",
    "WrongShapeError",
    "WrongTypeError",
    "array",
    "compile",
    "default_device",
    "function",
    "kernel",
    "list_devices",
    "mipmaps",
    "zeros",
]

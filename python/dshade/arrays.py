"""Arrays in a device's memory."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_size_t
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dshade._native import Handle, array_of, lib, lock
from dshade._packing import (
    Numbers,
    Packing,
    Shape,
    Type,
    as_field,
    as_numbers,
    join,
    member_names,
    pack_structs,
    split,
)
from dshade.devices import Device, device_or_default
from dshade.errors import Error, WrongShapeError, WrongTypeError

# By dshade_type.
_DTYPES = [np.dtype(code) for code in ("f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8")]
_TYPES = {dtype: number for number, dtype in enumerate(_DTYPES)}


def for_c(numbers: Numbers) -> tuple[int, Numbers]:
    """Their dshade_type, and the numbers in a row. Keep those for as long as C uses their address."""
    dtype = numbers.dtype
    if dtype not in _TYPES:
        dtype = np.dtype(np.uint32) if dtype.kind == "b" else np.dtype(f"{dtype.kind}{min(dtype.itemsize, 8)}")
    return _TYPES[dtype], np.asarray(numbers, dtype, order="C")


class Array(Handle):
    """Numbers on a device, which take the type and layout of what they are bound to. `array` makes one."""

    _release = "array_release"
    # NumPy would otherwise take `ndarray + array` for an operation on the host, which no tape sees.
    __array_ufunc__ = None

    device: Device
    shape: Shape
    _writes = 0  # so far, by the host and by kernels

    def __init__(self, data: Any, device: Device | None = None) -> None:
        self.device = device_or_default(device)
        self._create(as_numbers(data, "dshade.array"))

    def _create(self, numbers: Numbers) -> None:
        type, numbers = for_c(numbers)
        self._allocate(type, numbers.shape, numbers.ctypes.data)

    def _allocate(self, type: int, shape: Shape, address: int | None) -> None:
        self.shape = shape
        with lock:
            self._handle = lib.array_create(self.device._handle, type, len(shape), array_of(c_size_t, shape), address)

    def __repr__(self) -> str:
        return f"<dshade.Array of shape {self.shape}>"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Numbers:
        if copy is False:
            raise ValueError("a dshade.Array cannot be read without a copy")
        return np.asarray(self.numpy(), dtype)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type that its numbers have taken; float64 for structs of several."""
        with lock:
            return _DTYPES[int(lib.array_type(self._need_handle()))]

    def numpy(self) -> Any:
        """A copy of what it holds, once all that was dispatched has run."""
        return self._decode(self._read())

    def write(self, data: Any) -> None:
        """Replaces what it holds by data of its shape, by one number, or on the device by another array's."""
        with lock:
            self._writes += 1
            if isinstance(data, Array):
                lib.array_copy(self._need_handle(), self._like(data)._need_handle())
            else:
                type, numbers = for_c(self._encode(data))
                lib.array_write(self._need_handle(), type, numbers.ctypes.data, numbers.size)

    @property
    def grad(self) -> Any:
        """A copy of the gradient that the last backward pass left."""
        return self.gradient.numpy()

    @grad.setter
    def grad(self, data: Any) -> None:
        self.gradient.write(data)

    @property
    def gradient(self) -> "Array":
        """The gradient itself, on the device, to bind to an optimizer's kernel."""
        with lock:
            return self._with_handle(lib.array_retain(lib.array_gradient(self._need_handle())))

    @property
    def tangent(self) -> "Array":
        """Where a ForwardTape leaves this array's derivative."""
        with lock:
            return self._with_handle(lib.array_retain(lib.array_tangent(self._need_handle())))

    def _need_handle(self) -> int:
        assert self._handle
        return self._handle

    def _with_handle(self, handle: int) -> "Array":
        """An array of the same form, which takes over that reference."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _handle=handle)
        return other

    def _like(self, data: Any) -> "Array":
        """The data as an array that fits this one."""
        if type(data) is type(self) and data.shape == self.shape and data._handle:
            return data
        return Array(self._encode(data.numpy() if isinstance(data, Array) else data), self.device)

    def _read(self) -> Numbers:
        with lock:
            type = lib.array_type(self._need_handle())
            numbers = np.empty(self.shape, _DTYPES[type])
            lib.array_read(self._handle, type, numbers.ctypes.data, numbers.size)
        return numbers

    def _encode(self, data: Any) -> Numbers:
        numbers = as_numbers(data, repr(self))
        if numbers.shape == self.shape:
            return numbers
        if numbers.ndim:
            raise WrongShapeError(f"an array of shape {self.shape} was given numbers of shape {numbers.shape}")
        return np.broadcast_to(numbers, self.shape)

    def _decode(self, numbers: Numbers) -> Any:
        return numbers


class Structs(Array):
    """One of a dict or a structured array. Its data waits on the host until a shader gives the members their order."""

    def __init__(self, data: Any, device: Device | None = None) -> None:
        self.device = device_or_default(device)
        self.shape = ()
        self._waiting = copy.deepcopy(data)
        self._record: np.dtype[Any] | None = None if isinstance(data, Mapping) else data.dtype
        self._fitted: list[Type] = []
        self._once_bound: list[Callable[[], None]] = []

    def numpy(self) -> Any:
        return super().numpy() if self._handle else copy.deepcopy(self._waiting)

    def write(self, data: Any) -> None:
        if self._handle:
            super().write(data)
        else:
            self._waiting = data.numpy() if isinstance(data, Array) else copy.deepcopy(data)

    def _fit(self, type: Type, name: str) -> None:
        """Before it is bound to something of that type."""
        if type in self._fitted:
            return
        packing, _, numbers = pack_structs(self.numpy(), type, name)
        if not self._handle:
            self._packing: Packing = packing
            self._create(packing.pack(numbers))
            self._waiting = None
            while self._once_bound:
                self._once_bound.pop()()
        elif not self._has_order_of(packing):
            raise WrongTypeError(f"'{name}' has its members in another order than what the array was first bound to")
        self._fitted.append(type)

    def _has_order_of(self, packing: Packing) -> bool:
        return [field.path for field in packing.fields] == [field.path for field in self._packing.fields]

    def _need_handle(self) -> int:
        if not self._handle:
            raise Error("this array of structs has not been bound to a kernel yet")
        return self._handle

    def _like(self, data: Any) -> Array:
        is_other = isinstance(data, Structs) and data._handle and not self._has_order_of(data._packing)
        return super()._like(data.numpy() if is_other else data)

    def _encode(self, data: Any) -> Numbers:
        self._need_handle()
        if member_names(data) is None:
            return super()._encode(data)
        fields, name = self._packing.fields, "the array's struct"
        parts = zip(split(data, fields, name, may_lack=True), fields, strict=True)
        numbers = [None if part is None else as_field(part, field, name) for part, field in parts]
        try:
            return self._packing.pack(numbers)
        except ValueError as error:
            raise WrongShapeError(f"the array holds structs of shape {self._packing.leading}: {error}") from None

    def _decode(self, numbers: Numbers) -> Any:
        fields = self._packing.fields
        parts = [part.astype(field.dtype) for part, field in zip(self._packing.unpack(numbers), fields, strict=True)]
        if self._record is None:
            return join(parts, fields)
        records = np.zeros(self._packing.leading, _with_dtypes(self._record, join(parts, fields)))
        for place, part in zip(split(records, fields, ""), parts, strict=True):
            place[...] = part
        return records


def _with_dtypes(record: np.dtype[Any], values: Any) -> np.dtype[Any]:
    """The user's own structured type, with the shader's numbers: one of integers could not hold a gradient."""
    if record.subdtype:
        return np.dtype((_with_dtypes(record.base, values), record.shape))
    if record.names is None:
        numbers: Numbers = values
        return numbers.dtype
    return np.dtype([(name, _with_dtypes(record[name], values[name])) for name in record.names])


class Mipmaps(Array):
    """A texture of several levels. It is read and written as a list of them."""

    def __init__(self, levels: Sequence[Any], dimensions: int, device: Device | None) -> None:
        self.device = device_or_default(device)
        first = as_numbers(levels[0], "level 0").shape if len(levels) else ()
        if not 0 < dimensions < len(first):
            raise WrongShapeError(f"a level needs {dimensions} axes and then the channels, but its shape is {first}")
        halved = range(len(first) - 1 - dimensions, len(first) - 1)
        self._shapes = [
            tuple(max(length >> level, 1) if axis in halved else length for axis, length in enumerate(first))
            for level in range(len(levels))
        ]
        self.shape = (sum(map(math.prod, self._shapes)),)
        type, numbers = for_c(self._encode(levels))
        shape = array_of(c_size_t, first)
        with lock:
            self._handle = lib.array_create_levels(
                self.device._handle, type, len(first), shape, dimensions, len(levels), numbers.ctypes.data
            )

    def _encode(self, data: Any) -> Numbers:
        if not isinstance(data, Sequence):
            return super()._encode(data)
        levels = [as_numbers(level, f"level {number}") for number, level in enumerate(data)]
        if [level.shape for level in levels] != self._shapes:
            raise WrongShapeError(f"the levels need the shapes {self._shapes}, not {[level.shape for level in levels]}")
        return np.concatenate([level.ravel() for level in levels])

    def _decode(self, numbers: Numbers) -> Any:
        levels = np.split(numbers, np.cumsum([math.prod(shape) for shape in self._shapes[:-1]], dtype=int))
        return [level.reshape(shape) for level, shape in zip(levels, self._shapes, strict=True)]


def array(data: Any, device: Device | None = None) -> Array:
    """A copy on the device of numbers, or of structs as a dict or a structured array."""
    if isinstance(data, Array):
        data = data.numpy()
    return Array(data, device) if member_names(data) is None else Structs(data, device)


def zeros(shape: int | Sequence[int], dtype: DTypeLike = np.float32, device: Device | None = None) -> Array:
    """One that is made on the device, with no copy from the host."""
    made = object.__new__(Array)
    made.device = device_or_default(device)
    type, _ = for_c(as_numbers(np.zeros(0, dtype), "dshade.zeros"))
    made._allocate(type, np.broadcast_shapes(shape), None)
    return made


def mipmaps(levels: Sequence[Any], dimensions: int = 2, device: Device | None = None) -> Array:
    """A texture of these levels. Each ends in its channels, and halves the `dimensions` axes before those."""
    return Mipmaps(levels, dimensions, device)


@dataclass(frozen=True)
class Bits:
    """Binds an array to a buffer that is to see its bytes, with no conversion."""

    array: Array

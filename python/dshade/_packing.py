"""Between values as users write them, and the plain numbers that libdshade-run takes.

A value of a shader's type is one NumPy array for each of its *fields*: the scalars, vectors and matrices that its
structs hold, at any depth. A type that is no struct has one field. An array adds an axis to each field in it.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dshade.errors import UnboundError, WrongNameError, WrongShapeError, WrongTypeError

Numbers = NDArray[Any]
Shape = tuple[int, ...]
Type = dict[str, Any]  # as docs/report.md describes it


@dataclass(frozen=True, eq=False)
class Field:
    path: tuple[str, ...]
    dtype: np.dtype[Any]
    buffer: str  # that it travels in, where a value has several
    slots: NDArray[np.intp]  # in the field's own shape: where each of its numbers lies among the value's in that buffer


def list_fields(type: Type, buffer_of: Callable[[str], str] = lambda _: "") -> list[Field]:
    taken: Counter[str] = Counter()

    def walk(type: Type, path: tuple[str, ...]) -> Iterator[Field]:
        if type["kind"] == "struct":
            for member in type["members"]:
                yield from walk(member["type"], (*path, member["name"]))
        elif type["kind"] == "array":
            before = taken.copy()
            first = list(walk(type["element"], path))
            strides = taken - before
            for field in first:
                starts = np.arange(type["length"]) * strides[field.buffer]
                yield replace(field, slots=np.add.outer(starts, field.slots))
            taken.update({buffer: stride * (type["length"] - 1) for buffer, stride in strides.items()})
        else:
            shape = tuple(type[key] for key in ("length", "rows", "columns") if key in type)
            scalar = type.get("scalar", "uint64")  # a reference is an address
            buffer = buffer_of(scalar)
            slots = np.arange(taken[buffer], taken[buffer] + math.prod(shape)).reshape(shape)
            taken[buffer] += slots.size
            yield Field(path, np.dtype(scalar), buffer, slots)

    return list(walk(type, ()))


def holds_floats(type: Type | None) -> bool:
    if type is None:
        return False
    parts = [type.get("element"), *(member["type"] for member in type.get("members", ()))]
    return type.get("scalar", "").startswith("float") or any(map(holds_floats, parts))


def member_names(value: object) -> Sequence[str] | None:
    """Of a dict or a structured array; else None."""
    if isinstance(value, Mapping):
        return list(value)
    return value.dtype.names if isinstance(value, np.ndarray | np.void) else None


def split(value: Any, fields: Sequence[Field], name: str, may_lack: bool = False) -> list[Any]:
    """What the value has for each field. With `may_lack`, that is None where it has nothing."""

    def walk(value: Any, paths: list[tuple[str, ...]], name: str) -> Iterator[Any]:
        given = member_names(value)
        if value is None and may_lack:
            yield from [None] * len(paths)
        elif paths == [()]:
            if given is not None:
                raise WrongTypeError(f"'{name}' is no struct, but was given the members {list(given)}")
            yield value
        else:
            members = list(dict.fromkeys(path[0] for path in paths))
            if given is None:
                raise WrongTypeError(f"'{name}' is a struct: give it a dict or a structured array of {members}")
            for member in given:
                if member not in members:
                    raise WrongNameError(f"'{name}' has no member '{member}'; it has {members}")
            for member in members:
                if member not in given and not may_lack:
                    raise UnboundError(f"'{name}' was given no member '{member}'")
                inner = [path[1:] for path in paths if path[0] == member]
                yield from walk(value[member] if member in given else None, inner, f"{name}.{member}")

    return list(walk(value, [field.path for field in fields], name)) if fields else []


def join(parts: Sequence[Any], fields: Sequence[Field]) -> Any:
    """The reverse of split, with dicts for structs."""
    if len(fields) == 1 and not fields[0].path:
        return parts[0]
    whole: dict[str, Any] = {}
    for part, field in zip(parts, fields, strict=True):
        struct = whole
        for member in field.path[:-1]:
            struct = struct.setdefault(member, {})
        struct[field.path[-1]] = part
    return whole


def as_numbers(value: Any, name: str) -> Numbers:
    try:
        numbers = np.asarray(value)
    except ValueError as error:
        raise WrongShapeError(f"'{name}' was given no regular block of numbers: {error}") from None
    if numbers.dtype.kind not in "biuf":
        what = numbers.dtype if isinstance(value, np.ndarray) else type(value).__name__
        raise WrongTypeError(f"'{name}' needs real numbers, but was given {what}")
    return numbers


def name_of(field: Field, name: str) -> str:
    return ".".join((name, *field.path))


def as_field(value: Any, field: Field, name: str) -> Numbers:
    """The numbers, once it is sure that they fit the field."""
    name = name_of(field, name)
    numbers, own = as_numbers(value, name), field.slots.shape
    if own and numbers.shape[-len(own) :] != own:
        raise WrongShapeError(f"'{name}' needs a shape that ends in {own}, but was given {numbers.shape}")
    if field.dtype.kind == "f" or numbers.dtype == field.dtype:
        return numbers
    with np.errstate(invalid="ignore"):
        converted = numbers.astype(field.dtype)
    if (converted != numbers).any():
        raise WrongTypeError(f"'{name}' is {field.dtype}, which cannot hold {numbers[converted != numbers].flat[0]}")
    return converted


def leading_shape(numbers: Numbers, field: Field) -> Shape:
    return numbers.shape[: numbers.ndim - field.slots.ndim]


def broadcast(shapes: Mapping[str, Shape]) -> Shape:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{shape} of '{name}'" for name, shape in shapes.items() if shape)
        raise WrongShapeError(f"the leading axes do not broadcast together: {listed}") from None


def sum_to(numbers: Numbers, shape: Shape) -> Numbers:
    """The transpose of broadcasting from that shape."""
    if numbers.size == math.prod(shape):
        return numbers.reshape(shape)
    padded = (1,) * (numbers.ndim - len(shape)) + shape
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return np.asarray(numbers.sum(axes, dtype=np.float64), numbers.dtype).reshape(shape)


class Packing(NamedTuple):
    """Some fields, side by side for each index of the leading axes."""

    leading: Shape
    fields: Sequence[Field]
    dtype: np.dtype[Any]

    @property
    def shape(self) -> Shape:
        if len(self.fields) == 1:
            return self.leading + self.fields[0].slots.shape
        return (*self.leading, sum(field.slots.size for field in self.fields))

    def pack(self, parts: Sequence[Numbers | None]) -> Numbers:
        """Each is broadcast, and None stands for zeros."""
        shape = self.shape
        if len(parts) == 1 and parts[0] is not None and parts[0].shape == shape:
            return parts[0].astype(self.dtype, copy=False)
        numbers = np.zeros(shape, self.dtype)
        for part, field in zip(parts, self.fields, strict=True):
            if part is not None:
                numbers[... if len(parts) == 1 else (..., field.slots)] = part
        return numbers

    def unpack(self, numbers: Numbers) -> list[Numbers]:
        numbers = numbers.reshape(self.shape)
        return [numbers] if len(self.fields) == 1 else [numbers.take(field.slots, -1)[...] for field in self.fields]


def pack_structs(
    value: Any, type: Type, name: str, numbers_of: Callable[[Any], Any] = lambda part: part
) -> tuple[Packing, list[Any], list[Numbers]]:
    """For a dict or a structured array that is given to a kernel: its packing, its parts, and their numbers."""
    while type["kind"] == "array":
        type = type["element"]
    fields = list_fields(_with_length(type, value))
    parts = split(value, fields, name)
    numbers = [as_field(numbers_of(part), field, name) for part, field in zip(parts, fields, strict=True)]
    shapes = {name_of(field, name): leading_shape(part, field) for part, field in zip(numbers, fields, strict=True)}
    dtypes = {field.dtype for field in fields}
    dtype = dtypes.pop() if len(dtypes) == 1 else np.dtype(np.float64)
    for part, field in zip(numbers, fields, strict=True):
        if field.dtype.kind in "iu" and dtype.kind == "f" and (part.astype(dtype).astype(field.dtype) != part).any():
            raise WrongTypeError(
                f"'{name_of(field, name)}' is past 2**53, in a struct of several types: use dshade.Bits"
            )
    return Packing(broadcast(shapes), fields, dtype), parts, numbers


def _with_length(type: Type, value: Any) -> Type:
    """A block may end in an array whose length only the value tells."""
    last = type["members"][-1] if type.get("members") else None
    if not last or last["type"].get("length", 0) is not None:
        return type
    items = value[last["name"]] if last["name"] in (member_names(value) or ()) else ()
    while isinstance(items, Mapping):
        items = next(iter(items.values()), ())
    length = len(items) if np.ndim(items) else 1
    return {**type, "members": [*type["members"][:-1], {**last, "type": {**last["type"], "length": length}}]}

"""A shader's function, mapped over arrays. The compiler's --map makes its kernel, and docs/report.md tells how."""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dshade._computation import Computation
from dshade._packing import (
    Field,
    Numbers,
    Packing,
    Shape,
    as_field,
    as_numbers,
    broadcast,
    holds_floats,
    join,
    leading_shape,
    list_fields,
    name_of,
    split,
)
from dshade.arrays import Array
from dshade.compiler import list_flags
from dshade.devices import Device
from dshade.errors import UnboundError, WrongShapeError, WrongTypeError
from dshade.kernels import Kernel, holds_tensor, kernel

# Every device has at least this many groups along each axis.
_MOST_GROUPS = 65535


def _carrier_of(scalar: str) -> str:
    if scalar.startswith("float"):
        return "float64" if scalar == "float64" else "float32"
    return "int64" if scalar.endswith("64") else "int32"


class _Value:
    """A parameter, or the result."""

    def __init__(self, described: dict[str, Any]) -> None:
        self.is_result = described["name"] is None
        self.name: str = described["name"] or "the result"
        self.binding: str | None = described.get("binding")
        self.inputs: dict[str, str] = described.get("inputs", {})
        self.outputs: dict[str, str] = described.get("outputs", {})
        self.fields = [] if self.binding else list_fields(described["type"], _carrier_of)

    def packing(self, carrier: str, leading: Shape) -> Packing:
        return Packing(leading, [field for field in self.fields if field.buffer == carrier], np.dtype(carrier))


class _Side:
    """The parameters or the results of one call, and the numbers of their fields in its computation."""

    def __init__(self, values: list[_Value]) -> None:
        self.values = values
        self.numbers: dict[Field, int] = {}

    def gather(self, parts: Sequence[Any], only_floats: bool = False) -> list[Any]:
        gathered = []
        for value in self.values:
            fields = [field for field in value.fields if field.dtype.kind == "f" or not only_floats]
            gathered.append(join([parts[self.numbers[field]] for field in fields], fields) if fields else None)
        return gathered

    def scatter(self, given: Any, like: Sequence[Numbers], what: str) -> list[Numbers | None]:
        """Of a gradient or a tangent for each value, which may be broadcast to the value's shape."""
        if not isinstance(given, tuple | list) or len(given) != len(self.values):
            raise WrongTypeError(f"expected a tuple with a {what} for each of {[one.name for one in self.values]}")
        parts: list[Numbers | None] = [None] * len(like)
        for value, whole in zip(self.values, given, strict=True):
            name = f"the {what} of {value.name}"
            if whole is not None and value.binding:
                raise WrongTypeError(f"{name} must be None, since that is a resource")
            for part, field in zip(split(whole, value.fields, name, may_lack=True), value.fields, strict=True):
                if part is not None and field.dtype.kind == "f":
                    parts[self.numbers[field]] = _spread(part, like[self.numbers[field]].shape, name_of(field, name))
        return parts


def _spread(part: Any, shape: Shape, name: str) -> Numbers:
    numbers = as_numbers(part, name)
    try:
        return np.broadcast_to(numbers, shape)
    except ValueError:
        raise WrongShapeError(f"{name} needs the shape {shape}, but was given {numbers.shape}") from None


def _one_or_tuple(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else tuple(values) or None


class _Call:
    """Lays the arguments out in the kernel's buffers."""

    def __init__(
        self, function: "Function", given: list[Any], numbers_of: Callable[[Any], Any] = lambda part: part
    ) -> None:
        self.parameters, self.results = _Side(function._parameters), _Side(function._results)
        self._origins: dict[Field, Any] = {}
        self._numbers: dict[Field, Numbers] = {}
        shapes = {}
        for parameter, value in zip(function._parameters, given, strict=True):
            for part, field in zip(split(value, parameter.fields, parameter.name), parameter.fields, strict=True):
                self._origins[field] = part
                self._numbers[field] = as_field(numbers_of(part), field, parameter.name)
                shapes[name_of(field, parameter.name)] = leading_shape(self._numbers[field], field)
        leading = broadcast(shapes)
        shared = [one for one in function._parameters if math.prod(leading) > 1 and self._can_share(one)]
        self.computation = _start(function._kernel, math.prod(leading), [one.name for one in shared])
        for parameter in function._parameters:
            self._add_parameter(parameter, (1,) * len(leading) if parameter in shared else leading)
        for result in function._results:
            for carrier, buffer in result.outputs.items():
                port = self.computation.add_output(buffer, result.packing(carrier, leading))
                self.results.numbers.update(zip(port.packing.fields, port.outputs, strict=True))

    def _can_share(self, parameter: _Value) -> bool:
        """The gradient of what is shared is summed with atomics, and there are none for doubles."""
        is_single = all(self._numbers[field].size == field.slots.size for field in parameter.fields)
        return is_single and bool(parameter.inputs) and "float64" not in parameter.inputs

    def _add_parameter(self, parameter: _Value, leading: Shape) -> None:
        for carrier, buffer in parameter.inputs.items():
            packing = parameter.packing(carrier, leading)
            numbers = [self._numbers[field] for field in packing.fields]
            port = self.computation.add_input(buffer, packing, numbers, [self._origins[one] for one in packing.fields])
            self.parameters.numbers.update(zip(packing.fields, port.inputs, strict=True))


def _start(mapping: Kernel, count: int, shared: list[str]) -> Computation:
    across, down, _ = mapping.report["default_group_size"]
    width = min(max(math.ceil(count / down), 1), across * _MOST_GROUPS)
    groups = math.ceil(width / across), math.ceil(count / (width * down)), 1
    computation = Computation(mapping, groups, ["--share", ",".join(shared)] if shared else [])
    computation.constants = {mapping.report["map"]["count"]: count, mapping.report["map"]["width"]: width}
    return computation


class Function:
    """Call it with arrays, whose leading axes broadcast. `function` makes one.

    It gives the result, and after it any `out` and `inout` parameters; several come as a tuple. Keywords that name no
    parameter give the uniforms and resources that it uses.
    """

    def __init__(self, mapping: Kernel) -> None:
        self._kernel = mapping
        self.signature: str = mapping.report["map"]["function"]
        values = [(_Value(described), described) for described in mapping.report["map"]["values"]]
        self._parameters = [value for value, described in values if "inputs" in described]
        self._results = [value for value, described in values if "outputs" in described]
        self._results.sort(key=lambda value: not value.is_result)

    def __repr__(self) -> str:
        return f"<dshade.Function {self.signature!r}>"

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        given = self._match(arguments, named)
        if any(map(holds_tensor, (*given, *named.values()))):
            from dshade import _torch

            call = _Call(self, given, _torch.numbers_of)
            outputs = _torch.apply(call.computation, _torch.add_arguments(call.computation, named))
        else:
            call = _Call(self, given)
            call.computation.constants.update(named)
            outputs = call.computation.run()
        return _one_or_tuple(call.results.gather(outputs))

    def vjp(self, /, *arguments: Any, **named: Any) -> tuple[Any, Callable[[Any], tuple[Any, ...]]]:
        """Gives the value and `pull`, which takes the value's gradient and gives a tuple of each argument's.

        A uniform or a resource that is given as a dshade.array gets its gradient in its `grad`.
        """
        call = self._call_without_torch(arguments, named)
        arrays = {name: value for name, value in named.items() if isinstance(value, Array)}
        arrays = {name: value for name, value in arrays.items() if holds_floats(self._kernel._type_of(name))}
        wanted = [False] * len(call.computation.inputs)
        for field, number in call.parameters.numbers.items():
            wanted[number] = field.dtype.kind == "f"
        outputs = call.computation.run(wanted, list(arrays))

        def pull(d_value: Any) -> tuple[Any, ...]:
            seeds = call.results.scatter((d_value,) if len(self._results) == 1 else d_value, outputs, "gradient")
            gradients = call.parameters.gather(call.computation.pull(seeds), only_floats=True)
            return tuple(
                arrays[parameter.binding].grad if parameter.binding in arrays else gradient
                for parameter, gradient in zip(self._parameters, gradients, strict=True)
            )

        return _one_or_tuple(call.results.gather(outputs)), pull

    def jvp(self, arguments: Sequence[Any], tangents: Sequence[Any], /, **named: Any) -> tuple[Any, Any]:
        """Gives the value, and its derivative along a tangent for each argument. None stands for zeros."""
        if not isinstance(arguments, tuple | list):
            raise WrongTypeError("jvp takes a tuple of arguments, and a tuple of their tangents")
        call = self._call_without_torch(arguments, named)
        outputs, pushed = call.computation.push(call.parameters.scatter(tangents, call.computation.inputs, "tangent"))
        return _one_or_tuple(call.results.gather(outputs)), _one_or_tuple(call.results.gather(pushed, only_floats=True))

    def _call_without_torch(self, arguments: Sequence[Any], named: dict[str, Any]) -> _Call:
        if any(map(holds_tensor, (*arguments, *named.values()))):
            raise WrongTypeError("vjp and jvp take NumPy arrays: call the function itself on tensors, and use autograd")
        call = _Call(self, self._match(arguments, named))
        call.computation.constants.update(named)
        return call

    def _match(self, arguments: Sequence[Any], named: dict[str, Any]) -> list[Any]:
        """Gives an argument for each parameter, and leaves in `named` just what the kernel is to bind."""
        if len(arguments) > len(self._parameters):
            raise WrongTypeError(f"'{self.signature}' takes {len(self._parameters)} arguments, not {len(arguments)}")
        given = list(arguments)
        for parameter in self._parameters[len(arguments) :]:
            if parameter.name not in named:
                raise UnboundError(f"'{self.signature}' was given no '{parameter.name}'")
            given.append(named.pop(parameter.name))
        named.update({one.binding: value for one, value in zip(self._parameters, given, strict=True) if one.binding})
        return given


def function(
    path: str | os.PathLike[str],
    name: str,
    flags: Sequence[str] = (),
    *,
    source: str | None = None,
    device: Device | None = None,
) -> Function:
    """Compiles the function `name`, or one overload, as "noise(vec3)". The other arguments are those of `kernel`."""
    return Function(kernel(path, "main", ["--map", name, *list_flags(flags)], source=source, device=device))

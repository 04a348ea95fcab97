"""Kernels and functions as nodes of torch's autograd. This is imported only once a tensor has been given."""

# To mypy, which skips torch, the base of these classes has no type.
# mypy: disable-error-code="misc"
import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.autograd.forward_ad import unpack_dual

from dshade._computation import Computation, Port
from dshade._packing import Field, Numbers, Packing, as_numbers, holds_floats, member_names, pack_structs
from dshade.errors import Error, UnsupportedError, WrongShapeError, WrongTypeError
from dshade.kernels import Kernel, Sampler, holds_tensor


def numbers_of(value: Any) -> Any:
    """Of a tensor. Anything else is left as it is."""
    if not isinstance(value, torch.Tensor):
        return value
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)


def _tensor_of(numbers: Numbers | None, device: Any) -> Any:
    return None if numbers is None else torch.from_numpy(numbers).to(device)


class _Node:
    """A computation, and which of its inputs are tensors."""

    def __init__(self, computation: Computation) -> None:
        self.computation = computation
        self.places = [place for place, origin in enumerate(computation.origins) if isinstance(origin, torch.Tensor)]
        self.devices = [computation.origins[place].device for place in self.places]
        self.is_recorded = torch.is_grad_enabled()

    def spread(self, values: Sequence[Any], otherwise: Any = None) -> list[Any]:
        """From a value for each tensor, one for each input."""
        spread = [otherwise] * len(self.computation.inputs)
        for place, value in zip(self.places, values, strict=True):
            spread[place] = numbers_of(value)
        return spread

    def for_inputs(self, gradients: Sequence[Numbers | None]) -> tuple[Any, ...]:
        return tuple(
            _tensor_of(gradients[place], device) for place, device in zip(self.places, self.devices, strict=True)
        )

    def for_outputs(self, outputs: Sequence[Numbers], only_floats: bool = False) -> tuple[Any, ...]:
        kept = (None if only_floats and output.dtype.kind != "f" else output for output in outputs)
        return tuple(_tensor_of(output, self.devices[0] if self.devices else "cpu") for output in kept)


class Shader(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, node: _Node, *tensors: Any) -> tuple[Any, ...]:
        wanted = node.spread(context.needs_input_grad[1:], False) if node.is_recorded else ()
        outputs = node.for_outputs(node.computation.run(wanted))
        context.node, context.has_tangents = node, False
        context.save_for_backward(*tensors)
        context.save_for_forward(*tensors)
        context.set_materialize_grads(False)
        context.mark_non_differentiable(*(output for output in outputs if not output.is_floating_point()))
        return outputs

    @staticmethod
    def backward(context: Any, *seeds: Any) -> tuple[Any, ...]:
        node = context.node
        has_tangents = context.has_tangents or any(
            unpack_dual(seed).tangent is not None for seed in seeds if seed is not None
        )
        if has_tangents or torch.is_grad_enabled():
            return None, *ShaderGradient.apply(node, len(seeds), *seeds, *context.saved_tensors)
        return None, *node.for_inputs(node.computation.pull([numbers_of(seed) for seed in seeds]))

    @staticmethod
    def jvp(context: Any, _: None, *tangents: Any) -> tuple[Any, ...]:
        node: _Node = context.node
        context.has_tangents = True
        pushed = node.computation.push(node.spread(tangents))[1]
        return _as_last_order(node.for_outputs(pushed, only_floats=True), *context.saved_tensors, *tangents)


class ShaderGradient(torch.autograd.Function):
    """The backward pass as a function of its seeds and of the inputs, for second derivatives."""

    @staticmethod
    def forward(context: Any, node: _Node, seed_count: int, *tensors: Any) -> tuple[Any, ...]:
        context.node, context.seed_count = node, seed_count
        context.save_for_backward(*tensors)
        context.save_for_forward(*tensors)
        context.set_materialize_grads(False)
        return node.for_inputs(node.computation.pull([numbers_of(seed) for seed in tensors[:seed_count]]))

    @staticmethod
    def backward(context: Any, *tangents: Any) -> tuple[Any, ...]:
        node, saved = context.node, context.saved_tensors
        seeds = [numbers_of(seed) for seed in saved[: context.seed_count]]
        pushed, pulled = node.computation.push_and_pull(node.spread(tangents), seeds)
        results = [*node.for_outputs(pushed, only_floats=True), *node.for_inputs(pulled)]
        results = [
            result if is_needed else None
            for result, is_needed in zip(results, context.needs_input_grad[2:], strict=True)
        ]
        return None, None, *_as_last_order(results, *saved, *tangents)

    @staticmethod
    def jvp(context: Any, _node: None, _count: None, *tangents: Any) -> tuple[Any, ...]:
        node, saved, count = context.node, context.saved_tensors, context.seed_count
        seeds, seed_tangents = ([numbers_of(seed) for seed in some[:count]] for some in (saved, tangents))
        _, of_inputs = node.computation.push_and_pull(node.spread(tangents[count:]), seeds)
        of_seeds = node.computation.pull(seed_tangents)
        sums = [None if a is None else np.asarray(a + b) for a, b in zip(of_inputs, of_seeds, strict=True)]
        return _as_last_order(node.for_inputs(sums), *saved, *tangents)


class LastOrder(torch.autograd.Function):
    """A derivative that cannot be differentiated again. Without this it would pass for a constant."""

    @staticmethod
    def forward(_: Any, result: Any, *causes: Any) -> Any:
        return result.clone()

    @staticmethod
    def backward(*_: Any) -> Any:
        raise UnsupportedError("dshade gives torch no third derivative, and no gradient of a tangent")


def _as_last_order(results: Sequence[Any], *causes: Any) -> tuple[Any, ...]:
    tracked = [unpack_dual(cause).primal for cause in causes if cause is not None and cause.requires_grad]
    return tuple(LastOrder.apply(result, *tracked) if tracked and result is not None else result for result in results)


def _add_tensors(computation: Computation, name: str, value: Any) -> Port | None:
    if member_names(value) is None:
        numbers = as_numbers(numbers_of(value), name)
        field = Field((), numbers.dtype, "", np.zeros((), np.intp))
        return computation.add_input(name, Packing(numbers.shape, [field], numbers.dtype), [numbers], [value])
    type = computation.kernel._type_of(name)
    if not type:
        computation.constants[name] = 0  # The library tells a wrong name from one that is not used.
        return None
    packing, parts, all_numbers = pack_structs(value, type, name, numbers_of)
    return computation.add_input(name, packing, all_numbers, parts)


def add_arguments(computation: Computation, arguments: dict[str, Any]) -> list[tuple[Any, int]]:
    """Gives each tensor that the kernel writes, with the number of its output."""
    ports: dict[int, Port | None] = {}
    singles = {}
    for name, value in arguments.items():
        singles.update(computation.kernel._list_descriptors(name, value) or {name: value})
    for name, value in singles.items():
        if not holds_tensor(value):
            # A second derivative runs the kernel again, by when the user may have changed these numbers.
            is_on_host = isinstance(value, np.ndarray | list | dict)
            computation.constants[name] = copy.deepcopy(value) if is_on_host else value
            continue
        if isinstance(value, Sampler):
            computation.constants[name], value = replace(value, texture=None), value.texture
        if port := ports.get(id(value)):
            port.names.append(name)
        else:
            ports[id(value)] = _add_tensors(computation, name, value)
    written = []
    for port in filter(None, ports.values()):
        if any(map(computation.kernel._writes, port.names)):
            computation.read_back(port)
            for place, output, field in zip(port.inputs, port.outputs, port.packing.fields, strict=True):
                written.append((_keep_first_value(computation, port, place, field), output))
    return written


def _keep_first_value(computation: Computation, port: Port, place: int, field: Field) -> Any:
    """A derivative needs what a tensor held before the kernel wrote to it. Gives that tensor."""
    tensor, name = computation.origins[place], ".".join((port.names[0], *field.path))
    if not isinstance(tensor, torch.Tensor):
        raise WrongTypeError(f"the shader writes to '{name}', so that needs a tensor too")
    if tensor.shape != port.packing.leading + field.slots.shape:
        raise WrongShapeError(f"the shader writes to '{name}', so that cannot be broadcast")
    computation.origins[place] = tensor.clone()
    computation.inputs[place] = numbers_of(computation.origins[place])
    return tensor


def apply(computation: Computation, written: list[tuple[Any, int]]) -> Sequence[Any]:
    """Gives the computation's outputs."""
    node = _Node(computation)
    tensors = [computation.origins[place] for place in node.places]
    computation.origins = []  # Autograd keeps what it needs, and must be able to free it.
    if node.is_recorded and any(tensor.requires_grad for tensor in tensors):
        _refuse_unseen_outputs(computation)
    outputs: Sequence[Any] = Shader.apply(node, *tensors)
    for tensor, number in written:
        tensor.copy_(outputs[number])
    return outputs


def _refuse_unseen_outputs(computation: Computation) -> None:
    for name, array in computation.constant_arrays().items():
        type = computation.kernel._type_of(name)
        if (
            computation.kernel._writes(name)
            and name != "@depth"
            and (type is None or holds_floats(type) or array.dtype.kind == "f")
        ):
            raise Error(
                f"autograd would lose the gradient through the dshade.array that is written as '{name}': pass a tensor"
            )


def call_kernel(kernel: Kernel, groups: tuple[int, int, int] | None, arguments: dict[str, Any]) -> None:
    computation = Computation(kernel, groups)
    written = add_arguments(computation, arguments)
    if kernel.device._recorder:
        raise Error("a tape would not see this dispatch, since it has tensors: use dshade.array, or use autograd alone")
    apply(computation, written)

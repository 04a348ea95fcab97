"""One dispatch as a function from NumPy arrays to NumPy arrays, with its derivatives. It has tapes of its own."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dshade._packing import Numbers, Packing, sum_to
from dshade.arrays import Array, Bits, zeros
from dshade.errors import Error, WrongTypeError
from dshade.kernels import Kernel, Sampler, root_of
from dshade.tapes import ForwardTape, Recorder, Tape, aside

Optionals = Sequence[Numbers | None]


@dataclass
class Port:
    """An array that the kernel gets, and which of the computation's inputs and outputs are its fields."""

    names: list[str]
    packing: Packing
    inputs: Sequence[int] = ()
    outputs: Sequence[int] = ()
    array: Array = field(init=False)  # once it has been uploaded

    @property
    def holds_floats(self) -> bool:
        return self.packing.dtype.kind == "f"


class Computation:
    def __init__(self, kernel: Kernel, groups: tuple[int, int, int] | None, flags: Sequence[str] = ()) -> None:
        self.kernel, self.groups, self.flags = kernel, groups, flags
        self.constants: dict[str, Any] = {}
        self.ports: list[Port] = []
        self.inputs: list[Numbers] = []
        self.origins: list[Any] = []  # of each input: what the user gave
        self.output_dtypes: list[np.dtype[Any]] = []
        self._wanted: Sequence[bool] = ()
        self._tape: Tape | None = None
        self._has_run = False
        self._writes_at_run: dict[str, int] = {}

    def add_input(self, name: str, packing: Packing, numbers: Sequence[Numbers], origins: Sequence[Any]) -> Port:
        port = Port([name], packing, range(len(self.inputs), len(self.inputs) + len(numbers)))
        self.inputs += numbers
        self.origins += origins
        self.ports.append(port)
        return port

    def add_output(self, name: str, packing: Packing) -> Port:
        port = Port([name], packing)
        self.ports.append(port)
        self.read_back(port)
        return port

    def read_back(self, port: Port) -> None:
        port.outputs = range(len(self.output_dtypes), len(self.output_dtypes) + len(port.packing.fields))
        self.output_dtypes += [field.dtype for field in port.packing.fields]

    def run(self, wanted: Sequence[bool] = (), wanted_constants: Sequence[str] = ()) -> list[Numbers]:
        """Gives the outputs. `pull` will give gradients for the inputs that are wanted."""
        self._wanted = wanted
        self.ports = self._fresh_ports()
        self._has_run, self._writes_at_run = True, self._count_writes()
        flags = self._gradient_flags(wanted, wanted_constants)
        self._tape = Tape(device=self.kernel.device) if flags else None
        self._dispatch(self.ports, flags, self._tape)
        return self._outputs(self.ports, tangents=False)

    def pull(self, seeds: Optionals) -> list[Numbers | None]:
        """From a gradient for each output, one for each input. None stands for zeros."""
        if self._tape:
            with aside(self.kernel.device):
                self._tape.backward(self._seeds(self.ports, seeds))
        return self._gradients(self.ports, self._wanted)

    def push(self, tangents: Optionals) -> tuple[list[Numbers], list[Numbers]]:
        """From a tangent for each input: the outputs, and a tangent for each."""
        ports = self._fresh_ports()
        flags = self._gradient_flags([tangent is not None for tangent in tangents])
        self._dispatch(
            ports, flags, ForwardTape(self._tangents(ports, tangents), self.kernel.device) if flags else None
        )
        return self._outputs(ports, tangents=False), self._outputs(ports, tangents=True)

    def push_and_pull(self, tangents: Optionals, seeds: Optionals) -> tuple[list[Numbers], list[Numbers | None]]:
        """The outputs' tangents, and the Hessian of the seeded outputs times the tangents."""
        ports = self._fresh_ports()
        moves = (is_wanted or tangent is not None for is_wanted, tangent in zip(self._wanted, tangents, strict=True))
        flags = self._gradient_flags(list(moves))
        if flags:
            tape = Tape(tangents=self._tangents(ports, tangents), device=self.kernel.device)
            self._dispatch(ports, flags, tape)
        pushed = self._outputs(ports, tangents=True)
        if flags:
            with aside(self.kernel.device):
                tape.backward(self._seeds(ports, seeds))
        return pushed, self._gradients(ports, self._wanted)

    def constant_arrays(self) -> dict[str, Array]:
        inner = {
            name: value.array if isinstance(value, Bits) else value.texture if isinstance(value, Sampler) else value
            for name, value in self.constants.items()
        }
        return {name: value for name, value in inner.items() if isinstance(value, Array)}

    def _count_writes(self) -> dict[str, int]:
        return {name: array._writes for name, array in self.constant_arrays().items()}

    def _fresh_array(self, port: Port) -> Array:
        if not port.inputs:
            return zeros(port.packing.shape, port.packing.dtype, self.kernel.device)
        return Array(port.packing.pack([self.inputs[number] for number in port.inputs]), self.kernel.device)

    def _fresh_ports(self) -> list[Port]:
        """With arrays for a run. Those that the kernel only reads are uploaded once."""
        for name, count in self._count_writes().items():
            if count != self._writes_at_run.get(name, count):
                raise Error(
                    f"this derivative runs the shader again, but the dshade.array '{name}' has been written since"
                )
        ports = [replace(port) for port in self.ports]
        for port, first in zip(ports, self.ports, strict=True):
            port.array = self._fresh_array(port) if port.outputs or not self._has_run else first.array
        return ports

    def _gradient_flags(self, wanted: Sequence[bool], constants: Sequence[str] = ()) -> list[str]:
        """So that no time goes on other gradients. There are none where no derivative is needed at all."""
        inputs = [port for port in self.ports if wanted and any(wanted[number] for number in port.inputs)]
        outputs = [port for port in self.ports if port.outputs and port.holds_floats]
        if not outputs or not (inputs or constants) or (self.groups and 0 in self.groups):
            return []
        # Outputs get twins by themselves only where --wrt names none of them.
        if any(port.outputs for port in inputs) or any(flag.startswith("--wrt") for flag in self.kernel._flags):
            inputs += outputs
        names = [name for port in inputs for name in port.names]
        return ["--wrt", ",".join(sorted({root_of(name) for name in (*names, *constants)}))]

    def _dispatch(self, ports: list[Port], flags: list[str], recorder: Recorder | None) -> None:
        arguments = dict(self.constants)
        for port in ports:
            for name in port.names:
                sampler = arguments.get(name)
                arguments[name] = replace(sampler, texture=port.array) if isinstance(sampler, Sampler) else port.array
        kernel = self.kernel._with_flags(*self.flags, *flags)
        with aside(kernel.device), recorder or nullcontext():
            kernel._run(self.groups, arguments)

    def _outputs(self, ports: list[Port], tangents: bool) -> list[Numbers]:
        for port in ports:
            if port.inputs and port.outputs and not port.holds_floats and port.array.dtype.kind == "f":
                raise WrongTypeError(f"the shader writes floats to '{port.names[0]}', which is {port.packing.dtype}")
        parts = [
            part
            for port in ports
            if port.outputs
            for part in port.packing.unpack((port.array.tangent if tangents else port.array).numpy())
        ]
        return [part.astype(dtype, copy=False) for part, dtype in zip(parts, self.output_dtypes, strict=True)]

    def _gradients(self, ports: list[Port], wanted: Sequence[bool]) -> list[Numbers | None]:
        gradients: list[Numbers | None] = [None] * len(self.inputs)
        for port in ports:
            if any(wanted[number] for number in port.inputs):
                for number, part in zip(port.inputs, port.packing.unpack(port.array.grad), strict=True):
                    gradients[number] = sum_to(part, self.inputs[number].shape) if wanted[number] else None
        return gradients

    @staticmethod
    def _seeds(ports: list[Port], seeds: Optionals) -> dict[Array, Numbers]:
        outputs = (port for port in ports if port.outputs and port.holds_floats)
        return {port.array: port.packing.pack([seeds[number] for number in port.outputs]) for port in outputs}

    @staticmethod
    def _tangents(ports: list[Port], tangents: Optionals) -> dict[Array, Numbers]:
        inputs = (port for port in ports if any(tangents[number] is not None for number in port.inputs))
        return {port.array: port.packing.pack([tangents[number] for number in port.inputs]) for port in inputs}

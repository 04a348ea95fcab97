"""Compute and fragment shaders."""

import json
import operator
import os
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from ctypes import c_char_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from dshade import compiler
from dshade._native import PLAIN, Handle, array_of, decode, encode, lib, lock
from dshade._packing import Type, as_numbers, member_names, pack_structs
from dshade.arrays import Array, Bits, Structs, array, for_c
from dshade.devices import Device, device_or_default
from dshade.errors import CompileError, Error, ShaderWarning, UnboundError, WrongShapeError, WrongTypeError

Groups = int | Sequence[int]
_USUAL_ARGUMENTS = frozenset((Array, float, int))


@dataclass(frozen=True)
class Sampler:
    """The state of a sampler. What is left out is as the shader declares it, or else bilinear, clamp and <=."""

    filter: Literal["nearest", "bilinear", "trilinear"] | None = None
    address: Literal["clamp", "repeat", "mirror", "border"] | None = None
    comparison: Literal["<", "<=", "==", "!=", ">=", ">"] | None = None
    texture: Any = None  # for GLSL's sampler2D and the like, which are both under one name


@dataclass(frozen=True)
class Mesh:
    """What a fragment shader is drawn over. Its inputs then have a value for each vertex."""

    positions: Any  # in clip space, as (vertices, 2 to 4)
    indices: Any = None  # three for each triangle; with none, each three vertices are one
    depth: Any = None  # an array of (rows, columns), which is tested with <= and written


def holds_tensor(value: object) -> bool:
    """Torch is never imported here: without it there can be no tensor."""
    torch = sys.modules.get("torch")
    if torch is None:
        return False
    if isinstance(value, list | tuple | Mapping):
        return any(map(holds_tensor, value.values() if isinstance(value, Mapping) else value))
    return holds_tensor(value.texture) if isinstance(value, Sampler) else isinstance(value, torch.Tensor)


def root_of(name: str) -> str:
    """Of `scene.lights[1]`."""
    return re.split(r"[.\[]", name)[0]


def _three_counts(groups: Any) -> tuple[int, int, int]:
    counts = groups if hasattr(groups, "__iter__") else (groups,)
    try:
        x, y, z, *rest = *map(operator.index, counts), 1, 1, 1
    except TypeError:
        raise WrongTypeError(f"groups are whole numbers, and not {groups!r}") from None
    if not 1 <= len(rest) <= 3 or (x | y | z) >> 32:
        raise WrongShapeError(f"groups are one to three counts that fit 32 bits, and not {groups!r}")
    return x, y, z


class Kernel(Handle):
    """A compiled entry point. Call it with the shader's own names. `kernel` makes one."""

    _release = "kernel_release"

    def __init__(self, path: Path, source: bytes, entry: str, flags: list[str], device: Device) -> None:
        self.device = device
        self._path, self._source, self._entry, self._flags = path, source, entry, flags
        self._variants: dict[tuple[str, ...], Kernel] = {}
        self._keys: dict[str, tuple[bytes, bool]] = {}  # for each name: its bytes, and whether it is written
        self._warned = ""
        self._refusals: list[str] = []  # Only a tape needs to hear why a derivative could not be made.
        with lock:
            self._compile()
            text = decode(lib.kernel_report(self._handle, PLAIN))
        self.report: dict[str, Any] = next(one for one in json.loads(text)["kernels"] if one["entry"] == entry)
        self._bindings = {binding["name"]: binding for binding in self.report["bindings"]}
        self._is_drawn = self.report["stage"] == "frag"
        self._pass_on_warnings(is_on_tape=False)

    def __repr__(self) -> str:
        return f"<dshade.Kernel {self._entry!r} of {str(self._path)!r}>"

    def __call__(self, over: Groups | Mesh | None = None, /, **arguments: Any) -> None:
        """Queues a compute shader over `groups=`, or a fragment shader over its outputs or over `mesh=`.

        Either may come first with no name, where the shader has a `groups` or a `mesh` of its own.
        """
        groups = self._take_extent(over, arguments)
        for value in arguments.values():
            if type(value) not in _USUAL_ARGUMENTS and holds_tensor(value):
                from dshade._torch import call_kernel

                call_kernel(self, groups, arguments)
                return
        self._run(groups, arguments)

    def _compile(self) -> None:
        words = array_of(c_char_p, [encode(flag) for flag in self._flags])
        if b"\0" in self._source:
            raise CompileError(f"'{self._path}' holds a NUL: save it as UTF-8")
        try:
            self._handle = lib.kernel_compile(
                self.device._handle, encode(self._path), self._source, encode(self._entry), len(words), words
            )
        except CompileError as error:
            if not compiler.needs_glslang(error):
                raise
            self._compile_in_child()

    def _compile_in_child(self) -> None:
        def module(*flags: str) -> tuple[bytes, int, bytes]:
            all_flags = [*flags, "--entry", self._entry]
            made = compiler.compile(self._path, all_flags, source=self._source, spirv=True, report=True)
            return made.output, len(made.output), json.dumps(made.report).encode()

        before = ["", *self._flags]
        plain = [flag for flag, last in zip(self._flags, before, strict=False) if "--wrt" not in (flag[:5], last)]
        self._handle = lib.kernel_load(self.device._handle, *module(*plain))
        for direction in ("--fwd", "--bwd"):
            try:
                lib.kernel_load_derivative(self._handle, *module(*self._flags, direction, self._entry))
            except Error as error:
                self._refusals.append(f"{self!r} has no derivative by {direction}:\n{error}")

    def _with_flags(self, *flags: str) -> "Kernel":
        if flags and flags not in self._variants:
            self._variants[flags] = Kernel(self._path, self._source, self._entry, [*self._flags, *flags], self.device)
        return self._variants[flags] if flags else self

    def _pass_on_warnings(self, is_on_tape: bool = True) -> None:
        with lock:
            text = decode(lib.kernel_warnings(self._handle)) + "\n".join(self._refusals * is_on_tape)
        news, self._warned = text.removeprefix(self._warned), text
        if news:
            warnings.warn(news.rstrip(), ShaderWarning, stacklevel=4)

    def _take_extent(self, over: Groups | Mesh | None, arguments: dict[str, Any]) -> tuple[int, int, int] | None:
        """Gives the groups, and turns a mesh into arguments."""
        if not self._is_drawn:
            groups = arguments.pop("groups", None) if over is None else over
            if groups is None:
                raise UnboundError(f"'{self._entry}' is a compute shader, and needs groups=(x, y, z)")
            return _three_counts(groups)
        if over is None and isinstance(arguments.get("mesh"), Mesh):
            over = arguments.pop("mesh")
        if isinstance(over, Mesh):
            arguments.update({"@" + name: value for name, value in vars(over).items() if value is not None})
        elif over is not None or ("groups" in arguments and "groups" not in self._bindings):
            raise WrongTypeError(f"'{self._entry}' is a fragment shader, and takes no groups")
        return None

    def _run(self, groups: tuple[int, int, int] | None, arguments: dict[str, Any]) -> None:
        handle, keys = self._handle, self._keys
        with lock:
            try:
                for name, value in arguments.items():
                    key, is_written = keys.get(name) or self._learn(name)
                    if type(value) is Array:
                        value._writes += is_written
                        lib.bind(handle, key, value._handle)
                    elif type(value) is float:
                        lib.set_number(handle, key, value)
                    else:
                        self._give(name, key, value)
                if self.device._recorder:
                    self.device._recorder._kernels.add(self)
                if groups:
                    lib.dispatch(handle, *groups)
                else:
                    lib.draw(handle)
            finally:
                lib.clear_arguments(handle)

    def _give(self, name: str, key: bytes, value: Any) -> None:
        if isinstance(value, int) and abs(value) <= 1 << 53:
            lib.set_number(self._handle, key, value)
        elif isinstance(value, Array):
            if isinstance(value, Structs) and (type := self._type_of(name)):
                value._fit(type, name)
            value._writes += self._writes(name)
            lib.bind(self._handle, key, value._handle)
        elif isinstance(value, Bits):
            if not isinstance(value.array, Array):
                raise WrongTypeError(f"the Bits for '{name}' need a dshade.array")
            value.array._writes += self._writes(name)
            lib.bind_bits(self._handle, key, value.array._need_handle())
        elif isinstance(value, Sampler):
            words = (word and encode(word) for word in (value.filter, value.address, value.comparison))
            lib.set_sampler(self._handle, key, *words)
            if value.texture is not None:
                self._give(name, key, value.texture)
        elif descriptors := self._list_descriptors(name, value):
            for its_name, item in descriptors.items():
                self._give(its_name, encode(its_name), item)
        elif self._writes(name):
            raise WrongTypeError(f"the shader writes to '{name}', so that needs a dshade.array or a tensor")
        elif self._is_set_by_value(name):
            self._set(name, key, value)
        else:
            self._give(name, key, array(as_numbers(value, name) if member_names(value) is None else value, self.device))

    def _list_descriptors(self, name: str, value: Any) -> dict[str, Any]:
        """Empty unless the value is a list for an array of them."""
        is_listed = isinstance(value, list | tuple) and "array" in self._bindings.get(name, ())
        return {f"{name}[{number}]": item for number, item in enumerate(value)} if is_listed else {}

    def _set(self, name: str, key: bytes, value: Any) -> None:
        if member_names(value) is not None and (type := self._type_of(name)):
            packing, _, parts = pack_structs(value, type, name)
            value = packing.pack(parts)
        number_type, numbers = for_c(as_numbers(value, name))
        lib.set(self._handle, key, number_type, numbers.ctypes.data, numbers.size)

    def _is_set_by_value(self, name: str) -> bool:
        """Anything else gets an array of its own, which keeps the shape."""
        binding = self._bindings.get(root_of(name))
        if binding:
            return binding.get("kind") in ("uniform_buffer", "push_constants") or "." in name
        return any(constant["name"] == name for constant in self.report["specialization_constants"])

    def _writes(self, name: str) -> bool:
        return (self._keys.get(name) or self._learn(name))[1]

    def _learn(self, name: str) -> tuple[bytes, bool]:
        key = encode(name)
        with lock:
            return self._keys.setdefault(name, (key, bool(lib.kernel_writes(self._handle, key))))

    def _type_of(self, name: str) -> Type | None:
        """Of a binding, or of a part of one. None where the shader has no such thing, or does not use it."""
        root, *path = re.sub(r"\[\d+]", "", name).split(".")
        type: Type | None = self._bindings.get(root, {}).get("type")
        for step in path:
            while type and type["kind"] == "array":
                type = type["element"]
            type = next((member["type"] for member in (type or {}).get("members", ()) if member["name"] == step), None)
        return type


def kernel(
    path: str | os.PathLike[str],
    entry: str = "main",
    flags: Sequence[str] = (),
    *,
    source: str | None = None,
    device: Device | None = None,
) -> Kernel:
    """Compiles a compute or fragment shader with the command line's flags. `source` stands for the text of `path`."""
    text = Path(path).read_bytes() if source is None else source.encode()
    return Kernel(Path(path).absolute(), text, entry, compiler.list_flags(flags), device_or_default(device))

"""Tapes, which find the derivatives of a sequence of dispatches."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_void_p
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from dshade._native import BACKWARD, FORWARD, SECOND, BackwardCallback, Handle, array_of, lib, lock
from dshade.arrays import Array, Structs
from dshade.devices import Device, device_or_default
from dshade.errors import Error, WrongTypeError

if TYPE_CHECKING:
    from dshade.kernels import Kernel

AnyRecorder = TypeVar("AnyRecorder", bound="Recorder")


def _check_keys(values: Mapping[Array, Any], what: str) -> None:
    if not isinstance(values, Mapping) or not all(isinstance(key, Array) for key in values):
        raise WrongTypeError(f"expected a dict from each dshade.array to its {what}")


class Recorder(Handle):
    """What all tapes share. Within `with`, other threads' calls of dshade wait, so that it records only this one's."""

    _release = "tape_release"

    def __init__(self, kind: int, tangents: Mapping[Array, Any], budget: int | None, device: Device | None) -> None:
        _check_keys(tangents, "tangent")
        if budget is not None and budget < 1:
            raise Error(f"a tape's budget is a number of bytes, or None for no limit, and not {budget}")
        self.device = device_or_default(device or next((array.device for array in tangents), None))
        self._kernels: set[Kernel] = set()
        self._tangents = dict(tangents)
        with lock:
            self._handle = lib.tape_create(self.device._handle, kind, int(budget or 0))

    def __enter__(self: AnyRecorder) -> AnyRecorder:
        with lock:
            for array in list(self._tangents):
                if isinstance(array, Structs) and not array._handle:
                    array._once_bound.append(partial(self._set_tangent, array))
                else:
                    self._set_tangent(array)
            lib.tape_begin(self._handle)
            self.device._recorder = self
            lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.device._recorder = None
            for array in self._tangents:
                if isinstance(array, Structs):
                    array._once_bound.clear()
            lib.tape_end(self._handle)
        finally:
            lock.release()
        self._pass_on_warnings()

    def _set_tangent(self, array: Array) -> None:
        tangent = array._like(self._tangents.pop(array))
        lib.tape_set_tangent(self._handle, array._handle, tangent._handle)

    def _pass_on_warnings(self) -> None:
        for kernel in self._kernels:
            kernel._pass_on_warnings()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The arrays that dispatches write within this are constants."""
        with lock:
            lib.tape_pause(self._handle)
            try:
                yield
            finally:
                lib.tape_resume(self._handle)


@contextmanager
def aside(device: Device) -> Iterator[None]:
    """For the package's own dispatches, which have tapes of their own and do not belong on the user's."""
    with lock:
        recorder, device._recorder = device._recorder, None
        if recorder:
            lib.tape_end(recorder._handle)
        try:
            yield
        finally:
            device._recorder = recorder
            if recorder:
                lib.tape_begin(recorder._handle)


class ForwardTape(Recorder):
    """Runs forward derivatives in place of the dispatches within `with`, and so fills in each array's `tangent`."""

    def __init__(self, tangents: Mapping[Array, Any], device: Device | None = None) -> None:
        super().__init__(FORWARD, tangents, None, device)


class Tape(Recorder):
    """Records the dispatches within `with`, for `backward`.

    `budget` is the most bytes that its copies of overwritten arrays may take; it replays dispatches to stay within
    that. With `tangents`, `backward` gives Hessian-vector products.
    """

    def __init__(
        self, *, budget: int | None = None, tangents: Mapping[Array, Any] | None = None, device: Device | None = None
    ) -> None:
        super().__init__(BACKWARD if tangents is None else SECOND, tangents or {}, budget, device)
        self._callbacks: list[Any] = []
        self._raised: list[BaseException] = []

    def backward(self, seeds: Mapping[Array, Any] | Array) -> None:
        """Leaves each array's gradient in its `grad`, from those of the outputs. An output alone has a seed of ones."""
        if isinstance(seeds, Array):
            outputs, handles = array_of(c_void_p, [seeds._need_handle()]), None
        else:
            _check_keys(seeds, "gradient")
            given = [output._like(seed) for output, seed in seeds.items()]
            outputs = array_of(c_void_p, [output._need_handle() for output in seeds])
            handles = array_of(c_void_p, [seed._handle for seed in given])
        try:
            with lock:
                lib.tape_backward(self._handle, len(outputs), outputs, handles)
        except Error:
            if self._raised:
                raise self._raised.pop() from None
            raise
        self._pass_on_warnings()

    @contextmanager
    def custom(self, backward: Callable[[], object]) -> Iterator[None]:
        """`backward` takes the place of the backward kernels of the dispatches within this.

        It adds to the gradients of what they read, from those of what they wrote.
        """
        raised = self._raised

        def call(_: object) -> int:
            try:
                backward()
            except BaseException as error:  # It cannot pass through C, so Tape.backward raises it again.
                raised.append(error)
                return 1
            return 0

        self._callbacks.append(callback := BackwardCallback(call))
        with lock:
            lib.tape_begin_stretch(self._handle)
            try:
                yield
            finally:
                lib.tape_end_stretch(self._handle, callback, None)

    def before(self, array: Array) -> Array:
        """In a custom backward pass: a copy of what the array held at the start of its dispatches."""
        with lock:
            return array._with_handle(lib.tape_copy_before(self._handle, array._need_handle()))

    def after(self, array: Array) -> Array:
        """Likewise at their end."""
        with lock:
            return array._with_handle(lib.tape_copy_after(self._handle, array._need_handle()))

    @property
    def peak_bytes(self) -> int:
        """The most that its copies have taken."""
        with lock:
            return int(lib.tape_peak_bytes(self._handle))

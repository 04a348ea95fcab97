"""Loads libdshade and libdshade-run, and declares their functions. dshade.h and dshade-run.h describe each.

`lib` has them without the prefix `dshade_`. Those of libdshade-run raise an exception where they fail, and must be
called with `lock` held.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

from dshade import errors

# The folder of a build has the same files as a wheel's, so the tests can run on one.
FOLDER = Path(os.environ.get("DSHADE_BUILD") or Path(__file__).with_name("native")).absolute()
PROGRAM = FOLDER / ("dshade.exe" if sys.platform == "win32" else "dshade")

PLAIN, FORWARD, BACKWARD, SECOND = range(4)
BackwardCallback = ctypes.CFUNCTYPE(c_int, c_void_p)

# By dshade_run_status. Any other is an Error.
_EXCEPTIONS: dict[int, type[errors.Error]] = {
    2: errors.WrongNameError,
    3: errors.WrongShapeError,
    4: errors.WrongTypeError,
    5: errors.UnboundError,
    6: errors.CompileError,
    7: errors.UnsupportedError,
    8: errors.DeviceError,
    9: errors.OutOfMemoryError,
    10: errors.DeviceLostError,
    11: errors.DeviceError,
}

lib = SimpleNamespace()
lock = threading.RLock()


def decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def encode(text: str | os.PathLike[str]) -> bytes:
    """C would take a NUL for the end of the text."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise errors.Error(f"{text!r} holds a NUL")
    return encoded


def array_of(item: Any, values: Sequence[Any]) -> Any:
    return (item * len(values))(*values)


def _failure() -> errors.Error:
    return _EXCEPTIONS.get(lib.last_status(), errors.Error)(decode(lib.last_message()).rstrip())


def _check_status(status: int, *_: object) -> None:
    if status:
        raise _failure()


def _check_pointer(pointer: Any, *_: object) -> Any:
    if pointer is None:
        raise _failure()
    return pointer


# A result is its type, and what tells a failure.
_VOID, _INT, _SIZE, _TEXT, _ADDRESS = ((kind, None) for kind in (None, c_int, c_size_t, c_char_p, c_void_p))
_STATUS, _MADE, _MADE_TEXT = (c_int, _check_status), (c_void_p, _check_pointer), (c_char_p, _check_pointer)

_COMPILER: dict[str, tuple[Any, ...]] = {
    "version": (_TEXT,),
    "create": (_ADDRESS,),
    "destroy": (_VOID, c_void_p),
    "set_source": (_VOID, c_void_p, c_char_p, c_size_t),
    "compile": (_INT, c_void_p, c_size_t, c_void_p),
    "result": (_ADDRESS, c_void_p, c_int, POINTER(c_size_t)),
}

_RUNTIME: dict[str, tuple[Any, ...]] = {
    "last_status": (_INT,),
    "last_message": (_TEXT,),
    "list_devices": (_MADE_TEXT,),
    "device_open": (_MADE, c_char_p),
    "device_release": (_VOID, c_void_p),
    "device_name": (_TEXT, c_void_p),
    "device_has": (_INT, c_void_p, c_char_p),
    "device_wait": (_STATUS, c_void_p),
    "device_count": (_SIZE, c_void_p, c_int),
    "array_create": (_MADE, c_void_p, c_int, c_size_t, c_void_p, c_void_p),
    "array_create_levels": (_MADE, c_void_p, c_int, c_size_t, c_void_p, c_size_t, c_size_t, c_void_p),
    "array_retain": (_MADE, c_void_p),
    "array_release": (_VOID, c_void_p),
    "array_type": (_INT, c_void_p),
    "array_write": (_STATUS, c_void_p, c_int, c_void_p, c_size_t),
    "array_read": (_STATUS, c_void_p, c_int, c_void_p, c_size_t),
    "array_copy": (_STATUS, c_void_p, c_void_p),
    "array_gradient": (_MADE, c_void_p),
    "array_tangent": (_MADE, c_void_p),
    "kernel_compile": (_MADE, c_void_p, c_char_p, c_char_p, c_char_p, c_size_t, c_void_p),
    "kernel_load": (_MADE, c_void_p, c_char_p, c_size_t, c_char_p),
    "kernel_load_derivative": (_STATUS, c_void_p, c_char_p, c_size_t, c_char_p),
    "kernel_release": (_VOID, c_void_p),
    "kernel_report": (_MADE_TEXT, c_void_p, c_int),
    "kernel_warnings": (_TEXT, c_void_p),
    "kernel_writes": (_INT, c_void_p, c_char_p),
    "bind": (_STATUS, c_void_p, c_char_p, c_void_p),
    "bind_bits": (_STATUS, c_void_p, c_char_p, c_void_p),
    "set": (_STATUS, c_void_p, c_char_p, c_int, c_void_p, c_size_t),
    "set_number": (_STATUS, c_void_p, c_char_p, c_double),
    "set_sampler": (_STATUS, c_void_p, c_char_p, c_char_p, c_char_p, c_char_p),
    "clear_arguments": (_VOID, c_void_p),
    "dispatch": (_STATUS, c_void_p, c_size_t, c_size_t, c_size_t),
    "draw": (_STATUS, c_void_p),
    "tape_create": (_MADE, c_void_p, c_int, c_size_t),
    "tape_release": (_VOID, c_void_p),
    "tape_begin": (_STATUS, c_void_p),
    "tape_end": (_STATUS, c_void_p),
    "tape_pause": (_STATUS, c_void_p),
    "tape_resume": (_STATUS, c_void_p),
    "tape_set_tangent": (_STATUS, c_void_p, c_void_p, c_void_p),
    "tape_backward": (_STATUS, c_void_p, c_size_t, c_void_p, c_void_p),
    "tape_begin_stretch": (_STATUS, c_void_p),
    "tape_end_stretch": (_STATUS, c_void_p, BackwardCallback, c_void_p),
    "tape_copy_before": (_MADE, c_void_p, c_void_p),
    "tape_copy_after": (_MADE, c_void_p, c_void_p),
    "tape_peak_bytes": (_SIZE, c_void_p),
}


def _load(name: str, functions: dict[str, tuple[Any, ...]]) -> None:
    file = {"win32": "lib{}-0.dll", "darwin": "lib{}.0.dylib"}.get(sys.platform, "lib{}.so.0").format(name)
    try:
        library = ctypes.CDLL(str(FOLDER / file))
    except OSError as error:
        raise ImportError(f"dshade cannot load its library: {error}") from None
    for short_name, ((result, check), *parameters) in functions.items():
        function = library["dshade_" + short_name]
        function.restype, function.argtypes = result, parameters
        if check:
            function.errcheck = check
        setattr(lib, short_name, function)


class Handle:
    """Owns one reference to something of libdshade-run's."""

    _handle: int | None = None
    _release: str
    _dropped: ClassVar[list[tuple[str, int]]] = []

    def __del__(self, lib: SimpleNamespace = lib, lock: Any = lock) -> None:
        # The collector may run in any thread, so this never waits: a later call releases what this one could not. The
        # defaults keep both names alive while the interpreter shuts down.
        if self._handle:
            self._dropped.append((self._release, self._handle))
        if lock.acquire(blocking=False):
            try:
                while self._dropped:
                    release, handle = self._dropped.pop()
                    getattr(lib, release)(handle)
            finally:
                lock.release()

    def __reduce__(self) -> Any:
        raise TypeError(f"a dshade.{type(self).__name__} lives on a device, and cannot be copied or pickled")


def _refuse_after_fork(*_: object) -> None:
    raise errors.DeviceError(
        "Vulkan cannot be used in a process that was forked after it had started: start processes by 'spawn'"
    )


def _leave_vulkan_to_parent() -> None:
    """The driver's threads are not in the child, so a call would wait for them for ever."""
    lock.release()
    replacement: Callable[..., None]
    for name in _RUNTIME if lib.has_started_vulkan else ():
        replacement = (lambda _: None) if name.endswith(("_release", "clear_arguments")) else _refuse_after_fork
        setattr(lib, name, replacement)


_load("dshade", _COMPILER)
_load("dshade-run", _RUNTIME)
lib.has_started_vulkan = False
if sys.platform != "win32":
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=_leave_vulkan_to_parent)

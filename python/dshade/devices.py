"""Vulkan devices."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from dshade._native import Handle, decode, encode, lib, lock
from dshade.errors import WrongTypeError

if TYPE_CHECKING:
    from dshade.tapes import Recorder


class Counts(NamedTuple):
    dispatches: int
    barriers: int
    submissions: int
    pipelines: int
    bytes: int  # of the buffers and images that there are now
    peak_bytes: int


class Device(Handle):
    """`choice` is a number from list_devices, or a part of a name. The default is $DSHADE_DEVICE, or the best one."""

    _release = "device_release"

    def __init__(self, choice: int | str | None = None) -> None:
        self._recorder: Recorder | None = None
        with lock:
            lib.has_started_vulkan = True
            self._handle = lib.device_open(None if choice is None else encode(str(choice)))
            self.name = decode(lib.device_name(self._handle))

    def __repr__(self) -> str:
        return f"<dshade.Device {self.name!r}>"

    def has(self, name: str) -> bool:
        """A feature, an extension or a subgroup operation, by Vulkan's name for it."""
        with lock:
            return bool(lib.device_has(self._handle, encode(name)))

    def wait(self) -> None:
        """Until all that was dispatched has run. Reading an array waits by itself."""
        with lock:
            lib.device_wait(self._handle)

    @property
    def counts(self) -> Counts:
        with lock:
            return Counts(*(lib.device_count(self._handle, number) for number in range(len(Counts._fields))))


def list_devices() -> list[str]:
    """Their names, in the order of their numbers."""
    with lock:
        lib.has_started_vulkan = True
        return [line.partition(": ")[2] for line in decode(lib.list_devices()).splitlines()]


_open_default = cache(Device)


def default_device() -> Device:
    """The one that serves wherever none is named. It is opened when it is first needed."""
    with lock:
        return _open_default()


def device_or_default(device: Device | None) -> Device:
    if device is not None and not isinstance(device, Device):
        raise WrongTypeError(f"a device is a dshade.Device, and not {device!r}")
    return device or default_device()

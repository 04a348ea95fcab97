"""What dshade raises. Each is an Error, and also the built-in exception that Python would raise in its place."""


class Error(Exception):
    """The base of the others. By itself, a call that is wrong in some other way."""


class WrongNameError(Error, TypeError):
    """The shader has nothing of that name."""


class WrongShapeError(Error, ValueError):
    """The numbers do not fit what they are given to."""


class WrongTypeError(Error, TypeError):
    """The value is of the wrong kind for what it is given to."""


class UnboundError(Error, TypeError):
    """The shader needs something that the call does not give."""


class CompileError(Error):
    """The shader, its derivative or the flags are wrong. The text is the compiler's."""


class UnsupportedError(Error):
    """The device lacks a feature, or dshade cannot run such a shader."""


class OutOfMemoryError(Error, MemoryError):
    """On the host, on the device, or in a tape's budget."""


class DeviceError(Error):
    """There is no such device, or its driver has failed."""


class DeviceLostError(DeviceError):
    """The device, and all that was made from it, is of no more use."""


class ShaderWarning(UserWarning):
    """One from the compiler, such as of a gradient that is always zero."""

"""The compiler by itself, with no device."""

import ctypes
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dshade._native import PROGRAM, array_of, decode, encode, lib
from dshade.errors import CompileError, WrongTypeError

_OUTPUT, _MESSAGES, _REPORT_JSON = range(3)


@dataclass(frozen=True)
class Compiled:
    output: bytes  # source, or SPIR-V
    messages: str  # warnings and notes
    report: dict[str, Any] | None  # of --report-json


def compile(
    path: str | os.PathLike[str],
    flags: Sequence[str] = (),
    *,
    source: str | bytes | None = None,
    spirv: bool = False,
    report: bool = False,
) -> Compiled:
    """Does what the program does with those flags, but writes no file. `source` stands for the text of `path`."""
    flags = list_flags(flags)
    text = source.encode() if isinstance(source, str) else source
    wishes = ["-o", "output.spv"] * spirv + ["--report-json", "report.json"] * report
    try:
        return _compile_here([*flags, *wishes, "--", os.fspath(path)], text)
    except CompileError as error:
        if not needs_glslang(error):
            raise
    return _compile_in_child(Path(path), flags, text, spirv, report)


def list_flags(flags: Sequence[str]) -> list[str]:
    if isinstance(flags, str):
        raise WrongTypeError(f"flags are a list of words, such as {flags.split()}")
    return [os.fspath(flag) for flag in flags]


def needs_glslang(error: CompileError) -> bool:
    """Whether the library has refused HLSL for glslang, which crashes on some. Only a child process may risk that."""
    return "dshade_set_guard" in str(error)


def _compile_here(arguments: list[str], source: bytes | None) -> Compiled:
    job = lib.create()
    if not job:
        raise MemoryError

    def part(number: int) -> bytes:
        length = ctypes.c_size_t()
        return ctypes.string_at(lib.result(job, number, length), length.value)

    try:
        lib.set_source(job, source, len(source or b""))
        if lib.compile(job, len(arguments), array_of(ctypes.c_char_p, [encode(word) for word in arguments])):
            raise CompileError(decode(part(_MESSAGES)).rstrip())
        return Compiled(part(_OUTPUT), decode(part(_MESSAGES)), json.loads(decode(part(_REPORT_JSON)) or "null"))
    finally:
        lib.destroy(job)


def _compile_in_child(path: Path, flags: list[str], source: bytes | None, spirv: bool, report: bool) -> Compiled:
    with tempfile.TemporaryDirectory() as folder:
        output_file, report_file = Path(folder, "output.spv" if spirv else "output"), Path(folder, "report.json")
        wishes = ["-o", str(output_file)] + ["--report-json", str(report_file)] * report
        name = ["--", str(path)] if source is None else ["-x", "hlsl", "-"]
        done = subprocess.run(
            [PROGRAM, *["-I", str(path.parent)] * (source is not None), *flags, *wishes, *name],
            input=source or b"",
            capture_output=True,
        )
        messages = decode(done.stderr).replace("<stdin>", str(path))
        if done.returncode:
            raise CompileError(messages.rstrip() or f"the compiler ended with status {done.returncode} on '{path}'")
        return Compiled(
            output_file.read_bytes(), messages, json.loads(decode(report_file.read_bytes())) if report else None
        )

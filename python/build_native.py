"""Builds the two libraries and the programs for a wheel. They are loaded with ctypes, so it suits any Python."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder

# The names that each system's loader asks for.
SHIPPED = ("dshade*", "libdshade*.so.0", "libdshade*.0.dylib", "libdshade*-0.dll")
# From a package's libdir on. On macOS a library names the others by their full paths, so a copy would not be used.
BORROWED = {
    "jansson": ("libjansson.so.?", "../bin/libjansson-?.dll"),
    "libpng": ("libpng16.so.16", "../bin/libpng16-16.dll", "../bin/zlib1.dll"),
}


def run(folder: Path, *command: str) -> None:
    if not shutil.which(command[0]) or subprocess.call(command, cwd=folder):
        raise RuntimeError(
            f"'{' '.join(command)}' failed. In a clone of dshade, ./bootstrap installs what a build needs."
        )


class NativeBuild(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        tree, prefix = Path(self.scratch.name, "tree"), Path(self.scratch.name, "installed")
        self.copy_sources(tree)
        flags = [f"{name}={os.environ.get(name, '-O2')}" for name in ("CFLAGS", "CXXFLAGS")]
        run(tree, "autoreconf", "--install")
        run(
            tree, "sh", "configure", "--quiet", "--disable-dependency-tracking", f"--prefix={prefix.as_posix()}", *flags
        )
        run(tree, "make", f"-j{os.cpu_count()}", "install-exec")
        files = [file for pattern in SHIPPED for file in prefix.glob(f"*/{pattern}")] + borrowed_libraries()
        build_data["force_include"].update({str(file.resolve()): f"dshade/native/{file.name}" for file in files})
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def copy_sources(self, tree: Path) -> None:
        """A build in place would upset the user's own, and take on its options."""
        for file in SdistBuilder(self.root).recurse_included_files():
            (tree / file.relative_path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file.path, tree / file.relative_path)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def borrowed_libraries() -> list[Path]:
    """What libdshade-run and dshade-fit link that a user's system may lack. They look beside themselves first."""
    files: list[Path] = []
    for package, patterns in BORROWED.items():
        found = subprocess.run(["pkg-config", "--variable=libdir", package], stdout=subprocess.PIPE, check=False)
        if not found.returncode:
            files += [file for pattern in patterns for file in Path(os.fsdecode(found.stdout.strip())).glob(pattern)]
    return files

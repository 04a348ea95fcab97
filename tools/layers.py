#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the layers below it. docs/architecture.md says what each is for."""

import re
import sys
from pathlib import Path

# A folder may include itself, those that are listed, and all that those may. The longest name that fits a file counts.
LAYERS = {
    "base": [],
    "pp": ["base"],
    "ir": ["base"],
    "analysis": ["ir"],
    "opt": ["analysis"],
    "front": ["pp", "analysis"],
    "diff": ["opt"],
    "check": ["opt"],
    "kernel": ["opt"],
    "back/layout": ["opt"],
    "back/text": ["back/layout"],
    "back/spirv": ["back/layout"],
    "back/reflect": ["back/spirv"],
    "rewrite": ["front", "back/text"],
    "driver": ["diff", "check", "kernel", "back/reflect", "rewrite"],
    "cli": ["driver"],
}


def layer_of(path: str) -> str | None:
    return max((layer for layer in LAYERS if path.startswith(layer + "/")), key=len, default=None)


def allowed(layer: str) -> set[str]:
    return {layer}.union(*map(allowed, LAYERS[layer]))


def faults_of(file: Path, name: str) -> list[str]:
    layer = layer_of(name)
    if not layer:
        return [f"src/{name}: error: its folder is in no layer"]
    return [
        f"src/{name}:{number}: error: {layer} may not include {header}"
        for number, line in enumerate(file.read_text().splitlines(), 1)
        for header in re.findall(r'^#include "(.*)"', line)
        if layer_of(header) not in allowed(layer)
    ]


def main() -> int:
    source = Path(__file__).resolve().parent.parent / "src"
    files = sorted(file for file in source.rglob("*") if file.suffix in (".c", ".h", ".cpp", ".hpp"))
    faults = [fault for file in files for fault in faults_of(file, file.relative_to(source).as_posix())]
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())

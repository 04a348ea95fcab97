#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the layers below it, and that no two types have one name.

docs/architecture.md says what each layer is for."""

import re
import sys
from collections import defaultdict
from pathlib import Path

# A folder may include itself, those that are listed, and all that those may. The longest name that fits a file counts.
LAYERS = {
    "base": [],
    "pp": ["base"],
    "ir": ["base"],
    "analysis": ["ir"],
    "opt": ["analysis"],
    "front": ["pp", "analysis"],
    "edges": ["opt"],
    "diff": ["opt"],
    "check": ["opt"],
    "kernel": ["opt"],
    "back/layout": ["opt"],
    "back/text": ["back/layout"],
    "back/spirv": ["back/layout"],
    "back/reflect": ["back/spirv"],
    "rewrite": ["front", "back/text"],
    "driver": ["edges", "diff", "check", "kernel", "back/reflect", "rewrite"],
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


def names_used_twice(files: dict[str, Path]) -> list[str]:
    homes = defaultdict(list)
    for name, file in files.items():
        for match in re.finditer(r"^(?:\}|typedef (?:VEC|enum).*) ([A-Z]\w+);", file.read_text(), re.MULTILINE):
            homes[match[1]].append(name)
    return [
        f"src/{names[0]}: error: {kind} is the name of another type too, in src/{names[1]}"
        for kind, names in homes.items()
        if len(names) > 1
    ]


def main() -> int:
    source = Path(__file__).resolve().parent.parent / "src"
    paths = sorted(file for file in source.rglob("*") if file.suffix in (".c", ".h", ".cpp", ".hpp"))
    files = {file.relative_to(source).as_posix(): file for file in paths}
    faults = [fault for name, file in files.items() for fault in faults_of(file, name)] + names_used_twice(files)
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())

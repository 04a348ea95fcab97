"""Compiles text with dshade, DXC or glslang, and reads the modules that come of it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DSHADE = Path(os.environ.get("DSHADE", ROOT / "dshade")).resolve()
PICTURE = Path(os.environ.get("PICTURE", ROOT / "tests/spirv/picture")).resolve()
needs_dxc = unittest.skipUnless(shutil.which("dxc"), "needs dxc")
needs_recent_tools = unittest.skipUnless(shutil.which("glslang"), "needs the glslang of tests/toolchain")


class Module:
    def __init__(self, path):
        self.path = path
        self.text = subprocess.run(["spirv-dis", "--raw-id", path], capture_output=True, text=True, check=True).stdout
        self.definitions, self.names, self.decorations = {}, {}, defaultdict(dict)
        for words in filter(None, map(str.split, self.text.splitlines())):
            if words[1:2] == ["="]:
                self.definitions[words[0]] = words[2:]
            elif words[0] == "OpName":
                self.names[words[1]] = words[2].strip('"')
            elif words[0] == "OpDecorate":
                self.decorations[words[1]][words[2]] = " ".join(words[3:])
            elif words[0] == "OpMemberDecorate":
                self.decorations[words[1], int(words[2])][words[3]] = " ".join(words[4:])
        self.capabilities = set(re.findall(r"OpCapability (\w+)", self.text))
        self.is_from_glslang = "Glslang" in self.text

    def picked(self, key, *kinds):
        return {kind: value for kind, value in self.decorations[key].items() if kind in kinds}

    def shape(self, type_id):
        """A type with its offsets, strides and matrix orders, and no ids or names."""
        op, *operands = self.definitions[type_id]
        if op == "OpTypeStruct":
            layout = ("Offset", "MatrixStride", "RowMajor", "ColMajor")
            return [(self.picked((type_id, i), *layout), self.shape(field)) for i, field in enumerate(operands)]
        if op in ("OpTypeArray", "OpTypeRuntimeArray"):
            length = self.definitions[operands[1]][2] if operands[1:] else None
            return length, self.picked(type_id, "ArrayStride"), self.shape(operands[0])
        if op in ("OpTypeVector", "OpTypeMatrix"):
            return op, operands[1], self.shape(operands[0])
        if op == "OpTypeImage":
            return op, self.shape(operands[0]), operands[1], *operands[3:]  # Vulkan ignores its depth
        return (op, self.shape(operands[0])) if op == "OpTypeSampledImage" else (op, *operands)

    def is_old_buffer(self, type_id):
        """Whether it is a storage buffer as SPIR-V 1.3 had them, or an array of those."""
        op, *operands = self.definitions[type_id]
        return self.is_old_buffer(operands[0]) if "Array" in op else "BufferBlock" in self.decorations[type_id]

    def interface(self):
        """The shape of each variable that the host or another stage sees, by where it is bound."""
        found = {}
        for variable, (op, *operands) in self.definitions.items():
            if op == "OpVariable" and operands[1] not in ("Function", "Private", "Workgroup"):
                place = self.picked(variable, "DescriptorSet", "Binding", "Location", "BuiltIn", "Index")
                pointee = self.definitions[operands[0]][2]
                storage = "StorageBuffer" if self.is_old_buffer(pointee) else operands[1]
                key = " ".join([storage, *(f"{kind} {value}" for kind, value in sorted(place.items()))])
                is_counter = re.search(r"^counter\.var\.|@count$", self.names.get(variable, ""))  # of either sign
                found[key] = "counter" if is_counter else self.shape(pointee)
        return found


class Case(unittest.TestCase):
    maxDiff = 6000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.count = 0

    def run_tool(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, errors="replace", check=False)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error")
        return done

    def save(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def build(self, *command):
        self.count += 1
        output = self.folder / f"{self.count}.spv"
        self.run_tool(*command, output)
        return Module(output)

    def dshade(self, name, text, *flags, through_glslang=False):
        module = self.build(DSHADE, self.save(name, text), *flags, "-o")
        self.assertEqual(module.is_from_glslang, through_glslang)
        return module

    def dxc(self, text, *flags, profile="cs_6_6"):
        name = self.save("reference.hlsl", text)
        return self.build(
            "dxc", "-T", profile, "-HV", "2021", "-spirv", "-fspv-target-env=vulkan1.2", *flags, name, "-Fo"
        )

    def glslang(self, name, text, *flags):
        return self.build("glslangValidator", "--target-env", "vulkan1.1", *flags, self.save(name, text), "-o")

    def refusal(self, name, text, *flags):
        """What dshade says, as it fails and leaves no output."""
        said = self.run_tool(DSHADE, self.save(name, text), *flags, "-o", "refused.spv", status=1).stderr
        self.assertFalse((self.folder / "refused.spv").exists())
        return said

    def picture(self, *modules):
        """[y][x] is a pixel's four floats."""
        paths = (module.path for module in modules)
        lines = self.run_tool("env", "ASAN_OPTIONS=detect_leaks=0", PICTURE, *paths).stdout.splitlines()
        rows = [list(map(float, line.split())) for line in lines]
        return [[row[at : at + 4] for at in range(0, len(row), 4)] for row in rows]

    def assert_picture(self, picture, pixel_at):
        self.assertEqual(len(picture), 8)
        for y, row in enumerate(picture):
            for x, pixel in enumerate(row):
                for got, wanted in zip(pixel, pixel_at(x, y), strict=True):
                    self.assertAlmostEqual(got, wanted, delta=1e-4 * (1 + abs(wanted)), msg=f"at {x}, {y}: {pixel}")

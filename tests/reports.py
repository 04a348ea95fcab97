#!/usr/bin/env python3
"""Holds reports against the decorations of modules. tests/run calls it on the folders of the shader tests, where the
judge leaves each NAME.report.json beside the modules that it describes, NAME.COMPILER.spv."""

import array
import json
import re
import sys
import xml.etree.ElementTree as ElementTree
from collections import defaultdict
from functools import cache
from pathlib import Path

GRAMMAR = json.loads(Path("/usr/include/spirv/unified1/spirv.core.grammar.json").read_text())
OPS = {op["opcode"]: op for op in reversed(GRAMMAR["instructions"])}
WORDS = {
    kind["kind"]: {word["value"]: word["enumerant"] for word in reversed(kind["enumerants"])}
    for kind in GRAMMAR["operand_kinds"]
    if kind["category"] == "ValueEnum"
}
STAGES = {"GLCompute": "comp", "Fragment": "frag", "Vertex": "vert"}


class MismatchError(Exception):
    pass


def same(what, reported, declared):
    if reported != declared:
        raise MismatchError(f"{what} is {reported} in the report, but {declared} in the module")


def string(words):
    return array.array("I", words).tobytes().split(b"\0")[0].decode()


class Module:
    """All that comes before its first function."""

    def __init__(self, path, is_hlsl):
        words = array.array("I", path.read_bytes()).tolist()
        self.path, self.is_hlsl, self.is_from_glslang = path, is_hlsl, words[2] >> 16 == 8
        self.all, self.ids, self.names, self.marks = defaultdict(list), {}, defaultdict(str), defaultdict(dict)
        at = 5
        while (op := OPS[words[at] & 0xFFFF])["opname"] != "OpFunction":
            name, operands = op["opname"][2:], words[at + 1 : at + (words[at] >> 16)]
            self.all[name].append(operands)
            kinds = [operand["kind"] for operand in op.get("operands", [])]
            if "IdResult" in kinds:
                self.ids[operands[kinds.index("IdResult")]] = (name, *operands)
            at += words[at] >> 16
        self.names.update({target: string(rest) for target, *rest in self.all["Name"]})
        self.names.update({(target, member): string(rest) for target, member, *rest in self.all["MemberName"]})
        for target, kind, *rest in self.all["Decorate"]:
            self.marks[target][WORDS["Decoration"][kind]] = rest[0] if rest else True
        for target, member, kind, *rest in self.all["MemberDecorate"]:
            self.marks[target, member][WORDS["Decoration"][kind]] = rest[0] if rest else True

    def variables(self, *classes):
        for pointer, variable, storage, *_ in self.all["Variable"]:
            if WORDS["StorageClass"][storage] in classes:
                yield variable, WORDS["StorageClass"][storage], self.ids[pointer][3]

    def length(self, array_id):
        op, _, _, *length = self.ids[array_id]
        return self.ids[length[0]][3] if op == "TypeArray" and self.ids[length[0]][0] == "Constant" else None

    def check_type(self, what, reported, type_id, member=None):
        """`member` has the decorations of the struct's member that it lies in, and is None outside memory."""
        op, _, *operands = self.ids[type_id]
        kinds = {"Vector": "vector", "Matrix": "matrix", "Struct": "struct", "Pointer": "reference"}
        same(f"{what}'s kind", reported["kind"], "array" if "Array" in op else kinds.get(op[4:], "scalar"))
        if "Array" in op:
            same(f"{what}'s length", reported["length"], self.length(type_id))
            same(f"{what}'s stride", reported.get("stride"), self.marks[type_id].get("ArrayStride"))
            self.check_type(f"{what}[]", reported["element"], operands[0], member)
        elif op == "TypeStruct":
            same(f"{what}'s count of members", len(reported["members"]), len(self.members(type_id)))
            for field, place in zip(reported["members"], self.members(type_id), strict=True):
                self.check_member(f"{what}.{field['name']}", field, *place, member is not None)
        elif op == "TypePointer":
            same(f"{what}'s referent", reported["name"], self.names[operands[1]])
        elif op == "TypeMatrix":
            _, _, scalar, lanes = self.ids[operands[0]]
            outer, inner = ("row", "column") if self.is_hlsl else ("column", "row")
            same(f"{what}'s shape", (reported[outer + "s"], reported[inner + "s"]), (operands[1], lanes))
            same(f"{what}'s scalar", reported["scalar"], self.scalar(scalar))
            if member is not None:
                strides = [member["MatrixStride"], self.ids[scalar][2] // 8][:: -1 if "RowMajor" in member else 1]
                same(f"{what}'s strides", [reported[outer + "_stride"], reported[inner + "_stride"]], strides)
        elif op == "TypeVector":
            same(what, (reported["scalar"], reported["length"]), (self.scalar(operands[0]), operands[1]))
        else:
            same(what, reported["scalar"], self.scalar(type_id))

    def members(self, struct):
        """DXC makes a base a first member with no name."""
        own = [(struct, i) for i in range(len(self.ids[struct]) - 2)]
        return self.members(self.ids[struct][2]) + own[1:] if own and not self.names[own[0]] else own

    def check_member(self, what, reported, struct, index, is_in_memory=True):
        marks = self.marks[struct, index]
        same(f"{what}'s name", bare(reported["name"]), self.names[struct, index])
        same(f"{what}'s offset", reported.get("offset"), marks.get("Offset"))
        type_id = self.ids[struct][2 + index]
        if reported.get("kind") == "buffer_reference":
            type_id = self.ids[type_id][3]
        self.check_type(what, reported["type"], type_id, marks if is_in_memory else None)

    def scalar(self, type_id):
        op, _, *operands = self.ids[type_id]
        if op == "TypeBool":
            return "bool"
        return f"{'float' if op == 'TypeFloat' else 'int' if operands[1] else 'uint'}{operands[0]}"

    def check_image(self, reported, type_id):
        has_sampler = self.ids[type_id][0] == "TypeSampledImage"
        _, _, texel, dim, _, arrayed, multisampled, sampled, form = self.ids[
            self.ids[type_id][2] if has_sampler else type_id
        ]
        dimension = WORDS["Dim"][dim]
        if dimension == "Buffer":
            kind = "storage_texel_buffer" if sampled == 2 else "uniform_texel_buffer"
        elif dimension == "SubpassData":
            kind, dimension = "input_attachment", "subpass"
        else:
            kind = "storage_image" if sampled == 2 else "combined_image_sampler" if has_sampler else "sampled_image"
        if kind == "combined_image_sampler" and self.is_hlsl:  # the report has the texture and its sampler apart
            kind = "sampled_image"
        said = [reported[key] for key in ("kind", "arrayed", "multisampled")]
        said += [reported["dimension"].lower(), reported["format"].replace("_", ""), reported["type"]["scalar"]]
        declared = [
            kind,
            arrayed,
            multisampled,
            dimension.lower(),
            WORDS["ImageFormat"][form].lower(),
            self.scalar(texel),
        ]
        same(reported["name"], said, declared)

    def check_descriptor(self, bindings, storage, type_id):
        """`bindings` are the report's for one variable."""
        first = bindings[0]
        is_array = "Array" in self.ids[type_id][0]
        same(
            f"{first['name']}'s array",
            first["array"]["length"] if "array" in first else 0,
            self.length(type_id) if is_array else 0,
        )
        type_id = self.ids[type_id][2] if is_array else type_id
        op, _, *members = self.ids[type_id]
        if op in ("TypeImage", "TypeSampledImage"):
            self.check_image(first, type_id)
            return
        is_storage = storage == "StorageBuffer" or "BufferBlock" in self.marks[type_id]
        kind = "push_constants" if storage == "PushConstant" else "storage_buffer" if is_storage else "uniform_buffer"
        if op != "TypeStruct":
            kind = "sampler" if op == "TypeSampler" else "acceleration_structure"
        for binding in bindings:
            same(f"{binding['name']}'s kind", binding.get("block", binding)["kind"], kind)
            if "block" in binding:
                names = [self.names[type_id, i] for i in range(len(members))]
                self.check_member(binding["name"], binding, type_id, names.index(bare(binding["name"])))
            elif op == "TypeStruct" and binding["type"]["kind"] == "struct":
                self.check_type(binding["name"], binding["type"], type_id, {})
            elif op == "TypeStruct" and binding["role"] != "counter":
                self.check_type(binding["name"], binding["type"], members[0], self.marks[type_id, 0])
        if all("block" in binding for binding in bindings):
            same(f"{first['name']}'s block's count of members", len(bindings), len(members))


def bare(name):
    return name.split("::")[-1].split(".")[-1]


def is_numbered_by_old_dxc(module, name):
    """DXC 1.6 sets a binding aside for each RWStructuredBuffer's counter, used or not, which moves later ones."""
    if not module.path.name.endswith(".dxc.spv"):
        return False
    source = module.path.with_name(module.path.name.split(".", 1)[1].removesuffix(".dxc.spv")).read_text(
        errors="replace"
    )
    declared = re.search(rf"[^;}}]*\b{re.escape(name)}\b[^;{{]*", re.sub("//.*", "", source))
    is_numbered = declared and re.search(r"\b(binding|register)\(", declared[0])
    return not is_numbered and "RWStructuredBuffer" in source


def check_bindings(kernel, module):
    for binding in kernel["bindings"]:
        if "kind" not in binding:
            raise MismatchError(f"the report has no type for {binding['name']}")
    for variable, storage, type_id in module.variables("Uniform", "UniformConstant", "StorageBuffer", "PushConstant"):
        marks = module.marks[variable]
        name = module.names[variable] or module.names[type_id].replace("$Global", "$Globals")
        name = f"counter.var.{name[:-6]}" if name.endswith("@count") else name
        bindings = [
            binding
            for binding in kernel["bindings"]
            if binding.get("block", binding)["name"].split("::")[-1] == name.split("::")[-1]
            and binding.get("set") == marks.get("DescriptorSet")
            and (binding.get("binding") == marks.get("Binding") or is_numbered_by_old_dxc(module, name))
        ]
        if bindings:
            module.check_descriptor(bindings, storage, type_id)
        elif module.is_hlsl or not module.is_from_glslang:  # it declares unused GLSL too
            raise MismatchError(f"the report lacks {name}, with {marks}")
        elif (module.names[variable] or module.names[type_id, 0]) not in kernel["unused"]:
            raise MismatchError(f"the report does not name {name}, with {marks}, even as unused")
    for reference in kernel["referents"]:
        for _, storage, block in module.all["TypePointer"]:
            if (
                WORDS["StorageClass"][storage] == "PhysicalStorageBuffer"
                and "Block" in module.marks[block]
                and module.names[block] == reference["name"]
            ):
                module.check_type(reference["name"], reference, block, {})


def check_ports(ports, module, storage):
    for variable, _, type_id in module.variables(storage):
        marks = module.marks[variable]
        if "Location" in marks:
            place = marks["Location"], marks.get("Component"), marks.get("Index")
            found = [
                port for port in ports if (port.get("location"), port.get("component"), port.get("index")) == place
            ]
            same(f"the count of ports at {place}", len(found), 1)
            module.check_type(found[0]["name"], found[0]["type"], type_id)


def check_constants(kernel, module):
    ids = {constant["id"]: constant for constant in kernel["specialization_constants"]}
    for target, marks in list(module.marks.items()):
        name = module.names[target]
        if "SpecId" in marks and name and name not in kernel["unused"]:
            same("a constant's name", ids.get(marks["SpecId"], {}).get("name"), name)
            module.check_type(name, ids[marks["SpecId"]]["type"], module.ids[target][1])
    sizes = [
        (operands[2:], [None] * 3)
        for operands in module.all["ExecutionMode"]
        if WORDS["ExecutionMode"][operands[1]] == "LocalSize"
    ]
    for _, target, *parts in module.all["SpecConstantComposite"]:
        if "BuiltIn" in module.marks[target]:
            sizes = [([module.ids[part][3] for part in parts], [module.marks[part].get("SpecId") for part in parts])]
    for size in sizes:
        same("the group's size", (kernel["default_group_size"], kernel["group_size_ids"]), size)


@cache
def enablers():
    """For each capability that is not in every Vulkan 1.1, the names in a report that would enable it."""
    found = {}
    for capability in ElementTree.parse("/usr/share/vulkan/registry/vk.xml").find("spirvcapabilities"):
        ways = [way.attrib for way in capability]
        if not any(way.get("version", "").endswith(("1_0", "1_1")) for way in ways):
            found[capability.get("name")] = {
                way.get("feature")
                or way.get("extension")
                or way.get("value", "")[len("VK_SUBGROUP_FEATURE_") : -len("_BIT")].lower()
                for way in ways
            }
    return found


def check_needs(kernel, module):
    needs = {*kernel["features"], *kernel["extensions"], *kernel["subgroup_operations"]}
    for (number,) in module.all["Capability"]:
        ways = enablers().get(WORDS["Capability"][number])
        if ways and not ways & needs:
            raise MismatchError(f"the report has none of {ways}, for the capability {WORDS['Capability'][number]}")


def check(report, path, is_hlsl):
    module = Module(path, is_hlsl)
    model, _, *rest = module.all["EntryPoint"][0]
    kernels = [kernel for kernel in report["kernels"] if kernel["entry"] == string(rest) and kernel["complete"]]
    same("the count of whole entry points", len(kernels), 1)
    kernel = kernels[0]
    same("the stage", kernel["stage"], STAGES.get(WORDS["ExecutionModel"][model], kernel["stage"]))
    check_bindings(kernel, module)
    check_ports(kernel["inputs"], module, "Input")
    check_ports(kernel["outputs"], module, "Output")
    check_constants(kernel, module)
    check_needs(kernel, module)


def main():
    count = failed = 0
    for path in sorted(Path(sys.argv[1]).rglob("*.report.json")):
        report, stem = json.loads(path.read_text()), path.name.removesuffix(".report.json")
        for module in path.parent.glob(f"{stem}.*.spv"):
            count += 1
            try:
                check(report, module, stem.endswith("hlsl"))
            except MismatchError as mismatch:
                failed += 1
                print(f"FAIL {module.relative_to(sys.argv[1])}: {mismatch}")
    print(f"reports: held against {count} modules, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

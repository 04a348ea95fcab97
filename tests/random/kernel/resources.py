"""The declarations of `source` and `target`, of their twins, and of the sizes that a kernel reads as it runs."""

from dataclasses import dataclass, replace

from kernel.layouts import IMAGE_WIDTH, Layout

SOURCE_BINDING, TARGET_BINDING, SAVED_BINDING = 0, 2, 5
# The judge fills these from `// constants:`. The last three are 0, 1 and 0.
SIZES = "{ uint row_width; uint item_count; uint first_item; uint item_stride; uint broadcast_stride; };"


def sizes_block(hlsl):
    return ("[[vk::binding(7)]] cbuffer" if hlsl else "layout(binding = 7) uniform") + " Sizes " + SIZES


@dataclass
class Buffer:
    name: str
    binding: int
    layout: Layout
    hlsl: bool
    length: int = 0  # in elements
    qualifier: str = ""  # in GLSL; in HLSL, all but "readonly" give RW
    has_instance: bool = False
    is_in_array: bool = False  # its instance is an array of descriptors, of the one that the judge binds

    def cells(self):
        return self.name + "[0]" * self.is_in_array + ".data" * self.has_instance

    def type(self):
        """In HLSL."""
        element = self.layout.element
        return "RW" * (self.qualifier != "readonly") + self.layout.resource + f"<{element}>" * bool(element)

    def declaration(self):
        binding, block = f"binding = {self.binding}", self.name.title()
        if self.layout.resource == "cbuffer":
            opening = f"[[vk::binding({self.binding})]] cbuffer" if self.hlsl else f"layout({binding}) uniform"
            return f"{opening} {block} {{ {self.layout.element} {self.name}[{self.length}]; }};"
        if self.hlsl:
            return f"[[vk::binding({self.binding})]] {self.type()} {self.name};"
        if self.layout.port == "texture":
            return f"layout({binding}) uniform sampler2D {self.name};"
        qualifier = self.qualifier + " " * bool(self.qualifier)
        if self.layout.port == "image":
            return f"layout({binding}, rgba32f) {qualifier}uniform image2D {self.name};"
        instance = self.name + "[1]" * self.is_in_array
        members = f"data[]; }} {instance}" if self.has_instance else f"{self.name}[]; }}"
        return f"layout({binding}) {qualifier}buffer {block} {{ {self.layout.element} {members};"

    def twin_declaration(self, element):
        resource = "StructuredBuffer" if element else self.layout.resource
        layout = Layout(element, self.layout.floats, (), resource=resource)
        twin = replace(self, name="d_" + self.name, binding=self.binding + 1, layout=layout, qualifier="")
        return f"[DerivativeOf({self.name})] {twin.declaration()}"

    def saved_declaration(self):
        qualifier = "" if self.hlsl and self.layout.port == "image" else "readonly"
        copy = replace(self, name="old_" + self.name, binding=SAVED_BINDING, qualifier=qualifier)
        return f"[Saved({self.name})] {copy.declaration()}"

    def port(self):
        """What the judge is told of it."""
        if self.layout.resource == "Texture2D":
            return f"{self.layout.port} width={IMAGE_WIDTH} height={self.length // IMAGE_WIDTH + 1}"
        return f"count={self.length * self.layout.floats} {self.layout.port}".strip()

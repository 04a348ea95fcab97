#!/usr/bin/env python3
"""Tests --fit, against pictures that are computed here. Run it in the build folder, with any Fit.NAME."""

import math
import os
import re
import shutil
import signal
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

DSHADE = Path("dshade").resolve()
WIDTH, HEIGHT = 32, 24
NUMBER = r"-?\b\d+(?:\.\d*)?(?:e-?\d+)?"

DISC = """#define CENTRE vec2(8.0, 7.0)
const float RADIUS = 3.0, UNUSED = 1.0;
void mainImage(out vec4 colour, vec2 at) { colour = vec4(distance(at, CENTRE) < RADIUS); }
"""


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_png(pixel, size=(WIDTH, HEIGHT), kind=2, depth=8, chunks=b""):
    """`pixel` takes a pixel's centre, with y down, and gives its samples from 0 to 1."""
    rows = b""
    for y in range(size[1]):
        samples = [sample for x in range(size[0]) for sample in pixel(x + 0.5, y + 0.5)]
        bits = "".join(format(round(sample * (2**depth - 1)), f"0{depth}b") for sample in samples)
        length = -(-len(bits) // 8)
        rows += b"\0" + int(bits.ljust(8 * length, "0"), 2).to_bytes(length, "big")
    header = chunk(b"IHDR", struct.pack(">2I5B", *size, depth, kind, 0, 0, 0))
    Path("t.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunks + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    )


def disc(x, y):
    """At (19.2, 15.3) with y up, or (19.2, 8.7) with y down."""
    return [math.hypot(x - 19.2, y - 8.7) < 5] * 3


class Fit(unittest.TestCase):
    def setUp(self):
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        write_png(disc)

    def command(self, source, names, *flags, file="a.glsl", program=DSHADE):
        Path(file).write_bytes(source.encode())
        return [program, "--fit", "t.png", "--wrt", names, file, "-o", "out", *flags]

    def fit(self, *arguments, status=0, **options):
        Path("out").unlink(missing_ok=True)
        run = subprocess.run(self.command(*arguments, **options), capture_output=True, text=True, check=False)
        self.said = run.stderr
        self.assertEqual(run.returncode, status, self.said)
        self.assertNotRegex(self.said, "Sanitizer|runtime error|validation failed")
        self.assertEqual(Path("out").exists(), status == 0)
        return Path("out").read_bytes().decode() if status == 0 else None

    def holds(self, text, name, wanted, within):
        value = re.search(rf"\b{name}\b[ =]+(\w+\(.*?\)|\S+)", text)[1]
        for found, number in zip(re.findall(NUMBER, value), wanted, strict=True):
            self.assertAlmostEqual(float(found), number, delta=within, msg=text)

    def test_a_shape_finds_a_target_that_it_does_not_touch_and_only_numbers_change(self):
        source = "\ufeff// 円 8.0\r\n" + DISC.replace("\n", "\r\n").rstrip()
        fitted = self.fit(source, "CENTRE,RADIUS,UNUSED", "--plot", "plot.png")
        self.holds(fitted, "CENTRE", [19.2, 15.3], 0.25)
        self.holds(fitted, "RADIUS", [5], 0.25)
        self.assertEqual(re.sub(NUMBER, "#", fitted), re.sub(NUMBER, "#", source))
        self.assertTrue("円 8.0" in fitted and "UNUSED = 1.0;" in fitted)
        self.assertRegex(self.said, r"round 1 +step \d+ +blur")
        self.assertRegex(self.said, r"a.glsl:3:\d+: warning: the picture does not depend on 'UNUSED'")
        self.assertGreater(struct.unpack(">I", Path("plot.png").read_bytes()[16:20])[0], 4 * 256)

    def test_an_edge_moves_only_with_edges(self):
        self.fit(DISC, "CENTRE", "--no-edges", status=1)
        self.assertIn("error: the picture does not depend on 'CENTRE'", self.said)

    def test_numbers_of_any_scale_through_derived_globals_and_locals(self):
        write_png(lambda x, y: [0.5 + 0.01 * x, 0.25 + 0.02 * (HEIGHT - y), 0.6], depth=16)
        source = """const vec2 TINY = vec2(3e-6, -1e-6);
const vec2 SLOPES[] = vec2[](1e4 * TINY, vec2(0));
#if HW_PERFORMANCE
#define HUGE 20000
#endif
float level = HUGE / 1e5;
void mainImage(out vec4 colour, vec2 at)
{
    const float BLUE = .1f;
    colour = vec4(vec2(level, 0.25) + SLOPES[0] * at * iResolution.y / 24.0, BLUE * iTime, 1);
}
"""
        fitted = self.fit(source, "TINY,HUGE,BLUE", "--at", "iTime=2")
        self.holds(fitted, "TINY", [1e-6, 2e-6], 1e-9)
        self.holds(fitted, "HUGE", [50000], 20)
        self.assertIn("BLUE = 0.3f;", fitted)

    def test_a_number_that_overshoots_to_a_plateau_comes_back(self):
        write_png(lambda x, y: [0.1 + 0.05 * (math.hypot(x - 16, y - 12) < 9)] * 3)
        source = """#define LEVEL 0.9
void mainImage(out vec4 c, vec2 at) { c = vec4(distance(at, vec2(16, 12)) < 9.0 ? sqrt(max(LEVEL, 0.0)) : 0.1); }"""
        self.holds(self.fit(source, "LEVEL"), "LEVEL", [0.15**2], 0.001)

    def test_a_faint_shape_is_placed_though_most_of_the_picture_cannot_be_drawn(self):
        write_png(lambda x, y: [0.05 * disc(x, y)[0], 1, 1])
        source = DISC.replace(
            "vec4(distance(at, CENTRE) < RADIUS)", "vec4(0.05 * step(distance(at, CENTRE), 5.0), 0, 0, 1)"
        )
        self.holds(self.fit(source, "CENTRE"), "CENTRE", [19.2, 15.3], 0.25)

    def test_a_fragment_shader_of_glsl(self):
        source = """#version 450
layout(location = 0) in Inputs { noperspective vec2 uv; flat int id; } inputs;
layout(location = 0) out vec4 colour;
uniform vec2 centre = vec2(14, 12), resolution;
uniform float radius = 4.0, gain;
layout(binding = 0) uniform Settings { float offset; } settings;
void main()
{
    if (distance(vec2(inputs.uv.x * resolution.x, gl_FragCoord.y), centre) > radius) discard;
    colour = vec4(gain + settings.offset);
}
"""
        fitted = self.fit(source, "centre,radius", "--at", "gain=1", "--at", "gian=1", file="a.frag")
        self.assertIn("reads no uniform 'gian'", self.said)
        self.holds(fitted, "centre", [19.2, 8.7], 0.25)
        self.assertIn("warning: the uniform 'settings.offset' is taken to be 0", self.said)

    def test_there_may_be_more_uniforms_than_a_device_has_blocks(self):
        write_png(lambda x, y: [0.7] * 3)
        names = [f"u{i}" for i in range(20)]
        source = f"""#define GREY 0.1
struct Lamp {{ float power; }};
float edge(float x) {{ return step(0.0, x); }}
uniform Lamp lamp;
uniform float step, pair[2], {", ".join(names)};
void mainImage(out vec4 c, vec2 at)
{{
    c = vec4(GREY + edge(at.x) * step + lamp.power + pair[1] + iTime + iMouse.x + {" + ".join(names)});
}}"""
        fitted = self.fit(source, "GREY", "--at", "step=0.1", "--at", "pair=0,0.2", "--at", "u19=0.1")
        self.holds(fitted, "GREY", [0.3], 0.01)

    def test_a_fragment_shader_of_hlsl(self):
        source = """struct Input { float4 at : SV_Position; float2 uv : TEXCOORD0; };
cbuffer Frame { float2 resolution; float radius = 4; };
static const float2 centre = float2(14, 12);
float4 shade(Input input) : SV_Target
{
    clip(radius - distance(float2(input.at.x, input.uv.y * resolution.y), centre));
    return 1;
}
"""
        fitted = self.fit(source, "centre,radius", "--entry", "shade", file="a.hlsl")
        self.holds(fitted, "centre", [19.2, 8.7], 0.25)
        self.holds(fitted, "radius", [5], 0.25)

    def test_a_large_picture_ends_at_its_own_pixels(self):
        write_png(lambda x, y: [x < 151], size=(260, 200), kind=0, depth=1)
        source = "#define EDGE 90.0\nvoid mainImage(out vec4 c, vec2 at) { c = vec4(at.x * dFdx(at.x) < EDGE); }"
        self.holds(self.fit(source, "EDGE"), "EDGE", [151], 0.5)

    def test_every_kind_of_png_gives_the_numbers_that_it_stores(self):
        source = "const vec3 C = vec3(0.1, 0.9, 0.1);\nvoid mainImage(out vec4 c, vec2 at) { c = vec4(C, 1); }"
        palette = chunk(b"PLTE", bytes([0, 0, 0, 51, 102, 153])) + chunk(b"tRNS", bytes([255, 0]))
        linear = chunk(b"gAMA", struct.pack(">I", 100000))
        for kind, depth, chunks, samples, wanted in (
            (0, 2, b"", [1 / 3], [1 / 3] * 3),
            (3, 1, palette, [1], [0.2, 0.4, 0.6]),
            (4, 8, b"", [0.4, 0], [0.4] * 3),
            (6, 16, linear, [0.123, 0.456, 0.789, 0.5], [0.123, 0.456, 0.789]),
        ):
            write_png(lambda x, y, samples=samples: samples, (3, 1), kind, depth, chunks)
            self.holds(self.fit(source, "C"), "C", wanted, 1e-4)

    def test_an_interrupt_leaves_the_best_result(self):
        write_png(lambda x, y: [0.6 + 0.4 * math.sin(x * y)], size=(400, 300), kind=0)
        source = """#define GREY 0.1
void mainImage(out vec4 c, vec2 at)
{
    float slow = at.x;
    for (int i = 0; i < 200; i++) slow = sin(slow);
    c = vec4(GREY + 1e-3 * slow);
}"""
        with subprocess.Popen(self.command(source, "GREY"), stderr=subprocess.PIPE, text=True) as run:
            self.assertIn("400 by 300 pixels", run.stderr.readline())
            self.assertIn("round 1", run.stderr.readline())
            run.send_signal(signal.SIGINT)
            self.assertIn("interrupted at step", run.stderr.read())
        self.assertEqual(run.returncode, 0)
        self.holds(Path("out").read_text(), "GREY", [0.6], 0.1)

    def test_a_name_that_cannot_be_tuned_says_why(self):
        Path("b.h").write_text("#define FAR 1.0\n")
        declarations = """#include "b.h"
#define STEPS 4
#define TWICE(x) (2.0 * x)
const int COUNT = 3;
const float DERIVED = 2.0 * FAR, ALIAS = FAR;
uniform float given;
float f() { float a = 1.0; for (int i = 0; i < STEPS; i++) { float a = 2.0; } return a; }
"""
        for name, message in {
            "FAR": "b.h:1:13: error: .* not in the file that is written back",
            "STEPS": "a.glsl:2:1: error: .* holds no float",
            "TWICE": "takes arguments",
            "COUNT": "holds no float",
            "DERIVED": "a.glsl:5:27: error: .* neither a number nor a constructor",
            "ALIAS": "comes from a macro",
            "given": "has no initializer",
            "f": "is no number",
            "a": "several locals",
            "CENTER": "(?s)named 'CENTER'.*CENTRE",
        }.items():
            self.fit(declarations + DISC, name, status=1)
            self.assertRegex(self.said, message)

    def test_other_faults_say_why(self):
        self.fit(DISC.replace("distance", "distanse"), "RADIUS", status=1)
        self.assertRegex(self.said, r"^a.glsl:3:\d+: error: .*distanse")
        self.fit("#version 450\nlayout(local_size_x = 1) in;\n#define A 1.0\nvoid main() {}", "A", status=1)
        self.assertIn("takes a fragment shader", self.said)
        self.fit(DISC, "RADIUS", "--bwd", "mainImage", status=2)
        self.fit(DISC, "RADIUS", status=1, program=shutil.copy(DSHADE, "./alone"))
        self.assertIn("cannot run dshade-fit", self.said)
        Path("t.png").write_bytes(Path("t.png").read_bytes()[:60])
        self.fit(DISC, "RADIUS", status=1)
        self.assertIn("cannot read 't.png' as a PNG picture", self.said)


if __name__ == "__main__":
    os.environ["DSHADE_VALIDATE_VULKAN"] = "1"
    unittest.main()

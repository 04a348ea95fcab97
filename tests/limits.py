#!/usr/bin/env python3
"""Gives dshade input at and past each limit of docs/limits.md, with 2 GB of address space and a stack of 512 KiB.
Arguments choose cases."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(os.environ.get("DSHADE", "dshade")).resolve()
SANITIZED = b"__asan_init" in PROGRAM.read_bytes()  # it reserves terabytes, so no cap can hold it
MILLION = 1_000_000
HANG_SECONDS = 120
BACKWARD = ("--bwd", "f", "-o", "out")
SPIRV = ("--entry", "f", "-o", "out.spv")
WORKS = None


def lines(count, line):
    """`line` for each number, which stands for @, as the next one does for @+."""
    return "".join(line.replace("@+", str(i + 1)).replace("@", str(i)) + "\n" for i in range(count))


def function(body, before=""):
    return f"{before}\nfloat f(float x, int n)\n{{\n{body}\nreturn x;\n}}\n"


def kernel(body, before=""):
    return f"""RWStructuredBuffer<float> a; [DerivativeOf(a)] RWStructuredBuffer<float> d_a; groupshared float s;
{before}\n[numthreads(1, 1, 1)] void f() {{ float x = a[0];\n{body}\na[1] = x; }}\n"""


def calls(count, expression, first="return 0.5 * x;"):
    return f"float g0(float x) {{ {first} }}\n" + lines(count, f"float g@+(float x) {{ return {expression}; }}")


def ruled(count, expression):
    rule = f"DifferentialPair<float> r(DifferentialPair<float> x) {{ return diffPair(x.p, g{count}(x.d)); }}\n"
    primal = "[ForwardDerivative(r)] float h(float x) { return x; }"
    return function("x = h(x);", calls(count, expression) + rule + primal)


def loops(count):
    return function(lines(count, "for (int i@ = 0; i@ < n; ++i@) { x = sin(x) * x;") + "}" * count)


def parentheses(count):
    return f"x = {'(' * count}x{')' * count};"


def doubled_structs(first):
    return function("S60 s = (S60)0; x *= x;", f"struct S0 {{ {first} }};\n" + lines(60, "struct S@+ { S@ a, b; };"))


NESTED = "nested more than 1000 levels"
BRANCHES = "branches are nested deeper than the limit of 500"
INLINED = "more than the limit of 16777216 operations"
DOUBLED = calls(60, "g@(g@(x))", "s = x; GroupMemoryBarrierWithGroupSync(); return s * x;")

# name: (source, the cause that must be given, options)
CASES = {
    "statements": (function("x = sin(x) * x + 1.0;\n" * 10_000), WORKS),
    "parentheses": (function(parentheses(300)), WORKS),
    "deep-parentheses": (function(parentheses(2000)), NESTED),
    "million-parentheses": (function(parentheses(MILLION)), "limit of 1000000 tokens"),
    "million-parentheses-unread": (function("", f"void g(float x) {{ {parentheses(MILLION)} }}"), WORKS),
    "million-terms": (function(f"x = x{'+x' * MILLION};"), "limit of 1000000 tokens"),
    "deep-blocks": (function("{" * 2000 + "}" * 2000), NESTED),
    "deep-condition": (f"#if {'(' * 2000}1{')' * 2000}\n#endif\n", "limit of 256"),
    "deep-macro-calls": (f"#define M(x) x\n{'M(' * 300}1{')' * 300}", "limit of 256"),
    "macros-that-double": ("#define M0 x\n" + lines(60, "#define M@+ M@ M@") + "M60", "limit of 2097152 tokens"),
    "self-include": ('#include "input.hlsl"\n' * 2, "limit of 200"),
    "call-chain": (function("x = g990(x);", calls(990, "g@(x) * x")), WORKS),
    "long-call-chain": (function("x = g10000(x);", calls(10_000, "g@(x) * x")), "limit of 1000 in"),
    "calls-that-double": (function("x = g60(x);", calls(60, "g@(g@(x))")), WORKS),
    "calls-that-double-in-a-kernel": (kernel("x = g60(x);", DOUBLED), INLINED),
    "calls-that-double-in-a-rule": (ruled(60, "g@(g@(x))"), INLINED),
    "call-chain-in-a-rule": (ruled(60, "g@(x)"), WORKS),
    "long-call-chain-in-a-rule": (ruled(70, "g@(x)"), "limit of 64"),
    "early-returns": (function(lines(490, "if (x > @) return x; x = sin(x);")), WORKS),
    "many-early-returns": (function(lines(10_000, "if (x > @) return x; x = sin(x);")), BRANCHES),
    "many-cases": (function("switch (n) {" + lines(2000, "case @: x *= x; break;") + "}"), BRANCHES),
    "long-else-if": (function(lines(600, "if (n == @) x *= x; else") + ";"), BRANCHES),
    "nested-loops": (loops(10), WORKS),
    "deep-loops": (loops(17), "limit of 16"),
    "unrolling": (function("[ForceUnroll] for (int i = 0; i < 2000000000; i++) x = sin(x);"), WORKS),
    "large-array": (function("float a[1 << 24]; for (int i = 0; i < n; i++) a[i] = x * a[0]; x = a[n];"), WORKS),
    "huge-array": (function("float a[65536][65536]; a[n][n] = x; x = a[0][0];"), "more than 16777216 numbers"),
    "structs-that-double": (doubled_structs("float a;"), "more than 4096 fields"),
    "empty-structs-that-double": (doubled_structs(""), "more than 4096 fields"),
    "endless-template": (
        function("x = g<0>(x);", "template <int N> float g(float x) { return g<2 * N + 1>(g<2 * N + 2>(x)); }"),
        "limit of 2000 instances",
    ),
    "templates-that-double": (
        function(
            "T60 t; t.a = x; x *= t.a;",
            "template <class A, class B> struct P { float a; }; typedef float T0;\n"
            + lines(60, "typedef P<T@, T@> T@+;"),
        ),
        "limit of 4096 characters",
    ),
    "spirv-of-calls-that-double": (kernel("x = g60(x);", DOUBLED), INLINED, SPIRV),
    "spirv-of-deep-parentheses": (kernel(parentheses(100_000)), NESTED, SPIRV),
    "glslang-and-a-long-sum": (
        f"#version 450\nfloat g(float x) {{ return x{'+x' * 100_000}; }} void main() {{}}",
        "limit for glslang",
        ("-x", "glsl", "--stage", "tese", "-o", "out.spv"),
    ),
}
if not SANITIZED:
    CASES["memory"] = (kernel("x = g18(x);", DOUBLED), "limit of 1536 MiB")


def set_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (HANG_SECONDS, HANG_SECONDS))
    resource.setrlimit(resource.RLIMIT_STACK, (512 << 10, 512 << 10))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))


def fault(source, cause, options=BACKWARD):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input.hlsl").write_text(source)
        done = subprocess.run(
            [PROGRAM, "input.hlsl", *options], cwd=folder, capture_output=True, text=True, preexec_fn=set_caps
        )
        output = Path(folder, options[-1])
        if cause is WORKS:
            passed = done.returncode == 0 and "f_bwd(" in output.read_text()
        else:
            errors = [line for line in done.stderr.splitlines() if line.startswith("input.hlsl:") and "error:" in line]
            passed = done.returncode == 1 and any(cause in line for line in errors) and not output.exists()
    if passed and "Sanitizer" not in done.stderr:
        return None
    return f"wanted {cause or 'a derivative'}, got exit {done.returncode}:\n{done.stderr[:1500]}"


def main():
    faults = {name: fault(*CASES[name]) for name in sys.argv[1:] or CASES}
    failed = [name for name in faults if faults[name]]
    for name in failed:
        print(f"FAIL {name}: {faults[name]}")
    print(f"limits: {len(faults) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

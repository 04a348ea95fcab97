"""The shaders that are made from a workload, and the commands that turn them into SPIR-V."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

Word = str | Path

ENTRY_POINT = """
[[vk::binding(0)]] StructuredBuffer<float4> bench_in;
[[vk::binding(1)]] RWStructuredBuffer<float4> bench_out;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{{
    uint i = 5 * id.x;
    float4 a = bench_in[i], b = bench_in[i + 1], v_a = bench_in[i + 2], v_b = bench_in[i + 3], w = bench_in[i + 4];
    float4 first = 0.0, second = 0.0;
    {work}
    bench_out[i] = first;
    bench_out[i + 1] = second;
}}
"""
WORK = {
    "primal": "first += f(a, b);",
    "fwd": """DifferentialPair<float4> y = fwd_diff(f)(diffPair(a, v_a), diffPair(b, v_b));
    first += y.p;
    second += y.d;""",
    "bwd": """DifferentialPair<float4> pa = diffPair(a);
    DifferentialPair<float4> pb = diffPair(b);
    bwd_diff(f)(pa, pb, w);
    first += pa.d;
    second += pb.d;""",
}
ANNOTATIONS = r"\[(?:Differentiable|MaxIters\(\d+\))\]|\bno_diff\b|: IDifferentiable\b"


class ToolError(Exception):
    """A program refused its input, or gave no answer."""


def run(*command: Word, timeout: float = 600) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(error) from None
    if done.returncode:
        raise ToolError(f"{command[0]} exited with {done.returncode}:\n{done.stderr}{done.stdout}")
    return done


@dataclass(frozen=True)
class Workload:
    """A file with `float4 f(float4 a, float4 b)`, and `// repeat: N` for how often a timed thread calls it."""

    text: str
    folder: Path

    def plain(self, home: Path) -> "Workload":
        """Itself, or the same work in plain HLSL, if `// plain: FILE` names a file in `home`."""
        directive = re.search(r"^// plain: (\S+)", self.text, re.MULTILINE)
        if not directive:
            return self
        folder = self.folder / "plain"
        folder.mkdir(exist_ok=True)
        return Workload((home / directive[1]).read_text(), folder)

    @property
    def repeat(self) -> int:
        directive = re.search(r"^// repeat: (\d+)", self.text, re.MULTILINE)
        return int(directive[1]) if directive else 1

    def shader(self, mode: str, repeat: int = 1) -> Path:
        """Writes the workload with an entry point. The primal is plain HLSL."""
        work = WORK[mode]
        if repeat > 1:
            work = f"for (int r = 0; r < {repeat}; r++) {{\n{work}\na += 1e-4;\nb -= 1e-4;\n}}"
        text = re.sub(ANNOTATIONS, "", self.text) if mode == "primal" else self.text
        path = self.folder / f"{mode}-{repeat}.hlsl"
        path.write_text(text + ENTRY_POINT.format(work=work))
        return path


def optimize(spirv: Path) -> Path:
    run("spirv-opt", "-O", "--target-env=vulkan1.2", spirv, "-o", spirv)
    return spirv


def compile_plain(source: Path) -> Path:
    spirv = source.with_suffix(".spv")
    run("dxc", "-T", "cs_6_6", "-HV", "2021", "-spirv", "-fspv-target-env=vulkan1.2", source, "-Fo", spirv)
    return optimize(spirv)


@dataclass(frozen=True)
class Tool:
    """A build of dshade, or slangc. `number` keeps the files of two builds apart."""

    program: str
    number: int

    @property
    def is_slang(self) -> bool:
        return Path(self.program).name == "slangc"

    def target(self, source: Path, suffix: str = ".hlsl") -> Path:
        return source.with_suffix(f".tool{self.number}{suffix}")

    def command(self, source: Path, target: Path) -> list[Word]:
        if not self.is_slang:
            return [self.program, source, "-o", target]
        output = "-target spirv -O0 -profile spirv_1_5" if target.suffix == ".spv" else "-target hlsl"
        flags = f"-entry main -stage compute -line-directive-mode none {output}"
        return [self.program, "-lang", "slang", source, *flags.split(), "-o", target]

    def transpile(self, source: Path, suffix: str = ".hlsl") -> Path:
        target = self.target(source, suffix)
        run(*self.command(source, target))
        return target

    def spirv(self, source: Path) -> Path:
        """Takes the route that the tool's users take: Slang's own SPIR-V, or dshade's source through DXC."""
        return optimize(self.transpile(source, ".spv")) if self.is_slang else compile_plain(self.transpile(source))

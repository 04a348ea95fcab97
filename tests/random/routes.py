"""The ways in which a program is judged. Each returns if it passes, and else raises Failure or NoVerdict."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

SECONDS = 120
SKIPPED = 77

# The printed derivatives of f, as the rules of a function that `--check` then holds to them.
PRINTED_AS_RULES = """
float4 judged(float4 a, float4 b) { return f(a, b); }
[ForwardDerivativeOf(judged)]
DifferentialPair<float4> judged_forward(DifferentialPair<float4> a, DifferentialPair<float4> b) {
    float4 slope;
    float4 value = f_fwd(a.p, a.d, b.p, b.d, slope);
    return diffPair(value, slope);
}
[BackwardDerivativeOf(judged)]
float4 judged_backward(inout DifferentialPair<float4> a, inout DifferentialPair<float4> b, float4 weight) {
    float4 a_slope = a.p, b_slope = b.p;
    float4 value = f_bwd(a.p, a_slope, b.p, b_slope, weight);
    a = diffPair(a.p, a_slope - a.p);
    b = diffPair(b.p, b_slope - b.p);
    return value;
}
"""


class NoVerdict(Exception):  # noqa: N818
    """The program suits the route too ill to say anything of dshade."""


class Failure(Exception):  # noqa: N818
    def kind(self):
        """What stays the same while a program shrinks: the words of the first error, with no names or numbers."""
        lines = str(self).splitlines()
        errors = [line for line in lines if "error:" in line.lower()] or lines
        cause = re.sub(r"^.*?error: ", "", errors[0], flags=re.IGNORECASE)
        if re.search(r"is wrong|disagrees|finite differences|, not ", cause):
            return "a wrong number"
        return without_names(cause)


def without_names(cause):
    return re.sub(r"'[^']*'|\S*\d\S*", "_", cause)


@dataclass
class Routes:
    dshade: Path
    judge: Path
    folder: Path
    report: str = ""  # of the last program that went through the interpreter

    def attempt(self, *command, folder=None, **variables):
        try:
            where = {"cwd": folder or self.folder, "env": variables | os.environ}
            return subprocess.run(command, **where, capture_output=True, text=True, timeout=SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure(f"no answer in {SECONDS} seconds") from None

    def run(self, *command, **where):
        done = self.attempt(*command, **where)
        said = done.stderr + done.stdout
        if done.returncode == 0:
            return said
        errors = re.findall(r"error: (.*)", said)
        is_too_rough = errors and all(error.startswith("too few slopes") for error in errors)
        # DXC 1.6 cannot make SPIR-V of some valid programs, before dshade has touched them.
        if (
            is_too_rough
            or done.returncode == SKIPPED
            or "the test itself" in said
            or "dxc -spirv refuses reference" in said
        ):
            raise NoVerdict(without_names(said.partition(":")[0].strip()))
        noise = r"\s" if "expects no message" in said else r"\s|.*(warning:|note:| stores )"
        lines = [line for line in said.splitlines() if not re.match(noise, line)]
        raise Failure("\n".join(lines[:12]) or f"ended with status {done.returncode}")

    def write(self, stem, program, text):
        name = f"{stem}.{program.language}"
        (self.folder / name).write_text(text)
        return name

    def transpile(self, program, text, *flags):
        self.run(self.dshade, *program.flags, *flags, self.write("input", program, text), "-o", "output")
        return (self.folder / "output").read_text()

    def check(self, program, text, function, *flags):
        name = self.write("checked", program, text)
        flags = *program.flags, "--points=6", "--range=-1:1", *flags
        return self.run(self.dshade, "--check", function, *flags, name)

    def interpreter(self, program):
        self.report = self.check(program, program.text, "f", "--report")

    def helper(self, program):
        """The last helper, for the sake of its signature; or else f, by one of its inputs."""
        names = re.findall(r"^\S+ (h\d+)\(", program.text, re.MULTILINE)
        self.check(program, program.text, *(names[-1:] or ["f", "--wrt=b"]))

    def printed(self, program):
        if program.stops_gradients():
            raise NoVerdict
        rules = PRINTED_AS_RULES if program.language == "hlsl" else PRINTED_AS_RULES.replace("float4", "vec4")
        self.check(program, self.transpile(program, program.text, "--fwd", "f", "--bwd", "f") + rules, "judged")

    def shader_test(self, program):
        """Only dshade can make a reference for a program with pairs in it: its output for the file as it is."""
        header, body = program.header, program.body
        if "DifferentialPair" in body or "Substitute" in body:
            # dshade may put an #extension line into the header. The reference does without it, and its marks.
            plain = self.transpile(program, program.text).partition(header.splitlines(keepends=True)[-1])[2]
            plain = plain.replace("[[dont_unroll]]", "")
            body = f"#ifdef REFERENCE\n{plain}#else\n{body}#endif\n"
        return f"// tolerance: 1e-2\n// range: -0.9 0.9\n{header}{body}"

    def vulkan(self, program):
        if program.stops_gradients():
            raise NoVerdict
        # By chance an input may reach the result only through step, which rightly gets a warning.
        name = self.write("input", program, program.text)
        said = self.run(self.dshade, *program.flags, "--bwd", "f", name, "-o", "output")
        expected = "// stderr: is always zero\n" * ("is always zero" in said)
        self.run_shader_test(program, expected + self.shader_test(program))

    def run_shader_test(self, program, text, **variables):
        """A test's points follow from its name. In floats one may fall on a jump, so a fault must show twice."""
        text = f"// flags: {' '.join(program.flags)}\n" + "// needs: dxc\n" * program.needs_dxc + text
        failures = []
        for stem in ("first", "second", "third"):
            try:
                with tempfile.TemporaryDirectory() as folder:
                    test = self.folder / self.write(stem, program, text)
                    self.run(self.judge, self.dshade, test, program.language, folder=folder, **variables)
            except Failure as failure:
                failures.append(failure)
            if not failures:
                return
            if len(failures) == 2 or failures[0].kind() != "a wrong number":
                raise failures[0]

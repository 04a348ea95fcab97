"""A kernel's verdict: right, or refused."""

import re

from kernel.resources import SAVED_BINDING
from routes import Routes, without_names

GENERATOR_BYTE, GLSLANG = 10, 8  # where a SPIR-V module names the tool that made it
LANE_BITS = 32
# Any note but one that only points at a call, a use or a macro.
WAY_OUT = r"\ndshade: note: (?!the twin of)|\d: note: (?!.*\b(here|this|macro|included)\b)"
# A kernel that gets a verdict has a gradient.
NEVER_FAIR = "nothing to differentiate|would do nothing|Sanitizer|runtime error:"


class Refusal(Exception):  # noqa: N818
    """dshade turned a kernel down, with a file, a line and a way out."""


def cause_of_refusal(done):
    """None where dshade accepted the kernel, or where its answer is a fault that the judge is to report."""
    place, error, *_ = [*done.stderr.split("error: "), ""]
    is_fair = done.returncode == 1 and re.search(r"\w:\d+:\d+: $", place) and re.search(WAY_OUT, error)
    if not is_fair or re.search(NEVER_FAIR, done.stderr):
        return None
    return without_names(error.splitlines()[0])


def twin_directives(said):
    twins = dict(re.findall(r"the twin of '(\w+)' is .*binding (\d+)", said))
    if not twins:
        return set()
    # The judge takes any message once it expects one, and a warning is to fail.
    quiet = set() if "warning: " in said else {"stderr: the twin of"}
    return quiet | {f"twins: {twins.get('source', 1)} {twins.get('target', 3)}"}


def saved_directives(text, said):
    bindings = [SAVED_BINDING] * ("[Saved(" in text) + re.findall(r"'old_target', at binding (\d+)", said)
    return {f"saved: {binding}" for binding in bindings}


def tape_directives(said):
    bindings = re.findall(r"keep their state in '\w+', at binding (\d+)", said)
    return {f"tape: {binding} 0" for binding in bindings}


class KernelRoutes(Routes):
    def directives(self, kernel):
        """Those that tell the judge what dshade makes of the kernel, and the causes of all that it refuses."""
        name, directives, causes, writers = self.write("input", kernel, kernel.text), set(), [], set()
        for flag in ("--fwd", "--bwd"):
            command = self.dshade, *kernel.flags, flag, "main", name, "-o"
            done = self.attempt(*command, "output")
            if cause := cause_of_refusal(done):
                directives.add(f"without: {flag}")
                causes.append(cause)
                continue
            directives |= twin_directives(done.stderr) | saved_directives(kernel.text, done.stderr)
            directives |= tape_directives(done.stderr)
            done = self.attempt(*command, "output.spv")
            if cause := cause_of_refusal(done):
                writers.add("none")
                causes.append("as SPIR-V: " + cause)
            elif done.returncode == 0:
                is_glslang = (self.folder / "output.spv").read_bytes()[GENERATOR_BYTE] == GLSLANG
                writers.add("glslang" if is_glslang else "dshade")
        if writers - {"dshade"}:
            directives.add("route: glslang" if writers == {"glslang"} else "route: none")
        return "".join(f"// {line}\n" for line in sorted(directives)), causes

    def kernel(self, kernel):
        """The judge sees a refused kernel too: it must be valid, and right in all that dshade does make of it."""
        directives, causes = self.directives(kernel)
        # Most of the time goes to lavapipe's compiler. With a width set, the judge tries no other size of wave.
        lavapipe = {"LP_NATIVE_VECTOR_WIDTH": str(LANE_BITS * kernel.lanes), "GALLIVM_PERF": "nopt"}
        self.run_shader_test(kernel, directives + kernel.text, **lavapipe)
        if causes:
            raise Refusal(causes[0])

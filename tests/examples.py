#!/usr/bin/env python3
"""Runs the examples of the README, docs/ and the man page, and follows their links.

docs/testing.md has the convention."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("DSHADE", "dshade")).resolve()
TOOLS = ("dshade", "./dshade", "grep")
COMPILERS = ("dxc", "glslangValidator", "spirv-val")
# For each language: an entry point for a snippet that has none, and the command that compiles it.
SNIPPET_COMPILERS = {
    "glsl": ("void main() {}", "glslangValidator --target-env vulkan1.1 -S comp -o result.spv"),
    "hlsl": ("[numthreads(1, 1, 1)] void main() {}", "dxc -HV 2021 -T cs_6_2 -E main -Fo result.dxil"),
}
FUNCTION = re.compile(r"^\w+ (\w+)\(.*\)\s*\{", re.M)
LINK = re.compile(r"\]\(([\w./-]*)(?:#([\w-]+))?\)")
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


def anchors(page):
    """The names that GitHub gives its headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Page:
    """Its examples run in order, in a folder of their own."""

    def __init__(self, path, folder, update):
        self.path, self.folder, self.update = path, folder, update
        self.count, self.faults = 0, []
        for fixture in (TOP / "tests/examples").iterdir():
            shutil.copyfile(fixture, folder / fixture.name)
        for target in (TOP / "samples", TOP / "bench", TOP / "runtime", PROGRAM):
            (folder / target.name).symlink_to(target)

    def run(self, command, shown=""):
        """Gives what should be shown under the command."""
        self.count += 1
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env={**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        pattern = "".join(r"(?:.*\n)*" if line == "…\n" else re.escape(line) for line in shown.splitlines(True))
        ended_as_shown = done.returncode == ("error:" in shown)
        if ended_as_shown and re.fullmatch(pattern, done.stdout):
            return shown
        if ended_as_shown and self.update and shown and "…\n" not in shown:
            return done.stdout
        self.faults.append(f"$ {command}\nexits with {done.returncode}, and prints:\n{done.stdout}")
        return shown

    def command(self, match):
        tool = match[1].split()[0]
        if tool not in TOOLS + COMPILERS:
            self.faults.append(f"nothing runs this command:\n{match[1]}\n")
        elif tool in TOOLS or shutil.which(tool):
            return f"$ {match[1]}\n{self.run(match[1], match[2])}"
        return match[0]

    def snippet(self, language, text):
        """Differentiates its last function, and has a compiler read the result."""
        name, output = f"snippet.{language}", self.folder / f"result.{language}"
        if language == "glsl" and "#version" not in text:
            text = "#version 450\n" + text
        (self.folder / name).write_text(text, "utf-8")
        output.write_text("")
        flags = "".join(f"--bwd {function} " for function in FUNCTION.findall(text)[-1:])
        self.run(f"dshade {flags}{name} -o {output.name} || ! cat {name}")
        entry, compiler = SNIPPET_COMPILERS[language]
        if not re.search(r"\bmain\(", text):
            output.write_text(f"{output.read_text('utf-8')}\n{entry}\n", "utf-8")
        if shutil.which(compiler.split()[0]):
            self.run(f"{compiler} {output.name} || ! cat {name}", "…\n")

    def block(self, match):
        language, text = match.groups()
        named = re.match(r"(?://|#) (\w+\.\w+|Makefile)\n", text)
        if language == "console":
            text = COMMAND.sub(self.command, text)
        elif language in SNIPPET_COMPILERS and not named:
            self.snippet(language, text)
        elif language in SNIPPET_COMPILERS:
            (self.folder / named[1]).write_text(text, "utf-8")
            if named[1] not in match.string[match.end() :]:
                self.faults.append(f"no later example uses {named[1]}\n")
        elif language != "python" and not (named and named[1] in (TOP / "tests/install").read_text("utf-8")):
            self.faults.append(f"nothing runs this block:\n{text}")
        return f"```{language}\n{text}```"

    def check_links(self, prose):
        for file, anchor in LINK.findall(prose):
            target = self.path.parent / file if file else self.path
            if not target.exists() or (anchor and anchor not in anchors(target)):
                self.faults.append(f"this link leads nowhere: {file}#{anchor}\n")

    def check(self):
        text = self.path.read_text("utf-8")
        for command in re.findall(r"^(?:\.Dl |    \./bootstrap && make && )((?:\./)?dshade .*)", text, re.M):
            self.run(command, "…\n")
        for line in re.findall(r"^(?:    +|\$ )(?:\$ )?(?:\./)?dshade .*", FENCED.sub("", text), re.M):
            self.faults.append(f"this command is outside a console block, so nothing runs it:\n{line}\n")
        self.check_links(FENCED.sub("", text))
        updated = FENCED.sub(self.block, text)
        if updated != text:
            self.path.write_text(updated, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite shown output that is out of date")
    parser.add_argument("pages", nargs="*", type=Path)
    options = parser.parse_args()
    count = failed = 0
    pages = [TOP / "README.md", TOP / "CHANGELOG.md", TOP / "man/dshade.1", *sorted(TOP.glob("docs/*.md"))]
    for path in options.pages or pages:
        with tempfile.TemporaryDirectory() as folder:
            page = Page(path, Path(folder), options.update)
            page.check()
        for fault in page.faults:
            print(f"FAIL {path.name}: {fault}")
        count, failed = count + page.count, failed + len(page.faults)
    print(f"examples: {count} run, {failed} failed")
    return 1 if failed or not count else 0


if __name__ == "__main__":
    sys.exit(main())

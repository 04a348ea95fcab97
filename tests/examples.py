#!/usr/bin/env python3
"""Runs the examples of the README, docs/ and the man page. docs/testing.md has the convention."""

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
COMPILERS = ("dxc", "glslangValidator", "spirv-val")
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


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
        if tool in ("dshade", "./dshade") or (tool in COMPILERS and shutil.which(tool)):
            return f"$ {match[1]}\n{self.run(match[1], match[2])}"
        return match[0]

    def block(self, match):
        language, text = match.groups()
        if language in ("hlsl", "glsl"):
            named = re.match(r"// (\w+\.\w+)\n", text)
            name = named[1] if named else f"block-{self.count}.{language}"
            (self.folder / name).write_text(text, "utf-8")
            self.run(f"dshade -x {language} {name} -o block.out || ! cat {name}")
        elif language == "console":
            text = COMMAND.sub(self.command, text)
        return f"```{language}\n{text}```"

    def check(self):
        text = self.path.read_text("utf-8")
        for command in re.findall(r"^(?:\.Dl |    \./bootstrap && make && )((?:\./)?dshade .*)", text, re.M):
            self.run(command, "…\n")
        for line in re.findall(r"^(?:    +|\$ )(?:\$ )?(?:\./)?dshade .*", FENCED.sub("", text), re.M):
            self.faults.append(f"this command is outside a console block, so nothing runs it:\n{line}\n")
        updated = FENCED.sub(self.block, text)
        if updated != text:
            self.path.write_text(updated, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite shown output that is out of date")
    parser.add_argument("pages", nargs="*", type=Path)
    options = parser.parse_args()
    count = failed = 0
    for path in options.pages or [TOP / "README.md", TOP / "man/dshade.1", *sorted(TOP.glob("docs/*.md"))]:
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

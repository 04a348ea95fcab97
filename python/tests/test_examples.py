"""Runs the examples of docs/python.md as one program, in a folder of its own. They hold their own assertions."""

import importlib.util
import re

from support import ROOT, Case


class Examples(Case):
    def test_the_manual(self):
        self.run_page("python.md", least_blocks=2)

    def test_the_tutorial(self):
        self.run_page("tutorial.md", least_blocks=1)

    def run_page(self, name, least_blocks):
        page = (ROOT / "docs" / name).read_text(encoding="utf-8")
        for file, text in re.findall(r"```[hg]lsl\n// (\S+)\n(.*?)```", page, re.DOTALL):
            (self.folder / file).write_text(text)
        blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        blocks = [block for block in blocks if "torch" not in block or importlib.util.find_spec("torch")]
        self.assertGreaterEqual(len(blocks), least_blocks)
        self.python("-Werror::UserWarning", "-c", "\n".join(blocks))

    def test_the_program_checks_an_entry_point(self):
        verdict = self.python("-m", "dshade", "--check", "main", ROOT / "samples/springs/miss.comp")
        self.assertIn("both derivatives agree", verdict)

"""Runs the examples of docs/python.md as one program, in a folder of its own. They hold their own assertions."""

import importlib.util
import re

from support import ROOT, Case


class Examples(Case):
    def test_the_manual(self):
        page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
        for name, text in re.findall(r"```[hg]lsl\n// (\S+)\n(.*?)```", page, re.DOTALL):
            (self.folder / name).write_text(text)
        blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        blocks = [block for block in blocks if "torch" not in block or importlib.util.find_spec("torch")]
        self.assertGreaterEqual(len(blocks), 2)
        self.python("-Werror::UserWarning", "-c", "\n".join(blocks))

    def test_the_program_checks_an_entry_point(self):
        verdict = self.python("-m", "dshade", "--check", "main", ROOT / "samples/springs/miss.comp")
        self.assertIn("both derivatives agree", verdict)

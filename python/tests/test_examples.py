"""Runs the Python examples of each page of the manual as one program. They hold their own assertions."""

import importlib.util
import re

from support import ROOT, Case


class Examples(Case):
    def test_the_manual(self):
        pages = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
        with_python = [name for name, page in pages.items() if "```python" in page]
        self.assertIn("python.md", with_python)
        for name in with_python:
            with self.subTest(name):
                self.run_page(pages[name])

    def run_page(self, page):
        for file, text in re.findall(r"```[hg]lsl\n// (\S+)\n(.*?)```", page, re.DOTALL):
            (self.folder / file).write_text(text)
        blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        blocks = [block for block in blocks if "torch" not in block or importlib.util.find_spec("torch")]
        self.assertTrue(blocks)
        self.python("-Werror::UserWarning", "-c", "\n".join(blocks))

    def test_the_program_checks_an_entry_point(self):
        verdict = self.python("-m", "dshade", "--check", "main", ROOT / "samples/springs/miss.comp")
        self.assertIn("both derivatives agree", verdict)

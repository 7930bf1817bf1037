"""Runs what the manual shows: `console` blocks, with their output, and `sh` blocks that begin with saltjoin."""

import os
import re
import subprocess
from pathlib import Path

from harness import HANG_SECONDS, PROGRAM, ProgramTest

PROJECT = Path(__file__).resolve().parents[2]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def examples(page):
    """Yields each script, and the output that is shown for it or None."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if language == "sh" and block.startswith("saltjoin "):
            yield block, None
        elif language == "console":
            yield from re.findall(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", block, re.MULTILINE)


def without_timings(text):
    """And without what else depends on the machine."""
    return re.sub(r"in [\d.]+ s; device .*|needs at most .* is free", "", text)


class Docs(ProgramTest):
    def test_the_commands_work_as_shown(self):
        (self.root / "bin").mkdir()
        (self.root / "bin/saltjoin").symlink_to(PROGRAM)
        env = os.environ | {"PATH": f"{self.root / 'bin'}:{os.environ['PATH']}"}
        compared = 0
        for page in PAGES:
            self.reset("page")
            for script, shown in examples(page):
                with self.subTest(page=page.name, script=script):
                    result = subprocess.run(
                        ["bash", "-c" if shown else "-ec", script],
                        cwd=self.root / "page",
                        env=env,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.STDOUT,
                        text=True,
                        timeout=HANG_SECONDS,
                    )
                    self.assertEqual(result.returncode, 0, result.stdout[-2000:])
                    if shown is not None:
                        self.assertEqual(without_timings(result.stdout), without_timings(shown))
                        compared += 1
        self.assertGreater(compared, 5)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

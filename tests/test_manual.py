"""The examples in the README and the docs run, each page in an empty folder of its own.

``pycon`` blocks are doctests. In ``console`` blocks each ``$`` line must succeed, and print the
lines below it in that order, where ``...`` stands for anything. A ``python`` block is saved as the
file that its first line names.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHELL = 'set -o pipefail; tilesat() { "$PYTHON" -m tilesat "$@"; }; '


def run_console(block):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *expected = entry.replace("\\\n", " ").splitlines()
        done = subprocess.run(
            ["bash", "-c", SHELL + command],
            env=os.environ | {"PYTHON": sys.executable, "COLUMNS": "100"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        lines = iter((done.stderr + done.stdout).splitlines())
        for line in expected:
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
            found = pattern == ".*" or any(
                re.match(pattern, " ".join(each.split())) for each in lines
            )
            assert found, f"{command}\ndoes not print {line!r}, but\n{done.stdout}"


@pytest.mark.filterwarnings("ignore::tilesat.InputWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "instances").symlink_to(ROOT / "instances")
    names, runner = {"__name__": "__main__"}, doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for kind, block in BLOCK.findall(page.read_text()):
        if kind == "console":
            run_console(block)
        elif kind == "python":
            Path(re.match(r"# (\w+\.py)\n", block)[1]).write_text(block)
        else:
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert runner.run(examples, clear_globs=False).failed == 0
            names = examples.globs


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link

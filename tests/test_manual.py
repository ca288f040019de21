"""The examples in the README and the docs run, each page in an empty folder of its own.

``pycon`` blocks are doctests. In ``console`` blocks each ``$`` line must succeed, and print the
lines below it in that order, where ``...`` stands for anything. A ``python`` or ``toml`` block is
saved as the file that its first line names.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [README, *MANUAL]
BLOCK = re.compile(r"^```(pycon|console|python|toml(?=\n# ))\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHELL = 'set -o pipefail; tilesat() { "$PYTHON" -m tilesat "$@"; }; '


def path_of(page):
    return page.relative_to(ROOT).as_posix()


def has_examples(page):
    return BLOCK.search(page.read_text()) is not None


def first_missing(output, expected):
    """Return the first expected line that the output lacks, or ``None``."""
    lines = (" ".join(line.split()) for line in output.splitlines())
    for wanted in expected:
        if wanted.strip() == "...":
            continue
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in wanted.split("..."))
        # The search uses the lines up, so the next one starts after this one's match.
        if not any(re.match(pattern, line) for line in lines):
            return wanted
    return None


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
        missing = first_missing(done.stderr + done.stdout, expected)
        assert missing is None, f"{command}\ndoes not print {missing!r}, but\n{done.stdout}"


@pytest.mark.filterwarnings("ignore::tilesat.InputWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page)], ids=path_of)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "instances").symlink_to(ROOT / "instances")
    names = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for kind, block in BLOCK.findall(page.read_text()):
        if kind == "console":
            run_console(block)
        elif kind in ("python", "toml"):
            Path(re.match(r"# (\w+\.(?:py|toml))\n", block)[1]).write_text(block)
        else:
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert runner.run(examples, clear_globs=False).failed == 0
            names = examples.globs


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_readme_links_to_every_page():
    text = README.read_text()
    assert [path_of(page) for page in MANUAL if f"({path_of(page)})" not in text] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=path_of)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link

"""The pinned libraries install on every Python that tilesat supports."""

from importlib.metadata import distributions
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name


def test_no_pin_needs_a_later_patch_of_python_3_11():
    lines = (Path(__file__).parents[1] / "constraints.txt").read_text().splitlines()
    pinned = [d for d in distributions() if f"{canonicalize_name(d.name)}=={d.version}" in lines]
    needs = {d.name: SpecifierSet(d.metadata.get("Requires-Python", "")) for d in pinned}
    assert [name for name, pythons in needs.items() if "3.11.0" not in pythons] == []

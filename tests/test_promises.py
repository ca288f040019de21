"""What has been released keeps working: the public names, and the files that users have stored.

`samples/public-interface.txt` only ever gains lines: run this file to add the new ones. The other
samples are never rewritten.
"""

import dataclasses
import inspect
import lzma
import shutil
from pathlib import Path

import pytest

import tilesat
from tilesat.api.options import Options
from tilesat.cli.app import app
from tilesat.solvers import registry

SAMPLES = Path(__file__).with_name("samples")
SNAPSHOT = SAMPLES / "public-interface.txt"
DOCS = Path(__file__).parents[1] / "docs"
MODULES = [tilesat, tilesat.experiments, tilesat.generators, tilesat.strips]
#: The public members of each public class, beside the fields of a dataclass. A subclass has
#: those of its base. Adding a name here is a promise to keep it.
MEMBERS = {
    "Automaton": "count series",
    "Chance": "below choice permutation",
    "Cnf": "TRUE add add_rows at_most_one between exactly_one new_variable new_variables",
    "Comparison": "verdict",
    "CpSatModel": "decode variable",
    "Family": "answer build defaults name seeded summary",
    "Formulation": "build name summary why_not",
    "Placements": "covering instance kind orientation position tiles variable",
    "Rule": "allows constraints",
    "SatModel": "decode new_variable variable",
    "_Model": "count solve tilings",
    "Board": "area cells from_grid grid holes ndim neighbours optional size with_gaps wrap",
    "Entry": "name to_json",
    "Instance": "digest",
    "Piece": "area connected orientations unlimited",
    "Recurrence": "denominator generating_function order start to_json",
    "Report": "comparisons conclusion figure growth html latex markdown method save summary "
    "to_json",
    "Result": "status to_json",
    "Run": "checkpoint conflicts count encoding jobs memory progress record scheduler seed step",
    "Solver": "name summary questions features honours defaults main_setting why_not "
    "count optimize sample solve tilings",
    "Tile": "cells piece",
    "Tiling": "area to_json uses",
}
#: Users are handed objects of these, and never make them.
HANDED = tilesat.Run, tilesat.Placements, tilesat.Cnf


def members(kind):
    fields = (
        [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    declared = [name for base in kind.__mro__ for name in vars(base).get("__annotations__", ())]
    listed = [name for base in kind.__mro__ for name in MEMBERS.get(base.__name__, "").split()]
    assert set(listed) <= {*dir(kind), *declared}
    return listed + fields * (kind not in HANDED)


def parameters(name, function):
    try:
        signature = inspect.signature(function)
    except ValueError:
        return
    required = [
        p.name
        for p in signature.parameters.values()
        if p.default is p.empty and p.kind < p.VAR_POSITIONAL
    ]
    yield f"{name} requires ({', '.join(required)})"
    for at, each in enumerate(signature.parameters.values()):
        place = f"[{at}]" if each.kind <= each.POSITIONAL_OR_KEYWORD else ""
        default = f"={each.default!r}" if isinstance(each.default, int | float | str | None) else ""
        if not each.name.startswith("_"):
            yield f"{name}({each.name}{place}{default})"


def interface():
    yield from (f"option {name}" for name in Options.__annotations__)
    for module in MODULES:
        for name in module.__all__:
            thing, full = getattr(module, name), f"{module.__name__}.{name}"
            yield full
            if callable(thing) and thing not in HANDED:
                yield from parameters(full, thing)
            if inspect.isclass(thing):
                yield from (f"{full}.{member}" for member in members(thing))
    for name in app.list_commands(None):
        for parameter in app.get_command(None, name).params:
            yield from (f"command {name} {flag}" for flag in parameter.opts)
    for name in registry.names():
        yield f"solver {name}"
        yield from (f"solver {name}:{key}" for key in registry.find(name).defaults)
    for result in results():
        yield from (f"json {result.status}.{key}" for key in result.to_json(explain=True))


def results():
    yield tilesat.solve("3x3")
    yield tilesat.solve("4x4", certify=True, core=True)
    yield tilesat.count("3x3", mod=5, by="I3")
    yield tilesat.optimize("3x3", goal="max-cover")
    yield tilesat.Unknown("time", 1, (1, 2), tilesat.Tiling())
    yield tilesat.crosscheck("3x3", solvers=["dlx", "profile"])
    yield tilesat.verify("3x3", tilesat.solve("3x3"))


def test_the_public_interface_is_the_snapshot():
    now, promised = set(interface()), set(SNAPSHOT.read_text().splitlines())
    assert not promised - now, "these were released, and must keep working"
    assert not now - promised, f"if these are meant to be public, run {__file__}"


def test_the_manual_names_every_public_name():
    page = (DOCS / "api.md").read_text()
    assert [name for module in MODULES for name in module.__all__ if name not in page] == []


def test_a_stored_instance_opens_whole():
    instance = tilesat.load(SAMPLES / "instance-format-1.json")
    assert (instance.name, instance.meta) == ("sample", {"kept": [1, 2]})
    assert instance.board == tilesat.Board((4, 5), [(0, 0)], [(3, 4)], wrap=[1])
    assert [(p.name, p.least, p.most, p.turn, p.weight) for p in instance.pieces] == [
        ("I2", 0, None, None, 1),
        ("hook", 1, 2, "rotate", 3),
    ]
    assert instance.placed == tilesat.Tiling([("I2", [(0, 1), (0, 2)])])
    assert instance.digest == "0dd1b199906acf7dc71e1e2f0591e533"
    assert tilesat.verify(instance, SAMPLES / "tiling-format-1.json")


def test_a_stored_instance_with_rules_opens_whole():
    instance = tilesat.load(SAMPLES / "instance-format-2.json")
    among = tilesat.Among([("I2", [(0, 0), (0, 1)]), ("I1", [(3, 3)])], (1, None))
    rules = ["tatami", "fault-free:rows", "apart:I1", among]
    assert instance == tilesat.Instance(tilesat.Board((4, 4)), "I1,I2", rules=rules)
    assert instance.digest == "9e98b9f18d960edc8e976a0b85aa5d2a"


@pytest.mark.parametrize("kind", ["area", "drat", "hall", "parity", "weights", "word", "height"])
def test_a_stored_certificate_still_verifies(kind):
    folder = SAMPLES / "certificates-format-1"
    verdict = tilesat.verify(folder / f"{kind}.instance.json", folder / f"{kind}.json")
    assert verdict and kind in verdict.reason


def test_a_stored_certificate_with_its_proof_apart_still_verifies():
    folder = SAMPLES / "certificates-format-2"
    verdict = tilesat.verify(folder / "region.json", folder / "a.json")
    assert verdict and "formulation height" in verdict.reason


def test_a_stored_checkpoint_spares_all_the_work(tmp_path):
    copy = shutil.copy(SAMPLES / "checkpoint-format-1.jsonl", tmp_path)
    result = tilesat.count("6x6", "I2", solver="dlx", checkpoint=copy)
    assert result.count == 6728 and "nodes" not in result.stats


@pytest.mark.parametrize(
    ("board", "pieces", "count"),
    [("3x20", "pentominoes:1", 8), ("2x3x10", "pentominoes:1", 96), ("6x6", "I3", 64)],
)
def test_auto_finishes_a_stored_search_whatever_it_would_choose_today(
    tmp_path, board, pieces, count
):
    path = tmp_path / "parts.jsonl"
    stored = lzma.decompress((SAMPLES / "checkpoint-format-1-auto.jsonl.xz").read_bytes())
    path.write_bytes(stored)
    result = tilesat.count(board, pieces, checkpoint=path)
    assert result.count == count and path.read_bytes() == stored
    # With every other shard to be redone, the old and the new must fit together.
    path.write_bytes(b"".join(stored.splitlines(keepends=True)[::2]))
    assert tilesat.count(board, pieces, checkpoint=path).count == count


def test_a_stored_layer_spares_the_steps_before_it(tmp_path):
    shutil.copytree(SAMPLES / "layer-format-1", tmp_path, dirs_exist_ok=True)
    result = tilesat.count("12x12", "I3", solver="profile", checkpoint=tmp_path / "parts.jsonl")
    assert result.count == 378875648
    assert result.stats["states"] < tilesat.count("12x12", "I3").stats["states"] / 2


def test_a_stored_manifest_opens():
    [entry] = tilesat.generators.read_manifest(SAMPLES / "manifest-format-1")
    assert (entry.status, entry.count, entry.known_by) == ("tileable", 36, "OEIS A004003")
    assert tilesat.load(entry).digest == entry.digest


if __name__ == "__main__":
    old = SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted({*old, *interface()})))

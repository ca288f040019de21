"""What has been released keeps working: all that the manual shows, and the files that users store.

`samples/public-interface.txt` lists what the manual has shown. Whatever it does not list is free to
change. The other samples are files from earlier releases, and are never rewritten.
"""

import configparser
import inspect
import json
import lzma
import pkgutil
import re
import shutil
import typing
from pathlib import Path

import pytest
from click.testing import CliRunner

import tilesat
from tilesat.cli.app import app

SAMPLES = Path(__file__).with_name("samples")
INTERFACE = SAMPLES / "public-interface.txt"
DOCS = Path(__file__).parents[1] / "docs"
#: How to make an object of each class that sets some of its members in ``__init__``.
EXAMPLES = {
    "Declined": lambda: tilesat.Declined("dlx", "a reason"),
    "LimitReached": lambda: tilesat.LimitReached("time"),
    "SatModel": lambda: tilesat.SatModel("3x3"),
    "CpSatModel": lambda: tilesat.CpSatModel("3x3"),
    "Solver": lambda: tilesat.Solver(),
    "Placements": lambda: tilesat.placements("3x3"),
    "experiments.Report": lambda: tilesat.report(SAMPLES / "runs-format-1.jsonl"),
}


def promised(section):
    """Return the names that a section of the list gives for each of its owners."""
    parser = configparser.ConfigParser()
    parser.optionxform = str  # Keeps the case of the owners' names.
    parser.read(INTERFACE)
    return {owner: set(names.split()) for owner, names in parser[section].items()}


def broken_promises(section, names_of):
    """Return each promised name that ``names_of(owner)`` lacks, as ``"owner: name"``."""
    broken = []
    for owner, names in promised(section).items():
        broken += [f"{owner}: {name}" for name in sorted(names - set(names_of(owner)))]
    return broken


def public(path):
    """Return the object at a path such as ``"experiments.Report"``."""
    return pkgutil.resolve_name(f"tilesat:{path}")


def exports_of(module):
    return pkgutil.resolve_name(module).__all__


def members_of(path):
    kind = public(path)
    members = dir(kind)
    for base in kind.__mro__:
        members += inspect.get_annotations(base)
    if path in EXAMPLES:
        members += dir(EXAMPLES[path]())
    return members


def keywords_of(path):
    function = public(path)
    keywords = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            # The annotation `Unpack[Options]` stands for the keys of that TypedDict.
            annotation = typing.get_type_hints(function)[name]
            for typed_dict in typing.get_args(annotation):
                keywords += typed_dict.__annotations__
        elif parameter.kind is not parameter.POSITIONAL_ONLY:
            keywords.append(name)
    return keywords


def flags_of(command):
    return [flag for parameter in app.commands[command].params for flag in parameter.opts]


def listed_by(command):
    """Return what a listing command prints, by name."""
    printed = CliRunner().invoke(app, [command, "--json"]).stdout
    return {entry["name"]: entry for entry in json.loads(printed)[command]}


def json_examples():
    """Return an object of each kind that the section ``json`` lists."""
    results = [
        tilesat.solve("3x3"),
        tilesat.solve("4x4", certify=True, core=True),
        tilesat.count("3x3", mod=5, by="I3"),
        tilesat.optimize("3x3", goal="max-cover"),
        tilesat.Unknown(cause="time", at_least=1, bounds=(1, 2), best=tilesat.Tiling()),
        tilesat.crosscheck("3x3", solvers=["dlx", "profile"]),
        tilesat.verify("3x3", tilesat.solve("3x3")),
        tilesat.find_path("2x2", "cycle"),
        tilesat.find_path("3x3", "cycle"),
    ]
    examples = {result.status: result.to_json(explain=True) for result in results}
    examples["series"] = tilesat.series("2x4", "I2").to_json()
    examples["recurrence"] = examples["series"]["recurrence"]
    examples["log"] = tilesat.bench("3x3", "dlx", timeout=600)[0]
    return examples


def test_the_promised_names_exist():
    assert broken_promises("names", exports_of) == []


def test_the_promised_members_exist():
    assert broken_promises("members", members_of) == []


def test_the_promised_keywords_exist():
    assert broken_promises("keywords", keywords_of) == []


def test_the_promised_commands_and_flags_exist():
    assert broken_promises("commands", flags_of) == []


def test_the_promised_solvers_and_settings_exist():
    solvers = listed_by("solvers")
    assert broken_promises("solvers", lambda name: solvers[name]["settings"]) == []


def test_the_promised_formulations_exist():
    assert promised("formulations").keys() <= listed_by("formulations").keys()


def test_the_promised_families_and_parameters_exist():
    families = listed_by("families")
    assert broken_promises("families", lambda name: families[name]["parameters"]) == []


def test_the_promised_json_fields_exist():
    examples = json_examples()
    assert broken_promises("json", lambda kind: examples[kind]) == []


def test_the_manual_names_every_public_name():
    page = (DOCS / "reference/api.md").read_text()
    words = set(re.findall(r"\w+", page))
    for module in promised("names"):
        assert set(exports_of(module)) - words == set(), f"{module} exports more than is documented"


def test_every_public_name_is_promised():
    # A function may be exported by its own package as well as by `tilesat`.
    on_the_list = set().union(*promised("names").values())
    for module in promised("names"):
        assert set(exports_of(module)) - on_the_list == set(), f"add these to {INTERFACE.name}"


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


@pytest.mark.parametrize(
    "name", ["area", "conjugacy", "drat", "hall", "height", "lrat", "parity", "weights", "word"]
)
def test_a_stored_certificate_still_verifies(name):
    folder = SAMPLES / "certificates-format-1"
    verdict = tilesat.verify(folder / f"{name}.instance.json", folder / f"{name}.json")
    kind = "drat" if name == "height" else name
    assert verdict.reason == f"the {kind} certificate shows that there is no tiling"


def test_a_stored_certificate_with_its_proof_apart_still_verifies():
    folder = SAMPLES / "certificates-format-2"
    verdict = tilesat.verify(folder / "region.json", folder / "a.json")
    assert verdict.reason == "the drat certificate shows that there is no tiling"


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

"""Every export, with rules and goals, as a real program reads it."""

import re
import shutil
import subprocess
from contextlib import suppress
from random import Random

import pytest
import reference
from differential.drawing import FLAGS, draw_instance
from instances_for_tests import ask
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from tilesat import export, load
from tilesat.model import Count


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs the program {program}")


def cases(seeds):
    """Yield an instance with small weights, a goal, and the packings that the goal is about."""
    for random in map(Random, seeds):
        instance, goal = draw_instance(random), random.choice(FLAGS["optimize"]["goal"])
        kind = {"partial": goal == "max-cover", "maximal": goal == "min-maximal"}
        if all(piece.weight < 100 for piece in instance.pieces):
            with suppress(reference.TooMany):
                yield instance, goal, reference.packings(instance, **kind, most_nodes=2000)


def best(instance, goal, packings):
    values = (reference.value(instance, packing, goal) for packing in packings)
    return (max if goal.startswith("max") else min)(values, default=None)


def value_of(text, cost):
    constant, sign = re.search(r"value = (-?\d+) ([+-]) cost", text).groups()
    return int(constant) + int(f"{sign}1") * cost


def run(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True).stdout


@needs("glpsol")
def test_glpk_finds_the_optimum_of_the_lp_file(tmp_path):
    for instance, goal, packings in cases(range(120)):
        export(instance, to="lp", goal=goal, path=tmp_path / "a.lp")
        run("glpsol", "--lp", tmp_path / "a.lp", "-o", tmp_path / "out")
        status, value = re.search(
            r"Status: +INTEGER (\w+)\nObjective: +value = (\S+)", (tmp_path / "out").read_text()
        ).groups()
        (tmp_path / "out").unlink()
        assert {"OPTIMAL": int(value), "EMPTY": None}[status] == best(instance, goal, packings)


@needs("clasp")
def test_clasp_finds_the_optimum_of_the_wcnf_file():
    for instance, goal, packings in cases(range(120, 240)):
        text = export(instance, to="wcnf", goal=goal)
        printed = run("clasp", text=text)
        [status] = re.findall(r"^s (UNSAT|SAT|OPT)", printed, re.M)
        cost = int([0, *re.findall(r"^o (\d+)", printed, re.M)][-1])
        assert (None if status == "UNSAT" else value_of(text, cost)) == best(
            instance, goal, packings
        )


def test_rc2_reads_the_wcnf_of_2022():
    text = export("5x5", "O4", to="wcnf", goal="max-cover", no_header=True)
    with RC2(WCNF(from_string=text)) as rc2:
        assert rc2.compute() and value_of(text, rc2.cost) == 16 and "p wcnf" not in text


def ruled(seeds):
    for instance in (draw_instance(Random(seed)) for seed in seeds):
        if instance.rules:
            with suppress(reference.TooMany):
                yield instance, len(reference.packings(instance, most_nodes=2000))


@needs("clasp")
def test_the_opb_file_keeps_the_rules():
    for instance, count in ruled(range(200)):
        printed = run("clasp", "0", "-q", text=export(instance, to="opb", short_header=True))
        assert int(re.search(r"Models *: (\d+)", printed)[1]) == count


def test_the_dlx_file_keeps_the_rules_and_is_read_back(tmp_path):
    for instance, count in ruled(range(200, 400)):
        export(instance, to="dlx", path=tmp_path / "a.dlx")
        assert ask(load(tmp_path / "a.dlx"), Count(), "dlx").count == count

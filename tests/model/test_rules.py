import json
from dataclasses import replace
from random import Random

import pytest
import reference
from differential.drawing import draw_instance
from instances_for_tests import ask

import tilesat
from tilesat import Among, Board, Declined, InputError, Instance, Tiling, load
from tilesat.checking.tilings import fault_in
from tilesat.formats.instance_file import dumps
from tilesat.model import Count

WALLS = "I2/fixed,I3/fixed"
CORNER = ("I3", [(0, 0), (0, 1), (0, 2)])


@pytest.mark.parametrize(
    ("board", "pieces", "rule", "count"),
    [
        ("2x13", "I2", "tatami", 129),  # OEIS A068920
        ("4x55", "I2", "tatami", 17974),  # OEIS A068923
        ("7x10", "I2", "tatami", 0),  # Project Euler 256
        ("10x32", WALLS, "tatami", 806844323190414),  # Project Euler 215
        ("8x8", "I2", "fault-free", 25506),  # OEIS A124997
        ("12x12", "I2", "fault-free", 854818404562894),
        ("4x9", "L3", "fault-free:columns", 8),  # OEIS A084477
    ],
)
def test_published_counts(board, pieces, rule, count):
    assert ask(load(board, pieces, rules=rule), Count(), "profile").count == count


def test_a_series_keeps_the_rules():
    found = tilesat.series("2x13", "I2", rules="tatami")
    assert (found.counts[:5], found.counts[-1], found.recurrence) == ((1, 2, 3, 4, 6), 129, None)


def test_counts_by_copies_are_the_published_ones():
    matchings = [1, 24, 224, 1044, 2593, 3388, 2150, 552, 36]  # OEIS A242861
    assert tilesat.count("4x4", "I1,I2", by="i2").by == dict(enumerate(matchings))
    kings = tilesat.count("7x7", "I1,O4", by="O").to_json()  # OEIS A193580
    assert (kings["count"], kings["by"]["9"], kings["by"]["4"]) == ("202841", "3600", "16834")


def test_the_checker_agrees_with_the_reference_on_every_packing():
    verdicts = []
    for instance in (draw_instance(Random(seed)) for seed in range(400)):
        if instance.rules and instance.board.area <= 6:
            plain = replace(instance, rules=())
            allowed, maximal = (
                set(reference.packings(instance, **{kind: True})) for kind in ("partial", "maximal")
            )
            for packing in reference.packings(plain, partial=True)[:15]:
                verdicts.append(fault_in(instance, Tiling(packing), gaps=True) is None)
                assert verdicts[-1] == (packing in allowed)
                full = fault_in(instance, Tiling(packing), gaps=True, maximal=True) is None
                assert full == (packing in maximal)
    assert min(verdicts.count(True), verdicts.count(False)) > 50


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("tatami", "four pieces meet in the 2x2 block at [0, 1]"),
        ("fault-free:rows", "no piece crosses the line between rows 0 and 1"),
        ("fault-free:columns", "no piece crosses the line between columns 1 and 2"),
        ("apart", "two copies of I2 share an edge of cell [0, 0]"),
        (Among([("I2", [(0, 0), (0, 1)])], 0), "exactly 0 of 1 placement, but it uses 1"),
    ],
)
def test_verify_says_how_a_rule_is_broken(rule, reason):
    bricks = Tiling(("I2", [(r, c), (r, c + 1)]) for r in (0, 1) for c in (0, 2))
    verdict = tilesat.verify("2x4", bricks, "I2", rules=rule)
    assert not verdict and reason in verdict.reason


def test_a_packing_is_maximal_if_the_rules_let_nothing_more_in():
    # The maximal independent sets of the 3x3 grid graph.
    assert tilesat.count("3x3", "I1", rules="apart", maximal=True).count == 10
    assert tilesat.optimize("3x3", "I1", rules="apart", goal="min-maximal").value == 3


def test_parts_are_not_solved_apart():
    two = Board((2, 5), holes=[(0, 2), (1, 2)])
    assert tilesat.count(two, "I2", rules="fault-free:rows").count == 3


def test_a_rule_sees_the_tiles_placed_beforehand():
    begun = Instance(Board((1, 3)), "I1,I2", [("I1", [(0, 0)])], rules="apart")
    assert tilesat.count(begun).count == 1


def test_a_refutation_that_needs_the_rule_holds_for_that_instance_alone():
    answer = tilesat.solve("4x4", "I2", rules="fault-free", certify=True)
    assert tilesat.verify("4x4", answer, "I2", rules="fault-free")
    assert not tilesat.verify("4x4", answer, "I2")


def test_a_solver_that_declares_nothing_declines_rules():
    class Old(tilesat.Solver):
        name = "old"

        def count(self, instance, question, run):
            return 36

    assert tilesat.count("4x4", "I2", solver=Old()).count == 36
    with pytest.raises(Declined, match="does not honour the rule tatami"):
        tilesat.count("4x4", "I2", solver=Old(), rules="tatami")


def test_the_checker_catches_a_rule_whose_constraints_say_too_little():
    class Lax(tilesat.Rule):
        def constraints(self, placements):
            return []

        def allows(self, instance, tiling):
            return False

    with pytest.raises(tilesat.WrongAnswer, match="breaks the rule Lax"):
        tilesat.solve("2x2", "I2", rules=Lax())


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        (lambda: ([99], 0, 1), "99 is not the literal of a placement"),
        (lambda: [1, 2], r"must be \(literals, least, most\)"),
        (lambda: 1 / 0, r"ZeroDivisionError: .*test_rules\.py, line"),
    ],
)
def test_a_faulty_rule_gets_a_short_error(constraint, message):
    class Faulty(tilesat.Rule):
        def constraints(self, placements):
            yield constraint()

    with pytest.raises(InputError, match=message):
        tilesat.export("2x2", "I2", rules=Faulty())


def test_only_a_file_with_rules_is_format_2():
    ruled = load("6x6", rules=["Tatami", Among([CORNER, CORNER], (0, None)), "apart:i3"])
    assert json.loads(dumps(ruled))["format"] == 2 and load(dumps(ruled)) == ruled
    assert json.loads(dumps(load("6x6")))["format"] == 1
    assert load("6x6").digest != ruled.digest == replace(ruled, rules=ruled.rules[::-1]).digest


def test_the_digest_of_a_users_rule_is_that_of_its_constraints():
    def digest(most):
        class Few(tilesat.Rule):
            def constraints(self, placements):
                yield [1, 2, 3], 0, most

        return load("3x3", rules=Few()).digest

    assert digest(1) == digest(1) != digest(2)


def test_boards_and_pieces_as_lists_of_cells():
    hook = {"name": "hook", "cells": [[5, 5], [5, 6], [6, 5]]}
    instance = load({"board": {"cells": [[0, 1], [1, 1], [1, 2]]}, "pieces": [hook]})
    assert instance.board == load(".#.\n.##").board
    assert instance.pieces[0].cells == ((0, 0), (0, 1), (1, 0))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": ["tatamy"]}, "there is no rule 'tatamy'"),
        ({"rules": ["apart:"]}, "there is no rule 'apart:'"),
        ({"rules": ["apart:L3"]}, "'L3' is not one of the pieces, which are I3"),
        ({"rules": ["fault-free:row"]}, "one of layers, rows, columns, not 'row'"),
        ({"rules": ["fault-free:layers"]}, "a flat board has no layers"),
        ({"rules": [{"among": []}]}, "needs the key 'count'"),
        ({"rules": [{"among": [], "count": [2, 1]}]}, "must be at least 2"),
        (
            {"rules": [{"among": [{"piece": "I3", "cells": [[0, 0]]}], "count": 0}]},
            "not an allowed",
        ),
        ({"board": {"cells": [[0, -1]]}}, r"\[0, -1\] is outside"),
        ({"board": {"cells": [[0, 0]], "picture": ["#"]}}, "either a size or a picture"),
    ],
)
def test_bad_rules_and_cells_are_named(change, message):
    with pytest.raises(InputError, match=message):
        load({"board": {"size": [3, 3]}} | change)


def test_by_is_refused_where_a_symmetry_swaps_the_piece():
    with pytest.raises(InputError, match="swaps 1x2 with 2x1"):
        tilesat.count("4x4", "1x2/fixed,2x1/fixed", by="1x2", distinct="all")

"""A plug-in that is written on the public bases alone can do what a built-in solver does."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

import tilesat
from tilesat import trees

KNUTH = "a b c d e f g\nc e\na d g\nb c f\na d f\nb g\nd e g\n"


def options_of(cover):
    return [
        set(cover.items[a:b].tolist()) for a, b in zip(cover.start, cover.start[1:], strict=False)
    ]


class FirstItem(tilesat.CoverSolver):
    name = "first-item"

    def solutions(self, cover, run):
        options = options_of(cover)

        def extend(free, chosen):
            if not free:
                yield np.array(chosen, int)
                return
            for j, option in enumerate(options):
                if min(free) in option and option <= free:
                    yield from extend(free - option, [*chosen, j])

        return extend(set(range(cover.n_items)), [])


class FirstItemTree(trees.Tree):
    revision = "first item 1"

    def new_state(self):
        return {}

    def walk(self, state, control):
        if "solutions" not in state:
            state["solutions"] = self.extend(set(range(self.cover.n_items)), [], control)
        for chosen in state["solutions"]:
            control[trees.FOUND] += 1
            if control[trees.PAUSE]:
                state["chosen"] = chosen
                control[trees.LEVEL] = len(chosen)
                return True
        return False

    def extend(self, free, chosen, control):
        control[trees.NODES] += 1
        if len(chosen) == control[trees.DEPTH]:
            control[trees.SEEN] += 1
            if control[trees.SEEN] % control[trees.SHARDS] != control[trees.SHARD]:
                return
        if not free:
            if len(chosen) >= control[trees.DEPTH] or control[trees.SHARD] == 0:
                yield chosen
            return
        for j, option in enumerate(options_of(self.cover)):
            if min(free) in option and option <= free:
                yield from self.extend(free - option, [*chosen, j], control)

    def chosen(self, state, level):
        return np.array(state["chosen"], int)


class FirstItemSearch(tilesat.SearchSolver):
    name = "first-item-search"

    def tree(self, cover):
        return FirstItemTree(trees.strict(cover))


class LineCounter(tilesat.ProgramSolver):
    """Hands its program a line for each option."""

    name = "line-counter"
    questions = frozenset({"count"})

    def count_solutions(self, cover, run):
        return int(self.call(["option\n"] * cover.n_options, run).answer)


@pytest.mark.parametrize("solver", [FirstItem(), FirstItemSearch()])
def test_a_solver_of_covers_takes_boards_symmetries_and_files(solver):
    asked = {"solver": solver, "presolve": False}
    assert tilesat.count("4x4", "I2", **asked).count == 36
    assert tilesat.count("4x4", "I2", distinct="all", **asked).count == 9
    assert tilesat.count("2x2", "I1,I2", by="I2", **asked).by == {0: 1, 1: 4, 2: 2}
    assert tilesat.solve(KNUTH, **asked).to_json()["options"] == [
        ["c", "e"],
        ["a", "d", "f"],
        ["b", "g"],
    ]


def test_a_tree_is_cut_into_shards_for_threads_and_checkpoints(tmp_path):
    asked = {"solver": FirstItemSearch(), "presolve": False, "checkpoint": tmp_path / "parts.jsonl"}
    assert tilesat.count("3x4", "I2", jobs=2, **asked).count == 11
    resumed = tilesat.count("3x4", "I2", **asked)
    assert (resumed.count, resumed.stats.get("nodes", 0)) == (11, 0)


def test_a_program_is_handed_its_text():
    solver = LineCounter(program=sys.executable, args="-c 'print(len([*open(0)]))'")
    assert tilesat.count("2x3", "I2", solver=solver, presolve=False).count == 7


@pytest.mark.parametrize("asked", [{"pieces": "I2", "rules": "tatami"}, {"pieces": "I2:2,O4:0-3"}])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_count_that_ignores_rules_or_piece_counts_is_a_wrong_answer(asked, weighted):
    with pytest.raises(tilesat.WrongAnswer, match="multiplicities or constraints"):
        tilesat.count("4x4", **asked, weighted=weighted, solver=FirstItem(), presolve=False)


@pytest.mark.parametrize(
    ("board", "asked", "count"),
    [
        ("2x4", {"pieces": "I2"}, 5),
        ("2x4", {"pieces": "I2", "rules": "tatami"}, 4),
        ("2x2", {"pieces": "I1,I2:1"}, 4),
        ("2x4", {"pieces": "I2", "distinct": "all"}, 4),
    ],
)
def test_the_solver_on_the_architecture_page_works(board, asked, count):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    module = {"__name__": "subsets"}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], module)
    assert tilesat.count(board, **asked, solver=module["SOLVER"](), presolve=False).count == count

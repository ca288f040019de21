from stunts import at_any_speed

import tilesat


class OffByOne(tilesat.Solver):
    name = "off-by-one"

    def count(self, instance, question, run):
        return 37


def test_a_wrong_count_is_a_disagreement():
    result = tilesat.crosscheck("4x4", "I2", solvers=["dlx", OffByOne()], timeout=600)
    assert (result.status, result.counts) == ("disagree", {"dlx": 36, "off-by-one": 37})


@at_any_speed
def test_one_answer_is_no_agreement(scale):
    solvers = ["determinant", "sat", "sat:kissat404"]
    result = tilesat.crosscheck("14x14", "I2", solvers=solvers, timeout=2 * scale)
    assert result.status == "unknown"
    assert [*map(list, (result.counts, result.cut_off, result.declined))] == [[s] for s in solvers]


def test_every_solver_that_can_is_asked():
    counted = tilesat.crosscheck("4x4", "I2", timeout=60)
    assert counted.status == "agree"
    assert counted.counts.keys() >= {"sat", "cpsat", "dlx", "profile", "backtrack", "determinant"}
    best = tilesat.crosscheck("5x5", "I2", goal="min-maximal", timeout=60)
    assert best.counts == dict.fromkeys(
        ["blockers", "cpsat", "maxsat", "mip", "profile", "truncated"], 9
    )

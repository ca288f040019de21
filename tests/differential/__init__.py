"""A seeded differential tester, after CaDiCaL's mobical.

`drawing` makes an instance and a question with its flags. `oracle` says, by plain search, what a
right answer looks like. The case is put to every solver in the registry that takes it, with
presolve on and off, and `shrinking` cuts a case that fails down to one that a person can read.
`covers` does all three for exact covers that have no board.
"""

import contextlib
from collections import Counter
from random import Random

import reference

import tilesat
from differential.drawing import draw_case, draw_strategies
from differential.oracle import judge_of
from differential.shrinking import shrunk


class Difference(Exception):
    """A solver and the reference disagree. The message holds the call that repeats it."""

    def __init__(self, case, strategy, fault):
        super().__init__(f"{case.as_python(strategy)}\n# {fault}")
        self.case, self.strategy = case, strategy


def fault_in(case, strategy, is_right):
    """Return what is wrong with a strategy's answer, or None. A refusal raises `Declined`."""
    try:
        answer = case.ask(strategy)
        return None if is_right(answer) else f"gives {answer!r:.2000}"
    except tilesat.Declined:
        raise
    except Exception as error:
        return f"raises {error!r}"


def compare(case, strategies):
    """Return the strategies that answered, all rightly, or raise a shrunk `Difference`."""
    is_right, answered = judge_of(case), []
    for strategy in strategies:
        with contextlib.suppress(tilesat.Declined):
            if fault_in(case, strategy, is_right):
                raise _smallest(case, strategy)
            answered.append(strategy)
    return answered


def _smallest(case, strategy):
    def fault(smaller):
        with contextlib.suppress(tilesat.Declined, reference.TooMany):
            return fault_in(smaller, strategy, judge_of(smaller))

    case = shrunk(case, fault)
    return Difference(case, strategy, fault(case) or "failed once, but not when it was repeated")


def run(seeds, solvers=None, seen=None, draw=draw_case):
    """Test one case for each seed, and return the number of comparisons by solver and question.

    ``solvers`` are classes that replace the registry's. A case in the set ``seen`` is passed over.
    """
    comparisons, seen = Counter(), set() if seen is None else seen
    for random in map(Random, seeds):
        case = draw(random)
        if case.key not in seen:
            seen.add(case.key)
            with contextlib.suppress(reference.TooMany):
                answered = compare(case, draw_strategies(random, case, solvers))
                comparisons.update((each.solver.name, case.question) for each in answered)
    return comparisons

"""The part of an experiment that a report is about, and the planned runs there that it lacks.

A run that was planned and never logged says nothing about its strategy. So the tasks that lack one
are left out for all strategies alike, and the scores still compare like with like.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Self

from tilesat.arguments import text
from tilesat.errors import InputError, printable, shortened
from tilesat.experiments.running.plans import planned_keys
from tilesat.experiments.running.records import Key, Plan, Record, key_of, task_of

#: The list of names in an error is cut to so many characters.
_LIST_WIDTH = 400


class Scope(NamedTuple):
    """Some ``strategies`` in normal form, on the instances with some ``digests``. None is all."""

    strategies: set[str]
    digests: set[str]

    @classmethod
    def of(
        cls, names: Iterable[str], runs: list[Record], plans: list[Plan], labels: Mapping[str, str]
    ) -> Self:
        """Look up the names of strategies, families and instances, or the ``labels`` for those."""
        scope = cls(set(), set())
        for name in names:
            spellings = {text(name, "each of only")}
            spellings |= {old for old, label in labels.items() if label == name}
            strategies = {run["strategy"] for run in runs if spellings & _strategy_names(run)}
            digests = {run["digest"] for run in runs if spellings & _instance_names(run)}
            if not strategies and not digests:
                raise _unknown_name(name, runs)
            for plan in plans:  # A family has instances whose runs are all missing, too.
                digests.update(*(plan["instances"].get(family, ()) for family in spellings))
            scope.strategies.update(strategies)
            scope.digests.update(digests)
        return scope

    def has_instance(self, digest: str) -> bool:
        """Say whether an instance is in the scope."""
        return not self.digests or digest in self.digests

    def has(self, key: Key) -> bool:
        """Say whether a run is in the scope."""
        (digest, _, _), strategy = key
        return self.has_instance(digest) and (not self.strategies or strategy in self.strategies)


def _strategy_names(run: Record) -> set[str]:
    return {run["solver"], run["strategy"]}


def _instance_names(run: Record) -> set[str]:
    return {run["family"] or "other", run["instance"]}


def _unknown_name(name: str, runs: list[Record]) -> InputError:
    known = sorted({run["solver"] for run in runs}) + sorted({run["family"] for run in runs} - {""})
    choices = shortened("; ".join(known), _LIST_WIDTH)
    return InputError(
        printable(f"no strategy, family or instance is called {name!r}; the runs have {choices}")
    )


def missing_runs(plans: list[Plan], runs: list[Record], scope: Scope) -> set[Key]:
    """Return the planned runs in a scope that are not among some runs."""
    if not plans:
        return set()
    held = set(map(key_of, runs))
    planned = (key for plan in plans for key in planned_keys(plan))
    return {key for key in planned if key not in held and scope.has(key)}


def comparable(runs: list[Record], missing: set[Key]) -> list[Record]:
    """Return the runs on the tasks for which none of their strategies has a run ``missing``.

    If that would leave nothing, the strategies with the fewest runs are left out instead.
    """
    if not missing:
        return runs
    by_number_of_runs = [name for name, _ in Counter(run["strategy"] for run in runs).most_common()]
    while True:
        strategies = set(by_number_of_runs)
        incomplete = {task for task, strategy in missing if strategy in strategies}
        complete = [run for run in runs if task_of(run) not in incomplete]
        if kept := [run for run in complete if run["strategy"] in strategies]:
            return kept
        by_number_of_runs.pop()


def about_missing(missing: set[Key], runs: list[Record], scored: list[Record]) -> Iterator[str]:
    """Yield a note on the ``missing`` runs, and on those that are therefore not ``scored``."""
    if not missing:
        return
    are = "run is" if len(missing) == 1 else "runs are"
    yield f"{len(missing):,} planned {are} missing from these logs, and not scored"
    if len(scored) < len(runs):
        yield f"so that like is compared with like, {len(runs) - len(scored):,} more are left out"

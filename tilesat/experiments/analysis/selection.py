"""Which of the logged runs a report scores, and under what names.

A *strategy* is a solver with its settings. Three fields of a run say which was used:

- ``solver``: the strategy as the user wrote it. Reports show this, and `relabel` replaces it.
- ``strategy``: its normal form, which is the same however it was written. Runs are matched by this.
- ``code``: a hash of any plug-in or outside program that it uses, or else ``None``.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from tilesat.arguments import text
from tilesat.errors import InputError, printable
from tilesat.experiments.running.judging import Disagreement, judged
from tilesat.experiments.running.records import Record, is_outdated, runs_that_count


class Selection(NamedTuple):
    """The runs that count, and what was found in choosing them."""

    #: One run for each task and strategy, with faulty answers marked in ``outcome``.
    runs: list[Record]
    disagreements: list[Disagreement]
    #: For each strategy as written, how many runs are left out since its code has changed.
    outdated: Counter[str]


def select(runs: list[Record], *, cold: bool) -> Selection:
    """Drop the runs of outdated code, judge the others, and keep one of each repeated run.

    A run is outdated if the latest run of its strategy has another ``code``.

    A *cold* run started a new interpreter, so its elapsed time includes the whole start-up. Among
    repeats, cold runs are preferred if ``cold`` is true, and the others if it is false.
    """
    by_time = sorted(runs, key=lambda run: run["finished"])
    newest_code = {run["strategy"]: run["code"] for run in by_time if run["code"]}
    current = [run for run in runs if not is_outdated(run, newest_code)]
    left_out = Counter(run["solver"] for run in runs if is_outdated(run, newest_code))
    marked, disagreements = judged(current)
    chosen = runs_that_count(marked, cold=cold)
    return Selection(list(chosen.values()), disagreements, left_out)


def relabel(runs: list[Record], labels: Mapping[str, str]) -> None:
    """Rename strategies and families in the runs, in place.

    ``labels`` maps old names to new. A strategy's old name may be as written, or in normal form.
    """
    if not labels:
        return
    normal_form = {}
    for run in runs:
        normal_form[run["solver"]] = run["strategy"]
        normal_form[run["strategy"]] = run["strategy"]
    _refuse_unknown_names(runs, labels)

    label_of_strategy = {}
    for name, label in labels.items():
        text(label, "a label")
        if name in normal_form:
            label_of_strategy[normal_form[name]] = label
    for run in runs:
        run["solver"] = label_of_strategy.get(run["strategy"], run["solver"])
        run["family"] = labels.get(run["family"], run["family"])
    _refuse_shared_labels(runs, labels)


def _refuse_unknown_names(runs: list[Record], labels: Mapping[str, str]) -> None:
    solvers = {run["solver"] for run in runs}
    families = {run["family"] for run in runs}
    known = solvers | families | {run["strategy"] for run in runs}
    for name in labels:
        if name not in known:
            choices = "; ".join(sorted(solvers | (families - {""})))
            raise InputError(
                printable(f"there is nothing called {name!r} to label, only {choices}")
            )


def _refuse_shared_labels(runs: list[Record], labels: Mapping[str, str]) -> None:
    for label in labels.values():
        strategies = {run["strategy"] for run in runs if run["solver"] == label}
        if len(strategies) > 1:
            raise InputError(f"two strategies would both be called {label!r}")

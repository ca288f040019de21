"""An experiment as a scenario of ASlib, the format in which algorithm selectors are compared.

A *step* of a scenario gives all of its features on an instance, or none. So the features of one
group make several steps if they are lacking on different instances.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from tilesat import __version__
from tilesat.errors import InputError
from tilesat.experiments.analysis.hardness import FeatureTable
from tilesat.experiments.analysis.scoreboard import Scoreboard, question_of
from tilesat.experiments.analysis.selector import folds_of
from tilesat.files import StrPath, write_file, writing
from tilesat.model import Array
from tilesat.tables import Table

#: ASlib's word for each outcome. Any other outcome is ``other``.
_RUN_STATUS = {
    "answer": "ok",
    "timeout": "timeout",
    "budget": "timeout",
    "memout": "memout",
    "declined": "not_applicable",
    "crash": "crash",
}
_RUN_STATUSES = "{ok, timeout, memout, not_applicable, crash, other}"
_STEP_STATUSES = "{ok, timeout, memout, presolved, crash, other, unknown}"
#: ASlib asks for names of algorithms that are no longer than this.
_LONGEST_ALGORITHM = 15
_UNKNOWN = "?"
#: The columns with which each file begins.
_FIRST_COLUMNS = {"instance_id": "STRING", "repetition": "NUMERIC"}


class _Step(NamedTuple):
    """Some ``features`` that are ``known`` on the same instances, and their cost on each."""

    group: str
    features: list[str]
    known: Array
    seconds: Array


def write_scenario(folder: StrPath, board: Scoreboard, features: FeatureTable) -> None:
    """Write the files of a scenario, which is named after its folder."""
    questions = sorted({question_of(task) for task in board.tasks})
    if len(questions) > 1:
        raise InputError(
            f"a scenario is about one question, and the runs ask {', '.join(questions)}"
        )
    with writing(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    [name] = _identifiers([Path(folder).resolve().name])
    for file, text in _Scenario(name, board, features).files().items():
        write_file(Path(folder, file), text)


class _Scenario:
    def __init__(self, name: str, board: Scoreboard, features: FeatureTable) -> None:
        self._name = name
        self._board = board
        self._features = features
        self._instances = _identifiers([run["instance"] for run in features.instances])
        self._algorithms = _identifiers(board.solvers, _LONGEST_ALGORITHM)
        steps = _steps(features)
        self._steps = dict(zip(_identifiers([step.group for step in steps]), steps, strict=True))
        names = [feature for step in steps for feature in step.features]
        self._column_of = dict(zip(names, _identifiers(names), strict=True))
        [self._measure] = _identifiers([board.metric or "runtime"])

    def files(self) -> dict[str, str]:
        """Return the text of each file, by its name."""
        steps = self._steps.items()
        values = {column: self._features.values[name] for name, column in self._column_of.items()}
        statuses = {name: np.where(step.known, "ok", "other") for name, step in steps}
        costs = {name: step.seconds for name, step in steps}
        folds = {"fold": 1 + folds_of(len(self._instances))}
        return {
            "description.txt": yaml.safe_dump(self._description(), sort_keys=False),
            "readme.txt": self._readme(),
            "algorithm_runs.arff": self._algorithm_runs(),
            "feature_values.arff": self._by_instance("FEATURE_VALUES", values),
            "feature_runstatus.arff": self._by_instance(
                "FEATURE_RUNSTATUS", statuses, _STEP_STATUSES
            ),
            "feature_costs.arff": self._by_instance("FEATURE_COSTS", costs),
            "cv.arff": self._by_instance("CV", folds),
            "ground_truth.arff": self._ground_truth(),
        }

    def _description(self) -> dict[str, Any]:
        board = self._board
        gigabytes = [run["memory"] for run in board.tasks if run["memory"]]
        first_of_group: dict[str, str] = {}
        steps: dict[str, dict[str, list[str]]] = {}
        for name, step in self._steps.items():
            steps[name] = {"provides": [self._column_of[each] for each in step.features]}
            if first_of_group.setdefault(step.group, name) != name:
                steps[name]["requires"] = [first_of_group[step.group]]
        return {
            "scenario_id": self._name,
            "performance_measures": [self._measure],
            "maximize": [False],
            "performance_type": ["solution_quality" if board.metric else "runtime"],
            "algorithm_cutoff_time": int(board.timeout)
            if board.timeout % 1 == 0
            else board.timeout,
            "algorithm_cutoff_memory": round(1000 * min(gigabytes)) if gigabytes else _UNKNOWN,
            "features_cutoff_time": _UNKNOWN,
            "features_cutoff_memory": _UNKNOWN,
            "number_of_feature_steps": len(steps),
            "feature_steps": steps,
            "default_steps": list(steps),
            "features_deterministic": list(self._column_of.values()),
            "features_stochastic": [],
            "metainfo_algorithms": {
                algorithm: {"configuration": solver, "deterministic": False}
                for algorithm, solver in zip(self._algorithms, board.solvers, strict=True)
            },
            # The format's validator takes the algorithms from these two lists.
            "algorithms_deterministic": [],
            "algorithms_stochastic": self._algorithms,
        }

    def _readme(self) -> str:
        pairs = list(zip(self._algorithms, self._board.solvers, strict=True))
        return (
            f"Tiling problems, run by tilesat {__version__}.\n"
            f"The measure is {self._board.scale.unit}, and a repetition is one solver seed.\n"
            "A run without an answer costs the limit, or twice that if the measure is no time.\n"
            "The status `other` marks a run that is missing or whose answer was wrong,\n"
            "and features that do not apply or were cut off.\n\n"
            + Table(["algorithm", "strategy"], pairs, text_columns=2).text()
        )

    def _algorithm_runs(self) -> str:
        board = self._board
        costs = board.charged if board.metric else np.minimum(board.costs, board.scale.limit)
        repetitions: Counter[int] = Counter()
        rows = []
        for task, instance in enumerate(board.instances.tolist()):
            repetitions[instance] += 1
            first = self._instances[instance], repetitions[instance]
            for row, algorithm in enumerate(self._algorithms):
                status = _RUN_STATUS.get(board.outcomes[row, task], "other")
                rows.append([*first, algorithm, costs[row, task], status])
        columns = {"algorithm": "STRING", self._measure: "NUMERIC", "runstatus": _RUN_STATUSES}
        return self._arff("ALGORITHM_RUNS", _FIRST_COLUMNS | columns, rows)

    def _ground_truth(self) -> str:
        words = {"tileable": "SAT", "untileable": "UNSAT"}
        answer_of = dict(zip(self._board.instances.tolist(), self._board.answers, strict=True))
        rows = [
            [name, words.get(answer_of[number], _UNKNOWN)]
            for number, name in enumerate(self._instances)
        ]
        return self._arff(
            "GROUND_TRUTH", {"instance_id": "STRING", "SATUNSAT": "{SAT, UNSAT}"}, rows
        )

    def _by_instance(self, relation: str, columns: dict[str, Array], kind: str = "NUMERIC") -> str:
        cells = zip(self._instances, *columns.values(), strict=True)
        rows = [[instance, 1, *values] for instance, *values in cells]
        return self._arff(relation, _FIRST_COLUMNS | dict.fromkeys(columns, kind), rows)

    def _arff(self, relation: str, columns: dict[str, str], rows: Iterable[Sequence[Any]]) -> str:
        """Return an ARFF file. No value needs quotes, since all names are `_identifiers`."""
        lines = [f"@RELATION {relation}_{self._name}", ""]
        lines += [f"@ATTRIBUTE {name} {kind}" for name, kind in columns.items()]
        lines += ["", "@DATA"]
        lines += [",".join(map(_arff_value, row)) for row in rows]
        return "\n".join(lines) + "\n"


def _arff_value(value: Any) -> str:
    if isinstance(value, float):
        return _UNKNOWN if math.isnan(value) else f"{value:.10g}"
    return str(value)


def _steps(features: FeatureTable) -> list[_Step]:
    """Return the steps. The first of each group is known most often, and bears the group's cost."""
    group_of = {name: group for group, names in features.groups.items() for name in names}
    alike: dict[tuple[str, bytes], list[str]] = {}
    for name, values in features.values.items():
        alike.setdefault((group_of.get(name, "logged"), np.isnan(values).tobytes()), []).append(
            name
        )
    unpaid = dict(features.seconds)
    steps = []
    for (group, gaps), names in sorted(alike.items(), key=lambda item: sum(item[0][1])):
        known = ~np.frombuffer(gaps, bool)
        seconds = np.nan_to_num(unpaid.pop(group, np.zeros(len(known))))
        steps.append(_Step(group, names, known, seconds))
    return steps


def _identifiers(names: Iterable[str], longest: int = 200) -> list[str]:
    """Return a different word of ASCII letters, digits and underscores for each name.

    >>> _identifiers(["cpsat:formulation=height", "a b", "a,b", "6x6", "repetition"], longest=12)
    ['cpsat_height', 'a_b', 'a_b_2', 'x6x6', 'repetition_2']
    """
    taken = dict.fromkeys([*_FIRST_COLUMNS, "algorithm", "runstatus"], 1)
    words = []
    for name in names:
        plain = re.sub("[^A-Za-z0-9]+", "_", name)
        stem = plain if plain[:1].isalpha() else "x" + plain
        if len(stem) > longest:  # Strategies mostly differ in their first word or in their last.
            stem = f"{stem[:5]}_{stem[6 - longest :]}"
        word = stem
        while word in taken:
            taken[stem] += 1
            ending = f"_{taken[stem]}"
            word = stem[: longest - len(ending)] + ending
        taken[word] = 1
        words.append(word)
    return words

"""All that some runs show. What takes time is worked out when it is first asked for."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, cast, get_args

from tilesat.arguments import listed, of_type, one_of, text
from tilesat.errors import InputError, printable
from tilesat.experiments.analysis import growth, inference, portfolio, selector
from tilesat.experiments.analysis.caveats import caveats, left_out
from tilesat.experiments.analysis.conclusion import conclusion
from tilesat.experiments.analysis.growth import Growth
from tilesat.experiments.analysis.hardness import FeatureTable, Predictor, predictors
from tilesat.experiments.analysis.inference import Comparison
from tilesat.experiments.analysis.portfolio import Contribution, Portfolio
from tilesat.experiments.analysis.scope import Scope, about_missing, comparable, missing_runs
from tilesat.experiments.analysis.scoreboard import Scoreboard
from tilesat.experiments.analysis.scores import (
    Clock,
    Score,
    default_clock,
    default_metric,
    fair_timeout,
    with_statistic,
)
from tilesat.experiments.analysis.selection import relabel, select
from tilesat.experiments.analysis.selector import Selector
from tilesat.experiments.instance_features.rows import FeatureRow
from tilesat.experiments.running.plans import plans_in
from tilesat.experiments.running.records import Record, is_starved, key_of

_METHOD_FOR_COUNTS = (
    "PAR-2 charges a count that was cut off twice the limit. The order of the ranking, the ratios "
    "and the tests charge it the limit times 1 + its shortfall: the share of the digits that its "
    "lower bound lacks."
)


class Findings:
    """Runs, judged and scored. The runs are relabelled in place, so they must be nobody else's."""

    def __init__(
        self,
        records: list[Record],
        feature_rows: list[FeatureRow],
        *,
        timeout: float | None,
        clock: Clock | None,
        metric: str | None,
        labels: Mapping[str, str],
        only: str | Iterable[str],
    ) -> None:
        clock, metric = _clock_or_metric(clock, metric)
        of_type(labels, Mapping, "labels", "a dictionary")
        plans = plans_in(records)
        names = [only] if isinstance(only, str) else listed(only, "only")
        scope = Scope.of(names, records, plans, labels)
        relabel(records, labels)
        # All runs are judged, since one outside the scope may refute one inside. `elapsed` is meant
        # to include start-up, all of which only a cold run has.
        selection = select(records, cold=clock == "elapsed")
        in_scope = [run for run in selection.runs if scope.has(key_of(run))]
        if not in_scope:
            raise InputError("those strategies have no runs on those instances")
        if clock is None and metric is None and timeout is None:
            metric = default_metric(in_scope)
        if clock is None:
            clock = default_clock(in_scope)

        #: The instances whose answers do not fit together.
        self.disagreements = [d for d in selection.disagreements if scope.has_instance(d.digest)]
        #: One run for each task and strategy, with faulty answers marked in ``outcome``.
        self.runs = with_statistic(in_scope, metric) if metric else in_scope
        missing = missing_runs(plans, in_scope, scope)
        #: The number of planned runs that no log holds.
        self.missing = len(missing)
        scored = comparable(self.runs, missing)
        #: The time limit that the scores are for.
        self.timeout = fair_timeout(scored, timeout)
        self.board = Scoreboard(scored, self.timeout, clock, metric)
        self.feature_table = FeatureTable(self.board, feature_rows)
        #: The strategies' scores, best first.
        self.ranking = self.board.ranking()
        #: The score of always picking the fastest strategy.
        self.virtual_best = self.board.virtual_best()
        #: A ranking for each family of instances.
        self.families = self._rankings_by_family()
        notes = [
            *about_missing(missing, self.runs, scored),
            *left_out(selection._replace(runs=in_scope), self.board, self.runs),
            *caveats(scored, self.board, self.ranking),
        ]
        unmeasured = self.board.n_instances - self.feature_table.n_measured
        if feature_rows and unmeasured:
            notes.append(f"the features lack {unmeasured:,} of the instances")
        #: What a reader should know before trusting the scores.
        self.notes = [printable(note) for note in notes]

    def _rankings_by_family(self) -> dict[str, list[Score]]:
        families = self.board.families()
        if len(families) == 1:
            return dict.fromkeys(families, self.ranking)
        return {family: self.board.ranking(tasks) for family, tasks in families.items()}

    @property
    def solvers(self) -> list[str]:
        """The strategies' names, best first."""
        return [score.solver for score in self.ranking]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Each strategy against each that ranks below it."""
        return self.board.comparisons(self.solvers)

    @cached_property
    def growth(self) -> list[Growth]:
        """The growth rate of each strategy in each family, where there are runs enough."""
        return list(growth.growth_rates(self.board, self.solvers))

    @cached_property
    def portfolio(self) -> list[Contribution]:
        """What each strategy adds to the others, the greatest Shapley value first."""
        return portfolio.contributions(self.board.solvers, self.board.charged, self.board.penalty)

    @cached_property
    def best_portfolios(self) -> list[Portfolio]:
        """The best portfolio of each size, up to the first that equals the virtual best."""
        rows = [self.board.row(solver) for solver in self.solvers]
        return list(portfolio.best_portfolios(self.solvers, self.board.charged[rows]))

    @cached_property
    def predictors(self) -> list[Predictor]:
        """The features, ranked by how well they predict the cost."""
        return predictors(self.board, self.feature_table)

    @property
    def why_no_selector(self) -> str | None:
        """Why there is no `selector`, if there is none."""
        return selector.why_no_selector(self.board, self.feature_table)

    @cached_property
    def selector(self) -> Selector | None:
        """What it would gain to pick a strategy by the features."""
        if self.why_no_selector:
            return None
        return selector.cross_validated(self.board, self.feature_table)

    @property
    def summary(self) -> str:
        """What was measured, in one line."""
        board = self.board
        sizes = [
            _counted(int((board.outcomes != "missing").sum()), "run"),
            _counted(board.n_instances, "instance"),
            _counted(len({task["seed"] for task in board.tasks}), "seed"),
            _counted(len(self.ranking), "solver"),
        ]
        line = f"{', '.join(sizes)}; limit {self.timeout:g} s"
        if board.clock == "cpu_seconds":
            line += " of CPU time"
        line += ", start-up included" if board.clock == "elapsed" else ", start-up left out"
        if board.metric:
            line += f"; scored by {board.metric}, up to {board.scale.limit:,.10g}"
        return printable(line)

    @property
    def conclusion(self) -> str:
        """What the tests say about the strategy that ranks first, in a sentence or two."""
        return conclusion(self.ranking[0].solver, self.comparisons, self.board)

    @property
    def method(self) -> str:
        """How the intervals, tests and growth rates are made."""
        sentences = [inference.METHOD_FOR_SEEDS if self.board.samples_seeds else inference.METHOD]
        if "shortfall" in self.board.qualities:
            sentences.append(_METHOD_FOR_COUNTS)
        if self.growth:
            sentences.append(growth.METHOD)
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        """Return the object that the command prints with ``--json``."""
        return {
            "status": "disagree" if self.disagreements else "agree",
            "runs": len(self.runs),
            "missing": self.missing,
            "timeout": self.timeout,
            "clock": self.board.clock,
            "metric": self.board.metric,
            "limit": self.board.scale.limit,
            "starved": sum(map(is_starved, self.runs)),
            "disagreements": [vars(each) for each in self.disagreements],
            "ranking": _all_json(self.ranking),
            "virtual_best": _json(self.virtual_best),
            "families": {name: _all_json(scores) for name, scores in self.families.items()},
            "comparisons": [_json(each) | {"verdict": each.verdict} for each in self.comparisons],
            "growth": _all_json(self.growth),
            "portfolio": _all_json(self.portfolio),
            "best_portfolios": _all_json(self.best_portfolios),
            "features": _all_json(self.predictors),
            "selector": _json(self.selector) if self.selector else None,
            "conclusion": self.conclusion,
            "method": self.method,
            "notes": self.notes,
        }


def _clock_or_metric(clock: Clock | None, metric: str | None) -> tuple[Clock | None, str | None]:
    """Check both arguments. A metric that is the name of a clock is returned as the clock."""
    clocks = get_args(Clock)
    one_of(clock, "clock", (None, *clocks))
    if metric is not None and text(metric, "metric") in clocks:
        return cast(Clock, metric), None
    return clock, metric


def _counted(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def _json(record: object) -> dict[str, Any]:
    """Return the fields of a dataclass, with lists for tuples."""
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in vars(record).items()
    }


def _all_json(records: Iterable[object]) -> list[dict[str, Any]]:
    return [_json(record) for record in records]

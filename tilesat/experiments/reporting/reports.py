"""From runs to a report: its findings as tables, plots, a web page and a scenario of ASlib."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from tilesat.arguments import check_keywords, one_of, switch
from tilesat.experiments.analysis.findings import Findings
from tilesat.experiments.analysis.scores import Clock
from tilesat.experiments.reporting.latex import tabulars
from tilesat.experiments.reporting.mathematics import Mathematics
from tilesat.experiments.reporting.presenting import (
    Plot,
    PlotName,
    TableName,
    csv_of,
    figure_of,
    layout_of,
    text_of,
)
from tilesat.experiments.reporting.sources import FeaturesLike, RunsLike, feature_rows, own_runs
from tilesat.files import StrPath, write_file
from tilesat.guard import guarding_inputs
from tilesat.runtime.garbage import uncollected

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE_FORMS = (".csv", ".tex", ".md")
PLOT_FORMS = (".svg", ".pdf", ".png")


class ReportOptions(TypedDict, total=False):
    """How runs are scored and named. See `report`."""

    timeout: float | None
    clock: Clock | None
    metric: str | None
    only: str | Iterable[str]
    features: FeaturesLike | None
    labels: Mapping[str, str] | None
    math: bool


class Drawing(TypedDict, total=False):
    """What a plot runs along, and the user's own words for it. See `Report.figure`."""

    parameter: str | None
    feature: str | None
    title: str | None
    xlabel: str | None
    ylabel: str | None


@guarding_inputs()
def report(
    runs: RunsLike, output: StrPath | None = None, **options: Unpack[ReportOptions]
) -> Report:
    """Score some logs, runs or a data frame of runs, and `Report.save` to ``output``.

    Runs are scored by what their limit counted: the wall clock, CPU time, or conflicts if those
    were the only limit. To score by something else, give a ``metric``, which is any logged
    statistic, or a ``clock``: ``"seconds"``, ``"elapsed"`` with start-up, or ``"cpu_seconds"``.
    ``timeout`` scores as if it had been the time limit.

    ``only`` names the strategies, families or instances to report on. ``features`` is what the
    function of that name has written or returned. ``labels`` maps the names of strategies and
    families to the names to show. With ``math``, what stands between dollar signs in those and in a
    plot's own words is a formula.
    """
    result = Report(runs, **options)
    if output is not None:
        result.save(output)
    return result


class Report(Findings):
    """Runs, judged and scored. Printed, it shows disagreements, scores, tests and growth rates."""

    @uncollected()
    def __init__(self, runs: RunsLike, **options: Unpack[ReportOptions]) -> None:
        check_keywords(options, ["output", *ReportOptions.__annotations__])
        labels = options.get("labels") or {}
        super().__init__(
            own_runs(runs),
            feature_rows(options.get("features")),
            timeout=options.get("timeout"),
            clock=options.get("clock"),
            metric=options.get("metric"),
            labels=labels,
            only=options.get("only") or (),
        )
        self._labels = list(labels.values())
        self._wants_formulas = switch(options.get("math"), "math")

    def _mathematics(self, *words: str | None) -> Mathematics:
        own_texts = [*self._labels, *filter(None, words)]
        return Mathematics(own_texts if self._wants_formulas else ())

    def text(self, table: TableName | None = None) -> str:
        """Return what is printed. A ``table`` takes the place of the usual ones."""
        return text_of(self, table)

    def __repr__(self) -> str:
        return self.text()

    def markdown(self, table: TableName = "ranking") -> str:
        """Return a table in Markdown."""
        return layout_of(self, table).table().markdown()

    def latex(self, table: TableName = "ranking") -> str:
        """Return a table in LaTeX, for the packages booktabs and siunitx."""
        return tabulars(layout_of(self, table), self._mathematics())

    def figure(
        self,
        plot: PlotName = "cactus",
        pair: tuple[str, str] | None = None,
        **drawing: Unpack[Drawing],
    ) -> Figure:
        """Return a plot as a matplotlib figure, with any ``title``, ``xlabel`` and ``ylabel``.

        A scatter compares a ``pair``, or the best two. A phase plot runs along a ``parameter`` of
        the instances, or along the first that varies. A feature plot runs along a ``feature``, or
        along the best predictor.
        """
        from tilesat.experiments.reporting.plots.canvas import with_mathematics, with_words

        check_keywords(drawing, ["plot", "pair", *Drawing.__annotations__])
        figure = figure_of(self, Plot(plot, pair, drawing.get("parameter"), drawing.get("feature")))
        words = drawing.get("title"), drawing.get("xlabel"), drawing.get("ylabel")
        return with_mathematics(with_words(figure, *words), self._mathematics(*words))

    def html(self) -> str:
        """Return one web page that needs no other file."""
        from tilesat.experiments.reporting.page import page

        return page(self, self._mathematics())

    def save(
        self,
        path: StrPath,
        *,
        table: TableName = "ranking",
        plot: PlotName = "cactus",
        pair: tuple[str, str] | None = None,
        **drawing: Unpack[Drawing],
    ) -> None:
        """Write the page (.html), a ``table`` (.csv .tex .md) or a ``plot`` (.svg .pdf .png).

        A plot takes the arguments of `figure`.
        """
        check_keywords(drawing, ["table", "plot", "pair", *Drawing.__annotations__])
        suffix = Path(path).suffix.lower()
        one_of(suffix, f"the ending of {path}", (".html", *TABLE_FORMS, *PLOT_FORMS))
        match suffix:
            case ".html":
                write_file(path, self.html())
            case ".csv":
                write_file(path, csv_of(self, table))
            case ".tex":
                write_file(path, self.latex(table))
            case ".md":
                write_file(path, self.markdown(table))
            case _:
                from tilesat.experiments.reporting.plots.canvas import rendered

                figure = self.figure(plot, pair, **drawing)
                write_file(path, rendered(figure, suffix.removeprefix(".")))

    def save_aslib(self, folder: StrPath) -> None:
        """Write the runs and the features as a scenario of ASlib."""
        from tilesat.experiments.reporting.aslib import write_scenario

        write_scenario(folder, self.board, self.feature_table)

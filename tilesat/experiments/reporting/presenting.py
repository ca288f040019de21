"""Which table or plot each name stands for, and which of them the printed text has."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from tilesat.arguments import one_of
from tilesat.errors import InputError, printable
from tilesat.experiments.analysis.findings import Findings
from tilesat.experiments.reporting import report_tables
from tilesat.experiments.reporting.layout import Layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TableName = Literal[
    "ranking",
    "families",
    "instances",
    "runs",
    "comparisons",
    "growth",
    "portfolio",
    "best-portfolios",
    "features",
    "selector",
]
PlotName = Literal["cactus", "scatter", "size", "phase", "ecdf", "feature", "progress"]

#: The printed text compares so many of the best strategies, and names so many features.
_MOST_PRINTED = 5
#: The width to which the printed text wraps its prose.
_TEXT_WIDTH = 100


class Plot(NamedTuple):
    """A plot's ``name``, with the one choice that it may take."""

    name: PlotName
    pair: tuple[str, str] | None = None
    parameter: str | None = None
    feature: str | None = None


def layout_of(findings: Findings, name: TableName) -> Layout:
    """Return a table."""
    one_of(name, "table", get_args(TableName))
    solvers = findings.solvers
    match name:
        case "ranking":
            return report_tables.ranking(findings.ranking, findings.virtual_best)
        case "families":
            return report_tables.families(findings.families, solvers, findings.board.disqualified)
        case "instances":
            return report_tables.instances(findings.board, solvers)
        case "runs":
            return report_tables.runs(findings.runs)
        case "comparisons":
            return report_tables.comparisons(findings.comparisons, solvers)
        case "growth":
            return report_tables.growth(findings.growth)
        case "portfolio":
            return report_tables.portfolio(findings.portfolio, findings.ranking)
        case "best-portfolios":
            return report_tables.best_portfolios(findings.best_portfolios)
        case "features":
            return report_tables.features(findings.predictors)
        case "selector":
            if findings.selector is None:
                raise InputError(f"there is no selector: {findings.why_no_selector}")
            return report_tables.selector(findings.selector)


def csv_of(findings: Findings, name: TableName) -> str:
    """Return a table as CSV."""
    if name == "comparisons":
        return report_tables.comparisons_in_full(findings.comparisons, findings.solvers).csv()
    return layout_of(findings, name).csv()


def figure_of(findings: Findings, plot: Plot) -> Figure:
    """Return a plot."""
    from tilesat.experiments.reporting.plots import (
        distributions,
        feature,
        phase,
        progress,
        ranks,
        size,
    )

    _check(plot)
    board = findings.board
    solvers = findings.solvers
    match plot.name:
        case "cactus":
            return ranks.cactus(board, solvers)
        case "scatter":
            if len(solvers) < 2:
                raise InputError("a scatter plot needs runs of two solvers")
            first, second = plot.pair or solvers[:2]
            return ranks.scatter(board, first, second)
        case "size":
            return size.size(board, solvers, findings.growth)
        case "phase":
            return phase.phase(board, solvers, plot.parameter)
        case "ecdf":
            return distributions.ecdf(board, solvers)
        case "feature":
            best = findings.predictors[0].feature if findings.predictors else "cells"
            name = plot.feature or best
            return feature.feature(board, solvers, name, findings.feature_table.of(name))
        case "progress":
            return progress.progress(board, solvers)


def _check(plot: Plot) -> None:
    one_of(plot.name, "plot", get_args(PlotName))
    if plot.pair and plot.name != "scatter":
        raise InputError("a pair of solvers goes with the scatter plot only")
    if plot.parameter and plot.name != "phase":
        raise InputError("a parameter goes with the phase plot only")
    if plot.feature and plot.name != "feature":
        raise InputError("a feature goes with the feature plot only")


def text_of(findings: Findings, table: TableName | None) -> str:
    """Return the report for a terminal, with one ``table`` or with the usual ones."""
    layouts = _usual_layouts(findings) if table is None else [layout_of(findings, table)]
    paragraphs = [
        [f"DISAGREEMENT on {printable(str(each))}" for each in findings.disagreements],
        [findings.summary],
        *(layout.table().text().splitlines() for layout in layouts),
        [*findings.conclusion.splitlines(), *textwrap.wrap(findings.method, _TEXT_WIDTH)],
        [f"Note: {note}" for note in findings.notes],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines).rstrip()


def _usual_layouts(findings: Findings) -> Iterator[Layout]:
    yield layout_of(findings, "ranking")
    if findings.comparisons:
        best = findings.solvers[:_MOST_PRINTED]
        yield report_tables.numbered(report_tables.comparisons(findings.comparisons, best))
    if len(findings.families) > 1:
        yield layout_of(findings, "families")
    if findings.growth:
        yield layout_of(findings, "growth")
    if findings.feature_table.n_measured and findings.predictors:
        yield report_tables.features(findings.predictors[:_MOST_PRINTED])

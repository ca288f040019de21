"""The commands that compare solvers: ``bench``, ``features`` and ``report``."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click
from click.core import ParameterSource

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Status, remark, say
from tilesat.cli.progress import Progress

if TYPE_CHECKING:
    from tilesat.experiments import Report
    from tilesat.experiments.reporting.presenting import PlotName, TableName
    from tilesat.experiments.running.options import BenchOptions

_LOG = click.Path(dir_okay=False, readable=False, path_type=Path)
#: These repeat `TableName` and `PlotName`, since their module is slow to import.
_TABLES = (
    *("ranking", "families", "instances", "runs", "comparisons", "growth"),
    *("portfolio", "best-portfolios", "features", "selector"),
)
_PLOTS = ("cactus", "scatter", "size", "phase", "ecdf", "feature", "progress")
_DRAWING_FLAGS = ("pair", "parameter", "feature", "title", "xlabel", "ylabel")

_instances = click.argument(
    "instances", metavar="FILE_OR_FOLDER...", nargs=-1, required=True, type=options.INPUT_FILE
)
_reading_options = options.together(
    click.option(
        "--pieces", "-p", multiple=True, metavar="SPECS", help="Use these on every board."
    ),
    options.rule_option,
    click.option(
        "--cell-chars", metavar="CHARS", help="The characters that are cells in pictures."
    ),
)


@click.command()
@_instances
@click.option(
    "--solver",
    "solvers",
    multiple=True,
    metavar="NAME[:SETTINGS]",
    shell_complete=options.complete_solver,
    help="One strategy, or a grid such as 'sat:{glucose4,minisat22},presolve={on,off}'. Repeat it.",
)
@click.option("--timeout", type=float, metavar="SECONDS", help="Limit each run.")
@options.effort_options
@click.option("--output", "-o", type=_LOG, help="The log to resume and append to.")
@click.option(
    "--question",
    type=click.Choice(["solve", "count", "estimate", "prove", "optimize"]),
    default="solve",
    show_default=True,
    help="What each solver is asked. optimize needs --goal.",
)
@click.option("--goal", type=click.Choice(options.GOALS), help="What to optimize.")
@click.option(
    "--seeds", metavar="SEEDS", help="The solver seeds, as 10-19 or 3,7. N alone is 0 to N - 1."
)
@_reading_options
@options.many_runs_options
@click.option("--shard", metavar="I/N", help="Make only the I-th of N equal parts of the runs.")
@click.option("--cold", is_flag=True, help="Start Python anew for each run, and time that too.")
@click.option("--retry", is_flag=True, help="Redo the runs that crashed or were declined.")
@click.option("--dry-run", is_flag=True, help="Say how many runs are to do, and make none.")
@options.json_option
def bench(
    instances: tuple[str, ...], solvers: tuple[str, ...], as_json: bool, **flags: Any
) -> None:
    """Run every solver on every instance, and rank them.

    An experiment file, EXPERIMENT.toml, may stand among the instances. It gives instances and any
    flags, and those on the command line win.

    Runs that the log already holds are not made again. Solvers other than auto run without
    presolve, unless they say presolve=on. The exit status is 1 if answers disagree.
    """
    from tilesat.experiments.running.experiment import Experiment, Sources

    given = _typed(flags)
    sources = Sources.of(instances)
    if sources.file:
        as_json = as_json or sources.file.keys.json
    elif not solvers:
        raise click.UsageError("Missing option '--solver'.")
    elif "timeout" not in given and "conflicts" not in given:
        raise click.UsageError("Missing option '--timeout', or '--conflicts'.")
    experiment = Experiment(sources, solvers or None, given)
    if experiment.is_dry_run:
        workload = experiment.workload()
        say(json.dumps(workload._asdict()) if as_json else str(workload))
        return
    with Progress() as progress:
        runs = experiment.run(progress)
    if not runs:
        remark("this shard has no runs, since there are more shards than runs")
        return
    timeout = experiment.options.get("timeout")
    limits_wall_time = bool(timeout) and experiment.options.get("limit_by") != "cpu"
    # Cold runs are made to time start-up, so they are scored by the clock that includes it.
    counts_start_up = experiment.options.get("cold") and limits_wall_time
    result = tilesat.report(runs, timeout=timeout, clock="elapsed" if counts_start_up else None)
    _print_and_end(result, as_json=as_json)


def _typed(flags: dict[str, Any]) -> BenchOptions:
    """Return the flags that the user has typed, so that no default overrides an experiment file."""
    source_of = click.get_current_context().get_parameter_source
    typed = {key: flags[key] for key in flags if source_of(key) is not ParameterSource.DEFAULT}
    return cast("BenchOptions", typed)


@click.command()
@_instances
@click.option("--output", "-o", type=options.OUTPUT_FILE, help="Write them to this CSV file.")
@click.option("--only", multiple=True, metavar="GROUP", help="Measure only this group. Repeat it.")
@_reading_options
@click.option(
    "--timeout", default=10.0, metavar="SECONDS", help="Limit each group's time.  [default: 10]"
)
@options.memory_option
@options.jobs_option
@options.json_option
def features(as_json: bool, **asked: Any) -> None:
    """Measure cheap features of instances, each group with its cost.

    The instances may be those of an experiment file. `report --features` takes the CSV file.
    """
    from tilesat.cli.wording import counted
    from tilesat.experiments.instance_features.rows import as_table

    with Progress() as progress:
        rows = tilesat.features(progress=progress, **asked)
    if as_json:
        say(*map(json.dumps, rows))
    elif asked["output"]:
        remark(f"wrote the features of {counted(len(rows), 'instance')} to {asked['output']}")
    else:
        say(as_table(rows).text().rstrip())


@click.command()
@click.argument("logs", metavar="RUNS.jsonl...", nargs=-1, required=True, type=options.INPUT_FILE)
@click.option(
    "--output",
    "-o",
    "targets",
    type=options.OUTPUT_FILE,
    multiple=True,
    help="Write the page (.html), a table (.csv .tex .md) or a plot (.svg .pdf .png). Repeat it.",
)
@click.option(
    "--table", type=click.Choice(_TABLES), help="Which table to write or print.  [default: ranking]"
)
@click.option("--plot", type=click.Choice(_PLOTS), help="Which plot to write.  [default: cactus]")
@click.option("--pair", nargs=2, metavar="A B", help="The solvers of a scatter plot.")
@click.option("--parameter", metavar="NAME", help="What a phase plot runs along, as density.")
@click.option("--feature", metavar="NAME", help="What a feature plot runs along.")
@click.option(
    "--features", type=options.INPUT_FILE, metavar="FILE.csv", help="What `features` has written."
)
@click.option(
    "--only", multiple=True, metavar="NAME", help="A strategy, family or instance. Repeat it."
)
@click.option(
    "--aslib",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write a scenario of ASlib.",
)
@click.option(
    "--label",
    "labels",
    nargs=2,
    multiple=True,
    metavar="NAME TEXT",
    help="Give a strategy or a family another name. Repeat it.",
)
@click.option("--title", metavar="TEXT", help="A title for the plot.")
@click.option("--xlabel", metavar="TEXT", help="Words for the plot's x axis.")
@click.option("--ylabel", metavar="TEXT", help="Words for the plot's y axis.")
@click.option("--math", is_flag=True, help="Set $...$ in labels and those words as a formula.")
@click.option("--metric", metavar="NAME", help="Score by a logged statistic, such as conflicts.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Score as if this were the limit.")
@click.option(
    "--clock",
    type=click.Choice(["seconds", "elapsed", "cpu_seconds"]),
    help="Score without start-up, with it, or by CPU time.  [default: what the limit counted]",
)
@options.json_option
def report(
    logs: tuple[str, ...],
    targets: tuple[Path, ...],
    table: TableName | None,
    plot: PlotName | None,
    aslib: Path | None,
    labels: tuple[tuple[str, str], ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Rank the solvers in run logs, and write tables and plots.

    The exit status is 1 if answers disagree.
    """
    from tilesat.experiments.reporting.reports import PLOT_FORMS, TABLE_FORMS

    endings = {target.suffix.lower() for target in targets}
    if plot and endings.isdisjoint(PLOT_FORMS):
        raise click.UsageError("--plot needs -o FILE.svg, FILE.pdf or FILE.png.")
    drawing = {name: flags.pop(name) for name in _DRAWING_FLAGS}
    usual_plot: PlotName = "feature" if drawing["feature"] else "cactus"
    result = tilesat.report(logs, labels=dict(labels), **flags)
    for target in targets:
        result.save(target, table=table or "ranking", plot=plot or usual_plot, **drawing)
    if aslib:
        result.save_aslib(aslib)
    _print_and_end(
        result, as_json=as_json, table=table if endings.isdisjoint(TABLE_FORMS) else None
    )


def _print_and_end(result: Report, *, as_json: bool, table: TableName | None = None) -> None:
    say(json.dumps(result.to_json()) if as_json else result.text(table))
    if result.disagreements:
        raise click.exceptions.Exit(Status.FAULT)


COMMANDS = [bench, features, report]

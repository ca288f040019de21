"""The commands that compare solvers: ``bench`` and ``report``."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import tilesat
from tilesat.cli import options
from tilesat.cli.output import Status, say
from tilesat.cli.progress import Progress

if TYPE_CHECKING:
    from tilesat.experiments import Report
    from tilesat.experiments.analysis.scores import Clock

_LOG = click.Path(dir_okay=False, readable=False, path_type=Path)


@click.command()
@click.argument(
    "instances", metavar="FILE_OR_FOLDER...", nargs=-1, required=True, type=options.INPUT_FILE
)
@click.option(
    "--solver",
    "solvers",
    multiple=True,
    required=True,
    metavar="NAME[:SETTINGS]",
    shell_complete=options.complete_solver,
    help="One strategy, or a grid such as 'sat:{glucose4,minisat22},presolve={on,off}'. Repeat it.",
)
@click.option("--timeout", type=float, metavar="SECONDS", help="Limit each run.")
@click.option(
    "--limit-by",
    type=click.Choice(["wall", "cpu"]),
    default="wall",
    help="Which time --timeout counts.  [default: wall]",
)
@click.option("--conflicts", type=int, metavar="N", help="Cut each run off after N conflicts.")
@click.option("--output", "-o", type=_LOG, help="The log to resume and append to.")
@click.option(
    "--question",
    type=click.Choice(["solve", "count", "estimate", "optimize"]),
    default="solve",
    show_default=True,
    help="What each solver is asked. optimize needs --goal.",
)
@click.option("--goal", type=click.Choice(options.GOALS), help="What to optimize.")
@click.option("--seeds", default=1, metavar="N", help="Run with the solver seeds 0 to N - 1.")
@click.option("--pieces", "-p", multiple=True, metavar="SPECS", help="Use these on every board.")
@options.rule_option
@click.option("--cell-chars", metavar="CHARS", help="The characters that are cells in pictures.")
@options.many_runs_options
@click.option("--cold", is_flag=True, help="Start Python anew for each run, and time that too.")
@click.option("--retry", is_flag=True, help="Redo the runs that crashed or were declined.")
@options.json_option
def bench(pieces: tuple[str, ...], as_json: bool, **experiment: Any) -> None:
    """Run every solver on every instance, and rank them.

    Runs that the log already holds are not made again. Solvers other than auto run without
    presolve, unless they say presolve=on. The exit status is 1 if answers disagree.
    """
    timeout = experiment["timeout"]
    if timeout is None and experiment["conflicts"] is None:
        raise click.UsageError("Missing option '--timeout', or '--conflicts'.")
    with Progress() as progress:
        runs = tilesat.bench(pieces=pieces or None, progress=progress, **experiment)
    limits_wall_time = bool(timeout) and experiment["limit_by"] == "wall"
    # Cold runs are made to time start-up, so they are scored by the clock that includes it.
    counts_start_up = experiment["cold"] and limits_wall_time
    result = tilesat.report(runs, timeout=timeout, clock="elapsed" if counts_start_up else None)
    _print_and_end(result, as_json=as_json)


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
    "--table",
    type=click.Choice(["ranking", "families", "instances", "runs", "comparisons", "growth"]),
    default="ranking",
    help="Which table to write.  [default: ranking]",
)
@click.option(
    "--plot",
    type=click.Choice(["cactus", "scatter", "size", "phase"]),
    default="cactus",
    help="Which plot to write.  [default: cactus]",
)
@click.option("--pair", nargs=2, metavar="A B", help="The solvers of a scatter plot.")
@click.option("--parameter", metavar="NAME", help="What a phase plot runs along, as density.")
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
    timeout: float | None,
    clock: Clock | None,
    metric: str | None,
    labels: tuple[tuple[str, str], ...],
    as_json: bool,
    **what_to_save: Any,
) -> None:
    """Rank the solvers in run logs, and write tables and plots.

    The exit status is 1 if answers disagree.
    """
    result = tilesat.report(logs, timeout=timeout, clock=clock, metric=metric, labels=dict(labels))
    for target in targets:
        result.save(target, **what_to_save)
    _print_and_end(result, as_json=as_json)


def _print_and_end(result: Report, *, as_json: bool) -> None:
    say(json.dumps(result.to_json()) if as_json else str(result))
    if result.disagreements:
        raise click.exceptions.Exit(Status.FAULT)


COMMANDS = [bench, report]

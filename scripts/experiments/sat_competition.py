"""Write a SAT Competition submission: 20 CNFs, and a description with the times on each.

The competition wants at least 10 that are interesting: MiniSat does not solve them in a minute, and
the entrant's own solver does in an hour. If the measurement does not show that, the exit status is
1.
"""

import argparse
from pathlib import Path
from string import Template

import tilesat
from tilesat.experiments import Record

#: For each formulation: the family, size and seed of each formula.
MEMBERS = {
    "cover": [
        *[("planted", 54, seed) for seed in (1, 3)],
        *[("spaced", 30, 2), ("perturbed", 54, 1), ("mutilated", 21, 0)],
        *[("twisted", 21, seed) for seed in (1, 2, 3, 5, 6, 7, 8, 9)],
    ],
    "height": [
        *[("spaced", 36, 1), ("twisted", 42, 1), ("spaced", 48, 1), ("planted", 54, 1)],
        *[("sheared", 48, 1), ("twisted", 24, 1), ("pierced", 27, 1)],
    ],
}
#: A formula is easy if MiniSat solves it in so many seconds.
EASY = 60
#: The entrant's solver has so many seconds.
HOUR = 3600
#: The competition wants so many interesting formulas.
INTERESTING = 10
ANSWERS = {"tileable": "SAT", "untileable": "UNSAT", "unknown": "?"}

DESCRIPTION = Template(r"""\documentclass[conference]{IEEEtran}
\title{Tiling Regions with Holes by Bars}
\author{The tilesat authors}
\begin{document}
\maketitle

\section{Problem and encoding}
Can a set of grid cells be tiled by horizontal and vertical bars of three cells? For regions with
holes this is NP-complete. There is one variable for each placement of a bar, one clause for each
cell to say that it is covered, and one binary clause for each pair of overlapping placements.
That is the formulation \emph{cover}. The formulation \emph{height} adds order-encoded variables for
the height function of the tiling, which count how many bars cross long lines. In both, models and
tilings correspond one to one. Comments in each file map variables to placements.

\section{Families}
Each region is part of a square. The file \texttt{F-N-S-E.cnf.xz} is made by
\begin{verbatim}
tilesat generate F --size N --seed S |
  tilesat export - --formulation E \
    --projection none
\end{verbatim}
\emph{Planted} regions are the cells under a well-shuffled packing, and so are satisfiable.
\emph{Perturbed} regions have two of those holes moved to cells of the same colours.
\emph{Spaced} regions have isolated holes that balance both diagonal three-colourings, at a density
near the threshold of tileability. \emph{Mutilated} squares lack three cells of one colour, so their
linear relaxation is infeasible. \emph{Twisted} squares have three notches that balance every
colouring. Their linear relaxation is feasible, but their boundary word in the free product of two
cyclic groups of order three is not the identity, so they are unsatisfiable. \emph{Pierced}
squares also have a hole, whose word is not conjugate to that of the outline. \emph{Sheared} regions
are shuffled from columns of bars that are shifted against each other, and so are satisfiable.

\section{Instances}
On one core ($processor), $hard of the $total formulas take MiniSat over a minute, and
$interesting of those take our solver, \verb|$own|, less than an hour. Times are CPU seconds.
Answers come from the construction or from those runs.

\begin{center}\scriptsize\setlength{\tabcolsep}{3pt}
\begin{tabular}{lrrlrr}
formula & variables & clauses & answer & MiniSat & ours \\ \hline
$rows
\end{tabular}
\end{center}
\end{document}
""")


def seconds(run: Record) -> float:
    """Return the solver's own CPU time, which leaves out the writing of the formula."""
    return max(0.0, (run["cpu_seconds"] or 0) - (run["encode_seconds"] or 0))


def time_cell(run: Record) -> str:
    """Return a run's time as the table has it."""
    if run["outcome"] == "answer":
        return f"{seconds(run):.1f}"
    return f"$>${seconds(run):.0f}"


def row(name: str, answer: str, minisat: Record, own: Record) -> str:
    """Return a formula's line of the table."""
    sizes = [str(minisat["variables"]), str(minisat["clauses"])]
    return " & ".join([name, *sizes, ANSWERS[answer], time_cell(minisat), time_cell(own)]) + r" \\"


def agreed_status(name: str, statuses: list[str | None]) -> str:
    """Return what the construction and the runs say of a formula, and stop if they disagree."""
    known = set(statuses) & {"tileable", "untileable"}
    if len(known) > 1:
        raise SystemExit(f"{name}: the answers disagree")
    return known.pop() if known else "unknown"


def measure(solver: str, timeout: float, args: argparse.Namespace) -> list[Record]:
    """Give a solver every formula."""
    runs: list[Record] = []
    for formulation, members in MEMBERS.items():
        instances = [tilesat.generate(*member) for member in members]
        limits = {"timeout": timeout, "limit_by": "cpu", "jobs": args.jobs}
        strategy = f"{solver},formulation={formulation}"
        runs += tilesat.bench(instances, strategy, output=args.folder / "runs.jsonl", **limits)
    for run in runs:
        if run["outcome"] not in ("answer", "timeout"):
            raise SystemExit(f"{run['instance']}: {run['outcome']}, {run['detail']}")
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default="results/sat_competition")
    parser.add_argument("--solver", default="dimacs:minisat", help="or PySAT's sat:minisat22")
    parser.add_argument("--timeout", type=float, default=EASY + 2)
    parser.add_argument("--own", default="sat:kissat404", help="the entrant's, as dimacs:PROGRAM")
    parser.add_argument("--own-timeout", type=float, default=HOUR)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    minisat_runs = measure(args.solver, args.timeout, args)
    own_runs = measure(args.own, args.own_timeout, args)
    formulas = [
        (tilesat.generate(*member), formulation)
        for formulation, members in MEMBERS.items()
        for member in members
    ]
    rows = []
    hard = 0
    interesting = 0
    for (instance, formulation), minisat, own in zip(formulas, minisat_runs, own_runs, strict=True):
        name = f"{instance.name}-{formulation}"
        path = args.folder / f"{name}.cnf.xz"
        tilesat.export(instance, path=path, formulation=formulation, projection="none")
        statuses = [instance.meta.get("status"), minisat["status"], own["status"]]
        rows.append(row(name, agreed_status(name, statuses), minisat, own))
        if seconds(minisat) > EASY:
            hard += 1
            if own["outcome"] == "answer" and seconds(own) < HOUR:
                interesting += 1
    processor = own_runs[-1]["machine"]["cpu"]
    facts = {"hard": hard, "interesting": interesting, "total": len(rows), "own": args.own}
    text = DESCRIPTION.substitute(facts, processor=processor, rows="\n".join(rows))
    (args.folder / "description.tex").write_text(text)
    print(*rows, sep="\n")
    print(f"{hard} of {len(rows)} take MiniSat over a minute; {args.own} solves {interesting}")
    raise SystemExit(0 if interesting >= INTERESTING else 1)


if __name__ == "__main__":
    main()

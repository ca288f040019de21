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
EASY, INTERESTING = 60, 10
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


def row(name: str, answer: str, runs: list[Record]) -> str:
    """Return a formula's line of the table."""
    times = [
        f"{seconds(r):.1f}" if r["outcome"] == "answer" else f"$>${seconds(r):.0f}" for r in runs
    ]
    sizes = [str(runs[0]["variables"]), str(runs[0]["clauses"])]
    return " & ".join([name, *sizes, ANSWERS[answer], *times]) + r" \\"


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
    parser.add_argument("--own-timeout", type=float, default=3600)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    both = measure(args.solver, args.timeout, args), measure(args.own, args.own_timeout, args)
    formulas = [(tilesat.generate(*member), name) for name in MEMBERS for member in MEMBERS[name]]
    rows, hard, interesting = [], 0, 0
    for (instance, formulation), minisat, own in zip(formulas, *both, strict=True):
        path = args.folder / f"{(name := f'{instance.name}-{formulation}')}.cnf.xz"
        tilesat.export(instance, path=path, formulation=formulation, projection="none")
        statuses = {instance.meta.get("status"), minisat["status"], own["status"]}
        if {"tileable", "untileable"} <= statuses:
            raise SystemExit(f"{name}: the answers disagree")
        rows.append(row(name, min(statuses - {None, "unknown"}, default="unknown"), [minisat, own]))
        hard += seconds(minisat) > EASY
        interesting += (
            seconds(minisat) > EASY and own["outcome"] == "answer" and seconds(own) < 3600
        )
    facts = {"hard": hard, "interesting": interesting, "total": len(rows), "own": args.own}
    text = DESCRIPTION.substitute(facts, processor=own["machine"]["cpu"], rows="\n".join(rows))
    (args.folder / "description.tex").write_text(text)
    print(*rows, sep="\n")
    print(f"{hard} of {len(rows)} take MiniSat over a minute; {args.own} solves {interesting}")
    raise SystemExit(0 if interesting >= INTERESTING else 1)


if __name__ == "__main__":
    main()

"""`bench`, the public way to make the runs of an experiment."""

from typing import Unpack

from tilesat.errors import note
from tilesat.experiments.running.experiment import Experiment, Instances, Solvers, Sources
from tilesat.experiments.running.options import BenchOptions
from tilesat.experiments.running.records import Record


def bench(
    instances: Instances, solvers: Solvers | None = None, **options: Unpack[BenchOptions]
) -> list[Record]:
    """Run every solver on every instance with every seed, and return one record for each run.

    ``instances`` are boards, files or folders. One of them may be an experiment file, which then
    gives whatever the arguments do not. ``solvers`` are `Solver` objects, strategies such as
    ``"sat:glucose4"``, or grids such as ``"sat:{glucose4,minisat22}"``. All but ``auto`` run
    without presolve unless they ask for it. ``seeds`` is a number of seeds, a list of them, or a
    range such as ``"10-19"``.

    Each run may take ``memory`` GB, and ``timeout`` seconds on the clock that ``limit_by`` names.
    ``conflicts`` is a budget of conflicts, for the solvers that count them. If that budget is the
    only limit, every solver must count conflicts, and a run still ends after an hour.

    ``jobs`` runs are made at once on this machine, unless ``scheduler`` names a Dask cluster.
    ``shard="2/3"`` makes only the second third of the runs. With ``cold`` each run starts a new
    interpreter, so that the record's ``elapsed`` includes all of the start-up.

    Runs are appended to the log ``output``. A run that the log holds is not made again, unless the
    limit that ended it has been raised, a plug-in or an outside program has changed, or it crashed
    or was declined and ``retry`` is set. A ``dry_run`` only notes how much is left to do.

    >>> runs = bench(["3x4", "4x4"], ["dlx", "sat"], pieces="I2", question="count", timeout=30)
    >>> [(run["solver"], run["count"]) for run in runs]
    [('dlx', '11'), ('sat', '11'), ('dlx', '36'), ('sat', '36')]
    """
    experiment = Experiment(Sources.of(instances), solvers, options)
    if experiment.is_dry_run:
        note(str(experiment.workload()))
        return []
    return experiment.run(options.get("progress"))

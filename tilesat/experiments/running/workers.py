"""Have trials made, in processes on this machine or on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from tilesat.experiments.running.trials import FinishedRun, Trial
from tilesat.pipeline.performing import perform_all
from tilesat.runtime import cluster
from tilesat.runtime.messages import Terms

#: Says, when a trial's turn has come, whether to make it.
_Admit = Callable[[Trial], bool]


class Workers(NamedTuple):
    """Where runs are made: ``jobs`` at once here, or else on the cluster at ``scheduler``."""

    jobs: int
    scheduler: str | None

    def run(self, trials: Sequence[Trial], *, admit: _Admit) -> Generator[FinishedRun, None, None]:
        """Yield the runs of the trials that are admitted, as they end.

        Closing the generator ends the runs that are under way.
        """
        if self.scheduler:
            return _run_on_cluster(trials, admit, self.scheduler)
        return _run_here(trials, admit, self.jobs)


def _run_here(
    trials: Sequence[Trial], admit: _Admit, jobs: int
) -> Generator[FinishedRun, None, None]:
    performed = perform_all(
        [trial.request for trial in trials],
        Terms(measured=True),
        at_once=jobs,
        cold=trials[0].cold,  # It is the same for all trials of an experiment.
        admit=lambda number: admit(trials[number]),
    )
    with closing(performed):
        for each in performed:
            yield trials[each.number].finished(each)


def _run_on_cluster(
    trials: Sequence[Trial], admit: _Admit, address: str
) -> Generator[FinishedRun, None, None]:
    with cluster.Cluster(address) as dask:
        yield from dask.map(_run_on_dask_worker, filter(admit, trials))


def _run_on_dask_worker(trial: Trial) -> FinishedRun:
    trial = trial.sharing_memory(cluster.threads_here())
    terms = Terms(measured=True, linger=cluster.LINGER_SECONDS)
    [performed] = perform_all([trial.request], terms, cold=trial.cold, heartbeat=cluster.heartbeat)
    return trial.finished(performed)

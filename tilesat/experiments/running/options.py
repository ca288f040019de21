"""The keywords of `bench`, which are also its flags and the keys of an experiment file."""

from collections.abc import Iterable
from typing import TypedDict

from tilesat.api.options import LimitBy
from tilesat.experiments.running.records import QuestionName
from tilesat.files import StrPath
from tilesat.formats.load import PiecesLike
from tilesat.model import Goal
from tilesat.model.named_rules import RulesLike
from tilesat.runtime.run import Progress


class BenchOptions(TypedDict, total=False):
    """All that an experiment is told, beside its instances and solvers. See `bench`."""

    question: QuestionName
    goal: Goal | None
    seeds: int | str | Iterable[int]

    pieces: PiecesLike
    rules: RulesLike
    cell_chars: str | None

    timeout: float | None
    limit_by: LimitBy
    conflicts: int | None
    memory: float | None

    jobs: int
    scheduler: str | None
    shard: str | tuple[int, int] | None
    cold: bool

    output: StrPath | None
    retry: bool
    dry_run: bool
    progress: Progress | None

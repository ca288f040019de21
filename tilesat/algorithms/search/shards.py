"""Count the solutions of some trees: shard by shard, on threads or on a Dask cluster."""

import hashlib
import math
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from tilesat.algorithms.checkpoint import checkpoint, finished
from tilesat.algorithms.search.tree import FOUND, NODES, SHARD, Tree, control_for
from tilesat.cover.gaps import StrictCover
from tilesat.model.arrays import Array
from tilesat.runtime import cluster
from tilesat.runtime.clock import Send
from tilesat.runtime.run import Run

#: Fixed, so that a checkpoint serves whatever the number of cores. Threads alone take fewer, since
#: each shard repeats the top of the tree.
_SHARDS, _SHARDS_PER_THREAD = 256, 16
_NODES_PER_SHARD = 8
#: A task costs Dask as much as a small shard costs a kernel, so shards travel in batches.
_BATCHES_PER_THREAD = 8


class _Shard(NamedTuple):
    tree: Tree
    factor: int
    search: str
    #: The kernel writes its totals here as it goes.
    control: Array


def count_trees(trees: Sequence[tuple[Tree, int]], run: Run) -> int:
    """Return the sum over (tree, factor) of the factor times the tree's solutions."""
    shards = list(_cut(trees, run))
    with checkpoint(run.checkpoint) as (known, add):
        todo = []
        for shard in shards:
            if (key := (shard.search, int(shard.control[SHARD]))) in known:
                shard.control[FOUND] = known[key]
            else:
                todo.append(shard)
        left, nodes = len(todo), 0
        with closing((_on_cluster if run.scheduler else _on_threads)(todo, run)) as batches:
            for ended in batches:
                for _, _, search, control in ended:
                    add(search, int(control[SHARD]), int(control[FOUND]))
                left -= len(ended)
                before, nodes = nodes, sum(int(shard.control[NODES]) for shard in todo)
                run.record(nodes=nodes - before)
                run.found(_total(shards), 1 - left / len(shards) if len(shards) > 1 else None)
    return _total(shards)


def are_begun(trees: Callable[[], Sequence[tuple[Tree, int]]], run: Run) -> bool:
    """Say whether the run's checkpoint holds any shard of some trees."""
    searches = {search for search, shard in finished(run.checkpoint) if shard}
    return bool(searches) and any(shard.search in searches for shard in _cut(trees(), run))


def _fingerprint(tree: Tree, depth: int, shards: int) -> str:
    """Return a name for one way of cutting up one search."""
    cover = tree.cover
    content = hashlib.sha256(f"{tree.revision} {depth} {shards}".encode())
    content.update(f" {cover.n_items} {len(cover.multiplicity)} {len(cover.most)}".encode())
    for array in (
        cover.start,
        cover.items,
        cover.multiplicity,
        cover.amount,
        cover.least,
        cover.most,
    ):
        content.update(array.astype("<i8").tobytes())
    return content.hexdigest()[:32]


def _total(shards: list[_Shard]) -> int:
    return sum(shard.factor * int(shard.control[FOUND]) for shard in shards)


def _cut(trees: Sequence[tuple[Tree, int]], run: Run) -> Iterator[_Shard]:
    for tree, factor in trees:
        local = not (run.checkpoint or run.scheduler)
        if local and (run.jobs == 1 or len(trees) >= _SHARDS_PER_THREAD * run.jobs):
            yield _Shard(tree, factor, "", control_for())
            continue
        shards = math.ceil((_SHARDS_PER_THREAD * run.jobs if local else _SHARDS) / len(trees))
        depth = tree.split_depth(_NODES_PER_SHARD * shards)
        search = _fingerprint(tree, depth, shards)
        for shard in range(shards):
            yield _Shard(tree, factor, search, control_for(depth, shard, shards))


def _on_threads(shards: list[_Shard], run: Run) -> Generator[list[_Shard], None, None]:
    """Yield the shards that have ended, several times a second."""
    threads = ThreadPoolExecutor(run.jobs)
    pending = {threads.submit(shard.tree.count, shard.control): shard for shard in shards}
    try:
        while pending:
            done = wait(pending, timeout=0.2, return_when=FIRST_EXCEPTION).done
            yield [pending.pop(future) for future in done if future.result() is not None]
    finally:
        threads.shutdown(wait=not pending, cancel_futures=True)


@dataclass
class _Batch:
    """Shards of one tree, by their numbers. The tree's tables are far larger than its cover."""

    kind: type[Tree]
    cover: StrictCover
    controls: dict[int, Array]

    def __call__(self, send: Send) -> dict[int, Array]:
        tree = self.kind(self.cover)
        return {number: tree.count(control) for number, control in self.controls.items()}


def _on_cluster(shards: list[_Shard], run: Run) -> Generator[list[_Shard], None, None]:
    with cluster.Cluster(run.scheduler or "") as dask:
        # A checkpoint keeps what has ended, so small batches lose less to a kill.
        wanted = _BATCHES_PER_THREAD * dask.threads * (4 if run.checkpoint else 1)
        batches: list[_Batch] = []
        for number, (tree, _, _, control) in enumerate(shards):
            if number % math.ceil(len(shards) / wanted) == 0 or batches[-1].cover is not tree.cover:
                batches.append(_Batch(type(tree), tree.cover, {}))
            batches[-1].controls[number] = control
        for controls in dask.map(cluster.launched, batches):
            for number, control in controls.items():
                shards[number].control[:] = control
            yield [shards[number] for number in controls]

"""Marginals and backbones, put together from those of the parts that presolve leaves.

The parts are tiled independently, so a placement has the same share in the whole as in its part. A
tile that is down already is in every tiling, and a placement that is in no part is in none.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import cast

import numpy as np

from tilesat.checking.shares import fault_in_backbone, fault_in_marginals
from tilesat.cover.placing import placements
from tilesat.errors import WrongAnswer
from tilesat.model import (
    Array,
    Backbone,
    FindBackbone,
    FindMarginals,
    Instance,
    Marginals,
    Tiling,
    Untileable,
)
from tilesat.pipeline.job import Job
from tilesat.pipeline.refuting import in_whole
from tilesat.presolve.short_argument import in_words
from tilesat.presolve.split import Part, Split
from tilesat.runtime.events import Approximated, Found


class _Placements:
    """All placements on the whole board, in the order in which exports number them."""

    def __init__(self, instance: Instance) -> None:
        self.tiles = placements(Instance(instance.board, instance.pieces)).all_tiles
        self._number_of = {tile: number for number, tile in enumerate(self.tiles)}

    def numbers(self, tiles: Tiling) -> Array:
        """Return the number of each of some tiles."""
        try:
            return np.array([self._number_of[tile] for tile in tiles], np.int64)
        except KeyError as error:
            raise WrongAnswer(f"the solver named {error}, which is no placement") from None

    def mask(self, groups: Iterable[Tiling]) -> Array:
        """Return whether each placement is in any of some groups of tiles."""
        is_among = np.zeros(len(self.tiles), bool)
        is_among[self.numbers(Tiling.join(groups))] = True
        return is_among


def marginals(question: FindMarginals, job: Job) -> Marginals | Untileable:
    """Answer with the share of every placement."""
    split = job.split(question)
    if split.refutation:
        return in_words(split.refutation, split.forced)
    everything = _Placements(job.instance)
    is_laid = everything.mask([job.instance.settled, split.forced])
    known: dict[Instance, Marginals] = {}  # Equal parts are asked about once.

    def of_the_whole(by_part: dict[Instance, Marginals]) -> Marginals:
        p = is_laid.astype(float)
        for part in split.parts:
            own = by_part[part.instance]
            p[everything.numbers(own.placements.shifted(part.offset))] = own.p
        errors = [own.error for own in by_part.values() if own.error is not None]
        whole = Marginals(everything.tiles, p, max(errors, default=None))
        if fault := fault_in_marginals(job.instance, whole):
            raise WrongAnswer(f"the solver gave wrong marginals: {fault}")
        return Marginals(whole.placements, p.clip(0, 1), whole.error)

    def with_interim(last: Part, interim: Approximated) -> Approximated:
        if interim.result is None:
            return interim
        return Approximated(of_the_whole(known | {last.instance: cast(Marginals, interim.result)}))

    distinct = list({part.instance: part for part in split.parts}.values())
    for part in distinct:
        run = job.run.without(Approximated, Found)  # A later part may have no tiling.
        if part is distinct[-1]:
            run = job.run.restating(Approximated, partial(with_interim, part))
        found = job.ask(part.instance, question, run)
        if isinstance(found, Untileable):
            return _refuted(found, part, split)
        known[part.instance] = found
    return of_the_whole(known)


def backbone(question: FindBackbone, job: Job) -> Backbone | Untileable:
    """Answer with the placements that are in every tiling, and those that are in none."""
    split = job.split(question)
    if split.refutation:
        return in_words(split.refutation, split.forced)
    always: list[Tiling] = [job.instance.settled, split.forced]
    sometimes: list[Tiling] = []
    known: dict[Instance, Backbone | Untileable] = {}  # Equal parts are asked about once.
    n_distinct = len({part.instance for part in split.parts})
    for part in split.parts:
        if part.instance not in known:
            is_last = len(known) == n_distinct - 1
            run = job.run if is_last else job.run.without(Found)  # A later part may have no tiling.
            known[part.instance] = job.ask(part.instance, question, run)
        found = known[part.instance]
        if isinstance(found, Untileable):
            return _refuted(found, part, split)
        always.append(found.always.shifted(part.offset))
        sometimes.append(found.sometimes.shifted(part.offset))
    return _checked_backbone(job.instance, always, sometimes)


def _checked_backbone(
    instance: Instance, always: Sequence[Tiling], sometimes: Sequence[Tiling]
) -> Backbone:
    everything = _Placements(instance)
    in_every = everything.mask(always)
    in_any = in_every | everything.mask(sometimes)
    whole = Backbone.among(everything.tiles, in_every=in_every, in_any=in_any)
    if fault := fault_in_backbone(instance, whole):
        raise WrongAnswer(f"the solver gave a wrong backbone: {fault}")
    return whole


def _refuted(refutation: Untileable, part: Part, split: Split) -> Untileable:
    restated = in_whole(refutation, part, is_only_part=len(split.parts) == 1)
    return in_words(restated, split.forced)

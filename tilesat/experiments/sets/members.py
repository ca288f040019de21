"""One instance of a published set, and its files: the plain CNF, and a model or a proof."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pysat.solvers import Cadical195

from tilesat.api.decoding import read_model
from tilesat.api.export import export
from tilesat.cover.named_cover import NamedCover, Problem
from tilesat.cover.placements import Placements
from tilesat.cover.placing import cover_of
from tilesat.encodings.recipe import Recipe
from tilesat.errors import WrongAnswer
from tilesat.files import write_file
from tilesat.formats.answers import read_answer, tiling_from_json
from tilesat.formats.dimacs import MODEL, gbd_hash, model_text
from tilesat.formats.lrat import lrat_text
from tilesat.generators.manifest import Entry
from tilesat.model import Instance, Result, Tileable, Tiling, Untileable


class FormulaFacts(NamedTuple):
    """What the index says about a formula."""

    variables: int
    clauses: int
    gbd_hash: str


@dataclass
class Member:
    """An entry of the labelled folder, whose published files begin with the path ``stem``."""

    original: Entry
    problem: Problem
    stem: Path

    @property
    def name(self) -> str:
        """What the set calls it."""
        return self.stem.name

    @property
    def entry(self) -> Entry:
        """Its entry in the published set, before it has evidence there."""
        path = self.stem.with_name(self.original.path.name)
        return replace(self.original, path=path, evidence=None)

    @property
    def cnf_file(self) -> Path:
        """The file of its plain CNF."""
        return self.stem.with_name(f"{self.name}.cnf.xz")

    @property
    def evidence_file(self) -> Path:
        """The file of its model or its proof."""
        ending = MODEL if self.original.status == "tileable" else ".lrat.xz"
        return self.stem.with_name(self.name + ending)

    @property
    def files(self) -> list[Path]:
        """All the files that it can have."""
        return [self.entry.path, self.cnf_file, self.evidence_file]

    @cached_property
    def facts(self) -> FormulaFacts:
        """The size and the hash of its plain CNF."""
        cnf = Recipe().cnf(self._cover())
        return FormulaFacts(cnf.n_variables, cnf.n_clauses, gbd_hash(cnf))

    def is_complete(self, listed: Entry) -> bool:
        """Say whether its files are all there, given its entry in the published manifest."""
        is_unchanged = listed.status == self.original.status
        needs_evidence = listed.status != "open" and not listed.has_evidence
        return is_unchanged and not needs_evidence and self.cnf_file.is_file()

    def write(self, evidence: Result | None = None) -> Entry:
        """Write its CNF and any evidence, and return the entry that names them."""
        export(self.problem, path=self.cnf_file)
        match evidence:
            case Tileable():
                write_file(self.evidence_file, model_text(self._model(evidence.tiling)))
                known_by = "a checked model"
            case Untileable() if evidence.proof:
                write_file(self.evidence_file, lrat_text(evidence.proof), compress=True)
                known_by = "a checked LRAT proof"
            case _:
                return self.entry
        return replace(self.entry, known_by=known_by, evidence=self.evidence_file)

    def write_with_own_tiling(self) -> Entry:
        """Like `write`, with the tiling that the labelled folder has."""
        source = self.original.evidence
        assert source is not None
        if source.suffix == MODEL:
            return self.write(read_model(self.problem, source))
        return self.write(Tileable(tiling_from_json(read_answer(source)["tiling"])))

    def _cover(self) -> Placements | NamedCover:
        return cover_of(self.problem.rest if isinstance(self.problem, Instance) else self.problem)

    def _model(self, tiling: Tiling) -> list[int]:
        """Return the literals of a model of the plain CNF that stands for a tiling."""
        cover = self._cover()
        if isinstance(cover, NamedCover):
            chosen = [int(tile.piece) for tile in tiling]
        else:
            # A tile that was placed beforehand may have no variable.
            laid = {(tile.piece, frozenset(tile.cells)) for tile in tiling}
            tiles = cover.tiles.items()
            chosen = [x for x, tile in tiles if (tile.piece, frozenset(tile.cells)) in laid]
        variables = np.arange(1, cover.n_options + 1)
        literals: list[int] = np.where(np.isin(variables, chosen), variables, -variables).tolist()
        cnf = Recipe().cnf(cover)
        # The solver checks the clauses, and gives values to the variables of any counters.
        with Cadical195(bootstrap_with=cnf.clauses()) as cadical:
            cadical.append_formula([literal] for literal in literals)
            if not cadical.solve():
                raise WrongAnswer(f"the tiling of {self.name} is no model of its formula")
            true = set(cadical.get_model() or ())
        return [x if x in true else -x for x in range(1, cnf.n_variables + 1)]

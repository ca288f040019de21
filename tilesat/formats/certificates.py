"""Certificates as JSON data: a short argument, or a proof with the recipe of its formula."""

from collections.abc import Mapping
from typing import Any

from tilesat.arguments import one_of, switch
from tilesat.encodings.cardinality import ENCODINGS
from tilesat.encodings.recipe import Recipe, formulation_of
from tilesat.formats.lrat import lrat_text
from tilesat.model import Tiling, Untileable
from tilesat.model.proof import Proof

FORMAT = 1
_EMPTY_CLAUSE = "0"


def of_argument(refutation: Untileable, forced: Tiling) -> dict[str, Any]:
    """Return the certificate of an `argument` that holds once the ``forced`` tiles are down."""
    assert refutation.certificate is not None
    kind = refutation.certificate["kind"]
    weight_of = dict(refutation.obstruction)
    if kind == "hall":
        # The obstruction shows a set that violates Hall's condition, with negative weights, and
        # its neighbours. Only the set is stored, since the checker finds the neighbours itself.
        weight_of = {cell: weight for cell, weight in weight_of.items() if weight < 0}
    certificate = {"format": FORMAT, "kind": kind, "forced": forced.to_json()}
    certificate["cells"] = [list(cell) for cell in weight_of]
    if kind == "weights":
        certificate["weights"] = list(weight_of.values())
    return certificate


def of_lrat(proof: Proof) -> dict[str, Any]:
    """Return the certificate that a proof refutes the plain CNF."""
    lines = [line for chunk in lrat_text(proof) for line in chunk.splitlines()]
    return {"format": FORMAT, "kind": "lrat", "proof": lines}


def of_drat(recipe: Recipe, proof: list[str]) -> dict[str, Any]:
    """Return the certificate that some DRAT lines refute a recipe's formula."""
    certificate: dict[str, Any] = {"format": FORMAT, "kind": "drat", "encoding": recipe.encoding}
    if not recipe.is_cover:
        certificate["formulation"] = str(recipe.formulation)
    if recipe.dominance:
        certificate["dominance"] = True
    is_closed = bool(proof) and proof[-1] == _EMPTY_CLAUSE
    certificate["proof"] = proof if is_closed else [*proof, _EMPTY_CLAUSE]
    return certificate


def recipe_in(certificate: Mapping[str, Any]) -> Recipe:
    """Return the recipe of the formula that a DRAT certificate refutes."""
    return Recipe(
        formulation_of(str(certificate.get("formulation", "cover"))),
        one_of(str(certificate.get("encoding")), "the certificate's encoding", ENCODINGS),
        dominance=switch(certificate.get("dominance"), "the certificate's dominance"),
    )

"""Write certificates."""

from collections.abc import Mapping
from typing import Any

from tilesat.arguments import one_of, switch
from tilesat.cover.placing import placements
from tilesat.encodings.cardinality import ENCODINGS
from tilesat.encodings.recipe import Recipe, formulation_of
from tilesat.model import Instance, Tiling, Untileable
from tilesat.runtime import clock

FORMAT = 1


def from_obstruction(refutation: Untileable, forced: Tiling) -> dict[str, Any]:
    """Return the certificate of an `argument` that holds once the ``forced`` tiles are down."""
    assert refutation.certificate is not None
    kind, cells = refutation.certificate["kind"], refutation.obstruction
    certificate = {"format": FORMAT, "kind": kind, "forced": forced.to_json()}
    if kind == "weights":
        return certificate | {"cells": [*map(list, cells)], "weights": list(cells.values())}
    # A Hall set is drawn with its neighbours, which weigh +1; the checker finds those itself.
    members = [list(cell) for cell, weight in cells.items() if kind != "hall" or weight < 0]
    return certificate | {"cells": members}


def recipe_in(certificate: Mapping[str, Any]) -> Recipe:
    """Return the recipe of the formula that a DRAT certificate refutes."""
    return Recipe(
        formulation_of(str(certificate.get("formulation", "cover"))),
        one_of(str(certificate.get("encoding")), "the certificate's encoding", ENCODINGS),
        dominance=switch(certificate.get("dominance"), "the certificate's dominance"),
    )


def by_drat(instance: Instance, recipe: Recipe) -> Tiling | Untileable:
    """Solve the whole instance, without presolve. A refutation comes with its DRAT certificate."""
    with clock.importing():
        from pysat.solvers import Solver

    cover = placements(instance.rest)
    cnf, proof = recipe.cnf(cover), []
    if not cnf.has_empty_clause:
        with Solver(name="cadical195", with_proof=True) as solver:
            solver.append_formula(cnf.clauses())
            if solver.solve():
                return cover.tiling([x - 1 for x in solver.get_model() if 0 < x <= cover.n_options])
            proof = solver.get_proof()
    return Untileable("CaDiCaL found the formula unsatisfiable.", of_proof(recipe, proof))


def of_proof(recipe: Recipe, proof: list[str]) -> dict[str, Any]:
    """Return the certificate that some DRAT lines refute a recipe's formula."""
    certificate: dict[str, Any] = {"format": FORMAT, "kind": "drat", "encoding": recipe.encoding}
    if not recipe.is_cover:
        certificate["formulation"] = str(recipe.formulation)
    if recipe.dominance:
        certificate["dominance"] = True
    return certificate | {"proof": proof if proof[-1:] == ["0"] else [*proof, "0"]}

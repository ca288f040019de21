"""Decide a CNF with Glucose: alone, or by cube and conquer.

A *cube* is a list of literals that a searcher assumes. A cube is *open* until it is refuted, and
every model lies in an open cube. Cubes are made on demand: an idle searcher splits another's cube
in two, on a *pivot*, the variable that the learnt clauses there have held most often with both
signs.

A clause learnt under assumptions is still implied by the whole formula, so the searchers pass their
short learnt clauses to each other, as *lemmas*.
"""

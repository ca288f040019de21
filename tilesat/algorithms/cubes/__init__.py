"""Decide a CNF with Glucose: alone, or by cube and conquer.

A *cube* is a list of literals that a searcher assumes. The open cubes hold every model, and are
made on demand: a searcher without one halves another's, on the variable that has been most in
dispute there. Assumptions leave learnt clauses true of the whole formula, so the searchers pass
their short ones to each other, as *lemmas*.
"""

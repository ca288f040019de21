"""Find the hints that turn a list of clauses into an LRAT proof, and drop the clauses not needed.

Both methods work from the last clause to the first, so that they meet a clause only after all that
could use it. They write LRAT *steps* backwards: reversed as a whole, their output reads
``name, literals, 0, hints, 0`` for each step. A clause's *name* is a positive number, which for a
clause of the input is its position, counted from 1.

An array with an entry for each literal has length 2n + 1 for n variables, and is indexed by the
literal itself. So a negative literal counts from the end.
"""

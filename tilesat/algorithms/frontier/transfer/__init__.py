"""The transfer-matrix method, for strips of any length.

If a column turns the counts ``v`` of some states into ``T v``, then ``n`` columns give ``T^n v``.
The matrix is never written out or squared. `circuit` applies it, sparsely; `powers` finds a
polynomial ``f`` with ``f(T) v = 0`` and reduces ``x^n`` by it; `recurrences` finds and proves the
recurrences behind that; and `machine` puts them together for a whole strip.
"""

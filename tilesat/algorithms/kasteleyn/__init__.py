"""Domino tilings of a flat region, by linear algebra on Kasteleyn's `matrix`.

Its determinant is the number of tilings (`counting`). Its inverse gives the `chances` of each
domino, and so uniform samples.
"""

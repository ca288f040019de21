"""Find one packing by beam search.

Fill the first free cell in every way, and keep only the most promising packings of each length.
`tables` says what an option does to a packing's prospects, `kernels` take one step, and `search`
takes them all.
"""

"""The profile DP with its layers thinned at random, which keeps the expected count exact.

`course` lays a `Program` out for the `kernel`, with a `guess` at each state's completions that
rests on belief propagation's `odds`. `history` walks back through one sweep, for marginals and
samples. `rounds` makes wider and wider sweeps, and `pooling` makes an interval of them.
docs/methods/estimates.md explains the method.
"""

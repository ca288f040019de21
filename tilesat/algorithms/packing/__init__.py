"""Good packings without a proof: a greedy one, in which window after window is packed anew."""

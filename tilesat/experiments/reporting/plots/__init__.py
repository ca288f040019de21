"""The plots of a solver paper, as matplotlib figures."""

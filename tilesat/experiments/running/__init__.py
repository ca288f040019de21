"""Make the runs of an experiment, and keep them in a log."""

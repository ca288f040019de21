"""Make the runs of an experiment, and keep them in a log.

A *benchmark* is a problem with its name and any known answer. A *strategy* is a solver with its
settings. A *trial* joins a benchmark with a question, a strategy and a seed. Making a trial gives a
*run*, which is one line of the log. In this package a run is a `Record`, not the `Run` that a
solver is handed.
"""

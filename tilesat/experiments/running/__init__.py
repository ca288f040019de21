"""Make the runs of an experiment, and keep them in a log.

A *benchmark* is a problem with its name and any known answer. A *trial* pairs one with a question,
a strategy and a seed. Making a trial gives a *run*, which is one line of the log.
"""

"""The solver ``auto``: it surveys the problem, chooses a plan by the survey, and follows it."""

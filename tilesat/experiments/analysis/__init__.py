"""From runs to verdicts, scores, tests and growth rates."""

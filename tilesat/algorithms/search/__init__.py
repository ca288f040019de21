"""Backtracking searches for exact covers, and what they share: resuming, shards and checkpoints."""

"""Cheap numbers about an instance, which may explain what it costs and who wins on it."""

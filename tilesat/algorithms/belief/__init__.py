"""Reinforced belief propagation: the layout of the messages in memory, and their updates."""

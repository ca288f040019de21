"""Make benchmark sets with known answers."""

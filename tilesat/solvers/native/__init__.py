"""One adapter for each of tilesat's own methods."""

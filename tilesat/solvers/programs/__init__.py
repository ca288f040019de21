"""One adapter for each kind of file that an outside program can be handed."""

"""Methods that sweep a board, and keep only what lies on the frontier between done and not."""

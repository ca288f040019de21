"""Turn refutations into LRAT proofs about the plain CNF. Nothing here is trusted.

`draft` collects clauses, and has them justified and trimmed. The other modules say which clauses:
`heights` for a search on the height function, and `colourings` and `words` for short arguments.
docs/methods/proofs.md explains each derivation.
"""

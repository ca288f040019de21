"""All that is trusted: the checkers of tilings, of certificates and of proofs."""

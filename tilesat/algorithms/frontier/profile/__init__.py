"""The broken-profile DP: a `program` of bit operations, and the `sweep` that runs it."""

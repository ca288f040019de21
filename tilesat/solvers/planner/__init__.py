"""What ``auto`` decides by: a `survey` of the instance, and the `plans` that follow from it."""

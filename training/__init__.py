"""Makes a model bundle from studies and their reports."""

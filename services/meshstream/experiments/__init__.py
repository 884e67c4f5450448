"""Models put to the test: a run for `evaluate`, and the tables of the two papers."""

"""Surrogate series, which keep what a null hypothesis fixes and randomise the rest, and the test built on them."""

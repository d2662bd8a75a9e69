"""Dimensions, exponents and entropies. Each computes a curve, and `slopes` fits it."""

"""Refined signals, and the data sets made of them."""

from chaoslib.refinement.algorithm import Refinement, refine
from chaoslib.refinement.sets import SubsequenceSet, augmented_set, original_set, random_set, read_set, refined_set

__all__ = [
    "Refinement",
    "SubsequenceSet",
    "augmented_set",
    "original_set",
    "random_set",
    "read_set",
    "refine",
    "refined_set",
]

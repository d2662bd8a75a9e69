"""A labelled benchmark for chaos detectors, regenerated from a seed."""

from chaoslib.benchmark.cases import REGIMES, Case, case, cases
from chaoslib.benchmark.families import FAMILIES, MECHANISMS, folds
from chaoslib.benchmark.scoring import score, summarise

__all__ = ["FAMILIES", "MECHANISMS", "REGIMES", "Case", "case", "cases", "folds", "score", "summarise"]

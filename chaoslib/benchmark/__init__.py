"""A labelled benchmark for chaos detectors, regenerated from a seed."""

from chaoslib.benchmark.cases import REGIMES, Case, case, cases
from chaoslib.benchmark.families import FAMILIES
from chaoslib.benchmark.scoring import score, summarise

__all__ = ["FAMILIES", "REGIMES", "Case", "case", "cases", "score", "summarise"]

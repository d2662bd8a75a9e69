"""The Chaos Decision Tree (Toker, Sommer and D'Esposito, 2020), as a baseline."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from chaoslib import settings
from chaoslib.invariants.entropy import pattern_counts, shannon
from chaoslib.nonlinearity.zero_one import growth_by_frequency
from chaoslib.nulls.cycles import PEAK, cycles_permuted
from chaoslib.nulls.fourier import amplitude_adjusted, with_matched_ends
from chaoslib.nulls.makers import Maker, stretch_by_stretch
from chaoslib.phase_space.noise_reduction import average_neighbours
from chaoslib.results import Result
from chaoslib.series.gate import Floats, SeriesLike, as_values, standardised
from chaoslib.threads import in_threads

PATTERN_LENGTH = 8
MAX_OVERSAMPLING = 10
MIN_LENGTH = 100
CUTOFF_LENGTHS = (500, 1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000)
CUTOFFS = (0.766, 0.804, 0.876, 0.921, 0.951, 0.969, 0.978, 0.984, 0.986, 0.985)


@dataclass(frozen=True, repr=False, eq=False)
class DecisionTree(Result):
    """`verdict` is "stochastic", "regular" or "chaotic". `k` and `cutoff` are NaN when the first step decides."""

    verdict: str
    reason: str
    entropy: float
    k: float = math.nan
    cutoff: float = math.nan
    step: int = 1


def chaos_decision_tree(x: SeriesLike, *, count: int = 1000, seed: int = 0) -> DecisionTree:
    """Test for stochasticity by surrogates, reduce the noise, thin the series, and apply the 0-1 test.

    Whatever differs from both kinds of surrogate is taken to be deterministic, so nonlinear noise, such as a river's
    flow, tends to be called chaotic. Cycles are cut by the Hilbert phase, as the paper describes; its program cuts the
    raw values modulo 2 pi, which depends on their unit. `count` is the number of surrogates of each kind.
    """
    values = standardised(as_values(x, min_length=MIN_LENGTH))
    rng, count = settings.generator(seed), settings.whole("count", count, least=9, most=100_000)
    trimmed = with_matched_ends(values)
    entropy = _entropy(trimmed)
    kinds: dict[str, Callable[[Floats], Maker]] = {
        "amplitude-adjusted": amplitude_adjusted,
        "cyclic": partial(cycles_permuted, cut=PEAK),
    }
    for name, prepare in kinds.items():
        if _within_range(entropy, stretch_by_stretch(prepare, trimmed), rng.spawn(count)):
            return DecisionTree("stochastic", f"The permutation entropy lies among the {name} surrogates'.", entropy)

    cleaned, step = average_neighbours(values, radius=1.0), 1
    while _oversampled(cleaned[::step]) and np.count_nonzero(~np.isnan(cleaned[:: 2 * step])) >= MIN_LENGTH:
        step *= 2
    thinned = cleaned[::step]
    cutoff = float(np.interp(np.count_nonzero(~np.isnan(thinned)), CUTOFF_LENGTHS, CUTOFFS))
    k = (
        float(np.median(growth_by_frequency(0.5 * standardised(thinned), rng, jitter=0.5)[1]))
        if np.nanstd(thinned)
        else 0.0
    )
    reason = f"The series differs from its surrogates, and the 0-1 test gives {k:.3f} against a cutoff of {cutoff:.3f}."
    return DecisionTree("chaotic" if k > cutoff else "regular", reason, entropy, k, cutoff, step)


def _entropy(values: Floats) -> float:
    return shannon(np.sort(pattern_counts(values, PATTERN_LENGTH, 1)))


def _within_range(entropy: float, make: Maker, streams: list[np.random.Generator], batch: int = 20) -> bool:
    """Stops as soon as surrogates lie on both sides, since more of them can only widen the range."""
    found: list[float] = []
    for first in range(0, len(streams), batch):
        found += in_threads(lambda rng: _entropy(make(rng)), streams[first : first + batch])
        if min(found) <= entropy <= max(found):
            return True
    return False


def _oversampled(values: Floats) -> bool:
    return bool(np.nanmax(values) - np.nanmin(values) > MAX_OVERSAMPLING * np.nanmean(np.abs(np.diff(values))))

"""A variant of the Chaos Decision Tree (Toker, Sommer and D'Esposito, 2020), as a baseline."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from chaoslib import settings
from chaoslib.hypothesis_tests.cycle_surrogates import PEAK, cycles_permuted
from chaoslib.hypothesis_tests.fourier_surrogates import amplitude_adjusted, with_matched_ends
from chaoslib.hypothesis_tests.samplers import Sampler, stretch_by_stretch
from chaoslib.hypothesis_tests.zero_one import growth_by_frequency
from chaoslib.invariants.entropy import pattern_counts, shannon
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.phase_space.noise_reduction import average_neighbours
from chaoslib.phase_space.pairs import refuse_too_many_pairs
from chaoslib.results.result import Result
from chaoslib.series.gate import Floats, SeriesLike, as_values, standardised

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
    surrogate_entropies: dict[str, list[float]] = field(repr=False)
    k: float = math.nan
    cutoff: float = math.nan
    step: int = 1

    drawn_by = "tree_entropies"

    def answer(self) -> str:
        return f"This variant of the Chaos Decision Tree calls the series {self.verdict}."

    def _notes(self) -> list[str]:
        return [self.reason]


@single_threaded_libraries()
def chaos_decision_tree(x: SeriesLike, *, count: int = 1000, seed: int = 0) -> DecisionTree:
    """Test for stochasticity by surrogates, reduce the noise, thin the series, and apply the 0-1 test.

    Whatever differs from both kinds of surrogate is taken to be deterministic, so nonlinear noise, such as a river's
    flow, tends to be called chaotic. `count` is the number of surrogates of each kind.

    This is a variant, and can disagree with the authors' program. Cycles are cut by the Hilbert phase, as the paper
    describes; the program cuts the raw values modulo 2 pi, which depends on their unit. It also differs in how the ends
    are trimmed, in whether a point is left out of its own neighbourhood in the noise reduction, and in the thinning.
    """
    values = as_values(x, min_length=MIN_LENGTH)
    refuse_too_many_pairs(values)
    values = standardised(values)
    rng, count = settings.generator(seed), settings.whole("count", count, least=9, most=100_000)
    trimmed = with_matched_ends(values)
    entropy = _entropy(trimmed)
    kinds: dict[str, Callable[[Floats], Sampler]] = {
        "amplitude-adjusted": amplitude_adjusted,
        "cyclic": partial(cycles_permuted, cut=PEAK),
    }
    others = {}
    for name, prepare in kinds.items():
        others[name] = _surrogate_entropies(entropy, stretch_by_stretch(prepare, trimmed), rng.spawn(count))
        if min(others[name]) <= entropy <= max(others[name]):
            reason = f"The permutation entropy lies among the {name} surrogates'."
            return DecisionTree("stochastic", reason, entropy, others)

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
    return DecisionTree("chaotic" if k > cutoff else "regular", reason, entropy, others, k, cutoff, step)


def _entropy(values: Floats) -> float:
    return shannon(np.sort(pattern_counts(values, PATTERN_LENGTH, 1)))


def _surrogate_entropies(
    entropy: float, sample: Sampler, streams: list[np.random.Generator], batch: int = 20
) -> list[float]:
    """Stops as soon as they lie on both sides of `entropy`, since more of them can only widen the range."""
    found: list[float] = []
    for first in range(0, len(streams), batch):
        found += in_threads(lambda rng: _entropy(sample(rng)), streams[first : first + batch])
        if min(found) <= entropy <= max(found):
            break
    return found


def _oversampled(values: Floats) -> bool:
    return bool(np.nanmax(values) - np.nanmin(values) > MAX_OVERSAMPLING * np.nanmean(np.abs(np.diff(values))))

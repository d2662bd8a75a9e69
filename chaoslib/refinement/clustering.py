"""Step 2 of the refinement: cluster the states."""

import math
import warnings
from collections.abc import Iterator

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from chaoslib.errors import InputError
from chaoslib.series.gate import Floats, Ints

# Fuzzy c-means costs states times clusters, so long sources are clustered region by region to keep the cost linear.
MAX_STATES_PER_REGION = 1500
CLUSTERINGS = ("fuzzy", "kmeans", "density")
MAX_ITERATIONS = 100
TOLERANCE = 0.01
# Healthy centres are spread about as widely as the states; collapsed ones shrink towards the mean without limit.
MIN_RELATIVE_SPREAD = 0.05


def cluster(
    states: Floats, method: str, count: int | None, fuzzifier: float, length: int, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """The centres, and for each state the nearest, in which its fuzzy membership is also the highest."""
    centres: list[Floats] = []
    labels = np.empty(len(states), dtype=np.int64)
    for region in _regions(states, np.arange(len(states))):
        if count is None:
            share = max(math.isqrt(len(region)), len(region) // length)
        else:
            share = round(count * len(region) / len(states))
        found = _centres(states[region], method, max(share, 1), fuzzifier, rng)
        labels[region] = len(centres) + cdist(states[region], found).argmin(axis=1)
        centres.extend(found)
    return np.array(centres), labels


def _regions(states: Floats, members: Ints) -> Iterator[Ints]:
    if len(members) <= MAX_STATES_PER_REGION:
        yield members
        return
    widest = states[members].std(axis=0).argmax()
    for half in np.array_split(members[np.argsort(states[members, widest], kind="stable")], 2):
        yield from _regions(states, half)


def _centres(states: Floats, method: str, count: int, fuzzifier: float, rng: np.random.Generator) -> Floats:
    # A cycle of a few samples has fewer distinct states than clusters. Rounding keeps their order free of the unit.
    distinct = np.sort(np.unique(states.round(5), axis=0, return_index=True)[1])
    seeds = states[rng.choice(distinct, min(count, len(distinct)), replace=False)]
    if len(seeds) == len(distinct):
        return seeds
    if method == "kmeans":
        with warnings.catch_warnings(action="ignore"):  # an empty cluster just yields no group
            return kmeans2(states, seeds, iter=30, minit="matrix")[0]
    return _density_peaks(states, count) if method == "density" else _fuzzy_centres(states, seeds, fuzzifier)


def _density_peaks(states: Floats, count: int) -> Floats:
    """The states that are both dense and far from any denser one (Rodriguez and Laio, 2014).

    Methods that join dense regions, such as DBSCAN, would return a whole attractor as one cluster.
    """
    distances = cdist(states, states).round(6)
    width = np.quantile(distances[distances > 0], 0.02)
    order = np.argsort(-(density := np.exp(-((distances / width) ** 2)).sum(axis=1).round(4)), kind="stable")
    to_denser = np.where(np.tri(len(order), k=-1, dtype=bool), distances[np.ix_(order, order)], np.inf).min(axis=1)
    return states[order[np.argsort(-density[order] * to_denser, kind="stable")[:count]]]


def _fuzzy_centres(states: Floats, seeds: Floats, fuzzifier: float) -> Floats:
    from skfuzzy.cluster import cmeans

    # cmeans' own `seed` would reset NumPy's global generator, so it is given its first partition instead.
    partition = np.eye(len(seeds))[cdist(states, seeds).argmin(axis=1)].T
    centres = cmeans(states.T, len(seeds), fuzzifier, TOLERANCE, MAX_ITERATIONS, init=partition)[0]
    if len(seeds) > 1 and centres.var(axis=0).sum() < MIN_RELATIVE_SPREAD**2 * states.var(axis=0).sum():
        raise InputError(
            f"All fuzzy centres coincide, as they do for noise in {states.shape[1]} dimensions with a fuzzifier of "
            f"{fuzzifier:g}. Lower dim, or bring fuzzifier closer to 1."
        )
    return centres

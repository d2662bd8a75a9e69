"""Algorithm 1 of Augustyn et al. (2025): groups of subsequences that start from nearly the same state."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.phase_space.embedding import delay_states, derivative_states, smoothed_states
from chaoslib.phase_space.neighbours import nearest_distances
from chaoslib.refinement.clustering import CLUSTERINGS, cluster
from chaoslib.results.figures import figure
from chaoslib.results.result import SeriesResult
from chaoslib.results.units import counted
from chaoslib.series.gaps import window_starts
from chaoslib.series.gate import Floats, Ints, SeriesLike, standardised, values_and_units

MIN_GROUP_SIZE = 2
FUZZIFIER = 2.0
SUBCLUSTER_SIZES = (5, 10, 20, 40)


@dataclass(frozen=True, repr=False, eq=False)
class Steps:
    """What steps 1 to 4 found. States are scaled to unit variance; every other array holds sample positions."""

    states: Floats
    centres: Floats
    clusters: Ints  # the cluster of each sample, -1 where no subsequence can start
    subclusters: list[Ints] = field(repr=False)
    separated: list[Ints] = field(repr=False)


@dataclass(frozen=True, repr=False, eq=False)
class Refinement(SeriesResult):
    """Row `i` of `signals` is `x[starts[i]:starts[i] + length]` and belongs to group `groups[i]`.

    `complete` is false, and `reason` says why, when the signals do not add up to the source's length.
    """

    signals: Floats
    starts: Ints
    groups: Ints
    complete: bool
    reason: str
    settings: dict[str, Any]
    steps: Steps = field(repr=False)

    drawn_by = "group_spread"

    def spread(self) -> Floats:
        """The standard deviation among the members of a group, one row a group and one column a sample."""
        rows = [self.signals[self.groups == group].std(axis=0, ddof=1) for group in np.unique(self.groups)]
        return np.array(rows).reshape(-1, self.signals.shape[1])

    @property
    def closeness(self) -> float:
        """The mean distance of the starting states from their group's centre, in standard deviations."""
        starts = self.steps.states[self.starts]
        return _mean([_radius(starts[self.groups == group]) for group in np.unique(self.groups)])

    @property
    def uncovered(self) -> float:
        """The mean distance from a state to the nearest start: the smaller, the better the starts cover the space."""
        states = self.steps.states[self.steps.clusters >= 0]
        return _mean(nearest_distances(self.steps.states[self.starts], states) if len(self.starts) else [])

    @property
    def growth(self) -> float:
        """The mean spread over the last tenth of the signals, divided by that over the first. NaN without groups."""
        if not len(self.signals):
            return math.nan
        spread, tenth = self.spread(), max(self.signals.shape[1] // 10, 1)
        # Exact repeats differ by rounding alone, which must not count as growth.
        floor = max(1e-9 * self.signals.std(), np.finfo(float).tiny)
        return float(max(spread[:, -tenth:].mean(), floor) / max(spread[:, :tenth].mean(), floor))

    def answer(self) -> str:
        if not len(self.signals):
            return "No refined signals were found."
        signals = f"{len(self.signals):,} refined signals in {counted(len(set(self.groups)), 'group')}"
        length = self.units.samples(self.signals.shape[1])
        return f"{signals}, whose spread grows {figure(self.growth)} times over {length}."

    def _notes(self) -> list[str]:
        return [self.reason]


@single_threaded_libraries()
def refine(
    x: SeriesLike,
    *,
    length: int = 100,
    dim: int = 3,
    delay: int | None = None,
    window: int | None = None,
    clustering: str = "fuzzy",
    clusters: int | None = None,
    fuzzifier: float = FUZZIFIER,
    subcluster_size: int | None = None,
    separation: int | None = None,
    max_group_size: int = 4,
    selection: str = "random",
    seed: int = 0,
) -> Refinement:
    """Cut from `x` groups of subsequences whose first states are close but far apart in time.

    1. Rebuild `dim`-dimensional states: derivatives; delay vectors, given a `delay`; or, for a noisy source,
       derivatives smoothed over a `window` of about half a cycle. Scale each axis.
    2. Cluster them ("fuzzy" c-means, "kmeans" or "density" peaks), by default into as many `clusters` as the square
       root of their number.
    3. In each cluster, keep the `subcluster_size` states nearest to the centre (default: the first of 5, 10, 20, 40
       that yields enough signals).
    4. Of those, nearest first, keep up to `max_group_size` that are `separation` samples apart (default: `length`).
    5. Draw groups of two or more, at "random" or compact and well "spread", until their subsequences add up to the
       length of `x`.
    6. Cut `length` samples from each chosen start. No subsequence touches a gap.

    A source that seldom returns to a state, such as a decay, yields fewer signals or none. The result then holds what
    was found and says so; it is never padded, since unrelated windows would pose as a group.
    """
    length = settings.whole("length", length, least=2)
    separation = length if separation is None else settings.whole("separation", separation)
    sizes = (
        SUBCLUSTER_SIZES if subcluster_size is None else [settings.whole("subcluster_size", subcluster_size, least=2)]
    )
    max_group_size = settings.whole("max_group_size", max_group_size, least=MIN_GROUP_SIZE)
    fuzzifier = settings.number("fuzzifier", fuzzifier, above=1.05, below=10)
    clustering = settings.choice("clustering", clustering, CLUSTERINGS)
    if clustering != "fuzzy":
        settings.unused(f"by {clustering} clustering, only by clustering='fuzzy'", fuzzifier=fuzzifier != FUZZIFIER)
    selection, rng = settings.choice("selection", selection, ("random", "spread")), settings.generator(seed)
    values, units = values_and_units(x, min_length=length + separation)

    states = _scaled_states(values, dim, delay, window)
    candidates = _possible_starts(states, values, length)
    clusters = None if clusters is None else settings.whole("clusters", clusters, most=len(candidates))
    centres, labels = cluster(states[candidates], clustering, clusters, fuzzifier, length, rng)
    nearest_first = _by_distance_to_centre(states, candidates, centres, labels, rng)
    wanted = math.ceil(np.count_nonzero(~np.isnan(values)) / length)
    for size in sizes:
        subclusters = [members[:size] for members in nearest_first]
        separated = [_apart_in_time(members, separation, max_group_size) for members in subclusters]
        if sum(len(members) for members in separated if len(members) >= MIN_GROUP_SIZE) >= wanted:
            break
    order = rng.permutation(len(separated)) if selection == "random" else _compact_and_distant(states, separated)
    groups = _take_groups((separated[index] for index in order), wanted)
    starts = np.array([start for group in groups for start in group], dtype=np.int64)

    cluster_of_sample = np.full(len(values), -1)
    cluster_of_sample[candidates] = labels
    shortfall = f"Only {len(starts)} of {wanted} signals: too few states recur {separation} or more samples apart."
    return Refinement(
        signals=values[starts[:, None] + np.arange(length)],
        starts=starts,
        groups=np.repeat(np.arange(len(groups)), [len(group) for group in groups]),
        complete=len(starts) >= wanted,
        reason="The signals add up to the source's length." if len(starts) >= wanted else shortfall,
        settings={
            "length": length,
            "dim": dim,
            "delay": delay,
            "window": window,
            "clustering": clustering,
            "clusters": len(centres),
            "fuzzifier": fuzzifier,
            "subcluster_size": size,
            "separation": separation,
            "max_group_size": max_group_size,
            "selection": selection,
            "seed": seed,
        },
        steps=Steps(states, centres, cluster_of_sample, subclusters, separated),
        units=units,
    )


def _scaled_states(values: Floats, dim: int, delay: int | None, window: int | None) -> Floats:
    scaled = standardised(values)
    if delay is not None and window is not None:
        raise InputError("delay and window choose two different kinds of state. Give one of them.")
    if window is not None:
        states = smoothed_states(scaled, dim=dim, window=window)
    else:
        states = derivative_states(scaled, dim=dim) if delay is None else delay_states(scaled, dim=dim, delay=delay)
    complete = states[~np.isnan(states[:, 0])]
    if not len(complete):
        return states
    # An axis that varies by rounding alone, like the slope of a ramp, must not be blown up to unit variance.
    rounding = 100 * np.finfo(float).eps * np.nanmax(np.abs(values)) / np.nanstd(values)
    spread = complete.std(axis=0)
    return (states - complete.mean(axis=0)) / np.where(spread > rounding, spread, np.inf)


def _possible_starts(states: Floats, values: Floats, length: int) -> Ints:
    starts = window_starts(values, length)
    starts = starts[~np.isnan(states[starts, 0])]
    if len(starts) < MIN_GROUP_SIZE:
        raise InputError(
            f"Gaps leave no room for subsequences of {length} samples that start from a known state. Lower "
            "length or dim."
        )
    return starts


def _by_distance_to_centre(
    states: Floats, candidates: Ints, centres: Floats, labels: Ints, rng: np.random.Generator
) -> list[Ints]:
    # Exact repeats are drawn at random: in order of time they would all come from one short stretch.
    distance = np.linalg.norm(states[candidates] - centres[labels], axis=1).round(5)
    ordered = candidates[np.lexsort((rng.random(len(candidates)), distance, labels))]
    return np.split(ordered, np.cumsum(np.bincount(labels, minlength=len(centres)))[:-1])


def _apart_in_time(nearest_first: Ints, separation: int, at_most: int) -> Ints:
    kept: list[int] = []
    for start in nearest_first:
        if len(kept) < at_most and all(abs(start - other) >= separation for other in kept):
            kept.append(start)
    return np.array(kept, dtype=np.int64)


def _compact_and_distant(states: Floats, separated: list[Ints]) -> Iterator[int]:
    """The tightest group first, then always the one farthest from those taken, relative to its own size."""
    eligible = [index for index, members in enumerate(separated) if len(members) >= MIN_GROUP_SIZE]
    centres = np.array([states[separated[index]].mean(axis=0) for index in eligible])
    radii = np.array([_radius(states[separated[index]]) for index in eligible]).round(5)
    distances = np.full(len(eligible), 1e6)
    for _ in eligible:
        place = np.argmax(distances / (radii + np.median(radii) + 1e-5))
        yield eligible[place]
        distances = np.minimum(distances, np.linalg.norm(centres - centres[place], axis=1).round(5))
        distances[place] = -1


def _take_groups(candidates: Iterable[Ints], wanted: int) -> list[Ints]:
    groups = []
    for members in candidates:
        if len(members) >= MIN_GROUP_SIZE:
            groups.append(np.sort(members[: max(wanted, MIN_GROUP_SIZE)]))
            if (wanted := wanted - len(groups[-1])) <= 0:
                break
    return groups


def _radius(points: Floats) -> float:
    return float(np.linalg.norm(points - points.mean(axis=0), axis=1).mean())


def _mean(values: Any) -> float:
    return float(np.mean(values)) if len(values) else math.nan

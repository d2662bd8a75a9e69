"""How the distance between neighbouring orbits grows (Rosenstein, Collins and De Luca, 1993; Kantz, 1994).

For a flow the distance is taken across the orbits: each neighbour is slid along its own interpolated orbit to the
point nearest the reference, at every step. The offset along the orbit, which is mostly an accident of sampling and
does not grow, would otherwise hide the first few e-foldings and make the slope depend on the sampling rate.
"""

import math
from dataclasses import dataclass

import numba
import numpy as np

from chaoslib.phase_space import interpolation
from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.interpolation import AFTER, BEFORE, FRACTIONS
from chaoslib.phase_space.neighbours import NeighbourSearch
from chaoslib.series.gate import Floats, Ints
from chaoslib.threads import in_threads

REFERENCES = 2000
SCOUTS = 200
CANDIDATES = 6
STEPS = 50
MAX_HORIZON_DELAYS = 600
SMALLEST_DISTANCE = 1e-9


@dataclass(frozen=True)
class Neighbourhoods:
    """Reference times, and for each the times of the neighbours that it is compared with."""

    unit: Floats
    dim: int
    delay: int
    slide: float
    references: Ints
    neighbours: Floats

    def log_distances(self, steps: Ints, rows: Ints) -> Floats:
        """A row a reference and a column a step: the log of the mean distance, NaN once a gap or the end is met."""
        table = interpolation.weights()

        def follow(part: Ints) -> Floats:
            chosen = self.references[part], self.neighbours[part]
            return _distances(self.unit, self.dim, self.delay, self.slide, table, *chosen, steps)

        distances = np.concatenate(in_threads(follow, np.array_split(rows, len(rows) // 500 + 1)))
        return np.log(np.maximum(distances, SMALLEST_DISTANCE))


def neighbourhoods(
    unit: Floats, dim: int, delay: int, theiler: int, count: int, smooth: bool, most: int = REFERENCES
) -> Neighbourhoods:
    """Each reference with its `count` nearest neighbours."""
    times = complete_times(unit, dim, delay, at_least=2)
    references = times[spread_rows(len(times), most)]
    # Sliding finds the points in between, and thinning keeps one pass of the orbit from supplying every candidate.
    times = times[:: max(delay // 3, 1)] if smooth else times
    wanted = max(count, CANDIDATES) if smooth else count
    search = NeighbourSearch(delay_vectors(unit, times, dim, delay), times, wanted)
    queries = delay_vectors(unit, references, dim, delay)
    rows = search.nearest(queries, references - theiler, references + theiler, np.arange(1, wanted + 1))
    candidates = np.where(rows >= 0, times[rows], np.nan)
    slide = max(delay / 2, 1.0) if smooth else 0.0

    def slide_part(part: slice) -> Floats:
        return _slide_all(unit, dim, delay, slide, interpolation.weights(), references[part], candidates[part])

    start = np.concatenate(
        in_threads(slide_part, [slice(first, first + 1000) for first in range(0, len(references), 1000)])
    )
    nearest = np.take_along_axis(candidates, np.argsort(start, axis=1, kind="stable")[:, :count], axis=1)
    return Neighbourhoods(unit, dim, delay, slide, references, nearest)


def steps_to_saturation(pairs: Neighbourhoods) -> Ints:
    """Evenly spaced steps up to where a few pairs, followed far ahead, have all but stopped parting."""
    horizon = max(min(len(pairs.unit) // 6, MAX_HORIZON_DELAYS * pairs.delay), 4)
    steps = np.unique(np.geomspace(1, horizon + 1, STEPS).astype(np.int64)) - 1
    curve = typical(pairs.log_distances(steps, spread_rows(len(pairs.references), SCOUTS)))
    if np.isfinite(curve).any():
        top = np.nanmax(curve)
        horizon = max(steps[np.argmax(curve >= top - min(0.5, 0.15 * (top - np.nanmin(curve))))], 4)
    return np.arange(0, horizon + 1, -(-horizon // STEPS))


def typical(log_distances: Floats) -> Floats:
    """For each step, halfway between the mean and the median; NaN where under ten pairs are left.

    The mean is the exponent's definition, but sags as soon as the fastest pairs saturate, while the median stays
    straight.
    """
    ordered = np.sort(log_distances, axis=0)
    count = np.count_nonzero(~np.isnan(ordered), axis=0)
    if not len(ordered):
        return np.full(len(count), np.nan)
    middle = np.take_along_axis(ordered, np.array([(count - 1) // 2, count // 2]), axis=0).mean(axis=0)
    return (np.nansum(ordered, axis=0) / np.where(count >= 10, count, np.nan) + middle) / 2


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy", forceinline=True)
def _across(unit: Floats, dim: int, delay: int, slide: float, table: Floats, t: int, s: float) -> tuple[float, float]:
    """The distance from the vector at `t` to the orbit near time `s`, and the time on the orbit that is nearest."""
    margin_before, margin_after = (BEFORE, AFTER) if slide else (0, 0)
    if not (dim - 1) * delay + margin_before <= s < len(unit) - margin_after - 0.5 or t >= len(unit):
        return np.nan, s
    ticks = np.uint64(s * FRACTIONS + 0.5)
    whole, fraction = np.int64(ticks // np.uint64(FRACTIONS)), ticks % np.uint64(FRACTIONS)
    squares = along = speed = 0.0
    for lag in range(dim):
        value, slope = unit[np.uint64(whole - lag * delay)], 0.0
        if slide:
            value = 0.0
            for node in range(BEFORE + AFTER + 1):
                sample = unit[np.uint64(whole - lag * delay - BEFORE + node)]
                value += table[fraction, 0, node] * sample
                slope += table[fraction, 1, node] * sample
        offset = unit[np.uint64(t - lag * delay)] - value
        squares, along, speed = squares + offset * offset, along + offset * slope, speed + slope * slope
    shift = min(max(along / speed, -slide), slide) if speed > 0 else 0.0
    return math.sqrt(
        abs(squares - 2 * shift * along + shift * shift * speed) / dim
    ), whole + fraction / FRACTIONS + shift


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _slide_all(
    unit: Floats, dim: int, delay: int, slide: float, table: Floats, references: Ints, candidates: Floats
) -> Floats:
    """Move each of the `candidates` to its nearest point, and return the distances."""
    distances = np.empty(candidates.shape)
    for row, t in enumerate(references):
        for column in range(candidates.shape[1]):
            for _ in range(3 if slide else 1):
                distance, candidates[row, column] = _across(unit, dim, delay, slide, table, t, candidates[row, column])
            distances[row, column] = distance
    return distances


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _distances(
    unit: Floats, dim: int, delay: int, slide: float, table: Floats, references: Ints, neighbours: Floats, steps: Ints
) -> Floats:
    count = neighbours.shape[1]
    distances, times, now = (
        np.zeros((len(references), len(steps))),
        neighbours.copy().ravel(),
        np.empty(neighbours.size),
    )
    unsettled = np.empty(neighbours.size, np.int64)
    # One pair's steps depend on each other, so the pairs take turns, which keeps the processor's pipeline full.
    for column, step in enumerate(steps):
        waiting = 0
        for pair in range(len(times)):
            now[pair], nearest = _across(
                unit, dim, delay, slide, table, references[pair // count] + step, times[pair] + step
            )
            unsettled[waiting] = pair
            waiting += (
                abs(nearest - times[pair] - step) > 0.02 * slide
            )  # one linear step is exact only for a short slide
            times[pair] = nearest - step
        for pair in unsettled[:waiting]:
            now[pair], nearest = _across(
                unit, dim, delay, slide, table, references[pair // count] + step, times[pair] + step
            )
            times[pair] = nearest - step
        for pair in range(len(times)):
            distances[pair // count, column] += now[pair] / count
    return distances

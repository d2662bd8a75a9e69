"""How the distance between neighbouring orbits grows (Rosenstein, Collins and De Luca, 1993; Kantz, 1994).

For a flow the distance is taken across the orbits: each neighbour is slid along its own interpolated orbit to the
point nearest the reference, at every step. The offset along the orbit, which is mostly an accident of sampling and
does not grow, would otherwise hide the first few e-foldings and make the slope depend on the sampling rate.
"""

from dataclasses import dataclass

import numpy as np

from chaoslib.kernels import interpolation
from chaoslib.kernels.divergence import follow_pairs, slide_to_nearest
from chaoslib.kernels.threads import in_threads
from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.neighbours import NeighbourSearch
from chaoslib.series.gate import Floats, Ints

REFERENCES = 2000
PILOT_REFERENCES = 200
CANDIDATES = 6
STEPS = 50
MAX_HORIZON_DELAYS = 600
SMALLEST_DISTANCE = 1e-9


@dataclass(frozen=True)
class Neighbourhoods:
    """Reference times, and for each the times of the neighbours that it is compared with."""

    scaled: Floats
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
            return follow_pairs(self.scaled, self.dim, self.delay, self.slide, table, *chosen, steps)

        distances = np.concatenate(in_threads(follow, np.array_split(rows, len(rows) // 500 + 1)))
        return np.log(np.maximum(distances, SMALLEST_DISTANCE))


def neighbourhoods(
    scaled: Floats, dim: int, delay: int, theiler: int, count: int, smooth: bool, most: int = REFERENCES
) -> Neighbourhoods:
    """Each reference with its `count` nearest neighbours."""
    times = complete_times(scaled, dim, delay, at_least=2)
    references = times[spread_rows(len(times), most)]
    # Sliding finds the points in between, and thinning keeps one pass of the orbit from supplying every candidate.
    times = times[:: max(delay // 3, 1)] if smooth else times
    wanted = max(count, CANDIDATES) if smooth else count
    search = NeighbourSearch(delay_vectors(scaled, times, dim, delay), times, wanted)
    queries = delay_vectors(scaled, references, dim, delay)
    rows = search.nearest(queries, references - theiler, references + theiler, np.arange(1, wanted + 1))
    candidates = np.where(rows >= 0, times[rows], np.nan)
    slide = max(delay / 2, 1.0) if smooth else 0.0

    def slide_part(part: slice) -> Floats:
        return slide_to_nearest(scaled, dim, delay, slide, interpolation.weights(), references[part], candidates[part])

    start = np.concatenate(
        in_threads(slide_part, [slice(first, first + 1000) for first in range(0, len(references), 1000)])
    )
    nearest = np.take_along_axis(candidates, np.argsort(start, axis=1, kind="stable")[:, :count], axis=1)
    return Neighbourhoods(scaled, dim, delay, slide, references, nearest)


def steps_to_saturation(pairs: Neighbourhoods) -> Ints:
    """Evenly spaced steps up to where a few pairs, followed far ahead, have all but stopped diverging."""
    horizon = max(min(len(pairs.scaled) // 6, MAX_HORIZON_DELAYS * pairs.delay), 4)
    steps = np.unique(np.geomspace(1, horizon + 1, STEPS).astype(np.int64)) - 1
    curve = typical(pairs.log_distances(steps, spread_rows(len(pairs.references), PILOT_REFERENCES)))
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

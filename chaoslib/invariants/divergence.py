"""How the distance between neighbouring orbits grows (Rosenstein, Collins and De Luca, 1993; Kantz, 1994).

For a flow the distance is taken across the orbits: each neighbour is slid along its own interpolated orbit to the
point nearest the reference, at every step. The offset along the orbit, which is mostly an accident of sampling and
does not grow, would otherwise hide the first few e-foldings and make the slope depend on the sampling rate.
"""

from dataclasses import dataclass

import numpy as np

from chaoslib.invariants.slopes import Line, slopes, straightest
from chaoslib.kernels import interpolation
from chaoslib.kernels.divergence import follow_pairs, slide_to_nearest
from chaoslib.kernels.threads import in_threads
from chaoslib.phase_space.choices import is_smooth
from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.neighbours import NeighbourSearch
from chaoslib.series.gate import Floats, Ints, by_variable

REFERENCES = 1500
PILOT_REFERENCES = 200
CANDIDATES, MAX_CANDIDATES = 6, 24
STEPS = 50
STRAIGHT = 0.012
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
        table, variables = interpolation.weights(), by_variable(self.scaled)

        def follow(part: Ints) -> Floats:
            chosen = self.references[part], self.neighbours[part]
            return follow_pairs(variables, self.dim, self.delay, self.slide, table, *chosen, steps)

        distances = np.concatenate(in_threads(follow, np.array_split(rows, len(rows) // 500 + 1)))
        return np.log(np.maximum(distances, SMALLEST_DISTANCE))

    def lasting_logs(self, steps: Ints) -> Floats:
        """`log_distances` of the pairs that last, since those that drop out would put steps into their mean.

        All are kept where gaps would leave few.
        """
        logs = self.log_distances(steps, np.arange(len(self.references)))
        whole = ~np.isnan(logs).any(axis=1)
        return logs[whole] if whole.mean() > 0.3 else logs

    def offsets(self, step: int) -> Floats:
        """By reference, neighbour and coordinate: how far off each neighbour is, `step` samples on."""
        references, times = self.references + step, self.neighbours + step
        lost = np.isnan(_slid(self.scaled, self.dim, self.delay, self.slide, references, times))
        lagged = (
            np.nan_to_num(times[..., None] - self.delay * np.arange(self.dim)).clip(0, len(self.scaled) - 1).ravel()
        )
        theirs = [
            interpolation.interpolated(one, lagged) if self.slide else one[lagged.astype(np.int64)]
            for one in by_variable(self.scaled)
        ]
        own = delay_vectors(self.scaled, references, self.dim, self.delay)[:, None]
        return np.where(lost[..., None], np.nan, np.column_stack(theirs).reshape(*lost.shape, -1) - own)


def neighbourhoods(
    scaled: Floats,
    dim: int,
    delay: int,
    theiler: int,
    count: int,
    smooth: bool,
    references: Ints | int = REFERENCES,
    thinning: int = 1,
) -> Neighbourhoods:
    """These `references`, or that many, each with its nearest point on `count` other passes of the orbit.

    With `thinning`, only one stretch of the record in that many is searched, so that the pairs start further apart.
    """
    times = complete_times(scaled, dim, delay, at_least=2)
    references = times[spread_rows(len(times), references)] if isinstance(references, int) else references
    stretch = times // max(4 * dim * delay, len(scaled) // (25 * thinning))
    times = times[(stretch - stretch[0]) % thinning == 0]
    # Sliding finds the points in between, and thinning keeps one pass of the orbit from supplying every candidate.
    times = times[:: max(delay // 3, 1)] if smooth else times
    wanted = min(count * CANDIDATES, MAX_CANDIDATES) if smooth else count
    search = NeighbourSearch(delay_vectors(scaled, times, dim, delay), times, wanted)
    queries = delay_vectors(scaled, references, dim, delay)
    rows = search.nearest(queries, references - theiler, references + theiler, np.arange(1, wanted + 1))
    candidates = np.where(rows >= 0, times[rows], np.nan)
    if smooth and count > 1:
        repeats = np.tril(np.abs(candidates[:, :, None] - candidates[:, None]) < 2 * delay, -1).any(axis=2)
        candidates = np.take_along_axis(candidates, np.argsort(repeats, axis=1, kind="stable")[:, :count], axis=1)
    slide = max(delay / 2, 1.0) if smooth else 0.0
    order = np.argsort(_slid(scaled, dim, delay, slide, references, candidates), axis=1, kind="stable")
    return Neighbourhoods(
        scaled, dim, delay, slide, references, np.take_along_axis(candidates, order[:, :count], axis=1)
    )


def _slid(scaled: Floats, dim: int, delay: int, slide: float, references: Ints, times: Floats) -> Floats:
    """Move `times` to the points of their passes that are nearest the references, and give the distances."""
    variables, parts = by_variable(scaled), [slice(first, first + 1000) for first in range(0, len(references), 1000)]

    def slide_part(part: slice) -> Floats:
        return slide_to_nearest(variables, dim, delay, slide, interpolation.weights(), references[part], times[part])

    return np.concatenate(in_threads(slide_part, parts))


@dataclass(frozen=True)
class Divergence:
    """For each of `dims`, the `logs` of each pair's distance at `steps`, and their typical value in `curves`."""

    scaled: Floats
    dims: tuple[int, ...]
    delay: int
    theiler: int
    smooth: bool
    steps: Ints
    logs: list[Floats]
    curves: Floats

    @classmethod
    def of(cls, scaled: Floats, dims: tuple[int, ...], delay: int, theiler: int, count: int = 1) -> "Divergence":
        smooth = is_smooth(scaled)
        pairs = in_threads(lambda dim: neighbourhoods(scaled, dim, delay, theiler, count, smooth), dims)
        steps = steps_to_saturation(pairs[len(dims) // 2])
        logs = [one.lasting_logs(steps) for one in pairs]
        return cls(scaled, dims, delay, theiler, smooth, steps, logs, np.array([typical(one) for one in logs]))

    @property
    def middle(self) -> int:
        return len(self.dims) // 2

    def straight_part(self) -> Line | None:
        """Where the curves are most nearly straight and parallel, well before they saturate."""
        mean = self.curves.mean(axis=0)
        top = min(np.nanmax(mean), 0.0)
        end = max(np.argmax(mean > top - min(1.5, 0.35 * (top - mean[0]))) + 1, 4)
        times = self.steps[:end].astype(float)
        return straightest(times, self.curves[:, :end], min_points=4, tolerance=STRAIGHT, by_rise=True)

    def slope(self, logs: Floats, line: Line) -> float:
        """That of some pairs' typical distance, over the same steps."""
        return float(slopes(self.steps[line.region].astype(float), typical(logs[:, line.region])))

    def discord(self, line: Line) -> float:
        """How far the embeddings' slopes lie apart, relative to their common one."""
        return float(np.ptp(slopes(self.steps[line.region].astype(float), self.curves[:, line.region])) / line.slope)

    def rise_after(self, step: int) -> float:
        """In the lowest dimension."""
        return float(np.nanmax(self.curves[0]) - np.interp(step, self.steps, self.curves[0]))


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

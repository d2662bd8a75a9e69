"""How many delay coordinates unfold the attractor: false nearest neighbours, and Cao's method."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.phase_space.predictability import is_determined
from chaoslib.results.result import SeriesResult
from chaoslib.results.units import Units
from chaoslib.series.gate import Floats, SeriesLike, standardised, values_and_units

MAX_REFERENCES = 20_000
FEW_FALSE = 0.02
SATURATED = 0.85


@dataclass(frozen=True, repr=False, eq=False)
class EmbeddingDimension(SeriesResult):
    """The smallest sufficient dimension, or None. `curves` has a row for each dimension tried."""

    value: int | None
    reason: str
    curves: pd.DataFrame
    delay: int
    theiler: int

    drawn_by = "dimension_curves"

    def answer(self) -> str:
        return (
            "No embedding dimension can be given."
            if self.value is None
            else f"The embedding dimension is {self.value}."
        )

    def _notes(self) -> list[str]:
        return [self.reason, self._embedding(self.delay, self.theiler)]


@single_threaded_libraries()
def false_neighbours(
    x: SeriesLike,
    *,
    max_dim: int = 10,
    delay: int | None = None,
    theiler: int | None = None,
    ratio: float = 10.0,
    size: float = 2.0,
) -> EmbeddingDimension:
    """The first dimension in which under 2% of nearest neighbours are false (Kennel, Brown and Abarbanel, 1992).

    A neighbour is false if the next coordinate parts it by more than `ratio` times its distance, or leaves it more
    than `size` standard deviations away. Strongly correlated noise also runs out of false neighbours, so a dimension is
    given only if local maps in it forecast better than a linear model, or the series is all but perfectly predictable.
    """
    ratio, size = settings.number("ratio", ratio), settings.number("size", size)
    scaled, units, delay, theiler = _prepared(x, max_dim, delay, theiler)

    def measure(dim: int) -> float:
        offsets, added = _nearest_offsets(scaled, dim, delay, theiler)
        squares = np.einsum("ij,ij->i", offsets, offsets)
        # Whole numbers can meet the ratio exactly, and rounding must not tip them over.
        false = (added**2 > (1 + 1e-9) * ratio**2 * squares) | (squares + added**2 > size**2)
        return float(false.mean())

    rows = in_threads(measure, range(max_dim, 0, -1))[::-1]
    curves = pd.DataFrame(rows, pd.RangeIndex(1, max_dim + 1, name="dim"), ["false"])
    return _first_dimension(
        curves, curves["false"] < FEW_FALSE, "almost no neighbour is false", scaled, units, delay, theiler
    )


@single_threaded_libraries()
def cao(
    x: SeriesLike, *, max_dim: int = 10, delay: int | None = None, theiler: int | None = None
) -> EmbeddingDimension:
    """The first dimension from which E1 stays near 1 (Cao, 1997).

    E1(m) = E(m + 1) / E(m), where E is the mean factor by which one more coordinate stretches the distance to the
    nearest neighbour, in the maximum norm. E2 is the same ratio for the mean size of that coordinate's difference, and
    stays at 1 for independent noise. Neighbours are the nearest in the Euclidean norm, and exact repeats are left out.
    """
    scaled, units, delay, theiler = _prepared(x, max_dim, delay, theiler)

    def measure(dim: int) -> tuple[float, float]:
        offsets, added = _nearest_offsets(scaled, dim, delay, theiler)
        distance = np.abs(offsets).max(axis=1)
        apart = distance > 1e-9
        stretch = np.maximum(np.abs(added[apart]) / distance[apart], 1)
        return float(stretch.mean()) if apart.any() else 1.0, float(np.abs(added).mean()) + 1e-9

    means = np.array(in_threads(measure, range(max_dim + 1, 0, -1))[::-1])
    curves = pd.DataFrame(means[1:] / means[:-1], pd.RangeIndex(1, max_dim + 1, name="dim"), ["E1", "E2"])
    steady = (curves["E1"] > SATURATED)[::-1].cummin()[::-1]
    return _first_dimension(curves, steady, "E1 has stopped rising", scaled, units, delay, theiler)


def _prepared(x: SeriesLike, max_dim: int, delay: int | None, theiler: int | None) -> tuple[Floats, Units, int, int]:
    settings.whole("max_dim", max_dim, most=30)
    values, units = values_and_units(x, min_length=20)
    scaled = standardised(values)
    return scaled, units, *delay_and_theiler(scaled, delay, theiler)


def _nearest_offsets(scaled: Floats, dim: int, delay: int, theiler: int) -> tuple[Floats, Floats]:
    """Each vector's offset from its nearest neighbour, and their offset in the next coordinate."""
    times = complete_times(scaled, dim, delay, ahead=delay, at_least=2 * theiler + 2)
    points, rows = delay_vectors(scaled, times, dim, delay), spread_rows(len(times), MAX_REFERENCES)
    nearest = nearest_apart(points, times, 1, theiler, rows)[:, 0]
    offsets = points.take(rows, axis=0) - points.take(nearest, axis=0)
    return offsets, scaled[times[rows] + delay] - scaled[times[nearest] + delay]


def _first_dimension(
    curves: pd.DataFrame, enough: pd.Series, criterion: str, scaled: Floats, units: Units, delay: int, theiler: int
) -> EmbeddingDimension:
    if not enough.any():
        reason = f"There is no dimension up to {len(curves)} in which {criterion}: noise, or a higher dimension."
        return EmbeddingDimension(None, reason, curves, delay, theiler, units=units)
    dim = int(enough.idxmax())
    if not is_determined(scaled, dim, delay, theiler):
        reason = f"In {dim} dimensions {criterion}, but the same is true of correlated noise, which this resembles."
        return EmbeddingDimension(None, reason, curves, delay, theiler, units=units)
    return EmbeddingDimension(dim, f"In {dim} dimensions {criterion}.", curves, delay, theiler, units=units)

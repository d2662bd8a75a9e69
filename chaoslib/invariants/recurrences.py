"""Recurrence plots and their line statistics (Marwan, Romano, Thiel and Kurths, 2007)."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.invariants.correlation import exact_sums
from chaoslib.invariants.entropy import shannon
from chaoslib.kernels.pairs import line_counts
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import MAX_DIM
from chaoslib.phase_space.pairs import refuse_too_many_pairs
from chaoslib.results.figures import figure, with_unit
from chaoslib.results.result import SeriesResult
from chaoslib.series.angles import as_state
from chaoslib.series.gate import Floats, Ints, TableLike, by_variable, variables_and_units

MAX_PIXELS = 1000
RATE = 0.05
COORDINATES = 3


@dataclass(frozen=True, repr=False, eq=False)
class Recurrence(SeriesResult):
    """Measures of the pairs of vectors closer than `radius`, outside the Theiler window.

    `determinism` and `laminarity` are the shares of recurrences on diagonal and on vertical lines. `mean_diagonal`,
    `longest_diagonal` and `trapping_time` are in samples and `entropy`, of the diagonals' lengths, in nats; a mean
    over no lines is NaN. `image` is the plot itself, averaged down to at most 1,000 pixels a side.
    """

    rate: float
    determinism: float
    mean_diagonal: float
    longest_diagonal: int
    entropy: float
    laminarity: float
    trapping_time: float
    radius: float
    dim: int
    delay: int
    theiler: int
    samples_per_pixel: int = field(repr=False)
    image: Floats = field(repr=False)

    drawn_by = "recurrence_plot"

    def answer(self) -> str:
        shares = f"Determinism is {self.determinism:.4g} and laminarity {self.laminarity:.4g}"
        return f"{shares}, at a recurrence rate of {self.rate:.3g}."

    def _notes(self) -> list[str]:
        radius = with_unit(figure(self.radius), self.units.value)
        return [f"The radius is {radius}, in dimension {self.dim}.", self._embedding(self.delay, self.theiler)]

    def _table(self) -> pd.DataFrame:
        lines = {
            f"{name} (samples)": getattr(self, name) for name in ("mean_diagonal", "longest_diagonal", "trapping_time")
        }
        return pd.DataFrame([lines | {"entropy (nats)": self.entropy}])


def recurrence(
    x: TableLike,
    *,
    dim: int | None = None,
    delay: int | None = None,
    theiler: int | None = None,
    rate: float = RATE,
    radius: float | None = None,
    min_line: int = 2,
) -> Recurrence:
    """When the series comes back to an earlier state, and for how long it then repeats itself.

    Unless a `radius` is given, in the unit of `x` and the maximum norm, it is set so that about the share `rate` of
    pairs recur. Long diagonals mean that like states have like futures, but smooth noise has them too: compare with
    surrogates. A gap ends a line. Memory is linear in the length, and time is quadratic.

    The columns of a table are put in standard deviations, and an angle that wraps round on its circle. `dim` counts the
    lags of them all, and by default gives three coordinates or more.
    """
    values, units = variables_and_units(x, min_length=20)
    refuse_too_many_pairs(values)
    values = as_state(values)
    dim = -(-COORDINATES // values[0].size) if dim is None else settings.whole("dim", dim, most=MAX_DIM)
    min_line, rate = settings.whole("min_line", min_line), settings.number("rate", rate, below=1)
    if radius is not None:
        settings.unused("beside radius, which fixes the rate", rate=rate != RATE)
    delay, theiler = delay_and_theiler(values, delay, theiler)
    radius = _radius_for(values, rate, dim, delay, theiler) if radius is None else settings.number("radius", radius)
    reached = exact_sums(values, np.array([radius]), (dim,), delay, theiler).values[0, 0]

    pixel = -(-len(values) // MAX_PIXELS)
    image = np.zeros((-(-len(values) // pixel),) * 2)
    diagonals, verticals = line_counts(by_variable(values), dim, delay, theiler, radius, pixel, image)
    determinism, mean_diagonal = _on_lines(diagonals, min_line)
    laminarity, trapping_time = _on_lines(verticals, min_line)
    long_enough = diagonals[min_line:]
    return Recurrence(
        rate=float(reached),
        determinism=determinism,
        mean_diagonal=mean_diagonal,
        longest_diagonal=int(np.flatnonzero(diagonals).max(initial=0)),
        entropy=shannon(long_enough[long_enough > 0]),
        laminarity=laminarity,
        trapping_time=trapping_time,
        radius=radius,
        dim=dim,
        delay=delay,
        theiler=theiler,
        samples_per_pixel=pixel,
        image=image / pixel**2,
        units=units,
    )


def _radius_for(values: Floats, rate: float, dim: int, delay: int, theiler: int) -> float:
    extent = 1.01 * (np.nanmax(values) - np.nanmin(values))
    low, high = 1e-7 * extent, extent
    for _ in range(3):
        radii = np.geomspace(low, high, 13)
        enough = max(int(np.argmax(exact_sums(values, radii, (dim,), delay, theiler).values[0] >= rate)), 1)
        low, high = radii[enough - 1], radii[enough]
    return float(high)


def _on_lines(counts: Ints, min_line: int) -> tuple[float, float]:
    """The share of points on lines of at least `min_line`, and those lines' mean length."""
    points = counts * np.arange(len(counts))
    if not (lines := counts[min_line:].sum()):
        return 0.0, math.nan
    return float(points[min_line:].sum() / points.sum()), float(points[min_line:].sum() / lines)

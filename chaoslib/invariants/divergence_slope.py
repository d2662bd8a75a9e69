"""The slope of the divergence curve over a fixed range, as studies of gait and of pulse waves report it."""

from dataclasses import dataclass

import numpy as np

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.invariants.divergence import neighbourhoods
from chaoslib.invariants.slopes import slopes
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import complete_times, spread_rows
from chaoslib.results.figures import figure
from chaoslib.results.result import SeriesResult
from chaoslib.series.angles import scaled_state
from chaoslib.series.gate import Floats, TableLike, variables_and_units

MAX_REFERENCES, MAX_STEPS, MIN_PAIRS = 20_000, 2000, 10


@dataclass(frozen=True, repr=False, eq=False)
class DivergenceSlope(SeriesResult):
    """`curves` has one row, the mean log distance of neighbours at `times`. `value` is its slope in `region`."""

    value: float
    times: Floats
    curves: Floats
    region: tuple[float, float]
    dims: tuple[int, ...]
    delay: int
    theiler: int
    dt: float

    drawn_by = "divergence"

    def answer(self) -> str:
        slope = f"{figure(self.value)} per {self.units.unit_of_dt(self.dt)}"
        return f"The divergence curve has a slope of {slope}, which is no evidence of chaos."

    def _notes(self) -> list[str]:
        caution = (
            "Noise and uneven timing give a positive slope too. Compare it only between like records and settings."
        )
        return [caution, f"The dimension is {self.dims[0]}. {self._embedding(self.delay, self.theiler)}"]


def divergence_slope(
    x: TableLike,
    *,
    stop: int,
    start: int = 0,
    dt: float = 1.0,
    dim: int = 5,
    delay: int | None = None,
    theiler: int | None = None,
) -> DivergenceSlope:
    """The least-squares slope of Rosenstein's curve from `start` to `stop` samples ahead, per unit of `dt`.

    Every state is paired with its nearest neighbour, and the curve is their mean log Euclidean distance. Nothing is
    filtered and nothing is checked, so any series gets a number: it is the "local dynamic stability" of gait studies,
    and not a Lyapunov exponent. For the short-term value per stride, set `stop` to a stride or half of one, and `dt` to
    one over the samples in a stride. Over 20,000 states, or 2,000 steps, that many are spread evenly.
    """
    values, units = variables_and_units(x, min_length=20)
    start, dim, dt = (
        settings.whole("start", start, least=0),
        settings.whole("dim", dim, most=30),
        settings.number("dt", dt),
    )
    stop, scaled = settings.whole("stop", stop, least=start + 1), scaled_state(values)
    delay, theiler = delay_and_theiler(scaled, delay, theiler)
    complete_times(scaled, dim, delay, ahead=stop, at_least=theiler + MIN_PAIRS)
    pairs = neighbourhoods(scaled, dim, delay, theiler, 1, smooth=False, references=MAX_REFERENCES)
    steps = np.union1d(spread_rows(stop + stop // 2 + 1, MAX_STEPS), [start, stop])
    totals, counts = np.zeros(len(steps)), np.zeros(len(steps))
    for rows in np.array_split(np.arange(len(pairs.references)), len(pairs.references) // 2000 + 1):
        logs = pairs.log_distances(steps, rows)
        totals, counts = totals + np.nansum(logs, axis=0), counts + np.isfinite(logs).sum(axis=0)
    fitted = (steps >= start) & (steps <= stop)
    if counts[fitted].min() < MIN_PAIRS:
        raise InputError(f"Too few pairs can be followed for {stop} samples. Lower stop, or give a longer series.")
    times, curve = steps.astype(np.float64) * dt, totals / np.where(counts < MIN_PAIRS, np.nan, counts)
    value = float(slopes(times[fitted], curve[fitted]))
    return DivergenceSlope(value, times, curve[None], (start * dt, stop * dt), (dim,), delay, theiler, dt, units=units)

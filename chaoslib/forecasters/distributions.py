"""Turn any model's point forecasts into distributions, from its past errors in like situations."""

from typing import NamedTuple

import numpy as np

from chaoslib.errors import InputError
from chaoslib.forecasters.model import MAX_TRAINING_ORIGINS, Fitted, Forecasts
from chaoslib.forecasters.predictors import Scale
from chaoslib.forecasters.record import Record
from chaoslib.kernels.threads import in_threads
from chaoslib.phase_space.embedding import spread_rows
from chaoslib.phase_space.neighbours import NeighbourSearch
from chaoslib.series.gate import Floats, Ints

SHARES = np.arange(1, 20) / 20
ANALOGUES = 250
MAX_PAST_ERRORS = 8000
IMPORTANCE = np.array([1.0, 1.0, 0.5, 0.3])  # of the level, the forecast, the last change and the skew
ORIGINS_PER_JOB = 1000


class Distributions(NamedTuple):
    """A row for each origin that has a forecast, and a column of `quantiles` for each of SHARES."""

    origins: Ints
    mean: Floats
    quantiles: Floats
    flood_chance: Floats

    def table(self) -> dict[str, Floats]:
        """A very skewed distribution can have its mean outside its middle 90%, so the interval is made to hold it."""
        return {
            "forecast": self.mean,
            "lower": np.minimum(self.quantiles[:, 0], self.mean),
            "upper": np.maximum(self.quantiles[:, -1], self.mean),
            "median": self.quantiles[:, len(SHARES) // 2],
            "flood_chance": self.flood_chance,
        }


def distributions(
    fitted: Fitted, past: Record, record: Record, origins: Ints, lead: int, flood: float
) -> Distributions:
    """Each forecast takes on the errors of the past forecasts nearest in level, forecast and recent change.

    For a skewed series the errors are rescaled by the level too, so that a flood beyond all past ones gets a wider
    interval than they did.
    """
    new, old = _complete(fitted.predict(record, origins, lead)), _past_forecasts(fitted, past, lead)
    scale, floor = Scale.of(past.values), 0.0 if past.never_negative else -np.inf
    old_situations, old_centre, old_size = _situations(past, old, scale)
    situations, centre, size = _situations(record, new, scale)
    errors, spread = past.values[old.origins + lead] - old_centre, old_situations.std(axis=0) + 1e-9
    count = min(ANALOGUES, len(errors), max(len(errors) // 4, 40))
    search = NeighbourSearch(old_situations / spread * IMPORTANCE, old.origins, count)

    def summarise(rows: Ints) -> Floats:
        queries = np.clip(situations[rows] / spread, -1e6, 1e6) * IMPORTANCE
        analogues = search.nearest_of_all(queries, count)
        outcomes = np.maximum(centre[rows, None] + errors[analogues] * size[rows, None] / old_size[analogues], floor)
        outcomes.sort(axis=1)
        # These plotting positions make a new outcome fall between two quantiles as often as their shares say.
        quantiles = np.quantile(outcomes, SHARES, axis=1, method="weibull").T
        return np.column_stack([quantiles, (outcomes > flood).mean(axis=1)])

    parts = np.array_split(np.arange(len(centre)), len(centre) // ORIGINS_PER_JOB + 1)
    summary = np.concatenate(in_threads(summarise, parts)) if len(centre) else np.empty((0, len(SHARES) + 1))
    return Distributions(new.origins, new.mean, summary[:, :-1], summary[:, -1])


def _situations(record: Record, forecasts: Forecasts, scale: Scale) -> tuple[Floats, Floats, Floats]:
    """Coordinates in which to look for analogues, the centre of each distribution, and the size of its errors."""
    centre = forecasts.mean if forecasts.centre is None else forecasts.centre
    now, before = (scale.asinh(scale.scaled(record.values[np.maximum(forecasts.origins - lag, 0)])) for lag in (0, 1))
    mean, typical = scale.asinh(scale.scaled(forecasts.mean)), scale.asinh(scale.scaled(centre))
    change = np.cbrt(np.nan_to_num(now - before))
    level = (np.abs(scale.scaled(centre)) + np.abs(scale.scaled(record.values[forecasts.origins]))) / 2
    size = (level + 0.05) ** 0.8 if scale.skewed else np.ones(len(centre))
    return np.column_stack([now, mean, change, mean - typical]), centre, size


def _past_forecasts(fitted: Fitted, past: Record, lead: int) -> Forecasts:
    if fitted.held_out:
        return _rows(fitted.held_out[lead], spread_rows(len(fitted.held_out[lead].origins), MAX_PAST_ERRORS))
    origins = past.scorable(lead)
    origins = origins[len(origins) // 5 :][-MAX_TRAINING_ORIGINS:]
    if len(origins):
        old = _complete(fitted.predict(past, origins[spread_rows(len(origins), MAX_PAST_ERRORS)], lead))
        if len(old.origins) >= 10:
            return old
    raise InputError(f"Gaps leave too few past errors from which to build intervals at lead {lead}. Shorten the lead.")


def _complete(forecasts: Forecasts) -> Forecasts:
    return _rows(forecasts, np.flatnonzero(~np.isnan(forecasts.mean)))


def _rows(forecasts: Forecasts, rows: Ints) -> Forecasts:
    return Forecasts(
        forecasts.origins[rows], forecasts.mean[rows], None if forecasts.centre is None else forecasts.centre[rows]
    )

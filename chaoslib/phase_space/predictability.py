"""How much better local linear maps forecast a series than one linear model does."""

from typing import NamedTuple

import numpy as np

from chaoslib.phase_space.embedding import spread_rows
from chaoslib.phase_space.local_maps import LocalMaps
from chaoslib.series.gaps import in_gap
from chaoslib.series.gate import Floats, Ints
from chaoslib.series.regression import ridge

MAX_ERROR_RATIO = 0.8
RIDGE = 0.003
LINEAR_TAPS = 16
MAX_LINEAR_TERMS = 80
MAX_LINEAR_ROWS = 4000


class LocalErrors(NamedTuple):
    """A row for each reference."""

    times: Ints
    errors: Floats  # by lead
    neighbour_errors: Floats  # of the two nearest neighbours' own futures, by neighbour and lead
    distances: Floats  # to the nearest, per coordinate

    def root_mean_square(self) -> Floats:
        """The error at each lead; NaN without references."""
        return np.sqrt((self.errors**2).mean(axis=0)) if len(self.errors) else np.full(self.errors.shape[1], np.nan)


def is_determined(scaled: Floats, dim: int, delay: int, theiler: int) -> bool:
    """Whether local maps in this embedding forecast clearly better than a linear model, or all but perfectly."""
    leads = delay * np.array([1, 2, 4])
    local, linear = local_and_linear_error(scaled, dim, delay, theiler, leads, dim * delay)
    return bool((local < MAX_ERROR_RATIO * linear).any() or (linear[-1] < 0.03 and local[-1] < 0.2))


def local_and_linear_error(
    scaled: Floats, dim: int, delay: int, theiler: int, leads: Ints, span: int
) -> tuple[Floats, Floats]:
    """The root mean square errors at each lead; NaN where gaps leave too little to forecast."""
    made = local_errors(scaled, dim, delay, theiler, leads, count=max(20, 3 * dim * scaled[0].size), references=1000)
    return made.root_mean_square(), linear_errors(scaled, span, leads)


def local_errors(
    scaled: Floats, dim: int, delay: int, theiler: int, leads: Ints, *, count: int, references: int
) -> LocalErrors:
    """Forecast from evenly spread references, by affine fits on `count` neighbours from other parts of the record."""
    maps = LocalMaps(scaled, dim, delay, leads, np.array([count]), ridge=RIDGE)
    rows = spread_rows(len(maps.times), references)
    fits = maps.apart_in_time(maps.times[rows], max(theiler, leads.max()))
    found = fits.neighbours[:, 1] >= 0
    rows, neighbours = rows[found], fits.neighbours[found]
    return LocalErrors(
        times=maps.times[rows],
        errors=fits.forecasts[found, 0] - maps.outcomes[rows],
        neighbour_errors=maps.outcomes[neighbours[:, :2]] - maps.outcomes[rows, None],
        distances=np.sqrt(((maps.points[neighbours[:, 0]] - maps.points[rows]) ** 2).mean(axis=1)),
    )


def linear_errors(scaled: Floats, span: int, leads: Ints) -> Floats:
    """At each lead, the root mean square error of the best linear forecast from the last `span` samples or more."""
    taps = min(LINEAR_TAPS, MAX_LINEAR_TERMS // scaled[0].size)
    lags = np.union1d(np.arange(taps + 1) * -(-span // taps), np.arange(4))
    times = np.arange(lags[-1], len(scaled) - leads.max())
    times = times[spread_rows(len(times), MAX_LINEAR_ROWS)]
    variables, offsets = scaled[0].size, np.append(-lags, leads)
    table = scaled[times[:, None] + offsets].reshape(len(times), len(offsets) * variables)
    table, terms = np.column_stack([np.ones(len(times)), table])[~in_gap(table)], len(lags) * variables + 1
    if len(table) < 2 * terms:
        return np.full(len(leads) * variables, np.nan)
    inputs, outcomes = table[:, :terms], table[:, terms:]
    # The small ridge keeps a clean, smooth series from being extrapolated on its rounding errors.
    coefficients = ridge(inputs, outcomes, 1e-7 * len(table))
    return np.sqrt(((outcomes - inputs @ coefficients) ** 2).sum(axis=0) / (len(table) - terms))

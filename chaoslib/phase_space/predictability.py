"""How much better local linear maps forecast a series than one linear model does."""

from typing import NamedTuple

import numpy as np

from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.local_fit import affine_fits
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.series.gate import Floats, Ints

MAX_ERROR_RATIO = 0.8
RIDGE = 0.003
LINEAR_TAPS = 16
MAX_LINEAR_ROWS = 4000


class LocalForecasts(NamedTuple):
    """A row for each reference."""

    errors: Floats  # by lead
    neighbour_errors: Floats  # of the two nearest neighbours' own futures, by neighbour and lead
    distances: Floats  # to the nearest, per coordinate

    def root_mean_square(self) -> Floats:
        """The error at each lead; NaN without references."""
        return np.sqrt((self.errors**2).mean(axis=0)) if len(self.errors) else np.full(self.errors.shape[1], np.nan)


def is_determined(unit: Floats, dim: int, delay: int, theiler: int) -> bool:
    """Whether local maps in this embedding forecast clearly better than a linear model, or all but perfectly."""
    leads = delay * np.array([1, 2, 4])
    local, linear = local_and_linear_error(unit, dim, delay, theiler, leads, dim * delay)
    return bool((local < MAX_ERROR_RATIO * linear).any() or (linear[-1] < 0.03 and local[-1] < 0.2))


def local_and_linear_error(
    unit: Floats, dim: int, delay: int, theiler: int, leads: Ints, span: int
) -> tuple[Floats, Floats]:
    """The root mean square errors at each lead; NaN where gaps leave too little to forecast."""
    made = local_forecasts(unit, dim, delay, theiler, leads, count=max(20, 3 * dim), references=1000)
    return made.root_mean_square(), linear_errors(unit, span, leads)


def local_forecasts(
    unit: Floats, dim: int, delay: int, theiler: int, leads: Ints, *, count: int, references: int
) -> LocalForecasts:
    """Forecast from evenly spread references, by affine fits on `count` neighbours from other parts of the record."""
    times = complete_times(unit, dim, delay, ahead=leads.max())
    outcomes = unit[times[:, None] + leads]
    complete = ~np.isnan(outcomes).any(axis=1)
    times, outcomes = times[complete], outcomes[complete]
    points, rows = delay_vectors(unit, times, dim, delay), spread_rows(len(times), references)
    neighbours = nearest_apart(points, times, count, max(theiler, leads.max()), rows)
    found = neighbours[:, 1] >= 0
    rows, neighbours = rows[found], neighbours[found]
    fits = affine_fits(points, outcomes, points[rows], neighbours, np.array([count]), RIDGE)
    return LocalForecasts(
        errors=fits[:, 0, :, -1] - outcomes[rows],
        neighbour_errors=outcomes[neighbours[:, :2]] - outcomes[rows, None],
        distances=np.sqrt(((points[neighbours[:, 0]] - points[rows]) ** 2).mean(axis=1)),
    )


def linear_errors(unit: Floats, span: int, leads: Ints) -> Floats:
    """At each lead, the root mean square error of the best linear forecast from the last `span` samples or more."""
    step = -(-span // LINEAR_TAPS)
    lags = np.union1d(np.arange(LINEAR_TAPS + 1) * step, np.arange(4))
    times = np.arange(lags[-1], len(unit) - leads.max())
    times = times[spread_rows(len(times), MAX_LINEAR_ROWS)]
    table = np.column_stack([np.ones(len(times)), unit[times[:, None] - lags], unit[times[:, None] + leads]])
    table, terms = table[~np.isnan(table).any(axis=1)], len(lags) + 1
    if len(table) < 2 * terms:
        return np.full(len(leads), np.nan)
    inputs, outcomes = table[:, :terms], table[:, terms:]
    # The small ridge keeps a clean, smooth series from being extrapolated on its rounding errors.
    coefficients = np.linalg.solve(inputs.T @ inputs + 1e-7 * len(table) * np.eye(terms), inputs.T @ outcomes)
    return np.sqrt(((outcomes - inputs @ coefficients) ** 2).sum(axis=0) / (len(table) - terms))

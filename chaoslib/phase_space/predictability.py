"""How much better local linear maps forecast a series than one linear model does."""

import numpy as np

from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.local_fit import affine_fits
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.series.gate import Floats, Ints

MAX_ERROR_RATIO = 0.8
RIDGE = 0.003
LINEAR_TAPS = 16
MAX_LINEAR_ROWS = 4000


def is_determined(unit: Floats, dim: int, delay: int, theiler: int) -> bool:
    """Whether local maps in this embedding forecast clearly better than a linear model, or all but perfectly."""
    leads = delay * np.array([1, 2, 4])
    local, linear = local_and_linear_error(unit, dim, delay, theiler, leads, dim * delay)
    return bool((local < MAX_ERROR_RATIO * linear).any() or (linear[-1] < 0.03 and local[-1] < 0.2))


def local_and_linear_error(
    unit: Floats, dim: int, delay: int, theiler: int, leads: Ints, span: int
) -> tuple[Floats, Floats]:
    """The root mean square errors at each lead; NaN where gaps leave too little to forecast."""
    errors = local_errors(unit, dim, delay, theiler, leads, np.array([max(20, 3 * dim)]), references=1000)[1][:, 0]
    local = np.sqrt((errors**2).mean(axis=0)) if len(errors) else np.full(len(leads), np.nan)
    return local, linear_errors(unit, span, leads)


def local_errors(
    unit: Floats, dim: int, delay: int, theiler: int, leads: Ints, counts: Ints, references: int
) -> tuple[Ints, Floats]:
    """Reference times, and the errors by time, neighbour count and lead of fits on neighbours from other times."""
    times = with_outcomes(unit, complete_times(unit, dim, delay, ahead=leads.max()), leads)
    rows = spread_rows(len(times), references)
    if not len(rows):
        return rows, np.empty((0, len(counts), len(leads)))
    points, outcomes = delay_vectors(unit, times, dim, delay), unit[times[:, None] + leads]
    neighbours = nearest_apart(points, times, counts[-1], max(theiler, leads.max()), rows)
    errors = affine_fits(points, outcomes, points[rows], neighbours, counts, RIDGE)[..., -1] - outcomes[rows, None]
    found = neighbours[:, 0] >= 0
    return times[rows[found]], errors[found]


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


def with_outcomes(unit: Floats, times: Ints, leads: Ints) -> Ints:
    return times[~np.isnan(unit[times[:, None] + leads]).any(axis=1)]

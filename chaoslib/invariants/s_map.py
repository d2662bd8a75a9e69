"""Sugihara's S-map, for short records: an affine map at each state, fitted on all others by their nearness."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from chaoslib.kernels.tangents import carry_tangents
from chaoslib.phase_space.embedding import complete_times, delay_vectors
from chaoslib.series.gate import Floats, Ints

MIN_STATES = 15
RIDGE = 1e-4
MAX_DIM, THETAS = 4, (0, 0.1, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8)


class SMap(NamedTuple):
    """A row for each of `times`, from the map fitted without it: `errors` by lead, and the first lead's `slopes`."""

    times: Ints
    errors: Floats
    slopes: Floats

    def growth(self) -> Floats:
        """The log growth of a tangent vector at each step, once it has turned into place."""
        fresh, settling = np.diff(self.times, prepend=-2) != 1, self.slopes.shape[1] - 1
        growth = carry_tangents(np.ascontiguousarray(self.slopes[:, None]), fresh, 1, settling)[0][:, 0]
        return growth[~np.isnan(growth)]


def s_maps(
    scaled: Floats, dim: int, thetas: Sequence[float], leads: Sequence[int] = (1,), targets: Floats | None = None
) -> Iterator[SMap]:
    """One for each theta, with the weights exp(-theta d / mean d). They are NaN if gaps leave too few states."""
    times = complete_times(scaled, dim, 1, ahead=max(leads))
    outcomes = (scaled if targets is None else targets)[times[:, None] + np.array(leads)]
    measured = ~np.isnan(outcomes).any(axis=1)
    times, outcomes = times[measured], outcomes[measured]
    if len(times) < MIN_STATES:
        yield from (SMap(np.array([0]), np.full((1, len(leads)), np.nan), np.full((1, dim), np.nan)) for _ in thetas)
        return
    states = delay_vectors(scaled, times, dim, 1)
    distances = np.sqrt(sum((axis[:, None] - axis) ** 2 for axis in states.T))
    distances /= distances.mean(axis=1, keepdims=True) + 1e-12
    np.fill_diagonal(distances, 1e9)
    distances -= distances.min(axis=1, keepdims=True)
    terms = np.column_stack([states, np.ones(len(times))])
    products = (terms[:, :, None] * np.column_stack([terms, outcomes])[:, None]).reshape(len(times), -1)
    for theta in thetas:
        weights = np.exp(-np.minimum(theta * distances, 30))
        np.fill_diagonal(weights, 0)
        sums = (weights @ products).reshape(len(times), dim + 1, -1)
        damping = RIDGE * sums[:, dim, dim, None, None] * np.diag([1.0] * dim + [0.0])
        maps = np.linalg.solve(sums[:, :, : dim + 1] + damping, sums[:, :, dim + 1 :])
        yield SMap(times, (terms[:, :, None] * maps).sum(axis=1) - outcomes, maps[:, :dim, 0])


def s_map_exponent(counts: Floats) -> float:
    """The Jacobian exponent per step of counts, after Rogers, Johnson and Munch (2022), at a delay of 1 only.

    The map is of the counts, of their logs, or of the growth rate, whichever forecasts the counts best when left out.
    """
    scaled = np.maximum(counts, counts[counts > 0].min() / 2) / np.nanstd(counts)  # a zero has no log
    logs, fits = np.log(scaled), []
    for dim in range(1, MAX_DIM + 1):
        fits += [(fit.errors[:, 0], fit) for fit in s_maps(scaled, dim, THETAS)]
        fits += [(scaled[fit.times + 1] * np.expm1(fit.errors[:, 0]), fit) for fit in s_maps(logs, dim, THETAS)]
        for fit in s_maps(scaled, dim, THETAS, targets=np.diff(logs, prepend=np.nan)):
            forecasts = scaled[fit.times + 1] * np.exp(np.minimum(fit.errors[:, 0], 50))
            slopes = forecasts[:, None] * (fit.slopes + np.eye(dim)[0] / scaled[fit.times, None])
            fits.append((forecasts - scaled[fit.times + 1], fit._replace(slopes=slopes)))
    return float(min(fits, key=lambda pair: np.mean(pair[0] ** 2))[1].growth().mean())

"""All the Lyapunov exponents of local polynomial maps."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from chaoslib.invariants.jacobians import orbits
from chaoslib.kernels.tangents import carry_tangents
from chaoslib.phase_space.embedding import complete_times, delay_vectors
from chaoslib.phase_space.neighbours import NeighbourSearch
from chaoslib.series.gaps import in_gap
from chaoslib.series.gate import Floats, Ints
from chaoslib.series.regression import principal_components

RIDGE = 1e-10
PILOT_STEPS = 150


class PolynomialFit(NamedTuple):
    growth: Floats  # per sample, by step and exponent
    error: float  # the median, of the forecasts


class PolynomialMaps:
    """Local polynomial maps of a given `degree`, whose curvature would otherwise leak into the thin directions.

    Unlike those of `LocalMaps`, their terms are powers of the offsets, since cubes of the states lose too many digits.
    A table is turned to its principal axes, so that its first few columns stand for the state. Only every `stride`-th
    state serves as a neighbour.
    """

    def __init__(self, scaled: Floats, degree: int, theiler: int, stride: int) -> None:
        self._table = principal_components(scaled, 1e-8)
        self._degree, self._theiler, self._stride = degree, theiler, stride

    def error(self, coordinates: int, lag: int) -> float:
        return self.fit(coordinates, lag, PILOT_STEPS).error

    def fit(self, coordinates: int, lag: int, steps: int, widening: int = 1) -> PolynomialFit:
        """Neighbours are sought in more coordinates than are fitted, so that the projection makes no false ones."""
        table, outcomes = self._table, min(self._table.shape[1], coordinates)
        dim = -(-(coordinates + 2) // table.shape[1]) if outcomes < coordinates or table.shape[1] == 1 else 1
        times = complete_times(table, dim, lag, ahead=lag)
        (origins, fresh), times = orbits(times, lag, steps), times[:: self._stride]
        products = [
            factors
            for degree in range(2, self._degree + 1)
            for factors in itertools.combinations_with_replacement(range(coordinates), degree)
        ]
        count = widening * (5 * (coordinates + len(products)) // 2 + 8)
        if len(times) < 2 * count + 2 * self._theiler // self._stride:
            return PolynomialFit(np.empty((0, coordinates)), math.inf)
        points, queries = delay_vectors(table, times, dim, lag), delay_vectors(table, origins, dim, lag)
        hidden = origins - self._theiler, origins + self._theiler
        neighbours = NeighbourSearch(points, times, count).nearest(queries, *hidden, np.array([count]))

        def fit_part(part: Ints) -> Floats:
            offsets = points[neighbours[part]] - queries[part, None]
            squares = (offsets**2).sum(axis=2, keepdims=True)
            size = np.sqrt(squares.mean(axis=1, keepdims=True)) + 1e-12
            linear, weights = (offsets[..., :coordinates] / size).mT, 1 / (squares / size**2 + 0.2)
            terms: dict[tuple[int, ...], Floats] = {(axis,): linear[:, axis].copy() for axis in range(coordinates)}
            for factors in products:
                terms[factors] = terms[factors[:-1]] * terms[factors[-1:]]
            design = np.stack([np.ones(squares.shape[:2]), *terms.values()], axis=1) * weights.mT
            later = table[times[neighbours[part]] + lag, :outcomes] - table[origins[part, None] + lag, :outcomes]
            normal = design @ design.mT
            normal += RIDGE * np.trace(normal, axis1=1, axis2=2)[:, None, None] * np.eye(len(terms) + 1)
            found = np.linalg.solve(normal, design @ (later * weights))
            return np.concatenate([found[:, :1], found[:, 1 : coordinates + 1] / size], axis=1)

        fits = np.concatenate(
            [fit_part(part) for part in np.array_split(np.arange(len(origins)), len(origins) // 100 + 1)]
        )
        growth = carry_tangents(np.ascontiguousarray(fits[:, 1:].mT), fresh, coordinates, 4 * coordinates)[0] / lag
        return PolynomialFit(growth[~in_gap(growth)], float(np.median(np.abs(fits[:, 0, 0]))))

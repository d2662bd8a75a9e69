"""Affine least-squares fits on nested neighbourhoods."""

import numpy as np

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints

# A direction in which the neighbours vary less than this share of their spread about the query is rounding error.
RANK_TOLERANCE = 1e-13
BATCH = 64


@kernel(fastmath={"reassoc", "contract"})
def affine_fits(
    points: Floats, outcomes: Floats, queries: Floats, neighbours: Ints, counts: Ints, ridge: float
) -> Floats:
    """For each query and each `k` of `counts`, fit the columns of `outcomes` to `points` on its first `k` neighbours.

    The result is query by count by outcome by (the slopes, then the value at the query), and NaN without neighbours.
    Slopes are damped in directions that hold less than the share `ridge` of the neighbours' spread about the query.
    Sums of products carry over from one count to the next, so all counts together cost as much as the largest.
    """
    dim, targets = points.shape[1], outcomes.shape[1]
    fits = np.full((len(queries), len(counts), targets, dim + 1), np.nan)
    # Each neighbour contributes 1, its offset from the query, and its outcomes' offsets from a nearby one.
    width = 1 + dim + targets
    terms, sums, work = np.empty((width, BATCH)), np.empty((dim + 1, width)), np.empty((dim + 1, width))
    for query in range(len(queries)):
        available = neighbours.shape[1]
        while available and neighbours[query, available - 1] < 0:
            available -= 1
        if available == 0:
            continue
        sums[:] = 0.0
        used, nearby = 0, neighbours[query, 0]
        for column in range(len(counts)):
            wanted = min(counts[column], available)
            while used < wanted:
                size = min(wanted - used, BATCH)
                for slot in range(size):
                    row = np.uint64(neighbours[query, used + slot])
                    terms[0, slot] = 1.0
                    for axis in range(dim):
                        terms[1 + axis, slot] = points[row, axis] - queries[query, axis]
                    for target in range(targets):
                        terms[1 + dim + target, slot] = outcomes[row, target] - outcomes[nearby, target]
                for first in range(dim + 1):
                    for second in range(first, width):
                        total = 0.0
                        for slot in range(size):
                            total += terms[first, slot] * terms[second, slot]
                        sums[first, second] += total
                used += size
            _solve(sums, ridge, work, fits[query, column])
            for target in range(targets):
                fits[query, column, target, dim] += outcomes[nearby, target]
    return fits


@kernel()
def _solve(sums: Floats, ridge: float, work: Floats, fits: Floats) -> None:
    """Eliminate on the upper triangle of the normal equations. Directions without variation get a slope of zero."""
    unknowns, width = sums.shape
    spread = 0.0
    for row in range(unknowns):
        spread += sums[row, row] if row else 0.0
        for column in range(row, width):
            work[row, column] = sums[row, column]
    for pivot in range(unknowns):
        if pivot:
            work[pivot, pivot] += ridge * spread
            if work[pivot, pivot] <= RANK_TOLERANCE * spread:
                work[pivot, pivot] = np.inf
        for row in range(pivot + 1, unknowns):
            factor = work[pivot, row] / work[pivot, pivot]
            for column in range(row, width):
                work[row, column] -= factor * work[pivot, column]
    for target in range(len(fits)):
        for row in range(unknowns - 1, -1, -1):
            remainder = work[row, unknowns + target]
            for column in range(row + 1, unknowns):
                remainder -= work[row, column] * fits[target, column - 1]
            fits[target, row - 1] = remainder / work[row, row]  # the constant term lands in the last place

"""Affine least-squares fits on nested neighbourhoods."""

import numba
import numpy as np

from chaoslib.series.gate import Floats, Ints

# A direction in which the neighbours vary less than this share of their spread about the query is rounding error.
RANK_TOLERANCE = 1e-13
BATCH = 64


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def affine_fits(points: Floats, outcomes: Floats, queries: Floats, neighbours: Ints, counts: Ints) -> Floats:
    """For each query and each `k` of `counts`, fit `outcomes` to `points` on the first `k` of its `neighbours`.

    The result is query by count by (the slopes, then the value at the query); NaN where there is no neighbour.
    Sums of products carry over from one count to the next, so all counts together cost as much as the largest.
    """
    dim = points.shape[1]
    fits = np.full((len(queries), len(counts), dim + 1), np.nan)
    # Each neighbour contributes (1, its offset from the query, its outcome's offset from a nearby one).
    terms, sums, work = np.empty((dim + 2, BATCH)), np.empty((dim + 2, dim + 2)), np.empty((dim + 2, dim + 2))
    for query in range(len(queries)):
        available = neighbours.shape[1]
        while available and neighbours[query, available - 1] < 0:
            available -= 1
        if available == 0:
            continue
        sums[:] = 0.0
        used, level = 0, outcomes[neighbours[query, 0]]
        for column in range(len(counts)):
            wanted = min(counts[column], available)
            while used < wanted:
                size = min(wanted - used, BATCH)
                for slot in range(size):
                    row = np.uint64(neighbours[query, used + slot])
                    terms[0, slot], terms[dim + 1, slot] = 1.0, outcomes[row] - level
                    for axis in range(dim):
                        terms[axis + 1, slot] = points[row, axis] - queries[query, axis]
                for first in range(dim + 1):
                    for second in range(first, dim + 2):
                        total = 0.0
                        for slot in range(size):
                            total += terms[first, slot] * terms[second, slot]
                        sums[first, second] += total
                used += size
            _solve(sums, work, fits[query, column])
            fits[query, column, dim] += level
    return fits


@numba.njit(cache=True, nogil=True)
def _solve(sums: Floats, work: Floats, fit: Floats) -> None:
    """Eliminate on the upper triangle of the normal equations. Directions without variation get a slope of zero."""
    last = len(sums) - 1
    spread = 0.0
    for row in range(last):
        spread += sums[row, row] if row else 0.0
        for column in range(row, last + 1):
            work[row, column] = sums[row, column]
    for pivot in range(last):
        if pivot and work[pivot, pivot] <= RANK_TOLERANCE * spread:
            work[pivot, pivot] = np.inf
        for row in range(pivot + 1, last):
            factor = work[pivot, row] / work[pivot, pivot]
            for column in range(row, last + 1):
                work[row, column] -= factor * work[pivot, column]
    for row in range(last - 1, -1, -1):
        remainder = work[row, last]
        for column in range(row + 1, last):
            remainder -= work[row, column] * fit[column - 1]
        fit[row - 1] = remainder / work[row, row]  # the constant term lands in the last place

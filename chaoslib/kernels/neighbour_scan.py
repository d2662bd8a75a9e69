"""The search for many neighbours at once, where a tree would not pay."""

import numpy as np
from numpy.typing import NDArray

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints

BUCKET_SHIFT = 46  # keeps a distance's exponent and the first six bits of its mantissa
BUCKETS = 4096


@kernel()
def scan(columns: Floats, queries: Floats, hidden: Ints, counts: Ints, found: Ints) -> None:
    """Measure every distance, then sort only as far as the counts require: into buckets, and within those that they
    cut.
    """
    dim, size = columns.shape
    distance, ordered = np.empty(size), np.empty(size, np.int64)
    bits, bucket, ends = distance.view(np.int64), np.empty(size, np.uint16), np.empty(BUCKETS + 1, np.uint32)
    for query in range(len(queries)):
        distance[:] = 0.0
        for axis in range(dim):
            centre = queries[query, axis]
            for row in range(size):
                distance[row] += (columns[axis, row] - centre) ** 2
        allowed = (range(hidden[query, 0]), range(hidden[query, 1], size))
        top = 0
        for rows in allowed:
            for row in rows:
                top = max(top, bits[np.uint64(row)] >> BUCKET_SHIFT)
        for row in range(size):
            bucket[row] = min(max((bits[row] >> BUCKET_SHIFT) - top + BUCKETS - 1, 0), BUCKETS - 1)

        ends[:] = 0
        for rows in allowed:
            for row in rows:
                ends[bucket[np.uint64(row)] + np.uint64(1)] += 1
        for slot in range(BUCKETS):
            ends[slot + 1] += ends[slot]
        for rows in allowed:
            for row in rows:
                slot = bucket[np.uint64(row)]
                ordered[ends[slot]] = row
                ends[slot] += 1

        total, settled = ends[BUCKETS], 0
        for count in counts:
            if settled < count < total:
                slot = bucket[ordered[count]]
                settled = ends[slot]
                _sort_by_distance(ordered[ends[slot - 1] if slot else 0 : settled], distance)
        for place in range(found.shape[1]):
            found[query, place] = ordered[place] if place < total else -1


@kernel()
def _sort_by_distance(rows: NDArray[np.int64], distance: Floats) -> None:
    """Shell's sort; numba's own sorts take seconds to compile."""
    gap = len(rows)
    while gap > 1:
        gap = (gap + 1) // 3 if gap > 4 else 1
        for end in range(gap, len(rows)):
            row, place = rows[end], end
            while place >= gap and (distance[rows[place - gap]], rows[place - gap]) > (distance[row], row):
                rows[place] = rows[place - gap]
                place -= gap
            rows[place] = row

"""The one neighbour search: exact, Euclidean, and blind to a span of time around each query."""

import numba
import numpy as np
from numpy.typing import NDArray

from chaoslib.phase_space import kd_tree
from chaoslib.series.gate import Floats, Ints
from chaoslib.threads import in_threads

MIN_QUERIES_PER_JOB = 256
MAX_JOBS = 8
# A tree pays while the neighbours asked for are a small share of the points.
MAX_TREE_SHARE = 0.004
ALWAYS_TREE = 32
BUCKET_SHIFT = 46  # keeps a distance's exponent and the first six bits of its mantissa
BUCKETS = 4096
GRID = 2.0**24


class NeighbourSearch:
    """Search among `points`, visited at the increasing `times`. Of equally distant points the earlier wins."""

    def __init__(self, points: Floats, times: Ints, most: int) -> None:
        """`most` is the largest number of neighbours that will be asked for."""
        points, self._times = _on_grid(points), times
        self._tree = kd_tree.build(points) if most <= max(ALWAYS_TREE, MAX_TREE_SHARE * len(points)) else None
        self._columns = np.ascontiguousarray(points.T if self._tree is None else points[:0].T)

    def nearest_of_all(self, queries: Floats, count: int) -> Ints:
        """The `count` nearest, with no time hidden."""
        nothing = np.full(len(queries), -1)
        return self.nearest(queries, nothing, nothing, np.array([count]))

    def nearest(self, queries: Floats, hidden_from: Ints, hidden_to: Ints, counts: Ints) -> Ints:
        """Rows of `points`, a row of them for each query, leaving out the times from `hidden_from` to `hidden_to`.

        For each `k` of the increasing `counts`, the first `k` of a row are the `k` nearest, in any order.
        A row ends in -1 when too few points are allowed.
        """
        queries = _on_grid(queries)
        hidden = np.column_stack([self._times.searchsorted(hidden_from), self._times.searchsorted(hidden_to, "right")])
        hidden[:, 1] = np.maximum(hidden[:, 0], hidden[:, 1])
        found = np.empty((len(queries), counts[-1]), np.int64)

        per_job = max(MIN_QUERIES_PER_JOB, -(-len(queries) // MAX_JOBS))

        def search(first: int) -> None:
            part = slice(first, first + per_job)
            if self._tree is None:
                _scan(self._columns, queries[part], hidden[part], counts, found[part])
            else:
                kd_tree.search(*self._tree, queries[part], hidden[part], found[part])

        in_threads(search, range(0, len(queries), per_job))
        return found


def _on_grid(points: Floats) -> Floats:
    """Coordinates are in standard deviations. Their last bits depend on the unit, and must not decide a tie."""
    scaled = np.multiply(points, GRID, order="C")
    return np.rint(scaled, out=scaled)


def nearest_distances(points: Floats, queries: Floats) -> Floats:
    nearest = NeighbourSearch(points, np.arange(len(points)), 1).nearest_of_all(queries, 1)[:, 0]
    return np.linalg.norm(points[nearest] - queries, axis=1)


def nearest_apart(points: Floats, times: Ints, count: int, theiler: int, rows: Ints | None = None) -> Ints:
    """For each of the increasing `rows` (default: all), its `count` nearest points more than `theiler` samples away,
    nearest first.

    A window of -1 admits the point itself.
    """
    chosen = slice(None) if rows is None or len(rows) == len(points) else rows
    search = NeighbourSearch(points, times, count)
    return search.nearest(points[chosen], times[chosen] - theiler, times[chosen] + theiler, np.arange(1, count + 1))


@numba.njit(cache=True, nogil=True)
def _scan(columns: Floats, queries: Floats, hidden: Ints, counts: Ints, found: Ints) -> None:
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


@numba.njit(cache=True, nogil=True)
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

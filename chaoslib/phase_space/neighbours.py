"""The one neighbour search: exact, Euclidean, and blind to a span of time around each query."""

import numpy as np

from chaoslib.kernels import kd_tree
from chaoslib.kernels.neighbour_scan import scan
from chaoslib.kernels.threads import in_threads
from chaoslib.series.gate import Floats, Ints

MIN_QUERIES_PER_JOB = 256
MAX_JOBS = 8
# A tree pays while the neighbours asked for are a small share of the points.
MAX_TREE_SHARE = 0.004
ALWAYS_TREE = 32
LEVELS_PER_SD = 2.0**24


class NeighbourSearch:
    """Search among `points`, visited at the increasing `times`. Of equally distant points the earlier wins."""

    def __init__(self, points: Floats, times: Ints, most: int) -> None:
        """`most` is the largest number of neighbours that will be asked for."""
        points, self._times = _as_integers(points), times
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
        queries = _as_integers(queries)
        hidden = np.column_stack([self._times.searchsorted(hidden_from), self._times.searchsorted(hidden_to, "right")])
        hidden[:, 1] = np.maximum(hidden[:, 0], hidden[:, 1])
        found = np.empty((len(queries), counts[-1]), np.int64)

        per_job = max(MIN_QUERIES_PER_JOB, -(-len(queries) // MAX_JOBS))

        def search(first: int) -> None:
            part = slice(first, first + per_job)
            if self._tree is None:
                scan(self._columns, queries[part], hidden[part], counts, found[part])
            else:
                kd_tree.search(*self._tree, queries[part], hidden[part], found[part])

        in_threads(search, range(0, len(queries), per_job))
        return found


def _as_integers(points: Floats) -> Floats:
    """Coordinates are in standard deviations. Their last bits depend on the unit, and must not decide a tie."""
    multiplied = np.multiply(points, LEVELS_PER_SD, order="C")
    return np.rint(multiplied, out=multiplied)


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

"""The k-d tree behind `NeighbourSearch`. Library trees cannot skip a span of rows while they search."""

from typing import NamedTuple

import numba
import numpy as np

from chaoslib.series.gate import Floats, Ints

LEAF_SIZE = 32


class Tree(NamedTuple):
    """A complete binary tree: node `n` has the children `2n` and `2n + 1`, and the root is 1."""

    leaves: Floats  # leaf by axis by slot, infinite in unused slots
    rows: Ints  # leaf by slot
    low: Floats  # each node's bounding box
    high: Floats
    earliest: Ints  # each node's first row


def build(points: Floats) -> Tree:
    size, dim = points.shape
    count = 1 << max(0, (size - 1) // LEAF_SIZE).bit_length()
    tree = Tree(
        np.full((count, dim, LEAF_SIZE), np.inf),
        np.full((count, LEAF_SIZE), size),
        np.full((2 * count, dim), np.inf),
        np.full((2 * count, dim), -np.inf),
        np.full(2 * count, size),
    )
    _fill(points, np.arange(size), *tree)
    return tree


@numba.njit(cache=True, nogil=True)
def _fill(points: Floats, order: Ints, leaves: Floats, rows: Ints, low: Floats, high: Floats, earliest: Ints) -> None:
    size, dim = points.shape
    level = 1
    for node in range(1, len(low)):
        if node == 2 * level:
            level = node
        start, stop = (node - level) * size // level, (node - level + 1) * size // level
        for place in range(start, stop):
            earliest[node] = min(earliest[node], order[place])
            for axis in range(dim):
                low[node, axis] = min(low[node, axis], points[order[place], axis])
                high[node, axis] = max(high[node, axis], points[order[place], axis])
        if node >= len(leaves):
            for place in range(start, stop):
                rows[node - level, place - start] = order[place]
                for axis in range(dim):
                    leaves[node - level, axis, place - start] = points[order[place], axis]
            continue
        widest = 0
        for axis in range(dim):
            if high[node, axis] - low[node, axis] > high[node, widest] - low[node, widest]:
                widest = axis
        _partition(points, widest, order, start, stop - 1, (2 * (node - level) + 1) * size // (2 * level))


@numba.njit(cache=True, nogil=True)
def _partition(points: Floats, axis: int, order: Ints, left: int, right: int, middle: int) -> None:
    """Hoare's selection. Ties go by row, so that a search can skip a node of equal but later points."""
    while left < right:
        pivot = (points[order[middle], axis], order[middle])
        up, down = left, right
        while up <= down:
            while (points[order[up], axis], order[up]) < pivot:
                up += 1
            while (points[order[down], axis], order[down]) > pivot:
                down -= 1
            if up <= down:
                order[up], order[down] = order[down], order[up]
                up, down = up + 1, down - 1
        if down < middle:
            left = up
        if middle < up:
            right = down


@numba.njit(cache=True, nogil=True)
def search(
    leaves: Floats, rows: Ints, low: Floats, high: Floats, earliest: Ints, queries: Floats, hidden: Ints, found: Ints
) -> None:
    """Fill each row of `found`, nearest first, with rows outside the query's half-open `hidden` range."""
    last, dim = found.shape[1] - 1, queries.shape[1]
    best, distance = np.empty(last + 1), np.empty(LEAF_SIZE)
    pending, bounds = np.empty(64, np.int64), np.empty(64)
    for query in range(len(queries)):
        for place in range(last + 1):
            best[place], found[query, place] = np.inf, -1
        pending[0], bounds[0], depth = 1, 0.0, 1
        while depth:
            depth -= 1
            node = pending[depth]
            if (bounds[depth], earliest[node]) > (best[last], found[query, last]):
                continue
            if node < len(leaves):
                left = right = 0.0
                for axis in range(dim):
                    value = queries[query, axis]
                    left += max(low[2 * node, axis] - value, value - high[2 * node, axis], 0.0) ** 2
                    right += max(low[2 * node + 1, axis] - value, value - high[2 * node + 1, axis], 0.0) ** 2
                nearer = 1 if right < left else 0
                pending[depth], bounds[depth] = 2 * node + 1 - nearer, max(left, right)
                pending[depth + 1], bounds[depth + 1] = 2 * node + nearer, min(left, right)
                depth += 2
                continue
            leaf = node - len(leaves)
            for slot in range(LEAF_SIZE):
                distance[slot] = 0.0
            for axis in range(dim):
                value = queries[query, axis]
                for slot in range(LEAF_SIZE):
                    distance[slot] += (leaves[leaf, axis, slot] - value) ** 2
            for slot in range(LEAF_SIZE):
                if distance[slot] > best[last] or hidden[query, 0] <= rows[leaf, slot] < hidden[query, 1]:
                    continue
                candidate, place = (distance[slot], rows[leaf, slot]), last + 1
                while place and candidate < (best[place - 1], found[query, place - 1]):
                    place -= 1
                    if place < last:
                        best[place + 1], found[query, place + 1] = best[place], found[query, place]
                if place <= last:
                    best[place], found[query, place] = candidate

"""The k-d tree behind `NeighbourSearch`. Library trees cannot skip a span of rows while they search."""

from typing import NamedTuple

import numpy as np

from chaoslib.kernels.bits import population_count
from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints

LEAF_SIZE = 64  # the bits of a word
LARGEST = np.finfo(float).max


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


@kernel()
def _fill(points: Floats, order: Ints, leaves: Floats, rows: Ints, low: Floats, high: Floats, earliest: Ints) -> None:
    size, dim = points.shape
    level, keys = 1, np.empty(size)
    for node in range(1, len(low)):
        if node == 2 * level:
            level = node
        start, stop = (node - level) * size // level, (node - level + 1) * size // level
        is_leaf = node >= len(leaves)
        # A sample of an inner node is enough to find its widest axis. Its box comes from its children, below.
        for place in range(start, stop, 1 if is_leaf else (stop - start) // 48 + 1):
            for axis in range(dim):
                low[node, axis] = min(low[node, axis], points[order[place], axis])
                high[node, axis] = max(high[node, axis], points[order[place], axis])
        if is_leaf:
            for place in range(start, stop):
                rows[node - level, place - start], earliest[node] = order[place], min(earliest[node], order[place])
                for axis in range(dim):
                    leaves[node - level, axis, place - start] = points[order[place], axis]
            continue
        widest = 0
        for axis in range(dim):
            if high[node, axis] - low[node, axis] > high[node, widest] - low[node, widest]:
                widest = axis
        # Coordinates are whole, so the fraction orders ties by row, and a search can skip equal but later points.
        for place in range(start, stop):
            keys[place] = points[order[place], widest] + order[place] / size
        _partition(keys, order, start, stop, (2 * (node - level) + 1) * size // (2 * level))
    for node in range(len(leaves) - 1, 0, -1):
        earliest[node] = min(earliest[2 * node], earliest[2 * node + 1])
        for axis in range(dim):
            low[node, axis] = min(low[2 * node, axis], low[2 * node + 1, axis])
            high[node, axis] = max(high[2 * node, axis], high[2 * node + 1, axis])


@kernel()
def _partition(keys: Floats, order: Ints, left: int, right: int, middle: int) -> None:
    """Move the smaller keys, and their rows, before `middle`. Lomuto's scheme, without branches to mispredict."""
    while right - left > 1:
        first, second, third = keys[left], keys[(left + right) // 2], keys[right - 1]
        pivot, below = max(min(first, second), min(max(first, second), third)), np.uint64(left)
        for place in range(np.uint64(left), np.uint64(right)):
            key, row = keys[place], order[place]
            keys[place], order[place] = keys[below], order[below]
            keys[below], order[below] = key, row
            below += np.uint64(key < pivot)
        if below == left:  # the pivot is the least of two, or of keys too large to tell apart
            if keys[left] != pivot:
                keys[left], keys[left + 1] = keys[left + 1], keys[left]
                order[left], order[left + 1] = order[left + 1], order[left]
            left += 1
            if left > middle:
                return
        elif below <= middle:
            left = int(np.int64(below))
        else:
            right = int(np.int64(below))


@kernel(fastmath={"nnan", "nsz", "reassoc"})
def search(
    leaves: Floats, rows: Ints, low: Floats, high: Floats, earliest: Ints, queries: Floats, hidden: Ints, found: Ints
) -> None:
    """Fill each row of `found`, nearest first, with rows outside the query's half-open `hidden` range."""
    last, dim = found.shape[1] - 1, queries.shape[1]
    best, distance = np.empty(last + 1), np.empty(leaves.shape[2])
    pending, bounds = np.empty(64, np.uint64), np.empty(64)
    for query in range(len(queries)):
        for place in range(last + 1):
            best[place], found[query, place] = np.inf, -1
        pending[0], bounds[0], depth = 1, 0.0, 1
        while depth:
            depth -= 1
            node = pending[np.uint64(depth)]
            if bounds[depth] > best[last] or (bounds[depth] == best[last] and earliest[node] > found[query, last]):
                continue
            if node < len(leaves):
                first = node + node
                second, left, right = first + np.uint64(1), 0.0, 0.0
                for axis in range(dim):
                    value = queries[query, axis]
                    left += (value - min(max(value, low[first, axis]), high[first, axis])) ** 2
                    right += (value - min(max(value, low[second, axis]), high[second, axis])) ** 2
                pending[depth], bounds[depth] = first if right < left else second, max(left, right)
                pending[depth + 1], bounds[depth + 1] = second if right < left else first, min(left, right)
                depth += 2
                continue
            leaf, start, stop = node - np.uint64(len(leaves)), hidden[query, 0], hidden[query, 1]
            for slot in range(len(distance)):
                distance[slot] = np.inf if (start <= rows[leaf, slot]) & (rows[leaf, slot] < stop) else 0.0
            for axis in range(dim):
                value = queries[query, axis]
                for slot in range(len(distance)):
                    distance[slot] += (leaves[leaf, axis, slot] - value) ** 2
            # One bit for each slot that may be near enough, so that the others cost no branch.
            near, limit = np.uint64(0), min(best[last], LARGEST)
            for slot in range(len(distance)):
                near |= np.uint64(distance[slot] <= limit) << np.uint64(slot)
            while near:
                slot = population_count(~near & (near - np.uint64(1)))
                near &= near - np.uint64(1)
                candidate, place = (distance[slot], rows[leaf, slot]), last + 1
                while place and candidate < (best[place - 1], found[query, place - 1]):
                    place -= 1
                    if place < last:
                        best[place + 1], found[query, place + 1] = best[place], found[query, place]
                if place <= last:
                    best[place], found[query, place] = candidate

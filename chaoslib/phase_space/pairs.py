"""The one pair counter: how many pairs of delay vectors are closer than each radius, in the maximum norm.

Two vectors are close when every coordinate is. For one coordinate, the samples close to a given one are a contiguous
range of the sorted values, so as a bit set they are the difference of two precomputed prefixes. A pair count is then
an AND across coordinates and a population count, 64 pairs to the instruction, exact and in linear memory.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from chaoslib.errors import InputError
from chaoslib.phase_space.bits import population_count
from chaoslib.series.gate import Floats, Ints
from chaoslib.threads import in_threads

Ranks = NDArray[np.int32]

MAX_POINTS = 500_000
WORDS = 16
BLOCK = 64 * WORDS


def count_pairs(values: Floats, radii: Floats, max_dim: int, delay: int, theiler: int) -> Ints:
    """Pairs more than `theiler` samples apart and strictly closer than each radius; row `m - 1` is for dimension `m`.

    Vectors that touch a gap are in no pair, so an infinite radius counts all the pairs that there are.
    """
    refuse_too_many_pairs(values)
    order = _sorted_positions(values)
    ranges = np.zeros((len(radii), len(values), 2), np.int32)
    for row, radius in enumerate(radii):
        _close_ranges(values, order, radius, ranges[row])
    blocks = range(0, len(values), BLOCK)
    return np.sum(in_threads(lambda first: _count_block(order, ranges, first, max_dim, delay, theiler), blocks), axis=0)


def refuse_too_many_pairs(values: Floats) -> None:
    if len(values) > MAX_POINTS:
        raise InputError(
            f"Counting all pairs takes time in the square of the length, and is limited to {MAX_POINTS:,} samples. "
            f"Pass a part of these {len(values):,}."
        )


def count_close_values(values: Floats, radius: float) -> Ints:
    """For each sample, the number of other samples strictly closer than `radius`; -1 in a gap."""
    ranges = np.zeros((len(values), 2), np.int32)
    _close_ranges(values, _sorted_positions(values), radius, ranges)
    return (ranges[:, 1] - ranges[:, 0] - 1).astype(np.int64)


@numba.njit(cache=True, nogil=True)
def mark_close(values: Floats, t: int, dim: int, delay: int, radius: float, close: NDArray[np.bool_]) -> None:
    """Set `close[s]` to whether the vectors at `s` and `t` make a pair, for those who need the pairs themselves."""
    span = (dim - 1) * delay
    close[:span] = False
    close[span:] = t >= span
    marks = close[span:]
    for lag in range(dim if t >= span else 0):
        centre, others = values[t - lag * delay], values[span - lag * delay :]
        for s in range(len(marks)):
            marks[s] &= abs(others[s] - centre) < radius


def _sorted_positions(values: Floats) -> Ints:
    return np.argsort(values)[: np.count_nonzero(~np.isnan(values))]


@numba.njit(cache=True, nogil=True)
def _close_ranges(values: Floats, order: Ints, radius: float, ranges: Ranks) -> None:
    low = high = 0
    for sample in order:
        while values[sample] - values[order[low]] >= radius:
            low += 1
        while high < len(order) and values[order[high]] - values[sample] < radius:
            high += 1
        ranges[sample, 0], ranges[sample, 1] = low, high


@numba.njit(cache=True, nogil=True)
def _count_block(order: Ints, ranges: Ranks, first: int, max_dim: int, delay: int, theiler: int) -> Ints:
    """Count the pairs whose earlier vector ends within `BLOCK` samples from `first`."""
    length = ranges.shape[1]
    # prefixes[lag, below[lag, rank]] marks the block's vectors whose coordinate `lag` is among the `rank` smallest.
    prefixes = np.zeros((max_dim, BLOCK + 1, WORDS), np.uint64)
    below = np.zeros((max_dim, len(order) + 1), np.uint16)
    for lag in range(max_dim):
        seen = 0
        for rank in range(len(order)):
            bit = order[rank] + lag * delay - first
            if 0 <= bit < BLOCK:
                seen += 1
                for word in range(WORDS):
                    prefixes[lag, seen, word] = prefixes[lag, seen - 1, word]
                prefixes[lag, seen, bit // 64] |= np.uint64(1) << np.uint64(bit % 64)
            below[lag, rank + 1] = seen

    # earlier[n] marks the block's first n vectors.
    earlier = np.zeros((BLOCK + 1, WORDS), np.uint64)
    for bit in range(BLOCK):
        for word in range(WORDS):
            earlier[bit + 1, word] = earlier[bit, word]
        earlier[bit + 1, bit // 64] |= np.uint64(1) << np.uint64(bit % 64)

    counts = np.zeros((max_dim, len(ranges)), np.int64)
    close = np.empty(earlier.shape[1], np.uint64)
    for radius in range(len(ranges)):
        for later in range(first + theiler + 1, length):
            allowed = min(later - theiler - first, BLOCK)
            for word in range(len(close)):
                close[word] = earlier[allowed, word]
            for lag in range(max_dim):
                sample = np.uint64(later - lag * delay)
                if later < lag * delay:
                    break
                low = below[lag, np.uint32(ranges[radius, sample, 0])]
                high = below[lag, np.uint32(ranges[radius, sample, 1])]
                found = 0
                for word in range(WORDS):
                    close[word] &= prefixes[lag, high, word] ^ prefixes[lag, low, word]
                    found += population_count(close[word])
                if found == 0:
                    break
                counts[lag, radius] += found
    return counts

"""Pairs of delay vectors that are close in the maximum norm.

Two vectors are close when every coordinate is. For one coordinate, the samples close to a given one are a contiguous
range of the sorted values, so as a bit set they are the difference of two precomputed prefixes. A pair count is then
an AND across coordinates and a population count, 64 pairs to the instruction, exact and in linear memory.
"""

import numpy as np
from numpy.typing import NDArray

from chaoslib.kernels.bits import population_count
from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats, Ints

Ranks = NDArray[np.int32]
WORDS = 16
BLOCK = 64 * WORDS


@kernel()
def close_ranges(values: Floats, order: Ints, radius: float, ranges: Ranks) -> None:
    low = high = 0
    for sample in order:
        while values[sample] - values[order[low]] >= radius:
            low += 1
        while high < len(order) and values[order[high]] - values[sample] < radius:
            high += 1
        ranges[sample, 0], ranges[sample, 1] = low, high


@kernel()
def count_block(order: Ints, ranges: Ranks, first: int, max_dim: int, delay: int, theiler: int) -> Ints:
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


@kernel()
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


@kernel(fastmath={"reassoc"})
def mean_over_close(values: Floats, gapless: Floats, radius: float) -> Floats:
    cleaned, close = values.copy(), np.empty(len(values), np.bool_)
    for t in range(2, len(values)):
        mark_close(values, t, 3, 1, radius, close)
        total, count = 0.0, 0
        for middle in range(len(values) - 1):
            total += gapless[middle] * close[middle + 1]
            count += close[middle + 1]
        if count:
            cleaned[t - 1] = total / count
    return cleaned


@kernel()
def line_counts(
    values: Floats, dim: int, delay: int, theiler: int, radius: float, pixel: int, image: Floats
) -> tuple[Ints, Ints]:
    """The number of diagonal and of vertical lines of each length, from one row of the plot at a time."""
    size = len(values)
    diagonals, verticals = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    open_diagonals, close = np.zeros(size, np.int64), np.zeros(size + 1, np.bool_)
    for t in range(size):
        mark_close(values, t, dim, delay, radius, close[:size])
        run = 0
        for s in range(size + 1):
            if close[s]:
                image[t // pixel, s // pixel] += 1
            if close[s] and abs(t - s) > theiler:
                run += 1
            elif run:
                verticals[run] += 1
                run = 0
        for lag in range(theiler + 1, t + 1):
            if close[t - lag]:
                open_diagonals[lag] += 1
            elif open_diagonals[lag]:
                diagonals[open_diagonals[lag]] += 1
                open_diagonals[lag] = 0
    for length in open_diagonals:
        diagonals[length] += length > 0
    return diagonals, verticals

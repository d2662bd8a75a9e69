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
        while order[low] != sample and values[sample] - values[order[low]] >= radius:
            low += 1
        while high < len(order) and values[order[high]] - values[sample] < radius:
            high += 1
        ranges[sample, 0], ranges[sample, 1] = low, high


@kernel()
def count_block(order: Ints, ranges: Ranks, first: int, max_dim: int, delay: int, theiler: int) -> Ints:
    """Count the pairs whose earlier vector ends within `BLOCK` samples from `first`, by number of coordinates.

    `order` and `ranges` have a row for each variable. The coordinates run through the variables at each lag in turn.
    """
    variables, radii, length = ranges.shape[:3]
    coordinates, measured = max_dim * variables, order.shape[1]
    # prefixes[axis, below[axis, rank]] marks the block's vectors whose coordinate `axis` is among the `rank` smallest.
    prefixes = np.zeros((coordinates, BLOCK + 1, WORDS), np.uint64)
    below = np.zeros((coordinates, measured + 1), np.uint16)
    for axis in range(coordinates):
        seen, variable, back = 0, axis % variables, axis // variables * delay
        for rank in range(measured):
            bit = order[variable, rank] + back - first
            if 0 <= bit < BLOCK:
                seen += 1
                for word in range(WORDS):
                    prefixes[axis, seen, word] = prefixes[axis, seen - 1, word]
                prefixes[axis, seen, bit // 64] |= np.uint64(1) << np.uint64(bit % 64)
            below[axis, rank + 1] = seen

    # earlier[n] marks the block's first n vectors.
    earlier = np.zeros((BLOCK + 1, WORDS), np.uint64)
    for bit in range(BLOCK):
        for word in range(WORDS):
            earlier[bit + 1, word] = earlier[bit, word]
        earlier[bit + 1, bit // 64] |= np.uint64(1) << np.uint64(bit % 64)

    counts = np.zeros((coordinates, radii), np.int64)
    close = np.empty(earlier.shape[1], np.uint64)
    for radius in range(radii):
        for later in range(first + theiler + 1, length):
            allowed = min(later - theiler - first, BLOCK)
            for word in range(len(close)):
                close[word] = earlier[allowed, word]
            variable, sample = 0, later
            for axis in range(coordinates):
                low = below[axis, np.uint32(ranges[np.uint64(variable), radius, np.uint64(sample), 0])]
                high = below[axis, np.uint32(ranges[np.uint64(variable), radius, np.uint64(sample), 1])]
                found = 0
                for word in range(WORDS):
                    close[word] &= prefixes[axis, high, word] ^ prefixes[axis, low, word]
                    found += population_count(close[word])
                counts[axis, radius] += found
                variable += 1
                if variable == variables:
                    variable, sample = 0, sample - delay
                if found == 0 or sample < 0:
                    break
    return counts


@kernel()
def mark_close(variables: Floats, t: int, dim: int, delay: int, radius: float, close: NDArray[np.bool_]) -> None:
    """Set `close[s]` to whether the vectors at `s` and `t` make a pair, for those who need the pairs themselves."""
    span = (dim - 1) * delay
    close[:span] = False
    close[span:] = t >= span
    marks = close[span:]
    for lag in range(dim if t >= span else 0):
        for variable in range(len(variables)):
            centre, others = variables[variable, t - lag * delay], variables[variable, span - lag * delay :]
            for s in range(len(marks)):
                marks[s] &= abs(others[s] - centre) < radius


@kernel(fastmath={"reassoc"})
def mean_over_close(values: Floats, gapless: Floats, radius: float) -> Floats:
    cleaned, close = values.copy(), np.empty(len(values), np.bool_)
    for t in range(2, len(values)):
        mark_close(values.reshape(1, -1), t, 3, 1, radius, close)
        total, count = 0.0, 0
        for middle in range(len(values) - 1):
            total += gapless[middle] * close[middle + 1]
            count += close[middle + 1]
        if count:
            cleaned[t - 1] = total / count
    return cleaned


@kernel()
def line_counts(
    variables: Floats, dim: int, delay: int, theiler: int, radius: float, pixel: int, image: Floats
) -> tuple[Ints, Ints]:
    """The number of diagonal and of vertical lines of each length, from one row of the plot at a time."""
    size = variables.shape[1]
    diagonals, verticals = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    open_diagonals, close = np.zeros(size, np.int64), np.zeros(size + 1, np.bool_)
    for t in range(size):
        mark_close(variables, t, dim, delay, radius, close[:size])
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

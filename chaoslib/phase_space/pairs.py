"""The one pair counter: how many pairs of delay vectors are closer than each radius, in the maximum norm."""

import numpy as np

from chaoslib.errors import InputError
from chaoslib.kernels.pairs import BLOCK, close_ranges, count_block
from chaoslib.kernels.threads import in_threads
from chaoslib.series.gate import Floats, Ints, by_variable

MAX_POINTS = 500_000


def count_pairs(values: Floats, radii: Floats, max_dim: int, delay: int, theiler: int) -> Ints:
    """Pairs more than `theiler` samples apart and strictly closer than each radius; row `m - 1` is for dimension `m`.

    Vectors that touch a gap are in no pair, so an infinite radius counts all the pairs that there are.
    """
    refuse_too_many_pairs(values)
    variables = by_variable(values)
    order = np.array([_sorted_positions(one) for one in variables])
    ranges = np.zeros((len(variables), len(radii), len(values), 2), np.int32)
    for variable, row in np.ndindex(ranges.shape[:2]):
        close_ranges(variables[variable], order[variable], radii[row], ranges[variable, row])
    blocks = range(0, len(values), BLOCK)
    counts = in_threads(lambda first: count_block(order, ranges, first, max_dim, delay, theiler), blocks)
    return np.sum(counts, axis=0)[len(variables) - 1 :: len(variables)]


def refuse_too_many_pairs(values: Floats) -> None:
    if values.size > MAX_POINTS:
        raise InputError(
            f"Counting all pairs takes time in the square of the length, and is limited to {MAX_POINTS:,} values. "
            f"Pass a part of these {values.size:,}."
        )


def count_close_values(values: Floats, radius: float) -> Ints:
    """For each sample, the number of other samples strictly closer than `radius`; -1 in a gap."""
    ranges = np.zeros((len(values), 2), np.int32)
    close_ranges(values, _sorted_positions(values), radius, ranges)
    return (ranges[:, 1] - ranges[:, 0] - 1).astype(np.int64)


def _sorted_positions(values: Floats) -> Ints:
    return np.argsort(values)[: np.count_nonzero(~np.isnan(values))]

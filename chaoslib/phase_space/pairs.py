"""The one pair counter: how many pairs of delay vectors are closer than each radius, in the maximum norm."""

import numpy as np

from chaoslib.errors import InputError
from chaoslib.kernels.pairs import BLOCK, close_ranges, count_block
from chaoslib.kernels.threads import in_threads
from chaoslib.series.gate import Floats, Ints

MAX_POINTS = 500_000


def count_pairs(values: Floats, radii: Floats, max_dim: int, delay: int, theiler: int) -> Ints:
    """Pairs more than `theiler` samples apart and strictly closer than each radius; row `m - 1` is for dimension `m`.

    Vectors that touch a gap are in no pair, so an infinite radius counts all the pairs that there are.
    """
    refuse_too_many_pairs(values)
    order = _sorted_positions(values)
    ranges = np.zeros((len(radii), len(values), 2), np.int32)
    for row, radius in enumerate(radii):
        close_ranges(values, order, radius, ranges[row])
    blocks = range(0, len(values), BLOCK)
    return np.sum(in_threads(lambda first: count_block(order, ranges, first, max_dim, delay, theiler), blocks), axis=0)


def refuse_too_many_pairs(values: Floats) -> None:
    if len(values) > MAX_POINTS:
        raise InputError(
            f"Counting all pairs takes time in the square of the length, and is limited to {MAX_POINTS:,} samples. "
            f"Pass a part of these {len(values):,}."
        )


def count_close_values(values: Floats, radius: float) -> Ints:
    """For each sample, the number of other samples strictly closer than `radius`; -1 in a gap."""
    ranges = np.zeros((len(values), 2), np.int32)
    close_ranges(values, _sorted_positions(values), radius, ranges)
    return (ranges[:, 1] - ranges[:, 0] - 1).astype(np.int64)


def _sorted_positions(values: Floats) -> Ints:
    return np.argsort(values)[: np.count_nonzero(~np.isnan(values))]

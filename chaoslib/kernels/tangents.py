"""Carry tangent vectors along an orbit."""

import math

import numpy as np
from numpy.typing import NDArray

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats


@kernel()
def orthonormalise(vectors: Floats, row: int) -> float:
    """Make one row a unit vector at right angles to those before it, and return the length that it had across them."""
    size = vectors.shape[1]
    for earlier in range(row):
        shared = 0.0
        for axis in range(size):
            shared += vectors[row, axis] * vectors[earlier, axis]
        for axis in range(size):
            vectors[row, axis] -= shared * vectors[earlier, axis]
    length = 0.0
    for axis in range(size):
        length = math.hypot(length, vectors[row, axis])
    if length > 0:
        for axis in range(size):
            vectors[row, axis] /= length
    return length


@kernel()
def carry_tangents(slopes: Floats, fresh: NDArray[np.bool_], count: int, settling: int) -> tuple[Floats, Floats]:
    """The log growth at each step of `count` tangent vectors kept at right angles, and the first vector before it.

    `slopes[step]` gives the newest coordinates of the next vector; any others are older ones, moved along. The vectors
    start anew at each `fresh` step, and their growth is NaN for `settling` steps, while they turn into place.
    """
    steps, newest, size = slopes.shape
    growth, leading = np.full((steps, count), np.nan), np.empty((steps, size))
    tangents, before, age = np.empty((count, size)), np.empty(size), 0
    for step in range(steps):
        age = 1 if fresh[step] else age + 1
        starting = age == 1
        for vector in range(count):
            for axis in range(size):
                before[axis] = math.cos(vector * (axis + 0.3)) / math.sqrt(size) if starting else tangents[vector, axis]
                tangents[vector, axis] = 0.0 if axis < newest else before[axis - newest]
                if vector == 0:
                    leading[step, axis] = before[axis]
            for row in range(newest):
                for axis in range(size):
                    tangents[vector, row] += slopes[step, row, axis] * before[axis]
            length = orthonormalise(tangents, vector)
            if not length > 0:
                age = 0
            elif age > settling:
                growth[step, vector] = math.log(length)
    return growth, leading

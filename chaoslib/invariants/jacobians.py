"""The growth of tangent vectors under Jacobians that are fitted along the orbit (Sano and Sawada, 1985)."""

import numpy as np
from numpy.typing import NDArray

from chaoslib.invariants import divergence
from chaoslib.kernels.tangents import carry_tangents
from chaoslib.phase_space.embedding import complete_times, spread_rows
from chaoslib.phase_space.local_maps import LocalMaps
from chaoslib.series.gate import Floats, Ints

# Directions in which the attractor has no thickness would otherwise get arbitrary slopes and spurious exponents.
RIDGE, PASS_RIDGE = 0.0005, 0.03
PASSES = 4
MAX_PASS_STEPS = 1500


def orbits(times: Ints, step: int, most: int) -> tuple[Ints, NDArray[np.bool_]]:
    """About `most` of `times`, in chains that advance by `step`, and where each chain starts.

    The samples form `step` interleaved orbits, of which a few are enough.
    """
    phases = spread_rows(step, max(most * step // max(len(times), 1), 1))
    times = times[np.isin(times % step, phases)][: 2 * most]
    times = times[np.argsort(times % step, kind="stable")]
    return times, np.diff(times, prepend=-step - 1) != step


def by_regression(scaled: Floats, dim: int, delay: int, theiler: int, count: int, most: int) -> Floats:
    """The log growth per sample at each step, under affine maps fitted on `count` neighbours.

    A regression averages out what chance adds to a distance, so only a stretching that the state determines is seen.
    """
    maps = LocalMaps(scaled, dim, delay, np.array([delay]), np.array([count]), ridge=RIDGE, at_least=2)
    times, fresh = orbits(maps.times, delay, most)
    slopes = np.ascontiguousarray(maps.apart_in_time(times, theiler).slopes[:, 0])
    growth = carry_tangents(slopes, fresh, 1, 2 * dim)[0][:, 0] / delay
    return growth[np.isfinite(growth)]


def by_nearest_passes(scaled: Floats, dim: int, delay: int, theiler: int, smooth: bool) -> Floats:
    """The same, under the linear map that carries the offsets of the four nearest passes of the orbit.

    The offsets are taken across the flow and weighted by nearness, so the attractor's curvature hardly enters.
    """
    step = 2 * delay if smooth else delay
    times, fresh = orbits(complete_times(scaled, dim, delay, ahead=step), step, MAX_PASS_STEPS)
    if not len(times):
        return np.empty(0)
    pairs = divergence.neighbourhoods(scaled, dim, delay, theiler, PASSES, smooth, times)
    before, after = pairs.offsets(0), pairs.offsets(step)
    usable = np.isfinite(before + after).all(axis=2, keepdims=True)
    squares = np.where(usable, (before**2).sum(axis=2, keepdims=True), np.inf)
    weights = 1 / np.sqrt(squares + np.median(np.nan_to_num(squares.min(axis=1), posinf=1.0)) + 1e-18)
    before, after = (np.where(usable, offsets, 0.0) * weights for offsets in (before, after))
    products = before @ before.mT
    damping = PASS_RIDGE * np.trace(products, axis1=1, axis2=2) + 1e-18
    blends = np.linalg.solve(products + damping[:, None, None] * np.eye(PASSES), before)
    growth, tangents = carry_tangents(after.mT @ blends, fresh, 1, 5)
    # The damping shortens the tangent before it is carried, which is no part of the dynamics.
    kept = np.linalg.norm(before.mT @ (blends @ tangents[:, :, None]), axis=(1, 2))
    found = np.isfinite(growth[:, 0])
    return (growth[found, 0] - np.log(kept[found])) / step

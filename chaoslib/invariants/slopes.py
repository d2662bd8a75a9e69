"""The one slope fitter: find where a family of curves is straight and parallel."""

from dataclasses import dataclass

import numpy as np

from chaoslib.series.gate import Floats


@dataclass(frozen=True)
class Line:
    """A common slope over the columns `region`, and the root mean square `misfit` about it."""

    region: slice
    slope: float
    misfit: float
    merit: float


def slopes(x: Floats, curves: Floats) -> Floats:
    """The least-squares slope along the last axis."""
    centred = x - x.mean()
    return curves @ centred / (centred @ centred)


def bend(x: Floats, curves: Floats) -> float:
    """The mean slope of the second half less that of the first."""
    half = len(x) // 2 + 1
    return float(np.mean(slopes(x[-half:], curves[..., -half:]) - slopes(x[:half], curves[..., :half])))


def straightest(x: Floats, curves: Floats, *, min_points: int, tolerance: float, by_rise: bool = False) -> Line | None:
    """The window with the best ratio of extent to `misfit + tolerance`, among those without NaN in any row.

    The extent is the window's width or, with `by_rise`, how far the line rises over it. The tolerance is the misfit
    that counts as straight: without it, a few points that happen to line up would win.
    """
    curves = np.atleast_2d(curves)
    missing = ~np.isfinite(curves).all(axis=0)
    y, centred = np.where(missing, 0.0, curves), x - x.mean()

    def window_sums(terms: Floats) -> Floats:
        running = np.concatenate([np.zeros((*terms.shape[:-1], 1)), terms.cumsum(axis=-1)], axis=-1)
        return running[..., last + 1] - running[..., first]

    first, last = np.triu_indices(len(x), min_points - 1)
    whole = window_sums(missing.astype(float)) == 0
    first, last = first[whole], last[whole]
    if not len(first):
        return None
    count, sum_x, sum_y = last - first + 1, window_sums(centred), window_sums(y)
    xx = window_sums(centred**2) - sum_x**2 / count
    xy = (window_sums(centred * y) - sum_x * sum_y / count).mean(axis=0)
    yy = (window_sums(y**2) - sum_y**2 / count).mean(axis=0)
    slope = xy / xx
    misfit = np.sqrt(np.maximum(yy - slope * xy, 0) / (count - 2))
    merit = (x[last] - x[first]) * (slope if by_rise else 1) / (misfit + tolerance)
    best = merit.argmax()
    return Line(slice(first[best], last[best] + 1), float(slope[best]), float(misfit[best]), float(merit[best]))

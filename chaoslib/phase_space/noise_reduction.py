"""Noise reduction that uses the geometry of the attractor, not the spectrum."""

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.kernels.pairs import mean_over_close
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.phase_space.embedding import MAX_DIM, complete_times, delay_vectors
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.series.gate import Floats, Ints, SeriesLike, as_series, standardised

VECTORS_PER_JOB = 1000


@single_threaded_libraries()
def reduce_noise(
    x: SeriesLike,
    *,
    dim: int | None = None,
    delay: int | None = None,
    directions: int = 2,
    neighbours: int = 20,
    passes: int = 2,
) -> pd.Series:
    """Project each delay vector on the few directions in which its neighbours spread (Grassberger et al., 1993).

    `directions` should be about the attractor's dimension. By default the vectors span two automatic delays, in 5 to
    15 coordinates. Each sample moves by the weighted mean of its corrections in all the vectors that hold it; samples
    in no complete vector stay as they are. The filter makes any noise look more deterministic, so a surrogate test must
    put the surrogates through it too.
    """
    series = as_series(x, min_length=20)
    values = series.to_numpy()
    span = 2 * delay_and_theiler(values, None, 0)[0]
    delay = -(-span // 14) if delay is None else settings.whole("delay", delay)
    dim = min(max(span // delay + 1, 5), 15) if dim is None else settings.whole("dim", dim, least=3, most=MAX_DIM)
    directions = settings.whole("directions", directions, most=dim - 1)
    neighbours = settings.whole("neighbours", neighbours, least=directions + 2, most=2000)
    scaled = standardised(values)
    times = complete_times(scaled, dim, delay, at_least=neighbours)
    cleaned = scaled
    for _ in range(settings.whole("passes", passes, most=50)):
        cleaned = cleaned + _corrections(cleaned, times, dim, delay, directions, neighbours)
    return series + (cleaned - scaled) * np.nanstd(values)


def _corrections(scaled: Floats, times: Ints, dim: int, delay: int, directions: int, count: int) -> Floats:
    points = delay_vectors(scaled, times, dim, delay)
    neighbours = nearest_apart(points, times, count, theiler=-1)
    centres = np.zeros(points.shape) + sum(points[column] for column in neighbours.T) / count

    def project(rows: Ints) -> Floats:
        clouds = points[neighbours[rows]] - centres[rows, None]
        thin = np.linalg.eigh(clouds.transpose(0, 2, 1) @ clouds)[1][:, :, : dim - directions]
        # The centre of a curved patch lies off it, and the centre of the centres twice as far (Sauer, 1992).
        on_patch = 2 * centres[rows] - centres[neighbours[rows]].mean(axis=1)
        return (thin @ (thin.transpose(0, 2, 1) @ (on_patch - points[rows])[:, :, None]))[:, :, 0]

    moves = np.concatenate(
        in_threads(project, np.array_split(np.arange(len(times)), len(times) // VECTORS_PER_JOB + 1))
    )
    # The middle coordinates are pinned down by both past and future, and the outer ones by only one of them.
    weights = np.broadcast_to(np.hanning(dim + 2)[1:-1], moves.shape)
    samples = (times[:, None] - delay * np.arange(dim)).ravel()
    total = np.bincount(samples, weights.ravel(), len(scaled))
    return np.bincount(samples, (weights * moves).ravel(), len(scaled)) / np.maximum(total, 1)


def average_neighbours(values: Floats, radius: float) -> Floats:
    """One pass of Schreiber's (1993) filter: the middle of each three samples becomes its mean over close vectors."""
    return mean_over_close(values, np.nan_to_num(values), radius)

"""Move each delay vector onto the patch that its neighbours span, and estimate the noise about that patch."""

import math

import numpy as np
from scipy import fft

from chaoslib.kernels.threads import in_threads
from chaoslib.phase_space.embedding import complete_times, delay_vectors, spread_rows
from chaoslib.phase_space.neighbours import NeighbourSearch
from chaoslib.series.gate import Floats, Ints

NEIGHBOURS, PASSES, MAP_WINDOW = 20, 2, 5
COMPONENTS, COSINES = 12, 48
OVERLAP = 8  # windows that hold each sample
THRESHOLD = 4.0  # in noise variances; among 20 neighbours, noise alone reaches 3
NEGLIGIBLE = 0.002  # standard deviations of noise
NUMBERS_PER_JOB = 400_000


def projected(
    scaled: Floats,
    dim: int,
    delay: int = 1,
    directions: int | None = None,
    count: int = NEIGHBOURS,
    passes: int = PASSES,
) -> Floats:
    """`reduce_noise` for a series or a table, in standard deviations."""
    times = complete_times(scaled, dim, delay)
    if len(times) < count:
        return scaled
    # Stretches are sampled from both their ends, so that every sample of a complete vector is in a chosen one.
    stride = max(dim // OVERLAP, 1) if delay == 1 else 1
    chosen = times[(times % stride == 0) | ~np.isin(times - 1, times) | ~np.isin(times + 1, times)]
    times = times[:: max(stride // 6, 1)]
    basis, floor = _principal_axes(scaled, times, dim, delay, max(COMPONENTS, 2 * (directions or 0)))
    windows = _Windows(scaled, times, dim, delay, basis, count)
    noise = min(windows.noise_variance(), floor)  # each is too high where the other is right
    if dim <= MAP_WINDOW:  # a map that stretches fast fills even a short window, and looks noisy in it
        noise = min(noise, noise_variance(scaled, 3, delay))
    if directions is None and noise < NEGLIGIBLE**2:
        return scaled
    for done in range(passes):
        windows = _Windows(scaled, times, dim, delay, basis, count) if done else windows
        scaled = windows.averaged(chosen, THRESHOLD * noise, directions)
    return scaled


def noise_variance(scaled: Floats, dim: int, delay: int = 1) -> float:
    """How thick the attractor is in a short embedding; infinite where gaps leave too few vectors to tell."""
    if len(times := complete_times(scaled, dim, delay)) < NEIGHBOURS:
        return math.inf
    return _Windows(scaled, times, dim, delay, np.eye(dim * scaled[0].size), NEIGHBOURS).noise_variance()


def _principal_axes(scaled: Floats, times: Ints, dim: int, delay: int, most: int) -> tuple[Floats, float]:
    """The delay vectors' main axes, a column each, and the variance along their minor ones.

    They are sought among slow cosines, which keeps a long vector cheap.
    """
    cosines = np.kron(fft.idct(np.eye(dim, min(dim, max(COSINES, most))), axis=0, norm="ortho"), np.eye(scaled[0].size))
    sample = delay_vectors(scaled, times[spread_rows(len(times), 2000)], dim, delay) @ cosines
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    return cosines @ axes[:, -most:], max(float(variances[len(variances) // 4]), 0.0)


class _Windows:
    """The delay vectors at `times`, and their neighbours along the principal axes in `basis`."""

    def __init__(self, scaled: Floats, times: Ints, dim: int, delay: int, basis: Floats, count: int) -> None:
        self._scaled, self._times, self._embedding, self._count = scaled, times, (dim, delay), count
        self._basis = basis / math.sqrt(len(basis))  # so that coordinates are in standard deviations
        self._points = np.concatenate([self._vectors(part) @ self._basis for part in self._jobs(times, 1)])
        self._search = NeighbourSearch(self._points, times, count)

    def noise_variance(self) -> float:
        """From the thinnest third of the directions among typical neighbours, beside that of pure noise."""
        sample = self._points[spread_rows(len(self._points), 200)]
        clouds = self._points[self._search.nearest_of_all(sample, self._count)]
        pure = np.random.default_rng(0).standard_normal(clouds.shape)
        thick = min(self._count - 1, clouds.shape[2]) * 2 // 3
        thin, expected = (np.median(_spreads(one)[0][:, :-thick].sum(axis=1)) for one in (clouds, pure))
        return float(thin / expected * len(self._basis))

    def averaged(self, chosen: Ints, threshold: float, directions: int | None) -> Floats:
        dim, delay = self._embedding
        # The middle of a vector is pinned down by both past and future, and its ends by only one of them.
        weights, samples = np.tile(np.hanning(dim + 2)[1:-1], len(chosen)), chosen[:, None] - delay * np.arange(dim)
        moves = in_threads(lambda part: self._moves(part, threshold, directions), self._jobs(chosen, self._count))
        total, *sums = (
            np.bincount(samples.ravel(), weights * one, len(self._scaled))
            for one in (1, *np.concatenate(moves).reshape(samples.size, -1).T)
        )
        return self._scaled + (sums / np.maximum(total, 1e-12)).T.reshape(self._scaled.shape)

    def _moves(self, part: Ints, threshold: float, directions: int | None) -> Floats:
        """From each vector to the blend of its neighbours that matches it in the directions kept."""
        own = self._vectors(part)
        points = own @ self._basis
        rows = self._search.nearest_of_all(points, self._count)
        clouds = self._points[rows]
        centres = clouds.mean(axis=1, keepdims=True)
        clouds, offsets = clouds - centres, (points[:, None] - centres).mT
        if directions is None:  # a direction of variance v keeps the share v^2 / (v^2 + threshold^2)
            covariances, damping = clouds.mT @ clouds / self._count, (threshold / len(self._basis)) ** 2
            along = np.linalg.solve(
                covariances @ covariances + damping * np.eye(points.shape[1]), covariances @ offsets
            )
        else:
            spreads, axes = (found[..., -directions:] for found in _spreads(clouds))
            along = axes @ (axes.mT @ offsets / (spreads[:, :, None] + 1e-20))
        blend = (1 + clouds @ along) / self._count
        return (blend.mT @ self._vectors(self._times[rows].ravel()).reshape(*rows.shape, -1))[:, 0] - own

    def _vectors(self, times: Ints) -> Floats:
        dim, delay = self._embedding
        span = (dim - 1) * delay
        windows = np.lib.stride_tricks.sliding_window_view(
            self._scaled.reshape(len(self._scaled), -1), span + 1, axis=0
        )
        return windows.mT[:, ::-delay][times - span].reshape(len(times), -1)

    def _jobs(self, times: Ints, copies: int) -> list[Ints]:
        return np.array_split(times, min(len(times) * copies * len(self._basis) // NUMBERS_PER_JOB + 1, len(times)))


def _spreads(clouds: Floats) -> tuple[Floats, Floats]:
    """The variances of each cloud of points along its principal axes, least first, and those axes."""
    centred = clouds - clouds.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred.mT @ centred / clouds.shape[1])
    return np.maximum(variances, 0), axes

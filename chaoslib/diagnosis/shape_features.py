"""The distribution, the memory and the spectrum of a series."""

from typing import Any

import numpy as np
from scipy import fft

from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.series.gate import Floats
from chaoslib.series.regression import detrended

BANDS = 12
LINE_OVER_MEDIAN = 15
FLOOR = 0.003


def small_log(size: Any) -> Any:
    """A logarithm that levels off where sizes are too small to matter."""
    return np.log(np.abs(size) + FLOOR)


def distribution_features(scaled: Floats) -> dict[str, float]:
    found = {"skew": np.arcsinh(np.mean(scaled * scaled * scaled)), "tails": small_log(np.mean((scaled * scaled) ** 2))}
    for lag in (1, 2, 4, 8):
        steps = scaled[lag:] - scaled[:-lag]
        size = np.sqrt(np.mean(steps * steps)) + 1e-9
        found[f"step {lag}"] = small_log(size)
        found[f"step skew {lag}"] = np.arcsinh(abs(np.mean(steps * steps * steps)) / size**3)
        found[f"step tails {lag}"] = small_log(np.mean(np.abs(steps)) / size)
    for order in (2, 4, 8):
        differences = np.abs(np.diff(scaled, order)) / 2**order
        found[f"roughness {order}"] = small_log(np.sqrt(np.mean(differences**2)))
        found[f"typical roughness {order}"] = small_log(np.median(differences))
    parts = scaled[: len(scaled) // 8 * 8].reshape(8, -1)
    for name, by_part in {"level": parts.mean(axis=1), "spread": small_log(parts.std(axis=1))}.items():
        found[f"{name} varies"] = small_log(by_part.std())
        found[f"{name} varies unevenly"] = small_log(np.diff(by_part, 2).std())
    # A trend is smooth and leaves only white noise, where a random walk leaves more of itself at every scale.
    for degree in (5, 16):
        rest = detrended(scaled, degree)
        found[f"beside curve {degree}"] = small_log(rest.std())
        found[f"memory beside curve {degree}"] = np.mean(rest[1:] * rest[:-1]) / (rest.var() + FLOOR**2)
    return found


def spectrum_features(scaled: Floats) -> dict[str, float]:
    """Regular motion is lines on the flat floor of measurement noise; anything else has a shaped continuum."""
    n = len(scaled)
    window = np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 2
    power = np.abs(fft.rfft(scaled * window))[1:] ** 2 + 1e-12
    power /= power.sum()
    bands = power[: len(power) // BANDS * BANDS].reshape(BANDS, -1)
    medians = np.median(bands, axis=1)
    lines = bands > LINE_OVER_MEDIAN * medians[:, None]
    levels, captured = np.sqrt(np.sort(medians) * len(power)), np.cumsum(np.sort(power)[::-1])
    found = {
        "line share": bands[lines].sum(),
        "beside lines": small_log(np.sqrt(bands[~lines].sum())),
        "line bins": np.log1p(lines.sum()),
        "spectral entropy": -(power @ np.log(power)) / np.log(len(power)),
        "mean frequency": np.log(power @ np.arange(1, len(power) + 1) / n),
        **{f"band {rank}": small_log(levels[rank]) for rank in (1, 5, 8, 10, 11)},
        **{f"beside top {count}": small_log(np.sqrt(abs(1 - captured[count - 1]))) for count in (3, 8, 20, 50)},
    }
    # A true line is as narrow as the window allows; a noisy or chaotic rhythm has skirts.
    peak, padded = power.argmax() + 32, np.pad(power, 32, mode="reflect")
    for near, far in ((3, 6), (6, 14), (14, 32)):
        skirt = np.concatenate([padded[peak - far : peak - near], padded[peak + near + 1 : peak + far + 1]])
        found[f"skirt {near}"] = small_log(np.sqrt(np.median(skirt) * len(power)))

    correlation = autocorrelation(scaled, n // 2) / (1 - np.arange(n // 2 + 1) / n)
    energy = np.append(0, np.cumsum(scaled * scaled))
    lags = np.arange(n // 2 + 1)
    mismatch = (energy[n - lags] + energy[n] - energy[lags]) / (n - lags) - 2 * correlation
    for name, (first, last) in {"soon": (2, 33), "later": (33, max(n // 8, 66)), "late": (n // 4, n // 2)}.items():
        found[f"repeats {name}"] = small_log(np.sqrt(abs(mismatch[first:last].min())))
    return found

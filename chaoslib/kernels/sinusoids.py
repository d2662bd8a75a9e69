"""Fit a sinusoid, and its frequency, to a series with gaps."""

import math

import numpy as np

from chaoslib.kernels.compiler import kernel
from chaoslib.series.gate import Floats


@kernel()
def add_wave(values: Floats, frequency: float, amplitude: complex) -> None:
    """Add the real part of amplitude * exp(i frequency t), with t counted from the middle."""
    turn = complex(math.cos(frequency), math.sin(frequency))
    wave = amplitude * np.exp(-0.5j * frequency * (len(values) - 1))
    for t in range(len(values)):
        values[t] += wave.real
        wave *= turn


@kernel()
def fitted_wave(values: Floats, frequency: float) -> tuple[complex, float]:
    """The least-squares amplitude at this frequency, and the Gauss-Newton step to a better frequency."""
    turn, middle = complex(math.cos(frequency), math.sin(frequency)), (len(values) - 1) / 2
    wave, along, late, doubled, count, spread = np.exp(-1j * frequency * middle), 0j, 0j, 0j, 0.0, 0.0
    for t in range(len(values)):
        if not math.isnan(values[t]):
            along += values[t] * wave.conjugate()
            late += (t - middle) * values[t] * wave.conjugate()
            doubled += wave * wave
            count += 1
            spread += (t - middle) ** 2
        wave *= turn
    count *= 1 + 1e-9  # at two samples a cycle the sine and the cosine are one wave
    amplitude = 2 * (count * along - (doubled * along).conjugate()) / (count**2 - abs(doubled) ** 2)
    return amplitude, 2 * (late * amplitude.conjugate()).imag / (abs(amplitude) ** 2 * spread + 1e-300)

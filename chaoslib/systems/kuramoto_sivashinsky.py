"""The Kuramoto-Sivashinsky equation, u_t = -u u_x - u_xx - u_xxxx on a ring, as a source of high dimension."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from chaoslib import settings
from chaoslib.results.figures import figure
from chaoslib.results.result import Result
from chaoslib.results.units import counted
from chaoslib.series.gate import Floats

MAX_STEP = 0.25
TRANSIENT = 1000.0
ERROR = 1e-7


@dataclass(frozen=True, repr=False, eq=False)
class Field(Result):
    """`u` is by run, time and place. `exponents` holds each run's largest Lyapunov exponent, from a twin run."""

    u: Floats
    exponents: Floats
    size: float
    dt: float

    drawn_by = "space_time_field"

    def answer(self) -> str:
        exponent = f"{figure(self.exponents.mean())} per unit of time"
        return f"Kuramoto-Sivashinsky on a ring of size {self.size:g}: the largest Lyapunov exponent is {exponent}."

    def _notes(self) -> list[str]:
        runs, samples, places = self.u.shape
        return [f"That is the mean of {counted(runs, 'run')}, of {samples:,} samples at {places} places."]


def kuramoto_sivashinsky(size: float, n: int = 1000, *, dt: float = 2.0, runs: int = 1, seed: int = 0) -> Field:
    """A ring of `size` 13 carries a travelling wave, and one of 22 or more is usually chaotic.

    The method is spectral in space, and second-order exponential time differencing (Cox and Matthews, 2002) in time.
    """
    size, dt = settings.number("size", size, above=7, below=500), settings.number("dt", dt, above=0.01, below=100)
    n, runs = settings.whole("n", n, most=100_000), settings.whole("runs", runs, most=100)
    places, substeps = 32 * int(np.ceil(size / 22)), int(np.ceil(dt / MAX_STEP))
    settings.within_memory(runs, n, places)
    k = 2 * np.pi * fft.rfftfreq(places, size / places)
    k[-1], step = 0, dt / substeps
    # Averaging over a circle round each rate avoids the cancellation in these quotients near zero.
    rates = step * (k**2 - k**4)[:, None] + np.exp(1j * np.pi * (np.arange(16) + 0.5) / 16)
    first, second = (
        step * quotient.mean(axis=1).real
        for quotient in (np.expm1(rates) / rates, (np.expm1(rates) - rates) / rates**2)
    )
    decay = np.exp(step * (k**2 - k**4))

    def advection(modes: NDArray[np.complex128]) -> NDArray[np.complex128]:
        return -0.5j * k * fft.rfft(fft.irfft(modes) ** 2)

    modes = fft.rfft(0.1 * settings.generator(seed).standard_normal((2, runs, places))) * (k > 0)
    u, growth = np.empty((runs, n, places)), np.zeros(runs)
    for sample in range(-int(TRANSIENT / dt), n):
        offset = modes[1] - modes[0]
        modes[1] = modes[0] + offset * ERROR / np.linalg.norm(offset, axis=1, keepdims=True)
        for _ in range(substeps):
            slope = advection(modes)
            guess = decay * modes + first * slope
            modes = guess + second * (advection(guess) - slope)
        if sample >= 0:
            u[:, sample] = fft.irfft(modes[0])
            growth += np.log(np.linalg.norm(modes[1] - modes[0], axis=1) / ERROR)
    return Field(u, growth / (n * dt), size, dt)

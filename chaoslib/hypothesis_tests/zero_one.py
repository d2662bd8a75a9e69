"""The 0-1 test for chaos (Gottwald and Melbourne, 2009)."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.phase_space.choices import delay_and_theiler
from chaoslib.results.result import Result
from chaoslib.series.gaps import stretches
from chaoslib.series.gate import Floats, SeriesLike, as_values, standardised

FREQUENCIES = 100
MIN_LAGS = 10


@dataclass(frozen=True, repr=False, eq=False)
class ZeroOne(Result):
    """`value` is the median over `frequencies` of `by_frequency`: near 0 for regular motion and near 1 otherwise."""

    value: float
    frequencies: Floats
    by_frequency: Floats
    step: int

    drawn_by = "growth_by_frequency"

    def answer(self) -> str:
        return f"The 0-1 test gives K = {self.value:.3f}."

    def _notes(self) -> list[str]:
        return [f"Regular motion gives 0, and both chaos and noise give 1. One sample in {self.step} was used."]


@single_threaded_libraries()
def zero_one_test(x: SeriesLike, *, step: int | None = None, seed: int = 0) -> ZeroOne:
    """Whether the sum of x[t] exp(i c t) stays bounded (K near 0) or wanders like a random walk (K near 1).

    K is the correlation between the lag and the sum's mean square displacement, for 100 random c in (pi/5, 4 pi/5).
    Any broad spectrum wanders, so noise scores like chaos: the test presumes determinism. An oversampled flow scores
    0, so every `step`-th sample is used, by default two automatic delays apart (1 for a map).
    """
    values = as_values(x, min_length=10 * MIN_LAGS)
    if step is None:
        delay = delay_and_theiler(values, None, 0)[0]
        step = 1 if delay == 1 else min(2 * delay, len(values) // (10 * MIN_LAGS))
    thinned = as_values(values[:: settings.whole("step", step)], min_length=10 * MIN_LAGS)
    frequencies, growth = growth_by_frequency(standardised(thinned), settings.generator(seed), jitter=0.0)
    return ZeroOne(float(np.median(growth)), frequencies, growth, step)


def growth_by_frequency(values: Floats, rng: np.random.Generator, jitter: float) -> tuple[Floats, Floats]:
    """Uniform noise of width `jitter` on the displacement keeps a faint trend from scoring as growth."""
    centred = values - np.nanmean(values)  # takes the place of the paper's oscillatory correction
    parts = [centred[stretch] for stretch in stretches(centred)]
    lags = np.arange(1, min(sum(map(len, parts)) // 10, max(map(len, parts)) // 2) + 1)
    if len(lags) < MIN_LAGS:
        raise InputError(f"The 0-1 test needs {10 * MIN_LAGS} values, {2 * MIN_LAGS} of them in a row. Lower step.")
    frequencies = np.sort(rng.uniform(np.pi / 5, 4 * np.pi / 5, FREQUENCIES))

    def growth(frequency_and_rng: tuple[float, np.random.Generator]) -> float:
        frequency, own_rng = frequency_and_rng
        displacement = _mean_square_displacement(parts, frequency, len(lags))
        return float(np.corrcoef(lags, displacement + jitter * (own_rng.random(len(lags)) - 0.5))[0, 1])

    return frequencies, np.array(in_threads(growth, list(zip(frequencies, rng.spawn(FREQUENCIES), strict=True))))


def _mean_square_displacement(parts: list[Floats], frequency: float, max_lag: int) -> Floats:
    total, count = np.zeros(max_lag), np.zeros(max_lag)
    for part in parts:
        walk = np.cumsum(part * np.exp(1j * frequency * np.arange(len(part))))
        walk -= walk.mean()
        lags = np.arange(1, min(max_lag, len(part) - 1) + 1)
        overlap = fft.ifft(np.abs(fft.fft(walk, fft.next_fast_len(len(walk) + len(lags)))) ** 2)[lags].real
        energy = np.cumsum(np.abs(walk) ** 2)
        total[: len(lags)] += energy[-1 - lags] + energy[-1] - energy[lags - 1] - 2 * overlap
        count[: len(lags)] += len(part) - lags
    return total / count

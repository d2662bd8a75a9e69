"""Series put together from random ingredients: the first three are driven by chance, and the last is regular."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from chaoslib.series.gate import Floats, standardised
from chaoslib.systems.processes import WARM_UP, log_uniform, red_noise, waveform
from chaoslib.systems.rhythms import wander


def random_cascade(n: int, rng: Generator) -> Floats:
    """Noise, shocks or switching, through up to four filters, distortions and gains."""
    size, scale = n + WARM_UP, log_uniform(rng, 1, max(n / 40, 2))
    events = rng.random(size) < min(log_uniform(rng, 0.1, 2) / scale, 0.7)
    sizes = rng.lognormal(0, rng.choice([0.05, 1]), size)
    sources = [rng.standard_normal(size), events * sizes, events.cumsum() % 2, sizes[events.cumsum()] ** 0.5]
    x = standardised(sources[rng.integers(4)] + 1e-3 * rng.standard_normal(size))
    for stage in [rng.integers(3), *rng.integers(7, size=rng.integers(4))]:
        span = scale * log_uniform(rng, 0.3, 3)
        pole = np.exp((2j - log_uniform(rng, 0.05, 1)) / max(span, 0.7))
        match stage:
            case 0:
                x = lfilter([1], [1, -np.exp(-1 / span)], x)
            case 1:
                x = lfilter([1], np.poly([pole, pole.conjugate()]).real, x)
            case 2:
                x = gaussian_filter1d(x, span / 2)
            case 3:
                x = x * np.exp(rng.uniform(0.2, 1) * np.sin(np.arange(size) / (span * log_uniform(rng, 1, 10))))
            case 4:
                x = x + rng.uniform(-1, 1) * np.roll(x, round(1 + span)) * np.tanh(x)
            case _:
                x = _bent(x, rng)
        x = standardised(x)
    return x[WARM_UP:]


def random_beats(n: int, rng: Generator) -> Floats:
    """Beats of any shape on a breathing baseline. Some may come early and misshapen, at random or in a pattern."""
    period = log_uniform(rng, 6, max(min(300, n / 10), 7))
    count = int(2.5 * n / period) + 12
    breathing = np.sin(2 * np.pi * np.cumsum(rng.uniform(0.1, 0.4) + 0.03 * rng.standard_normal(count)))
    every = rng.random(count) if rng.random() < 0.6 else np.cumsum(rng.random(count) < 0.9) % rng.integers(2, 5) / 9
    odd = every < rng.choice([0, log_uniform(rng, 0.01, 0.4)])
    rate = log_uniform(rng, 0.015, 0.15) * (red_noise(count, rng) + rng.uniform(0, 2) * breathing)
    onsets = period * (np.exp(rate).cumsum() - 4 - rng.uniform(0, 0.4) * odd)
    heights = np.exp(rng.uniform(0, 0.15) * breathing + log_uniform(rng, 0.005, 0.2) * red_noise(count, rng))
    times = np.ceil(onsets)[:, None] + np.arange(int(1.5 * period))
    since, sharpness = (times - onsets[:, None]) / period, log_uniform(rng, 0.008, 0.12)

    def shape(width: float) -> Floats:
        places, sizes = 0.45 + rng.uniform(-0.25, 0.45, 4), [1, *rng.normal(0, 0.3, 3)]
        widths = width * np.array([1, 1, 3, 4]) * rng.lognormal(0, 0.3, 4)
        places[1] = places[0] + 2.5 * widths[0]
        return np.asarray(np.exp(-0.5 * ((since[..., None] - places) / widths.clip(max=0.18)) ** 2) @ sizes)

    beats = heights[:, None] * np.where(odd[:, None], rng.uniform(-1, 2) * shape(2 * sharpness), shape(sharpness))
    inside = (times >= 0) & (times < n)
    wave = np.bincount(times[inside].astype(int), beats[inside], n).astype(float)
    wave = standardised(lfilter([1], [1, -np.exp(-1 / (period * log_uniform(rng, 0.002, 0.4)))], wave))
    baseline = np.interp(np.arange(n), np.sort(onsets), breathing) * rng.random()
    baseline = gaussian_filter1d(baseline, period / 3) + wander(n, period * log_uniform(rng, 0.7, 10), rng)
    return wave + log_uniform(rng, 0.02, 1.2) * baseline


def random_wobble(n: int, rng: Generator) -> Floats:
    """A cycle whose pace, size and shape follow two noises, each with its own smoothness."""
    period = log_uniform(rng, 4, max(min(100, n / 20), 5))
    noises = [gaussian_filter1d(red_noise(n, rng), period * log_uniform(rng, 0.05, 1.5)) for _ in range(2)]
    noises = [standardised(one - 0.9 * gaussian_filter1d(one, 5 * period)) for one in noises]
    pace, size, blend = (standardised(rng.standard_normal(2) @ noises) for _ in range(3))
    turns = np.cumsum(np.exp(log_uniform(rng, 0.05, 0.4) * pace)) / period
    wave = waveform(turns, rng) + log_uniform(rng, 0.01, 0.5) * blend * (waveform(turns, rng) + rng.standard_normal())
    wave = standardised(wave * np.exp(log_uniform(rng, 0.02, 0.5) * size))
    return _bent(wave, rng) if rng.random() < 0.4 else wave


def random_motion(turns: Floats, rng: Generator) -> Floats:
    """One cycle or two, whose pace, size and shape may each change steadily along the record."""
    progress = np.linspace(0, 1, len(turns))

    def change(most: float) -> Floats:
        size = rng.choice([-1, 0, 1]) * log_uniform(rng, most / 30, most)
        return np.asarray(size * np.exp(-log_uniform(rng, 0.3, 4) * progress[:: rng.choice([-1, 1])]))

    phase = np.cumsum(np.gradient(turns) * np.exp(change(0.6)))
    ratio = rng.uniform(0.05, 0.9) if rng.random() < 0.5 else 1 / rng.integers(2, 9)
    other = rng.choice([0, 1, 1]) * log_uniform(rng, 0.03, 0.7) * waveform(ratio * phase, rng)
    phase, mixing = phase + 0.15 * rng.random() * other, rng.random()
    wave = waveform(phase, rng) * (1 + mixing * other) + (1 - mixing) * other + change(1.5) * waveform(phase, rng)
    wave = standardised(wave * np.exp(change(2.5)))
    return _bent(wave, rng) if rng.random() < 0.4 else wave


def _bent(x: Floats, rng: Generator) -> Floats:
    u = rng.uniform(0.5, 2) * (x.clip(-4, 4) + rng.uniform(-0.7, 0.7))
    return [np.tanh(u), np.exp(u / 2), np.logaddexp(0, 3 * u), np.abs(u), np.sin(u), u * u * u][rng.integers(6)]

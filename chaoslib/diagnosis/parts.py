"""Take a series apart into a trend, a rhythm that keeps its phase, and the rest."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from scipy import fft

from chaoslib.kernels.sinusoids import add_wave, fitted_wave
from chaoslib.series.gaps import block_means
from chaoslib.series.gate import Floats

TREND_POINTS = 2048
DEGREES = (1, 3, 6, 12, 24)
LEAST_TREND = 0.02  # a smaller share is chance, and taking it out would only blur a clean attractor
BEND_OVER_CHANCE = 15  # a random walk has 4
# Frequencies and their distances are in cycles a record.
FEWEST_CYCLES, LEAST_SPACING = 2.7, 1.3
BACKGROUND = np.arange(3, 17)
LINE_OVER_BACKGROUND, HARMONIC_OVER_BACKGROUND = 30, 6
MAX_LINES, ROUNDS, LEAST_LINE = 40, 3, 1e-5
MAX_TURNS, SETTLED, SLOW = 5, 0.01, 8

Lines = dict[float, complex]


@dataclass(frozen=True)
class Parts:
    """Three series that add up to the whole. `season` is the rhythm's strongest line and its harmonics.

    `skirts` is the share of the rest that lies right beside the lines, where a wandering phase puts it.
    `resolution` is the step to which the values are rounded, if they often repeat, and otherwise 0.
    """

    trend: Floats
    rhythm: Floats
    rest: Floats
    season: Floats
    degree: int
    lines: int
    skirts: float
    resolution: float

    @functools.cached_property
    def shares(self) -> dict[str, float]:
        measured = ~np.isnan(self.rest)
        variances = {name: float(getattr(self, name)[measured].var()) for name in ("trend", "rhythm", "rest")}
        return {name: variance / sum(variances.values()) for name, variance in variances.items()}

    @property
    def rhythm_share(self) -> float:
        """Of what the trend leaves."""
        shares = self.shares
        return shares["rhythm"] / (shares["rhythm"] + shares["rest"] + 1e-30)


def take_apart(scaled: Floats) -> Parts:
    """The trend is a polynomial. The rhythm is the sinusoids that stand far above the spectrum on both sides."""
    trend, degree = _trend(scaled, most=3)
    for turn in range(MAX_TURNS):
        lines = _lines(scaled - trend)
        rhythm, before = _waves(len(scaled), lines), trend
        # A higher degree would take up whatever the first turns leave of a slow season.
        early = turn < MAX_TURNS - 2 and min(lines, default=SLOW) < SLOW
        trend, degree = _trend(scaled - rhythm, most=3 if early else DEGREES[-2])
        if not early and np.nanvar(trend - before) <= SETTLED * np.nanvar(scaled - trend - rhythm):
            break
    strongest, rest = _strongest(lines), scaled - trend - rhythm
    kin = {cycles: size for cycles, size in lines.items() if _is_harmonic(cycles, strongest, len(scaled), (1, 2, 3))}
    season = _waves(len(scaled), kin)
    return Parts(trend, rhythm, rest, season, degree, len(lines), _skirts(rest, lines), _resolution(scaled))


def _trend(values: Floats, most: int) -> tuple[Floats, int]:
    """Beyond a cubic, further degrees must each explain far more than as many again would."""
    n, step = len(values), -(-len(values) // TREND_POINTS)
    means, times = block_means(values, step, least=0), np.linspace(-1, 1, n)
    places = block_means(np.where(np.isnan(values), np.nan, times), step, least=0)
    means, places = means[~np.isnan(means)], places[~np.isnan(means)]
    top = max(degree for degree in DEGREES if degree <= max(len(means) // 5, 1))
    basis, triangle = np.linalg.qr(legendre.legvander(places, top))
    loadings = basis.T @ means
    powers, degree, least = loadings**2 / len(means), 0, max(LEAST_TREND, 12 / n)
    total = float(np.nanvar(values))
    if powers[1:2].sum() > least * total:
        degree = 1
    if top >= 3 and powers[2:4].sum() > least * (total - powers[1]):
        degree = 3
    for low, high, beyond in zip(DEGREES[1:], DEGREES[2:], DEGREES[3:], strict=False):
        if high <= most and beyond <= top and powers[1 : high + 1].sum() > 0.5 * total:
            own, further = powers[low + 1 : high + 1], powers[high + 1 : beyond + 1]
            matters = own.sum() > least * (total - powers[1 : low + 1].sum())
            degree = high if matters and own.mean() > BEND_OVER_CHANCE * further.mean() else degree
    coefficients = np.linalg.lstsq(triangle[: degree + 1, : degree + 1], loadings[: degree + 1])[0]
    return np.asarray(legendre.legval(times, coefficients), float), degree


def _lines(values: Floats) -> Lines:
    n, rest, lines = len(values), values - np.nanmean(values), Lines()
    size, least = fft.next_fast_len(2 * n, real=True), LEAST_LINE * np.nanvar(values) * n * n / 8
    window = np.sin(np.pi * (np.arange(n) + 0.5) / n) ** 2
    for _ in range(ROUNDS):
        power = np.abs(fft.rfft(np.nan_to_num(rest) * window, size)) ** 2
        strongest, added = _strongest(lines), False
        for cycles, height in zip(*_peaks(power, size / n, least), strict=True):
            stands_out = height > LINE_OVER_BACKGROUND or (
                height > HARMONIC_OVER_BACKGROUND and _is_harmonic(cycles, strongest, n, (1,))
            )
            if stands_out and len(lines) < MAX_LINES and all(abs(cycles - old) > LEAST_SPACING for old in lines):
                lines |= _taken_out(rest, cycles)
                added = True
        if not added:
            break
        for cycles in list(lines):  # each was fitted before its neighbours were known
            add_wave(rest, 2 * math.pi * cycles / n, lines.pop(cycles))
            lines |= _taken_out(rest, cycles)
    return lines


def _peaks(power: Floats, bins_per_cycle: float, least: float) -> tuple[Floats, Floats]:
    """The highest peaks, strongest first, and how many times each stands above the higher of its two sides."""
    padded = np.append(power, power[-2])
    at = 1 + np.flatnonzero((padded[1:-1] > np.maximum(padded[:-2], least)) & (padded[1:-1] >= padded[2:]))
    at = at[at >= FEWEST_CYCLES * bins_per_cycle]
    at = at[np.argsort(-power[at], kind="stable")[: 5 * MAX_LINES]]
    offsets, last = np.round(BACKGROUND * bins_per_cycle).astype(int), len(power) - 1
    below, above = np.abs(at[:, None] - offsets), last - np.abs(last - at[:, None] - offsets)
    sides = np.sort(power[np.clip([below, above], 0, last)], axis=2)[:, :, len(offsets) // 2 - 1]
    # At the lowest frequencies the lower side is the peak's own mirror image, so the upper side must be lower still.
    background = np.where(at > 9 * bins_per_cycle, sides.max(axis=0), 4 * sides[1])
    return at / bins_per_cycle, power[at] / (background + 1e-300)


def _taken_out(rest: Floats, cycles: float) -> Lines:
    """Subtract the best sinusoid near this frequency from `rest`, and return it."""
    unit, half = 2 * math.pi / len(rest), len(rest) / 2
    if half - cycles < 0.6:
        cycles = half
    else:
        for _ in range(6 if cycles < SLOW else 2):
            cycles += max(min(fitted_wave(rest, cycles * unit)[1] / unit, 0.25), -0.25)
    amplitude = fitted_wave(rest, cycles * unit)[0]
    add_wave(rest, cycles * unit, -amplitude)
    return {cycles: amplitude}


def _strongest(lines: Lines) -> float:
    return max(lines, key=lambda cycles: abs(lines[cycles]), default=math.nan)


def _waves(n: int, lines: Lines) -> Floats:
    total = np.zeros(n)
    for cycles, amplitude in lines.items():
        add_wave(total, 2 * math.pi * cycles / n, amplitude)
    return total


def _is_harmonic(cycles: float, strongest: float, n: int, divisors: tuple[int, ...]) -> bool:
    """Whether it is a multiple of the strongest line, or of such a fraction of it, be it folded at half the rate."""
    if math.isnan(strongest):
        return False
    multiples = np.outer(np.arange(1, 13), strongest / np.array(divisors))
    return bool(np.abs(np.abs((multiples + n / 2) % n - n / 2) - cycles).min() < 0.4)


def _skirts(rest: Floats, lines: Lines) -> float:
    """Beyond the share that a flat spectrum would put there."""
    if not lines:
        return 0.0
    power = np.abs(fft.rfft(np.nan_to_num(rest))) ** 2
    strongest, near = _strongest(lines), np.zeros(len(power), bool)
    width = min(max(4, 0.12 * strongest), 0.4 * strongest)
    for cycles, amplitude in lines.items():
        if abs(amplitude) > 0.15 * abs(lines[strongest]):
            near[max(round(cycles - width), 0) : round(cycles + width) + 1] = True
    return float(power[near].sum() / (power.sum() + 1e-300) - near.mean())


def _resolution(values: Floats) -> float:
    steps = np.abs(np.diff(values))
    return float(steps[steps > 0].min()) if np.mean(steps == 0) > 0.1 and (steps > 0).any() else 0.0

"""Draw labelled series, and measure them as badly as instruments do."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from chaoslib import settings
from chaoslib.benchmark.families import CLEARLY_CHAOTIC, CORE_FAMILIES, REGULAR_BELOW, UNUSUAL_FAMILIES, Clean, Family
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.results.result import Result
from chaoslib.series.gate import Floats, standardised
from chaoslib.systems.processes import log_uniform

LABELS = ("chaotic", "regular", "stochastic")
REGIMES = {
    "long": "1,000 to 20,000 points, noise up to 15%, flows at 4 to 30 samples a cycle",
    "short": "250 to 500 points, 10 to 30% noise, 32 levels, flows at 4 to 30 samples a cycle",
    "wide": "200 to 20,000 points, noise up to 30%, flows at 4 to 1,000 samples a cycle",
    "unusual": "250 to 5,000 points, noise up to 25%: unusual families, and the others seen indirectly",
}
FAULTS = ("coloured noise", "distortion", "drift", "outliers", "gaps", "rounding")
FAULT_CHANCE = {"long": 0.08, "short": 0.0, "wide": 0.15, "unusual": 0.1}
FORMULA_SHARE = 0.35
MIN_CYCLES = 8
TRIES_PER_FAMILY = 12


@dataclass(frozen=True, repr=False, eq=False)
class Case(Result):
    """`noise` is in standard deviations of the clean series, and `exponent` is per cycle, or per step of a map."""

    x: Floats = field(repr=False)
    label: str
    family: str
    kind: str
    regime: str
    length: int
    noise: float
    faults: str
    samples_per_cycle: float
    exponent: float

    drawn_by = "benchmark_case"

    @property
    def borderline(self) -> bool:
        return REGULAR_BELOW <= self.exponent <= CLEARLY_CHAOTIC

    def description(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "x"} | {"borderline": self.borderline}

    def answer(self) -> str:
        return f"A {self.label} series of {self.length:,} samples, from the family {self.family}."

    def _notes(self) -> list[str]:
        return [f"Noise: {self.noise:.2f} standard deviations. Other faults: {self.faults or 'none'}."]


def cases(count: int, *, regime: str = "wide", seed: int = 0) -> Iterator[Case]:
    """`count` cases, whose labels take turns."""
    return (case(number, regime=regime, seed=seed) for number in range(settings.whole("count", count)))


@single_threaded_libraries()
def case(number: int, *, regime: str = "wide", seed: int = 0) -> Case:
    """One case, which depends on these three arguments alone."""
    regime = settings.choice("regime", regime, REGIMES)
    rng = settings.generator(seed, list(REGIMES).index(regime), settings.whole("number", number, least=0))
    label = LABELS[number % len(LABELS)]
    match regime:
        case "long":
            n, noise = round(1000 * 20 ** rng.random() ** 2), rng.uniform(0, 0.15) * (rng.random() < 0.75)
        case "short":
            n, noise = int(rng.integers(250, 501)), rng.uniform(0.1, 0.3)
        case "unusual":
            n, noise = round(log_uniform(rng, 250, 5000)), 0.25 * rng.random() ** 1.5 * (rng.random() < 0.85)
        case _:
            n, noise = round(200 * 100 ** rng.random() ** 1.3), 0.3 * rng.random() ** 2 * (rng.random() < 0.8)
    finest = 1000 if regime == "wide" and rng.random() < 0.6 else 30
    pool = UNUSUAL_FAMILIES if regime == "unusual" and rng.random() < 0.4 else CORE_FAMILIES
    family, clean = _draw(pool, label, n, log_uniform(rng, 4, min(finest, n / MIN_CYCLES)), rng)
    if regime == "unusual" and pool is CORE_FAMILIES:
        clean = clean._replace(values=_seen_indirectly(standardised(clean.values), rng))
    faults = [fault for fault in FAULTS if rng.random() < FAULT_CHANCE[regime]]
    levels = 32 if regime == "short" else round(log_uniform(rng, 16, 512)) if "rounding" in faults else 0
    x = _measured(standardised(clean.values), noise, faults, levels, rng)
    return Case(
        x, label, family.name, family.kind, regime, n, noise, ", ".join(faults), clean.samples_per_cycle, clean.exponent
    )


def _draw(
    pool: dict[str, Family], label: str, n: int, samples_per_cycle: float, rng: Generator
) -> tuple[Family, Clean]:
    formula = label == "regular" and rng.random() < FORMULA_SHARE
    options = [family for family in pool.values() if label in family.labels and (family.kind == "formula") == formula]
    while True:
        family = options[rng.integers(len(options))]
        for _ in range(TRIES_PER_FAMILY):
            clean = family.draw(n, samples_per_cycle, label, rng)
            if clean is not None and np.isfinite(clean.values).all() and 1e-9 < clean.values.std() < math.inf:
                return family, clean


def _seen_indirectly(x: Floats, rng: Generator) -> Floats:
    """An intensity, a rate of change, a sluggish sensor and the like."""
    shifted, before = x + rng.uniform(-0.7, 0.7), np.append(x[0], x[:-1])
    options = [
        shifted**2,
        np.abs(shifted),
        np.exp(np.clip(x, -3, 3)),
        np.maximum(shifted, 0),
        x - before,
        shifted * before,
    ]
    seen = [*options, lfilter([1], [1, -rng.uniform(0.3, 0.8)], x)][rng.integers(7)]
    return seen if seen[1:].std() > 1e-3 else x


def _measured(x: Floats, noise: float, faults: list[str], levels: int, rng: Generator) -> Floats:
    n = len(x)
    if "distortion" in faults:
        bend = rng.uniform(0.2, 0.8)
        options = [
            np.tanh(bend * x),
            np.logaddexp(0, 2 * bend * x),
            x + 0.3 * bend * x * np.abs(x),
            np.clip(x, -1.5, 1.5),
        ]
        x = standardised(options[rng.integers(len(options))])
    colour = rng.uniform(0.2, 0.8) if "coloured noise" in faults else 0.0
    x = x + noise * standardised(lfilter([1], [1, -colour], rng.standard_normal(n)))
    if "drift" in faults:
        x += rng.uniform(0.2, 1.5) * np.sin(2 * np.pi * (np.linspace(0, rng.uniform(0.1, 0.7), n) + rng.random()))
    if "outliers" in faults:
        hit = rng.integers(n, size=math.ceil(n * log_uniform(rng, 0.0005, 0.01)))
        x[hit] += rng.choice([-1, 1], len(hit)) * rng.uniform(3, 10, len(hit))
    if levels:
        x = np.round((x - x.min()) / np.ptp(x) * (levels - 1))
    if "gaps" in faults:
        width = round(log_uniform(rng, 1, n / 25))
        starts = rng.integers(n - width, size=math.ceil(rng.uniform(0.005, 0.08) * n / (width + 3)))
        x[starts[:, None] + np.arange(width)] = np.nan
    return x

"""Draw labelled series, in regimes from the tidy to the hard."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from chaoslib import settings
from chaoslib.benchmark import families, faults
from chaoslib.benchmark.drawing import CLEARLY_CHAOTIC, REGULAR_BELOW, Clean, Family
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
    "laboratory": "500 to 10,000 points from 2 samples a cycle, with kicks, drifting parameters, trends and seasons",
    "population": "50, 100 or 250 counts of a population, with lognormal errors of up to 30%",
    "brief": "40 to 250 points of any family, noise up to 30%, flows at 3 to 10 samples a cycle",
    "invented": "250 to 8,000 points from random equations and ingredients, as untidy, with noise up to 25%",
    "invented brief": "40 to 250 points from the same, measured as in `brief` or counted as in `population`",
}
FAULT_CHANCE = {"long": 0.08, "short": 0.0, "wide": 0.15, "brief": 0.06, "invented brief": 0.06}  # or else 0.1
FORMULA_SHARE = 0.35
MIN_CYCLES = 8
TRIES_PER_FAMILY = 12
TREND_CHANCE, SEASON_CHANCE = 0.15, 0.08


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
    counted = regime == "population" or (regime == "invented brief" and rng.random() < 0.6)
    draw = _counted if counted else _tidy if regime in ("long", "short", "wide", "unusual") else _untidy
    x, family, clean, noise, named = draw(regime, label, rng)
    details = len(x), noise, ", ".join(named), clean.samples_per_cycle, clean.exponent
    return Case(x, label, family.name, family.kind, regime, *details)


class Drawn(NamedTuple):
    x: Floats
    family: Family
    clean: Clean
    noise: float
    faults: list[str]


def _tidy(regime: str, label: str, rng: Generator) -> Drawn:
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
    pool = families.UNUSUAL if regime == "unusual" and rng.random() < 0.4 else families.CORE
    family, clean = _draw(pool, label, n, log_uniform(rng, 4, min(finest, n / MIN_CYCLES)), rng)
    x = standardised(clean.values)
    if regime == "unusual" and pool is families.CORE:
        x = standardised(faults.seen_indirectly(x, rng))
    named = [fault for fault in faults.FAULTS if rng.random() < FAULT_CHANCE.get(regime, 0.1)]
    levels = 32 if regime == "short" else round(log_uniform(rng, 16, 512)) if "rounding" in named else 0
    return Drawn(faults.measured(x, noise, named, levels, rng), family, clean, noise, named)


def _untidy(regime: str, label: str, rng: Generator) -> Drawn:
    brief, invented = "brief" in regime, "invented" in regime
    if brief:
        n, noise = round(log_uniform(rng, 40, 250)), 0.3 * rng.random() ** 1.5
        samples_per_cycle = log_uniform(rng, 3, min(10, n / 10))
        pool = families.INVENTED if invented else families.UNTIDY
        if rng.random() < 0.6:  # so few samples seldom hold enough cycles of a flow
            pool = {name: family for name, family in pool.items() if family.kind not in ("flow", "delay")}
        pool = families.LABORATORY if label != "chaotic" and not invented and rng.random() < 0.15 else pool
    elif invented:
        n, noise = round(250 * 32 ** rng.random() ** 1.3), 0.25 * rng.random() ** 2
        samples_per_cycle, pool = log_uniform(rng, 3, min(40, n / 15)), families.INVENTED
    else:
        n, noise = round(500 * 20 ** rng.random() ** 1.4), log_uniform(rng, 0.002, 0.15) * (rng.random() < 0.9)
        finest = min(150, n / (4 if label == "regular" else 15))
        samples_per_cycle = rng.uniform(2, 4) if rng.random() < 0.15 else log_uniform(rng, 4, finest)
        pool = families.LABORATORY if rng.random() < (0.35 if label == "chaotic" else 0.6) else families.UNTIDY
    family, clean = _draw(
        pool, label, n, samples_per_cycle, rng, 0.75 if pool is families.LABORATORY else FORMULA_SHARE
    )
    named = [fault for fault in faults.FAULTS if rng.random() < FAULT_CHANCE.get(regime, 0.1)]
    named += [fault for fault, chance in faults.SURROUNDINGS.items() if not brief and rng.random() < chance]
    if families.MECHANISMS[family.name] == "growth":  # whatever is not white on a trend counts as its dynamics
        named = [fault for fault in named if fault != "coloured noise" and fault not in faults.SURROUNDINGS]
    x = faults.in_surroundings(standardised(clean.values), named, rng)
    x = standardised(faults.measured(x, noise, named, round(log_uniform(rng, 32, 512)) * ("rounding" in named), rng))
    # Noise under a dominant season is regular, and so is white noise on a dominant trend.
    if rng.random() < TREND_CHANCE:
        memory = np.nanmean(x[1:] * x[:-1]) if label == "stochastic" else 1
        x, named = x + log_uniform(rng, 0.7, 40 if memory > 0.25 else 1.5) * faults.trend(n, rng), [*named, "trend"]
    if rng.random() < SEASON_CHANCE:
        size = log_uniform(rng, 0.4, 1.3) if label == "stochastic" else log_uniform(rng, 0.7, 8)
        x, named = x + size * faults.season(n, rng), [*named, "season"]
    return Drawn(x, family, clean, noise, named)


def _counted(regime: str, label: str, rng: Generator) -> Drawn:
    if regime == "population":
        n, pool = int(rng.choice([50, 100, 250])), families.POPULATION
    else:
        n, pool = round(log_uniform(rng, 40, 250)), families.INVENTED_MAPS
    noise = rng.uniform(0, 0.3)
    family, clean = _draw(pool, label, n, 1, rng)
    x = clean.values if clean.values.min() >= 0 else np.exp(rng.uniform(0.2, 1) * standardised(clean.values))
    return Drawn(x * rng.lognormal(0, noise, n), family, clean, noise, [])


def _draw(
    pool: dict[str, Family],
    label: str,
    n: int,
    samples_per_cycle: float,
    rng: Generator,
    formula_share: float = FORMULA_SHARE,
) -> tuple[Family, Clean]:
    formula = label == "regular" and rng.random() < formula_share
    able = [family for family in pool.values() if label in family.labels]
    options = [family for family in able if label != "regular" or (family.kind == "formula") == formula] or able
    while True:
        family = options[rng.integers(len(options))]
        for _ in range(TRIES_PER_FAMILY):
            clean = family.draw(n, samples_per_cycle, label, rng)
            if clean is not None and np.isfinite(clean.values).all() and 1e-9 < clean.values.std() < math.inf:
                return family, clean

"""How a family draws clean series, and knows their labels from its equations."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from chaoslib.series.gate import Floats
from chaoslib.systems.delays import DELAY_SYSTEMS
from chaoslib.systems.laboratory import PENDULUMS
from chaoslib.systems.processes import log_uniform
from chaoslib.systems.simulation import orbit
from chaoslib.systems.system import System

PILOT_SAMPLES, GLANCE = 5000, 600
# Exponents per cycle, or per step of a map. Between the outer two, even the equations leave the label in doubt.
REGULAR_BELOW, CHAOTIC_FROM, CLEARLY_CHAOTIC = 0.015, 0.03, 0.06
DRIFT_STEPS = 24
# The share of the variance that chance has beside a rhythm. The verdict's line, a fifth, lies between the two.
CHANCE_SHARES = {"regular": (0.003, 0.15), "stochastic": (0.3, 0.9)}


class Clean(NamedTuple):
    values: Floats
    exponent: float = math.nan
    samples_per_cycle: float = math.nan


@dataclass(frozen=True)
class Family:
    """`draw(n, samples_per_cycle, label, rng)` gives a series with that label, or None if this draw had another."""

    name: str
    kind: str
    labels: tuple[str, ...]
    draw: Callable[[int, float, str, Generator], Clean | None]


def from_equations(system: System, limits: tuple[str, float, float], also_regular: bool, untidy: bool) -> Family:
    """An `untidy` system may be kicked by noise, its parameter may drift, and a sensor may blend its variables.

    Asked for a stochastic series, it gives a regular regime whose rhythm is lost under hard kicks.
    """
    kind = "delay" if system in DELAY_SYSTEMS else "map" if system.is_map else "flow"
    parameter, low, high = limits
    angles = system.order // 2 if system in PENDULUMS else 0
    if kind == "flow":  # a hundred steps a cycle are ample, as the label comes from the same steps
        system = dataclasses.replace(system, max_step=system.dt / 5, transient=1000 * system.dt)

    def with_value(value: float) -> System:
        return dataclasses.replace(system, parameters=system.parameters | {parameter: value})

    def draw(n: int, samples_per_cycle: float, label: str, rng: Generator) -> Clean | None:
        value = math.copysign(log_uniform(rng, *sorted([abs(low), abs(high)])), low)
        variable = rng.integers(system.order - angles) if kind != "delay" and rng.random() < 0.4 else 0
        start, skipped = (
            rng.uniform(*np.array(system.start_box, dtype=float).T),
            math.ceil(system.transient / system.dt),
        )
        pilot, growth = orbit(with_value(value), start, 0.0, PILOT_SAMPLES, float(system.dt), skipped, errors=1)
        seen, settles = pilot[PILOT_SAMPLES // 2 :, variable], label == "stochastic" and kind == "map"
        if not np.isfinite(pilot).all() or np.abs(pilot).max() > 1e4 or (seen.std() < 1e-3 and not settles):
            return None
        peaks = int(np.count_nonzero((seen[1:-1] > seen[:-2]) & (seen[1:-1] >= seen[2:])))
        cycle = system.dt * (1 if kind == "map" else len(seen) / max(peaks, 1))
        exponent = growth.mean() / system.dt * cycle
        if (exponent > CHAOTIC_FROM) != (label == "chaotic") or (kind != "map" and peaks < 20):
            return None

        dt = 1.0 if kind == "map" else cycle / samples_per_cycle
        dt = float(max(round(dt), 1)) if system.is_map else dt
        values, kicks = np.array([value]), np.zeros((n, system.order))
        if untidy and rng.random() < 0.25:
            values = value + (high - low) * log_uniform(rng, 0.002, 0.03) * np.linspace(0, 1, DRIFT_STEPS)
        if label == "stochastic":
            sizes = (pilot.std(axis=0) + 0.5 * settles * np.abs(pilot).mean(axis=0)) * math.sqrt(dt / cycle)
            kicks = log_uniform(rng, 0.1, 0.6) * sizes * rng.standard_normal(kicks.shape)
        elif untidy and rng.random() < 0.5:
            sizes = np.minimum(pilot.std(axis=0), 1 if angles else math.inf) * math.sqrt(dt / cycle)
            kicks = log_uniform(rng, 0.001, 0.025) * sizes * rng.standard_normal(kicks.shape)
        now = (skipped + PILOT_SAMPLES - 1) * system.dt
        states, growth = _run([with_value(one) for one in values], pilot[-1], now, dt, kicks)
        if not (_agrees(growth, label, exponent, dt / cycle) and np.abs(states).max() < 1e4):
            return None
        # Noise or drift can bring chaos about, or end it, partway.
        if untidy and not all(_agrees(part, label, exponent, dt / cycle) for part in np.array_split(growth, 3)):
            return None
        seen = states[:, variable].copy()
        if angles and rng.random() < 0.75:
            seen = _pendulum_seen(states[:, -angles:], rng)
        elif untidy and kind == "flow" and not angles and rng.random() < 0.35:
            seen = states @ (rng.standard_normal(system.order) / (states.std(axis=0) + 1e-3))
        if label == "stochastic" and (growth.mean() * cycle / dt > REGULAR_BELOW or _is_rhythmic(seen)):
            return None
        return Clean(seen, exponent, math.nan if kind == "map" else cycle / dt) if seen.std() > 1e-3 else None

    return Family(system.name, kind, ("chaotic", "regular") if also_regular else ("chaotic",), draw)


def from_inventor(inventor: Callable[[Generator], System], kind: str) -> Family:
    """Most of its regular series come from systems that a slightly different drive makes chaotic."""

    def draw(n: int, samples_per_cycle: float, label: str, rng: Generator) -> Clean | None:
        stretches = label == "chaotic" or (label == "regular" and rng.random() < 0.7)
        while _stretches_at_a_glance(system := inventor(rng), rng) is not stretches:
            pass
        family = from_equations(system, ("a", 0.7, 1.3), also_regular=True, untidy=True)
        return next(filter(None, (family.draw(n, samples_per_cycle, label, rng) for _ in range(3))), None)

    return Family(inventor.__name__, kind, ("chaotic", "regular", "stochastic"), draw)


def _stretches_at_a_glance(system: System, rng: Generator) -> bool | None:
    """From a run far shorter than the pilot; None if it escapes or, being a flow, comes to rest."""
    states, growth = orbit(system, rng.uniform(*np.array(system.start_box).T), 0.0, GLANCE, system.dt, GLANCE // 2, 1)
    if not (np.abs(states).max() < 100 and (system.is_map or states[-GLANCE // 4 :, 0].std() > 0.01)):
        return None
    return bool(growth.sum() > 4)


def _is_rhythmic(values: Floats) -> bool:
    """Whether its strongest few frequencies leave too little of the variance to chance."""
    power = np.sort(np.abs(np.fft.rfft((values - values.mean()) * np.hanning(len(values)))) ** 2)
    return bool(power[: -min(len(values) // 25 + 1, 8)].sum() < CHANCE_SHARES["stochastic"][0] * power.sum())


def _run(stages: list[System], state: Floats, now: float, dt: float, kicks: Floats) -> tuple[Floats, Floats]:
    """The states and an error's growth, as one system gives way to the next."""
    runs = []
    for system, own in zip(stages, np.array_split(kicks, len(stages)), strict=True):
        states, growth = orbit(system, state.copy(), now, len(own) + 1, dt, 0, 1, own)
        runs.append((states[:-1], growth[:-1]))
        state, now = states[-1], now + len(own) * dt
    return np.concatenate([states for states, _ in runs]), np.concatenate([growth for _, growth in runs])


def _agrees(growth: Floats, label: str, exponent: float, cycles_per_sample: float) -> bool:
    """Transient chaos can end, or the orbit escape, after the pilot."""
    total, cycles = growth.sum(), len(growth) * cycles_per_sample
    return bool(total > 0.3 * exponent * cycles if label == "chaotic" else total < 6 + CHAOTIC_FROM * cycles)


def _pendulum_seen(angles: Floats, rng: Generator) -> Floats:
    """One angle as an encoder wraps it, or the tip's position in a picture."""
    wrapped = (angles[:, rng.integers(angles.shape[1])] + rng.choice([np.pi, rng.uniform(0, 7)])) % (2 * np.pi)
    return [wrapped, wrapped, np.sin(angles).sum(axis=1), np.cos(angles).sum(axis=1)][rng.integers(4)]


def from_formula(formula: Callable[[Floats, Generator], Floats]) -> Family:
    def draw(n: int, samples_per_cycle: float, label: str, rng: Generator) -> Clean:
        return Clean(formula(np.arange(n) / samples_per_cycle + rng.random(), rng), 0.0, samples_per_cycle)

    return Family(formula.__name__, "formula", ("regular",), draw)


def from_process(process: Callable[[int, Generator], Floats], label: str = "stochastic") -> Family:
    def draw(n: int, samples_per_cycle: float, label: str, rng: Generator) -> Clean:
        return Clean(process(max(n, 200), rng)[:n])  # the processes fit their time scales to 200 samples or more

    return Family(process.__name__, "process", (label,), draw)


def from_rhythm(rhythm: Callable[[int, float, Generator], Floats]) -> Family:
    def draw(n: int, samples_per_cycle: float, label: str, rng: Generator) -> Clean:
        return Clean(rhythm(n, log_uniform(rng, *CHANCE_SHARES[label]), rng))

    return Family(rhythm.__name__, "formula", tuple(CHANCE_SHARES), draw)

"""The families of the benchmark. Each draws clean series, and knows their labels from its equations."""

import dataclasses
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from chaoslib.series.gate import Floats
from chaoslib.systems import SYSTEMS, driven, processes, regular
from chaoslib.systems.delays import DELAY_SYSTEMS
from chaoslib.systems.flows import FLOWS
from chaoslib.systems.processes import log_uniform
from chaoslib.systems.simulation import orbit
from chaoslib.systems.system import System

PILOT_SAMPLES = 5000
# Exponents per cycle, or per step of a map. Between the outer two, even the equations leave the label in doubt.
REGULAR_BELOW, CHAOTIC_FROM, CLEARLY_CHAOTIC = 0.015, 0.03, 0.06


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


def _from_equations(system: System, parameter: str, low: float, high: float) -> Family:
    kind = "delay" if system in DELAY_SYSTEMS else "map" if system.is_map else "flow"
    if kind == "flow":  # a hundred steps a cycle are ample, as the label comes from the same steps
        system = dataclasses.replace(system, max_step=system.dt / 5, transient=1000 * system.dt)

    def draw(n: int, samples_per_cycle: float, label: str, rng: Generator) -> Clean | None:
        value = math.copysign(log_uniform(rng, *sorted([abs(low), abs(high)])), low)
        varied = dataclasses.replace(system, parameters=system.parameters | {parameter: value})
        variable = rng.integers(system.order) if kind != "delay" and rng.random() < 0.4 else 0
        start, skipped = (
            rng.uniform(*np.array(system.start_box, dtype=float).T),
            math.ceil(system.transient / system.dt),
        )
        pilot, growth = orbit(varied, start, 0.0, PILOT_SAMPLES, float(system.dt), skipped, errors=1)
        seen = pilot[PILOT_SAMPLES // 2 :, variable]
        if not np.isfinite(pilot).all() or np.abs(pilot).max() > 1e4 or seen.std() < 1e-3:
            return None
        peaks = int(np.count_nonzero((seen[1:-1] > seen[:-2]) & (seen[1:-1] >= seen[2:])))
        cycle = system.dt * (1 if kind == "map" else len(seen) / max(peaks, 1))
        exponent = growth.mean() / system.dt * cycle
        if (exponent > CHAOTIC_FROM) != (label == "chaotic") or (kind != "map" and peaks < 20):
            return None

        dt = (
            1.0
            if kind == "map"
            else max(round(cycle / samples_per_cycle), 1)
            if system.is_map
            else cycle / samples_per_cycle
        )
        now = (skipped + PILOT_SAMPLES - 1) * system.dt
        states, growth = orbit(varied, pilot[-1].copy(), now, n, float(dt), 0, errors=1)
        # Transient chaos can end, or the orbit escape, after the pilot.
        cycles = n * dt / cycle
        agrees = (
            growth.sum() > 0.3 * exponent * cycles if label == "chaotic" else growth.sum() < 6 + CHAOTIC_FROM * cycles
        )
        if not (agrees and np.abs(states).max() < 1e4 and states[:, variable].std() > 1e-3):
            return None
        return Clean(states[:, variable].copy(), exponent, math.nan if kind == "map" else cycle / dt)

    return Family(system.name, kind, ("chaotic",) if system.name in NEVER_REGULAR else ("chaotic", "regular"), draw)


def _from_formula(formula: Callable[[Floats, Generator], Floats]) -> Family:
    def draw(n: int, samples_per_cycle: float, label: str, rng: Generator) -> Clean:
        return Clean(formula(np.arange(n) / samples_per_cycle + rng.random(), rng), 0.0, samples_per_cycle)

    return Family(formula.__name__, "formula", ("regular",), draw)


def _from_process(process: Callable[[int, Generator], Floats]) -> Family:
    return Family(process.__name__, "process", ("stochastic",), lambda n, cycle, label, rng: Clean(process(n, rng)))


# The range of one parameter, over which a system is both regular and chaotic; 30% either way where none is given.
# fmt: off
RANGES = {
    "ueda": ("force", 5, 12), "lorenz": ("rho", 25, 170), "rossler": ("c", 2.5, 9), "halvorsen": ("a", 1.25, 1.9),
    "rucklidge": ("drive", 5, 12), "sprott_l": ("a", 3.3, 3.95), "sprott_m": ("a", 1.45, 1.75),
    "sprott_o": ("a", 2.3, 2.75), "sprott_r": ("a", 0.75, 0.92), "sprott_s": ("a", 1.5, 5), "burke_shaw": ("a", 3, 15),
    "genesio_tesi": ("a", 1.08, 1.25), "forced_brusselator": ("a", 0.76, 0.88),
    "logistic": ("a", 3.1, 4), "henon": ("a", 0.6, 1.41), "lozi": ("a", 1.1, 1.75), "ikeda": ("a", 0.45, 0.9),
    "tinkerbell": ("a", 0.3, 0.9), "ricker": ("a", 2.1, 3.6), "cubic": ("a", 2.05, 3), "sine_map": ("a", 0.73, 1),
    "gauss_map": ("a", -0.75, -0.1), "tent": ("a", 1.1, 2), "burgers": ("a", 1.5, 1.8), "holmes": ("a", 2.2, 2.78),
    "delayed_logistic": ("a", 2.1, 2.27), "predator_prey": ("a", 1.5, 3.3), "henon_3d": ("a", 1, 1.8),
    "hassell": ("a", 15, 120), "mackey_glass": ("a", 7, 23), "ikeda_delay": ("a", 0.9, 2.4),
}
NEVER_REGULAR = ("sprott_b", "sprott_c", "sprott_l", "rucklidge", "tent", "intermittent", "skew_tent")
FORMULAS = (
    regular.periodic_wave, regular.cornered_wave, regular.short_cycle, regular.sum_of_tones, regular.bent_torus,
    regular.fading_wave, regular.damped_pendulum, regular.gliding_tone, regular.settling_cycle,
    regular.hardening_spring, regular.exponential_change, regular.power_growth, regular.logistic_growth,
    regular.overdamped_return,
)
PROCESSES = (
    processes.white, processes.red_noise, processes.arma, processes.narrow_band, processes.random_walk,
    processes.power_law, processes.filtered_noise, processes.distorted_noise, processes.rainfall, processes.storms,
    processes.seasonal_river, processes.cycle_times_noise, processes.cycle_plus_red_noise, processes.garch,
    processes.changing_variance, processes.random_pulses, processes.spaced_pulses, processes.heartbeat,
    processes.drifting_cycle, processes.wandering_tone, processes.independent_cycles, processes.switching_levels,
    processes.counts, driven.threshold_autoregression, driven.bilinear, driven.exponential_autoregression,
    driven.noisy_stable_map, driven.noisy_van_der_pol, driven.noisy_hopf, driven.double_well, driven.excitable,
    driven.noisy_rossler_cycle,
)
UNUSUAL_RANGES = {
    "rulkov": ("a", 2.5, 4.9), "chialvo": ("a", 0.12, 0.6), "intermittent": ("a", 1.1, 2.5),
    "skew_tent": ("a", 0.1, 0.8), "circle_map": ("a", 0.5, 5), "standard_map": ("a", 0.3, 8),
    "coupled_logistic": ("a", 3.3, 4), "sine_network": ("a", 1, 2), "lorenz_96": ("a", 3, 11),
    "absolute_jerk": ("a", 0.55, 0.75), "colpitts": ("a", 2, 8),
}
UNUSUAL_FORMULAS = (regular.slowly_changing_wave, regular.periodic_bursts)
UNUSUAL_PROCESSES = (driven.random_autoregression, driven.bursts, driven.spike_bursts)
# fmt: on
RANGES = {flow.name: ("a", 0.7 * flow.parameters["a"], 1.3 * flow.parameters["a"]) for flow in FLOWS} | RANGES


def _families(ranges: dict[str, Any], formulas: Iterable[Any], random_processes: Iterable[Any]) -> dict[str, Family]:
    from_equations = [_from_equations(SYSTEMS[name], *limits) for name, limits in ranges.items()]
    every = [*from_equations, *map(_from_formula, formulas), *map(_from_process, random_processes)]
    return {family.name: family for family in every}


CORE_FAMILIES = _families(RANGES, FORMULAS, PROCESSES)
UNUSUAL_FAMILIES = _families(UNUSUAL_RANGES, UNUSUAL_FORMULAS, UNUSUAL_PROCESSES)
FAMILIES = CORE_FAMILIES | UNUSUAL_FAMILIES

"""The families of the benchmark, the pools that the regimes draw on, and the mechanisms that families share."""

from collections.abc import Iterable
from typing import Any

from chaoslib.benchmark.drawing import Family, from_equations, from_formula, from_inventor, from_process, from_rhythm
from chaoslib.systems import SYSTEMS, compositions, driven, inventions, processes, regular, rhythms
from chaoslib.systems.flows import FLOWS
from chaoslib.systems.laboratory import APPARATUS, PENDULUMS
from chaoslib.systems.populations import POPULATIONS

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
LABORATORY_RANGES = {
    "double_pendulum": ("a", 1e-5, 1.5e-3), "forced_rotor": ("a", 0.4, 2.2), "shaken_pendulum": ("a", 0.5, 3),
    "quartic_well": ("a", 0.5, 8), "nose_hoover": ("a", 0.7, 2), "fluttering_beam": ("a", 0.12, 0.5),
    "double_scroll": ("a", 0.45, 0.85), "coupled_rosslers": ("a", 2.8, 8), "hyperchaotic_lorenz": ("a", 0.3, 5),
}
LABORATORY_PROCESSES = (
    processes.jittered_sine, processes.jittered_pulses, processes.refilled_tank, rhythms.electrocardiogram,
    rhythms.pulse_wave, rhythms.strides, rhythms.stick_slip, rhythms.clock_error,
)
POPULATION_RANGES = {
    "maynard_smith": ("a", 2.6, 8), "surviving_adults": ("a", 2.1, 3.8), "seasonal_ricker": ("a", 1.5, 3.4),
    "delayed_ricker": ("a", 2.6, 3.9), "two_stages": ("a", 9, 40), "competitors": ("a", 2.1, 3.4),
    "flour_beetles": ("a", 0.02, 1), "grazed_prey": ("a", 2.4, 4),
    **{name: RANGES[name] for name in ("logistic", "ricker", "hassell", "predator_prey", "delayed_logistic")},
}
POPULATION_PROCESSES = (
    processes.white, processes.red_noise, processes.arma, processes.narrow_band, processes.random_walk,
    processes.power_law, processes.cycle_times_noise, processes.counts, driven.threshold_autoregression,
    driven.noisy_stable_map,
)
MAP_INVENTORS = (inventions.random_community, inventions.random_recurrence)
FLOW_INVENTORS = (inventions.random_oscillator, inventions.random_fluid, inventions.random_circuit)
# Near twins, which a fair test holds out together. Any other family is a mechanism of its own.
TWINS = {
    "one hump": "logistic sine_map gauss_map coupled_logistic",
    "overcompensation": "ricker surviving_adults seasonal_ricker delayed_ricker competitors",
    "power-law crowding": "hassell maynard_smith",
    "corners": "tent skew_tent lozi",
    "quadratic folds": "henon henon_3d",
    "two humps": "cubic holmes",
    "broken circles": "burgers delayed_logistic predator_prey grazed_prey tinkerbell",
    "stages": "two_stages flour_beetles random_community",
    "bursting": "rulkov chialvo hindmarsh_rose food_chain",
    "delays": "mackey_glass ikeda_delay",
    "two lobes": "lorenz chen shimizu_morioka rucklidge rikitake burke_shaw sprott_b sprott_c hyperchaotic_lorenz",
    "one scroll": "rossler coupled_rosslers sprott_f sprott_g sprott_j sprott_k sprott_p sprott_q",
    "jerk": "genesio_tesi absolute_jerk sprott_l sprott_m sprott_o sprott_r sprott_s colpitts random_circuit",
    "two scrolls": "chua double_scroll arneodo",
    "forced springs": "duffing ueda forced_van_der_pol fluttering_beam random_oscillator",
    "forced pendulums": "driven_pendulum forced_rotor shaken_pendulum",
    "conservative": "double_pendulum quartic_well nose_hoover",
    "waves": "periodic_wave cornered_wave periodic_bursts",
    "tori": "sum_of_tones bent_torus",
    "fading": "fading_wave ringing_modes settling_cycle",
    "gliding": "damped_pendulum hardening_spring gliding_tone slowly_changing_wave random_motion",
    "growth": "exponential_change power_growth logistic_growth overdamped_return",
    "rhythm and chance": "tide demand season_and_weather cycle_plus_red_noise cycle_times_noise",
    "autoregressions": "red_noise arma narrow_band changing_variance",
    "walks": "random_walk power_law clock_error",
    "runoff": "rainfall storms seasonal_river",
    "pulses": "random_pulses spaced_pulses",
    "beats": "heartbeat electrocardiogram pulse_wave strides random_beats",
    "jitter": "independent_cycles jittered_sine jittered_pulses",
    "wandering phase": "drifting_cycle wandering_tone random_wobble",
    "noisy cycles": "noisy_van_der_pol noisy_hopf noisy_rossler_cycle",
    "loads": "refilled_tank stick_slip",
    "random factors": "garch bilinear bursts",
    "nonlinear autoregressions": "threshold_autoregression exponential_autoregression random_autoregression",
}
# fmt: on
RANGES = {flow.name: ("a", 0.7 * flow.parameters["a"], 1.3 * flow.parameters["a"]) for flow in FLOWS} | RANGES
EQUATIONS = SYSTEMS | {system.name: system for system in PENDULUMS + APPARATUS + POPULATIONS}


def _pool(ranges: dict[str, Any], *others: Iterable[Family], untidy: bool = False) -> dict[str, Family]:
    families = [
        from_equations(EQUATIONS[name], limits, name not in NEVER_REGULAR, untidy) for name, limits in ranges.items()
    ]
    return {family.name: family for group in (families, *others) for family in group}


CORE = _pool(RANGES, map(from_formula, FORMULAS), map(from_process, PROCESSES))
UNUSUAL = _pool(UNUSUAL_RANGES, map(from_formula, UNUSUAL_FORMULAS), map(from_process, UNUSUAL_PROCESSES))
LABORATORY = _pool(
    LABORATORY_RANGES,
    map(from_formula, (rhythms.held_note, rhythms.ringing_modes)),
    map(from_rhythm, (rhythms.tide, rhythms.demand, rhythms.season_and_weather)),
    map(from_process, LABORATORY_PROCESSES),
    [from_process(driven.kicked_cycle, "regular")],
    untidy=True,
)
UNTIDY = CORE | UNUSUAL | _pool(RANGES | UNUSUAL_RANGES | POPULATION_RANGES, untidy=True)
POPULATION = _pool(POPULATION_RANGES, map(from_process, POPULATION_PROCESSES))
INVENTED_MAPS = _pool({}, [from_inventor(inventor, "map") for inventor in MAP_INVENTORS])
INVENTED = INVENTED_MAPS | _pool(
    {},
    [from_inventor(inventor, "flow") for inventor in FLOW_INVENTORS],
    map(from_process, (compositions.random_cascade, compositions.random_beats, compositions.random_wobble)),
    [from_formula(compositions.random_motion)],
)
FAMILIES = CORE | UNUSUAL | LABORATORY | POPULATION | INVENTED
MECHANISMS = {name: name for name in FAMILIES} | {
    name: mechanism for mechanism, names in TWINS.items() for name in names.split()
}


def folds(*, by_mechanism: bool = True, count: int = 5) -> dict[str, int]:
    """Each family's fold. Mechanisms, or else single families, are dealt out by kind and the largest first."""
    groups: dict[str, list[str]] = {}
    for name in FAMILIES:
        groups.setdefault(MECHANISMS[name] if by_mechanism else name, []).append(name)
    dealt = sorted(groups.values(), key=lambda names: (FAMILIES[names[0]].kind, -len(names), names[0]))
    return {name: place % count for place, names in enumerate(dealt) for name in names}

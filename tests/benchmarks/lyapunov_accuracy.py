"""Exponents and dimensions from data, against those from the equations, on systems that served in no development.

python tests/benchmarks/lyapunov_accuracy.py OUTPUT.json
"""

import math
import sys
import warnings

import neurokit2 as nk
import numpy as np
import pandas as pd
import published_systems
from numba.core.errors import TypingError
from tqdm.contrib.concurrent import process_map

import chaoslib as cl

SAMPLES, SEEDS, NOISES, TRUTH_RUNS = 6000, [21, 22, 23], [0, 0.05], 20
# The constants were chosen on the built-in systems and on these, most of which have the same equations.
# fmt: off
DEVELOPMENT = {
    "Arneodo", "BurkeShaw", "Chen", "Chua", "Coullet", "Dadras", "Duffing", "ForcedBrusselator", "ForcedVanDerPol",
    "GenesioTesi", "Halvorsen", "HastingsPowell", "HindmarshRose", "HyperCai", "HyperPang", "Lorenz", "Lorenz84",
    "MooreSpiegel", "RikitakeDynamo", "Rossler", "Rucklidge", "ShimizuMorioka", "Thomas", "ThomasLabyrinth",
    *(f"Sprott{letter}" for letter in "BCFGJKLMOPQRS"),
    "ChirikovMap", "DuffingMap", "GaussMap", "HenonMap", "IkedaMap", "LogisticMap", "RickerMap", "TentMap",
    "TinkerbellMap",
}
# fmt: on


def true_exponent(system, variable):
    """Per sample; NaN unless the runs agree that the system is chaotic, and the variable does not drift off."""
    exponents = system.dt * np.array([cl.systems.verify(system, SAMPLES, seed=k).exponent for k in range(TRUTH_RUNS)])
    if not (exponents.mean() * SAMPLES > 10 and exponents.std(ddof=1) < exponents.mean() / 3):
        return math.nan
    x = cl.systems.trajectory(system, SAMPLES)[:, variable]
    drifts = np.ptp(x) > 2.5 * np.ptp(x[: SAMPLES // 2]) or abs(np.corrcoef(x, np.arange(SAMPLES))[0, 1]) > 0.7
    return math.nan if drifts else exponents.mean()


def true_dimension(system, bounded):
    """The slope at radii far below those of the test, in a run 30 times as long with every bounded variable."""
    states = cl.systems.trajectory(system, 60_000, dt=system.dt * (1 if system.is_map else 3))[:, bounded]
    lags, radii = 1 if len(bounded) == system.order else 2, np.geomspace(1e-5 if system.is_map else 1e-3, 0.5, 24)
    states = states[:, states.std(axis=0) > 0]
    return cl.correlation_sum(states, dims=lags, delay=2, theiler=20, radii=radii).slopes_between(2e-5, 1e-3)[0]


def neurokit_exponents(x, is_map):
    """Each method with NeuroKit2's own choice of delay and dimension. It is even told which series are maps."""
    delay = 1 if is_map else int(np.nan_to_num(nk.complexity_delay(x, delay_max=60)[0], nan=8))  # a quarter cycle
    dimension = max(nk.complexity_dimension(x, delay=delay, dimension_max=10)[0], 2)
    chosen = {"delay": delay, "dimension": int(dimension)}
    return {
        "NeuroKit2 rosenstein": nk.complexity_lyapunov(x, **chosen)[0],
        "NeuroKit2 rosenstein, defaults": nk.complexity_lyapunov(x)[0],
        "NeuroKit2 makowski": nk.complexity_lyapunov(x, method="makowski", **chosen)[0],
    }


def compare(name):
    warnings.simplefilter("ignore")
    try:
        system, bounded = published_systems.system(name)
        exponent = true_exponent(system, bounded[0]) if bounded else math.nan
    except TypingError:  # dysts does not compile these equations
        return []
    if math.isnan(exponent):
        return []
    rows, dimension = [], true_dimension(system, bounded)
    for seed in SEEDS:
        clean = cl.systems.trajectory(system, SAMPLES, seed=seed)[:, bounded[0]]
        for noise in NOISES:
            x = clean + noise * clean.std() * cl.settings.generator(seed).standard_normal(SAMPLES)
            common = {"system": name, "variables": system.order, "noise": noise, "seed": seed}
            estimates = [("exponent", exponent, cl.largest_lyapunov(x))]
            estimates += [("dimension", dimension, cl.correlation_dimension(x))] if noise == 0 else []
            for quantity, truth, found in estimates:
                bounds = dict(zip(("value", "lower", "upper"), (found.value, *found.interval), strict=True))
                rows.append(common | {"quantity": quantity, "truth": truth, "method": "chaoslib"} | bounds)
            for method, value in neurokit_exponents(x, system.is_map).items() if (seed, noise) == (SEEDS[0], 0) else ():
                value = value if math.isfinite(value) else math.nan
                rows.append(common | {"quantity": "exponent", "truth": exponent, "method": method, "value": value})
    return rows


if __name__ == "__main__":
    names = [name for name in published_systems.names() if name not in DEVELOPMENT]
    rows = [row for some in process_map(compare, names) for row in some]
    used = {"samples": SAMPLES, "seeds": SEEDS, "neurokit2": nk.__version__}
    cl.store.write_result(sys.argv[1], pd.DataFrame(rows).round(6), used, overwrite=True)

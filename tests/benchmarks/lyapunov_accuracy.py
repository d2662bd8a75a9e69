"""Exponents from data against exponents from the equations, for chaoslib and for NeuroKit2.

python tests/benchmarks/lyapunov_accuracy.py OUTPUT.json
"""

import math
import sys
import warnings

import neurokit2 as nk
import pandas as pd
from tqdm import tqdm

import chaoslib as cl
from chaoslib.systems.flows import FLOWS
from chaoslib.systems.maps import MAPS

SAMPLES, SEEDS = 5000, [0, 1, 2]
# The estimator's constants were chosen on these and on the paper's five, so they say nothing about unfamiliar systems.
DEVELOPMENT = {
    *("sprott_b", "sprott_f", "sprott_j", "chua", "duffing", "lorenz_84"),
    *("henon", "logistic", "ikeda", "lozi", "ricker", "tinkerbell", "burgers"),
}


def neurokit_exponents(x, is_map):
    """Each method with NeuroKit2's own choice of delay and dimension. It is even told which series are maps."""
    delay = 1 if is_map else nk.complexity_delay(x, delay_max=60)[0]
    dimension = max(nk.complexity_dimension(x, delay=delay, dimension_max=10)[0], 2)
    chosen = {"delay": int(delay), "dimension": int(dimension)}
    return {
        "NeuroKit2 rosenstein": lambda: nk.complexity_lyapunov(x, **chosen)[0],
        "NeuroKit2 rosenstein, defaults": lambda: nk.complexity_lyapunov(x)[0],
        "NeuroKit2 makowski": lambda: nk.complexity_lyapunov(x, method="makowski", **chosen)[0],
    }


def compare(system, truth, seed):
    x = cl.systems.simulate(system, SAMPLES, seed=seed)
    ours = cl.largest_lyapunov(x, dt=system.dt)
    common = {"system": system.name, "seed": seed, "truth": truth}
    yield common | {"method": "chaoslib", "value": ours.value, "lower": ours.interval[0], "upper": ours.interval[1]}
    with warnings.catch_warnings(action="ignore"):
        for method, estimate in neurokit_exponents(x, system.is_map).items():
            value = estimate() / system.dt
            yield common | {"method": method, "value": value if math.isfinite(value) else math.nan}


if __name__ == "__main__":
    further = [system for system in FLOWS + MAPS if system.name not in DEVELOPMENT]
    rows = []
    for system in tqdm(further):
        truth = cl.systems.verify(system, 200_000).exponent
        rows += [row for seed in SEEDS for row in compare(system, truth, seed)]
    used = {"samples": SAMPLES, "seeds": SEEDS, "neurokit2": nk.__version__}
    cl.store.write_result(sys.argv[1], pd.DataFrame(rows).round(5), used, overwrite=True)

"""Spectra from 20,000 values of one variable against those from the equations, for chaoslib and for nolds.

python tests/benchmarks/spectrum_accuracy.py OUTPUT.json
"""

import sys
import time

import nolds
import numpy as np
import pandas as pd

import chaoslib as cl

SAMPLES, SEEDS = 20_000, [11, 12, 13]
SYSTEMS = ["henon", "henon_3d", "lorenz", "rossler", "lozi", "rucklidge", "halvorsen", "shimizu_morioka"]
BESIDE_NOLDS = ["henon", "lorenz"]  # it takes about a minute for each


def timed(estimate):
    start = time.perf_counter()
    return estimate(), time.perf_counter() - start


def compare(system, seed, truth):
    x = cl.systems.simulate(system, SAMPLES, seed=seed)
    ours, seconds = timed(lambda: cl.lyapunov_spectrum(x, dt=system.dt))
    found = {"chaoslib": (ours.values, ours.intervals, seconds)}
    if seed == SEEDS[0] and system.name in BESIDE_NOLDS:
        # nolds is told the number of variables, and gets our delay.
        order, delay = system.order, cl.embedding_delay(x)
        values, seconds = timed(
            lambda: nolds.lyap_e(x, emb_dim=(order - 1) * delay + 1, matrix_dim=order, tau=system.dt)
        )
        found["nolds"] = values, np.full((order, 2), np.nan), seconds
    for method, (values, intervals, seconds) in found.items():
        for rank, true_value in enumerate(truth):
            value, lower, upper = (values[rank], *intervals[rank]) if rank < len(values) else [np.nan] * 3
            row = {"system": system.name, "seed": seed, "method": method, "rank": rank + 1, "truth": true_value}
            yield row | {"value": value, "lower": lower, "upper": upper, "seconds": seconds}


if __name__ == "__main__":
    cl.lyapunov_spectrum(cl.systems.simulate("lorenz", 3000))  # loads the compiled code
    rows = []
    for system in map(cl.systems.SYSTEMS.get, SYSTEMS):
        truth = cl.lyapunov_spectrum(system).values
        rows += [row for seed in SEEDS for row in compare(system, seed, truth)]
    cl.store.write_result(
        sys.argv[1], pd.DataFrame(rows).round(5), {"samples": SAMPLES, "seeds": SEEDS}, overwrite=True
    )

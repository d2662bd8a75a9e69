"""How often each test rejects a null that is true, at 5%, and how often it rejects for chaos.

python tests/benchmarks/levels.py OUTPUT.json
"""

import sys

import numpy as np
import pandas as pd
from scipy.signal import butter, lfilter, sosfilt
from scipy.special import ndtr
from scipy.stats import poisson
from tqdm.contrib.concurrent import process_map

import chaoslib as cl
from chaoslib.systems import processes, simulate

LENGTH, SHORT, DRAWS, CHAOTIC_DRAWS, PERIOD = 800, 100, 400, 50, 25


def red(n, rng, memory=0.8):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(n + 1000))[-n:]


def band_passed(n, rng):
    return sosfilt(butter(4, [8, 12], "bandpass", fs=256, output="sos"), rng.standard_normal(n + 1000))[-n:]


def season(n):
    return np.sin(2 * np.pi * np.arange(n) / PERIOD)


def awkward(draw, short=SHORT):
    """A null as it is, and with the faults that any record can have."""
    return {
        "plain": draw,
        "gaps": lambda n, rng: np.where(rng.random(n) < 0.05, np.nan, draw(n, rng)),
        "ties": lambda n, rng: np.round(2 * (x := draw(n, rng)) / x.std()),
        "short": lambda n, rng: draw(short, rng),
    }


def on_a_trend(draw):
    return {"trend": lambda n, rng: (x := draw(n, rng)) / x.std() + np.linspace(0, rng.uniform(2, 20), n)}


def distorted(draw):
    return {
        "counts": lambda n, rng: poisson.ppf(ndtr(draw(n, rng)), 1.5),
        "heavy tails": lambda n, rng: np.sinh(1.5 * draw(n, rng)),
    }


def white(n, rng):
    return rng.standard_normal(n)


def seasonal(n, rng, draw=red):
    return (2 + season(n)) * draw(n, rng) + 3 * season(n) ** 3


def noisy_cycle(n, rng, noise=white):
    return np.sin(rng.uniform(0.2, 0.5) * np.arange(n)) + 0.1 * noise(n, rng)


INDEPENDENT = awkward(white, short=30) | distorted(white)
INDEPENDENT |= {
    "many gaps": lambda n, rng: np.where(rng.random(n) < 0.2, np.nan, white(n, rng)),
    "coin": lambda n, rng: rng.integers(2, size=n),
}
GAUSSIAN = awkward(red) | on_a_trend(red)
GAUSSIAN |= {"narrow band": band_passed, "season": lambda n, rng: red(n, rng) + 2 * season(n)}
# Once rounded, an autoregression no longer has independent errors.
AUTOREGRESSIVE = {case: draw for case, draw in GAUSSIAN.items() if case != "ties"}
LINEAR = GAUSSIAN | distorted(red)
SEASONAL = awkward(seasonal, short=150) | on_a_trend(seasonal)
SEASONAL |= {
    "counts": lambda n, rng: poisson.ppf(ndtr(red(n, rng)), 2 + season(n)),
    "heavy tails": lambda n, rng: seasonal(n, rng, distorted(red)["heavy tails"]),
    "narrow band": lambda n, rng: seasonal(n, rng, band_passed) - 3 * season(n) ** 3,
}
CYCLES = awkward(processes.independent_cycles, short=500) | on_a_trend(processes.independent_cycles)
ORBIT = awkward(noisy_cycle, short=500) | on_a_trend(noisy_cycle)
ORBIT |= {"heavy tails": lambda n, rng: noisy_cycle(n, rng, lambda n, rng: rng.standard_t(3, n))}
CHAOS = {
    "Lorenz": lambda n, rng: simulate("lorenz", n, dt=0.1, seed=int(rng.integers(2**31))),
    "Rössler": lambda n, rng: simulate("rossler", n, dt=0.4, seed=int(rng.integers(2**31))),
    "Hénon": lambda n, rng: simulate("henon", n, seed=int(rng.integers(2**31))),
}


def by_surrogates(method, statistic=None, count=19):
    options = {"method": method, "statistic": statistic, "period": PERIOD if method == "seasonal" else None}

    def pvalue(x, seed):
        # At 5% the data must pass all its surrogates, and the first nine are the same in both tests.
        early = cl.surrogate_test(x, seed=seed, count=9, **options).pvalue
        return cl.surrogate_test(x, seed=seed, count=count, **options).pvalue if early <= (count + 1) / 200 else early

    return pvalue


TESTS = {
    "BDS, dimension 2": (lambda x, seed: cl.bds(x, max_dim=2, seed=seed).pvalue[-1], INDEPENDENT),
    "BDS, dimension 5": (lambda x, seed: cl.bds(x, seed=seed).pvalue[-1], INDEPENDENT),
    "BDS on residuals": (lambda x, seed: cl.bds(x, max_dim=3, residuals=True, seed=seed).pvalue[-1], AUTOREGRESSIVE),
    "shuffled": (by_surrogates("shuffled"), INDEPENDENT | {"short": lambda n, rng: white(SHORT, rng)}),
    "phase": (by_surrogates("phase"), GAUSSIAN),
    "aaft": (by_surrogates("aaft"), LINEAR),
    "iaaft": (by_surrogates("iaaft"), LINEAR),
    "iaaft, time asymmetry": (by_surrogates("iaaft", "time_asymmetry", 39), LINEAR),
    "iaaft, Lyapunov slope": (by_surrogates("iaaft", "lyapunov", 39), LINEAR),
    "iaaft, permutation entropy": (by_surrogates("iaaft", "permutation_entropy"), LINEAR),
    "seasonal": (by_surrogates("seasonal"), SEASONAL),
    "cyclic": (by_surrogates("cyclic"), CYCLES),
    "pseudo-periodic": (by_surrogates("pseudo_periodic"), ORBIT),
}


def cell(test, case):
    (pvalue, nulls), draws = TESTS[test], CHAOTIC_DRAWS if case in CHAOS else DRAWS
    pvalues = np.array([pvalue((nulls | CHAOS)[case](LENGTH, cl.settings.generator(k, 2, 0)), k) for k in range(draws)])
    found = {"rejected": np.mean(pvalues <= 0.05), "declined": np.isnan(pvalues).mean()}
    return {"test": test, "case": case, "null": case in nulls, "draws": draws} | found


if __name__ == "__main__":
    cells = [(test, case) for test, (_, nulls) in TESTS.items() for case in nulls | CHAOS]
    rows = process_map(cell, *zip(*cells, strict=True), chunksize=1)
    cl.store.write_result(sys.argv[1], pd.DataFrame(rows), {"length": LENGTH, "short": SHORT}, overwrite=True)

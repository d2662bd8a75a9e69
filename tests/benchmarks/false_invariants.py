"""How often a series that randomness drives is given a Lyapunov exponent, or a correlation dimension.

python tests/benchmarks/false_invariants.py OUTPUT.json
"""

import sys

import numpy as np
import pandas as pd
from levels import band_passed
from tqdm.contrib.concurrent import process_map

import chaoslib as cl
from chaoslib.benchmark.families import PROCESSES, UNUSUAL_PROCESSES
from chaoslib.systems import driven, processes, rhythms

DRAWS, LENGTHS, NOISES = 100, [1000, 2000, 4000, 6000], [0, 0.01, 0.05]


KINDS = [processes.jittered_sine, processes.jittered_pulses, processes.refilled_tank, driven.kicked_cycle, band_passed]
KINDS += [*PROCESSES, *UNUSUAL_PROCESSES]
KINDS += [rhythms.electrocardiogram, rhythms.pulse_wave, rhythms.strides, rhythms.stick_slip]


def shares(stream, kind):
    given = []
    for draw in range(DRAWS):
        rng = cl.settings.generator(draw, stream, 1)
        x = kind(LENGTHS[draw % len(LENGTHS)], rng)
        x = x + NOISES[draw % len(NOISES)] * x.std() * rng.standard_normal(len(x))
        given.append([cl.largest_lyapunov(x).value > 0, cl.correlation_dimension(x).value > 0] if x.std() else [0, 0])
    return {"kind": kind.__name__} | dict(zip(("exponent", "dimension"), np.mean(given, axis=0), strict=True))


if __name__ == "__main__":
    rows = process_map(shares, range(len(KINDS)), KINDS)
    used = {"draws": DRAWS, "lengths": LENGTHS, "noises": NOISES}
    cl.store.write_result(sys.argv[1], pd.DataFrame(rows), used, overwrite=True)

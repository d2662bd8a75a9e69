"""A sampler is prepared once for a series, and then turns each random generator into one surrogate.

A table is randomised by whole rows, or by one phase for all its columns, so that it keeps how they are related.
"""

from collections.abc import Callable

import numpy as np

from chaoslib.series.gaps import in_gap, stretches
from chaoslib.series.gate import Floats

Sampler = Callable[[np.random.Generator], Floats]


def stretch_by_stretch(prepare: Callable[[Floats], Sampler], values: Floats) -> Sampler:
    """Randomise each stretch between gaps on its own, so that the gaps stay where they are."""
    samplers = [(part, prepare(values[part])) for part in stretches(values) if np.ptp(values[part], axis=0).all()]

    def sample(rng: np.random.Generator) -> Floats:
        surrogate = values.copy()
        for part, sampler in samplers:
            surrogate[part] = sampler(rng)
        return surrogate

    return sample


def shuffled(values: Floats) -> Sampler:
    measured = ~in_gap(values)

    def sample(rng: np.random.Generator) -> Floats:
        surrogate = values.copy()
        surrogate[measured] = rng.permutation(values[measured])
        return surrogate

    return sample

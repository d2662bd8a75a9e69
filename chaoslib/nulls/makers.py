"""A maker is prepared once for a series, and then turns each random generator into one surrogate."""

from collections.abc import Callable

import numpy as np

from chaoslib.phase_space.embedding import stretches
from chaoslib.series.gate import Floats

Maker = Callable[[np.random.Generator], Floats]


def stretch_by_stretch(prepare: Callable[[Floats], Maker], values: Floats) -> Maker:
    """Randomise each stretch between gaps on its own, so that the gaps stay where they are."""
    makers = [(part, prepare(values[part])) for part in stretches(values) if np.ptp(values[part]) > 0]

    def make(rng: np.random.Generator) -> Floats:
        surrogate = values.copy()
        for part, maker in makers:
            surrogate[part] = maker(rng)
        return surrogate

    return make


def shuffled(values: Floats) -> Maker:
    measured = ~np.isnan(values)

    def make(rng: np.random.Generator) -> Floats:
        surrogate = values.copy()
        surrogate[measured] = rng.permutation(values[measured])
        return surrogate

    return make

"""Surrogates of every kind, by name."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.hypothesis_tests import cycle_surrogates, fourier_surrogates
from chaoslib.hypothesis_tests.samplers import Sampler, shuffled, stretch_by_stretch
from chaoslib.kernels.threads import in_threads, single_threaded_libraries
from chaoslib.results.result import Result
from chaoslib.results.units import counted
from chaoslib.series.angles import Angles
from chaoslib.series.gate import Floats, TableLike, as_variables

NULLS = {
    "shuffled": "independent values",
    "phase": "a linear Gaussian process",
    "aaft": "a linear Gaussian process seen through a monotonic distortion",
    "iaaft": "a linear Gaussian process seen through a monotonic distortion",
    "cyclic": "cycles that follow each other independently",
    "pseudo_periodic": "a periodic orbit with uncorrelated noise",
    "seasonal": "a linear process under a seasonal cycle of any shape",
}
FOURIER = {
    "phase": fourier_surrogates.phase_randomised,
    "aaft": fourier_surrogates.amplitude_adjusted,
    "iaaft": fourier_surrogates.iterated,
}
MAX_VALUES = 200_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Surrogates(Result):
    """`values[i]` is a surrogate, shaped like the `original`. `null` is the kind of process that they stand for."""

    values: Floats
    method: str
    null: str
    original: pd.Series | pd.DataFrame = field(repr=False)

    drawn_by = "surrogate_series"

    def answer(self) -> str:
        count, length = self.values.shape[:2]
        return f"{counted(count, f'{self.method} surrogate')} of {length:,} samples, for the null of {self.null}."


@single_threaded_libraries()
def surrogates(
    x: TableLike, *, method: str = "iaaft", count: int = 1, period: float | None = None, seed: int = 0
) -> Surrogates:
    """Random series that share with `x` what a null hypothesis fixes, with the gaps in the same places.

    - "shuffled" keeps the values, and "phase" the spectrum.
    - "aaft" keeps the values and roughly the spectrum, which it whitens; "iaaft" keeps both closely.
    - "cyclic" shuffles whole cycles, and "pseudo_periodic" wanders among neighbouring ones.
    - "seasonal" keeps each season's values and the anomalies' spectrum. `period` is in samples; by default a year.

    A table also keeps how its variables are related: their cross-spectra, or its rows. Of an angle that wraps round,
    it is the steps that are randomised.
    """
    series = as_variables(x, min_length=4)
    angles = Angles(series.to_numpy())
    sample = sampler(angles.as_steps(), series.index, method, period)
    streams = settings.generator(seed).spawn(settings.whole("count", count, most=MAX_VALUES // series.size))
    return Surrogates(
        np.array(in_threads(lambda rng: angles.from_steps(sample(rng)), streams)), method, NULLS[method], series
    )


def sampler(values: Floats, index: pd.Index, method: str, period: float | None) -> Sampler:
    if settings.choice("method", method, NULLS) != "seasonal":
        settings.unused(f"by {method} surrogates, only by method='seasonal'", period=period is not None)
    match method:
        case "shuffled":
            return shuffled(values)
        case "cyclic":
            return stretch_by_stretch(cycle_surrogates.cycles_permuted, values)
        case "pseudo_periodic":
            return cycle_surrogates.pseudo_periodic(values)
        case "seasonal":
            return cycle_surrogates.seasonal(values, cycle_surrogates.period_in_samples(index, period))
        case _:
            return stretch_by_stretch(FOURIER[method], values)

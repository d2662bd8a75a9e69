"""Surrogates of every kind, by name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.nulls import cycles, fourier
from chaoslib.nulls.makers import Maker, shuffled, stretch_by_stretch
from chaoslib.results import Result
from chaoslib.series.gate import Floats, SeriesLike, as_series
from chaoslib.threads import in_threads

NULLS = {
    "shuffled": "independent values",
    "phase": "a linear Gaussian process",
    "aaft": "a linear Gaussian process seen through a monotonic distortion",
    "iaaft": "a linear Gaussian process seen through a monotonic distortion",
    "cyclic": "cycles that follow each other independently",
    "pseudo_periodic": "a periodic orbit with uncorrelated noise",
    "seasonal": "a linear process under a seasonal cycle of any shape",
}
FOURIER = {"phase": fourier.phase_randomised, "aaft": fourier.amplitude_adjusted, "iaaft": fourier.iterated}
MAX_VALUES = 200_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Surrogates(Result):
    """`values` has one surrogate a row. `null` is the kind of process that they stand for."""

    values: Floats
    method: str
    null: str


def surrogates(
    x: SeriesLike, *, method: str = "iaaft", count: int = 1, period: float | None = None, seed: int = 0
) -> Surrogates:
    """Random series that share with `x` what a null hypothesis fixes, with the gaps in the same places.

    - "shuffled" keeps the values, and "phase" the spectrum.
    - "aaft" keeps the values and roughly the spectrum, which it whitens; "iaaft" keeps both closely.
    - "cyclic" shuffles whole cycles, and "pseudo_periodic" wanders among neighbouring ones.
    - "seasonal" keeps each season's values and the anomalies' spectrum. `period` is in samples; by default a year.
    """
    series = as_series(x, min_length=4)
    make = maker(series, method, period)
    streams = settings.generator(seed).spawn(settings.whole("count", count, most=MAX_VALUES // len(series)))
    return Surrogates(np.array(in_threads(make, streams)), method, NULLS[method])


def maker(series: pd.Series, method: str, period: float | None) -> Maker:
    values = series.to_numpy()
    match settings.choice("method", method, NULLS):
        case "shuffled":
            return shuffled(values)
        case "cyclic":
            return stretch_by_stretch(cycles.cycles_permuted, values)
        case "pseudo_periodic":
            return cycles.pseudo_periodic(values)
        case "seasonal":
            return cycles.seasonal(series, period)
        case _:
            return stretch_by_stretch(FOURIER[method], values)

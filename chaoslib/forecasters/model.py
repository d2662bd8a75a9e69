"""What every forecaster is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from chaoslib.series.gate import Floats, Ints

VALIDATION_SHARE = 0.25


@dataclass(frozen=True)
class Record:
    """A series on its evenly spaced index."""

    values: Floats
    index: pd.Index

    def __len__(self) -> int:
        return len(self.values)

    def head(self, count: int) -> "Record":
        return Record(self.values[:count], self.index[:count])

    @property
    def validation_start(self) -> int:
        """Where the last quarter of the measured values begins. Models choose their settings on that part."""
        measured = np.flatnonzero(~np.isnan(self.values))
        return int(measured[int((1 - VALIDATION_SHARE) * len(measured))])


@dataclass(frozen=True)
class Fitted:
    """`predict(record, origins, lead)` reads `record` up to each origin only, and gives NaN where a gap prevents it."""

    predict: Callable[[Record, Ints, int], Floats]
    settings: dict[str, Any]


@runtime_checkable
class Model(Protocol):
    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        """Scale, tune and train on `past`, which is all that the model ever learns from in advance."""


def where_complete(inputs: Floats, predict: Callable[[Floats], Floats]) -> Floats:
    """Apply `predict` to the rows of `inputs` that touch no gap; the others give NaN."""
    complete = ~np.isnan(inputs).any(axis=1)
    forecasts = np.full(len(inputs), np.nan)
    if complete.any():
        forecasts[complete] = predict(inputs[complete])
    return forecasts

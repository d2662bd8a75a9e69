"""What every forecaster gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from chaoslib.forecasters.record import Record
from chaoslib.series.gate import Floats, Ints

FOLDS = 4
MAX_TRAINING_ORIGINS = 30_000


class Forecasts(NamedTuple):
    """The conditional mean at each origin, NaN where a gap prevents it, and the model's median if it has one."""

    origins: Ints
    mean: Floats
    centre: Floats | None = None


@dataclass(frozen=True)
class Fitted:
    """`predict(record, origins, lead)` reads `record` up to each origin only.

    A flexible model also gives, for each lead, forecasts of the training period that were `held_out` from its fit.
    """

    predict: Callable[[Record, Ints, int], Forecasts]
    settings: dict[str, Any]
    held_out: dict[int, Forecasts] | None = None


class Model(Protocol):
    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        """Scale, tune and train on `past`, which is all that the model ever learns from in advance."""


def where_complete(inputs: Floats, predict: Callable[[Floats], Floats]) -> Floats:
    """Apply `predict` to the rows of `inputs` that touch no gap; the others give NaN."""
    complete = ~np.isnan(inputs.reshape(len(inputs), -1)).any(axis=1)
    forecasts = np.full(len(inputs), np.nan)
    if complete.any():
        forecasts[complete] = predict(inputs[complete])
    return forecasts


def blocked_folds(origins: Ints, lead: int) -> list[tuple[Ints, Ints]]:
    """Rows to fit on and rows to check on, for each of four blocks of time. Those within a lead of it sit out."""
    folds = []
    for block in np.array_split(np.arange(len(origins)), FOLDS):
        apart = (origins < origins[block[0]] - lead) | (origins > origins[block[-1]] + lead)
        others = np.flatnonzero(apart) if apart.sum() >= len(block) else np.setdiff1d(np.arange(len(origins)), block)
        folds.append((others, block))
    return folds

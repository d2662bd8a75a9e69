"""A user's scikit-learn regressor as a forecaster."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chaoslib import settings
from chaoslib.forecasters.model import MAX_TRAINING_ORIGINS, Fitted, Forecasts, blocked_folds, where_complete
from chaoslib.forecasters.predictors import FeatureExtractor
from chaoslib.forecasters.record import Record
from chaoslib.phase_space.embedding import MAX_DIM, complete_times
from chaoslib.series.gate import Floats, Ints


@dataclass(frozen=True)
class Regressor:
    """A copy of `estimator` for each lead, on the last `dim` values, the calendar and the drivers' last `dim` values.

    Inputs and targets are scaled by the training period. A `random_state` left at None is set from the seed.
    """

    estimator: Any
    dim: int = 7

    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        dim, extract = settings.whole("dim", self.dim, most=MAX_DIM), FeatureExtractor.of(past)
        scaled, trained, held_out = extract.scale.scaled(past.values), {}, {}

        def inputs(record: Record, origins: Ints) -> Floats:
            windows = extract.windows(record, origins, dim)
            lagged = windows[:, ::-1, : 1 + past.drivers.shape[1]].transpose(0, 2, 1).reshape(len(origins), -1)
            return np.column_stack([lagged, windows[:, -1, 1 + past.drivers.shape[1] :]])

        for lead in leads:
            origins = complete_times(scaled, dim, 1, ahead=lead, at_least=20)[-MAX_TRAINING_ORIGINS:]
            rows, outcomes = inputs(past, origins), scaled[origins + lead]
            checks = [
                self._trained(rows[on], outcomes[on], seed).predict(rows[block])
                for on, block in blocked_folds(origins, lead)
            ]
            held_out[lead] = Forecasts(origins, extract.scale.restore(np.concatenate(checks).ravel()))
            trained[lead] = self._trained(rows, outcomes, seed)

        def predict(record: Record, origins: Ints, lead: int) -> Forecasts:
            # Many estimators work in single precision, and refuse what overflows it.
            made = where_complete(
                inputs(record, origins).clip(-1e30, 1e30), lambda rows: trained[lead].predict(rows).ravel()
            )
            return Forecasts(origins, extract.scale.restore(made))

        return Fitted(predict, {"estimator": repr(self.estimator), "dim": dim}, held_out)

    def _trained(self, rows: Floats, outcomes: Floats, seed: int) -> Any:
        from sklearn.base import clone

        copy = clone(self.estimator, safe=False)
        if hasattr(copy, "get_params"):
            unseeded = [
                name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None
            ]
            copy.set_params(**dict.fromkeys(unseeded, seed % 2**32))
        copy.fit(rows, outcomes)
        return copy

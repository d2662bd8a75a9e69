"""The river paper's feed-forward network."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chaoslib import settings
from chaoslib.forecasters.model import VALIDATION_SHARE, Fitted, Record, where_complete
from chaoslib.phase_space.embedding import MAX_DIM, complete_times, delay_vectors
from chaoslib.series.gate import Floats, Ints

BATCH_SIZE = 64
LEARNING_RATE = 0.003
PATIENCE = 30
MIN_EXAMPLES = 20


@dataclass(frozen=True)
class Network:
    """For each lead, one hidden layer of tanh units that maps the last `dim` values to the value ahead.

    The network learns what a linear fit on the same inputs leaves over, so it starts from a sound forecast and
    extrapolates beyond the largest past flood. The weights kept are those of the epoch with the least squared error on
    the last quarter of the training period.
    """

    dim: int = 7
    units: int = 16
    max_epochs: int = 300

    def fit(self, past: Record, leads: tuple[int, ...], seed: int) -> Fitted:
        dim = settings.whole("dim", self.dim, most=MAX_DIM)
        mean, scale = np.nanmean(past.values), np.nanstd(past.values)
        trained = {lead: self._train((past.values - mean) / scale, lead, seed) for lead in leads}

        def predict(record: Record, origins: Ints, lead: int) -> Floats:
            unit = np.concatenate([np.full(dim, np.nan), (record.values - mean) / scale])
            return mean + scale * where_complete(delay_vectors(unit, origins + dim, dim, 1), trained[lead][0])

        return Fitted(predict, {"dim": dim, "units": self.units, "epochs": {lead: trained[lead][1] for lead in leads}})

    def _train(self, unit: Floats, lead: int, seed: int) -> tuple[Callable[[Floats], Floats], int]:
        units, max_epochs = (
            settings.whole("units", self.units, most=4096),
            settings.whole("max_epochs", self.max_epochs),
        )
        times = complete_times(unit, self.dim, 1, ahead=lead, at_least=MIN_EXAMPLES)
        inputs, targets = delay_vectors(unit, times, self.dim, 1), unit[times + lead]
        split = int((1 - VALIDATION_SHARE) * len(times))

        from chaoslib.neural import architectures, training
        from chaoslib.neural.backend import keras

        *slopes, intercept = np.linalg.lstsq(np.column_stack([inputs, np.ones(len(inputs))]), targets)[0]
        residuals = targets - inputs @ slopes - intercept
        size = residuals.std() or 1.0
        rng = settings.generator(seed, lead)
        model = architectures.feed_forward(self.dim, units, rng)
        apply = training.predictor(model, batch_size=2048)
        epochs = training.train_epochs(
            model,
            keras.losses.mean_squared_error,
            inputs[:split],
            residuals[:split, None] / size,
            batch_size=BATCH_SIZE,
            learning_rate=LEARNING_RATE,
            rng=rng,
        )
        least, best_epoch, best_weights = math.inf, 0, model.get_weights()
        for epoch in range(max_epochs + 1):
            error = np.mean((size * apply(inputs[split:])[:, 0] - residuals[split:]) ** 2)
            if error < least:
                least, best_epoch, best_weights = error, epoch, model.get_weights()
            if epoch in (best_epoch + PATIENCE, max_epochs):
                break
            next(epochs)
        model.set_weights(best_weights)
        return lambda rows: rows @ slopes + intercept + size * apply(rows)[:, 0], best_epoch

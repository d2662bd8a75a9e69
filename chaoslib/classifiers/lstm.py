"""Train an LSTM to label subsequences."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chaoslib import settings
from chaoslib.errors import InputError
from chaoslib.refinement.sets import SubsequenceSet
from chaoslib.results import Result
from chaoslib.series.gate import Floats

CURVE_POINTS = 100


@dataclass(frozen=True, repr=False, eq=False)
class Training(Result):
    """A trained classifier and its scores on the test set after the last epoch.

    `confusion` has a row for each true class and a column for each predicted one. `cpu_seconds` is the processor time
    of the training epochs, without compilation and testing. `probabilities` maps rows of signals to rows of classes.
    """

    accuracy: float
    balanced_accuracy: float
    confusion: pd.DataFrame
    history: pd.DataFrame
    cpu_seconds: float
    classes: tuple[str, ...]
    settings: dict[str, Any]
    probabilities: Callable[[Floats], Floats] = field(repr=False)


def train_lstm(
    train: SubsequenceSet,
    test: SubsequenceSet,
    *,
    units: int = 16,
    epochs: int = 100,
    batch_size: int = 64,
    learning_rate: float = 0.001,
    seed: int = 0,
) -> Training:
    """Train one LSTM layer and a softmax by Adam on the categorical cross-entropy.

    All signals are scaled by the training set's one mean and standard deviation, so amplitudes stay visible to the
    network. The test set only draws the learning curve; it must share no source with the training set.
    """
    units, epochs = settings.whole("units", units, most=4096), settings.whole("epochs", epochs)
    batch_size, learning_rate = (
        settings.whole("batch_size", batch_size),
        settings.number("learning_rate", learning_rate),
    )
    rng = settings.generator(seed)
    classes = _classes(train, test)

    from chaoslib.neural import architectures, training
    from chaoslib.neural.backend import keras

    mean, scale = train.signals.mean(), train.signals.std()

    def as_inputs(signals: Floats) -> Floats:
        return (signals[:, :, None] - mean) / scale

    def codes(subsequences: SubsequenceSet) -> NDArray[np.intp]:
        return np.searchsorted(classes, subsequences.table["label"].to_numpy(dtype=str))

    model = architectures.lstm_classifier(train.signals.shape[1], units, len(classes), rng)
    predict = training.predictor(model)
    losses = training.train_epochs(
        model,
        keras.losses.categorical_crossentropy,
        as_inputs(train.signals),
        np.eye(len(classes))[codes(train)],
        batch_size=batch_size,
        learning_rate=learning_rate,
        rng=rng,
    )
    truth, history, seconds = codes(test), [], []
    for epoch in range(1, epochs + 1):
        started = time.process_time()
        loss = next(losses)
        seconds.append(time.process_time() - started)
        if epoch == epochs or epoch % max(epochs // CURVE_POINTS, 1) == 0:
            predicted = predict(as_inputs(test.signals)).argmax(axis=1)
            history.append({"epoch": epoch, "loss": loss, "accuracy": np.mean(predicted == truth)})

    counts = np.bincount(truth * len(classes) + predicted, minlength=len(classes) ** 2).reshape(len(classes), -1)
    return Training(
        accuracy=float(np.mean(predicted == truth)),
        balanced_accuracy=float(np.mean([np.mean(predicted[truth == code] == code) for code in np.unique(truth)])),
        confusion=pd.DataFrame(counts, pd.Index(classes, name="true"), pd.Index(classes, name="predicted")),
        history=pd.DataFrame(history),
        cpu_seconds=float(np.mean(seconds[1:] or seconds) * epochs),  # the first epoch compiles
        classes=classes,
        settings={
            "units": units,
            "epochs": epochs,
            "batch_size": batch_size,
            "learning_rate": learning_rate,
            "seed": seed,
        },
        probabilities=lambda signals: predict(as_inputs(_rows(signals, train.signals.shape[1]))),
    )


def _classes(train: SubsequenceSet, test: SubsequenceSet) -> tuple[str, ...]:
    if not (isinstance(train, SubsequenceSet) and isinstance(test, SubsequenceSet)):
        raise InputError("Build the training and test sets with original_set, refined_set or augmented_set.")
    classes = tuple(sorted(set(train.table["label"])))
    if len(classes) < 2 or not len(test) or not set(test.table["label"]) <= set(classes):
        raise InputError(
            f"The training set has the labels {classes} and the test set {tuple(sorted(set(test.table['label'])))}. "
            "Train on at least two classes, and test on some of those."
        )
    _rows(test.signals, train.signals.shape[1])
    trained_on = {values.tobytes() for values in train.sources.values()}
    for name, values in test.sources.items():
        if values.tobytes() in trained_on:
            raise InputError(f"The test source {name!r} is also a training source. Test on separate trajectories.")
    return classes


def _rows(signals: Floats, length: int) -> Floats:
    rows = np.atleast_2d(np.asarray(signals, dtype=float))
    if rows.shape[1:] != (length,) or not np.isfinite(rows).all():
        raise InputError(f"The network takes rows of {length} samples without gaps; got shape {rows.shape}.")
    return rows

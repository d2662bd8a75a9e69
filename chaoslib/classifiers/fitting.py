"""Train a classifier, and score it on sources that it never saw."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.classifiers.classifier import ARCHITECTURES, Classifier, Design
from chaoslib.errors import InputError
from chaoslib.refinement.sets import SubsequenceSet
from chaoslib.results.result import Result

CURVE_POINTS = 100


@dataclass(frozen=True, repr=False, eq=False)
class Training(Result):
    """A `classifier`, and its scores on the test set after the last epoch.

    `confusion` has a row for each true class and a column for each predicted one. `cpu_seconds` is the processor time
    of the training epochs, without compilation and testing.
    """

    accuracy: float
    balanced_accuracy: float
    confusion: pd.DataFrame
    history: pd.DataFrame
    cpu_seconds: float
    settings: dict[str, Any]
    classifier: Classifier = field(repr=False)

    drawn_by = "training_curve"

    def answer(self) -> str:
        examples = f"{self.confusion.sum(axis=None):,} test examples"
        balanced = f"{self.balanced_accuracy:.1%} with the classes weighted equally"
        return f"{self.accuracy:.1%} of {examples} are right, or {balanced}."

    def _notes(self) -> list[str]:
        return ["Settings: " + ", ".join(f"{name}={value}" for name, value in self.settings.items()) + "."]

    def _table(self) -> pd.DataFrame:
        return self.confusion.add_prefix("called ").rename_axis(columns=None).reset_index()


def train(
    training_set: SubsequenceSet,
    test_set: SubsequenceSet,
    *,
    architecture: str = "lstm",
    units: int = 16,
    epochs: int = 100,
    batch_size: int = 64,
    learning_rate: float = 0.001,
    normalise: bool = False,
    curve_points: int = CURVE_POINTS,
    seed: int = 0,
) -> Training:
    """Train by Adam on the categorical cross-entropy. The test set only draws the learning curve.

    "lstm" is the paper's one layer and softmax, and "cnn" three convolutions. Both label single windows, scaled all
    alike or, with `normalise`, each to itself. "group" is the same LSTM on the spread within whole groups; its batches
    hold about `batch_size` windows too, so that an epoch makes as many updates.
    """
    used = {
        "architecture": settings.choice("architecture", architecture, ARCHITECTURES),
        "units": settings.whole("units", units, most=4096),
        "epochs": settings.whole("epochs", epochs),
        "batch_size": settings.whole("batch_size", batch_size),
        "learning_rate": settings.number("learning_rate", learning_rate),
        "normalise": settings.flag("normalise", normalise),
        "seed": settings.whole("seed", seed, least=0),
    }
    if architecture == "group":
        settings.unused("by the group network, which always scales each group to itself", normalise=normalise)
    every, rng = max(epochs // settings.whole("curve_points", curve_points), 1), settings.generator(seed)
    classes, signals = _classes(training_set, test_set), training_set.signals
    design = Design(architecture, int(units), signals.shape[1], classes, bool(normalise), signals.mean(), signals.std())
    (inputs, examples), (test_inputs, test_examples) = design.examples(training_set), design.examples(test_set)
    codes, truth = (table["label"].map(classes.index).to_numpy(dtype=int) for table in (examples, test_examples))

    from chaoslib.neural.backend import keras
    from chaoslib.neural.training import train_epochs

    classifier = Classifier(design, design.build(rng))
    losses = train_epochs(
        classifier.network,
        keras.losses.categorical_crossentropy,
        inputs,
        np.eye(len(classes))[codes],
        batch_size=max(round(batch_size * len(inputs) / len(signals)), 1),
        learning_rate=learning_rate,
        rng=rng,
    )
    history, seconds = [], []
    for epoch in range(1, epochs + 1):
        started = time.process_time()
        loss = next(losses)
        seconds.append(time.process_time() - started)
        if epoch == epochs or epoch % every == 0:
            predicted = classifier.apply(test_inputs).argmax(axis=1)
            history.append({"epoch": epoch, "loss": loss, "accuracy": np.mean(predicted == truth)})

    counts = np.bincount(truth * len(classes) + predicted, minlength=len(classes) ** 2).reshape(len(classes), -1)
    return Training(
        accuracy=float(np.mean(predicted == truth)),
        balanced_accuracy=float(np.mean([np.mean(predicted[truth == code] == code) for code in np.unique(truth)])),
        confusion=pd.DataFrame(counts, pd.Index(classes, name="true"), pd.Index(classes, name="predicted")),
        history=pd.DataFrame(history),
        cpu_seconds=float(np.mean(seconds[1:] or seconds) * epochs),  # the first epoch compiles
        settings=used,
        classifier=classifier,
    )


def split_by_subject(
    subsequences: SubsequenceSet, subjects: Mapping[str, Any], *, test_fraction: float = 0.3, seed: int = 0
) -> tuple[SubsequenceSet, SubsequenceSet]:
    """A training and a test set with no subject in common. `subjects` maps each source's name to its subject.

    Subjects with the same labels are split among themselves, so that both sets hold every class where that can be.
    """
    test_fraction, rng = settings.number("test_fraction", test_fraction, below=1), settings.generator(seed)
    if unknown := [name for name in subsequences.sources if name not in subjects]:
        raise InputError(f"The source {unknown[0]!r} has no subject. Add it to subjects.")
    labels: dict[Any, set[str]] = {}
    for name, label in subsequences.source_labels.items():
        labels.setdefault(subjects[name], set()).add(label)
    tested = set()
    for kind in sorted({tuple(sorted(found)) for found in labels.values()}):
        alike = [subject for subject, found in labels.items() if found == set(kind)]
        count = min(max(round(test_fraction * len(alike)), 1), len(alike) - 1)
        tested |= {alike[place] for place in rng.permutation(len(alike))[:count]}
    if not tested:
        raise InputError("There are too few subjects to hold one out. Each class needs at least two.")
    names = [[name for name in subsequences.sources if (subjects[name] in tested) == side] for side in (False, True)]
    return subsequences.select(names[0]), subsequences.select(names[1])


def _classes(training_set: SubsequenceSet, test_set: SubsequenceSet) -> tuple[str, ...]:
    if not (isinstance(training_set, SubsequenceSet) and isinstance(test_set, SubsequenceSet)):
        raise InputError("Build the training and test sets with original_set, refined_set or augmented_set.")
    classes, tested = (tuple(sorted(set(one.table["label"]))) for one in (training_set, test_set))
    if len(classes) < 2 or not tested or not set(tested) <= set(classes):
        raise InputError(
            f"The training set has the labels {classes} and the test set {tested}. "
            "Train on at least two classes, and test on some of those."
        )
    trained_on = {values.tobytes() for values in training_set.sources.values()}
    for name, values in test_set.sources.items():
        if values.tobytes() in trained_on:
            raise InputError(f"The test source {name!r} is also a training source. Test on separate trajectories.")
    return classes

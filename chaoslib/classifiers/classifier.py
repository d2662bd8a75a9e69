"""A trained network that can be applied, saved and read back."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.classifiers.inputs import group_inputs, window_inputs
from chaoslib.errors import InputError, NetworksUnavailable
from chaoslib.refinement.sets import SubsequenceSet, original_set, refined_set
from chaoslib.results.result import Result
from chaoslib.series.gate import Floats, SeriesLike
from chaoslib.store.documents import read_document, write_document

FORMAT = "chaoslib-classifier"
ARCHITECTURES = ("lstm", "cnn", "group")


@dataclass(frozen=True)
class Design:
    """Everything about a classifier but its weights."""

    architecture: str
    units: int
    length: int
    classes: tuple[str, ...]
    normalise: bool
    mean: float
    scale: float

    def build(self, rng: np.random.Generator) -> Any:
        from chaoslib.neural import architectures

        network = architectures.cnn_classifier if self.architecture == "cnn" else architectures.lstm_classifier
        return network((self.length, 3 if self.architecture == "group" else 1), self.units, len(self.classes), rng)

    def examples(self, subsequences: SubsequenceSet) -> tuple[Floats, pd.DataFrame]:
        """The network's inputs, and a table that describes each: a window or, for the group network, a group."""
        if not isinstance(subsequences, SubsequenceSet) or subsequences.signals.shape[1] != self.length:
            raise InputError(f"Give a set of subsequences of {self.length} samples, from original_set or refined_set.")
        if self.architecture == "group":
            return group_inputs(subsequences)
        return window_inputs(subsequences.signals, self.normalise, self.mean, self.scale), subsequences.table


@dataclass(frozen=True, repr=False, eq=False)
class Classifier(Result):
    design: Design
    network: Any = field(repr=False)

    drawn_by = "output_weights"

    @functools.cached_property
    def apply(self) -> Callable[[Floats], Floats]:
        from chaoslib.neural.training import predictor

        return predictor(self.network)

    def probabilities(self, subsequences: SubsequenceSet) -> pd.DataFrame:
        """A row for each window or group, indexed by its source, and a column for each class."""
        inputs, table = self.design.examples(subsequences)
        return pd.DataFrame(self.apply(inputs), pd.Index(table["source"]), list(self.design.classes))

    def accuracy(self, subsequences: SubsequenceSet) -> float:
        """The share right, with the classes weighted equally."""
        truth = self.probabilities(subsequences).idxmax(axis=1).reset_index(name="guess")
        labels = truth["source"].map(subsequences.source_labels)
        return float((truth["guess"] == labels).groupby(labels).mean().mean())

    def classify(self, x: SeriesLike, **options: Any) -> pd.Series:
        """The mean probabilities over the windows of one series, or over its groups; `options` then go to `refine`."""
        if self.design.architecture != "group":
            settings.unused("by a network of single windows", **{name: name != "count" for name in options})
        cut = refined_set if self.design.architecture == "group" else original_set
        return self.probabilities(cut({"x": x}, {"x": ""}, length=self.design.length, **options)).mean()

    def write(self, path: str | Path, *, overwrite: bool = False) -> Path:
        """Store the design and the weights as JSON (see docs/formats.md)."""
        content = {"design": vars(self.design), "weights": self.network.get_weights()}
        return write_document(path, FORMAT, content, overwrite=overwrite)

    def answer(self) -> str:
        design = self.design
        size = f"{design.architecture}, {design.units} units, on {design.length} samples"
        return f"A classifier ({size}) of {', '.join(design.classes)}."


def read_classifier(path: str | Path) -> Classifier:
    stored = read_document(path, FORMAT)
    try:
        design = Design(**stored["design"] | {"classes": tuple(stored["design"]["classes"])})
        weights = [np.array(array, dtype=np.float32) for array in stored["weights"]]
        if design.architecture not in ARCHITECTURES or design.units not in {
            size for array in weights for size in array.shape
        }:
            raise ValueError("the design does not match the weights")
        network = design.build(np.random.default_rng(0))
        network.set_weights(weights)
    except NetworksUnavailable:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error!r}). Save the classifier again.") from None
    return Classifier(design, network)

"""Networks that label subsequences. TensorFlow is loaded when one is trained or read."""

from chaoslib.classifiers.classifier import Classifier, read_classifier
from chaoslib.classifiers.fitting import Training, split_by_subject, train

__all__ = ["Classifier", "Training", "read_classifier", "split_by_subject", "train"]

import random

import numpy as np
import pytest
from reference import noise

import chaoslib as cl
from chaoslib import refinement
from chaoslib.systems import sources

if not cl.neural.available():
    pytest.skip("TensorFlow is not installed.", allow_module_level=True)

from chaoslib.neural import architectures, training
from chaoslib.neural.backend import keras, tf


@pytest.fixture
def twins():
    """Our network, and Keras' own with the same weights."""
    ours = architectures.lstm_classifier((20, 1), 5, 2, np.random.default_rng(0))
    theirs = keras.Sequential([keras.Input((20, 1)), keras.layers.LSTM(5), keras.layers.Dense(2, "softmax")])
    theirs.set_weights(ours.get_weights())
    return ours, theirs


INPUTS, TARGETS = noise(600).reshape(30, 20, 1).astype("float32"), np.eye(2, dtype="float32")[np.arange(30) % 2]


def test_the_fast_lstm_has_the_outputs_and_gradients_of_keras(twins):
    def outputs_and_gradients(model):
        with tf.GradientTape() as tape:
            outputs = model(INPUTS)
            loss = keras.losses.categorical_crossentropy(TARGETS, outputs)
        return [outputs, *tape.gradient(loss, model.trainable_variables)]

    for ours, theirs in zip(*map(outputs_and_gradients, twins), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-5)


def test_a_compiled_epoch_with_a_short_last_batch_equals_keras_fit(twins):
    ours, theirs = twins
    loss = keras.losses.categorical_crossentropy
    next(
        training.train_epochs(
            ours, loss, INPUTS, TARGETS, batch_size=8, learning_rate=0.01, rng=np.random.default_rng(1)
        )
    )
    order = np.random.default_rng(1).permutation(30)
    theirs.compile(keras.optimizers.Adam(0.01), loss)
    theirs.fit(INPUTS[order], TARGETS[order], batch_size=8, shuffle=False, verbose=0)
    for first, second in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        np.testing.assert_allclose(first, second, atol=1e-4)


def windows(first):
    series = {
        f"{name}/{k}": x for name in ("lorenz", "van_der_pol") for k, x in enumerate(sources(name, 4, first=first))
    }
    return refinement.original_set(series, {name: name.split("/")[0] for name in series}, length=30)


def test_training_learns_and_repeats_itself():
    first, second = (cl.classifiers.train(windows(0), windows(4), units=8, epochs=60) for _ in range(2))
    assert first.accuracy > 0.9
    assert first.confusion.to_numpy().trace() == round(first.accuracy * len(windows(4)))
    assert first.history.equals(second.history)


def test_a_test_set_that_shares_a_trajectory_is_refused():
    with pytest.raises(cl.InputError, match="also a training source"):
        cl.classifiers.train(windows(0), windows(3))


@pytest.mark.parametrize("architecture", ["lstm", "cnn", "group"])
def test_a_user_trains_by_subject_saves_and_applies(architecture, tmp_path):
    series = {f"{name}/{k}": x for name in ("lorenz", "van_der_pol") for k, x in enumerate(sources(name, 8))}
    subjects = {name: (name.split("/")[0], int(name[-1]) // 2) for name in series}
    refined = refinement.refined_set(series, {name: name.split("/")[0] for name in series}, length=61)
    train, test = cl.classifiers.split_by_subject(refined, subjects)
    assert not {subjects[name] for name in train.sources} & {subjects[name] for name in test.sources}
    assert len(train) + len(test) == len(refined)

    state = random.getstate()
    trained = cl.classifiers.train(
        train, test, architecture=architecture, epochs=60, learning_rate=0.01, curve_points=1
    )
    assert random.getstate() == state
    back = cl.classifiers.read_classifier(trained.classifier.write(tmp_path / "classifier.json"))
    assert back.probabilities(test).equals(trained.classifier.probabilities(test))
    assert back.accuracy(test) == pytest.approx(trained.balanced_accuracy)
    assert back.classify(sources("lorenz", 1, first=50)[0]).idxmax() == "lorenz"

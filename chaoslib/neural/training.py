"""Mini-batch training with Adam, each epoch one compiled call.

`keras.Model.fit` rebuilds its input pipeline every epoch, which takes longer than an epoch of these small networks.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chaoslib.neural.backend import keras, tf


def train_epochs(
    model: Any,
    loss: Callable[[Any, Any], Any],
    inputs: NDArray[Any],
    targets: NDArray[Any],
    *,
    batch_size: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> Iterator[float]:
    """Train for one more epoch at each `next`, and yield its mean loss. `loss` gives one value an example."""
    optimizer = keras.optimizers.Adam(learning_rate)
    optimizer.build(model.trainable_variables)
    count = len(inputs)
    # Compiled shapes are fixed, so the last batch is filled up with examples of weight zero.
    padding = -count % batch_size
    present = tf.constant(np.pad(np.ones(count, np.float32), (0, padding)).reshape(-1, batch_size))

    def epoch(all_inputs: Any, all_targets: Any, batches: Any) -> Any:
        def step(batch: Any, total: Any) -> tuple[Any, Any]:
            with tf.GradientTape() as tape:
                outputs = model(tf.gather(all_inputs, batches[batch]), training=True)
                summed = tf.reduce_sum(loss(tf.gather(all_targets, batches[batch]), outputs) * present[batch])
                mean = summed / tf.reduce_sum(present[batch])
            optimizer.apply(tape.gradient(mean, model.trainable_variables), model.trainable_variables)
            return batch + 1, total + summed

        return tf.while_loop(lambda batch, _: batch < len(present), step, (0, 0.0))[1] / count

    data = tf.constant(inputs, tf.float32), tf.constant(targets, tf.float32)
    compiled = _compile(epoch, *data, tf.zeros(present.shape, tf.int32))
    while True:
        order = np.pad(rng.permutation(count), (0, padding)).reshape(-1, batch_size)
        yield float(compiled(*data, tf.constant(order, tf.int32)))


def predictor(model: Any, batch_size: int = 256) -> Callable[[NDArray[Any]], NDArray[np.float64]]:
    """A function that applies the model's current weights to any number of examples, compiled once."""
    compiled = _compile(lambda batch: model(batch), tf.zeros((batch_size, *model.input_shape[1:])))

    def predict(inputs: NDArray[Any]) -> NDArray[np.float64]:
        padded = np.zeros((len(inputs) // batch_size + 1, batch_size, *inputs.shape[1:]), np.float32)
        padded.reshape(-1, *inputs.shape[1:])[: len(inputs)] = inputs
        outputs = [compiled(tf.constant(batch)).numpy() for batch in padded]
        return np.concatenate(outputs)[: len(inputs)].astype(np.float64)

    return predict


def _compile(function: Callable[..., Any], *examples: Any) -> Any:
    return tf.function(function, jit_compile=True, autograph=False).get_concrete_function(*examples)

"""Keras' LSTM layer, with a forward and a backward pass laid out for small networks on a CPU."""

from collections.abc import Callable
from typing import Any

from chaoslib.neural.backend import keras, tf


class LastStateLSTM(keras.layers.LSTM):
    """The weights, output and gradients of `keras.layers.LSTM(units)`, several times faster under XLA.

    The batch is the innermost axis, so that every gate is a contiguous block however few the units, and the backward
    pass reads one saved array where automatic differentiation saves a dozen.
    """

    def call(self, sequences: Any, initial_state: Any = None, mask: Any = None, training: bool = False) -> Any:
        weights = tf.concat([self.cell.recurrent_kernel, self.cell.kernel, self.cell.bias[None]], axis=0)
        return tf.transpose(_last_state(tf.transpose(weights), tf.transpose(sequences, (1, 2, 0))))


@tf.custom_gradient
def _last_state(weights: Any, inputs: Any) -> tuple[Any, Callable[[Any], tuple[Any, Any]]]:
    """`weights` maps (hidden state, input, 1) to the four gates; `inputs` is steps by features by batch."""
    units, (steps, features, batch) = weights.shape[0] // 4, inputs.shape
    # sigmoid(z) = (1 + tanh(z / 2)) / 2, so one tanh serves all four gates.
    halved = weights * tf.repeat([0.5, 0.5, 1.0, 0.5], units)[:, None]
    saved_rows = [4 * units, units, units + features + 1]

    def gates(activations: Any) -> tuple[Any, Any, Any, Any]:
        input_gate, forget_gate, candidate, output_gate = tf.split(activations, 4)
        return 0.5 * input_gate + 0.5, 0.5 * forget_gate + 0.5, candidate, 0.5 * output_gate + 0.5

    def forward(step: Any, hidden: Any, cell: Any, saved: Any) -> tuple[Any, ...]:
        joined = tf.concat([hidden, inputs[step], tf.ones((1, batch))], axis=0)
        activations = tf.tanh(halved @ joined)
        input_gate, forget_gate, candidate, output_gate = gates(activations)
        new_cell = forget_gate * cell + input_gate * candidate
        return (
            step + 1,
            output_gate * tf.tanh(new_cell),
            new_cell,
            saved.write(step, tf.concat([activations, cell, joined], 0)),
        )

    zeros = tf.zeros((units, batch))
    tape = tf.TensorArray(tf.float32, steps, element_shape=(sum(saved_rows), batch))
    _, last_hidden, last_cell, tape = tf.while_loop(lambda step, *_: step < steps, forward, (0, zeros, zeros, tape))
    history = tape.stack()

    def gradient(upstream: Any) -> tuple[Any, Any]:
        to_hidden = tf.transpose(weights[:, :units])

        def backward(step: Any, cell: Any, d_hidden: Any, d_cell: Any, d_weights: Any) -> tuple[Any, ...]:
            activations, old_cell, joined = tf.split(history[step], saved_rows)
            input_gate, forget_gate, candidate, output_gate = gates(activations)
            tanh_cell = tf.tanh(cell)
            d_cell += d_hidden * output_gate * (1 - tanh_cell * tanh_cell)
            d_input = d_cell * candidate * input_gate * (1 - input_gate)
            d_forget = d_cell * old_cell * forget_gate * (1 - forget_gate)
            d_candidate = d_cell * input_gate * (1 - candidate * candidate)
            d_output = d_hidden * tanh_cell * output_gate * (1 - output_gate)
            d_gates = tf.concat([d_input, d_forget, d_candidate, d_output], axis=0)
            d_weights += tf.matmul(d_gates, joined, transpose_b=True)
            return step - 1, old_cell, to_hidden @ d_gates, d_cell * forget_gate, d_weights

        start = (steps - 1, last_cell, upstream, zeros, tf.zeros_like(weights))
        # The layer always reads the data directly, so nothing needs the gradient of its inputs.
        return tf.while_loop(lambda step, *_: step >= 0, backward, start)[-1], None

    return last_hidden, gradient

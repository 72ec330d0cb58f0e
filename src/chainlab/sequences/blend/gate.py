"""A network with one hidden layer that turns cues into mixture weights.

It is small enough to train in numpy in less time than JAX takes to start.
"""

import numpy as np

from chainlab.sequences.corpus import Array
from chainlab.sequences.storage import State

HIDDEN = 64
EPOCHS = 6
BATCH = 256
LEARNING_RATE = 0.004
MIN_STEPS = 200
PRIOR = 10.0  # precision of the normal prior on each connection
CLIP = 6.0  # standard deviations; keeps a cue far outside what training saw from taking over


def weights(state: State, cues: Array, active: Array) -> Array:
    """Events x experts; a row sums to 1 over its active experts."""
    logits = _forward(state, _standardise(state, cues))[1]
    return _softmax(logits.astype(float), active)


def train(chances: Array, active: Array, cues: Array, rng: np.random.Generator) -> State:
    """Maximise the mixture's penalised likelihood with Adam. With no events, weights are equal."""
    (count, experts), width = chances.shape, cues.shape[1]
    shapes = {"inner": (width, HIDDEN), "inner_bias": HIDDEN}
    shapes |= {"outer": (HIDDEN, experts), "outer_bias": experts}
    state = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    if not count:
        return state | {"mean": np.zeros(width, np.float32), "scale": np.ones(width, np.float32)}
    state["inner"] += rng.normal(0, 0.5 / np.sqrt(width), (width, HIDDEN))
    state |= {"mean": cues.mean(axis=0), "scale": 1 / (cues.std(axis=0) + np.float32(0.1))}
    inputs = _standardise(state, cues)
    chances = (chances / chances.max(axis=1, keepdims=True) + 1e-12 * active).astype(np.float32)
    moments = {name: np.zeros((2, *state[name].shape), np.float32) for name in shapes}
    steps = max(MIN_STEPS, EPOCHS * count // BATCH)
    order = np.concatenate([rng.permutation(count) for _ in range(steps * BATCH // count + 1)])
    for step, rows in enumerate(order[: steps * BATCH].reshape(steps, BATCH), 1):
        rate = LEARNING_RATE * min(1, 2 * (1 - step / (steps + 1)))
        rate *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for name, slope in _gradient(state, inputs[rows], chances[rows], active[rows]).items():
            slope += (PRIOR if slope.ndim == 2 else 0.1) / count * state[name]
            mean, square = moments[name]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope + 1e-16 - square)
            state[name] -= rate * mean / np.sqrt(square)
    return state


def _standardise(state: State, cues: Array) -> Array:
    inputs = cues - state["mean"]
    inputs *= state["scale"]
    return np.clip(inputs, -CLIP, CLIP, out=inputs)


def _forward(state: State, inputs: Array) -> tuple[Array, Array]:
    hidden = np.maximum(inputs @ state["inner"] + state["inner_bias"], 0)
    return hidden, hidden @ state["outer"] + state["outer_bias"]


def _softmax(logits: Array, active: Array) -> Array:
    # The lower bound leaves every active expert some weight, so no item gets probability 0.
    shares = np.exp(np.clip(logits, -20, 20)) * active
    return shares / shares.sum(axis=1, keepdims=True)


def _gradient(state: State, inputs: Array, chances: Array, active: Array) -> State:
    hidden, logits = _forward(state, inputs)
    prior = _softmax(logits, active)
    joint = prior * chances
    outer = (prior - joint / joint.sum(axis=1, keepdims=True)) / len(inputs)
    inner = (outer @ state["outer"].T) * (hidden > 0)
    return {
        "inner": inputs.T @ inner,
        "inner_bias": inner.sum(axis=0),
        "outer": hidden.T @ outer,
        "outer_bias": outer.sum(axis=0),
    }

"""A network with one hidden layer that turns cues into mixture weights."""

import numpy as np

from chainlab.sequences import adam
from chainlab.sequences.arrays import Flags, Floats, Integers, State

HIDDEN = 64
EPOCHS = 6
BATCH = 256
LEARNING_RATE = 0.004
PRIOR = 10.0  # precision of the normal prior on each connection
BIAS_PRIOR = 0.1
LEAST_SPREAD = 0.1  # added to a cue's standard deviation, as some cues are constant
CLIP = 6.0  # standard deviations; keeps a cue far outside what training saw from taking over
MAX_LOGIT = 20.0  # leaves every active expert some weight, so that no item gets probability 0


def weights(state: State, cues: Floats, active: Flags) -> Floats:
    """Events x experts; a row sums to 1 over its active experts."""
    logits = _forward(state, _standardise(state, cues))[1]
    return _softmax(logits.astype(float), active)


def train(chances: Floats, active: Flags, cues: Floats, rng: np.random.Generator) -> State:
    """Maximise the mixture's penalised likelihood. With no events, the weights are equal.

    Training magnifies rounding, which depends on the CPU, so it is done in double precision.
    """
    (count, experts), width = chances.shape, cues.shape[1]
    shapes = {"inner": (width, HIDDEN), "inner_bias": (HIDDEN,)}
    shapes |= {"outer": (HIDDEN, experts), "outer_bias": (experts,)}
    state = {name: np.zeros(shape) for name, shape in shapes.items()}
    if not count:
        return state | {"mean": np.zeros(width, np.float32), "scale": np.ones(width, np.float32)}
    state["inner"] += rng.normal(0, 0.5 / np.sqrt(width), (width, HIDDEN))
    state |= {"mean": cues.mean(axis=0), "scale": 1 / (cues.std(axis=0) + LEAST_SPREAD)}
    inputs = _standardise(state, cues)
    chances = (chances / chances.max(axis=1, keepdims=True) + 1e-12 * active).astype(np.float32)

    def gradient(rows: Integers) -> State:
        slopes = _gradient(state, inputs[rows].astype(float), chances[rows], active[rows])
        for name, slope in slopes.items():
            slope += (PRIOR if slope.ndim == 2 else BIAS_PRIOR) / count * state[name]
        return slopes

    adam.descend(state, gradient, count, rng, epochs=EPOCHS, batch=BATCH, rate=LEARNING_RATE)
    return {name: array.astype(np.float32) for name, array in state.items()}


def _standardise(state: State, cues: Floats) -> Floats:
    inputs = cues - state["mean"]
    inputs *= state["scale"]
    return inputs.clip(-CLIP, CLIP, out=inputs)


def _forward(state: State, inputs: Floats) -> tuple[Floats, Floats]:
    hidden = np.maximum(inputs @ state["inner"] + state["inner_bias"], 0)
    return hidden, hidden @ state["outer"] + state["outer_bias"]


def _softmax(logits: Floats, active: Flags) -> Floats:
    shares = np.exp(logits.clip(-MAX_LOGIT, MAX_LOGIT)) * active
    return shares / shares.sum(axis=1, keepdims=True)


def _gradient(state: State, inputs: Floats, chances: Floats, active: Flags) -> State:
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

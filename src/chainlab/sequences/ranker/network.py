"""The two learned parts of `Ranker`.

A logistic regression gives the chance that the next item is no candidate, and a network with one
hidden layer shares out the rest among the candidates.
"""

from typing import NamedTuple

import numpy as np

from chainlab.sequences import adam
from chainlab.sequences.arrays import Flags, Floats, Integers, State

HIDDEN = 48
EPOCHS = 5
BATCH = 128
LEARNING_RATE, MISS_RATE = 0.01, 0.1
PRIOR = 20.0  # precision of the normal prior on each connection
INITIAL_SPREAD = 0.12
SCALING_EXAMPLES = 4096  # give each feature's mean and spread
LEAST_SPREAD = 0.01  # added to a feature's standard deviation, as some features are constant
WIDEST = 30.0  # the most that two logits differ by, so that no item gets probability 0
ABSENT = -1e4  # the offset of a place that holds no candidate

# The last unit is linear, so features also reach the logit directly.
_LOWEST = np.append(np.zeros(HIDDEN), -np.inf).astype(np.float32)


class Examples(NamedTuple):
    """Held-out events whose item was a candidate, each with a sample of its candidates."""

    candidates: Floats  # events x candidates x features
    history: Floats  # events x features
    offsets: Floats  # events x candidates: the log of how many each stands for, or ABSENT
    answers: Integers  # the column of the item that came


def shares(state: State, candidates: Floats, history: Floats, real: Flags) -> Floats:
    """Events x candidates: their probabilities, given that one of the `real` ones comes."""
    logits = np.where(real, _forward(state, candidates, history)[1].astype(float), ABSENT)
    return _softmax(logits) * real


def miss_chance(state: State, history: Floats) -> Floats:
    """For each event, the probability that its item is not among the candidates."""
    logits = (history @ state["miss"] + state["miss_bias"]).astype(float)
    return 1 / (1 + np.exp(-logits.clip(-WIDEST, WIDEST)))


def train_misses(history: Floats, missed: Flags, rng: np.random.Generator) -> State:
    """Fit `miss_chance`. The features are standardised in place."""
    mean, scale = _standardise(history, history)
    state = {"miss": np.zeros(len(mean), np.float32), "miss_bias": np.zeros(1, np.float32)}
    smoothed = (missed * len(missed) + 1) / (len(missed) + 2)  # never quite certain

    def gradient(rows: Integers) -> State:
        errors = (miss_chance(state, history[rows]) - smoothed[rows]) / len(rows)
        prior = PRIOR / len(missed) * state["miss"]
        return {"miss": errors @ history[rows] + prior, "miss_bias": errors.sum(keepdims=True)}

    batch = min(8 * BATCH, len(missed))
    adam.descend(state, gradient, len(missed), rng, epochs=EPOCHS, batch=batch, rate=MISS_RATE)
    state["miss"] *= scale
    state["miss_bias"] -= mean @ state["miss"]
    return state


def train(examples: Examples, rng: np.random.Generator) -> State:
    """Fit `shares`. With no examples they are equal. The features are standardised in place."""
    candidates, history, offsets, answers = examples
    state = {
        "candidate": rng.normal(0, INITIAL_SPREAD, (candidates.shape[2], HIDDEN + 1))
        * (_LOWEST == 0),
        "history": rng.normal(0, INITIAL_SPREAD, (history.shape[1], HIDDEN + 1)),
        "bias": np.zeros(HIDDEN + 1),
        "outer": np.append(rng.normal(0, INITIAL_SPREAD, HIDDEN), 1),
    }
    state = {name: (array * bool(len(answers))).astype(np.float32) for name, array in state.items()}
    if not len(answers):
        return state
    some = slice(None, None, -(-len(answers) // SCALING_EXAMPLES))
    scaling = {
        "candidate": _standardise(candidates, candidates[some][offsets[some] > ABSENT]),
        "history": _standardise(history, history),
    }

    def gradient(rows: Integers) -> State:
        slopes = _gradient(state, candidates[rows], history[rows], offsets[rows], answers[rows])
        for name in "candidate", "history", "outer":
            slopes[name] += PRIOR / len(answers) * state[name]
        return slopes

    batch = min(BATCH, len(answers))
    adam.descend(state, gradient, len(answers), rng, epochs=EPOCHS, batch=batch, rate=LEARNING_RATE)
    for name, (mean, scale) in scaling.items():  # so that features can come as they are
        state[name] *= scale[:, None]
        state["bias"] -= mean @ state[name]
    return state


def _standardise(features: Floats, sample: Floats) -> tuple[Floats, Floats]:
    mean = sample.mean(axis=0, dtype=float).astype(np.float32)
    scale = (1 / (sample.std(axis=0, dtype=float) + LEAST_SPREAD)).astype(np.float32)
    features -= mean
    features *= scale
    return mean, scale


def _forward(state: State, candidates: Floats, history: Floats) -> tuple[Floats, Floats]:
    events, count, width = candidates.shape
    hidden = candidates.reshape(-1, width) @ state["candidate"]
    by_event = hidden.reshape(events, count, -1)
    by_event += (history @ state["history"] + state["bias"])[:, None]
    np.maximum(hidden, _LOWEST, out=hidden)
    return hidden, (hidden @ state["outer"]).reshape(events, count)


def _softmax(logits: Floats) -> Floats:
    weights = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -WIDEST))
    return weights / weights.sum(axis=1, keepdims=True)


def _gradient(
    state: State, candidates: Floats, history: Floats, offsets: Floats, answers: Integers
) -> State:
    hidden, logits = _forward(state, candidates, history)
    errors = _softmax(logits + offsets)
    errors[np.arange(len(answers)), answers] -= 1
    errors = errors.ravel() / len(answers)
    outer = errors @ hidden
    inner = np.multiply(hidden > _LOWEST, errors[:, None], out=hidden)
    by_event = np.ones(logits.shape[1], np.float32) @ inner.reshape(*logits.shape, -1)
    return {
        "candidate": candidates.reshape(len(inner), -1).T @ inner * state["outer"],
        "history": history.T @ by_event * state["outer"],
        "bias": by_event.sum(axis=0) * state["outer"],
        "outer": outer,
    }

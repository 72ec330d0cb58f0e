"""The LSTM itself. Importing this imports JAX, so only an `Lstm` at work does."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from chainlab.errors import InputError
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import BLOCK, Corpus, unigram

LANES, WINDOW = 16, 32  # a step trains on this many streams of this many items
LEARNING_RATE = 0.01
DROPOUT = 0.2
CHECKS = 10  # of the held-out loss during training
HELD_OUT_ITEMS = 8192
ROWS = 256  # of the softmax at a time, which then stays in the processor's cache
STRETCH = 8192  # outputs of one long trail that are held at a time

Weights = dict[str, Any]
Memory = tuple[jax.Array, jax.Array]


@functools.cache
def find_device(kind: str) -> Any:
    """The first device of a kind. JAX's sums change with its number of threads, so it gets one."""
    os.environ["PJRT_NPROC"] = "1"
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # jobs may share a GPU
    try:
        return jax.devices(kind)[0]
    except RuntimeError as error:
        raise InputError(
            f'JAX finds no "{kind}" device. Install its build for your GPU, or use "cpu".'
        ) from error


def train(corpus: Corpus, steps: int, units: int, device: str, seed: int) -> State:
    """The weights that did best on held-out items, out of CHECKS evenly spaced ones."""
    rng = np.random.default_rng(seed)
    held = corpus.folds(rng) == 0
    held &= np.cumsum(held) <= HELD_OUT_ITEMS
    training, held_out = corpus.select(~held), corpus.select(held)
    can_check = len(training.events) and len(held_out.events)
    windows = _windows(training if can_check else corpus, rng)
    checks = {-(-steps * check // CHECKS) for check in range(1, CHECKS + 1)}
    best, lowest = {}, np.inf
    with jax.default_device(find_device(device)):
        weights = _initial(corpus, units, rng)
        moments, memory = jax.jit(_OPTIMISER.init)(weights), _blank(LANES, units)
        for step in range(steps):
            rate = np.float32(LEARNING_RATE * min(1, 2 * (1 - step / steps)))
            masks = (rng.random((2, LANES, units), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
            weights, moments, memory = _step(weights, moments, memory, next(windows), masks, rate)
            if step + 1 in checks:
                state = {name: np.array(array) for name, array in weights.items()}
                loss = _loss_on(state, held_out) if can_check else -step
                if loss < lowest:
                    best, lowest = state, loss
    return best


def outputs_before(
    state: State, corpus: Corpus, positions: Integers
) -> Iterator[tuple[Integers, Floats]]:
    """Blocks of the ascending `positions`, each with the network's output just before them."""
    done = 0
    for outputs in _outputs(state, corpus):
        here = positions[slice(*np.searchsorted(positions - 1, [done, done + len(outputs)]))]
        for block in corpus.blocks(here, max(corpus.size, BLOCK // ROWS)):
            yield block, outputs[block - 1 - done]
        done += len(outputs)


def _outputs(state: State, corpus: Corpus) -> Iterator[Floats]:
    """The output after each item, in order: many trails side by side, or one in stretches."""
    marks = np.searchsorted(corpus.starts, np.arange(LANES + 1) * len(corpus.items) / LANES)
    lengths = np.diff(np.unique(corpus.starts[marks]))
    width = 1 if len(lengths) == 1 else LANES  # each shape is compiled once
    items, depth = np.zeros((2, width, -(-lengths.max() // WINDOW) * WINDOW), np.int32)
    used = np.arange(items.shape[1]) < np.pad(lengths, (0, width - len(lengths)))[:, None]
    items[used], depth[used] = corpus.items, corpus.depth
    weights = jax.device_put(state, find_device("cpu"))
    memory, parts = _blank(width, len(state["gates"]) // 2), []
    for start in range(0, items.shape[1], WINDOW):
        window = slice(start, start + WINDOW)
        known = (corpus.unknown != items[:, window].T)[:, :, None]
        with jax.default_device(find_device("cpu")):  # as in training, so it is compiled once
            memory, part = _read(weights, memory, items[:, window].T, depth[:, window].T, known)
        parts.append(np.asarray(part).swapaxes(0, 1))
        if width == 1 and len(parts) * WINDOW >= STRETCH:
            yield np.concatenate(parts, axis=1)[0]
            parts = []
    if parts:
        outputs = np.concatenate(parts, axis=1)
        yield outputs[0] if width == 1 else outputs[used]


def reader(state: State) -> Callable[[int], Floats]:
    """A function that takes a trail's items one by one and gives the output after each."""
    weights = jax.device_put(state, find_device("cpu"))
    memory = _blank(1, len(state["gates"]) // 2)

    def read(item: int) -> Floats:
        nonlocal memory
        memory, output = _read(weights, memory, np.full((1, 1), item), np.ones((1, 1)))
        return np.asarray(output)[0]

    return read


def distributions(state: State, outputs: Floats) -> Floats:
    """The softmax of each output."""
    scores = _logits(state, outputs)
    rows = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float)
    rows /= rows.sum(axis=1, keepdims=True)
    return rows


def chances(state: State, corpus: Corpus) -> Iterator[Floats]:
    """The probability of each event's item, in blocks. Only that item needs double precision."""
    for block, outputs in outputs_before(state, corpus, corpus.events):
        scores = _logits(state, outputs)
        scores -= scores.max(axis=1, keepdims=True)
        picked = np.exp(scores[np.arange(len(block)), corpus.items[block]], dtype=float)
        yield picked / np.exp(scores, out=scores).sum(axis=1)


def _loss_on(state: State, corpus: Corpus) -> float:
    return -sum(np.log(block).sum() for block in chances(state, corpus))


def _initial(corpus: Corpus, units: int, rng: np.random.Generator) -> Weights:
    weights = {
        "embedding": rng.normal(0, 0.1, (corpus.size, units)),
        "gates": rng.uniform(-1, 1, (2 * units, 4 * units)) / np.sqrt(units),
        "gate_bias": np.repeat([0.0, 1.0, 0.0, 0.0], units),
        "item_bias": np.log(unigram(corpus.counts)),
    }
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _blank(lanes: int, units: int) -> Any:
    return (np.zeros((lanes, units), np.float32),) * 2


def _windows(corpus: Corpus, rng: np.random.Generator) -> Iterator[tuple[Integers, Integers]]:
    """Items and depths, time first: the shuffled trails form a ring that the lanes go round."""
    lengths = np.diff(corpus.starts)
    ring = np.argsort(np.repeat(rng.permutation(len(lengths)), lengths), kind="stable")
    places = np.arange(WINDOW + 1)[:, None] + np.arange(LANES) * len(ring) // LANES
    while True:
        positions = ring[places % len(ring)]
        yield corpus.items[positions], corpus.depth[positions]
        places += WINDOW


def _logits(weights: Weights, outputs: Any) -> Any:
    return outputs @ weights["embedding"].T + weights["item_bias"]


@jax.jit
def _read(
    weights: Weights, memory: Memory, items: Any, depth: Any, mask: Any = 1.0
) -> tuple[Memory, jax.Array]:
    from_item, from_output = jnp.split(weights["gates"], 2)

    def cell(memory: Memory, inputs: tuple[jax.Array, jax.Array]) -> tuple[Memory, jax.Array]:
        drive, same_trail = inputs
        output, store = (part * same_trail[:, None] for part in memory)
        write, keep, value, show = jnp.split(drive + output @ from_output, 4, axis=1)
        store = jax.nn.sigmoid(keep) * store + jax.nn.sigmoid(write) * jnp.tanh(value)
        output = jax.nn.sigmoid(show) * jnp.tanh(store)
        return (output, store), output

    drives = (weights["embedding"][items] * mask) @ from_item + weights["gate_bias"]
    return jax.lax.scan(cell, memory, (drives, depth > 0))


_OPTIMISER = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))


@jax.jit
def _step(
    weights: Weights, moments: Any, memory: Memory, window: tuple[Any, Any], masks: Any, rate: Any
) -> tuple[Weights, Any, Memory]:
    items, depth = window

    def loss(weights: Weights) -> tuple[jax.Array, Memory]:
        after, read = _read(weights, memory, items[:-1], depth[:-1], masks[0])
        logits = _logits(weights, (read * masks[1]).reshape(LANES * WINDOW, -1))
        losses = optax.softmax_cross_entropy_with_integer_labels(logits, items[1:].ravel())
        return jnp.mean(losses * (depth[1:].ravel() > 0)), after

    gradient, after = jax.grad(loss, has_aux=True)(weights)
    direction, moments = _OPTIMISER.update(gradient, moments)
    return jax.tree.map(lambda w, d: w - rate * d, weights, direction), moments, after

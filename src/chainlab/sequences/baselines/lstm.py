"""A recurrent network, the slides' strongest baseline."""

import dataclasses
from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np

from chainlab import checks
from chainlab.sequences import limits, memory
from chainlab.sequences.arrays import Floats, Integers, State, nest, part
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.model import Model, draw

BYTES_A_WEIGHT = 40  # with its gradient, Adam's moments and the best checkpoint
BYTES_AN_ITEM = 8192  # of a training step's softmax


@dataclasses.dataclass(eq=False)
class Lstm(Model):
    """One LSTM layer with tied input and output embeddings. An unknown item is a blank input.

    Args:
        steps: The training budget, in steps of 512 items. Unlike seconds, steps repeat.
        units: The size of the layer and of the embeddings.
        device: Where it trains. Predictions are made on the CPU, so a saved model opens anywhere.
        seed: For the initial weights, the dropout and the held-out data.

    Example:
        >>> Lstm(steps=30, units=8).fit([list("abcabc")]).recommend(["a"], top=1).index[0]
        'b'
    """

    name: ClassVar[str] = "lstm"
    steps: int = 2000
    units: int = 128
    device: Literal["cpu", "gpu"] = "cpu"
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole("steps", self.steps, 1, limits.MAX_LSTM_STEPS)
        checks.whole("units", self.units, 1, limits.MAX_LSTM_UNITS)
        checks.choice("device", self.device, ["cpu", "gpu"])
        checks.whole("seed", self.seed, 0, limits.MAX_SEED)

    def _learn(self, corpus: Corpus) -> State:
        from chainlab.sequences.baselines import _lstm_network as network

        weights = self.units * (corpus.size + 8 * self.units)
        memory.require(
            BYTES_A_WEIGHT * weights + BYTES_AN_ITEM * corpus.size,
            f"An LSTM of {self.units} units on {corpus.size - 1:,} items",
            "Lower units, or merge rare items with min_count.",
        )
        state = network.train(corpus, self.steps, self.units, self.device, self.seed)
        return nest("network", state)

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        from chainlab.sequences.baselines import _lstm_network as network

        weights = part("network", self._state)
        for _, outputs in network.outputs_before(weights, corpus, positions):
            yield network.distributions(weights, outputs)

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        from chainlab.sequences.baselines import _lstm_network as network

        return network.chances(part("network", self._state), corpus)

    def _walk(self, first: int, length: int, rng: np.random.Generator) -> Integers:
        from chainlab.sequences.baselines import _lstm_network as network

        weights, trail = part("network", self._state), [first]
        read = network.reader(weights)
        while len(trail) < length:
            trail.append(draw(network.distributions(weights, read(trail[-1]))[0, :-1], rng))
        return np.array(trail, np.int32)

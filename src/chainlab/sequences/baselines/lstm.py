"""A recurrent network, the slides' strongest baseline."""

import dataclasses
from typing import ClassVar, Literal

import numpy as np

from chainlab import checks
from chainlab.sequences import limits, storage
from chainlab.sequences.corpus import Array, Corpus
from chainlab.sequences.model import Model, Scorer, draw_known, every_item
from chainlab.sequences.storage import State

ROWS = 256  # of the softmax at a time, which then stays in the processor's cache


@dataclasses.dataclass(eq=False)
class Lstm(Model):
    """One LSTM layer with tied input and output embeddings, trained for `steps` x 512 items.

    The budget is in steps, not seconds, so that a run repeats. `device` is where it trains;
    predictions are made on the CPU, so a saved model opens anywhere.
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
        from chainlab.sequences.baselines import lstm_network as network

        weights = network.train(corpus, self.steps, self.units, self.device, self.seed)
        return storage.nest("network", weights)

    def _scorer(self, corpus: Corpus) -> Scorer:
        from chainlab.sequences.baselines import lstm_network as network

        weights = storage.part("network", self._state)
        outputs = network.outputs(weights, corpus)

        def score(positions: Array, targets: Array) -> Array:
            parts = [slice(start, start + ROWS) for start in range(0, len(positions), ROWS)]
            return np.concatenate(
                [network.chances(weights, outputs[positions[p] - 1], targets[p]) for p in parts]
            )

        return score

    def _walk(self, length: int, rng: np.random.Generator) -> Array:
        from chainlab.sequences.baselines import lstm_network as network

        weights, trail = storage.part("network", self._state), super()._walk(1, rng).tolist()
        read, everything = network.reader(weights), every_item(1, len(self._numbers) + 1)
        while len(trail) < length:
            trail.append(draw_known(network.chances(weights, read(trail[-1]), everything)[0], rng))
        return np.array(trail[:length], np.int32)

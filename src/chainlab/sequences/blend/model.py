"""Our best predictor: a mixture of LAMP, Kneser-Ney and the trail's own past."""

import dataclasses
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from chainlab import checks
from chainlab.sequences import limits, storage
from chainlab.sequences.blend import experts, gate
from chainlab.sequences.corpus import FOLDS, Array, Corpus
from chainlab.sequences.model import BATCH, Model, Scorer
from chainlab.sequences.storage import State

GATE_EVENTS = 100_000  # folds are held out in turn until they have given so many events


@dataclasses.dataclass(eq=False)
class Blend(Model):
    """Experts mixed with weights that depend on the context and are learned on held-out data.

    `order` is that of the LAMP and Kneser-Ney experts.
    """

    name: ClassVar[str] = "blend"
    order: int = 6
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_NGRAM_ORDER)
        checks.whole("seed", self.seed, 0, limits.MAX_SEED)

    def _learn(self, corpus: Corpus) -> State:
        rng = np.random.default_rng(self.seed)
        state = experts.learn(corpus, self.order, self.seed)
        reviews = list(self._held_out_reviews(corpus, rng))
        if not reviews:  # too little data to hold any out; the gate then needs only the shapes
            reviews = [tuple(part[:0] for part in experts.Experts(state, corpus).review())]
        chances, active, cues = map(np.concatenate, zip(*reviews, strict=True))
        return state | storage.nest("gate", gate.train(chances, active, cues, rng))

    def _held_out_reviews(
        self, corpus: Corpus, rng: np.random.Generator
    ) -> Iterator[tuple[Array, ...]]:
        folds, events = corpus.folds(rng), 0
        for fold in range(FOLDS):
            training, held_out = corpus.select(folds != fold), corpus.select(folds == fold)
            if events >= GATE_EVENTS or not (len(training.events) and len(held_out.events)):
                continue
            state = experts.learn(training, self.order, self.seed)
            for batch in held_out.batches(BATCH):
                if len(batch.events) and events < GATE_EVENTS:
                    events += len(batch.events)
                    yield experts.Experts(state, batch).review()

    def _scorer(self, corpus: Corpus) -> Scorer:
        panel = experts.Experts(self._state, corpus)
        observed, active, cues = panel.review()
        weights = gate.weights(storage.part("gate", self._state), cues, active)

        def score(positions: Array, targets: Array) -> Array:
            rows = np.searchsorted(corpus.events, positions)
            known = np.array_equal(targets, corpus.items[positions, None])
            chances = observed[rows, None] if known else panel.ask(positions, targets)[0]
            return np.einsum("qme,qe->qm", chances, weights[rows])

        return score

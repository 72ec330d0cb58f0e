"""Our model with the lowest perplexity: a mixture of LAMP, Kneser-Ney and the trail's own past."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from chainlab import checks
from chainlab.sequences import limits, memory
from chainlab.sequences.arrays import Flags, Floats, Integers, State, nest, part
from chainlab.sequences.blend import experts, gate
from chainlab.sequences.blend.experts import Experts, Panel
from chainlab.sequences.corpus import FOLDS, Corpus
from chainlab.sequences.model import Model, draw

GATE_EVENTS = 100_000  # folds are held out in turn until they have given so many events
FOLD_EVENTS = 150_000  # from one fold, at most
BYTES_AN_ITEM = 2400  # of the two matrices, while the second is fitted

Evidence = tuple[Floats, Flags, Floats]


@dataclasses.dataclass(eq=False)
class Blend(Model):
    """Experts mixed with weights that depend on the context and are learned on held-out data.

    Args:
        order: That of the LAMP and Kneser-Ney experts.
        seed: For the held-out data and the initial weights.

    Example:
        >>> Blend().fit([list("abcabcabc")] * 9).recommend(["a", "b"], top=1).index[0]
        'c'
    """

    name: ClassVar[str] = "blend"
    order: int = 6
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_NGRAM_ORDER)
        checks.whole("seed", self.seed, 0, limits.MAX_SEED)

    def _learn(self, corpus: Corpus) -> State:
        memory.require(
            BYTES_AN_ITEM * corpus.size,
            f"Blend on {corpus.size - 1:,} items",
            "Merge rare items with min_count.",
        )
        rng = np.random.default_rng(self.seed)
        # The gate comes first, so that only one set of experts is in memory at a time.
        trained = gate.train(*self._held_out(corpus, corpus.folds(rng)), rng)
        return experts.learn(corpus, self.order, self.seed) | nest("gate", trained)

    def _held_out(self, corpus: Corpus, folds: Integers) -> Evidence:
        """The chances, active experts and cues at events that the experts have not seen."""
        found: list[Evidence] = []
        for fold in range(FOLDS):
            training, held_out = corpus.select(folds != fold), corpus.select(folds == fold)
            if len(training.events) and len(held_out.events):
                found += self._evidence(training, held_out)
            if sum(len(chances) for chances, _, _ in found) >= GATE_EVENTS:
                break
        if not found:  # too little data to hold any out; the gate then needs only the shapes
            chances, active, cues = next(self._evidence(corpus, corpus))
            return chances[:0], active[:0], cues[:0]
        chances, active, cues = map(np.concatenate, zip(*found, strict=True))
        return chances, active, cues

    def _evidence(self, training: Corpus, held_out: Corpus) -> Iterator[Evidence]:
        fitted = Experts(experts.learn(training, self.order, self.seed))
        reviews = Panel(fitted, held_out).reviews()
        for review in itertools.islice(reviews, FOLD_EVENTS // experts.REVIEWED):
            yield review.chances, review.active, review.cues

    @functools.cached_property
    def _experts(self) -> Experts:
        return Experts(self._state)

    @functools.cached_property
    def _gate(self) -> State:
        return part("gate", self._state)

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        panel = Panel(self._experts, corpus)
        for review in panel.reviews():
            here = positions[slice(*np.searchsorted(positions, review.events[[0, -1]] + [0, 1]))]
            for block in corpus.blocks(here):
                picked = np.searchsorted(review.events, block)
                weights = gate.weights(self._gate, review.cues[picked], review.active[picked])
                yield panel.mix(review, picked, weights)

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        for review in Panel(self._experts, corpus).reviews():
            weights = gate.weights(self._gate, review.cues, review.active)
            yield np.einsum("ex,ex->e", review.chances, weights)

    def _walk(self, first: int, length: int, rng: np.random.Generator) -> Integers:
        unknown, alone = len(self._fit.numbers), np.eye(self._experts.count)
        trail, depth = np.full(length, unknown, np.int32), np.arange(length, dtype=np.int32)
        trail[0], panel = first, Panel(self._experts, Corpus(trail, depth, unknown + 1))
        for step in range(1, length):
            # The event before is reviewed again, now that its item is drawn.
            panel.past.link(step - 1, step)
            events = np.arange(max(step - 1, 1), step + 1)
            review = panel.review(events, settled=len(events) - 1)
            # Draw an expert, given that it will not draw the unknown item, and then its item.
            weights = gate.weights(self._gate, review.cues[-1:], review.active[-1:])[0]
            expert = draw(weights * (1 - review.chances[-1]), rng)
            chances = panel.mix(review, events[-1:] - events[0], alone[expert, None])
            trail[step] = draw(chances[0, :unknown], rng)
        return trail

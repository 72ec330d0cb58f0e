"""Our model for the best top ten where items seldom repeat, as with films and purchases."""

import bisect
import dataclasses
import functools
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from chainlab import checks
from chainlab.errors import InputError
from chainlab.sequences import limits
from chainlab.sequences.arrays import Flags, Floats, Integers, State, nest, part
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.model import Model
from chainlab.sequences.ranker import network
from chainlab.sequences.ranker.counts import Counts, remaining, repeat_share
from chainlab.sequences.ranker.evidence import CANDIDATES, FEW_REPEATS, Evidence

ROUNDS = 3  # each holds out the ends of its share of the trails, and counts the rest anew
EXAMPLES = 60_000  # held-out events in all, at most
HELD_SHARE = 3  # one part in so many of a trail is held out, at most
# The network trains on one candidate from each of these runs of ranks, the answer if it is there.
STRATA = np.repeat([1, 2, 4, 10], [12, 6, 6, 8])
NUMBERS_A_CANDIDATE = 64  # sets how many positions are ranked at a time


@dataclasses.dataclass(eq=False)
class Ranker(Model):
    """Counts of nearby items pick 128 candidates, and a small network shares out the probability.

    A saved Ranker holds its training trails, in which it looks for those like the history.

    Args:
        timing: Use how early or late in trails each item tends to come. Under `split: last` this
            gains from other trails' futures.
        seed: For the held-out data, the item vectors and the network.

    Example:
        >>> trails = [list(range(start, start + 6)) for start in range(20)] * 5
        >>> Ranker().fit(trails).recommend([7, 8], top=1).index[0]
        9
    """

    name: ClassVar[str] = "ranker"
    timing: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.timing, bool | np.bool_):
            raise InputError(f"timing must be True or False, not {self.timing!r}.")
        checks.whole("seed", self.seed, 0, limits.MAX_SEED)

    def _learn(self, corpus: Corpus) -> State:
        rng = np.random.default_rng(self.seed)
        state = nest("network", self._train(corpus, rng))
        return state | nest("counts", vars(Counts.of(corpus, self.timing, rng)))

    def _train(self, corpus: Corpus, rng: np.random.Generator) -> State:
        """Judge each round's held-out events by counts of all the others, and learn from that."""
        found = []
        for held, counted in _held_out(corpus, rng):
            evidence = Evidence(Counts.of(corpus.select(counted), self.timing, rng))
            blocks = _blocks(corpus, np.flatnonzero(held))
            found += [_examples(evidence, corpus, block, rng) for block in blocks]
            del evidence
        history, missed, *examples = map(np.concatenate, zip(*found, strict=True))
        found.clear()
        state = network.train(network.Examples(*examples), rng)
        return state | network.train_misses(history, missed, rng)

    @functools.cached_property
    def _evidence(self) -> Evidence:
        return Evidence(Counts.from_state(part("counts", self._state)))

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        evidence, weights = self._evidence, part("network", self._state)
        unknown = evidence.frequency[corpus.unknown]
        for block in _blocks(corpus, positions):
            listed = evidence.shortlist(corpus, block)
            history = evidence.of_history(corpus, block, listed)
            real = listed.items != corpus.unknown
            rows = evidence.others(corpus, block, listed)
            others = rows.sum(axis=1)
            miss = np.where(
                real.any(axis=1), network.miss_chance(weights, history) * (others > 0), 1
            )
            rows *= ((1 - unknown) * miss / np.maximum(others, 1e-300))[:, None]
            candidates = evidence.of_candidates(corpus, block, listed)
            shares = network.shares(weights, candidates, history, real)
            shares *= ((1 - unknown) * (1 - miss))[:, None]
            np.put_along_axis(rows, listed.items, shares, axis=1)
            rows[:, corpus.unknown] = unknown
            yield rows


def _blocks(corpus: Corpus, positions: Integers) -> Iterator[Integers]:
    return corpus.blocks(positions, corpus.size + CANDIDATES * NUMBERS_A_CANDIDATE)


def _examples(
    evidence: Evidence, corpus: Corpus, events: Integers, rng: np.random.Generator
) -> tuple[Floats, Flags, Floats, Floats, Floats, Integers]:
    """The events' histories, whether each item was no candidate, and the `Examples` of the rest."""
    listed = evidence.shortlist(corpus, events)
    history = evidence.of_history(corpus, events, listed)
    came = listed.items == corpus.items[events, None]
    (hits, ranks), ends = came.nonzero(), np.cumsum(STRATA)
    answers = np.searchsorted(ends, ranks, "right")
    columns = ends - 1 - rng.integers(STRATA, size=(len(hits), len(STRATA)))
    columns[np.arange(len(hits)), answers] = ranks
    sample = listed.pick(hits, columns)
    offsets = np.where(sample.items == corpus.unknown, network.ABSENT, np.log(STRATA))
    candidates = evidence.of_candidates(corpus, events[hits], sample)
    missed = ~came.any(axis=1)
    return history, missed, candidates, history[hits], offsets.astype(np.float32), answers


def _held_out(corpus: Corpus, rng: np.random.Generator) -> Iterator[tuple[Flags, Flags]]:
    """For each round, the events to learn from and the items to count.

    The events are the last ones of its share of the trails. Where items repeat, a trail's own
    counts foretell its future, but a new trail has none; so half are then not counted at all.
    """
    lengths = np.diff(corpus.starts)
    order = rng.permutation(np.flatnonzero(lengths > 1))[:EXAMPLES]
    wanted = np.maximum(lengths[order] // HELD_SHARE, 1)
    # The longest stretch, such that all trails together give no more than EXAMPLES.
    longest = bisect.bisect(
        range(1, EXAMPLES + 1), EXAMPLES, key=lambda n: np.minimum(wanted, n).sum()
    )
    following, repeats = remaining(corpus), repeat_share(corpus) >= FEW_REPEATS
    for turn in range(min(ROUNDS, len(order))):
        held = np.zeros_like(lengths)
        held[order[turn::ROUNDS]] = np.minimum(wanted[turn::ROUNDS], longest)
        hidden, new = held.copy(), order[turn::ROUNDS][1::2]
        hidden[new] = lengths[new] if repeats else held[new]
        yield following < np.repeat(held, lengths), following >= np.repeat(hidden, lengths)

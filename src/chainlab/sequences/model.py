"""The interface that every sequence model shares."""

import abc
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from chainlab import checks
from chainlab.data.trails import END, Label
from chainlab.sequences import limits, ranking
from chainlab.sequences.arrays import Flags, Floats, Integers
from chainlab.sequences.corpus import Corpus, unigram
from chainlab.sequences.estimator import Estimator, require_transitions
from chainlab.sequences.labels import UNKNOWN, AnyTrails, Trail, encode

if TYPE_CHECKING:
    import pandas as pd

SAMPLING_REACH = 1024  # items that `_walk` looks back over, which keeps its time linear


@dataclasses.dataclass(eq=False)
class Model(Estimator):
    """A distribution of the next item, over the training items and one unknown item.

    A subclass writes `_learn` and `_distributions`. It may write faster `_chances` and `_walk`.
    In every method, `trails` are lists of labels or what `datasets.read_trails` returns.

    Example:
        >>> from chainlab.sequences import NGram
        >>> model = NGram(order=1).fit([list("abcabcabd")])
        >>> model.recommend(["a", "b"], top=2).round(2).to_dict()
        {'c': 0.67, 'd': 0.33}
        >>> model.recommend_all([["a"], ["b"]], top=1).round(2)
           history  rank item  probability
        0        0     1    b         1.00
        1        1     1    c         0.67
        >>> model.evaluate([list("abc"), list("abd")])["mrr"]
        0.75
        >>> round(model.perplexity([list("abd")]), 2)
        1.73
        >>> model.surprise([list("abc"), list("abd")]).round(2).tolist()
        [0.29, 0.79]
    """

    @abc.abstractmethod
    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        """For ascending `positions` among the events, a new row of `corpus.size` probabilities.

        A row depends only on the items before its position in its trail, and an unknown item
        among them must not make the unknown item likely. Rows come in blocks of any length;
        those of `corpus.blocks(positions)` take little memory.
        """

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        """The probability of each event's item, in blocks."""
        for positions, rows in self._rows(corpus, corpus.events):
            yield rows[np.arange(len(rows)), corpus.items[positions]]

    def _walk(self, first: int, length: int, rng: np.random.Generator) -> Integers:
        """A random trail of `length` known items that starts with `first`."""
        trail, depth = np.full(length, first, np.int32), np.arange(length, dtype=np.int32)
        for step in range(1, length):
            recent = trail[max(step - SAMPLING_REACH, 0) : step + 1]
            corpus = Corpus(recent, depth[: len(recent)], len(self._fit.numbers) + 1)
            trail[step] = draw(next(self._distributions(corpus, corpus.events[-1:]))[0, :-1], rng)
        return trail

    def probabilities(self, trails: AnyTrails) -> Floats:
        """The probability of every item but each trail's first, given the items before it."""
        return self._probabilities(self._encode(trails))

    def perplexity(self, trails: AnyTrails, known_only: bool = False) -> float:
        """The inverse geometric mean of `probabilities`. Lower is better.

        With `known_only`, unknown and rare items are not scored; if all are such, it is NaN.
        """
        chances = self.probabilities(trails)
        return perplexity_of(chances[self.known(trails)] if known_only else chances)

    def known(self, trails: AnyTrails, exclude: Iterable[Label] = ()) -> Flags:
        """For each of `probabilities`, whether its item is not unknown, rare or in `exclude`."""
        corpus = self._encode(trails)
        return self._allowed(exclude)[corpus.items[corpus.events]]

    def unknown_share(self, trails: AnyTrails, also: Iterable[Label] = ()) -> float:
        """The share of scored items that are unknown, rare or among `also`."""
        return float(np.mean(~self.known(trails, also)))

    def surprise(self, trails: AnyTrails) -> "pd.Series":
        """For each trail, numbered from 0, its items' mean of -log2 probability: bits an item.

        A trail with nothing to score gets NaN.
        """
        import pandas as pd

        lists = self._as_read(trails, whole=True)
        corpus = require_transitions(encode(lists, self._fit.numbers), "score")
        trail = np.repeat(np.arange(len(lists)), list(map(len, lists)))[corpus.events]
        bits = pd.Series(-np.log2(self._probabilities(corpus)), name="bits").groupby(trail).mean()
        return bits.reindex(pd.RangeIndex(len(lists), name="trail"))

    def predict(self, history: Trail) -> "pd.Series":
        """The distribution of the item after `history`, by label, with `UNKNOWN` last.

        With no history it is the items' frequency. It assumes that the trail goes on, unless the
        training trails were read with `ends`: then "<end>" has the chance that it stops.
        """
        corpus = self._continued([history])
        _, rows = next(self._rows(corpus, corpus.starts[1:] - 1))
        return self._series(rows[0])

    def recommend(
        self,
        history: Trail,
        top: int = 10,
        exclude: Iterable[Label] = (),
        exclude_seen: bool = False,
    ) -> "pd.Series":
        """`recommend_all` for one history: the items' probabilities by label, best first."""
        best = self.recommend_all([history], top, exclude_seen, exclude)
        return best.set_index("item")["probability"]

    def recommend_all(
        self,
        histories: AnyTrails,
        top: int = 10,
        exclude_seen: bool = False,
        exclude: Iterable[Label] = (),
    ) -> "pd.DataFrame":
        """The likeliest next items of many histories; never the unknown or the rare item.

        Args:
            histories: The trails so far.
            top: How many items to list for each, if so many are left.
            exclude_seen: Leave out the items that a history already has.
            exclude: Items to leave out everywhere.

        Returns:
            The columns `history` (from 0), `rank` (from 1), `item` and `probability`, which is
            that of `predict`: leaving items out does not raise the others.
        """
        import pandas as pd

        checks.whole("top", top, 1, limits.MAX_SAMPLE_LENGTH)
        corpus, allowed = self._continued(histories), self._allowed(exclude)
        ends = corpus.starts[1:] - 1
        items: list[Integers] = [np.empty(0, int)] * len(ends)
        chances: list[Floats] = [np.empty(0)] * len(ends)
        for positions, rows in self._rows(corpus, ends):
            ranking.bar(rows, allowed, corpus if exclude_seen else None, positions)
            numbers = np.searchsorted(ends, positions).tolist()
            for number, row, best in zip(numbers, rows, ranking.best(rows, top), strict=True):
                items[number], chances[number] = best, row[best]
        listed = np.concatenate([np.empty(0, int), *items])
        history = np.repeat(np.arange(len(items)), list(map(len, items)))
        columns = {
            "history": history,
            "rank": np.arange(len(history)) - np.searchsorted(history, history) + 1,
            "item": pd.Series(np.array(self.vocabulary, object)[listed], dtype=object),
            "probability": np.concatenate([np.empty(0), *chances]),
        }
        return pd.DataFrame(columns)

    def evaluate(
        self, trails: AnyTrails, top: int = 10, exclude_seen: bool = False
    ) -> dict[str, float]:
        """How well the model ranks each trail's last item, given the items before it.

        Args:
            trails: Trails whose last items training has not seen. Single items are skipped.
            top: A rank beyond this counts as a miss.
            exclude_seen: Rank only the items that the trail has not had.

        Returns:
            The means of "recall" (1 for a hit), "mrr" (1 / rank) and "ndcg" (1 / log2(1 + rank)).
        """
        checks.whole("top", top, 1, limits.MAX_SAMPLE_LENGTH)
        measures = ranking.measures(self.last_items(trails, exclude_seen).ranks, top)
        return {name: mean for name, (mean, _) in measures.items()}

    def last_items(self, trails: AnyTrails, exclude_seen: bool = False) -> ranking.LastItems:
        """The rank and the probability of the last item of each trail of two or more items.

        An item ranks after all that are as likely. One that is unknown, rare or excluded has rank
        infinity. The end item takes no part.
        """
        lists = self._as_read(trails, whole=False)
        corpus = require_transitions(encode(lists, self._fit.numbers), "score")
        ends, allowed = corpus.starts[1:] - 1, self._allowed([END])
        ends, places, chances = ends[corpus.depth[ends] > 0], [], []
        for positions, rows in self._rows(corpus, ends):
            chances.append(rows[np.arange(len(rows)), corpus.items[positions]])
            ranking.bar(rows, allowed, corpus if exclude_seen else None, positions)
            places.append(ranking.ranks(rows, corpus.items[positions], lose_ties=True))
        known = allowed[corpus.items[ends]]
        return ranking.LastItems(np.concatenate(places), np.concatenate(chances), known)

    def accuracy(
        self,
        trails: AnyTrails,
        top: Sequence[int] = (1, 10),
        exclude: Iterable[Label] = (),
        limit: int | None = None,
        exclude_seen: bool = False,
    ) -> dict[int, float]:
        """For each n in `top`, the share of all scored items that are among `recommend`'s first n.

        Unknown, rare and excluded items always count as misses. With `limit`, only so many items
        are tried, the same ones for every model.
        """
        corpus, allowed = self._encode(trails), self._allowed(exclude)
        hits = {checks.whole("top", n, 1, limits.MAX_SAMPLE_LENGTH): 0 for n in top}
        tried = corpus.events
        if limit is not None:
            checks.whole("limit", limit, 1, limits.MAX_LAGGED_EVENTS)
            tried = np.sort(np.random.default_rng(0).permutation(tried)[:limit])
        for positions, rows in self._rows(corpus, tried[allowed[corpus.items[tried]]]):
            ranking.bar(rows, allowed, corpus if exclude_seen else None, positions)
            places = ranking.ranks(rows, corpus.items[positions], lose_ties=False)
            hits = {n: count + int((places <= n).sum()) for n, count in hits.items()}
        return {n: count / len(tried) for n, count in hits.items()}

    def sample(self, length: int, seed: int = 0) -> list[Label]:
        """A random trail of `length` known items. If "<end>" is drawn, it stops there."""
        checks.whole("length", length, 0, limits.MAX_SAMPLE_LENGTH)
        rng = np.random.default_rng(checks.whole("seed", seed, 0, limits.MAX_SEED))
        labels, first = self.vocabulary, draw(self._opening()[:-1], rng)
        trail = [labels[item] for item in self._walk(first, length, rng)] if length else []
        stops = self._fit.reading.get("ends") and END in trail
        return trail[: trail.index(END) + 1] if stops else trail

    def _probabilities(self, corpus: Corpus) -> Floats:
        batches = (batch for _, batch in corpus.batches() if len(batch.events))
        return np.concatenate([block for batch in batches for block in self._chances(batch)])

    def _series(self, distribution: Floats) -> "pd.Series":
        import pandas as pd

        index = pd.Index([*self._fit.numbers, UNKNOWN], dtype=object, name="item")
        return pd.Series(distribution, index, name="probability")

    def _continued(self, histories: AnyTrails) -> Corpus:
        """The histories, each with one more place for the item that is to be predicted."""
        lists = self._as_read(histories, whole=False)
        corpus = encode(lists, self._fit.numbers)
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        items = np.insert(corpus.items, np.cumsum(lengths), corpus.unknown)
        return Corpus.of_lengths(items, lengths + 1, corpus.size)

    def _opening(self) -> Floats:
        """The distribution of a trail's first item: the items' frequency."""
        counts = self._state["item_counts"].copy()
        if self._fit.reading.get("ends"):
            counts[self._fit.numbers[END]] = 0
        return unigram(counts)

    def _rows(self, corpus: Corpus, positions: Integers) -> Iterator[tuple[Integers, Floats]]:
        """Blocks of the positions with their distributions. Trails' first positions come last."""
        events = positions[corpus.depth[positions] > 0]
        for start, batch in corpus.batches():
            wanted = events[slice(*np.searchsorted(events, [start, start + len(batch.items)]))]
            for rows in self._distributions(batch, wanted - start) if len(wanted) else ():
                yield wanted[: len(rows)], rows
                wanted = wanted[len(rows) :]
        for block in corpus.blocks(positions[corpus.depth[positions] == 0]):
            yield block, np.tile(self._opening(), (len(block), 1))


def perplexity_of(chances: Floats) -> float:
    """The inverse geometric mean of probabilities; NaN if there are none."""
    return float(np.exp(-np.log(chances).mean())) if len(chances) else np.nan


def draw(weights: Floats, rng: np.random.Generator) -> int:
    """A random place among `weights`, in proportion to them."""
    sums = weights.cumsum()
    return int(sums.searchsorted(rng.random() * sums[-1], "right"))

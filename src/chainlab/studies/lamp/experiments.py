"""One run of the study: fit a model on a data set's training trails and measure it."""

import dataclasses
import time
from collections.abc import Sequence

import numpy as np

from chainlab.data.trails import Label, Trails
from chainlab.sequences import ranking
from chainlab.sequences.arrays import Flags, Floats
from chainlab.sequences.model import Model, perplexity_of

TOP = 10  # of recall, MRR and NDCG

Measures = dict[str, float | list[float]]
Lists = Sequence[Sequence[Label]]


def measure(
    model: Model,
    trails: Trails,
    fold: int,
    train_items: int,
    accuracy_items: int,
    exclude_seen: bool = False,
) -> tuple[Measures, float]:
    """Fit `model` on one fold's training trails, and measure it on the test trails.

    Args:
        model: An unfitted model. It is left fitted, ready to be saved.
        trails: The data set. With `split: last`, only each trail's last item is tested.
        fold: Which of its folds to test on.
        train_items: Training perplexity is taken on evenly spaced trails of about so many items.
        accuracy_items: How many test items to rank for the accuracies, or 0 to rank none. With
            `split: last` all last items are ranked.
        exclude_seen: Rank only the items that a trail has not had.

    Returns:
        The measures by name, and the CPU seconds that fitting took.

    Example:
        >>> from chainlab.sequences import NGram
        >>> trails = Trails.from_sequences([list("abab"), list("aba")], test=[False, True])
        >>> measure(NGram(), trails, 0, 100, 100)[0]["top-1 accuracy"]
        1.0
    """
    train, test = trails.split(fold)
    training = dataclasses.replace(Trails.from_sequences(train), reading=trails.reading)
    start = time.process_time()
    model.fit(training)
    seconds = time.process_time() - start

    scored = [trail for trail in train if len(trail) > 1]
    events = sum(len(trail) - 1 for trail in scored)
    measures: Measures = {
        "train perplexity": model.perplexity(scored[:: -(-events // train_items)]),
        "parameters": model.parameters or np.nan,  # a model of the user's does not say
        "weights": list(getattr(model, "weights", [])),
        "items": len(model.vocabulary),
        "train events": events,
    }
    if trails.last:
        return measures | _on_last_items(model, test, exclude_seen), seconds
    measures |= _perplexities(model.probabilities(test), model.known(test))
    if accuracy_items:
        hits = model.accuracy(test, (1, 10), limit=accuracy_items, exclude_seen=exclude_seen)
        measures |= {f"top-{top} accuracy": share for top, share in hits.items()}
    return measures, seconds


def warm_up(model: Model) -> None:
    """Load or compile a model's loops on a tiny fit of a copy, so that timings leave that out."""
    dataclasses.replace(model).fit([["a", "b", "a"]])


def _perplexities(chances: Floats, known: Flags) -> Measures:
    return {
        "test perplexity": perplexity_of(chances),
        "test perplexity, known items": perplexity_of(chances[known]),
        "test events": len(chances),
        "rare or unknown share": float(np.mean(~known)),
    }


def _on_last_items(model: Model, test: Lists, exclude_seen: bool) -> Measures:
    """Each ranking measure comes with its standard error over the trails."""
    places, chances, known = model.last_items(test, exclude_seen)
    measures = _perplexities(chances, known)
    measures |= {f"top-{top} accuracy": float(np.mean(places <= top)) for top in (1, 10)}
    for name, (mean, error) in ranking.measures(places, TOP).items():
        measures |= {name: mean, f"{name} se": error}
    return measures | {"seen items excluded": exclude_seen}

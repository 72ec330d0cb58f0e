"""One run of the study: fit a model on training trails and measure it."""

import time
from collections.abc import Sequence
from typing import Any

from chainlab.sequences.corpus import Label
from chainlab.sequences.model import Model


def evaluate(
    model: Model,
    train: Sequence[Sequence[Label]],
    test: Sequence[Sequence[Label]],
    rare: Label,
    train_items: int,
    accuracy_items: int,
) -> tuple[dict[str, Any], float]:
    """The measures, and the CPU seconds that fitting took.

    Training perplexity is taken on evenly spaced trails with about `train_items` items, and
    accuracy on `accuracy_items` test items, if any.
    """
    start = time.process_time()
    model.fit(train)
    seconds = time.process_time() - start
    scored = [trail for trail in train if len(trail) > 1]
    transitions = sum(len(trail) - 1 for trail in scored)
    measures = {
        "test perplexity": model.perplexity(test),
        "train perplexity": model.perplexity(scored[:: -(-transitions // train_items)]),
        "parameters": model.parameters,
        "weights": list(getattr(model, "weights", [])),
        "items": len(model.vocabulary),
        "train events": transitions,
        "test events": sum(len(trail) - 1 for trail in test if len(trail)),
        "rare or unknown share": model.unknown_share(test, also=[rare]),
    }
    if accuracy_items:
        hits = model.accuracy(test, (1, 10), exclude=[rare], limit=accuracy_items)
        measures |= {f"top-{top} accuracy": share for top, share in hits.items()}
    return measures, seconds

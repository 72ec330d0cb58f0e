"""`chainlab fit`, `score` and `predict`: what comes next in a trail."""

import functools
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chainlab.cli import options, plots, reading, targets
from chainlab.cli.options import option
from chainlab.cli.output import show_facts, show_json, show_table, working

if TYPE_CHECKING:
    import pandas as pd

    from chainlab.datasets import Trails
    from chainlab.sequences.model import Model

_MODEL_SETTINGS = ("order", "smoothing", "iterations", "steps", "units", "device", "seed")
_ACCURACY_SAMPLE = 2000

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `chainlab fit`.")]


@reading.takes(reading.TRAILS)
def fit(
    ctx: typer.Context,
    path: options.TrailsFile,
    output: Annotated[Path, option("The model file to write.", "--output", "-o", metavar="MODEL")],
    model: Annotated[
        str,
        option("lamp, blend (the best), first_order, ngram, kneser_ney, recency or lstm."),
    ] = "lamp",
    order: Annotated[int | None, option("Items of context; 6 for lamp.")] = None,
    smoothing: Annotated[str | None, option("lamp: discount or authors.")] = None,
    iterations: Annotated[
        float | None, option("lamp: the authors' half steps, such as 1.5.")
    ] = None,
    steps: Annotated[int | None, option("lstm: training steps.")] = None,
    units: Annotated[int | None, option("lstm: hidden units.")] = None,
    device: Annotated[str | None, option("lstm: cpu or gpu.")] = None,
    seed: Annotated[int | None, option("For the model's random choices.")] = None,
    min_count: Annotated[
        int | None, option("Merge the items seen fewer times into one, <rare>.", min=1)
    ] = None,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """Learn what comes next from trails, and save the model.

    \b
    Example:
    chainlab fit clicks.csv --columns trail=user,item=page --gap 30min -o clicks.model
    """
    from chainlab import sequences

    targets.check([path], plot, output)
    learner = sequences.create(model, **options.given(ctx, *_MODEL_SETTINGS))
    trails = reading.trails(ctx, path, "min_count")
    with working(f"Fitting {model} to {len(trails.codes):,} events"):
        learner.fit(trails.merged())

    weights = _weights(learner)
    drawn = _item_shares(trails) if weights is None else weights
    figure = plots.drawing(functools.partial(plots.bars, drawn), f"{model} fitted to {path.name}")
    targets.write({output: learner.save, plot: figure})
    facts = {
        "model": model,
        "trails": len(trails),
        "events": len(trails.codes),
        "items": len(learner.vocabulary),
        "parameters": learner.parameters,
    }
    if json:
        show_json(facts | {"settings": learner.settings, "weights": weights})
        return
    show_facts(facts)
    if weights is not None:
        show_table(weights.round(4).reset_index())


@reading.takes(reading.TRAILS)
def score(
    ctx: typer.Context,
    model_path: ModelFile,
    path: options.TrailsFile,
    limit: Annotated[
        int, option("Measure accuracy on at most so many items, picked at random.", min=1)
    ] = _ACCURACY_SAMPLE,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """Measure a model on trails: perplexity (lower is better) and accuracy.

    Use trails that the model has not seen, with the same --gap and --drop-repeats as in fitting.
    """
    import dataclasses

    from chainlab import sequences
    from chainlab.datasets import RARE

    targets.check([model_path, path], plot)
    model = sequences.load(model_path)
    trails = reading.trails(ctx, path)
    lists = dataclasses.replace(trails, labels=_as_known(model, trails.labels)).sequences()
    scored = len(trails.codes) - len(trails)
    with working(f"Scoring {scored:,} items"):
        perplexity = model.perplexity(lists)
        accuracy = model.accuracy(lists, top=(1, 10), exclude=[RARE], limit=min(limit, scored))
    facts = {
        "perplexity": perplexity,
        "items_scored": scored,
        "unknown_share": model.unknown_share(lists, also=[RARE]),
        "top_1_accuracy": accuracy[1],
        "top_10_accuracy": accuracy[10],
        "items_tried_for_accuracy": min(limit, scored),
    }
    if facts["unknown_share"] == 1:
        warnings.warn(f"The model knows none of the items scored in {path}.", stacklevel=1)
    figure = plots.drawing(
        lambda: plots.surprise(model.probabilities(lists), perplexity),
        f"{model_path.name} on {path.name}",
    )
    targets.write({plot: figure})
    (show_json if json else show_facts)(facts)


def predict(
    model_path: ModelFile,
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="ITEM", help="The trail so far, oldest first."),
    ] = None,
    top: options.Top = 10,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """List the items most likely to come next.

    Put -- before the items if one of them starts with a dash.
    """
    from chainlab import sequences
    from chainlab.datasets import RARE

    targets.check([model_path], plot)
    model = sequences.load(model_path)
    items = items or []
    history = _as_known(model, items)
    known = set(model.vocabulary) - {RARE}
    for item, label in dict(zip(items, history, strict=True)).items():
        if label not in known:
            warnings.warn(f'The model does not know "{item}".', stacklevel=1)
    with working("Predicting"):
        best = model.recommend(history, top=top, exclude=[RARE])
    title = f"Next after {', '.join(items[-6:])}" if items else "The most frequent items"
    targets.write({plot: plots.drawing(functools.partial(plots.bars, best), title)})
    if json:
        show_json({"history": items, "next": best.reset_index()})
    else:
        show_table(best.rename(index=str).reset_index(), first=True)


def _as_known(model: "Model", texts: Iterable[str]) -> list[Any]:
    """The model's label for each text. Labels given in Python may be integers.

    A model fitted with `min_count` has learned what to do with an item it lacks: it is rare.
    """
    from chainlab.datasets import RARE
    from chainlab.datasets.labels import tidy_text

    known = {tidy_text(str(label)): label for label in model.vocabulary}
    known |= {label: label for label in model.vocabulary if isinstance(label, str)}
    return [known.get(text, known.get(tidy_text(text), known.get(RARE, text))) for text in texts]


def _weights(model: "Model") -> "pd.Series | None":
    import pandas as pd

    weights = getattr(model, "weights", None)
    if weights is None:
        return None
    return pd.Series(weights, pd.RangeIndex(1, len(weights) + 1, name="lag"), name="weight")


def _item_shares(trails: "Trails") -> "pd.Series":
    import pandas as pd

    shares = pd.Series(trails.codes).value_counts(normalize=True).head(25)
    shares.index = pd.Index([trails.labels[code] for code in shares.index], name="item")
    return shares.rename("share of all events")

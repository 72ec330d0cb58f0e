"""`chainlab fit`, `score` and `predict`: what comes next in a trail."""

import dataclasses
import functools
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chainlab.cli import options, plots, reading, targets
from chainlab.cli.options import option
from chainlab.cli.output import say, show_facts, show_json, show_table, working
from chainlab.errors import InputError
from chainlab.studies.lamp.methods import METHODS

if TYPE_CHECKING:
    import pandas as pd

    from chainlab.data.trails import Label, Trails
    from chainlab.sequences.arrays import Floats
    from chainlab.sequences.model import Model

_MODEL_SETTINGS = ("order", "smoothing", "iterations", "steps", "units", "device", "seed", "timing")
_MODELS = ", ".join(dict.fromkeys(method.name for method in METHODS.values()))
_ACCURACY_SAMPLE = 2000

ExcludeSeen = Annotated[
    bool, option("Leave out the items that a trail already has.", "--exclude-seen")
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `chainlab fit`.")]


@reading.takes(reading.TRAILS)
def fit(
    ctx: typer.Context,
    path: options.TrailsFile,
    output: Annotated[Path, option("The model file to write.", "--output", "-o", metavar="MODEL")],
    model: Annotated[
        str,
        option(
            f"One of {_MODELS}. blend has the lowest perplexity, and ranker the best top ten "
            "where items seldom repeat."
        ),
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
    timing: Annotated[
        bool | None, option("ranker: use how early or late in trails an item tends to come.")
    ] = None,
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
    settings = {name: ctx.params[name] for name in _MODEL_SETTINGS if ctx.params[name] is not None}
    learner = sequences.create(model, **settings)
    trails = reading.trails(ctx, path, "min_count")
    with working(f"Fitting {model} to {len(trails.codes):,} events"):
        learner.fit(trails)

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
    last: Annotated[
        bool, option("Test only each trail's last item: recall, MRR and NDCG.", "--last")
    ] = False,
    top: Annotated[
        int | None, option("With --last: the lowest rank that counts.", min=1, show_default="10")
    ] = None,
    exclude_seen: ExcludeSeen = False,
    surprise: Annotated[
        Path | None, option("Write each trail's bits an item as CSV.", metavar="FILE")
    ] = None,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """Measure a model on trails: perplexity (lower is better) and accuracy.

    Use trails that the model has not seen. They are read with the --gap, --drop-repeats and
    --ends that the model was fitted with.
    """
    from chainlab import sequences
    from chainlab.sequences.model import perplexity_of

    targets.check([model_path, path], plot, *filter(None, [surprise]))
    if not last:
        options.refuse_unused(ctx, ("top",), "without --last")
    model = sequences.load(model_path)
    trails = _as_known(model, reading.trails(ctx, path, **model.reading))
    with working(f"Scoring {len(trails):,} trails"):
        if last:
            places, chances, known = model.last_items(trails, exclude_seen)
            ranked = _on_last_items(places, top or 10)
        else:
            chances, known = model.probabilities(trails), model.known(trails)
            hits = model.accuracy(trails, limit=min(limit, len(known)), exclude_seen=exclude_seen)
            ranked = {f"top_{n}_accuracy": share for n, share in hits.items()}
            ranked["items_tried_for_accuracy"] = min(limit, len(known))
    facts = {
        "perplexity": perplexity_of(chances),
        "perplexity_of_known_items": perplexity_of(chances[known]),
        "items_scored": len(chances),
        "unknown_share": float((~known).mean()),
    }
    if not known.any():
        warnings.warn(f"The model knows none of the items scored in {path}.", stacklevel=1)
    figure = plots.drawing(
        lambda: plots.surprise(chances, facts["perplexity"]), f"{model_path.name} on {path.name}"
    )

    def write_surprise(file: Path) -> None:
        _csv(_with_ids(model.surprise(trails).reset_index(), trails), file)

    targets.write({plot: figure, surprise: write_surprise})
    (show_json if json else show_facts)(facts | ranked)


@reading.takes(reading.HISTORIES)
def predict(
    ctx: typer.Context,
    model_path: ModelFile,
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="ITEM", help="The trail so far, oldest first."),
    ] = None,
    trails: Annotated[
        Path | None, option("In place of ITEMs: a file of trails so far.", metavar="FILE")
    ] = None,
    output: Annotated[
        Path | None, option("Write the list as CSV.", "--output", "-o", metavar="FILE")
    ] = None,
    exclude_seen: ExcludeSeen = False,
    top: Annotated[int, option("How many items to list for each trail.", min=1)] = 10,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """List the items most likely to come next.

    Put -- before the items if one of them starts with a dash.

    \b
    Example:
    chainlab predict films.model --trails users.txt --exclude-seen -o top10.csv
    """
    from chainlab import sequences
    from chainlab.data.trails import Trails

    targets.check([model_path, trails], plot, *filter(None, [output]))
    if trails and items:
        raise InputError("Give either the items of one trail or --trails FILE, not both.")
    if trails:
        options.refuse_unused(ctx, ("plot",), "with --trails")
    else:
        options.refuse_unused(ctx, tuple(reading.HISTORIES), "without --trails")
    model, items = sequences.load(model_path), items or []
    given = reading.histories(ctx, trails, **model.reading) if trails else None
    histories = _as_known(model, Trails.from_sequences([items]) if given is None else given)
    _warn_of_unknown(model, histories, trails)
    with working("Predicting"):
        table = model.recommend_all(histories, top, exclude_seen)
    table = _with_ids(table, histories) if trails else table[["item", "probability"]]

    title = f"Next after {', '.join(items[-6:])}" if items else "The most frequent items"
    figure = plots.drawing(lambda: plots.bars(table.set_index("item")["probability"]), title)
    targets.write({plot: figure, output: functools.partial(_csv, table)})
    goes_on = not model.reading.get("ends")
    if json:
        history = {} if trails else {"history": items}
        show_json(history | {"next": table, "assumes_the_trail_goes_on": goes_on})
        return
    if not output:
        show_table(table.assign(item=table["item"].map(str)), first=True)
    if goes_on:
        say("These figures assume that the trail goes on. Fit with --ends to learn when it stops.")


def _as_known(model: "Model", trails: "Trails") -> "Trails":
    """The trails with the model's label for each text. Labels given in Python may be integers."""
    from chainlab.datasets.labels import tidy_text

    known: dict[Label, Label] = {tidy_text(str(label)): label for label in model.vocabulary}
    known |= {label: label for label in model.vocabulary if isinstance(label, str)}
    labels = [known.get(text, known.get(tidy_text(str(text)), text)) for text in trails.labels]
    return dataclasses.replace(trails, labels=labels)


def _warn_of_unknown(model: "Model", histories: "Trails", path: Path | None) -> None:
    from chainlab.data.trails import RARE

    known = set(model.vocabulary) - {RARE}
    unknown = [label for label in histories.labels if label not in known]
    if path and unknown:
        share = f"{len(unknown):,} of the {len(histories.labels):,} items in {path}"
        warnings.warn(f'The model does not know {share}, such as "{unknown[0]}".', stacklevel=1)
    for label in () if path else unknown:
        warnings.warn(f'The model does not know "{label}".', stacklevel=1)


def _on_last_items(places: "Floats", top: int) -> dict[str, float]:
    from chainlab.sequences import ranking

    facts: dict[str, float] = {"top": top}
    for name, (mean, error) in ranking.measures(places, top).items():
        facts |= {name: mean, f"{name}_standard_error": error}
    return facts


def _with_ids(table: "pd.DataFrame", trails: "Trails") -> "pd.DataFrame":
    """Put each trail's id in the file, if it has one, after its number in the first column."""
    if trails.ids is not None:
        ids = list(trails.ids)
        table.insert(1, "id", [ids[number] for number in table.iloc[:, 0]])
    return table


def _csv(table: "pd.DataFrame", path: Path) -> None:
    from chainlab.report.tables import write_csv

    write_csv(table, path)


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

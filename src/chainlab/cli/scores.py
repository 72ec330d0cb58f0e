"""`chainlab topk`: the most probable ranking of uncertain scores."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chainlab.cli import options, plots, reading, targets
from chainlab.cli.options import option
from chainlab.cli.output import show_json, show_table, working

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from chainlab.topk import Scores

_SAMPLER_SETTINGS = ("chains", "steps", "seed", "estimator", "samples", "beta")


@reading.takes(reading.SCORES)
def topk(
    ctx: typer.Context,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="SCORES",
            help="A table of id with lower, upper; mean, sd; wins, losses; or stars_1 to stars_5.",
        ),
    ],
    k: Annotated[
        int | None, option("How many places to fill.", "-k", "--k", show_default="5")
    ] = None,
    lowest: Annotated[bool, option("Lowest is best: prices, times.", "--lowest")] = False,
    m: Annotated[int | None, option("List the m best rankings.", "-m", "--m")] = None,
    best_set: Annotated[
        bool, option("Also find the likeliest k in any order.", "--best-set")
    ] = False,
    time_limit: Annotated[
        float | None, option("Seconds for each search.", show_default="60")
    ] = None,
    method: Annotated[
        str | None,
        option(
            "Sample instead of proving: soliman, swap, swap_exp, resample, resample_exp "
            "or resample_all."
        ),
    ] = None,
    chains: Annotated[int | None, option("Sampler: how many chains.")] = None,
    steps: Annotated[int | None, option("Sampler: steps of each chain.")] = None,
    seed: Annotated[int | None, option("Sampler: the random seed.")] = None,
    estimator: Annotated[str | None, option("Sampler: exact, equation3 or equation5.")] = None,
    samples: Annotated[int | None, option("Sampler: draws for an estimate.")] = None,
    beta: Annotated[float | None, option("Sampler: beta of the _exp methods.")] = None,
    top: options.Top = 15,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """Find the most probable top k, and each object's chance of being in it.

    \b
    Example:
    chainlab topk hotels.csv -k 3 --columns id=Hotel,lower=Min,upper=Max
    """
    from chainlab import topk as study

    targets.check([path], plot)
    if method:
        options.refuse_unused(ctx, ("m", "best_set", "time_limit"), "on a sampler")
    else:
        options.refuse_unused(ctx, _SAMPLER_SETTINGS, "without a sampler's --method")
    frame = reading.scores(ctx, path)
    scores = study.Scores.from_frame(frame)
    scores = scores.negated() if lowest else scores
    k = min(5, len(scores)) if k is None else k
    objects = frame.filter(["id", "label"]).set_index("id", drop=False)

    with working(f"Searching for the best {k} of {len(scores):,}"):
        result = _sample(ctx, scores, k, method) if method else _search(ctx, scores, k, m)
    with working("Working out each object's chances"):
        objects["probability"] = study.top_k_probabilities(scores, k).to_numpy()
    likely = objects[objects["probability"] > 0]
    likely = likely.sort_values("probability", ascending=False, kind="stable")

    rows = likely.head(min(max(top, k), plots.MOST_ROWS))
    title = f"{path.name}: chance of each rank{', lowest first' * lowest}"
    targets.write({plot: plots.drawing(lambda: _heat_map(scores, k, rows), title)})
    ranking = objects.loc[list(result["sequence"])]
    if json:
        labels = {"labels": ranking["label"]} if "label" in ranking else {}
        show_json(result | labels | {"in_top_k": likely})
    else:
        _show(result, ranking, likely.head(top))


def _search(ctx: typer.Context, scores: "Scores", k: int, m: int | None) -> dict[str, Any]:
    from chainlab import topk as study

    limit = options.given(ctx, "time_limit")
    if m is None:
        result = _fields(study.solve(scores, k, **limit), "sequence")
    else:
        found = [_fields(one, "sequence") for one in study.best_sequences(scores, k, m, **limit)]
        result = found[0] | {"runners_up": found[1:]}
    if ctx.params["best_set"]:
        result["best_set"] = _fields(study.best_set(scores, k, **limit), "members")
    return result


def _fields(answer: object, objects: str) -> dict[str, Any]:
    names = (objects, "probability", "optimal", "upper_bound", "log_probability")
    return {name: getattr(answer, name) for name in names if hasattr(answer, name)}


def _sample(ctx: typer.Context, scores: "Scores", k: int, method: str) -> dict[str, Any]:
    from chainlab import topk as study

    run = study.sample(scores, k, method=method, **options.given(ctx, *_SAMPLER_SETTINGS))
    return {
        "sequence": run.sequence,
        "probability": run.probability,
        "optimal": False,
        "upper_bound": 1.0,
        "log_probability": study.log_probability(scores, run.sequence),
        "reported": run.reported,
        "rhat": run.rhat,
    }


def _verdict(answer: dict[str, Any]) -> str:
    chance = f"probability {answer['probability']:.4g}"
    if answer["probability"] == 0 and math.isfinite(log := answer.get("log_probability", math.inf)):
        chance = f"probability 10^{log / math.log(10):.1f}"
    if "rhat" in answer:
        return (
            f"{chance}; the sampler reported {answer['reported']:.4g}, R-hat {answer['rhat']:.3g}"
        )
    if answer["optimal"]:
        return f"{chance}, proved"
    return f"{chance}; the search was cut short, and none is above {answer['upper_bound']:.4g}"


def _show(result: dict[str, Any], ranking: "pd.DataFrame", likely: "pd.DataFrame") -> None:
    import pandas as pd

    k = len(ranking)
    ranking, likely = (
        table.round(4).rename(columns={"probability": f"in top {k}"}) for table in (ranking, likely)
    )
    ranking.insert(0, "rank", range(1, k + 1))
    found = "Most probable" if result["optimal"] else "Best found"
    show_table(ranking, f"{found} top {k}, in order ({_verdict(result)})", first=True)
    if others := result.get("runners_up"):
        table = pd.DataFrame(others)
        table["sequence"] = table["sequence"].map(", ".join)
        show_table(table[["probability", "optimal", "sequence"]], "Runners-up")
    if best := result.get("best_set"):
        show_table(pd.DataFrame({"id": best["members"]}), f"In any order ({_verdict(best)})")
    show_table(likely, f"Likeliest to be in the top {k}")


def _heat_map(scores: "Scores", k: int, rows: "pd.DataFrame") -> "Figure":
    from chainlab import topk as study
    from chainlab.studies.topk.answers import captions
    from chainlab.studies.topk.figures import rank_heatmap

    table = study.rank_probabilities(scores, k).loc[rows["id"]]
    names = captions(rows["id"], rows.get("label"))
    return rank_heatmap(table.set_axis(plots.captions(names.values())))

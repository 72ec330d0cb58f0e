"""`chainlab topk`: where each object ranks, and the most probable ranking."""

import functools
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chainlab import checks
from chainlab.cli import options, plots, reading, targets
from chainlab.cli.options import option
from chainlab.cli.output import printable, show_json, show_table, working
from chainlab.studies.topk.methods import METHODS
from chainlab.topk.limits import MAX_K, MAX_LEVEL

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from chainlab.topk import Draws, Scores
    from chainlab.topk.search.results import Answer

Fields = dict[str, Any]  # as --json prints them

_SAMPLER_SETTINGS = ("chains", "steps", "seed", "estimator", "samples", "beta")
# Unless whole rank intervals are asked for, those of many objects are followed only so deep.
_MANY, _DEPTH = 3_000, 500


@reading.takes(reading.SCORES)
def topk(
    ctx: typer.Context,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="SCORES",
            help="A table of id with lower, upper; mean, sd; wins, losses; or stars_1 to stars_5. "
            "With --draws, a column for each object.",
        ),
    ],
    k: Annotated[
        int | None, option("How many places to fill.", "-k", "--k", show_default="5")
    ] = None,
    lowest: Annotated[bool, option("Lowest is best: prices, times.", "--lowest")] = False,
    ranks: Annotated[
        Path | None, option("Write every object's rank interval here, as CSV.", metavar="FILE")
    ] = None,
    rank_level: Annotated[float, option("The chance that a rank interval holds the rank.")] = 0.95,
    m: Annotated[int | None, option("List the m best rankings.", "-m", "--m")] = None,
    best_set: Annotated[
        bool, option("Also find the likeliest k in any order.", "--best-set")
    ] = False,
    time_limit: Annotated[
        float | None, option("Seconds for each search.", show_default="60")
    ] = None,
    method: Annotated[
        str | None, option(f"Sample instead of proving: {', '.join(METHODS)}.")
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
    heat_map: Annotated[
        Path | None, option("Draw each object's chance of each rank up to k.", metavar="FILE")
    ] = None,
) -> None:
    """Find each object's rank interval and chance of the top k, and the most probable top k.

    \b
    Example:
    chainlab topk hotels.csv -k 3 --columns id=Hotel,lower=Min,upper=Max
    """
    from chainlab.datasets import description_of
    from chainlab.report.tables import write_csv
    from chainlab.topk import Draws
    from chainlab.topk.scores.tables import as_scores

    targets.check([path], plot, *filter(None, [ranks, heat_map]))
    targets.check([path], heat_map)
    checks.number("--rank-level", rank_level, above=0, most=MAX_LEVEL)
    if method:
        options.refuse_unused(ctx, ("m", "best_set", "time_limit"), "on a sampler")
    else:
        options.refuse_unused(ctx, _SAMPLER_SETTINGS, "without a sampler's --method")
    frame = reading.scores(ctx, path)
    scores, read = as_scores(frame, lowest), description_of(frame)
    drawn = isinstance(scores, Draws)
    k = scores.check_k(min(5, len(scores)) if k is None else k, len(scores))

    result: Fields = {}
    if k <= MAX_K or method or m is not None or best_set or heat_map:
        with working(f"Searching for the best {k} of {len(scores):,}"):
            result = _sample(ctx, scores, k, method) if method else _search(ctx, scores, k, m)
    with working("Working out where each object ranks"):
        whole = bool(drawn or ranks or plot or len(scores) <= max(_MANY, k + _DEPTH))
        depth = None if whole else max(_DEPTH, k)
        objects = _objects(scores, k, rank_level, depth)
    if not drawn and "label" in frame:
        objects.insert(1, "label", frame.set_index("id")["label"])
    likely = objects[objects["in_top_k"] > 0].sort_values(
        "in_top_k", ascending=False, kind="stable"
    )

    most, order = min(max(top, k), plots.MOST_ROWS), ", lowest first" * lowest
    targets.write(
        {
            ranks: functools.partial(write_csv, objects),
            plot: plots.drawing(
                lambda: _interval_plot(objects.head(most), k),
                f"{path.name}: {100 * rank_level:g}% rank intervals{order}",
            ),
            heat_map: plots.drawing(
                lambda: _heat_map(scores, k, likely.head(most)),
                f"{path.name}: chance of each rank{order}",
            ),
        }
    )
    if json:
        if result and "label" in objects:
            result["labels"] = objects.loc[list(result["sequence"]), "label"]
        likely = likely.filter(["id", "label", "in_top_k", *["error"] * drawn])
        result["in_top_k"] = likely.rename(columns={"in_top_k": "probability"})
        show_json(result | ({"ranks": objects} if whole else {}) | {"read": read})
        return
    print(printable(f"{len(scores):,} objects{order}. Scores: {read['scores']}"))
    hidden = ["ruled_out"] if drawn else ["ruled_out", "error"]
    shown = objects.drop(columns=hidden).round(4)
    shown = shown.rename(columns={"in_top_k": f"in top {k}"})
    brief = shown.filter(["id", "label", f"in top {k}", "error"])
    leaders = shown.head(top).copy()
    for name in ("median", "best", "worst"):
        if depth and (beyond := leaders[name] > depth).any():
            leaders[name] = leaders[name].astype(str).mask(beyond, f">{depth}")
    show_table(leaders, f"Rank intervals ({100 * rank_level:g}%; rank 1 is the top)")
    print(_ruled_out(objects, k, top, drawn))
    # A very uncertain object may have a poor median rank and yet a good chance.
    contenders = likely.index[likely["in_top_k"] >= 1e-3][:top]
    if not contenders.isin(leaders.index).all():
        show_table(brief.loc[likely.index[:top]], f"Likeliest to be in the top {k}")
    _show_search(result, brief)


def _objects(scores: "Scores | Draws", k: int, level: float, depth: int | None) -> "pd.DataFrame":
    """A row an object, strongest first, under the column names of --ranks."""
    from chainlab.studies.topk.answers import intervals_table

    table = intervals_table(scores, k, level, depth)
    table = table.rename(columns={"chance of top k": "in_top_k", "ruled out": "ruled_out"})
    table.insert(0, "id", table.index)
    return table


def _search(ctx: typer.Context, scores: "Scores | Draws", k: int, m: int | None) -> Fields:
    from chainlab.topk import best_sequences, best_set

    limit = options.given(ctx, "time_limit")
    found = best_sequences(scores, k, 1 if m is None else m, **limit)
    result, *others = ({"sequence": one.sequence} | _fields(one) for one in found)
    if m is not None:
        result["runners_up"] = others
    if ctx.params["best_set"]:
        best = best_set(scores, k, **limit)
        result["best_set"] = {"members": best.members} | _fields(best)
    return result


def _fields(answer: "Answer") -> Fields:
    names = ["probability", "optimal", "upper_bound", "log_probability", "log_upper_bound"]
    return {name: getattr(answer, name) for name in names + ["error"] * bool(answer.error)}


def _sample(ctx: typer.Context, scores: "Scores | Draws", k: int, method: str) -> Fields:
    from chainlab.topk import log_probability, sample
    from chainlab.topk.scores.tables import independent_scores

    settings = options.given(ctx, *_SAMPLER_SETTINGS)
    run = sample(independent_scores(scores), k, method=method, **settings)
    return {
        "sequence": run.sequence,
        "probability": run.probability,
        "optimal": False,
        "upper_bound": 1.0,
        "log_probability": log_probability(scores, run.sequence),
        "reported": run.reported,
        "rhat": run.rhat,
    }


def _ruled_out(objects: "pd.DataFrame", k: int, top: int, drawn: bool) -> str:
    out, error = objects[objects["ruled_out"]], objects["error"].max()
    lines = [f"Ruled out of the top {k} (best rank above {k}): {len(out):,} of {len(objects):,}."]
    if (places := out["in_top_k"].sum()) >= 0.1:
        lines.append(f"Each is unlikely, but together they can expect {places:.1f} of the places.")
    if not drawn and error > 1e-4:
        lines.append(f"The chances may be off by {error:.1g}.")
    if len(objects) > top:
        lines.append("--ranks FILE lists every object.")
    return "\n".join(lines)


def _chance(log: float) -> str:
    """A probability, also one that is too small for a float."""
    return f"10^{log / math.log(10):.1f}" if -math.inf < log < -700 else f"{math.exp(log):.4g}"


def _verdict(answer: Fields) -> str:
    chance = f"probability {_chance(answer['log_probability'])}"
    if "rhat" in answer:
        return (
            f"{chance}; the sampler reported {answer['reported']:.4g}, R-hat {answer['rhat']:.3g}"
        )
    if "error" in answer:
        lead = "clearly ahead of" if answer["optimal"] else "the draws are too few to tell it from"
        return f"{chance}, standard error {answer['error']:.2g}; {lead} the next"
    if answer["optimal"]:
        return f"{chance}, proved"
    bound = _chance(answer["log_upper_bound"])
    return f"{chance}; the search was cut short, and none is above {bound}"


def _show_search(result: Fields, objects: "pd.DataFrame") -> None:
    import pandas as pd

    if not result:
        print(f"\nThe most probable order is sought only for k up to {MAX_K}.")
        return
    ranking = objects.loc[list(result["sequence"])]
    ranking.insert(0, "rank", range(1, len(ranking) + 1))
    found = "Most probable" if result["optimal"] else "Best found"
    show_table(ranking, f"{found} top {len(ranking)}, in order ({_verdict(result)})")
    if others := result.get("runners_up"):
        table = pd.DataFrame(others)
        table["probability"] = table["log_probability"].map(_chance)
        table["sequence"] = table["sequence"].map(", ".join)
        show_table(table.filter(["probability", "error", "optimal", "sequence"]), "Runners-up")
    if best := result.get("best_set"):
        show_table(objects.loc[list(best["members"])], f"In any order ({_verdict(best)})")


def _names(rows: "pd.DataFrame") -> list[str]:
    from chainlab.studies.topk.answers import captions

    labels = rows["label"].tolist() if "label" in rows else None
    return plots.captions(captions(rows["id"].tolist(), labels).values())


def _interval_plot(rows: "pd.DataFrame", k: int) -> "Figure":
    from chainlab.studies.topk.figures import rank_intervals

    table = rows.rename(columns={"in_top_k": "chance of top k", "ruled_out": "ruled out"})
    return rank_intervals(table.assign(object=_names(rows)).reset_index(drop=True), k)


def _heat_map(scores: "Scores | Draws", k: int, rows: "pd.DataFrame") -> "Figure":
    from chainlab.studies.topk.figures import rank_heatmap
    from chainlab.topk import rank_probabilities

    return rank_heatmap(rank_probabilities(scores, k).loc[rows.index].set_axis(_names(rows)))

"""The top-k study as the workflow sees it: its settings, figures and tables."""

from typing import Any

from chainlab.report.exhibits import Exhibit
from chainlab.studies.topk.config import (
    KIND,
    PAIRS,
    Settings,
    datasets,
    generated,
    noisy,
    query,
    ranked,
    sampled,
    titles,
)

__all__ = ["KIND", "Settings", "datasets", "evidence", "exhibits"]


def evidence(config: Any) -> list[str]:
    return ["runs"] if sampled(config.topk) else []


def exhibits(config: Any) -> list[Exhibit]:
    settings = config.topk
    found = [exhibit for name in ranked(config) for exhibit in _ranking(settings, name)]
    found.append(
        Exhibit(
            "optima",
            "The most probable top k of each data set",
            "Found by branch and bound with exact Pr. Where the time limit stopped the proof, no "
            "sequence is more probable than the upper bound.",
            _ks(settings, settings.datasets),
            settings.datasets,
        )
    )
    if names := list(generated(config)):
        caption = (
            "Each score is uniform on its median plus or minus half its width. G(mean, sd) is a "
            "normal truncated to [0, 1]; the last two columns are measured on the generated data."
        )
        title, sizes = "The generated data sets", f"{len(names)} data sets"
        found.append(Exhibit("table1-distributions", title, caption, sizes, names, "Table 1"))
    return found + (_curves(settings) + _comparisons(config) if sampled(settings) else [])


def _ks(settings: Settings, names: list[str]) -> str:
    return "k = " + " or ".join(map(str, sorted({query(settings, name)["k"] for name in names})))


def _sizes(settings: Settings, *, second: bool = False) -> str:
    """The sizes of the grid, or of the second experiment under an estimator."""
    part, names = (settings.noisy, noisy(settings)) if second else (settings, sampled(settings))
    pr = f"Equation {part.estimator[-1]} with S = {settings.samples:,}"
    return (
        f"{_ks(settings, names)}, {settings.chains} chains of {part.steps:,} steps, "
        f"{len(part.seeds)} seed{'s' * (len(part.seeds) > 1)}, "
        f"{'exact Pr' if part.estimator == 'exact' else pr}"
    )


def _ranking(settings: Settings, name: str) -> list[Exhibit]:
    asked = query(settings, name)
    sizes = f"k = {asked['k']}, {'lowest' if asked['lowest'] else 'highest'} score first"
    rows = [
        (
            "sequences",
            "The most probable sequences",
            "The chance that exactly these objects come first, in exactly this order.",
            "",
        ),
        (
            "set",
            "The most probable top-k set",
            "The objects that are likeliest to fill the first k ranks together, in any order.",
            "",
        ),
        (
            "ranks",
            "Each object's chance of each rank",
            "For the objects that are likeliest to be in the top k. The last column is that "
            "chance, the sum of the row.",
            "ranks",
        ),
    ]
    return [
        Exhibit(f"{stem}-{name}", f"{title}: {name}", caption, sizes, [name], draw=draw)
        for stem, title, caption, draw in rows
    ]


def _curves(settings: Settings) -> list[Exhibit]:
    bands = "Lines are means over seeds and bands span them."
    best = f"The highest probability that any chain has reported. {bands} The dashed line is the "
    best += "optimum" if settings.estimator == "exact" else "optimum, which only noise can exceed"
    rhat = (
        "Gelman and Rubin's R-hat on the probability of the current sequence, over all steps so "
        f"far. {bands} Chains that have mixed lie under the dashed line at 1.1; values above 100, "
        "as of chains stuck apart, are drawn at 100"
    )
    rows = [
        ("figure2-swap", "Swap and SwapEXP", best, "curves"),
        ("figure3-resample", "ReSample and ReSampleEXP", best, "curves"),
        ("figure4-samplers", "The best probability found by each sampler", best, "curves"),
        ("figure5-convergence", "Convergence of the chains", rhat, "convergence"),
    ]
    sizes, names = _sizes(settings), sampled(settings)
    return [
        Exhibit(name, title, f"{caption}.", sizes, names, f"Figure {name[6]}", draw)
        for name, title, caption, draw in rows
        if set(PAIRS.get(name[:7], ())) <= set(settings.samplers)
    ]


def _comparisons(config: Any) -> list[Exhibit]:
    settings = config.topk
    names, again = sampled(settings), noisy(settings)
    sizes = both = _sizes(settings)
    if again:
        both += f"; on {len(again)} of the data sets also {_sizes(settings, second=True)}"
    growth, distance = settings.growth, settings.distance
    found = [
        Exhibit(
            "share-of-optimum",
            "Each sampler's answer as a share of the optimum",
            "The exact Pr of the answer so far, as a mean over data sets; bands span the seeds. "
            "An evaluation is a sequence whose Pr was not yet cached: the paper's main cost.",
            sizes,
            names,
            draw="shares",
        ),
        Exhibit(
            "reported-and-worth",
            "What each sampler reports, and what its sequence is worth",
            "A sampler keeps its highest noisy estimate, so the more sequences it tries, the "
            "luckier the value it reports. Worth is the exact Pr of the same sequence. Values "
            "under 0.01 are drawn at 0.01.",
            _sizes(settings, second=bool(again)),
            again or names,
            draw="reported_and_worth",
        ),
        Exhibit(
            "samplers",
            "The samplers at their last step",
            "Means over data sets and seeds. Worth is the exact Pr of the answer.",
            both,
            names,
        ),
        Exhibit(
            "wins",
            "Wins, ties and losses between samplers",
            "By the exact Pr of the two answers for one data set and seed, from the same initial "
            "states. A difference under one part in 100,000 is a tie.",
            both,
            names,
        ),
        Exhibit(
            "distance-from-pr",
            "Do the samplers visit sequences in proportion to Pr?",
            "Total variation distance between Pr and the last states of independent chains. True "
            "draws from Pr stay under the last column 99 times in 100.",
            f"5 intervals, k = 2, {distance.chains:,} chains of {distance.steps:,} steps",
        ),
        Exhibit(
            "table2-growth-timing",
            "Time to propose a state",
            "The published worst case beside our mean time on scores like data set 13's, with no "
            "Pr computed. An exponent is the slope of log time: 0 is constant and 1 is linear. "
            "Our ReSampleAll draws only the scores that come near the top k.",
            f"n = {growth.n[0]:,} to {growth.n[-1]:,}, k = {growth.k[0]} to {growth.k[-1]}",
            source="Table 2",
        ),
        Exhibit(
            "table3-step-timing",
            "Time of a step",
            "CPU time of one step of one chain on this machine, as a mean over runs. The "
            "published times are for Equation 5, on a machine that the paper does not name.",
            both,
            names,
            "Table 3",
        ),
    ]
    possible = {
        "reported-and-worth": again or settings.estimator != "exact",
        "wins": len(titles(settings)) > 1,
        # These two make their own scores, so a run on a user's data alone leaves them out.
        "distance-from-pr": settings.samplers and generated(config),
        "table2-growth-timing": settings.samplers and generated(config),
    }
    return [exhibit for exhibit in found if possible.get(exhibit.name, True)]

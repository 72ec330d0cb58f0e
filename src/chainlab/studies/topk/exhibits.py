"""The top-k study's figures and tables, and the evidence for its claims."""

from chainlab.report.exhibits import Exhibit
from chainlab.report.text import counted
from chainlab.studies.topk.config import Settings, methods
from chainlab.studies.topk.runs import (
    PAIRS,
    checked,
    generated,
    query,
    ranked,
    sampled,
    suffixes,
    timed,
)
from chainlab.workflow.study import Setup

_SKIPPED = (
    " Our estimators skip the draws that add nothing to the sum. The estimates have the same "
    "distribution, but cost far less than S draws, and less for some sequences than for others."
)
_PUBLISHED_TIMES = " The published times are for Equation 5, on a machine that is not named."


def evidence(setup: Setup[Settings]) -> list[str]:
    if not (sampled(setup) and setup.reproduces):
        return []
    return ["runs", *(["table2-growth-timing"] if timed(setup) else [])]


def exhibits(setup: Setup[Settings]) -> list[Exhibit]:
    settings = setup.settings
    found = [exhibit for name in ranked(setup) for exhibit in _ranking(settings, name)]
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
    if names := list(generated(setup)):
        caption = (
            "Each score is uniform on its median plus or minus half its width. G(mean, sd) is a "
            "normal truncated to [0, 1]; the last two columns are measured on the generated data."
        )
        title, sizes = "The generated data sets", f"{len(names)} data sets"
        found.append(Exhibit("table1-distributions", title, caption, sizes, names, "Table 1"))
    return found + (_samplers(setup) if sampled(setup) else [])


def _ks(settings: Settings, names: list[str]) -> str:
    return "k = " + " or ".join(map(str, sorted({query(settings, name)["k"] for name in names})))


def _estimators(settings: Settings, names: list[str]) -> str:
    return " and ".join(
        "exact Pr" if name == "exact" else f"Equation {name[-1]} with S = {settings.samples:,}"
        for name in names
    )


def _sizes(setup: Setup[Settings], estimators: list[str]) -> str:
    settings = setup.settings
    return (
        f"{_ks(settings, sampled(setup))}, {settings.chains} chains of {settings.steps:,} steps, "
        f"{counted(len(settings.seeds), 'seed')}, {_estimators(settings, estimators)}"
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
    level = f"{100 * settings.ranking.level:g}%"
    intervals = [
        Exhibit(
            f"intervals-{name}",
            f"Each object's rank interval: {name}",
            f"An object's rank lies from best to worst with a chance of at least {level}; rank 1 "
            "is the top. It is ruled out of the top k if even its best rank is outside it.",
            sizes,
            [name],
        ),
        Exhibit(
            f"rank-intervals-{name}",
            f"The leaders' rank intervals: {name}",
            f"A marker is an object's median rank, and its line the {level} interval. Where "
            "intervals overlap, the order is uncertain.",
            f"{sizes}, the {settings.ranking.objects} objects likeliest to be in the top k",
            [name],
            draw="rank_intervals",
            options={"k": asked["k"], "rows": settings.ranking.objects},
            note=f"{name}: {level} rank intervals",
            table=f"intervals-{name}",
        ),
    ]
    return intervals + [
        Exhibit(f"{stem}-{name}", f"{title}: {name}", caption, sizes, [name], draw=draw, note=name)
        for stem, title, caption, draw in rows
    ]


def _samplers(setup: Setup[Settings]) -> list[Exhibit]:
    each = suffixes(setup.settings).items()
    return [e for pair in each for e in _curves(setup, *pair)] + _comparisons(setup)


def _curves(setup: Setup[Settings], estimator: str, suffix: str) -> list[Exhibit]:
    settings = setup.settings
    bands = "Lines are means over seeds, and the whiskers at the markers span them."
    best = f"The highest probability that any chain has reported. {bands} Each panel's unit is "
    best += "in its corner. The thin dashed line is the "
    best += "optimum" if estimator == "exact" else "optimum, which only noise can exceed"
    rhat = (
        "Gelman and Rubin's R-hat on the probability of the current sequence, over all steps so "
        f"far. {bands} The axis is logarithmic in R-hat - 1, and values beyond its ends are drawn "
        "at them. Chains that have mixed lie under the thin dashed line at 1.1"
    )
    shares = (
        "The exact Pr of the answer so far, as a mean over data sets; whiskers span the seeds. "
        "An evaluation is a sequence whose Pr was not yet cached, which is a sampler's main cost"
    )
    rows = [
        ("figure2-swap", "Swap and SwapEXP", best, "curves"),
        ("figure3-resample", "ReSample and ReSampleEXP", best, "curves"),
        ("figure4-samplers", "The best probability found by each sampler", best, "curves"),
        ("figure5-convergence", "Convergence of the chains", rhat, "convergence"),
        ("share-of-optimum", "Each sampler's answer as a share of the optimum", shares, "shares"),
    ]

    def source(name: str) -> str:
        return f"Figure {name[6]}" if name.startswith("figure") and setup.reproduces else ""

    sizes, names = _sizes(setup, [estimator]), sampled(setup)
    way = _estimators(settings, [estimator])
    return [
        Exhibit(
            name + suffix,
            f"{title}, with {way.partition(' with')[0]}",
            f"{caption}.",
            *(sizes, names, source(name), draw),
            note=f"Estimator: {way}",
        )
        for name, title, caption, draw in rows
        if set(PAIRS.get(name[:7], ())) <= set(settings.samplers)
    ]


def _comparisons(setup: Setup[Settings]) -> list[Exhibit]:
    settings = setup.settings
    names, noisy = sampled(setup), [name for name in settings.estimator if name != "exact"]
    both = _sizes(setup, list(settings.estimator))
    growth, distance = settings.growth, settings.distance
    found = [
        Exhibit(
            "reported-and-worth",
            "What each sampler reports, and what its sequence is worth",
            "A sampler keeps its highest noisy estimate, so the more sequences it tries, the "
            "luckier the value it reports. Worth is the exact Pr of the same sequence. A point "
            "is one data set and seed. Values under 0.01 are drawn at 0.01.",
            _sizes(setup, list(noisy)),
            names,
            draw="reported_and_worth",
            note=f"Estimator: {_estimators(settings, list(noisy))}",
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
            "CPU time of one step of one chain on this machine, as a mean over runs."
            + _SKIPPED * bool(noisy)
            + _PUBLISHED_TIMES * bool(generated(setup)),
            both,
            names,
            "Table 3" if generated(setup) else "",
        ),
    ]
    possible = {
        "reported-and-worth": noisy,
        "wins": len(methods(settings)) > 1,
        "distance-from-pr": checked(setup),
        "table2-growth-timing": timed(setup),
    }
    return [exhibit for exhibit in found if possible.get(exhibit.name, True)]

"""The inversion study's figures and tables, and the evidence for its claims."""

from chainlab.report.exhibits import Exhibit
from chainlab.studies.inversion.config import Settings
from chainlab.studies.inversion.runs import changed_in, planted_in, slide_row
from chainlab.workflow.study import Setup

_ANSWERS = {"assumptions": 0, "ranking": 1, "quality": 2, "what_if": 3}
"""What comes first for a graph of the user's."""


def evidence(setup: Setup[Settings]) -> list[str]:
    names = {exhibit.name for exhibit in exhibits(setup)}
    tables = ("rmse", "solvers", "recovery", "theorems") if setup.reproduces else ()
    return [name for name in tables if name in names]


def exhibits(setup: Setup[Settings]) -> list[Exhibit]:
    settings = setup.settings
    names, planted = settings.datasets, planted_in(setup)
    sizes = "the table of graphs gives each one's nodes, edges and visits"
    seeded = f"{len(settings.seeds)} seed{'s' * (len(settings.seeds) > 1)}; {sizes}"
    solved = (
        f"epsilon = {settings.convergence.epsilon}, at most "
        f"{settings.convergence.max_iterations:,} iterations; {sizes}"
    )
    # A plain graph may come without observed transitions; its row in the tables then says so.
    observed = [
        name for name in names if setup.catalogue[name].format != "graph" or name in planted
    ]
    traced = names if settings.convergence.solvers else []
    hidden = observed if settings.held_out.links else []
    described = [
        ("assumptions", "What was assumed", names, sizes, "", ""),
        ("graphs", "The graphs and their diagnosis", names, "as shown", "Datasets slide", ""),
        ("rmse", "RMSE relative to Popularity", names, seeded, "Results slide", ""),
        (
            "rmse_bars",
            "RMSE relative to Popularity",
            names if observed else [],
            seeded,
            "Results slide",
            "draw_rmse",
        ),
        ("likelihood", "Log-likelihood of a transition", names, seeded, "", ""),
        (
            "convergence",
            "Convergence of the solvers",
            traced,
            solved,
            "Convergence slide",
            "draw_convergence",
        ),
        ("solvers", "Where each solver stopped", traced, solved, "", ""),
        ("planted", "Fitted against planted scores", planted, sizes, "", "draw_planted"),
        ("recovery", "Recovery of planted scores", planted, sizes, "", ""),
        ("quality", "Popular by quality or by position?", names, sizes, "", "draw_ranking"),
        ("ranking", "The best and the most visited nodes", names, sizes, "", ""),
        ("what_if", "What if the links change", list(changed_in(setup)), sizes, "", ""),
        ("hidden_links", "Flows on hidden links", hidden, seeded, "", ""),
    ]
    captions = dict(CAPTIONS)
    if compared := [name for name in names if slide_row(setup, name)]:
        captions["rmse"] += (
            " Published figures belong to the slide's real data, and a synthetic look-alike "
            "neither confirms nor refutes them. The slides do not define their RMSE: we chose this "
            "one because it comes closest to their Wiki row."
        )
    if any(setup.catalogue[name].origin == "real" for name in compared):
        captions["rmse_bars"] += " Diamonds mark the slide's figures, on real data only."
    options = {"convergence": {"epsilon": settings.convergence.epsilon}}
    found = [
        Exhibit(
            *(name, title, captions[name], used, shown),
            source if setup.reproduces else "",
            draw,
            options.get(name, {}),
        )
        for name, title, shown, used, source, draw in described
        if shown
    ]
    if any(map(setup.is_own, names)):
        found.sort(key=lambda exhibit: _ANSWERS.get(exhibit.name, len(_ANSWERS)))
    if setup.reproduces:
        title, used = "Feasibility and uniqueness", "20 random graphs of 8 nodes for each check"
        found.append(Exhibit("theorems", title, CAPTIONS["theorems"], used, (), "Theorem slides"))
    return found


CAPTIONS = {
    "assumptions": "Visits alone cannot show whether these hold. The remedy is the input that "
    "would remove or test each one.",
    "what_if": "The nodes whose visits change most when the links change and the scores stay.",
    "hidden_links": "Each method is fitted without a share of the used links and their clicks. The "
    "links are then added back, and each source's observed departures are split by the scores. The "
    "error is the sum of the flows' absolute errors over the sum of the observed flows; lower is "
    "better. sd is its spread over seeds.",
    "theorems": "For feasibility, the slides' algorithm is judged by a linear program, and the "
    "error is its total error. For uniqueness, the error is how far the fitted log scores are from "
    "any multiple of planted ones that give the same visits.",
    "graphs": "Scores compare only within a group of nodes that compete for the same sources. "
    "Nodes that are not in the graph, or have no in-link, or no rival, are left unranked. The "
    "residual is the largest relative error of a node's visits.",
    "rmse": "The error of the predicted against the observed transition probabilities, with each "
    "edge weighted by its source's departures; lower is better. sd is the spread over resamples of "
    "the sources.",
    "rmse_bars": "Bars and numbers are the table's RMSE; lower is better. Whiskers are one "
    "standard deviation over resamples of the sources.",
    "likelihood": "The mean log-probability of an observed transition, in nats; higher is better. "
    "Held-out figures come from a fit, with a prior, to the remaining transitions, and sd is their "
    "spread over seeds. They need a graph known beforehand and visits counted from those "
    "transitions.",
    "convergence": "The largest share of its visits that any node lacks. The slides' algorithm "
    "stops when this reaches epsilon, though a node may then have far too many. The other solvers "
    "go on below the axis. A round counts as one pass, though the slides' algorithm also solves an "
    "equation for every underweight node.",
    "solvers": "Newton and plain scaling stop at the tolerance, and the slides' algorithm when no "
    "node is underweight. RMSE is relative to Popularity, and is blank if a solver gave up.",
    "planted": "A random sample of the busiest group's nodes that equal scores would give at least "
    "10 visits; the correlations are over all of those. Each quantity is divided by its geometric "
    "mean, so perfect recovery is the diagonal. The generated choices also follow affinities and "
    "the order of options, which no score explains.",
    "recovery": "Spearman's correlation between each method's scores and the planted ones, over "
    "nodes that equal scores would give at least 10 visits.",
    "quality": "A random sample of the busiest group, and its leaders by name; the correlation is "
    "over the whole group. Position is the visits that a node would get if all scores were equal. "
    "Nodes to the right are popular because of what links to them; those at the top, because they "
    "are chosen when offered.",
    "ranking": "Within a group, nodes are ranked by the lower end of their score's 95% interval, "
    "and those with under 5 visits over links come last. Position is the visits that a node would "
    "get if all scores were equal.",
}

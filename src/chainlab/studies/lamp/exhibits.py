"""The LAMP study's figures and tables, and the evidence for its claims."""

from chainlab.report.exhibits import Exhibit
from chainlab.studies.lamp.benchmark import PUBLISHED
from chainlab.studies.lamp.config import LONG_BUDGET, Settings, TheorySettings, methods
from chainlab.studies.lamp.methods import METHODS
from chainlab.studies.lamp.runs import folds_of, tests_last_items
from chainlab.workflow.study import Setup

THEORY = {
    "steady_state": "Steady State of LAMP",
    "exponents": "Exponent Processes",
    "mixing": "LAMP Mixing",
    "expressivity": "Expressivity and Evolution of LAMP",
}
"""The tables on the theorems, each with its slide."""
AUTHORS_FITS = ("lamp_authors", "lamp_weight_only", "lamp_initial")
IN_THE_SLIDES = (*AUTHORS_FITS, "ngram", "kneser_ney")
"""The models of the slides' curves."""
_WHISKERS = "Whiskers are one standard deviation over folds and seeds, if there are several."
_APART = "Markers are set slightly apart sideways, so that equal models do not hide each other."


def evidence(setup: Setup[Settings]) -> list[str]:
    """The next-item benchmark is no part of the slides, so alone it tests none of their claims."""
    if not setup.reproduces or tests_last_items(setup) == setup.datasets:
        return []
    return ["test_perplexity", "lag_weights", "sizes", "lstm_timing", *THEORY]


def exhibits(setup: Setup[Settings]) -> list[Exhibit]:
    curves, every = _curves(setup), _every_model(setup)
    leading = curves[:1] + every + curves[1:] if setup.reproduces else every + curves
    theory = _on_theory(setup.settings.theory) if evidence(setup) else []
    return _next_item(setup) + leading + _lag_weights(setup) + _tables(setup) + theory


def _sizes(setup: Setup[Settings]) -> str:
    settings = setup.settings
    folds = max(folds_of(setup, name) for name in setup.datasets)
    sizes = f"seeds: {len(settings.seeds)}, folds: {'up to ' * (folds > 1)}{folds}"
    if any(model.startswith("lstm") for model in settings.models):
        lstm = settings.lstm
        sizes += f"; LSTM of {lstm.units} units, {lstm.steps:,} and "
        sizes += f"{lstm.steps * LONG_BUDGET:,} steps of 512 items"
    return sizes


def _slide(setup: Setup[Settings], title: str) -> str:
    return f'Slides, "{title}"' if evidence(setup) else ""


def _with_curves(settings: Settings) -> list[str]:
    """The models that run at several orders."""
    several = len({*settings.orders, settings.order}) > 1
    return [key for key, model in methods(settings).items() if model.curve and several]


def _curves(setup: Setup[Settings]) -> list[Exhibit]:
    """The slides' comparison, or without its models, those that there are."""
    settings, curves = setup.settings, _with_curves(setup.settings)
    if not curves:
        return []
    models = [key for key in curves if key in IN_THE_SLIDES] or curves
    closer = [key for key in models if key in AUTHORS_FITS]
    options = {
        "models": [*models, *settings.own_models],
        "closer": closer if 1 < len(closer) < len(models) else [],
    }
    captions = {
        "test": "Lower is better. Order is the number of past items that a model sees."
        + " A model of your own runs once, and is a level line." * bool(settings.own_models)
        + f" {_APART} {_WHISKERS}",
        "train": "The same models on the data they were fitted to. A curve that falls here while "
        "it rises on test data is overfitting.",
    }
    sizes = {"test": "", "train": f"about {settings.train_items:,} items at most, "}
    return [
        Exhibit(
            f"{part}_perplexity",
            f"{name} perplexity against order",
            captions[part],
            sizes[part] + _sizes(setup),
            setup.datasets,
            _slide(setup, "Total Perplexity"),
            "perplexity",
            options,
            f"{name} data",
        )
        for part, name in (("test", "Test"), ("train", "Training"))
    ]


def _every_model(setup: Setup[Settings]) -> list[Exhibit]:
    """Without curves there is one figure of test perplexity, and it has the plain name."""
    settings, curves = setup.settings, _with_curves(setup.settings)
    ours = [key for key in curves if key not in IN_THE_SLIDES]
    rivals = [key for key in curves if key in ("lamp_authors", "kneser_ney")]
    return [
        Exhibit(
            "test_perplexity" + "-all" * bool(curves),
            "Test perplexity of every model",
            "Lower is better."
            + " Beside each ranking, a few of the models at every order." * bool(ours)
            + f" {_WHISKERS}",
            f"order {settings.order}, {_sizes(setup)}",
            setup.datasets,
            draw="all_models",
            options={"curves": ours and ours + rivals, "order": settings.order},
            note=f"Test data; ranked at order {settings.order}",
            table="test_perplexity",
        )
    ]


def _lag_weights(setup: Setup[Settings]) -> list[Exhibit]:
    """The authors' fits first. Ours has a second figure, beside their main one."""
    settings = setup.settings
    lamps = [key for key in settings.models if METHODS[key].name == "lamp"]
    theirs = [key for key in lamps if key in AUTHORS_FITS]
    ours = [key for key in lamps if key not in AUTHORS_FITS[1:]]
    shown = {"": (theirs or lamps, "")}
    if theirs and theirs != lamps:
        shown["-ours"] = ours, ", by our fit"
    return [
        Exhibit(
            f"lag_weights{suffix}",
            f"LAMP's lag weights{whose}",
            "The chance that the next item is drawn from the row of the item so many steps back. "
            f"All weight on lag 1 is a first-order chain. {_APART}",
            f"order {settings.order}",
            setup.datasets,
            _slide(setup, "learned weight distribution") if models == theirs else "",
            "lag_weights",
            {"models": models},
            table="lag_weights",
        )
        for suffix, (models, whose) in shown.items()
        if models
    ]


def _next_item(setup: Setup[Settings]) -> list[Exhibit]:
    names, unseen = tests_last_items(setup), setup.settings.exclude_seen
    quoted = unseen and any(name.lower() == known for name in names for known, _ in PUBLISHED)
    protocol = (
        f"Each trail's last item is ranked among all items{' that it has not had' * unseen}, and "
        "ties count against the model. Leaving out only last items lets any model see what came "
        "later in other trails."
    ) + " Published figures are quoted, not rerun." * quoted
    sizes = f"seeds: {len(setup.settings.seeds)}"
    figure = Exhibit(
        "next_item_ndcg",
        "Ranking the next item",
        f"Higher is better. Whiskers are 1.96 standard errors over trails. {protocol}",
        sizes,
        names,
        draw="next_item",
        table="next_item",
    )
    caption = f"se is the standard error over trails. {protocol}"
    table = Exhibit("next_item", "Ranking the next item: all measures", caption, sizes, names)
    return [figure, table] if names else []


def _tables(setup: Setup[Settings]) -> list[Exhibit]:
    settings, names = setup.settings, setup.datasets
    at_order = f"order {settings.order}, {_sizes(setup)}"
    lstm = any(METHODS[key].name == "lstm" for key in settings.models)
    timing = "CPU time on this machine." + lstm * (
        f" The long LSTM takes {LONG_BUDGET} times the steps of the short one, but not "
        f"{LONG_BUDGET} times the seconds, which include compiling it."
    )
    timing += bool(evidence(setup)) * (
        " Published figures are for the authors' own data, vocabulary and LSTM, so only their "
        "ranking compares with ours."
    )
    return [
        Exhibit(
            "comparison",
            "Perplexity and accuracy of every model",
            "Accuracy is the share of test items that are the model's first suggestion, or among "
            "its first ten. The rare and the unknown item are never suggested, so they are misses. "
            "Perplexity on known items leaves them out.",
            f"accuracy on up to {settings.accuracy_items:,} test items, {at_order}",
            names,
        ),
        Exhibit(
            "lstm_timing",
            "LAMP against the LSTM, with training times" if lstm else "Training times",
            timing,
            at_order,
            names,
            _slide(setup, "Comparison with LSTMs") if lstm else "",
        ),
        Exhibit(
            "sizes",
            "The trails",
            "An event is an item that is not the first of its trail. A large share of rare or "
            "unknown test items lowers every model's perplexity and caps its accuracy.",
            "means over the folds",
            names,
        ),
    ]


def _on_theory(theory: TheorySettings) -> list[Exhibit]:
    exact = f"{theory.states} states, k = {theory.order}"
    simulated = f"{exact}, {theory.walks:,} walks of {theory.steps:,} steps"
    return [
        Exhibit(
            "steady_state",
            "LAMP has the steady state of W",
            "Total variation distance between W's steady state and LAMP's long-run visits, solved "
            "exactly on windows of k items, and simulated after a burn-in as long as the walk. "
            "The chance of staying on a state shows that the dynamics do differ. The misfit is "
            "Pearson's statistic of the simulated trails against a chain of order k, in standard "
            "deviations.",
            simulated,
            source=f'Slides, "{THEORY["steady_state"]}"',
        ),
        Exhibit(
            "exponents",
            "How often W has been applied by time t",
            "The exponent e(t), which is also H(t), over t: the mean and the range of the walks. "
            "It never falls below floor(t/k)/t and tends to 1/E[w].",
            simulated,
            source=f'Slides, "{THEORY["exponents"]}"',
            draw="exponents",
        ),
        Exhibit(
            "mixing",
            "LAMP mixes at most k times slower than its chain",
            "The exact distance from the steady state, from the worst start. The bound is the "
            "first-order chain's distance at time floor(t/k).",
            exact,
            source=f'Slides, "{THEORY["mixing"]}"',
            draw="mixing",
        ),
        Exhibit(
            "expressivity",
            "No chain of order below k matches a LAMP of order k",
            "The exact excess log loss of the best Markov chain of each order on a LAMP's trails.",
            exact,
            source=f'Slides, "{THEORY["expressivity"]}"',
            draw="expressivity",
        ),
    ]

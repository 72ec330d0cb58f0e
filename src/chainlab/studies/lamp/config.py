"""The LAMP study: its settings, its jobs and its exhibits."""

import itertools
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from chainlab.errors import nearest
from chainlab.report.exhibits import Exhibit
from chainlab.schema import Distinct, Name, Section
from chainlab.sequences import limits

KIND = "trails"
RUN = "{dataset}/{model}/order{order}/fold{fold}-seed{seed}"
SUMMARIES = (
    *("test_perplexity", "train_perplexity", "lag_weights"),
    *("comparison", "lstm_timing", "sizes"),
)
THEORY = ("steady_state", "exponents", "mixing", "expressivity")
LONG_BUDGET = 20  # times the short one, as on the slides


class Variant(NamedTuple):
    """A model of `chainlab.sequences` with some of its settings fixed."""

    label: str
    settings: dict[str, Any]
    curve: bool = False  # run at every order
    seeded: bool = False


_AUTHORS = {"name": "lamp", "smoothing": "authors"}
VARIANTS = {
    "lamp": Variant("LAMP, our fit", {"name": "lamp"}, curve=True, seeded=True),
    "lamp_authors": Variant("LAMP, authors' fit", _AUTHORS, curve=True),
    "lamp_weight_only": Variant("LAMP, weight only", _AUTHORS | {"iterations": 0.5}, curve=True),
    "lamp_initial": Variant("LAMP, initial weights", _AUTHORS | {"iterations": 0}, curve=True),
    "ngram": Variant("Naive n-gram", {"name": "ngram"}, curve=True),
    "kneser_ney": Variant("Kneser-Ney", {"name": "kneser_ney"}, curve=True),
    "first_order": Variant("First-order chain", {"name": "first_order"}, seeded=True),
    "first_order_authors": Variant(
        "First-order chain, authors' smoothing", _AUTHORS | {"name": "first_order"}
    ),
    "recency": Variant("Recency", {"name": "recency"}),
    "lstm_short": Variant("LSTM, short", {"name": "lstm"}, seeded=True),
    "lstm_long": Variant("LSTM, long", {"name": "lstm"}, seeded=True),
    "blend": Variant("Blend", {"name": "blend"}, seeded=True),
}

# The slides' table, whose LAMP has order 6 and 1.5 iterations.
PUBLISHED = {
    "brightkite": {"lamp_authors": 38.4, "lstm_short": 85.8, "lstm_long": 51.0},
    "lastfm": {"lamp_authors": 1054.6, "lstm_short": 1359.1, "lstm_long": 525.7},
    "reuters": {"lamp_authors": 296.8, "lstm_short": 105.4, "lstm_long": 60.4},
}


def _variant(name: str) -> str:
    if name not in VARIANTS:
        raise ValueError(f'there is no model "{name}". {nearest(name, VARIANTS)}')
    return name


Order = Annotated[int, Field(ge=1, le=limits.MAX_NGRAM_ORDER)]
Seed = Annotated[int, Field(ge=0, le=limits.MAX_SEED)]
Count = Annotated[int, Field(ge=1, le=limits.MAX_LAGGED_EVENTS)]


class LstmSettings(Section):
    steps: Annotated[int, Field(ge=1, le=limits.MAX_LSTM_STEPS // LONG_BUDGET)]
    units: Annotated[int, Field(ge=1, le=limits.MAX_LSTM_UNITS)]
    device: Literal["cpu", "gpu"]


class TheorySettings(Section):
    states: Annotated[int, Field(ge=2, le=64)]
    order: Annotated[int, Field(ge=2, le=12)]
    steps: Annotated[int, Field(ge=10)]
    walks: Annotated[int, Field(ge=2)]
    seed: Seed

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        if self.states**self.order > limits.MAX_THEORY_WINDOWS:
            raise ValueError(f"states ^ order must be at most {limits.MAX_THEORY_WINDOWS:,}")
        if self.steps * self.walks > limits.MAX_THEORY_STEPS:
            raise ValueError(f"steps x walks must be at most {limits.MAX_THEORY_STEPS:,}")
        return self


class Settings(Section):
    datasets: Distinct[Name]
    models: Annotated[Distinct[Annotated[str, AfterValidator(_variant)]], Field(min_length=1)]
    orders: Distinct[Order]
    order: Order
    seeds: Annotated[Distinct[Seed], Field(min_length=1)]
    folds: Count
    iterations: Annotated[float, Field(ge=0, le=limits.MAX_ITERATIONS, multiple_of=0.5)]
    recency_lags: Annotated[int, Field(ge=1, le=limits.MAX_ORDER)]
    lstm: LstmSettings
    train_items: Count
    accuracy_items: Count
    theory: TheorySettings


def datasets(settings: Settings) -> list[str]:
    return settings.datasets


def _headline_order(settings: Settings, model: str) -> int:
    """The order at which a model enters the tables; 0 if it takes none."""
    if VARIANTS[model].curve or model == "blend":
        return settings.order
    return settings.recency_lags if model == "recency" else 0


def _folds(config: Any, dataset: str) -> int:
    return min(config.lamp.folds, config.datasets[dataset].options(KIND).get("folds", 1))


def _published(config: Any, dataset: str, model: str) -> float | None:
    if model == "lamp_authors" and (config.lamp.order, config.lamp.iterations) != (6, 1.5):
        return None
    entry = config.datasets[dataset]
    source = dataset.removesuffix("-like") if entry.generator else entry.format
    return PUBLISHED.get(source, {}).get(model)


def runs(config: Any) -> list[dict[str, Any]]:
    """One entry for each job that fits a model, in the order of the tables' rows."""
    settings, entries = config.lamp, []
    folds = {d: _folds(config, d) for d in settings.datasets}
    for dataset, model in itertools.product(settings.datasets, settings.models):
        variant, headline = VARIANTS[model], _headline_order(settings, model)
        orders = sorted({headline, *(settings.orders if variant.curve else [])})
        seeds = sorted(settings.seeds) if variant.seeded else [0]
        published = _published(config, dataset, model)
        for order, fold, seed in itertools.product(orders, range(folds[dataset]), seeds):
            at = {"dataset": dataset, "model": model, "order": order, "fold": fold, "seed": seed}
            entries.append(
                at
                | {"file": RUN.format_map(at), "model": variant.label, "curve": variant.curve}
                | {"headline": order == headline, "published": published}
            )
    return entries


def run_files(config: Any, suffix: str) -> list[str]:
    return [f"results/runs/lamp/{run['file']}.{suffix}" for run in runs(config)]


def _lstm_steps(settings: Settings, model: str) -> int:
    return settings.lstm.steps * (LONG_BUDGET if model == "lstm_long" else 1)


def fit_settings(settings: Settings, at: Any) -> dict[str, Any]:
    """What one job uses of the settings."""
    variant, order = VARIANTS[at.model], int(at.order)
    model = variant.settings | ({"order": order} if order else {})
    if variant.seeded:
        model["seed"] = int(at.seed)
    if at.model == "lamp_authors":
        model["iterations"] = settings.iterations
    if model["name"] == "lstm":
        model |= settings.lstm.model_dump() | {"steps": _lstm_steps(settings, at.model)}
    accuracy_items = settings.accuracy_items if order == _headline_order(settings, at.model) else 0
    sizes = {"train_items": settings.train_items, "accuracy_items": accuracy_items}
    return {"model": model, "limits": sizes}


def memory(at: Any, input_mb: float) -> float:
    """MB for a fit. A stored event takes 4 bytes, and each lag of an n-gram's about 60 here."""
    lags = 2 + (0 if at.model == "recency" else int(at.order))
    return 1200 + 30 * input_mb * lags if at.model == "blend" else 500 + 20 * input_mb * lags


def lstm_minutes(settings: Settings, at: Any, input_mb: float) -> float:
    """A step takes 15 ms at 1,000 items. Larger files have more items, each with its own cost."""
    step = 0.03 * (1 + min(input_mb, 20)) * max(1, settings.lstm.units / 128) ** 2
    return 2 + input_mb + _lstm_steps(settings, at.model) * step / 60


def evidence(config: Any) -> list[str]:
    return ["test_perplexity", "lag_weights", "sizes", *THEORY]


def exhibits(config: Any) -> list[Exhibit]:
    return _on_data(config) + _on_theory(config.lamp.theory)


def _on_data(config: Any) -> list[Exhibit]:
    settings, names = config.lamp, config.lamp.datasets
    folds = max(_folds(config, name) for name in names)
    sizes = f"seeds: {len(settings.seeds)}, folds: {'up to ' * (folds > 1)}{folds}"
    if any(model.startswith("lstm") for model in settings.models):
        lstm = settings.lstm
        sizes += f"; LSTM of {lstm.units} units, {lstm.steps:,} and "
        sizes += f"{lstm.steps * LONG_BUDGET:,} steps of 512 items"
    at_order = f"order {settings.order}, {sizes}"
    listed = [
        Exhibit(
            "test_perplexity",
            "Test perplexity against order",
            "Lower is better. Order is the number of past items that a model sees; models that "
            "are run once are level lines. Bands are one standard deviation over folds and seeds.",
            sizes,
            names,
            'Slides, "Total Perplexity"',
            "perplexity",
        ),
        Exhibit(
            "train_perplexity",
            "Training perplexity against order",
            "The same models on the data they were fitted to. A curve that falls here while it "
            "rises on test data is overfitting.",
            f"about {settings.train_items:,} items at most, {sizes}",
            names,
            'Slides, "Total Perplexity"',
            "perplexity",
        ),
        Exhibit(
            "lag_weights",
            "LAMP's lag weights",
            "The chance that the next item is drawn from the row of the item so many steps back. "
            "All weight on lag 1 is a first-order chain.",
            f"order {settings.order}",
            names,
            'Slides, "learned weight distribution"',
            "lag_weights",
        ),
        Exhibit(
            "comparison",
            "Perplexity and accuracy of every model",
            "Accuracy is the share of test items that are the model's first suggestion, or among "
            "its first ten. The rare and the unknown item are never suggested, so they are misses.",
            f"accuracy on up to {settings.accuracy_items:,} test items, {at_order}",
            names,
        ),
        Exhibit(
            "lstm_timing",
            "LAMP against the LSTM, with training times",
            "Times include loading or compiling each model's code. Published figures are for the "
            "authors' own data, vocabulary and LSTM, so only their ranking compares with ours.",
            at_order,
            names,
            'Slides, "Comparison with LSTMs"',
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
    has_lags = any(model.startswith("lamp") for model in settings.models)
    return [exhibit for exhibit in listed if has_lags or exhibit.name != "lag_weights"]


def _on_theory(theory: TheorySettings) -> list[Exhibit]:
    exact = f"{theory.states} states, k = {theory.order}"
    simulated = f"{exact}, {theory.walks:,} walks of {theory.steps:,} steps"
    return [
        Exhibit(
            "steady_state",
            "LAMP has the steady state of W",
            "Total variation distance between W's steady state and LAMP's long-run visits, solved "
            "exactly on windows of k items, and simulated after a burn-in as long as the walk. "
            "The chance of staying on a state shows that the dynamics do differ.",
            simulated,
            source='Slides, "Steady State of LAMP"',
        ),
        Exhibit(
            "exponents",
            "How often W has been applied by time t",
            "The exponent e(t), which is also H(t), over t: the mean and the range of the walks. "
            "It never falls below floor(t/k)/t and tends to 1/E[w].",
            simulated,
            source='Slides, "Exponent Processes"',
            draw="exponents",
        ),
        Exhibit(
            "mixing",
            "LAMP mixes at most k times slower than its chain",
            "The exact distance from the steady state, from the worst start. The bound is the "
            "first-order chain's distance at time floor(t/k).",
            exact,
            source='Slides, "LAMP Mixing"',
            draw="mixing",
        ),
        Exhibit(
            "expressivity",
            "No chain of order below k matches a LAMP of order k",
            "The exact excess log loss of the best Markov chain of each order on a LAMP's trails.",
            exact,
            source='Slides, "Expressivity and Evolution of LAMP"',
            draw="expressivity",
        ),
    ]

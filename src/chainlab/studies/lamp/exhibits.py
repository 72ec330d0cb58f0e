"""The LAMP study's figures and tables, and the evidence for its claims."""

from chainlab.report.exhibits import Exhibit
from chainlab.studies.lamp.config import LONG_BUDGET, Settings, TheorySettings
from chainlab.studies.lamp.runs import folds_of
from chainlab.workflow.study import Setup

THEORY = ("steady_state", "exponents", "mixing", "expressivity")


def evidence(setup: Setup[Settings]) -> list[str]:
    return ["test_perplexity", "lag_weights", "sizes", *THEORY] if setup.reproduces else []


def exhibits(setup: Setup[Settings]) -> list[Exhibit]:
    return _on_data(setup) + (_on_theory(setup.settings.theory) if setup.reproduces else [])


def _on_data(setup: Setup[Settings]) -> list[Exhibit]:
    settings, names = setup.settings, setup.datasets
    folds = max(folds_of(setup, name) for name in names)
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

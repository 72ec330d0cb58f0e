"""What the slides say about LAMP. They give no thresholds, so those in the rules are ours."""

import functools
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from chainlab.report.claims import Claim, Evidence

FITS = {"LAMP, authors' fit": "source: alternating fit", "LAMP, our fit": "ours: discounted EM"}
SHORT, LONG = "LSTM, short", "LSTM, long"
NOT_TEXT = ("brightkite", "lastfm", "wikispeedia")
SLIDES_ORDER = 6
ITEMS_PER_SHORT_STEP = 20 * 512  # what the long LSTM reads for each step of the short one

Finding = tuple[str, bool | None]
"""What was measured, and whether the claim holds; None if the run is too small to say."""


def claims(evidence: Evidence) -> list[Claim]:
    return [*_on_order(evidence), *_on_lamp(evidence), *_on_theory(evidence)]


def _judge(
    evidence: Evidence, formats: Sequence[str], test: Callable[[str], Finding]
) -> tuple[str, bool | None]:
    """Run `test` on the real data sets of these formats. Look-alikes are shown but never count."""
    real = [name for format in formats for name in evidence.real(format)]
    alike = [f"{f}-like" for f in formats if evidence.origins.get(f"{f}-like") == "synthetic"]
    findings = {name: test(name) for name in real or alike}
    measured = "; ".join(f"{name}: {text}" for name, (text, _) in findings.items())
    if not real:
        return f"Needs real {' or '.join(formats)} data" + (measured and f". {measured}"), None
    verdicts = [holds for _, holds in findings.values()]
    return measured, None if None in verdicts else all(verdicts)


def _rows(evidence: Evidence, table: str, dataset: str, model: str) -> pd.DataFrame:
    rows = evidence.tables[table]
    return rows[(rows["dataset"] == dataset) & (rows["model"] == model)]


def _spread(mean: float, sd: float) -> str:
    return f"{mean:.4g}" if pd.isna(sd) else f"{mean:.4g} ± {sd:.2g}"


def _on_order(evidence: Evidence) -> Iterator[Claim]:
    def change(model: str, holds: Callable[[float], bool], dataset: str) -> Finding:
        curve = _rows(evidence, "test_perplexity", dataset, model).sort_values("order")
        if len(curve) < 2:
            return f"{model} was not run at two orders", None
        ends = low, high = curve.iloc[0], curve.iloc[-1]
        text = ", ".join(f"{_spread(e['perplexity'], e['sd'])} at order {e['order']}" for e in ends)
        wide = low["order"] == 1 and high["order"] >= 4
        return text, holds(high["perplexity"] / low["perplexity"]) if wide else None

    for claim, model, formats, rule, holds in [
        (
            "Naive n-grams overfit at higher orders",
            *("Naive n-gram", NOT_TEXT, "above", lambda ratio: ratio > 1),
        ),
        (
            "Kneser-Ney struggles to use higher orders, except on text",
            *("Kneser-Ney", NOT_TEXT, "above 90% of", lambda ratio: ratio > 0.9),
        ),
        (
            "Kneser-Ney does use higher orders on Reuters",
            *("Kneser-Ney", ("reuters",), "at most 90% of", lambda ratio: ratio <= 0.9),
        ),
    ]:
        measured, verdict = _judge(evidence, formats, functools.partial(change, model, holds))
        rule = f"On each data set, test perplexity at the highest order (4 or more) is {rule} that"
        yield Claim(
            claim, f"source: {model}", "curves only", measured, f"{rule} at order 1.", verdict
        )


def _weights(
    evidence: Evidence, model: str, holds: Callable[[pd.Series], bool], dataset: str
) -> Finding:
    rows = _rows(evidence, "lag_weights", dataset, model)
    first, *rest = rows["weight"]
    text = f"weight {_spread(first, rows['sd'].iloc[0])} on lag 1"
    text += f", then {', '.join(f'{weight:.2f}' for weight in rest)}" if rest else ""
    return text, bool(holds(rows["weight"])) if len(rows) >= SLIDES_ORDER else None


def _decays(weights: pd.Series) -> bool:
    half = len(weights) // 2
    return weights.iloc[0] < 0.9 and weights.head(half).sum() > weights.tail(half).sum()


def _against(
    evidence: Evidence, model: str, rivals: Sequence[str], lamp_wins: bool, dataset: str
) -> Finding:
    curve = _rows(evidence, "test_perplexity", dataset, model)
    lamp = curve[curve["order"] == evidence.settings["order"]]
    lstms = pd.concat(_rows(evidence, "test_perplexity", dataset, rival) for rival in rivals)
    if len(lstms) < len(rivals):
        return f"needs {' and '.join(rivals)}", None
    rows = pd.concat([lamp, lstms]).itertuples()
    text = " against ".join(f"{_spread(row.perplexity, row.sd)} ({row.model})" for row in rows)
    events = evidence.tables["sizes"].set_index("dataset").loc[dataset, "train events"]
    if evidence.settings["lstm"]["steps"] * ITEMS_PER_SHORT_STEP < events:
        return f"{text}, but the long budget is less than one pass over the data", None
    if evidence.settings["order"] < SLIDES_ORDER:
        return text, None
    return text, bool(((lamp["perplexity"].item() <= lstms["perplexity"]) == lamp_wins).all())


def _on_lamp(evidence: Evidence) -> Iterator[Claim]:
    ran = set(evidence.tables["test_perplexity"]["model"])
    enough = "LAMP has order 6 or more, and the long LSTM budget covers the training data once."
    for model, method in FITS.items():
        if model not in ran:
            continue
        weights = functools.partial(_weights, evidence, model)
        against = functools.partial(_against, evidence, model)
        for claim, format, published, rule, test in [
            (
                "LAMP learns decaying weights on BrightKite",
                *("brightkite", "a figure only"),
                "At order 6 or more, lag 1 has under 0.9 and the nearer half outweighs the other.",
                functools.partial(weights, _decays),
            ),
            (
                "LAMP turns first-order on Wikispeedia",
                *("wikispeedia", "a figure only"),
                "At order 6 or more, lag 1 has at least 0.9 of the weight.",
                functools.partial(weights, lambda w: w.iloc[0] >= 0.9),
            ),
            (
                "LAMP beats the LSTM on BrightKite",
                *("brightkite", "38.4 against 85.8 (short) and 51.0 (long)"),
                f"LAMP's mean test perplexity is no higher than either LSTM's. {enough}",
                functools.partial(against, [SHORT, LONG], True),
            ),
            (
                "LAMP matches or beats a briefly trained LSTM on Last.fm",
                *("lastfm", "1054.6 against 1359.1"),
                f"LAMP's mean test perplexity is no higher than the short LSTM's. {enough}",
                functools.partial(against, [SHORT], True),
            ),
            (
                "With 20 times the training, the LSTM beats LAMP on Last.fm",
                *("lastfm", "1054.6 against 525.7"),
                f"The long LSTM's mean test perplexity is below LAMP's. {enough}",
                functools.partial(against, [LONG], False),
            ),
            (
                "The LSTM beats LAMP on Reuters",
                *("reuters", "296.8 against 105.4 (short) and 60.4 (long)"),
                f"The long LSTM's mean test perplexity is below LAMP's. {enough}",
                functools.partial(against, [LONG], False),
            ),
        ]:
            measured, holds = _judge(evidence, [format], test)
            yield Claim(claim, method, published, measured, rule, holds)


def _on_theory(evidence: Evidence) -> Iterator[Claim]:
    tables, theory = evidence.tables, evidence.settings["theory"]

    def theorem(claim: str, measured: str, rule: str, holds: bool | None) -> Claim:
        verdict = None if holds is None else bool(holds)
        return Claim(claim, "source: a planted LAMP", "a theorem", measured, rule, verdict)

    distance = tables["steady_state"]["exact distance"].max()
    yield theorem(
        "LAMP has the steady state of its matrix W",
        f"total variation distance {distance:.1g}, to 12 decimals",
        "For every choice of lag weights, the exact distance is below 1e-9.",
        distance < 1e-9,
    )
    last = tables["exponents"].query("time == time.max()")
    violations = last["violations so far"].sum()
    yield theorem(
        "The exponent at time t is at least floor(t/k)",
        f"{violations} violations in {len(last) * theory['walks'] * theory['steps']:,} steps",
        "No step of any walk is below the bound.",
        violations == 0,
    )
    errors = (last["mean"] / last["limit"] - 1).abs()
    worst = last.loc[errors.idxmax()]
    yield theorem(
        "H(t)/t tends to 1/E[w]",
        f"at worst {_spread(worst['mean'], worst['sd'])} against {worst['limit']:.4g}",
        "After 1,000 steps or more, the mean of 20 or more walks is within 2% of the limit.",
        errors.max() < 0.02 if theory["steps"] >= 1000 and theory["walks"] >= 20 else None,
    )
    mixing = tables["mixing"].query("time >= @theory['order']")
    ratio = (mixing["distance"] / mixing["bound"]).max()
    yield theorem(
        "LAMP's mixing time is bounded by that of its first-order chain",
        f"from time k on, the distance is at most {ratio:.2f} of the bound",
        "LAMP's distance from the steady state at t is at most the chain's at floor(t/k).",
        ratio <= 1 + 1e-9,
    )
    shorter = tables["expressivity"]["order of the chain"] == theory["order"] - 1
    excess = tables["expressivity"].loc[shorter, "excess bits per item"].min()
    yield theorem(
        "No chain of order k - 1 matches a LAMP of order k",
        f"the best one loses at least {excess:.2g} bits per item",
        "For every choice of lag weights, the exact excess loss is above 1e-9.",
        excess > 1e-9,
    )

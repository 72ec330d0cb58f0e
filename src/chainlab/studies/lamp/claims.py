"""What the slides say about LAMP. They give no thresholds, so those in the rules are ours."""

import functools
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from chainlab.report.claims import NEEDS_REAL_DATA, Claim, Evidence, Finding
from chainlab.report.text import listed, number
from chainlab.studies.lamp.exhibits import THEORY
from chainlab.studies.lamp.methods import METHODS

THEIRS, OURS, SHORT, LONG = "lamp_authors", "lamp", "lstm_short", "lstm_long"
NOT_TEXT = ("brightkite", "lastfm", "wikispeedia")
SLIDES_ORDER = 6
ITEMS_PER_SHORT_STEP = 20 * 512  # what the long LSTM reads for each step of the short one

Test = Callable[[str], Finding]
"""A claim's test on one data set."""


def claims(evidence: Evidence) -> list[Claim]:
    """The claims whose models ran, and the theorems."""
    found = _on_order(evidence), _on_weights(evidence), _on_lstms(evidence), _on_theory(evidence)
    return [claim for part in found for claim in part]


def _ran(evidence: Evidence, *keys: str) -> bool:
    return set(keys) <= set(evidence.tables["test_perplexity"]["key"])


def _real(evidence: Evidence, formats: Sequence[str]) -> list[str]:
    return [name for format in formats for name in evidence.real(format)]


def _tested(evidence: Evidence, formats: Sequence[str]) -> list[str]:
    """The real data sets of these formats, or failing those, their look-alikes."""
    alike = [f"{f}-like" for f in formats if evidence.origins.get(f"{f}-like") == "synthetic"]
    return _real(evidence, formats) or alike


def _on_sample(evidence: Evidence, formats: Sequence[str]) -> bool:
    return any(name in evidence.samples for name in _real(evidence, formats))


def _judge(evidence: Evidence, formats: Sequence[str], test: Test) -> Finding:
    """Run `test` on each real data set of these formats. Look-alikes are shown but never count."""
    findings = {name: test(name) for name in _tested(evidence, formats)}
    parts = [f"{name}: {found.measured}" for name, found in findings.items()]
    missing = [format for format in formats if not evidence.real(format)]
    absent = f"no real {listed(missing).replace(' and ', ' or ')} data"
    if not _real(evidence, formats):
        shown = f"only {'; '.join(parts)}" if parts else absent
        return Finding(shown, None, NEEDS_REAL_DATA)
    parts += [absent] if missing else []
    verdicts = {found.holds for found in findings.values()}
    holds = False if False in verdicts else None if None in verdicts else True
    return Finding("; ".join(parts), holds)


def _by_both_fits(
    evidence: Evidence, format: str, test: Callable[[str, str], Finding]
) -> tuple[Finding, str]:
    """The authors' fit's finding, and a remark on ours. `test` takes a fit and a data set."""
    theirs, remark = (
        Finding("the authors' fit was not run", None, "needs the model lamp_authors"),
        "",
    )
    if _ran(evidence, THEIRS):
        theirs = _judge(evidence, [format], functools.partial(test, THEIRS))
    if _ran(evidence, OURS) and _tested(evidence, [format]):
        remark = _judge(evidence, [format], functools.partial(test, OURS)).aside("our fit")
    return theirs, remark


def _rows(evidence: Evidence, table: str, dataset: str, key: str) -> pd.DataFrame:
    rows = evidence.tables[table]
    return rows[(rows["dataset"] == dataset) & (rows["key"] == key)]


def _spread(mean: float, sd: float) -> str:
    return number(mean) if pd.isna(sd) else f"{number(mean)} ± {number(float(f'{sd:.2g}'))}"


def _on_order(evidence: Evidence) -> Iterator[Claim]:
    def change(key: str, holds: Callable[[float], bool], dataset: str) -> Finding:
        curve = _rows(evidence, "test_perplexity", dataset, key).sort_values("order")
        if len(curve) < 2:
            return Finding("run at only one order", None)
        ends = low, high = curve.iloc[0], curve.iloc[-1]
        text = ", ".join(f"{_spread(e['perplexity'], e['sd'])} at order {e['order']}" for e in ends)
        wide = low["order"] == 1 and high["order"] >= 4
        return Finding(text, bool(holds(high["perplexity"] / low["perplexity"])) if wide else None)

    def on(claim: str, key: str, text: bool, rule: str, holds: Callable[[float], bool]) -> Claim:
        formats = ("reuters",) if text else NOT_TEXT
        return Claim(
            claim,
            METHODS[key].label,
            "curves only",
            f"On each data set, test perplexity at the highest order (4 or more) is {rule} that at "
            "order 1.",
            _judge(evidence, formats, functools.partial(change, key, holds)),
            source='Slides, "Total Perplexity"',
            evidence=["test_perplexity", "train_perplexity"],
            on_sample=_on_sample(evidence, formats),
        )

    if _ran(evidence, "ngram"):
        claim = "Naive n-grams overfit at higher orders"
        yield on(claim, "ngram", False, "above", lambda ratio: ratio > 1)
    if _ran(evidence, "kneser_ney"):
        claim = "Kneser-Ney struggles to use higher orders, except on text"
        yield on(claim, "kneser_ney", False, "above 90% of", lambda ratio: ratio > 0.9)
        claim = "Kneser-Ney does use higher orders on Reuters"
        yield on(claim, "kneser_ney", True, "at most 90% of", lambda ratio: ratio <= 0.9)


def _decays(weights: pd.Series) -> bool:
    half = len(weights) // 2
    return bool(weights.iloc[0] < 0.9 and weights.head(half).sum() > weights.tail(half).sum())


def _on_weights(evidence: Evidence) -> Iterator[Claim]:
    def on(claim: str, format: str, rule: str, holds: Callable[[pd.Series], bool]) -> Claim:
        def test(key: str, dataset: str) -> Finding:
            weights = _rows(evidence, "lag_weights", dataset, key)["weight"]
            text = f"weights {', '.join(f'{weight:.2f}' for weight in weights)}"
            return Finding(text, bool(holds(weights)) if len(weights) >= SLIDES_ORDER else None)

        return Claim(
            claim,
            METHODS[THEIRS].label,
            "a figure only",
            f"At order {SLIDES_ORDER} or more, lag 1 has {rule}.",
            *_by_both_fits(evidence, format, test),
            source='Slides, "learned weight distribution"',
            evidence=["lag_weights", "lag_weights-ours"],
            on_sample=_on_sample(evidence, [format]),
        )

    if _ran(evidence, THEIRS) or _ran(evidence, OURS):
        rule = "under 0.9 of the weight, and the nearer half of the lags outweighs the other"
        yield on("LAMP learns decaying weights on BrightKite", "brightkite", rule, _decays)
        claim, rule = "LAMP turns first-order on Wikispeedia", "at least 0.9 of the weight"
        yield on(claim, "wikispeedia", rule, lambda weights: weights.iloc[0] >= 0.9)


def _against(
    evidence: Evidence, rivals: Sequence[str], lamp_wins: bool, key: str, dataset: str
) -> Finding:
    curve = _rows(evidence, "test_perplexity", dataset, key)
    lamp = curve[curve["order"] == evidence.settings["order"]]
    lstms = pd.concat(_rows(evidence, "test_perplexity", dataset, rival) for rival in rivals)
    ours, *theirs = (
        _spread(*row) for row in pd.concat([lamp, lstms])[["perplexity", "sd"]].to_numpy()
    )
    text = f"{ours} against {_named(rivals, theirs)}"
    events = evidence.tables["sizes"].set_index("dataset").loc[dataset, "train events"]
    if evidence.settings["lstm"]["steps"] * ITEMS_PER_SHORT_STEP < events:
        return Finding(f"{text}, but the long budget is less than one pass over the data", None)
    if evidence.settings["order"] < SLIDES_ORDER:
        return Finding(text, None)
    perplexity, others = lamp["perplexity"].item(), lstms["perplexity"]
    return Finding(text, bool(((perplexity <= others) == lamp_wins).all()))


def _named(rivals: Sequence[str], values: Sequence[object]) -> str:
    labels = (METHODS[key].label for key in rivals)
    return " and ".join(f"{value} ({label})" for value, label in zip(values, labels, strict=True))


def _seconds(evidence: Evidence, format: str) -> str:
    """How much longer the long LSTM really trained than the short one."""

    def seconds(dataset: str, key: str) -> float:
        return float(_rows(evidence, "lstm_timing", dataset, key)["training CPU seconds"].item())

    names = _tested(evidence, [format]) if _ran(evidence, SHORT) else []
    ratios = [f"{seconds(n, LONG) / seconds(n, SHORT):.1f} times on {n}" for n in names]
    return f"In seconds, with compiling, it is {listed(ratios)}." if ratios else ""


def _on_lstms(evidence: Evidence) -> Iterator[Claim]:
    longer = "With 20 times the training, the LSTM beats LAMP on Last.fm"
    rows = [
        ("LAMP beats the LSTM on BrightKite", "brightkite", [SHORT, LONG], True),
        ("LAMP matches or beats a briefly trained LSTM on Last.fm", "lastfm", [SHORT], True),
        (longer, "lastfm", [LONG], False),
        ("The LSTM beats LAMP on Reuters", "reuters", [LONG], False),
    ]
    for claim, format, rivals, lamp_wins in rows:
        if not (_ran(evidence, THEIRS, *rivals) or _ran(evidence, OURS, *rivals)):
            continue
        test = functools.partial(_against, evidence, rivals, lamp_wins)
        finding, remark = _by_both_fits(evidence, format, test)
        if claim == longer:
            remark = f"{remark} Our 20 times is in training steps, not in time.".strip()
        lamp, *lstms = (METHODS[key].published[format] for key in (THEIRS, *rivals))
        yield Claim(
            claim,
            METHODS[THEIRS].label,
            f"{lamp} against {_named(rivals, lstms)}",
            f"LAMP's mean test perplexity is {'no ' * lamp_wins}higher than that of each LSTM "
            f"named. LAMP has order {SLIDES_ORDER} or more, and the long LSTM's budget covers the "
            "training data once.",
            finding,
            remark,
            'Slides, "Comparison with LSTMs"',
            ["lstm_timing", "test_perplexity-all"],
            _on_sample(evidence, [format]),
            _seconds(evidence, format) if claim == longer else "",
        )


def _on_theory(evidence: Evidence) -> Iterator[Claim]:
    tables, theory = evidence.tables, evidence.settings["theory"]

    def theorem(table: str, claim: str, measured: str, rule: str, holds: bool | None) -> Claim:
        finding = Finding(measured, None if holds is None else bool(holds))
        source = f'Slides, "{THEORY[table]}"'
        return Claim(claim, "a planted LAMP", "a theorem", rule, finding, "", source, [table])

    distance = tables["steady_state"]["exact distance"].max()
    yield theorem(
        "steady_state",
        "LAMP has the steady state of its matrix W",
        f"total variation distance {number(distance)}, to 12 decimals",
        "For every choice of lag weights, the exact distance is below 1e-9.",
        distance < 1e-9,
    )
    last = tables["exponents"].query("time == time.max()")
    violations = last["violations so far"].sum()
    yield theorem(
        "exponents",
        "The exponent at time t is at least floor(t/k)",
        f"{violations} violations in {len(last) * theory['walks'] * theory['steps']:,} steps",
        "No step of any walk is below the bound.",
        violations == 0,
    )
    errors = (last["mean"] / last["limit"] - 1).abs()
    worst = last.iloc[errors.to_numpy().argmax()]
    yield theorem(
        "exponents",
        "H(t)/t tends to 1/E[w]",
        f"at worst {_spread(worst['mean'], worst['sd'])} against {worst['limit']:.4g}",
        "After 1,000 steps or more, the mean of 20 or more walks is within 2% of the limit.",
        errors.max() < 0.02 if theory["steps"] >= 1000 and theory["walks"] >= 20 else None,
    )
    mixing = tables["mixing"].query("time >= @theory['order']")
    ratio = (mixing["distance"] / mixing["bound"]).max()
    yield theorem(
        "mixing",
        "LAMP's mixing time is bounded by that of its first-order chain",
        f"from time k on, the distance is at most {ratio:.2f} of the bound",
        "LAMP's distance from the steady state at t is at most the chain's at floor(t/k).",
        ratio <= 1 + 1e-9,
    )
    shorter = tables["expressivity"]["order of the chain"] == theory["order"] - 1
    excess = tables["expressivity"].loc[shorter, "excess bits per item"].min()
    yield theorem(
        "expressivity",
        "No chain of order k - 1 matches a LAMP of order k",
        f"the best one loses at least {number(excess)} bits per item",
        "For every choice of lag weights, the exact excess loss is above 1e-9.",
        excess > 1e-9,
    )
    misfit = tables["steady_state"]["misfit of the order-k chain"].abs().max()
    yield theorem(
        "steady_state",
        "A LAMP of order k is a Markov chain of order k",
        f"simulated trails are at most {misfit:.1f} standard deviations from that chain",
        "After every k + 1 items of simulated trails, the next follows a chain that sees only k: "
        "over 20,000 steps or more, Pearson's statistic is within 5 standard deviations of "
        "its mean.",
        misfit < 5 if theory["steps"] * theory["walks"] >= 20_000 else None,
    )

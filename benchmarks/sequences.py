"""Speed and accuracy of the sequence models.

`python -m benchmarks.sequences DATA` prints the accuracy tables of docs/lamp.md.
"""

import argparse
import functools
import gzip
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import CHAINLAB, Row, best, case, command
from chainlab import sequences
from chainlab.datasets.synthetic.trails import walks

NAMES = ("brightkite", "wikispeedia", "reuters", "lastfm")
RARE = "0"
# Recorded once on these splits, because both programs have to be built from source.
AUTHORS_SECONDS = (1.5, 2.7, 21, 51)
KENLM_SECONDS = (0.1, 0.4, 1.7, 2.0)
KENLM_PERPLEXITY = (4.88, 37.88, 87.4, 1267.6)
LAMP_TARGET_SECONDS = (0.15, 0.3, 2, 5)
LAMP_AIMS = (4.36, 42, 130, 290)
BLEND_AIMS = (2.9, 30, 68, 65)

Lists = list[list[str]]


def split(data: Path, name: str) -> tuple[Lists, Lists]:
    def read(part: str) -> Lists:
        with gzip.open(data / "splits" / f"{name}.{part}.txt.gz", "rt") as file:
            return [line.split() for line in file]

    return read("train"), read("test")


def warm_up() -> None:
    sequences.Blend().fit([["a", "b", "a"]]).predict(["a"])


def on_splits(
    data: Path | None, model: sequences.Model, repeat: int
) -> Iterator[tuple[int, float, float]]:
    """Each split's place in NAMES, the seconds of a warm fit, and the test perplexity."""
    warm_up()
    for place, name in enumerate(NAMES) if data else ():
        train, test = split(data, name)
        yield place, best(functools.partial(model.fit, train), repeat), model.perplexity(test)


@case
def lamp(data: Path | None) -> Iterator[Row]:
    for at, seconds, perplexity in on_splits(data, sequences.Lamp(6), repeat=3):
        yield Row(
            f"`Lamp(6).fit`, {NAMES[at]}",
            seconds,
            baseline="authors' C++, 3 iterations, as recorded",
            baseline_seconds=AUTHORS_SECONDS[at],
            target=f"{LAMP_TARGET_SECONDS[at]} s, perplexity {LAMP_AIMS[at]}",
            met=seconds <= LAMP_TARGET_SECONDS[at] and perplexity <= LAMP_AIMS[at],
            note=f"test perplexity {perplexity:.4g}",
        )


@case
def kneser_ney(data: Path | None) -> Iterator[Row]:
    for at, seconds, perplexity in on_splits(data, sequences.KneserNey(5), repeat=2):
        yield Row(
            f"`KneserNey(5).fit`, {NAMES[at]}",
            seconds,
            baseline="KenLM, as recorded",
            baseline_seconds=KENLM_SECONDS[at],
            target="twice KenLM's time, its perplexity + 2%",
            met=seconds <= 2 * KENLM_SECONDS[at] and perplexity <= 1.02 * KENLM_PERPLEXITY[at],
            note=f"test perplexity {perplexity:.5g}, KenLM {KENLM_PERPLEXITY[at]}",
        )


@case
def blend(data: Path | None) -> Iterator[Row]:
    for at, seconds, perplexity in on_splits(data, sequences.Blend(), repeat=1):
        yield Row(
            f"`Blend().fit`, {NAMES[at]}",
            seconds,
            target=f"perplexity {BLEND_AIMS[at]}",
            met=perplexity <= BLEND_AIMS[at],
            note=f"test perplexity {perplexity:.4g}",
        )


@case
def beside_nltk(data: Path | None) -> Iterator[Row]:
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    train, _ = walks(np.random.default_rng(0), trails=1000, phrase=0.3).split()
    yield Row(
        "`KneserNey(3).fit`, 80,000 events",
        best(lambda: sequences.KneserNey(3).fit(train)),
        baseline="NLTK's counting for the same model",
        baseline_seconds=best(
            lambda: KneserNeyInterpolated(4).fit(*padded_everygram_pipeline(4, train)), 1
        ),
    )


@case
def using_models(data: Path | None) -> Iterator[Row]:
    train, test = walks(np.random.default_rng(0), trails=500, phrase=0.3).split()
    warm_up()
    for model in sequences.Lamp(), sequences.KneserNey(), sequences.Blend():
        model.fit(train)
        for work, call in {
            "perplexity`, 10,000 events": functools.partial(model.perplexity, test),
            "predict`, 1,000 items": functools.partial(model.predict, test[0]),
        }.items():
            yield Row(f"`{type(model).__name__}.{work}", best(call))
    lstm = sequences.Lstm(steps=1).fit(train)
    lstm.steps = 200
    seconds = best(lambda: lstm.fit(train), 1)
    note = f"{200 * 512 / seconds:,.0f} items a second"
    yield Row("`Lstm(200).fit`, 1,000 items, compiled", seconds, note=note)


@case
def large(data: Path | None) -> Iterator[Row]:
    """Zipf's law over 100,000 items, where three steps in ten go back up to six items."""
    warm_up()
    rng, labels = np.random.default_rng(0), np.array([f"i{n}" for n in range(100_000)], object)
    for trails in 20_000, 200_000:
        items = (len(labels) ** rng.random((trails, 101))).astype(np.int32)
        for time in range(6, 101):
            back = np.flatnonzero(rng.random(trails) < 0.3)
            items[back, time] = items[back, time - rng.integers(1, 7, len(back))]
        seconds = best(functools.partial(sequences.Lamp(6).fit, labels[items].tolist()), 1)
        work = f"`Lamp(6).fit`, {trails // 10_000}M events, 100,000 items"
        if trails < 200_000:
            yield Row(work, seconds)
        else:
            yield Row(work, seconds, target="2 minutes", met=seconds <= 120, note="limit: 6 GB")


@case
def first_use(data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        trails = Path(folder, "trails.txt")
        lists = walks(np.random.default_rng(0), trails=100).sequences()
        trails.write_text("".join(" ".join(trail) + "\n" for trail in lists))
        arguments = [*CHAINLAB, "fit", trails, "-o", Path(folder, "model")]
        for state in "cold", "warm":
            seconds, peak = command(arguments, env=os.environ | {"CHAINLAB_CACHE": folder})
            work = f"`chainlab fit`, 10,000 events, {state}"
            yield Row(work, seconds, interface="command line", peak_mb=peak)


MODELS: dict[str, Callable[[], sequences.Model]] = {
    "Naive n-gram, order 2": sequences.NGram,
    "First-order chain": sequences.FirstOrder,
    "Recency": sequences.Recency,
    "Kneser-Ney, order 5": lambda: sequences.KneserNey(5),
    "LAMP, initial weights": lambda: sequences.Lamp(6, "authors", 0),
    "LAMP, weight only": lambda: sequences.Lamp(6, "authors", 0.5),
    "LAMP, 1.5 iterations": lambda: sequences.Lamp(6, "authors", 1.5),
    "LAMP, our fit": sequences.Lamp,
    "LSTM, 200 steps": lambda: sequences.Lstm(200),
    "LSTM, 4,000 steps": lambda: sequences.Lstm(4000),
    "Blend": sequences.Blend,
}


def accuracy_tables(data: Path) -> str:
    from tabulate import tabulate

    splits = [split(data, name) for name in NAMES]
    tables: dict[str, list[list[str]]] = {"Perplexity": [], "Top-1 / top-10": [], "Parameters": []}
    weights = []
    for label, make in MODELS.items():
        cells = []
        for name, (train, test) in zip(NAMES, splits, strict=True):
            model = make().fit(train)
            hits = model.accuracy(test, exclude=[RARE], limit=2000)
            accuracy = f"{hits[1]:.0%} / {hits[10]:.0%}"
            perplexity = f"{float(f'{model.perplexity(test):.4g}'):,g}"
            cells.append((perplexity, accuracy, f"{model.parameters:,}"))
            if label in ("LAMP, 1.5 iterations", "LAMP, our fit"):
                shares = " ".join(f"{weight:.2f}" for weight in model.weights)
                weights.append([name, label, shares, f"{model.unknown_share(test, [RARE]):.0%}"])
        for rows, row in zip(tables.values(), zip(*cells, strict=True), strict=True):
            rows.append([label, *row])
    markdown = functools.partial(tabulate, tablefmt="github", disable_numparse=True)
    texts = [markdown(rows, [title, *NAMES]) for title, rows in tables.items()]
    return "\n\n".join([*texts, markdown(weights, ["Data", "Fit", "Lag weights", "Rare share"])])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print the accuracy tables of docs/lamp.md.")
    parser.add_argument("data", type=Path, help="the folder that holds splits/")
    print(accuracy_tables(parser.parse_args().data))

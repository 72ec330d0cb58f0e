"""Speed of the sequence models."""

import functools
import gzip
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import CHAINLAB, Row, best, case, command
from chainlab import sequences
from chainlab.datasets.synthetic.trails import walks

NAMES = ("brightkite", "wikispeedia", "reuters", "lastfm")
# Recorded once on these splits, because both programs have to be built from source.
AUTHORS_SECONDS = (1.5, 2.7, 21, 51)
KENLM_SECONDS = (0.1, 0.4, 1.7, 2.0)
KENLM_PERPLEXITY = (4.88, 37.88, 87.4, 1267.6)
LAMP_TARGET_SECONDS = (0.15, 0.3, 2, 5)
LAMP_AIMS = (4.36, 42, 130, 290)
BLEND_AIMS = (2.9, 30, 68, 65)
RANKER_AIMS = {"LastFM": 0.045, "Beauty": 0.062, "ML-1M": 0.18}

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
    seconds = best(lambda: model.sample(5000), 2)
    yield Row("`Blend.sample(5000)`, 1,000 items", seconds, target="2 s", met=seconds <= 2)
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


def next_item_trails(data: Path, name: str) -> Lists:
    with gzip.open(data / "next-item" / f"{name}.txt.gz", "rt") as file:
        return [line.split()[1:] for line in file]


@case
def next_item(data: Path | None) -> Iterator[Row]:
    sequences.Ranker().fit([["a", "b", "a"]]).recommend(["a"])
    for name, aim in RANKER_AIMS.items() if data else ():
        trails, model = next_item_trails(data, name), sequences.Ranker()
        seconds = best(functools.partial(model.fit, [trail[:-2] for trail in trails]), 1)
        ndcg = model.evaluate(trails, exclude_seen=True)["ndcg"]
        target, met = f"30 s, NDCG@10 {aim}", seconds <= 30 and ndcg >= aim
        note = f"NDCG@10 {ndcg:.4f}; limit: 2 GB"
        yield Row(f"`Ranker().fit`, {name}", seconds, target=target, met=met, note=note)


@case
def top_ten(data: Path | None) -> Iterator[Row]:
    if data is None:
        return
    trails = next_item_trails(data, "Beauty")
    histories = [trail[:-1] for trail in trails]
    for model in sequences.Lamp(), sequences.Blend(), sequences.Ranker():
        model.fit([trail[:-2] for trail in trails]).recommend(histories[0])
        seconds = best(functools.partial(model.recommend_all, histories, exclude_seen=True), 1)
        work = f"`{type(model).__name__}.recommend_all`, Beauty's 22,363 users"
        yield Row(work, seconds, target="5 s", met=seconds <= 5)
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        users = ["--trails", data / "next-item/Beauty.txt.gz", "--leading-id", "--exclude-seen"]
        arguments = ["predict", Path(folder, "model"), *users, "-o", Path(folder, "top.csv")]
        seconds, peak = command([*CHAINLAB, *arguments])
        work = "`chainlab predict --trails` with that Ranker"
        yield Row(work, seconds, interface="command line", peak_mb=peak)


@case
def ranker_growth(data: Path | None) -> Iterator[Row]:
    sequences.Ranker().fit([["a", "b", "a"]])
    for trails in 2000, 20_000:
        lists = walks(np.random.default_rng(0), items=5000, trails=trails, length=25).sequences()
        work = f"`Ranker().fit`, {25 * trails:,} events, 5,000 items"
        yield Row(work, best(functools.partial(sequences.Ranker().fit, lists), 1))

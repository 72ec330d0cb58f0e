"""Synthetic trails from one mechanism: habit, stock phrases, jumps and link following."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from chainlab.data.trails import Trails

Chance = Annotated[float, Field(ge=0, le=1)]

LONGEST_PHRASE = 6


def walks(
    rng: np.random.Generator,
    *,
    items: Annotated[int, Field(ge=2, le=1_000_000)] = 1000,
    trails: Annotated[int, Field(ge=2, le=1_000_000)] = 500,
    length: Annotated[float, Field(ge=2, le=100_000)] = 100,
    habit: Chance = 0.3,
    memory: Annotated[float, Field(ge=1)] = 5,
    phrase: Chance = 0.0,
    jump: Chance = 0.1,
    links: Annotated[int, Field(ge=1, le=100)] = 10,
    drop_repeats: bool = False,
    min_count: Annotated[int, Field(ge=1)] = 1,
    split: Literal["trail", "time"] = "trail",
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.2,
) -> Trails:
    """`trails` walks of about `length` steps over items whose popularity follows Zipf's law.

    Each step is the first of these that a coin allows. With chance `habit`, return to the item
    a geometric number of steps back, `memory` on average. With chance `phrase`, say one of a stock
    of fixed phrases. With chance `jump`, go to an item drawn by popularity. Otherwise follow one
    of the current item's `links`, which point to items drawn by the square root of popularity and
    are used by Zipf's law too.

    Held out are the last trails or, with `split="time"`, the end of every trail.
    """
    popularity = _zipf(items)
    linked = rng.choice(items, (items, links), p=_zipf(items, 0.5)).tolist()
    words = rng.choice(items, (items, LONGEST_PHRASE), p=popularity).tolist()
    phrases = [row[: rng.integers(2, LONGEST_PHRASE + 1)] for row in words]

    lengths = 2 + rng.negative_binomial(4, 4 / (2 + length), trails)
    steps = int(lengths.sum())
    moves = np.select(list(rng.random((3, steps)) < [[habit], [phrase], [jump]]), [0, 1, 2], 3)
    lags, popular = rng.geometric(1 / memory, steps), rng.choice(items, steps, p=popularity)
    draws = np.column_stack([moves, lags, popular, rng.choice(links, steps, p=_zipf(links))])

    walked = []
    for block in np.split(draws, np.cumsum(lengths)[:-1]):
        trail = [int(block[0, 2])]
        for move, lag, pick, link in block[1:].tolist():
            options = (
                [trail[-min(lag, len(trail))]],
                phrases[pick],
                [pick],
                [linked[trail[-1]][link]],
            )
            for item in options[move]:
                if not (drop_repeats and item == trail[-1]):
                    trail.append(item)
        walked.append([f"i{item}" for item in trail[: len(block)]])

    if split == "trail":
        held = min(max(round(test_share * trails), 1), trails - 1)
        return Trails.from_sequences(walked, np.arange(trails) >= trails - held, min_count)
    cuts = [(trail, round(len(trail) * (1 - test_share))) for trail in walked]
    parts = [(trail[:cut], False) for trail, cut in cuts] + [(t[cut:], True) for t, cut in cuts]
    pieces, test = zip(*(part for part in parts if part[0]), strict=True)
    return Trails.from_sequences(pieces, test, min_count)


def _zipf(count: int, exponent: float = 1) -> np.ndarray:
    weights = np.arange(1, count + 1) ** -float(exponent)
    return weights / weights.sum()

"""Objects with uncertain scores."""

import dataclasses
import functools
import itertools
import math
import numbers
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from chainlab import checks
from chainlab.errors import InputError, nearest
from chainlab.topk import limits
from chainlab.topk.scores import scipy_families
from chainlab.topk.scores.distributions import BETA, KNOWN, LEVELS, NORMAL, OTHER, UNIFORM, Laws
from chainlab.topk.scores.log_cdfs import beta_log_peak

Ids = Iterable[Hashable] | None
_COLUMNS = ("lower", "upper", "mean", "sd", "a", "b")
_CENTRAL = ("mean", "estimate", "score")
_LARGEST = 1e300  # differences of scores must stay finite


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """Independent score distributions, one an object. Build it with one of the class methods."""

    ids: Sequence[Hashable]
    laws: Laws
    families: tuple[scipy_families.Family, ...] = ()

    @classmethod
    def uniform(cls, lower: ArrayLike, upper: ArrayLike, ids: Ids = None) -> Self:
        """Scores uniform on intervals; `lower == upper` is a known score."""
        return cls._of_one_kind(ids, lower=lower, upper=upper)

    @classmethod
    def known(cls, values: ArrayLike, ids: Ids = None) -> Self:
        """Certain scores. Equal ones are ordered uniformly at random."""
        ids, columns = _complete(ids, {"score": values})
        return cls(ids, _laws(ids, dict.fromkeys(("lower", "upper"), columns["score"])))

    @classmethod
    def normal(cls, mean: ArrayLike, sd: ArrayLike, ids: Ids = None) -> Self:
        """Normal scores; `sd == 0` is a known score."""
        return cls._of_one_kind(ids, mean=mean, sd=sd)

    @classmethod
    def beta(
        cls,
        a: ArrayLike,
        b: ArrayLike,
        ids: Ids = None,
        *,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = 1.0,
    ) -> Self:
        """Beta(a, b) scores, stretched onto the interval from `lower` to `upper`."""
        return cls._of_one_kind(ids, a=a, b=b, lower=lower, upper=upper)

    @classmethod
    def from_frame(cls, frame: Any) -> Self:
        """Scores from a DataFrame or a dict of columns, with an optional `id`.

        A row fills `lower, upper` (uniform), `mean, sd` (normal) or `a, b` (beta, on `lower, upper`
        if it fills those too), and leaves the other cells NaN.
        """
        given = {name: frame[name] for name in _COLUMNS if name in frame}
        if not given:
            raise InputError("Scores need the columns lower and upper, mean and sd, or a and b.")
        central = [name for name in _CENTRAL if name in frame]
        if central and "lower" in given and not given.keys() & {"sd", "a"}:
            raise InputError(
                f"lower and upper stand beside {central[0]}, so they may be a confidence interval. "
                "Read the table with chainlab.datasets.read_scores(table, level=0.95), or with "
                "level=1 if they are hard bounds."
            )
        ids, columns = _aligned(frame.get("id"), given)
        return cls(ids, _laws(ids, columns))

    @classmethod
    def from_distributions(cls, distributions: Iterable[Any], ids: Ids = None) -> Self:
        """Scores from continuous scipy distributions, and numbers for known scores."""
        ids = _paired_ids(ids, {"distributions": distributions})
        distributions = list(distributions)
        ids = _checked_ids(ids, len(distributions))
        rows = [_cells(*pair) for pair in zip(ids, distributions, strict=True)]
        others = {o: distributions[o] for o, row in enumerate(rows) if not row}
        rows = [row or {"lower": 0, "upper": 1} for row in rows]  # replaced below
        columns = {name: np.array([row.get(name, np.nan) for row in rows]) for name in _COLUMNS}
        laws = _laws(ids, _aligned(ids, columns)[1])
        for row, (o, distribution) in enumerate(others.items()):
            laws.kind[o], laws.first[o] = OTHER, row
            laws.lower[o], laws.upper[o] = distribution.support()
        families = scipy_families.group(others)
        quantiles = np.empty((len(others), len(LEVELS)))
        for family in families:
            quantiles[laws.first[family.objects].astype(int)] = family.quantiles("ppf", LEVELS)
        return cls(ids, laws._replace(quantiles=quantiles), families)

    @classmethod
    def _of_one_kind(cls, ids: Ids, **given: ArrayLike) -> Self:
        ids, columns = _complete(ids, given)
        return cls(ids, _laws(ids, columns))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Scores of {len(self):,} objects>"

    @property
    def lower(self) -> np.ndarray:
        return self.laws.lower

    @property
    def upper(self) -> np.ndarray:
        return self.laws.upper

    def negated(self) -> Self:
        """The same objects with each score's sign changed, which ranks the lowest first."""
        laws = self.laws
        normal, beta = laws.kind == NORMAL, laws.kind == BETA
        mirrored = laws._replace(
            lower=-laws.upper,
            upper=-laws.lower,
            first=np.select([normal, beta], [-laws.first, laws.second], laws.first),
            second=np.where(beta, laws.first, laws.second),
            quantiles=np.ascontiguousarray(-laws.quantiles[:, ::-1]),
        )
        families = tuple(dataclasses.replace(f, sign=-f.sign) for f in self.families)
        return dataclasses.replace(self, laws=mirrored, families=families)

    def check_k(self, k: object) -> int:
        """`k` as an int, if a top k of these objects can be asked for."""
        if isinstance(k, numbers.Integral) and int(k) > len(self):
            raise InputError(f"k is {k}, but there are only {len(self):,} objects. Lower k.")
        return checks.whole("k", k, 1, min(len(self), limits.MAX_K))

    def labels(self, positions: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(self.ids[int(position)] for position in positions)

    def positions(self, labels: Iterable[Hashable]) -> np.ndarray:
        """Where distinct objects stand in the input."""
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            raise InputError(f"A sequence is a list of objects, such as [{labels!r}].")
        if isinstance(labels, set | frozenset):
            raise InputError("A set has no order. Give the sequence as a list, best first.")
        found: dict[int, None] = {}
        for label in labels:
            try:
                position = self._position(label)
            except (KeyError, TypeError, ValueError):
                known = self.ids[:10_000]
                twins = (f"Give it as {o!r}." for o in known if str(o) == str(label))
                hint = next(twins, None) or nearest(label, known)
                raise InputError(f'There is no object "{label}". {hint}') from None
            if position in found:
                raise InputError(f'"{label}" is in the sequence twice. List each object once.')
            found[position] = None
        return np.array(list(found), dtype=np.int64)

    def _position(self, label: Any) -> int:
        if isinstance(self.ids, range):
            return self.ids.index(int(label) if isinstance(label, numbers.Integral) else label)
        return self._by_id[label]

    @functools.cached_property
    def _by_id(self) -> dict[Hashable, int]:
        return {label: position for position, label in enumerate(self.ids)}

    def reach(self, log_tail: float) -> tuple[np.ndarray, np.ndarray]:
        """Finite ends, beyond each of which an object's score lies with chance <= exp(log_tail)."""
        laws = self.laws
        low, high = laws.lower.copy(), laws.upper.copy()
        for kind in (NORMAL, BETA):
            at = np.flatnonzero(laws.kind == kind)
            centre, scale = a, b = laws.first[at], laws.second[at]
            if kind == BETA:  # sub-Gaussian, with a variance proxy of at most 1 / (4 (a + b + 1))
                width = high[at] - low[at]
                centre, scale = low[at] + width * (a / (a + b)), width / np.sqrt(4 * (a + b + 1))
            spread = scale * math.sqrt(-2 * log_tail) + 4 * np.spacing(np.abs(centre))
            low[at] = np.maximum(low[at], centre - spread)
            high[at] = np.minimum(high[at], centre + spread)
        tail = np.array([math.exp(max(log_tail, -700))])
        for family in self.families:
            at = family.objects
            ends = family.quantiles("ppf", tail)[:, 0], family.quantiles("isf", tail)[:, 0]
            # Far out in a heavy tail scipy may answer with an infinity of the wrong sign.
            low[at] = np.where(np.isfinite(ends[0]), np.maximum(low[at], ends[0]), low[at])
            high[at] = np.where(np.isfinite(ends[1]), np.minimum(high[at], ends[1]), high[at])
        return low.clip(min=-_LARGEST), high.clip(max=_LARGEST)


def _checked_ids(ids: Ids, n: int) -> Sequence[Hashable]:
    if n == 0:
        raise InputError("There are no objects. Give at least one score.")
    checks.whole("The number of objects", n, 1, limits.MAX_OBJECTS)
    if ids is None:
        return range(n)
    labels = tuple(ids.tolist() if hasattr(ids, "tolist") else ids)
    if len(labels) != n:
        raise InputError(f"There are {len(labels):,} ids for {n:,} scores. Give one id a score.")
    try:
        distinct = set(labels)
    except TypeError as error:
        raise InputError(f"ids must be strings or integers: {error}.") from None
    if not set(map(type, labels)) <= {str, int}:
        for position, label in enumerate(labels):
            if _is_missing(label):
                raise InputError(f"The id at position {position} is missing. Name the object.")
    if len(distinct) < n:
        label, times = Counter(labels).most_common(1)[0]
        raise InputError(f'The id "{label}" occurs {times} times. Give each object its own id.')
    return labels


def _is_missing(label: Hashable) -> bool:
    try:
        return label is None or bool(label != label)  # true of NaN
    except TypeError:  # pandas' NA
        return True


def _paired_ids(ids: Ids, given: dict[str, Any]) -> Ids:
    """`ids`, or else the index of the Series among the columns.

    Columns are paired by position, so those for which that would mix objects up are refused.
    """
    given = given | {"ids": ids}
    for name, values in given.items():
        if isinstance(values, set | frozenset):
            raise InputError(f"{name} is a set, which has no order. Give a list.")
        if isinstance(values, Mapping):
            raise InputError(f"{name} is a dict. Give a list of its values, and its keys as ids.")
    series = [(name, v.index) for name, v in given.items() if hasattr(v, "iloc")]
    for (first, index), (second, other) in itertools.pairwise(series):
        if not index.equals(other):
            raise InputError(
                f"{first} and {second} are Series with different indexes. Reindex one to match "
                "the other, or give arrays to pair them by position."
            )
    return series[0][1] if ids is None and series else ids


def _aligned(ids: Ids, given: dict[str, Any]) -> tuple[Sequence[Hashable], dict[str, np.ndarray]]:
    """Columns of floats of one length; a single number stands for a whole column."""
    ids = _paired_ids(ids, given)
    columns = {}
    for name, values in given.items():
        try:
            masked = isinstance(values, np.ma.MaskedArray)
            columns[name] = np.asarray(
                values.astype(float).filled(np.nan) if masked else values, float
            )
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} must hold numbers: {error}.") from None
    shapes = {name: values.shape for name, values in columns.items() if values.ndim}
    if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        found = ", ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise InputError(f"Scores are flat lists of one length, but {found}.")
    (n,) = next(iter(shapes.values()), (1,))
    return _checked_ids(ids, n), {name: np.broadcast_to(v, n) for name, v in columns.items()}


def _complete(ids: Ids, given: dict[str, Any]) -> tuple[Sequence[Hashable], dict[str, np.ndarray]]:
    ids, columns = _aligned(ids, given)
    for name, values in columns.items():
        _refuse(ids, np.isnan(values), f"{name} is NaN", "Give a number or leave the object out")
    return ids, columns


def _refuse(
    ids: Sequence[Hashable], bad: np.ndarray, cause: str, cure: str, *shown: np.ndarray
) -> None:
    if bad.any():
        o = int(bad.argmax())
        cause = cause.format(*(f"{values[o]:.15g}" for values in shown))
        raise InputError(f'{cause} for "{ids[o]}". {cure}.')


def _laws(ids: Sequence[Hashable], columns: dict[str, np.ndarray]) -> Laws:
    absent = np.broadcast_to(np.nan, len(ids))
    cells = {name: columns.get(name, absent) for name in _COLUMNS}
    lower, upper, mean, sd, a, b = cells.values()
    for name, values in columns.items():
        too_large = np.abs(values) > _LARGEST
        _refuse(ids, too_large, name + " is {}", "Give a finite number below 1e300", values)
    for pair in zip(_COLUMNS[::2], _COLUMNS[1::2], strict=True):
        for name, other in (pair, pair[::-1]):
            alone = np.isnan(cells[name]) & ~np.isnan(cells[other])
            _refuse(ids, alone, f"{name} is NaN", f"Give it as well as {other}")
    bounded, normal, beta = ~np.isnan(lower), ~np.isnan(mean), ~np.isnan(a)
    choice = "Give lower and upper, mean and sd, or a and b"
    _refuse(ids, ~(bounded | normal | beta), "Every value is NaN", choice)
    _refuse(ids, normal & (bounded | beta), "There are two kinds of score", choice)
    _refuse(ids, lower > upper, "lower ({}) is above upper ({})", "Swap them", lower, upper)
    _refuse(ids, sd < 0, "sd is {}", "Give 0 or more", sd)
    for name, values in (("a", a), ("b", b)):
        outside = (values <= 0) | (values > limits.MAX_BETA_SHAPE)
        cure = f"Give a number above 0 and up to {limits.MAX_BETA_SHAPE:g}"
        _refuse(ids, outside, name + " is {}", cure, values)

    lower = np.select([bounded, beta, sd == 0], [lower, 0.0, mean], -np.inf)
    upper = np.select([bounded, beta, sd == 0], [upper, 1.0, mean], np.inf)
    kind = np.select([lower == upper, beta, normal], [KNOWN, BETA, NORMAL], UNIFORM)
    log_peak = np.zeros(len(ids))
    log_peak[beta] = beta_log_peak(a[beta], b[beta])
    first, second = np.where(beta, a, mean), np.where(beta, b, sd)
    return Laws(kind, lower, upper, first, second, log_peak, np.empty((0, len(LEVELS))))


def _cells(label: Hashable, distribution: Any) -> dict[str, float]:
    """A distribution as a row for `from_frame`; empty if it has no compiled form."""
    if isinstance(distribution, numbers.Real):
        return {"lower": float(distribution), "upper": float(distribution)}
    try:
        lower, upper = distribution.support()
        continuous = (
            np.ndim(lower) == 0 and lower < upper and scipy_families.is_continuous(distribution)
        )
    except (AttributeError, TypeError):
        continuous = False
    if not continuous:
        raise InputError(
            f'The score of "{label}" is neither a number nor one continuous scipy distribution '
            "with valid parameters. Give, for example, scipy.stats.gamma(2, scale=3)."
        )
    match scipy_families.arguments(distribution):
        case "uniform", _:
            return {"lower": lower, "upper": upper}
        case "norm", (mean, sd):
            return {"mean": mean, "sd": sd}
        case "beta", (a, b, _, _):
            return {"a": a, "b": b, "lower": lower, "upper": upper}
    return {}

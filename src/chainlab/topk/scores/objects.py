"""Objects with independent, uncertain scores."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from chainlab.errors import InputError
from chainlab.topk.arrays import Floats
from chainlab.topk.scores import columns, scipy_families
from chainlab.topk.scores.columns import COLUMNS, LARGEST, build_laws
from chainlab.topk.scores.distributions import BETA, LEVELS, NORMAL, OTHER, Laws
from chainlab.topk.scores.draws import Draws, rank_draws
from chainlab.topk.scores.ids import Ids, Objects, checked_ids

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame | Mapping[str, ArrayLike]"
_CENTRAL = ("mean", "estimate", "score")


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Scores(Objects):
    """Independent score distributions, one an object. Build it with one of the class methods.

    Each takes a value for every object, or one number for all. `ids` names the objects; by default
    they take the index of a Series, or else the numbers from 0.
    """

    laws: Laws
    families: tuple[scipy_families.Family, ...] = ()

    @classmethod
    def uniform(cls, lower: ArrayLike, upper: ArrayLike, ids: Ids = None) -> Self:
        """Scores uniform from `lower` to `upper`. Where these are equal, the score is known.

        >>> Scores.uniform([3, 4], [5, 4.5], ids=["Astoria", "Bristol"])
        <Scores of 2 objects>
        """
        return cls._of_one_kind(ids, lower=lower, upper=upper)

    @classmethod
    def known(cls, values: ArrayLike, ids: Ids = None) -> Self:
        """Certain scores. Equal `values` are ordered uniformly at random.

        >>> Scores.known([7, 7, 2]).ids
        range(0, 3)
        """
        ids, given = columns.complete(ids, {"score": values})
        return cls(ids, build_laws(ids, dict.fromkeys(("lower", "upper"), given["score"])))

    @classmethod
    def normal(cls, mean: ArrayLike, sd: ArrayLike, ids: Ids = None) -> Self:
        """Normal scores with this `mean` and standard deviation. An `sd` of 0 is a known score.

        >>> import pandas as pd
        >>> Scores.normal(pd.Series({"north": 13.3, "south": 14.2}), 1.5).ids
        ('north', 'south')
        """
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
        """Beta(a, b) scores, stretched onto the interval from `lower` to `upper`.

        >>> Scores.beta(a=[9, 81], b=[2, 21], lower=1, upper=5).upper
        array([5., 5.])
        """
        return cls._of_one_kind(ids, a=a, b=b, lower=lower, upper=upper)

    @staticmethod
    def draws(table: "ArrayLike | pd.DataFrame", ids: Ids = None) -> Draws:
        """Scores given by joint draws, as from a bootstrap or a posterior. They may be correlated.

        Args:
            table: A matrix or frame with a row for each draw and a column for each object; or an
                xarray with the dimension `draw` or `sample`, perhaps `chain`, and one of objects.
            ids: The objects' names. By default the columns' names or the xarray's coordinate.

        Returns:
            Scores on which every question is answered by counting draws.

        Example:
            >>> Scores.draws([[0.6, 0.5], [0.4, 0.3], [0.5, 0.7]], ids=["old", "new"])
            <3 draws of 2 objects>
        """
        return rank_draws(table, ids)

    @classmethod
    def from_frame(cls, frame: Table) -> Self:
        """Scores from a DataFrame or a dict of columns, with an optional `id`.

        A row fills `lower, upper` (uniform), `mean, sd` (normal) or `a, b` (beta, on `lower, upper`
        if it fills those too), and leaves the other cells NaN.

        >>> Scores.from_frame({"id": ["x", "y"], "mean": [1, 2], "sd": [1, 0.5]}).ids
        ('x', 'y')
        """
        given = {name: frame[name] for name in COLUMNS if name in frame}
        if not given:
            raise InputError(
                "Scores need the columns lower and upper, mean and sd, or a and b. Read other "
                "forms with chainlab.datasets.read_scores, and joint draws with Scores.draws."
            )
        central = [name for name in _CENTRAL if name in frame]
        if central and "lower" in given and not given.keys() & {"sd", "a"}:
            raise InputError(
                f"lower and upper stand beside {central[0]}, so they may be a confidence interval. "
                "Read the table with chainlab.datasets.read_scores(table, level=0.95), or with "
                "level=1 if they are hard bounds."
            )
        ids, aligned = columns.aligned(cast(Ids, frame["id"]) if "id" in frame else None, given)
        return cls(ids, build_laws(ids, aligned))

    @classmethod
    def from_distributions(
        cls, distributions: Iterable[scipy_families.Distribution], ids: Ids = None
    ) -> Self:
        """Scores from continuous scipy `distributions`, and from numbers for known scores.

        >>> from scipy import stats
        >>> Scores.from_distributions([stats.t(3), stats.gamma(2), 1.5])
        <Scores of 3 objects>
        """
        ids = columns.paired_ids(ids, {"distributions": distributions})
        distributions = list(distributions)
        ids = checked_ids(ids, len(distributions))
        rows = [columns.as_row(*pair) for pair in zip(ids, distributions, strict=True)]
        others = {o: distributions[o] for o, row in enumerate(rows) if not row}
        rows = [row or {"lower": 0, "upper": 1} for row in rows]  # replaced below
        given = {name: np.array([row.get(name, np.nan) for row in rows]) for name in COLUMNS}
        laws = build_laws(ids, given)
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
        ids, complete = columns.complete(ids, given)
        return cls(ids, build_laws(ids, complete))

    def __repr__(self) -> str:
        return f"<Scores of {len(self):,} objects>"

    @property
    def lower(self) -> Floats:
        return self.laws.lower

    @property
    def upper(self) -> Floats:
        return self.laws.upper

    def negated(self) -> Self:
        """The same objects with each score's sign changed, which ranks the lowest first.

        >>> Scores.uniform([3, 4], [5, 6]).negated().lower
        array([-5., -6.])
        """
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

    def reach(self, log_tail: float) -> tuple[Floats, Floats]:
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
        return low.clip(min=-LARGEST), high.clip(max=LARGEST)

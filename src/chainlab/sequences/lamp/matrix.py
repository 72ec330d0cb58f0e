"""LAMP's stochastic matrix W, held as sparse + low rank + diagonal."""

import dataclasses

import numpy as np
from scipy import sparse

from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.lamp import pair_loops


@dataclasses.dataclass(frozen=True)
class Matrix:
    """W = the sparse part + `left @ right.T` + the diagonal `stay`. The last item is unknown."""

    starts: Integers  # starts, columns and values are the sparse part, in compressed rows
    columns: Integers
    values: Floats
    left: Floats  # items x classes
    right: Floats  # items x classes; each column is a distribution
    stay: Floats

    def __post_init__(self) -> None:
        # Two unknown items are not the same item, so the unknown row never stays put. This is
        # done here so that it holds for saved matrices too.
        if self.stay[-1]:
            self.stay[-1] = 0
            self.left[-1] /= self.left[-1].sum()

    @classmethod
    def complete(
        cls,
        sources: Integers,
        targets: Integers,
        values: Floats,
        left: Floats,
        right: Floats,
        stay: float,
    ) -> "Matrix":
        """Give what each row lacks to the diagonal (the share `stay`) and to the classes."""
        size = len(left)
        rows = sparse.csr_array((values.astype(float), (sources, targets)), shape=(size, size))
        rest = 1 - rows @ np.ones(size)
        left, right = left.astype(float, copy=False), right.astype(float, copy=False)
        left *= ((1 - stay) * rest / left.sum(axis=1))[:, None]
        right /= right.sum(axis=0)
        starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
        return cls(starts, columns, rows.data, left, right, stay * rest)

    @classmethod
    def from_state(cls, state: State) -> "Matrix":
        """The matrix whose arrays are among a model's."""
        return cls(*(state[field.name] for field in dataclasses.fields(cls)))

    def entries(self, sources: Integers, targets: Integers) -> Floats:
        """W[sources[q, i], targets[q]]."""
        out = np.empty(sources.shape)
        sparse_part = self.starts, self.columns, self.values, self.stay
        pair_loops.entries(*sparse_part, self.left, self.right, sources, targets, out)
        return out

    def add_rows(self, weights: Floats, sources: Integers, rows: Floats) -> None:
        """Add weights[q, i] * W[sources[q, i]] to rows[q], but for W's low-rank part."""
        sparse_part = self.starts, self.columns, self.values, self.stay
        pair_loops.add_rows(*sparse_part, np.ascontiguousarray(weights), sources, rows)

    def mixed_rows(self, weights: Floats, sources: Integers) -> Floats:
        """For each q, the sum over i of weights[i] * W[sources[q, i]]."""
        rows = (weights @ self.left[sources]) @ self.right.T
        self.add_rows(np.tile(weights, (len(sources), 1)), sources, rows)
        return rows

    def stationary(self) -> Floats:
        """The distribution that W leaves unchanged. W is positive, so there is just one."""
        from scipy.sparse import linalg

        size = len(self.stay)
        backward = sparse.csc_array((self.values, self.columns, self.starts), shape=(size, size))
        start = np.full(size, 1 / size)

        def imbalance(x: Floats) -> Floats:
            return x - backward @ x - self.right @ (x @ self.left) - self.stay * x + start * x.sum()

        operator = linalg.LinearOperator((size, size), imbalance, dtype=float)
        steady, failed = linalg.lgmres(operator, start, rtol=1e-11, inner_m=100)
        if failed:
            raise ArithmeticError("The steady state did not converge.")
        steady = np.maximum(steady, 0)
        return steady / steady.sum()

"""LAMP's stochastic matrix W, held as sparse + low rank + diagonal."""

import dataclasses

import numpy as np
from scipy import sparse

from chainlab.sequences.corpus import Array
from chainlab.sequences.lamp import pair_loops as kernels
from chainlab.sequences.storage import State


@dataclasses.dataclass(frozen=True)
class Matrix:
    starts: Array  # starts, columns and values are the sparse part, in compressed rows
    columns: Array
    values: Array
    left: Array  # items x classes
    right: Array  # items x classes; each column is a distribution
    stay: Array

    @classmethod
    def complete(
        cls, sources: Array, targets: Array, values: Array, left: Array, right: Array, stay: float
    ) -> "Matrix":
        """Give what each row lacks to the diagonal (the share `stay`) and to the classes."""
        size = len(left)
        rows = sparse.csr_array((values.astype(float), (sources, targets)), shape=(size, size))
        rest = 1 - rows @ np.ones(size)
        left, right = left.astype(float), right.astype(float)
        left *= ((1 - stay) * rest / left.sum(axis=1))[:, None]
        right /= right.sum(axis=0)
        starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
        return cls(starts, columns, rows.data, left, right, stay * rest)

    @classmethod
    def from_state(cls, state: State) -> "Matrix":
        return cls(*(state[field.name] for field in dataclasses.fields(cls)))

    def entries(self, sources: Array, targets: Array) -> Array:
        """W[sources[q], targets[q, m]]."""
        out = np.empty(targets.shape)
        kernels.entries(*vars(self).values(), sources, np.ascontiguousarray(targets), out)
        return out

    def mixed_rows(self, weights: Array, sources: Array) -> Array:
        """For each q, the sum over i of weights[i] * W[sources[q, i]]."""
        rows = (weights @ self.left[sources]) @ self.right.T
        for row, some in zip(rows, sources, strict=True):
            for weight, source in zip(weights, some, strict=True):
                span = slice(self.starts[source], self.starts[source + 1])
                row[self.columns[span]] += weight * self.values[span]
                row[source] += weight * self.stay[source]
        return rows

    def stationary(self) -> Array:
        """The distribution that W leaves unchanged. W is positive, so there is just one."""
        from scipy.sparse import linalg

        size = len(self.stay)
        backward = sparse.csc_array((self.values, self.columns, self.starts), shape=(size, size))
        start = np.full(size, 1 / size)

        def imbalance(x: Array) -> Array:
            return x - backward @ x - self.right @ (x @ self.left) - self.stay * x + start * x.sum()

        operator = linalg.LinearOperator((size, size), imbalance, dtype=float)
        steady, failed = linalg.lgmres(operator, start, rtol=1e-11, inner_m=100)
        if failed:
            raise ArithmeticError("The steady state did not converge.")
        steady = np.maximum(steady, 0)
        return steady / steady.sum()

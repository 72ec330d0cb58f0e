"""The distribution of each object's rank, for independent scores.

An object with score x has rank r if r - 1 others are above x. The number of objects above x has
the characteristic function phi(t) = product of F(x) + (1 - F(x)) exp(-i t), and dividing by one
factor leaves that object out. However many objects there are, about 30 values of t determine the
whole distribution. It is tabulated once at each node, and integrated against each object's F.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from chainlab.jit import kernel
from chainlab.topk.arrays import Bools, Floats, Ints
from chainlab.topk.integration import mesh, rank_mesh, tabulate
from chainlab.topk.integration.rank_mesh import LOG_TAIL, Counts, Crowd, pairs
from chainlab.topk.integration.score_range import likely_band
from chainlab.topk.scores.objects import Scores

Complexes = NDArray[np.complex128]

# Cells are cut until their error is below the first figure, as long as the work of cutting, in
# pairs of an object and a cell, stays below the second.
_TOLERANCES = ((1e-9, 1e6), (2e-7, 2e6), (1e-5, 5e6), (1e-4, 1e7), (1e-3, 2e7), (1e-2, 4e7))
_LEAST_ERROR = 1e-8  # of the rule itself, where every F is smooth

# Lobatto's rule has nodes at the cell's edges, so it needs no densities and loses no probability.
_ORDER = 12
_HIGHEST = legendre.Legendre.basis(_ORDER - 1)
_ROOTS = np.concatenate([[-1], _HIGHEST.deriv().roots(), [1]])
_NODES = (_ROOTS + 1) / 2
_TO_LEGENDRE = np.linalg.inv(legendre.legvander(_ROOTS, _ORDER - 1))
# F at the nodes, times this, gives the probability that the rule puts on each node.
_TO_MASSES = legendre.legval(_ROOTS, legendre.legder(_TO_LEGENDRE)) * (
    2 / (_ORDER * (_ORDER - 1) * _HIGHEST(_ROOTS) ** 2)
)


class _Spectra(NamedTuple):
    """phi in each cell, at t = 2 pi j / period for j = 1, 2, ... while it is not negligible."""

    least: Ints  # the count lies from here to below least + period
    period: Ints  # odd, so that no factor is 0
    start: Ints  # cell c has the rows from start[c] up to start[c + 1] of the two below
    turn: Complexes  # exp(-i t)
    phi: Complexes  # row, node; of the count less `least`


def _blank_spectra(counts: Counts) -> _Spectra:
    """The spectra of the objects that are surely above."""
    least, most = counts.range()
    period = (most - least + 1) | 1
    # |phi(t)| <= exp(-variance (1 - cos t)), and leaving an object out takes at most 1/4 off.
    cosine = 1 + LOG_TAIL / (counts.least_variance - 0.25).clip(min=-LOG_TAIL / 2)
    sizes = np.minimum(np.arccos(cosine) * period / (2 * np.pi) + 1, period // 2).astype(np.int64)
    start, cell = np.append(0, sizes.cumsum()), np.repeat(np.arange(len(sizes)), sizes)
    angle = 2 * np.pi * (np.arange(start[-1]) - start[cell] + 1) / period[cell]
    shift = np.exp(1j * angle * ((least - counts.sure) % period)[cell])
    return _Spectra(least, period, start, np.exp(-1j * angle), np.repeat(shift[:, None], _ORDER, 1))


def _tabulate(crowd: Crowd, cells: Floats, counts: Counts) -> tuple[_Spectra, Floats]:
    """The spectra, and for each cell an estimate of the largest error that it causes."""
    spectra, points = _blank_spectra(counts), mesh.points(cells, _NODES)
    errors, together, change = np.zeros(len(cells)), np.zeros((2, len(cells))), counts.change
    steepest = 0.47 / np.sqrt((counts.least_variance - 0.25).clip(min=0.22))  # any count's chance
    for rows, cell in pairs(*crowd.spans(cells)):
        under, copies = crowd.cdf(rows, points, cell), crowd.copies[rows]
        _multiply(spectra, cell, under, copies)
        # Where F is no polynomial, its object may change places with the others in the cell.
        rough = _TO_LEGENDRE[-2:] @ under.T
        others = ((change[cell] - under[:, -1] + under[:, 0]) * steepest[cell]).clip(0, 1)
        np.maximum.at(errors, cell, np.abs(rough).sum(axis=0) * others)
        np.add.at(together[0], cell, rough[0] * copies * others)
        np.add.at(together[1], cell, rough[1] * copies * others)
    # Errors that are small for each object must not add up over a crowd.
    shared = np.abs(together).sum(axis=0) / (np.sqrt(counts.least_variance) + 1)
    return spectra, np.maximum(errors, 0.01 * shared)


class RankIntegral:
    """Tables that give any object's chance of any rank down to `depth`, to within `error`.

    `objects` are those that can reach that depth, and `rows` their rows of `crowd`.
    """

    def __init__(self, scores: Scores, depth: int) -> None:
        band = likely_band(scores, depth, math.log(1e-16))
        self.objects = band.objects
        self.crowd, self.rows = rank_mesh.gather(scores, band.objects)
        kinks = tabulate.breakpoints(scores, self.crowd.objects, band.floor, band.top)
        whole = np.stack([mesh.at(np.array([band.floor])), mesh.at(np.array([band.top]), 1.0)], 1)
        self.error = _LEAST_ERROR
        self._join(self._refine(whole, kinks[np.lexsort(kinks.T[::-1])], depth))
        self.starts, self.stops = self.crowd.spans(self.cells)

    def _refine(
        self, pending: Floats, kinks: Floats, depth: int
    ) -> list[tuple[Floats, Counts, _Spectra, Bools]]:
        """Halve cells until none is crowded or rough. Returns each round's tables, and which of
        its cells are final."""
        rounds, work = [], 0.0
        while len(pending):
            counts = rank_mesh.count_above(self.crowd, pending)
            wanted, divisible = counts.range()[0] < depth, rank_mesh.divisible(pending)
            cut = wanted & divisible & counts.crowded
            ready = np.flatnonzero(wanted & ~cut)
            cells, counts = pending[ready], Counts(*(part[ready] for part in counts))
            spectra, errors = _tabulate(self.crowd, cells, counts)
            starts, stops = (np.sort(side) for side in self.crowd.spans(cells))
            numbers = np.arange(len(cells))
            costs = starts.searchsorted(numbers, "right") - stops.searchsorted(numbers, "right")
            for tolerance, most in _TOLERANCES:
                rough = (errors > tolerance) & divisible[ready]
                if work + 2 * costs[rough].sum() < most:
                    cut[ready[rough]] = True
                    work += 2 * costs[rough].sum()
                    break
            final = ~cut[ready]
            self.error = max(self.error, 2 * errors[final].max(initial=0))
            rounds.append((cells, counts, spectra, final))
            pending = rank_mesh.halves(pending[cut], kinks)
        return rounds

    def _join(self, rounds: list[tuple[Floats, Counts, _Spectra, Bools]]) -> None:
        """Put the final cells of all rounds in ascending order."""
        cells, counts, spectra, final = zip(*rounds, strict=True)
        kept = np.flatnonzero(np.concatenate(final))
        kept = kept[mesh.ascending(np.concatenate(cells)[kept])]
        self.cells = np.concatenate(cells)[kept]
        self.counts = Counts(*(np.concatenate(part)[kept] for part in zip(*counts, strict=True)))
        self.points = mesh.points(self.cells, _NODES)
        self.spectra = _blank_spectra(self.counts)
        offsets = np.cumsum([0, *(len(part.phi) for part in spectra)])
        start = np.concatenate([s.start[:-1] + at for s, at in zip(spectra, offsets, strict=False)])
        moves = np.repeat(start[kept] - self.spectra.start[:-1], np.diff(self.spectra.start))
        phi = np.concatenate([part.phi for part in spectra])
        self.spectra.phi[:] = phi[np.arange(len(moves)) + moves]

    def at_most(self, rows: Ints, ranks: Ints, width: int = 1) -> Floats:
        """For these rows of the crowd, the chance of the row's entry of `ranks` or a better rank;
        and in further columns the same for the next ranks, `width` in all."""
        least, most = self.counts.range()
        # Below `starts` too many objects are surely above, and from `stops` on surely few enough.
        starts = (-np.maximum.accumulate(least[::-1])[::-1]).searchsorted(
            -(ranks + width - 1), "right"
        )
        stops = (-np.minimum.accumulate(most)).searchsorted(-ranks, "right").clip(min=starts)
        edges = np.concatenate([self.cells[:, :1], self.cells[-1:, 1:]])
        chances = np.repeat(1 - self.crowd.cdf(rows, edges, stops), width, axis=1)
        spans = np.maximum(starts, self.starts[rows]), np.minimum(stops, self.stops[rows])
        terms = np.empty(np.diff(self.spectra.start).max(), dtype=complex)
        for asked, cell in pairs(*spans):
            under = self.crowd.cdf(rows[asked], self.points, cell)
            _add_chances(
                self.spectra, cell, under, under @ _TO_MASSES, asked, ranks, terms, chances
            )
        return chances.clip(0, 1)

    def typical_rank(self, level: float) -> Ints:
        """About the rank that each row has if its score is one that it exceeds with this chance."""
        rows = np.arange(len(self.starts))
        low, high = self.starts.clip(max=len(self.cells) - 1), self.stops - 1
        while (low < high).any():
            middle = (low + high) // 2
            higher = (low < high) & (
                self.crowd.cdf(rows, self.cells[:, 1:], middle)[:, 0] < 1 - level
            )
            low, high = np.where(higher, middle + 1, low), np.where(higher, high, middle)
        lower, upper = self.crowd.cdf(rows, self.cells, low).T
        across = ((1 - level - lower) / (upper - lower).clip(min=1e-300)).clip(0, 1)
        count = self.counts.mean[low, 0] - across * self.counts.change[low] - level
        return count.round().astype(np.int64) + 1


@kernel(_nrt=False, fastmath={"contract"})
def _multiply(spectra: _Spectra, cells: Ints, under: Floats, copies: Floats) -> None:
    """Count each row's object, `copies` times over, in its cell."""
    turn, phi = spectra.turn, spectra.phi
    for row in range(len(cells)):
        times = int(copies[row])
        for j in range(spectra.start[cells[row]], spectra.start[cells[row] + 1]):
            for node in range(under.shape[1]):
                f = under[row, node]
                factor = complex(f + (1 - f) * turn[j].real, (1 - f) * turn[j].imag)
                value, left = phi[j, node] * factor, times - 1
                while left:  # by squaring
                    if left & 1:
                        value *= factor
                    factor, left = factor * factor, left >> 1
                phi[j, node] = value


@kernel(_nrt=False, fastmath={"contract", "reassoc"})
def _add_chances(
    spectra: _Spectra,
    cells: Ints,
    under: Floats,
    masses: Floats,
    asked: Ints,
    ranks: Ints,
    terms: Complexes,
    out: Floats,
) -> None:
    """Add the chance that each row's object lies in its cell with fewer than `rank` others above.

    With s(t) the integral of phi(t) less the object's own factor, the chance of a count below c is
    the mean over t of s(t) (1 - exp(i t c)) / (1 - exp(i t)), counting from the cell's least.
    """
    turn, phi = spectra.turn, spectra.phi
    for row in range(len(cells)):
        cell, mass = cells[row], under[row, _ORDER - 1] - under[row, 0]
        start, period = spectra.start[cell], spectra.period[cell]
        size, count = spectra.start[cell + 1] - start, ranks[asked[row]] - spectra.least[cell]
        angle = 2 * math.pi * max(count, 0) / period
        step, phase, constant = complex(math.cos(angle), math.sin(angle)), 1 + 0j, 0.0
        for j in range(size):
            z, real, imag = turn[start + j], 0.0, 0.0
            for node in range(under.shape[1]):
                f, value = under[row, node], phi[start + j, node]
                a, b = f + (1 - f) * z.real, (1 - f) * z.imag
                scale = masses[row, node] / (a * a + b * b)
                real += (value.real * a + value.imag * b) * scale
                imag += (value.imag * a - value.real * b) * scale
            term = complex(real, imag) * complex(0.5, -0.5 * z.imag / (1 - z.real))
            phase *= step
            terms[j], constant = term * phase, constant + term.real
        for column in range(out.shape[1]):
            if count >= period:
                out[asked[row], column] += mass
            elif count >= 0:
                total = constant
                for j in range(size):
                    total -= terms[j].real
                    terms[j] *= turn[start + j].conjugate()
                out[asked[row], column] += (mass * count + 2 * total) / period
            count += 1

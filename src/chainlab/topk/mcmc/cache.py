"""Log probabilities by sequence, in an open-addressing table that kernels can use.

A sequence is known by a 64-bit fingerprint, so an entry takes 16 bytes whatever k is. Among a
million sequences, two share a fingerprint with a chance of 3e-8.
"""

import numpy as np
from numpy.typing import NDArray

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Ints

ENTRY = np.dtype([("key", np.uint64), ("value", np.float64)])  # key 0 marks a free slot
Table = NDArray[np.void]


@kernel(_nrt=False)
def fingerprint(sequence: Ints) -> np.uint64:
    """A hash that is never 0: SplitMix64's mixing function, applied after each object."""
    key = np.uint64(0)
    for item in sequence:
        key += np.uint64(item) + np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        key ^= key >> np.uint64(31)
    return max(key, np.uint64(1))


@inner(forceinline=True)
def find(table: Table, key: np.uint64) -> np.uint64:
    """The slot that holds `key`, or else the free one where it belongs."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    while table[slot]["key"] != key and table[slot]["key"] != 0:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _refile(old: Table, new: Table) -> None:
    for entry in old:
        if entry["key"] != 0:
            new[find(new, entry["key"])] = entry


def with_room(table: Table, entries: int) -> Table:
    """`table`, or a larger copy, that is at most two thirds full with this many entries."""
    if 3 * entries <= 2 * len(table):
        return table
    larger = np.zeros(1 << (2 * entries).bit_length(), ENTRY)
    _refile(table, larger)
    return larger

"""Random streams that depend on a seed and a name, and on nothing else."""

import hashlib


def derive(seed: int, *names: object) -> int:
    """A 32-bit seed for the work called `names`."""
    text = "\0".join(str(part) for part in (seed, *names))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4], "big")

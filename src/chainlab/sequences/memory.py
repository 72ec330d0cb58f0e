"""A quick refusal of a fit that needs more memory than is free."""

import resource

from chainlab.errors import InputError

SMALL = 200e6  # bytes; less is not worth asking the system about


def free_bytes() -> int:
    """What the machine has free, or what `ulimit -v` leaves this process if that is less."""
    import psutil

    free, (limit, _) = psutil.virtual_memory().available, resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return free
    return min(free, max(limit - psutil.Process().memory_info().vms, 0))


def require(needed: float, work: str, cure: str, held: float = 0) -> None:
    """Refuse `work` unless `needed` bytes are free, besides the `held` ones that it has taken."""
    if needed > SMALL and needed > (free := free_bytes()):
        raise InputError(
            f"{work} needs about {(held + needed) / 1e9:.1f} GB of memory, and "
            f"{(held + free) / 1e9:.1f} GB is free. {cure}"
        )

"""Time limits, as readings of the monotonic clock."""

import math
import time

from chainlab import checks

GRACE = 0.4  # seconds that a stage may take even when the time is up


def deadline_after(time_limit: float) -> float:
    """The clock's reading at which to stop, so as to answer within `time_limit` seconds."""
    seconds = (
        math.inf if time_limit == math.inf else checks.number("time_limit", time_limit, least=0)
    )
    return time.monotonic() + 0.97 * seconds - min(0.1 * seconds, 0.05)


def time_share(share: float, deadline: float) -> float:
    """The clock's reading once this share of the remaining time has passed."""
    now = time.monotonic()
    return now + share * (deadline - now)

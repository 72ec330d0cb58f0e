"""Normal and beta distribution functions in logs, with relative accuracy in both tails."""

import math

import numpy as np

from chainlab.jit import inner
from chainlab.topk.arrays import Floats

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


@inner
def normal_log_cdf(z: float) -> float:
    if z > 0:
        above = 0.5 * math.erfc(z * math.sqrt(0.5))
        return math.log1p(-above) if above > 1e-5 else -above * (1 + above * (0.5 + above / 3))
    if z > -35:
        return math.log(0.5 * math.erfc(-z / math.sqrt(2)))
    s = 1 / (z * z)  # erfc is about to underflow: the asymptotic series
    return -0.5 * z * z - math.log(-z) - LOG_ROOT_TWO_PI + math.log1p(-s + 3 * s * s * (1 - 5 * s))


def _stirling_remainder(x: Floats) -> Floats:
    """log Gamma(x) less Stirling's formula."""
    s = 1 / np.maximum(x, 30) ** 2
    remainder = np.sqrt(s) * (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s / 1680)))
    small = x[x < 30]
    exact = np.array([math.lgamma(value) for value in small])
    remainder[x < 30] = exact - (small - 0.5) * np.log(small) + small - LOG_ROOT_TWO_PI
    return remainder


def beta_log_peak(a: Floats, b: Floats) -> Floats:
    """The log of x^a (1-x)^b / B(a, b) at the mean, without subtracting huge log-gammas."""
    remainders = _stirling_remainder(a + b) - _stirling_remainder(a) - _stirling_remainder(b)
    return 0.5 * np.log(a / (a + b) * b) - LOG_ROOT_TWO_PI + remainders


@inner
def _beta_log_front(a: float, b: float, log_peak: float, x: float, y: float) -> float:
    """The log of x^a y^b / B(a, b), where y = 1 - x."""
    excess = x * b - y * a
    if abs(excess) < 0.5 * min(a, b):
        # Near the mean the two terms all but cancel, and so must their rounding errors.
        return log_peak + a * math.log1p(excess / a) + b * math.log1p(-excess / b)
    log_x = math.log(x) if x < 0.5 else math.log1p(-y)
    log_y = math.log(y) if y < 0.5 else math.log1p(-x)
    return log_peak + a * (log_x + math.log1p(b / a)) + b * (log_y + math.log1p(a / b))


@inner
def _beta_fraction(a: float, b: float, x: float, y: float) -> float:
    """F divided by x^a y^b / B(a, b), by Lentz's method.

    The continued fraction is DiDonato and Morris's, in which a y - b x carries the cancellation.
    """
    shortfall = a * y - b * x + 1
    c = value = a * shortfall / (a + 1)
    d = 0.0
    for m in range(1, 1_000_000):
        part = m * (b - m) * x / (a + 2 * m - 1)
        numerator = part * x * (a + m - 1) * (a + b + m - 1) / (a + 2 * m - 1)
        denominator = m + part + (a + m) * (shortfall + m * (1 + y)) / (a + 2 * m + 1)
        c, d = denominator + numerator / c, 1 / (denominator + numerator * d)
        value *= c * d
        if not abs(c * d - 1) > 1e-15:
            break
    return 1 / value


@inner
def _beta_log_cdf(a: float, b: float, log_peak: float, x: float, y: float) -> float:
    front = _beta_log_front(a, b, log_peak, x, y)
    if x * (b + 1) < y * (a + 1):
        return front + math.log(_beta_fraction(a, b, x, y))
    return math.log1p(-math.exp(front) * _beta_fraction(b, a, y, x))


@inner
def stretched_beta_log_cdf(
    a: float, b: float, lower: float, upper: float, log_peak: float, x: float, dx: float
) -> float:
    """log F at x + dx of a beta from `lower` to `upper`. dx may be below the precision of x."""
    above, below = (x - lower + dx) / (upper - lower), (upper - x - dx) / (upper - lower)
    if above <= 0:
        return -math.inf
    return _beta_log_cdf(a, b, log_peak, above, below) if below > 0 else 0.0


@inner
def stretched_beta_log_pdf(
    a: float, b: float, lower: float, upper: float, log_peak: float, x: float, dx: float
) -> float:
    """log f at x + dx of a beta from `lower` to `upper`."""
    above, below = (x - lower + dx) / (upper - lower), (upper - x - dx) / (upper - lower)
    if above <= 0 or below <= 0:
        return -math.inf
    return _beta_log_front(a, b, log_peak, above, below) - math.log(above * below * (upper - lower))

"""95% intervals that stay sound for few trials, and for rates of 0 and 1."""

from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def proportion(hits: int, trials: int) -> Estimate:
    """Wilson's score interval."""
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return Estimate(hits / trials, max(0.0, centre - margin), min(1.0, centre + margin))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Newcombe's interval for the first proportion minus the second."""
    value = first.value - second.value
    below = hypot(first.value - first.low, second.high - second.value)
    above = hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - below, value + above)

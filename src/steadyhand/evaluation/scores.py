"""From attempts to figures. The unit is the task: repeats of one are not independent."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

from steadyhand.evaluation.attempts import Attempt

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Score:
    solved: float  # each task counts for the share of its repeats that passed
    rate: float
    interval: tuple[float, float]
    unwanted_writes: int
    errors: int
    tokens_per_task: float
    seconds_per_task: float


@dataclass(frozen=True)
class Difference:
    task: int
    ask: str
    passes: tuple[int, int]


def score(attempts: Sequence[Attempt]) -> Score:
    tasks = len({attempt.task for attempt in attempts})
    passes = _passes(attempts).total()
    kinds = Counter(fault.kind for attempt in attempts for fault in attempt.faults)
    return Score(
        passes * tasks / len(attempts),
        passes / len(attempts),
        wilson(passes / len(attempts), tasks),
        kinds["unwanted_write"],
        kinds["error"],
        fmean(attempt.tokens for attempt in attempts),
        fmean(attempt.seconds for attempt in attempts),
    )


def wilson(rate: float, count: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    weight = _Z**2 / count
    centre = (rate + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return max(0.0, centre - reach), min(1.0, centre + reach)


def differences(first: Sequence[Attempt], second: Sequence[Attempt]) -> list[Difference]:
    one, other = _passes(first), _passes(second)
    asks = {attempt.task: attempt.ask for attempt in first}
    return [Difference(n, ask, (one[n], other[n])) for n, ask in asks.items() if one[n] != other[n]]


def sign_test(found: Sequence[Difference]) -> float:
    """How often two equally good candidates would split these tasks at least so unevenly."""
    wins = sum(each.passes[0] > each.passes[1] for each in found)
    tail = sum(math.comb(len(found), n) for n in range(min(wins, len(found) - wins) + 1))
    return min(1.0, 2 * tail / (1 << len(found)))


def _passes(attempts: Sequence[Attempt]) -> Counter[int]:
    return Counter(attempt.task for attempt in attempts if not attempt.faults)

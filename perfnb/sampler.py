"""Rounds of short batches in random order, until each variant has its verdict."""

import math
import random
from collections.abc import Callable, Mapping, Sequence

from . import stats
from .options import PERIOD, Options
from .timing import clock
from .timing.records import Sample

SHORTEST_BATCH = 1e-3  # a thousand times the clock's own cost, yet mostly inside one time slice of the scheduler
LONGEST_BATCH = 1e-2
MOST_UPKEEP = 1e-2  # of copying per batch, which also bounds the memory that fresh arguments take
MOST_CALLS = 1_000_000
BUDGET_PER_VARIANT = 3.0
COSTLY_ROUND = 0.4  # from here on, three clear rounds are worth more than an interval
WIDE = 1.2  # high / low of an interval that deserves some more time, even with a verdict
ROUGH = 1.02 * stats.LAYOUT**2  # and of one that deserves a little
UNEQUAL = 0.08  # how far two batches' shares of a fixed cost may differ, in shares of the shortest batch


Runner = Callable[[int], Sample]  # times a batch of that many calls, in this process or another


def batches(samples: Sequence[Sample]) -> list[stats.Batch]:
    return [stats.Batch(sample.calls, sample.seconds) for sample in samples]


class Sampler:
    """Fills `samples` round by round, so that what it holds is whole whenever it is interrupted."""

    def __init__(self, runners: Mapping[str, Runner], options: Options, show: Callable[[str], None]) -> None:
        self.samples: dict[str, list[Sample]] = {name: [] for name in runners}
        self._runners, self._options, self._show = runners, options, show
        self._baseline = next(iter(runners))
        self._budget = options.budget or BUDGET_PER_VARIANT * len(runners)
        self._calls = dict.fromkeys(runners, 1)
        self._batch_seconds = SHORTEST_BATCH
        self._random = random.Random()  # its own, which leaves the user's seeded sequence alone

    def run(self) -> None:
        start, stopping = clock.now(), Stopping(self._options, self._budget)
        unsettled = list(self._runners)[1:] or [self._baseline]
        rounds = next_check = 0
        while unsettled:
            rounds += 1
            names = list(dict.fromkeys([self._baseline, *unsettled]))
            self._random.shuffle(names)
            taken = {name: self._take(name, rounds) for name in names}
            for name, sample in taken.items():
                self.samples[name].append(sample)
            self._resize(taken)
            elapsed = clock.now() - start
            if rounds >= next_check or elapsed > (self._options.budget or math.inf):
                next_check = rounds + 1 + rounds // 16  # so that judging stays linear in the rounds
                unsettled = stopping.unsettled(unsettled, self.samples, elapsed)

    def _take(self, name: str, round_number: int) -> Sample:
        self._show(f"round {round_number}: {name}")
        runner = self._runners[name]
        sample = runner(self._calls[name])
        if round_number == 1:
            if sample.compilations and sample.wall < COSTLY_ROUND:  # a second call may bring new types, and compile
                sample = runner(sample.calls)
            while (calls := min(_fitting_calls(sample, SHORTEST_BATCH), 10 * sample.calls)) > 2 * sample.calls:
                sample = runner(calls)
        return sample

    def _resize(self, taken: Mapping[str, Sample]) -> None:
        """Give all batches about the same length. Sizes settle early, so a slow call cannot shrink its own share."""
        if len(self.samples[self._baseline]) > 3:
            return
        slowest = max(sample.wall / sample.calls for sample in taken.values())
        waited = max(sample.waited for sample in taken.values())
        self._batch_seconds = max(self._batch_seconds, min(slowest / 4, LONGEST_BATCH), waited / 4)
        quickest = {name: min(self.samples[name], key=lambda sample: sample.wall / sample.calls) for name in taken}
        seconds = _common_length([sample.wall / sample.calls for sample in quickest.values()], self._batch_seconds)
        for name, sample in quickest.items():
            self._calls[name] = min(_fitting_calls(sample, seconds), 10 * taken[name].calls)


def _fitting_calls(sample: Sample, seconds: float) -> int:
    growth = min(seconds / max(sample.wall, 1e-9), MOST_UPKEEP / max(sample.upkeep, 1e-9))
    return max(1, min(round(sample.calls * growth), MOST_CALLS))


def _common_length(per_call: Sequence[float], least: float) -> float:
    """A length that whole calls of each variant fill. Starting cold costs some 20 µs, which cancels only then."""
    for seconds in (max(least, multiple * SHORTEST_BATCH) for multiple in (1, 2, 3, 4)):
        shares = [SHORTEST_BATCH / max(each, each * round(seconds / each)) for each in per_call]
        if max(shares) - min(shares) < UNEQUAL:
            return seconds
    return least


class Stopping:
    """When a variant has been sampled enough."""

    def __init__(self, options: Options, budget: float, across_processes: bool = False) -> None:
        self._options, self._budget, self._across_processes = options, budget, across_processes

    def unsettled(self, names: Sequence[str], samples: Mapping[str, list[Sample]], elapsed: float) -> list[str]:
        if self._options.budget and elapsed > self._options.budget:
            return []
        baseline = next(iter(samples.values()))
        return [name for name in names if not self._is_settled(baseline, samples[name], elapsed)]

    def _is_settled(self, baseline: Sequence[Sample], other: Sequence[Sample], elapsed: float) -> bool:
        options, rounds = self._options, len(other)
        calls = min(sum(sample.calls for sample in side) for side in (baseline, other))
        if rounds < 3 or calls < (options.min_calls or 0):
            return False
        round_seconds = min(a.wall + a.upkeep + b.wall + b.upkeep for a, b in zip(baseline, other, strict=True))
        if rounds < stats.ENOUGH_PAIRS and round_seconds < COSTLY_ROUND and not self._across_processes:
            return False
        # Slow calls would take minutes to show a rare cost, so for them it takes min_calls to ask for that.
        # Across processes, each one's own turns have looked for it.
        is_affordable = round_seconds * rounds / calls * PERIOD < self._budget
        seeks_rare_costs = is_affordable and not options.min_calls and not self._across_processes
        if seeks_rare_costs and calls < PERIOD and elapsed < 2 * self._budget:
            return False
        if other is baseline:
            return True

        found = stats.estimate(batches(baseline), batches(other), options.period)
        is_wide = found.high / found.low > WIDE and rounds >= stats.ENOUGH_PAIRS
        # A cost paid on every Nth call is weighed well once each block of rounds has paid it.
        if is_wide and found.uneven and seeks_rare_costs and calls < stats.BLOCKS * PERIOD:
            return elapsed > 3 * self._budget
        if stats.verdict(found, options.margin) == "inconclusive":
            return rounds >= stats.ENOUGH_PAIRS and elapsed > self._budget
        if is_wide or (found.is_of_totals and calls <= 3 * PERIOD):  # with more calls, a lone stall is known as one
            return elapsed > self._budget / 10
        return found.high / found.low < ROUGH or elapsed > self._budget / 30

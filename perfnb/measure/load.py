"""Timing threaded code in the gaps that a busy machine leaves.

A thread pool waits for its slowest thread, so one that loses its core can make a batch a hundred times slower. That is
too uneven for pairing to cancel, so such a batch is taken again.
"""

import collections
import contextlib
import os
import statistics
from collections.abc import Iterator, Mapping, Sequence

from .. import machine
from ..timing import clock
from ..timing.runner import Runner
from ..timing.samples import Sample, merged
from . import children
from .diagnostics import has_pool

MOST_QUEUEING = 0.1  # A batch's threads may wait for a core for this share of it.
LONGEST_WAIT = 5.0  # A machine that leaves no gap in this many seconds has none.
SHORTEST_WATCH = 0.3  # The load is known only after this many seconds.
TICK = 0.02  # Other threads' CPU time is counted this many seconds late, at most.
HARMFUL_CORES = 0.5  # With less load than this, threads that always wait are in each other's way.
NOTABLE_SHARE = 0.02  # A smaller share of the CPU may be only rounding.


class LoadFilter:
    """Takes the batches of one comparison, by one rule for all variants: sparing only one would favour it."""

    # These two belong to the current spell of `watching`.
    _meter: machine.LoadMeter
    _spell_start: float

    def __init__(self) -> None:
        self._without_a_gap: set[str] = set()
        self._cpu = 0.0
        self._helped = 0.0
        self._earlier_loads: list[float] = []
        self._earlier_seconds = 0.0
        self._in_children: dict[str, children.Work | None] = {}
        self._calls: collections.Counter[str] = collections.Counter()

    @contextlib.contextmanager
    def watching(self, our_pids: Sequence[int]) -> Iterator[None]:
        """Measure the load from all other processes. Batches are taken inside this block."""
        self._meter = machine.LoadMeter(our_pids)
        self._spell_start = clock.now()
        try:
            yield
        finally:
            self._earlier_loads.append(self._meter.share())
            self._earlier_seconds += clock.now() - self._spell_start

    def mean_load(self) -> float:
        """The share of the cores that other processes took."""
        return statistics.fmean(self._earlier_loads or [0])

    def spoiled(self, runners: Mapping[str, Runner], turns: Mapping[str, Sequence[Sample]]) -> set[str]:
        """The variants whose samples hold other processes' load, because their threads or children lacked cores."""
        busy_cores = self.mean_load() * len(machine.cores())
        if busy_cores <= HARMFUL_CORES:
            return set()
        totals = {name: merged(own) for name, own in turns.items()}
        # Where one variant has children, those of the others must not pass for load either.
        if not self._in_children and any(map(children.mostly_waits, totals.values())):
            self._in_children = {name: children.work(runners[name], name, total) for name, total in totals.items()}
        delegated = {name: work for name, work in self._in_children.items() if work}
        # The meter has taken this process's living children for strangers.
        here = [name for name, runner in runners.items() if name in delegated and runner.pid() == os.getpid()]
        busy_cores -= sum(delegated[name].lasting * self._calls[name] for name in here) / self._earlier_seconds
        if busy_cores <= HARMFUL_CORES:
            return set()
        free_cores = len(machine.cores()) * (1 + NOTABLE_SHARE) - busy_cores
        crowded = {name for name, work in delegated.items() if work.cores > free_cores}
        return crowded | {name for name in self._without_a_gap & totals.keys() if has_pool(totals[name])}

    def sample(self, runner: Runner, name: str, calls: int) -> Sample:
        start = clock.now()
        while self._may_be_threaded():
            sample, queueing = runner.sample_with_queueing(name, calls)
            self._count(name, sample)
            if not self._was_disturbed(sample, queueing):
                return sample
            if self._without_a_gap or clock.now() - start > LONGEST_WAIT:
                self._without_a_gap.add(name)
                return sample
        sample = runner.sample(name, calls)
        self._count(name, sample)
        return sample

    def _count(self, name: str, sample: Sample) -> None:
        self._calls[name] += sample.calls
        self._cpu += sample.cpu
        self._helped += sample.helped

    def _may_be_threaded(self) -> bool:
        return self._cpu < TICK or self._helped > NOTABLE_SHARE * self._cpu

    def _was_disturbed(self, sample: Sample, queueing: float) -> bool:
        # On a quiet machine the threads are in each other's way, which is part of the variant's cost.
        return queueing > MOST_QUEUEING * sample.wall and self._may_be_threaded() and self._may_be_busy()

    def _may_be_busy(self) -> bool:
        if self._earlier_seconds + clock.now() - self._spell_start < SHORTEST_WATCH:
            return True
        return statistics.fmean([*self._earlier_loads, self._meter.share()]) > NOTABLE_SHARE

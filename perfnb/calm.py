"""Timing threaded code in the gaps that a busy machine leaves.

A thread pool waits for its slowest thread, so one that loses its core can make a batch a hundred times slower. That is
too uneven for pairing to cancel, so such a batch is taken again.
"""

import math

from . import machine
from .sampler import Runner
from .timing import clock, threads
from .timing.records import Sample

DISTURBED = 0.1  # the share of a batch for which its threads may wait for a core
PATIENCE = 2.0  # seconds; a machine that leaves no gap in this time has none
SHORTEST_LOOK = 0.3  # seconds before the load is known
TICK = 0.02  # other threads' CPU time is counted this late, at most
TRACE = 0.02  # a share of the CPU that is more than rounding


class Calm:
    """Takes the batches of one comparison, by one rule for all variants: sparing only one would favour it."""

    def __init__(self, meter: machine.LoadMeter, budget: float | None) -> None:
        self._meter, self._start = meter, clock.now()
        self._patience = min(PATIENCE, (budget or math.inf) / 2)
        self._cpu = self._helped = 0.0

    def sample(self, runner: Runner, calls: int) -> Sample:
        start = clock.now()
        while True:
            queued = threads.queued() if self._is_watching() else math.inf
            sample = runner(calls)
            self._cpu, self._helped = self._cpu + sample.cpu, self._helped + sample.helped
            if not (self._is_watching() and threads.queued() - queued > DISTURBED * sample.wall and self._is_busy()):
                return sample
            if clock.now() - start > self._patience:
                self._patience = 0
                return sample

    def _is_watching(self) -> bool:
        return bool(self._patience) and (self._cpu < TICK or self._helped > TRACE * self._cpu)

    def _is_busy(self) -> bool:
        """On a quiet machine the threads are in each other's way, which is part of the variant's cost."""
        return clock.now() - self._start < SHORTEST_LOOK or self._meter.share() > TRACE

"""Sampling across environments. Two processes are never alike, so each round starts fresh ones."""

import contextlib
import dataclasses
import functools
import math
import random
from collections.abc import Mapping, Sequence

from .. import machine, stats
from ..errors import UsageError
from ..progress import Progress
from ..recording import Recording
from ..sampler import Sampler, Stopping, batches
from ..source import shipped
from ..timing import clock
from ..timing.records import Sample, merged
from . import workers
from .env import Env

MOST_PROCESSES = 40  # one per variant, all alive at once
BUDGET_PER_VARIANT = 2.5
TURNS_PER_VARIANT = 0.25  # seconds for which one set of processes takes turns
SEARCH_TURNS = 0.08  # a search starts many more of them


def sample(recordings: Sequence[Recording], progress: Progress, rounds: tuple[int, int] | None) -> None:
    """Fill the recordings, which share their variants' names and environments and so can share processes.

    `rounds`, in a search through releases, gives the least and the most rounds.
    """
    envs = {name: variant.env or Env() for name, variant in recordings[0].variants.items()}
    if len(envs) > MOST_PROCESSES:
        raise UsageError(f"{len(envs)} variants in other processes are more than the limit of {MOST_PROCESSES}.")
    points = [_Point(recording, rounds) for recording in recordings]
    interpreters = {}
    for name, env in envs.items():
        progress.show(f"preparing {name}", at_once=not env.is_own)
        interpreters[name], packages = env.prepare()
        for recording in recordings:
            recording.environments[name] = machine.Environment(
                packages=packages, variables=machine.shareable(env.variables)
            )

    number = 0
    while points := [point for point in points if point.unsettled]:
        number += 1
        with contextlib.ExitStack() as stack:
            needed = [name for name in envs if any(name in point.names for point in points)]
            team = {name: stack.enter_context(workers.started(name, envs[name], interpreters[name])) for name in needed}
            for position, point in enumerate(points, 1):
                progress.prefix = f"processes {number}, " + f"point {position} of {len(points)}, " * (len(points) > 1)
                point.round(team, progress)


class _Point:
    def __init__(self, recording: Recording, rounds: tuple[int, int] | None) -> None:
        self._recording, self._rounds = recording, rounds or (1, math.inf)
        self._turn_seconds = SEARCH_TURNS if rounds else TURNS_PER_VARIANT
        self._sources = {name: shipped(name, variant) for name, variant in recording.variants.items()}
        self._baseline, *others = recording.variants
        self.unsettled = others or [self._baseline]
        budget = recording.options.budget or BUDGET_PER_VARIANT * len(self._sources)
        self._stopping = Stopping(recording.options, budget, across_processes=True)
        self._elapsed = 0.0
        self._distrust = False

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self._baseline, *self.unsettled]))

    def round(self, team: Mapping[str, workers.Worker], progress: Progress) -> None:
        recording, start = self._recording, clock.now()
        team = {name: team[name] for name in self.names}
        progress.show("starting")
        for name, worker in team.items():  # imports run side by side; from here on, one process at a time
            worker.load(self._sources[name])
        for name, worker in team.items():
            recording.environments[name] = dataclasses.replace(recording.environments[name], python=worker.receive())
        is_first = not recording.profiles
        for name in team if is_first else random.Random().sample(list(team), len(team)):
            progress.show(f"first call: {name}")
            profile, answer = team[name].ask("first_call", is_first and recording.checks, self._distrust)
            if is_first:
                recording.first_call(name, profile, answer, lambda name: team[name].ask("first_call", True, False)[1])

        options = recording.options
        budget = None if options.min_calls else self._turn_seconds * len(team)
        runners = {name: functools.partial(worker.ask, "sample") for name, worker in team.items()}
        turns = Sampler(runners, dataclasses.replace(options, budget=budget), progress.show)
        with recording.watching_load(machine.LoadMeter([worker.pid for worker in team.values()])):
            turns.run()
        reviews = {name: worker.ask("review") for name, worker in team.items()}
        recording.reviewed({name: profile for name, (profile, _) in reviews.items()})
        if not self._distrust and not all(is_intact for _, is_intact in reviews.values()):
            self._distrust = True
            return

        for name, each in self._one_sample_each(turns.samples).items():
            recording.samples[name].append(each)
        self._elapsed += clock.now() - start
        least, most = self._rounds
        if (done := len(recording.samples[self._baseline])) >= least:
            self.unsettled = self._stopping.unsettled(self.unsettled, recording.samples, self._elapsed) * (done < most)

    def _one_sample_each(self, turns: Mapping[str, list[Sample]]) -> dict[str, Sample]:
        """Each process as one sample, with times whose ratio is that of their paired turns."""
        baseline, period = batches(turns[self._baseline]), self._recording.options.period
        per_call = stats.mean(stats.without_one_stall(baseline, period))
        found = {}
        for name, samples in turns.items():
            whole, ratio = merged(samples), stats.estimate(baseline, batches(samples), period).ratio
            found[name] = whole._replace(seconds=whole.calls * per_call * ratio)
        return found

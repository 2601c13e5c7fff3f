"""The raw record of one variant in one comparison."""

import functools
import math
from dataclasses import dataclass

from .machine import Environment
from .timing.records import Profile, Sample, merged


@dataclass(frozen=True)
class Series:
    name: str
    profile: Profile
    samples: tuple[Sample, ...]  # one per round, from the first round on
    environment: Environment | None = None  # where it ran in other processes

    def __post_init__(self) -> None:
        if not all(sample.calls > 0 and 0 < sample.seconds < math.inf for sample in self.samples):
            raise ValueError("each sample needs a positive number of calls and of seconds")

    @functools.cached_property
    def total(self) -> Sample:
        return merged(self.samples)

    @property
    def cores(self) -> float:
        """How many cores it kept busy, on average."""
        return self.total.cpu / self.total.wall if self.total.wall else 0

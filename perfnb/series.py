"""The raw record of one variant in one comparison."""

import math
from dataclasses import dataclass

from .machine import Environment
from .timing.records import Profile, Sample


@dataclass(frozen=True)
class Series:
    name: str
    profile: Profile
    samples: tuple[Sample, ...]  # one per round, from the first round on
    environment: Environment | None = None  # where it ran in other processes

    def __post_init__(self) -> None:
        if not all(sample.calls > 0 and 0 < sample.seconds < math.inf for sample in self.samples):
            raise ValueError("each sample needs a positive number of calls and of seconds")

    @property
    def calls(self) -> int:
        return sum(sample.calls for sample in self.samples)

    @property
    def cores(self) -> float:
        """How many cores it kept busy, on average."""
        wall = sum(sample.wall for sample in self.samples)
        return sum(sample.cpu for sample in self.samples) / wall if wall else 0

    @property
    def is_threaded(self) -> bool:
        """Whether other threads did a real share of its work, which shows even when load leaves it one core."""
        return sum(sample.helped for sample in self.samples) > 0.2 * sum(sample.cpu for sample in self.samples) > 0

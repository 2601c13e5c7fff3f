"""What a search moves along: a package's releases, a repository's commits, or Python's own releases."""

import abc
import contextlib
from collections.abc import Iterator, Mapping, Sequence

from ..envs.env import Env
from ..results.records.releases import Stop, StopKind


class Axis(abc.ABC):
    """names: the stops to time, oldest first.
    stops: what is known of each, and of any that a bisection passes over.
    arguments: the words of a command that name them.
    """

    kind: StopKind
    package: str
    names: list[str]
    stops: Mapping[str, Stop]
    arguments: Sequence[str]

    @abc.abstractmethod
    def env(self, name: str, others: Sequence[str], pinned: Sequence[str]) -> Env:
        """`others` are what the workload needs. `pinned` gives every other package its version, if it is not empty."""

    def step_size(self, old: str, new: str) -> float:
        """About how much has changed between two neighbours. It decides only the order of a search."""
        return 1

    def passed_over(self, old: str, new: str) -> tuple[list[str], list[str]]:
        """The stops between two, which a search has failed to time; and those that it never tries."""
        return self.names[self.names.index(old) + 1 : self.names.index(new)], []

    def within(self, old: str, new: str) -> Iterator[list[str]]:
        """Further ranges, any of which may hold the change between these two neighbours."""
        return iter(())

    def diff(self, old: str, new: str, places: Sequence[tuple[str, int]]) -> list[str]:
        """The source that differs between two stops, if known. `places` are the files and lines to put first."""
        return []

    def imported_by_name(self) -> contextlib.AbstractContextManager[None]:
        """Within this, what is timed counts as a library, so that its code here does not travel with the workload."""
        return contextlib.nullcontext()

"""A package's published releases, as an axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from ..envs.env import Env, parse_requirement
from ..errors import UsageError
from ..results.records.releases import Stop
from . import dependencies, releases, wheels
from .axis import Axis
from .releases import Release

if TYPE_CHECKING:
    from packaging.requirements import Requirement

PATCHES_IN_A_FEATURE_RELEASE = 10


class Published(Axis):
    """`chosen` are timed, and `irregular` are the yanked releases and pre-releases among them, which are not."""

    kind = "release"

    def __init__(
        self,
        wanted: Requirement,
        chosen: Sequence[Release],
        arguments: Sequence[str],
        irregular: Sequence[Release] = (),
    ) -> None:
        self._requirement = wanted
        self._releases = {str(release.version): release for release in chosen}
        self._python_minor = wheels.common_python(wanted.name, chosen)
        self._yanked = [release.version for release in irregular if release.is_yanked]
        self.package, self.names, self.arguments = wanted.name, list(self._releases), arguments
        self.stops = {name: Stop(name, release.date) for name, release in self._releases.items()}

    @classmethod
    def listed(cls, texts: Sequence[str]) -> Self:
        parsed = [parse_requirement(text) for text in texts]
        if len({requirement.name.lower() for requirement in parsed}) != 1:
            raise UsageError(
                'Give releases of one package: "numpy==2.2.6", "numpy==2.3.0", or a range, "scipy>=1.11,<1.17".'
            )
        package = parsed[0].name
        chosen = releases.select(package, releases.fetch(package), [requirement.specifier for requirement in parsed])
        return cls(parsed[0], chosen, texts)

    @classmethod
    def between(cls, package: str, old: str, new: str) -> Self:
        requirement = parse_requirement(package)
        published = releases.fetch(requirement.name)
        first = releases.find(requirement.name, published, old)
        last = releases.find(requirement.name, published, new)
        if first.version >= last.version:
            raise UsageError(f"Name the older release first: {old} does not come before {new}.")
        inside = [release for release in published if first.version < release.version < last.version]
        regular = [release for release in inside if release.is_regular]
        irregular = [release for release in inside if not release.is_regular]
        return cls(requirement, [first, *regular, last], [package, old, new], irregular)

    def env(self, name: str, others: Sequence[str], pinned: Sequence[str]) -> Env:
        """The release with the dependencies of its day, or else with the pinned ones."""
        release, wanted = self._releases[name], [*others, *pinned]
        return dependencies.environment(self._requirement, release, self._python_minor, wanted, dated=not pinned)

    def step_size(self, old: str, new: str) -> float:
        first, second = (self._releases[name].version for name in (old, new))
        return 1 if (first.major, first.minor) == (second.major, second.minor) else PATCHES_IN_A_FEATURE_RELEASE

    def passed_over(self, old: str, new: str) -> tuple[list[str], list[str]]:
        untimed, _ = super().passed_over(old, new)
        first, last = self._releases[old].version, self._releases[new].version
        return untimed, [str(version) for version in self._yanked if first < version < last]

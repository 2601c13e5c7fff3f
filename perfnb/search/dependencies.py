"""What is installed beside a release, so that its environment is as it was on its day."""

from __future__ import annotations

import contextlib
import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..envs.env import Env, canonical, parse_requirement
from ..errors import Unavailable
from . import wheels
from .releases import Release

if TYPE_CHECKING:
    from packaging.requirements import Requirement

# These packages are released together, so a change in one is a change in the other.
COMPANIONS = {"jax": ["jaxlib"], "jaxlib": ["jax"], "mlx": ["mlx-cpu", "mlx-metal"]}
# A companion may be published a day after the release itself.
GRACE = datetime.timedelta(days=2)
FIRST_DELAY = datetime.timedelta(days=90)
# Any other module is installed only if this environment says which package provides it. A guess could install a
# stranger's package of the same name.
PACKAGES_BY_MODULE = {
    **{name: name for name in ("autograd", "jax", "matplotlib", "mlx", "numba", "numpy", "pandas", "scipy", "torch")},
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def providers(modules: Sequence[str]) -> list[str]:
    """The packages that provide these modules, as far as that is known."""
    from importlib import metadata

    packages = [PACKAGES_BY_MODULE[module] for module in modules if module in PACKAGES_BY_MODULE]
    unknown = [module for module in modules if module not in PACKAGES_BY_MODULE]
    installed = metadata.packages_distributions() if unknown else {}
    for module in unknown:
        for package in installed.get(module, ()):
            is_from_index = not metadata.distribution(package).read_text("direct_url.json")
            if is_from_index:
                packages.append(package)
    return packages


def lacks_setuptools(problem: str) -> bool:
    """Before Python 3.12 every environment came with it, so old packages import it without saying so."""
    return any(f"No module named '{module}'" in problem for module in ("pkg_resources", "setuptools", "distutils"))


def with_companions(wanted: Sequence[str]) -> list[str]:
    """These packages do not ask for their own back ends."""
    names = {parse_requirement(text).name for text in wanted}
    back_ends = {"jax": "jaxlib", "mlx": "mlx[cpu]; sys_platform == 'linux'"}
    return [*wanted, *(back_end for name, back_end in back_ends.items() if name in names)]


def environment(requirement: Requirement, release: Release, minor: int, others: Sequence[str], dated: bool) -> Env:
    """`requirement` names the package and its extras. If `dated`, nothing newer than the release is installed."""
    wheel = wheels.earliest_wheel(release, minor)
    if not wheel:
        raise Unavailable(f"It has no wheel for Python 3.{minor} on this platform.")
    as_of = _midnight(wheel.upload_time + GRACE) if dated and wheel.upload_time else None
    return _OfItsDay(*_requirements(requirement, release, others), python=f"3.{minor}", as_of=as_of)


class _OfItsDay(Env):
    """Where a dependency was still published only as source, the day moves on until it has a wheel."""

    def _install(self, folder: Path, as_of: str | None) -> None:
        *earlier, last = _days_from(as_of) if as_of else [None]
        for day in earlier:
            with contextlib.suppress(Unavailable):
                return super()._install(folder, day)
        return super()._install(folder, last)


def _days_from(first: str) -> Iterator[str]:
    """The delay doubles until it has passed today."""
    day = start = datetime.datetime.fromisoformat(first)
    yield first
    while day < datetime.datetime.now(datetime.UTC):
        day += max(day - start, FIRST_DELAY)
        yield _midnight(day)


def _midnight(day: datetime.datetime) -> str:
    return f"{day:%Y-%m-%d}T00:00:00Z"


def _requirements(requirement: Requirement, release: Release, others: Sequence[str]) -> list[str]:
    package = canonical(requirement.name)
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    wanted = [f"{package}{extras}=={release.version}"]
    wanted += [other for other in others if canonical(parse_requirement(other).name) != package]
    wanted = with_companions(wanted)
    # MLX pins its own companions, and each exists for only one platform.
    if package != "mlx":
        wanted += [f"{companion}<={release.version}" for companion in COMPANIONS.get(package, ())]
    return list(dict.fromkeys(wanted))

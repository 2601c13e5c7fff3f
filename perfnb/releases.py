"""A package's published releases, and an environment for each as it was on its day."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from packaging import tags
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from .envs import listing
from .envs.env import OWN_PYTHON, Env, parse
from .errors import Unavailable, UsageError

SMALL_RANGE = 8
MINORS = range(6, 15)  # of Python 3
COMPANIONS = {"jax": ["jaxlib"], "jaxlib": ["jax"], "mlx": ["mlx-cpu", "mlx-metal"]}
# Modules whose package is known. Any other is installed only if this environment says which package provides it:
# a guess could install a stranger's package of the same name.
WELL_KNOWN = {
    name: name for name in ("autograd", "jax", "matplotlib", "mlx", "numba", "numpy", "pandas", "scipy", "torch")
}
WELL_KNOWN |= {"PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}


@dataclass(frozen=True)
class Release:
    version: Version
    files: tuple[listing.File, ...]

    @property
    def is_yanked(self) -> bool:
        return all(file.is_yanked for file in self.files)

    @property
    def date(self) -> str:
        return min((f"{file.upload_time:%Y-%m-%d}" for file in self.files if file.upload_time), default="")

    def wheel(self, minor: int) -> listing.File | None:
        """The earliest wheel that Python 3.minor can use here, or None."""
        supported = {
            *tags.cpython_tags((3, minor), [f"cp3{minor}{'m' * (minor < 8)}"]),
            *tags.compatible_tags((3, minor)),
        }
        # A pure wheel admits any later Python, but the dependencies of its day have no wheels for one.
        in_use = {6: "2017-03", 7: "2018-10"}.get(minor, f"{2012 + minor}-02")
        usable = [
            file
            for file in self.files
            if file.filename.endswith(".whl")
            and (found := parse_wheel_filename(file.filename)[3] & supported)
            and SpecifierSet(re.sub(r"(>=?[\d.]+)\.\*", r"\1", file.requires_python or "")).contains(f"3.{minor}.99")
            and (minor == MINORS[0] or (self.date or in_use) >= in_use or any(t.platform != "any" for t in found))
        ]
        return min(usable, key=lambda file: str(file.upload_time), default=None)


def fetch(package: str) -> list[Release]:
    """All releases, oldest first."""
    by_version: dict[Version, list[listing.File]] = {}
    for file in listing.files(package):
        try:
            by_version.setdefault(Version(file.version or ""), []).append(file)
        except InvalidVersion:  # from before versions had rules
            continue
    return [Release(version, tuple(by_version[version])) for version in sorted(by_version)]


def find(package: str, releases: Sequence[Release], version: str) -> Release:
    try:
        return next(release for release in releases if release.version == Version(str(version)))
    except (InvalidVersion, StopIteration):
        near = [str(each.version) for each in releases if str(each.version)[:3] == str(version)[:3]] or [
            str(each.version) for each in releases
        ]
        raise UsageError(f"{package} has no release {version}. It has {', '.join(near[-6:])}, among others.") from None


def regular(releases: Iterable[Release]) -> list[Release]:
    return [release for release in releases if not release.is_yanked and not release.version.is_prerelease]


def select(package: str, releases: Sequence[Release], specifiers: Iterable[SpecifierSet]) -> list[Release]:
    """The releases that are named, and from each range the last patch of each minor release unless it is small."""
    chosen = set()
    for specifier in specifiers:
        if exact := re.fullmatch(r"===?([^,*]+)", str(specifier)):
            chosen.add(find(package, releases, exact[1]).version)
            continue
        matches = [release.version for release in regular(releases) if release.version in specifier]
        if not matches:
            raise UsageError(f"No release of {package} is {specifier}. Is the range the wrong way round?")
        latest = {version.release[:2]: version for version in matches}
        chosen |= {*matches} if len(matches) <= SMALL_RANGE or len(latest) == 1 else {*latest.values()}
    return [release for release in releases if release.version in chosen]


def common_python(package: str, releases: Sequence[Release]) -> int:
    """The minor version of the one Python for them all. It must suit both ends; the rest may be skipped."""
    own = int(OWN_PYTHON.partition(".")[2])
    minors = sorted({own, *MINORS}, key=lambda minor: (minor != own, -minor))
    suits = [found for release in releases if (found := (release, [m for m in minors if release.wheel(m)]))[1]]
    if not suits:
        raise Unavailable(f"These releases of {package} have no wheels for this platform.")
    (first, ours), (last, theirs) = suits[0], suits[-1]
    if shared := [minor for minor in ours if minor in theirs]:
        return max(shared, key=lambda minor: sum(minor in found for _, found in suits))
    raise UsageError(
        f"No one Python has wheels for both {package} {first.version} (3.{min(ours)} to 3.{max(ours)}) and "
        f"{last.version} (3.{min(theirs)} to 3.{max(theirs)}), and a change of Python would pass for a change of "
        f"{package}. Split the range."
    )


def providers(modules: Sequence[str]) -> list[str]:
    """The packages that provide these modules, as far as that is known."""
    installed = metadata.packages_distributions() if set(modules) - WELL_KNOWN.keys() else {}
    from_index = [
        name
        for module in set(modules) - WELL_KNOWN.keys()
        for name in installed.get(module, ())
        if not metadata.distribution(name).read_text("direct_url.json")
    ]
    return [*(WELL_KNOWN[module] for module in modules if module in WELL_KNOWN), *from_index]


def environment(requirement: Any, release: Release, minor: int, others: Sequence[str], dated: bool = True) -> Env:
    """`requirement` names the package and its extras. `others` are the further requirements."""
    if not (wheel := release.wheel(minor)):
        raise Unavailable(f"It has no wheel for Python 3.{minor} on this platform.")
    package = canonicalize_name(requirement.name)
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    wanted = [
        f"{package}{extras}=={release.version}",
        *(each for each in others if canonicalize_name(parse(each).name) != package),
    ]
    names = {parse(each).name for each in wanted}
    wanted += ["jaxlib"] * ("jax" in names) + ["mlx[cpu]; sys_platform == 'linux'"] * ("mlx" in names)
    wanted += [f"{companion}<={release.version}" for companion in COMPANIONS.get(package, ()) if package != "mlx"]
    # Companions may be published a day after the release itself.
    day = wheel.upload_time + datetime.timedelta(days=2) if wheel.upload_time and dated else None
    return Env(*dict.fromkeys(wanted), python=f"3.{minor}", as_of=f"{day:%Y-%m-%d}T00:00:00Z" if day else None)

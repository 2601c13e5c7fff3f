"""`Env`: where a variant runs."""

import os
import platform
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import Unavailable, UsageError
from . import cache, index_settings, installers, local_sources

OWN_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
DEFAULT_TIMEOUT = 600


class Env:
    """Another environment, in fresh processes. With no requirements and no `python`, it is this one.

    python: a version such as "3.6", fetched from conda-forge unless it is this interpreter's.
    variables: environment variables to set there.
    no_deps: further requirements, installed without their declared dependencies.
    build: the packages that may be built from source; all others must have wheels.
    as_of: a date such as "2024-09-16"; nothing published after it is installed.
    timeout: seconds without an answer after which a process counts as hung.
    """

    def __init__(
        self,
        *requirements: str,
        python: str | None = None,
        variables: Mapping[str, object] | None = None,
        no_deps: Sequence[str] = (),
        build: Sequence[str] = (),
        as_of: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        if python is not None and not (isinstance(python, str) and re.fullmatch(r"3\.([6-9]|\d\d)(\.\d+)?", python)):
            raise UsageError(f'python must be a version from 3.6 on, as text such as "3.10", not {python!r}.')
        if as_of is not None and not re.fullmatch(r"\d{4}-\d\d-\d\d(T[\d:]+Z)?", str(as_of)):
            raise UsageError(f'as_of must be a date such as "2024-09-16", not {as_of!r}.')
        self.requirements = _checked(requirements)
        self.no_deps = _checked(no_deps)
        self.build = _checked(build)
        self.python = python
        self.as_of = None if as_of is None else str(as_of)
        self.timeout = timeout
        self.variables = {name: str(value) for name, value in (variables or {}).items()}

    def arguments(self) -> dict[str, Any]:
        """What makes this environment again, leaving out the defaults."""
        given = {name: value for name, value in vars(self).items() if value}
        if self.timeout == DEFAULT_TIMEOUT:
            del given["timeout"]
        return given

    def __repr__(self) -> str:
        named = [f"{name}={value!r}" for name, value in self.arguments().items() if name != "requirements"]
        return f"Env({', '.join([*map(repr, self.requirements), *named])})"

    @property
    def is_own(self) -> bool:
        return not (self.requirements or self.no_deps or self.python)

    def prepare(self) -> tuple[str, dict[str, str]]:
        """Build it if need be. Returns its interpreter, and the versions of what was installed."""
        if os.name != "posix":
            raise Unavailable("Other environments need Linux or macOS.")
        if self.is_own:
            return sys.executable, {}
        python = self.python or OWN_PYTHON
        key = (sorted(self.requirements), sorted(self.no_deps), python, self.as_of, platform.machine(), *self._flags())
        contents = [local_sources.digest(path) for path in self._local_sources().values()]
        folder, record = cache.built("venv", (*key, *contents), lambda folder: self._build(folder, python))
        return str(folder / "bin/python"), record["packages"]

    def unavailable(self) -> str:
        """Why this platform cannot have the environment, or "" once it is built. A failed download raises."""
        try:
            self.prepare()
        except Unavailable as error:
            return str(error)
        return ""

    def _local_sources(self) -> dict[str, Path]:
        """The folders and files that requirements such as "mylib @ file:///..." name, by package."""
        parsed = [parse_requirement(text) for text in (*self.requirements, *self.no_deps) if "@" in text]
        return {wanted.name: path for wanted in parsed if (path := local_sources.path(wanted.url or ""))}

    def base_interpreter(self) -> Path:
        """The Python that it is made from."""
        is_at_hand = self.python in (None, OWN_PYTHON, platform.python_version())
        return Path(sys.executable) if is_at_hand else _from_conda(self.python)

    def _flags(self) -> list[str]:
        """A subclass's own options for the installer."""
        return []

    def _build(self, folder: Path, python: str) -> dict[str, Any]:
        installers.uv("venv", f"--python={self.base_interpreter()}", str(folder))
        self._install(folder, self.as_of)
        listing = installers.uv("pip", "list", "--format=freeze", f"--python={folder}")
        label = " ".join([*self.requirements, *self.no_deps, f"on Python {python}"])
        return {"label": label, "packages": dict(re.findall(r"(\S+)==(\S+)", listing))}

    def _install(self, folder: Path, as_of: str | None) -> None:
        install = ["pip", "install", f"--python={folder}", "--only-binary=:all:", *self._flags()]
        indexes = index_settings.current()
        install += indexes.flags
        # uv would keep its own build of a folder for as long as pyproject.toml is unchanged.
        install += [f"--refresh-package={name}" for name in self._local_sources()]
        install += [f"--no-binary={name}" for name in self.build]
        if as_of:
            install.append(f"--exclude-newer={as_of}")
        if self.requirements:
            installers.uv(*install, "--", *self.requirements, variables=indexes.variables)
        if self.no_deps:
            installers.uv(*install, "--no-deps", "--", *self.no_deps, variables=indexes.variables)


class CondaEnv(Env):
    """Its Python is conda-forge's, even if this one has that version.

    takes_oldest: each requirement gets its oldest release that will do, and not its newest.
    """

    def __init__(self, *requirements: str, python: str, takes_oldest: bool = False) -> None:
        super().__init__(*requirements, python=python)
        self._takes_oldest = takes_oldest

    def base_interpreter(self) -> Path:
        return _from_conda(self.python)

    def _flags(self) -> list[str]:
        return [f"--resolution={'lowest-direct' if self._takes_oldest else 'highest'}"]


def _from_conda(python: str | None) -> Path:
    return installers.conda(f"python={python}") / "bin/python"


def canonical(package: str) -> str:
    from packaging.utils import canonicalize_name

    return canonicalize_name(package)


def _checked(requirements: Sequence[str]) -> list[str]:
    return [str(parse_requirement(text)) for text in as_list(requirements)]


def as_list(requirements: str | Sequence[str]) -> list[str]:
    """One requirement may be given without a list around it."""
    return [requirements] if isinstance(requirements, str) else list(requirements)


def parse_requirement(requirement: str) -> Any:
    """As a `packaging` requirement, which an installer cannot take for an option or a path."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return Requirement(requirement)
    except (InvalidRequirement, TypeError):
        raise UsageError(f'{requirement!r} is not a requirement such as "numpy==2.2.6".') from None

"""The files that the package index lists for a package, with a copy for when there is no network."""

import contextlib
import datetime
import warnings
from typing import NamedTuple

import pydantic
import pypi_simple
import requests

from ..errors import EnvError, UsageError
from ..files import write_atomically
from . import cache, installers


class File(NamedTuple):
    filename: str
    version: str | None
    requires_python: str | None
    upload_time: datetime.datetime | None
    is_yanked: bool


def files(package: str) -> list[File]:
    url, form = installers.index_url(), pydantic.TypeAdapter(list[File])
    copy = cache.root() / cache.LISTINGS / cache.digest((url, package))
    try:
        with pypi_simple.PyPISimple(url) as client:
            page = client.get_project_page(package, timeout=30)
    except pypi_simple.NoSuchProjectError:
        raise UsageError(f"The package index has no package named {package}.") from None
    except requests.RequestException as error:
        problem = f"Could not reach the package index to list {package} ({type(error).__name__})."
        try:
            found = form.validate_json(copy.read_bytes())
        except (OSError, ValueError):
            raise EnvError(problem) from None
        warnings.warn(f"{problem} Its last list is used, which may lack the newest releases.", stacklevel=1)
        return found
    found = [File(*(getattr(file, name) for name in File._fields)) for file in page.packages]
    with contextlib.suppress(OSError):  # the cache may be read-only
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(copy, form.dump_json(found))
    return found

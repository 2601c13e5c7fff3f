"""Getting interpreters from conda-forge, and packages through uv."""

import contextlib
import os
import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from ..errors import EnvError, Unavailable, Unresolvable
from ..privacy import without_urls
from . import cache, processes

NO_WHEEL = re.compile("no wheels with a matching|no usable wheels")


def conda(*specs: str) -> Path:
    """A cached folder that holds these conda-forge packages, such as "python=3.6". No conda is needed."""

    def build(folder: Path) -> dict[str, Any]:
        import asyncio
        import concurrent.futures

        import rattler
        from rattler.exceptions import SolverError

        async def install() -> None:
            downloads = cache.root() / cache.DOWNLOADS
            gateway, system = rattler.Gateway(cache_dir=downloads / "index"), rattler.VirtualPackage.detect()
            records = await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=system)
            await rattler.install(records, folder, cache_dir=downloads / "packages", show_progress=False)

        try:
            # In a thread, because a notebook's own event loop is running in this one.
            with contextlib.closing(asyncio.new_event_loop()) as loop, concurrent.futures.ThreadPoolExecutor(1) as pool:
                task = loop.create_task(install())
                try:
                    pool.submit(loop.run_until_complete, task).result()
                finally:
                    loop.call_soon_threadsafe(task.cancel)  # or Ctrl-C would wait for the download
        except SolverError:
            raise Unavailable(f"conda-forge has no {label} for {platform.system()} on {platform.machine()}.") from None
        except Exception as error:  # rattler's errors share no base class
            raise EnvError(f"Could not fetch {label} from conda-forge: {without_urls(str(error))}") from None
        return {"label": f"{label} from conda-forge"}

    label = " ".join(specs)
    return cache.built("conda", (sorted(specs), platform.machine()), build)[0]


def _uv_index() -> str | None:
    import tomllib

    if url := os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
        return re.sub(r"^[\w-]+=", "", url)
    for path in (Path(os.environ.get("UV_CONFIG_FILE") or _config_folder() / "uv/uv.toml"), Path("/etc/uv/uv.toml")):
        settings = tomllib.loads(path.read_text()) if path.is_file() else {}
        urls = [index["url"] for index in settings.get("index", ()) if index.get("default")]
        if url := next(iter(urls), settings.get("index-url") or settings.get("pip", {}).get("index-url")):
            return str(url)
    return None


def _pip_index() -> str | None:
    import configparser

    settings = configparser.RawConfigParser()
    files = ["/etc/pip.conf", "/etc/xdg/pip/pip.conf", Path.home() / ".pip/pip.conf", _config_folder() / "pip/pip.conf"]
    settings.read([*map(str, files), os.environ.get("PIP_CONFIG_FILE", "")])
    return os.environ.get("PIP_INDEX_URL") or settings.get("global", "index-url", fallback=None)


def _config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def index_url() -> str:
    """The index that the user has set for uv, or else for pip."""
    return _uv_index() or _pip_index() or "https://pypi.org/simple"


def uv(*arguments: str) -> str:
    """Run uv and return what it prints."""
    from uv import find_uv_bin

    variables = dict(os.environ)
    if not _uv_index() and (url := _pip_index()):  # uv does not read pip's settings
        variables["UV_DEFAULT_INDEX"] = url
    command = [find_uv_bin(), "--color=never", "--no-python-downloads", *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # Away from the user's project, whose own uv settings are not meant for this environment.
    with processes.child(command, env=variables, cwd=cache.root(), **pipes) as process:
        output, errors = (stream.decode(errors="replace") for stream in process.communicate())
    if process.returncode == 0:
        return output
    message = without_urls(" ".join(errors[max(errors.find("error:"), 0) :].removeprefix("error:").split()))
    if "No solution found" not in message or re.search("network was disabled|could not be queried", message):
        raise EnvError(f"uv failed: {message}")
    reason = message.partition("Because ")[2].split(", we can conclude")[0].split(" and you require")[0] or message
    if NO_WHEEL.search(message):
        raise Unavailable(reason + " (build=[...] allows a build from source)" * ("no usable" in reason) + ".")
    raise Unresolvable(f"The requirements cannot be met: {reason}.")

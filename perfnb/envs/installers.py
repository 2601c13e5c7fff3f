"""Getting interpreters from conda-forge, and packages through uv."""

import contextlib
import os
import platform
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import EnvError, InstallerError, Unavailable, Unresolvable, without_urls
from . import cache, processes

NO_WHEEL = re.compile("no wheels with a matching|no usable wheels")
NO_NETWORK = re.compile("network was disabled|could not be queried|Failed to (fetch|download)")


def conda(*specs: str) -> Path:
    """A cached folder that holds these conda-forge packages, such as "python=3.6". No conda is needed."""
    label = " ".join(specs)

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
            # A notebook's own event loop is running in this thread, so the download needs another.
            with contextlib.closing(asyncio.new_event_loop()) as loop, concurrent.futures.ThreadPoolExecutor(1) as pool:
                task = loop.create_task(install())
                try:
                    pool.submit(loop.run_until_complete, task).result()
                finally:
                    loop.call_soon_threadsafe(task.cancel)  # Otherwise Ctrl-C would wait for the download.
        except SolverError:
            raise Unavailable(f"conda-forge has no {label} for {platform.system()} on {platform.machine()}.") from None
        except Exception as error:  # rattler's errors share no base class.
            raise EnvError(f"Could not fetch {label} from conda-forge: {without_urls(str(error))}") from None
        return {"label": f"{label} from conda-forge"}

    folder, _ = cache.built("conda", (sorted(specs), platform.machine()), build)
    return folder


def uv(*arguments: str, variables: Mapping[str, str] | None = None) -> str:
    """Run uv and return what it prints."""
    from uv import find_uv_bin

    command = [find_uv_bin(), "--color=never", "--no-python-downloads", *arguments]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # It runs away from the user's project, whose own uv settings are not meant for this environment.
    with processes.child(command, env={**os.environ, **(variables or {})}, cwd=cache.root(), **pipes) as process:
        output, errors = (stream.decode(errors="replace") for stream in process.communicate())
    if process.returncode != 0:
        raise _uv_error(errors)
    return output


def _uv_error(printed: str) -> EnvError:
    """The kind of failure that uv describes, in the few words that matter."""
    from_first_error = printed.partition("error:")[2] or printed
    message = without_urls(" ".join(from_first_error.split()))
    if "No solution found" not in message or NO_NETWORK.search(message):
        return InstallerError(f"uv failed: {message}", without_urls(printed))
    explanation = message.partition("Because ")[2]
    reason = re.split(", we can conclude| and you require", explanation)[0] or message
    if "missing an upload date" in printed and not NO_WHEEL.search(message):
        return Unresolvable(
            f"An index gives no upload times, so as_of leaves all its files out. Without them, {reason}."
        )
    if not NO_WHEEL.search(message):
        return Unresolvable(f"The requirements cannot be met: {reason}.")
    if "no usable" in reason:
        return Unavailable(f"{reason} (an Env's build=[...] allows a build from source).")
    return Unavailable(f"{reason}.")

"""This machine and its packages. Nothing here names a user, a host or a path."""

import contextlib
import functools
import os
import platform
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .privacy import HIDDEN, SECRET_NAME, scrubber, without_urls
from .timing import frameworks

# Only these are ever recorded from the user's environment.
SPEED_VARIABLES = """OMP_NUM_THREADS OMP_WAIT_POLICY OPENBLAS_NUM_THREADS OPENBLAS_CORETYPE MKL_NUM_THREADS
VECLIB_MAXIMUM_THREADS NUMEXPR_NUM_THREADS NUMBA_NUM_THREADS NPY_DISABLE_CPU_FEATURES XLA_FLAGS JAX_PLATFORMS
JAX_ENABLE_X64 JAX_DISABLE_JIT MLX_DISABLE_COMPILE MXNET_ENGINE_TYPE MXNET_CPU_WORKER_NTHREADS CUDA_LAUNCH_BLOCKING
PYTORCH_ENABLE_MPS_FALLBACK PYTHONMALLOC PYTHON_GIL PYTHON_JIT"""


@dataclass(frozen=True)
class Environment:
    """Where a variant ran. No packages means this process's own."""

    packages: dict[str, str]
    variables: dict[str, str]
    python: str = ""


def _output(*command: str) -> str:
    """What a command prints, or nothing if it is missing or fails."""
    if not shutil.which(command[0]):
        return ""
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


@functools.cache
def cpu() -> str:
    if sys.platform == "linux":
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        name = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "")
    else:
        name = _output("sysctl", "-n", "machdep.cpu.brand_string")
    return name or platform.machine()


def cores() -> list[int]:
    """The numbers of the cores that this process may use."""
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else list(range(os.cpu_count() or 1))


def system() -> str:
    return platform.system().replace("Darwin", "macOS")


def has_metal() -> bool:
    return system() == "macOS" and platform.machine() == "arm64"


@functools.cache
def nvidia_gpus() -> tuple[str, ...]:
    """As the driver sees them, whatever the frameworks see. GPUs that the user has hidden do not count."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return ()
    return tuple(_output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines())


def version(package: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def hardware() -> dict[str, str]:
    return {
        "CPU": f"{cpu()}, {len(cores())} core{'s' * (len(cores()) > 1)}",
        "GPU": ", ".join(nvidia_gpus()) or (f"{cpu()} (Metal)" if has_metal() else "none"),
        "System": f"{system()} {platform.mac_ver()[0]}".strip() + f", {platform.machine()}",
    }


def shareable(variables: Mapping[str, str]) -> dict[str, str]:
    """Variables fit to show: a secret is hidden, and a path is cut to its last part."""
    return {
        name: HIDDEN if SECRET_NAME.search(name) else scrubber()(re.sub(r"[^\s=:]*/", ".../", without_urls(value)))
        for name, value in variables.items()
    }


def context(modules: Sequence[str] | None) -> dict[str, str]:
    """What a maintainer asks for: the machine, the versions of these modules if loaded, threads and variables.

    With None, nothing ran on this environment's packages, so they are left out.
    """
    from . import __version__

    found = hardware()
    if modules is not None:
        found["Python"] = platform.python_version()
        for name in sorted({*modules, *(each.module for each in frameworks.loaded()), "jaxlib"}):
            number = getattr(sys.modules.get(name), "__version__", None) or (name in modules and version(name))
            if isinstance(number, str):
                found[name.partition(".")[0]] = str(number)
        if "numpy" in sys.modules:
            pools = {f"{pool['internal_api']} {pool['num_threads']}" for pool in _pools(len(sys.modules)).info()}
            found["Threads"] = ", ".join(sorted(pools)) or "no pool found"
    variables = {name: os.environ[name] for name in SPEED_VARIABLES.split() if name in os.environ}
    return found | shareable(variables) | {"perfnb": __version__}


@functools.lru_cache(1)
def _pools(_modules_loaded: int) -> Any:
    """Finding the thread pools is slow, and only an import brings a new one."""
    import threadpoolctl

    return threadpoolctl.ThreadpoolController()


class LoadMeter:
    """Measures the share of this process's cores that others use."""

    def __init__(self, workers: Sequence[int] = ()) -> None:
        self._ours = [os.getpid(), *workers]
        self._start = self._read()

    def _read(self) -> tuple[float, float]:
        import psutil

        per_core = psutil.cpu_times(percpu=True)
        ours = [per_core[core] for core in cores() if core < len(per_core)]
        busy = sum(times.user + times.system + getattr(times, "nice", 0) for times in ours)
        with contextlib.suppress(psutil.NoSuchProcess):  # a worker that crashed has its own error
            busy -= sum(sum(psutil.Process(pid).cpu_times()[:4]) for pid in self._ours)
        return time.perf_counter(), busy

    def share(self) -> float:
        elapsed, foreign = (after - before for before, after in zip(self._start, self._read(), strict=True))
        # The kernel counts in ticks of 10 ms, which say little about a short run.
        return min(1.0, max(0.0, foreign / len(cores()) - 0.02) / elapsed)

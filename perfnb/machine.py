"""This machine and its packages. Nothing here names a user, a host or a path."""

import contextlib
import functools
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path

PERFNB_VERSION = "0.1.0"

# The kernel counts CPU time in ticks of 10 ms, so this many seconds of load may be only rounding.
TICK_ERROR = 0.02

# Only these are ever recorded from the user's environment.
SPEED_VARIABLES = """OMP_NUM_THREADS OMP_WAIT_POLICY OPENBLAS_NUM_THREADS OPENBLAS_CORETYPE MKL_NUM_THREADS
VECLIB_MAXIMUM_THREADS NUMEXPR_NUM_THREADS NUMBA_NUM_THREADS NPY_DISABLE_CPU_FEATURES XLA_FLAGS JAX_PLATFORMS
JAX_ENABLE_X64 JAX_DISABLE_JIT MLX_DISABLE_COMPILE MXNET_ENGINE_TYPE MXNET_CPU_WORKER_NTHREADS CUDA_LAUNCH_BLOCKING
PYTORCH_ENABLE_MPS_FALLBACK PYTHONMALLOC PYTHON_GIL PYTHON_JIT"""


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
    count = len(cores())
    if nvidia_gpus():
        gpu = ", ".join(nvidia_gpus())
    elif has_metal():
        gpu = f"{cpu()} (Metal)"
    else:
        gpu = "none"
    system_and_release = f"{system()} {platform.mac_ver()[0]}".strip()
    return {
        "CPU": f"{cpu()}, {count} {'core' if count == 1 else 'cores'}",
        "GPU": gpu,
        "System": f"{system_and_release}, {platform.machine()}",
    }


class LoadMeter:
    """Measures the share of this process's cores that others use, from when it is made.

    All that `workers` start is ours too. This process's other children may be anything, and count as others.
    """

    def __init__(self, workers: Iterable[int] = ()) -> None:
        self._workers = set(workers) - {os.getpid()}
        self._foreign_at_start = self._foreign_seconds()
        self._start = time.perf_counter()

    def _foreign_seconds(self) -> float:
        import psutil

        per_core = psutil.cpu_times(percpu=True)
        our_cores = [per_core[core] for core in cores() if core < len(per_core)]
        busy = sum(times.user + times.system + getattr(times, "nice", 0) for times in our_cores)
        ours = [psutil.Process()]
        # A worker that has crashed is reported by its own error.
        with contextlib.suppress(psutil.NoSuchProcess):
            for worker in map(psutil.Process, self._workers):
                ours += [worker, *worker.children(recursive=True)]
        for process in ours:
            with contextlib.suppress(psutil.NoSuchProcess):
                busy -= sum(process.cpu_times()[:4])
        return float(busy)

    def share(self) -> float:
        foreign_per_core = (self._foreign_seconds() - self._foreign_at_start) / len(cores())
        elapsed = time.perf_counter() - self._start
        return min(1.0, max(0.0, foreign_per_core - TICK_ERROR) / elapsed)

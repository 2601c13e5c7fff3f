"""This machine and its packages. Nothing here names a user, a host or a path."""

import functools
import os
import platform
import shutil
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path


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
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def describe(*packages: str) -> dict[str, str]:
    return {
        "CPU": f"{cpu()}, {len(cores())} cores",
        "GPU": ", ".join(nvidia_gpus()) or (f"{cpu()} (Metal)" if has_metal() else "none"),
        "System": f"{system()} {platform.mac_ver()[0]}".strip() + f", {platform.machine()}",
        "Python": platform.python_version(),
        **{package: version(package) or "not installed" for package in (*packages, "perfnb")},
    }


class LoadMeter:
    """Measures the share of this process's cores that others use."""

    def __init__(self) -> None:
        self._start = self._read()

    @staticmethod
    def _read() -> tuple[float, float]:
        import psutil

        per_core = psutil.cpu_times(percpu=True)
        ours = [per_core[core] for core in cores() if core < len(per_core)]
        busy = sum(times.user + times.system + getattr(times, "nice", 0) for times in ours)
        own = os.times()
        return time.perf_counter(), busy - time.process_time() - own.children_user - own.children_system

    def share(self) -> float:
        elapsed, foreign = (after - before for before, after in zip(self._start, self._read(), strict=True))
        # The kernel counts in ticks of 10 ms, which say little about a short run.
        return min(1.0, max(0.0, foreign / len(cores()) - 0.02) / elapsed)

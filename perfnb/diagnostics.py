"""What could make a comparison mislead, each with its remedy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import machine
from .series import Series

THREADED = 1.3  # cores; a single thread with a framework's helpers beside it stays below this
MORE_THREADS = 1.6
HELPED = 0.2  # other threads' share of the work, which shows a pool even when load leaves it one core
BUSY = 0.25  # the share of the cores that other processes must take before a thread pool suffers


@dataclass(frozen=True)
class Diagnostic:
    kind: str
    variant: str
    message: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


def outputs_differ(name: str, baseline: str, difference: str, is_repeatable: bool) -> Diagnostic:
    problem = (
        f'does not give the answer of "{baseline}": its {difference}. Fix it, widen rtol or atol'
        if is_repeatable
        else f'cannot be checked, because "{baseline}" gives another answer each time. Seed the random numbers'
    )
    return Diagnostic("outputs-differ", name, f'"{name}" {problem}, or pass check=False if they need not match.')


def find(all_series: Sequence[Series], foreign_load: float) -> Iterator[Diagnostic]:
    """`foreign_load` is the share of the cores that other processes used meanwhile."""
    for series in all_series:
        findings = [*_alone(series, foreign_load), *_against(all_series[0], series)]
        yield from (Diagnostic(kind, series.name, f'"{series.name}" {text}') for kind, text in findings)


def _alone(series: Series, foreign_load: float) -> Iterator[tuple[str, str]]:
    profile, total = series.profile, series.total
    if profile.mutates:
        yield (
            "inputs-mutated",
            "changes its arguments, so each call got a fresh copy, made off the clock. "
            "To keep the changes from call to call, or for an output buffer, pass Variant(stateful=True).",
        )
    if profile.mutates_captured:
        yield (
            "inputs-mutated",
            f"overwrites {' and '.join(profile.mutates_captured)}, which it captures. Such data is put back only where "
            "that is safe, so later calls may have met it changed. Pass it through setup=.",
        )
    if sum(sample.compilations > 0 for sample in series.samples) >= 2:
        often = "on each of its" if total.compilations >= total.calls else f"{total.compilations:,} times in its"
        yield (
            "recompiles",
            f"compiled {often} {total.calls:,} calls. Call jax.jit or torch.compile once, outside the timed "
            "function, and keep shapes and static arguments the same.",
        )
    if profile.cpu_only and (gpus := machine.nvidia_gpus()):
        yield (
            "device-fallback",
            f"ran on the CPU: this machine has {gpus[0]}, but {' and '.join(profile.cpu_only)} cannot use it. "
            "Install the CUDA build, and read the warning that it prints on import.",
        )
    if foreign_load > BUSY and total.helped > HELPED * total.cpu > 0:
        yield (
            "busy-machine",
            f"uses several threads while other processes took {foreign_load:.0%} of the CPU. Threaded code "
            "collapses under load, and the gaps in it may be too short to time it in. Repeat this on a quiet machine.",
        )


def _against(baseline: Series, series: Series) -> Iterator[tuple[str, str]]:
    ours, theirs = series.profile, baseline.profile
    if ours.dtype and theirs.dtype and _precision(ours.dtype) != _precision(theirs.dtype):
        yield (
            "dtypes-differ",
            f'works in {ours.dtype} and "{baseline.name}" in {theirs.dtype}, so part of the ratio is precision. '
            "Give both the same type (JAX needs jax_enable_x64 for float64).",
        )
    if ours.device and theirs.device and ours.device != theirs.device:
        yield (
            "devices-differ",
            f'ran on the {ours.device.upper()} and "{baseline.name}" on the {theirs.device.upper()}, so the ratio '
            "compares hardware too. Put both on one device to compare the code.",
        )
    elif series.samples and max(series.cores, baseline.cores) > THREADED:
        fewer, more = sorted(max(side.cores, 1) for side in (series, baseline))
        if more / fewer > MORE_THREADS:
            yield (
                "threads-differ",
                f'kept {series.cores:.1f} cores busy and "{baseline.name}" {baseline.cores:.1f}, so the ratio depends '
                "on this machine's core count. Limit the threads (threadpoolctl, torch.set_num_threads) to compare "
                "core for core.",
            )


def _precision(dtype: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)

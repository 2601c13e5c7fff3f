"""Each timer, used as its documentation advises. It is given two programs, and returns their ratio by method."""

import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import pyperf
import torch.utils.benchmark
from workloads import Program

import perfnb

Timer = Callable[[Program, Program], dict[str, float]]


def with_perfnb(first: Program, second: Program) -> dict[str, float]:
    return {"perfnb": perfnb.compare([first.variant, second.variant]).rows[1].ratio}


def with_timeit(first: Program, second: Program) -> dict[str, float]:
    """Seven runs of at least 0.2 s each. %timeit shows their mean; timeit's own documentation advises the minimum."""

    def runs(program: Program) -> list[float]:
        timer = timeit.Timer(program.call())
        number, _ = timer.autorange()
        return [seconds / number for seconds in timer.repeat(7, number)]

    a, b = runs(first), runs(second)
    return {"timeit, mean": statistics.mean(b) / statistics.mean(a), "timeit, minimum": min(b) / min(a)}


def _with_torch(method: str) -> Timer:
    def median(program: Program) -> float:
        timer = torch.utils.benchmark.Timer("fn()", globals={"fn": program.call()})
        return float(getattr(timer, f"{method}_autorange")().median)

    return lambda first, second: {f"torch, {method}": median(second) / median(first)}


def with_pyperf(first: Program, second: Program) -> dict[str, float]:
    """The mean of its default 20 processes."""

    def mean(program: Program) -> float:
        env, setup = program.variant.env or perfnb.Env(), f"{program.source}arguments = setup()"
        with tempfile.TemporaryDirectory() as folder:
            output = str(Path(folder) / "result.json")
            command = [env.prepare()[0], "-m", "pyperf", "timeit", "-q", "-o", output, "-s", setup, "work(*arguments)"]
            subprocess.run(command, check=True, capture_output=True)
            return float(pyperf.Benchmark.load(output).mean())

    return {"pyperf": mean(second) / mean(first)}


IN_PROCESS: list[Timer] = [with_perfnb, with_timeit, _with_torch("blocked"), _with_torch("adaptive")]

"""Each timer, used as its documentation advises. It is given two functions, and returns their ratios by method."""

import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import perfnb


def with_perfnb(first, second):
    return {"perfnb": perfnb.compare([first, second], check=False).rows[1].ratio}


def with_timeit(first, second):
    """Seven runs of at least 0.2 s each. %timeit shows their mean; timeit's own documentation advises the minimum."""

    def runs(fn):
        number, _ = timeit.Timer(fn).autorange()
        return [seconds / number for seconds in timeit.repeat(fn, number=number, repeat=7)]

    a, b = runs(first), runs(second)
    return {"timeit, mean": statistics.mean(b) / statistics.mean(a), "timeit, minimum": min(b) / min(a)}


def _with_torch(method):
    def timer(first, second):
        from torch.utils.benchmark import Timer

        a, b = (getattr(Timer("fn()", globals={"fn": fn}), f"{method}_autorange")().median for fn in (first, second))
        return {f"torch, {method}": b / a}

    return timer


def pyperf_seconds(source, python=sys.executable):
    """The mean of pyperf's default 20 processes, for the function `work` in `source`."""
    import pyperf

    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "result.json"
        command = [python, "-m", "pyperf", "timeit", "--quiet", "-o", output, "-s", source, "work()"]
        subprocess.run(command, check=True, capture_output=True)
        return pyperf.Benchmark.load(str(output)).mean()


def with_pyperf(first_source, second_source):
    return {"pyperf": pyperf_seconds(second_source) / pyperf_seconds(first_source)}


IN_PROCESS = [with_perfnb, with_timeit, _with_torch("blocked"), _with_torch("adaptive")]

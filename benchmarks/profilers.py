"""The functions that each profiler puts first, when it is asked why a release is slower.

An answer is one ranking of function names for each depth that the tool has. Time in a comprehension or a built-in
function counts for the function that holds or calls it, since a reader would look there.
"""

import collections
import pstats
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple, Self

import perfnb
from perfnb.causes.profilers import py_spy

Answer = list[list[str]]
PROFILED_SECONDS = 2
REPEAT = """\
import cProfile, runpy, sys

path, calls, *output = sys.argv[1:]
case = runpy.run_path(path)
arguments = case["setup"]() if "setup" in case else ()
arguments = arguments if isinstance(arguments, tuple) else (arguments,)
case["run"](*arguments)

def repeat():
    for _ in range(int(calls)):
        case["run"](*arguments)

if output:
    cProfile.run("repeat()", *output)
else:
    repeat()
"""


class Question(NamedTuple):
    """`old` and `new` are interpreters, and a call takes `seconds` on the new one."""

    case: Path
    releases: list[str]
    old: str
    new: str
    seconds: float
    ratio: float

    @classmethod
    def prepared(cls, case: Path, releases: list[str]) -> Self:
        """All tools get the same Python and packages, ready installed."""
        comparison = _explanation(case, releases).comparison
        interpreters = []
        for side in comparison.series:
            pins = [f"{name}=={version}" for name, version in side.environment.packages.items()]
            python, _ = perfnb.Env(*pins, python=side.environment.python.rpartition(".")[0]).prepare()
            subprocess.run([python, "-c", REPEAT, case, "1"], check=True, capture_output=True)
            interpreters.append(python)
        old, new = interpreters
        return cls(case, releases, old, new, comparison.rows[1].seconds, comparison.rows[1].ratio)

    def command(self, python: str) -> list[str]:
        return [python, "-c", REPEAT, str(self.case), str(round(PROFILED_SECONDS / self.seconds))]


def _explanation(case: Path, releases: list[str]) -> Any:
    with tempfile.NamedTemporaryFile() as file:
        command = [sys.executable, "-m", "perfnb", "explain", str(case), *releases, f"--save={file.name}"]
        subprocess.run(command, check=True, capture_output=True)
        return perfnb.load(file.name)


def explain(question: Question) -> Answer:
    why = _explanation(question.case, question.releases)
    return [[cause.name for cause in why.causes if cause.share > 0], [part.name for part in why.native]]


def c_profile(question: Question) -> Answer:
    """Both sides make the same number of calls, and functions are sorted by the growth of their own time."""
    growth = _own_seconds(question.command(question.new))
    growth.subtract(_own_seconds(question.command(question.old)))
    return [[name for (_, name), _ in growth.most_common()]]


def _own_seconds(command: list[str]) -> collections.Counter[tuple[str, str]]:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run([*command, file.name], check=True, stderr=subprocess.DEVNULL)
        functions = pstats.Stats(file.name).stats  # type: ignore[attr-defined]
    seconds: collections.Counter[tuple[str, str]] = collections.Counter()
    for (path, _, name), (_, _, own, _, callers) in functions.items():
        if name.startswith("<"):  # A comprehension or a built-in.
            for (caller_path, _, caller), (_, _, own_for_caller, _) in callers.items():
                seconds[Path(caller_path).name, caller] += own_for_caller
        else:
            seconds[Path(path).name, name] += own
    return seconds


def py_spy_on_the_slow_side(question: Question) -> Answer:
    """Functions are sorted by their own samples within the repeated calls: Python's alone, then with native ones."""
    return [_by_samples(question.command(question.new), *options) for options in ([], ["--native"])]


def _by_samples(command: list[str], *options: str) -> list[str]:
    with tempfile.NamedTemporaryFile("r") as file:
        record = [py_spy(), "record", "--format=raw", f"--output={file.name}", *options, "--", *command]
        subprocess.run(record, capture_output=True)  # Its status is 1 if the program ends between two samples.
        lines = file.read().splitlines()
    samples: collections.Counter[str] = collections.Counter()
    for line in lines:
        stack, _, count = line.rpartition(" ")
        names = [frame.rpartition(" (")[0] for frame in stack.split(";")]
        names = [name for name in names if not name.endswith(("comp>", "<genexpr>"))]
        if "repeat" in names:
            samples[names[-1]] += int(count)
    return [name for name, _ in samples.most_common()]


TOOLS = {"explain": explain, "cProfile": c_profile, "py-spy": py_spy_on_the_slow_side}

"""perfnb beside other timers. Prints Markdown tables, and exits with 1 if a goal is missed.

pyperf takes half a minute per question, so this runs for about 45 minutes. Name parts to run only those.
"""

import itertools
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd
import targets
import timers
import workloads
from load import hogs

from perfnb.results.views import markdown, numbers

RATIOS = (1, 1.05, 1.5)
CONDITIONS = {"quiet": 0, "3 hogs": 3}
REPEATS = 3  # Every timer but pyperf gets each question this often.
RIGHT = 1.25  # An answer to a trap may be this far from the truth.
ALL = [*timers.IN_PROCESS, timers.with_pyperf]


def ask(
    entrants: Sequence[timers.Timer], make: Callable[[], Sequence[workloads.Program]], **question: Any
) -> Iterator[dict[str, Any]]:
    """Put one question to the timers, in random order."""
    for timer in random.sample(entrants, len(entrants)):
        pair, start = make(), time.perf_counter()
        ratios, seconds = timer(*pair), time.perf_counter() - start
        for method, ratio in ratios.items():
            print(*question.values(), f"{method}: {ratio:.3f} in {seconds:.2f} s", file=sys.stderr, flush=True)
            yield {"timer": method, "ratio": ratio, "seconds": seconds, **question}


def show(title: str, table: pd.DataFrame) -> None:
    rows = [[str(name), *map(str, cells)] for name, cells in table.iterrows()]
    print(f"\n{title}:\n\n{markdown.table([str(table.index.name).capitalize(), *table], rows)}\n", flush=True)


def known_ratios(names: Sequence[str], title: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each timer's median time and 90th-percentile error, by condition."""
    answers: list[dict[str, Any]] = []
    units = {name: workloads.units_in_a_millisecond(name) for name in names}
    for name, truth, (load, count) in itertools.product(names, RATIOS, CONDITIONS.items()):
        sizes = units[name], round(units[name] * truth)
        with hogs(count):
            pair = partial(_pair, name, sizes)
            answers += ask([*timers.IN_PROCESS * REPEATS, timers.with_pyperf], pair, name=name, truth=truth, load=load)
    frame = pd.DataFrame(answers)
    groups = frame.assign(error=abs(frame["ratio"] / frame["truth"] - 1)).groupby(["timer", "load"])
    seconds, errors = groups["seconds"].median().unstack(), groups["error"].quantile(0.9).unstack()
    table = {"Questions in each column": groups["error"].size().unstack()["quiet"]}
    table |= {f"Median time, {load}": seconds[load].map("{:.2g} s".format) for load in CONDITIONS}
    table |= {f"90th-percentile error, {load}": errors[load].map("{:.1%}".format) for load in CONDITIONS}
    show(title, pd.DataFrame(table))
    return seconds, errors


def _pair(name: str, sizes: Sequence[int]) -> list[workloads.Program]:
    return [workloads.repeated(name, size) for size in sizes]


def single() -> targets.Checks:
    seconds, errors = known_ratios([name for name in workloads.UNITS if name not in workloads.THREADED], "One thread")
    lead = seconds["quiet"] / seconds["quiet"]["perfnb"]
    yield "times quicker than timeit", lead["timeit, mean"], ">=", 20
    yield "times quicker than pyperf", lead["pyperf"], ">=", 100
    for load, goal in zip(CONDITIONS, (1 / 2, 1 / 5), strict=True):
        yield f"{load}: error / the best peer's", errors[load]["perfnb"] / errors[load].drop("perfnb").min(), "<=", goal


def threaded() -> targets.Checks:
    _, errors = known_ratios(list(workloads.THREADED), "Threaded")
    busy = errors["3 hogs"]
    yield "threaded, 3 hogs: error / the best peer's", busy["perfnb"] / busy.drop("perfnb").min(), "<=", 1 / 5


def traps() -> targets.Checks:
    answers = [answer for name in workloads.TRAPS for answer in ask(ALL, partial(workloads.trap, name), trap=name)]
    ratios = pd.DataFrame(answers).pivot(index="trap", columns="timer", values="ratio")
    truth = pd.Series({name: trap.ratio for name, trap in workloads.TRAPS.items()})
    is_right = ratios.div(truth, axis=0).map(lambda off: 1 / RIGHT <= off <= RIGHT)
    cells = ratios.map(numbers.rounded)
    show("Traps, with wrong ratios in bold", cells.where(is_right, "**" + cells + "**").assign(truth=truth))
    yield "traps that perfnb got wrong", sum(~is_right["perfnb"]), "<=", 0


def releases() -> targets.Checks:
    entrants = [timers.with_perfnb, timers.with_pyperf]
    questions = [ask(entrants, partial(workloads.on_releases, name), call=name) for name in workloads.ON_RELEASES]
    answers = pd.DataFrame(itertools.chain(*questions))
    answers["cell"] = answers["ratio"].map("{:.3g}× in ".format) + answers["seconds"].map("{:.2g} s".format)
    show(" to ".join(workloads.RELEASES), answers.pivot(index="call", columns="timer", values="cell"))
    seconds = answers.groupby("timer")["seconds"].median()
    yield "two releases: times quicker than pyperf", seconds["pyperf"] / seconds["perfnb"], ">=", 5


if __name__ == "__main__":
    parts = {part.__name__: part for part in (single, threaded, traps, releases)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {min(unknown)}. The parts are {', '.join(parts)}.")
    sys.exit(targets.missed(check for name in sys.argv[1:] or parts for check in parts[name]()))

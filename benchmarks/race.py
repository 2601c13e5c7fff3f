"""perfnb beside other timers, on questions whose true ratio is known. Prints Markdown tables.

pyperf takes half a minute per question, so this runs for about half an hour. Name workloads to run only those.
"""

import itertools
import random
import sys
import time

import pandas as pd
import timers
import torch.utils.benchmark  # noqa: F401  (so that no timer is charged for this import)
import workloads
from load import hogs

from perfnb.views import markdown

RATIOS = (1, 1.05, 1.5)
CONDITIONS = {"quiet": 0, "3 hogs": 3}


def answers(names):
    order = random.Random(0)
    units = {name: workloads.units_in_a_millisecond(name) for name in names}
    for (condition, count), name, truth in itertools.product(CONDITIONS.items(), names, RATIOS):
        sizes = units[name], round(units[name] * truth)
        print(f"{condition}, {name}, {truth}", file=sys.stderr, flush=True)
        with hogs(count):
            for timer in order.sample([*timers.IN_PROCESS, timers.with_pyperf], len(timers.IN_PROCESS) + 1):
                make = workloads.source if timer is timers.with_pyperf else workloads.compiled
                pair, start = [make(name, size) for size in sizes], time.perf_counter()
                ratios, seconds = timer(*pair), time.perf_counter() - start
                for method, ratio in ratios.items():
                    print(f"  {method}: {ratio:.3f} in {seconds:.2f} s", file=sys.stderr, flush=True)
                    threaded = name in workloads.THREADED
                    yield threaded, condition, method, seconds, abs(ratio / truth - 1)


def main(names):
    found = pd.DataFrame(
        answers(names or list(workloads.UNITS)), columns=["threaded", "load", "timer", "seconds", "error"]
    )
    for threaded, group in found.groupby("threaded"):
        rows = []
        for timer, own in group.groupby("timer"):
            by_load = [own[own.load == condition] for condition in CONDITIONS]
            times = [f"{each.seconds.median():.2g} s" for each in by_load]
            rows.append([timer, *times, *(f"{each.error.quantile(0.9):.1%}" for each in by_load)])
        titles = [
            f"{what}, {condition}" for what in ("Median time", "90th-percentile error") for condition in CONDITIONS
        ]
        print(f"\n{'Threaded' if threaded else 'Single-threaded'}, {len(by_load[0])} questions in each column:\n")
        print(markdown.table(["Timer", *titles], rows))


if __name__ == "__main__":
    main(sys.argv[1:])

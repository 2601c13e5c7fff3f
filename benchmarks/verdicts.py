"""How quick and how right the verdicts are, on questions whose answer is known. Exits with 1 if a target is missed."""

import statistics
import sys
import time
import timeit

from load import hogs

import perfnb

TRIES = 100
LOOP = "def loop():\n    total = 0\n    for _ in repeat(None, {steps}):\n        total = (total * 3 + 1) & 255\n"


def compiled(steps):
    """A new copy of the loop, at a new place in memory. Its time is proportional to `steps`."""
    namespace = {}
    exec("from itertools import repeat\n" + LOOP.format(steps=steps), namespace)
    return namespace["loop"]


def tries(steps, ratio):
    found = []
    for _ in range(TRIES):
        variants = {"a": compiled(steps), "b": compiled(round(steps * ratio))}
        start = time.perf_counter()
        row = perfnb.compare(variants)["b"]
        found.append((row, time.perf_counter() - start))
    return found


def checks():
    steps = round(10_000 * 1e-3 / min(timeit.repeat(compiled(10_000), number=1, repeat=50)))
    seconds = [seconds for _, seconds in tries(steps, 1)]
    yield "quiet: seconds to a verdict on a 1 ms call, median", statistics.median(seconds), "<=", 0.25
    yield "quiet: the same, 90th percentile", statistics.quantiles(seconds, n=10)[-1], "<=", 0.25

    with hogs(3):
        copies, slowed = [row for row, _ in tries(steps, 1)], [row for row, _ in tries(steps, 1.05)]
    yield "3 hogs: copies called different, of 100", sum(r.verdict in ("faster", "slower") for r in copies), "<=", 1
    yield "3 hogs: copies whose interval holds 1.0, of 100", sum(r.low <= 1 <= r.high for r in copies), ">=", 95
    yield "3 hogs: 5% slowdowns found, of 100", sum(r.verdict == "slower" for r in slowed), ">=", 90

    start = time.perf_counter()
    row = perfnb.compare({"3 s": lambda: time.sleep(3), "5 ms": lambda: time.sleep(0.005)})["5 ms"]
    yield "3 s against 5 ms: seconds to a verdict", time.perf_counter() - start, "<=", 15
    yield "3 s against 5 ms: rounds", row.rounds, "<=", 3


def main():
    missed = False
    for name, figure, relation, target in checks():
        met = figure <= target if relation == "<=" else figure >= target
        missed |= not met
        print(f"{name:<62}{figure:>8.3g}   target {relation} {target:<6g}{'' if met else 'MISSED'}", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())

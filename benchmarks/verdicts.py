"""How quick and how right the verdicts are, on questions whose answer is known. Exits with 1 if a target is missed."""

import statistics
import subprocess
import sys
import time
import timeit

from load import hogs
from workloads import compiled, units_in_a_millisecond

import perfnb

TRIES = 100
LOOP = "Python loop"


def tries(steps, ratio):
    found = []
    for _ in range(TRIES):
        variants = {"a": compiled(LOOP, steps), "b": compiled(LOOP, round(steps * ratio))}
        start = time.perf_counter()
        row = perfnb.compare(variants)["b"]
        found.append((row, time.perf_counter() - start))
    return found


def python_loop():
    total = 0
    for _ in range(25_000):
        total = (total * 3 + 1) & 255


def across_processes():
    for _ in range(20):
        start = time.perf_counter()
        row = perfnb.compare([perfnb.Variant(python_loop, env=perfnb.Env())] * 2).rows[1]
        yield row.verdict, time.perf_counter() - start


def start_up(*arguments):
    command = [sys.executable, *arguments]
    return lambda: subprocess.run(command, check=True, capture_output=True).returncode


def checks():
    steps = units_in_a_millisecond(LOOP)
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

    verdicts, seconds = zip(*across_processes(), strict=True)
    yield (
        "fresh processes: copies called different, of 20",
        verdicts.count("faster") + verdicts.count("slower"),
        "<=",
        0,
    )
    yield "fresh processes: copies called the same, of 20", verdicts.count("same"), ">=", 16
    yield "fresh processes: seconds to a verdict, longest", max(seconds), "<=", 6
    (env := perfnb.Env("packaging")).prepare()
    yield "seconds for a warm environment", timeit.timeit(env.prepare, number=1), "<=", 0.5

    starts = {"import numpy": start_up("-c", "import numpy"), "import perfnb": start_up("-c", "import perfnb")}
    for row in perfnb.compare(starts | {"perfnb --help": start_up("-m", "perfnb", "--help")}).rows[1:]:
        yield f"{row.name}, relative to import numpy", row.ratio, "<=", 1.5


def main():
    missed = False
    for name, figure, relation, target in checks():
        met = figure <= target if relation == "<=" else figure >= target
        missed |= not met
        print(f"{name:<62}{figure:>8.3g}   target {relation} {target:<6g}{'' if met else 'MISSED'}", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())

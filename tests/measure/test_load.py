"""Threaded variants on a busy machine, with a clock and a scheduler that the test controls."""

import os
import random
import subprocess
import sys
import time
import types
from functools import partial

import psutil
import pytest

from perfnb import Env, Variant, compare, machine
from perfnb.envs import processes
from perfnb.timing import clock, threads


@pytest.fixture
def pool(fake_clock, monkeypatch):
    """Makes variants with two threads, of which one now and then waits 50 ms for a core."""
    fake_clock.queued = 0.0
    monkeypatch.setattr(threads, "queued", lambda: fake_clock.queued)
    monkeypatch.setattr(clock, "usage", lambda: clock.Usage(2 * fake_clock.time, fake_clock.time, 0))

    def variant(seconds, chance):
        def call():
            stall = 0.05 * (fake_clock.random.random() < chance)
            fake_clock.queued += stall
            fake_clock.spend(seconds + stall)

        return call

    return variant


def load(monkeypatch, share):
    monkeypatch.setattr(machine.LoadMeter, "share", lambda _: share)


def test_batches_that_lost_a_core_to_another_process_are_left_out(pool, monkeypatch):
    load(monkeypatch, 0.5)
    row = compare({"a": pool(0.002, 0.4), "b": pool(0.0021, 0.2)})["b"]
    assert (row.verdict, row.ratio, row.seconds) == ("slower", pytest.approx(1.05), pytest.approx(0.0021))


def test_threads_that_are_in_each_others_way_pay_for_it(pool, monkeypatch):
    load(monkeypatch, 0)
    assert compare({"a": pool(0.002, 0), "b": pool(0.002, 0.5)})["b"].ratio > 5


def test_a_machine_with_no_gaps_gives_no_verdict_on_threads(pool, fake_clock, monkeypatch):
    load(monkeypatch, 0.5)
    result = compare({"a": pool(0.002, 1), "b": pool(0.002, 1)})
    assert (result["b"].verdict, fake_clock.time < 15) == ("inconclusive", True)
    assert str(result).startswith("No verdict") and "quiet machine" in result["b"].withheld
    assert 'The same holds for "b"' in str(result)


def pool_in_a_worker(seconds, chance):
    """The same two threads, as a setup that takes over the clock and the scheduler of the process that runs it."""
    clock, threads = sys.modules["perfnb.timing.clock"], sys.modules["perfnb.timing.threads"]
    time, queued, dice = [0.0], [0.0], random.Random(0)
    clock.now = lambda: time[0]
    clock.usage = lambda: clock.Usage(2 * time[0], time[0], 0)
    threads.queued = lambda: queued[0]

    def call():
        stall = 0.05 if dice.random() < chance else 0
        queued[0] += stall
        time[0] += seconds + stall

    return call


@pytest.mark.parametrize(("share", "verdict"), [(0.5, "faster"), (0, "slower")], ids=["busy", "quiet"])
def test_other_processes_sit_out_the_load_too_but_not_their_own_threads(monkeypatch, share, verdict):
    load(monkeypatch, share)
    setups = {"old": partial(pool_in_a_worker, 0.01, 0), "new": partial(pool_in_a_worker, 0.002, 0.8)}
    if not share:
        # These turns take no real time, and until the load is known it is assumed to be there.
        monkeypatch.setattr("perfnb.measure.load.SHORTEST_WATCH", 0)
    variants = {name: Variant(lambda call: call(), setup=setup, env=Env()) for name, setup in setups.items()}
    assert compare(variants)["new"].verdict == verdict


def test_a_call_that_waits_is_not_charged_for_the_queue(fake_clock, monkeypatch):
    readings = [clock.Usage(0, 0, blocks=0), clock.Usage(0.002, 0.002, blocks=1)]
    monkeypatch.setattr(clock, "usage", iter(readings).__next__)
    monkeypatch.setattr(threads, "own_queued", iter([0, 0.004]).__next__)
    with clock.Stopwatch(minds_queue=True) as stopwatch:
        fake_clock.spend(0.007)
    assert stopwatch.seconds == pytest.approx(0.003)


def test_work_in_a_child_process_gets_no_verdict_under_load_but_a_sleep_does(monkeypatch):
    load(monkeypatch, 1)
    variants = {
        "here": lambda: sum(range(10_000)),
        "asleep": lambda: time.sleep(0.01),
        "child": lambda: subprocess.run([sys.executable, "-c", "sum(range(10**6))"], check=True),
    }
    result = compare(variants, check=False, budget=0.3)
    assert "child processes" in result["child"].withheld and not result["asleep"].withheld


RESTS_WHILE_ITS_CHILD_SPINS = """
import os, time

if os.fork():
    time.sleep(60)
print("started", flush=True)
while True:
    pass
"""


def test_the_children_of_a_worker_are_no_load(monkeypatch):
    core = types.SimpleNamespace(user=0, system=0)
    monkeypatch.setattr(psutil, "cpu_times", lambda percpu: [core] * os.cpu_count())
    with processes.child([sys.executable, "-c", RESTS_WHILE_ITS_CHILD_SPINS], stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        (child,) = psutil.Process(worker.pid).children()
        meter = machine.LoadMeter([worker.pid])
        at_start = child.cpu_times().user
        while (spent := child.cpu_times().user - at_start) < 0.3:
            time.sleep(0.05)
        core.user = spent / len(machine.cores())
        assert meter.share() == 0

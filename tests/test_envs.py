"""Variants in other processes. Packages come from wheels that the tests make, so only one test needs the network."""

import dataclasses
import functools
import json
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from conftest import kinds

import perfnb
from perfnb import Env, EnvError, Measured, Variant, compare, source, sweep
from perfnb.envs import cache

SCALE = {"by": (2, math.inf)}
ARRAY = np.ones(3)


@dataclasses.dataclass
class Point:
    x: float

    def doubled(self):
        return helper(self.x)


@functools.lru_cache
def helper(x):
    return x * SCALE["by"][0]


def factorial(n: int | None = 5) -> int:
    return n * factorial(n - 1) if n else 1


def adder(amount):
    def add(x=3):
        return x + amount

    return add


def logged(fn):
    def wrapper():
        return fn() + 1

    return wrapper


@logged
def decorated():
    return 1


cached = functools.cache(lambda: 7)
first, second = (lambda: 1), (lambda: lambda y=2: y)


@pytest.mark.parametrize(
    "fn",
    [
        lambda: Point(2).doubled(),
        lambda: float(np.linalg.norm([3, 4])),
        lambda: os.path.normpath("a//b"),
        lambda: cached() + decorated(),
        lambda a=adder(1), b=adder(2): (a(), b()),  # noqa: B008
        lambda small=np.float32(0.1), large=np.int64(3): (str(small * 3), large),  # noqa: B008
        factorial,
        first,
        second(),
        functools.partial(np.add, 1, 2),
        dict,
    ],
)
def test_what_a_function_names_travels_with_it(fn):
    namespace = {"__name__": "__main__"}
    exec(source.shipped("f", Variant(fn)), namespace)
    assert namespace["_variant"]["fn"]() == fn()


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda: ARRAY.sum(), "ARRAY is a ndarray.*setup"),
        (eval("lambda: 1"), "no source"),
        (Point(1).doubled, "method"),
    ],
)
def test_what_cannot_travel_is_named(fn, message):
    with pytest.raises(ValueError, match=f'"mine" cannot travel.*{message}'):
        compare({"mine": Variant(fn, env=Env())})


def costs():
    print("noise that must not disturb the replies")
    return Measured(os.environ.get("ANSWER"), seconds=float(os.environ["COST"]), metrics={"process": os.getpid()})


def test_each_round_is_a_fresh_process_and_a_large_effect_takes_three():
    result = compare({cost: Variant(costs, env=Env(variables={"COST": cost, "MY_TOKEN": "x"})) for cost in ("1", "9")})
    assert (result["9"].verdict, result["9"].ratio, result["9"].rounds) == ("slower", pytest.approx(9), 3)
    assert len({sample.metrics for sample in result.series[1].samples}) == 3
    assert result.series[1].environment.variables == {"COST": "9", "MY_TOKEN": "<hidden>"}
    assert not psutil.Process().children()


def test_answers_and_diagnostics_come_back():
    variants = {"here": np.sort, "there": Variant(lambda x: x.fill(0), env=Env())}
    result = compare(variants, setup=lambda: np.arange(3.0), budget=0.01)
    assert kinds(result) == {("outputs-differ", "there"), ("inputs-mutated", "there")}


def test_a_sweep_shares_each_rounds_processes_among_its_points():
    def by_size(n):
        return Measured(n, seconds=n, metrics={"process": os.getpid()})

    found = sweep({"a": Variant(by_size, env=Env())}, over={"n": [1, 2]})
    assert [result["a"].seconds for _, result in found] == pytest.approx([1, 2])
    assert found.at(n=1)["a"].metrics == found.at(n=2)["a"].metrics


def test_only_one_side_runs_at_a_time():
    def others_running():
        import psutil

        siblings = [each for each in psutil.Process().parent().children() if "worker.py" in each.cmdline()[-1]]
        (other,) = [each for each in siblings if each.pid != os.getpid()]
        # A signal takes effect when its process is next scheduled.
        assert any(other.status() == "stopped" or time.sleep(0.01) for _ in range(500))

    assert compare([Variant(others_running, env=Env())] * 2, budget=0.01).rows[1].rounds == 1


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda: 1 / 0, r"raised ZeroDivisionError(.|\n)*lambda: 1 / 0"),
        (lambda: (print("last words"), os.abort()), r"SIGABRT(.|\n)*last words"),
        (lambda: os._exit(3), "status 3"),
        (lambda: sys.exit(0), "SystemExit"),
        (lambda: subprocess.run(["sleep", "987"]), "no answer for 2 s"),
        (lambda: __import__("ctypes").CDLL("libabsent.so.1"), "libabsent.so.1"),
    ],
)
def test_a_failing_worker_gives_a_clear_error_and_leaves_no_process(fn, message):
    with pytest.raises(EnvError, match=message):
        compare({"mine": Variant(fn, env=Env(timeout=2))})
    assert not psutil.Process().children(recursive=True)


def toy_version():
    import toy

    return toy.VERSION


def test_each_side_has_its_own_packages_and_records_them(index):
    index.add("toy", "1.0", requires=["helper"])
    index.add("toy", "2.0", requires=["absent"])
    index.add("helper", "0.5")
    envs = {"old": Env("toy==1.0"), "new": Env(no_deps=["toy==2.0"])}
    result = compare({name: Variant(toy_version, env=env) for name, env in envs.items()}, budget=0.01)
    assert [row.packages for row in result] == [{"helper": "0.5", "toy": "1.0"}, {"toy": "2.0"}]
    assert result["new"].outputs_differ
    assert perfnb.Claim("", reported=2, needs="toy==2.0").judge(result["new"]).verdict != "not testable here"


def test_a_warm_environment_needs_no_network_and_a_cold_one_says_that_it_does(index):
    index.add("toy", "1.0")
    built = Env("toy").prepare()
    index.go_offline()
    assert Env("toy").prepare() == built
    with pytest.raises(EnvError, match="uv failed") as raised:
        Env("other").unavailable()
    assert "127.0.0.1" not in str(raised.value)


@pytest.mark.parametrize("damage", ["perfnb.json", "bin/python", "lib/*/site-packages/toy.py"])
def test_an_interrupted_or_damaged_environment_is_built_again(index, damage):
    index.add("toy", "1.0")
    python, _ = Env("toy").prepare()
    next(cache.root().glob(f"venv-*/{damage}")).unlink()
    Env("toy").prepare()
    subprocess.run([python, "-c", "import toy"], check=True)


def test_two_builders_at_once_build_once(index):
    builds = []

    def build(folder):
        builds.append((folder / "lib").mkdir(parents=True))
        time.sleep(0.2)
        return {}

    with ThreadPoolExecutor() as pool:
        assert len({folder for folder, _ in pool.map(lambda _: cache.built("venv", "key", build), range(3))}) == 1
    assert len(builds) == 1


def test_the_cache_can_be_listed_and_cleared_without_touching_other_files(index):
    index.add("toy", "1.0")
    Env("toy").prepare()
    (cache.root() / "venv-mine").mkdir()
    assert [label.split()[0] for label, _ in cache.entries()] == ["toy"]
    assert (cache.clear(), list(cache.entries()), (cache.root() / "venv-mine").exists()) == (1, [], True)


def test_a_cache_that_cannot_be_written_is_named(index, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PERFNB_CACHE", str(tmp_path / "file/cache"))
    with pytest.raises(EnvError, match="PERFNB_CACHE"):
        Env("toy").prepare()


def test_no_wheel_for_this_platform_is_a_reason_and_an_unknown_package_an_error(index):
    index.add("toy", "1.0", tag="py3-none-win_arm64")
    assert "no wheels with a matching platform" in Env("toy==1.0").unavailable()
    with pytest.raises(EnvError, match="not found"):
        Env("absent").unavailable()


@pytest.mark.parametrize("make", [lambda: Env("--index-url=x"), lambda: Env(build=["-r x"]), lambda: Env(python=3.10)])
def test_a_requirement_is_never_an_option(make):
    with pytest.raises(ValueError, match="such as"):
        make()


def test_the_same_timing_code_runs_on_python_3_6():
    env = Env(python="3.6")
    if reason := env.unavailable():
        pytest.skip(reason)
    variants = {"new": lambda x: sorted(x), "old": Variant(lambda x: json.dumps(x.sort()) and x, env=env)}
    result = compare(variants, setup=lambda: [2, 1], budget=0.01)
    assert result.series[1].environment.python.startswith("3.6.")
    assert kinds(result) == {("inputs-mutated", "old")}

"""Real profilers, on planted causes that are far larger than any noise."""

import dataclasses
import json
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

import perfnb
from perfnb.causes import profilers, profiling
from perfnb.cli import main
from perfnb.errors import Unavailable
from perfnb.timing.profiles import tracing

jax = pytest.importorskip("jax")
jnp = pytest.importorskip("jax.numpy")
torch = pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def without_perf(monkeypatch):
    def refuse():
        raise Unavailable(profilers.FORBIDDEN)

    monkeypatch.setattr(profilers, "perf", refuse)


@pytest.fixture(autouse=True)
def as_if_quiet(monkeypatch):
    """On a busy machine threaded code would get no verdict, and so no cause."""
    monkeypatch.setattr(perfnb.machine.LoadMeter, "share", lambda _: 0)
    monkeypatch.setattr("perfnb.measure.load.SHORTEST_WATCH", 0)


def spin(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


def logged(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@logged
def validate():
    spin(0.014)


@logged
def wait_for_the_disk():
    threading.Event().wait(0.006)


def plain():
    time.sleep(0.004)


def careful():
    time.sleep(0.004)
    validate()
    wait_for_the_disk()


@pytest.fixture(scope="module")
def why():
    return perfnb.explain([plain, careful], budget=0.4)


def leading(explanation):
    return {cause.name: cause.share for cause in explanation.causes if cause.share > 0.15}


def test_work_and_waiting_each_get_their_share(why):
    assert leading(why) == pytest.approx({"validate": 0.7, "wait_for_the_disk": 0.3}, abs=0.15)
    assert (why.causes[0].status, why.causes[0].source) == ("new", "validate()")


def test_a_gain_is_explained_by_a_thread_where_py_spy_may_not_run(monkeypatch):
    monkeypatch.setattr(profilers, "py_spy", str)
    gain = perfnb.explain([careful, plain], budget=0.4)
    assert leading(gain) == pytest.approx({"validate": 0.7, "wait_for_the_disk": 0.3}, abs=0.15)
    assert gain.causes[0].status == "gone" and "of the gain is in validate" in str(gain)


def test_a_variant_that_calls_the_other_again_and_again_has_one_cause():
    def four_times():
        for _ in range(4):
            plain()

    (cause,) = perfnb.explain([plain, four_times], budget=0.3).causes
    assert (cause.name, cause.status, cause.calls) == ("plain", "called more often", (1, 4))


def test_identical_code_has_no_cause(fake_clock):
    same = perfnb.explain({"a": fake_clock.costing(1e-3), "b": fake_clock.costing(1e-3)})
    assert same.causes == () and "nothing to explain" in str(same)
    assert same.to_frame().empty


def test_a_withheld_verdict_has_no_cause():
    rows = iter(range(100_000))
    unknown = perfnb.explain({"a": lambda: sum(range(100_000)), "b": lambda: sum(rows)})
    assert unknown.causes == () and str(unknown).startswith("No verdict") and "No cause is named" in str(unknown)


def test_a_variants_own_time_is_not_laid_to_its_lines():
    own = perfnb.explain({"a": lambda: perfnb.Measured(seconds=1), "b": lambda: perfnb.Measured(seconds=2)})
    assert own.causes == () and "reports its own time" in str(own)


@pytest.mark.parametrize("variants", [[plain], [plain, careful, validate]])
def test_it_takes_two_variants(variants):
    with pytest.raises(perfnb.UsageError, match="two variants"):
        perfnb.explain(variants)


def test_native_code_that_may_not_be_profiled_stops_at_its_line():
    def checksum(data):
        return zlib.crc32(data)

    def compress(data):
        return len(zlib.compress(data))

    native = perfnb.explain([checksum, compress], lambda: bytes(10**6), check=False, budget=0.3)
    assert native.causes[0].source == "return len(zlib.compress(data))"
    assert "perf_event_paranoid" in str(native)


def test_an_operator_of_the_backward_pass_is_named():
    def gradient(split):
        table = torch.ones(100, 5000, requires_grad=True)
        sum(row.sum() for row in split(table)).backward()
        return table.grad

    variants = {
        "unbind": lambda: gradient(torch.unbind),
        "index": lambda: gradient(lambda x: map(x.__getitem__, range(100))),
    }
    assert "SelectBackward0" in dict(perfnb.explain(variants, budget=0.5).operators)


def test_a_compilation_is_named():
    def cube(x):
        return x**3

    once = jax.jit(cube)
    variants = {"once": lambda x: once(x), "each time": lambda x: jax.jit(lambda y: cube(y))(x)}
    assert perfnb.explain(variants, lambda: jnp.ones(3), budget=0.5).operators[0].name.startswith("compilation")


def test_the_text_is_short_and_begins_with_the_cause(why):
    lines = str(why).splitlines()
    assert len(lines) <= 20 and "validate" in lines[0].partition(". ")[0]


def test_it_loads_as_it_was_saved(why, tmp_path):
    why.save(tmp_path / "why.json")
    loaded = perfnb.load(tmp_path / "why.json")
    assert (loaded.findings, str(loaded)) == (why.findings, str(why))
    assert "careful" in loaded.figures() and len(loaded.figures()) == 2 + len(why.causes)
    assert __file__ not in (tmp_path / "why.json").read_text() + why.to_markdown()


def test_each_exported_profile_adds_up_to_a_call(why, tmp_path):
    why.save_profiles(tmp_path / "profiles.json")
    document = json.loads((tmp_path / "profiles.json").read_text())
    for profile, row in zip(document["profiles"], why.comparison, strict=True):
        assert sum(profile["weights"]) == pytest.approx(row.seconds)
        assert {document["shared"]["frames"][stack[0]]["name"] for stack in profile["samples"] if stack} >= {row.name}


def test_source_stays_text_in_every_view(why):
    text = "<script>$x$ ``` |"
    cause = dataclasses.replace(why.causes[0], name=text, source=text, diff=f"+ {text}")
    odd = dataclasses.replace(why, findings=dataclasses.replace(why.findings, causes=(cause,)))
    assert "<script>" not in odd._repr_html_()
    assert "````diff" in odd.to_markdown()
    assert r"\$x\$" in odd.plot().get_yticklabels()[1].get_text()


def test_the_command_explains_a_case_and_shares_no_secret(tmp_path, capfd):
    (tmp_path / "case.py").write_text(
        "import time\n"
        "def _fetch(password): time.sleep(0.02)\n"
        "def cached(): time.sleep(0.001)\n"
        "def fetched(): _fetch(password='hunter2-hunter2')\n"
    )
    profiles = tmp_path / "profiles.json"
    assert main(["explain", str(tmp_path / "case.py"), "--budget=0.3", "--markdown", f"--profiles={profiles}"]) == 0
    printed = capfd.readouterr().out
    assert "case.py, line 4" in printed and "perfnb explain case.py" in printed
    assert "hunter2" not in printed + profiles.read_text()


OLD = """
import time

def load():
    time.sleep(0.001)
    return 1
"""
NEW = """
import time

def _verify():
    time.sleep(0.02)

def load():
    time.sleep(0.001)
    # The checks are new.
    _verify()
    return 1
"""


def load():
    import toy

    return toy.load()


def test_a_bisection_ends_at_the_changed_line(index):
    for version, code in {"1": OLD, "2": NEW}.items():
        index.add("toy", version, code)
    found = perfnb.bisect(load, "toy", "1", "2", budget=0.01)
    cause = found.explanation.causes[0]
    assert (cause.name, cause.status, cause.where, cause.diff) == ("_verify", "new", "toy.py, line 11", "+ _verify()")
    assert cause.reached_from == "your load: return toy.load()"
    assert "+ _verify()" in str(found)


def test_a_changed_line_with_several_costs_is_one_cause(index):
    shared = "import time\ndef store(seconds):\n    time.sleep(seconds)\n"
    helpers = "def pack():\n    time.sleep(0.01)\ndef sign():\n    time.sleep(0.01)\n"
    index.add("toy", "1", f"{shared}def load():\n    store(0.001)")
    index.add("toy", "2", f"{shared}{helpers}def load():\n    store(pack() or sign() or 0.03)")
    (cause,) = perfnb.explain(load, "toy==1", "toy==2", budget=0.01).causes
    assert (cause.name, cause.status, cause.inside) == ("load", "new", "toy.store")
    assert cause.source == "store(pack() or sign() or 0.03)" and cause.share > 0.9


def test_the_package_that_is_to_blame_is_named_and_explained(index):
    for name, old, new in (("bystander", "", ""), ("helper", OLD, NEW)):
        index.add(name, "1", old, date="2026-03-01")
        index.add(name, "2", new, date="2026-05-01")
    for version, date in (("7", "2026-04-01"), ("8", "2026-06-01")):
        index.add("toy", version, "from helper import load", requires=["bystander", "helper"], date=date)
    blamed = perfnb.explain(load, "toy==7", "toy==8", budget=0.01)
    assert str(blamed).startswith("helper 2 is ") and "toy is not the cause" in str(blamed)
    assert blamed.causes[0].name == "_verify"


def test_a_failure_to_explain_loses_no_finding(index, monkeypatch):
    monkeypatch.setattr(profiling, "Ranking", None)
    for version, code in {"1": OLD, "2": NEW}.items():
        index.add("toy", version, code)
    found = perfnb.bisect(load, "toy", "1", "2", budget=0.01)
    assert found.after == "2" and "Profiling failed" in str(found)


def test_work_that_is_left_to_a_pool_is_the_wait_for_it():
    with ThreadPoolExecutor(1) as pool:

        def left_behind():
            pool.submit(time.sleep, 0.02)

        assert perfnb.explain([plain, left_behind], budget=0.3).causes[0].name == "finishing the result"


def test_a_long_loop_is_not_traced_to_its_end(monkeypatch):
    monkeypatch.setattr(tracing, "MOST_STEPS", 10)
    still_traced = []

    def count():
        for _ in range(100):
            still_traced.append(sys._getframe().f_trace is not None)
        return len(still_traced)

    def loop():
        count()

    monkeypatch.setattr(tracing, "LOOP", loop.__code__)
    (traced,) = tracing.functions(loop)
    assert 0 < sum(still_traced) <= 10
    assert count.__code__.co_firstlineno + 3 in traced.lines

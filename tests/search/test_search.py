"""Searches through the releases of a toy package, whose time per call is whatever each release declares."""

import dataclasses
import inspect
import json

import pytest
from packaging import tags
from packaging.specifiers import SpecifierSet

import perfnb
from perfnb.cli import main
from perfnb.envs import cache
from perfnb.measure import fresh_processes
from perfnb.results.records.releases import BisectionFacts, ConfirmedPair, Stop
from perfnb.results.views import release_text
from perfnb.search import releases, wheels


def run():
    import toy

    return perfnb.Measured(getattr(toy, "ANSWER", 0), seconds=toy.COST)


def publish(index, costs, **options):
    for version, cost in costs.items():
        index.add("toy", version, f"COST = {cost}", **options)


def bisect(old, new):
    return perfnb.bisect(run, "toy", old, new, budget=0.01)


@pytest.mark.parametrize(("good", "bad", "verdict"), [(1, 9, "slower"), (9, 1, "faster")])
def test_bisect_finds_a_regression_or_a_fix_with_versions_in_order(index, good, bad, verdict):
    publish(index, {"1.2": good, "1.9": good, "1.10rc1": bad, "1.10": bad, "1.11": bad, "2.0": bad})
    found = bisect("1.2", "2.0")
    assert (found.before, found.after, found.comparison["1.10"].verdict) == ("1.9", "1.10", verdict)
    assert found.to_markdown().startswith(f"**toy 1.10 (2026-06-01) is 9.0× {verdict}")


def test_ends_that_do_not_differ_name_no_release(index):
    publish(index, {"1": 1, "2": 9, "3": 1})
    found = bisect("1", "3")
    assert (found.before, found.after) == (None, None)
    assert "use versions" in found.finding


def test_a_change_in_several_steps_gives_this_pairs_share(index):
    publish(index, {"1": 1, "2": 8, "3": 16})
    assert "75% of the whole" in bisect("1", "3").finding


def test_a_yanked_release_is_passed_over_and_a_broken_one_widens_the_answer(index):
    publish(index, {"1": 1, "3": "1 / 0", "5": 9})
    publish(index, {"2": 9}, yanked=True)
    publish(index, {"4": 9}, requires=["absent"])
    found = bisect("1", "5")
    assert (found.before, found.after) == ("1", "5")
    for words in (
        "2 lies between them, but is yanked",
        "Skipped 3. It raised ZeroDivisionError",
        "Skipped 4.",
        "one of 3, 4 and 5",
    ):
        assert words in str(found)


def test_a_dependency_with_no_wheel_on_the_day_is_taken_from_soon_after(index):
    index.add_source("helper", "1", date="2025-01-01")
    index.add("helper", "2", date="2025-07-01")
    index.add("helper", "3", date="2026-06-01")
    publish(index, {"1": 1, "2": 9}, requires=["helper"], date="2025-03-01")
    assert [row.packages["helper"] for row in bisect("1", "2").comparison] == ["2", "2"]


def test_dependencies_are_those_of_the_day_and_the_right_package_is_blamed(index):
    index.add("helper", "1", "COST = 1", date="2026-03-01")
    index.add("helper", "2", "COST = 9", date="2026-05-01")
    for version, date in (("1", "2026-04-01"), ("2", "2026-06-01")):
        index.add("toy", version, "from helper import COST", requires=["helper"], date=date)
    found = bisect("1", "2")
    assert "toy is not the cause" in found.finding
    assert "helper 1 → 2" in str(found)


def test_a_history_marks_its_steps_and_flags_changed_outputs(index, tmp_path, capfd):
    publish(index, {"1": 1, "2": 16, "3": 8, "4": "1; ANSWER = 5"})
    (tmp_path / "case.py").write_text(
        "import toy, perfnb\ndef run(): return perfnb.Measured(getattr(toy, 'ANSWER', 0), toy.COST)"
    )
    assert main(["versions", str(tmp_path / "case.py"), "toy>=1", "--json", "--save", str(tmp_path / "r.json")]) == 0
    assert [row["name"] for row in json.loads(capfd.readouterr().out)["rows"]] == ["1", "2", "3", "4"]
    history = perfnb.load(tmp_path / "r.json")
    assert [(kind, row.name) for kind, row in history.steps] == [
        ("regressed", "2"),
        ("partly fixed", "3"),
        ("fixed", "4"),
    ]
    assert str(history).startswith('Outputs differ for "4".')
    assert [label.get_text().splitlines()[0] for label in history.plot().texts] == [
        "regressed",
        "partly fixed",
        "fixed",
    ]


def test_a_large_range_takes_the_last_patch_of_each_minor_release(index):
    publish(index, {f"1.{minor}.{patch}": 1 for minor in (9, 10, 11) for patch in range(4)})
    chosen = releases.select("toy", releases.fetch("toy"), [SpecifierSet("<1.11.3")])
    assert [str(release.version) for release in chosen] == ["1.9.3", "1.10.3", "1.11.2"]


def test_one_python_is_chosen_for_the_whole_range_or_the_lack_of_one_is_named(index):
    platform = next(iter(tags.platform_tags()))
    for version, minors in {"1": (8, 9), "2": (9, 10), "3": (10, 12)}.items():
        for minor in minors:
            index.add("toy", version, tag=f"cp3{minor}-cp3{minor}-{platform}")
    assert wheels.common_python("toy", releases.fetch("toy")[:2]) == 9
    with pytest.raises(ValueError, match="No one Python"):
        bisect("1", "3")


def test_an_import_of_unknown_origin_is_not_guessed_and_the_option_is_named(index):
    def needs_more():
        import helper

        return perfnb.Measured(seconds=helper.COST)

    publish(index, {"1": 1})
    index.add("helper", "1", "COST = 2")
    with pytest.raises(perfnb.EnvError, match=r"helper.*--with"):
        perfnb.versions(needs_more, "toy==1")
    assert perfnb.versions(needs_more, "toy==1", extra=["helper"], budget=0.01)["1"].seconds == pytest.approx(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: perfnb.bisect(run, "absent", "1", "2"), "no package named absent"),
        (lambda: bisect("1", "7"), "no release 7. It has 1, 2"),
        (lambda: bisect("2", "1"), "older release first"),
        (lambda: perfnb.versions(run, "toy>2,<1"), "wrong way round"),
        (lambda: perfnb.versions(run, "toy==1", "other==1"), "one package"),
        (lambda: perfnb.bisect(run, "--index-url=x", "1", "2"), "not a requirement"),
        (lambda: perfnb.versions(run, "toy", extra=["-e ."]), "not a requirement"),
    ],
)
def test_a_mistake_gets_a_plain_message(index, call, message):
    publish(index, {"1": 1, "2": 1})
    with pytest.raises(ValueError, match=message):
        call()


def test_no_network_gets_a_plain_message(index):
    index.go_offline()
    with pytest.raises(perfnb.EnvError, match="Could not reach the package index"):
        bisect("1", "2")


def test_a_search_can_be_repeated_with_no_network(index):
    publish(index, {"1": 1, "2": 9})
    bisect("1", "2")
    index.go_offline()
    with pytest.warns(UserWarning, match="last list is used"):
        assert bisect("1", "2").after == "2"
    next((cache.root() / cache.LISTINGS).iterdir()).write_text("[[")
    with pytest.raises(perfnb.EnvError, match="Could not reach the package index"):
        bisect("1", "2")


@pytest.mark.parametrize(
    ("costs", "command"),
    [
        ({"1": 1, "2": 4, "3": 16}, ["bisect", "toy", "1", "3"]),
        ({"1": 1, "2": 4, "3": "4; ANSWER = 1"}, ["bisect", "toy", "1", "3"]),
        ({"1": 1, "2": 1, "3": "1 / 0"}, ["versions", "toy"]),
    ],
)
def test_the_gate_sees_the_whole_range_and_the_newest_release(index, tmp_path, costs, command):
    publish(index, costs)
    case, saved = tmp_path / "case.py", tmp_path / "saved.json"
    case.write_text("import perfnb\n" + inspect.getsource(run))
    options = ["--fail-if-slower=8", "--budget=0.01", f"--save={saved}"]
    assert main([command[0], str(case), *command[1:], *options]) == 1
    assert perfnb.load(saved).to_json() + "\n" == saved.read_text()


def test_ctrl_c_during_the_last_comparison_is_no_finding(index, monkeypatch):
    publish(index, {"1": 1, "2": 1, "3": 9})
    take_one, rounds = fresh_processes._Rounds.take_one, []

    def interrupted_late(self, started):
        if set(started) == {"2", "3"} and len(rounds) == 2:
            raise KeyboardInterrupt
        if set(started) == {"2", "3"}:
            rounds.append(None)
        take_one(self, started)

    monkeypatch.setattr(fresh_processes._Rounds, "take_one", interrupted_late)
    found = perfnb.bisect(run, "toy", "1", "3")
    assert (found.before, found.after, found.interrupted) == (None, None, True)
    assert str(found).startswith("Interrupted. So far the change lies between toy 2 and 3.")


def test_ends_with_no_verdict_name_no_release(index):
    for version in "123":
        index.add("toy", version, "ROWS = (n for n in range(100_000))")

    def spends():
        import toy

        return sum(toy.ROWS)

    found = perfnb.bisect(spends, "toy", "1", "3")
    assert found.after is None and str(found).startswith("No verdict") and "same time" not in str(found)


@pytest.mark.parametrize("verb", ["versions", "bisect"])
def test_a_failed_download_comes_through_with_what_was_measured(index, verb):
    publish(index, {"1": 1, "2": 9, "3": 9})
    del index.wheels["toy-2-py3-none-any.whl"]
    with pytest.raises(perfnb.EnvError) as raised:
        bisect("1", "3") if verb == "bisect" else perfnb.versions(run, "toy>=1", budget=0.01)
    assert raised.value.partial_result.comparisons[0]["3"].ratio == pytest.approx(9)


def test_a_share_that_noise_would_explain_is_not_stated(index):
    publish(index, {"1": 1, "2": 8, "3": 16})
    found = bisect("1", "3")
    noisy = dataclasses.replace(found.comparison["2"], low=4, high=20)
    pair = ConfirmedPair(noisy, share=0.75, untimed=[], yanked=[], merges=[], other_changes={}, held_fixed=None)
    ends = dataclasses.replace(noisy, name="3", ratio=16, low=15, high=17)
    facts = BisectionFacts("toy", "release", {name: Stop(name) for name in "12"}, ends, [], pair)
    assert "of the whole" in found.finding and "of the whole" not in release_text.bisection_sentences(facts)


def test_a_release_that_imports_setuptools_unasked_gets_it(index):
    index.add("setuptools", "1")
    publish(index, {"1": 1, "2": "9; import setuptools"})
    assert bisect("1", "2").after == "2"

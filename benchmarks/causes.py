"""`explain` beside cProfile and py-spy, on public regressions. Exits with 1 if a target is missed."""

import collections
import functools
import re
import statistics
import sys
import time
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import profilers
import targets

FOLDER = Path(__file__).parent / "regressions"
KNOWN = tomllib.loads((FOLDER / "known.toml").read_text())


class Score(NamedTuple):
    """`rank` is the best place at which a true cause is named, or None. `first` is named first at that depth."""

    rank: int | None
    first: str
    seconds: float

    def __str__(self) -> str:
        return "first" if self.rank == 1 else f"{self.rank or 'absent'} (`{self.first}`)"


def score(tool: Callable[[], profilers.Answer], known: dict[str, Any]) -> Score:
    start = time.perf_counter()
    rankings = [ranking for ranking in tool() if ranking]
    seconds = time.perf_counter() - start
    found = [
        Score(rank, ranking[0], seconds)
        for ranking in rankings
        for rank, name in enumerate(ranking, 1)
        if is_a_cause(name, known)
    ]
    return min(found, default=Score(None, rankings[0][0] if rankings else "nothing", seconds))


def is_a_cause(name: str, known: dict[str, Any]) -> bool:
    """A tool may put a class before a function's name, and Cython joins its module to it."""
    prefix = r"\w*" if known.get("in_cython") else r"(.*\.)?"
    return any(re.fullmatch(prefix + function, name) for function in known["causes"])


def race(name: str, known: dict[str, Any]) -> dict[str, Score]:
    releases = [f"{known['package']}=={known[side]}" for side in ("old", "new")]
    question = profilers.Question.prepared(FOLDER / f"{name}.py", releases)
    scores = {tool: score(functools.partial(ask, question), known) for tool, ask in profilers.TOOLS.items()}
    print("|", " | ".join([name, f"{question.ratio:,.1f}×", *map(str, scores.values())]), "|", flush=True)
    return scores


def checks(names: Sequence[str]) -> targets.Checks:
    print("| Regression | Slower |", " | ".join(profilers.TOOLS), "|")
    races = [race(name, KNOWN[name]) for name in names or KNOWN]
    firsts = collections.Counter(tool for scores in races for tool in scores if scores[tool].rank == 1)
    for tool in profilers.TOOLS:
        seconds = statistics.median(scores[tool].seconds for scores in races)
        print(f"{tool}: first in {firsts[tool]} of {len(races)}, in a median of {seconds:.1f} s")
    ours = firsts.pop("explain", 0)
    yield "share of regressions in which explain puts the cause first", ours / len(races), ">=", 0.9
    yield "its lead over the best peer, in regressions", ours - max(firsts.values(), default=0), ">=", 1


if __name__ == "__main__":
    sys.exit(targets.missed(checks(sys.argv[1:])))

"""`bisect`: finding where along an axis a function's time changed. It establishes facts, and a view words them."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..errors import EnvError
from ..measure.script import Script
from ..measure.variant import Function, Variant
from ..results import result, stats
from ..results.comparison import Comparison, Row
from ..results.explanation import Explanation
from ..results.records.releases import (
    BisectionFacts,
    ConfirmedPair,
    EndsDoNotDiffer,
    Interrupted,
    Outcome,
    Unconfirmed,
)
from ..results.releases import Bisection
from . import axes, blaming
from .axis import Axis
from .release_timer import UNTIL_VERDICT, ReleaseTimer, exactly, finished

HUGE_CHANGE, PLAIN_CHANGE = math.log(4), math.log(2)


def bisect(
    fn: Function | Variant | Script,
    package: axes.Given,
    old: str,
    new: str,
    setup: Function | None = None,
    *,
    extra: Sequence[str] = (),
    **options: Any,
) -> Bisection:
    """Find the neighbouring releases between `old` and `new` at which a function's time changed, up or down.

    In place of a package, the path of a git repository searches its commits, and "python" searches Pythons.
    `extra` adds requirements to every environment. The options are those of `compare`, with a margin of 10%.
    """
    axis = axes.between(package, old, new, extra)
    timer = ReleaseTimer("bisect", fn, setup, axis, extra, options)
    ends = timer.compare([axis.names[0], axis.names[-1]], UNTIL_VERDICT)
    outcome, evidence, explanation = _search(timer, ends)
    facts = BisectionFacts(axis.package, axis.kind, axis.stops, ends.rows[1], ends.diagnostics, outcome)
    bisection = Bisection.from_facts(facts, timer.with_release_details(evidence), ends, explanation)
    return result.delivered(bisection, timer.stopped_by)


class _Ending(NamedTuple):
    """How a search ended. `evidence` is the comparison to show for it: that of the pair, or else of the ends."""

    outcome: Outcome
    evidence: Comparison
    explanation: Explanation | None = None


def _search(timer: ReleaseTimer, ends: Comparison) -> _Ending:
    whole = ends.rows[1]
    if not whole.differs or ends.interrupted:
        return _Ending(EndsDoNotDiffer(), ends)
    suspects = list(timer.axis.names)
    try:
        pair = _narrowed(timer, suspects, ends)
        if pair.rows[1].verdict != whole.verdict:
            return _Ending(Unconfirmed(suspects[0], suspects[-1]), ends)
        merges = []
        while inner := _in_a_branch(timer, pair):
            merges.append(pair.rows[1].name)
            pair = inner
        blame = blaming.assign(timer, pair)
    except (KeyboardInterrupt, EnvError) as error:
        timer.stopped_by = error
        return _Ending(Interrupted(suspects[0], suspects[-1]), dataclasses.replace(ends, interrupted=True))
    return _Ending(_confirmed(timer.axis, pair, whole, blame, merges), pair, blaming.explanation(timer, blame))


def _narrowed(timer: ReleaseTimer, suspects: list[str], ends: Comparison) -> Comparison:
    """The comparison of the pair that `suspects` come down to."""
    if len(suspects) == 2:
        return ends
    _narrow_to_a_pair(timer, suspects, math.log(ends.rows[1].ratio))
    return finished(timer.compare(suspects, UNTIL_VERDICT))


def _in_a_branch(timer: ReleaseTimer, pair: Comparison) -> Comparison | None:
    """Where the pair ends in a merge, the pair on a merged branch that shows most of its change."""
    merge = pair.rows[1]

    def shows_it(comparison: Comparison) -> bool:
        row = comparison.rows[1]
        return row.verdict == merge.verdict and blaming.share(row, merge) > blaming.MOST_OF_THE_CHANGE

    for branch in timer.axis.within(merge.baseline, merge.name):
        ends = timer.try_to_compare([branch[0], branch[-1]], UNTIL_VERDICT)
        if ends and shows_it(finished(ends)):
            inner = _narrowed(timer, branch, ends)
            if inner.rows[1].verdict == merge.verdict:
                return inner
    return None


def _narrow_to_a_pair(timer: ReleaseTimer, suspects: list[str], change: float) -> None:
    """Halve `suspects`, in place so that Ctrl-C leaves them as far as they got. `change` is their ends' log ratio."""
    while len(suspects) > 2:
        middle = _middle(timer.axis, suspects)
        probe = timer.try_to_compare([suspects[0], suspects[middle]], exactly(_rounds_to_place(change)))
        if probe and finished(probe).rows[1].withheld:
            timer.skipped[suspects[middle]] = probe.rows[1].withheld
        if not probe or probe.rows[1].withheld:
            del suspects[middle]
            continue
        change_in_first_half = math.log(probe.rows[1].ratio)
        if change_in_first_half / change > 0.5:
            del suspects[middle + 1 :]
            change = change_in_first_half
        else:
            del suspects[:middle]
            change -= change_in_first_half


def _middle(axis: Axis, suspects: Sequence[str]) -> int:
    """The position that has about as much development before it as after it."""
    steps = itertools.starmap(axis.step_size, itertools.pairwise(suspects))
    reached = list(itertools.accumulate(steps, initial=0))
    return min(range(1, len(suspects) - 1), key=lambda position: abs(reached[position] - reached[-1] / 2))


def _rounds_to_place(change: float) -> int:
    """The larger a change, the fewer rounds it takes to see on which side of a probe it lies."""
    if abs(change) > HUGE_CHANGE:
        return 1
    return 2 if abs(change) > PLAIN_CHANGE else stats.ENOUGH_PAIRS


def _confirmed(axis: Axis, pair: Comparison, whole: Row, blame: blaming.Blame, merges: Sequence[str]) -> ConfirmedPair:
    old, new = pair.rows
    untimed, yanked = axis.passed_over(old.name, new.name)
    return ConfirmedPair(
        row=new,
        share=blaming.share(new, whole),
        untimed=untimed,
        yanked=yanked,
        merges=merges,
        other_changes=blame.other_changes,
        held_fixed=blame.held_fixed,
        culprit=blame.culprit,
    )

"""From two sides' samples to causes, ranked by their shares."""

import collections
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..results.records.causes import Cause, Status
from ..results.records.rows import RowRecord
from ..timing.profiles.stacks import Frame, Stack
from . import diffs, parting, shares
from .parting import Kind, Parting, Sighting
from .side import Side

MUCH_OF_A_SIDE = 0.3  # What has gone is worth naming if it was this much of its side, however small its share.
MUCH_OF_A_CALL = 0.2
NEARLY_ALL = 0.8
# By kind, where the second side takes more time and where it takes less.
STATUSES: dict[Kind, tuple[Status, Status]] = {
    "one side calls it": ("new", "gone"),
    "one side runs it": ("new", "gone"),
    "a changed line": ("new", "gone"),
    "other calls": ("called more often", "called less often"),
    "both run it": ("slower", "faster"),
}


class _Evidence(NamedTuple):
    """The sightings of one parting, on the first side and on the second."""

    parting: Parting
    seen: tuple[Sequence[Sighting], Sequence[Sighting]]

    @property
    def kind(self) -> Kind:
        """A line of one side may turn out to be the other's too, with other names in it."""
        return "both run it" if self.parting.kind == "one side runs it" and all(self.seen) else self.parting.kind


class _Place(NamedTuple):
    """The side on which something costs more, its sightings there, and the commonest way to its line."""

    side: Side
    other: Side
    seen: Sequence[Sighting]
    way: Stack

    @property
    def changed_line(self) -> Frame | None:
        """The last line on the way that a library runs on this side alone."""
        in_libraries = (frame for frame in reversed(self.way) if not self.side.is_own(frame))
        return next((frame for frame in in_libraries if self.side.runs_alone(frame, self.other)), None)


class Ranking:
    def __init__(self, first: Side, second: Side, row: RowRecord) -> None:
        self._sides = first, second
        self._row = row

    def causes(self) -> list[Cause]:
        first, second = self._sides
        old, new = parting.sightings(first, second), parting.sightings(second, first)
        every = [_Evidence(key, (old.get(key, []), new.get(key, []))) for key in {**old, **new}]
        named = [evidence for evidence in every if self._is_worth_naming(evidence)]
        keys = {evidence.parting for evidence in named}
        pooled = _by_function([evidence for evidence in every if evidence.parting not in keys])
        named += filter(self._is_worth_naming, pooled)
        return sorted(map(self._cause, self._by_changed_line(named)), key=lambda cause: -cause.share)

    def _by_changed_line(self, named: Sequence[_Evidence]) -> Iterator[_Evidence]:
        """One changed line may make several calls, and give unchanged code more to do. That is one cause."""
        groups = collections.defaultdict(list)
        for evidence in named:
            place = self._place(evidence)
            groups[place.side, place.changed_line].append(evidence)
        for (side, line), group in groups.items():
            at_the_line = [evidence for evidence in group if self._place(evidence).way[-1] == line]
            nearly_all = NEARLY_ALL * sum(abs(self._seconds(evidence)) for evidence in group)
            is_one_call = any(each.parting.is_a_call and abs(self._seconds(each)) > nearly_all for each in at_the_line)
            if line and at_the_line and len(group) > 1 and not is_one_call:
                yield _as_one_line(group, side, line)
            else:
                yield from group

    def _counts(self, evidence: _Evidence) -> list[shares.Count]:
        pairs = zip(evidence.seen, self._sides, strict=True)
        return [shares.Count(_samples(seen), side.samples, side.late) for seen, side in pairs]

    def _share(self, evidence: _Evidence) -> shares.Share:
        first, second = self._counts(evidence)
        return shares.estimate(first, second, self._row)

    def _is_worth_naming(self, evidence: _Evidence) -> bool:
        is_one_sided = evidence.kind in ("one side calls it", "one side runs it")
        was_much = max(count.part for count in self._counts(evidence)) >= MUCH_OF_A_SIDE
        return self._share(evidence).is_notable or (is_one_sided and was_much)

    def _seconds(self, evidence: _Evidence) -> float:
        return self._share(evidence).value * self._sides[0].seconds * (self._row.ratio - 1)

    def _place(self, evidence: _Evidence) -> _Place:
        dearer = int(self._seconds(evidence) > 0)
        side, other, seen = self._sides[dearer], self._sides[1 - dearer], evidence.seen[dearer]
        ways: collections.Counter[Stack] = collections.Counter()
        for sighting in seen:
            to_its_line = sighting.stack[: sighting.depth + 1]
            ways[_way_to_the_call(side, sighting) if evidence.parting.is_a_call else to_its_line] += sighting.samples
        ((way, _),) = ways.most_common(1)
        return _Place(side, other, seen, way)

    def _cause(self, evidence: _Evidence) -> Cause:
        first, second = self._sides
        share, seconds = self._share(evidence), self._seconds(evidence)
        side, other, seen, way = self._place(evidence)
        if_more, if_less = STATUSES[evidence.kind]
        is_a_call = evidence.parting.is_a_call
        frame, function = way[-1], evidence.parting.function
        own = [step for step in way if side.is_own(step)]
        return Cause(
            name=function.name if is_a_call else frame.function,
            where=side.where(frame),
            status=if_more if side is second else if_less,
            share=share.value,
            error=share.error,
            seconds=seconds,
            source=side.text(frame.file, frame.line),
            diff=diffs.near(frame, side, other, is_second=side is second),
            reached_from=side.quoted(own[-1]) if own and own[-1] != frame else "",
            calls=(first.calls.get(function, 0), second.calls.get(function, 0)) if is_a_call else None,
            inside=_inside(side, seen),
        )


def _as_one_line(group: Sequence[_Evidence], side: Side, line: Frame) -> _Evidence:
    def from_the_line(sighting: Sighting) -> Sighting:
        return sighting._replace(depth=sighting.stack.index(line)) if line in sighting.stack else sighting

    first, second = ([from_the_line(each) for evidence in group for each in evidence.seen[index]] for index in (0, 1))
    return _Evidence(Parting("a changed line", side.function(line)), (first, second))


def _way_to_the_call(side: Side, sighting: Sighting) -> Stack:
    """The stack down to the line that makes the call. The variant itself has no caller, and stands for one."""
    way = list(sighting.stack[: max(1, sighting.depth)])
    while len(way) > 1 and _passes_it_on(side, way[-1]):
        way.pop()
    return tuple(way)


def _passes_it_on(side: Side, frame: Frame) -> bool:
    """Whether this is a decorator's line that hands on its *args. The call was written further up."""
    return side.is_wrapper(side.function(frame)) and "*" in side.text(frame.file, frame.line)


def _samples(seen: Sequence[Sighting]) -> int:
    return sum(sighting.samples for sighting in seen)


def _by_function(lines: Sequence[_Evidence]) -> Iterator[_Evidence]:
    """Lines that are too small to name may add up to a function that is not."""
    pools: dict[Parting, tuple[list[Sighting], list[Sighting]]] = collections.defaultdict(lambda: ([], []))
    for evidence in lines:
        if not evidence.parting.is_a_call:
            for pool, seen in zip(pools[Parting("both run it", evidence.parting.function)], evidence.seen, strict=True):
                pool += seen
    return (_Evidence(key, seen) for key, seen in pools.items())


def _inside(side: Side, seen: Sequence[Sighting]) -> str:
    """The deepest function that has over half of the samples, or else the one with most, if that is much."""
    samples: collections.Counter[str] = collections.Counter()
    depths: dict[str, int] = {}
    for sighting in seen:
        called, *frames = sighting.stack[sighting.depth :]
        beneath = [side.qualified_name(frame) for frame in frames if frame.function != called.function]
        for depth, name in enumerate(dict.fromkeys(beneath)):
            samples[name] += sighting.samples
            depths.setdefault(name, depth)
    most = [name for name, count in samples.items() if count > _samples(seen) / 2]
    much = [name for name, count in samples.most_common(1) if count > MUCH_OF_A_CALL * _samples(seen)]
    return max(most or much, key=depths.__getitem__, default="")

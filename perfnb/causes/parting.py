"""Where two sides part. Every sample goes to the first place on its stack at which they do."""

import collections
import functools
import keyword
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..timing.profiles.stacks import Stack
from .side import Function, Side

# A function's calls must differ by this factor to count, and must be this much of its change on a log scale.
MORE_CALLS = 1.5
MOST_OF_THE_CHANGE = 2 / 3
THE_VARIANT = Function("", "")  # The two variants' own functions are counterparts, whatever they are called.

Kind = Literal["one side calls it", "other calls", "one side runs it", "both run it", "a changed line"]


class Parting(NamedTuple):
    """A function that one side calls more than the other does, or else a line of a function that both call."""

    kind: Kind
    function: Function
    text: str = ""

    @property
    def is_a_call(self) -> bool:
        return self.kind in ("one side calls it", "other calls")


class Sighting(NamedTuple):
    """So many samples of a stack, in which the parting's function is at this depth."""

    stack: Stack
    depth: int
    samples: int


def sightings(side: Side, other: Side) -> dict[Parting, list[Sighting]]:
    finder = _Finder(side, other)
    by_parting = collections.defaultdict(list)
    for stack, samples in side.stacks.items():
        parting, depth = finder.parting(stack)
        by_parting[parting].append(Sighting(stack, depth, samples))
    return dict(by_parting)


class _Finder:
    def __init__(self, side: Side, other: Side) -> None:
        self._side = side
        self._other = other
        self._has_other_calls = functools.cache(self._calls_explain_its_change)

    def parting(self, stack: Stack) -> tuple[Parting, int]:
        functions = [self._side.function(frame) for frame in stack]
        is_a_helper_there = self._other.knows(functions[0]) and functions[0] not in self._other.roots
        if stack[0].file and self._side.is_own(stack[0]) and not is_a_helper_there:
            functions[0] = THE_VARIANT
        for depth, function in enumerate(functions):
            if self._side.is_wrapper(function):
                continue
            if not stack[depth].file or self._is_shared(function):
                caller = self._side.function(stack[depth - 1]) if depth else function
                if self._has_other_calls(caller, function):
                    return Parting("other calls", function), depth
            elif not self._only_wraps(functions[depth:]):
                return Parting("one side calls it", function), depth
        function, text = functions[-1], self._side.text(stack[-1].file, stack[-1].line)
        if not self._side.runs_alone(stack[-1], self._other):
            return Parting("both run it", function, text), len(stack) - 1
        return Parting("one side runs it", function, _shape(text, self._side.is_own(stack[-1]))), len(stack) - 1

    def _is_shared(self, function: Function) -> bool:
        return function == THE_VARIANT or self._other.knows(function)

    def _only_wraps(self, functions: Sequence[Function]) -> bool:
        """Whether a new function leads on to one that the other side calls as often."""
        for function in functions:
            if self._is_shared(function) and not self._side.is_wrapper(function):
                return self._call_ratio(function) < MORE_CALLS
        return False

    def _call_ratio(self, function: Function) -> float:
        fewer, more = sorted(side.calls.get(function, 0) for side in (self._side, self._other))
        return more / fewer if fewer else 1

    def _calls_explain_its_change(self, caller: Function, function: Function) -> bool:
        ratio = self._call_ratio(function)
        # The further calls may all come from elsewhere, as they do in a new recursion.
        ours, theirs = (side.calls_by.get((caller, function), 0) for side in (self._side, self._other))
        if ratio < MORE_CALLS or (ours > 0 and ours == theirs):
            return False
        fewer, more = sorted((self._side, self._other), key=lambda side: side.calls[function])
        return bool(ratio > (_seconds_in(more, function) / _seconds_in(fewer, function)) ** MOST_OF_THE_CHANGE)


def _shape(line: str, is_own: bool) -> str:
    """What a line does, without its comment, its spaces, or where its value goes.

    Two variants may also call the same thing by other names, whereas a library's two releases seldom do.
    """
    value = re.sub(r"^(return\b|[\w, ]+=(?!=))|\s#.*", "", line.replace("'", '"'))
    if is_own:
        variables = r"(?<![\w.])[^\W\d]\w*\b(?!\()"
        value = re.sub(variables, lambda word: word[0] if keyword.iskeyword(word[0]) else "_", value)
    return value.replace(" ", "")


def _seconds_in(side: Side, function: Function) -> float:
    """A function that no sample met may still have taken about one sample's time."""
    return side.seconds * (side.samples_in[function] + 1) / side.samples

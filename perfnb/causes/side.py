"""One side's profile, in terms that can be matched with the other's: names and text, but no paths or line numbers."""

import collections
import functools
import inspect
import linecache
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..measure.secret_literals import without_secrets
from ..results.records.causes import Place, Profile
from ..timing.profiles.stacks import Frame, Stack
from ..timing.profiles.tasks import PythonProfile
from ..timing.profiles.tracing import Traced

OWN = ""  # It stands for the package of the user's own code.
COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")


class Function(NamedTuple):
    """A function is the same on both sides if it has moved within its package."""

    package: str
    name: str


class SourceLine(NamedTuple):
    number: int
    text: str
    has_run: bool
    samples: int


class Side:
    """seconds: per call, as measured with no profiler.

    generated: the folder of the programs that were shipped, of which only what is in `typed` may be shown.
    """

    def __init__(self, profile: PythonProfile, seconds: float, generated: Path | None, typed: str) -> None:
        self.seconds = seconds
        self.stacks: collections.Counter[Stack] = collections.Counter()
        for stack, count in profile.stacks.items():
            self.stacks[tuple(_without_comprehensions(_without_generated_code(stack)))] += count
        self.samples = self.stacks.total()
        self.late = profile.late
        self._profile = profile
        self._generated = generated
        self._typed = typed
        self._lines = functools.cache(self._read)
        self._texts_that_ran = functools.cache(self._list_texts_that_ran)

        self.calls: dict[Function, float] = collections.defaultdict(float)
        self.calls_by: dict[tuple[Function, Function], float] = collections.defaultdict(float)
        self._traced: dict[Function, list[Traced]] = collections.defaultdict(list)
        self.roots = {self.function(stack[0]) for stack in self.stacks}
        root_files = {stack[0].file for stack in self.stacks}
        for traced in profile.functions:
            if _is_generated(traced.file) and traced.file not in root_files:
                continue
            for caller, calls in traced.calls.items():
                self.calls[self.function(traced)] += calls
                self.calls_by[self.function(Frame(*caller, line=0)), self.function(traced)] += calls
            self._traced[self.function(traced)].append(traced)
        self.samples_in: collections.Counter[Function] = collections.Counter()
        self._samples_at: collections.Counter[tuple[str, int]] = collections.Counter()
        for stack, count in self.stacks.items():
            self.samples_in.update(dict.fromkeys(map(self.function, stack), count))
            self._samples_at.update({(frame.file, frame.line): count for frame in stack})

    def function(self, frame: Frame | Traced) -> Function:
        return Function(self._profile.libraries.get(frame.file, OWN).partition("/")[0], frame.function)

    def is_own(self, frame: Frame) -> bool:
        return frame.file not in self._profile.libraries

    def knows(self, function: Function) -> bool:
        """A function that only some calls reach may be in the samples, and not in the one call that was traced."""
        return function in self._traced or function in self.samples_in

    def is_wrapper(self, function: Function) -> bool:
        return any(traced.is_wrapper for traced in self._traced.get(function, ()))

    def text(self, file: str, line: int) -> str:
        lines = self._lines(file)
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""

    def _read(self, file: str) -> list[str]:
        linecache.checkcache(file)
        lines = linecache.getlines(file)
        if file in self._profile.libraries:
            return lines
        if Path(file).parent == self._generated:
            return [line if line.strip() in self._typed else "" for line in lines]
        try:
            shareable = without_secrets("".join(lines)).splitlines(keepends=True)
        except SyntaxError:  # It is written for a later Python.
            return []
        return shareable if len(shareable) == len(lines) else []

    def runs_alone(self, frame: Frame, other: "Side") -> bool:
        """Whether the other side runs no line with this one's text."""
        text = self.text(frame.file, frame.line)
        return bool(text) and text not in other._texts_that_ran(self.function(frame).package)

    def _list_texts_that_ran(self, package: str) -> set[str]:
        functions = [traced for traced in self._profile.functions if self.function(traced).package == package]
        return {self.text(traced.file, line) for traced in functions for line in traced.lines}

    def file_name(self, file: str) -> str:
        """Without its folder, which is private. A notebook's cell or a shipped program has no name to go by."""
        if file in self._profile.libraries:
            return self._profile.libraries[file]
        path = Path(file)
        return path.name if path.parent != self._generated and path.stem.isidentifier() else ""

    def where(self, frame: Frame) -> str:
        if name := self.file_name(frame.file):
            return f"{name}, line {frame.line}"
        return f"your {frame.function}" if frame.file else ""

    def quoted(self, frame: Frame) -> str:
        """Where it is, and its line's text if that may be shown."""
        return f"{self.where(frame)}: {self.text(frame.file, frame.line)}".removesuffix(": ")

    def qualified_name(self, frame: Frame) -> str:
        module = self.file_name(frame.file).removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return frame.function if self.is_own(frame) else f"{module}.{frame.function}"

    def source_around(self, frame: Frame) -> list[SourceLine]:
        """The function that a frame is in."""
        candidates = [traced for traced in self._traced.get(self.function(frame), ()) if traced.file == frame.file]
        earlier = [traced for traced in candidates if traced.first_line <= frame.line]
        return self._source(max(earlier, key=lambda traced: traced.first_line)) if earlier else []

    def sources_of(self, function: Function) -> list[list[SourceLine]]:
        """Each function of this name that has run."""
        return [self._source(traced) for traced in self._traced.get(function, ())]

    def _source(self, traced: Traced) -> list[SourceLine]:
        block = inspect.getblock(self._lines(traced.file)[traced.first_line - 1 :])
        ran = {line for other in self._profile.functions if other.file == traced.file for line in other.lines}
        return [
            SourceLine(number, text.strip(), number in ran, self._samples_at[traced.file, number])
            for number, text in enumerate(block, traced.first_line)
        ]

    def record(self) -> Profile:
        positions: dict[Place, int] = {}
        stacks = []
        for stack, count in self.stacks.items():
            places = (Place(frame.function, self.file_name(frame.file), frame.line) for frame in stack)
            stacks.append((tuple(positions.setdefault(place, len(positions)) for place in places), count))
        return Profile(tuple(positions), tuple(stacks))


def _is_generated(file: str) -> bool:
    """Code that a library has put together from text, such as a dataclass's `__init__`, has no lines to show."""
    return file.startswith("<") and not file.startswith("<frozen") and not linecache.getlines(file)


def _without_generated_code(stack: Stack) -> Stack:
    """What was typed at the prompt has no lines either, but the variant itself comes from there."""
    return tuple(frame for frame in stack if frame.file == stack[0].file or not _is_generated(frame.file))


def _without_comprehensions(stack: Stack) -> Iterator[Frame]:
    """A comprehension is a line of the function that holds it, as it is from Python 3.12 on."""
    held = stack[0]
    for frame in stack[1:]:
        if frame.function in COMPREHENSIONS and frame.file == held.file:
            held = held._replace(line=frame.line)
        else:
            yield held
            held = frame
    yield held

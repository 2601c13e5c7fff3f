"""What one call runs. A sampler cannot tell a function that is quick from one that is never called."""

import collections
import dis
import inspect
import itertools
import sys
import time
from typing import Any, Callable, Counter, Dict, List, NamedTuple, Set, Tuple

from ..timer import VariantTimer
from .stacks import function_name

LOOP = VariantTimer._loop.__code__
ANY_ARGUMENTS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
SECONDS_FOR_LINES = 0.5  # Tracing lines is slow, and after this long a loop has shown all of them.
MOST_STEPS = 1_000_000  # One call's lines are followed for so many. Any that lie ahead are then taken to run.

Key = Tuple[str, str, int]  # These are the first three fields of `Traced`.


class Traced(NamedTuple):
    """A function, and the lines of it that ran.

    calls: how often each caller, by its name and file, called it in one call of the variant.
    is_wrapper: it takes only *args and **kwargs, as a decorator's function does.
    """

    function: str
    file: str
    first_line: int
    calls: Dict[Tuple[str, str], float]
    lines: Set[int]
    is_wrapper: bool = False


class _Tracer:
    def __init__(self) -> None:
        self.calls: Dict[Key, Counter[Tuple[str, str]]] = collections.defaultdict(collections.Counter)
        self.lines: Dict[Any, Set[int]] = collections.defaultdict(set)
        self.wrappers: Set[Key] = set()
        self.loops = 0
        self._is_in_loop = False
        self._deadline = time.perf_counter() + SECONDS_FOR_LINES

    def on_call(self, frame: Any, _event: str, _value: Any) -> Any:
        code = frame.f_code
        if code is LOOP:
            self._is_in_loop = True
            self.loops += 1
            return self._on_event_in_loop
        if not self._is_in_loop:
            return None
        key = function_name(code), code.co_filename, code.co_firstlineno
        caller = frame.f_back.f_code
        self.calls[key][function_name(caller), caller.co_filename] += 1
        if not code.co_argcount and code.co_flags & ANY_ARGUMENTS == ANY_ARGUMENTS:
            self.wrappers.add(key)
        lines = self.lines[key]
        if lines and time.perf_counter() > self._deadline:
            return None
        steps = itertools.count()

        def on_line(frame: Any, _event: str, _value: Any) -> None:
            lines.add(frame.f_lineno)
            if next(steps) > MOST_STEPS:
                lines.update(line for start, line in dis.findlinestarts(code) if line and start > frame.f_lasti)
                frame.f_trace = None

        return on_line

    def _on_event_in_loop(self, _frame: Any, event: str, _value: Any) -> None:
        if event == "return":
            self._is_in_loop = False


def functions(call_once: Callable[[], Any]) -> List[Traced]:
    tracer, earlier = _Tracer(), sys.gettrace()
    sys.settrace(tracer.on_call)
    try:
        call_once()
    finally:
        sys.settrace(earlier)
    traced = []
    for key, callers in tracer.calls.items():
        calls = {caller: count / tracer.loops for caller, count in callers.items()}
        traced.append(Traced(*key, calls, tracer.lines[key], is_wrapper=key in tracer.wrappers))
    return traced

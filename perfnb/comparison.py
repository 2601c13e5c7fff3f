"""`compare`: from functions to a result."""

import contextlib
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from . import in_process, machine, workload
from .options import Options
from .progress import Progress
from .recording import Recording
from .result import Result
from .variant import Function, Variant, Variants, misfit, named
from .views import text


def compare(
    variants: Variants,
    setup: Function | None = None,
    *,
    check: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    margin: float = Options.margin,
    budget: float | None = None,
    min_calls: int | None = None,
) -> Result:
    """Time each variant against the first, for as long as its verdict needs.

    variants: {"name": function or Variant, ...}, a list of them, or one alone.
    setup: returns the arguments as a tuple; any other value is the single argument.
    check, rtol, atol: whether outputs must match, and how closely. By default that fits their type and scale.
    margin: differences below this fraction count as "same".
    budget: stop sampling after this many seconds, at the end of a round.
    min_calls: see at least this many calls of each variant, to count a cost that is paid rarely.
    """
    by_name, options = named(variants, setup), Options(check, rtol, atol, margin, budget, min_calls)
    for variant in by_name.values():
        if variant.setup and (reason := misfit(variant.setup)):
            raise TypeError(f"setup is called with no arguments, but it {reason}. To vary them, use perfnb.sweep.")
    return measure([({}, by_name)], options, workload.of(by_name, options))[0].logged()


def measure(
    points: Sequence[tuple[Mapping[str, Any], Mapping[str, Variant]]],
    options: Options,
    case: workload.Workload,
    rounds: tuple[int, int] | None = None,
) -> list[Result]:
    """A result for each point's variants; after Ctrl-C, for the points that were reached."""
    recordings, interrupted = [Recording(variants, options) for _, variants in points], False
    try:
        # A variant that changes directory or replaces stdout must not send the result astray.
        with contextlib.chdir("."), contextlib.redirect_stdout(sys.stdout), Progress() as progress:
            if any(variant.env for variant in points[0][1].values()):
                from .envs import rounds as across_processes

                across_processes.sample(recordings, progress, rounds)
            else:
                for number, ((values, _), recording) in enumerate(zip(points, recordings, strict=True), 1):
                    progress.prefix = f"point {number} of {len(points)}, " * bool(values)
                    with in_process.noting(f"At {text.point(values)}." * bool(values)):
                        in_process.sample(recording, progress)
    except KeyboardInterrupt:
        if not recordings[0].profiles:
            raise
        interrupted = True
    context = machine.context(case.modules if any(not v.env or v.env.is_own for v in points[0][1].values()) else None)
    return [each.result(interrupted, machine=context, workload=case) for each in recordings if each.profiles]

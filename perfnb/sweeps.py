"""`sweep`: one comparison at each point of a grid, and where the ranking changes."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from . import workload
from .comparison import measure
from .diagnostics import Diagnostic
from .options import Options
from .result import Result
from .shared import Shared
from .variant import Function, Variant, Variants, misfit, named
from .views import text
from .views.page import Page

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_POINTS = 10_000


class Point(NamedTuple):
    values: dict[str, Any]
    result: Result

    def saved_form(self) -> dict[str, Any]:
        """Values that are not plain numbers are saved as they are shown."""
        values = {name: x if isinstance(x, Real) else text.value(x) for name, x in self.values.items()}
        return {"values": values, "result": self.result}


class Crossover(NamedTuple):
    """`winner` is slower than `loser` where the parameter is `before`, and faster where it is `after`."""

    parameter: str
    before: Any
    after: Any
    winner: str
    loser: str
    fixed: dict[str, Any]  # the other parameters


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Shared):
    points: tuple[Point, ...]

    @property
    def interrupted(self) -> bool:
        return self.points[-1].result.interrupted

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def at(self, **values: Any) -> Result:
        """The comparison at one point, such as `at(n=1000)`."""
        found = [point.result for point in self if all(point.values.get(key) == values[key] for key in values)]
        if len(found) != 1:
            raise KeyError(
                f"{len(found)} points match {text.point(values)}. One is {text.point(self.points[0].values)}."
            )
        return found[0]

    @property
    def parameter(self) -> str:
        """The first parameter, along which lines are drawn and crossovers are sought."""
        return next(iter(self.points[0].values))

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Each kind once per variant, with the points at which it came up."""
        groups: dict[tuple[str, str], list[tuple[Point, Diagnostic]]] = {}
        for point in self:
            for each in point.result.diagnostics:
                groups.setdefault((each.kind, each.variant), []).append((point, each))
        merged = []
        for (point, first), *others in groups.values():
            more = f" and {len(others)} more point{'s' * (len(others) > 1)}" if others else ""
            merged.append(dataclasses.replace(first, message=f"At {text.point(point.values)}{more}, {first.message}"))
        return tuple(merged)

    def lines(self) -> list[tuple[dict[str, Any], list[Point]]]:
        """The points along the first parameter, for each setting of the others."""
        lines: dict[str, tuple[dict[str, Any], list[Point]]] = {}
        for point in self:
            fixed = dict(list(point.values.items())[1:])
            lines.setdefault(repr(fixed), (fixed, []))[1].append(point)
        return list(lines.values())

    @functools.cached_property
    def crossovers(self) -> tuple[Crossover, ...]:
        """Where two variants change places, with a verdict on both sides."""
        found = []
        for fixed, points in self.lines():
            for first, second in itertools.combinations([row.name for row in points[0].result], 2):
                verdicts = [(p.values[self.parameter], p.result.row(second, against=first).verdict) for p in points]
                decided = [(value, verdict) for value, verdict in verdicts if verdict in ("faster", "slower")]
                for (before, was), (after, now) in itertools.pairwise(decided):
                    if was != now:
                        winner, loser = (second, first) if now == "faster" else (first, second)
                        found.append(Crossover(self.parameter, before, after, winner, loser, fixed))
        return tuple(found)

    def to_frame(self) -> pd.DataFrame:
        """A row per point and variant."""
        import pandas as pd

        rows = pd.concat([point.result.to_frame() for point in self], ignore_index=True)
        grid = pd.DataFrame([point.values for point in self for _ in point.result])
        return grid.rename(columns={name: f"{name} (parameter)" for name in rows}).join(rows)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Time per call along the first parameter, and beneath it the ratio to the baseline. Returns the upper axes."""
        from .views import plots

        return plots.sweep(self, ax)

    def _page(self) -> Page:
        return text.sweep_page(self)

    def _results(self) -> Sequence[Result]:
        return [point.result for point in self]

    def _figures(self) -> dict[str, str]:
        return {
            f"{text.point(values)}: {name}": cell for values, result in self for name, cell in result._figures().items()
        }


def sweep(
    variants: Variants, setup: Function | None = None, *, over: Mapping[str, Iterable[Any]], **options: Any
) -> Sweep:
    """Compare the variants at every combination of the values in `over`.

    Each `setup` is called with the point's values by name; with no `setup`, the values are the arguments,
    matched by name if they can be.
    The options are those of `compare`, and apply to each point.
    """
    by_name, settings, grid = named(variants, setup), Options.of(options, "sweep"), _grid(over)
    axes = {name: list({repr(values[name]): values[name] for values in grid}.values()) for name in over}
    results = measure(
        [(values, _at(by_name, values)) for values in grid], settings, workload.of(by_name, settings, axes)
    )
    return Sweep(tuple(map(Point, grid, results))).logged()


def _grid(over: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    example = 'over={"n": [10, 1000]}'
    if not isinstance(over, Mapping) or not over:
        raise TypeError(f"over must give each parameter's name and values, as in {example}.")
    axes = []
    for name, values in over.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"over[{name!r}] must be a list of values, as in {example}.")
        axes.append(list(itertools.islice(values, MOST_POINTS + 1)))
        if not axes[-1]:
            raise ValueError(f"over[{name!r}] has no values.")
    if math.prod(map(len, axes)) > MOST_POINTS:
        raise ValueError(f"The grid has more points than the limit of {MOST_POINTS:,}.")
    return [dict(zip(over, values, strict=True)) for values in itertools.product(*axes)]


def _at(variants: Mapping[str, Variant], values: dict[str, Any]) -> dict[str, Variant]:
    """The variants with their setups bound to one point. Those that shared a setup still do."""
    bound: dict[object, Function] = {}
    found = {}
    for name, each in variants.items():
        if not each.setup:
            arguments = _arguments(each.fn, values)
            setup = bound.setdefault(tuple(map(id, arguments)), functools.partial(tuple, arguments))
        elif reason := misfit(each.setup, **values):
            raise TypeError(f"setup must take {', '.join(values)} by name, but it {reason}.")
        else:
            setup = bound.setdefault(id(each.setup), functools.partial(each.setup, **values))
        found[name] = dataclasses.replace(each, setup=setup)
    return found


def _arguments(fn: Function, values: dict[str, Any]) -> list[Any]:
    """The values by name where the function has those names, and otherwise in their order."""
    try:
        (call := inspect.signature(fn).bind(**values)).apply_defaults()
    except (TypeError, ValueError):
        return list(values.values())
    return list(values.values() if call.kwargs.keys() & values.keys() else call.args)

"""What a search through releases found."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .result import Result, Row
from .shared import Shared
from .views import numbers, text
from .views.page import Page

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEFT_WHEN_FIXED = 0.2  # of a regression, on a log scale
MOST_LEFT = math.log(1.5)


class Step(NamedTuple):
    kind: str  # "regressed", "partly fixed", "fixed" or "improved"
    row: Row  # the release against the one before it


@dataclass(frozen=True, repr=False, eq=False)
class History(Result):
    """A comparison whose variants are a package's releases, oldest first."""

    package: str
    dates: dict[str, str]
    notes: tuple[str, ...]
    skipped: dict[str, str] = dataclasses.field(default_factory=dict)  # why, by release

    @property
    def steps(self) -> list[Step]:
        steps, good, worst = [], "", 0.0  # the last release before an open regression, and how far that went
        for before, after in itertools.pairwise(series.name for series in self.series):
            row = self.row(after, against=before)
            if row.verdict == "slower":
                good = good or before
                worst = max(worst, math.log(self.row(after, against=good).ratio))
                steps.append(Step("regressed", row))
            elif row.verdict == "faster" and not good:
                steps.append(Step("improved", row))
            elif row.verdict == "faster":
                left = self.row(after, against=good)
                is_fixed = left.verdict in ("same", "faster") or math.log(left.ratio) < min(
                    LEFT_WHEN_FIXED * worst, MOST_LEFT
                )
                steps.append(Step("fixed" if is_fixed else "partly fixed", row))
                good, worst = ("", 0.0) if is_fixed else (good, worst)
        return steps

    def plot(self, ax: Axes | None = None) -> Axes:
        """Each release's time relative to the first, with the steps marked."""
        from .views import plots

        return plots.history(self, ax)

    def _page(self) -> Page:
        page, steps = super()._page(), self.steps
        sentence = "; ".join(f"{kind} in {row.name}, {numbers.ratio(row)} than {row.baseline}" for kind, row in steps)
        span = f"no clear change from {self.rows[0].name} to {self.rows[-1].name}"
        return dataclasses.replace(
            page,
            headline=f"{text.warnings(self)}{self.package}: {sentence or span}.",
            header=["Release", "Date", *page.header[1:]],
            rows=[[name, self.dates.get(str(name), ""), *cells] for name, *cells in page.rows],
            notes=[*page.notes, *self.notes, *(f"Skipped {name}. {why}" for name, why in self.skipped.items())],
        )


@dataclass(frozen=True, repr=False, eq=False)
class Bisection(Shared):
    """`before` and `after` are the releases between which the time changed, or None where none was found."""

    before: str | None
    after: str | None
    finding: str
    comparison: History  # of that pair, or else of the two ends
    ends: Result | None = None  # where those are not the pair

    def _page(self) -> Page:
        return dataclasses.replace(self.comparison._page(), headline=text.warnings(self.comparison) + self.finding)

    def _results(self) -> Sequence[Result]:
        return [self.comparison, *filter(None, [self.ends])]

    def _figures(self) -> dict[str, str]:
        return self.comparison._figures()

"""The result of a comparison: raw samples, and the rows that follow from them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from . import stats
from .diagnostics import Diagnostic
from .options import Options
from .sampler import batches
from .series import Series
from .shared import Shared
from .views import text
from .views.page import Page
from .workload import Workload

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

NOTABLE_START = 5e-3  # a first call that costs less than this extra is just a cold cache


@dataclass(frozen=True, repr=False)
class Row:
    """One variant against another."""

    name: str
    baseline: str
    ratio: float  # its time / the baseline's
    low: float
    high: float
    verdict: stats.Verdict
    seconds: float  # per call, in steady state
    first_call: float
    pays_off_after: int | None  # calls, where it is faster but has a costly first call
    calls: int
    rounds: int
    metrics: Mapping[str, float]
    device: str
    packages: Mapping[str, str]  # of its side environment, if it had one
    outputs_differ: bool

    @property
    def has_interval(self) -> bool:
        """False where `low` and `high` are only the observed range of a few rounds."""
        return self.rounds >= stats.ENOUGH_PAIRS

    def __repr__(self) -> str:
        return text.row_sentence(self)


@dataclass(frozen=True, repr=False, eq=False)
class Result(Shared):
    series: tuple[Series, ...]
    options: Options
    diagnostics: tuple[Diagnostic, ...]
    load: float  # the share of the CPU that other processes took meanwhile
    interrupted: bool
    machine: dict[str, str]
    workload: Workload

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        """Each variant against the baseline, which comes first."""
        return tuple(self.row(series.name, against=self.series[0].name) for series in self.series)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.series)

    def __contains__(self, name: object) -> bool:
        return any(series.name == name for series in self.series)

    def __getitem__(self, name: str) -> Row:
        return self.rows[self._position(name)]

    def _position(self, name: str) -> int:
        names = [series.name for series in self.series]
        if str(name) not in names:
            raise KeyError(f"There is no variant {name!r}. The variants are {', '.join(map(repr, names))}.")
        return names.index(str(name))

    def row(self, name: str, against: str) -> Row:
        """Any variant against any other, from the rounds that both ran in."""
        series, baseline = self.series[self._position(name)], self.series[self._position(against)]
        verdict: stats.Verdict
        if not (series.samples and baseline.samples):
            found, verdict = stats.Estimate(math.nan, math.nan, math.nan, 0), "inconclusive"
        elif series is baseline:
            found, verdict = stats.Estimate(1, 1, 1, len(series.samples)), "same"
        else:
            found = stats.estimate(batches(baseline.samples), batches(series.samples), self.options.period)
            verdict = stats.verdict(found, self.options.margin)
        mismatched = {each.variant for each in self.diagnostics if each.kind == "outputs-differ"}
        return Row(
            name=series.name,
            baseline=baseline.name,
            ratio=found.ratio,
            low=found.low,
            high=found.high,
            verdict=verdict,
            seconds=self._seconds(series),
            first_call=series.profile.first_call,
            pays_off_after=self._pays_off_after(series, baseline) if verdict == "faster" else None,
            calls=series.total.calls,
            rounds=found.pairs,
            metrics=dict(series.total.metrics),
            device=series.profile.device,
            packages=series.environment.packages if series.environment else {},
            outputs_differ=series is not baseline and bool(mismatched & {series.name, baseline.name}),
        )

    def _seconds(self, series: Series) -> float:
        if not series.samples:
            return math.nan
        return stats.mean(stats.without_one_stall(batches(series.samples), self.options.period))

    def _pays_off_after(self, series: Series, baseline: Series) -> int | None:
        ours, theirs = self._seconds(series), self._seconds(baseline)
        start_up = series.profile.first_call - ours
        extra = start_up - max(0, baseline.profile.first_call - theirs)
        if not (start_up > max(NOTABLE_START, ours) and extra > 0 and ours < theirs):
            return None
        return math.ceil(extra / (theirs - ours))

    def to_frame(self) -> pd.DataFrame:
        """A row per variant, and a column per figure and metric."""
        import pandas as pd

        columns = ("ratio", "low", "high", "verdict", "seconds", "first_call", "pays_off_after", "calls", "rounds")
        records = [{name: getattr(row, name) for name in ("name", *columns)} for row in self]
        for record, row in zip(records, self, strict=True):
            record.update({f"{name} (metric)" if name in record else name: x for name, x in row.metrics.items()})
        return pd.DataFrame(records)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Each variant's time relative to the baseline, with its interval."""
        from .views import plots

        return plots.comparison(self, ax)

    def _page(self) -> Page:
        return text.result_page(self)

    def _results(self) -> Sequence[Result]:
        return [self]

    def _figures(self) -> dict[str, str]:
        return {row.name: text.cell(row, with_time=row.name == row.baseline) for row in self}

"""What a result or a sweep says."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from ..diagnostics import Diagnostic
from . import numbers
from .page import Page

if TYPE_CHECKING:
    from ..result import Result, Row
    from ..sweeps import Crossover, Sweep

MOST_CROSSOVERS = 3  # in a headline


def value(item: Any) -> str:
    if isinstance(item, Integral) and not isinstance(item, bool):
        return f"{int(item):,}"
    return f"{item:g}" if isinstance(item, float) else str(getattr(item, "__name__", item))


def point(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value(item)}" for name, item in values.items())


def row_sentence(row: Row) -> str:
    if math.isnan(row.ratio):
        return f'"{row.name}" was not measured.'
    if row.name == row.baseline:
        return f'"{row.name}" takes {numbers.duration(row.seconds)} per call.'
    middle, bounds = numbers.factor(row)
    if row.verdict == "same":
        return f'"{row.name}" takes the same time as "{row.baseline}": {middle}× ({bounds}).'
    if row.verdict == "inconclusive":
        return f'"{row.name}" against "{row.baseline}" is inconclusive: {middle}× the time ({bounds}).'
    return f'"{row.name}" is {middle}× {row.verdict} ({bounds}) than "{row.baseline}".'


def warnings(shown: Result | Sweep) -> str:
    mismatched = [f'"{each.variant}"' for each in shown.diagnostics if each.kind == "outputs-differ"]
    return "Interrupted. " * shown.interrupted + f"Outputs differ for {', '.join(mismatched)}. " * bool(mismatched)


def headline(result: Result) -> str:
    baseline, *others = result.rows
    measured = [row for row in others if row.rounds]
    if not measured:
        return warnings(result) + row_sentence(baseline)
    best = min(measured, key=lambda row: (row.outputs_differ, row.verdict != "faster", row.ratio))
    sentence = row_sentence(best)
    if len(others) > 1:
        lead = "Best of the" if best.verdict == "faster" else "Nothing clearly beats the baseline; best of the other"
        sentence = f"{lead} {len(others) + (best.verdict == 'faster')}: {sentence}"
    return warnings(result) + sentence


def cell(row: Row, with_time: bool = False) -> str:
    time = f"{numbers.duration(row.seconds)}, " * with_time
    return (
        time + ("baseline" if row.name == row.baseline else numbers.ratio(row)) + ", other output" * row.outputs_differ
    )


def _first_call(row: Row) -> str:
    calls = row.pays_off_after
    pays_off = "" if calls is None else " (pays off at once)" if calls == 1 else f" (pays off after {calls:,} calls)"
    return numbers.duration(row.first_call) + pays_off


def _advice(result: Result) -> Iterator[Diagnostic]:
    margin = result.options.margin
    for row in result:
        if row.verdict == "inconclusive" and row.rounds:
            if not row.has_interval:
                remedy = f"had {row.rounds} of the 8 rounds that an interval needs. A larger budget= would decide it."
            elif not row.low <= 1 <= row.high:
                way = "slower" if row.ratio > 1 else "faster"
                remedy = f"is {way}, but maybe by less than the margin, {margin:.0%}. A narrower margin= would say so."
            elif row.high / row.low < 1.08:
                remedy = f"differs by about the margin, {margin:.0%}. A wider margin= would call it the same."
            else:
                remedy = "varies too much. A larger budget=, or a quieter machine, would decide it."
            yield Diagnostic("inconclusive", row.name, f'"{row.name}" {remedy}')


def _notes(found: Iterable[Diagnostic]) -> list[str]:
    """What holds for several variants is said once."""
    groups: dict[str, tuple[str, list[str]]] = {}
    for each in found:
        name = f'"{each.variant}"'
        groups.setdefault(str(each).replace(name, "", 1), (str(each), []))[1].append(name)
    return [note + f" The same holds for {', '.join(more)}." * bool(more) for note, (_, *more) in groups.values()]


def result_page(result: Result) -> Page:
    metrics = list(dict.fromkeys(name for row in result for name in row.metrics))
    rows = [
        [
            row.name,
            numbers.duration(row.seconds),
            cell(row),
            _first_call(row),
            f"{row.calls:,}",
            *(numbers.rounded(row.metrics[name], 3) if name in row.metrics else "–" for name in metrics),
        ]
        for row in result
    ]
    header = ["Variant", "Per call", "Against the baseline", "First call", "Calls", *metrics]
    return Page(headline(result), header, rows, _notes([*result.diagnostics, *_advice(result)]))


def _crossover(found: Crossover) -> str:
    fixed = f" ({point(found.fixed)})" if found.fixed else ""
    span = f"{found.parameter} = {value(found.before)} and {value(found.after)}"
    return f'"{found.winner}" overtakes "{found.loser}" between {span}{fixed}'


def sweep_headline(sweep: Sweep) -> str:
    crossovers = sweep.crossovers
    if crossovers and not isinstance(crossovers[0].before, Real):  # names have no "between"
        fastest: dict[str, list[str]] = {}
        for values, result in sweep:
            best = min(result, key=lambda row: row.ratio if row.verdict == "faster" else 1)
            fastest.setdefault(best.name, []).append(" ".join(map(value, values.values())))
        sentence = f"The ranking depends on {sweep.parameter}: " + "; ".join(
            f'nothing beats "{name}" at {", ".join(points)}' for name, points in fastest.items()
        )
    elif crossovers:
        more = len(crossovers) - MOST_CROSSOVERS
        sentence = "; ".join(map(_crossover, crossovers[:MOST_CROSSOVERS])) + f"; and {more} more" * (more > 0)
    else:
        baseline, *others = sweep.points[0].result.rows
        always = [row.name for row in others if all(result[row.name].verdict == "faster" for _, result in sweep)]
        sentence = f"No crossover was found along {sweep.parameter}"
        if not others:
            sentence = f'"{baseline.name}" was timed at {len(sweep)} points'
        elif always:
            quoted = " and ".join(f'"{name}"' for name in always)
            sentence += f': {quoted} beat{"s" * (len(always) == 1)} "{baseline.name}" at every point'
    return f"{warnings(sweep)}{sentence}."


def sweep_page(sweep: Sweep) -> Page:
    values, result = sweep.points[0]
    rows = [
        [
            *map(value, values.values()),
            numbers.duration(result.rows[0].seconds),
            *(cell(row, with_time=True) for row in result.rows[1:]),
        ]
        for _, points in sweep.lines()
        for values, result in points
    ]
    header = [*values, *(row.name for row in result)]
    return Page(sweep_headline(sweep), header, rows, _notes(sweep.diagnostics))

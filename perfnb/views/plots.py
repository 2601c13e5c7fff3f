"""Results and sweeps as figures."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from mpl_toolkits.axes_grid1 import make_axes_locatable

from . import numbers, text

if TYPE_CHECKING:
    from ..history import History
    from ..result import Result
    from ..sweeps import Sweep

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#555555", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
VERDICT_COLOURS = {"faster": COLOURS[1], "slower": COLOURS[2]}
DASHES = ("-", "--", ":", "-.")


def _literal(label: str) -> str:
    """Matplotlib reads text between dollar signs as mathematics."""
    return label.replace("$", r"\$")


def _axes(ax: Axes | None, height: float) -> Axes:
    ax = ax or plt.subplots(figsize=(8, height), layout="tight")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _log_ticks(axis: Axis, label: Any) -> None:
    """Plain numbers on a log axis, as dense as its range allows."""
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low)
    steps = (1.0,) if decades > 2.5 else (1.0, 2.0, 5.0)
    axis.set_major_locator(
        ticker.LogLocator(subs=steps) if decades > 0.8 else ticker.MaxNLocator(6, steps=[1, 2, 5, 10])
    )
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: label(value)))
    axis.set_minor_locator(ticker.NullLocator())


def _times(value: float) -> str:
    return f"{value:,.6g}×"


def comparison(result: Result, ax: Axes | None) -> Axes:
    rows = result.rows
    ax = _axes(ax, 1.3 + 0.42 * len(rows))
    ax.set_xscale("log")
    ax.axvline(1, color="#BBBBBB", linewidth=1)
    for position, row in enumerate(rows):
        colour = VERDICT_COLOURS.get(row.verdict, COLOURS[0])
        ax.plot([1, row.ratio], [position] * 2, color=colour, linewidth=1, alpha=0.3)
        ax.plot([row.low, row.high], [position] * 2, color=colour, linewidth=2, marker="|", markersize=9)
        ax.plot(row.ratio, position, "o", color=colour)
        label = text.cell(row, with_time=True)
        ax.text(1.02, position, label, transform=ax.get_yaxis_transform(), va="center", color=colour, fontsize=9)
    low, high = ax.get_xlim()
    ax.set_xlim(min(low, 0.8), max(high, 1.25))
    _log_ticks(ax.xaxis, _times)
    ax.set_yticks(range(len(rows)), [_literal(row.name) for row in rows])
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.set_xlabel("time per call / the baseline's (log scale; left is faster)")
    ax.set_title(_literal(f'Time per call relative to "{rows[0].name}"'), loc="left")
    return ax


def sweep(found: Sweep, ax: Axes | None) -> Axes:
    top = _axes(ax, 6)
    bottom = _axes(make_axes_locatable(top).append_axes("bottom", size="70%", pad=0.25, sharex=top), 0)
    values = [point.values[found.parameter] for point in found]
    is_numeric = all(isinstance(value, Real) and not isinstance(value, bool) for value in values)
    labels = list(dict.fromkeys(map(text.value, values)))

    def place(value: Any) -> float:
        return float(value) if is_numeric else labels.index(text.value(value))

    ends = []
    for (fixed, points), dashes in zip(found.lines(), itertools.cycle(DASHES)):
        points = sorted(points, key=lambda point: place(point.values[found.parameter]))
        x = [place(point.values[found.parameter]) for point in points]
        for first, colour in zip(points[0].result, itertools.cycle(COLOURS)):
            rows = [point.result[first.name] for point in points]
            style: dict[str, Any] = {"color": colour, "linestyle": dashes, "marker": "o", "markersize": 4}
            name = _literal(", ".join([first.name, *map(text.value, fixed.values())]))
            top.plot(x, [row.seconds for row in rows], label=name, **style)
            style["marker"] = "" if first.name == first.baseline else "o"
            bottom.plot(x, [row.ratio for row in rows], **style)
            bottom.fill_between(x, [row.low for row in rows], [row.high for row in rows], color=colour, alpha=0.2, lw=0)
            ends += [(row.seconds, name, colour) for row in rows if row.rounds][-1:]
    for crossover in found.crossovers:
        bottom.axvspan(place(crossover.before), place(crossover.after), color="#000000", alpha=0.05, linewidth=0)

    if is_numeric and min(values) > 0 and max(values) >= 10 * min(values):
        top.set_xscale("log")
        bottom.xaxis.set_minor_locator(ticker.NullLocator())
    if len(labels) <= 8 or not is_numeric:
        ticks = {place(value): _literal(text.value(value)) for value in values}
        bottom.set_xticks(list(ticks), list(ticks.values()))
    for axes, label in ((top, functools.partial(numbers.duration, exact=True)), (bottom, _times)):
        axes.set_yscale("log")
        _log_ticks(axes.yaxis, label)
    _label_ends(top, ends)
    top.tick_params(labelbottom=False)
    top.set_ylabel("time per call")
    bottom.set_ylabel("time / the baseline's\n(lower is faster)")
    bottom.set_xlabel(_literal(found.parameter) + " (grey: the ranking changes)" * bool(found.crossovers))
    top.set_title(_literal(f"Time per call against {found.parameter}, and the ratio with its interval"), loc="left")
    return top


def _label_ends(ax: Axes, ends: Sequence[tuple[float, str, str]]) -> None:
    """Name each line at its right end, with the names pushed apart."""
    low, high = ax.get_ylim()
    height = 0.0
    for seconds, name, colour in sorted(ends):
        height = max(seconds, height * (high / low) ** 0.07)
        ax.text(1.01, height, name, transform=ax.get_yaxis_transform(), color=colour, va="center", fontsize=9)


def history(found: History, ax: Axes | None) -> Axes:
    ax, rows = _axes(ax, 4), found.rows
    names, ratios = [row.name for row in rows], [row.ratio for row in rows]
    spans = [[row.ratio - row.low for row in rows], [row.high - row.ratio for row in rows]]
    ax.errorbar(range(len(rows)), ratios, spans, color=COLOURS[0], marker="o", capsize=3, drawstyle="steps-mid")
    for kind, row in found.steps:
        position, colour = names.index(row.name), VERDICT_COLOURS[row.verdict]
        ends = ratios[position - 1 : position + 1]
        ax.plot([position - 0.5] * 2, ends, color=colour, linewidth=3, zorder=3)
        label, middle = f"{kind}\n{numbers.factor(row)[0]}× {row.verdict}", math.sqrt(math.prod(ends))
        is_tall = max(ends) / min(ends) > (max(ratios) / min(ratios)) ** 0.25
        spot, offset = (middle, (6, 0)) if is_tall else (max(ends), (0, 18))
        ax.annotate(
            label, (position - 0.5, spot), offset, textcoords="offset points", color=colour, va="center", fontsize=9
        )
    ax.set_yscale("log")
    ax.margins(y=0.2)
    _log_ticks(ax.yaxis, _times)
    ax.set_xticks(range(len(rows)), [f"{name}\n{found.dates[name][:7]}" for name in names])
    ax.set_ylabel(f"time / that of {names[0]} ({numbers.duration(rows[0].seconds)})")
    ax.set_title(_literal(f"Time per call by release of {found.package}"), loc="left")
    return ax

"""Figures in words, with no more digits than they deserve."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..result import Row

UNITS = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))


def _to_place(value: float, place: int) -> str:
    """`value` rounded to a multiple of 10 ** place."""
    return f"{round(value, -place):,.{max(0, -place)}f}"


def rounded(value: float, digits: int = 2) -> str:
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return _to_place(value, magnitude - digits + 1)


def duration(seconds: float, exact: bool = False) -> str:
    if math.isnan(seconds):
        return "–"
    unit, size = next(((unit, size) for unit, size in UNITS if seconds >= 0.9995 * size), UNITS[-1])
    return f"{seconds / size:.4g} {unit}" if exact else f"{rounded(seconds / size, 3)} {unit}"


def factor(row: Row) -> tuple[str, str]:
    """The ratio and its bounds. A speed-up is turned over, so that it reads "4× faster" and not "0.25×"."""
    middle, low, high = row.ratio, row.low, row.high
    if row.verdict == "faster":
        middle, low, high = 1 / middle, 1 / high, 1 / low
    magnitude = math.floor(math.log10(middle))
    place = math.floor(math.log10(max((high - low) / 2, middle * 1e-3)))
    place = min(max(place, magnitude - 2), magnitude - 1, math.floor(math.log10(low)))
    if not row.has_interval:
        place = max(place, min(magnitude - 1, math.floor(math.log10(low))))
    elif row.verdict == "same":
        place = -2
    while place > -2 and row.verdict != "inconclusive" and low < 1 + 10.0**place:
        place -= 1  # "1.0" as a bound would seem to contradict the verdict
    if row.rounds == 1:
        return _to_place(middle, place), "one round"
    step = 10.0**place  # bounds are rounded outwards, so that they claim no more than was found
    low, high = math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step
    label = "" if row.has_interval else "observed range "
    return _to_place(middle, place), f"{label}{_to_place(low, place)}–{_to_place(high, place)}"


def ratio(row: Row) -> str:
    """Such as "2.3× slower (2.1–2.5)"."""
    if math.isnan(row.ratio):
        return "not measured"
    middle, bounds = factor(row)
    if row.verdict in ("faster", "slower"):
        return f"{middle}× {row.verdict} ({bounds})"
    return f"{row.verdict}: {middle}× the time ({bounds})"


def reported(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if value == 1:
        return "same"
    return f"{rounded(value)}× slower" if value > 1 else f"{rounded(1 / value)}× faster"

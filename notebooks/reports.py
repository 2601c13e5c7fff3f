"""The figures that a thread reported, from its CSV file."""

import contextlib
import csv
import itertools
import math
import re
from pathlib import Path

import pandas as pd

KEY = ["case", "machine", "variant"]
COLUMNS = [*KEY, "value", "unit", "source"]


def read_reported(path: str | Path) -> pd.DataFrame:
    """The columns `value`, `unit`, `source` and any others, indexed by case, machine and variant."""
    name = Path(path).name
    try:
        lines = [
            line for line in Path(path).read_text("utf-8-sig").splitlines(True) if re.search(r"\w", line)
        ]
        lines = list(
            itertools.dropwhile(lambda line: "variant" not in line.lower(), lines)
        )  # titles above it
        header, *rows = csv.reader(
            lines, delimiter=csv.Sniffer().sniff("".join(lines[:1]), ",;\t|").delimiter
        )
    except UnicodeError:
        raise ValueError(f'{name} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except csv.Error:
        raise ValueError(f"{name} must start with the columns {', '.join(COLUMNS)}.") from None
    header = [title.strip().lower() for title in header]
    if unclear := [column for column in COLUMNS if header.count(column) != 1]:
        raise ValueError(f"{name} needs one column named {unclear[0]}. It has: {', '.join(header)}.")
    if long := [row for row in rows if any(row[len(header) :])]:
        raise ValueError(f"{name} has a row with more cells than columns: {long[0]}.")

    cells = [[cell.strip() for cell in [*row, *[""] * len(header)][: len(header)]] for row in rows]
    table = pd.DataFrame(cells, columns=header).drop(columns="", errors="ignore").set_index(KEY)
    if (unsourced := (table.unit == "") | (table.source == "")).any():
        raise ValueError(f"{name} has no unit or no source for {table.index[unsourced][0]}.")
    if table.index.has_duplicates:
        raise ValueError(f"{name} has two rows for {table.index[table.index.duplicated()][0]}.")
    return table.assign(value=[_number(text, name) for text in table["value"]])


def _number(text: str, name: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(
            f"{name}: the comma in {text} could mark decimals or thousands. Write a point, or nothing."
        )
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    raise ValueError(f"{name}: the value {text!r} is not a number.")

"""Reports for a GitHub issue."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..privacy import HIDDEN, scrubber
from .page import Page, printable

if TYPE_CHECKING:
    from ..result import Result


def escaped(text: object) -> str:
    """Text that GitHub shows as it is, and that mentions nobody."""
    literal = re.sub(r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]", r"\\\g<0>", printable(str(text)))
    return re.sub(r"@|#(?=\d)|:(?=[\w+-]+:)", r"\g<0><!-- -->", literal)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def page(shown: Page) -> str:
    scrub = scrubber()

    def text(value: object) -> str:
        return escaped(scrub(str(value)))

    parts = [
        f"**{text(shown.headline)}**" * bool(shown.headline),
        table(list(map(text, shown.header)), [list(map(text, row)) for row in shown.rows]) * bool(shown.rows),
        "\n".join(f"- {text(note)}" for note in shown.notes),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.strip()}\n{fence}"


def _folded(title: str, *parts: str) -> str:
    return "\n\n".join([f"<details><summary>{title}</summary>", *parts, "</details>\n"])


def _context(results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    yield from results[0].machine.items()
    yield "Load", f"other processes took {max(result.load for result in results):.0%} of the CPU"
    for series in results[0].series:
        if found := series.environment:
            packages = [f"{name} {number}" for name, number in found.packages.items()] or ["the packages above"]
            variables = [f"{name}={value}" for name, value in found.variables.items()]
            yield f'"{series.name}"', ", ".join([f"Python {found.python}", *packages, *variables])
    yield "Method", "paired rounds in random order; brackets hold a 95% interval unless they say otherwise"


def report(shown: Page, results: Sequence[Result]) -> str:
    if not results:
        return page(shown)
    workload = results[0].workload
    if workload.source:
        parts = "Save as `case.py`:", _fenced(workload.source, "python"), _fenced(workload.command, "sh")
        hidden = [f"`{HIDDEN}` stands for what may be private. Put it back before you run this."]
        case = _folded("The workload, and how to repeat this", *parts, *hidden * (HIDDEN in workload.source))
    else:
        case = f"The workload is left out: {escaped(workload.missing)}.\n"
    context = page(Page("", ["Item", "Value"], list(_context(results)))).strip()
    return "\n".join([page(shown), case, _folded("Machine and versions", context)])

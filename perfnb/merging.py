"""Results of one workload from several machines, in one table."""

import os
from dataclasses import dataclass
from pathlib import Path

from .errors import UsageError
from .shared import Shared
from .storage import load
from .views.page import Page, side_by_side


@dataclass(frozen=True, repr=False)
class Report(Shared):
    page: Page

    def _page(self) -> Page:
        return self.page

    def to_json(self) -> str:
        raise UsageError("A report is only a view. Keep the files that it was made from.")


def report(*paths: str | os.PathLike[str]) -> Report:
    """A table of ratios with a column for each saved result."""
    if not paths:
        raise UsageError("Name the saved results to merge.")
    names, loaded = [Path(path).name for path in paths], [load(path) for path in paths]
    for name, each in zip(names, loaded, strict=True):
        if type(each) is not type(loaded[0]) or each._identity() != loaded[0]._identity():
            raise UsageError(f"{names[0]} and {name} measured different workloads, so they were not merged.")

    machines = [each._machine() for each in loaded]
    rows = side_by_side([each._figures() for each in loaded])
    rows += [row for row in side_by_side(machines) if row[0] != "CPU"]
    notes = []
    for number, each in enumerate(loaded, 1):
        found = {(d.kind, d.variant): None for result in each._results() for d in result.diagnostics}
        notes += [f'Column {number}: {kind} for "{variant}".' for kind, variant in found]
        notes += [f"Column {number} was interrupted."] * any(result.interrupted for result in each._results())
    if any(not result.workload.source for result in loaded[0]._results()):
        notes.append("These results hold no source, so only their variants' names could be checked to match.")
    return Report(Page("", ["", *(found.get("CPU", "") for found in machines)], rows, notes))

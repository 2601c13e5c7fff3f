"""What every kind of result can do: be shown, pasted and saved."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from .views.page import Shown

if TYPE_CHECKING:
    from .result import Result


class Shared(Shown):
    def _results(self) -> Sequence[Result]:
        """The comparisons behind it. The first has the machine and the workload."""
        return ()

    def _machine(self) -> dict[str, str]:
        return self._results()[0].machine

    def _identity(self) -> object:
        """Equal for results of the same workload."""
        first = self._results()[0]
        return first.workload.code if first.workload.source else [series.name for series in first.series]

    def _figures(self) -> dict[str, str]:
        """Its column in a table of several machines, by row."""
        raise NotImplementedError

    def to_markdown(self) -> str:
        """A report to paste into a GitHub issue."""
        from .views import markdown

        return markdown.report(self._page(), self._results())

    def to_json(self) -> str:
        from . import storage

        return storage.dumps(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, with its raw samples. `perfnb.load` reads it back."""
        from . import storage

        storage.save(self, Path(path))

    def logged(self) -> Self:
        """Add it to the file that PERFNB_LOG names, which is how the notebook runner collects results."""
        if log := os.environ.get("PERFNB_LOG"):
            with Path(log).open("a", encoding="utf-8") as file:
                print(self.to_json(), file=file)
        return self

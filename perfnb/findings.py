"""A notebook's findings: the closing table of verdicts, and its summary on the first screen."""

import collections
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from . import machine
from .claims import HEADER, MIME_TYPE, Judgement
from .result import Row
from .views.page import Page, Shown

SUMMARY_ID = "perfnb-summary"


def tally(outcomes: Iterable[str]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in collections.Counter(outcomes).most_common())


@dataclass(frozen=True, repr=False)
class Findings(Shown):
    judgements: tuple[Judgement, ...]
    cause: str
    fix: str
    machine: dict[str, str]

    def _page(self) -> Page:
        note = "; ".join(f"{name}: {value}" for name, value in self.machine.items())
        return Page("", HEADER, [each.cells() for each in self.judgements], [note], strong_column=3)

    def _summary(self) -> Page:
        gpu = self.machine["GPU"].replace("none", "no GPU")
        headline = f"Measured here ({self.machine['CPU']}, {gpu}): {tally(each.verdict for each in self.judgements)}."
        main, *others = self.judgements
        shown = [main, *[each for each in others if each.verdict != "not testable here"][:4]]
        notes = [f"The best fix found: {self.fix}"] * bool(self.fix) + ["All the verdicts are at the end."]
        return Page(headline, HEADER, [each.cells() for each in shown], notes, strong_column=3)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        records = [each.record() for each in self.judgements]
        return {MIME_TYPE: {"verdicts": records, "cause": self.cause, "fix": self.fix, "machine": self.machine}}


def verdicts(*judgements: Judgement, cause: str = "", fix: Row | None = None, packages: Sequence[str] = ()) -> Findings:
    """A notebook's closing table: each claim beside its measurement, then the machine and these packages' versions.

    The first claim is the report's main one. It, `cause` (a sentence) and `fix` (a row) go into the summaries.
    """
    if not judgements or not all(isinstance(each, Judgement) for each in judgements):
        raise TypeError("verdicts takes judged claims, each from Claim(...).judge(row).")
    context = machine.context(()) | {name: machine.version(name) or "not installed" for name in packages}
    findings = Findings(judgements, cause, repr(fix) if fix else "", context)
    _display_summary(findings._summary(), update=True)
    return findings


def summary() -> None:
    """Keep a place near the top of a notebook, which `verdicts` fills in when the notebook has run."""
    _display_summary(Page("Run all the cells to see this machine's verdicts here.", (), ()), update=False)


def _display_summary(page: Page, update: bool) -> None:
    if hasattr("IPython" in sys.modules and sys.modules["IPython"].get_ipython(), "kernel"):
        bundle = {"text/plain": page.to_text(), "text/html": page.to_html()}
        sys.modules["IPython.display"].display(bundle, raw=True, display_id=SUMMARY_ID, update=update)

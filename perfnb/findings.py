"""A notebook's findings: the closing table of verdicts, and its summary on the first screen."""

import collections
import dataclasses
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import machine
from .claims import HEADER, MIME_TYPE, Judgement
from .errors import UsageError
from .progress import kernel
from .result import Row
from .shared import Shared
from .views.page import Page, side_by_side

SUMMARY_ID = "perfnb-summary"


def tally(judgements: Iterable[Judgement]) -> str:
    counts = collections.Counter(each.verdict for each in judgements)
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())


@dataclass(frozen=True, repr=False)
class Findings(Shared):
    verdicts: tuple[Judgement, ...]
    cause: str
    fix: str
    machine: dict[str, str]
    # The runner adds these: a digest of the notebook's code and parameters, and all that it measured.
    digest: str = ""
    results: tuple[Any, ...] = ()

    def _page(self) -> Page:
        note = "; ".join(f"{name}: {value}" for name, value in self.machine.items())
        return Page("", HEADER, [each.cells() for each in self.verdicts], [note], strong_column=3)

    def _summary(self) -> Page:
        main, *others = self.verdicts
        shown = [main, *[each for each in others if each.verdict != "not testable here"][:3]]
        notes = [f"The fix, measured: {self.fix}"] * bool(self.fix) + ["All the verdicts are at the end."]
        headline = f"Measured here ({self.hardware}): {tally(self.verdicts)}."
        return Page(headline, HEADER, [each.cells() for each in shown], notes, strong_column=3)

    @property
    def hardware(self) -> str:
        return f"{self.machine['CPU']}, {self.machine['GPU'].replace('none', 'no GPU')}"

    def _figures(self) -> dict[str, str]:
        return {each.claim: ": ".join(filter(None, [each.verdict, each.measured])) for each in self.verdicts}

    def _machine(self) -> dict[str, str]:
        return self.machine

    def _identity(self) -> object:
        return self.digest, [each.claim for each in self.verdicts]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {MIME_TYPE: dataclasses.asdict(self)}


def verdicts(
    *judgements: Judgement,
    cause: str = "",
    fix: Row | str | None = None,
    packages: Sequence[str] | Mapping[str, str] = (),
    contributed: str | Path | None = None,
) -> Findings:
    """A notebook's closing table: each claim beside its measurement, then the machine and these packages' versions.

    The first claim is the report's main one. It, `cause` (a sentence) and `fix` (a row or a sentence) go into the
    summaries. `packages` are names in this environment, or a mapping from name to version for other environments.
    Results that others have saved in the folder `contributed` are shown beside this machine's.
    """
    if not judgements or not all(isinstance(each, Judgement) for each in judgements):
        raise TypeError("verdicts takes judged claims, each from Claim(...).judge(row).")
    if isinstance(packages, Mapping):
        context = machine.context(None) | dict(packages)
    else:
        names = [packages] if isinstance(packages, str) else packages
        context = machine.context(()) | {name: machine.version(name) or "not installed" for name in names}
    findings = Findings(judgements, cause, str(fix or ""), context)
    _display(findings._summary(), display_id=SUMMARY_ID, update=True)
    if contributed and (paths := sorted(Path(contributed).glob("*.json"))):
        _display(_beside(findings, paths))
    return findings


def _beside(ours: Findings, paths: Sequence[Path]) -> Page:
    from .storage import load

    columns = {f"Here: {ours.hardware}": ours._figures()}
    for path in paths:
        if not isinstance(theirs := load(path), Findings) or not theirs._figures().keys() & ours._figures().keys():
            raise UsageError(f"{path.name} does not hold this notebook's results.")
        columns[f"Contributed ({path.stem}): {theirs.hardware}"] = theirs._figures()
    return Page("The same claims on other machines.", ["Claim", *columns], side_by_side(list(columns.values())))


def summary() -> None:
    """Keep a place near the top of a notebook, which `verdicts` fills in when the notebook has run."""
    _display(Page("Run all the cells to see this machine's verdicts here.", (), ()), display_id=SUMMARY_ID)


def _display(page: Page, **options: Any) -> None:
    if kernel():
        bundle = {"text/plain": page.to_text(), "text/html": page.to_html()}
        sys.modules["IPython.display"].display(bundle, raw=True, **options)

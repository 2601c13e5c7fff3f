"""What a thread claims, judged against a measurement. The rule is in docs/claims.md."""

from __future__ import annotations

import functools
import math
import platform
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from . import machine
from .result import Row
from .views import numbers
from .views.page import Link, Page, Shown

Outcome = Literal["reproduced", "not reproduced", "inconclusive", "not testable here"]

MIME_TYPE = "application/vnd.perfnb.verdicts+json"  # how judgements travel in a notebook's outputs
HEADER = ("Claim", "Reported", "Measured here", "Verdict", "Why")
SHORTFALL = 1.25  # another machine may show this much less of an effect, and still be showing the same thing
NO_DIFFERENCE = 1.1
ACCELERATORS = {"cuda": "an NVIDIA GPU", "metal": "an Apple GPU"}
SYSTEMS = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


@dataclass(frozen=True)
class Claim:
    """One statement of a report.

    reported: the variant's time / the baseline's (5 for "5× slower", 1/4 for "4× faster"); "slower", "faster" or
        "same" where the report gives no figure; None for a statement that is simply true or false.
    needs: what the claim is about, and so can only be judged on: "cuda", "metal", a system ("macos", "linux"),
        a chip ("Apple M1", "M1 Pro or M1 Max") or a release ("jax==0.4.26"); or several of these.
    """

    text: str
    _: KW_ONLY
    reported: float | Literal["slower", "faster", "same"] | None = None
    source: str = ""
    needs: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        reported = self.reported
        if reported not in (None, "slower", "faster", "same") and (
            isinstance(reported, str) or not 0 < reported < math.inf
        ):
            raise ValueError(f'reported must be a positive ratio, "slower", "faster" or "same", not {reported!r}.')

    def judge(self, evidence: Row | bool | None = None, *, note: str = "") -> Judgement:
        """Judge the claim from a result's row, or from a plain observation. None means that nothing was measured.

        `note` says what was observed, or why nothing could be.
        """
        row = evidence if isinstance(evidence, Row) else None
        if row is None and evidence is not None and type(evidence).__name__ != "bool":
            raise TypeError(f'judge takes one row, such as result["name"], not a {type(evidence).__name__}.')
        if row is not None and (row.name == row.baseline or self.reported is None):
            raise ValueError("To judge a row, give the claim reported=, and pass a row other than the baseline's.")
        measured = "; ".join(filter(None, [numbers.ratio(row).split(": ")[-1] if row else "", note]))

        judged = functools.partial(Judgement, self.text, self.source, numbers.reported(self.reported))
        needs = [self.needs] if isinstance(self.needs, str) else self.needs
        if missing := [reason for need in needs if (reason := _unmet(need, row))]:
            instead = f"measured instead on {_stand_in(needs, row)}: {measured}" if row else measured
            return judged("not testable here", f"needs {', '.join(missing)}", instead)
        if evidence is None:
            return judged("not testable here", note or "nothing was measured", "")
        if row is None:
            return judged("reproduced" if evidence else "not reproduced", "", measured)
        return judged(*self._weigh(row), measured)

    def _weigh(self, row: Row) -> tuple[Outcome, str]:
        if row.outputs_differ:
            return "inconclusive", "the variants gave different answers"
        if not row.has_interval and row.verdict == "inconclusive":
            return "inconclusive", "too few rounds"
        if self.reported in ("same", 1):
            if row.low >= 1 / NO_DIFFERENCE and row.high <= NO_DIFFERENCE:
                return "reproduced", "within 10%"
            if row.low > NO_DIFFERENCE or row.high < 1 / NO_DIFFERENCE:
                return "not reproduced", "they differ by more than 10%"
            return "inconclusive", "the interval allows a difference of 10%, and none"
        if isinstance(self.reported, str):
            if row.verdict == "inconclusive":
                return "inconclusive", "the interval allows either"
            return ("reproduced", "") if row.verdict == self.reported else _contradicted(row)
        assert self.reported is not None
        return _weigh_ratio(self.reported, row)


def _weigh_ratio(reported: float, row: Row) -> tuple[Outcome, str]:
    direction = "slower" if reported > 1 else "faster"
    # Turn a speed-up over, so that the claimed effect is above 1 either way.
    claimed, ratio, low, high = (
        (reported, row.ratio, row.low, row.high)
        if reported > 1
        else (1 / x for x in (reported, row.ratio, row.high, row.low))
    )
    enough = max(claimed / SHORTFALL, math.sqrt(claimed))
    sizes = f"{numbers.rounded(ratio)}× where {numbers.rounded(claimed)}× was reported"
    if low >= enough:
        return "reproduced", f"and larger: {sizes}" if low > claimed * SHORTFALL else ""
    if high >= enough:
        return "inconclusive", "the interval allows both the reported effect and a much smaller one"
    if row.verdict == direction:
        return "not reproduced", f"the same direction, but {sizes}"
    return _contradicted(row)


def _contradicted(row: Row) -> tuple[Outcome, str]:
    return "not reproduced", "the opposite direction" if row.verdict in ("faster", "slower") else "no clear difference"


def _is_release(need: str) -> bool:
    return bool(re.search("[<>=]", need))


def _version(package: str, row: Row | None) -> str | None:
    """The release that the row ran on."""
    return row.packages.get(package.lower()) if row and row.packages else machine.version(package)


def _unmet(need: str, row: Row | None) -> str:
    """The need in words, if this measurement does not meet it."""
    key = need.lower()
    if " or " in key:
        reasons = [_unmet(each, row) for each in re.split("(?i) or ", need)]
        return " or ".join(reasons) * all(reasons)
    if key == "cpu":
        return "" if row is None or row.device in ("", "cpu") else "the CPU"
    if key in ACCELERATORS:
        is_there = machine.nvidia_gpus() if key == "cuda" else machine.has_metal()
        return "" if is_there and (row is None or row.device != "cpu") else ACCELERATORS[key]
    if key in SYSTEMS:
        return "" if machine.system() == SYSTEMS[key] else SYSTEMS[key]
    if _is_release(need):
        from packaging.requirements import Requirement

        wanted = Requirement(need)
        installed = _version(wanted.name, row)
        return "" if installed and wanted.specifier.contains(installed, prereleases=True) else need
    # Whole words, so that "M1" is not found in "M10".
    chips = (machine.cpu(), platform.machine(), *machine.nvidia_gpus())
    return "" if any(re.search(rf"\b{re.escape(need)}\b", chip, re.IGNORECASE) for chip in chips) else need


def _stand_in(needs: Sequence[str], row: Row) -> str:
    """What was really measured."""
    packages = [re.split("[<>=!~ ]", need)[0] for need in needs if _is_release(need)]
    hardware = machine.hardware()["GPU"] if row.device == "gpu" else f"the CPU ({machine.cpu()}, {machine.system()})"
    return " with ".join([hardware, *(f"{name} {_version(name, row) or 'absent'}" for name in packages)])


@dataclass(frozen=True, repr=False)
class Judgement(Shown):
    claim: str
    source: str
    reported: str
    verdict: Outcome
    reason: str
    measured: str

    def cells(self) -> list[str | Link]:
        return [Link(self.claim, self.source), self.reported, self.measured, self.verdict, self.reason]

    def _page(self) -> Page:
        return Page("", HEADER, [self.cells()], strong_column=3)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {MIME_TYPE: {"verdicts": [vars(self)]}}

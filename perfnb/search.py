"""`versions` and `bisect`: timing one function on a package's published releases."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import source, stats, workload
from .comparison import measure
from .envs.env import Env, parse
from .errors import Unresolvable, UsageError, WorkerError
from .history import Bisection, History
from .options import Options
from .progress import Progress
from .result import Result
from .variant import Function, Variant, named
from .views import numbers

if TYPE_CHECKING:
    from .releases import Release

MARGIN = 0.1  # releases are built differently, and a few percent between two of them is nobody's regression
QUICK = (3, 10**9)  # the least and the most rounds
FULL = (stats.ENOUGH_PAIRS, 10**9)
MOST_OF_IT = 0.8


class _Search:
    """One function, and the releases on which it has been tried."""

    def __init__(
        self,
        fn: Function | Variant,
        setup: Function | None,
        requirement: Any,
        chosen: Sequence[Release],
        extra: Sequence[str],
        options: dict[str, Any],
        command: Sequence[str],
    ) -> None:
        from . import releases

        ((name, self.variant),) = (variants := named([fn], setup)).items()
        extra = [extra] if isinstance(extra, str) else extra
        self.options = Options.of({"margin": MARGIN} | options, command[0])
        self.requirement, self.package = requirement, requirement.name
        self.releases = {str(release.version): release for release in chosen}
        self.others = [*releases.providers(source.imported(source.shipped(name, self.variant))), *extra]
        self.minor = releases.common_python(self.package, chosen)
        self.workload = workload.of(
            variants, Options.of(options, command[0]), command=[*command, *(f"--with={each}" for each in extra)]
        )
        self.skipped: dict[str, str] = {}

    def env(self, version: str, held: Sequence[str] = ()) -> Env:
        from . import releases

        release = self.releases[version]
        return releases.environment(self.requirement, release, self.minor, [*self.others, *held], dated=not held)

    def compare(self, envs: dict[str, Env], rounds: tuple[int, int]) -> Result:
        variants = {name: dataclasses.replace(self.variant, env=env) for name, env in envs.items()}
        return measure([({}, variants)], self.options, self.workload, rounds)[0]

    def time(self, versions: Sequence[str], rounds: tuple[int, int]) -> Result | None:
        """Compare those that install and run, and list the others as skipped. None if fewer than two are left."""
        envs = {}
        with Progress() as progress:
            for version in versions:
                progress.show(f"preparing {self.package} {version}", at_once=True)
                try:
                    (env := self.env(version)).prepare()
                    envs[version] = env
                except Unresolvable as error:
                    self.skipped[version] = str(error)
        while len(envs) >= min(2, len(versions)):
            try:
                return self.compare(envs, rounds)
            except WorkerError as error:
                self.skipped[error.variant] = f"It {error.problem}"
                del envs[error.variant]
        return None

    def must_time(self, versions: Sequence[str], rounds: tuple[int, int]) -> Result:
        if result := self.time(versions, rounds):
            return result
        version, reason = list(self.skipped.items())[-1]
        raise Unresolvable(f"Too few releases of {self.package} can be timed. {version}: {reason}")

    def history(self, result: Result, *notes: str) -> History:
        dates = {row.name: self.releases[row.name].date for row in result}
        undated = ["The index gives no dates, so the dependencies are today's."] * (not all(dates.values()))
        fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
        return History(**fields, package=self.package, dates=dates, notes=(*notes, *undated), skipped=self.skipped)


def versions(
    fn: Function | Variant,
    *requirements: str | Sequence[str],
    setup: Function | None = None,
    extra: Sequence[str] = (),
    **options: Any,
) -> History:
    """Time a function on releases: listed ones ("numpy==2.2.6", "numpy==2.3.0") or a range ("scipy>=1.11,<1.17").

    `extra` adds requirements to every environment. The options are those of `compare`, with a margin of 10%.
    """
    from . import releases

    listed = [text for each in requirements for text in ([each] if isinstance(each, str) else each)]
    parsed = list(map(parse, listed))
    if len({each.name.lower() for each in parsed}) != 1:
        raise UsageError(
            'Give releases of one package: "numpy==2.2.6", "numpy==2.3.0", or a range, "scipy>=1.11,<1.17".'
        )
    chosen = releases.select(parsed[0].name, releases.fetch(parsed[0].name), [each.specifier for each in parsed])
    search = _Search(fn, setup, parsed[0], chosen, extra, options, ["versions", "case.py", *listed])
    return search.history(search.must_time(list(search.releases), FULL)).logged()


def bisect(
    fn: Function | Variant,
    package: str,
    old: str,
    new: str,
    setup: Function | None = None,
    *,
    extra: Sequence[str] = (),
    **options: Any,
) -> Bisection:
    """Find the neighbouring releases between `old` and `new` at which a function's time changed, up or down.

    `extra` adds requirements to every environment. The options are those of `compare`, with a margin of 10%.
    """
    from . import releases

    requirement = parse(package)
    published = releases.fetch(requirement.name)
    first, last = (releases.find(requirement.name, published, version) for version in (old, new))
    if first.version >= last.version:
        raise UsageError(f"Name the older release first: {old} does not come before {new}.")
    between = [release for release in published if first.version < release.version < last.version]
    chosen = [first, *releases.regular(between), last]
    search = _Search(fn, setup, requirement, chosen, extra, options, ["bisect", "case.py", package, str(old), str(new)])
    return _bisect(search, [release for release in between if release.is_yanked]).logged()


def _bisect(search: _Search, yanked: Sequence[Release]) -> Bisection:
    left, package = list(search.releases), search.package
    ends = search.must_time([left[0], left[-1]], QUICK)
    whole = ends.rows[1]

    def no_pair(finding: str) -> Bisection:
        return Bisection(None, None, finding, search.history(ends))

    if whole.verdict not in ("faster", "slower") or ends.interrupted:
        outcome = "take the same time" if whole.verdict == "same" else "could not be told apart"
        return no_pair(
            f"{package} {left[0]} and {left[-1]} {outcome}, so no release is named. "
            "To see whether something came and went between them, use versions."
        )
    try:
        _narrow(search, left, math.log(whole.ratio))
        final = search.must_time(left, FULL)
    except KeyboardInterrupt:
        return no_pair(f"Interrupted. So far the change lies between {package} {left[0]} and {left[-1]}.")
    (before, after), row = left, final.rows[1]
    if row.verdict != whole.verdict:
        return no_pair(
            f"{package} {whole.name} is {numbers.ratio(whole)} than {whole.baseline}, but no one pair of releases was "
            f"confirmed as the cause (the last tried: {before} and {after}). Use versions to see the whole history."
        )

    def dated(version: str) -> str:
        return version + f" ({search.releases[version].date})" * bool(search.releases[version].date)

    low, high = (search.releases[version].version for version in left)
    finding = f"{package} {dated(after)} is {numbers.ratio(row)} than {dated(before)}."
    if untried := [name for name, each in search.releases.items() if low < each.version < high]:
        finding += f" The change is in one of {', '.join(untried)} and {after}: those between could not be timed."
    notes = [
        f"{each.version} lies between them, but is yanked and was not timed."
        for each in yanked
        if low < each.version < high
    ]
    if (share := math.log(row.ratio) / math.log(whole.ratio)) < MOST_OF_IT:
        finding += f" That is {share:.0%} of the whole change, on a log scale, so it came in several steps."
    elif share > 1 / MOST_OF_IT:
        finding += " That is more than the whole change, so other releases went the other way."
    if is_wider := (whole.baseline, whole.name) != (before, after):
        notes.append(f"Over the whole range, {whole.name} is {numbers.ratio(whole)} than {whole.baseline}.")
        notes += map(str, ends.diagnostics)
    is_to_blame, note = _check_others(search, final)
    if not is_to_blame:
        finding += f" But {package} is not the cause: another package changed at the same time."
    return Bisection(
        before, after, finding, search.history(final, *notes, *[note] * bool(note)), ends if is_wider else None
    )


def _narrow(search: _Search, left: list[str], change: float) -> None:
    """Halve `left`, in place, down to two releases. `change` is the log ratio of its ends."""
    while len(left) > 2:
        middle = len(left) // 2
        rounds = 2 if abs(change) > math.log(2) else stats.ENOUGH_PAIRS
        if not (probe := search.time([left[0], left[middle]], (rounds, rounds))):
            del left[middle]
            continue
        if probe.interrupted:
            raise KeyboardInterrupt
        found = math.log(probe.rows[1].ratio)
        if found / change > 0.5:
            left[:], change = left[: middle + 1], found
        else:
            left[:], change = left[middle:], change - found


def _check_others(search: _Search, final: Result) -> tuple[bool, str]:
    """Whether the change stays when the other packages are held fixed, and a note on those that changed."""
    from packaging.utils import canonicalize_name

    from .releases import COMPANIONS

    old, new = final.rows
    ours = {canonicalize_name(search.package), *COMPANIONS.get(search.package, ())}
    names = sorted({*old.packages, *new.packages} - ours)
    changed = [name for name in names if old.packages.get(name) != new.packages.get(name)]
    if not changed:
        return True, ""
    listed = ", ".join(f"{n} {old.packages.get(n, 'absent')} → {new.packages.get(n, 'absent')}" for n in changed)
    for fixed, moved in ((old, new), (new, old)):
        held = [f"{name}=={fixed.packages.get(name) or moved.packages[name]}" for name in names]
        envs = {row.name: search.env(row.name, held if row is moved else ()) for row in (old, new)}
        try:
            row = search.compare(envs, QUICK).rows[1]
        except (Unresolvable, WorkerError):
            continue
        note = f"Also changed: {listed}. With those held as for {fixed.name}, {new.name} is {numbers.ratio(row)}."
        return math.log(row.ratio) / math.log(new.ratio) > 0.5, note
    return True, f"Also changed: {listed}. They could not be held fixed, so one of them may be the cause."

"""The `perfnb` command."""

import argparse
import ast
import contextlib
import dataclasses
import json
import os
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import perfnb

from . import workload
from .cases import Case
from .envs import cache
from .errors import EnvError, UsageError
from .options import Options


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}\nSee {self.prog} --help.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="perfnb", description="Quick, trustworthy timing comparisons.")
    parser.add_argument("--version", action="version", version=f"perfnb {perfnb.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Any, summary: str) -> Any:
        added = commands.add_parser(action.__name__.strip("_"), help=summary, description=summary)
        added.set_defaults(action=action)
        return added

    run = command(_run, "compare a case file's functions with its first")
    versions = command(_versions, "time a case on a package's releases")
    bisect = command(_bisect, "find the release at which a case's time changed")
    for each in (run, versions, bisect):
        each.add_argument(
            "case", type=Path, metavar="CASE.py", help="an optional setup(), and public functions to time"
        )
    run.add_argument("functions", nargs="*", metavar="FUNCTION", help="only these, in this order")
    run.add_argument("--over", action="append", default=[], metavar="NAME=1,10,100", help="sweep a parameter of setup")
    versions.add_argument("requirements", nargs="+", help="numpy==2.2.6 numpy==2.3.0, or a range: 'scipy>=1.11,<1.17'")
    for name in ("package", "old", "new"):
        bisect.add_argument(name)
    for each in (versions, bisect):
        each.add_argument("--function", help="which one, if the case has several")
        each.add_argument(
            "--with", action="append", default=[], dest="extra", metavar="REQUIREMENT", help="install this too"
        )
    for each in (run, versions, bisect):
        form = each.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="print the saved form")
        form.add_argument("--markdown", action="store_true", help="print a report to paste into an issue")
        each.add_argument("--save", type=Path, metavar="FILE.json", help="also save the result")
        each.add_argument(
            "--fail-if-slower",
            type=float,
            metavar="RATIO",
            help="exit with 1 if one is slower by more than this, or gives another output",
        )
        each.add_argument("--no-check", dest="check", action="store_false", help="outputs are not meant to match")
        each.add_argument("--rtol", type=float, help="relative tolerance for outputs")
        each.add_argument("--atol", type=float, help="absolute tolerance for outputs")
        each.add_argument("--margin", type=float, help="the fraction below which a difference is none")
        each.add_argument("--budget", type=float, help="seconds after which sampling stops")
        each.add_argument("--min-calls", type=int, help="see at least this many calls of each")
    command(_report, "merge saved results into one Markdown table").add_argument(
        "files", nargs="+", metavar="RESULT.json"
    )
    command(_new, "start a notebook for a new report").add_argument("name", type=Path, metavar="NAME")
    command(_cache, "list the cached environments").add_argument("--clear", action="store_true", help="remove them")
    return parser


def _options(given: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in Options.__dataclass_fields__ if (value := getattr(given, name)) is not None}


def _axis(text: str) -> tuple[str, list[Any]]:
    name, _, values = text.partition("=")
    try:
        return name, list(ast.literal_eval(values if values.startswith("[") else f"[{values}]"))
    except (ValueError, SyntaxError):
        return name, values.split(",")


def _run(given: argparse.Namespace) -> Any:
    case, over = Case(given.case), dict[str, list[Any]]()
    for name, values in map(_axis, given.over):
        over.setdefault(name, []).extend(values)
    variants, setup = case.load(given.functions)
    whole_file = workload.of_text(case.source, Options(**_options(given)), over, ["run", "case.py", *given.functions])
    if not over:
        return dataclasses.replace(perfnb.compare(variants, setup, **_options(given)), workload=whole_file)
    found = perfnb.sweep(variants, setup, over=over, **_options(given))
    points = [point._replace(result=dataclasses.replace(point.result, workload=whole_file)) for point in found]
    return dataclasses.replace(found, points=tuple(points))


def _versions(given: argparse.Namespace) -> Any:
    fn, setup = Case(given.case).shipped(given.function)
    return perfnb.versions(fn, given.requirements, setup=setup, extra=given.extra, **_options(given))


def _bisect(given: argparse.Namespace) -> Any:
    fn, setup = Case(given.case).shipped(given.function)
    return perfnb.bisect(fn, given.package, given.old, given.new, setup, extra=given.extra, **_options(given))


def _report(given: argparse.Namespace) -> None:
    print(perfnb.report(*given.files).to_markdown(), end="")


def _new(given: argparse.Namespace) -> None:
    from .views.markdown import escaped

    name = given.name.name.removesuffix(".ipynb")
    if not re.match(r"\w", name):
        raise UsageError("A notebook's name starts with a letter or a digit, as in 07_my_report.")
    folder = Path("notebooks") if given.name.parent == Path() and Path("notebooks").is_dir() else given.name.parent
    template = Path(__file__).with_name("template.ipynb").read_text("utf-8")
    with (path := folder / f"{name}.ipynb").open("x", encoding="utf-8") as file:
        file.write(template.replace("TITLE", json.dumps(escaped(name.replace("_", " ")))[1:-1]))
    print(f"Wrote {path}")


def _cache(given: argparse.Namespace) -> None:
    if given.clear:
        print(f"Removed {cache.clear()} environments.")
        return
    print(f"Environments in {cache.root()}:")
    for label, size in cache.entries():
        print(f"{size / 1e6:7,.0f} MB  {label}")


@contextlib.contextmanager
def _output_to_stderr() -> Iterator[None]:
    """What a case prints, from Python or from C, must not end up in the result."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        if os.name == "posix":
            import ctypes

            ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)


def _is_free(path: Path) -> bool:
    """Whether saving there loses nothing but an earlier result."""
    if not path.is_file():
        return path.parent.is_dir() and not path.exists()
    with path.open("rb") as file:
        return not (start := file.read(200)) or b'"perfnb_format"' in start


def _measure(given: argparse.Namespace) -> int:
    limit, target = given.fail_if_slower, given.save and given.save.resolve()  # the case may change directory
    if limit is not None and not limit >= 1:
        raise UsageError("--fail-if-slower takes a ratio of at least 1, such as 1.1 for 10% slower.")
    if target and not _is_free(target):
        raise UsageError(f"Cannot save to {given.save}: name a new file or a result, in a folder that exists.")
    with _output_to_stderr():
        found = given.action(given)
    print(found.to_json() if given.json else found.to_markdown() if given.markdown else found, flush=True)
    if target:
        found.save(target)
    if any(result.interrupted for result in found._results()):
        return 130
    failures = list(_failures(found._results(), limit)) if limit else []
    for failure in failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if failures else 0


def _failures(results: Sequence[Any], limit: float) -> Iterator[str]:
    from packaging.version import Version

    if len(results[0]) < 2:
        raise UsageError(f"--fail-if-slower has nothing to compare {results[0].rows[0].name} with.")
    for row in (row for result in results for row in result):
        if (
            row.outputs_differ
            or (row.verdict == "slower" and row.ratio > limit)
            or (row.rounds > 1 and row.low > limit)
        ):
            yield f"{row}" + " Its output differs." * row.outputs_differ
    for release, reason in getattr(results[0], "skipped", {}).items():
        if Version(release) > Version(results[0].rows[-1].name):
            yield f"{release} could not be timed. {reason}"


def _describe(error: BaseException, case: Path | None) -> str | None:
    """In a line or two; None for an error that is not the user's."""
    frames = traceback.extract_tb(error.__traceback__)
    notes = getattr(error, "__notes__", ())
    if theirs := [frame for frame in frames if case and frame.filename == str(case)]:
        return " ".join(
            [f"{type(error).__name__}: {error}\nIn {Path(theirs[-1].filename).name}, line {theirs[-1].lineno}.", *notes]
        )
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    is_ours = isinstance(error, EnvError | TypeError | ValueError) or notes
    return " ".join([str(error).split("\n\n")[0], *notes]) if is_ours else None


def main(arguments: Sequence[str] | None = None) -> int:
    given, rest = (parser := _parser()).parse_known_args(arguments)
    if "functions" in given and not any(word.startswith("-") for word in rest):  # named after an option
        given.functions += rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    case = given.case.resolve() if "case" in given else None
    try:
        return _measure(given) if case else given.action(given) or 0
    except KeyboardInterrupt:
        return 130
    except (Exception, SystemExit) as error:
        if (message := _describe(error, case)) is None:
            raise
        print(f"error: {message}", file=sys.stderr)
        return 2

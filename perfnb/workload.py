"""A comparison's workload as a case file, with the command that repeats it."""

import ast
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import source
from .errors import UsageError
from .options import Options
from .privacy import HIDDEN, SECRET_NAME, scrubber
from .variant import Variant

PASTED_ITEMS = 2_000  # of constants; more would not be read in an issue


@dataclass(frozen=True)
class Workload:
    source: str = ""
    command: str = ""
    missing: str = ""  # why there is no source

    @property
    def code(self) -> str:
        """The source without its layout and comments, and what the command selects from it."""
        selection = [word for word in shlex.split(self.command) if not word.startswith(("--budget", "--min-calls"))]
        return ast.dump(ast.parse(self.source)) + repr(selection)

    @property
    def modules(self) -> list[str]:
        return source.imported(self.source)


def of(
    variants: Mapping[str, Variant],
    options: Options,
    over: Mapping[str, Any] | None = None,
    command: Sequence[str] = ("run", "case.py"),
) -> Workload:
    try:
        return of_text(_case_file(variants), options, over, command)
    except UsageError as error:
        return Workload(missing=scrubber()(str(error)))
    except Exception:  # the user's objects may raise anything when looked at, and that must not stop the timing
        return Workload(missing="it holds values that cannot be written as text")


def of_text(text: str, options: Options, over: Mapping[str, Any] | None, command: Sequence[str]) -> Workload:
    """A ValueError if the values of `over` are not literals."""
    grid = [
        f"--over={name}={ast.literal_eval(source.Program(PASTED_ITEMS).expression(list(values), name))}"
        for name, values in (over or {}).items()
    ]
    flags = [
        "--no-check" if name == "check" else f"--{name.replace('_', '-')}={value}"
        for name, value in vars(options).items()
        if value != getattr(Options, name)
    ]
    return Workload(_without_secrets(text), shlex.join(map(scrubber(), ["perfnb", *command, *grid, *flags])))


def _case_file(variants: Mapping[str, Variant]) -> str:
    program = source.Program(PASTED_ITEMS)
    setup = next(iter(variants.values())).setup
    if setup and all(variant.setup is setup for variant in variants.values()):
        program.bind("setup", setup)
    else:
        setup = None
    entries = {}
    for name, variant in variants.items():
        fields = variant.fields() | ({"env": variant.env.arguments()} if variant.env else {})
        if setup:
            del fields["setup"]
        entries[name] = program.expression(fields if len(fields) > 1 else variant.fn, name)
    text = program.text
    shared = program.expression(setup, "setup")
    public = [name for name in re.findall(r"^def ([^\W_]\w*)", text, re.MULTILINE) if name not in (shared, "setup")]
    if public == list(entries) == list(entries.values()):
        return text
    return text + "\n\nVARIANTS = {\n" + "".join(f"    {name!r}: {code},\n" for name, code in entries.items()) + "}\n"


def _without_secrets(text: str) -> str:
    """Only strings and comments are touched, so that the code still runs."""

    scrub = scrubber()

    def hide(found: re.Match[str]) -> str:
        name, between, string = found["name"] or "", found["between"] or "", found["string"]
        return name + between + (repr(HIDDEN) if SECRET_NAME.search(name.strip("'\"")) else scrub(string))

    string = r"""(?P<string>\"\"\".*?\"\"\"|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#[^\n]*)"""
    return re.sub(
        rf"""(?:(?P<name>\b\w+|'\w+'|"\w+")(?P<between> *[=:] *)(?!#))?{string}""", hide, text, flags=re.DOTALL
    )

"""A comparison's workload as a case file, with the command that repeats it."""

import ast
import itertools
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    data, scrub = text.encode(), scrubber()
    starts = list(itertools.accumulate(map(len, data.splitlines(True)), initial=0))
    secrets = {node for name, value in _named_values(ast.parse(text)) for node in _secrets(name, value)}
    for node in sorted(secrets, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        start, end = starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset
        data = data[:start] + repr(HIDDEN if isinstance(node.value, str) else HIDDEN.encode()).encode() + data[end:]
    strings = r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#[^\n]*"""
    return re.sub(strings, lambda found: scrub(found[0]), data.decode())


def _named_values(tree: ast.AST) -> Iterator[tuple[str, Any]]:
    """Each value that is assigned, passed or stored under a name, with that name."""
    for node in ast.walk(tree):
        pairs: Iterable[tuple[Any, Any]] = ()
        if isinstance(node, ast.Assign | ast.AnnAssign):
            pairs = ((target, node.value) for target in getattr(node, "targets", None) or [vars(node)["target"]])
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Tuple):
                pairs = zip(getattr(node.targets[0], "elts", ()), node.value.elts, strict=False)
        elif isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
        elif isinstance(node, ast.arguments):
            pairs = zip([*node.args, *node.kwonlyargs][::-1], [*node.defaults, *node.kw_defaults][::-1], strict=False)
        elif isinstance(node, ast.keyword):
            pairs = [(node, node.value)]
        yield from ((getattr(key, "arg", "") or ast.unparse(key), value) for key, value in pairs if key and value)


def _secrets(name: str, value: ast.expr) -> Iterator[Any]:
    """The literals to hide in a value of this name."""
    if not SECRET_NAME.search(name := re.sub(r"\W", "_", name)):
        return
    in_templates = {part for node in ast.walk(value) if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    for node in ast.walk(value):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes) and node not in in_templates:
            text = node.value if isinstance(node.value, str) else node.value.decode("latin-1")
            is_marker = "token" in name.lower() and re.search(r"[<\[\\]", text)  # such as "<pad>", or a pattern
            is_random = len(text) >= 8 and re.search(r"\d", text) and not SECRET_NAME.search(text)
            is_first = (node.lineno, node.col_offset) == (value.lineno, value.col_offset)  # as in "...".encode()
            is_whole = node is value or (is_first and len(text) >= 4)
            # A SORT_KEY is a word, as most arguments of a call are, unlike the default in getenv("TOKEN", "ab12...").
            if not is_marker and (is_random or (is_whole and SECRET_NAME.search(name.lower()))):
                yield node

"""Case files: ordinary Python with an optional `setup()`, whose other public functions are the variants."""

import ast
import importlib.util
import sys
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from .envs.env import Env
from .errors import UsageError
from .source import imported
from .variant import CaseFunction, Variant


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with tokenize.open(path) as file:
                self.source = file.read()
            self._body = ast.parse(self.source, path.name).body
        except (SyntaxError, UnicodeError) as error:
            raise UsageError(f"{path.name} is not valid Python: {error}.") from None

    def _assigned(self, name: str) -> Any:
        assignments = [node for node in self._body if isinstance(node, ast.Assign)]
        return next((node.value for node in assignments if ast.unparse(node.targets[0]) == name), None)

    def _functions(self) -> list[str]:
        return list(dict.fromkeys(_defined(self._body)))

    def _public(self) -> list[str]:
        alias = getattr(self._assigned("setup"), "id", "")
        return [name for name in self._functions() if name not in ("setup", alias) and not name.startswith("_")]

    def _choose(self, available: Sequence[str], wanted: Sequence[str]) -> Sequence[str]:
        if not available:
            raise UsageError(f"{self.path.name} defines no public function to time.")
        if unknown := [name for name in wanted if name not in available]:
            raise UsageError(f"{self.path.name} has no function {unknown[0]}. It has: {', '.join(available)}.")
        return wanted or available

    def load(self, wanted: Sequence[str]) -> tuple[dict[str, Any], Any]:
        """Run the file. Returns its variants, and its setup."""
        loader = SourceFileLoader("perfnb_case", str(self.path.resolve()))
        spec = importlib.util.spec_from_loader(loader.name, loader)
        assert spec
        module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
        module.__file__ = loader.path
        sys.path.insert(0, str(self.path.resolve().parent))
        exec(compile(self.source, loader.path, "exec"), vars(module))
        listed = getattr(module, "VARIANTS", None) or {
            key: vars(module)[key] for key in self._public() if key in vars(module)
        }
        if not isinstance(listed, dict):
            raise UsageError(f'VARIANTS in {self.path.name} must be a dict, as in {{"name": function}}.')
        variants = {name: _variant(listed[name]) for name in self._choose(list(listed), wanted)}
        return variants, getattr(module, "setup", None)

    def shipped(self, wanted: str | None) -> tuple[Variant, CaseFunction | None]:
        """Its one function and its setup, without running the file here."""
        if own := [name for name in imported(self.source) if self.path.with_name(f"{name}.py").is_file()]:
            raise UsageError(f"Only {self.path.name} goes to other environments. Copy what it needs from {own[0]}.py.")
        table = self._assigned("VARIANTS")
        listed = {name: ast.Name(name) for name in self._public()}
        if isinstance(table, ast.Dict):
            listed = dict(zip(map(ast.literal_eval, table.keys), table.values, strict=True))  # type: ignore[arg-type]
        name, *more = self._choose(list(listed), [wanted] if wanted else [])
        if more:
            raise UsageError(f"{self.path.name} has several functions. Choose with --function: {', '.join(listed)}.")
        entry: Any = listed[name]
        is_table: bool = isinstance(entry, ast.Dict)
        nodes = zip(map(ast.literal_eval, entry.keys), entry.values, strict=True) if is_table else [("fn", entry)]
        fields: dict[str, Any] = {
            key: node.value if isinstance(node, ast.Constant) else CaseFunction(self.source, ast.unparse(node))
            for key, node in nodes
        }
        has_setup = "setup" in self._functions() or self._assigned("setup")
        return Variant(**fields), CaseFunction(self.source, "setup") if has_setup else None


def _defined(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The functions that these statements define, under an `if` or a `try` too."""
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name
        elif not isinstance(node, ast.ClassDef | ast.expr):
            yield from _defined(ast.iter_child_nodes(node))


def _variant(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    fields = dict(entry)
    if isinstance(fields.get("env"), dict):
        arguments = dict(fields["env"])
        requirements = arguments.pop("requirements", ())
        fields["env"] = Env(*[requirements] if isinstance(requirements, str) else requirements, **arguments)
    return Variant(**fields)

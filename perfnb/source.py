"""Functions as source text, with the helpers, classes, imports and plain constants that they name.

Source, unlike a pickle, runs on any Python and any release of a package, and can be pasted into an issue.
"""

import ast
import builtins
import copy
import functools
import inspect
import itertools
import linecache
import math
import re
import symtable
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping
from typing import Any

from .errors import UsageError
from .variant import CaseFunction, Variant, unbound

Scope = dict[str, Any]
LIBRARY_FOLDERS = ("<frozen", sysconfig.get_path("stdlib"))
SHIPPED_ITEMS = 1_000_000


class Program:
    """Collects definitions until `text` makes each value that was asked for."""

    def __init__(self, most_items: int) -> None:
        self._items_left = most_items
        self._imports: dict[str, None] = {}
        self._blocks: list[str] = []
        self._bound: Scope = {}
        self._defined: dict[int, str] = {}

    @property
    def text(self) -> str:
        return "\n\n\n".join(filter(None, ["\n".join(sorted(self._imports, key=_import_order)), *self._blocks])) + "\n"

    def bind(self, name: str, value: Any, scope: Scope | None = None) -> None:
        if name in self._bound:
            if self._bound[name] is not value:
                raise UsageError(f"{name} names two different things. Rename one of them")
            return
        self._bound[name] = value
        if isinstance(value, types.ModuleType):
            if not _is_library(value.__name__):
                raise UsageError(f"{name} is a module of your own. Import what you need from it by name")
            self._imports[f"import {value.__name__}" + f" as {name}" * (name != value.__name__)] = None
        elif home := _library_home(value, name):
            self._imports[f"from {home[0]} import {home[1]}" + f" as {name}" * (name != home[1])] = None
        elif (expression := self.expression(value, name, scope)) != name:
            self._blocks.append(f"{name} = {expression}")

    def expression(self, value: Any, name: str, scope: Scope | None = None) -> str:
        """Code that gives the value. `name` is what the user calls it, in `scope`."""
        self._items_left -= 1 + (len(value) // 20 if isinstance(value, str | bytes) else 0)
        if self._items_left < 0:
            raise UsageError(f"{name} is too large for a constant. Make it in setup")
        kind: Any = type(value)
        if issubclass(kind, getattr(sys.modules.get("numpy"), "generic", ())):
            number = self.expression(value.item(), name)  # NumPy's widest numbers behave as Python's own
            return number if value.dtype in ("int64", "float64") else f"{self.expression(kind, name)}({number})"
        if kind is float and not math.isfinite(value):
            return f'float("{value}")'
        if value is None or kind in (bool, int, float, complex, str, bytes, range):
            return repr(value)
        if kind is dict:
            pairs = [(self.expression(key, name), self.expression(item, name)) for key, item in value.items()]
            return "{" + ", ".join(map(": ".join, pairs)) + "}"
        if kind in (list, tuple, set, frozenset):
            items = ", ".join(self.expression(item, name) for item in value)
            forms = {list: f"[{items}]", tuple: f"({items}{',' * (len(value) == 1)})"}
            return forms.get(kind, f"{kind.__name__}([{items}])")
        if kind is functools.partial:
            self.bind("functools", functools)
            parts = [self.expression(each, name) for each in (value.func, *value.args)]
            parts += [f"{key}={self.expression(each, key)}" for key, each in value.keywords.items()]
            return f"functools.partial({', '.join(parts)})"
        if kind is re.Pattern:
            self.bind("re", re)
            return f"re.compile({value.pattern!r}, {value.flags})"
        if kind is CaseFunction:
            self._blocks += [value.source.strip()] * (value.source.strip() not in self._blocks)
            return str(value.name)
        home = (value.__name__, "") if isinstance(value, types.ModuleType) else _library_home(value, name)
        if home:
            self._imports.update({} if home[0] == "builtins" else {f"import {home[0]}": None})
            return ".".join(filter(None, home)).removeprefix("builtins.")
        if id(value) not in self._defined:
            self._defined[id(value)] = self._define(value, name, scope)
        return self._defined[id(value)]

    def _define(self, value: Any, name: str, scope: Scope | None) -> str:
        if isinstance(value, type):
            return self._define_class(value)
        if inspect.isfunction(value) and hasattr(value, "dispatch"):
            raise UsageError(
                f"{value.__name__} dispatches on type, to functions that it does not name. Pass one of those"
            )
        is_own = inspect.isfunction(value) and not _is_library_file(value.__code__.co_filename)
        inner = value if is_own else inspect.unwrap(value) if callable(value) else None
        if inspect.isfunction(inner) and not _is_library_file(inner.__code__.co_filename):
            node = _function_node(inner, name)
            if is_own or getattr(node, "decorator_list", None):
                return self._define_function(value, inner, node)
            scope = scope or inner.__globals__
        if callable(value) and scope:  # made by a call, as in `fast = jax.jit(slow)`
            for node in _statements(scope):
                if isinstance(node, ast.Assign) and scope.get(ast.unparse(node.targets[0])) is value:
                    return self._with_globals(ast.unparse(node.value), scope)
        if callable(value):
            raise UsageError(
                f"{name} is a {type(value).__name__} with no source. Make it in setup, or wrap it in a def"
            )
        raise UsageError(f"{name} is a {type(value).__name__}, not a plain constant. Make it in setup")

    def _define_function(self, value: Any, function: types.FunctionType, found: ast.AST) -> str:
        node: Any = copy.deepcopy(found)
        if value is function:
            node.decorator_list = []
        # Annotations may need a newer Python, and defaults were evaluated when the function was made.
        node.returns = None
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        keywords = function.__kwdefaults__ or {}
        node.args.defaults = [
            self._node(each, f"a default of {function.__name__}") for each in function.__defaults__ or ()
        ]
        node.args.kw_defaults = [
            self._node(keywords[each.arg], each.arg) if each.arg in keywords else None for each in node.args.kwonlyargs
        ]
        text, own = ast.unparse(node), getattr(node, "name", "")
        is_global = self._bound.get(own, value) is value is function.__globals__.get(own, value)
        if own and is_global and not function.__closure__:
            self._bound[own], self._defined[id(value)] = value, own
            self._blocks.append(self._with_globals(text, function.__globals__))
            return str(own)
        if not (own or function.__closure__):
            return self._with_globals(text, function.__globals__)

        # A closure's variables are its own, so it is made inside a function as the original was.
        made = self._defined[id(value)] = f"_{own or 'lambda'}_{len(self._defined) + 1}"
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        body = [
            f"{key} = {self.expression(cell.cell_contents, key)}"
            for key, cell in cells.items()
            if key != own or cell.cell_contents is not value
        ]
        maker: Any = ast.parse(f"def {made}(): return {own or text}").body[0]
        maker.body[:0] = ast.parse("\n".join([*body, text * bool(own)])).body
        self._blocks.append(self._with_globals(f"{ast.unparse(maker)}\n{made} = {made}()", function.__globals__))
        return made

    def _node(self, value: Any, name: str) -> ast.expr:
        return ast.parse(self.expression(value, name), mode="eval").body

    def _define_class(self, kind: type) -> str:
        scope = getattr(sys.modules.get(kind.__module__), "__dict__", {})
        for node in _statements(scope):
            if isinstance(node, ast.ClassDef) and node.name == kind.__qualname__:
                self._bound[node.name], self._defined[id(kind)] = kind, node.name
                self._blocks.append(self._with_globals(ast.unparse(node), scope))
                return node.name
        raise UsageError(f"the class {kind.__name__} is not defined at the top level of a file or a plain cell")

    def _with_globals(self, text: str, scope: Scope) -> str:
        """Bind each global name that the text reads, and return the text."""
        for name in _global_names(symtable.symtable(text, "<source>", "exec")):
            if name in scope and not name.startswith("__"):
                self.bind(name, scope[name], scope)
        # `import scipy.optimize` binds only `scipy`, so the submodule is known only by its use.
        for used in {ast.unparse(node) for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Attribute)}:
            root, is_module = used.partition(".")[0], getattr(sys.modules.get(used), "__name__", "") == used
            if is_module and self._bound.get(root) is sys.modules.get(root):
                self._imports[f"import {used}"] = None
        return text


def shipped(name: str, variant: Variant) -> str:
    """A program that leaves the variant's fields in `_variant`."""
    program = Program(SHIPPED_ITEMS)
    try:
        fields = [f"{key}={program.expression(value, key)}" for key, value in variant.fields().items() if key != "env"]
    except UsageError as error:
        raise UsageError(f'"{name}" cannot travel to another process: {error}.') from None
    return f"{program.text}\n\n_variant = dict({', '.join(fields)})\n{_opening_imports(unbound(variant.setup))}"


def _opening_imports(setup: Any) -> str:
    """The imports that `setup` begins with. Done on loading, they run beside the other processes' and not in turn."""
    if not inspect.isfunction(setup) or setup.__name__ == "<lambda>" or _is_library_file(setup.__code__.co_filename):
        return ""
    node: Any = _function_node(setup, "setup")
    body = node.body[bool(ast.get_docstring(node)) :]
    imports = itertools.takewhile(lambda line: isinstance(line, ast.Import | ast.ImportFrom), body)
    return f"exec({'; '.join(map(ast.unparse, imports))!r}, {{}})\n"


def imported(text: str) -> list[str]:
    """The top-level modules that a program imports, apart from the standard library's."""
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.append(node.module or "")
    return sorted({name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"perfnb"})


def _import_order(line: str) -> tuple[bool, str]:
    return line.split()[1].partition(".")[0] not in sys.stdlib_module_names, line.split(maxsplit=1)[1]


def _global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and (symbol.is_referenced() or symbol.is_declared_global()):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _global_names(child)


def _is_library_file(path: str) -> bool:
    return path.startswith(LIBRARY_FOLDERS) or "site-packages" in path or "dist-packages" in path


def _is_library(module: str) -> bool:
    found, root = sys.modules.get(module), module.partition(".")[0]
    if root in sys.stdlib_module_names or root == "perfnb":
        return True
    places = [getattr(found, "__file__", None) or "", *getattr(found, "__path__", ())]
    return root != "__main__" and any(map(_is_library_file, places))


def _library_home(value: Any, name: str) -> tuple[str, str] | None:
    """The shortest import of something that a library provides: private modules move between releases."""
    if isinstance(value, int | float | str | bytes | tuple | list | dict | types.NoneType):
        return None
    module = getattr(value, "__module__", None) or type(value).__module__
    parts = str(module).split(".")
    for home in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
        for attribute in (getattr(value, "__name__", name), name):
            if _is_library(home) and vars(sys.modules.get(home, builtins)).get(attribute) is value:
                return home, attribute
    return None


@functools.lru_cache(64)
def _parsed(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:  # a cell that failed
        return ast.Module([], [])


def _statements(scope: Mapping[str, Any]) -> Iterator[ast.stmt]:
    """The top-level statements of a file, or of a notebook's cells, from the latest back."""
    for text in reversed(scope.get("_ih") or ["".join(linecache.getlines(scope.get("__file__", "")))]):
        yield from reversed(_parsed(text).body)


@functools.lru_cache(64)
def _functions(text: str) -> list[ast.FunctionDef | ast.Lambda]:
    return [node for node in ast.walk(_parsed(text)) if isinstance(node, ast.FunctionDef | ast.Lambda)]


def _function_node(function: types.FunctionType, name: str) -> ast.AST:
    code = function.__code__
    spans = [span for span in code.co_positions() if None not in span and span[2:] != (0, 0)]

    def holds_code(node: ast.Lambda) -> bool:  # several lambdas may share a line
        start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
        return any(start <= (span[0], span[2]) and (span[1], span[3]) <= end for span in spans)

    # From the innermost out, since a lambda's body also holds the code of those that are nested in it.
    for node in reversed(_functions("".join(linecache.getlines(code.co_filename, function.__globals__)))):
        first_line = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        is_candidate = first_line == code.co_firstlineno and getattr(node, "name", "<lambda>") == code.co_name
        if is_candidate and (isinstance(node, ast.FunctionDef) or holds_code(node)):
            return node
    raise UsageError(
        f"{function.__name__ if name == 'fn' else name} has no source. Define it in a file or a notebook cell"
    )

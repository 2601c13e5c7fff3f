"""What is compared, and the checks on how it was given."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

from .envs.env import Env

MOST_VARIANTS = 500

Function = Callable[..., Any]


@dataclass(frozen=True)
class Variant:
    """A function to time, with what is particular to it.

    setup: makes this variant's arguments, in place of the comparison's `setup`.
    env: run it in this environment, in fresh processes.
    stateful: keep the arguments from call to call, changes included, as a training step does.
    finish: a function of the output that replaces the default way of finishing lazy work, or False for none.
    """

    fn: Function
    _: KW_ONLY
    setup: Function | None = None
    env: Env | None = None
    stateful: bool = False
    finish: Callable[[Any], Any] | Literal[False] | None = None

    def __post_init__(self) -> None:
        check_function(self.fn, "The variant")
        check_setup(self.setup)
        if self.finish is not None and self.finish is not False and not callable(self.finish):
            raise TypeError(f"finish must be a function of the output, or False, not {self.finish!r}.")
        if not isinstance(self.env, Env | None):
            raise TypeError(f'env must be an Env, such as perfnb.Env("numpy==2.2.6"), not {self.env!r}.')

    def fields(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        return {name: value for name, value in vars(self).items() if value is not getattr(Variant, name, None)}


@dataclass(frozen=True)
class CaseFunction:
    """A function in a case file that only other environments import, since its packages may be missing here."""

    source: str
    name: str

    def __call__(self, *_: object) -> None:
        raise TypeError(f"{self.name} runs only in other environments.")


Variants = Mapping[str, Function | Variant] | Sequence[Function | Variant] | Function | Variant


def check_function(fn: object, subject: str) -> None:
    if isinstance(fn, str):
        raise TypeError(f"{subject} is a string. perfnb times functions, not code in strings: pass lambda: ...")
    if not callable(fn):
        raise TypeError(
            f"{subject} is not a function but a value of type {type(fn).__name__}. "
            "If you passed a call's result, f(x), pass f or lambda: f(x) instead."
        )
    if inspect.iscoroutinefunction(fn) or inspect.isasyncgenfunction(fn):
        raise TypeError(
            f"{subject} is an async def, so calling it runs nothing. Pass lambda *args: asyncio.run(f(*args))."
        )


def check_setup(setup: object) -> None:
    if setup is not None:
        check_function(setup, "setup")


def unbound(fn: Any) -> Any:
    return unbound(fn.func) if isinstance(fn, functools.partial) else fn


def _name(entry: Function | Variant) -> str:
    fn = unbound(entry.fn if isinstance(entry, Variant) else entry)
    if isinstance(fn, CaseFunction):
        return fn.name
    return str(getattr(fn, "__name__", type(fn).__name__)).strip("<>")


def named(variants: Variants, setup: Function | None) -> dict[str, Variant]:
    """The variants by name, however they were given, each with its own setup or else this one."""
    check_setup(setup)
    if isinstance(variants, Mapping):
        names, entries = [str(name) for name in variants], list(variants.values())
    elif isinstance(variants, list | tuple):
        entries = list(variants)
        names = [_name(entry) for entry in entries]
    elif callable(variants) or isinstance(variants, Variant):
        names, entries = [_name(variants)], [variants]
    else:
        raise TypeError(f'Pass the variants as {{"name": function, ...}}, not as {type(variants).__name__}.')
    if not entries:
        raise ValueError('There are no variants to time. Pass {"name": function, ...}; the first is the baseline.')
    if len(entries) > MOST_VARIANTS:
        raise ValueError(f"{len(entries):,} variants are more than the limit of {MOST_VARIANTS}.")

    found = {}
    for number, (name, entry) in enumerate(zip(names, entries, strict=True), 1):
        if not isinstance(entry, Variant):
            check_function(entry, f'The variant "{name}"')
            entry = Variant(entry)
        found[f"{name} {number}" if names.count(name) > 1 else name] = replace(entry, setup=entry.setup or setup)
    return found


def misfit(fn: Function, *args: object, **keywords: object) -> str:
    """Why `fn` cannot be called like this, with its signature; empty if it can, or if it has no signature."""
    try:
        signature = inspect.signature(fn)
    except (TypeError, ValueError):
        return ""
    try:
        signature.bind(*args, **keywords)
    except TypeError as error:
        return f"takes ({', '.join(signature.parameters)}): {error}"
    return ""

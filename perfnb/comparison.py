"""`compare`: from functions to a result."""

import contextlib
import gc
import math
from collections.abc import Iterator, Mapping
from typing import Any

from . import answers, diagnostics, machine
from .options import Options
from .progress import Progress
from .result import Result
from .sampler import Sampler
from .series import Series
from .timing.inputs import Inputs
from .timing.local import LocalRunner
from .timing.records import Profile, Sample
from .timing.threads import Pools
from .variant import Function, Variant, Variants, check_setup, misfit, named


def compare(
    variants: Variants,
    setup: Function | None = None,
    *,
    check: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    margin: float = Options.margin,
    budget: float | None = None,
    min_calls: int | None = None,
) -> Result:
    """Time each variant against the first, for as long as its verdict needs.

    variants: {"name": function or Variant, ...}, a list of them, or one alone.
    setup: returns the arguments as a tuple; any other value is the single argument.
    check, rtol, atol: whether outputs must match, and how closely. By default that fits their type and scale.
    margin: differences below this fraction count as "same".
    budget: stop sampling after this many seconds, at the end of a round.
    min_calls: see at least this many calls of each variant, to count a cost that is paid rarely.
    """
    check_setup(setup)
    options = Options(check, rtol, atol, margin, budget, min_calls)
    with Progress() as progress:
        return measure(named(variants), setup, options, progress)


def measure(variants: Mapping[str, Variant], setup: Function | None, options: Options, progress: Progress) -> Result:
    comparison = _Comparison(options, progress)
    try:
        comparison.run(variants, setup)
    except KeyboardInterrupt:
        if not comparison.runners:
            raise
        return comparison.result(variants, interrupted=True)
    return comparison.result(variants, interrupted=False)


class _NamedRunner:
    """Adds the variant's name to whatever it raises."""

    def __init__(self, name: str, runner: LocalRunner) -> None:
        self.name, self.runner = name, runner

    def sample(self, calls: int) -> Sample:
        with _blame(f'the variant "{self.name}"'):
            return self.runner.sample(calls)


class _Comparison:
    def __init__(self, options: Options, progress: Progress) -> None:
        self.runners: dict[str, _NamedRunner] = {}
        self._options, self._progress = options, progress
        self._inputs: dict[int, Inputs] = {}
        self._mismatches: list[diagnostics.Diagnostic] = []
        self._samples: dict[str, list[Sample]] = {}
        self._load = machine.LoadMeter()

    def run(self, variants: Mapping[str, Variant], setup: Function | None) -> None:
        self._first_calls(variants, setup)
        for inputs in self._inputs.values():
            inputs.take_back(None)
        self._sample()
        if spoiled := [inputs for inputs in self._inputs.values() if not inputs.is_intact()]:
            for inputs in spoiled:
                inputs.rebuild()
            for each in self.runners.values():
                each.runner.distrust()
            self._sample()

    def _first_calls(self, variants: Mapping[str, Variant], default_setup: Function | None) -> None:
        options, pools = self._options, Pools()
        check = options.check and len(variants) > 1
        baseline, expected = next(iter(variants)), None
        for name, variant in variants.items():
            self._progress.show(f"first call: {name}")
            setup = variant.setup or default_setup
            inputs = self._inputs_from(setup)
            runner = LocalRunner(variant.fn, inputs, pools, variant.stateful, variant.finish)
            with _blame(f'the variant "{name}"'), _explain_misfit(name, variant.fn, inputs.shared, setup):
                answer = runner.first_call(keep_answer=check)
            if name == baseline:
                expected = answer
            elif check:
                dtypes = self.runners[baseline].runner.profile.dtype, runner.profile.dtype
                if difference := answers.difference(expected, answer, dtypes, options.rtol, options.atol):
                    self._mismatches.append(diagnostics.outputs_differ(name, baseline, difference))
            self.runners[name] = _NamedRunner(name, runner)

    def _inputs_from(self, setup: Function | None) -> Inputs:
        if id(setup) not in self._inputs:
            if setup and (reason := misfit(setup)):
                raise TypeError(f"setup is called with no arguments, but it {reason}. To vary them, use perfnb.sweep.")
            with _blame("setup"):
                self._inputs[id(setup)] = Inputs(setup)
        return self._inputs[id(setup)]

    def _sample(self) -> None:
        sampler = Sampler(self.runners, self._options, self._progress.show)
        self._samples = sampler.samples
        self._load = machine.LoadMeter()
        with _old_objects_frozen():
            sampler.run()

    def result(self, names: Mapping[str, Any], interrupted: bool) -> Result:
        profiles = {name: each.runner.profile for name, each in self.runners.items()}
        series = tuple(
            Series(name, profiles.get(name, Profile(math.nan)), tuple(self._samples.get(name, ()))) for name in names
        )
        found = (*self._mismatches, *diagnostics.find(series, self._load.share()))
        return Result(series, self._options, found, interrupted)


@contextlib.contextmanager
def _blame(culprit: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"Raised by {culprit}.")
        raise


@contextlib.contextmanager
def _explain_misfit(name: str, fn: Function, args: tuple[Any, ...], setup: Function | None) -> Iterator[None]:
    # Signatures can mislead (decorators), so one is consulted only after the call has failed.
    try:
        yield
    except TypeError:
        if not (reason := misfit(fn, *args)):
            raise
        given = f"setup gave {len(args)} argument{'s' * (len(args) != 1)}" if setup else "there is no setup"
        raise TypeError(
            f'"{name}" {reason}, and {given}. Pass setup=, a function that returns the arguments as a tuple '
            "(any other value is the single argument), or give this variant its own with Variant(fn, setup=...)."
        ) from None


@contextlib.contextmanager
def _old_objects_frozen() -> Iterator[None]:
    """A variant pays for collecting its own garbage, but not for scanning everything else that the notebook holds."""
    was_frozen = gc.get_freeze_count() > 1000  # the interpreter may start with a few hundred frozen objects
    gc.freeze()
    try:
        yield
    finally:
        if not was_frozen:
            gc.unfreeze()

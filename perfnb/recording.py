"""What one comparison has found so far. It makes a whole result at any moment, so Ctrl-C loses nothing."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from . import answers, diagnostics, machine
from .options import Options
from .result import Result
from .series import Series
from .timing.records import Profile, Sample
from .variant import Variant


class Recording:
    def __init__(self, variants: Mapping[str, Variant], options: Options) -> None:
        self.variants, self.options = variants, options
        self.checks = options.check and len(variants) > 1
        self.profiles: dict[str, Profile] = {}
        self.samples: dict[str, list[Sample]] = {name: [] for name in variants}
        self.environments: dict[str, machine.Environment] = {}
        self._mismatches: list[diagnostics.Diagnostic] = []
        self._loads: list[float] = []
        self._expected: Any = None
        self._is_repeatable: bool | None = None

    def first_call(self, name: str, profile: Profile, answer: Any, again: Callable[[str], Any]) -> None:
        """The baseline's comes first. `again` gives a variant's answer once more, from the same start."""
        self.profiles[name] = profile
        baseline = next(iter(self.variants))
        if name == baseline:
            self._expected = answer
        elif self.checks and (difference := self._difference(baseline, name, answer)):
            if self._is_repeatable is None:
                self._is_repeatable = not self._difference(baseline, baseline, again(baseline))
            self._mismatches.append(diagnostics.outputs_differ(name, baseline, difference, self._is_repeatable))
        if len(self.profiles) == len(self.variants):
            self._expected = None

    def _difference(self, baseline: str, name: str, answer: Any) -> str:
        dtypes = self.profiles[baseline].dtype, self.profiles[name].dtype
        return answers.difference(self._expected, answer, dtypes, self.options.rtol, self.options.atol)

    def reviewed(self, profiles: Mapping[str, Profile]) -> None:
        """Sampling may show that a variant changes its arguments after all."""
        for name, profile in profiles.items():
            self.profiles[name] = self.profiles[name]._replace(mutates=profile.mutates)

    @contextlib.contextmanager
    def watching_load(self, meter: machine.LoadMeter) -> Iterator[None]:
        try:
            yield
        finally:
            self._loads.append(meter.share())

    def result(self, interrupted: bool, **context: Any) -> Result:
        series = tuple(
            Series(name, self.profiles.get(name, Profile(math.nan)), tuple(samples), self.environments.get(name))
            for name, samples in self.samples.items()
        )
        load = sum(self._loads) / max(len(self._loads), 1)
        found = (*self._mismatches, *diagnostics.find(series, load))
        return Result(series, self.options, found, load, interrupted, **context)

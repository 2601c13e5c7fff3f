"""The options of a comparison."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

PERIOD = 50  # a cost that is paid once in this many calls is seen by default


@dataclass(frozen=True)
class Options:
    check: bool = True
    rtol: float | None = None
    atol: float | None = None
    margin: float = 0.03
    budget: float | None = None
    min_calls: int | None = None

    def __post_init__(self) -> None:
        for name in ("rtol", "atol", "margin", "budget", "min_calls"):
            value = getattr(self, name)
            if value is None and name != "margin":
                continue
            kind, noun = (Integral, "a whole number") if name == "min_calls" else (Real, "a number")
            if not isinstance(value, kind):
                raise TypeError(f"{name} must be {noun}, not {value!r}.")
            if not 0 <= float(value) < math.inf or (value == 0 and name in ("budget", "min_calls")):
                raise ValueError(f"{name} must be positive and finite, not {value!r}.")
        if self.margin >= 1:
            raise ValueError(f"margin is a fraction: for {self.margin:g}%, pass margin={self.margin / 100:g}.")

    @classmethod
    def of(cls, options: Mapping[str, Any], caller: str) -> Self:
        if unknown := options.keys() - cls.__dataclass_fields__.keys():
            raise TypeError(f"{caller} has no option {min(unknown)!r}. Its options are those of compare.")
        return cls(**options)

    @property
    def period(self) -> int:
        return max(PERIOD, self.min_calls or 0)

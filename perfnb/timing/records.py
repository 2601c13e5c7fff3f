"""What a variant may return, and what a runner hands to the sampler."""

import math
from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple


class Measured:
    """A variant's answer, with its own time for the call (`seconds`) or further figures (`metrics`)."""

    def __init__(
        self, value: Any = None, seconds: Optional[float] = None, metrics: Optional[Mapping[str, float]] = None
    ) -> None:
        if seconds is not None and not 0 < seconds < math.inf:
            raise ValueError(f"Measured(seconds={seconds!r}) must be a positive, finite number of seconds.")
        self.value = value
        self.seconds = None if seconds is None else float(seconds)
        self.metrics: Dict[str, float] = {}
        for name, figure in (metrics or {}).items():
            try:
                self.metrics[str(name)] = float(figure)
            except (TypeError, ValueError):
                raise TypeError(f"The metric {name!r} must be one number, not {type(figure).__name__}.") from None


class Sample(NamedTuple):
    """One batch of calls. Times are in seconds, for the whole batch."""

    calls: int
    seconds: float  # the figure that is compared: the clock's, or the variant's own
    wall: float
    cpu: float = 0.0  # of all threads in the process
    helped: float = 0.0  # the part of `cpu` that other threads used
    upkeep: float = 0.0  # off the clock and growing with the calls: fresh arguments, unfinished work
    waited: float = 0.0  # off the clock and paid once: for other threads to stop
    compilations: int = 0
    metrics: Tuple[Tuple[str, float], ...] = ()  # means per call


def mean_metrics(reports: Sequence[Mapping[str, float]]) -> Tuple[Tuple[str, float], ...]:
    figures: Dict[str, List[float]] = {}
    for metrics in reports:
        for name, figure in metrics.items():
            figures.setdefault(name, []).append(figure)
    return tuple((name, sum(values) / len(values)) for name, values in figures.items())


def merged(samples: Sequence[Sample]) -> Sample:
    sums = {field: sum(getattr(sample, field) for sample in samples) for field in Sample._fields if field != "metrics"}
    return Sample(metrics=mean_metrics([dict(sample.metrics) for sample in samples]), **sums)


class Profile(NamedTuple):
    """What a variant has shown of itself."""

    first_call: float
    dtype: str = ""  # the narrowest floating-point type in its output
    device: str = ""  # "cpu", "gpu" or "tpu"; empty where no array tells
    cpu_only: Tuple[str, ...] = ()  # frameworks that it uses, which see no GPU although nobody hid it
    mutates: bool = False
    mutates_captured: Tuple[str, ...] = ()


class Opaque(NamedTuple):
    """Stands in an answer for something that has no value to compare, such as a function."""

    text: str


class Tagged(NamedTuple):
    """An answer with a part that is compared only where the other answer has it too: an index, or a gradient."""

    value: Any
    name: str
    tag: Any


class Beginning(NamedTuple):
    """The first items of an iterator that was too long to keep."""

    items: List[Any]

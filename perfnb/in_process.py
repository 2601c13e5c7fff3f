"""Sampling in this process."""

import contextlib
import functools
import gc
from collections.abc import Iterator
from typing import Any

from . import machine
from .calm import Calm
from .progress import Progress
from .recording import Recording
from .sampler import Sampler
from .timing.inputs import Inputs
from .timing.local import LocalRunner
from .timing.threads import Pools
from .variant import Function, misfit


def sample(recording: Recording, progress: Progress) -> None:
    pools = Pools()
    inputs: dict[int, Inputs] = {}
    runners: dict[str, LocalRunner] = {}

    def first_answer(name: str) -> Any:
        progress.show(f"first call: {name}")
        variant = recording.variants[name]
        if id(variant.setup) not in inputs:
            with noting("Raised by setup."):
                inputs[id(variant.setup)] = Inputs(variant.setup)
        own = inputs[id(variant.setup)]
        runners[name] = LocalRunner(variant.fn, own, pools, variant.stateful, variant.finish)
        with noting(f'Raised by the variant "{name}".'), _explain_misfit(name, variant.fn, own.shared, variant.setup):
            return runners[name].first_call(keep_answer=recording.checks)

    for name in recording.variants:
        answer = first_answer(name)
        recording.first_call(name, runners[name].profile, answer, again=first_answer)
        del answer
    for each in inputs.values():
        each.take_back(None)

    def take_turns() -> None:
        calm = Calm(meter := machine.LoadMeter(), recording.options.budget)
        batches = {
            name: noting(f'Raised by the variant "{name}".')(functools.partial(calm.sample, runner.sample))
            for name, runner in runners.items()
        }
        sampler = Sampler(batches, recording.options, progress.show)
        recording.samples = sampler.samples
        with recording.watching_load(meter), _old_objects_frozen():
            sampler.run()
        recording.reviewed({name: runner.profile for name, runner in runners.items()})

    take_turns()
    if spoiled := [each for each in inputs.values() if not each.is_intact()]:
        for each in spoiled:
            each.rebuild()
        for runner in runners.values():
            runner.distrust()
        take_turns()


@contextlib.contextmanager
def noting(note: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if note:
            error.add_note(note)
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

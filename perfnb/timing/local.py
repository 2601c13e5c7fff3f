"""Runs one variant in this process."""

import inspect
import itertools
import math
from typing import Any, Callable, Dict, Iterable, List, Optional, Set, Tuple, Union

from . import clock, finishing, frameworks, layout, threads, trees
from .captured import Captured
from .changes import Watch, fingerprint
from .inputs import Args, Inputs
from .records import Measured, Profile, Sample, mean_metrics, merged

FLOAT_TYPES = ("bfloat16", "float16", "float32", "complex64", "float64", "complex128")  # from the least precise
LONG_CALL = 0.05  # beside this, waking a thread pool costs nothing
SHORTEST_ALONE = 2e-5  # a shorter call cannot be timed on its own, without the stopwatch showing in it


class LocalRunner:
    """Call `first_call` once, then `sample` as often as needed."""

    def __init__(
        self,
        fn: Callable[..., Any],
        inputs: Inputs,
        pools: threads.Pools,
        stateful: bool = False,
        finish: Union[Callable[[Any], Any], bool, None] = None,
    ) -> None:
        self._fn, self._inputs, self._pools, self._stateful, self._finish = fn, inputs, pools, stateful, finish
        self._own_threads: Set[str] = set()
        self._placements = layout.placements(fn)
        self._distrusted = False

    def first_call(self, keep_answer: bool) -> Any:
        """Time the first call and learn from it how to run the rest. Returns the answer, in plain form."""
        trial = self._inputs.lend()
        args, self._captured = trial.value, Captured(None if self._stateful else self._fn)
        reached = args, list(self._captured.data.values())
        frameworks.drain()
        self._pools.look()
        self._pools.wait(self._own_threads)
        read: Dict[int, List[Any]] = {}
        with clock.Stopwatch() as watch:
            returned = self._fn(*args)
            output = _value(returned)
            if callable(self._finish):
                self._finish(output)
            elif self._finish is not False:
                read = finishing.finish_everything(output, args)
        self._drain(watch)
        self._own_threads |= self._pools.look()
        if inspect.iscoroutine(output):
            output.close()
            raise TypeError("The variant returns a coroutine, which has not run. Wrap the call in asyncio.run(...).")

        changed = self._stateful or trial.has_changed()
        self._inputs.take_back(None if changed else trial)
        self._args = args if self._stateful else None
        self._refills = self._inputs.overwritten(args) if changed and not self._stateful else []
        self._reports = isinstance(returned, Measured)
        self._captured.review()
        self._finisher = self._choose_finisher(output, read, args if changed else ())
        self._is_short = watch.wall < LONG_CALL
        self._together = 1  # calls that get their copies at one time
        answer = output
        if output is None and changed:  # the answer of an in-place operation is what it changed
            answer = self._changed(args)
        elif output is None and len(self._captured.restorable) == 1:
            (answer,) = self._captured.restorable
        self.profile = Profile(
            first_call=(returned.seconds if self._reports else None) or max(watch.seconds, 1e-9),
            mutates=changed and not self._stateful,
            mutates_captured=tuple(self._captured.data),
            **_describe((answer, read), reached),
        )
        if keep_answer and self._finish is False:
            read = finishing.read_streams(output)
        try:
            return trees.plain(answer, read) if keep_answer else None
        except Exception as error:  # any library's objects may be in it
            raise TypeError(f"Its output cannot be read for comparing ({error}). Pass check=False.") from error
        finally:
            self._captured.restore()

    def _changed(self, args: Args) -> Any:
        if len(args) > 1:
            pairs = zip(args, self._inputs.shared)
            args = tuple(arg for arg, old in pairs if _contents(arg) != _contents(old))
        return args[0] if len(args) == 1 else args

    def _choose_finisher(self, output: Any, read: Dict[int, List[Any]], changed: Args) -> Optional[finishing.Finisher]:
        finish = self._finish
        if callable(finish):
            return lambda output, _: finish(output)
        if finish is False:
            return None
        usual = finishing.choose(output, read, changed)

        def with_captured(output: Any, args: Args) -> None:
            finishing.finish_arrays(self._captured.unevaluated())
            if usual:
                usual(output, args)

        return with_captured if self._captured.leaves_arrays else usual

    def distrust(self) -> None:
        """From now on give every call fresh arguments: some variant changes them, though not on its first call."""
        self._distrusted, self._refills = True, []

    def sample(self, calls: int) -> Sample:
        waited = self._pools.wait(self._own_threads)
        if self._is_short and self._pools.has_gone_cold(self._own_threads, waited):
            self._batch(1)
        # An array refilled just before its call is in the cache, as the arguments of a variant that changes none are.
        # The others are timed in pieces as short, so that the stopwatch costs each the same share.
        if self._refills or self._inputs.spares or self._captured.restorable:
            sample = merged(
                [self._batch(min(self._together, calls - done)) for done in range(0, calls, self._together)]
            )
            self._together = math.ceil(SHORTEST_ALONE * calls / max(sample.wall, 1e-9))
        else:
            sample = self._batch(calls)
        self._is_short = sample.wall / calls < LONG_CALL
        self._own_threads |= self._pools.look()
        return sample._replace(waited=waited)

    def _batch(self, calls: int) -> Sample:
        start = clock.now()
        arguments: Iterable[Args]
        if self._refills:
            arguments = self._inputs.refilled(calls, self._refills)
        elif self._args is None and (self.profile.mutates or self._distrusted):
            arguments = [self._inputs.fresh() for _ in range(calls)]
        else:
            arguments = itertools.repeat(self._inputs.shared if self._args is None else self._args, calls)
        suspects = arguments if isinstance(arguments, list) and not self.profile.mutates else []
        watches = [Watch(args) for args in suspects]
        upkeep = clock.now() - start

        compilations = frameworks.compilations()
        watch, reports = self._loop(arguments)
        upkeep += self._drain(watch)
        start = clock.now()
        self._captured.restore()
        upkeep += clock.now() - start if self._captured.restorable else 0
        if any(each.has_changed() for each in watches):
            self.profile = self.profile._replace(mutates=True)

        # A thread that spins on a GPU is not the one doing the work, so its CPU time says nothing.
        seconds = watch.seconds if self.profile.device in ("", "cpu") else watch.wall
        own_times = [report.seconds for report in reports if report.seconds]
        return Sample(
            calls=calls,
            seconds=sum(own_times) / len(own_times) * calls if own_times else max(seconds, 1e-9),
            wall=watch.wall,
            cpu=watch.cpu,
            helped=watch.helped,
            upkeep=upkeep,
            compilations=frameworks.compilations() - compilations,
            metrics=mean_metrics([report.metrics for report in reports]),
        )

    def _drain(self, watch: clock.Stopwatch) -> float:
        """Wait for work that is still queued, and add it to the watch. Returns the seconds that are left off it."""
        with clock.Stopwatch() as tail:
            frameworks.drain()
        # A drain that finds nothing queued still takes a moment, which is not the variant's.
        if tail.seconds < max(2e-4, 0.02 * watch.wall):
            return 0
        if self._finish is not None:
            return tail.wall
        watch.seconds = watch.wall = watch.wall + tail.wall
        watch.cpu, watch.helped = watch.cpu + tail.cpu, watch.helped + tail.helped
        return 0

    def _loop(self, arguments: Iterable[Args]) -> Tuple[clock.Stopwatch, List[Measured]]:
        """Three forms of one loop, because each test inside it would be timed along with a 50 ns call."""
        fn, finisher = next(self._placements), self._finisher
        reports = []
        with clock.Stopwatch() as watch:
            if self._reports:
                for args in arguments:
                    returned = fn(*args)
                    if finisher:
                        finisher(_value(returned), args)
                    if isinstance(returned, Measured):
                        reports.append(Measured(None, returned.seconds, returned.metrics))
            elif finisher:
                for args in arguments:
                    finisher(fn(*args), args)
            else:
                for args in arguments:
                    fn(*args)
        return watch, reports


def _value(returned: Any) -> Any:
    return returned.value if isinstance(returned, Measured) else returned


def _contents(value: Any) -> int:
    """A fingerprint that a copy shares with its original."""
    return fingerprint(trees.plain(value, {}))


def _describe(output: Any, inputs: Any) -> Dict[str, Any]:
    made = trees.arrays(output)
    used = made or trees.arrays(inputs)  # a plain number, as from loss.item(), is only as precise as these
    dtypes = {framework.dtype(array) for framework, array in used}
    devices = {framework.device(array) for framework, array in used} - {""}
    accelerators = devices - {"cpu"}
    return {
        "dtype": next((dtype for dtype in FLOAT_TYPES if dtype in dtypes), ""),
        "device": min(accelerators or devices, default="") if made or len(devices) == 1 else "",
        "cpu_only": tuple(sorted(each.module for each in {framework for framework, _ in used} if each.sees_no_gpu())),
    }

"""A variant's arguments: made once, watched for changes, and copied where a call changes them."""

import copy
import itertools
import pickle
import sys
from typing import Any, Callable, Dict, List, Optional, Tuple

from . import finishing, trees
from .changes import Watch, fingerprint

Args = Tuple[Any, ...]


def _copy_with_strides(array: Any) -> Any:
    """NumPy's own copy packs a strided view, which would make the work on it quicker."""
    numpy = sys.modules["numpy"]
    reaches = [stride * (length - 1) for stride, length in zip(array.strides, array.shape)]
    memory = numpy.empty(sum(map(abs, reaches)) + array.itemsize, "uint8")
    start = -sum(reach for reach in reaches if reach < 0)
    twin = numpy.ndarray(array.shape, array.dtype, memory, start, array.strides)
    twin[...] = array
    return twin


class Inputs:
    """The arguments of every variant that has this `setup`."""

    def __init__(self, setup: Optional[Callable[[], Any]]) -> None:
        self._setup = setup
        self._trial: Optional[Watch] = None
        self.rebuild()

    def rebuild(self) -> None:
        self.shared = self._make()
        self._watch = Watch(self.shared)
        self._parts = list(trees.walk(self.shared))
        self.spares: List[Dict[int, Any]] = []

    def _make(self) -> Args:
        made = self._setup() if self._setup else ()
        args = made if type(made) is tuple else (made,)
        finishing.finish_arrays(args)
        return args

    def is_intact(self) -> bool:
        return not self._watch.has_changed()

    def fresh(self) -> Args:
        """Arguments of a call's own. A copy, where possible: `setup` may be slow, or give new random numbers."""
        ready: Dict[int, Any] = {}
        for part in self._parts:
            if trees.is_fixed(part):
                ready[id(part)] = part
            elif type(part) is list and trees.is_flat(part):
                ready[id(part)] = list(part)
            elif trees.is_bulk_data(part):
                ready[id(part)] = pickle.loads(pickle.dumps(part))
            elif type(part).__name__ == "ndarray" and not part.dtype.hasobject:
                if not part.flags.writeable:
                    ready[id(part)] = part
                elif not part.flags.forc:
                    ready[id(part)] = _copy_with_strides(part)
        try:
            args = copy.deepcopy(self.shared, ready)
        except Exception:  # generators, locks, files and tensors inside a graph refuse, each with its own error
            return self._make()
        finishing.finish_arrays(args)
        return args

    def overwritten(self, used: Args) -> List[int]:
        """The positions of the changed arguments, if `refilled` can serve for them: all are plain NumPy arrays."""
        pairs = {at: pair for at, pair in enumerate(zip(self.shared, used)) if type(pair[0]) not in trees.ATOMS}
        are_plain = all(
            type(old).__name__ == "ndarray" and old.flags.forc and not old.dtype.hasobject and old.shape == new.shape
            for old, new in pairs.values()
        )
        if not are_plain or len({id(old) for old, _ in pairs.values()}) < len(pairs):
            return []
        return [at for at, (old, new) in pairs.items() if len(pairs) == 1 or fingerprint(old) != fingerprint(new)]

    def refilled(self, count: int, positions: List[int]) -> List[Args]:
        """Arguments for so many calls, in memory that is used again. New memory would slow a call such as `out=`."""
        self.spares += [{} for _ in range(count - len(self.spares))]
        for spare, at in itertools.product(self.spares[:count], positions):
            if at not in spare:
                spare[at] = sys.modules["numpy"].empty_like(self.shared[at])
            spare[at][...] = self.shared[at]
        shared = list(enumerate(self.shared))
        return [tuple(spare[at] if at in positions else arg for at, arg in shared) for spare in self.spares[:count]]

    def lend(self) -> Watch:
        """A copy for a first call. Hand it back if the call leaves it unchanged."""
        trial, self._trial = self._trial, None
        return trial or Watch(self.fresh())

    def take_back(self, trial: Optional[Watch]) -> None:
        self._trial = trial

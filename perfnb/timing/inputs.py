"""A variant's arguments: made once, watched for changes, and copied where a call changes them."""

import copy
import pickle
import sys
from typing import Any, Callable, Dict, Optional, Tuple

from . import finishing, trees
from .changes import Watch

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

    def lend(self) -> Watch:
        """A copy for a first call. Hand it back if the call leaves it unchanged."""
        trial, self._trial = self._trial, None
        return trial or Watch(self.fresh())

    def take_back(self, trial: Optional[Watch]) -> None:
        self._trial = trial

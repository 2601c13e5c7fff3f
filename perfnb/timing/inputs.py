"""A variant's arguments: made once, watched for changes, and copied where a call changes them."""

import copy
import functools
import inspect
import pickle
import sys
import zlib
from typing import Any, Callable, Dict, Optional, Tuple

from . import finishing, frameworks, trees

Args = Tuple[Any, ...]


class _Checksum:
    """A file that keeps only a checksum of what is written to it."""

    value = 0

    def write(self, data: Any) -> None:
        self.value = zlib.crc32(data, self.value)


class _Fingerprinter(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        if type(value) in trees.ATOMS:
            return None
        if trees.is_bulk_data(value):
            checksum = _Checksum()
            pickler = pickle.Pickler(checksum, protocol=4)
            pickler.fast = True  # it has no cycles, and remembering each object is most of pickle's time
            pickler.dump(value)
            return str(checksum.value)
        framework = frameworks.owner(value)
        if isinstance(framework, frameworks.NumPy):
            if value.dtype.hasobject or not value.size:
                return None
            data = framework.library.asarray(value).ravel("K").view("uint8")
            return f"{value.shape} {value.dtype} {zlib.crc32(data)}"
        if framework:
            return str(fingerprint(framework.state(value)))
        if inspect.isgenerator(value):
            return inspect.getgeneratorstate(value)
        return str(id(value)) if trees.is_fixed(value) else None


def fingerprint(value: Any) -> int:
    """A number that changes when the value, or anything in it, does."""
    checksum = _Checksum()
    try:
        _Fingerprinter(checksum, protocol=4).dump(value)
    except Exception:  # it holds a lock, a file or the like: judge by the parts that can be read
        parts = [part for part in trees.walk(value) if part is not value]
        readable = [part for part in parts if frameworks.owner(part) or (type(part) is list and trees.is_flat(part))]
        positions = [part.tell() for part in parts if hasattr(part, "seekable") and not part.closed and part.seekable()]
        return hash((*map(fingerprint, readable), *positions))
    return checksum.value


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
        self._trial: Optional[Tuple[Args, int]] = None
        self.rebuild()

    def rebuild(self) -> None:
        self.shared = self._make()
        self._fingerprint = fingerprint(self.shared)
        self._parts = list(trees.walk(self.shared))

    def _make(self) -> Args:
        made = self._setup() if self._setup else ()
        args = made if type(made) is tuple else (made,)
        finishing.finish_arrays(args)
        return args

    def is_intact(self) -> bool:
        return fingerprint(self.shared) == self._fingerprint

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

    def lend(self) -> Tuple[Args, int]:
        """A copy for a first call, with its fingerprint. Hand it back if the call leaves it unchanged."""
        trial, self._trial = self._trial, None
        if trial is None:
            args = self.fresh()
            trial = args, fingerprint(args)
        return trial

    def take_back(self, trial: Optional[Tuple[Args, int]]) -> None:
        self._trial = trial


class Captured:
    """The arrays and long lists that a function reaches without its arguments, as in `lambda: data.sort()`."""

    def __init__(self, fn: Any) -> None:
        self._values = _captured(fn)
        self._before = {name: (len(value), fingerprint(value)) for name, value in self._values.items()}
        self._copies = {name: copy.copy(value) for name, value in self._values.items() if _can_restore(value)}

    def overwritten(self) -> Dict[str, Any]:
        """Those whose contents have changed, which alone are kept from here on. A list that grows is a log."""
        self._values = {
            name: value
            for name, value in self._values.items()
            if len(value) == self._before[name][0] and fingerprint(value) != self._before[name][1]
        }
        self._copies = {name: value for name, value in self._copies.items() if name in self._values}
        return self._values

    def restore(self) -> None:
        for name, value in self._copies.items():
            self._values[name][:] = value


def _can_restore(value: Any) -> bool:
    return type(value) is list or (type(value).__name__ == "ndarray" and value.flags.writeable)


def _captured(fn: Any) -> Dict[str, Any]:
    values: Dict[str, Any] = {"its object": getattr(fn, "__self__", None)}
    if isinstance(fn, functools.partial):
        values.update({f"argument {number}": value for number, value in enumerate(fn.args, 1)}, **fn.keywords)
    elif inspect.isfunction(fn):
        values.update({name: fn.__globals__.get(name) for name in fn.__code__.co_names})
        for name, cell in zip(fn.__code__.co_freevars, fn.__closure__ or ()):
            try:
                values[name] = cell.cell_contents
            except ValueError:  # not assigned yet
                continue
    data = {name: value for name, value in values.items() if type(value) is list or frameworks.owner(value)}
    # A short list is a counter or a log, not the data that is being worked on.
    return {name: value for name, value in data.items() if getattr(value, "ndim", 1) and len(value) >= 16}

"""Noticing that a call has changed its arguments, or data that it captures."""

import contextlib
import copy
import functools
import inspect
import pickle
import zlib
from typing import Any, Dict, Iterator, List, Optional

from . import frameworks, trees


class _Checksum:
    """A file that keeps only a checksum of what is written to it."""

    value = 0

    def write(self, data: Any) -> None:
        self.value = zlib.crc32(data, self.value)


class _Fingerprinter(pickle.Pickler):
    objects: List[Any]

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
        if trees.is_fixed(value):
            return str(id(value))
        if type(getattr(value, "__dict__", None)) is dict:
            self.objects.append(value)
        return None


def fingerprint(value: Any, objects: Optional[List[Any]] = None) -> int:
    """A number that changes when the value, or anything in it, does. `objects` gains those that have attributes."""
    checksum = _Checksum()
    pickler = _Fingerprinter(checksum, protocol=4)
    pickler.objects = [] if objects is None else objects
    try:
        pickler.dump(value)
    except Exception:  # it holds a lock, a file or the like: judge by the parts that can be read
        parts = [part for part in trees.walk(value) if part is not value]
        readable = [part for part in parts if frameworks.owner(part) or (type(part) is list and trees.is_flat(part))]
        positions = [part.tell() for part in parts if hasattr(part, "seekable") and not part.closed and part.seekable()]
        return hash((*map(fingerprint, readable), *positions))
    return checksum.value


class Watch:
    """Tells whether a value has changed. Filling an object's own caches is no change: the steady state is warm."""

    def __init__(self, value: Any) -> None:
        objects: List[Any] = []
        self.value, self._fingerprint = value, fingerprint(value, objects)
        self._objects = [
            (each, {name: copy.copy(old) if "cache" in name else old for name, old in vars(each).items()})
            for each in {id(each): each for each in objects}.values()
        ]

    def has_changed(self) -> bool:
        if fingerprint(self.value) == self._fingerprint:
            return False
        with contextlib.ExitStack() as stack:
            for each, before in self._objects:
                stack.enter_context(_caches_emptied(each, before))
            return not self._objects or fingerprint(self.value) != self._fingerprint


@contextlib.contextmanager
def _caches_emptied(owner: Any, before: Dict[str, Any]) -> Iterator[None]:
    """A cache is a cached_property, or a private attribute that was unset, was None or has "cache" in its name."""
    fields, filled = vars(owner), dict(vars(owner))
    for name in filled:
        is_own = (
            name.startswith("_") or type(inspect.getattr_static(type(owner), name, None)).__name__ == "cached_property"
        )
        if is_own and name not in before:
            del fields[name]
        elif is_own and (before[name] is None or "cache" in name):
            fields[name] = before[name]
    try:
        yield
    finally:
        fields.update(filled)


class Captured:
    """The data that a function reaches without its arguments, as in `lambda: data.sort()` or `box.sort`."""

    def __init__(self, fn: Any) -> None:
        self.values = _captured(fn)
        self._before = {name: (len(value), Watch(value)) for name, value in self.values.items()}
        self._copies = {name: copy.copy(value) for name, value in self.values.items() if _can_restore(value)}

    def overwritten(self) -> Dict[str, Any]:
        """Those whose contents have changed, which alone are kept from here on. A list that grows is a log."""
        self.values = {
            name: watch.value
            for name, (length, watch) in self._before.items()
            if (len(watch.value) == length or trees.is_pandas(watch.value)) and watch.has_changed()
        }
        self._copies = {name: value for name, value in self._copies.items() if name in self.values}
        return self.values

    def restore(self) -> None:
        for name, value in self._copies.items():
            if trees.is_pandas(value):
                vars(self.values[name]).update(vars(value.copy()))
            else:
                self.values[name][:] = value


def _can_restore(value: Any) -> bool:
    return (
        type(value) is list or trees.is_pandas(value) or (type(value).__name__ == "ndarray" and value.flags.writeable)
    )


def _captured(fn: Any) -> Dict[str, Any]:
    values: Dict[str, Any] = {"self": getattr(fn, "__self__", fn)}
    if isinstance(fn, functools.partial):
        values.update({f"argument {number}": value for number, value in enumerate(fn.args, 1)}, **fn.keywords)
    elif inspect.isfunction(fn):
        values.update({name: fn.__globals__.get(name) for name in fn.__code__.co_names})
        for name, cell in zip(fn.__code__.co_freevars, fn.__closure__ or ()):
            try:
                values[name] = cell.cell_contents
            except ValueError:  # not assigned yet
                continue
    for name, owner in list(values.items()):
        if not (trees.is_fixed(owner) or _is_data(owner)):
            values.update({f"{name}.{key}": value for key, value in trees.attributes(owner).items()})
    data = {name: value for name, value in values.items() if _is_data(value)}
    # A short list is a counter or a log, not the data that is being worked on.
    return {name: value for name, value in data.items() if getattr(value, "ndim", 1) and len(value) >= 16}


def _is_data(value: Any) -> bool:
    return type(value) is list or trees.is_pandas(value) or bool(frameworks.owner(value))

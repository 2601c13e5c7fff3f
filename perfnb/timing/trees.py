"""Looking inside arguments and outputs: containers, dataclasses and plain objects."""

import collections
import collections.abc
import enum
import gc
import io
import itertools
import numbers
import re
import sys
import types
from typing import Any, Callable, Dict, Iterator, List, Mapping, Set, Tuple

from . import frameworks
from .records import Beginning, Opaque, Tagged

ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None)})
SEQUENCES = (list, tuple, collections.deque)
CONTAINERS = frozenset({list, tuple, dict, set})
DEEPEST = 100
MOST_REPEATS = 100_000  # of containers that an answer holds more than once, whose copies can grow exponentially
LONGEST_RANGE = 1_000_000
ITEMS_KEPT = 1_000_000  # of a stream, to compare with other variants' answers


def is_fixed(value: Any) -> bool:
    """Code and sentinels: they are never copied or looked into."""
    kinds = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, enum.Enum)
    return isinstance(value, kinds) or type(value) is object or (callable(value) and hasattr(value, "__wrapped__"))


def is_flat(values: Any) -> bool:
    return ATOMS.issuperset(map(type, values))


def is_bulk_data(value: Any) -> bool:
    """A long container of plain values, a few levels deep. pickle handles it many times quicker than a walk."""
    if type(value) not in CONTAINERS or len(value) < 100:
        return False
    level = [value]
    for _ in range(4):
        level = gc.get_referents(*level)
        kinds = set(map(type, level))
        if kinds <= ATOMS or not kinds <= ATOMS | CONTAINERS or len(level) > 50 * max(len(value), 200_000):
            break
    return kinds <= ATOMS


def is_stream(value: Any) -> bool:
    """A generator or another iterator, whose work is done only as it is read."""
    return isinstance(value, collections.abc.Iterator) and not isinstance(value, io.IOBase)


def is_pandas(value: Any) -> bool:
    return hasattr(type(value), "iloc")


def attributes(value: Any) -> Dict[str, Any]:
    found = dict(getattr(value, "__dict__", ()))
    for kind in type(value).__mro__:
        slots = vars(kind).get("__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            if not name.startswith("__") and hasattr(value, name):
                found[name] = getattr(value, name)
    return found


def walk(root: Any, into_objects: bool = True) -> Iterator[Any]:
    """Everything in `root` but plain numbers and strings, once each. Dataclasses count as containers."""
    seen: Set[int] = set()
    stack = [root]
    while stack:
        value = stack.pop()
        if type(value) in ATOMS or id(value) in seen:
            continue
        seen.add(id(value))
        yield value
        if frameworks.owner(value) or is_bulk_data(value):
            continue
        if isinstance(value, (dict, *SEQUENCES)):
            items = value.values() if isinstance(value, dict) else value
            if not is_flat(items):
                stack.extend(items)
            if type(value) in (dict, list, tuple):
                continue
        if (into_objects or hasattr(value, "__dataclass_fields__")) and not is_fixed(value):
            stack.extend(attributes(value).values())


def arrays(root: Any) -> List[Tuple[frameworks.Framework, Any]]:
    owners = ((frameworks.owner(value), value) for value in walk(root))
    return [(framework, value) for framework, value in owners if framework]


def plain(answer: Any, read: Mapping[int, List[Any]]) -> Any:
    """A copy of an answer in lists, dicts, NumPy arrays and plain values, whichever framework made it.

    `read` has the items of the iterators in it, by id.
    """
    parents: Set[int] = set()
    seen: Dict[int, Any] = {}
    repeats = itertools.count()

    def inner(value: Any) -> Any:
        if type(value) in ATOMS or (type(value) is range and len(value) > LONGEST_RANGE):
            return value
        is_endless = id(value) in parents or len(parents) > DEEPEST
        is_code = is_fixed(value) and not isinstance(value, enum.Enum)
        if (
            is_endless
            or is_code
            or (type(value) in CONTAINERS and id(value) in seen and not is_flat(value) and next(repeats) > MOST_REPEATS)
        ):
            return Opaque("code or a cycle")
        seen[id(value)] = value
        parents.add(id(value))
        copied = _plain(value, read, inner)
        parents.remove(id(value))
        return copied

    return inner(answer)


def _plain(value: Any, read: Mapping[int, List[Any]], inner: Callable[[Any], Any]) -> Any:
    framework = frameworks.owner(value)
    if framework:
        array = framework.to_numpy(value)
        if isinstance(array, tuple):
            return inner(array)
        if array.dtype.kind == "O":
            return inner(array.tolist())
        gradient = framework.gradient(value)
        return array.copy() if gradient is None else Tagged(array.copy(), "grad", inner(gradient))
    if id(value) in read:
        items = inner(read[id(value)])
        return items if len(items) < ITEMS_KEPT else Beginning(items)
    if is_pandas(value):
        return _plain_pandas(value, inner)
    if hasattr(value, "state_dict"):  # a torch module keeps its weights private, and an optimiser its state by identity
        return inner({**value.state_dict(), **dict(getattr(value, "named_parameters", tuple)())})
    if isinstance(value, collections.abc.Mapping):
        return {key: inner(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return set(value)
    if isinstance(value, (*SEQUENCES, range, collections.abc.ValuesView, collections.abc.KeysView)):
        return list(value) if is_flat(value) else [inner(item) for item in value]
    if isinstance(value, (numbers.Number, str, bytes, enum.Enum)):
        return value
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value)
    if isinstance(value, (io.StringIO, io.BytesIO)):
        return value.getvalue()
    if hasattr(value, "tocoo"):  # a sparse matrix, which could be huge if made dense
        entries = value.tocsr(copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        return inner({"shape": value.shape, "rows": entries.indptr, "columns": entries.indices, "values": entries.data})
    if hasattr(value, "__array__") and "numpy" in sys.modules:
        return inner(sys.modules["numpy"].asarray(value))
    fields = attributes(value)
    public = {name: item for name, item in fields.items() if not name.startswith("_")} or fields
    if public:
        return inner(public)
    compares = any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])
    return value if compares else Opaque(re.sub(r"0x[0-9a-f]+", "", repr(value)))


def _plain_pandas(value: Any, inner: Callable[[Any], Any]) -> Any:
    def column(each: Any) -> Any:  # dates with a time zone would become an object apiece
        return inner(sys.modules["numpy"].asarray(each.values if each.dtype.kind == "M" else each))

    if value.ndim == 1:
        data = column(value)
    else:  # its columns have types of their own
        is_unique = value.columns.is_unique
        data = {name if is_unique else (name, at): column(each) for at, (name, each) in enumerate(value.items())}
    is_unlabelled = value.index.equals(sys.modules["pandas"].RangeIndex(len(value)))
    return data if is_unlabelled else Tagged(data, "index", column(value.index))

"""Looking inside arguments and outputs: containers, dataclasses and plain objects."""

import collections
import collections.abc
import enum
import io
import numbers
import sys
import types
from typing import Any, Dict, Iterator, List, Mapping, Set, Tuple

from . import frameworks
from .records import Opaque

ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None)})
SEQUENCES = (list, tuple, collections.deque)
DEEPEST = 100


def is_fixed(value: Any) -> bool:
    """Code and sentinels: they are never copied or looked into."""
    kinds = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, enum.Enum)
    return isinstance(value, kinds) or type(value) is object or (callable(value) and hasattr(value, "__wrapped__"))


def is_flat(values: Any) -> bool:
    return ATOMS.issuperset(map(type, values))


def is_stream(value: Any) -> bool:
    """A generator or another iterator, whose work is done only as it is read."""
    return isinstance(value, collections.abc.Iterator) and not isinstance(value, io.IOBase)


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
        if frameworks.owner(value):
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


def plain(value: Any, read: Mapping[int, List[Any]], parents: Tuple[int, ...] = ()) -> Any:
    """A copy of an answer in lists, dicts, NumPy arrays and plain values, whichever framework made it.

    `read` has the items of the iterators in it, by id.
    """
    if type(value) in ATOMS:
        return value
    if id(value) in parents or len(parents) > DEEPEST or (is_fixed(value) and not isinstance(value, enum.Enum)):
        return Opaque("code or a cycle")

    def inner(item: Any) -> Any:
        return plain(item, read, (*parents, id(value)))

    framework = frameworks.owner(value)
    if framework:
        array = framework.to_numpy(value)
        return inner(array.tolist()) if array.dtype.kind == "O" else array.copy()
    if id(value) in read:
        return inner(read[id(value)])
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
    if hasattr(value, "tocoo"):  # a sparse matrix, which could be huge if made dense
        entries = value.tocsr(copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        return inner({"shape": value.shape, "rows": entries.indptr, "columns": entries.indices, "values": entries.data})
    if hasattr(value, "columns") and hasattr(value, "items"):  # a data frame: its columns have types of their own
        return {name: inner(column) for name, column in value.items()}
    if hasattr(value, "__array__") and "numpy" in sys.modules:
        return inner(sys.modules["numpy"].asarray(value))
    fields = attributes(value)
    public = {name: item for name, item in fields.items() if not name.startswith("_")} or fields
    if public:
        return inner(public)
    compares = any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])
    return value if compares else Opaque(type(value).__name__)

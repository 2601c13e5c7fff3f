"""Making a call's lazy results do their work while the clock runs."""

import collections
import itertools
from typing import Any, Callable, Dict, List, Optional

from . import frameworks, trees

Finisher = Callable[[Any, Any], None]  # takes the output and the arguments

LONGEST_STREAM = 30_000_000


def finish_arrays(value: Any) -> None:
    if not any(framework.lazy for framework in frameworks.loaded()):
        return
    groups: Dict[frameworks.Framework, List[Any]] = {}
    for framework, array in trees.arrays(value):
        groups.setdefault(framework, []).append(array)
    for framework, arrays in groups.items():
        framework.finish(arrays)


def read_streams(output: Any) -> Dict[int, List[Any]]:
    """Run the iterators in an output to their ends. Returns their items, by id."""
    read = {}
    for stream in [value for value in trees.walk(output, into_objects=False) if trees.is_stream(value)]:
        items = read[id(stream)] = list(itertools.islice(stream, trees.ITEMS_KEPT))
        collections.deque(itertools.islice(stream, LONGEST_STREAM - trees.ITEMS_KEPT), maxlen=0)
        if list(itertools.islice(stream, 1)):
            raise ValueError(
                f"The variant returns an iterator that has not ended after {LONGEST_STREAM:,} items. "
                "Cut it with itertools.islice, or pass Variant(finish=...)."
            )
        read.update(read_streams(items))
    return read


def finish_everything(output: Any, args: Any) -> Dict[int, List[Any]]:
    read = read_streams(output)
    finish_arrays((output, read, args))
    return read


def choose(output: Any, read: Dict[int, List[Any]], changed_args: Any) -> Optional[Finisher]:
    """The cheapest finisher that suits a call like this first one: a search of every output would be timed too."""

    def has_lazy(value: Any) -> bool:
        return any(framework.lazy for framework, _ in trees.arrays(value))

    def search(output: Any, args: Any) -> None:
        if read:
            output = output, read_streams(output)
        finish_arrays((output, args) if in_args else output)

    in_args, in_output = has_lazy(changed_args), has_lazy((output, read))
    framework, kind = frameworks.owner(output), type(output)
    if not (in_args or in_output or read):
        return None
    if framework and not in_args:
        return lambda output, args: framework.finish((output,)) if type(output) is kind else search(output, args)
    if list(read) == [id(output)] and not (in_args or in_output):
        return lambda output, _: collections.deque(output, maxlen=0).clear()
    return search

"""The program that runs a variant in another process. It answers pickled commands on its standard input."""

import importlib
import io
import linecache
import os
import pickle
import platform
import struct
import sys
import traceback
import types
from typing import IO, Any, Dict, Tuple

PORTABLE = ("builtins", "datetime", "decimal", "fractions", "pathlib", "perfnb", "uuid")
FILENAME = "<workload>"


class _Pickler(pickle.Pickler):
    """Leaves out what the other side's Python or NumPy could not read."""

    def persistent_id(self, value: Any) -> Any:
        kind = value if isinstance(value, type) else type(value)
        if kind.__name__ == "ndarray":
            buffer = io.BytesIO()
            sys.modules["numpy"].save(buffer, value, allow_pickle=False)
            return [buffer.getvalue()]
        return None if kind.__module__.partition(".")[0] in PORTABLE else [str(value)]


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, stand_in: Any) -> Any:
        (value,) = stand_in
        return importlib.import_module("numpy").load(io.BytesIO(value)) if isinstance(value, bytes) else value


def write(stream: IO[bytes], message: Any) -> None:
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=4).dump(message)
    stream.write(struct.pack("Q", buffer.tell()))
    stream.write(buffer.getbuffer())
    stream.flush()


def read(stream: IO[bytes]) -> Any:
    header = stream.read(8)
    size = struct.unpack("Q", header)[0] if len(header) == 8 else -1
    data = stream.read(max(size, 0))
    if len(data) != size:
        raise EOFError
    return _Unpickler(io.BytesIO(data)).load()


class Commands:
    def __init__(self) -> None:
        from perfnb.timing import inputs, local, threads

        self._make_inputs, self._make_runner, self._pools = inputs.Inputs, local.LocalRunner, threads.Pools

    def load(self, source: str, path: Any) -> str:
        sys.path.extend(folder for folder in path if folder not in sys.path)
        linecache.cache[FILENAME] = (len(source), None, source.splitlines(True), FILENAME)
        self._module = sys.modules["workload"] = types.ModuleType("workload")
        exec(compile(source, FILENAME, "exec"), vars(self._module))
        return platform.python_version()

    def first_call(self, keep_answer: bool, distrust: bool) -> Tuple[Any, Any]:
        variant: Dict[str, Any] = dict(self._module._variant)
        self._inputs = self._make_inputs(variant.pop("setup", None))
        self._runner = self._make_runner(inputs=self._inputs, pools=self._pools(), **variant)
        if distrust:
            self._runner.distrust()
        answer = self._runner.first_call(keep_answer)
        self._inputs.take_back(None)
        return self._runner.profile, answer

    def sample(self, calls: int) -> Any:
        return self._runner.sample(calls)

    def review(self) -> Tuple[Any, bool]:
        return self._runner.profile, self._inputs.is_intact()


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the variant prints must not reach the replies

    # Only this folder of perfnb can run here, so a bare stand-in takes the package's place.
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != os.path.realpath(here)]
    package = sys.modules["perfnb"] = types.ModuleType("perfnb")
    vars(package)["__path__"] = [os.path.dirname(here)]
    vars(package)["Measured"] = importlib.import_module("perfnb.timing.records").Measured

    commands = Commands()
    while True:
        name, arguments = read(requests)
        try:
            write(replies, (None, getattr(commands, name)(*arguments)))
        except BaseException as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if here not in frame.filename]
            summary = "".join(traceback.format_exception_only(type(error), error)).strip()
            write(replies, (summary, "".join(traceback.format_list(frames))))


if __name__ == "__main__":
    main()

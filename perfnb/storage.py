"""The saved form of results: JSON, described in docs/format.md."""

import dataclasses
import json
import math
import os
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from .errors import UsageError
from .files import write_atomically
from .findings import Findings
from .history import Bisection, History
from .privacy import scrubbed, scrubber
from .result import Result
from .shared import Shared
from .sweeps import Sweep

FORMAT = 1
LARGEST = 200_000_000  # bytes
KINDS: dict[str, type[Shared]] = {
    "comparison": Result,
    "sweep": Sweep,
    "versions": History,
    "bisection": Bisection,
    "notebook": Findings,
}


def plain(value: Any) -> Any:
    """As JSON's own types."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Real):
        # JSON has no such numbers, and other readers refuse Python's spelling of them.
        return int(value) if isinstance(value, Integral) else float(value) if math.isfinite(value) else str(value)
    if hasattr(value, "saved_form"):
        return plain(value.saved_form())
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        kind = next((name for name, each in KINDS.items() if each.__name__ == type(value).__name__), None)
        rows = {"rows": value.rows} if isinstance(value, Result) else {}
        return plain({"perfnb_format": FORMAT, "kind": kind} | rows | fields if kind else fields)
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        return {str(key): plain(item) for key, item in getattr(value, "_asdict", lambda: value)().items()}
    return [plain(item) for item in value]


def dumps(shared: Shared) -> str:
    # A workload's source is scrubbed already, in a way that leaves it running.
    return json.dumps(scrubbed(plain(shared), scrubber(), but={"workload"}), allow_nan=False)


def save(shared: Shared, path: Path) -> None:
    if len(text := shared.to_json() + "\n") > LARGEST:
        raise UsageError(
            f"{path.name} would be larger than the limit of {LARGEST // 10**6} MB for a result, so it was not written. "
            "Save a sweep's points one by one, or keep to_frame()."
        )
    write_atomically(path, text)


def load(path: str | os.PathLike[str]) -> Any:
    """Read what `save` wrote. No code in the file is run."""
    path = Path(path)
    if path.stat().st_size > LARGEST:
        raise UsageError(f"{path.name} is larger than the limit of {LARGEST // 10**6} MB for a result.")
    try:
        return restored(json.loads(path.read_bytes()), path.name)
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"{path.name} is cut short or is not JSON: {error}.") from None


def restored(form: Any, name: str) -> Any:
    import pydantic

    if not isinstance(form, dict) or type(number := form.get("perfnb_format")) is not int:
        raise UsageError(f"{name} is not a perfnb result.")
    if number > FORMAT:
        raise UsageError(f"{name} has format {number}, and this perfnb reads up to {FORMAT}. Upgrade perfnb.")
    try:
        shared = pydantic.TypeAdapter(KINDS[form["kind"]]).validate_python(form)
        if isinstance(shared, Findings):
            shared = dataclasses.replace(shared, results=tuple(restored(each, name) for each in shared.results))
        repr(shared), shared._identity()  # whatever else no run could have given fails here
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{name} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    except (ArithmeticError, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise UsageError(f"{name} is damaged: {type(error).__name__}: {error}.") from None
    return shared

"""Writing files and text that others will read."""

import re
import sys
import tempfile
import uuid
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    """The file is the old one or the new one, whatever happens in between."""
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def without_local_paths(text: str, project: Path | None = None) -> str:
    places = {sys.prefix: "<env>", sys.base_prefix: "<python>", tempfile.gettempdir(): "<tmp>", str(Path.home()): "~"}
    if project:
        places[str(project.resolve())] = "."
    for place in sorted(places, key=len, reverse=True):
        if len(place) > 1:
            text = re.sub(rf"(?<![\w.]){re.escape(place)}(?![\w-])", places[place], text)
    return text

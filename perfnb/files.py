"""Writing files that others will read."""

import os
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    """The file is the old one or the new one, whatever happens in between."""
    path = path.resolve()
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)

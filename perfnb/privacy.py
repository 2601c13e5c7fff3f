"""Keeping user names, host names, local paths and secrets out of what is shared."""

import os
import re
import socket
import sys
import tempfile
from pathlib import Path

SECRET_NAME = re.compile(r"(?i)secret|passw|credential|(^|_)(token|auth|api_?key|access_?key|private_?key)($|_)")
HIDDEN = "<hidden>"
# Names that identify nobody, and that a workload may well use as words.
GENERIC = {"root", "user", "admin", "runner", "ubuntu", "jovyan", "localhost", "test", "main", "data", "home"}


def without_urls(text: str) -> str:
    return re.sub(r"\w+://[^\s`)]+", "<url>", text)


def without_local_paths(text: str, project: Path | None = None) -> str:
    places = {sys.prefix: "<env>", sys.base_prefix: "<python>", str(Path.home()): "~"}
    if tempfile.gettempdir() != "/tmp":  # on macOS it is the user's own
        places[tempfile.gettempdir()] = "<tmp>"
    if project:
        places[str(project.resolve())] = "."
    for place in sorted(places, key=len, reverse=True):
        if len(place) > 1:
            text = re.sub(rf"(?<![\w.]){re.escape(place)}(?![\w-])", places[place], text)
    return text


def scrubbed(text: str, project: Path | None = None) -> str:
    for name, value in os.environ.items():
        if len(value) >= 8 and (SECRET_NAME.search(name) or name.endswith(("INDEX_URL", "_INDEX"))):
            text = text.replace(value, HIDDEN)
    text = re.sub(r"(?<=://)[^/\s@]+@", f"{HIDDEN}@", without_local_paths(text, project))
    for name in (socket.gethostname(), os.environ.get("USER", ""), os.environ.get("LOGNAME", ""), Path.home().name):
        if len(name) >= 4 and name.lower() not in GENERIC:
            text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", HIDDEN, text)
    return text

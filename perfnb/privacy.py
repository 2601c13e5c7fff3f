"""Keeping user names, host names, local paths and secrets out of what is shared."""

import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

SECRET_NAME = re.compile(
    r"(?i)secret|passw|credential|authorization|(^|_)(token|auth|(api|access|private)_?key)($|_)|(?-i:[a-z]Token$|_KEY$)"
)
IN_QUERY = re.compile(r"(?i)([?&][\w-]*(?:token|key|secret|password|sig|signature)=)[^&\s'\"]+")
HIDDEN = "<hidden>"
# Names that identify nobody, and that a workload may well use as words.
GENERIC = {"root", "user", "admin", "runner", "ubuntu", "jovyan", "localhost", "test", "main", "data", "home"}


def without_urls(text: str) -> str:
    return re.sub(r"\w+://[^\s`)]+", "<url>", text)


def scrubber(project: Path | None = None) -> Callable[[str], str]:
    """A function that takes this user's and this machine's particulars out of a text."""
    places = {sys.prefix: "<env>", sys.base_prefix: "<python>", str(Path.home()): "~"}
    if tempfile.gettempdir() != "/tmp":  # on macOS it is the user's own
        places[tempfile.gettempdir()] = "<tmp>"
    if project:
        places[str(project.resolve())] = "."
    places = {place: mark for place, mark in places.items() if place not in ("/", "/usr", "/usr/local")}
    names = (platform.node(), os.environ.get("USER", ""), os.environ.get("LOGNAME", ""), Path.home().name)
    words = [name for name in names if len(name) >= 3 and name.lower() not in GENERIC]
    secrets = [
        value
        for name, value in os.environ.items()
        if len(value) >= 8 and (SECRET_NAME.search(name) or name.endswith(("INDEX_URL", "_INDEX")))
    ]
    whole_words = [
        rf"(?<![\w.-]){re.escape(each)}(?![\w-])" for each in (*sorted(places, key=len, reverse=True), *words)
    ]
    in_paths = [rf"(?<=/){re.escape(word)}(?![^\W_])|(?<=[_.-]){re.escape(word)}(?=/)" for word in words]
    pattern = re.compile("|".join([*map(re.escape, secrets), r"(?<=://)[^/\s@]+(?=@)", *whole_words, *in_paths]))
    return lambda text: pattern.sub(lambda found: places.get(found[0], HIDDEN), IN_QUERY.sub(rf"\1{HIDDEN}", text))


def scrubbed(value: Any, scrub: Callable[[str], str], but: Container[str]) -> Any:
    """JSON data with all its text scrubbed, but for what lies under these keys."""
    if isinstance(value, dict):
        return {scrub(key): item if key in but else scrubbed(item, scrub, but) for key, item in value.items()}
    if isinstance(value, list):
        return [scrubbed(item, scrub, but) for item in value]
    return scrub(value) if isinstance(value, str) else value

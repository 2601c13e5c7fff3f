"""How long it takes from "it got slower" to its cause, with empty caches. Exits with 1 if a target is missed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import causes
import history
import targets

FOR_COMMITS = "import mylib\n\ndef run():\n    return mylib.work()\n"
FOR_RELEASES = """\
import numpy as np

def setup():
    return np.random.default_rng(0).integers(0, 10**9, 200_000)

def distinct(values):
    return np.unique(values)
"""


def bisect(case: str, *arguments: str) -> tuple[str, float]:
    """What it names, and the seconds that it took, with its downloads, builds and explanation."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.py").write_text(case)
        caches = {"PERFNB_CACHE": f"{folder}/perfnb", "UV_CACHE_DIR": f"{folder}/uv"}
        command = [sys.executable, "-m", "perfnb", "bisect", f"{folder}/case.py", *arguments, "--json"]
        start = time.perf_counter()
        done = subprocess.run(command, env=os.environ | caches, check=True, stdout=subprocess.PIPE)
        return json.loads(done.stdout)["after"], time.perf_counter() - start


def checks() -> targets.Checks:
    after, seconds = bisect(FOR_RELEASES, "numpy", "1.26.0", "2.3.4")
    wrong = int(after != "2.3.0")
    yield "seconds to bisect NumPy 1.26.0 to 2.3.4", seconds, "<=", 20
    for name, known in causes.KNOWN.items():
        after, seconds = bisect((causes.FOLDER / f"{name}.py").read_text(), known["package"], *known["range"])
        wrong += after != known["new"]
        yield f"seconds to bisect {name}, naming {after}", seconds, "<=", 20
    for commits, limit in ((10, 20), (64, 30), (1000, 45)):
        with tempfile.TemporaryDirectory() as folder:
            guilty = commits * 2 // 3
            hashes = history.make(Path(folder), commits, guilty)
            after, seconds = bisect(FOR_COMMITS, folder, hashes[0], hashes[-1])
        wrong += after != hashes[guilty]
        yield f"seconds to bisect {commits:,} commits", seconds, "<=", limit
    yield "searches that named the wrong release or commit", wrong, "<=", 0


if __name__ == "__main__":
    sys.exit(targets.missed(checks()))

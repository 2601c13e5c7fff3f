"""Quick, trustworthy timing comparisons. Start with `compare`."""

from .claims import Claim
from .comparison import compare
from .envs.env import Env
from .envs.installers import conda
from .errors import EnvError
from .findings import summary, verdicts
from .merging import report
from .search import bisect, versions
from .storage import load
from .sweeps import sweep
from .timing.records import Measured
from .variant import Variant

__version__ = "0.1.0"
__all__ = [
    "Claim",
    "Env",
    "EnvError",
    "Measured",
    "Variant",
    "bisect",
    "compare",
    "conda",
    "load",
    "report",
    "summary",
    "sweep",
    "verdicts",
    "versions",
]

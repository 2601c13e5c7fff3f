"""Quick, trustworthy timing comparisons. Start with `compare`."""

from .claims import Claim
from .comparison import compare
from .findings import summary, verdicts
from .reported import read_reported
from .sweeps import sweep
from .timing.records import Measured
from .variant import Variant

__all__ = ["Claim", "Measured", "Variant", "compare", "read_reported", "summary", "sweep", "verdicts"]

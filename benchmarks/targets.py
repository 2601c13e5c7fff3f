"""Figures against their targets."""

from collections.abc import Iterator
from typing import Literal

Checks = Iterator[tuple[str, float, Literal["<=", ">="], float]]


def missed(checks: Checks) -> bool:
    """Print each as it comes, and return whether any was missed."""
    met = []
    for name, figure, relation, target in checks:
        met.append(figure <= target if relation == "<=" else figure >= target)
        print(f"{name:<62}{figure:>8.3g}   target {relation} {target:<6g}{'' if met[-1] else 'MISSED'}", flush=True)
    return not all(met)

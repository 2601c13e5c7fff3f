"""Workloads whose true ratio is known: the same unit of work, done more often."""

import timeit

UNITS = {
    "Python loop": ("", "for _ in repeat(None, 300): total = (total * 3 + 1) & 255"),
    "small NumPy": ("import numpy as np; x = np.linspace(0, 1, 1000)", "np.sin(x).sum()"),
    "allocating": ("", "[[n] for n in range(200)]"),
    "JAX call": (
        "import jax; f = jax.jit(lambda x: (x * x).sum()); x = jax.numpy.ones(100)",
        "f(x).block_until_ready()",
    ),
    "threaded NumPy": ("import numpy as np; x = np.ones((130, 130))", "x @ x"),
}
THREADED = {"threaded NumPy"}
STEP = 20  # units come in multiples of this, so that 1.05 and 1.5 times as many are whole numbers


def source(workload, units):
    setup, unit = UNITS[workload]
    return f"""from itertools import repeat
{setup}
def work():
    total = 0
    for _ in repeat(None, {units}):
        {unit}
"""


def compiled(workload, units):
    """A new copy of the function, at a new place in memory."""
    namespace = {}
    exec(source(workload, units), namespace)
    namespace["work"]()
    return namespace["work"]


def units_in_a_millisecond(workload):
    seconds = min(timeit.repeat(compiled(workload, STEP), number=5, repeat=20)) / 5
    return STEP * max(1, round(1e-3 / seconds))

import numpy as np
from scipy.optimize import linprog


def setup():
    random = np.random.default_rng(0)
    return -random.random(1000), random.random((3, 1000))


def run(costs, limits):
    return linprog(costs, A_ub=limits, b_ub=np.ones(3)).fun

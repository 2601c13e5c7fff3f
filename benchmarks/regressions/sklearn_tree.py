import numpy as np
from sklearn.tree import DecisionTreeClassifier


def setup():
    random = np.random.default_rng(0)
    return random.integers(0, 3, (5000, 8)), random.integers(0, 2, 5000)


def run(features, labels):
    return DecisionTreeClassifier(random_state=0).fit(features, labels).get_depth()

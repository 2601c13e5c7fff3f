import numpy as np
import pandas as pd


def setup():
    return pd.DataFrame(np.random.default_rng(0).integers(0, 100, (2000, 4)), columns=list("abcd"))


def run(frame):
    return frame.to_dict("records")
